"""What the form of a formula shows: whether it is monotone, and how a sample's items enter it."""

from math import inf

from symbayes.checking import formulas as f
from symbayes.checking.formulas import parts
from symbayes.errors import UndecidedError
from symbayes.notation import tree as t
from symbayes.notation.substitution import replaced

NOT_IN_PAIRS = "I take means of a sample only where its items enter singly or in pairs."


def summed(node: t.Node, sample: str, first: t.Node, other: t.Node) -> t.Node:
    """The formula for a sample whose items are all alike but the first."""
    node = node.map(lambda child: summed(child, sample, first, other))
    if not (isinstance(node, t.Big) and node.variable and node.high):
        return node
    if node.operator != "sum" or node.low != t.ONE:
        raise UndecidedError(NOT_IN_PAIRS)
    item = t.Index(t.Name(sample), (node.variable,))
    rest = f.times(f.minus(node.high, t.ONE), replaced(node.body, item, other))
    return t.Sum((replaced(node.body, item, first), rest))


def is_monotone(node: t.Node, name: str, is_positive: bool) -> bool:
    """As far as its form shows: a chain of monotone functions, or a ratio of two lines."""
    inside = [x for x in node.children() if name in f.free_names(x)]
    match node:
        case t.Name():
            return True
        case t.Fraction() if len(inside) == 2:
            kinds = {type(x) for x in parts(node) if name in f.free_names(x)}
            uses = sum(x == t.Name(name) for x in parts(node))
            return uses == 2 and kinds <= {t.Fraction, t.Sum, t.Neg, t.Product, t.Name}
        case t.Power(base, exponent) if inside == [base] and (f.literal(exponent) or 0) % 2 == 0:
            return is_positive and f.as_power(base) is not None
        case t.Call(function) if function not in ("log", "exp", "sqrt", "logit", "expit", "Phi"):
            return False
    return len(inside) == 1 and is_monotone(inside[0], name, is_positive)


def degree_in(node: t.Node, sample: str) -> float:
    """The most items of the sample that one term of the formula holds."""
    if sample not in f.free_names(node):
        return 0
    has_sum = t.Big in map(type, parts(node))
    match node:
        case t.Big("sum", body) | t.Call("log", (t.Big("prod", body),)):
            return 1 if t.Big not in map(type, parts(body)) else degree_in(body, sample)
        case t.Sum(terms):
            return max(degree_in(term, sample) for term in terms)
        case t.Neg(body) | t.Derivative(body):
            return degree_in(body, sample)
        case t.Product(factors) if has_sum:
            return sum(degree_in(factor, sample) for factor in factors)
        case t.Power(base, t.Number("2")) if has_sum:
            return 2 * degree_in(base, sample)
        case t.Fraction(top, bottom) if sample not in f.free_names(bottom):
            return degree_in(top, sample)
    items = {x for x in parts(node) if isinstance(x, t.Index | t.Big) and sample in f.free_names(x)}
    return 1 if len(items) == 1 and isinstance(items.pop(), t.Index) else inf
