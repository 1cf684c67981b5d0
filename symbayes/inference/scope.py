"""What the names in a model stand for."""

from sympy import Expr, S, Symbol

from symbayes import limits, special
from symbayes.algebra import rational
from symbayes.algebra.facts import Facts
from symbayes.algebra.separation import sum_over
from symbayes.errors import ModelError
from symbayes.inference.spellings import names, statistic_names
from symbayes.inference.statements import STATISTICS, Statements
from symbayes.notation import tree as t
from symbayes.notation.meaning import CONSTANTS, Meaning, as_typed
from symbayes.special import power

_EXTREMES = {"prod": special.SampleProduct, "max": special.SampleMax, "min": special.SampleMin}


def is_list(node: t.Node) -> bool:
    return isinstance(node, t.Numbers | t.Value) or (
        isinstance(node, t.Group) and node.brackets in ("[]", "()")
    )


def part_of_a_sample(node: t.Node) -> ModelError:
    advice = "Write its items out, or declare it as a sample of its own."
    return ModelError(f"{as_typed(node)} is about a part of a sample. {advice}", node.span)


class Scope(Meaning):
    """One symbol for each name. A name that is defined by a formula stands for that formula."""

    def __init__(self, statements: Statements) -> None:
        self.statements = statements
        self.declared = statements.declarations
        self.definitions = {
            name: assignment
            for name, assignment in statements.assignments.items()
            if name not in self.declared and self._has_symbols(assignment.right)
        }
        self.items: dict[str, tuple[Symbol, Expr]] = {}
        """The index and the size of each sample and covariate."""
        self.places: dict[str, t.Node] = {}
        """Where each name is first used."""
        self.extents: dict[tuple[Expr, Expr], t.Node] = {}
        """Each sample size, with a last index that is written for it, as in `y[1..10]`."""
        self._is_in_statistic = False
        self._defining: list[str] = []
        self._meanings: dict[str, Expr] = {}
        for declaration in self.declared.values():
            if declaration.index is not None and declaration.size is not None:
                self._note_items(declaration.name, declaration.index, self(declaration.size))

    def _has_symbols(self, node: t.Node) -> bool:
        return not is_list(node) and not all(map(self.is_constant, t.names_in(node)))

    def is_constant(self, name: str) -> bool:
        return (
            name in CONSTANTS
            and name not in self.declared
            and name not in self.statements.assignments
        )

    def known_names(self) -> set[str]:
        """Every name that the model uses, declares or gives a value."""
        return {*self.places, *self.declared, *self.statements.assignments}

    def statistic_aliases(self) -> dict[str, t.Node]:
        """What `ybar` stands for, and `s` after `sum(y) = s` or `var(y) = s^2`."""
        taken = {*self.declared, *self.statements.assignments}
        parameters = names(
            *(d.right for d in self.declared.values()),
            *(d.size for d in self.declared.values() if d.size),
        )
        usual = statistic_names(self.items).items()
        aliases = {name: statistic for name, statistic in usual if name not in taken}
        for left, right, _ in self.statements.statistics:
            match right:
                case t.Name(name):
                    aliases[name] = left
                case t.Power(t.Name(name), t.TWO):
                    aliases[name] = t.Call("sqrt", (left,))
                case t.Product((t.Name("n") as size, t.Name(name))):
                    aliases[name] = t.Fraction(left, size)
        return {name: node for name, node in aliases.items() if name not in parameters}

    def _note_items(self, name: str, index: str, size: Expr) -> None:
        self.items[name] = Symbol(index), size
        waiting = [self.declared[name].right, *self.declared[name].clauses]
        for node in (part for root in waiting for part in root.walk()):
            match node:
                case t.Index(t.Name(other), (t.Name(letter),)) if letter == index:
                    if other in self.definitions and other not in self.items:
                        waiting.append(self.definitions[other].right)
                    if other not in self.declared:
                        self.items.setdefault(other, (Symbol(index), size))

    def _value(self, node: t.Node) -> Expr:
        if isinstance(node, t.Big) and node.operator != "int":
            return self._statistic(node.operator, node.body, node)
        return super()._value(node)

    def name(self, node: t.Name) -> Expr:
        name = node.name
        if self.is_constant(name):
            return CONSTANTS[name]
        self.places.setdefault(name, node)
        if f"{name}^2" in self.declared:
            return power(Symbol(f"{name}^2"), S.Half)
        if f"{name}^2" in self.definitions:
            return power(self._defined(f"{name}^2", node), S.Half)
        if name in self.definitions:
            return self._defined(name, node)
        if name in self.items:
            return special.item(name, self.items[name][0])
        return Symbol(name)

    def meaning_of(self, name: str) -> Expr:
        return self._defined(name, self.definitions[name].left)

    def _defined(self, name: str, node: t.Node) -> Expr:
        if name in self._defining:
            raise ModelError(f"{name} is defined in terms of itself.", node.span)
        if len(self._defining) > limits.NESTING:
            raise ModelError(f"Definitions may be nested {limits.NESTING} deep at most.", node.span)
        if name not in self._meanings:
            self._defining.append(name)
            try:
                value = self(self.definitions[name].right)
            finally:
                self._defining.pop()
            if rational.size(value) > limits.TOKENS // 10:
                raise ModelError(f"Written out, the definition of {name} is too long.", node.span)
            self._meanings[name] = value
        return self._meanings[name]

    def index(self, node: t.Index) -> Expr:
        match node:
            case t.Index(t.Name(name) as base, (t.Range(low, high),)) if name in self.items:
                self._require_whole(self.items[name][1], low, high, node)
                return self.name(base)
            case t.Index(t.Name(name) as base, (t.Name(letter),)) if name in self.items:
                index, size = self.items[name]
                runs = self._is_in_statistic and Symbol(letter) not in size.free_symbols
                if letter != index.name and not runs:
                    ways = f"{name}[{index}] for any item, or {name}[1] for one"
                    message = f"I cannot tell which item {as_typed(node)} is. Write {ways}."
                    raise ModelError(message, node.span)
                return self.name(base)
            case t.Index(t.Name(name), (t.Name(index),)):
                message = f"{as_typed(node)} has an index, but no sample runs over {index}."
                raise ModelError(message, node.span)
        return super().index(node)

    def call(self, node: t.Call) -> Expr:
        if node.name in STATISTICS and len(node.arguments) == 1:
            return self._statistic(node.name, node.arguments[0], node)
        return super().call(node)

    def _require_whole(self, size: Expr, low: t.Node, high: t.Node, node: t.Node) -> None:
        """The values settle later whether `high` is the size."""
        if low != t.ONE:
            raise part_of_a_sample(node)
        self.extents[size, self(high)] = node

    def _statistic(self, word: str, argument: t.Node, node: t.Node) -> Expr:
        before, self._is_in_statistic = self._is_in_statistic, True
        try:
            body = self(argument)
        finally:
            self._is_in_statistic = before
        parts = map(special.split_item, body.free_symbols)
        ranges = {self.items[name] for name, at in parts if name in self.items and at.isalpha()}
        if len(ranges) != 1:
            problem = "mixes samples" if ranges else "is of no sample; declare one as y[i] ~ ..."
            hint = " The variance of a random quantity is Var." * (word == "var")
            raise ModelError(f"{as_typed(node)} {problem}.{hint}", node.span)
        index, size = ranges.pop()
        if isinstance(node, t.Big) and node.low and node.high:
            self._require_whole(size, node.low, node.high, node)
        if word in _EXTREMES:
            return _EXTREMES[word](body, index, size)
        total = sum_over(body, index, size, Facts(), expand=body.has(special.Statistic))
        if word in ("sum", "mean"):
            return total if word == "sum" else total / size
        variance = (sum_over(body**2, index, size, Facts()) - total**2 / size) / (size - 1)
        return variance if word == "var" else power(variance, S.Half)
