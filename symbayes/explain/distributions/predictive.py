"""The law of an observation, averaged over what is unknown."""

from typing import TYPE_CHECKING

from symbayes.algebra.tidy import simplified
from symbayes.explain.chains import Steps
from symbayes.explain.densities import has_one_measure, over_law, over_laws
from symbayes.explain.distributions.averaging import Average
from symbayes.explain.distributions.conclusions import boxed_if_short, restated
from symbayes.explain.distributions.weights import weighted_means
from symbayes.explain.laws import (
    about,
    compact,
    conditions_of,
    density_label,
    has_a_name,
    kind_of,
    law_statement,
)
from symbayes.explain.naming import Named
from symbayes.explain.setting import Setting
from symbayes.inference.conditioning import Knowledge
from symbayes.inference.variable import Variable
from symbayes.laws.law import Law
from symbayes.notation import tree as t
from symbayes.notation.composing import call, given, product
from symbayes.notation.derivation import STANDARD, Block, Display, Prose, listed, text

if TYPE_CHECKING:
    from symbayes.explain.distributions.factorisation import Factorisation
    from symbayes.explain.distributions.joint import Joint


def new_draw(setting: Setting, target: Variable) -> list[Block]:
    """Says what `y_new` is, if the model does not."""
    network, write = setting.network, setting.write
    if target.name in network.variables or target.part_of:
        return []
    covariates = [write(x) for x in target.renamed.values() if not network.find(x.name)]
    noun = "value" if network.children(target.draft.name) else "observation"
    words = text("Let {} be a new {}", write(target.symbol), noun)
    words += text(" at {}", listed(covariates)) if covariates else ()
    words += text(", independent of the data given {}.", listed(setting.parents_of(target)))
    return [Prose(words)]


class Prediction:
    """`subject` is the target under the conditions that `knowledge` stands for."""

    def __init__(
        self, setting: Setting, subject: t.Node, target: Variable, knowledge: Knowledge
    ) -> None:
        self.setting, self.subject = setting, subject
        self.target, self.knowledge = target, knowledge
        self.label = setting.label(target, whole=False)

    def _conditional(self, knowledge: Knowledge) -> Law:
        return knowledge.declared(self.target, knowledge.facts.plus(self.target.law.facts.known))

    def over(self, named: Named) -> list[Block]:
        """`named` is the law of the target's one unknown parent."""
        if self.target.law.name == "Bernoulli":
            return self._of_a_success(named)
        theta = density_label(about(self.subject, named.write(named.law.variable)))
        average = Average(self.subject, (self.label, theta), named.law, named.write)
        is_general = named.law.only and named.law.only.member
        knowledge = self.setting.in_symbols(self.knowledge) if is_general else self.knowledge
        general = average.solve(self._conditional(knowledge), self.setting.names)
        if general:
            return average.steps.blocks() + self._stated(general, named)
        return average.steps.blocks() + self._outright(named.law.name == "Mixture")

    def _stated(self, general: Law, named: Named) -> list[Block]:
        part, write = general.only, named.write
        if not (member := part and part.member):
            is_changed = part and part.match and part.match.change and has_a_name(part)
            lead = [Prose(("By a change of variable,",))] if is_changed else []
            statement = Display(law_statement(self.subject, general, write), boxed=True)
            law = self.knowledge.law(self.target)
            if named.values and named.is_numeric and not is_changed and law.is_closed:
                return boxed_if_short(self.subject, law, write, "In numbers,")
            return [*lead, statement]
        words = Prose(text("This is {} distribution, so", kind_of(member)))
        return [words, *restated(self.subject, member, named, self.knowledge)]

    def _outright(self, by_components: bool = False) -> list[Block]:
        lead = "Worked out, this is"
        if by_components:
            lead = "Each component gives its own predictive, and keeps its weight:"
        law = self.knowledge.law(self.target)
        return boxed_if_short(self.subject, law, self.setting.write, lead)

    def _of_a_success(self, named: Named) -> list[Block]:
        """One trial is settled by its chance of success, which is the mean of that chance."""
        write, subject, law = named.write, self.subject, named.law
        theta, success = write(law.variable), t.relate(write(self.target.symbol), "=", t.ONE)
        label = t.question("P", success, *self.setting.parents_of(self.target))
        average = over_law(product([label, density_label(about(subject, theta))]), law, write)
        chance = self._conditional(self.knowledge).mean.value
        steps = Steps(call("P", about(subject, success)))
        if has_one_measure(law):
            steps.then("=", average, text("average over {}", theta))
        steps.then("=", call("E", about(subject, write(chance))), "the sampling model")
        if named.values:
            steps.then("=", write(law.expect(chance).value), "the mean", STANDARD)
        elif not law.only and (terms := weighted_means(law, chance, write)):
            steps.then("=", terms, "term by term")
        mean = simplified(self.knowledge.law(self.target).mean.value, self.knowledge.facts)
        statement = t.relate(subject, "~", t.Law("Bernoulli", (compact(mean, write),)))
        return [*steps.finish(mean, write), Display(statement, boxed=True)]

    def over_joint(self, joint: "Joint") -> list[Block]:
        if joint.factorisation and (blocks := self._in_two_stages(joint.factorisation)):
            return blocks
        if joint.linear and (blocks := joint.linear.predictive(self.subject, self.target)):
            return blocks
        write, body = self.setting.write, product([self.label, density_label(joint.subject)])
        average = over_laws(body, [variable.law for variable in joint.unknowns], write)
        reason = text("average over {}", listed(write(v.symbol) for v in joint.unknowns))
        steps = Steps(density_label(self.subject)).then("=", average, reason)
        return steps.blocks() + self._outright()

    def _in_two_stages(self, found: "Factorisation") -> list[Block]:
        """Average over the location given the spread, and then over the spread."""
        named, names, conditions = found.spread, self.setting.names, conditions_of(self.subject)
        write = named.write
        known = (write(named.law.variable), *conditions)
        between = given(write(self.target.symbol), known)
        labels = self.label, density_label(given(write(found.location.variable), known))
        first = Average(between, labels, found.location, write)
        law = first.solve(self.target.law, names)
        labels = density_label(between), density_label(given(known[0], conditions))
        second = Average(self.subject, labels, named.law, write)
        general = law and second.solve(law, names)
        if not general:
            return []
        return first.steps.blocks() + second.steps.blocks() + self._stated(general, named)
