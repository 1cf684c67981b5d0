"""Regions of highest density, and modes."""

import math
from collections.abc import Callable
from functools import cache
from itertools import pairwise

import numpy as np
import sympy

from symbayes.errors import UndecidedError
from symbayes.numeric.backends import Array
from symbayes.numeric.evaluator import Evaluator
from symbayes.numeric.general import STEP_TOLERANCE, TIE, General, Ranking
from symbayes.numeric.program import program
from symbayes.numeric.solving import LARGE, crossing, crossings
from symbayes.special import substitute

Piece = tuple[float, float]

FEW_EDGES = 6
_CHECKS = [1e-9, 1e-4, 0.01, *(k / 12 for k in range(1, 12)), 0.99, 1 - 1e-4, 1 - 1e-9]
_ODDS = (0.0, 0.5, 3.0, 10.0, 27.0)


def is_one_hill(height: Callable[[float], float]) -> bool:
    """Whether a log-density, as a function of the level, rises and then falls, or is flat."""
    heights = list(map(height, _CHECKS))
    top = heights.index(max(heights))
    rises, falls = heights[: top + 1], heights[top:][::-1]
    is_flat = min(heights) == heights[top]
    return is_flat or all(a < b for side in (rises, falls) for a, b in pairwise(side))


def shortest_interval(
    logpdf: Callable[[float], float], ppf: Callable[[float], float], level: float, rims: Piece
) -> Piece:
    """The region of one hill. In the log-odds of its two tails, the imbalance is near a line.

    The `rims` are the log-densities at the ends of the support, or nan where they are not known.
    """
    rest = 1 - level

    def ends(odds: float) -> Piece:
        below = rest / (1 + math.exp(-odds))
        return ppf(below), ppf(min(below + level, 1 - 2e-16))

    @cache
    def imbalance(odds: float) -> float:
        low, high = ends(odds)
        return logpdf(low) - logpdf(high)

    if abs(imbalance(0.0)) < 1e-12:
        return ends(0.0)
    way = -math.copysign(1, imbalance(0.0))
    rim, inner = (rims[0], level) if way < 0 else (rims[1], rest)
    reaches_end = rim > -math.inf and rim >= logpdf(ppf(inner))
    for near, far in pairwise(() if reaches_end else _ODDS):
        if way * imbalance(way * far) > 0:
            return ends(crossing(imbalance, way * near, way * far, absolute=1e-11))
    return (ppf(0.0), ppf(level)) if way < 0 else (ppf(rest), ppf(1.0))


