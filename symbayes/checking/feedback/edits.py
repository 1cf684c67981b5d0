"""Small edits to a written formula, made as a person would make them."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from symbayes.checking import formulas as f
from symbayes.notation import tree as t


class Site(NamedTuple):
    """A part of a formula, what it is there, and how to rebuild the formula with another."""

    node: t.Node
    role: str
    owner: t.Node
    put: Callable[[t.Node], t.Node]


def sites(
    node: t.Node,
    role: str = "whole",
    owner: t.Node | None = None,
    put: Callable[[t.Node], t.Node] = lambda x: x,
) -> Iterator[Site]:
    yield Site(node, role, owner or node, put)
    if f.is_question(node) or isinstance(node, t.Index | t.Relation):
        return
    children = node.children()
    for at, child in enumerate(children):

        def rebuilt(new: t.Node, at: int = at) -> t.Node:
            others = iter([*children[:at], new, *children[at + 1 :]])
            return put(node.map(lambda _: next(others)))

        if not (isinstance(node, t.Big | t.Derivative) and at > 0):
            yield from sites(child, _role(node, at), node, rebuilt)


def _role(owner: t.Node, at: int) -> str:
    match owner:
        case t.Power():
            return "exponent" if at else "base"
        case t.Call("exp"):
            return "exponent"
        case t.Law() | t.Keyword() | t.Given():
            return "parameter"
        case t.Sum():
            return "term"
        case t.Product() | t.Fraction():
            return "factor"
    return "argument" if isinstance(owner, t.Call) else "part"


def plus(node: t.Node, term: t.Node) -> t.Node:
    """The sum, as one would write it: numbers joined, and a term and its negative gone."""
    terms = list(node.terms if isinstance(node, t.Sum) else (node,))
    at = next((at for at, x in enumerate(terms) if _is_whole(x) and _is_whole(term)), None)
    if negated(term) in terms:
        terms.remove(negated(term))
    elif at is not None:
        terms[at] = f.number((f.literal(terms[at]) or 0) + (f.literal(term) or 0))
    else:
        terms.insert(
            len(terms) - (not _is_whole(term) and _is_whole(terms[-1]) and len(terms) > 1), term
        )
    return t.Sum(tuple(terms)) if len(terms) > 1 else terms[0] if terms else t.ZERO


def _is_whole(node: t.Node) -> bool:
    number = node.operand if isinstance(node, t.Neg) else node
    return isinstance(number, t.Number) and number.text.isdigit()


def negated(node: t.Node) -> t.Node:
    return node.operand if isinstance(node, t.Neg) else t.Neg(node)


def inverted(node: t.Node) -> t.Node:
    return f.from_factors((x, not is_below) for x, is_below in f.factors_of(node) if x != t.ONE)


def scaled_by(factor: t.Node, node: t.Node, divides: bool = False) -> t.Node:
    if isinstance(node, t.Neg):
        return t.Neg(scaled_by(factor, node.operand, divides))
    factors = list(f.factors_of(node))
    if (factor, not divides) in factors:
        factors.remove((factor, not divides))
        return f.from_factors(factors)
    return f.from_factors([*factors, (factor, True)] if divides else [(factor, False), *factors])
