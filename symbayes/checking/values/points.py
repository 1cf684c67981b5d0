"""Seeded points inside the domains of a step's symbols."""

from collections.abc import Mapping
from enum import Enum
from functools import lru_cache
from typing import NamedTuple, Protocol
from zlib import crc32

import numpy as np

from symbayes.checking.formulas import INDEX, Domain, free_names
from symbayes.checking.values.evaluation import Budget, Evaluator
from symbayes.checking.values.scaled import Array
from symbayes.notation import tree as t

ROWS = 6
"""Distinct items in a sample whose values are not given."""
VARIANTS = 5
"""Values of the variable that `∝` is about, for each point."""


class Regime(Enum):
    """Where a step has no value at usual points, it is tried at others."""

    USUAL = "usual"
    MIXED = "mixed"
    SMALL = "small"
    LARGE = "large"
    LIMIT = "a very large sample"


class Data(NamedTuple):
    """What is known of a sample: its values, or some of its statistics."""

    size: t.Node
    values: tuple[t.Node, ...] = ()
    statistics: Mapping[str, t.Node] = {}


class Space(Protocol):
    """The symbols of one step."""

    rows: int
    is_smooth: bool
    budget: Budget

    def domain(self, name: str) -> Domain: ...

    def data(self, name: str) -> Data: ...

    def is_size(self, name: str) -> bool: ...

    def subject(self, name: str) -> t.Node | None: ...


@lru_cache(maxsize=4096)
def _uniform(name: str, regime: str, rows: int, count: int) -> Array:
    """Numbers spread evenly over (0, 1), in an order of the name's own."""
    generator = np.random.default_rng(crc32(f"{name} {regime}".encode()))
    strata = generator.permuted(np.tile(np.arange(count), (rows, 1)), axis=1)
    return (strata + generator.uniform(0.05, 0.95, (rows, count))) / count


class Points:
    def __init__(self, space: Space, regime: Regime, count: int) -> None:
        self.space, self.regime, self.count, self.rows = space, regime, count, space.rows
        self.budget = space.budget
        self.symbols: dict[str, Array] = {}
        self.samples: dict[str, Array] = {}
        self.evaluator = Evaluator(self)

    def symbol(self, name: str) -> Array:
        if name not in self.symbols:
            self.symbols[name] = np.full(self.count, 2.5)  # in case its own bounds mention it
            self.symbols[name] = self._draw(name, self.space.domain(name), 1)[0]
        return self.symbols[name]

    def sample(self, name: str) -> Array:
        if name not in self.samples:
            self.samples[name] = np.full((self.rows, self.count), 2.5)
            self.samples[name] = self._sample(name, self.space.data(name))
        return self.samples[name]

    def with_other(self, sample: str) -> "Points":
        """The same points, with another sample that fits what is stated of it."""
        other = Points(self.space, self.regime, self.count)
        other.symbols, other.samples = dict(self.symbols), dict(self.samples)
        other.samples[sample] = other._sample(sample, self.space.data(sample), is_wide=True)
        return other

    def _bound(self, node: t.Node, rows: int) -> Array:
        places = np.arange(1.0, rows + 1)[:, None]
        return Evaluator(self).along(INDEX, places, node).plain

    def _draw(self, name: str, domain: Domain, rows: int, is_wide: bool = False) -> Array:
        u = _uniform(f"{name} {is_wide}", self.regime.value, rows, self.count)
        if domain.points and not domain.is_mixed:
            points = [self._bound(point, rows) + 0 * u for point in domain.points]
            return np.take_along_axis(np.array(points), (u * len(points)).astype(int)[None], 0)[0]
        low, high = (None if end is None else self._bound(end, rows) for end in domain[:2])
        if self.space.is_size(name):
            largest = {Regime.LARGE: 3000, Regime.LIMIT: 6e5}.get(self.regime, 9)
            return np.floor(largest / 3 + u * (largest * 2 / 3 + 1))
        # The items that a parameter bounds are sometimes all far from it, and sometimes all near.
        turn = np.arange(self.count) % 3 if rows > 1 and not domain.is_whole else 0
        if domain.high and free_names(domain.high):
            u = np.choose(turn, (u, u / 6, 1 - u / 6))
        if low is not None and high is not None:
            if domain.is_whole and self.regime is not Regime.LIMIT:
                return low + np.floor(u * (high - low + 1))
            share = low + (high - low) * (0.04 + 0.92 * u)
            return np.floor(share) if domain.is_whole else _short(share, low, high)
        if low is None and high is None:
            spread = (6 * u - 2.5) * (30 if self.regime is Regime.LARGE else 1)
            return np.round(spread, 0 if domain.is_whole else 2)
        distance = self._distance(name, u, domain, rows, is_wide)
        if domain.low and free_names(domain.low):
            distance = np.choose(turn, (distance, distance + 6, distance / 6))
        return high - distance if low is None else _short(low + distance, low, np.inf)

    def _distance(self, name: str, u: Array, domain: Domain, rows: int, is_wide: bool) -> Array:
        """How far a symbol lies from its one bound."""
        if self.regime is Regime.LIMIT and rows == 1 and name[0] in "xyskS" and len(name) == 1:
            return np.floor(self.symbol("n") * (0.1 + 0.8 * u))
        if domain.is_whole:
            return np.floor(u * (40 if self.regime is Regime.LARGE else 5))
        if self.regime is Regime.SMALL:
            return 0.05 + 0.9 * u
        low, high = (0.15, 15.0) if is_wide else (2.1, 5.5) if self.space.is_smooth else (0.3, 4.0)
        if self.regime is Regime.MIXED:
            return np.where(u < 0.5, 0.3 + 0.8 * u, 4 + 6 * u)
        return low * (high / low) ** u * (40 if self.regime is Regime.LARGE else 1)

    def _sample(self, name: str, data: Data, is_wide: bool = False) -> Array:
        evaluate = Evaluator(self).plain
        if data.values:
            values = [*data.values, *data.values[-1:] * (self.rows - len(data.values))]
            return np.array([evaluate(value) for value in values]).reshape(
                self.rows, -1
            ) + np.zeros(self.count)
        domain = self.space.domain(name)
        items = self._draw(name, domain, self.rows, is_wide)
        known = {key: evaluate(value) for key, value in data.statistics.items()}
        return _fitted(items, evaluate(data.size), known, domain) if known else items


