"""What every printer of written trees shares: where the brackets go."""

from abc import ABC, abstractmethod
from enum import IntEnum
from itertools import pairwise

from symbayes.notation import tree as t
from symbayes.notation.composing import untinted

LONGEST_LIST = 12


class Binding(IntEnum):
    """How tightly a formula holds together."""

    RELATION = 0
    SUM = 1
    OPEN = 2  # takes in whatever follows it, as a sum sign does
    PRODUCT = 3
    FRACTION = 4
    POWER = 5
    ATOM = 6


def leading(node: t.Node) -> t.Node:
    """What a reader meets first in a factor."""
    node = untinted(node)
    if isinstance(node, t.Power) and isinstance(untinted(node.base), t.Number):
        return untinted(node.base)
    if isinstance(node, t.Call) and node.name == "factorial":
        return untinted(node.arguments[0])
    return leading(node.factors[0]) if isinstance(node, t.Product) else node


def is_of_a_variable(node: t.Derivative) -> bool:
    """Whether a derivative is written as `dx/dy`."""
    body = node.body.base if isinstance(node.body, t.Power) else node.body
    return node.order == 1 and isinstance(body, t.Name)


def shortened(numbers: t.Numbers) -> t.Group:
    """A list of numbers, with dots for the middle of a long one."""
    texts = numbers.text.strip(", \t\r\n").split(",")
    texts = texts if len(texts) <= LONGEST_LIST else [*texts[:5], "", texts[-1]]
    items: list[t.Node] = []
    for text in map(str.strip, texts):
        number = t.Number(text.lstrip("+-"))
        items.append(t.Dots() if not text else t.Neg(number) if text[0] == "-" else number)
    return t.Group("()", tuple(items))


class Printer(ABC):
    """Calls the method named after a node's class: `print_sum` for a Sum."""

    def __call__(self, node: t.Node) -> str:
        text: str = getattr(self, f"print_{type(node).__name__.lower()}")(node)
        return text

    @abstractmethod
    def bracket(self, node: t.Node) -> str:
        """The node in round brackets."""

    @abstractmethod
    def sign(self, name: str) -> str:
        """`+`, `-`, `,` or a relation sign, with the space around it."""

    @abstractmethod
    def between(self, left: t.Node, right: t.Node, dotted: bool) -> str:
        """What stands between two factors."""

    def binding(self, node: t.Node) -> Binding:
        match node:
            case t.Name():
                return Binding.ATOM
            case t.Tinted(_, body) | t.Labelled(body, _) | t.Value(_, body):
                return self.binding(body)
            case t.Relation() | t.Given() | t.Logic() | t.Clauses():
                return Binding.RELATION
            case t.Sum() | t.Neg():
                return Binding.SUM
            case t.Big() | t.Derivative() | t.Cases():
                return Binding.OPEN
            case t.Product(factors):
                is_open = self.binding(factors[-1]) == Binding.OPEN
                return Binding.OPEN if is_open else Binding.PRODUCT
            case t.Number(text) if "e" in text.lower():
                return Binding.PRODUCT
            case t.Fraction():
                return Binding.FRACTION
            case t.Power() | t.Call("factorial" | "exp" | "log" | "sqrt"):
                return Binding.POWER
        return Binding.ATOM

    def operand(self, node: t.Node, at_least: Binding) -> str:
        return self(node) if self.binding(node) >= at_least else self.bracket(node)

    def commas(self, nodes: tuple[t.Node, ...]) -> str:
        return self.sign(",").join(map(self, nodes))

    def print_sum(self, node: t.Sum) -> str:
        first = node.terms[0]
        parts = [self.operand(first, Binding.OPEN if isinstance(first, t.Sum) else Binding.SUM)]
        for term in node.terms[1:]:
            if isinstance(term, t.Neg):
                parts += [self.sign("-"), self.operand(term.operand, Binding.OPEN)]
            else:
                parts += [self.sign("+"), self._added(term)]
        return "".join(parts)

    def _added(self, term: t.Node) -> str:
        """A coloured run of terms needs no brackets, unless it starts with a minus."""
        match term:
            case t.Tinted(_, t.Sum((first, *_))) if not isinstance(untinted(first), t.Neg):
                return self(term)
        return self.operand(term, Binding.OPEN)

    def print_product(self, node: t.Product) -> str:
        parts = []
        for factor, following in pairwise(node.factors):
            needs_dot = node.dotted or isinstance(leading(following), t.Number)
            parts += [self.factor(factor), self.between(factor, following, needs_dot)]
        return "".join(parts) + self.last_factor(node.factors[-1])

    def last_factor(self, node: t.Node) -> str:
        return self.operand(node, Binding.OPEN)

    def factor(self, node: t.Node) -> str:
        """A factor that has another after it."""
        return self.operand(node, Binding.PRODUCT)

    def print_relation(self, node: t.Relation) -> str:
        rest = zip(node.signs, node.operands[1:], strict=True)
        return self(node.operands[0]) + "".join(self.sign(s) + self(side) for s, side in rest)

    def print_value(self, node: t.Value) -> str:
        return self(node.written)

    def print_applied(self, node: t.Applied) -> str:
        only = node.arguments[0] if len(node.arguments) == 1 else None
        return self(node.function) + (
            self.bracket(only) if only else self(t.Group("()", node.arguments))
        )

    def print_given(self, node: t.Given) -> str:
        return self.commas(node.targets) + self.sign("|") + self.commas(node.conditions)

    def print_logic(self, node: t.Logic) -> str:
        return self.sign(node.word).join(
            self.bracket(part) if isinstance(part, t.Logic) else self(part)
            for part in node.operands
        )
