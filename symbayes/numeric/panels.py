"""Adaptive integration and summation over many cells at once, in logarithms.

A cell is interpolated by a polynomial through points that include its ends, so a jump cannot hide
beside them. The last coefficients estimate the error.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre
from scipy import special

from symbayes.errors import UndecidedError
from symbayes.numeric.backends import Array

POINTS = 25
# Nodes that are rounded to whole numbers stay well spread in a cell of this many terms.
SHORTEST_INTERPOLATED_SUM = 400
MOST_ROUNDS = 70
MOST_NEW_CELLS = 20_000

_NODES = -np.cos(np.linspace(0, np.pi, POINTS)) * (1 - 2e-14)
_TO_COEFFICIENTS = np.linalg.inv(legendre.legvander(_NODES, POINTS - 1)).T
_QUARTERS = np.linspace(0, 1, 5)


def _midpoint_moments() -> Array:
    """Row m, times spacing^2m, is Euler and Maclaurin's m-th term of each polynomial's mean."""
    basis, bernoulli = np.eye(POINTS), special.bernoulli(POINTS)
    rows = [basis[0]]
    for order in range(2, POINTS, 2):
        ends = legendre.legval(np.array([-1.0, 1.0]), legendre.legder(basis, order - 1))
        factor = (2.0 ** (1 - order) - 1) * bernoulli[order] / special.factorial(order)
        rows.append(factor * (ends[:, 1] - ends[:, 0]) / 2)
    return np.array(rows)


_MOMENTS = _midpoint_moments()

Function = Callable[[Array, Array], tuple[Array, Array]]
"""From anchors and offsets to the logarithms of the magnitudes, and the signs."""


class Cells(NamedTuple):
    """Stretches from anchor + left to anchor + right. A sum leaves out the right end."""

    anchor: Array
    left: Array
    right: Array

    def take(self, chosen: Array) -> "Cells":
        return Cells(*(part[chosen] for part in self))

    @staticmethod
    def join(groups: Iterable["Cells"]) -> "Cells":
        return Cells(*map(np.concatenate, zip(*groups, strict=True)))

    def cut(self, places: Array) -> "Cells":
        """The same stretches, divided at those of the sorted places that fall inside."""
        groups = []
        for anchor, left, right in zip(*self, strict=True):
            inside = places[slice(*np.searchsorted(places, [anchor + left, anchor + right]))]
            edges = np.unique(np.clip([left, *(inside - anchor), right], left, right))
            groups.append(Cells(np.full(len(edges) - 1, anchor), edges[:-1], edges[1:]))
        return Cells.join(groups) if groups else self

    def at(self, fractions: Array) -> Array:
        """Offsets within each cell, spaced by ratio where the cell spans a wide range."""
        left, right = self.left[:, None], self.right[:, None]
        with np.errstate(all="ignore"):
            ratio = right / left
            is_wide = (ratio > 0) & np.isfinite(ratio) & (np.abs(np.log(ratio)) > 1.5)
            return np.where(is_wide, left * ratio**fractions, left + (right - left) * fractions)


class Panels(NamedTuple):
    """Cells that are integrated, each with the task to which it contributes."""

    cells: Cells
    task: Array
    log_mass: Array
    sign: Array

    def totals(self, count: int) -> Array:
        """The logarithm of each task's total, for a function that is not negative."""
        totals = np.full(count, -np.inf)
        np.logaddexp.at(totals, self.task, self.log_mass)
        return totals


def _measure(function: Function, cells: Cells, discrete: bool) -> Array:
    """Rows: the logarithm of the mass, its sign, the logarithms of its error and of the top."""
    left, width = cells.left[:, None], (cells.right - cells.left)[:, None]
    offsets = width * (_NODES + 1) / 2
    if discrete:
        is_short = width <= POINTS
        offsets = np.minimum(np.where(is_short, np.arange(POINTS), np.floor(offsets)), width - 1)
    logs, signs = function(cells.anchor[:, None], left + offsets)
    top = logs.max(axis=1)
    top[top == np.inf] = np.nan
    values = np.where(logs > -np.inf, signs * np.exp(logs - top[:, None]), 0)
    if discrete:
        mean, error = _discrete_mean(values, offsets, width[:, 0])
    else:
        coefficients = values @ _TO_COEFFICIENTS
        mean, error = coefficients[:, 0], np.abs(coefficients[:, -3:]).max(axis=1)
    scale = top + np.log(width[:, 0])
    return np.array([scale + np.log(np.abs(mean)), np.sign(mean), scale + np.log(error), top])


