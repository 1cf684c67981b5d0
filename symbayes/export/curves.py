"""Turns distributions into points: picks the stretch of the axis, and where to sample it."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import sympy

from symbayes.api.distribution import Distribution
from symbayes.errors import ModelError
from symbayes.export.charts import Series
from symbayes.notation.derivation import Text, text
from symbayes.notation.numerals import decimal
from symbayes.notation.unicode import unicode
from symbayes.numeric.lambdify import lambdify

Range = tuple[float, float]
MOST_BARS = 120
_TAIL = 5e-4
_TOLERANCE, _HALVINGS = 0.002, 8


class Shape:
    """A distribution with numbers for all its symbols. An improper one has only its kernel."""

    def __init__(self, distribution: Distribution) -> None:
        if not hasattr(distribution, "_law"):
            raise ModelError(f"{unicode(distribution.subject)} is of a vector. Draw one entry.")
        self.distribution, self.law = distribution, distribution._law
        symbols = set().union(*(part.kernel.product().free_symbols for part in self.law.parts))
        if missing := sorted(symbol.name for symbol in symbols - {self.law.variable}):
            raise ModelError(
                f"To draw {unicode(distribution.subject)}, give a value to {', '.join(missing)}."
            )
        self.ends: Range = (float(self.law.hull.low), float(self.law.hull.high))
        self.is_discrete = all(part.support.discrete for part in self.law.parts)
        self.atoms = [float(part.support.low) for part in self.law.parts if part.support.is_point]
        self.is_table = len(self.atoms) == len(self.law.parts)

    @cached_property
    def numeric(self) -> Any:
        return self.distribution.numeric()

    @cached_property
    def bulk(self) -> Range | None:
        """Where nearly all the probability lies; a heavy tail is cut short."""
        if not self.law.is_proper:
            return None
        if self.is_table:
            return self.ends
        levels = np.array([_TAIL, 0.1, 0.9, 1 - _TAIL])
        low, first, last, high = map(float, self.numeric.ppf(levels))
        reach = 1.5 * (last - first) + 5 * self.is_discrete or math.inf
        return max(low, first - reach), min(high, last + reach)

    def heights(self, x: Any) -> Any:
        with np.errstate(all="ignore"):
            if self.law.is_proper:
                return np.asarray(self.numeric.pdf(x), dtype=float)
            kernel = sympy.Add(*(part.kernel.product().expression() for part in self.law.parts))
            place = sympy.Symbol("x")
            logarithm = sympy.log(kernel.xreplace({self.law.variable: place}), evaluate=False)
            inside = np.clip(x, *np.nextafter(self.ends, self.ends[::-1]))
            logs = lambdify(logarithm)(**{"x": inside} if logarithm.has(place) else {}) + 0 * x
            return np.where((x < self.ends[0]) | (x > self.ends[1]), -np.inf, logs)

    def function(self, window: Range, usual_height: float) -> Callable[[Any], Any]:
        """The density; an improper kernel is scaled to a height that shows its form."""
        if self.law.is_proper:
            return self.heights
        logs = self.heights(np.linspace(*window, 23)[1:-1])
        shift = logs[np.isfinite(logs)].max(initial=-1e300)
        return lambda x: usual_height * np.exp(np.minimum(self.heights(x) - shift, 50))

    @cached_property
    def _quantiles(self) -> list[float]:
        """Some of each component."""
        levels = np.array([0.002, 0.05, 0.25, 0.5, 0.75, 0.95, 0.998])
        laws = [self.distribution] if self.law.is_proper else []
        if laws and self.distribution.name == "Mixture":
            laws = self.distribution.params[1]
        return [x for law in laws for x in law.numeric().ppf(levels)]

    def landmarks(self, window: Range) -> Any:
        """Places that find every peak, however narrow."""
        places = np.array([*np.linspace(*window, 17), *self._quantiles, *self.ends])
        return np.unique(places[(window[0] <= places) & (places <= window[1])])

    def peak(self, window: Range) -> float:
        """The greatest height, short of any pole at an end of the support."""
        if not self.law.is_proper:
            return 0.0
        x = np.union1d(self.landmarks(window), np.linspace(*window, 201))
        for end in self.ends:
            if math.isfinite(end) and self._has_pole(end, window[1] - window[0]):
                x = x[abs(x - end) > 0.015 * (window[1] - window[0])]
        heights = self.heights(x)
        return float(heights[np.isfinite(heights)].max(initial=0))

    def _has_pole(self, end: float, width: float) -> bool:
        inwards = width if end == self.ends[0] else -width
        near, nearer = self.heights(end + inwards * np.array([1e-6, 1e-9]))
        return bool(nearer > 1.5 * near)


class Line(NamedTuple):
    """A shape in a figure. One that is not `central` may be cut off to give others room."""

    shape: Shape
    label: Text = ()
    colour: str = "posterior"
    dashes: str = "solid"
    central: bool = True


def window_of(lines: Sequence[Line], places: Sequence[float] = ()) -> Range:
    """The stretch of the axis that shows the central shapes, and the others if they are near."""
    needed = [x for line in lines if line.central for x in line.shape.bulk or ()]
    ends = [x for line in lines for x in line.shape.ends]
    first, last = min(ends), max(ends)
    if not needed:
        needed = [x for x in (first, last) if math.isfinite(x)]
        needed = [max(first, min(needed, default=0) - 5), min(last, max(needed, default=0) + 5)]
    low, high = min(*needed, *places), max(*needed, *places)
    width = high - low or 1.0
    for line in lines:
        bulk = line.shape.bulk
        if bulk and max(high, bulk[1]) - min(low, bulk[0]) < 6 * width:
            low, high = min(low, bulk[0]), max(high, bulk[1])
    width = high - low or 1.0
    low = min(first, low) if low - first < 0.35 * width else low - 0.08 * width
    high = max(last, high) if last - high < 0.35 * width else high + 0.08 * width
    if not (math.isfinite(high - low) and (high == low or high - low >= 1e-12 * abs(high))):
        raise ModelError("The distribution is too wide or too narrow for a figure's numbers.")
    return low, high


def sampled(function: Callable[[Any], Any], x: Any, top: float) -> tuple[Any, Any]:
    """Points of a curve, halved until straight lines between them look like it."""

    def clipped(places: Any) -> Any:
        return np.minimum(np.nan_to_num(function(places), nan=0, posinf=2 * top), 2 * top)

    y = clipped(x)
    starts = np.arange(len(x) - 1)
    for _ in range(_HALVINGS):
        middles = (x[starts] + x[starts + 1]) / 2
        heights = clipped(middles)
        is_off = abs(heights - (y[starts] + y[starts + 1]) / 2) > _TOLERANCE * top
        if not is_off.any():
            break
        after = starts[is_off] + 1
        x, y = np.insert(x, after, middles[is_off]), np.insert(y, after, heights[is_off])
        added = after + np.arange(len(after))
        starts = np.sort(np.concatenate((added - 1, added)))
    return x, y


def series(kind: str, x: Any, y: Any, *rest: Any, **named: Any) -> Series:
    return Series(kind, tuple(map(float, x)), tuple(map(float, y)), *rest, **named)


def curve(line: Line, window: Range, top: float) -> list[Series]:
    """A density, with a stem for each point that has a probability of its own."""
    shape = line.shape
    x, y = sampled(shape.function(window, 0.3 * top), shape.landmarks(window), top)
    label = line.label + (" (improper)",) * bool(line.label and not shape.law.is_proper)
    drawn = [series("curve", x, y, label, line.colour, line.dashes)]
    for atom in shape.atoms if shape.law.is_proper else ():
        chance = float(shape.numeric.pmf(atom))
        words = text("{} point mass {}", line.label, number(chance)) if line.label else ()
        drawn.append(
            series("trend", [atom] * 2, [0, chance * top], words, line.colour, line.dashes)
        )
    return drawn


def points_of(lines: Sequence[Line], window: Range) -> Any:
    """The values of discrete shapes; of very many, every so-manieth."""
    atoms = [x for line in lines for x in line.shape.atoms]
    if all(line.shape.is_table for line in lines):
        return np.unique(atoms)
    low, high = math.ceil(window[0]), math.floor(window[1])
    return np.union1d(np.arange(low, high + 1.0, (high - low) // MOST_BARS + 1), atoms)


def number(value: float, digits: int = 3) -> Any:
    return decimal(sympy.Float(value), digits)
