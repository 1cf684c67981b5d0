"""Small tools on written trees, and the nodes that the checker adds to them."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from symbayes.notation import tree as t
from symbayes.notation.names import GREEK, name_parts

HALF = t.Number("0.5")
INFINITY = t.Name("oo")
VARIATE = t.Name("xi_0")
"""The variable of two laws that are compared without one."""
INDEX = t.Name("i")
LIKELIHOODS, LOG_LIKELIHOODS = ("L", "Lik", "lik", "likelihood", "Likelihood"), ("ell", "l")
CONSTANT_LETTERS = {"n", "N", "m", "a", "b", "M", "I", "r", "s", "v"}
QUESTIONS = {"p", "P", "E", "Var", "sd", "mode", "Cov", "odds", "median", "quantile", "BF"}


class At(t.Node):
    """A formula with a value for one variable, which may be a power such as σ²."""

    body: t.Node
    variable: t.Node
    value: t.Node


class Plain(t.Node):
    """A part of a written formula that is plain algebra already."""

    body: t.Node


class Over(t.Node):
    """A `sum`, `prod`, `int`, `argmax` or `quantile` from low to high, or a `lim` at `high`.

    A Big, by contrast, runs over the items of a sample.
    """

    operator: str
    body: t.Node
    variable: t.Node
    low: t.Node
    high: t.Node
    level: t.Node | None = None


class Domain(NamedTuple):
    """Where a symbol lies. None is no bound; `points` lists the values of a table.

    A domain that `is_mixed` has point masses at its points, and a density between its bounds.
    """

    low: t.Node | None = None
    high: t.Node | None = None
    is_whole: bool = False
    points: tuple[t.Node, ...] = ()
    is_mixed: bool = False


REAL, POSITIVE, UNIT = Domain(), Domain(t.ZERO), Domain(t.ZERO, t.ONE)
COUNT = Domain(t.ZERO, None, True)


def number(value: float) -> t.Node:
    text = repr(abs(value)).removesuffix(".0")
    return t.Neg(t.Number(text)) if value < 0 else t.Number(text)


def literal(node: t.Node) -> float | None:
    """The value of a plain number, a negative one or a fraction of two."""
    match node:
        case t.Number(text):
            return float(text)
        case t.Neg(operand) if (value := literal(operand)) is not None:
            return -value
        case t.Fraction(top, bottom) if (a := literal(top)) is not None and (b := literal(bottom)):
            return a / b
    return None


def times(*factors: t.Node) -> t.Node:
    return t.Product(factors) if len(factors) > 1 else factors[0] if factors else t.ONE


def minus(left: t.Node, right: t.Node) -> t.Node:
    return t.Sum((left, t.Neg(right)))


def as_power(node: t.Node) -> tuple[str, float] | None:
    """The name and the exponent of `σ`, `σ²` or `1/σ²`."""
    match node:
        case t.Name(name):
            return name, 1.0
        case t.Power(base, exponent) if (inner := as_power(base)) and (power := literal(exponent)):
            return inner[0], inner[1] * power
        case t.Fraction(t.Number("1"), below) if inner := as_power(below):
            return inner[0], -inner[1]
    return None


def factors_of(node: t.Node, is_below: bool = False) -> Iterator[tuple[t.Node, bool]]:
    """Each factor, and whether it divides."""
    match node:
        case t.Product(factors):
            for factor in factors:
                yield from factors_of(factor, is_below)
        case t.Fraction(top, bottom):
            yield from factors_of(top, is_below)
            yield from factors_of(bottom, not is_below)
        case _:
            yield node, is_below


def from_factors(factors: Iterable[tuple[t.Node, bool]]) -> t.Node:
    factors = list(factors)
    top = times(*(node for node, is_below in factors if not is_below and node != t.ONE))
    below = [node for node, is_below in factors if is_below]
    return t.Fraction(top, times(*below)) if below else top


def free_names(node: t.Node) -> frozenset[str]:
    """The names that a formula depends on, without those that its sums and integrals bind."""
    if (known := vars(node).get("free_names")) is not None:
        return known
    match node:
        case t.Name(name):
            return frozenset(() if name == "oo" else (name,))
        case t.Number():
            return frozenset()
        case t.Big() | Over() | At() if node.variable is not None:
            outside = [x for x in node.children() if x is not node.body and x is not node.variable]
            names = free_names(node.body) - free_names(node.variable)
        case _:
            outside, names = node.children(), frozenset()
    vars(node)["free_names"] = names = names.union(*map(free_names, outside))
    return names


def parts(node: t.Node) -> tuple[t.Node, ...]:
    """The node and all below it; worked out once for a tree."""
    if "below" not in vars(node):
        vars(node)["below"] = tuple(node.walk())[1:]
    return (node, *vars(node)["below"])


def size(node: t.Node) -> int:
    """The nodes of a tree, with a shared part counted each time, though not walked each time."""
    if "size" not in vars(node):
        vars(node)["size"] = 1 + sum(map(size, node.children()))
    return int(vars(node)["size"])


def is_question(node: t.Node) -> bool:
    return isinstance(node, t.Call) and node.name in QUESTIONS


def asks(node: t.Node) -> bool:
    return any(map(is_question, parts(node)))


def bare_names(formulas: Iterable[t.Node]) -> set[str]:
    """The names that stand outside p(..), E(..) and the like."""

    def visible(node: t.Node) -> t.Node:
        return t.ONE if is_question(node) else node.map(visible) if asks(node) else node

    return set().union(*(free_names(visible(formula)) for formula in formulas))


def sides_of_bar(call: t.Node) -> tuple[tuple[t.Node, ...], tuple[t.Node, ...]]:
    """What a question is about, and what it takes as given."""
    match arguments := tuple(call.children()):
        case (t.Given(targets, conditions),):
            return targets, conditions
    return arguments, ()


def flat(call: t.Node) -> tuple[t.Node, ...]:
    """A function's arguments, whatever parts them."""
    targets, conditions = sides_of_bar(call)
    return (*targets, *conditions)


