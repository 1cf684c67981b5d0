"""A law averaged over two unknowns, such as a predictive, whose every value is a double integral.

A table of it would take thousands of those. Its tails are double integrals too, so a quantile is
searched for directly, from a typical value outwards.
"""

from functools import cached_property

import numpy as np
from scipy import special

from symbayes.numeric import effort
from symbayes.numeric.backends import Array
from symbayes.numeric.general import General
from symbayes.numeric.interpolant import POINTS, Interpolant
from symbayes.numeric.solving import crossing

# More quantiles than this at once are worth a table.
MOST_SEARCHES = 20
MOST_STEPS = 40
# A region of highest density is looked for between the quantiles that leave out this much.
UNSEEN, FAR = 1e-9, 1e-2
GRID = 150
TOLERANCE = 1e-10


class Averaged(General):
    """Places are measured by a coordinate u, which is 0 and about ±1 at the typical values."""

    def _unbounded(self, x: Array) -> Array:
        low, high = self.ends
        if np.isinf([low, high]).all():
            return x
        return np.log(x - low if low > -np.inf else 1) - np.log(high - x if high < np.inf else 1)

    @cached_property
    def _centre_and_spread(self) -> tuple[float, float]:
        first, last = self._unbounded(np.array(self.formulas.typical, dtype=float))
        return (first + last) / 2, (last - first) / 2

    @np.errstate(all="ignore")
    def _coordinate(self, x: Array) -> Array:
        centre, spread = self._centre_and_spread
        return np.arcsinh((self._unbounded(x) - centre) / spread)

    @np.errstate(all="ignore")
    def _place(self, u: Array) -> Array:
        (centre, spread), (low, high) = self._centre_and_spread, self.ends
        z = centre + spread * np.sinh(u)
        if np.isfinite([low, high]).all():
            return low + (high - low) * special.expit(z)
        return low + np.exp(z) if low > -np.inf else high - np.exp(-z) if high < np.inf else z

    @cached_property
    def _density(self) -> Interpolant:
        def logs(_: Array, u: Array) -> Array:
            return self.integrand.quickly(0.0, self._place(u))

        return Interpolant(logs, lambda rows: TOLERANCE * (1 + np.abs(rows).min(axis=1)), 3)

    def tabulated(self, x: Array) -> Array:
        logs = np.full(len(x), np.nan)
        if len(x) > POINTS or self._density.has_pieces:
            logs = self._density(np.zeros(len(x)), self._coordinate(x)).real
        return self.completed(x, logs)

    def invert_density(self, log_tail: Array, upper: bool) -> Array:
        if len(log_tail) > MOST_SEARCHES:
            return super().invert_density(log_tail, upper)
        return self._place(np.array([self._search(target, upper) for target in log_tail]))

    def _search(self, target: float, upper: bool, tolerance: float = 1e-12) -> float:
        known: dict[float, float] = {}

        def miss(u: float) -> float:
            if u not in known:
                tail = self.log_density_tail(self._place(np.array([u])), upper)[0]
                known[u] = target - tail if upper else tail - target
            return known[u]

        with effort.limited(0):
            way = 1.0 if miss(0.0) < 0 else -1.0
            for step in range(1, MOST_STEPS):
                if way * miss(way * step) >= 0:
                    return crossing(miss, way * (step - 1), way * step, absolute=tolerance)
        raise self.integrand.undecided("a quantile lies too far out")

    def bulk(self, level: float) -> Array:
        """A pole may lie at a finite end, but a far tail that holds so little is not dense."""
        shares = (UNSEEN if np.isfinite(end) else (1 - level) * FAR for end in self.ends)
        first, last = (self._search(np.log(x), bool(side), 0.2) for side, x in enumerate(shares))
        return self._place(np.linspace(first, last, GRID))
