"""Many integrals at once, one for each point at which a step is tried.

The range is mapped onto the real line, the peak is found on ever finer grids, and a trapezoid rule
spreads out from it. An integral that diverges or does not settle is NaN.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from symbayes.checking.values import scaled
from symbayes.checking.values.scaled import Array, Scaled

Integrand = Callable[[Array], Scaled]
"""Takes values along a new first axis."""

SETTLED, ROUGH = 1e-7, 1e-4
NEGLIGIBLE = 700
"""An inner integral whose logarithm is so far below the largest is not refined."""
_FIRST_GRID, _FINER_GRID = np.linspace(-18, 18, 25), np.linspace(-1, 1, 13)
_NODES = (97, 193, 385, 769)


class _Line:
    """The integrand as a function on the real line."""

    def __init__(self, integrand: Integrand, low: Array, high: Array, axes: int) -> None:
        self.integrand, self.low, self.high, self.axes = integrand, low, high, axes
        self.has_low, self.has_high = np.all(np.isfinite(low)), np.all(np.isfinite(high))
        # Next to an end other than 0, floats run out long before they do next to 0.
        end = low if self.has_low else high
        near = -150.0 if np.all(end == 0) else -34.0 + np.log(np.maximum(1, np.abs(end))).max()
        if self.has_low and self.has_high:
            self.reach = (max(near, -150.0 if near == -150 else -30.0), 33.0)
        else:
            self.reach = (near if self.has_low or self.has_high else -100.0, 100.0)

    def column(self, values: Array) -> Array:
        return values.reshape((-1,) + (1,) * self.axes)

    def place(self, u: Array) -> tuple[Array, Array]:
        """The variable, and the logarithm of its slope."""
        if self.has_low and self.has_high:
            width, share = self.high - self.low, expit(u)
            return self.low + width * share, np.log(width * share * expit(-u))
        if self.has_low or self.has_high:
            return (self.low + np.exp(u) if self.has_low else self.high - np.exp(u)), u
        return np.sinh(u), np.log(np.cosh(u))

    def __call__(self, u: Array, is_weighted: bool = True) -> tuple[Array, Array]:
        """Signs and logarithms; far out, what has no value counts as 0."""
        x, slope = self.place(u)
        value = self.integrand(x)
        logs = value.log + (slope if is_weighted else 0 * slope)
        is_lost = ~(logs < np.inf) & (np.abs(u) > 17) | (slope == -np.inf)
        return np.where(is_lost, 0.0, np.sign(value.factor)), np.where(is_lost, -np.inf, logs)

    def peak(self, is_weighted: bool = True, steep: float = 30.0) -> tuple[Array, Array]:
        """The highest place and its width, from a grid on which the logarithm bends gently."""
        centre, step, grid = 0.0, 1.0, _FIRST_GRID
        for _ in range(14):
            u = centre + step * self.column(grid)
            logs = np.fmax(self(u, is_weighted)[1], -np.inf)
            best = logs.argmax(axis=0)[None]
            around = np.clip(best + self.column(np.arange(-1, 2)), 0, len(grid) - 1)
            before, top, after = np.take_along_axis(logs, around, axis=0)
            centre = centre + step * grid[best[0]]
            bend, spacing = 2 * top - before - after, step * (grid[1] - grid[0])
            is_steep = (bend > steep) & np.isfinite(top)
            if not is_steep.any():
                break
            step, grid = np.where(is_steep, spacing, spacing * 6), _FINER_GRID
        is_curved = (bend > 0) & (bend < np.inf) & (best[0] > 0) & (best[0] < len(grid) - 1)
        shift = np.where(is_curved, (after - before) / (2 * bend), 0.0)
        return centre + spacing * shift, spacing / np.where(is_curved, np.sqrt(1 + bend / 4), 1.0)


def integrate(integrand: Integrand, low: Array, high: Array, axes: int) -> tuple[Scaled, Array]:
    """The integrals, with `axes` axes, and their relative errors."""
    line = _Line(integrand, low, high, axes)
    centre, width = line.peak()
    first, last = (np.arcsinh((end - centre) / width) for end in line.reach)
    for count in _NODES:
        s = first + (last - first) * line.column(np.linspace(0, 1, count))
        signs, logs = line(centre + width * np.sinh(s))
        is_unknown = np.isnan(logs)  # harmless, if the integrand has died away before it
        unit = scaled.finite_or_zero(np.where(is_unknown, -np.inf, logs).max(axis=0))
        heights = np.where(is_unknown, 0.0, signs * np.exp(logs - unit))
        is_edge = np.ones_like(is_unknown)
        is_edge[1:-1] = is_unknown[:-2] | is_unknown[2:]
        edges = (np.abs(heights) * is_edge).sum(axis=0)
        terms = heights * width * np.cosh(s) * (last - first) / (count - 1)
        fine, size = terms.sum(axis=0), np.maximum(np.abs(terms).sum(axis=0), 1e-300)
        tails = np.where(is_unknown.any(axis=0) & (fine == 0), 1.0, 10 * edges / size)
        error = np.abs(fine - 2 * terms[::2].sum(axis=0)) / size
        matters = unit > (unit.max(axis=0) - NEGLIGIBLE if axes > 1 else -np.inf)
        if not np.any((error > SETTLED) & (error > tails) & matters):
            break
    error = np.where(error > SETTLED, error, error * 1e-4) + tails
    relative = error * size / np.maximum(np.abs(fine), 1e-300)
    return Scaled(np.where(error < ROUGH, fine, np.nan), unit), relative


def highest(integrand: Integrand, low: Array, high: Array, axes: int) -> Array:
    """Where the function is greatest, to about seven digits."""
    line = _Line(integrand, low, high, axes)
    centre = line.peak(is_weighted=False, steep=1e-7)[0]
    top, place = line(centre[None], is_weighted=False)[1][0], line.place(centre)[0]
    is_at_end = (np.abs(centre) >= _FIRST_GRID[-1] - 1) & (line.has_low or line.has_high)
    end = np.where(centre < 0, low if line.has_low else high, high if line.has_low else np.nan)
    return np.where(np.isfinite(top), np.where(is_at_end, end, place), np.nan)


def quantile(integrand: Integrand, low: Array, high: Array, axes: int, level: Array) -> Array:
    """Where the integral reaches this share of the whole: roughly, then by Newton's method."""
    line = _Line(integrand, low, high, axes)
    centre, width = line.peak()
    s = line.column(np.linspace(-4, 4, 400))
    logs = line(centre + width * np.sinh(s))[1]
    shares = np.cumsum(np.exp(logs - logs.max(axis=0)) * np.cosh(s), axis=0)
    start = s.ravel()[(shares >= level * shares[-1]).argmax(axis=0)]
    x, whole = (
        line.place(centre + width * np.sinh(start))[0],
        integrate(integrand, low, high, axes)[0],
    )
    for _ in range(4):
        excess = integrate(integrand, low, x, axes)[0].in_units_of(whole.log) - level
        x = x - excess / (integrand(x[None]).in_units_of(whole.log) + 0 * x[None])[0]
    return np.where(np.abs(excess) < 1e-6, x, np.nan)
