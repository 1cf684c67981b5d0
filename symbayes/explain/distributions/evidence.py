"""The evidence: the density of the data, averaged over the prior."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sympy import Expr, Float

from symbayes.algebra.product import ONE, Product
from symbayes.algebra.samples import product_over
from symbayes.algebra.tidy import reduced, regrouped
from symbayes.explain.chains import Result, Steps
from symbayes.explain.densities import (
    formula_of,
    has_integral,
    has_one_measure,
    over_laws,
    part_density,
    with_binomials,
)
from symbayes.explain.distributions.conclusions import LONGEST_STATEMENT
from symbayes.explain.distributions.factors import Factor, Factors
from symbayes.explain.distributions.integrals import Integral, normal_area
from symbayes.explain.distributions.squares import is_square
from symbayes.explain.distributions.weights import MOST_TERMS, values_of, weighted_evidence
from symbayes.explain.laws import is_legible, law_statement
from symbayes.explain.naming import leading_with
from symbayes.explain.setting import Setting
from symbayes.inference.conditioning import Knowledge
from symbayes.inference.variable import Variable
from symbayes.laws.law import Law
from symbayes.notation import tree as t
from symbayes.notation.composing import call, extent, product, tinted, written_name
from symbayes.notation.derivation import FULL, STANDARD, Block, Prose, text

if TYPE_CHECKING:
    from symbayes.explain.distributions.factorisation import Factorisation
    from symbayes.explain.distributions.joint import Joint
    from symbayes.explain.distributions.linear import Linear

_LONGEST_FINAL = 6
"""Names and numbers up to which a result is better left than put in its family's form."""


class Evidence:
    """`knowledge` has the data seen."""

    def __init__(
        self, setting: Setting, question: t.Node, unknowns: Sequence[Variable], knowledge: Knowledge
    ) -> None:
        self.setting, self.unknowns, self.knowledge = setting, unknowns, knowledge
        self.factors = Factors(setting, unknowns, knowledge)
        self.facts, self.write = self.factors.symbolic.facts, setting.write
        self.steps = Steps(question)

    def blocks(self, joint: "Joint | None") -> list[Block]:
        """`joint` is the posterior, if there are several unknowns."""
        general, theta = None, self.unknowns[0]
        if has_one_measure(theta.law):
            average = self._over_unknowns(self.factors.labels())
            self.steps.then("=", average, "average over the prior")
        if joint and joint.linear:
            general = self._by_linear(joint.linear)
        elif joint:
            general = joint.factorisation and self._by_factorisation(joint.factorisation)
        elif (
            theta.law.only
            and theta.law.name != "Discrete"
            and not 0 < len(values_of(theta.law)) <= MOST_TERMS
        ):
            general = self._by_kernel(theta)
        elif terms := weighted_evidence(theta, self.knowledge, self.write):
            self.steps.then("=", terms, "term by term")
        return self._regrouped(general) if general else self._ended("", LONGEST_STATEMENT)

    def _over_unknowns(self, body: t.Node) -> t.Node:
        return over_laws(body, [unknown.law for unknown in self.unknowns], self.write)

    def _wholes(self) -> list[Product]:
        return [self._whole(factor) for factor in self.factors.all]

    def _whole(self, factor: Factor) -> Product:
        """A density, with the factorials and binomial coefficients of a sample's items kept."""
        variable = factor.variable
        if variable.index is None or variable not in self.knowledge.seen:
            return self.factors.symbolic.bind(factor.whole)
        facts = variable.law.facts
        inner, outer = variable.density.split(self.factors.symbols)
        constant = with_binomials(regrouped(outer.bare(), facts, fully=False))
        items = variable.index, variable.size, facts
        kernel, constants = (product_over(x, *items) for x in (inner, constant))
        return self.factors.symbolic.bind(kernel).times(constants)

    def _by_kernel(self, theta: Variable) -> Product | None:
        names, short = self.setting.names, list[Expr]()
        like = theta.law.parts[0].member
        integral = Integral(self._wholes(), theta.symbol, self.facts, self.write, like)
        if integral.match and is_square(integral.match):
            data = tuple(written_name(v.name) for v in self.setting.network.data)
            subject = t.Given((written_name(theta.name),), data)
            short += names.of_posterior(subject, theta, integral.match.family)
            integral.write = self.write = leading_with(short, self.write)
        if self.factors.is_stated:
            body = self._over_unknowns(self.factors.densities())
            self.steps.then("=", body, "likelihood and prior", FULL)
        is_flat = self.factors.written(self.factors.priors[0]) == t.ONE
        if not (self.factors.is_stated or integral.is_known or is_flat):
            self._over_the_kernel()
            return None
        integral.take_out(self.steps)
        return integral.solve(self.steps, names, short)

    def _over_the_kernel(self) -> None:
        """A prior that is known by its kernel, such as a truncated one, is divided by its area."""
        factors = self.factors
        if all(map(factors.states, factors.data)):
            parts = factors.densities(), tinted("prior", factors.written(factors.priors[0]))
            ratio = t.Fraction(*map(self._over_unknowns, parts))
            self.steps.then("=", ratio, "normalise the prior", STANDARD)

    def _by_factorisation(self, found: "Factorisation") -> Product | None:
        spread, location = found.spread, found.location
        self.write, self.facts = spread.write, spread.law.facts
        area = normal_area(1 / location.variance.value, self.facts)
        rest = found.kernel.split((location.variable,))[1].times(area)
        return self._in_turn(self.factors.kernel_node(found.kernel, self.write), rest, spread.law)

    def _by_linear(self, found: "Linear") -> Product | None:
        self.write, self.facts = found.write, found.facts
        return self._in_turn(found.completed, found.integrated, found.spread)

    def _in_turn(self, kernel: t.Node, rest: Product, spread: Law | None) -> Product | None:
        """`rest` is the joint kernel's integral over the unknowns in which it is Normal."""
        symbols, reason = self.factors.symbols, "a Normal kernel's integral"
        constant = ONE.times(*(whole.bare().split(symbols)[1] for whole in self._wholes()))
        outside = formula_of(constant, self.facts, self.write, fully=False)
        body = product([outside, self._over_unknowns(kernel)])
        self.steps.then("=", body, "the joint posterior's kernel", STANDARD)
        if spread is None:
            area = formula_of(rest, self.facts, self.write)
            self.steps.then("=", product([outside, area], dotted=True), reason, STANDARD)
            return constant.times(rest)
        last = Integral([constant.times(rest)], spread.variable, self.facts, self.write)
        last.take_out(self.steps, reason=reason)
        return last.solve(self.steps, self.setting.names)

    def _regrouped(self, general: Product) -> list[Block]:
        """The general result, and the values in it unless they only make it longer."""
        tidy = reduced(Product(general.powers), self.facts).times(Product({}, general.exponent))
        self.steps.then("=", formula_of(tidy, self.facts, self.write), "regroup")
        if self.setting.has_values(self.knowledge):
            return self._ended("put in the values", extent(self.steps.last))
        are_samples = all(factor.variable.is_sample for factor in self.factors.data)
        if are_samples and not self.factors.has_indicators:
            return self.steps.blocks()
        return self._ended("", 0)

    def _ended(self, reason: str, longest: int) -> list[Block]:
        """With the answer, unless it is a formula longer than that, and with its range."""
        result = Result.of(self.setting.answer(self.steps.left))
        if has_integral(self.steps.last) and result.value.has(Float):
            reason = "quadrature"
        elif has_integral(self.steps.last):
            has_values = self.setting.has_values(self.knowledge)
            reason = "put in the values, and integrate" if has_values else "integrate"
        if result.value.is_number or is_legible(self.write(result.value), longest):
            self.steps.ending(result.value, self.write, reason)
        return self.steps.blocks() + result.proviso(self.write)


