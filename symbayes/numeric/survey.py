"""Finds where the mass of a function lies.

Cells grow geometrically away from each anchor: the ends, 0, the landmarks and the peaks. In
logarithms a narrow peak shows from afar, so a few probes in each cell are enough to find it.
"""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from symbayes.numeric.backends import LONG, Array
from symbayes.numeric.integrand import Integrand
from symbayes.numeric.panels import POINTS, Cells
from symbayes.numeric.surrogate import Side

_OUTER = np.array([14, 16, 19, 22, 26, 30, 36, 44, 54, 66, 80, 100, 130, 166])
DISTANCES = 4.0 ** np.concatenate([-_OUTER[::-1], np.arange(-12, 13), _OUTER])
LONGEST_PLAIN_SUM = 2000
MOST_DATA_ANCHORS = 16
MOST_DATA_CUTS = 1000
MOST_PEAKS = 200
COSTLY = 2000
# A peak is narrow if the logarithm falls by this much from one probe to the next.
STEEP = 3.0
FLAT, COSTLY_FLAT = 1e-6, 1e-2
VANISHED = 1000
FADED = 48
FIRST_SETTLED = 7


class Arm(NamedTuple):
    """The stretch on one side of an anchor, cut at these distances from it."""

    anchor: float
    direction: int
    edges: Array
    is_endless: bool = False

    def cells(self) -> Cells:
        """From the anchor outwards."""
        near, far = self.direction * self.edges[:-1], self.direction * self.edges[1:]
        return Cells(np.full(len(near), self.anchor), np.minimum(near, far), np.maximum(near, far))


class Limit(NamedTuple):
    """What lies beyond the cells of an arm: nearer to the anchor, or farther from it."""

    arm: Arm
    is_far: bool
    log_weights: Array
    """The logarithms of distance times value, at probes that approach the limit."""
    signs: Array