class _Shape:
    """A density on a grid that includes its turning points."""

    def __init__(self, law: General, places: Array) -> None:
        self.law, self.discrete = law, law.formulas.discrete
        self.low, self.high = law.integrand.low, law.integrand.high
        self._logpdf = law.formula("logpdf")
        self._tabulate(places)
        rises = np.sign(np.diff(self.heights))
        turns = np.flatnonzero((rises[:-1] != 0) & (rises[:-1] != rises[1:]))
        steps = np.abs(np.diff(self.heights))
        is_real = np.maximum(steps[turns], steps[turns + 1]) > TIE
        turns = turns[is_real & (np.abs(self.heights[turns + 1]) < LARGE)]
        left, right = (self.places[np.clip(turns + k, 0, len(rises))] for k in (-1, 3))
        self._tabulate(np.append(self.places, self._turns(left, right, rises[turns])))

    def _tabulate(self, places: Array) -> None:
        places = np.unique(places)
        heights = self.law.tabulated(places)
        self.places = places[~np.isnan(heights)]
        self.heights = np.clip(heights[~np.isnan(heights)], -LARGE, LARGE)

    def height(self, x: float) -> float:
        if self.law.integrand.is_interpolated:
            return float(self.law.log_density(np.array([x]))[0])
        assert self._logpdf
        return self._logpdf.scalars(float(round(x)) if self.discrete else float(x))[0]

    def _heights(self, places: Array) -> Array:
        places = np.round(places) if self.discrete else places
        return np.clip(self.law.log_density(places.ravel()), -LARGE, LARGE).reshape(places.shape)

    def _turns(self, left: Array, right: Array, ways: Array) -> Array:
        """The highest or the lowest point of each bracket."""
        rows = np.arange(len(left))
        for _ in range(8):
            places = np.linspace(left, right, 17, axis=1)
            places = np.round(places) if self.discrete else places
            best = np.nan_to_num(ways[:, None] * self._heights(places), nan=-np.inf).argmax(axis=1)
            left, right = (places[rows, np.clip(best + k, 0, 16)] for k in (-1, 1))
        return places[rows, best]

    def above(self, threshold: float) -> list[Piece]:
        is_in = np.concatenate([[False], self.heights >= threshold, [False]])
        after = np.flatnonzero(np.diff(is_in))
        ways = np.resize([-1, 1], len(after))
        inner = after - (ways > 0)
        outer = np.clip(inner + ways, 0, len(self.places) - 1)
        edges = np.where(
            inner == outer, np.where(ways < 0, self.low, self.high), self.places[inner]
        )
        crosses = (inner != outer) & (self.heights[inner] > threshold)
        edges[crosses] = self._edges(edges[crosses], self.places[outer[crosses]], threshold)
        return list(zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True))

    def _edges(self, inside: Array, outside: Array, threshold: float) -> Array:
        if len(inside) > FEW_EDGES:
            edges = crossings(lambda x: self._heights(x) - threshold, inside, outside)
        else:
            pairs = zip(inside.tolist(), outside.tolist(), strict=True)
            edges = np.array([self._edge(*pair, threshold) for pair in pairs])
        if self.discrete:
            return np.round(edges + np.copysign(0.25, inside - outside))
        return np.where(np.abs(edges - inside) <= 4 * np.spacing(np.abs(inside)), inside, edges)

    def _edge(self, inside: float, outside: float, threshold: float) -> float:
        if (self.height(inside) - threshold) * (self.height(outside) - threshold) >= 0:
            return inside
        finest = 1e-16 * abs(inside - outside)
        edge = crossing(
            lambda x: self.height(x) - threshold, inside, outside, absolute=finest + 1e-300
        )
        return (
            outside
            if outside in (self.low, self.high) and abs(edge - outside) <= 2 * finest
            else edge
        )

    def mass(self, pieces: list[Piece]) -> float:
        ends = np.reshape(pieces, (-1, 2)) - [self.discrete, 0]
        return float(np.diff(self.law.cumulative(ends.ravel()).reshape(-1, 2)).sum())


def highest_density(law: General, level: float) -> list[Piece]:
    """Atoms count as denser than any density, and whole numbers that tie are all included."""
    f = law.formulas
    if level == 1 and not f.atoms:
        return [law.ends]
    if not law.has_density or (f.discrete and (law.table.is_listed or f.atoms)):
        return _runs(law.ranking.likeliest(level), f.discrete)
    points, logs = law.atoms
    rest = level - np.exp(logs).sum()
    if rest <= STEP_TOLERANCE and len(points):
        return _runs(Ranking(points, logs).likeliest(level), False)
    shape = _Shape(law, law.bulk(level))
    pieces = _level_set(shape, rest)
    if len(pieces) > 1:  # a pole that holds less than the error of the mass makes no piece
        pieces = [piece for piece in pieces if shape.mass([piece]) > STEP_TOLERANCE * rest]
    alone = [x for x in points.tolist() if not any(a <= x <= b for a, b in pieces)]
    return sorted(pieces + [(x, x) for x in alone])


def _runs(points: Array, discrete: bool) -> list[Piece]:
    if not discrete:
        return [(x, x) for x in points.tolist()]
    lasts = (points[1:] - points[:-1] != 1).nonzero()[0].tolist()
    borders = pairwise([-1, *lasts, len(points) - 1])
    return [(points.item(before + 1), points.item(last)) for before, last in borders]


def _level_set(shape: _Shape, level: float) -> list[Piece]:
    finite = shape.heights[np.abs(shape.heights) < LARGE]
    bottom, top = finite.min() - 1, finite.max() + 1

    def excess(threshold: float) -> float:
        return shape.mass(shape.above(threshold)) - level

    if excess(bottom) <= 0 or excess(top) >= 0:
        return shape.above(bottom if excess(bottom) <= 0 else top)
    threshold = crossing(excess, bottom, top, 1e-13, 1e-13)
    if abs(excess(threshold)) < 1e-9 and not shape.discrete:
        return shape.above(threshold)
    margin = 1e-11 * max(1, abs(threshold))
    outer, inner = shape.above(threshold - margin), shape.above(threshold + margin)
    return outer if shape.discrete else _trim_plateau(shape, outer, inner, level)


