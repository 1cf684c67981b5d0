"""A model, as users see it."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from sympy import Basic, Expr, Symbol

from symbayes.api.derivation import Derivation
from symbayes.api.distribution import Distribution
from symbayes.api.exponential_family import ExponentialFamily
from symbayes.api.frozen import Frozen
from symbayes.api.functions import function_of
from symbayes.api.joint import JointDistribution
from symbayes.api.objects import Translator
from symbayes.api.presenter import Presenter
from symbayes.errors import ModelError, Source, SymbayesError
from symbayes.inference import editing
from symbayes.inference.conjugacy import Conjugacy, conjugacy, joint_conjugacy
from symbayes.inference.exponential import likelihood_form
from symbayes.inference.joint import JointLaw
from symbayes.inference.network import Network
from symbayes.inference.phrasings import rephrased
from symbayes.inference.questions import Evaluator
from symbayes.inference.spellings import names
from symbayes.inference.standard import Standard
from symbayes.inference.vocabulary import writer_for
from symbayes.laws.law import Law
from symbayes.multivariate import has_vectors
from symbayes.notation import tree as t
from symbayes.notation.composing import written_name
from symbayes.notation.latex import latex
from symbayes.notation.text_reader import read_question, read_statements
from symbayes.notation.tokens import spelled
from symbayes.notation.unicode import unicode
from symbayes.notation.writing import Writer


def model(
    source: str | os.PathLike[str] | Mapping[Any, Any] | None = None, /, **entries: Any
) -> "Model":
    """Read a model from its text or its file, or build it from Python objects.

    Objects come as a mapping, or as keywords, from each name or symbol to its law or its value.
    """
    if source is None or isinstance(source, Mapping):
        translator = Translator()
        return Model(translator.statements({**(source or {}), **entries}), translator.own)
    if not isinstance(source, str | os.PathLike):
        raise ModelError(
            f"A model is text, a pathlib.Path or a mapping, not {type(source).__name__}."
        )
    if isinstance(source, str) and source.endswith(".bayes") and "~" not in source:
        raise ModelError(f"To read a file, pass it as pathlib.Path({source!r}).")
    text = Source(source) if isinstance(source, str) else read_source(Path(source))
    read = Model(read_statements(text))
    return read.given(entries) if entries else read


def read_source(path: Path) -> Source:
    try:
        return Source(path.read_text(encoding="utf-8-sig"), str(path))
    except UnicodeDecodeError:
        raise ModelError(f"{path} is not UTF-8 text. Save it with the encoding UTF-8.") from None
    except OSError as error:
        raise ModelError(f"I cannot read {path}: {error.strerror}.") from None


class Model(Frozen):
    """Random variables with their laws, and what is known of them."""

    def __new__(cls, statements: Sequence[t.Node], *_: Any, **__: Any) -> "Model":
        """Statements about vectors or matrices make a model of their own kind."""
        if cls is Model and has_vectors(statements):
            from symbayes.multivariate.model import VectorModel

            return super().__new__(VectorModel)
        return super().__new__(cls)

    def __init__(
        self,
        statements: Sequence[t.Node],
        own: Mapping[Symbol, Symbol] | None = None,
        history: tuple["Model", ...] = (),
    ) -> None:
        self._network = Network(statements)
        self._own, self._history = dict(own or {}), history
        self._evaluator = Evaluator(self._network)

    @property
    def statements(self) -> tuple[t.Node, ...]:
        return self._network.source

    @property
    def network(self) -> Network:
        return self._network

    @property
    def writer(self) -> Writer:
        """Writes SymPy expressions in this model's order of symbols."""
        return self._presenter.writer

    @property
    def history(self) -> tuple["Model", ...]:
        """The models, each with its data, that `update` went through to reach this one."""
        return self._history

    @cached_property
    def standard(self) -> Standard:
        """The questions that the properties below answer."""
        return Standard(self._network)

    @cached_property
    def prior(self) -> Any:
        """A Distribution or, where there are several unknowns, a JointDistribution."""
        return self.evaluate(self.standard.prior)

    @cached_property
    def posterior(self) -> Any:
        return self.evaluate(self.standard.posterior)

    @cached_property
    def prior_predictive(self) -> Distribution:
        """The law of one observation before any is seen."""
        return self.evaluate(self.standard.prior_predictive)

    @cached_property
    def predictive(self) -> Distribution:
        return self.evaluate(self.standard.predictive)

    @cached_property
    def evidence(self) -> Expr:
        return self.evaluate(self.standard.evidence)

    @cached_property
    def conjugacy(self) -> Conjugacy:
        knowledge = self._evaluator.knowledge(self.standard.given)
        if self.standard.observation and len(self._network.unknowns) > 1:
            return joint_conjugacy(knowledge)
        return conjugacy(self.standard.unknown, knowledge, self.writer)

    @cached_property
    def exponential_family(self) -> ExponentialFamily | None:
        """The likelihood's form, for one observation; None if it is no exponential family."""
        before = self._evaluator.knowledge(())
        form = likelihood_form(self.standard.observation, before)
        return form and ExponentialFamily.of(form, self._presenter, before.facts)

    def ask(self, question: str | Basic) -> Any:
        """The answer to a question such as `E(theta | y)`."""
        return self.evaluate(self.read(question))

    def read(self, question: str | Basic) -> t.Node:
        """A question as a written tree."""
        if not isinstance(question, str):
            return rephrased(Translator(self._own).formula(question), self._network)
        symbols = {name.removesuffix("^2") for name in self._network.scope.known_names()}
        return rephrased(read_question(Source(question, "question"), symbols), self._network)

    def evaluate(self, question: t.Node) -> Any:
        """The answer to a question that is given as a written tree."""
        evaluator = self._evaluator_for(question)
        answer = evaluator.answer(question)
        presenter = self._presenter.within(evaluator.domain())
        if isinstance(answer, JointLaw):
            return JointDistribution(answer, presenter, question)
        if isinstance(answer, Law):
            return Distribution(answer, presenter, question)
        return presenter.answer(answer)

    def statement(self, question: str) -> t.Node:
        """A question with its answer, as one written line."""
        from symbayes.explain.chains import stated_answer

        node = self.read(question)
        return stated_answer(node.unplaced(), self._evaluator_for(node).answer(node), self.writer)

    def derive(self, *questions: str | t.Node) -> Derivation:
        """The worked steps to each answer; with no question, those to the posterior.

        After `update`, and before more data, that is each stage in turn.
        """
        from symbayes.explain.report import explain, explain_stages

        has_data = any(self._network.values.has(variable.name) for variable in self._network.data)
        if self._history and not (questions or has_data):
            stages = [(stage._evaluator, stage.writer) for stage in self._history]
            return Derivation(*explain_stages(stages), self.prior, model=self)
        nodes = [q if isinstance(q, t.Node) else self.read(q) for q in questions]
        nodes = nodes or [self.standard.posterior]
        results = tuple(map(self.evaluate, nodes))
        title, sections = explain(self._evaluator_for(*nodes), self.writer, nodes)
        result = results[0] if len(results) == 1 else results
        return Derivation(title, sections, result, model=self, questions=nodes)

    def analysis(self) -> Derivation:
        """The whole standard analysis: conjugacy, posterior, moments, evidence and predictive."""
        from symbayes.explain.report import analyse

        title, sections = analyse(self._evaluator, self.writer)
        try:
            posterior = self.posterior
        except SymbayesError:  # the sections say why there is none
            posterior = None
        return Derivation(title, sections, posterior, model=self)

    def slides(self, *questions: str, **options: Any) -> str:
        """A Beamer deck of the answers' steps, or of the standard analysis."""
        return (self.derive(*questions) if questions else self.analysis()).slides(**options)

    def given(self, values: Mapping[Any, Any] | None = None, /, **named: Any) -> "Model":
        """The same model with these values, which take the place of any that it had."""
        translator = Translator(self._own)
        entries = {self._known(key): value for key, value in {**(values or {}), **named}.items()}
        statements = editing.replaced(self.statements, translator.statements(entries))
        return Model(statements, translator.own, self._history)

    def update(self, values: Mapping[Any, Any] | None = None, /, **named: Any) -> "Model":
        """The model whose prior is the posterior after these data, ready for more."""
        stage = self._stage({**(values or {}), **named})
        single = tuple(written_name(v.name) for v in stage._network.unknowns if not v.is_sample)
        is_whole = len(single) == len(stage._network.unknowns)
        posterior = (
            stage.posterior if is_whole else stage.evaluate(t.Given(single, stage.standard.given))
        )
        laws = posterior.factors if isinstance(posterior, JointDistribution) else (posterior,)
        priors = [
            t.relate(written_name(law._law.variable.name), "~", law.as_prior()) for law in laws
        ]
        statements = editing.restarted(stage._network, [law._law for law in laws], priors)
        return Model(statements, stage._own, (*self._history, stage))

    def lambdify(self, *questions: str) -> Any:
        """A fast numeric function of the answer, or of a tuple of answers."""
        nodes = list(map(self.read, questions))
        evaluator = self._evaluator_for(*nodes)
        answers = tuple(map(evaluator.answer, nodes))
        if not all(isinstance(answer, Basic) for answer in answers):
            raise ModelError("Ask for numbers here, such as p(theta | y) in place of theta | y.")
        presenter = self._presenter.within(evaluator.domain())
        public = tuple(map(presenter.public, answers))
        return function_of(public[0] if len(public) == 1 else public, [presenter])

    def plot(self, *questions: str, ax: Any = None, **options: Any) -> Any:
        """Draw prior, likelihood and posterior, or the answers to questions, on Matplotlib axes."""
        from symbayes.export.figures import plot_model

        return plot_model(self, *questions, ax=ax, **options)

    def __repr__(self) -> str:
        return "\n".join(map(unicode, self.statements))

    def _repr_latex_(self) -> str:
        return r"$\begin{gathered}" + r" \\ ".join(map(latex, self.statements)) + r"\end{gathered}$"

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.statements, self._own, self._history)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    @property
    def _identity(self) -> tuple[Any, ...]:
        """After `update`, the history stands for the priors."""
        is_typed = (
            s
            for s in self.statements
            if not any(isinstance(getattr(p, "value", None), Law) for p in s.walk())
        )
        return self._history, tuple(is_typed) if self._history else self.statements

    @cached_property
    def _presenter(self) -> Presenter:
        lists, variables = self._network.values.lists, self._network.variables
        covariates = {name: entries for name, entries in lists.items() if name not in variables}
        return Presenter(writer_for(self._network), self._own, covariates)

    def _stage(self, values: Mapping[Any, Any]) -> "Model":
        """The model with the next data. Other data that it has come first, and are not lost."""
        stage, data = self.given(values), names(*self.standard.given)
        keys = names(*(Translator().target(self._known(key)) for key in values))
        if fresh := sorted(keys & {f"{name}_new" for name in data}):
            raise ModelError(f"To update, give the new data as {fresh[0].removesuffix('_new')}.")
        follows = editing.brings_other_data(keys, data, self.statements, stage.statements)
        return self.update().given(values) if follows else stage

    def _evaluator_for(self, *questions: t.Node) -> Evaluator:
        network = self._network.renewing(names(*questions))
        return self._evaluator.fresh() if network is self._network else Evaluator(network)

    def _known(self, key: Any) -> Any:
        if isinstance(key, Symbol) and key.name.isidentifier():
            editing.known_name(spelled(key.name), self.statements)  # which refuses a slip
        if not isinstance(key, str) or not key.replace("'", "").isidentifier():
            return key
        return editing.known_name(spelled(key), self.statements)
