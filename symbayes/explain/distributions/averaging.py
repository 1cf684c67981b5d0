"""The steps that average a density over the law of one of its parameters."""

from collections.abc import Sequence

from sympy import Mul

from symbayes.algebra.facts import Facts
from symbayes.algebra.product import Product
from symbayes.algebra.tidy import cancelled, reduced
from symbayes.explain.chains import Steps
from symbayes.explain.densities import (
    family_density,
    formula_of,
    has_one_measure,
    over_law,
    part_density,
)
from symbayes.explain.distributions.integrals import Integral
from symbayes.explain.distributions.squares import is_square
from symbayes.explain.distributions.weights import MOST_TERMS
from symbayes.explain.laws import compact, density_label
from symbayes.explain.naming import Names
from symbayes.laws.derived import averaged, member_law
from symbayes.laws.law import Law
from symbayes.laws.part import Part
from symbayes.notation import tree as t
from symbayes.notation.composing import extent, product, summed, tinted
from symbayes.notation.derivation import FULL, text
from symbayes.notation.quotients import shared_factor
from symbayes.notation.writing import Writer
from symbayes.special import substitute


class Average:
    """The density of `subject` as the integral of the `labels` over the `parameter`."""

    def __init__(
        self, subject: t.Node, labels: Sequence[t.Node], parameter: Law, write: Writer
    ) -> None:
        self.parameter, self.write = parameter, write
        self.steps = Steps(density_label(subject))
        if has_one_measure(parameter):
            reason = text("average over {}", write(parameter.variable))
            self.steps.then("=", over_law(product(labels), parameter, write), reason)

    def solve(self, conditional: Law, names: Names) -> Law | None:
        """Adds the steps that can be shown, and gives the law if they reach it."""
        inner, outer = conditional.only, self.parameter.only
        if inner is None or inner.support.is_point:
            return None
        if self.parameter.name == "Discrete":
            self._term_by_term(inner)
        if outer is None or outer.member is None:
            return None
        facts = conditional.facts.plus(self.parameter.facts.known)
        integral = self._integral(inner, outer, facts.plus(inner.support.interior(inner.variable)))
        value = integral.solve(self.steps, names)
        law = value and self._regrouped(value, averaged(conditional, self.parameter, facts), facts)
        if law and inner.member and not names.is_new((inner.member.family, outer.member.family)):
            self.steps.abridge("the same integral as before")
        return law

    def _integral(self, inner: Part, outer: Part, facts: Facts) -> Integral:
        factors = [cancelled(inner.normal.product(), facts), outer.normal.product()]
        integral = Integral(factors, outer.variable, facts, self.write, outer.match)
        if integral.kernel.support == outer.support:
            densities = (part_density(part, self.write) for part in (inner, outer))
            body = product(map(tinted, ("data", "prior"), densities), dotted=True)
            self.steps.then(
                "=", over_law(body, self.parameter, self.write), "the two densities", FULL
            )
        integral.take_out(self.steps)
        return integral

    def _regrouped(self, value: Product, law: Law, facts: Facts) -> Law:
        """Ends on the family's own formula, and on a shorter one if most of that cancels."""
        write, member = self.write.but(focus=law.variable), law.only and law.only.member
        if not member:
            self.steps.then("=", formula_of(reduced(value, facts), facts, write), "regroup")
            return law
        gathered = tuple(Mul(*shared_factor(x)) for x in member.parameters)
        law = member_law(law.variable, member._replace(parameters=gathered), facts)
        self.steps.then("=", part_density(law.parts[0], write), "regroup")
        if not is_square(member) and any(parameter.is_number for parameter in gathered):
            shortest = formula_of(reduced(value, facts), facts, write)
            if 2 * extent(shortest) <= extent(self.steps.last):
                self.steps.then("=", shortest, "simplify")
        return law

    def _term_by_term(self, inner: Part) -> None:
        table, write, terms = self.parameter, self.write, []
        if len(table.parts) > MOST_TERMS or inner.member is None:
            return
        for point, weight in zip(table.parts, table.weights, strict=True):
            there = {table.variable: point.support.low}
            parameters = tuple(substitute(x, there) for x in inner.member.parameters)
            density = family_density(inner.member.family, inner.variable, parameters, write)
            terms.append(product([compact(weight, write), density], dotted=True))
        self.steps.then("=", summed(terms), "term by term")