def _trim_plateau(
    shape: _Shape, outer: list[Piece], inner: list[Piece], level: float
) -> list[Piece]:
    """Where the density is flat at the threshold, each flat stretch gives the same share."""
    share = (level - shape.mass(inner)) / (shape.mass(outer) - shape.mass(inner))
    pieces = []
    for start, stop in outer:
        cores = [(a, b) for a, b in inner if start <= a and b <= stop] or [
            ((start + stop) / 2,) * 2
        ]
        borders = [start, *((b + a) / 2 for (_, b), (a, _) in pairwise(cores)), stop]
        for (a, b), (left, right) in zip(cores, pairwise(borders), strict=True):
            pieces.append((float(a - share * (a - left)), float(b + share * (right - b))))
    return pieces


def modes(law: General) -> list[float]:
    f = law.formulas
    if f.atoms or (f.discrete and law.table.is_listed):
        points = law.ranking.points if f.discrete else law.atoms[0]
        logs = law.logpmf(points)
        return points[logs >= logs.max() - TIE / 10].tolist()
    shape = _Shape(law, law.grid)
    tops = np.flatnonzero(shape.heights >= shape.heights.max() - TIE)
    groups = np.split(tops, np.flatnonzero(np.diff(tops) > 1) + 1)
    if shape.discrete:
        return [mode for group in groups for mode in _whole_summits(shape, group)]
    return [_summit(shape, group) for group in groups]


def _summit(shape: _Shape, group: Array) -> float:
    """The highest point among neighbouring points of the grid that are about equally high."""
    places, (first, last) = shape.places, group[[0, -1]]
    around = float(places[max(first - 1, 0)]), float(places[min(last + 1, len(places) - 1)])
    best = float(places[group[shape.heights[group].argmax()]])
    if shape.heights[first] == LARGE:
        return best
    if shape.mass([(places[first], places[last])]) > 0.05:
        stretch = f"from {places[first]:.6g} to {places[last]:.6g}"
        raise UndecidedError(f"There is no single mode: the density is flat {stretch}.")
    slope = _slope(shape.law)
    if slope(around[0]) > 0 > slope(around[1]):
        root = crossing(slope, *around)
        return root if shape.height(root) >= shape.height(best) - TIE else best
    ends = [end for end in (shape.low, shape.high) if places[first] <= end <= places[last]]
    return ends[0] if ends else best


def _function(law: General, expression: sympy.Expr) -> Callable[[float], float]:
    compiled = program((expression,), "value", tuple(law.values), (law.formulas.variable,))
    evaluator = Evaluator(compiled, [*law.values.values()])
    return lambda x: evaluator.scalars(x)[0]


def _slope(law: General) -> Callable[[float], float]:
    """A central difference: the evaluator makes up for the digits that cancel in it."""
    spread = float(np.diff(law.invert_density(np.log([0.25, 0.5]), False))[0])
    if law.integrand.is_interpolated:  # no more digits are to be had, so the steps are longer
        steps = spread / 300 * np.array([-3, -2, -1, 1, 2, 3])
        return lambda x: float(
            np.clip(law.log_density(x + steps), -LARGE, LARGE) @ [-1, 9, -45, 45, -9, 1]
        )
    x, density = law.formulas.variable, law.formulas.density
    step = sympy.Rational(1e-7 * spread)
    ahead, behind = (substitute(density, {x: x + way * step}) for way in (1, -1))
    return _function(law, sympy.Mul(ahead, 1 / behind, evaluate=False) - 1)


def _whole_summits(shape: _Shape, group: Array) -> list[float]:
    """The whole number at which the probability stops growing, and the next one if they tie."""
    x, density = shape.law.formulas.variable, shape.law.formulas.density
    gain = _function(shape.law, substitute(density, {x: x + 1}) / density - 1)
    ends = np.clip([group[0] - 1, group[-1] + 1], 0, len(shape.places) - 1)
    left, right = shape.places[ends].tolist()
    while left < right:
        middle = (left + right) // 2
        left, right = (middle + 1, right) if gain(middle) > 1e-30 else (left, middle)
    if left == shape.high or gain(left) < -1e-30:
        return [left]
    if left + 1 < shape.high and gain(left + 1) > -1e-30:
        raise UndecidedError(
            f"There is no single mode: the probability is flat from {left:.0f} on."
        )
    return [left, left + 1]
