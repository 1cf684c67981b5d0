"""A law with numbers for its parameters, under SciPy's method names."""

import math
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special
from sympy import S

from symbayes.errors import ModelError
from symbayes.numeric import regions
from symbayes.numeric.averaged import Averaged
from symbayes.numeric.backends import GIVES_UP, SCALAR, Array
from symbayes.numeric.evaluator import TOLERANCE, Evaluator
from symbayes.numeric.formulas import Formulas, compiled
from symbayes.numeric.general import General
from symbayes.numeric.interpolant import Interpolant
from symbayes.numeric.keywords import as_number, generator_and_shape, require_broadcast
from symbayes.numeric.program import program

__all__ = ["Formulas", "NumericLaw"]

Method = Callable[[Any], Any]
# Nearer to 0, the logarithm of a tail is taken from the other tail.
ALMOST_CERTAIN = -0.01
MOST_EXACT_DRAWS, MOST_EXACT_DENSITIES = 2000, 100
BLOCK = 2**18


class NumericLaw:
    """Each method takes a number or an array, and broadcasts it with the parameters."""

    def __init__(self, formulas: Formulas, values: Mapping[str, Any]) -> None:
        self.formulas, self._given = formulas, values
        self._compiled = compiled(formulas)
        keywords = self._compiled.keywords
        found = keywords.read(values)
        self._values = {symbol: found[symbol] for symbol in keywords.needed}
        self._arrays = {
            symbol: value
            for symbol, value in self._values.items()
            if type(value) is not float and symbol not in keywords.samples
        }
        self._fixed = [x for symbol, x in self._values.items() if symbol not in self._arrays]
        for symbol, value in self._values.items():
            if value != value if type(value) is float else np.isnan(value).any():
                raise ModelError(f"{symbol} must be a number, but it is nan.")

    def __reduce__(self) -> tuple[Any, ...]:
        return NumericLaw, (self.formulas, dict(self._given))

    def __repr__(self) -> str:
        values = "".join(f", {symbol}={value}" for symbol, value in self._values.items())
        return f"<numeric law of {self.formulas.variable}{values}>"

    @cached_property
    def pdf(self) -> Method:
        """The density; for a discrete law, the same as `pmf`."""
        return self.pmf if self._is_discrete else self._method("pdf")

    @cached_property
    def logpdf(self) -> Method:
        return self.logpmf if self._is_discrete else self._method("logpdf")

    @cached_property
    def pmf(self) -> Method:
        """The probability of exactly this value."""
        return self._mass("")

    @cached_property
    def logpmf(self) -> Method:
        return self._mass("log")

    @cached_property
    def cdf(self) -> Method:
        """The probability of at most this value."""
        return self._method("cdf")

    @cached_property
    def logcdf(self) -> Method:
        return self._log_tail("logcdf", "sf")

    @cached_property
    def sf(self) -> Method:
        """The probability of more than this value."""
        return self._method("sf")

    @cached_property
    def logsf(self) -> Method:
        return self._log_tail("logsf", "cdf")

    @cached_property
    def ppf(self) -> Method:
        """The least value whose `cdf` reaches this probability."""
        return self._method("ppf")

    def rvs(self, size: Any = None, random_state: Any = None) -> Any:
        """Random draws. `random_state` is a seed or a NumPy generator."""
        shape = np.broadcast_shapes(*map(np.shape, self._arrays.values()))
        generator, size = generator_and_shape(random_state, size, shape)
        f = self.formulas
        if f.sampler:
            draws = np.asarray(f.sampler(generator, size, *self._numbers(f.sampler_arguments)))
        else:
            levels = np.maximum(generator.random(size), 2.0**-54)
            is_smooth = not (self._arrays or f.discrete or f.atoms or f.quantile is not None)
            many = is_smooth and levels.size > MOST_EXACT_DRAWS
            draws = _interpolated(self.ppf, levels) if many else np.asarray(self.ppf(levels))
        if f.discrete and np.all((np.abs(draws) < 2**62) & (draws == np.floor(draws))):
            draws = draws.astype(np.int64)
        return draws if size else draws.item()

    def interval(self, level: Any = 0.95) -> tuple[Any, Any]:
        """The central interval, which leaves the same probability on either side."""
        level = _level(level)
        return self.ppf((1 - level) / 2), self.ppf((1 + level) / 2)

    def hpd(self, level: float = 0.95) -> list[tuple[float, float]]:
        """The pieces of the region of highest density that holds this probability."""
        level = _level(level)
        if self._arrays or type(level) is not float:
            raise ModelError("hpd needs single numbers for the level and the parameters.")
        if level < 1 and self._hill:
            return [regions.shortest_interval(self.logpdf, self.ppf, level, self._hill)]
        return regions.highest_density(self._general, level)

    def modes(self) -> list[float]:
        """The values at which the density is highest."""
        if self._arrays:
            raise ModelError("modes needs single numbers for the parameters.")
        return regions.modes(self._general)

    @cached_property
    def _hill(self) -> tuple[float, float] | None:
        """If the density is one hill, its logarithm at both ends of the support, or nan.

        A few digits tell the shape, so the first tier has the last word wherever it gives those.
        """
        f = self.formulas
        if f.quantile is None or f.discrete or f.atoms or f.breaks:
            return None
        programs = (self._compiled.program(name, ()) for name in ("ppf", "logpdf"))
        ppf, logpdf = (found.bind(SCALAR, self._fixed) for found in programs if found)

        def first_tier(q: float, tolerance: float) -> float:
            try:
                x, doubt = ppf(q)
                value, more = logpdf(x)
            except GIVES_UP:
                return math.nan
            return value if doubt + more < tolerance else math.nan

        def height(q: float) -> float:
            value = first_tier(q, 1e-5)
            return value if value == value else self.logpdf(self.ppf(q))

        if not regions.is_one_hill(height):
            return None
        return first_tier(0.0, TOLERANCE), first_tier(1.0, TOLERANCE)

    @property
    def _is_discrete(self) -> bool:
        return self.formulas.discrete or self.formulas.density is S.Zero

    @cached_property
    def _general(self) -> General:
        if self._values:
            return General(self._compiled, self._values)
        kind = Averaged if self.formulas.typical else General
        self._compiled.general = self._compiled.general or kind(self._compiled, {})
        return self._compiled.general

    @cached_property
    def _members(self) -> list[General]:
        """One law for each element of the parameters."""
        return [
            General(
                self._compiled, self._values | dict(zip(self._arrays, map(float, row), strict=True))
            )
            for _, *row in np.broadcast(0, *self._arrays.values())
        ]

    def _numbers(self, expressions: tuple[Any, ...]) -> Any:
        if not self._values or not expressions:
            return [float(expression) for expression in expressions]
        fixed = tuple(symbol for symbol in self._values if symbol not in self._arrays)
        evaluator = Evaluator(program(expressions, "value", fixed, (*self._arrays,)), self._fixed)
        return evaluator.arrays(*self._arrays.values()) if self._arrays else evaluator.scalars()

    def _mass(self, prefix: str) -> Method:
        if self.formulas.atoms:
            return self._by_general_method(f"{prefix}pmf")
        if not self.formulas.discrete:
            raise ModelError(f"This law is continuous: use {prefix}pdf in place of {prefix}pmf.")
        return self._method(f"{prefix}pdf")

    def _method(self, name: str) -> Method:
        formula = self._compiled.program(name, (*self._arrays,))
        if formula is None:
            return self._by_general_method(name)
        evaluator = Evaluator(formula, self._fixed)

        may_interpolate = name.endswith("pdf") and not self._arrays and self._compiled.is_costly

        def for_arrays(x: Array) -> Array:
            if may_interpolate and np.size(x) > MOST_EXACT_DENSITIES:
                logs = self._general.log_density(x.ravel()).reshape(x.shape)
                return logs if name == "logpdf" else np.exp(logs)
            return evaluator.arrays(x, *self._arrays.values())[0]

        broadcast = self._broadcasting(for_arrays, name)
        if self._arrays:
            return broadcast
        run = evaluator.run(SCALAR)

        def method(x: Any) -> Any:
            if isinstance(x, (float, int)) and x == x:
                try:
                    value, doubt = run(float(x))
                    if doubt <= TOLERANCE:
                        return value
                except GIVES_UP:
                    pass
            return broadcast(x)

        return method

    def _by_general_method(self, name: str) -> Method:
        def for_arrays(x: Array) -> Array:
            if not self._arrays:
                return getattr(self._general, name)(np.ravel(x)).reshape(np.shape(x))
            shape = np.broadcast_shapes(*map(np.shape, self._arrays.values()))
            x, owner = np.broadcast_arrays(x, np.arange(math.prod(shape)).reshape(shape))
            result = np.empty(x.size)
            if x.size:
                rows = np.argsort(owner, axis=None).reshape(len(self._members), -1)
                for member, chosen in zip(self._members, rows, strict=True):
                    result[chosen] = getattr(member, name)(x.flat[chosen])
            return result.reshape(x.shape)

        broadcast = self._broadcasting(for_arrays, name)
        if self._arrays or self.formulas.atoms or not self.formulas.discrete:
            return broadcast

        def method(x: Any) -> Any:
            found = self._general.look_up(name, x) if isinstance(x, (float, int)) else None
            return broadcast(x) if found is None else found

        return method

    def _broadcasting(self, function: Callable[[Array], Array], name: str) -> Method:
        label = "The probability" if name == "ppf" else str(self.formulas.variable)
        may_repeat = self.formulas.discrete and not (self._arrays or self.formulas.atoms)

        def method(x: Any) -> Any:
            x = as_number(label, x)
            if self._arrays:
                require_broadcast({label: x, **self._arrays})
            elif type(x) is float:
                return float(function(x))
            return _by_lookup(function, x) if may_repeat and name != "ppf" else function(x)

        return method

    def _log_tail(self, name: str, other: str) -> Method:
        direct = self._method(name)

        @np.errstate(all="ignore")
        def from_other(x: Any, values: Array) -> Array:
            is_large = values > ALMOST_CERTAIN
            if self._arrays:
                return np.where(is_large, np.log1p(0 - getattr(self, other)(x)), values)
            values[is_large] = np.log1p(0 - getattr(self, other)(np.asarray(x)[is_large]))
            return values

        def method(x: Any) -> Any:
            value = direct(x)
            if type(value) is not float:
                return from_other(x, value)
            return math.log1p(0 - getattr(self, other)(x)) if value > ALMOST_CERTAIN else value

        return method