class Survey:
    """Cells in order, a bound on the mass of each, and the limits that they leave open."""

    def __init__(self, integrand: Integrand, is_thorough: bool = True) -> None:
        self.integrand, self.discrete = integrand, integrand.discrete
        self.low, self.high = integrand.low, integrand.high
        if self.discrete:
            self.low, self.high = float(np.ceil(self.low)), float(np.floor(self.high)) + 1
        # The peaks of a mere part of an integrand are not worth the slower tiers.
        self._is_thorough = is_thorough
        self._values = integrand.roughly if is_thorough else integrand.hastily
        self.peaks: list[float] = []
        self.limits: list[Limit] = []
        self.scales: dict[Side, float] = {}
        self._cuts = np.empty(0)
        self._fractions = np.array(
            [0.5] if integrand.cost > COSTLY else [1 / 8, 3 / 8, 5 / 8, 7 / 8]
        )
        if self.discrete and self.high - self.low <= LONGEST_PLAIN_SUM:
            self._probe([Arm(self.low, 1, self._plain_edges())])
        else:
            self._search(self._landmarks())
        self._conclude()

    def _plain_edges(self) -> Array:
        return np.append(np.arange(0.0, self.high - self.low, POINTS), self.high - self.low)

    def _landmarks(self) -> list[float]:
        integrand = self.integrand
        places = integrand.numbers((*integrand.breaks, *integrand.marks.places))
        data = integrand.data_places
        if len(data) <= MOST_DATA_ANCHORS:
            places += data.tolist()
        else:
            most = MOST_DATA_CUTS if integrand.cost <= COSTLY else MOST_DATA_ANCHORS
            self._cuts = data[np.unique(np.linspace(0, len(data) - 1, most).astype(int))]
            places.append(data[len(data) // 2])
        for hill in integrand.marks.hills if self._is_thorough else ():
            places += Survey(integrand.like(hill), is_thorough=False).peaks
        return [0.0, self.low, self.high, *places]

    def _search(self, places: list[float]) -> None:
        anchors: set[float] = set()
        for _ in range(4):
            inside = (p for p in places if self.low <= p <= self.high and math.isfinite(p))
            new = {float(round(p)) if self.discrete else float(p) for p in inside} - anchors
            if not new:
                break
            anchors |= new
            self._probe(self._arms_from(sorted(anchors)))
            places = self._narrow_peaks()
            self.peaks += places

    def _arms_from(self, anchors: list[float]) -> list[Arm]:
        distances = DISTANCES if len(anchors) <= 20 else DISTANCES[::3]
        arms = [self._arm(anchors[0], -1, math.inf, DISTANCES)] if self.low < anchors[0] else []
        for start, end in pairwise(anchors):
            half = (end - start) // 2 if self.discrete else (end - start) / 2
            arms.append(self._arm(start, 1, half, distances))
            arms.append(self._arm(end, -1, end - start - half, distances))
        arms += [self._arm(anchors[-1], 1, math.inf, DISTANCES)] if anchors[-1] < self.high else []
        return [arm for arm in arms if len(arm.edges) > 1]

    def _arm(self, anchor: float, direction: int, length: float, distances: Array) -> Arm:
        is_endless = math.isinf(length)
        if is_endless and abs(anchor) > 1e20:
            distances = np.append(distances, np.minimum(abs(anchor) * distances[26:], 1e305))
        cuts = (self._cuts - anchor) * direction
        steps = [] if is_endless else [length / 4, length / 2, length * 0.75, length]
        edges = np.concatenate([distances, cuts[cuts > 0], steps])
        edges = edges[edges <= length]
        if self.discrete:
            edges = np.append(np.round(edges[(edges >= 16) | (edges == length)]), 0)
        return Arm(anchor, direction, np.unique(edges), is_endless)

    def _probe(self, arms: list[Arm]) -> None:
        """Evaluates each cell at a few points, all in the order of the line."""
        self._arms = arms
        self._cells = Cells.join(arm.cells().take(slice(None, None, arm.direction)) for arm in arms)
        offsets = self._cells.at(self._fractions)
        self._offsets = np.floor(offsets) if self.discrete else offsets
        anchors = self._cells.anchor[:, None]
        is_nested = self.integrand.is_nested and not self.discrete
        if is_nested or not self._is_thorough:
            self._logs, self._signs = self.integrand.hastily(anchors, self._offsets)
        else:
            self._logs, self._signs = self.integrand.roughly(anchors, self._offsets, LONG)
        self._skip_valleys()
        if is_nested:
            self._fill_arms()
        elif self._is_thorough and (gaps := np.isnan(self._logs)).any():
            places = np.broadcast_to(anchors, gaps.shape)[gaps], self._offsets[gaps]
            self._logs[gaps], self._signs[gaps] = self._values(*places)
            self._skip_valleys()

    def _fill_arms(self) -> None:
        is_kept, shortened = np.zeros(len(self._offsets), dtype=bool), []
        for arm, rows in self._rows():
            middle = 1 if arm.is_endless else min(1, arm.edges[-1] / 2)
            start = int(np.argmin(np.abs(np.log(arm.edges[1:] / middle))))
            stop = start + self._fill(rows[start:], arm.is_endless)
            first = start + 1 - self._fill(rows[start::-1], True)
            is_kept[rows[first:stop]] = True
            shortened.append(arm._replace(edges=arm.edges[first : stop + 1]))
        self._arms, self._cells = shortened, self._cells.take(is_kept)
        self._offsets, self._logs, self._signs = (
            table[is_kept] for table in (self._offsets, self._logs, self._signs)
        )

    def _skip_valleys(self) -> None:
        """Gaps between probes at which the function has vanished count as vanished too.

        They would be slow to fill, and far out a formula may come to infinity times zero.
        """
        logs = self._logs.ravel()
        gaps, known = np.flatnonzero(np.isnan(logs)), np.flatnonzero(~np.isnan(logs))
        if len(known):
            sides = np.clip(np.searchsorted(known, gaps) - [[1], [0]], 0, len(known) - 1)
            is_low = logs[known] < logs[known].max() - VANISHED
            ends = np.array([0, -1])  # beyond the last of them, it must still be falling
            is_low[ends] &= logs[known[ends]] <= logs[known[[1 % len(known), -2 % len(known)]]]
            skipped = gaps[is_low[sides].all(axis=0)]
            self._logs.flat[skipped], self._signs.flat[skipped] = -1e300, 0

    def _fill(self, rows: Array, may_end: bool) -> int:
        """Surveys in full the inner integrals that a batch left open. Returns how many rows count.

        Those are slow, and far out they fail. So none is done where the function has faded, and the
        arm ends early where the function has settled into a power law. A value that is only
        guessed has the sign 0.
        """
        distances = np.log(np.abs(self._offsets[rows, 0]))
        weights = np.empty(len(rows))
        for k, row in enumerate(rows):
            if np.isnan(self._logs[row, 0]):
                if k and -np.inf < weights[k - 1] < weights[:k].max() - FADED:
                    fall = 2 * max(0, distances[k] - distances[k - 1])
                    self._logs[row], self._signs[row] = self._logs[rows[k - 1]] - fall, 0
                elif may_end and k > FIRST_SETTLED and _is_a_line(distances[:k], weights[:k]):
                    return k
                else:
                    found = self._values(self._cells.anchor[row], self._offsets[row])
                    self._logs[row], self._signs[row] = found
            weights[k] = self._logs[row, 0] + distances[k]
        return len(rows)

    def _rows(self) -> Iterator[tuple[Arm, Array]]:
        """Each arm with the rows of its cells, from the anchor outwards."""
        start = 0
        for arm in self._arms:
            yield arm, np.arange(start, start + len(arm.edges) - 1)[:: arm.direction]
            start += len(arm.edges) - 1

    @np.errstate(all="ignore")
    def _narrow_peaks(self) -> list[float]:
        anchor = np.repeat(self._cells.anchor, len(self._fractions))
        offset, logs = self._offsets.ravel(), self._logs.ravel()
        logs = np.where((self._signs.ravel() == 0) & (logs > -np.inf), np.nan, logs)
        is_new = np.append(True, (np.diff(offset) != 0) | (np.diff(anchor) != 0))
        anchor, offset, logs = anchor[is_new], offset[is_new], logs[is_new]
        before, here, after = logs[:-2], logs[1:-1], logs[2:]
        is_narrow = here - np.minimum(before, after) > STEEP + 1e-12 * np.abs(here)
        is_at_anchor = (anchor[:-2] == anchor[2:]) & (offset[:-2] < 0) & (offset[2:] > 0)
        found = np.flatnonzero((here > before) & (here >= after) & is_narrow & ~is_at_anchor)
        most = 5 if self.integrand.marks.oscillates else MOST_PEAKS
        found = found[np.argsort(-here[found])[:most]]
        places = anchor + offset
        return self._climb(places[found], places[found + 2])

    def _climb(self, left: Array, right: Array) -> list[float]:
        """The top of each bracket, to within the width of its peak."""
        tops: list[float] = []
        fractions = np.linspace(0, 1, 9 if self.integrand.cost > COSTLY else 33)
        while len(left):
            places: Array = Cells(0 * left, left, right).at(fractions)
            places = np.round(places) if self.discrete else places
            logs = np.nan_to_num(self._values(places, 0.0)[0], nan=-np.inf)
            rows, best = np.arange(len(left)), logs.argmax(axis=1)
            sides = np.maximum(best - 1, 0), np.minimum(best + 1, len(fractions) - 1)
            fall = logs[rows, best] - np.minimum(logs[rows, sides[0]], logs[rows, sides[1]])
            width = right - left
            left, right = places[rows, sides[0]], places[rows, sides[1]]
            finest = np.maximum(2 * np.spacing(np.abs(left)), 2 if self.discrete else 1e-100)
            is_open = (fall > 0.5) & (right - left > finest) & (right - left < width)
            tops += places[rows, best][~is_open].tolist()
            left, right = left[is_open], right[is_open]
        return tops

    @np.errstate(all="ignore")
    def _conclude(self) -> None:
        left, right = self._cells.left.copy(), self._cells.right.copy()
        is_kept = np.ones(len(left), dtype=bool)
        flatness = COSTLY_FLAT if self.integrand.cost > COSTLY else FLAT
        for arm, rows in self._rows():
            logs, signs, offsets = (
                table[rows][:, :: arm.direction].ravel()
                for table in (self._logs, self._signs, self._offsets)
            )
            weights = logs + np.log(np.abs(offsets))
            if arm.is_endless:
                self.limits.append(Limit(arm, True, weights, signs))
            if self.discrete:
                continue
            is_flat = (np.abs(logs - logs[0]) < flatness) | (logs == logs[0])
            flat = np.argmin(np.append(is_flat, False)) // len(self._fractions)
            if flat * len(self._fractions) < 2:
                self.limits.append(Limit(arm, False, weights[::-1], signs[::-1]))
            else:  # one cell reaches from the anchor to where the function begins to change
                is_kept[rows[: flat - 1]] = False
                if not signs[0] and logs[0] > -np.inf:  # it has faded, and was only guessed
                    continue
                (left if arm.direction > 0 else right)[rows[flat - 1]] = 0
                near = np.argmin(np.append(np.abs(logs - logs[0]) < 1, False)) - 1
                self.scales[arm.anchor, arm.direction] = 2 ** np.round(np.log2(abs(offsets[near])))
        padded = np.pad(self._logs.ravel(), 1, mode="edge")
        nearby = np.maximum(np.maximum(padded[:-2], padded[2:]), padded[1:-1])
        self.cells = Cells(self._cells.anchor, left, right).take(is_kept)
        log_widths = np.log(right - left)[is_kept]
        self.most = nearby.reshape(self._logs.shape).max(axis=1)[is_kept] + log_widths
        """About the most that each cell can hold, as a logarithm."""
        masses = self._logs.min(axis=1)[is_kept] + log_widths
        self.least = max(masses.max(), self._logs.max() if self.discrete else -np.inf)
        """About the least that all of them hold together."""
        self.top = self._logs[is_kept][
            np.argmax(self._logs.max(axis=1)[is_kept] + log_widths)
        ].max()
        """The logarithm of the function where its mass is."""


def _is_a_line(x: Array, y: Array) -> bool:
    """Whether the last few points lie on one."""
    return bool(np.isfinite(y[-4:]).all() and np.ptp(np.diff(y[-4:]) / np.diff(x[-4:])) < 0.03)
