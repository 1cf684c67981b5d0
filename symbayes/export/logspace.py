"""Rewrites a formula so that plain floating point can evaluate it without overflow.

Every part becomes `plain * exp(logarithm)`. What could overflow goes into the logarithm, and signs
stay in the plain factor. A sum takes out its largest logarithm first.
"""

from typing import Any, NamedTuple

import sympy
from sympy import Add, Basic, Expr, Function, Mul, Piecewise, S, Symbol

from symbayes import special
from symbayes.algebra.conditions import conditions_in
from symbayes.algebra.facts import Facts
from symbayes.errors import UndecidedError

# Functions that SymPy knows nothing of, so that it cannot undo the rewriting.
exp, log, xlogy, largest, where = map(Function, ("exp", "log", "xlogy", "largest", "where"))
lgamma, lbeta, lchoose, lbesseli = map(Function, ("lgamma", "lbeta", "lchoose", "lbesseli"))
_LARGEST_PLAIN_POWER, _LARGEST_PLAIN_NUMBER = 4, 10**15
_MOST_PLAIN_FACTORS = 6
_FLOOR = sympy.Float("-1e300")


class Scaled(NamedTuple):
    plain: Expr = S.One
    logarithm: Expr = S.Zero

    def value(self) -> Expr:
        return self.plain if self.logarithm is S.Zero else self.plain * exp(self.logarithm)

    def log(self) -> Expr:
        return self.logarithm if self.plain is S.One else log(self.plain) + self.logarithm