def _interpolated(ppf: Method, levels: Array) -> Array:
    """Many quantiles from a few, by polynomials in the log-odds of the level."""

    def allowed(values: Array) -> Array:
        return 1e-10 * np.abs(values).min(axis=1) + 1e-10 * np.ptp(values, axis=1)

    quantiles = Interpolant(lambda _, odds: ppf(special.expit(odds)), allowed)
    draws = np.empty(levels.size)
    for start in range(0, levels.size, BLOCK):
        block = levels.flat[start : start + BLOCK]
        found = quantiles(np.zeros(block.size), special.logit(block)).real
        found[np.isnan(found)] = ppf(block[np.isnan(found)])
        draws[start : start + BLOCK] = found
    return draws.reshape(levels.shape)


def _level(level: Any) -> Array:
    level = as_number("The level", level)
    if not (0 < level <= 1 if type(level) is float else np.all((level > 0) & (level <= 1))):
        raise ModelError(f"The level must be above 0 and at most 1, such as 0.95, not {level}.")
    return level


@np.errstate(all="ignore")
def _by_lookup(function: Callable[[Array], Array], x: Array) -> Array:
    """Evaluates each whole number once, where many points fall on few of them."""
    if x.size > 1000 and x.max() - (first := x.min()) < x.size / 2 and first % 1 == 0:
        steps = x - first
        places = steps.astype(np.intp)
        if np.array_equal(places, steps):
            return function(first + np.arange(places.max() + 1.0))[places]
    return function(x)
