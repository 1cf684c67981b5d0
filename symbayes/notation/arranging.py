"""Puts written factors side by side, or over a fraction's line, with each sum sign last."""

from functools import reduce

from symbayes.notation import tree as t
from symbayes.notation.composing import fraction, holds, negated, product, summed, terms_of


def side_by_side(factors: list[t.Node]) -> t.Node:
    """A sum sign takes in all that follows it, so it comes last."""
    ordered = sorted(factors, key=lambda factor: isinstance(factor, t.Big))
    return product(reduce(_with_next, ordered, []))


def _with_next(factors: list[t.Node], following: t.Node) -> list[t.Node]:
    """Products of powers of one base over one sample go under one sign."""
    match factors[-1:], following:
        case [t.Big("prod", t.Power(a, j)) as last], t.Big("prod", t.Power(b, k)) if (
            a == b and last.values()[2:] == following.values()[2:]
        ):
            is_falling = isinstance(j, t.Neg) and isinstance(k, t.Neg)
            j, k = (negated(x) if is_falling else x for x in (j, k))
            both = summed([*terms_of(j), *terms_of(k)])
            both = negated(both) if is_falling else both
            return [*factors[:-1], t.Big("prod", t.Power(a, both), *last.values()[2:])]
    return [*factors, following]


def over_a_line(above: list[t.Node], below: t.Node) -> t.Node:
    """A binomial coefficient stands before a fraction, and a sum sign after it."""
    if below == t.ONE or not above:
        return fraction(side_by_side(above), below)
    match above:
        case [t.Call("binomial") as first, *rest] if rest:
            return product([first, fraction(side_by_side(rest), below)])
        case [*rest, t.Big() as last] if not holds(below, t.Sum, t.Big):
            return product([fraction(side_by_side(rest), below), last])
    return fraction(side_by_side(above), below)
