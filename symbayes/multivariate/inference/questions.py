"""Answers questions about vectors and matrices, and hands those about numbers on."""

from typing import Any, NamedTuple

from sympy import Float, ImmutableMatrix, S

from symbayes.algebra.tidy import simplified
from symbayes.api.presenter import Presenter
from symbayes.errors import ModelError, SymbayesError, UndecidedError
from symbayes.multivariate.algebra import matrices as a
from symbayes.multivariate.declaring.network import VectorNetwork
from symbayes.multivariate.declaring.spelling import INVERTED
from symbayes.multivariate.inference import moments
from symbayes.multivariate.inference.asking import Asked, QuestionReader, solvers
from symbayes.multivariate.inference.densities import Height, height
from symbayes.multivariate.inference.elimination import Marginal, Seen
from symbayes.multivariate.inference.handing import Handed
from symbayes.multivariate.inference.moments import NOUNS, LawOf, Summary
from symbayes.multivariate.inference.pieces import MOST_ENTRIES, NoScalars
from symbayes.multivariate.writing import TRANSPOSED
from symbayes.notation import tree as t
from symbayes.notation.meaning import as_typed
from symbayes.notation.tokens import is_question

_OF_ONE_LAW = ("median", "quantile", "iqr", "interval", "hpd", "odds", "estimate", "laplace")


class Joint(NamedTuple):
    """Each law with what it is given: the data, and the variables of those before it."""

    links: tuple[tuple[Marginal, Seen], ...]

    @property
    def marginals(self) -> list[Marginal]:
        return [marginal for marginal, _ in self.links]


class Compound(NamedTuple):
    """A formula in other questions."""

    formula: t.Node
    value: Any


Result = LawOf | Joint | Summary | Height | Handed | Compound


