"""Explains questions in turn, and derives each law that they need once, before its first use."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from sympy import Expr, Float, Symbol

from symbayes.explain.chains import Result, Steps, without_repeats
from symbayes.explain.distributions.squares import is_square
from symbayes.explain.laws import family_law
from symbayes.explain.naming import Named, is_a_name
from symbayes.explain.setting import Setting
from symbayes.inference.answers import Asked
from symbayes.inference.conditioning import Knowledge
from symbayes.inference.statistics import statistics_in
from symbayes.inference.variable import Variable
from symbayes.laws.law import Law
from symbayes.laws.recognition import Match
from symbayes.notation import tree as t
from symbayes.notation.composing import given
from symbayes.notation.derivation import Block, Chain, Prose, Section, Text, listed, text
from symbayes.notation.tokens import is_question
from symbayes.notation.writing import Writer
from symbayes.special import SampleSum, split_item

if TYPE_CHECKING:
    from symbayes.explain.distributions.joint import Joint


class Explainer:
    """`route` adds the sections for one task."""

    def __init__(self, setting: Setting, route: Callable[["Task"], None]) -> None:
        self.setting, self._route = setting, route
        self.sections: list[Section] = []
        self.joints: dict[object, Joint] = {}
        self.is_new = setting.names.is_new

    def add(self, title: str | Text, blocks: list[Block]) -> None:
        if blocks:
            self.sections.append(Section(text("{}", title), tuple(without_repeats(blocks))))

    def has_worked_out(self, question: t.Node) -> bool:
        """Whether the steps to something else have answered the question on their way."""
        blocks = (block for section in self.sections for block in section.blocks)
        return any(isinstance(block, Chain) and block.left == question for block in blocks)

    def explain(self, question: t.Node) -> None:
        if self.is_new(question):
            self._route(Task(self, question))


class Task:
    """One question with its answer, and what its explanation may ask of the explainer."""

    def __init__(self, explainer: Explainer, question: t.Node) -> None:
        self.explainer, self.setting = explainer, explainer.setting
        self.node = question
        self.name = question.name if isinstance(question, t.Call) and is_question(question) else ""

    @property
    def write(self) -> Writer:
        return self.setting.write

    @property
    def value(self) -> Any:
        return self.setting.answer(self.node)

    @cached_property
    def asked(self) -> Asked:
        node = self.node
        arguments = node.arguments if isinstance(node, t.Call) and self.name else t.clauses(node)
        return self.setting.evaluator.asked(node, arguments)

    @property
    def knowledge(self) -> Knowledge:
        return self.asked.knowledge

    @property
    def target(self) -> t.Node:
        return self.asked.targets[0]

    @cached_property
    def quantities(self) -> list[Expr]:
        """What the targets equal. A sample's sum is a variable of its own, if it has a law."""
        count = len(self.asked.targets)
        return [
            self._by_totals(self.setting.evaluator.quantity(self.asked, at)) for at in range(count)
        ]

    def _by_totals(self, x: Expr) -> Expr:
        statistics = set(statistics_in(x))
        if len(statistics) != 1 or not isinstance(total := statistics.pop(), SampleSum):
            return x
        name = split_item(total.body)[0] if total.body.is_Symbol else ""
        is_seen = any(variable.name == name for variable in self.knowledge.seen)
        variable = name and not is_seen and self.setting.network.find(f"sum({name})")
        return x.xreplace({total: variable.symbol}) if variable else x

    @cached_property
    def variables(self) -> list[Variable]:
        """The unseen variables that the question is about."""
        found = (v for x in self.quantities for v in self.knowledge.variables_in(x))
        return list(dict.fromkeys(found))

    @property
    def only_variable(self) -> Variable | None:
        """The variable that the question is about, if it is about one as it stands."""
        is_plain = len(self.variables) == 1 and self.quantities == [self.variables[0].symbol]
        return self.variables[0] if is_plain else None

    @property
    def stage(self) -> str:
        """`prior ` or `posterior `, unless the question is about the data given an unknown."""
        network = self.setting.network
        if not network.data or any(seen in network.unknowns for seen in self.knowledge.seen):
            return ""
        return "posterior " if self.asked.conditions else "prior "

    def ask(self, name: str, *targets: t.Node) -> t.Call:
        """Another question under the same conditions."""
        targets, conditions = targets or (self.target,), self.asked.conditions
        return t.Call(name, (t.Given(targets, conditions),) if conditions else targets)

    def subject(self, variable: Variable) -> t.Node:
        return given(self.write(variable.symbol), self.conditions_for([variable]))

    def conditions_for(self, variables: Sequence[Variable]) -> tuple[t.Node, ...]:
        """The conditions, less such as `x_new = 5` if no new observation is in play."""
        network, knowledge = self.setting.network, self.knowledge
        in_play = (*variables, *knowledge.seen, *knowledge.watched)
        if any((v.part_of or v).name not in network.variables for v in in_play):
            return self.asked.conditions

        def is_idle(condition: t.Node) -> bool:
            names = t.names_in(condition) - network.scope.places.keys()
            is_new = any(name.endswith("_new") for name in names)
            return is_new and not any(map(network.find, t.names_in(condition)))

        return tuple(x for x in self.asked.conditions if not is_idle(x))

    def derived(self, variable: Variable) -> Law:
        """The law of a variable under the question's conditions, with its steps put before."""
        knowledge = self.knowledge
        names, subject = self.setting.names, self.subject(variable)
        has_steps = knowledge.informs(variable) or self.setting.latent_parents(variable, knowledge)
        if has_steps and not (names.has_met(subject) or names.has_met(self.what_matters(variable))):
            self.explainer.explain(subject)
        return knowledge.law(variable)

    def what_matters(self, variable: Variable) -> Hashable:
        """The part of the conditions on which a posterior depends."""
        stated = [x for x in self.conditions_for([variable]) if not isinstance(x, t.Name)]
        ancestry, seen = self.setting.network.ancestry, self.knowledge.seen
        family = {*ancestry([variable, *(v for v in seen if variable in ancestry([v]))])}
        related = (v for v in seen if not family.isdisjoint(ancestry([v])))
        return variable, frozenset(related), frozenset(stated)

    def summarised(self) -> Law:
        """The law of what the question is about, with its steps put before."""
        subject = given(self.target, self.asked.conditions)
        if self.only_variable:
            return self.derived(self.only_variable)
        self.explainer.explain(subject)
        law: Law = self.setting.answer(subject)
        return law

    def derive_all(self) -> None:
        for variable in self.variables:
            self.derived(variable)

    def named(self, variable: Variable) -> tuple[Named, list[Block]]:
        """A variable's law in short names, and the words that bring them in if they are new."""
        law, subject, known = self.derived(variable), self.subject(variable), self.setting.named
        if subject in known:
            return known[subject], []
        member = law.only and law.only.member
        is_numeric = member and all(x.is_number for x in member.parameters)
        if not member or (is_square(member) and not is_numeric):
            return Named(law, {}, self.write), []
        short = tuple(self._short_parameters(variable, member))
        if short == member.parameters:
            return Named(law, {}, self.write), []
        named = known[subject] = Named.of(law, member, short, self.write)
        statement = t.relate(subject, "~", family_law(member.family, short, named.write))
        return named, [Prose(text("Write {}, where {}.", statement, listed(named.equations())))]

    def _short_parameters(self, variable: Variable, member: Match) -> Iterator[Expr]:
        """A name for each parameter, unless it is a name already, or a plain bound of x."""
        names, subject, family = self.setting.names, self.subject(variable), member.family
        if is_posterior := self.knowledge.informs(variable):
            fresh = names.of_posterior(subject, variable, family)
        else:
            choose = names.numbered if self.asked.conditions else names.plain
            fresh = [choose((subject, letter), letter) for letter in family.letters]
        are_ends = set(family.symbols) <= set(family.support.ends)
        for own, value, name in zip(family.symbols, member.parameters, fresh, strict=True):
            is_bound = own in family.support.ends and (value == 1 or (are_ends and value.is_number))
            is_data = is_posterior and any(value == seen.symbol for seen in self.knowledge.seen)
            yield value if is_bound or (is_a_name(value) and not is_data) else name

    def short(self) -> Named | None:
        """The one variable's law in the names that stand for its long parameters, if it has any."""
        named = len(self.variables) == 1 and self.setting.named.get(self.subject(self.variables[0]))
        return named if named and named.final and not named.is_numeric else None

    def steps(self) -> Steps:
        return Steps(self.node)

    def proviso(self, x: Symbol) -> list[Block]:
        """When the answer holds, as a condition on x."""
        return Result.of(self.value).proviso(self.write.but(focus=x))

    def finish(self, steps: Steps, reason: str | Text = "") -> list[Block]:
        """The chain, ended on the answer."""
        is_numeric = isinstance(self.value, Expr) and self.value.has(Float)
        return steps.finish(self.value, self.write, reason or ("numerically" if is_numeric else ""))
