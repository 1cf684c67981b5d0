"""One pair of axes about one quantity: its distributions, and what is marked on them."""

import math
from collections.abc import Callable, Iterator
from itertools import cycle
from typing import Any

import numpy as np
import sympy

from symbayes.api.distribution import Distribution
from symbayes.errors import ModelError
from symbayes.export.charts import Chart, Series
from symbayes.export.curves import (
    MOST_BARS,
    Line,
    Range,
    Shape,
    curve,
    number,
    points_of,
    sampled,
    series,
    window_of,
)
from symbayes.notation import tree as t
from symbayes.notation.derivation import Text, listed, text
from symbayes.notation.numerals import decimal
from symbayes.notation.unicode import unicode
from symbayes.numeric.lambdify import lambdify
from symbayes.special import Indicator

_LINES = (("posterior", "solid"), ("data", "dashed"), ("prior", "dashdotted"), ("green", "dotted"))
_MARKS = ("prior", "data", "green", "purple", "orange", "sky")
_BINS = 40

Mark = Callable[[Range, float], Series]
"""Draws itself once the stretch of the axis and the greatest height are known."""


class Panel:
    def __init__(self, target: t.Node, title: Text = ()) -> None:
        self.target, self.title = target.unplaced(), title
        self.lines: list[Line] = []
        self.marks: list[Mark] = []
        self.places: list[float] = []
        self.subject: t.Node | None = None
        self._colours, self._spans = cycle(_MARKS), 0

    def add(self, distribution: Distribution, label: Text = ()) -> Shape:
        label = label or (t.Call("p", (distribution.subject.unplaced(),)),)
        for line in self.lines:
            if line.label == label:
                return line.shape
        shape = Shape(distribution)
        self.lines.append(Line(shape, label, *_LINES[len(self.lines) % len(_LINES)]))
        return shape

    def shade(self, shape: Shape, condition: Any, question: t.Node, value: sympy.Expr) -> None:
        """Fills the part of a distribution where a condition on its variable holds."""
        x, bounds = sympy.Symbol("x"), []
        quantity = self._quantity(shape, condition)
        condition = condition.xreplace({quantity: x})
        if condition.free_symbols != {x} or not value.is_number:
            raise ModelError(f"To draw {unicode(question)}, give a value to each of its symbols.")
        for relation in condition.atoms(sympy.Rel):
            bounds += [float(side) for side in relation.args if side.is_number and side.is_finite]
        self.places += bounds
        holds, colour = lambdify(Indicator(condition)), next(self._colours)
        shown = decimal(value)
        sign = "approx" if getattr(shown, "rounded", False) else "="
        label = (t.relate(question.unplaced(), sign, shown),)
        self.title = self.title or text("The probability that {}", self._event(question))

        def draw(window: Range, top: float) -> Series:
            if shape.is_discrete:
                points = points_of(self.lines, window)
                heights = shape.heights(points) * holds(x=points)
                return series("bars", points, heights, label, colour, width=0.8 * _gap(points))
            if isinstance(condition, sympy.Eq) and bounds:
                return series("rule", bounds * 2, [0, top], label, colour, "dashed")
            edges = [b + side * 1e-9 * (window[1] - window[0]) for b in bounds for side in (-1, 1)]
            places = np.union1d(shape.landmarks(window), edges)
            found = sampled(lambda at: np.where(holds(x=at), shape.heights(at), 0), places, top)
            return series("area", *found, label, colour)

        self.marks.append(draw)

    def _quantity(self, shape: Shape, condition: Any) -> sympy.Expr:
        """What the axis shows, as it stands in a condition."""
        if shape.law.variable in condition.free_symbols:
            return shape.law.variable
        sides = (side for relation in condition.atoms(sympy.Rel) for side in relation.args)
        return next((side for side in sides if side.free_symbols), shape.law.variable)

    def _event(self, question: t.Node) -> t.Node:
        return next(p for p in question.walk() if isinstance(p, t.Relation | t.Logic)).unplaced()

    def span(self, shape: Shape, region: sympy.Set, noun: str) -> None:
        """A rule under the distribution for each piece of a region."""
        pieces = region.args if isinstance(region, sympy.Union) else (region,)
        if region.free_symbols:
            raise ModelError(f"To draw the {noun}, give a value to each of its symbols.")
        pairs = [
            pair
            for piece in pieces
            for pair in (
                [(x, x) for x in piece]
                if isinstance(piece, sympy.FiniteSet)
                else [(piece.inf, piece.sup)]
            )
        ]
        ends = sorted(float(end) for pair in pairs for end in pair)
        lows, highs = np.array(ends[::2]), np.array(ends[1::2])
        below = shape.numeric.cdf(np.nextafter(lows, -np.inf))
        level = float(np.sum(shape.numeric.cdf(highs) - below))
        label, colour = (f"{100 * level:.3g}% {noun}",), next(self._colours)
        self.places += filter(math.isfinite, ends)
        self._spans += 1
        depth = -0.05 * self._spans
        self.title = ("Credible regions",) if self._spans > 1 else (f"The {noun}",)
        padded = np.array(ends) + 0.4 * shape.is_discrete * np.resize([-1, 1], len(ends))
        self.marks.append(
            lambda window, top: series("span", padded, [depth * top] * len(ends), label, colour)
        )

    def mark(self, shape: Shape, value: Any, noun: str) -> None:
        """A thin rule at a point summary."""
        if not (isinstance(value, sympy.Expr) and value.is_number and math.isfinite(float(value))):
            raise ModelError(f"The {noun} is not one finite number, so I cannot mark it.")
        at, colour = float(value), next(self._colours)
        self.places.append(at)
        label = text(f"{noun} {{}}", decimal(value, 3))
        self.marks.append(
            lambda window, top: series("rule", [at] * 2, [0, top], label, colour, "dashed")
        )

    def add_draws(self, count: int, seed: int) -> None:
        """A histogram of seeded draws from the first distribution, with their mean."""
        shape = self.lines[0].shape
        draws = shape.numeric.rvs(count, random_state=seed)
        label = text(f"{count:,} draws, mean {{}}", number(draws.mean(), 4))
        if count > 1 and shape.distribution.variance.is_finite is not False:
            error = number(draws.std(ddof=1) / math.sqrt(count), 2)
            label += text(" with standard error {}", error)
        colour, self.title = next(self._colours), ("Draws beside the exact distribution",)

        def draw(window: Range, top: float) -> Series:
            if shape.is_discrete:
                points = points_of(self.lines, window)
                shares = [np.mean(draws == point) for point in points]
                return series("bars", points, shares, label, colour, width=0.3 * _gap(points))
            counts, edges = np.histogram(draws, _BINS, window)
            heights = counts / (count * np.diff(edges))
            return series("histogram", edges, [*heights, heights[-1]], label, colour)

        self.marks.append(draw)

    def chart(self) -> Chart:
        lines = self.lines
        window = window_of(lines, self.places)
        is_discrete = all(line.shape.is_discrete for line in lines)
        if len(lines) == 1 and lines[0].shape.law.is_proper and not self.marks:
            lines = [lines[0]._replace(label=())]
        ticks: tuple[float, ...] = ()
        if is_discrete:
            points = points_of(lines, window)
            drawn = list(self._bars(lines, points))
            top = max(max(bars.y) for bars in drawn)
            drawn += [mark(window, top) for mark in self.marks]
            window = (points[0] - 0.7 * _gap(points), points[-1] + 0.7 * _gap(points))
            ticks = tuple(map(float, points)) if len(points) <= 16 else ()
        else:
            peaks = [line.shape.peak(window) for line in lines]
            central = max(p for p, line in zip(peaks, lines, strict=True) if line.central)
            top = min(max(peaks), 3 * central) or 1.0
            drawn = [s for line in lines for s in self._curve(line, window, top)]
            drawn += [mark(window, top) for mark in self.marks]
            top = max([top, *(max(s.y) for s in drawn if s.kind == "histogram")])
        return Chart(
            self.title or _title(lines[0].shape.distribution.subject),
            (self.target,),
            ("probability" if is_discrete else "density",),
            tuple(drawn),
            (float(window[0]), float(window[1])),
            (-0.05 * (self._spans + 0.8) * top if self._spans else 0.0, 1.06 * top),
            ticks,
            subject=self.subject,
        )

    def _curve(self, line: Line, window: Range, top: float) -> list[Series]:
        if line.shape.is_discrete:
            return list(self._bars([line], points_of([line], window)))
        return curve(line, window, top)

    def _bars(self, lines: list[Line], points: Any) -> Iterator[Series]:
        """Several distributions stand side by side at each value; on a fine grid, as curves."""
        width = 0.8 * _gap(points) / len(lines)
        for at, line in enumerate(lines):
            heights = line.shape.function((points[0] - 1, points[-1] + 1), 0.1)(points)
            if len(points) > 2 * MOST_BARS:
                yield series("curve", points, heights, line.label, line.colour, line.dashes)
                continue
            shift = (at - (len(lines) - 1) / 2) * width
            colour = "grey" if line.colour == "posterior" else line.colour
            yield series("bars", points + shift, heights, line.label, colour, width=width)


def _title(subject: t.Node) -> Text:
    if isinstance(subject, t.Given):
        return text(
            "The distribution of {} given {}", subject.targets[0], listed(subject.conditions)
        )
    return text("The distribution of {}", subject)


def _gap(points: Any) -> float:
    return float(np.diff(points).min()) if len(points) > 1 else 1.0
