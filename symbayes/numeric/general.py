"""The methods of a law that need no formula but its density and its atoms."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from sympy import S, Symbol

from symbayes.errors import UndecidedError
from symbayes.numeric import effort
from symbayes.numeric.backends import Array
from symbayes.numeric.evaluator import TOLERANCE, Evaluator
from symbayes.numeric.formulas import Compiled
from symbayes.numeric.integrand import Integrand
from symbayes.numeric.program import program
from symbayes.numeric.table import Table

# A probability this near to a step of the distribution function counts as on it.
STEP_TOLERANCE = 1e-11
# A table whose total is further from 1 has missed something.
LARGEST_LOSS = 1e-6
# Logarithms of densities that are this near count as equal.
TIE = 1e-9


def _has_accurate_logs(rows: Array) -> Array:
    return np.all(rows[1::3] < TOLERANCE / 50 * np.maximum(1, np.abs(rows[::3])), axis=0)


class Ranking:
    """Points, with the logarithms of their probabilities."""

    def __init__(self, points: Array, logs: Array) -> None:
        self.points, self.logs = points, logs
        self._ranked = np.sort(logs)[::-1]
        self._totals = np.exp(self._ranked).cumsum()

    def likeliest(self, level: float) -> Array:
        """The fewest points that hold this much, and those that tie with them."""
        needed = self._totals[:-1].searchsorted(level - STEP_TOLERANCE)
        return self.points[self.logs >= self._ranked[needed] - TIE]


class General:
    """A law with single numbers for its parameters. Its methods take and return flat arrays."""

    def __init__(self, compiled: Compiled, values: Mapping[Symbol, Any]) -> None:
        self.compiled, self.formulas, self.values = compiled, compiled.formulas, values
        self.has_density = self.formulas.density is not S.Zero
        self._evaluators: dict[str, Evaluator | None] = {}

    def formula(self, name: str) -> Evaluator | None:
        if name not in self._evaluators:
            found = self.compiled.program(name, ())
            self._evaluators[name] = Evaluator(found, [*self.values.values()]) if found else None
        return self._evaluators[name]

    @cached_property
    def integrand(self) -> Integrand:
        f = self.formulas
        ends = f.low, f.high
        return Integrand(f.density, f.variable, ends, f.discrete, f.breaks, self.values)

    @cached_property
    def table(self) -> Table:
        with effort.limited(self.integrand.allowance):
            table = Table(self.integrand)
        total = np.exp(table.below[-1]) + np.exp(self.atoms[1]).sum()
        if not abs(total - 1) < LARGEST_LOSS:
            raise self.integrand.undecided(f"the probabilities that I found total {total:.9g}")
        return table

    @cached_property
    def atoms(self) -> tuple[Array, Array]:
        """The distinct points in order, and the logarithms of their probabilities."""
        if not self.formulas.atoms:
            return np.empty(0), np.empty(0)
        places, masses = zip(*self.formulas.atoms, strict=True)
        symbols, values = tuple(self.values), [*self.values.values()]
        points = np.array(Evaluator(program(places, "value", symbols, ()), values).scalars())
        evaluator = Evaluator(program(masses, "logged", symbols, ()), values)
        logs = evaluator.settle((), 1, _has_accurate_logs)[::3, 0]
        distinct, owner = np.unique(points[logs > -np.inf], return_inverse=True)
        merged = np.full(len(distinct), -np.inf)
        np.logaddexp.at(merged, owner, logs[logs > -np.inf])
        return distinct, merged

    @cached_property
    def ranking(self) -> Ranking:
        """The atoms, and the whole numbers that hold the mass of a law of counts."""
        points = np.union1d(self.atoms[0], self._counts()) if self.has_density else self.atoms[0]
        return Ranking(points, self.logpmf(points))

    def _counts(self) -> Array:
        table = self.table
        if table.is_listed:
            return table.starts
        first, last = self.invert_density(table.below[-1] + np.log([1e-9, 1 - 1e-6]), upper=False)
        if last - first > 10**7:
            raise UndecidedError("This law is spread over too many whole numbers to rank them.")
        return np.arange(first, last + 1)

    def log_density(self, x: Array) -> Array:
        if self.integrand.is_interpolated:
            return self.tabulated(x)
        return self.completed(x, np.full(len(x), np.nan))

    def tabulated(self, x: Array) -> Array:
        """The same by way of the table, which spares many points the precise tier."""
        return self.completed(
            x, x * np.nan if self.formulas.discrete else self.table.log_density(x)
        )

    def completed(self, x: Array, logs: Array) -> Array:
        """Logarithms of the density, with the formula's in the place of each nan."""
        evaluator, gaps = self.formula("logpdf"), np.isnan(logs)
        assert evaluator
        logs[gaps] = evaluator.arrays(x[gaps])[0]
        return logs

    @cached_property
    def grid(self) -> Array:
        """Points that resolve the shape of the density, up to the ends of its range."""
        low, high = self.integrand.low, self.integrand.high
        places = np.append(self.table.grid, [low, high])
        return places[np.isfinite(places) & (places >= low) & (places <= high)]

    def bulk(self, level: float) -> Array:
        """The same, wherever a region of highest density that holds this much can lie."""
        return self.grid

    def cumulative(self, x: Array) -> Array:
        """The mass of the density up to x, with a small error but perhaps not a small share."""
        evaluator = self.formula("cdf")
        return evaluator.arrays(x)[0] if evaluator else np.exp(self.table.log_tail(x, False, False))

    def log_density_tail(self, x: Array, upper: bool) -> Array:
        """The tail without the atoms."""
        if not self.has_density:
            return np.where(np.isnan(x), np.nan, -np.inf)
        evaluator = self.formula("logsf" if upper else "logcdf")
        return evaluator.arrays(x)[0] if evaluator else self.table.log_tail(x, upper)

    def _atom_sums(self, upper: bool) -> Array:
        """For each k, the first k atoms together, or all the others."""
        logs = self.atoms[1][:: -1 if upper else 1]
        return np.logaddexp.accumulate(np.append(-np.inf, logs))[:: -1 if upper else 1]

    @np.errstate(all="ignore")
    def _log_tail(self, x: Array, upper: bool) -> Array:
        tail = self.log_density_tail(x, upper)
        if not self.formulas.atoms:
            return tail
        atoms = self._atom_sums(upper)[np.searchsorted(self.atoms[0], x, side="right")]
        return np.minimum(np.logaddexp(tail, atoms), 0)

    @np.errstate(all="ignore")
    def _tail(self, x: Array, upper: bool) -> Array:
        tail = np.exp(self._log_tail(x, upper))
        low, high = self.ends
        return np.where(x < low, float(upper), np.where(x >= high, float(not upper), tail))

    @cached_property
    def ends(self) -> tuple[float, float]:
        ends = self.atoms[0].tolist()
        if self.has_density:
            ends += [self.integrand.low, self.integrand.high]
        return min(ends), max(ends)

    @cached_property
    def _steps(self) -> list[list[float]]:
        """The whole numbers that hold the mass, and the tails before each and after the last."""
        table = self.table
        parts = (table.starts, np.exp(table.below), np.exp(table.above))
        return [part.tolist() if table.is_listed else [] for part in parts]

    def look_up(self, name: str, x: float) -> float | None:
        """One tail or quantile in the body of a law of counts, without the cost of arrays."""
        if name == "ppf" and 1e-3 < x < 1 - 1e-3 and (points := self._steps[0]):
            reached = x - STEP_TOLERANCE * min(x, 1 - x) - 1e-15
            return points[bisect_left(self._steps[1], reached) - 1]
        if name in ("cdf", "sf") and self.ends[0] <= x < self.ends[1] and self._steps[0]:
            tail = self._steps[1 + (name == "sf")][bisect_right(self._steps[0], x)]
            return tail if 1e-12 < tail < 1 else None
        return None

    def logcdf(self, x: Array) -> Array:
        return self._log_tail(x, upper=False)

    def logsf(self, x: Array) -> Array:
        return self._log_tail(x, upper=True)

    def cdf(self, x: Array) -> Array:
        return self._tail(x, upper=False)

    def sf(self, x: Array) -> Array:
        return self._tail(x, upper=True)

    @np.errstate(all="ignore")
    def logpmf(self, x: Array) -> Array:
        logs = np.where(np.isnan(x), np.nan, -np.inf)
        if self.has_density and self.formulas.discrete:
            logs = self.log_density(x)
        points, masses = np.append(self.atoms[0], np.nan), np.append(self.atoms[1], -np.inf)
        nearest = np.searchsorted(points[:-1], x)
        return np.logaddexp(logs, np.where(points[nearest] == x, masses[nearest], -np.inf))

    def pmf(self, x: Array) -> Array:
        return np.exp(self.logpmf(x))

    def ppf(self, q: Array) -> Array:
        result = np.where(q == 0, self.ends[0], np.where(q == 1, self.ends[1], np.nan))
        for upper, chosen in enumerate([(q > 0) & (q <= 0.5), (q > 0.5) & (q < 1)]):
            if chosen.any():
                result[chosen] = self._invert(1 - q[chosen] if upper else q[chosen], bool(upper))
        return result

    @np.errstate(all="ignore")
    def _invert(self, tail: Array, upper: bool) -> Array:
        eased = tail * (1 + STEP_TOLERANCE) + 1e-16 if upper else tail * (1 - STEP_TOLERANCE)
        tail = eased if self.formulas.discrete else tail
        result, is_open = np.empty(len(tail)), np.ones(len(tail), dtype=bool)
        if len(points := self.atoms[0]):
            way, steps = -1 if upper else 1, np.exp(self._log_tail(points, upper))
            first = np.searchsorted(way * steps, way * eased)
            nearest = np.minimum(first, len(points) - 1)
            before = way * steps[nearest] - self.pmf(points)[nearest]
            is_atom = (first < len(points)) & (way * eased > before)
            result, is_open = points[nearest], ~is_atom & self.has_density
            tail = np.maximum(tail - np.exp(self._atom_sums(upper)[first]), 1e-300)
        if is_open.any():
            result[is_open] = self.invert_density(np.log(tail[is_open]), upper)
        return result

    def invert_density(self, log_tail: Array, upper: bool) -> Array:
        return self.table.invert(log_tail, upper, self.log_density_tail, self.log_density)