def second_route_blocks(setting: Setting, data: Variable, theta: Variable) -> list[Block]:
    """`p(y)` as likelihood times prior over posterior, in which the unknown cancels."""
    y, write, prior = written_name(data.name), setting.write, theta.law.only
    is_plain = prior and prior.member and not is_square(prior.member)
    if data.is_sample or len(setting.network.unknowns) > 1 or not (prior and is_plain):
        return []
    after = setting.in_symbols(setting.evaluator.knowledge((y,)))
    posterior = after.law(theta).only
    if not (posterior and posterior.member and posterior.support == prior.support):
        return []
    quotient = data.density.times(prior.normal.formula).over(posterior.normal.formula)
    value = reduced(quotient.bare(), after.facts)
    if theta.symbol in value.free_symbols:
        return []
    subject = t.Given((write(theta.symbol),), (y,))
    labels = product([setting.label(data), setting.label(theta)])
    densities = map(tinted, ("data", "prior"), map(setting.density, (data, theta)))
    in_full = t.Fraction(product(densities, dotted=True), part_density(posterior, write))
    steps = Steps(call("p", y)).then("=", t.Fraction(labels, call("p", subject)), "Bayes' theorem")
    steps.then("=", in_full, "the three densities", STANDARD)
    steps.then("=", formula_of(value, after.facts, write), text("{} cancels", write(theta.symbol)))
    predictive = setting.in_symbols(setting.evaluator.knowledge(())).law(data).only
    if predictive and predictive.member and extent(steps.last) > _LONGEST_FINAL:
        steps.then("=", part_density(predictive, write), "regroup")
    law = law_statement(subject, after.law(theta), write)
    return [Prose(text("Since {}, the same follows with no integral:", law)), *steps.blocks()]
