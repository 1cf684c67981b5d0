"""A smooth function that is costly to evaluate, replaced piece by piece with polynomials."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.polynomial import chebyshev

from symbayes.numeric.backends import Array

POINTS = 21
WIDEST = 4.0
MOST_HALVINGS = 7

# The ends of a piece are left out, as the function may have no value there.
_NODES = -np.cos(np.linspace(0, np.pi, POINTS)) * (1 - 1e-9)
_TO_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(_NODES, POINTS - 1)).T


class Interpolant:
    """A piece is fitted when a point first falls on it, and is halved while it does not fit.

    `function` takes the numbers of curves and places on them. `allowed` gives the error that a
    piece may have, from a row of its values.
    """

    def __init__(
        self,
        function: Callable[[Array, Array], Array],
        allowed: Callable[[Array], Array],
        halvings: int = MOST_HALVINGS,
    ) -> None:
        self._function, self._allowed, self._halvings = function, allowed, halvings
        self._pieces: dict[tuple[complex, float], Any] = {}

    @property
    def has_pieces(self) -> bool:
        return bool(self._pieces)

    @np.errstate(all="ignore")
    def __call__(self, curve: Array, place: Array) -> Array:
        """The values as complex numbers, or nan where no polynomial fits."""
        values = np.full(len(place), np.nan, dtype=complex)
        pending = np.flatnonzero(np.isfinite(place))
        for width in WIDEST / 2.0 ** np.arange(self._halvings + 1):
            if not len(pending):
                break
            whole, part = np.divmod(place[pending] / width, 1)
            keys, owner = np.unique(curve[pending] + 1j * whole, return_inverse=True)
            coefficients = self._coefficients(keys, width)
            fits = ~np.isnan(coefficients[owner, 0])
            coefficients = coefficients if coefficients.imag.any() else coefficients.real
            values[pending[fits]] = _clenshaw(coefficients.T, owner[fits], 2 * part[fits] - 1)
            pending = pending[~fits]
        return values

    def _coefficients(self, keys: Array, width: float) -> Array:
        new = np.array([key for key in keys.tolist() if (key, width) not in self._pieces])
        if len(new):
            places = width * (new.imag[:, None] + (_NODES + 1) / 2)
            values = self._function(np.repeat(new.real, POINTS), places.ravel())
            values = values.reshape(places.shape)
            fitted = values @ _TO_COEFFICIENTS
            fitted[~(np.abs(fitted[:, -3:]).max(axis=1) <= self._allowed(values))] = np.nan
            self._pieces.update(zip(((key, width) for key in new.tolist()), fitted, strict=True))
        return np.array([self._pieces[key, width] for key in keys.tolist()])


def _clenshaw(coefficients: Array, owner: Array, x: Array) -> Array:
    """Each point has a polynomial of its own, whose coefficients are fetched a row at a time."""
    later = last = 0.0
    for row in coefficients[:0:-1]:
        later, last = row[owner] + 2 * x * later - last, later
    return coefficients[0][owner] + x * later - last
