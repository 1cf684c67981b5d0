"""Builds written formulas from their parts, with no stray 1, 0 or double minus."""

from collections.abc import Iterable

from symbayes.notation import tree as t

HALF = t.Fraction(t.ONE, t.TWO)


def written_name(name: str) -> t.Node:
    """The tree of a symbol's name, which may be `y[i]`, `sigma^2` or `mean(y)`."""
    if name.endswith("^2"):
        return squared(written_name(name[:-2]))
    if name.endswith(")"):
        function, _, argument = name[:-1].partition("(")
        return t.Call(function, (t.Name(argument),))
    base, _, index = name.partition("[")
    if not index:
        return t.Name(name)
    indices = (t.Number(i) if i.isdigit() else t.Name(i) for i in index[:-1].split(","))
    return t.Index(t.Name(base), tuple(indices))


def product(factors: Iterable[t.Node], dotted: bool = False) -> t.Node:
    kept = tuple(factor for factor in factors if untinted(factor) != t.ONE)
    return t.Product(kept, dotted) if len(kept) > 1 else kept[0] if kept else t.ONE


def factors_of(node: t.Node) -> tuple[t.Node, ...]:
    return node.factors if isinstance(node, t.Product) else (node,)


def fraction(numerator: t.Node, denominator: t.Node) -> t.Node:
    return numerator if denominator == t.ONE else t.Fraction(numerator, denominator)


def summed(terms: Iterable[t.Node]) -> t.Node:
    kept = tuple(term for term in terms if untinted(term) != t.ZERO)
    return t.Sum(kept) if len(kept) > 1 else kept[0] if kept else t.ZERO


def positive_first(terms: Iterable[t.Node]) -> t.Node:
    """The sum, with what is subtracted after what is added."""
    return summed(sorted(terms, key=lambda term: isinstance(term, t.Neg)))


def terms_of(node: t.Node) -> tuple[t.Node, ...]:
    return node.terms if isinstance(node, t.Sum) else (node,)


def negated(node: t.Node) -> t.Node:
    if node == t.ZERO:
        return node
    return node.operand if isinstance(node, t.Neg) else t.Neg(node)


def difference(left: t.Node, right: t.Node) -> t.Node:
    return summed([left, negated(right)])


def scaled(coefficient: t.Node, factor: t.Node, dotted: bool = False) -> t.Node:
    """A term of a sum, with its coefficient's minus sign in front."""
    if isinstance(coefficient, t.Neg):
        return t.Neg(product([coefficient.operand, factor], dotted))
    return product([coefficient, factor], dotted)


def squared(node: t.Node) -> t.Node:
    return t.Power(node, t.TWO)


def call(name: str, *arguments: t.Node) -> t.Call:
    return t.Call(name, arguments)


def given(target: t.Node, conditions: Iterable[t.Node]) -> t.Node:
    """`target | conditions`, or the target alone."""
    known = tuple(conditions)
    return t.Given((target,), known) if known else target


def tinted(role: str, node: t.Node) -> t.Node:
    """The node in a role's colour; a minus sign stays outside."""
    return t.Neg(t.Tinted(role, node.operand)) if isinstance(node, t.Neg) else t.Tinted(role, node)


def untinted(node: t.Node) -> t.Node:
    """The node inside any colours."""
    while isinstance(node, t.Tinted):
        node = node.body
    return node


def extent(node: t.Node) -> int:
    """How many names and numbers a reader has to take in."""
    return sum(isinstance(part, (t.Name, t.Number)) for part in node.walk())


def holds(node: t.Node, *kinds: type[t.Node]) -> bool:
    return any(isinstance(part, kinds) for part in node.walk())
