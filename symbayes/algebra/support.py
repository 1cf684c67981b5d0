"""The set on which a variable lives, and how conditions narrow it."""

from collections.abc import Callable, Collection, Iterable
from typing import Any, NamedTuple

import sympy
from sympy import Expr, S, Symbol

from symbayes.algebra.conditions import NEVER, Condition
from symbayes.algebra.facts import Facts
from symbayes.algebra.product import depends
from symbayes.algebra.separation import Separator
from symbayes.algebra.solving import invert, slope_sign
from symbayes.algebra.tidy import simplified
from symbayes.special import Indicator, extreme, power, substitute


class Support(NamedTuple):
    """An interval of real or of whole numbers, or one point."""

    low: Expr = S.NegativeInfinity
    high: Expr = S.Infinity
    discrete: bool = False
    low_open: bool = False
    high_open: bool = False

    @staticmethod
    def point(value: Expr) -> "Support":
        return Support(value, value, discrete=True)

    @property
    def is_point(self) -> bool:
        return self.discrete and self.low == self.high

    @property
    def is_bounded(self) -> bool:
        return self.low is not S.NegativeInfinity and self.high is not S.Infinity

    @property
    def ends(self) -> tuple[Expr, Expr]:
        return self.low, self.high

    @property
    def size(self) -> int | None:
        """How many points a discrete support has, if that is a known number."""
        width = self.high - self.low if self.discrete and self.is_bounded else S.NaN
        return width.p + 1 if width.is_Integer else None

    def conditions(self, x: Expr) -> tuple[Condition, ...]:
        if self.is_point:
            return (Condition(x, "=", self.low),)
        found = [Condition(x, "whole")] if self.discrete else []
        if self.low is not S.NegativeInfinity:
            lows = self.low.args if isinstance(self.low, sympy.Max) else (self.low,)
            found += [Condition(low, "<" if self.low_open else "<=", x) for low in lows]
        if self.high is not S.Infinity:
            highs = self.high.args if isinstance(self.high, sympy.Min) else (self.high,)
            found += [Condition(x, "<" if self.high_open else "<=", high) for high in highs]
        return tuple(found)

    def interior(self, x: Expr) -> tuple[Condition, ...]:
        """What holds almost everywhere on the support."""
        is_open = not self.discrete
        return self._replace(low_open=is_open, high_open=is_open).conditions(x)

    def map(self, change: Callable[[Expr], Expr]) -> "Support":
        return self._replace(low=change(self.low), high=change(self.high))

    def substitute(self, values: dict[Expr, Expr]) -> "Support":
        return self.map(lambda end: substitute(end, values))

    def as_set(self) -> sympy.Set:
        if self.is_point:
            return sympy.FiniteSet(self.low)
        if not self.discrete:
            return sympy.Interval(self.low, self.high, self.low_open, self.high_open)
        if self.size is not None or not (self.low.free_symbols | self.high.free_symbols):
            return sympy.Range(self.low, self.high + 1)
        return sympy.Intersection(S.Integers, sympy.Interval(self.low, self.high), evaluate=False)


def outer_ends(supports: Collection[Support]) -> tuple[Expr, Expr]:
    """The lowest and the highest end of any of them."""
    lows, highs = zip(*(support.ends for support in supports), strict=True)
    return extreme(sympy.Min, *lows), extreme(sympy.Max, *highs)


class Narrowed(NamedTuple):
    """What a set of conditions says about a variable."""

    support: Support
    others: tuple[Condition, ...]  # free of it, and among them that the support is not empty
    unsolved: tuple[Condition, ...]


def narrow(conditions: Iterable[Condition], x: Symbol, facts: Facts) -> Narrowed:
    about, others = sympy.sift(conditions, lambda c: _is_about(c, x), binary=True)
    others = [_without(condition, x) for condition in others]
    whole = Condition(x, "whole")
    discrete = whole in about
    bounds = {c: _as_bound(c, x, facts) for c in about if c != whole}
    lows = [bound for bound in bounds.values() if bound and bound.right == x]
    highs = [bound for bound in bounds.values() if bound and bound.left == x]
    points = [c.right for c in about if c.sign == "=" and c.left == x]
    points += [c.left for c in lows if discrete and Condition(x, "<=", c.left) in highs]
    if points:
        there = [condition.substitute({x: points[0]}) for condition in about]
        return Narrowed(Support.point(points[0]), _still_open([*others, *there]), ())
    if discrete:
        lows, highs = ([_on_whole_numbers(c, x, facts) for c in side] for side in (lows, highs))
    others += [Condition(a.left, "<=" if discrete else "<", b.right) for a in lows for b in highs]
    low, low_open = _tightest([(c.left, c.sign == "<") for c in lows], sympy.Max, facts)
    high, high_open = _tightest([(c.right, c.sign == "<") for c in highs], sympy.Min, facts)
    unsolved = tuple(
        condition
        for condition, bound in bounds.items()
        if bound is None and (condition.sign != "!=" or discrete or has_flats(condition.margin, x))
    )
    return Narrowed(
        Support(low, high, discrete, low_open, high_open), _still_open(others), unsolved
    )


def _is_about(condition: Condition, x: Symbol) -> bool:
    sides = depends(condition.left, (x,)), depends(condition.right, (x,))
    return depends(condition.margin, (x,)) if all(sides) else any(sides)


