"""Tail probabilities and quantiles of a density, from cumulative sums in logarithms."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from symbayes.numeric import effort
from symbayes.numeric.backends import Array
from symbayes.numeric.integrand import Integrand
from symbayes.numeric.panels import Cells
from symbayes.numeric.quadrature import Masses, total_of
from symbayes.special import precise

# The table holds the cells down to exp(-DEPTH), and is trusted for tails down to exp(-TRUSTED).
DEPTH, TRUSTED = 70, 40
# The same where each value is an integral of its own.
NESTED_DEPTH, NESTED_TRUSTED = 42, 20
MOST_TERMS = 2**17
BATCH = 4096
MORE_PER_TAIL = 10**6
MOST_STEPS = 200
SMALLEST_STEP = 1e-280


class Table:
    """The mass of each cell of a density, and of all cells on either side of it."""

    @np.errstate(all="ignore")
    def __init__(self, integrand: Integrand) -> None:
        self.integrand, self.discrete = integrand, integrand.discrete
        depth, trusted = (NESTED_DEPTH, NESTED_TRUSTED) if integrand.is_nested else (DEPTH, TRUSTED)
        self._masses = masses = Masses(integrand, depth)
        self._floor = masses.survey.least - integrand.shift - depth
        self._open_ends: list[tuple[float, float]] = []
        cells = masses.cells
        self.is_listed = self.discrete and (cells.right - cells.left).sum() <= MOST_TERMS
        """Whether each cell is one whole number."""
        if self.is_listed:
            cells = _single_terms(cells)
            logs = integrand.accurately(cells.anchor, cells.left)[0]
        else:
            panels = masses.refine(cells, np.arange(len(cells.anchor)), self._floor)
            cells, logs = self._with_remainders(panels.cells, panels.log_mass)
        order = np.lexsort((cells.right, cells.left, cells.anchor))
        self.cells, self.logs = cells.take(order), logs[order] + integrand.shift
        self.starts, self.stops = (self.cells.anchor + end for end in self.cells[1:])
        self.below = np.logaddexp.accumulate(np.append(-np.inf, self.logs))
        self.above = np.logaddexp.accumulate(np.append(-np.inf, self.logs[::-1]))[::-1]
        is_whole = self.is_listed and masses.is_kept.all() and not masses.survey.limits
        self._trusted = -np.inf if is_whole else self.below[-1] - trusted

    def _with_remainders(self, cells: Cells, logs: Array) -> tuple[Cells, Array]:
        """Adds each remainder as a cell of no width."""
        mp = precise.context()
        for limit, value in self._masses.remainders():
            anchor, direction, edges, _ = limit.arm
            edge = direction * edges[-1 if limit.is_far else 0]
            other = direction * np.inf if limit.is_far else anchor
            self._open_ends.append((min(anchor + edge, other), max(anchor + edge, other)))
            cells = Cells.join([cells, Cells(*np.array([[anchor], [edge], [edge]]))])
            logs = np.append(logs, float(mp.log(abs(value))))
        return cells, logs

    @np.errstate(all="ignore")
    def log_tail(self, x: Array, upper: bool, follows: bool = True) -> Array:
        """The logarithm of the mass above each x, or up to and including it.

        Unless it `follows` a tail beyond the table, a tiny mass is only known to be tiny.
        """
        cut = np.floor(x) + 1 if self.discrete else x
        survey = self._masses.survey
        is_inside = (cut > survey.low) & (cut < survey.high)
        result = np.where((cut >= survey.high) == upper, -np.inf, self.below[-1])
        cut = cut[is_inside]
        is_crowded = self.discrete and len(cut) > 100 and np.ptp(cut) < 10 * len(cut)
        with effort.limited(self.integrand.allowance + MORE_PER_TAIL * len(cut)):
            result[is_inside] = (
                self._term_by_term(cut, upper) if is_crowded else self._tail(cut, upper, follows)
            )
        return np.where(np.isnan(x), np.nan, np.minimum(result, 0))

    def _tail(self, cut: Array, upper: bool, follows: bool = True) -> Array:
        tails = self._near(cut, upper)
        is_far = (tails < self._trusted) & follows
        for start, stop in self._open_ends:
            is_far |= (cut >= start) & (cut <= stop) & (start < stop)
        if is_far.any():
            tails[is_far] = self._far(cut[is_far], upper)
        return tails

    def _term_by_term(self, cut: Array, upper: bool) -> Array:
        first, last = cut.min(), cut.max()
        terms = self.integrand.accurately(first, np.arange(last - first))[0] + self.integrand.shift
        outermost = self._tail(np.array([last if upper else first]), upper)
        way = -1 if upper else 1
        tails = np.logaddexp.accumulate(np.append(outermost, terms[::way]))[::way]
        return tails[(cut - first).astype(int)]

    def _near(self, cut: Array, upper: bool) -> Array:
        if self.is_listed:
            return (self.above if upper else self.below)[np.searchsorted(self.starts, cut)]
        row = np.maximum(np.searchsorted(self.starts, cut) - 1, 0)
        anchor, left, right = self.cells.take(row)
        offset = np.clip(cut - anchor, left, right)
        part = Cells(anchor, offset, right) if upper else Cells(anchor, left, offset)
        is_whole = cut <= self.starts[row] if upper else cut >= self.stops[row]
        inside = np.where(is_whole, self.logs[row], self._integrals(part, self._floor))
        return np.logaddexp(inside, self.above[row + 1] if upper else self.below[row])

    def _integrals(self, cells: Cells, floor: float = -np.inf) -> Array:
        logs = np.full(len(cells.anchor), -np.inf)
        wide = np.flatnonzero(cells.right > cells.left)
        for start in range(0, len(wide), BATCH):
            batch = wide[start : start + BATCH]
            panels = self._masses.refine(cells.take(batch), np.arange(len(batch)), floor)
            logs[batch] = panels.totals(len(batch)) + self.integrand.shift
        return logs

    def _far(self, cut: Array, upper: bool) -> Array:
        """The outermost tail is integrated afresh, and the others add the cells in between."""
        surveyed = self._masses.survey.cells
        edges = np.unique(np.concatenate([cut, surveyed.anchor + surveyed.left]))
        edges = edges[(edges >= cut.min()) & (edges <= cut.max())]
        ends = (edges[-1], None) if upper else (None, edges[0] - self.discrete)
        outermost = float(precise.context().log(total_of(self.integrand.between(*ends))))
        left, right = edges[:-1], edges[1:]
        is_wide = right - left > np.minimum(np.abs(left), np.abs(right))
        anchor = np.where(is_wide, 0, left if upper else right)
        logs, way = self._integrals(Cells(anchor, left - anchor, right - anchor)), 1 - 2 * upper
        tails = np.logaddexp.accumulate(np.append(outermost, logs[::way]))[::way]
        return tails[np.searchsorted(edges, cut)]

    def log_density(self, x: Array) -> Array:
        """The logarithm of the density at points that lie on the cells; nan elsewhere."""
        row = np.maximum(np.searchsorted(self.starts, x) - 1, 0)
        is_on = (x > self.starts[row]) & (x <= self.stops[row]) & (x < self.integrand.high)
        anchor, logs = self.cells.anchor[row[is_on]], np.full(len(x), np.nan)
        logs[is_on] = self.integrand.accurately(anchor, x[is_on] - anchor)[0] + self.integrand.shift
        return logs

    @cached_property
    def grid(self) -> Array:
        """Points that resolve the shape of the density wherever it has mass."""
        places = self.cells.anchor[:, None] + self.cells.at(np.linspace(0, 1, 17))
        gaps = (self.stops[:-1] + self.starts[1:])[self.stops[:-1] < self.starts[1:]] / 2
        places = np.append(places, gaps)
        return np.unique(np.round(places) if self.discrete else places)

    @np.errstate(all="ignore")
    def invert(
        self,
        target: Array,
        upper: bool,
        log_tail: Callable[[Array, bool], Array],
        log_density: Callable[[Array], Array],
    ) -> Array:
        """The least x whose lower tail reaches the target, or whose upper tail falls to it."""
        sums, way = (self.above, -1) if upper else (self.below, 1)
        row = np.clip(np.searchsorted(way * sums, way * target) - 1, 0, len(self.logs) - 1)
        is_trusted = target > self._trusted
        if self.is_listed and is_trusted.all():
            return self.starts[row]
        low, high = self.integrand.low - self.discrete, self.integrand.high
        padded = np.concatenate([[low, low], self.starts[1:] - self.discrete, [high, high]])
        left = np.where(is_trusted, padded[row], low)
        right = np.where(is_trusted, padded[row + 3], high)
        share = np.exp(target - self.logs[row]) - np.exp(sums[row + upper] - self.logs[row])
        share = np.clip(np.nan_to_num(1 - share if upper else share), 0.001, 0.999)
        x = self.starts[row] + share * (self.stops[row] - self.starts[row])
        answers, pending = np.empty(len(target)), np.arange(len(target))
        for step in range(MOST_STEPS):
            x = np.floor(x) if self.discrete else x
            x = np.where((x > left) & (x < right), x, _middle(left, right, self.discrete))
            tail = log_tail(x, upper)
            miss = way * (tail - target[pending])
            left, right = np.where(miss < 0, x, left), np.where(miss < 0, right, x)
            move = miss * np.exp(tail - log_density(x))
            middle = _middle(left, right, self.discrete)
            right = np.where(right - left < SMALLEST_STEP, np.clip(0, left, right), right)
            is_closed = (middle <= left) | (middle >= right) | (right - left < SMALLEST_STEP)
            is_close = (np.abs(miss) < 1e-7) & (np.abs(move) <= 1e-8 * np.abs(x) + 1e-300)
            is_close = (is_close | (np.abs(miss) < 1e-13) & np.isfinite(move)) & (not self.discrete)
            answers[pending] = np.where(is_close, np.clip(x - move, left, right), right)
            x = middle if step > 8 and step % 2 else x - move
            is_open = ~(is_closed | is_close)
            x, left, right, pending = (part[is_open] for part in (x, left, right, pending))
            if not len(pending):
                break
        return answers


def _single_terms(cells: Cells) -> Cells:
    counts = (cells.right - cells.left).astype(int)
    offsets = np.arange(counts.sum()) + np.repeat(cells.left - (counts.cumsum() - counts), counts)
    return Cells(np.repeat(cells.anchor, counts), offsets, offsets + 1)


def _middle(left: Array, right: Array, discrete: bool) -> Array:
    """The float that has as many floats on either side, so that 64 halvings reach any root."""
    ranks = [np.sign(x).astype(np.int64) * np.abs(x).view(np.int64) for x in (left, right)]
    rank = (ranks[0] >> 1) + (ranks[1] >> 1) + (ranks[0] & ranks[1] & 1)
    middle = np.sign(rank) * np.abs(rank).view(np.float64)
    return np.maximum(np.floor(middle), left + 1) if discrete else middle
