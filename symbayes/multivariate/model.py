"""A model of vectors and matrices, with the interface of any other model."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from sympy import Basic, Expr, Rational, S, Symbol

from symbayes.api.derivation import Derivation
from symbayes.api.distribution import Distribution
from symbayes.api.exponential_family import ExponentialFamily
from symbayes.api.joint import JointDistribution
from symbayes.api.model import Model
from symbayes.api.objects import Translator
from symbayes.api.presenter import Presenter
from symbayes.errors import ModelError, Source, UndecidedError
from symbayes.inference.conjugacy import Conjugacy
from symbayes.inference.standard import Standard
from symbayes.multivariate import arrays
from symbayes.multivariate.declaring.network import VectorNetwork
from symbayes.multivariate.distribution import VectorDistribution, VectorJointDistribution
from symbayes.multivariate.exponential_family import exponential_family
from symbayes.multivariate.inference.asking import Asked
from symbayes.multivariate.inference.handing import Handed
from symbayes.multivariate.inference.moments import LawOf
from symbayes.multivariate.inference.questions import Joint, Questions, Result
from symbayes.multivariate.inference.updating import restarted
from symbayes.multivariate.lambdify import as_floats
from symbayes.multivariate.writing import MatrixWriter
from symbayes.notation import tree as t
from symbayes.notation.text_reader import read_question


class VectorModel(Model):
    """`Model(statements)` makes one of these where the statements hold vectors or matrices."""

    def __init__(
        self,
        statements: Sequence[t.Node],
        own: Mapping[Symbol, Symbol] | None = None,
        history: tuple[Model, ...] = (),
    ) -> None:
        self._vectors = VectorNetwork(statements)
        self._own, self._history = dict(own or {}), history
        self._in_residuals = False

    @property
    def statements(self) -> tuple[t.Node, ...]:
        return self._vectors.source

    @property
    def network(self) -> Any:
        raise UndecidedError("This works for models of single numbers, and this one has vectors.")

    @cached_property
    def standard(self) -> Any:
        return Standard(self._vectors)

    @cached_property
    def conjugacy(self) -> Conjugacy:
        from symbayes.multivariate.inference.conjugacy import conjugacy

        return conjugacy(self._questions().solver_with(()), self._presenter.writer)

    @cached_property
    def exponential_family(self) -> ExponentialFamily | None:
        solver, data = self._questions().solver_with(()), self.standard.observation
        unknowns = [variable.symbol for variable in self._vectors.unknowns]
        values = solver.values(frozenset())
        return exponential_family(
            data.member, data.name, unknowns, solver.names, values, self._presenter
        )

    def read(self, question: str | Basic) -> t.Node:
        if not isinstance(question, str):
            return Translator(self._own).formula(question)
        names = {name.removesuffix("^2") for name in self._vectors.spelling.mentioned}
        return read_question(Source(question, "question"), names - {"I"})

    def evaluate(self, question: t.Node) -> Any:
        return self.solved(question)[1]

    def solved(self, question: t.Node) -> tuple[Asked, Any]:
        """The question as it was read, and its answer."""
        asked, result = self._questions().result(question)
        return asked, self._answer(asked, result)

    def in_residuals(self) -> "VectorModel":
        """The same model, whose sums of squares are of residuals and so keep a float's digits."""
        model = VectorModel(self.statements, self._own)
        model._in_residuals = True
        return model

    def at_sizes(self, counts: Sequence[float]) -> tuple[Expr, list["VectorModel"]]:
        """The symbol of the data's size, and the model with data like its own at each size."""
        sizes = self._vectors.sizes
        given = sum(size.xreplace(self._vectors.given) for size in sizes) or S.One
        if given.free_symbols:
            raise ModelError(f"To vary the size of the data, give data, or a value to {given}.")
        models = [VectorModel(self.statements, self._own) for _ in counts]
        for model, count in zip(models, counts, strict=True):
            model._vectors = VectorNetwork(self.statements, Rational(repr(count)) / given)
        return sizes[0] if len(sizes) == 1 and sizes[0].is_Symbol else Symbol("n"), models

    def handed(self, question: t.Node) -> Any:
        """The answer of the scalar engine."""
        return Handed(Asked(question, self._questions().solver_with), self._presenter).answer()

    def statement(self, question: str) -> t.Node:
        from symbayes.explain.chains import stated_answer

        node = self.read(question)
        answer = self.evaluate(node)
        if isinstance(answer, Distribution | JointDistribution):
            return answer._written
        if getattr(answer, "is_Matrix", False):
            from symbayes.multivariate.explain.steps import stated_matrix

            return stated_matrix(node.unplaced(), answer, self.writer)
        return stated_answer(node.unplaced(), answer, self.writer)

    def derive(self, *questions: str | t.Node) -> Derivation:
        from symbayes.multivariate.explain.report import Explainer, explain_stages

        nodes = [q if isinstance(q, t.Node) else self.read(q) for q in questions]
        if (
            not nodes
            and self._history
            and not any(map(self._vectors.has_value, self._vectors.data))
        ):
            stages = explain_stages([stage.derive() for stage in self._history])
            return Derivation(*stages, self.prior, self.writer, model=self)
        explainer = Explainer(self._questions())
        results = [
            self._answer(*explainer.explain(node)) for node in nodes or [self.standard.posterior]
        ]
        result = results[0] if len(results) == 1 else tuple(results)
        return Derivation(*explainer.report(), result, self.writer, model=self, questions=nodes)

    def analysis(self) -> Derivation:
        from symbayes.multivariate.explain.report import Explainer

        explainer = Explainer(self._questions())
        posterior = explainer.analyse(self.standard)
        result = posterior and self._answer(*posterior)
        return Derivation(*explainer.report(), result, self.writer, model=self)

    def given(self, values: Mapping[Any, Any] | None = None, /, **named: Any) -> Model:
        entries = {key: _as_matrix(value) for key, value in {**(values or {}), **named}.items()}
        return super().given(entries)

    def update(self, values: Mapping[Any, Any] | None = None, /, **named: Any) -> Model:
        stage = self._stage({**(values or {}), **named})
        assert isinstance(stage, VectorModel)
        return Model(restarted(stage._vectors), stage._own, (*self._history, stage))

    def lambdify(self, *questions: str) -> Any:
        """A function of the model's symbols, by keyword, that answers anew at each call."""
        nodes = list(map(self.read, questions))

        def function(**values: Any) -> Any:
            model = self.given(values)
            answers = tuple(_as_numbers(model.evaluate(node)) for node in nodes)
            return answers[0] if len(answers) == 1 else answers

        return function

    def _known(self, key: Any) -> Any:
        is_size = isinstance(key, str) and Symbol(key) in {
            s for m in self._vectors.layout.matrices.values() for s in m.shape
        }
        return key if is_size or key in self._vectors.spelling.lengths else super()._known(key)

    def _questions(self) -> Questions:
        return Questions(self._vectors, self._presenter, self._in_residuals)

    def _answer(self, asked: Asked, result: Result) -> Any:
        if isinstance(result, LawOf):
            return VectorDistribution(self, asked, result)
        if isinstance(result, Joint):
            return VectorJointDistribution(self, asked, result)
        return self._questions().value(result)

    @cached_property
    def _presenter(self) -> Presenter:
        """The prior's symbols come first, then those of the data, and then the unknowns."""
        network = self._vectors
        order: dict[str, int] = {}
        for variable in (*network.unknowns, *network.data):
            named = network.layout.named.get(variable.name)
            nodes = named.arguments if named else (variable.place,)
            lists = network.spelling.lists
            nodes = (
                *nodes,
                *(lists[x.name] for x in nodes if isinstance(x, t.Name) and x.name in lists),
            )
            names = [p.name for node in nodes for p in node.walk() if isinstance(p, t.Name)]
            names += [str(variable.sample.size)] if variable.sample else []
            names += [variable.name] * (variable in network.data)
            for name in names:
                if not {name, f"{name}^2"} & {v.name for v in network.unknowns}:
                    order.setdefault(name, len(order))
        typed = (part for statement in network.source for part in statement.walk())
        decimals = any(isinstance(p, t.Number | t.Numbers) and "." in p.text for p in typed)
        return Presenter(MatrixWriter(order, {}, decimals), self._own)


def _as_matrix(value: Any) -> Any:
    """Long data are kept as floats, not read entry by entry."""
    is_typed = isinstance(value, list | tuple)
    is_list = is_typed or (getattr(value, "ndim", 0) > 0 and hasattr(value, "__len__"))
    is_long = is_list and len(value) > arrays.TALL
    if not is_long or (is_typed and any(isinstance(x, Basic | str) for x in value)):
        return value
    return arrays.from_floats(value)


def _as_numbers(answer: Any) -> Any:
    if isinstance(answer, Distribution | JointDistribution):
        return answer.numeric()  # type: ignore[union-attr]
    return as_floats(answer)
