"""Sorts a model's statements into declarations, values, statistics and bounds."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from symbayes.errors import ModelError
from symbayes.inference.spellings import (
    INDEX_LETTERS,
    as_sample,
    declares,
    joined,
    names,
    respelled,
)
from symbayes.notation import tree as t
from symbayes.notation.meaning import CONSTANTS, as_typed

STATISTICS = ("sum", "prod", "mean", "var", "sd", "max", "min")


class Declaration(NamedTuple):
    """`target | stated ~ right, clauses`, or the same with `p(...) =` or `p(...) propto`."""

    name: str
    index: str | None  # type: ignore[assignment]
    size: t.Node | None
    stated: tuple[t.Node, ...]
    sign: str
    right: t.Node
    clauses: tuple[t.Node, ...]
    target: t.Node
    partners: tuple[str, ...] = ()
    """The variables that share one density, if there are several."""


class Assignment(NamedTuple):
    left: t.Node
    right: t.Node
    statement: t.Node


class Statements:
    """The statements of a model by their kind. Their order does not matter."""

    def __init__(self, statements: Sequence[t.Node], joins_items: bool = True) -> None:
        """Unless `joins_items`, `y[2] = 0` may stand without `y[1]`, as in a part of a model."""
        self.declarations: dict[str, Declaration] = {}
        self.assignments: dict[str, Assignment] = {}
        self.statistics: list[Assignment] = []
        self.bounds: list[t.Node] = []
        self.sizes: dict[str, t.Node] = {}
        self._items: dict[str, dict[str, Assignment]] = {}
        for statement in respelled(statements):
            self._sort(t.clauses(statement))
        self._settle_sizes()
        for name, items in self._items.items():
            if joins_items:
                self._join_items(name, items)
            else:
                self.assignments |= {f"{name}[{at}]": item for at, item in items.items()}

    def _sort(self, parts: tuple[t.Node, ...]) -> None:
        """A declaration takes the clauses after it, up to the next declaration."""
        starts = [at for at, part in enumerate(parts) if declares(part)]
        for relation in joined(parts[: starts[0]] if starts else parts, "[]"):
            self._sort_relation(relation)
        for start, end in zip(starts, (*starts[1:], None), strict=False):
            self._declare(parts[start], parts[start + 1 : end])

    def _declare(self, head: t.Node, rest: tuple[t.Node, ...]) -> None:
        assert isinstance(head, t.Relation)
        if len(head.signs) > 1:
            raise ModelError("Write one relation in each statement.", head.span)
        (left, right), sign = head.operands, head.signs[0].replace("iid", "~")
        if isinstance(left, t.Call) and sign != "~":
            left = left.arguments[0] if len(left.arguments) == 1 else t.Clauses(left.arguments)
        targets, stated = left.values() if isinstance(left, t.Given) else (t.clauses(left), ())
        size, clauses = None, []
        for clause in joined(rest, "{}"):
            if found := _index_range(clause, but=targets):
                self.sizes.setdefault(*found)
                size = found[1]
            elif _is_assignment(clause) and not names(clause) & names(*targets):
                self._sort_relation(clause)
            else:
                clauses.append(clause)
        named = [(target, *_target(target)) for target in as_sample(targets)]
        is_shared = len(named) > 1 and (sign != "~" or derived_prior(right))
        partners = tuple(name for _, name, *_ in named) if is_shared else ()
        for target, name, index, own_size in named:
            if name in self.declarations:
                raise ModelError(f"{name} is given a distribution twice.", target.span)
            self.declarations[name] = Declaration(
                name, index, own_size or size, stated, sign, right, (*clauses,), target, partners
            )

    def _sort_relation(self, node: t.Node) -> None:
        signs = set(node.signs) if isinstance(node, t.Relation) else set()
        if found := _index_range(node):
            self.sizes[found[0]] = found[1]
        elif isinstance(node, t.Relation) and signs == {"="}:
            for left in node.operands[:-1]:
                self._assign(Assignment(left, node.operands[-1], node))
        elif isinstance(node, t.Logic) or (signs and "propto" not in signs):
            self.bounds.append(node)
        else:
            examples = "such as theta ~ Beta(1, 1), n = 10 or p(theta) propto 1/theta"
            raise ModelError(f"I expected a statement {examples}, not {as_typed(node)}.", node.span)

    def _assign(self, assignment: Assignment) -> None:
        match assignment:
            case (left, _, _) if is_statistic(left):
                self.statistics.append(assignment)
                return
            case (t.Name() as left, t.Call(_, (_,)) as right, whole) if is_statistic(right):
                self.statistics.append(Assignment(right, left, whole))
                return
            case (t.Index(t.Name(stem), (t.Number(name),)), _, _):
                given = self._items.setdefault(stem, {})
            case _:
                _refuse_law_after_equals(assignment)
                given, name = self.assignments, assigned_name(assignment.left)
        if given.setdefault(name, assignment) is not assignment:
            message = f"{as_typed(assignment.left)} is given a value twice."
            raise ModelError(message, assignment.left.span)

    def _join_items(self, name: str, items: dict[str, Assignment]) -> None:
        """`y[1] = 3; y[2] = 0` is `y = [3, 0]`."""
        first, positions = next(iter(items.values())), [str(at + 1) for at in range(len(items))]
        if items.keys() != {*positions} or name in self.assignments:
            message = f"Give each item of {name} once, from {name}[1] on, or the list as a whole."
            raise ModelError(message, first.statement.span)
        entries = t.Group("[]", tuple(items[at].right for at in positions)).at(first.statement.span)
        self.assignments[name] = Assignment(t.Name(name), entries, first.statement)

    def _settle_sizes(self) -> None:
        """A sample with no range has the size n, or n_y if its index is a second one."""
        for name, declaration in self.declarations.items():
            if declaration.index is not None and declaration.size is None:
                usual = t.Name(f"n_{name}" if t.Name("n") in self.sizes.values() else "n")
                size = self.sizes.setdefault(declaration.index, usual)
                self.declarations[name] = declaration._replace(size=size)


def derived_prior(node: t.Node) -> str | None:
    """`jeffreys` or `conjugate`, if a law is one of those that the likelihood determines."""
    name = node.name.lower() if isinstance(node, t.Law) else None
    return name if name in ("jeffreys", "conjugate") else None


def brought_in(declarations: Iterable[Declaration]) -> set[str]:
    """The names that the parameters of a natural conjugate prior may get."""
    has_one = any(derived_prior(declaration.right) == "conjugate" for declaration in declarations)
    return {"eta", "nu", "nu_1", "nu_2", "nu_3"} if has_one else set()


def is_statistic(node: t.Node) -> bool:
    return isinstance(node, t.Big) or (isinstance(node, t.Call) and node.name in STATISTICS)


def is_numbered_item(node: t.Node) -> bool:
    """`y[3]`, unlike `y[i]`."""
    return isinstance(node, t.Index) and isinstance(node.indices[0], t.Number)


def assigned_name(left: t.Node) -> str:
    match left:
        case t.Index(t.Name(name), (t.Number(at),)):
            return f"{name}[{at}]"
        case t.Name(name) | t.Index(t.Name(name), (t.Name() | t.Range(),)):
            return name
        case t.Power(t.Name(name), t.TWO):
            return f"{name}^2"
    raise ModelError(f"I cannot give a value to {as_typed(left)}.", left.span)


def _refuse_law_after_equals(assignment: Assignment) -> None:
    """`theta = Beta(1, 1)` would be read as the Beta function."""
    left, right, statement = assignment
    is_pair = isinstance(right, t.Call) and len(right.arguments) == 2
    if is_pair and (typed := as_typed(right)).startswith(
        ("Beta(", "Gamma(", "gamma(", "Binomial(")
    ):
        message = f"To give a distribution, write {as_typed(left)} ~ {typed}."
        raise ModelError(f"{message} The functions are B(a, b) and choose(n, k).", statement.span)


def _is_assignment(node: t.Node) -> bool:
    return isinstance(node, t.Relation) and node.signs == ("=",)


def _target(node: t.Node) -> tuple[str, str | None, t.Node | None]:
    """The name, the index and the size of the variable that stands to the left of `~`."""
    match node:
        case t.Index(t.Name(name), (t.Name(index),)):
            return name, index, None
        case t.Index(t.Name(name), (t.Range(t.ONE, size),)):
            return name, "i", size
        case t.Name(name):
            return name, None, None
        case t.Relation((t.Name(name), _)):
            table = f"{name} ~ Discrete({{0: 0.99, 1: 0.01}})"
            raise ModelError(f"Give all of its probabilities at once, as in {table}.", node.span)
    inside = names(node) - CONSTANTS.keys()
    items = {part for part in node.walk() if isinstance(part, t.Index)}
    if len(items) == 1 and node not in items and inside == names(*items):
        return _target(items.pop())
    if len(inside) == 1 and not items and not isinstance(node, t.Relation | t.Given):
        (name,) = inside
        parts = list(node.walk())
        is_squared = parts.count(t.Name(name)) == parts.count(t.Power(t.Name(name), t.TWO))
        return f"{name}^2" if is_squared else name, None, None
    examples = "a name such as theta, an item such as y[i], or a function of one such as log(theta)"
    raise ModelError(f"A distribution belongs to {examples}, not to {as_typed(node)}.", node.span)


def _index_range(node: t.Node, but: Sequence[t.Node] = ()) -> tuple[str, t.Node] | None:
    """The index and the size in `i = 1..n`; a variable named k has a range of its own."""
    match node:
        case t.Relation(
            (
                t.Name(index),
                t.Range(low, high) | t.Pair(low, high) | t.Group("{}", (low, *_, t.Dots(), high)),
            ),
            ("=" | "in",),
        ) if index in (*INDEX_LETTERS, "t", "l") and t.Name(index) not in but:
            if low != t.ONE:
                raise ModelError(f"An index starts at 1, not at {as_typed(low)}.", low.span)
            return index, high
    return None
