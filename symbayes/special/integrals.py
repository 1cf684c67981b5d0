"""Integrals and series that have no closed form."""

from typing import Any

import sympy
from sympy import Basic, Dummy, Expr, S, Symbol

from symbayes.special.base import approximate


class Accumulation(Expr):
    """An operation on `body` as `variable` runs from `low` to `high`."""

    is_commutative = True
    native: Any

    def __new__(cls, body: Any, variable: Symbol, low: Any, high: Any) -> Any:
        body, low, high = (sympy.sympify(part, strict=True) for part in (body, low, high))
        return S.Zero if body is S.Zero else Expr.__new__(cls, body, variable, low, high)

    @property
    def body(self) -> Expr:
        return self.args[0]

    @property
    def variable(self) -> Symbol:
        return self.args[1]

    @property
    def low(self) -> Expr:
        return self.args[2]

    @property
    def high(self) -> Expr:
        return self.args[3]

    @property
    def bound_symbols(self) -> list[Symbol]:
        return [self.variable]

    @property
    def free_symbols(self) -> set[Symbol]:
        inside = self.body.free_symbols - {self.variable}
        return inside | self.low.free_symbols | self.high.free_symbols

    @property
    def is_number(self) -> bool:
        return not self.free_symbols

    def renamed(self) -> "Accumulation":
        """The same over a fresh variable, which no substitution can capture."""
        fresh = Dummy(self.variable.name)
        return self.func(self.body.xreplace({self.variable: fresh}), fresh, self.low, self.high)

    def _eval_subs(self, old: Basic, new: Basic) -> Expr | None:
        if self.variable in old.free_symbols:
            ends = self.low._subs(old, new), self.high._subs(old, new)
            return self.func(self.body, self.variable, *ends)
        return self.renamed()._subs(old, new) if self.variable in new.free_symbols else None

    def _eval_derivative(self, symbol: Symbol) -> Expr | None:
        slope = S.Zero if symbol == self.variable else self.body.diff(symbol)
        return self.func(slope, *self.args[1:])

    def _eval_evalf(self, prec: int) -> Expr | None:
        return approximate(self, prec)

    def _eval_is_extended_positive(self) -> None:
        """Unknown, since SymPy asks in passing and the answer would cost a quadrature."""

    _eval_is_extended_negative = _eval_is_extended_positive

    def _as_sympys(self) -> Expr:
        """Built bare, as SymPy would lift the cases of an inner integral out of it."""
        return Expr.__new__(self.native, self.body, sympy.Tuple(*self.args[1:]))

    def _latex(self, printer: Any) -> str:
        return rf"\left({printer._print(self._as_sympys())}\right)"

    def _sympystr(self, printer: Any) -> str:
        return printer._print(self._as_sympys())


class Integral(Accumulation):
    """A definite integral."""

    native = sympy.Integral

    def _eval_derivative(self, symbol: Symbol) -> Expr:
        slope = super()._eval_derivative(symbol)
        for end, sign in ((self.high, 1), (self.low, -1)):
            if symbol in end.free_symbols:
                slope += sign * end.diff(symbol) * self.body.subs(self.variable, end)
        return slope


class Series(Accumulation):
    """A sum over the whole numbers from `low` to `high`."""

    native = sympy.Sum

    def _eval_derivative(self, symbol: Symbol) -> Expr | None:
        moves_an_end = symbol in self.low.free_symbols | self.high.free_symbols
        return None if moves_an_end else super()._eval_derivative(symbol)
