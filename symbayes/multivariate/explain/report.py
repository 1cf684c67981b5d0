"""Puts a derivation together: for some questions, for the whole analysis, or stage by stage."""

from collections.abc import Sequence
from typing import Any

from sympy import ImmutableMatrix, MatrixSymbol, Piecewise

from symbayes.api.derivation import Derivation
from symbayes.errors import ImproperError, SymbayesError
from symbayes.explain.chains import Result as Conditional
from symbayes.explain.chains import Steps, with_result_boxed
from symbayes.multivariate.algebra import matrices as a
from symbayes.multivariate.explain.laws import LawSteps
from symbayes.multivariate.explain.scalars import explain_handed
from symbayes.multivariate.explain.statement import model_section, model_title
from symbayes.multivariate.explain.steps import Worker, in_decimals, name_of, spoken, stated_law
from symbayes.multivariate.inference.asking import Asked
from symbayes.multivariate.inference.conjugacy import conjugacy
from symbayes.multivariate.inference.densities import Height
from symbayes.multivariate.inference.elimination import Ratio, Solver
from symbayes.multivariate.inference.handing import Handed
from symbayes.multivariate.inference.moments import NOUNS, LawOf, Summary
from symbayes.multivariate.inference.questions import Joint, Questions, Result
from symbayes.multivariate.writing import MatrixWriter
from symbayes.notation import tree as t
from symbayes.notation.composing import given
from symbayes.notation.derivation import Block, Display, Prose, Section, Text, listed, text
from symbayes.notation.tokens import is_question
from symbayes.special import Statistic