class LogSpace:
    """`steps` gathers the named values that the rewritten formulas use, in order."""

    def __init__(self) -> None:
        self.steps: dict[Expr, Symbol] = {}
        self._depth = 0

    def value(self, x: Any, facts: Facts) -> Any:
        if not isinstance(x, Expr):
            return (
                x.func(*(self.value(part, facts) for part in x.args), **_unevaluated(x))
                if x.args
                else x
            )
        return self.scaled(x, facts).value()

    def scaled(self, x: Expr, facts: Facts) -> Scaled:
        if x.is_number and not x.is_infinite and x is not S.NaN and _needs_evaluating(x):
            return _number(x.evalf(30))
        match x:
            case Mul():
                parts = [self.scaled(factor, facts) for factor in x.args]
                if sum(bool(part.plain.free_symbols) for part in parts) > _MOST_PLAIN_FACTORS:
                    parts = [
                        Scaled(S.One, part.log()) if facts.is_nonnegative(factor) else part
                        for factor, part in zip(x.args, parts, strict=True)
                    ]
                return Scaled(Mul(*(p.plain for p in parts)), Add(*(p.logarithm for p in parts)))
            case Add():
                return self._sum([self.scaled(term, facts) for term in x.args])
            case sympy.Pow() | special.Power():
                return self._power(x.args[0], x.args[1], facts)
            case Piecewise():
                return self._cases(x.args, facts)
            case special.Statistic():
                return self._statistic(x, facts)
            case special.Integral() | special.Series():
                raise UndecidedError(
                    "This has no closed form to write as code. Give values to its symbols, "
                    "or use symbayes.lambdify, which integrates numerically."
                )
        if not x.args or isinstance(x, sympy.Mod | special.Column):
            return Scaled(x)
        if isinstance(x, sympy.log):
            return Scaled(self.scaled(x.args[0], facts).log())
        return _function(x, [self.value(argument, facts) for argument in x.args])

    def _named(self, x: Expr) -> Expr:
        """Inside a sum over a sample, a value differs from item to item and so has no name."""
        if x.is_Atom or self._depth:
            return x
        is_plain = isinstance(x, special.Statistic) and x.body.is_Symbol
        name = f"{x.word}_{special.split_item(x.body)[0]}" if is_plain else "term"
        return self.steps.setdefault(x, sympy.Dummy(name))

    def _sum(self, terms: list[Scaled]) -> Scaled:
        if all(term.logarithm is S.Zero for term in terms):
            return Scaled(Add(*(term.plain for term in terms)))
        logs = [self._named(term.logarithm) for term in terms]
        top = self._named(largest(*dict.fromkeys(logs), _FLOOR))
        shares = (term.plain * exp(own - top) for term, own in zip(terms, logs, strict=True))
        return Scaled(Add(*shares), top)

    def _power(self, base: Expr, exponent: Expr, facts: Facts) -> Scaled:
        inner, k = self.scaled(base, facts), self.value(exponent, facts)
        raised = k * inner.logarithm
        is_small = k.is_Rational and abs(k) <= _LARGEST_PLAIN_POWER
        if is_small or inner.plain is S.One or inner.plain.is_negative:
            return Scaled(inner.plain**k, raised)
        if k.is_Integer and not facts.is_nonnegative(base):
            sign = sympy.sign(inner.plain, evaluate=False) if k.is_odd else S.One
            return Scaled(sign, raised + k * log(sympy.Abs(inner.plain, evaluate=False)))
        is_never_zero = k.is_number or (inner.plain.is_number and inner.plain != 0)
        return Scaled(
            S.One, raised + (k * log(inner.plain) if is_never_zero else xlogy(k, inner.plain))
        )

    def _cases(self, rows: tuple[Any, ...], facts: Facts) -> Scaled:
        if not rows:
            return Scaled(S.NaN)
        (value, condition), *others = rows
        first = self.scaled(value, facts.plus(conditions_in(condition) or ()))
        if condition is S.true:
            return first
        rest, test = self._cases(tuple(others), facts), self.value(condition, facts)
        if rest.plain is S.Zero and first.logarithm is not S.Zero:
            rest = Scaled(S.One, S.NegativeInfinity)
        return Scaled(
            *(a if a == b else where(test, a, b) for a, b in zip(first, rest, strict=True))
        )

    def _statistic(self, x: special.Statistic, facts: Facts) -> Scaled:
        self._depth += 1
        body = self.scaled(x.body, facts)
        self._depth -= 1
        if not isinstance(x, special.SampleProduct):
            return Scaled(self._named(x.over(body.value())))
        sign = S.One
        if body.plain is not S.One and not facts.is_nonnegative(x.body):
            sign = self._named(x.over(sympy.sign(body.plain, evaluate=False)))
            body = body._replace(plain=sympy.Abs(body.plain, evaluate=False))
        return Scaled(sign, self._named(special.SampleSum(body.log(), x.index, x.size)))


def _unevaluated(x: Basic) -> dict[str, bool]:
    return {"evaluate": False} if x.is_Relational else {}


def _needs_evaluating(number: Expr) -> bool:
    if number.is_Rational:
        return max(abs(number.p), number.q) > _LARGEST_PLAIN_NUMBER
    return number.is_Float or isinstance(
        number, special.Integral | special.Series | special.Statistic
    )


def _number(value: Expr) -> Scaled:
    if value == 0 or 1e-30 < abs(value) < 1e30:
        return Scaled(value)
    return Scaled(sympy.sign(value), sympy.log(abs(value)))


def _function(x: Expr, arguments: list[Expr]) -> Scaled:
    match x:
        case sympy.exp():
            return Scaled(S.One, arguments[0])
        case special.Gamma() | sympy.gamma():
            return Scaled(S.One, lgamma(*arguments))
        case special.Factorial() | sympy.factorial():
            return Scaled(S.One, lgamma(arguments[0] + 1))
        case special.Beta():
            return Scaled(S.One, lbeta(*arguments))
        case special.Choose():
            return Scaled(S.One, lchoose(*arguments))
        case special.BesselI():
            return Scaled(S.One, lbesseli(*arguments))
        case special.Indicator():
            return Scaled(where(arguments[0], 1, 0))
    return Scaled(Function(type(x).__name__)(*arguments))
