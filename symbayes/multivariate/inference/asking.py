"""Takes a question apart, and reads the quantities that it is about."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import filterfalse
from typing import Any

from sympy import Dummy, Expr, MatrixSymbol, Symbol

from symbayes.errors import ModelError, UndecidedError, did_you_mean
from symbayes.inference import editing
from symbayes.inference.network import is_future
from symbayes.inference.scope import is_list
from symbayes.inference.spellings import statistic_names
from symbayes.inference.statements import STATISTICS
from symbayes.multivariate.algebra import matrices as a
from symbayes.multivariate.arrays import explicit
from symbayes.multivariate.declaring.network import VectorNetwork
from symbayes.multivariate.declaring.reading import Reader, read_array
from symbayes.multivariate.declaring.spelling import is_array
from symbayes.multivariate.declaring.variable import Variable
from symbayes.multivariate.inference.elimination import Seen, Solver
from symbayes.multivariate.values import Values
from symbayes.notation import tree as t
from symbayes.notation.composing import given, product, written_name
from symbayes.notation.meaning import as_typed
from symbayes.notation.printer import shortened
from symbayes.notation.tokens import is_question

KEYWORDS = ("loss", "level", "seed", "size")
_IN_A_LOSS = ("d", "quadratic", "absolute", "all_or_nothing")


class QuestionReader(Reader):
    """With `answer`, a question may stand in a formula; `answers` then holds those that did."""

    def __init__(self, solver: Solver, answer: Callable[[t.Node], Any] | None = None) -> None:
        self.network, self.names, self.answer = solver.network, solver.names, answer
        super().__init__(
            self.network.scope, self.network.layout.matrices, self.network.reader.count
        )
        self.answers: dict[Expr, Expr] = {}

    def name(self, node: t.Name) -> Expr:
        network, name = self.network, node.name
        if (variable := network.variables.get(name)) is not None:
            if variable.sample:
                message = f"{name} is a whole sample. A fresh item is {name}_new."
                raise ModelError(message, node.span)
            if variable.space == "labels":
                return Symbol(name)
            is_single = not variable.scalar and self.count(variable.symbol.rows) == 1
            return a.entry(variable.symbol, 0) if is_single else variable.symbol
        is_stranger = len(name) > 2 and name not in (*network.names.taken, *_IN_A_LOSS)
        if is_stranger and (hint := did_you_mean(name, network.variables)):
            raise ModelError(f"{name} is not in the model.{hint}", node.span)
        return super().name(node)

    def index(self, node: t.Index) -> Expr:
        variable = self.network.variables.get(getattr(node.base, "name", ""))
        if variable and (variable.sample or variable.space in ("scalar", "labels")):
            advice = (
                f"A fresh item is {variable.name}_new." if variable.sample else "It is one number."
            )
            raise ModelError(
                f"I cannot pick {as_typed(node)} out of {variable.name}. {advice}", node.span
            )
        return super().index(node)

    def call(self, node: t.Call) -> Expr:
        if not is_question(node):
            return self._statistic(node) or super().call(node)
        if self.answer is None:
            message = "In a model of vectors, a question cannot be about another question."
            raise UndecidedError(message, node.span)
        value = self.answer(node)
        if not isinstance(value, Expr):
            raise ModelError(f"{as_typed(node)} cannot stand in a formula.", node.span)
        if a.is_matrix(value):
            return self._named(value)
        self.answers[hole := Dummy()] = value
        return hole

    def _statistic(self, node: t.Call) -> Expr | None:
        """`mean(y)` of a sample."""
        variable = (
            self.network.variables.get(getattr(node.arguments[0], "name", ""))
            if node.arguments
            else None
        )
        return variable.sample.statistics.get(node.name) if variable and variable.sample else None

    def _value(self, node: t.Node) -> Expr:
        if (picked := _as_entry(node)) is not None and a.is_matrix(self(picked.base)):
            return super().index(picked)
        if is_array(node) and not (
            isinstance(node, t.Group) and isinstance(node.items[0], t.Sum) and len(node.items) == 1
        ):
            return self._named(
                explicit(read_array(node, self.scalars, self.network.spelling.lists))
            )
        return super()._value(node)

    def _named(self, matrix: Any) -> Expr:
        if known := [name for name, value in self.names.definitions.items() if value == matrix]:
            return known[0]
        symbol = MatrixSymbol(
            self.names.fresh(*"cwv" if matrix.cols == 1 else "CAB"), *matrix.shape
        )
        self.names.definitions[symbol] = matrix
        return symbol


class Asked:
    """`name(targets | conditions, extras)`. A law has the name ``.

    Values that the question states give it a `solver` of its own, which `solver_with` finds.
    """

    def __init__(self, node: t.Node, solver_with: Callable[[tuple[t.Node, ...]], Solver]) -> None:
        self.node, base = node, solver_with(()).network
        self.name, targets, conditions, self.extras = _parts(node)
        if t.Name("data") in conditions and "data" not in base.variables:
            others = (x for x in conditions if x != t.Name("data"))
            conditions = (*others, *(written_name(variable.name) for variable in base.data))
        fixed = {
            x: left for x in targets if (left := _fixed(x, base)) and _is_a_value(x, self.name)
        }
        stated = {x: left for x in conditions if (left := _fixed(x, base))}
        self.solver = solver_with((*stated, *fixed))
        self.network, self.reader = self.solver.network, QuestionReader(self.solver)
        self.targets, self.conditions = tuple(fixed.get(x, x) for x in targets), conditions
        self.is_at_a_value = len(fixed) == len(targets)
        known = [stated.get(x, x) for x in conditions]
        self.events: list[t.Node] = [x for x in known if isinstance(x, t.Relation | t.Logic)]
        self.seen: Seen = frozenset(
            v for x in known if x not in self.events and (v := self._seen(x))
        )
        for condition in (x for x in known if isinstance(x, t.Name)):
            self._require_a_use(condition, base)
        self._draws: dict[str, t.Node] = {}

    def _require_a_use(self, node: t.Name, base: VectorNetwork) -> None:
        """What stands after the bar must not be passed over."""
        name, layout = node.name, self.network.layout
        for variable in (v for v in base.variables.values() if v.sample):
            own = {symbol.name for symbol in variable.symbols} | {*statistic_names({variable.name})}
            is_own = name != variable.name and name in own
            values = (value for _, sample, value in layout.statistics if sample == variable.name)
            if is_own or (variable not in self.seen and any(name in t.names_in(x) for x in values)):
                advice = f"Condition on {variable.name}, or give a value to mean({variable.name})."
                raise ModelError(f"{name} is a statistic of {variable.name}. {advice}", node.span)
        uses = [x for named in layout.named.values() for x in named.arguments]
        known = {*base.names.taken, *base.variables, *t.names_in(t.Clauses(tuple(uses)))}
        known |= {n for x in self.network.spelling.lists.values() for n in t.names_in(x)}
        if known.isdisjoint((name, f"{name}^2")):
            raise ModelError(
                f"The model has no use for {name}.{did_you_mean(name, known)}", node.span
            )

    def _seen(self, node: t.Node) -> Variable | None:
        inner = (
            node.arguments[0] if isinstance(node, t.Call) and node.name in ("mean", "sum") else node
        )
        if (variable := self.whole(inner)) is not None:
            is_sufficient = inner is node or (variable.sample and variable.space != "real")
            if is_sufficient or (variable.sample and not self._spread_is_unknown(variable)):
                return variable
        elif (
            isinstance(node, t.Name | t.Power)
            and t.names_in(node)
            <= self.network.names.taken - self.network.spelling.definitions.keys()
        ):
            return None
        if isinstance(node, t.Name) and node.name not in self.network.names.taken:
            variables = self.network.variables
            hint = (
                did_you_mean(node.name, variables) or f" Its variables are {', '.join(variables)}."
            )
            raise ModelError(f"{node.name} is not in the model.{hint}", node.span)
        message = f"In a model of vectors, I condition on whole variables, not on {as_typed(node)}."
        raise UndecidedError(message, node.span)

    def _spread_is_unknown(self, variable: Variable) -> bool:
        assert variable.member is not None
        symbols = [v.symbol for v in self.network.variables.values()]
        return self.solver.names.depends(variable.member.parameters[-1], symbols)

    def whole(self, node: t.Node) -> Variable | None:
        """The variable that a name stands for, as `sigma` and `sigma^2` both do for a variance."""
        variables = self.network.variables
        match node:
            case t.Name(name):
                return variables.get(name) or variables.get(f"{name}^2")
            case t.Power(t.Name(name), t.TWO):
                return variables.get(f"{name}^2") or (
                    variables.get(name) if name in variables and variables[name].scalar else None
                )
        return None

    def exactly(self, node: t.Node) -> Variable | None:
        variable = self.whole(node)
        return variable if variable and written_name(variable.name) == node else None

    def plain(self, node: t.Node) -> t.Node:
        """A sample that is not seen, or its item `y[i]`, is asked about as a fresh draw."""

        def drawn(part: t.Node) -> t.Node:
            name = (
                part.base
                if isinstance(part, t.Index) and isinstance(part.indices[0], t.Name)
                else part
            )
            variable = self.exactly(name)
            if variable and variable.sample and variable not in self.seen:
                return self._draw(f"{variable.name}_new", part)
            if variable and is_future(variable.name) and name is part:
                return self._draw(variable.name, part)
            return (
                part
                if isinstance(part, t.Index | t.Call)
                and not is_question(part)
                and self._is_of_sample(part)
                else part.map(drawn)
            )

        return drawn(self.network.spelling.plain(node))

    def _draw(self, name: str, typed: t.Node) -> t.Node:
        if (other := self._draws.setdefault(name, typed)) != typed:
            items = f"{as_typed(other)} and {as_typed(typed)}"
            raise UndecidedError(f"In a model of vectors I ask about one item, not {items}.")
        return t.Name(name).at(typed.span)

    def _is_of_sample(self, node: t.Node) -> bool:
        return any(v.sample for name in t.names_in(node) if (v := self.network.variables.get(name)))

    @cached_property
    def quantities(self) -> list[Any]:
        """Each target as a formula, or as a SymPy condition."""
        return [self.read(node) for node in self.targets]

    def read(self, node: t.Node) -> Any:
        node = self.plain(node)
        return (
            self.reader.condition(node)
            if isinstance(node, t.Relation | t.Logic)
            else self.reader(node)
        )

    def random(self, *formulas: Any) -> list[Variable]:
        """The variables in the formulas that are not seen."""
        symbols = self.solver.names.symbols(*formulas)
        hidden = (v for v in self.network.variables.values() if v not in self.seen)
        return [v for v in hidden if {*v.symbols, Symbol(v.name)} & symbols]

    @property
    def values(self) -> Values:
        return self.solver.values(self.seen)

    def about(self, target: t.Node) -> t.Node:
        """`target | conditions`."""
        return given(target, self.conditions).unplaced()


def _as_entry(node: t.Node) -> t.Index | None:
    """`E(beta | y)[1]` and `(X*beta)[1]` reach us as products with a list."""
    if not (isinstance(node, t.Product) and (span := node.factors[-1].span)):
        return None
    last = node.factors[-1]
    if not (is_list(last) and span.source.text[span.start - 1 : span.start + 1] == ")["):
        return None
    indices = shortened(last).items if isinstance(last, t.Numbers) else tuple(last.children())
    return t.Index(product(node.factors[:-1]), indices).at(node.span)


Nodes = tuple[t.Node, ...]


def _parts(node: t.Node) -> tuple[str, Nodes, Nodes, Nodes]:
    """The name, the targets, the conditions and the extras."""
    is_call = isinstance(node, t.Call) and is_question(node)
    name, arguments = node.values() if is_call else ("", t.clauses(node))
    if not arguments:
        raise ModelError(f"{name}() asks about nothing.", node.span)
    if isinstance(first := arguments[0], t.Given):
        rest = (*first.conditions, *arguments[1:])
        return (
            name,
            first.targets,
            tuple(filterfalse(_is_extra, rest)),
            tuple(filter(_is_extra, rest)),
        )
    count = len(arguments) if name in ("p", "P", "") else 1 + (name in ("BF", "Cov", "Corr"))
    return name, arguments[:count], (), arguments[count:]


def _fixed(node: t.Node, network: VectorNetwork) -> t.Node | None:
    """The whole variable, statistic or constant that the node gives a value."""
    match node:
        case t.Relation((left, right), ("=",)) if t.names_in(right).isdisjoint(network.variables):
            is_square = isinstance(left, t.Power) and isinstance(left.base, t.Name)
            is_name = isinstance(left, t.Name) and left.name not in network.spelling.definitions
            is_statistic = isinstance(left, t.Call) and left.name in STATISTICS
            return left if is_square or is_name or is_statistic else None
    return None


def _is_a_value(target: t.Node, question: str) -> bool:
    """`P(y = 2)` is left to be an event, but `P(y = [1, 2])` and `p(y = 2)` are densities."""
    return question == "p" or (question == "P" and is_array(target.children()[1]))


def _is_extra(node: t.Node) -> bool:
    """A level, or a keyword such as `loss=`."""
    match node:
        case t.Relation((t.Name(key), _), ("=",)) | t.Keyword(key, _):
            return key in KEYWORDS
    return not t.names_in(node)


def solvers(network: VectorNetwork, in_residuals: bool) -> Callable[[Sequence[t.Node]], Solver]:
    """Finds the solver of the model with some more values, and keeps it."""
    found: dict[tuple[t.Node, ...], Solver] = {(): Solver(network, in_residuals)}

    def solver_with(values: Sequence[t.Node]) -> Solver:
        if (key := tuple(values)) not in found:
            other = VectorNetwork(editing.replaced(network.source, key), network.weight)
            found[key] = Solver(other, in_residuals)
        return found[key]

    return solver_with
