"""Splits a formula into `sum of coefficient * statistic`, with only the statistics in a variable.

This one operation gives kernels, exponential families and sufficient statistics.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import reduce
from math import comb, prod

import sympy
from sympy import Add, Expr, Mul, S, Symbol

from symbayes import limits, special
from symbayes.algebra.facts import Facts
from symbayes.algebra.product import Product, depends, log_of, split_sum, times
from symbayes.algebra.tidy import in_factors, without_nested_fractions
from symbayes.notation.meaning import exp, log
from symbayes.special import SampleSum, power, split_item

HIGHEST_EXPANSION = 12
"""The highest power of a sum that is multiplied out."""

Terms = dict[Expr, Expr]
"""The coefficient of each statistic; the part that is free of the variables is that of 1."""


def collected(terms: Iterable[tuple[Expr, Expr]]) -> Terms:
    coefficients = defaultdict(list)
    for statistic, coefficient in terms:
        coefficients[statistic].append(coefficient)
    sums = {statistic: Add(*parts) for statistic, parts in coefficients.items()}
    return {statistic: total for statistic, total in sums.items() if total is not S.Zero}


def multiplied(left: Terms, right: Terms) -> Terms:
    return collected((a * b, times(c, d)) for a, c in left.items() for b, d in right.items())


def items_in(expression: Expr, index: Symbol) -> set[Symbol]:
    """The symbols that change from one item of a sample to the next."""
    return {s for s in expression.free_symbols if s == index or split_item(s)[1] == index.name}


def sum_over(body: Expr, index: Symbol, size: Expr, facts: Facts, expand: bool = False) -> Expr:
    """The sum of `body` over a sample, with all that is the same for each item taken out."""
    terms = Separator(items_in(body, index), facts, expand).terms(body)
    return Add(
        *(
            times(coefficient, size if statistic is S.One else SampleSum(statistic, index, size))
            for statistic, coefficient in terms.items()
        )
    )


class Separator:
    """Separates formulas in `variables`. Without `expand`, powers of sums stay as they are."""

    def __init__(self, variables: Collection[Symbol], facts: Facts, expand: bool = True) -> None:
        self.variables, self.facts, self.expand = variables, facts, expand
        self._known: dict[Expr, Terms] = {}  # a logarithm looks at its argument several times

    def terms(self, x: Expr) -> Terms:
        if not depends(x, self.variables):
            return {S.One: x} if x is not S.Zero else {}
        if x not in self._known:
            self._known[x] = self._terms(x)
        return dict(self._known[x])

    def _terms(self, x: Expr) -> Terms:
        if x.is_Symbol:
            return {x: S.One}
        if x.is_Add:
            return collected(pair for term in x.args for pair in self.terms(term).items())
        if x.is_Mul:
            bound, free = sympy.sift(x.args, lambda f: depends(f, self.variables), binary=True)
            return self._product([self.terms(factor) for factor in bound], Mul(*free)) or {x: S.One}
        if x.is_Pow:
            return self._power(x)
        if isinstance(x, sympy.exp):
            inner = self.terms(x.args[0])
            outside = exp(inner.pop(S.One, S.Zero))
            return {exp(Add(*(key * c for key, c in inner.items()))): outside}
        if isinstance(x, sympy.log):
            terms, constant = self.log_terms(Product.of(x.args[0], self.facts, ()), whole=x.args[0])
            return collected([*terms.items(), (S.One, constant.logarithm())])
        if isinstance(x, SampleSum):
            return self._sample_sum(x)
        if isinstance(x, sympy.Abs):
            return self._absolute(x)
        if isinstance(x, sympy.cos | sympy.sin) and x.args[0].is_Add:
            return self._wave(x)
        return {x: S.One}

    def log_terms(self, product: Product, whole: Expr | None = None) -> tuple[Terms, Product]:
        """The terms of a product's logarithm, and the factor that is free of the variables.

        `whole` is the product as one formula, to be kept so if a base has no logarithm of its own.
        """
        if whole is not None and not all(map(self.facts.is_nonnegative, product.powers)):
            return {log(whole): S.One}, Product({})
        found: list[tuple[Expr, Expr]] = []
        constants: list[tuple[Expr, Expr]] = []
        for base, exponent in product.powers.items():
            scales, logs = self._logarithm(base, exponent)
            parts = self.terms(exponent)
            free = parts.get(S.One, S.Zero)
            constants += [(scale, times(own, free)) for scale, own in scales]
            for statistic, coefficient in parts.items():
                found += [(statistic * key, times(coefficient, k)) for key, k in logs.items()]
                if statistic is not S.One:
                    found += [(statistic, times(coefficient, k * log_of(s))) for s, k in scales]
        parts = self.terms(product.exponent)
        constants.append((S.Exp1, parts.pop(S.One, S.Zero)))
        return collected([*found, *parts.items()]), Product.from_powers(constants, self.facts)

    def _product(self, factors: list[Terms], free: Expr) -> Terms | None:
        if len(factors) == 1:
            return {key: times(c, free) for key, c in factors[0].items()}
        if prod(map(len, factors)) > limits.EXPANDED_TERMS:
            return None
        return reduce(multiplied, factors, {S.One: free})

    def _power(self, x: Expr) -> Terms:
        base, exponent = x.args
        if base.is_Symbol and not depends(exponent, self.variables):
            return {x: S.One}
        if not depends(base, self.variables) and self.facts.is_positive(base):
            bound, free = split_sum(exponent, self.variables)
            return {power(base, bound): power(base, free)}
        if exponent.is_Integer and 0 < exponent.p <= HIGHEST_EXPANSION:
            inner = self.terms(base) if self.expand else {}
            if 0 < comb(len(inner) + exponent.p - 1, exponent.p) <= limits.EXPANDED_TERMS:
                return reduce(multiplied, [inner] * exponent.p)
            return {x: S.One}
        if exponent.is_Integer and base.is_Add and len(inner := self.terms(base)) == 1:
            return {power(key, exponent): power(scale, exponent) for key, scale in inner.items()}
        factors = without_nested_fractions(Product.of(x, self.facts), self.facts)
        bound, free = factors.split(self.variables)
        return {bound.formula(): free.formula()}

    def _sample_sum(self, x: Expr) -> Terms:
        is_in_items = depends(x.body, self.variables) and not depends(x.size, self.variables)
        if not is_in_items or x.index in self.variables or x.has(special.Column):
            return {x: S.One}
        found = []
        for statistic, coefficient in self.terms(x.body).items():
            if items_in(statistic, x.index):
                by_item = Separator(items_in(x.body, x.index), self.facts, False).terms(coefficient)
                found += [(x.over(statistic * key), c) for key, c in by_item.items()]
            else:
                found.append((statistic, sum_over(coefficient, x.index, x.size, self.facts)))
        return collected(found)

    def _absolute(self, x: Expr) -> Terms:
        inside = x.args[0]
        if sign := self.facts.sign(inside):
            return self.terms(inside if sign > 0 else -inside)
        match self._line(inside):
            case variable, slope, offset if sign := self.facts.sign(slope):
                return {
                    sympy.Abs(variable + offset / slope, evaluate=False): slope * sign / abs(sign)
                }
        return {x: S.One}

    def _wave(self, x: Expr) -> Terms:
        a, b = split_sum(x.args[0], self.variables)
        if b is S.Zero:
            return {x: S.One}
        cos, sin = sympy.cos, sympy.sin
        if isinstance(x, cos):
            return self.terms(cos(a) * cos(b) - sin(a) * sin(b))
        return self.terms(sin(a) * cos(b) + cos(a) * sin(b))

    def _line(self, x: Expr) -> tuple[Symbol, Expr, Expr] | None:
        """The variable, slope and offset of a formula that is linear in one variable."""
        terms = self.terms(x)
        offset = terms.pop(S.One, S.Zero)
        match list(terms.items()):
            case [(variable, slope)] if variable.is_Symbol:
                return variable, slope, offset
        return None

    def _logarithm(self, base: Expr, exponent: Expr) -> tuple[list[tuple[Expr, Expr]], Terms]:
        """A base as constant powers, and the terms of the logarithm of the rest.

        Polynomials are made monic, so that `1 + x/s` and `s + x` have the same statistic.
        """
        if not depends(base, self.variables):
            return [(base, S.One)], {}
        if isinstance(base, special.SampleProduct):
            terms = self.terms(log_of(base))
            return [(exp(terms.pop(S.One, S.Zero)), S.One)], terms
        if not (base.is_Symbol or base.is_Add):
            return [], {log_of(base): S.One}
        if line := self._line(base):
            variable, slope, offset = line
            root = offset if slope is S.One else times(offset, power(slope, S.NegativeOne))
            side = self.facts.sign(variable + root)
            if not side and (not exponent.is_Integer or self.facts.is_nonnegative(base)):
                side = self.facts.sign(slope)
            if not side:
                return [], {log(base**2): S.Half} if exponent.is_even else {log(base): S.One}
            way = 1 if side > 0 else -1
            return [(way * slope, S.One)], {log(way * (variable + root)): S.One}
        return self._factored_logarithm(base, exponent)

    def _factored_logarithm(
        self, base: Expr, exponent: Expr
    ) -> tuple[list[tuple[Expr, Expr]], Terms]:
        if quadratic := self._quadratic(base):
            return [(quadratic[0], S.One)], {log(quadratic[1]): S.One}
        match list(self.terms(base).items()):
            case [(only, scale)]:
                factors = Product.from_powers([(only, S.One), (scale, S.One)], self.facts)
            case _:
                factors = Product.of(in_factors(base, self.facts), self.facts)
        is_split = len(factors.powers) > 1 or S.One not in factors.powers.values()
        has_signs = exponent.is_Integer or all(map(self.facts.is_nonnegative, factors.powers))
        if not (is_split and has_signs) or base in factors.powers:
            return [], {log(base): S.One}
        terms, constant = self.log_terms(factors)
        return [*constant.powers.items(), (S.Exp1, constant.exponent)], terms

    def _quadratic(self, base: Expr) -> tuple[Expr, Expr] | None:
        """`a` and `(x + c)^2 + d`, if the base is their product with `a` and `d` positive."""
        terms = self.terms(base)
        variable = next((v for v in self.variables if power(v, S(2)) in terms), None)
        if variable is None or not terms.keys() <= {S.One, variable, variable**2}:
            return None
        a = in_factors(terms[variable**2], self.facts)
        c = in_factors(terms.get(variable, S.Zero) / (2 * a), self.facts)
        d = in_factors(terms.get(S.One, S.Zero) / a - c**2, self.facts)
        is_known = self.facts.is_positive(d) or self._is_bounded_below(base)
        return (a, (variable + c) ** 2 + d) if is_known and self.facts.is_positive(a) else None

    def _is_bounded_below(self, base: Expr) -> bool:
        """Whether a sum is a positive constant plus terms that are never negative."""
        bound, free = split_sum(base, self.variables)
        anywhere = Facts(c for c in self.facts.known if c.free_symbols.isdisjoint(self.variables))
        return anywhere.is_positive(free) and all(
            map(anywhere.is_nonnegative, Add.make_args(bound))
        )
