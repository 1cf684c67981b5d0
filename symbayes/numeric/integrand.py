"""A function to be integrated, evaluated at an anchor plus an offset.

The two are never added before they must be. So `1 - x` is exact at 1e-100 from the anchor 1, and
a peak of width 1e-6 at 1e4 is resolved as finely as one at 0.
"""

import math
from collections.abc import Mapping
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np
import sympy
from sympy import Dummy, Expr, S, Symbol
from sympy.core.relational import Relational

from symbayes.errors import UndecidedError
from symbayes.numeric.backends import LONG, ROUGH, Array, Backend
from symbayes.numeric.compiler import Offset
from symbayes.numeric.evaluator import Evaluator, Judge
from symbayes.numeric.landmarks import landmarks, line_of
from symbayes.numeric.program import Program, in_order, program
from symbayes.numeric.rows import rows_of
from symbayes.numeric.surrogate import Side, Surrogate
from symbayes.special import Statistic, precise, substitute
from symbayes.special.integrals import Accumulation

ANCHOR, OFFSET, SHIFT = Dummy("anchor"), Offset("offset"), Dummy("shift")
TOLERANCE = 2e-11
LARGEST_NESTED_ERROR = 3e-9
MOST_EXACT_ANCHORS = 8
# From this cost on, values are read from polynomials.
WORTH_INTERPOLATING = 50
FEW_PRECISE_VALUES = 20


def moved(body: Expr, x: Symbol, anchor: Expr, offset: Offset) -> Expr:
    """The body at an offset from an anchor, written so that the anchor cancels where it can."""
    place = anchor + offset
    lines = {
        part: sympy.expand_mul(line[0] + line[1] * anchor) + line[1] * offset
        for part in body.atoms(sympy.Add)
        if part.has(x) and (line := line_of(part, x)) and not line[1].is_Number
    }
    differences = {
        r: r.func(substitute(r.lhs - r.rhs, {x: place}), 0, evaluate=False)
        for r in body.atoms(Relational)
        if r.has(x) and not r.has(S.Infinity, S.NegativeInfinity)
    }
    return substitute(body, {**lines, **differences, x: place})


def alternatives(end: Expr) -> dict[Expr, Expr]:
    """The formulas of which an end is one, each with a lead. That with the largest lead holds.

    The leads tell formulas apart whose values round to the same float.
    """
    if not isinstance(end, sympy.Max | sympy.Min):
        return {end: S.Zero}
    way = 1 if isinstance(end, sympy.Max) else -1
    return {part: way * (part - end.args[0]) for part in end.args}


@lru_cache(maxsize=512)
def _chart(body: Expr, x: Symbol, anchor: Expr, fixed: tuple[Symbol, ...]) -> Program:
    shifted = sympy.Mul(moved(body, x, anchor, OFFSET), sympy.exp(-SHIFT), evaluate=False)
    return Program((shifted,), "logged", fixed, (ANCHOR, OFFSET, SHIFT))


