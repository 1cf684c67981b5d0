"""Whether two formulas agree at some points, to within floats and the rounding that they show."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from symbayes.checking.values import scaled
from symbayes.checking.values.evaluation import Evaluator
from symbayes.checking.values.points import VARIANTS, Points
from symbayes.checking.values.rounding import as_figure, may_be_cut_off
from symbayes.checking.values.scaled import Array, Scaled
from symbayes.notation import tree as t

CLOSE = 1e-10
"""A relative difference that floats alone can make."""
PLAIN = 1e-3
"""A relative difference that they hardly ever make."""
UNRELIABLE = 1e-4
"""Where floats and quadrature can move a value by more than this, the point is not used."""


class Comparison(NamedTuple):
    """For each point: whether the sides have values there, and whether these differ.

    With `∝`, `reference` is the point whose ratio the others are held against.
    """

    is_usable: Array
    differs: Array
    left: Scaled
    right: Scaled
    reference: Array | None = None


class Sides(NamedTuple):
    """`measure` says what must be the same: the `values`, their `ratios` or their `differences`."""

    left: t.Node
    right: t.Node
    measure: str = "values"
    conditions: Sequence[t.Node] = ()
    rounded: Sequence[str] = ()
    tolerance: float = CLOSE


def _spread(value: Scaled, count: int) -> Scaled:
    exponent = 0.0 if value.exponent is None else value.exponent
    return Scaled(value.factor + np.zeros(count), exponent + np.zeros(count))


class _Gaps:
    """How far two sides are apart, measured the same way each time they are worked out."""

    def __init__(self, sides: Sides, points: Points) -> None:
        self.sides, self.count = sides, points.count
        self.left, self.right = left, right = self.values(points.evaluator)
        self.is_finite = (left.log < np.inf) & (right.log < np.inf)
        for condition in sides.conditions:
            self.is_finite &= points.evaluator.holds(condition)
        self.unit = scaled.finite_or_zero(np.maximum(left.log, right.log))
        self.is_zero = (left.factor == 0) & (right.factor == 0)
        self.reference = None
        if sides.measure != "values":
            is_solid = self.is_finite & (
                (left.factor * right.factor != 0) | (sides.measure != "ratios")
            )
            groups, rank = self.count // VARIANTS, 2 * is_solid + (left.factor != 0)
            first = rank.reshape(VARIANTS, groups).argmax(axis=0) * groups + np.arange(groups)
            self.reference = np.tile(first, VARIANTS)

    def values(self, evaluate: Evaluator) -> tuple[Scaled, Scaled]:
        left, right = evaluate(self.sides.left), evaluate(self.sides.right)
        return _spread(left, self.count), _spread(right, self.count)

    def __call__(self, left: Scaled, right: Scaled) -> Array:
        """Two measures for each point: the log of the ratio, and the difference."""
        ratio = np.where(left.factor * right.factor > 0, left.log - right.log, np.inf)
        if self.reference is None:
            return np.array([ratio, left.in_units_of(self.unit) - right.in_units_of(self.unit)])
        if self.sides.measure == "differences":
            difference = left.plain - right.plain
            size = np.exp(np.maximum(self.unit, self.unit[self.reference]))
            return np.array([(difference - difference[self.reference]) / size])
        signs, ratio = np.sign(left.factor * right.factor), left.log - right.log
        is_alike = (signs == signs[self.reference]) & (signs != 0)
        return np.array([np.where(is_alike, ratio - ratio[self.reference], np.inf)])


def compare(sides: Sides, points: Points, is_thorough: bool = False) -> Comparison:
    """A small difference is held against the noise of floats; a large one only if `is_thorough`."""
    gaps = _Gaps(sides, points)
    gap = exact = gaps(gaps.left, gaps.right)
    is_usable = gaps.is_finite.copy()
    if gaps.reference is not None:
        is_itself = (gaps.reference == np.arange(points.count)) & (gap[0] == 0)
        is_usable &= ~gaps.is_zero & ~is_itself & (gaps.left.factor[gaps.reference] != 0)
    slack = np.full_like(gap, sides.tolerance)

    def differs() -> Array:
        return is_usable & ~gaps.is_zero & ~(np.abs(gap) <= slack).any(axis=0)

    def moved(other: Array) -> Array:
        return scaled.finite_or_zero(np.abs(other - exact))

    figure = as_figure(sides.right)
    for text in sides.rounded if differs().any() else ():
        nudged = gaps(*gaps.values(Evaluator(points, nudged=text)))
        slack += 1.0001 * moved(nudged)
        if figure and text == figure.text and may_be_cut_off(text):
            short_of_next = 1.001 * nudged[-1]  # 0.36 is never cut off to 0.35
            gap = gap.copy()
            gap[-1] = np.where(np.abs(short_of_next) < np.abs(gap[-1]), short_of_next, gap[-1])
    cancels = (gaps.left.factor == 0) | (gaps.right.factor == 0)
    is_plain = differs() & (np.abs(gap[-1]) > PLAIN) & ~(cancels & (gaps.unit < 0))
    if differs().any() and (is_thorough or not is_plain.any()):
        shaken = (gaps(*gaps.values(Evaluator(points, jitter=seed))) for seed in (1, 2))
        noise = np.sum([moved(other) for other in shaken], axis=0)
        is_reliable = (noise[-1] < UNRELIABLE) | (np.abs(gap[-1]) > 1e3 * noise[-1])
        is_usable &= ~differs() | cancels | is_reliable
        slack += 30 * noise
    return Comparison(is_usable, differs(), gaps.left, gaps.right, gaps.reference)
