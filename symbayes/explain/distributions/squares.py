"""Completes the square in an exponent that is quadratic in one variable."""

from collections.abc import Sequence
from typing import NamedTuple

from sympy import Add, Expr, Mul, S, Symbol

from symbayes.algebra.facts import Facts
from symbayes.algebra.product import Product
from symbayes.algebra.rational import is_zero
from symbayes.algebra.separation import Separator
from symbayes.algebra.tidy import in_factors
from symbayes.explain.naming import Names
from symbayes.inference.statistics import statistics_in
from symbayes.laws.recognition import Match
from symbayes.notation import tree as t
from symbayes.notation.composing import extent, fraction, positive_first, product, terms_of
from symbayes.notation.printer import leading
from symbayes.notation.quotients import is_quotient, shared_factor
from symbayes.notation.writing import Writer
from symbayes.special import substitute

LONGEST_UNNAMED = 4
"""Names and numbers up to which a mean or a variance is written out, and gets no name."""


def is_square(match: Match | None) -> bool:
    """Whether a kernel is the exponential of a quadratic in its own variable."""
    return match is not None and match.family.name == "Normal" and match.change is None


def square(weight: Expr, x: Expr, centre: Expr) -> Expr:
    return -weight * (x - centre) ** 2 / 2


class Quadratic(NamedTuple):
    """`exponent = linear x - weight x^2/2 + constant`."""

    exponent: Expr
    weight: Expr
    linear: Expr

    @staticmethod
    def of(exponent: Expr, x: Symbol, facts: Facts) -> "Quadratic":
        terms = Separator((x,), facts).terms(exponent)
        return Quadratic(exponent, -2 * terms.get(x**2, S.Zero), terms.get(x, S.Zero))


class Squares:
    """The exponents of some factors, each as one square in x and a residual that is free of x.

    A sample's sum of squares is split about its own estimate of x, which is named if it is long.
    """

    def __init__(
        self, factors: Sequence[Product], x: Symbol, facts: Facts, write: Writer, names: Names
    ) -> None:
        self.x, self.facts, self.write, self._names = x, facts, write, names
        exponents = (factor.split((x,))[0].exponent for factor in factors)
        self.parts = [Quadratic.of(e, x, facts) for e in exponents if e is not S.Zero]
        self.weight = Add(*(part.weight for part in self.parts))
        self.linear = Add(*(part.linear for part in self.parts))
        self.definitions: list[t.Node] = []

    def split(self) -> tuple[list[tuple[Expr, Expr]], Expr] | None:
        """The weight and the centre of each square, and the residuals; None if one is no square."""
        if any(part.weight is S.Zero for part in self.parts):
            return None
        centres = [self._centre(part) for part in self.parts]
        pairs = zip(self.parts, centres, strict=True)
        residuals = (self._residual(part, centre) for part, centre in pairs)
        return list(zip(map(self._weight, self.parts), centres, strict=True)), Add(*residuals)

    def apart(self) -> Expr | None:
        """The exponent with each sample's sum of squares split; None if there is none to split."""
        found = self.split()
        if found is None or not statistics_in(found[1]):
            return None
        return Add(found[1], *(square(weight, self.x, centre) for weight, centre in found[0]))

    def leftover(self, mean: Expr) -> Expr:
        """What is left of the exponent beside the completed square about `mean`."""
        if (found := self.split()) is None:
            return Add(*(substitute(part.exponent, {self.x: mean}) for part in self.parts))
        squares, residual = found
        if len(squares) != 2:
            return residual + Add(*(square(weight, centre, mean) for weight, centre in squares))
        (first, a), (second, b) = squares
        slope = Mul(*(_divisor(centre) for centre in (a, b)))  # which may be 0
        scale, variance = shared_factor(slope**2 / first + slope**2 / second)
        return residual + square(1 / (scale * variance), slope * a, slope * b)

    def is_short(self, x: Expr) -> bool:
        return extent(self.write(x)) <= LONGEST_UNNAMED

    def _centre(self, part: Quadratic) -> Expr:
        centre = self.write.in_means(in_factors(part.linear / part.weight, self.facts))
        return self._named(centre, self.x.name) if statistics_in(centre) else centre

    def _weight(self, part: Quadratic) -> Expr:
        """A sum of precisions has a name, or its reciprocal would be a fraction of fractions."""
        is_stacked = any(is_quotient(total.body) for total in statistics_in(part.weight))
        return self._named(part.weight, "w") if is_stacked else part.weight

    def _named(self, x: Expr, stem: str) -> Expr:
        name = self._names.auxiliary(x, stem, "hat")
        definition = t.relate(self.write(name), "=", self.write(x))
        self.definitions += self._names.undefined([definition])
        return name

    def _residual(self, part: Quadratic, centre: Expr) -> Expr:
        residual = self.write.in_means(substitute(part.exponent, {self.x: centre}))
        if statistics_in(residual):
            return residual
        return S.Zero if is_zero(residual) else in_factors(residual, self.facts)

    def sum_of(self, values: Sequence[Expr]) -> t.Node:
        """The values of the parts added up, the prior's first."""
        if all(value.is_number for value in values):
            return self.write(Add(*values))
        nodes = (self.write(value) for value in (values[-1], *values[:-1]))
        return positive_first(term for node in nodes for term in terms_of(node))

    def defining(self, mean: t.Node, variance: t.Node) -> list[t.Node]:
        """`1/v = weights` and `m = v (linear terms)`."""
        weight = self.sum_of([part.weight for part in self.parts])
        linear = self.sum_of([part.linear for part in self.parts])
        centre = t.ZERO if linear == t.ZERO else _times(variance, linear)
        return [t.relate(fraction(t.ONE, variance), "=", weight), t.relate(mean, "=", centre)]


def _divisor(centre: Expr) -> Expr:
    below = centre.as_numer_denom()[1] if centre.is_Mul else S.One
    return below if below.is_Symbol else S.One


def _times(variance: t.Node, linear: t.Node) -> t.Node:
    return product([variance, linear], dotted=isinstance(leading(linear), t.Fraction))