def _discrete_mean(values: Array, offsets: Array, width: Array) -> tuple[Array, Array]:
    mean = (values * (np.arange(POINTS) < width[:, None])).sum(axis=1) / np.minimum(width, POINTS)
    error = (width > POINTS).astype(float)
    long = width >= SHORTEST_INTERPOLATED_SUM
    if long.any():
        spacing = 2 / width[long, None]
        matrices = legendre.legvander((offsets[long] + 0.5) * spacing - 1, POINTS - 1)
        coefficients = np.linalg.solve(matrices, values[long, :, None])[..., 0]
        moments = spacing ** np.arange(0, POINTS, 2) @ _MOMENTS
        mean[long] = (coefficients * moments).sum(axis=1)
        error[long] = np.abs(coefficients[:, -3:]).max(axis=1)
    return mean, error


def _split(cells: Cells, discrete: bool) -> tuple[Cells, Array]:
    """The quarters of each cell, and the cell from which each came."""
    edges: Array = np.round(cells.at(_QUARTERS)) if discrete else cells.at(_QUARTERS)
    edges[:, 0], edges[:, -1] = cells.left, cells.right
    parent = np.repeat(np.arange(len(edges)), 4)
    parts = Cells(cells.anchor[parent], edges[:, :-1].ravel(), edges[:, 1:].ravel())
    is_real = parts.right > parts.left
    return parts.take(is_real), parent[is_real]


@np.errstate(all="ignore")
def refine(
    function: Function,
    cells: Cells,
    task: Array,
    discrete: bool,
    tolerance: Array,
    spare: int | None = None,
    floor: float = -np.inf,
) -> Panels:
    """Splits cells until each is accurate beside the heaviest one of its task, or the `floor`.

    Where that fails it raises UndecidedError. With a number of `spare` cells for each task, it
    gives such a task a mass of nan instead.
    """
    count = task.max(initial=0) + 1
    is_lenient, most_in_all = spare is not None, MOST_NEW_CELLS + 400 * len(task)
    most_cells = 2 * np.bincount(task, minlength=count) + (most_in_all if spare is None else spare)
    rows = _measure(function, cells, discrete)
    for rounds_left in reversed(range(MOST_ROUNDS)):
        log_mass, sign, log_error, top = rows
        if not is_lenient and np.isnan(top).any():
            place = (cells.anchor + (cells.left + cells.right) / 2)[np.isnan(top)][0]
            raise UndecidedError(f"it has no finite real value near {place:.6g}")
        heaviest = np.full(count, floor)
        np.maximum.at(heaviest, task, log_mass)
        allowed = (tolerance[task] if np.ndim(tolerance) else tolerance) * np.maximum(
            1, np.abs(top) / 30
        )
        is_rough = log_error > heaviest[task] + np.log(allowed)
        # The mass gathers at a point, as at a pole, and the offsets are too coarse to follow it.
        is_narrow = (cells.right - cells.left < 1e-7 * np.abs(cells.left)) & (not discrete)
        is_spent = (np.bincount(task, minlength=count) > most_cells)[task] | (not rounds_left)
        is_hopeless = is_rough & (is_spent | is_narrow & (log_mass > heaviest[task] - 3))
        if not is_lenient and (is_hopeless.any() or len(task) > most_in_all):
            worst = np.argmax(np.where(is_rough, log_error, -np.inf))
            place = cells.anchor[worst] + cells.left[worst]
            raise UndecidedError(f"it varies too wildly near {place:.6g}")
        log_mass[is_hopeless] = np.nan
        is_rough &= ~is_hopeless
        if not is_rough.any():
            break
        parts, parent = _split(cells.take(is_rough), discrete)
        cells = Cells.join([cells.take(~is_rough), parts])
        task = np.concatenate([task[~is_rough], task[is_rough][parent]])
        rows = np.concatenate([rows[:, ~is_rough], _measure(function, parts, discrete)], axis=1)
    return Panels(cells, task, log_mass, sign)
