"""One component of a law: a kernel, with its name and its integral."""

from functools import cache, cached_property
from typing import Any, NamedTuple

from sympy import Add, Dummy, Expr, Mul, Pow, S, Symbol

from symbayes.algebra.conditions import Condition
from symbayes.algebra.facts import Facts, strongest
from symbayes.algebra.kernel import Kernel
from symbayes.algebra.product import Product
from symbayes.algebra.tidy import (
    has_fraction,
    in_factors,
    reduced,
    settled,
    simplified,
    without_halves,
)
from symbayes.families import Family
from symbayes.laws.expectation import Guarded, closed_integral, integral_of
from symbayes.laws.integration import Area, closed_area, numeric_area, window_mass
from symbayes.laws.recognition import Match
from symbayes.special import Integral, Series, substitute


class Generic(NamedTuple):
    """A member of a family with placeholders for its parameters, and the values behind them.

    Results in placeholders keep the family's own short form, whatever the parameters are.
    """

    kernel: Kernel
    values: dict[Expr, Expr]


class Part:
    """The kernel holds the component's weight, so its integral is that weight."""

    def __init__(self, kernel: Kernel, match: Match | None, area: Area | None = None) -> None:
        self.kernel, self.match = kernel, match
        self.variable, self.support = kernel.variable, kernel.support
        self.is_declared = area is not None and (match is None or match.is_plain)
        if area is not None:
            self.area = area

    def __getstate__(self) -> dict[str, Any]:
        """Placeholders belong to one process."""
        return {name: value for name, value in vars(self).items() if name != "generic"}

    @cached_property
    def area(self) -> Area:
        return closed_area(self.kernel, self.match) or numeric_area(self.kernel)

    def if_finite(self) -> "Part":
        """The same, with the condition that an integral which waits for values is finite."""
        waiting = (
            ()
            if self.match
            else [b for b in self.area.value.powers if isinstance(b, Integral | Series)]
        )
        conditions = tuple(Condition(S.Zero, "<", 1 / integral) for integral in waiting)
        return (
            Part(self.kernel, None, self.area._replace(finite_if=conditions)) if waiting else self
        )

    @property
    def member(self) -> Match | None:
        """The match, if it is a family's member as it stands."""
        return self.match if self.match and self.match.is_plain else None

    @cached_property
    def facts(self) -> Facts:
        return self.kernel.outer_facts.plus((self.match and self.match.conditions) or ())

    @cached_property
    def normal(self) -> Kernel:
        """The kernel that integrates to 1."""
        if self.support.is_point:
            formula = Product({})
        elif (match := self.match) and (self.member or self._is_cut_by_cdf(match)):
            inside = self.facts.plus(self.support.interior(self.variable))
            formula = match.family.product(self.variable, match.parameters, inside)
            if match.window:
                formula = formula.over(Product.of(window_mass(match, match.window), self.facts))
        else:
            formula = reduced(self.kernel.formula.over(self.area.value), self.facts).bare()
        return Kernel(formula, self.variable, self.support, self.facts)

    def _is_cut_by_cdf(self, match: Match) -> bool:
        return not (match.change or self.support.discrete or match.family.cdf is None)

    @cached_property
    def generic(self) -> Generic:
        if not (member := self.member):
            return Generic(self.normal, {})
        kernel = _generic_kernel(member.family, self.variable, self.facts)
        return Generic(
            kernel, dict(zip(_placeholders(member.family), member.parameters, strict=True))
        )

    def expect(self, function: Expr) -> Guarded:
        if (inner := self._unchanged()) and self.match and self.match.change:
            return inner.expect(substitute(function, {self.variable: self.match.change.backward}))
        kernel, values = self.generic
        if values and (found := closed_integral(function, kernel)) and found.value is not S.NaN:
            tidied = found._replace(value=simplified(found.value, kernel.facts))
            if (result := self._specialised(tidied, function.free_symbols)) is not None:
                return result
        result = integral_of(function, self.normal)
        return result._replace(value=settled(result.value, self.facts))

    def _unchanged(self) -> "Part | None":
        """The family's member of which this part is a shifted or transformed copy."""
        match = self.match
        if match is None or match.change is None or match.window is not None:
            return None
        return member_part(match.change.new, match._replace(change=None), self.facts)

    def moment(self, name: str) -> Guarded | None:
        """The `mean` or the `variance`, if the family at large has it in closed form."""
        of_family = {"mean": _family_mean, "variance": _family_variance}[name]
        found = self.member and of_family(self.member.family)
        return self._specialised(found, set()) if found else None

    def _specialised(self, general: Guarded, others: set[Symbol]) -> Guarded | None:
        """A result in placeholders, with the parameters put in; None where it does not apply."""
        assert self.member is not None
        parameters = self.member.parameters
        values = dict(zip(_placeholders(self.member.family), parameters, strict=True))
        result = general.substitute(values, self.facts)
        if result.value is general.otherwise and general.conditions:
            return result
        value = without_halves(settled(result.value, self.facts))
        if value.has(S.ComplexInfinity) or (value.has(S.NaN) and not general.value.has(S.NaN)):
            return None
        can_cancel = any(
            has_fraction(p) or not p.free_symbols.isdisjoint(others) for p in parameters
        )
        if can_cancel and not general.value.is_Symbol:
            value = simplified(value, self.facts)
        return result._replace(value=value)


def member_part(x: Symbol, match: Match, facts: Facts) -> Part:
    support = match.support
    density = match.family.product(x, match.parameters, facts.plus(support.interior(x)))
    return Part(Kernel(density, x, support, facts), match, Area(Product({})))


@cache
def _placeholders(family: Family) -> tuple[Symbol, ...]:
    return tuple(map(Dummy, family.parameters))


def _generic_kernel(family: Family, x: Symbol, facts: Facts) -> Kernel:
    values = family.values(_placeholders(family), x)
    facts = facts.plus(condition.substitute(values) for condition in family.domain)
    support = family.support.substitute(values)
    inside = facts.plus(support.interior(x))
    kernel = Kernel(family.product(x, _placeholders(family), inside), x, support, facts)
    kernel.facts = inside
    return kernel


@cache
def _family_kernel(family: Family) -> Kernel:
    return _generic_kernel(family, Dummy("x"), Facts())


@cache
def _family_mean(family: Family) -> Guarded | None:
    """Derived from the family's density, in its placeholders."""
    kernel = _family_kernel(family)
    mean = closed_integral(kernel.variable, kernel)
    return mean and mean._replace(value=simplified(mean.value, kernel.facts))


@cache
def _family_variance(family: Family) -> Guarded | None:
    kernel, mean = _family_kernel(family), _family_mean(family)
    second = mean and closed_integral(kernel.variable**2, kernel)
    if mean is None or second is None or second.is_unbounded:
        return second
    square = Mul(-1, Pow(mean.value, 2, evaluate=False), evaluate=False)
    spread = in_factors(Add(second.value, square, evaluate=False), kernel.facts)
    return Guarded(spread, strongest((*second.conditions, *mean.conditions)))
