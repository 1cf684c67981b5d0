"""A statistic of a sample, evaluated at many values of the other symbols."""

import math
from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from sympy import Basic, Dummy, Expr, Symbol

from symbayes.errors import ModelError
from symbayes.numeric import effort
from symbayes.numeric.backends import DOUBLE, LONG, SCALAR, Array, Backend
from symbayes.numeric.compiler import is_logged_statistic
from symbayes.numeric.program import Program, in_order, program
from symbayes.numeric.shortcuts import Shortcuts
from symbayes.special import (
    Column,
    MixtureSum,
    SampleMax,
    SampleProduct,
    SampleSum,
    Statistic,
    precise,
    split_item,
)

BLOCK = 2**15
MANY_ROWS = 100
FEW_PRECISE_ROWS, LARGEST_PRECISE_SAMPLE = 20, 1000
LARGEST_LOGARITHM = 600
LARGEST_SAMPLE = 10**7


def samples_in(expression: Basic) -> dict[Symbol, Expr]:
    """The symbols that stand for whole samples, with their sizes."""
    return {
        Symbol(split_item(item)[0]): statistic.size
        for statistic in expression.atoms(Statistic)
        for item in _items(statistic.body, statistic.index)
    }


def _items(body: Expr, index: Symbol) -> tuple[Symbol, ...]:
    return in_order(s for s in body.free_symbols if split_item(s)[1] == index.name)


