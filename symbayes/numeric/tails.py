"""Tail probabilities and quantiles in floating point, with bounds on their errors.

SciPy computes them where it is reliable. Continued fractions take over in the far tails, where it
underflows or drifts. An error of nan leaves an element to the precise tier.
"""

from collections.abc import Callable
from itertools import islice
from typing import Any

import numpy as np
from scipy import special

from symbayes.special import precise

Array = Any

# Further out, a power inside SciPy's Beta tail may underflow although the tail does not.
SMALLEST_TAIL = 1e-200
# SciPy's lower Gamma tail drifts from this shape on, this many standard deviations out.
DRIFTING_SHAPE = 2e5
DRIFTING_DEVIATIONS = 4
# Its Beta tail drifts where both shapes are larger.
LARGEST_BETA_SHAPE = 2e10
FRACTION_DEPTH = 80
CENTRAL_T, LARGEST_T = 2e-3, 1e50


def _fraction(terms: precise.Terms) -> Array:
    """A continued fraction; nan where its last terms still matter."""
    pairs = list(islice(terms, FRACTION_DEPTH))
    full = short = 0.0
    for depth, (numerator, denominator) in reversed(list(enumerate(pairs))):
        full = numerator / (denominator + full)
        short = numerator / (denominator + short) if depth < FRACTION_DEPTH - 10 else 0.0
    return np.where(np.abs(short / full - 1) < 1e-13, full, np.nan)


def _from_fraction(terms: precise.Terms, *logs: Array) -> tuple[Array, Array]:
    """The logarithm of a tail and its error, from the logarithms of the factors in front."""
    value = sum(logs) + np.log(_fraction(terms))
    return value, 4 * sum(map(np.abs, logs)) + 0 * value


def _far_beta(x: Array, y: Array, a: Array, b: Array) -> tuple[Array, Array]:
    log_x, log_y = np.where(x < y, [np.log(x), np.log1p(-x)], [np.log1p(-y), np.log(y)])
    logs = a * log_x, b * log_y, special.gammaln(a + b), -special.gammaln(a), -special.gammaln(b)
    return _from_fraction(precise.beta_fraction(x, a, b), *logs)


def _far_gamma(fraction: Callable[..., precise.Terms], x: Array, a: Array) -> tuple[Array, Array]:
    return _from_fraction(fraction(x, a), a * np.log(x), -x, -special.gammaln(a))


def _far_student(t: Array, df: Array) -> tuple[Array, Array]:
    value, error = _far_beta(df / (df + t * t), 1 / (1 + df / (t * t)), df / 2, 0.5)
    return value - np.log(2), error


def _logarithm(tail: Array, far: Callable[..., Any], is_far: Array, *arguments: Array) -> Any:
    """The logarithm of a tail and its further error; `far` gives both where SciPy cannot."""
    value, error = np.array(np.log(tail)), np.zeros(np.shape(tail))
    is_far = is_far | (tail < SMALLEST_TAIL)
    if np.any(is_far):
        chosen = (np.broadcast_to(argument, value.shape)[is_far] for argument in arguments)
        value[is_far], error[is_far] = far(*chosen)
    return value, error


def _drifts(x: Array, a: Array) -> Array:
    return (a > DRIFTING_SHAPE) & (x < a - DRIFTING_DEVIATIONS * a**0.5)


def log_beta_cdf(x: Array, a: Array, b: Array) -> Any:
    x = np.clip(x, 0, 1)
    return _logarithm(special.betainc(a, b, x), _far_beta, False, x, 1 - x, a, b)


def log_beta_sf(x: Array, a: Array, b: Array) -> Any:
    x = np.clip(x, 0, 1)
    return _logarithm(special.betaincc(a, b, x), _far_beta, False, 1 - x, x, b, a)


def log_gamma_cdf(x: Array, a: Array) -> Any:
    def far(x: Array, a: Array) -> Any:
        return _far_gamma(precise.lower_gamma_fraction, x, a)

    return _logarithm(special.gammainc(a, x), far, _drifts(x, a), x, a)


def log_gamma_sf(x: Array, a: Array) -> Any:
    def far(x: Array, a: Array) -> Any:
        return _far_gamma(precise.upper_gamma_fraction, x, a)

    return _logarithm(gamma_sf(x, a), far, False, x, a)


def log_student_cdf(t: Array, df: Array) -> Any:
    return _logarithm(student_cdf(t, df), _far_student, False, t, df)


def log_normal_cdf(x: Array) -> Any:
    return special.log_ndtr(x), 0.0


def _from_logarithm(value: Array, error: Array) -> Array:
    return np.where((error < 4e6) | (value + error * 1e-15 < -750), np.exp(value), np.nan)


def _mended(tail: Array, logarithm: Callable[..., Any], *arguments: Array) -> Array:
    tail = np.asarray(tail)
    if (is_far := tail < SMALLEST_TAIL).any():
        chosen = (np.broadcast_to(argument, tail.shape)[is_far] for argument in arguments)
        tail[is_far] = _from_logarithm(*logarithm(*chosen))
    return tail


def beta_cdf(x: Array, a: Array, b: Array) -> Array:
    return _mended(special.betainc(a, b, x), log_beta_cdf, x, a, b)


def beta_sf(x: Array, a: Array, b: Array) -> Array:
    return _mended(special.betaincc(a, b, x), log_beta_sf, x, a, b)


def beta_quantile(q: Array, a: Array, b: Array) -> Array:
    return np.where(q > SMALLEST_TAIL, special.betaincinv(a, b, q), np.nan)


def gamma_cdf(x: Array, a: Array) -> Array:
    if np.all(a <= DRIFTING_SHAPE):
        return special.gammainc(a, x)
    return _from_logarithm(*log_gamma_cdf(x, a))


def gamma_sf(x: Array, a: Array) -> Array:
    if np.all(a <= DRIFTING_SHAPE):
        return special.gammaincc(a, x)
    value, error = log_gamma_cdf(x, a)
    rest = np.where(error * np.exp(value) < 1e5, -np.expm1(value), np.nan)
    return np.where(_drifts(x, a), rest, special.gammaincc(a, x))


def student_cdf(t: Array, df: Array) -> Array:
    if np.all(df == 1):
        return np.arctan2(df, -t) / np.pi
    tail = special.stdtr(df, t)
    if np.any(df == 1):
        tail = np.where(df == 1, np.arctan2(1, -t) / np.pi, tail)
    return np.where(np.abs(t) < LARGEST_T, tail, np.nan)


def gamma_quantile(q: Array, a: Array) -> Array:
    return _unless_drifting(special.gammaincinv(a, q), a)


def gamma_upper_quantile(q: Array, a: Array) -> Array:
    return _unless_drifting(special.gammainccinv(a, q), a)


def _unless_drifting(x: Array, a: Array) -> Array:
    return x if np.all(a <= DRIFTING_SHAPE) else np.where(_drifts(x, a), np.nan, x)


def student_quantile(q: Array, df: Array) -> Array:
    """SciPy loses digits far out, and near the median for a few degrees of freedom."""
    t = special.stdtrit(df, q)
    is_central = np.abs(t) < CENTRAL_T * np.minimum(df, 1)
    if np.any(is_central):
        line = (q - 0.5) * np.sqrt(df * np.pi) / special.poch(df / 2, 0.5)
        t = np.where(is_central, line * (1 + (df + 1) / (6 * df) * line**2), t)
    return np.where(np.abs(t) < LARGEST_T, t, np.nan)
