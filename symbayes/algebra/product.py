"""A density, or a part of one, as a product of powers that holds under some conditions."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import NamedTuple

import sympy
from sympy import Add, Expr, Mul, S, Symbol

from symbayes import special
from symbayes.algebra.conditions import NEVER, Condition, all_of, cases, conditions_in
from symbayes.algebra.facts import Facts
from symbayes.notation.meaning import exp, log
from symbayes.special import Gamma, power, product, substitute


def times(left: Expr, right: Expr) -> Expr:
    """The product of two sums, multiplied out, so that like terms meet."""
    if left is S.One or right is S.One:
        return right if left is S.One else left
    return Add(*(product(a, b) for a in Add.make_args(left) for b in Add.make_args(right)))


def depends(expression: Expr, symbols: Collection[Symbol]) -> bool:
    if expression.is_Symbol:
        return expression in symbols
    if isinstance(expression, special.Statistic | special.Integral | special.Series):
        return not expression.free_symbols.isdisjoint(symbols)
    for argument in expression.args:  # noqa: SIM110 - the hottest loop of the engine
        if depends(argument, symbols):
            return True
    return False


def split_sum(total: Expr, symbols: Collection[Symbol]) -> tuple[Expr, Expr]:
    """The terms that depend on the symbols, and the rest."""
    bound, free = sympy.sift(Add.make_args(total), lambda x: depends(x, symbols), binary=True)
    return (Add(*bound), Add(*free)) if free else (total, S.Zero)


class Product(NamedTuple):
    """`prod(base**powers[base]) * exp(exponent)` where the conditions hold, and 0 elsewhere.

    A base that may be negative has a whole exponent. Binomial coefficients, factorials and Beta
    functions are held as Gamma functions, so that they cancel. A Product is never changed.
    """

    powers: dict[Expr, Expr]
    exponent: Expr = S.Zero
    conditions: tuple[Condition, ...] = ()

    @staticmethod
    def of(expression: Expr, facts: Facts, conditions: Iterable[Condition] = ()) -> "Product":
        return Product.from_powers([(expression, S.One)], facts, conditions)

    @staticmethod
    def from_powers(
        powers: Iterable[tuple[Expr, Expr]], facts: Facts, conditions: Iterable[Condition] = ()
    ) -> "Product":
        builder = _Builder(facts, list(conditions))
        for base, exponent in powers:
            builder.absorb(base, exponent)
        return builder.product()

    def times(self, *others: "Product") -> "Product":
        powers = dict(self.powers)
        for other in others:
            for base, exponent in other.powers.items():
                _raise(powers, base, exponent)
        every = (self, *others)
        conditions = dict.fromkeys(c for each in every for c in each.conditions)
        return Product(powers, Add(*(each.exponent for each in every)), tuple(conditions))

    def raised(self, exponent: Expr) -> "Product":
        powers = {base: times(own, exponent) for base, own in self.powers.items()}
        return Product(powers, times(self.exponent, exponent), self.conditions)

    def over(self, other: "Product") -> "Product":
        """The quotient, where this product's conditions hold."""
        return self.times(other.bare().raised(S.NegativeOne))

    def bare(self) -> "Product":
        """The formula without its conditions."""
        return Product(self.powers, self.exponent)

    def where(self, conditions: Iterable[Condition]) -> "Product":
        return self._replace(conditions=tuple(dict.fromkeys((*self.conditions, *conditions))))

    def map(self, change: Callable[[Expr], Expr], facts: Facts) -> "Product":
        """The product with `change` applied to each base, exponent and side of a condition."""
        builder = _Builder(facts, [condition.map(change) for condition in self.conditions])
        if builder.product().is_zero:
            return ZERO
        for base, exponent in self.powers.items():
            if (new := change(exponent)) is not S.Zero:
                builder.absorb(change(base), new)
        builder.absorb(S.Exp1, change(self.exponent))
        return builder.product()

    def substitute(self, values: Mapping[Expr, Expr], facts: Facts) -> "Product":
        return self.map(lambda part: substitute(part, values), facts) if values else self

    def split(self, symbols: Collection[Symbol]) -> tuple["Product", "Product"]:
        """The factors that depend on the symbols, and the rest."""
        inner: dict[Expr, Expr] = {}
        outer: dict[Expr, Expr] = {}
        for base, exponent in self.powers.items():
            side = inner if depends(base, symbols) or depends(exponent, symbols) else outer
            side[base] = exponent
        bound, free = split_sum(self.exponent, symbols)
        apart, about = sympy.sift(
            self.conditions, lambda c: c.free_symbols.isdisjoint(symbols), binary=True
        )
        return Product(inner, bound, tuple(about)), Product(outer, free, tuple(apart))

    @property
    def free_symbols(self) -> set[Symbol]:
        return set().union(*(part.free_symbols for part in self.formulas()))

    def formulas(self) -> list[Expr]:
        """All the expressions that it is made of."""
        sides = (side for c in self.conditions for side in (c.left, c.right))
        return [*self.powers, *self.powers.values(), self.exponent, *sides]

    @property
    def is_zero(self) -> bool:
        return NEVER in self.conditions

    @property
    def is_infinite(self) -> bool:
        return S.Infinity in self.powers

    def formula(self) -> Expr:
        """The value where the conditions hold."""
        if self.is_zero:
            return S.Zero
        factors = [power(base, exponent) for base, exponent in self.powers.items()]
        factors += [exp(self.exponent)] * (self.exponent is not S.Zero)
        return product(*factors)

    def expression(self) -> Expr:
        """The value everywhere."""
        if self.is_zero or not self.conditions:
            return self.formula()
        return cases((self.formula(), all_of(self.conditions)), (S.Zero, S.true))

    def logarithm(self) -> Expr:
        return Add(self.exponent, *(k * log_of(base) for base, k in self.powers.items()))


