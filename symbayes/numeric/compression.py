"""Sums over many rows, in a time that grows with the logarithm of their number.

The rows are sorted into nested stretches. Where a function is a polynomial on a stretch, as nearly
as rounding can tell, its sum over the rows there is a weighted sum over a few nodes.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from symbayes.numeric.backends import Array

POINTS = 20
LEAF = 64
BRANCHES = 6
CHUNK = 2**15
MOST_OPEN = 2**22
# The last coefficients of a polynomial that fits are no more than the rounding of its values.
FITS = 1e-15

_NODES = -np.cos(np.linspace(0, np.pi, POINTS))
_TO_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(_NODES, POINTS - 1)).T

Terms = Callable[[Array, Array], tuple[Array, Array]]
"""From the numbers of points, and a row of places for each, to values and their errors."""


class _Level(NamedTuple):
    """A row of places and weights for each stretch."""

    places: Array
    weights: Array

    def grouped(self, count: int) -> "_Level":
        """With every `count` rows joined, the last filled up with places of no weight."""
        spare = -self.places.size % (width := count * self.places.shape[1])
        places = np.pad(self.places.ravel(), (0, spare), mode="edge")
        weights = np.pad(self.weights.ravel(), (0, spare))
        return _Level(places.reshape(-1, width), weights.reshape(-1, width))

    def condensed(self) -> "_Level":
        """Nodes and weights that give every polynomial the same sum."""
        low, high = self.places[:, :1], self.places[:, -1:]
        scaled = 2 * (self.places - low) / np.where(high > low, high - low, 1) - 1
        step, moments = max(1, CHUNK // scaled.shape[1]), []
        for start in range(0, len(scaled), step):
            basis = chebyshev.chebvander(scaled[start : start + step], POINTS - 1)
            moments.append(np.einsum("ij,ijk->ik", self.weights[start : start + step], basis))
        nodes = low + (high - low) * (_NODES + 1) / 2
        nodes[:, -1:] = high
        return _Level(nodes, np.concatenate(moments) @ _TO_COEFFICIENTS.T)


class Tree:
    """The values of one column."""

    def __init__(self, values: Array) -> None:
        distinct, counts = np.unique(values, return_counts=True)
        self.rows = _Level(distinct[:, None], counts[:, None].astype(float))
        self.rows = self.rows.grouped(min(LEAF, len(distinct)))
        self.levels = [self.rows.condensed()] if len(distinct) > POINTS else []
        while self.levels and len(self.levels[0].places) > 1:
            self.levels.insert(0, self.levels[0].grouped(BRANCHES).condensed())

    def sum(self, terms: Terms, centres: Array, number: type) -> Array:
        """The sums and their errors for each point, given a row of `centres` for each.

        A stretch that holds a centre is always opened, since a spike could hide between its nodes.
        """
        totals: Array = np.zeros((2, len(centres)), dtype=number)
        parts = math.ceil(len(centres) * len(self.rows.places) / MOST_OPEN)
        for points in np.array_split(np.arange(len(centres)), max(parts, 1)):
            self._descend(totals, terms, centres, points)
        return totals

    def _descend(self, totals: Array, terms: Terms, centres: Array, point: Array) -> None:
        stretch = np.zeros(len(point), dtype=int)
        for depth, level in enumerate(self.levels):
            if depth:
                point = np.repeat(point, BRANCHES)
                stretch = (BRANCHES * stretch[:, None] + np.arange(BRANCHES)).ravel()
                point, stretch = (x[stretch < len(level.places)] for x in (point, stretch))
            low, high = (level.places[stretch, end, None] for end in (0, -1))
            is_open = ((low < centres[point]) & (centres[point] < high)).any(axis=1)
            tried = np.flatnonzero(~is_open)
            is_open[tried] = ~_add(totals, terms, level, point[tried], stretch[tried], True)
            point, stretch = point[is_open], stretch[is_open]
        _add(totals, terms, self.rows, point, stretch, False)


def _add(
    totals: Array, terms: Terms, level: _Level, point: Array, stretch: Array, must_fit: bool
) -> Array:
    """Adds the stretches on which a polynomial fits, and says which those are."""
    fits, step = np.ones(len(point), dtype=bool), CHUNK // level.places.shape[1]
    for start in range(0, len(point), step):
        part = slice(start, start + step)
        values, errors = terms(point[part], level.places[stretch[part]])
        weights, error = level.weights[stretch[part]], errors.max(axis=1)
        if must_fit:
            rough = values.astype(float, copy=False)
            last = np.abs(rough @ _TO_COEFFICIENTS[:, -2:]).max(axis=1)
            is_small = last <= FITS * (1 + np.abs(rough[:, [0, -1]]).max(axis=1)) + error / 2
            fits[part] = is_small & np.isfinite(last)
        sums = np.einsum("ij,ij->i", values, weights), error * weights.sum(axis=1)
        # The ends of a stretch are rows, so if one is infinite or nan, then so is the whole sum.
        ends = values[:, 0] + values[:, -1] if must_fit else values.sum(axis=1)
        fits[part] |= (is_lost := ~np.isfinite(ends))
        sums[0][is_lost] = ends[is_lost]
        for total, found in zip(totals, sums, strict=True):
            np.add.at(total, point[part][fits[part]], found[fits[part]])
    return fits