class Explainer:
    def __init__(self, questions: Questions) -> None:
        write = questions.presenter.writer
        assert isinstance(write, MatrixWriter)
        self.questions, self.write = questions, write
        self.sections: list[Section] = []
        self._laws: dict[Solver, LawSteps] = {}
        self._own = self._laws_of(questions.solver_with(()))
        self.sections.append(model_section(self._own.worker))

    def report(self) -> tuple[Text, tuple[Section, ...]]:
        return model_title(self._own.worker), tuple(self.sections)

    def analyse(self, standard: Any) -> tuple[Asked, Result] | None:
        """A part that cannot be had is left out, with the reason. Returns the posterior."""
        unknowns, data = self._own.network.unknowns, standard.given
        if data:
            verdict = conjugacy(self._own.worker.solver, self.write)
            titles = {"conjugate": "Why the prior is conjugate"}
            self._own.add(
                (titles.get(verdict.kind, "The form of the posterior"),),
                [Prose(verdict.explanation)],
            )
            if verdict.kind == "improper":
                return None
        posterior = self._optional(("The posterior",), standard.posterior)
        for variable in unknowns:
            x = name_of(variable)
            others = [name_of(v) for v in unknowns if v != variable and posterior is None]
            subject = given(x, (*others, *data))
            if self._optional(("The distribution of ", x), subject) and not others:
                for name in ("E",) if variable.space == "definite" else ("E", "Var"):
                    self._optional((f"The {NOUNS[name]} of ", x), t.Call(name, (subject,)))
        if data and posterior:
            self._optional(("The evidence",), standard.evidence, "The prior is improper.")
            self._optional(("The predictive",), standard.predictive)
        return posterior

    def explain(self, question: t.Node) -> tuple[Asked, Result]:
        asked, result = self.questions.result(question)
        laws = self._laws_of(asked.solver)
        if isinstance(result, Handed):
            explain_handed(Handed(asked, self.questions.presenter, keeps_names=True), laws)
        elif isinstance(result, Joint):
            laws.chain(result.links)
        elif isinstance(result, LawOf):
            self._law(asked, result, laws)
        elif isinstance(result, Summary):
            self._summary(asked, result, laws)
        elif isinstance(result, Height):
            self._height(asked, result, laws)
        else:
            for part in filter(is_question, result.formula.walk()):
                self.explain(part)
            steps = Steps(question.unplaced()).then("=", result.formula.unplaced(), "definition")
            laws.add(("The answer",), with_result_boxed(self._ended(steps, result.value)))
        return asked, result

    def _laws_of(self, solver: Solver) -> LawSteps:
        return self._laws.setdefault(solver, LawSteps(Worker(solver, self.write), self.sections))

    def _optional(
        self, title: Text, question: t.Node, if_improper: str = ""
    ) -> tuple[Asked, Result] | None:
        try:
            return self.explain(question)
        except SymbayesError as error:
            why = (isinstance(error, ImproperError) and if_improper) or error.message
            self._own.add(title, [Prose((f"This is left out. {why}",))])
            return None

    def _law(self, asked: Asked, law: LawOf, laws: LawSteps) -> None:
        laws.marginal(law.marginal, asked.seen)
        if law.member is not law.marginal.law:
            words = "The family is closed under this change, so"
        elif law.member is law.marginal.variable.member:
            words = "The model says that"
        else:
            return
        target = asked.targets[0].unplaced()
        stated = t.relate(asked.about(target), "~", stated_law(law.member, self.write))
        numbers = laws.with_values(asked.about(target), law.member, asked.seen)
        laws.add(
            ("The distribution of ", target), [Prose((words,)), Display(stated, True), *numbers]
        )

    def _summary(self, asked: Asked, summary: Summary, laws: LawSteps) -> None:
        laws.marginal(summary.law.marginal, asked.seen)
        family, noun = summary.law.member.family, NOUNS.get(asked.name, "probability")
        if asked.name == "Var" and summary.formula.is_Matrix and family.space != "definite":
            noun = "covariance"
        provisos = {x: Conditional.of(x) for x in summary.formula.atoms(Piecewise)}
        formula = summary.formula.xreplace({x: case.value for x, case in provisos.items()})
        steps = Steps(asked.node.unplaced())
        is_covariance = formula.is_Matrix and asked.name in ("sd", "Corr")
        if not (is_covariance or isinstance(formula, ImmutableMatrix)):
            steps.then(
                "=", self.write(a.product(formula)), f"a property of the {spoken(family)} family"
            )
        blocks = with_result_boxed(self._ended(steps, summary.value))
        for case in provisos.values() if summary.value.has(Piecewise) else ():
            blocks += case.proviso(self.write)
        laws.add((f"The {noun} of ", asked.targets[0].unplaced()), blocks)

    def _height(self, asked: Asked, height: Height, laws: LawSteps) -> None:
        left, source = asked.node.unplaced(), height.source
        title = text("The density of {}", listed(x.unplaced() for x in asked.targets))
        if isinstance(source, Ratio):
            laws.posterior(source.below, asked.seen)
            laws.posterior(source.above, source.known)
            steps = laws.worker.evidence(left, source.above, height.density)
            title = title if asked.seen else ("The evidence",)
        else:
            laws.marginal(source, asked.seen)
            steps = Steps(left).then(
                "=", self.write.density(height.density), "the density of this law"
            )
        laws.add(title, with_result_boxed(self._ended(steps, height.value)))

    def _ended(self, steps: Steps, value: Any) -> list[Block]:
        """Numbers end a chain. A formula in matrices is left in the names that it has."""
        value = Conditional.of(value).value
        reason = "put in the values" if steps.steps else ""
        if steps.steps and value.has(MatrixSymbol, Statistic):
            return steps.blocks()
        if value.is_Matrix:
            return steps.then("=", in_decimals(value, self.write), reason).blocks()
        return steps.ending(value, self.write, reason).blocks()


def explain_stages(stages: Sequence[Derivation]) -> tuple[Text, tuple[Section, ...]]:
    """Sequential updating: each stage's posterior is the next one's prior."""
    sections = []
    for number, stage in enumerate(stages, start=1):
        for (first, *rest), blocks in stage.sections:
            title = f"Stage {number}: {str(first).replace('The', 'the', 1)}"
            sections.append(Section((title, *rest), blocks))
    return ("Sequential updating",), tuple(sections)