class Questions:
    """Serves one question, or those of one derivation, which then share their names."""

    def __init__(
        self, network: VectorNetwork, presenter: Presenter, in_residuals: bool = False
    ) -> None:
        self.presenter, self.solver_with = presenter, solvers(network, in_residuals)

    def result(self, node: t.Node) -> tuple[Asked, Result]:
        try:
            asked = Asked(node, self.solver_with)
            return asked, self._result(asked)
        except SymbayesError as error:
            raise type(error)(error.message, error.span or node.span) from None

    def value(self, result: Result) -> Any:
        """What the user gets; None for the law of a vector."""
        if isinstance(result, Handed):
            return result.answer()
        if isinstance(result, LawOf | Joint):
            return None
        return (self.presenter.public if a.is_matrix(result.value) else self.presenter.answer)(
            result.value
        )

    def _result(self, asked: Asked) -> Result:
        first = asked.targets[0]
        if asked.name in ("p", "P"):
            return self._density(asked)
        if asked.name == "BF":
            return self._compound(_as_odds_ratio(asked), asked)
        if asked.name not in ("", *NOUNS, *_OF_ONE_LAW):
            raise UndecidedError(f"I answer {asked.name}(...) in models of single numbers only.")
        if not asked.name and isinstance(first, t.Relation | t.Logic):
            raise ModelError(f"To ask for a probability, write P({as_typed(asked.node)}).")
        if not asked.name and len(asked.targets) > 1:
            return _joint(asked)
        is_bare = not (asked.name or isinstance(asked.node, t.Given))
        if is_bare and (any(map(is_question, first.walk())) or not asked.random(*asked.quantities)):
            return self._compound(first, asked)
        quantity = asked.quantities[0]
        is_label = quantity.is_Symbol and [v.space for v in asked.random(quantity)] == ["labels"]
        if getattr(quantity, "is_Matrix", False) or (is_label and not (asked.name or asked.events)):
            if asked.name and (entries := self._entry_by_entry(asked)):
                return entries
            law = moments.law_of_target(asked)
            return moments.summary(law, asked) if asked.name else law
        return self._of_numbers(asked)

    def _entry_by_entry(self, asked: Asked) -> Compound | None:
        """A mean or a spread of a short vector that has no law of its own."""
        vector, target = asked.quantities[0], asked.targets[0].unplaced()
        size, variables = asked.values(vector.rows), asked.random(vector)
        is_alone = len(variables) == 1 and not (asked.events or variables[0].scalar)
        if not variables or (is_alone and asked.solver.has_marginal(variables[0], asked.seen)):
            return None
        is_short = vector.cols == 1 and size.is_Integer and size <= MOST_ENTRIES
        if not is_short or asked.name not in ("E", "sd", "Var") or asked.extras:
            return None
        entries = [t.Index(target, (t.Number(str(at + 1)),)) for at in range(size)]

        def question(name: str, *targets: t.Node) -> t.Node:
            conditions = tuple(node.unplaced() for node in asked.conditions)
            return t.Call(name, (t.Given(targets, conditions),) if conditions else targets)

        rows: list[t.Node]
        if asked.name == "Var":
            places = [sorted({i, j}) for i in range(size) for j in range(size)]
            cells = [question(("Var", "Cov")[len(p) - 1], *(entries[k] for k in p)) for p in places]
            rows = [t.Group("[]", tuple(cells[at : at + size])) for at in range(0, size**2, size)]
        else:
            cells = rows = [question(asked.name, entry) for entry in entries]
        values = {cell: self.value(self.result(cell)[1]) for cell in dict.fromkeys(cells)}
        matrix = ImmutableMatrix(size, len(cells) // size, [values[cell] for cell in cells])
        return Compound(t.Group("[]", tuple(rows)), matrix)

    def _of_numbers(self, asked: Asked) -> Handed | Summary:
        try:
            return Handed(asked, self.presenter)
        except NoScalars as error:
            if (summary := moments.linear_summary(asked)) is None:
                raise UndecidedError(error.message) from None
            return summary

    def _density(self, asked: Asked) -> Result:
        variables = [v for node in asked.targets if (v := asked.exactly(node))]
        is_whole = len(variables) == len(asked.targets) and not asked.events
        if not is_whole or (asked.name == "P" and not asked.is_at_a_value):
            return moments.chance_of_label(asked) or self._of_numbers(asked)
        if asked.name == "P" and any(v.space not in ("counts", "labels") for v in variables):
            return Compound(t.ZERO, S.Zero)
        first, *others = variables
        is_number = first.space in ("scalar", "labels") and not (first.sample or others)
        if is_number and not asked.network.has_value(first):
            return self._of_numbers(asked)
        return height(variables, asked)

    def _compound(self, node: t.Node, asked: Asked) -> Compound:
        reader = QuestionReader(asked.solver, lambda part: self.value(self.result(part)[1]))
        formula, network = reader(_outside_questions(node, asked)), asked.network
        known = frozenset(filter(network.has_value, network.data))
        if strays := [variable for variable in asked.random(formula) if variable not in known]:
            raise ModelError(f"{strays[0].name} is unknown, so here it must be inside a question.")
        value = asked.solver.values(known)(formula).xreplace(reader.answers)
        if not a.is_matrix(value) and value.is_number:
            value = value.evalf(15) if value.has(Float) else simplified(value, network.facts)
        return Compound(node, value)


def _joint(asked: Asked) -> Joint:
    wanted = {v for node in asked.targets if (v := asked.exactly(asked.plain(node)))} - asked.seen
    if len(wanted) < len(asked.targets) or asked.events:
        raise UndecidedError(
            "In a model of vectors, a joint law is of whole variables that are not seen."
        )
    links = asked.solver.links(wanted, asked.seen)
    return Joint(tuple((asked.solver.marginal(x, known), known) for x, known in links))


def _as_odds_ratio(asked: Asked) -> t.Node:
    """A Bayes factor is the posterior odds over the prior odds."""
    events = [x for x in asked.targets if isinstance(x, t.Logic | t.Relation)]
    is_point = any(isinstance(x, t.Relation) and "=" in x.signs for x in events)
    if len(events) != 2 or is_point or not asked.seen:
        raise ModelError("Write a Bayes factor as BF(theta[1] > 0.5, theta[1] <= 0.5 | y).")
    data = {variable.name for variable in asked.network.data}

    def odds(*conditions: t.Node) -> t.Node:
        return t.Fraction(*(t.question("P", event, *conditions) for event in events))

    before = (x for x in asked.conditions if data.isdisjoint(t.names_in(x)))
    return t.Fraction(odds(*asked.conditions), odds(*before))


def _outside_questions(node: t.Node, asked: Asked) -> t.Node:
    """Definitions are put in around the questions of a formula; each of those does its own."""
    if is_question(node) or node == TRANSPOSED:
        return node
    if not any(map(is_question, node.walk())):
        return asked.network.spelling.plain(node)
    node = node.map(lambda part: _outside_questions(part, asked))
    exponent = {"inv": INVERTED, "transpose": TRANSPOSED}.get(getattr(node, "name", ""))
    return t.Power(node.children()[0], exponent).at(node.span) if exponent else node