ONE = Product({})
ZERO = Product({}, S.Zero, (NEVER,))
INFINITE = Product({S.Infinity: S.One})


def log_of(base: Expr) -> Expr:
    if isinstance(base, special.SampleProduct):
        inner, exponent = base.body.as_base_exp()
        return special.SampleSum(exponent * log(inner), base.index, base.size)
    return sympy.log(base, evaluate=False) if isinstance(base, Gamma) else log(base)


def _raise(powers: dict[Expr, Expr], base: Expr, exponent: Expr) -> None:
    total = powers[base] + exponent if base in powers else exponent
    if total is S.Zero:
        powers.pop(base, None)
    else:
        powers[base] = total


class _Builder:
    """Splits formulas into powers, as far as the known signs allow."""

    def __init__(self, facts: Facts, conditions: list[Condition]) -> None:
        self.facts = facts
        self.conditions = conditions
        self.powers: dict[Expr, list[Expr]] = defaultdict(list)
        self.exponents: list[Expr] = []

    def product(self) -> Product:
        numeric = [c for c in self.conditions if not c.free_symbols]
        if self.facts.undecided(numeric) is None:
            return ZERO
        conditions = dict.fromkeys(c for c in self.conditions if c not in numeric)
        totals = (
            (base, own[0] if len(own) == 1 else Add(*own)) for base, own in self.powers.items()
        )
        powers = {base: total for base, total in totals if total is not S.Zero}
        return Product(powers, Add(*self.exponents), tuple(conditions))

    def absorb(self, base: Expr, exponent: Expr) -> None:
        if base is S.One or exponent is S.Zero:
            return
        if base.is_Symbol or base.is_Add or isinstance(base, Gamma):
            self.powers[base].append(exponent)
        elif base is S.Exp1 or isinstance(base, sympy.exp):
            self._absorb_exponential(times(base.as_base_exp()[1], exponent))
        elif self._vanishes(base, exponent):
            self.conditions.append(NEVER)
        elif (parts := self._parts(base, exponent)) is not None:
            for inner, own in parts:
                self.absorb(inner, times(own, exponent))
        elif isinstance(base, special.Indicator) and (bounds := _bounds(base, exponent)):
            self.conditions += bounds
        else:
            self.powers[base].append(exponent)

    def _vanishes(self, base: Expr, exponent: Expr) -> bool:
        if base is S.ComplexInfinity:  # a pole of the Gamma function
            return self.facts.is_positive(-exponent)
        return base is S.Zero and self.facts.is_positive(exponent)

    def _absorb_exponential(self, exponent: Expr) -> None:
        for term in Add.make_args(exponent):
            logs = [factor for factor in Mul.make_args(term) if isinstance(factor, sympy.log)]
            if len(logs) == 1:
                self.absorb(logs[0].args[0], term / logs[0])
            else:
                self.exponents.append(term)

    def _parts(self, base: Expr, exponent: Expr) -> list[tuple[Expr, Expr]] | None:
        one, minus = S.One, S.NegativeOne
        if base.is_Rational:
            return [(S(base.p), one), (S(base.q), minus)] if base.q > 1 and base.p > 0 else None
        if base.is_Mul:
            return self._factors(base, exponent)
        if base.is_Pow or isinstance(base, special.Power):
            inner, own = base.args
            if exponent.is_Integer or self.facts.is_nonnegative(inner) or not own.is_Integer:
                return [(inner, own)]
            return [(sympy.Abs(inner), own)] if own.p % 2 == 0 else [(inner, own)]
        if isinstance(base, sympy.Abs) and (sign := self.facts.sign(base.args[0])):
            return [(base.args[0] if sign > 0 else -base.args[0], one)]
        if isinstance(base, special.Factorial):
            return [(Gamma(base.args[0] + 1), one)]
        if isinstance(base, special.Beta):
            a, b = base.args
            return [(Gamma(a), one), (Gamma(b), one), (Gamma(a + b), minus)]
        if isinstance(base, special.Choose):
            n, k = base.args
            return [(Gamma(n + 1), one), (Gamma(k + 1), minus), (Gamma(n - k + 1), minus)]
        return None

    def _factors(self, base: Expr, exponent: Expr) -> list[tuple[Expr, Expr]] | None:
        """A fractional power splits only over factors of known sign; the rest stay together."""
        if exponent.is_Integer:
            return [(factor, S.One) for factor in base.args]
        known, together = [], []
        for factor in base.args:
            sign = self.facts.sign(factor)
            if sign > 0:
                known.append(factor)
            elif sign < 0 and factor is not S.NegativeOne:
                known.append(_negated(factor))
                together.append(S.NegativeOne)
            else:
                together.append(factor)
        if not known or any(factor.is_Mul and factor == base for factor in known):
            return None
        return [(factor, S.One) for factor in (*known, Mul(*together))]


def _negated(factor: Expr) -> Expr:
    return power(-factor.base, factor.exp) if factor.is_Pow else -factor


def _bounds(indicator: Expr, exponent: Expr) -> list[Condition] | None:
    """An indicator's inequalities. An equation stays a factor, as it is no point mass."""
    bounds = conditions_in(indicator.args[0]) if exponent.is_Number and exponent > 0 else None
    return bounds if bounds and all(c.sign in ("<", "<=") for c in bounds) else None
