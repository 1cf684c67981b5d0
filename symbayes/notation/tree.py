"""A formula as it is written: its order, its fractions, its colours and its labels.

SymPy reorders and rewrites what it is given, so what is written is kept apart from what it equals.
Readers produce these nodes, steps are made of them, and printers consume them. Brackets are not
nodes: a printer puts them where the nesting needs them.
"""

from collections.abc import Callable, Iterator
from typing import Any, ClassVar, Self, dataclass_transform

from symbayes.errors import Span


@dataclass_transform(frozen_default=True)
class Node:
    """An immutable record with the fields that its class annotates, compared by value.

    It acts as a frozen dataclass would, but costs no start-up time to define.
    """

    __match_args__: ClassVar[tuple[str, ...]] = ()
    _defaults: ClassVar[tuple[Any, ...]] = ()
    _values: ClassVar[tuple[Any, ...]]
    span: ClassVar[Span | None] = None  # where a reader found it; set with `at`

    def __init_subclass__(cls) -> None:
        fields = tuple(cls.__annotations__)
        setattr(cls, "__match_args__", fields)  # noqa: B010
        cls._defaults = tuple(getattr(cls, field, None) for field in fields)

    def __init__(self, *values: Any, **named: Any) -> None:
        own, fields = self.__dict__, self.__match_args__
        if len(values) < len(fields):
            values += tuple(map(named.get, fields[len(values) :], self._defaults[len(values) :]))
        own["_values"] = values
        for at, field in enumerate(fields):
            own[field] = values[at]

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"{type(self).__name__} is immutable")

    def values(self) -> tuple[Any, ...]:
        return self._values

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other._values == self._values

    def __hash__(self) -> int:
        return hash((type(self), self._values))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self.values()))})"

    def at(self, span: Span | None) -> Self:
        """Record where a reader found this new node."""
        vars(self)["span"] = span
        return self

    def map(self, change: Callable[["Node"], "Node"]) -> Self:
        """A copy with `change` applied to each child."""

        def visit(value: Any) -> Any:
            if isinstance(value, Node):
                return change(value)
            return tuple(map(visit, value)) if isinstance(value, tuple) else value

        return type(self)(*map(visit, self.values())).at(self.span)

    def unplaced(self) -> Self:
        """A copy that points at no source."""
        return self.map(Node.unplaced).at(None)

    def children(self) -> list["Node"]:
        return _nodes_in(self._values)

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, in reading order."""
        waiting: list[Node] = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting += _nodes_in(node._values)[::-1]

    def depth(self) -> int:
        depth, level = 0, self.children()
        while level:
            depth, level = depth + 1, [child for node in level for child in node.children()]
        return depth


def _nodes_in(values: tuple[Any, ...]) -> list[Node]:
    nodes = []
    for value in values:
        if isinstance(value, Node):
            nodes.append(value)
        elif isinstance(value, tuple):
            nodes += _nodes_in(value)
    return nodes


class Number(Node):
    """An unsigned number as typed: `3`, `0.485`, `1.2e-42`."""

    text: str
    rounded: bool = False


class Name(Node):
    """A symbol, spelled as in model text: `theta`, `mu_0`, `alpha'`, `y_new`, `pi`, `oo`."""

    name: str


class Index(Node):
    """`y[i]`, `theta[1]`, or `y[1..n]` with a Range."""

    base: Node
    indices: tuple[Node, ...]


class Neg(Node):
    operand: Node


class Sum(Node):
    """Terms in order; a subtracted term is a Neg."""

    terms: tuple[Node, ...]


class Product(Node):
    """Factors side by side, or with a dot between them."""

    factors: tuple[Node, ...]
    dotted: bool = False


class Fraction(Node):
    numerator: Node
    denominator: Node


class Power(Node):
    base: Node
    exponent: Node


class Call(Node):
    """A function or a question.

    Functions have one spelling each: `exp`, `log`, `sqrt`, `abs`, `Gamma`, `B`, `binomial`,
    `factorial`, `digamma`, `I` (an indicator), `mean`, ... Questions are `p`, `P`, `E`, `Var`, ...
    and a question with a bar has a Given as its first argument.
    """

    name: str
    arguments: tuple[Node, ...]


class Applied(Node):
    """A function that has only a letter for a name, such as the `g(theta)` of a general form."""

    function: Node
    arguments: tuple[Node, ...]


class Law(Node):
    """A family with its arguments, as it stands to the right of `~`."""

    name: str
    arguments: tuple[Node, ...]


class Keyword(Node):
    """`sd=2` among the arguments of a Law or a Call."""

    name: str
    value: Node


class Given(Node):
    """`targets | conditions`."""

    targets: tuple[Node, ...]
    conditions: tuple[Node, ...]


class Relation(Node):
    """A chain such as `0 < y <= 1`.

    The signs are `=`, `!=`, `<`, `<=`, `>`, `>=`, `in`, `~`, `iid` (a `~` for each item of a
    sample), `propto`, `approx` and `->`.
    """

    operands: tuple[Node, ...]
    signs: tuple[str, ...]


class Logic(Node):
    """Conditions joined by `and` or by `or`, or sets joined by `union`."""

    word: str
    operands: tuple[Node, ...]


class Clauses(Node):
    """Parts with commas between them: `theta ~ Gamma(2, 1), theta < 3`."""

    parts: tuple[Node, ...]


class Group(Node):
    """Items between two brackets: a list `[]`, a set `{}`, or an interval `()`, `(]`, `[)`."""

    brackets: str
    items: tuple[Node, ...]


class Numbers(Node):
    """A list of plain numbers, kept as its text without brackets, since it may be very long."""

    text: str


class Pair(Node):
    """`key: value` in a table."""

    key: Node
    value: Node


class Range(Node):
    """`low..high`."""

    low: Node
    high: Node


class Dots(Node):
    """An ellipsis."""


class Big(Node):
    """`sum`, `prod`, `max`, `min` or `int` of a body, with its variable and limits if written."""

    operator: str
    body: Node
    variable: Node | None = None
    low: Node | None = None
    high: Node | None = None


class Derivative(Node):
    body: Node
    variable: Node
    order: int = 1


class Cases(Node):
    """Rows of a value and its condition; the condition None means "otherwise"."""

    rows: tuple[tuple[Node, Node | None], ...]


class Tinted(Node):
    """A part that comes from the `prior` or from the `data`."""

    role: str
    body: Node


class Labelled(Node):
    """A part with a brace and a label under it."""

    body: Node
    label: Node


class Words(Node):
    """Plain words inside a formula."""

    text: str


class Value(Node):
    """What a Python caller passed where a formula would stand, such as data, and how it reads."""

    value: Any
    written: Node


ZERO, ONE, TWO = Number("0"), Number("1"), Number("2")


def relate(left: Node, sign: str, right: Node) -> Relation:
    return Relation((left, right), (sign,))


def question(name: str, target: Node, *conditions: Node) -> Call:
    """`name(target | conditions)`."""
    return Call(name, (Given((target,), conditions) if conditions else target,))


def names_in(node: Node) -> set[str]:
    return {part.name for part in node.walk() if isinstance(part, Name)}


def undecorated(node: Node) -> Node:
    """The formula without its colours and labels."""
    while isinstance(node, Tinted | Labelled):
        node = node.body
    return node.map(undecorated)


def clauses(node: Node) -> tuple[Node, ...]:
    """The parts of a statement that commas divide."""
    return node.parts if isinstance(node, Clauses) else (node,)
