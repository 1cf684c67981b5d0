"""The precise tier: one element at a time in mpmath, with as many bits as cancellation takes."""

import operator
from collections.abc import Mapping
from typing import Any

import sympy
from sympy import Basic, Expr, Piecewise, S

from symbayes import special
from symbayes.errors import UndecidedError
from symbayes.numeric import effort
from symbayes.numeric.compiler import has_offset
from symbayes.numeric.functions import REWRITTEN, as_relations
from symbayes.numeric.nested import nested
from symbayes.numeric.rows import rows_of
from symbayes.special import precise
from symbayes.special.base import Special, to_sympy
from symbayes.special.integrals import Accumulation
from symbayes.special.tails import Quantile, Tail

Real = precise.Real

FIRST_PRECISION = 160
LAST_PRECISION = 2560
KEPT_BITS = 64
# If more than these cancel from a value of a quicker tier, the next pass does without that.
SPARE_BITS = 4
_RELATIONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}
_ELEMENTARY = ["sin", "cos", "tan", "cot", "asin", "acos", "atan", "tanh", "floor", "sign", "erf"]
_OURS = {
    sympy.gamma: special.Gamma,
    sympy.factorial: special.Factorial,
    sympy.beta: special.Beta,
    sympy.binomial: special.Choose,
}


class Interpreter:
    """Evaluates expressions, and remembers the parts that depend on the parameters alone."""

    def __init__(self, parameters: Mapping[Basic, Any]) -> None:
        self.parameters = parameters
        self.known: dict[tuple[Basic, int], tuple[Real, float]] = {}
        self.symbols: dict[Basic, frozenset[Basic]] = {}

    def __call__(self, expression: Basic, point: Mapping[Basic, Any]) -> tuple[Real, bool]:
        """The value, and whether enough bits were left to be sure of it."""
        mp, precision = precise.context(), FIRST_PRECISION
        while True:
            with mp.workprec(precision):
                value, lost = Pass(self, point).value(expression)
            is_sure = lost <= precision - KEPT_BITS
            if is_sure or precision >= LAST_PRECISION:
                return value, is_sure
            precision *= 2

    def symbols_of(self, e: Basic) -> frozenset[Basic]:
        if e not in self.symbols:
            self.symbols[e] = frozenset(e.free_symbols | e.atoms(special.Column))
        return self.symbols[e]