def _short(values: Array, low: Array, high: Array) -> Array:
    """With two decimals where there is room, so that a counterexample can be tried by hand."""
    rounded = np.round(values, 2)
    return np.where((rounded > low) & (rounded < high) & (high - low > 0.5), rounded, values)


def _fitted(items: Array, size: Array, known: Mapping[str, Array], domain: Domain) -> Array:
    """A sample with these statistics. Its items need not be whole numbers."""
    rows = np.arange(1.0, len(items) + 1)[:, None]
    counts = (rows <= size) * np.ones_like(items)
    counts[-1] = np.maximum(0, size - len(items) + 1)
    deviations = items + np.sin(rows) / 4
    deviations -= (deviations * counts).sum(axis=0) / size
    mean = known["sum"] / size if "sum" in known else known.get("mean")
    if mean is None and ("max" in known or "min" in known):
        high = known.get("max", known.get("min", 0) + 3)
        low = known.get("min", high - np.abs(high) / 2)
        between = low + (high - low) * rows / (len(rows) + 3) + 0 * items
        return np.where(rows == 1, high, np.where(rows == 2, low, between))
    mean = (items * counts).sum(axis=0) / size if mean is None else mean
    if "var" in known:
        squares = (deviations**2 * counts).sum(axis=0)
        return mean + deviations * np.sqrt(known["var"] * (size - 1) / squares)
    room = 1.0 if domain.low is None else np.minimum(mean, np.abs(1 - mean)) / 2
    return mean + deviations * room / np.abs(deviations).max(axis=0)


class Variants(Points):
    """Each point several times over, with other values of some symbols."""

    def __init__(self, base: Points, varied: frozenset[str], also: Domain | None = None) -> None:
        super().__init__(base.space, base.regime, base.count * VARIANTS)
        self.base, self.varied, self.also = base, varied, also

    def symbol(self, name: str) -> Array:
        if name not in self.symbols:
            self.symbols[name] = np.tile(self.base.symbol(name), VARIANTS)
            if name in self.varied and not isinstance(self.space.subject(name), t.Index):
                self.symbols[name] = self._varied(name, self.symbols[name][None])[0]
        return self.symbols[name]

    def sample(self, name: str) -> Array:
        if name not in self.samples:
            self.samples[name] = np.tile(self.base.sample(name), VARIANTS)
            subject = self.space.subject(name) if name in self.varied else t.Name(name)
            if not isinstance(subject, t.Name):
                usual, rows = self.samples[name], np.arange(1, self.rows + 1)[:, None]
                is_moved = subject is None or rows == self.evaluator.plain(subject.children()[1])
                self.samples[name] = np.where(is_moved, self._varied(name, usual), usual)
        return self.samples[name]

    def with_other(self, sample: str) -> Points:
        other = super().with_other(sample)
        other.samples[sample] = np.tile(self.base.with_other(sample).sample(sample), VARIANTS)
        return other

    def _varied(self, name: str, usual: Array) -> Array:
        """The first variant is the point itself; the last may come from a second domain."""
        variant = np.arange(self.count) // self.base.count
        values = self._draw(name, self.space.domain(name), len(usual), is_wide=True)
        if self.also is not None:
            others = self._draw(name, self.also, len(usual), is_wide=True)
            values = np.where(variant == VARIANTS - 1, others, values)
        return np.where(variant == 0, usual, values)
