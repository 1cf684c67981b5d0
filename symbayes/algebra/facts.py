"""What is known about the symbols of a model, and the signs that follow from it.

Symbols carry no SymPy assumptions. Those cannot say `y <= n`, they are slow, and they make two
symbols of one name differ silently.
"""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

import sympy
from sympy import Add, Expr, S

from symbayes import special
from symbayes.algebra.conditions import Condition

DEEPEST_PROOF = 4
"""How many known inequalities one proof may chain."""

Form = dict[Expr, Fraction | int]
"""A sum, as the coefficient of each term; the constant is that of 1."""


class Sign(IntEnum):
    NEGATIVE = -2
    NONPOSITIVE = -1
    UNKNOWN = 0
    NONNEGATIVE = 1
    POSITIVE = 2


_POSITIVE_FUNCTIONS = (
    sympy.exp,
    sympy.cosh,
    special.NormalCdf,
    special.StudentCdf,
    special.BesselI,
)
_NONNEGATIVE_FUNCTIONS = (
    sympy.Abs, special.Indicator, special.Choose, special.Factorial, special.BetaCdf,
    special.BetaSf, special.GammaCdf, special.GammaSf, special.BetaQuantile, special.GammaQuantile,
)  # fmt: skip


class Facts:
    """A set of conditions that hold. Every answer is a proof, or says that it has none."""

    def __init__(self, known: Iterable[Condition] = ()) -> None:
        self._members = dict.fromkeys(known)
        self.known = tuple(self._members)
        self._signs: dict[Expr, Sign] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Facts, (self.known,)

    def plus(self, conditions: Iterable[Condition]) -> "Facts":
        new = [condition for condition in conditions if condition not in self._members]
        return Facts((*self.known, *new)) if new else self

    def without(self, symbol: Expr) -> "Facts":
        return Facts(condition for condition in self.known if symbol not in condition.free_symbols)

    @property
    def conditions(self) -> tuple[Any, ...]:
        """The facts as SymPy relations."""
        return tuple(condition.boolean() for condition in self.known)

    def is_positive(self, expression: Expr) -> bool:
        return self.sign(expression) is Sign.POSITIVE

    def is_nonnegative(self, expression: Expr) -> bool:
        return expression is S.Zero or self.sign(expression) > 0

    def is_whole(self, expression: Expr) -> bool:
        if expression.is_Number:
            return bool(expression.is_Integer) or (expression.is_Float and expression % 1 == 0)
        if expression in self._whole or isinstance(expression, sympy.floor | sympy.ceiling):
            return True
        if expression.is_Add or expression.is_Mul or isinstance(expression, sympy.Max | sympy.Min):
            return all(map(self.is_whole, expression.args))
        if isinstance(expression, special.Statistic):
            return self.is_whole(expression.body)
        return isinstance(expression, special.Indicator)

    def decide(self, condition: Condition) -> bool | None:
        """Whether the condition holds; None if that depends on the symbols, or is not provable."""
        left, sign, right = condition
        if sign == "whole":
            return True if self.is_whole(left) else False if left.is_number else None
        if left == right:
            return sign in ("<=", "=")
        if right is S.Infinity or left is S.NegativeInfinity:
            return sign != "="
        margin = condition.margin
        if margin is S.Zero or (margin.is_Float and not margin):
            return sign in ("<=", "=")
        found = self.sign(margin)
        if abs(found) == 2:
            return sign == "!=" or (sign != "=" and found > 0)
        return {("<=", Sign.NONNEGATIVE): True, ("<", Sign.NONPOSITIVE): False}.get((sign, found))

    def undecided(self, conditions: Iterable[Condition]) -> tuple[Condition, ...] | None:
        """The conditions that are not known to hold; None if one is known to fail."""
        left_open = []
        for condition in conditions:
            verdict = self.decide(condition)
            if verdict is False:
                return None
            if verdict is None:
                left_open.append(condition)
        return tuple(dict.fromkeys(left_open))

    def clash(self, conditions: Sequence[Condition]) -> bool:
        """Whether the first provably rules out another, as `0 < y` does `y < 1` for a whole y."""
        first, *others = conditions
        if others and first.sign == "<" and self.is_whole(first.margin):
            first = Condition(S.One, "<=", first.margin)
        return any(c.sign == "<" and self.plus([first]).is_nonnegative(-c.margin) for c in others)

    def sign(self, expression: Expr) -> Sign:
        if expression.is_Rational:
            return Sign.NEGATIVE if expression.p < 0 else Sign(1 + (expression.p > 0))
        found = self._signs.get(expression)
        if found is None:
            found = self._signs[expression] = self._own_sign(expression)
            if abs(found) < 2 and not expression.is_number:
                found = self._signs[expression] = self._proved_sign(expression, found)
        return found

    @cached_property
    def _whole(self) -> set[Expr]:
        return {condition.left for condition in self.known if condition.sign == "whole"}

    @cached_property
    def _forms(self) -> list[tuple[Form, bool]]:
        inequalities = (known for known in self.known if known.sign in ("<", "<="))
        return [(_margin_form(known), known.sign == "<") for known in inequalities]

    @cached_property
    def _stated_signs(self) -> dict[Expr, Sign]:
        signs: dict[Expr, Sign] = {}
        for form, is_strict in self._forms:
            terms = [term for term in form if term is not S.One]
            if len(terms) == 1 and (constant := form.get(S.One, 0)) <= 0:
                size = 2 if is_strict or constant < 0 else 1
                if size > abs(signs.get(terms[0], 0)):
                    signs[terms[0]] = Sign(size if form[terms[0]] > 0 else -size)
        return signs

    def _own_sign(self, x: Expr) -> Sign:
        """The sign that a formula has by its shape, or by a fact about it alone."""
        stated = self._stated_signs.get(x, Sign.UNKNOWN)
        if x.is_Symbol or abs(stated) == 2:
            return stated
        if x.is_Mul:
            signs = [self.sign(factor) for factor in x.args]
            size = min(map(abs, signs))
            found = Sign(-size if sum(sign < 0 for sign in signs) % 2 else size)
        elif x.is_Pow or isinstance(x, special.Power):
            found = self._power_sign(*x.args)
        else:
            found = self._function_sign(x)
        if abs(found) < 2 and x.is_number:
            return _numeric_sign(x)
        return max(found, stated, key=abs)

    def _power_sign(self, base: Expr, exponent: Expr) -> Sign:
        sign = self.sign(base)
        if not exponent.is_Integer:
            return max(sign, Sign.UNKNOWN)
        size = 2 if exponent.p < 0 else abs(sign)  # what is divided by is not 0
        if exponent.p % 2 == 0:
            return Sign(max(size, 1))
        return Sign(size * ((sign > 0) - (sign < 0)))

    def _function_sign(self, x: Expr) -> Sign:
        if isinstance(x, _POSITIVE_FUNCTIONS):
            return Sign.POSITIVE
        if isinstance(x, special.Gamma | special.Beta) and all(map(self.is_positive, x.args)):
            return Sign.POSITIVE
        if isinstance(x, special.Statistic):
            sign = self.sign(x.body)
            return max(sign, Sign.UNKNOWN) if isinstance(x, special.SampleProduct) else sign
        if isinstance(x, special.Integral | special.Series):
            return max(self.sign(x.args[0]), Sign.UNKNOWN)
        if isinstance(x, sympy.log):
            return self.sign(x.args[0] - 1)
        if isinstance(x, sympy.Max | sympy.Min):
            way = 1 if isinstance(x, sympy.Max) else -1
            signs = [way * self.sign(argument) for argument in x.args]
            return Sign(way * (max(signs) if max(signs) > 0 or 0 not in signs else 0))
        return Sign.NONNEGATIVE if isinstance(x, _NONNEGATIVE_FUNCTIONS) else Sign.UNKNOWN

    def _proved_sign(self, expression: Expr, so_far: Sign) -> Sign:
        form = _form(expression, 1)
        for way in (1, -1):
            turned = {term: way * coefficient for term, coefficient in form.items()}
            if size := self._proof(turned, DEEPEST_PROOF):
                return max(Sign(way * size), so_far, key=abs)
        if so_far is Sign.UNKNOWN and expression.is_Add and _is_curved(expression):
            if sign := _sign_without_roots(form):
                return sign
            from symbayes.algebra.rational import factored

            if not (product := factored(expression)).is_Add:
                return self.sign(product)
        return so_far

    def _proof(self, form: Form, depth: int) -> int:
        """2 if the form is provably positive, 1 if it is provably not negative, and else 0."""
        signs = {term: self.sign(term) * (1 if c > 0 else -1) for term, c in form.items()}
        doubtful = [term for term, sign in signs.items() if sign <= 0 and term is not S.One]
        best = max(signs.values(), default=1) if min(signs.values(), default=1) > 0 else 0
        if best == 2 or depth == 0:
            return best
        for term in doubtful[:1] or [term for term in form if term is not S.One]:
            for fact, is_strict in self._bounds_on(term, form[term] > 0):
                rest = _minus(form, fact, Fraction(form[term]) / fact[term])
                if size := self._proof(rest, depth - 1):
                    best = max(best, 2 if is_strict else size)
                if best == 2:
                    return best
        return best

    def _bounds_on(self, term: Expr, from_below: bool) -> Iterable[tuple[Form, bool]]:
        yield from (fact for fact in self._forms if _pulls(fact[0].get(term, 0), from_below))
        if isinstance(term, sympy.Max if from_below else sympy.Min):
            for argument in term.args:
                pair = (argument, "<=", term) if from_below else (term, "<=", argument)
                yield _margin_form(Condition(*pair)), False
        elif isinstance(term, sympy.exp) and not from_below and self.sign(term.args[0]) < 0:
            yield {S.One: 1, term: -1}, self.sign(term.args[0]) is Sign.NEGATIVE
        elif term.is_Mul or term.is_Pow:
            powers = [factor.as_base_exp() for factor in sympy.Mul.make_args(term)]
            if not from_below and all(self._is_proportion(*pair) for pair in powers):
                yield {S.One: 1, term: -1}, False

    def _is_proportion(self, base: Expr, exponent: Expr) -> bool:
        return all(map(self.is_nonnegative, (base, exponent))) and self.is_nonnegative(1 - base)