@lru_cache(maxsize=4096)
def looks_unknown(name: str) -> bool:
    """With no model to say so, Greek letters and p are parameters, and other letters are data."""
    stem = name_parts(name).stem
    return stem in GREEK or stem == "p"


def plain_condition(node: t.Node) -> t.Node:
    """A condition with comparisons only: `x in (0, 1)` is 0 < x < 1."""
    match node:
        case t.Relation((x, t.Range(low, high)), ("in" | "=",)):
            return t.Relation((low, x, high), ("<=", "<="))
        case t.Relation((x, t.Group("{}", items)), ("in" | "=",)) if t.Dots() in items:
            high = INFINITY if items[-1] == t.Dots() else items[-1]
            return t.Relation((items[0], x, high), ("<=", "<="))
        case t.Relation((x, t.Group("{}", items)), ("in" | "=",)):
            return t.Logic("or", tuple(t.relate(x, "=", item) for item in items))
        case t.Relation((x, t.Group(brackets, (low, high))), ("in",)):
            signs = ("<=" if brackets[0] == "[" else "<", "<=" if brackets[1] == "]" else "<")
            return t.Relation((low, x, high), signs)
        case t.Relation((x, t.Numbers(text)), ("in",)) if text.count(",") == 1:
            low, high = (number(float(end)) for end in text.split(","))
            return t.Relation((low, x, high), ("<=", "<="))
        case t.Relation((x, t.Name("R" | "Z" | "N")), ("in",)):
            return t.relate(x, "<", INFINITY)
        case t.Relation((t.Clauses(several), bound), (sign,)):
            return t.Logic("and", tuple(plain_condition(t.relate(x, sign, bound)) for x in several))
        case t.Logic(word, operands):
            return t.Logic(word, tuple(map(plain_condition, operands)))
    return node


def narrowed(domain: Domain, x: t.Node, condition: t.Node) -> Domain:
    """The domain, with the bounds that a condition puts on x in the place of its own."""
    match condition:
        case t.Logic("and", operands):
            for operand in operands:
                domain = narrowed(domain, x, operand)
            return domain
        case t.Relation((item, t.Group("{}", items)), ("in" | "=",)) if item == x:
            first = literal(items[0]) or 0.0
            counts_up = [literal(x) for x in items] == [first // 1 + k for k in range(len(items))]
            if t.Dots() not in items and not counts_up:
                return Domain(points=items)
            high = None if items[-1] in (t.Dots(), INFINITY) else items[-1]
            return Domain(None if items[0] == t.Dots() else items[0], high, True)
        case t.Relation((item, t.Range(low, high)), _) if item == x:
            return Domain(low, high, True)
    plain = plain_condition(condition)
    if not isinstance(plain, t.Relation):
        return domain
    for left, sign, right in zip(plain.operands, plain.signs, plain.operands[1:], strict=False):
        small, large = (left, right) if "<" in sign else (right, left)
        step = (t.ONE,) if domain.is_whole and "=" not in sign else ()
        if sign[0] in "<>" and small == x and large != INFINITY:
            domain = domain._replace(high=minus(large, t.ONE) if step else large)
        elif sign[0] in "<>" and large == x and small != t.Neg(INFINITY):
            domain = domain._replace(low=t.Sum((small, *step)) if step else small)
    return domain
