"""Sums, products and extremes over a sample of any size.

An item of a sample is a symbol named like `y[i]`. A `Column` takes its place where the data are
known but cannot be reduced to a few statistics.
"""

from collections.abc import Sequence
from typing import Any

from sympy import (
    Add,
    AtomicExpr,
    Expr,
    Function,
    Integer,
    Max,
    Min,
    Mul,
    Piecewise,
    S,
    Symbol,
    sympify,
)
from sympy.printing.precedence import PRECEDENCE

from symbayes.special.base import approximate
from symbayes.special.substitution import substitute

# Larger samples are evaluated in floating point, whatever the precision asked for.
LARGEST_EXACT_SAMPLE = 30


def item(name: str, index: object) -> Symbol:
    """The symbol `name[index]`."""
    return Symbol(f"{name}[{index}]")


def split_item(symbol: Symbol) -> tuple[str, str]:
    """The name and the index of `y[i]`; the index of a plain symbol is empty."""
    name, _, index = symbol.name.partition("[")
    return name, index[:-1]


def _item_latex(printer: Any, symbol: Symbol) -> str:
    name, index = split_item(symbol)
    return f"{{{printer._print(Symbol(name))}}}_{{{index}}}" if index else printer._print(symbol)


class Column(AtomicExpr):
    """The known values of one item, in the order of the sample."""

    __slots__ = ("_array", "_digest", "name", "values")
    is_commutative = True
    name: str
    is_number = False
    values: tuple[Any, ...]
    _array: Any
    _digest: int

    def __new__(cls, name: str, values: Sequence[Any]) -> "Column":
        column = super().__new__(cls)
        column.name, column.values = name, tuple(values)
        column._array, column._digest = None, hash(column.values)
        return column

    def __getnewargs__(self) -> tuple[str, tuple[Any, ...]]:
        return self.name, self.values

    def __hash__(self) -> int:
        return self._digest

    def __eq__(self, other: object) -> bool:
        return self is other or super().__eq__(other)

    def _hashable_content(self) -> tuple[Any, ...]:
        return self.name, self._digest, self.values

    @property
    def array(self) -> Any:
        """The values as a NumPy array of floats."""
        if self._array is None:
            import numpy as np

            self._array = np.array(self.values, dtype=float)
        return self._array

    def _latex(self, printer: Any) -> str:
        return _item_latex(printer, Symbol(self.name))

    def _sympystr(self, printer: Any) -> str:
        return self.name


class Statistic(Expr):
    """An operation on `body` over `index` = 1, ..., `size`."""

    is_commutative = True
    word: str
    operator: str
    combine: Any

    @property
    def is_number(self) -> bool:
        return not self.free_symbols

    @property
    def body(self) -> Expr:
        return self.args[0]

    @property
    def index(self) -> Symbol:
        return self.args[1]

    @property
    def size(self) -> Expr:
        return self.args[2]

    @property
    def free_symbols(self) -> set[Symbol]:
        """A statistic depends on whole samples: on `y`, not on `y[i]`."""
        symbols = self.size.free_symbols
        for symbol in self.body.free_symbols - {self.index}:
            name, index = split_item(symbol)
            symbols.add(Symbol(name) if index == self.index.name else symbol)
        return symbols

    def over(self, body: Expr) -> Expr:
        """The same operation on another body."""
        return self.func(body, self.index, self.size)

    def _sympystr(self, printer: Any) -> str:
        return f"{self.word}({printer.doprint(self.body)})"

    def _latex(self, printer: Any) -> str:
        items = {
            s: Symbol(_item_latex(printer, s)) for s in self.body.atoms(Symbol) if "[" in s.name
        }
        body = printer.parenthesize(self.body.xreplace(items), PRECEDENCE["Mul"], strict=True)
        index, size = printer._print(self.index), printer._print(self.size)
        return rf"\left({self.operator}_{{{index}=1}}^{{{size}}} {body}\right)"

    def _eval_evalf(self, prec: int) -> Expr | None:
        if self.free_symbols or not self.size.is_Integer or self.size > LARGEST_EXACT_SAMPLE:
            return approximate(self, prec)
        if self.body.has(Statistic):
            return approximate(self, prec)
        columns = self.body.atoms(Column)
        rows = (
            {self.index: Integer(k + 1)} | {c: sympify(c.values[k], strict=True) for c in columns}
            for k in range(self.size)
        )
        return self.combine(*(substitute(self.body, row) for row in rows)).evalf(prec // 3 + 1)


class SampleSum(Statistic):
    word, operator, combine = "sum", r"\sum", Add

    def _eval_derivative(self, symbol: Symbol) -> Expr:
        slope = self.body.diff(symbol)
        return S.Zero if slope is S.Zero else self.over(slope)


class MixtureSum(Statistic):
    """A sum of like terms that are not negative, and may be far too small for a float."""

    word, operator, combine = "sum", r"\sum", Add


class SampleProduct(Statistic):
    word, operator, combine = "prod", r"\prod", Mul

    def _eval_derivative(self, symbol: Symbol) -> Expr:
        return self * SampleSum(self.body.diff(symbol) / self.body, self.index, self.size)


class SampleMax(Statistic):
    word, operator, combine = "max", r"\max", Max


class SampleMin(Statistic):
    word, operator, combine = "min", r"\min", Min


class Indicator(Function):
    """1 where the condition holds, and 0 elsewhere."""

    is_commutative = True

    @classmethod
    def eval(cls, condition: Any) -> Expr | None:
        return {S.true: S.One, S.false: S.Zero}.get(condition)

    def _eval_derivative(self, symbol: Symbol) -> Expr:
        return S.Zero

    def _eval_evalf(self, prec: int) -> None:
        return None

    def _eval_rewrite_as_Piecewise(self, condition: Any, **hints: Any) -> Expr:
        return Piecewise((1, condition), (0, True))

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        text = rf"\mathbf{{1}}\left\{{{printer._print(self.args[0])}\right\}}"
        return text if exp is None else f"{text}^{{{exp}}}"
