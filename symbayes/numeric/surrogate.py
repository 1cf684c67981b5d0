"""The logarithm of a costly integrand, read from polynomials on either side of each anchor."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from symbayes.numeric.backends import Array
from symbayes.numeric.interpolant import POINTS, WIDEST, Interpolant

Side = tuple[float, int]
"""An anchor and a direction."""

# A function that is not smooth at its anchor is soon left to the logarithm of the offset.
SMOOTH_HALVINGS = 3


class Surrogate:
    """The polynomials are in the logarithm of the offset, where a pole or a tail is a line.

    Where the function is flat near an anchor, up to a distance in `scales`, they are in the
    inverse hyperbolic sine instead, and one covers all that is nearer. Far pieces are wider.
    """

    def __init__(
        self,
        logs: Callable[[Array, Array], tuple[Array, Array]],
        allowed: Callable[[Array], Array],
        ends: tuple[float, float],
        scales: Mapping[Side, float],
    ) -> None:
        self._logs, self._ends, self._scales = logs, ends, scales

        def bound(values: Array) -> Array:
            return allowed(np.abs(values.real).min(axis=1)) / 5

        self._curves = {
            (way, is_flat): Interpolant(partial(self._values, way, is_flat), bound, *halvings)
            for is_flat, halvings in ((True, [SMOOTH_HALVINGS]), (False, []))
            for way in (-1, 1)
        }

    @np.errstate(all="ignore")
    def __call__(self, anchor: Array, offset: Array) -> tuple[Array, Array]:
        """The logarithms of the magnitudes, or nan where no polynomial fits, and the signs."""
        found = np.full(len(offset), np.nan, dtype=complex)
        for (way, is_flat), curves in self._curves.items():
            rows = np.flatnonzero(np.isnan(found) & (way * offset > 0))
            distance = way * offset[rows]
            u = (
                np.arcsinh(distance / self._scale(anchor[rows], way))
                if is_flat
                else np.log(distance)
            )
            found[rows] = curves(anchor[rows], WIDEST * np.arcsinh(u / WIDEST))
        return found.real, np.where(found.imag > 1, -1.0, 1.0)

    def _scale(self, anchor: Array, way: int) -> Array:
        distinct, owner = np.unique(anchor, return_inverse=True)
        return np.array([self._scales.get((x, way), np.nan) for x in distinct.tolist()])[owner]

    def _values(self, way: int, is_flat: bool, anchor: Array, place: Array) -> Array:
        """Complex logarithms. A piece that reaches beyond an end is not evaluated."""
        u = WIDEST * np.sinh(place / WIDEST)
        offset = way * (self._scale(anchor, way) * np.sinh(u) if is_flat else np.exp(u))
        is_inside = (offset > self._ends[0] - anchor) & (offset < self._ends[1] - anchor)
        is_inside = is_inside.reshape(-1, POINTS).all(axis=1).repeat(POINTS)
        logs, signs = self._logs(anchor[is_inside], offset[is_inside])
        found = np.full(len(offset), np.nan, dtype=complex)
        found[is_inside] = logs + np.pi * 1j * (signs < 0)
        return found