class Integrand:
    def __init__(
        self,
        body: Expr,
        x: Symbol,
        ends: tuple[Expr, Expr],
        discrete: bool,
        breaks: tuple[Expr, ...],
        values: Mapping[Symbol, Any],
    ) -> None:
        self.body, self.x, self.ends, self.discrete, self.values = body, x, ends, discrete, values
        self.breaks, self.marks = breaks, landmarks(body, x)
        self.fixed = in_order(values)
        self.parameters = [values[symbol] for symbol in self.fixed]
        self.low, self.high = self.numbers(ends)
        if math.isnan(self.low) or math.isnan(self.high):
            raise UndecidedError(f"The limits {ends[0]} and {ends[1]} are not real numbers.")
        self.shift = 0.0
        """The logarithm of the unit in which the values are given."""
        self.scales: dict[Side, float] = {}
        """How far the function stays within a factor of e, from each anchor where it is flat."""
        anchors = [*map(self._formula_of, ends), *self.marks.poles]
        # An end comes last, to prevail over a pole that only rounding has put in the same place.
        self._charts = {
            place: self._evaluator(ANCHOR if exact.is_Float else exact)
            for exact in reversed(anchors[:MOST_EXACT_ANCHORS])
            if not (discrete or exact.is_infinite)
            for place in self.numbers((exact,))
            if self.low <= place <= self.high and math.isfinite(place)
        }
        self._chart = self._evaluator(ANCHOR)

    def _formula_of(self, end: Expr) -> Expr:
        leads = alternatives(end)
        return list(leads)[np.argmax(self.numbers(tuple(leads.values())))]

    def _evaluator(self, anchor: Expr) -> Evaluator:
        return Evaluator(_chart(self.body, self.x, anchor, self.fixed), self.parameters)

    def numbers(self, expressions: tuple[Expr, ...]) -> list[float]:
        if all(e.is_Number for e in expressions):
            return [float(e) for e in expressions]
        compiled = program(expressions, "value", self.fixed, ())
        return list(Evaluator(compiled, self.parameters).scalars())

    def like(self, body: Expr) -> "Integrand":
        return Integrand(body, self.x, self.ends, self.discrete, (), self.values)

    def between(self, low: float | None, high: float | None) -> "Integrand":
        """The same on a narrower range; None keeps an end."""
        first, last = (
            old if new is None else sympy.Float(new)
            for old, new in zip(self.ends, (low, high), strict=True)
        )
        return Integrand(self.body, self.x, (first, last), self.discrete, self.breaks, self.values)

    @cached_property
    def is_nested(self) -> bool:
        """Whether each value is an integral or a series of its own."""
        return any(self.x in part.free_symbols for part in self.body.atoms(Accumulation))

    @cached_property
    def cost(self) -> float:
        """Roughly how many evaluations of a plain formula one value is worth."""
        sizes = [s.size for s in self.body.atoms(Statistic) if self.x in s.free_symbols]
        return max([1e4 if self.is_nested else 1, *self.numbers(tuple(sizes))])

    @property
    def allowance(self) -> float:
        """The evaluations that a large sample needs for a few thousand points."""
        return 0 if self.is_nested else 5000 * self.cost

    @cached_property
    def tolerance(self) -> float:
        return max(TOLERANCE, 1e-14 * self.cost)

    @np.errstate(all="ignore")
    def ease(self, anchor: float, offset: Array) -> None:
        """Asks no more of an inner integral than extended precision gives at this point."""
        point = map(np.longdouble, (anchor, offset, self.shift))
        error = float(np.max(self._charts.get(anchor, self._chart).run(LONG)(*point)[1]))
        if LARGEST_NESTED_ERROR < error < math.inf:
            raise self.undecided("its parameters are too large for an integral within an integral")
        self.tolerance = max(self.tolerance, 4 * error if error < math.inf else 0)

    @cached_property
    def data_places(self) -> Array:
        """Where each observation puts a landmark."""
        places = (rows_of(statistic).each(self.values) for statistic in self.marks.data)
        return np.unique(np.concatenate([np.empty(0), *places]))

    def logs(
        self, anchor: Array, offset: Array, judge: Judge, last: Backend | None
    ) -> tuple[Array, Array]:
        """The logarithms of the magnitudes, and the signs."""
        shape = np.broadcast_shapes(np.shape(anchor), np.shape(offset))
        anchor, offset = (np.broadcast_to(x, shape).ravel() for x in (anchor, offset))
        table, rest = np.empty((3, anchor.size)), np.ones(anchor.size, dtype=bool)
        for place, chart in [*self._charts.items(), (None, self._chart)]:
            chosen = rest if place is None else anchor == place
            if count := int(np.count_nonzero(chosen)):
                point = anchor[chosen], offset[chosen], self.shift
                table[:, chosen] = chart.settle(point, count, judge, last)
            rest = rest & ~chosen
        return table[0].reshape(shape), table[2].reshape(shape)

    def hastily(self, anchor: Array, offset: Array) -> tuple[Array, Array]:
        """Rough values from the first tier alone, and nan where it has none."""
        return self.logs(anchor, offset, lambda row: row[1] < 1e-2 + 1e-4 * np.abs(row[0]), ROUGH)

    def roughly(
        self, anchor: Array, offset: Array, last: Backend | None = None
    ) -> tuple[Array, Array]:
        return self.logs(anchor, offset, lambda row: row[1] < 1e-3 + 1e-13 * np.abs(row[0]), last)

    def quickly(self, anchor: Array, offset: Array) -> Array:
        """Accurate logarithms, and nan for those that would need the precise tier."""
        return self._directly(anchor, offset, LONG)[0] + self.shift

    def _directly(
        self, anchor: Array, offset: Array, last: Backend | None = None
    ) -> tuple[Array, Array]:
        return self.logs(anchor, offset, lambda row: row[1] < self._allowed(row[0]), last)

    def _allowed(self, logs: Array) -> Array:
        return self.tolerance / 2 * np.maximum(1, np.abs(logs) / 30)

    @cached_property
    def _is_smooth(self) -> bool:
        """Of a series, whether its terms lie on a smooth curve."""
        has_steps = self.discrete and (self.marks.is_sharp or self.body.has(sympy.floor))
        return not (has_steps or self.marks.has_data_kinks or self.marks.oscillates)

    @cached_property
    def is_interpolated(self) -> bool:
        return self._is_smooth and not self.discrete and self.cost >= WORTH_INTERPOLATING

    def accurately(self, anchor: Array, offset: Array) -> tuple[Array, Array]:
        """Values that are costly, as those of the precise tier are, come from polynomials."""
        if not self._is_smooth:
            return self._directly(anchor, offset)
        anchor, offset = np.broadcast_arrays(anchor, offset)
        logs, signs = np.full(offset.shape, np.nan), np.ones(offset.shape)
        if not self.is_interpolated:
            logs, signs = self._directly(anchor, offset, LONG)
        rest = np.isnan(logs)
        if self.is_interpolated or np.count_nonzero(rest) > FEW_PRECISE_VALUES:
            logs[rest], signs[rest] = self._surrogate(anchor[rest], offset[rest])
            rest = np.isnan(logs)
        if rest.any():
            logs[rest], signs[rest] = self._directly(anchor[rest], offset[rest])
        return logs, signs

    @cached_property
    def _surrogate(self) -> Surrogate:
        logs = partial(self._directly, last=LONG if self.is_interpolated else None)
        return Surrogate(logs, self._allowed, (self.low, self.high), self.scales)

    def precisely(self, anchor: float, offset: precise.Real) -> precise.Real:
        """The value at an offset that may be beyond the range of floats; nan if it is unsure."""
        chart = self._charts.get(anchor, self._chart)
        point = {ANCHOR: anchor, OFFSET: offset, SHIFT: self.shift}
        value, is_sure = chart.interpreter(chart.program.expressions[0], point)
        return value if is_sure else precise.context().nan

    def undecided(self, reason: str) -> UndecidedError:
        kind = "sum" if self.discrete else "integral"
        return UndecidedError(f"The {kind} over {self.x.name} could not be settled: {reason}.")
