"""An integral for many values of its parameters at once, as the inner one of a double integral is.

The range is stretched over the whole line, so that a pole or a heavy tail decays exponentially.
Each peak that the probes show is climbed, and cells are laid out by its width. Whatever this cannot
vouch for is nan, which leaves it to the precise tier and its full survey.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import sympy
from sympy import Expr, Symbol

from symbayes.numeric import effort
from symbayes.numeric.backends import ROUGH, Array, Backend
from symbayes.numeric.compiler import Offset
from symbayes.numeric.integrand import alternatives, moved
from symbayes.numeric.landmarks import landmarks
from symbayes.numeric.panels import Cells, refine
from symbayes.numeric.program import program
from symbayes.numeric.rows import rows_of
from symbayes.special import Integral

_STEPS = np.array([0.7, 1.5, 2.5, 4, 6, 9, 14, 24, 50, 200, 690])
PROBES = np.concatenate([-_STEPS[::-1], [0], _STEPS])
RUNGS = np.array([-60, -20, -8.7, -3.8, 3.8, 8.7, 20, 60])
MOST_DATA_PROBES, MOST_DATA_KINKS = 16, 2000
MOST_CLIMBS = 40
DEPTH, ROUGH_DEPTH = 33, 16
NARROWEST = 1e-12
# For the last coefficients of a cell's polynomial. Its integral errs by far less.
TOLERANCE, ROUGH_TOLERANCE = 3e-10, 3e-3
CHUNK = 2**14


class Batch:
    """The programs of an integral, in its samples and its other symbols."""

    def __init__(
        self, integral: Integral, samples: tuple[Symbol, ...], symbols: tuple[Symbol, ...]
    ) -> None:
        body, x, low, high = integral.args
        self.samples, self.symbols, self.marks = samples, symbols, landmarks(body, x)
        ends = alternatives(low), alternatives(high)
        self.anchors, self.lows = (*ends[0], *ends[1], sympy.S.Zero), len(ends[0])
        places = (low, high, *ends[0].values(), *ends[1].values(), *self.marks.places)
        self.places = program(places, "linear", samples, symbols)
        self._body, self._x, self._offset = body, x, Offset("offset")
        self._charts: dict[Expr, Any] = {}

    def chart(self, anchor: Expr) -> Any:
        if anchor not in self._charts:
            body = moved(self._body, self._x, anchor, self._offset)
            self._charts[anchor] = program(
                (body,), "logged", self.samples, (self._offset, *self.symbols)
            )
        return self._charts[anchor]


class Integrals:
    """One for each element of the `values`, which are flat arrays or single numbers."""

    def __init__(
        self, batch: Batch, backend: Backend, samples: Sequence[Array], values: Sequence[Array]
    ) -> None:
        self.batch, self.backend, self.samples, self.values = batch, backend, samples, values
        self.count = count = max(map(np.size, values))
        found = batch.places.bind(backend, samples)(*values)[::2]
        low, high, *others = (np.broadcast_to(x, count).astype(backend.number) for x in found)
        line = len(batch.anchors) - 1
        leads, self._places = others[:line], others[line:]
        self.low, self.high = low, high
        self.is_bounded = np.isfinite(low) & np.isfinite(high)
        self.is_line = np.isinf(low) & np.isinf(high)
        # Negative u count from the anchor of the first chart, and positive u from the second.
        lower = np.argmax(leads[: batch.lows], axis=0)
        upper = np.argmax(leads[batch.lows :], axis=0) + batch.lows
        first = np.where(np.isfinite(low), lower, np.where(self.is_line, line, upper))
        self._charts = np.array([first, np.where(self.is_bounded, upper, first)])
        self._runs: dict[int, Any] = {}

    def _offsets(self, owner: Array, u: Array) -> tuple[Array, Array]:
        """The distances from the origins, and the logarithms of their slopes in u."""
        if self.is_line.all():
            return np.sinh(u), np.logaddexp(u, -u) - np.log(2)
        is_bounded, is_line = self.is_bounded[owner], self.is_line[owner]
        width, small = self.high[owner] - self.low[owner], np.exp(-np.abs(u))
        offset = np.where(np.isfinite(self.low[owner]), np.exp(u), -np.exp(u))
        offset = np.where(is_bounded, np.where(u > 0, -width, width) * small / (1 + small), offset)
        slope = np.where(is_bounded, np.log(np.abs(offset) / (1 + small)), u)
        return offset, np.where(is_line, np.nan, slope)

    def _stretched(self, places: Array) -> Array:
        """The u of each row of places; nan outside the range."""
        above, below = places - self.low[:, None], self.high[:, None] - places
        logs = (np.log(np.where(np.isinf(gap), 1, gap)) for gap in (above, below))
        u = next(logs) + np.where(self.is_bounded, -1, 1)[:, None] * next(logs)
        u = np.where(self.is_line[:, None], np.arcsinh(places), u).astype(float)
        return np.where(np.abs(u) < PROBES[-1], u, np.nan)

    def weights(self, owner: Array, u: Array) -> Array:
        """Rows: the logarithm of the stretched function's magnitude, its error, and the sign."""
        owner, u = np.broadcast_arrays(owner, u)
        shape, owner, u = u.shape, owner.ravel(), u.ravel()
        offset, slope = self._offsets(owner, u)
        charts = self._charts[(u > 0).astype(int), owner]
        table = np.empty((3, len(u)), dtype=self.backend.number)
        for index in np.unique(self._charts).tolist():
            chart = self.batch.chart(self.batch.anchors[index])
            if index not in self._runs:
                self._runs[index] = chart.bind(self.backend, self.samples)
            every = np.flatnonzero(charts == index)
            effort.spend(len(every) * max(4, chart.length / effort.PLAIN_LENGTH))
            for start in range(0, len(every), CHUNK):
                chosen = every[start : start + CHUNK]
                values = (x[owner[chosen]] if np.ndim(x) else x for x in self.values)
                results = self._runs[index](offset[chosen].astype(table.dtype), *values)
                for row, result in zip(table, results, strict=True):
                    row[chosen] = result
        table[0] += slope
        return table.reshape(3, *shape)

    def _landmarks(self) -> Array:
        known = dict(zip(self.batch.samples, self.samples, strict=True))
        known |= dict(zip(self.batch.symbols, self.values, strict=True))
        places = [place[:, None] for place in self._places]
        most = MOST_DATA_KINKS if self.batch.marks.has_data_kinks else MOST_DATA_PROBES
        for statistic in self.batch.marks.data:
            each = rows_of(statistic).each(known, most)
            places.append(np.broadcast_to(each, (self.count, each.shape[-1])))
        return np.sort(self._stretched(np.hstack([np.empty((self.count, 0)), *places])), axis=1)

    def _probe(self, marks: Array) -> tuple[Array, Array, Array]:
        """The owners, places and heights of the probes, in order."""
        fixed = np.broadcast_to(PROBES, (self.count, len(PROBES)))
        between = (marks[:, 1:] + marks[:, :-1])[:, : len(self._places)] / 2
        u = np.sort(np.hstack([fixed, marks, between]), axis=1)
        is_new = np.diff(u, axis=1, prepend=-np.inf) > 1e-13
        owner, u = np.nonzero(is_new)[0], u[is_new]
        return owner, u, self._heights(owner, u)

    def _heights(self, owner: Array, u: Array) -> Array:
        """Where rounding has left nothing of a value, it is nan."""
        logs, errors, _ = self.weights(owner, u)
        return np.where((errors > 1 + 1e-3 * np.abs(logs)) & (logs > -np.inf), np.nan, logs)

    def _climb(self, owner: Array, u: Array, heights: Array) -> tuple[Array, Array]:
        """The tops and widths of peaks, from rows of three points whose middle is the highest."""
        rows = np.arange(len(owner))
        for _ in range(MOST_CLIMBS):
            fall = heights[rows, 1] - heights[rows][:, ::2].min(axis=1)
            is_open = fall > 8 + 1e-13 * np.abs(heights[rows, 1])
            rows = rows[is_open & (u[rows, 2] - u[rows, 0] > 1e-14 * np.abs(u[rows, 1]))]
            if not len(rows):
                break
            sides = u[rows][:, ::2] - u[rows, 1:2]
            new = u[rows, 1:2] + (sides[:, :, None] * [0.5, 0.1]).reshape(-1, 4)
            found = np.nan_to_num(
                self._heights(owner[rows, None], new), nan=-np.inf, neginf=-np.inf
            )
            order = [0, 3, 4, 1, 6, 5, 2]
            places = np.hstack([u[rows], new])[:, order]
            values = np.hstack([heights[rows], found])[:, order]
            best = values[:, 1:-1].argmax(axis=1)[:, None] + [0, 1, 2]
            u[rows] = np.take_along_axis(places, best, 1)
            heights[rows] = np.take_along_axis(values, best, 1)
        slopes = np.diff(heights, axis=1) / np.diff(u, axis=1)
        curvature = 2 * (slopes[:, 0] - slopes[:, 1]) / (u[:, 2] - u[:, 0])
        width = np.nan_to_num(curvature.astype(float) ** -0.5)
        return u[:, 1], np.clip(width, (u[:, 2] - u[:, 0]) / 1000, 0.6)

    def _edges(self) -> tuple[Array, Array, Array, Array]:
        """The owners, places and heights of points between which the function rises or falls.

        Last comes the error that the rounding of u causes on the peak to which each belongs.
        """
        marks = self._landmarks()
        owner, u, heights = self._probe(marks)
        known = np.where(np.isnan(heights), -np.inf, heights)
        is_end = np.abs(u) == PROBES[-1]
        rises, falls = known > np.roll(known, 1), known >= np.roll(known, -1)
        is_peak = rises & falls & ~is_end
        is_blank = np.isnan(heights)
        is_border = is_blank != np.roll(is_blank, 1)
        is_edge = is_end | (~rises & ~falls) | is_border | np.roll(is_border, -1)
        if self.batch.marks.is_sharp:
            is_edge |= (marks[owner] == u[:, None]).any(axis=1)
        around: Array = np.flatnonzero(is_peak)[:, None] + [-1, 0, 1]
        tops, widths = self._climb(owner[is_peak], u[around], known[around])
        rungs = tops[:, None] + widths[:, None] * np.append(RUNGS, 0)
        rungs = np.clip(rungs, -PROBES[-1], PROBES[-1]).ravel()
        climbers = np.repeat(owner[is_peak], len(RUNGS) + 1)
        owner, u = np.append(owner[is_edge], climbers), np.append(u[is_edge], rungs)
        heights = np.append(heights[is_edge], self._heights(climbers, rungs))
        grain = np.repeat(2e-16 * (1 + np.abs(tops)) / widths, len(RUNGS) + 1)
        grain, order = np.pad(grain, (len(u) - len(grain), 0)), np.lexsort((u, owner))
        return owner[order], u[order], heights[order], grain[order]

    @np.errstate(all="ignore")
    def totals(self) -> tuple[Array, Array, Array]:
        """The logarithms of the magnitudes, their absolute errors, and the signs."""
        owner, u, heights, grain = self._edges()
        starts = np.flatnonzero(np.diff(owner, prepend=-1))
        top = np.fmax.reduceat(heights, starts)
        summit = np.zeros(self.count)
        summit[owner[heights == top[owner]]] = u[heights == top[owner]]
        _, noise, sign = self.weights(np.arange(self.count), summit)
        depth = ROUGH_DEPTH if self.backend is ROUGH else DEPTH
        is_large = heights > top[owner] - depth - np.log(np.maximum(np.abs(u), 1))
        grain = np.maximum.reduceat(np.where(is_large, grain, 0), starts)
        is_open = np.logical_or.reduceat(is_large & (np.abs(u) == PROBES[-1]), starts)
        is_kept = (is_large[:-1] | is_large[1:]) & (np.diff(u) > 0) & (noise < 0.1)[owner[1:]]
        task = owner[1:][is_kept]

        def function(anchor: Array, offset: Array) -> tuple[Array, Array]:
            logs, _, signs = self.weights(anchor.astype(int), offset)
            return (logs - top[anchor.astype(int)]).astype(float), signs.astype(float)

        # A cell's anchor is its owner here, since u needs no more digits than a float has.
        cells = Cells(task.astype(float), u[:-1][is_kept], u[1:][is_kept])
        tolerance, spare = (ROUGH_TOLERANCE, 20) if self.backend is ROUGH else (TOLERANCE, 600)
        panels = refine(
            function,
            cells,
            task,
            False,
            np.maximum(tolerance, noise.astype(float) + 3 * grain),
            spare,
        )
        masses = np.exp(panels.log_mass)
        total = np.bincount(panels.task, panels.sign * masses, self.count)
        is_resolved = np.bincount(panels.task, masses, self.count) > NARROWEST
        total = np.where(is_resolved, total, np.nan)
        # Where the logarithm is so large that its rounding hides the peak, the top is as good.
        total, noise = np.where(noise < 0.1, [total, noise], [sign, noise + 40])
        logs = np.where(
            is_open | ~np.isfinite(top) | (self.low > self.high),
            np.nan,
            top + np.log(np.abs(total)),
        )
        is_empty = self.low == self.high
        # The roundings of u point both ways, and mostly cancel over the nodes.
        errors = np.where(is_empty, 0, noise + grain / 30 + 0 * logs)
        return np.where(is_empty, -np.inf, logs), errors, np.where(total < 0, -1.0, 1.0)