class Pass:
    """One evaluation at one precision. Each value comes with the bits that it has lost."""

    def __init__(self, interpreter: Interpreter, point: Mapping[Basic, Any]) -> None:
        self.interpreter, self.point, self.mp = interpreter, point, precise.context()

    def value(self, e: Basic) -> tuple[Real, float]:
        interpreter = self.interpreter
        if e in self.point:
            return self.mp.mpf(self.point[e]), 0
        if not interpreter.symbols_of(e).isdisjoint(self.point):
            return self._compute(e)
        key = e, self.mp.prec
        if key not in interpreter.known:
            interpreter.known[key] = self._compute(e)
        value, lost = interpreter.known[key]
        return self.mp.make_mpf(value._mpf_), lost  # it may come from another thread's context

    def _compute(self, e: Basic) -> tuple[Real, float]:
        mp = self.mp
        cost = (
            effort.PRECISE_TAIL
            if isinstance(e, Tail | Quantile) and len(e.args) > 1
            else effort.PRECISE
        )
        effort.spend(cost * mp.prec / FIRST_PRECISION)
        if e in self.interpreter.parameters:
            return mp.mpf(self.interpreter.parameters[e]), 0
        if e.is_Number or e.is_NumberSymbol:
            return mp.make_mpf(e._as_mpf_val(mp.prec)), 0
        if e.is_Add:
            return self._sum(e)
        if isinstance(e, Piecewise):
            taken = (value for value, condition in e.args if self._holds(condition))
            return self.value(next(taken, S.NaN))
        if isinstance(e, special.Indicator):
            return mp.mpf(self._holds(e.args[0])), 0
        is_first = isinstance(e, special.Statistic) and mp.prec == FIRST_PRECISION
        if is_first and (near := rows_of(e).nearly(self)) is not None:
            return near, FIRST_PRECISION - KEPT_BITS - SPARE_BITS
        if isinstance(e, special.Statistic | Accumulation):
            return nested(e).precisely(self), 0
        if isinstance(e, sympy.log):
            return self._log(e.args[0])
        if type(e) in REWRITTEN:
            return self.value(REWRITTEN[type(e)](*e.args))
        if not e.args:
            return mp.inf if e is S.ComplexInfinity else mp.nan, 0
        if not all(isinstance(argument, Expr) for argument in e.args):
            return self._by_sympy(e), 0
        arguments, losses = zip(*map(self.value, e.args), strict=True)
        if e.is_Mul:
            is_excluded = any(
                isinstance(factor, special.Indicator | Piecewise) and not value
                for factor, value in zip(e.args, arguments, strict=True)
            )
            return (mp.zero, 0) if is_excluded else (mp.fprod(arguments), max(losses))
        if isinstance(e, Quantile) and not e.args[0].is_Atom and arguments[0] > 0.5:
            gap = abs(1 - arguments[0])  # the level counts by its distance from 1
            losses = (losses[0] - (mp.mag(gap) if gap else -mp.prec), *losses[1:])
        sizes = [mp.mag(x) for x in (arguments[1:] if e.is_Pow else arguments) if mp.isnormal(x)]
        value = self._apply(e, arguments)
        if value and not isinstance(e, sympy.exp | sympy.Abs) and mp.isfinite(value):
            return value, max(losses) + max([0, *sizes])
        return value, max(losses) + (min(max([0, *sizes]), 64) if value else 0)

    def _apply(self, e: Basic, arguments: tuple[Real, ...]) -> Real:
        mp, kind = self.mp, _OURS.get(type(e), type(e))
        if any(map(mp.isnan, arguments)):
            return mp.nan
        if e.is_Pow:
            return precise.power(mp, *arguments)
        if kind is sympy.exp:
            return precise.exp(mp, *arguments)
        if issubclass(kind, Special):
            value = kind.compute(mp, *arguments)
        elif kind.__name__ in _ELEMENTARY:
            is_hopeless = kind.__name__ in _ELEMENTARY[:4] and mp.mag(arguments[0]) > LAST_PRECISION
            value = mp.nan if is_hopeless else getattr(mp, kind.__name__)(*arguments)
        else:
            value = self._from_sympy(e.func(*(to_sympy(x, mp.prec) for x in arguments)))
        return value if isinstance(value, mp.mpf) else mp.nan

    def _by_sympy(self, e: Expr) -> Real:
        """Whatever has bound variables or tuples among its arguments."""
        numbers = {s: to_sympy(self.value(s)[0], self.mp.prec) for s in e.free_symbols}
        whole = {s: sympy.Rational(x) if x.is_Float else x for s, x in numbers.items()}
        return self._from_sympy(e.subs(whole))

    def _from_sympy(self, e: Expr) -> Real:
        number = e.evalf(self.mp.dps)
        if number.is_Number:
            return self.mp.make_mpf(number._as_mpf_val(self.mp.prec))
        if number.atoms(sympy.Function) or not number.is_number:
            raise UndecidedError(f"There is no way to evaluate {type(e).__name__} here.")
        return self.mp.nan

    def _terms(self, e: Expr) -> tuple[list[Expr], list[Expr]]:
        """The terms without the small offset, and those with it."""
        symbols_of = self.interpreter.symbols_of
        small = [term for term in sympy.Add.make_args(e) if has_offset(symbols_of(term))]
        return [term for term in sympy.Add.make_args(e) if term not in small], small

    def _sum(self, e: Expr) -> tuple[Real, float]:
        mp = self.mp
        large, small = self._terms(e)
        parts = list(map(self.value, large))
        if len(e.args) == len(large) == 2 and large[0].is_Rational:
            constant, other = (value for value, _ in parts)
            if mp.isnormal(other) and -float(constant) == other and constant != -other:
                return mp.zero, 0  # a float stands for the constant that it is nearest to
        is_exact = all(term.as_coeff_Mul()[1].is_Atom for term in large)
        head = self._add(parts, is_exact)
        return self._add([head, *map(self.value, small)], False) if small else head

    def _add(self, parts: list[tuple[Real, float]], is_exact: bool) -> tuple[Real, float]:
        mp = self.mp
        total = mp.fsum(value for value, _ in parts)
        sizes = [mp.mag(value) + lost for value, lost in parts if mp.isnormal(value)]
        if not sizes or not mp.isfinite(total):
            return total, max((lost for _, lost in parts), default=0)
        if not total:
            return total, 0 if is_exact else mp.prec
        return total, max(0, max(sizes) - mp.mag(total))

    def _log(self, e: Expr) -> tuple[Real, float]:
        mp = self.mp
        large, small = self._terms(e)
        if len(small) == 1 and mp.fsum(self.value(term)[0] for term in large) == 1:
            t, lost = self.value(small[0])
            if abs(t) < 0.5:
                return mp.log1p(t), lost
        x, lost = self.value(e)
        if not x >= 0:
            return mp.nan, lost
        value = mp.log(x)
        if not value:
            return value, 0 if e.is_Atom else mp.prec / 4 + lost
        return value, max(0, lost - mp.mag(value)) if mp.isfinite(value) else lost

    def _holds(self, e: Basic) -> bool:
        if e is S.true or e is S.false:
            return bool(e)
        if isinstance(e, sympy.And | sympy.Or):
            return (all if isinstance(e, sympy.And) else any)(map(self._holds, e.args))
        if isinstance(e, sympy.Not):
            return not self._holds(e.args[0])
        if not e.is_Relational:
            return self._holds(as_relations(e))
        sides = [self.value(side)[0] for side in e.args]
        with self.mp.workprec(53):
            return getattr(operator, _RELATIONS[e.rel_op])(*(+side for side in sides))
