"""Runs a program on the quickest backend whose error bound is good enough, element by element."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from symbayes.numeric.backends import BULK, DOUBLE, GIVES_UP, LONG, ROUGH, SCALAR, Array, Backend
from symbayes.numeric.interpreter import Interpreter
from symbayes.numeric.program import Program
from symbayes.special import precise

TOLERANCE = 5e-10
# Temporaries of this many elements stay in the processor's cache.
CHUNK = 2**16
# Unless they are small beside the result, the allocator hands them back to the system each time.
SMALL_CHUNK = 2**14
MOST_TEMPORARY_ELEMENTS = 2**23

Judge = Callable[[Array], Array]


def _is_accurate(results: Sequence[Array]) -> Array:
    verdict = results[1] <= TOLERANCE
    for doubt in results[3::2]:
        verdict = verdict & (doubt <= TOLERANCE)
    return verdict


class Evaluator:
    """A program with values for its fixed symbols."""

    def __init__(self, program: Program, values: Sequence[Any] = ()) -> None:
        self.program, self.values = program, values
        self._runs: dict[Backend, Callable[..., tuple[Any, ...]]] = {}

    def run(self, backend: Backend) -> Callable[..., tuple[Any, ...]]:
        if backend not in self._runs:
            self._runs[backend] = self.program.bind(backend, self.values)
        return self._runs[backend]

    @cached_property
    def interpreter(self) -> Interpreter:
        parameters = dict(zip(self.program.fixed, self.values, strict=True))
        return Interpreter(parameters)

    def scalars(self, *point: float) -> Sequence[float]:
        """The values of the expressions at one point."""
        try:
            results = self.run(SCALAR)(*point)
            if _is_accurate(results):
                return results[::2]
        except GIVES_UP:
            pass
        return [float(values[0]) for values in self.settle(point, 1, _is_accurate)[::2]]

    @np.errstate(all="ignore")
    def arrays(self, *points: Array) -> list[Array]:
        """The values of the expressions at points that broadcast."""
        shape = np.broadcast_shapes(*map(np.shape, points))
        flat = [np.broadcast_to(x, shape).ravel() if np.ndim(x) else np.float64(x) for x in points]
        count = math.prod(shape)
        outputs = [np.empty(count) for _ in self.program.expressions]
        longest = max(SMALL_CHUNK, min(CHUNK, count // 10))
        for chunk, part in self._chunks(flat, count, longest):
            try:
                results: Array = self.run(BULK)(*part)
                is_settled = bool(np.asarray(_is_accurate(results)).all())
            except GIVES_UP:
                is_settled = False
            if not is_settled:
                results = self.settle(part, chunk.stop - chunk.start, _is_accurate)
                # A condition on nan is false, and has picked a branch as if the value were known.
                for x in part:
                    results[:, np.broadcast_to(np.isnan(x), results.shape[1])] = math.nan
            for output, values in zip(outputs, results[::2], strict=True):
                output[chunk] = values
        return [output.reshape(shape) for output in outputs]

    def _chunks(
        self, points: Array, count: int, longest: int = CHUNK
    ) -> Iterator[tuple[slice, list[Array]]]:
        step = max(1, min(longest, MOST_TEMPORARY_ELEMENTS // self.program.length))
        for start in range(0, count, step):
            chunk = slice(start, min(start + step, count))
            yield chunk, [x[chunk] if np.ndim(x) else x for x in points]

    @np.errstate(all="ignore")
    def settle(
        self, points: Sequence[Array], count: int, judge: Judge, last: Backend | None = None
    ) -> Array:
        """The program's results as rows, each column from the first tier that `judge` accepts.

        What would need a tier beyond the `last` is nan.
        """
        first = ROUGH if last is ROUGH else DOUBLE
        width = 3 if self.program.form == "logged" else 2
        table = np.empty((width * len(self.program.expressions), count))
        for chunk, part in self._chunks([np.asarray(x, dtype=float) for x in points], count):
            for row, values in zip(table, self.run(first)(*part), strict=True):
                row[chunk] = values
        doubtful = np.flatnonzero(~judge(table))
        if not doubtful.size or last is first:
            table[:, doubtful] = math.nan
            return table
        columns = np.array([np.broadcast_to(x, count)[doubtful] for x in points], dtype=float)
        columns = columns.reshape(len(points), doubtful.size)
        for chunk, part in self._chunks(columns.astype(np.longdouble), doubtful.size):
            for row, values in zip(table, self.run(LONG)(*part), strict=True):
                row[doubtful[chunk]] = values
        remaining = ~judge(table[:, doubtful])
        if last is LONG:
            table[:, doubtful[remaining]] = math.nan
            return table
        known: dict[bytes, list[float]] = {}
        for place, point in zip(doubtful[remaining], columns.T[remaining], strict=True):
            key = point.tobytes()
            if key not in known:
                known[key] = self._precisely(point.tolist())
            table[:, place] = known[key]
        return table

    def _precisely(self, point: Sequence[float]) -> list[float]:
        mp, results = precise.context(), []
        values = dict(zip(self.program.varying, point, strict=True))
        for expression in self.program.expressions:
            value = mp.nan
            if not any(map(math.isnan, point)):
                value, is_sure = self.interpreter(expression, values)
                if not is_sure:  # every bit cancelled, and only a result near 0 means anything
                    value = mp.nan if float(value) else mp.zero
            if self.program.form == "logged":
                results += [float(mp.log(abs(value))), 0.0, -1.0 if value < 0 else 1.0]
            else:
                results += [float(value), 0.0]
        return results

    def holds(self, *points: Array) -> Sequence[Array]:
        """Whether each condition is true."""
        if all(type(x) is float for x in points):
            try:
                return self.run(SCALAR)(*points)
            except GIVES_UP:
                pass
        with np.errstate(all="ignore"):
            return self.run(DOUBLE)(*map(np.asarray, points))
