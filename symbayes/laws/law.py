"""The law of one variable: a weighted sum of kernels."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from sympy import Add, Dummy, Expr, S, Symbol

from symbayes.algebra.calculus import derivative
from symbayes.algebra.conditions import Condition
from symbayes.algebra.facts import Facts
from symbayes.algebra.kernel import Kernel
from symbayes.algebra.product import Product, depends
from symbayes.algebra.rational import is_zero
from symbayes.algebra.separation import Separator
from symbayes.algebra.support import Support, narrow, outer_ends
from symbayes.algebra.tidy import (
    closed_form,
    reduced,
    regrouped,
    simplified,
    with_completed_square,
)
from symbayes.families import Family
from symbayes.laws.expectation import Guarded, added
from symbayes.laws.integration import (
    MOST_POINTS,
    Area,
    common_factor,
    multiplied_out,
    total,
    window_mass,
)
from symbayes.laws.part import Part
from symbayes.laws.recognition import recognise
from symbayes.special import substitute

FEW_PARTS = 4


class Source(NamedTuple):
    """A law that comes from another: as `formula` in its variable, or as `conditional` given it."""

    law: "Law"
    formula: Expr | None = None
    conditional: "Law | None" = None

    def expect(self, function: Expr, x: Symbol) -> Guarded:
        if self.conditional is None:
            return self.law.expect(substitute(function, {x: self.formula}))
        inner = self.conditional.expect(function)
        apart = [c for c in inner.conditions if self.law.variable not in c.free_symbols]
        if any(self.law.may_break(c) for c in inner.conditions if c not in apart):
            return Guarded(inner.otherwise)
        if len(apart) < len(inner.conditions):
            return self.law.expect(inner.expression())
        return added([self.law.expect(inner.value), inner._replace(value=S.Zero)])


class Law:
    """A weighted sum of parts. It need not be normalised, and it may be improper."""

    def __init__(
        self, variable: Symbol, parts: Iterable[Part], facts: Facts, source: Source | None = None
    ) -> None:
        self.variable, self.parts, self.facts, self.source = variable, tuple(parts), facts, source

    @staticmethod
    def of(
        products: Iterable[Product], x: Symbol, facts: Facts, preferred: Family | None = None
    ) -> "Law":
        """The law whose density is proportional to the sum of the products."""
        kernels = [Kernel.of(product, x, facts) for product in products]
        parts = [part for kernel in kernels for part in parts_of(kernel, preferred)]
        return Law(x, merged_points(parts, facts), facts)

    def map(self, change: Callable[[Expr], Expr], facts: Facts, x: Symbol | None = None) -> "Law":
        """The law with `change` applied to its formulas, as when values are put in."""
        x, parts = x or self.variable, []
        for part in self.parts:
            inside = facts.plus(part.support.map(change).interior(x))
            product = part.kernel.product().map(change, inside)
            if product.is_zero:
                continue
            kernel = Kernel.of(product, x, facts)
            if not part.is_declared or kernel.support.is_point:
                parts += parts_of(kernel)
            elif not (area := part.area.value.map(change, facts)).is_zero:
                parts.append(Part(kernel, part.match and part.match.map(change, facts), Area(area)))
        return Law(x, merged_points(parts, facts), facts)

    @property
    def only(self) -> Part | None:
        return self.parts[0] if len(self.parts) == 1 else None

    @property
    def is_member(self) -> bool:
        """Whether it is one proper member of a family."""
        return bool(self.only and self.only.member) and self.is_proper

    def tidied(self, is_proper: bool) -> "Law":
        """With shorter parameters and, if it is known to be proper, no conditions for that."""
        parts = []
        for part in self.parts:
            match, kernel = part.match and part.match.tidied(self.facts), part.kernel
            if match and match.conditions and is_proper:
                kernel = Kernel(
                    kernel.formula, self.variable, kernel.support, self.facts.plus(match.conditions)
                )
                match = match._replace(conditions=())
            parts.append(Part(kernel, match) if match else part)
        return Law(self.variable, parts, self.facts)

    @property
    def name(self) -> str:
        if all(part.support.is_point for part in self.parts):
            return "Discrete"
        if self.only is None:
            return "Mixture"
        if (match := self.only.match) is None or match.conditions is None:
            return "Unnamed"
        return "Transformed" if match.change else "Truncated" if match.window else match.family.name

    @property
    def _is_average(self) -> bool:
        """Of proper laws, so that no integral need be found to see that it is proper."""
        law, _, conditional = self.source or (self, None, None)
        return conditional is not None and conditional.is_proper and law.is_proper

    @cached_property
    def is_proper(self) -> bool:
        """False if the integral is infinite, whatever the symbols are."""
        return self._is_average or not any(
            part.match.conditions is None if part.match else part.area.value.is_infinite
            for part in self.parts
        )

    @cached_property
    def is_normalised(self) -> bool:
        return is_zero(self.mass.formula() - 1)

    @cached_property
    def is_closed(self) -> bool:
        return all(part.member or part.area.is_closed for part in self.parts)

    @cached_property
    def conditions(self) -> tuple[Condition, ...]:
        """What the symbols must satisfy for the law to be proper."""
        parts = [part for part in self.parts if part.match or not self._is_average]
        each = (part.match.conditions if part.match else part.area.finite_if for part in parts)
        return tuple(dict.fromkeys(c for conditions in each for c in conditions or ()))

    @cached_property
    def mass(self) -> Product:
        return total([part.area.value for part in self.parts], self.facts)

    @cached_property
    def shares(self) -> tuple[tuple[Expr, ...], Expr]:
        """Numbers in proportion to the weights of the parts, and their sum."""
        if self.only:
            return (S.One,), S.One
        areas = [reduced(part.area.value, self.facts) for part in self.parts]
        areas = [with_completed_square(area, self.facts) for area in areas]
        common = common_factor(areas)
        sizes = [closed_form(self._without(area, common), self.facts) for area in areas]
        whole = simplified(Add(*sizes), self.facts) if len(sizes) < 8 else Add(*sizes)
        if whole.is_Number:
            return tuple(size / whole for size in sizes), S.One
        return tuple(sizes), whole

    def _without(self, area: Product, common: Product) -> Product:
        own = (c for c in area.conditions if c not in common.conditions)
        return area.over(common).bare().where(c for c in own if not self.facts.decide(c))

    @property
    def weights(self) -> tuple[Expr, ...]:
        sizes, whole = self.shares
        return tuple(size / whole for size in sizes)

    @cached_property
    def hull(self) -> Support:
        """The smallest interval that holds every part."""
        if self.only:
            return self.only.support
        supports = [part.support for part in self.parts]
        is_whole = all(s.discrete and self.facts.is_whole(s.low) for s in supports)
        return Support(*outer_ends(supports), is_whole)

    def density(self) -> Expr:
        """The density, which at a point mass is its probability; the kernel, if it is improper."""
        if not self.is_proper:
            return Add(*(closed_form(part.kernel.product(), self.facts) for part in self.parts))
        points = [part.support.low for part in self.parts if part.support.is_point]
        terms = []
        for part, size in zip(self.parts, self.shares[0], strict=True):
            product = part.normal.product()
            if not part.support.discrete:
                product = product.where(Condition(self.variable, "!=", point) for point in points)
            terms.append(size * regrouped(product, part.normal.facts).expression())
        return Add(*terms) / self.shares[1]

    def expect(self, function: Expr) -> Guarded:
        if not depends(function, (self.variable,)):
            return Guarded(function)
        terms = Separator((self.variable,), self.facts, expand=False).terms(function)
        if (
            self.is_member
            and terms.keys() <= {S.One, self.variable}
            and self.parts[0].moment("mean")
        ):
            mean = self.mean.times(terms.get(self.variable, S.Zero), self.facts)
            return added([mean, Guarded(terms.get(S.One, S.Zero))])
        if self.source and not all(part.member or part.support.is_point for part in self.parts):
            return self.source.expect(function, self.variable)
        return self._averaged([part.expect(function) for part in self.parts])

    def may_break(self, inequality: Condition) -> bool:
        """Whether it fails with a positive probability, whatever the symbols are."""
        if self.only is None or self.only.support.discrete:
            return False
        opposite = Condition(inequality.right, "<", inequality.left)
        conditions = (*self.only.support.conditions(self.variable), opposite)
        _, not_empty, unsolved = narrow(conditions, self.variable, self.only.kernel.facts)
        return not unsolved and self.facts.undecided(not_empty) == ()

    def _averaged(self, values: Sequence[Guarded]) -> Guarded:
        sizes, whole = self.shares
        terms = (_weighted(value, size) for value, size in zip(values, sizes, strict=True))
        return _weighted(added(terms), 1 / whole) if len(values) > 1 else values[0]

    @cached_property
    def mean(self) -> Guarded:
        moments = [part.moment("mean") for part in self.parts]
        if all(moments):
            return self._averaged([moment for moment in moments if moment])
        return self.expect(self.variable)

    @cached_property
    def variance(self) -> Guarded:
        if self.only and (moment := self.only.moment("variance")):
            return moment
        x, mean = self.variable, self.mean
        if mean.is_unbounded:
            return Guarded(S.Infinity)
        if mean.value.is_Float:  # about the mean, so that no digits cancel
            return self.expect((x - mean.value) ** 2)
        if mean.value.free_symbols and (spread := self._of_cut_normal() or self._of_mixture()):
            return spread
        second = self.expect(x**2)
        if second.value is S.Infinity or second.value.is_Float:
            return second if second.is_unbounded else self.expect((x - mean.value.evalf(17)) ** 2)
        spread = added([second, mean._replace(value=-(mean.value**2))])
        return Guarded(simplified(spread.value, self.facts), spread.conditions)

    def _of_cut_normal(self) -> Guarded | None:
        """The variance as the curvature of the log-normaliser, in which no large squares cancel."""
        match = self.only and self.only.match
        if not (match and match.window and match.family.name == "Normal") or match.change:
            return None
        centre, (location, spread) = Dummy(), match.parameters
        mass = window_mass(match._replace(parameters=(centre, spread)), match.window)
        curvature = derivative(derivative(mass, centre) / mass, centre)
        return Guarded(spread + spread**2 * substitute(curvature, {centre: location}))

    def _of_mixture(self) -> Guarded | None:
        """Over the whole line, as terms of which none is negative."""
        if not (1 < len(self.parts) <= FEW_PARTS and self.hull == Support()):
            return None
        terms = []
        for part in self.parts:
            is_point = part.support.is_point
            mean = Guarded(part.support.low) if is_point else part.moment("mean")
            own = Guarded(S.Zero) if is_point else part.moment("variance")
            if not (mean and own) or own.conditions or own.is_unbounded:
                return None
            terms.append(Guarded(own.value + (mean.value - self.mean.value) ** 2))
        return self._averaged(terms)


def _weighted(value: Guarded, weight: Expr) -> Guarded:
    return value if value.is_unbounded else value._replace(value=value.value * weight)


def parts_of(kernel: Kernel, preferred: Family | None = None) -> list[Part]:
    """A kernel as one named part, or as several, or as a table; else as one part with no name."""
    if kernel.is_empty:
        return []
    if kernel.support.is_point:
        there = kernel.at(kernel.support.low)
        return [] if there.is_zero else [Part(kernel.with_formula(there), None)]
    if match := recognise(kernel, preferred):
        return [Part(kernel, match)]
    count = kernel.support.size
    if count is not None and count <= MOST_POINTS:
        points = (Support.point(kernel.support.low + step) for step in range(count))
        return [part for point in points for part in parts_of(kernel.on(point))]
    terms = multiplied_out(kernel)
    if terms and all(map(_is_positive, terms)):
        parts = [part for term in terms for part in parts_of(term)]
        if all(part.match or part.support.is_point for part in parts):
            return parts
    return [Part(kernel, None)]


def _is_positive(kernel: Kernel) -> bool:
    powers = kernel.formula.powers.items()
    return all(kernel.facts.is_nonnegative(base) or k.is_even for base, k in powers)


def merged_points(parts: list[Part], facts: Facts) -> list[Part]:
    """The parts, with those at the same point added up."""
    groups: dict[object, list[Part]] = {}
    for at, part in enumerate(parts):
        groups.setdefault(part.support if part.support.is_point else at, []).append(part)
    return [group[0] if len(group) == 1 else _added(group, facts) for group in groups.values()]


def _added(points: list[Part], facts: Facts) -> Part:
    mass = total([point.area.value for point in points], facts)
    return Part(points[0].kernel.with_formula(mass), None)