def _without(condition: Condition, x: Symbol) -> Condition:
    """A condition in which x cancels, without it."""
    return (
        Condition(S.Zero, condition.sign, condition.margin)
        if depends(condition.left, (x,))
        else condition
    )


def _still_open(conditions: list[Condition]) -> tuple[Condition, ...]:
    left_open = Facts().undecided(conditions)
    return (NEVER,) if left_open is None else left_open


def _as_bound(condition: Condition, x: Symbol, facts: Facts) -> Condition | None:
    """The condition with x alone on one side."""
    left, sign, right = condition
    if sign not in ("<", "<="):
        return None
    if (left == x and not depends(right, (x,))) or (right == x and not depends(left, (x,))):
        return condition
    margin = condition.margin
    terms = Separator((x,), facts).terms(margin)
    if terms.keys() - {S.One} == {x}:
        way: int = facts.sign(terms[x])
        if abs(way) < 2:
            return None
        edge = -terms.get(S.One, S.Zero) / terms[x]
    elif roots := [p for p in margin.atoms(sympy.Pow) if _is_root(p, x)]:
        return _bound_on_root(condition, roots[0], x, facts) if len(roots) == 1 else None
    elif _is_smooth(margin, x, facts) and (way := slope_sign(margin, x, facts)):
        edge = invert(margin, x, S.Zero, facts)
        if edge is None or not _is_reached(margin, x, edge, facts):
            return None
    else:
        return None
    edge = simplified(edge, facts)
    return Condition(edge, sign, x) if way > 0 else Condition(x, sign, edge)


def _is_smooth(margin: Expr, x: Symbol, facts: Facts) -> bool:
    """Whether no denominator changes sign, so that the sign of the slope settles the order."""
    divisors = [p.base for p in margin.atoms(sympy.Pow) if depends(p.base, (x,))]
    return all(map(facts.sign, divisors)) and not has_flats(margin, x)


def has_flats(formula: Expr, x: Symbol) -> bool:
    """Whether it is made of a function that may be constant over a stretch."""
    kinds = sympy.Max, sympy.Min, sympy.floor, sympy.ceiling, sympy.sign, sympy.Piecewise, Indicator
    return any(depends(part, (x,)) for part in formula.atoms(*kinds))


def _is_reached(margin: Expr, x: Symbol, edge: Expr, facts: Facts) -> bool:
    """Whether a solution is real, and lies on the branch on which the variable lives."""
    parts = [p.base for p in margin.atoms(sympy.Pow)] + [f.args[0] for f in margin.atoms(sympy.log)]
    same_side = (
        facts.sign(substitute(part, {x: edge})) * facts.sign(part) > 0
        or facts.sign(simplified(substitute(part, {x: edge}), facts)) * facts.sign(part) > 0
        for part in parts
        if depends(part, (x,))
    )
    is_defined = not edge.has(S.ComplexInfinity, S.NaN, S.ImaginaryUnit, S.Infinity)
    is_real = all(facts.is_positive(part.args[0]) for part in edge.atoms(sympy.log))
    return is_defined and is_real and all(same_side)


def _is_root(part: Expr, x: Symbol) -> bool:
    return depends(part.base, (x,)) and not (part.exp.is_Integer or depends(part.exp, (x,)))


def _bound_on_root(condition: Condition, root: Expr, x: Symbol, facts: Facts) -> Condition | None:
    """Squaring solves `sqrt(x) = c` only where c is not negative, so a lower c counts as 0."""
    z = sympy.Dummy()
    bound = _as_bound(condition.substitute({root: z}), z, facts)
    if bound is None or not facts.is_nonnegative(root):
        return None
    level = bound.right if bound.left == z else bound.left
    if not facts.is_nonnegative(level):
        if not (facts.is_positive(root) and facts.is_positive(root.exp)):
            return None
        level = extreme(sympy.Max, S.Zero, level)
    if depends(level, (x,)) or not (way := facts.sign(root.exp)) or (way < 0 and level == 0):
        return None
    sides = root.base, power(level, 1 / root.exp)
    low, high = sides if (bound.left == z) == (way > 0) else sides[::-1]
    return _as_bound(Condition(low, bound.sign, high), x, facts)


def _on_whole_numbers(bound: Condition, x: Symbol, facts: Facts) -> Condition:
    is_upper = bound.left == x
    edge = bound.right if is_upper else bound.left
    if not facts.is_whole(edge):
        edge = (sympy.ceiling if is_upper == (bound.sign == "<") else sympy.floor)(edge)
    if bound.sign == "<":
        edge += -1 if is_upper else 1
    return Condition(x, "<=", edge) if is_upper else Condition(edge, "<=", x)


def _tightest(bounds: list[tuple[Expr, bool]], kind: Any, facts: Facts) -> tuple[Expr, bool]:
    way = 1 if kind is sympy.Max else -1
    kept: dict[Expr, bool] = {}
    for edge, is_open in bounds:
        if edge in kept:
            kept[edge] |= is_open
        elif not any(facts.is_nonnegative(way * (other - edge)) for other in kept):
            kept = {e: o for e, o in kept.items() if not facts.is_nonnegative(way * (edge - e))}
            kept[edge] = is_open
    if len(kept) < 2:
        return next(iter(kept.items()), (kind.identity, False))
    return kind(*kept, evaluate=False), all(kept.values())
