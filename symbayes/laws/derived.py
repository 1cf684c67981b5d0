"""A family's member as a law, and a law averaged over one of its parameters."""

from sympy import Symbol

from symbayes.algebra.facts import Facts
from symbayes.algebra.kernel import Kernel
from symbayes.algebra.product import ONE, Product
from symbayes.algebra.tidy import (
    cancelled,
    reduced,
    simplified,
    without_halves,
    without_nested_fractions,
)
from symbayes.errors import no_law_found
from symbayes.families import find
from symbayes.laws.integration import Area, closed_area, numeric_area
from symbayes.laws.law import Law, Source, merged_points, parts_of
from symbayes.laws.part import Part, member_part
from symbayes.laws.recognition import Match, recognise


def member_law(x: Symbol, match: Match, facts: Facts) -> Law:
    return Law(x, [member_part(x, match, facts)], facts)


def averaged(conditional: Law, parameter: Law, facts: Facts) -> Law:
    """The law of a variable whose `conditional` law depends on a random parameter."""
    y, parts = conditional.variable, []
    for outer, size in zip(parameter.parts, parameter.shares[0], strict=True):
        for inner, share in zip(conditional.parts, conditional.weights, strict=True):
            average = _at_point if outer.support.is_point else _integrated
            parts += average(inner, outer, Product.of(share * size, facts), facts)
    law = Law(y, merged_points(parts, facts), facts, Source(parameter, conditional=conditional))
    if conditional.name == "Bernoulli" and not law.is_member:
        chance = simplified(parameter.expect(conditional.mean.value).value, facts)
        return member_law(y, Match(find("Bernoulli"), (chance,)), facts)
    return law


def _at_point(inner: Part, outer: Part, weight: Product, facts: Facts) -> list[Part]:
    there = {outer.variable: outer.support.low}
    weight = weight.substitute(there, facts)
    density = inner.normal.product().substitute(there, facts)
    kernel = Kernel.of(density.times(weight), inner.variable, facts)
    if inner.match is None or kernel.support.is_point or kernel.is_empty:
        return parts_of(kernel)
    return [Part(kernel, inner.match.substitute(there, facts), Area(weight))]


def _integrated(inner: Part, outer: Part, weight: Product, facts: Facts) -> list[Part]:
    """The evidence for one observation, read again as a function of that observation."""
    y, theta = inner.variable, outer.variable
    if inner.support.is_point and not outer.support.discrete and inner.support.low.has(theta):
        raise no_law_found(
            f"This is a point that moves with {theta}, and I cannot spread it into a density."
        )
    varying, fixed = weight.split((theta,))
    density = without_nested_fractions(inner.normal.product(), facts)
    density = cancelled(density, facts).times(varying)

    def joint(prior: Kernel) -> Kernel:
        inside = prior.facts.plus((*facts.known, *inner.support.interior(y)))
        return Kernel.of(density.times(prior.product()), theta, inside)

    family = outer.match and outer.match.family
    (prior, values), kernel = outer.generic, joint(outer.generic.kernel)
    area = closed_area(kernel, recognise(kernel, family))
    if area is None and values:
        prior, values, kernel = outer.normal, {}, joint(outer.normal)
        area = closed_area(kernel, recognise(kernel, family))
    area = area or numeric_area(kernel)
    known = prior.outer_facts.plus(facts.known)
    general = Kernel.of(reduced(area.value, kernel.outer_facts), y, known)
    kernel = Kernel.of(general.product().substitute(values, facts).times(fixed), y, facts)
    if kernel.support.is_point:
        return parts_of(kernel)
    match = recognise(general) if area.is_closed else None
    match = match and match.tidied(known).substitute(values, facts)
    match = match and match._replace(parameters=tuple(map(without_halves, match.parameters)))
    if match is None and area.is_closed and values:
        match = recognise(kernel)
    return [Part(kernel, match, Area(fixed, (), area.is_closed) if varying == ONE else None)]