class Rows:
    """A statistic: its body is evaluated for each row of the sample, at each point."""

    def __init__(self, statistic: Statistic) -> None:
        self.statistic = statistic
        self.is_logged = is_logged_statistic(statistic)
        self._is_exponential = self.is_logged and isinstance(statistic, SampleSum)
        inner = {part: Dummy() for part in statistic.body.atoms(Statistic)}
        self.body = statistic.body.xreplace(inner)
        inner = {part: name for part, name in inner.items() if self.body.has(name)}
        self.items = _items(self.body, statistic.index)
        self.columns = tuple(self.body.atoms(Column))
        plain = in_order(self.body.free_symbols - {*self.items, statistic.index, *inner.values()})
        self.others = (*plain, *inner.values())
        samples = [Symbol(split_item(item)[0]) for item in self.items]
        self._shortcuts = Shortcuts(statistic, self.body, self.items, self.columns, self.others)
        self.arguments = [statistic.size, *samples, *plain, *inner]

    @cached_property
    def program(self) -> Program:
        form = "logged" if self.is_logged and not self._is_exponential else "linear"
        varying = (self.statistic.index, *self.items, *self.columns, *self.others)
        return program((self.body,), form, (), varying)

    @staticmethod
    def _count(size: Array) -> int:
        if np.ndim(size) or not 0 <= size <= LARGEST_SAMPLE:
            raise ModelError(f"The size of a sample is one number from 0 to {LARGEST_SAMPLE}.")
        return int(size)

    def table(self, size: Array, samples: Any) -> list[Array]:
        """The index, the items and the columns."""
        index = np.arange(1.0, self._count(size) + 1)
        return [index, *samples, *(column.array for column in self.columns)]

    @np.errstate(all="ignore")
    def each(self, known: Mapping[Symbol, Array], most: int = LARGEST_SAMPLE) -> Array:
        """The body for each row, along the last axis; for `most` of them, if there are more."""
        samples = tuple(name for name in in_order(known) if name in samples_in(self.statistic))
        plain = tuple(name for name in in_order(known) if name not in samples)
        first = 1 + len(self.items)
        needed = program((self.arguments[0], *self.arguments[first:]), "linear", samples, plain)
        run = needed.bind(DOUBLE, [known[name] for name in samples])
        size, *others = run(*(np.asarray(known[name], dtype=float) for name in plain))[::2]
        table = self.table(size, [known[name] for name in self.arguments[1:first]])
        rows = (row[:: max(1, math.ceil(size / most))] for row in table)
        values = self.program.bind(DOUBLE, ())(*rows, *(np.asarray(x)[..., None] for x in others))
        return np.atleast_1d(values[0])

    @np.errstate(all="ignore")
    def __call__(self, backend: Backend, size: Array, *arguments: Array) -> tuple[Array, ...]:
        tier, first = LONG if backend is LONG else DOUBLE, len(self.items)
        shape = np.broadcast_shapes(*map(np.shape, arguments[first:]))
        points = [np.broadcast_to(x, shape).ravel() for x in arguments[first:]]
        # The points of an inner integral often repeat the values that matter here.
        is_new = np.arange(math.prod(shape)) == 0
        for x in points:
            is_new[1:] |= x[1:] != x[:-1]
        points = [x[is_new, None].astype(tier.number) for x in points]
        results = self._at(tier, size, arguments[:first], points)
        value, error, sign = results[:, is_new.cumsum() - 1].reshape(3, *shape)
        error = error / backend.names["EPS"] + 2 * np.abs(np.where(value == -np.inf, 0, value))
        return (
            tuple(map(float, (value, error, sign))) if backend is SCALAR else (value, error, sign)
        )

    def _at(self, tier: Backend, size: Array, samples: Any, points: list[Array]) -> Array:
        """Rows of values, absolute errors and signs."""
        run, count = self.program.bind(tier, ()), self._count(size)
        results = np.ones((3, len(points[0]) if points else 1), dtype=tier.number)
        sums = self._shortcuts.sums(run, samples, points) if count >= MANY_ROWS and points else None
        if sums is None:
            table = [row.astype(tier.number) for row in self.table(size, samples)]
            self._row_by_row(run, table, points, results)
        else:
            results[:2] = sums
        if not isinstance(self.statistic, MixtureSum):  # errors of rows do not all point one way
            results[1] /= min(max(count, 1) ** 0.5, 30)
        if self._is_exponential:
            results[:2] = np.log(results[0]), results[1] / results[0]
            if count and (is_far := ~(np.abs(results[0]) < LARGEST_LOGARITHM)).any():
                in_logs = rows_of(MixtureSum(*self.statistic.args))
                results[:, is_far] = in_logs._at(tier, size, samples, [x[is_far] for x in points])
        return results

    def _row_by_row(
        self, run: Any, table: list[Array], points: list[Array], results: Array
    ) -> None:
        count = len(table[0])
        effort.spend(count * results.shape[1] / 2)
        step = max(1, BLOCK // max(count, 1))
        for start in range(0, results.shape[1], step):
            block = results[:, start : start + step]
            chosen = [x[start : start + step] for x in points]
            blocks = []
            for first in range(0, max(count, 1), BLOCK):
                rows = [row[first : first + BLOCK] for row in table]
                extent = block.shape[1], len(rows[0])
                blocks.append(self._reduce(np.broadcast_to(x, extent) for x in run(*rows, *chosen)))
            block[:] = self._reduce(np.stack(blocks, axis=-1))

    def _reduce(self, parts: Any) -> Array:
        values, errors, *signs = parts
        if isinstance(self.statistic, MixtureSum):
            top = np.where(signs[0] < 0, np.nan, values).max(-1, keepdims=True)
            shares = np.exp(np.maximum(values - np.where(top > -np.inf, top, 0), -700))
            total = shares.sum(-1)
            error = np.where(shares > 1e-300, shares * errors, 0).sum(-1) / total
            return np.array([top[..., 0] + np.log(total), error, np.ones(total.shape)])
        sign = signs[0].prod(-1) if signs else np.ones(values.shape[:-1])
        if isinstance(self.statistic, SampleSum | SampleProduct):
            return np.array([values.sum(-1), errors.sum(-1), sign])
        is_max = isinstance(self.statistic, SampleMax)
        value = values.max(-1, initial=-np.inf) if is_max else values.min(-1, initial=np.inf)
        return np.array([value, 30 * errors.max(-1, initial=0), sign])

    def nearly(self, evaluation: Any) -> precise.Real | None:
        """A long product to 13 digits from extended precision, if its rounded arguments allow."""
        size, samples, others = self._inputs(evaluation)
        if not (self.is_logged and size > FEW_PRECISE_ROWS and others):
            return None
        points = [np.array([x, np.nextafter(x, np.inf)]) for x in map(float, others)]
        values, errors, signs = self(LONG, size, *samples, *points)
        if not abs(values[1] - values[0]) + errors[0] * LONG.names["EPS"] < 1e-13:
            return None
        return float(signs[0]) * precise.exp(evaluation.mp, evaluation.mp.mpf(str(values[0])))

    def _inputs(self, evaluation: Any) -> tuple[float, list[Array], list[precise.Real]]:
        first = 1 + len(self.items)
        size = float(evaluation.value(self.arguments[0])[0])
        samples = [evaluation.interpreter.parameters[name] for name in self.arguments[1:first]]
        return size, samples, [evaluation.value(argument)[0] for argument in self.arguments[first:]]

    def precisely(self, evaluation: Any) -> precise.Real:
        mp, (size, samples, others) = evaluation.mp, self._inputs(evaluation)
        if self._is_exponential:  # a sum that is here for its size alone needs no more digits
            value = float(self(DOUBLE, size, *samples, *map(float, others))[0])
            if LARGEST_LOGARITHM < abs(value) < math.inf:
                return precise.exp(mp, mp.mpf(value))
        if size > LARGEST_PRECISE_SAMPLE:
            value, _, sign = self(LONG, size, *samples, *map(float, others))
            value = mp.mpf(float(value))
            return float(sign) * precise.exp(mp, value) if self.is_logged else value
        rows = zip(*(row.tolist() for row in self.table(size, samples)), strict=True)
        points = (dict(zip(self.program.varying, (*row, *others), strict=True)) for row in rows)
        values = [evaluation.interpreter(self.program.expressions[0], point)[0] for point in points]
        combine = {"sum": mp.fsum, "prod": mp.fprod, "max": max, "min": min}
        return combine[self.statistic.word](values)


rows_of = lru_cache(maxsize=256)(Rows)
