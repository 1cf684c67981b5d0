"""A law of vectors or matrices under SciPy's method names."""

from typing import Any

import numpy as np

from symbayes.errors import ModelError
from symbayes.multivariate.families import VectorFamily
from symbayes.numeric.keywords import as_number, generator_and_shape

_ROUNDING = 1e-9


class NumericVectorLaw:
    """The last axis of an array holds a vector, and the last two a matrix."""

    def __init__(self, family: VectorFamily, parameters: tuple[Any, ...]) -> None:
        self.family, self.parameters = family, parameters
        self.shape = (len(parameters[-1]),) * (2 if family.space == "definite" else 1)

    def __repr__(self) -> str:
        return f"<numeric {self.family.name} law of shape {self.shape}>"

    def logpdf(self, x: Any) -> Any:
        """It is -inf outside the support."""
        points = np.asarray(as_number("A point", x))
        if points.shape[-len(self.shape) :] != self.shape:
            raise ModelError(
                f"A point has the shape {self.shape}, and this array has {points.shape}."
            )
        flat = points.reshape(-1, *self.shape)
        values = np.where(np.isnan(flat).any(axis=tuple(range(1, flat.ndim))), np.nan, -np.inf)
        inside = np.isfinite(flat).all(axis=tuple(range(1, flat.ndim)))
        inside[inside] = self._holds(flat[inside])
        if inside.any():
            values[inside] = self.family.log_density(flat[inside], *self.parameters)
        return values.reshape(points.shape[: -len(self.shape)])[()]

    def pdf(self, x: Any) -> Any:
        return np.exp(self.logpdf(x))

    logpmf, pmf = logpdf, pdf

    def rvs(self, size: Any = None, random_state: Any = None) -> Any:
        """Random draws. `random_state` is a seed or a NumPy generator."""
        generator, shape = generator_and_shape(random_state, size)
        draws = self.family.draw(generator, max(1, count := int(np.prod(shape))), *self.parameters)
        return np.reshape(draws, (-1, *self.shape))[:count].reshape(*shape, *self.shape)

    def _holds(self, x: Any) -> Any:
        match self.family.space:
            case "simplex":
                return (x >= 0).all(axis=1) & (abs(x.sum(axis=1) - 1) <= _ROUNDING)
            case "counts":
                return ((x >= 0) & (x % 1 == 0)).all(axis=1) & (x.sum(axis=1) == self.parameters[0])
            case "definite":
                gaps = abs(x - x.transpose(0, 2, 1)).max(axis=(1, 2))
                is_symmetric = gaps <= _ROUNDING * abs(x).max(axis=(1, 2))
                return is_symmetric & (np.linalg.eigvalsh(x)[:, 0] > 0)
        return True


class NumericJointLaw:
    """A Normal vector with its spread: a variance or a covariance, or else their inverse.

    `size` is the kappa that divides a matrix, or the V that a number multiplies.
    """

    def __init__(self, mean: Any, size: Any, spread: Any, is_precision: bool) -> None:
        self.mean, self.size, self.spread, self.is_precision = mean, size, spread, is_precision

    def logpdf(self, vector: Any, spread: Any) -> Any:
        outer = np.asarray(self.spread.logpdf(spread))
        gap = np.asarray(vector, dtype=float) - self.mean
        covariance = self._covariance(spread, np.isfinite(outer))
        distance = (gap * np.linalg.solve(covariance, gap[..., None])[..., 0]).sum(axis=-1)
        return outer - (distance + np.linalg.slogdet(2 * np.pi * covariance)[1]) / 2

    def pdf(self, vector: Any, spread: Any) -> Any:
        return np.exp(self.logpdf(vector, spread))

    def rvs(self, size: Any = None, random_state: Any = None) -> tuple[Any, Any]:
        generator, _ = generator_and_shape(random_state, size)
        spread = self.spread.rvs(size, generator)
        root = np.linalg.cholesky(self._covariance(spread, np.True_))
        return self.mean + (root @ generator.standard_normal((*root.shape[:-1], 1)))[..., 0], spread

    def _covariance(self, spread: Any, is_valid: Any) -> Any:
        is_valid = is_valid[..., None, None]
        if np.ndim(self.size):
            number = np.where(is_valid, np.asarray(spread, dtype=float)[..., None, None], 1.0)
            return self.size / number if self.is_precision else self.size * number
        matrix = np.where(is_valid, spread, np.eye(len(self.mean)))
        return (np.linalg.inv(matrix) if self.is_precision else matrix) / self.size
