"""The sections that derive a law. Each law is derived once, before its first use."""

from collections.abc import Iterable, Sequence

from sympy import Expr

from symbayes.explain.chains import Steps
from symbayes.explain.laws import with_article
from symbayes.laws.recognition import Match
from symbayes.multivariate.declaring.variable import Variable
from symbayes.multivariate.explain.steps import (
    Worker,
    in_decimals,
    integral,
    integral_reason,
    label,
    name_of,
    spoken,
    stated_law,
)
from symbayes.multivariate.families.family import Member
from symbayes.multivariate.inference.elimination import Chain, Marginal, Seen, Stage, member_of
from symbayes.notation import tree as t
from symbayes.notation.composing import given
from symbayes.notation.derivation import Block, Display, Prose, Section, Text, listed, text
from symbayes.notation.numerals import equation, is_rounded


class LawSteps:
    """Adds to `sections`, which the solvers of one derivation share."""

    def __init__(self, worker: Worker, sections: list[Section]) -> None:
        self.worker, self.sections = worker, sections
        self.network, self.write = worker.network, worker.write
        self._done: set[object] = set()

    def add(self, title: Text, blocks: Iterable[Block]) -> None:
        if (section := Section(title, tuple(blocks))) not in self.sections:
            self.sections.append(section)

    def in_order(self, seen: Seen) -> list[Variable]:
        """The data come last."""
        variables = (v for v in self.network.variables.values() if v in seen)
        return sorted(variables, key=lambda v: v in self.network.data)

    def posterior(self, chain: Chain, seen: Seen) -> None:
        for variable in chain.factors:
            if variable.sample and self._is_new(variable):
                self.add(("The likelihood",), self.worker.likelihood(variable))
        if not chain.stages or not self._is_new(id(chain)):
            return
        hidden, known = [stage.variable for stage in chain.stages], self.in_order(seen)
        for at, stage in enumerate(chain.stages):
            later = hidden[at + 1 :]
            steps = self._integrated(chain, at, known) if at else self.worker.bayes(chain, known)
            blocks = self.worker.collected(steps, stage, later)
            blocks += self._recognition(stage, [*later, *known], seen, is_final=not later)
            title: Text = ("The posterior",)
            if len(self.network.unknowns) > 1:
                title += (" of ", name_of(stage.variable))
            if others := [name_of(v) for v in (*later, *known) if v not in self.network.data]:
                title += (", given ", *listed(others))
            self.add(title, blocks)

    def marginal(self, marginal: Marginal, seen: Seen) -> None:
        self.posterior(marginal.posterior, seen)
        chain, variable, known = marginal.averaging, marginal.variable, self.in_order(seen)
        if chain is None or not self._is_new((variable, seen)):
            return
        labels = [self._label(factor, marginal, known) for factor in chain.factors]
        blocks = self.worker.averaging(chain, known, labels).blocks()
        blocks += self._recognition(chain.stages[-1], known, seen, is_final=True)
        time = "posterior" if known else "prior"
        if variable in self.network.unknowns:
            self.add((f"The marginal {time} of ", name_of(variable)), blocks)
        else:
            self.add((f"The {time} predictive",), blocks)

    def chain(self, links: Sequence[tuple[Marginal, Seen]]) -> None:
        """Laws, each given those before it. On the way to one, later ones may all be found."""
        found: set[Variable] = set()
        for marginal, seen in links:
            if marginal.variable not in found or marginal.averaging:
                self.marginal(marginal, seen)
            if not marginal.averaging:
                found |= {stage.variable for stage in marginal.posterior.stages}

    def with_values(self, subject: t.Node, law: Member | Match, seen: Seen) -> list[Block]:
        """The law again, if the model's values make numbers of its parameters."""
        if not (written := self._numbers(law.parameters, seen)):
            return []
        rounding = ", to four digits" * any(map(is_rounded, written))
        match written:
            case [t.Group("()", entries)]:  # the law's own brackets serve a lone vector
                written = list(entries)
        stated = t.relate(subject, "~", t.Law(law.family.written_as, tuple(written)))
        return [Prose((f"With the values that are given{rounding},",)), Display(stated, True)]

    def _is_new(self, key: object) -> bool:
        is_new = key not in self._done
        self._done.add(key)
        return is_new

    def _integrated(self, chain: Chain, at: int, known: Sequence[Variable]) -> Steps:
        previous, stage = chain.stages[at - 1 : at + 1]
        gone, *hidden = (other.variable for other in chain.stages[at - 1 :])
        steps = Steps(label(hidden, known))
        whole = integral(label([gone, *hidden], known), [gone])
        steps.then("=", whole, text("integrate {} out", name_of(gone)))
        kernel = self.worker.about(stage.rest.times(stage.kernel), hidden)
        return steps.then("propto", self.write.density(kernel), integral_reason(previous))

    def _label(self, variable: Variable, marginal: Marginal, known: Sequence[Variable]) -> t.Node:
        """That of a variable's posterior given later ones, or else that of its own law."""
        for stage in marginal.posterior.stages:
            if stage.variable == variable:
                symbols = self.worker.names.symbols(stage.density.formula())
                others = (s.variable for s in marginal.posterior.stages if s is not stage)
                return label([variable], [*(v for v in others if v.symbol in symbols), *known])
        return self.worker.own_label(variable)

    def _recognition(
        self, stage: Stage, known: Sequence[Variable], seen: Seen, is_final: bool
    ) -> list[Block]:
        x, where = name_of(stage.variable), self.worker.definitions(stage.names)
        subject = given(x, map(name_of, known))
        if (law := member_of(stage.law)) is None:
            kernel = self.write.density(self.worker.about(stage.density, [stage.variable]))
            line = t.relate(t.Call("p", (subject,)), "propto", kernel)
            return [Prose(("This is the kernel of no named family.",)), Display(line, True, where)]
        words = text(
            "As a function of {}, this is the kernel of {} density, so",
            x,
            with_article(spoken(law.family)),
        )
        stated = t.relate(subject, "~", stated_law(law, self.write))
        blocks: list[Block] = [Prose(words), Display(stated, True, where)]
        if is_final:
            return blocks + self.with_values(subject, law, seen)
        if numbers := self._numbers(stage.names, seen):
            lines = t.Clauses(tuple(map(equation, map(self.write, stage.names), numbers)))
            blocks += [Prose(("With the values that are given,",)), Display(lines)]
        return blocks

    def _numbers(self, formulas: Sequence[Expr], seen: Seen) -> list[t.Node]:
        found = list(map(self.worker.solver.values(seen), formulas))
        if any(x.free_symbols for x in found) or found == list(formulas):
            return []
        return [in_decimals(x, self.write) for x in found]