def strongest(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    """The conditions without those that the others imply."""
    kept = list(dict.fromkeys(conditions))
    for condition in kept[:] if len(kept) > 1 else ():
        if Facts(other for other in kept if other != condition).decide(condition):
            kept.remove(condition)
    return tuple(kept)


def _pulls(coefficient: Fraction | int, from_below: bool) -> bool:
    return coefficient > 0 if from_below else coefficient < 0


def _is_curved(expression: Expr) -> bool:
    return any(power.exp.is_Integer for power in expression.atoms(sympy.Pow))


def _sign_without_roots(form: Form) -> Sign:
    """That of a quadratic such as `x^2 - x + 1`."""
    for square in form:
        x, exponent = square.as_base_exp()
        if exponent == 2 and form.keys() == {square, x, S.One}:
            has_roots = form[x] ** 2 >= 4 * form[square] * form[S.One]
            return Sign.UNKNOWN if has_roots else Sign(2 if form[square] > 0 else -2)
    return Sign.UNKNOWN


def _numeric_sign(number: Expr) -> Sign:
    value = number if number.is_Number else number.evalf(15)
    if not value.is_Number or value is S.NaN or (value.is_Float and value._prec < 10):
        return Sign.UNKNOWN
    return Sign.POSITIVE if value > 0 else Sign.NEGATIVE if value < 0 else Sign.NONNEGATIVE


def _form(expression: Expr, way: int) -> Form:
    form: Form = {}
    for part in Add.make_args(expression):
        coefficient, term = part.as_coeff_Mul()
        if not coefficient.is_Rational:
            coefficient, term = (
                (sympy.Rational(coefficient), term) if coefficient.is_Float else (S.One, part)
            )
        if coefficient.p:
            value = coefficient.p if coefficient.q == 1 else Fraction(coefficient.p, coefficient.q)
            form[term] = way * value
    return form


@lru_cache(maxsize=4096)
def _margin_form(condition: Condition) -> Form:
    return _minus(_form(condition.right, 1), _form(condition.left, 1), 1)


def _minus(form: Form, other: Form, times: Fraction | int) -> Form:
    difference = dict(form)
    for term, coefficient in other.items():
        difference[term] = difference.get(term, 0) - times * coefficient
    return {term: coefficient for term, coefficient in difference.items() if coefficient}
