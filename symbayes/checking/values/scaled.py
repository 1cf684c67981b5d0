"""Arrays of numbers of any size: a float times the exponential of another.

Small numbers keep their exponent at None, and so the exactness of plain floats.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import gammaln, gammasgn

Array = Any
"""A float or an array of them. The last axis runs over the points at which a step is tried."""


class Scaled(NamedTuple):
    factor: Array
    exponent: Array | None = None

    @property
    def plain(self) -> Array:
        if self.exponent is None:
            return self.factor
        return np.sign(self.factor) * np.exp(self.log)

    @property
    def log(self) -> Array:
        """The logarithm of the absolute value."""
        size = np.log(np.abs(self.factor))
        if self.exponent is None:
            return size
        return np.where(self.factor == 0, -np.inf, size + self.exponent)

    def in_units_of(self, log_unit: Array) -> Array:
        return np.sign(self.factor) * np.exp(self.log - log_unit)


def finite_or_zero(logs: Array) -> Array:
    return np.where(np.isfinite(logs), logs, 0.0)


def add(terms: Sequence[Scaled]) -> Scaled:
    if all(term.exponent is None for term in terms):
        return Scaled(sum((term.factor for term in terms[1:]), terms[0].factor))
    unit = terms[0].log
    for term in terms[1:]:
        unit = np.maximum(unit, term.log)
    unit = finite_or_zero(unit)
    return Scaled(sum(term.in_units_of(unit) for term in terms), unit)


def multiply(factors: Sequence[Scaled]) -> Scaled:
    factor, exponent = factors[0]
    for count, other in enumerate(factors[1:]):
        factor = factor * other.factor
        if other.exponent is not None:
            exponent = other.exponent if exponent is None else exponent + other.exponent
        if count % 8 == 7:
            factor, exponent = np.sign(factor), finite_or_zero(Scaled(factor, exponent).log)
    return Scaled(factor, exponent)


def invert(x: Scaled) -> Scaled:
    return Scaled(np.divide(1.0, x.factor), None if x.exponent is None else -x.exponent)


def power(base: Scaled, exponent: Array) -> Scaled:
    if base.exponent is None and np.ndim(exponent) == 0 and abs(exponent) <= 4:
        return Scaled(np.power(base.factor, exponent))
    sign = np.sign(base.factor)
    size = base.log
    if np.all(sign > 0):
        return Scaled(1.0, exponent * size)
    return Scaled(np.power(sign, exponent), exponent * np.where(sign == 0, 0.0, size))


def log(x: Scaled) -> Scaled:
    return Scaled(np.where(x.factor < 0, np.nan, x.log))


def gamma(x: Array) -> Scaled:
    """Defined for positive arguments only, as in every density."""
    return Scaled(np.where(x > 0, 1.0, np.nan), gammaln(x))


def factorial(x: Array) -> Scaled:
    """Infinite at -1, so that a series may start with a term 1/(-1)! = 0."""
    return Scaled(np.where(x >= -1, 1.0, np.nan), gammaln(x + 1))


def binomial(n: Array, k: Array) -> Scaled:
    rest = n - k + 1
    is_zero = (rest <= 0) & (rest == np.round(rest)) | (k < 0) & (k == np.round(k))
    size = np.where(is_zero, 0.0, gammaln(n + 1) - gammaln(k + 1) - gammaln(rest))
    return Scaled(np.where(is_zero, 0.0, gammasgn(n + 1) * gammasgn(k + 1) * gammasgn(rest)), size)


def choose(condition: Array, chosen: Scaled, other: Scaled) -> Scaled:
    factor = np.where(condition, chosen.factor, other.factor)
    if chosen.exponent is None and other.exponent is None:
        return Scaled(factor)
    exponents = (0.0 if x.exponent is None else x.exponent for x in (chosen, other))
    return Scaled(factor, np.where(condition, *exponents))


def total(terms: Scaled, weights: Array) -> Scaled:
    """The weighted sum over the first axis. A term of weight 0 need have no value."""
    if terms.exponent is None:
        return Scaled(np.where(weights != 0, terms.factor * weights, 0.0).sum(axis=0))
    logs = np.where(weights != 0, terms.log, -np.inf)
    unit = finite_or_zero(logs.max(axis=0))
    signs = np.where(weights != 0, np.sign(terms.factor), 0.0)
    return Scaled((signs * np.exp(logs - unit) * weights).sum(axis=0), unit)


def product(factors: Scaled, counts: Array) -> Scaled:
    """The product over the first axis, each factor taken so many times."""
    sign = np.power(np.sign(factors.factor), counts).prod(axis=0)
    size = np.where((counts != 0) & (factors.factor != 0), factors.log * counts, 0.0)
    return Scaled(sign, size.sum(axis=0))
