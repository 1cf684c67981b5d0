"""The arithmetics on which generated code runs, from the quickest to the most exact.

Whatever a backend cannot do, it leaves to the next: by an exception, or by an error of nan.
"""

import math
import operator
from collections.abc import Callable, Sequence
from functools import partial, partialmethod, reduce
from typing import Any

import numpy as np
from scipy import special
from scipy.special import cython_special as single

from symbayes.numeric import tails

Array = Any
GIVES_UP = (ArithmeticError, ValueError)
STIRLING = 50


class Backend:
    """The names that generated code may use, and the type of its numbers."""

    def __init__(self, number: Any, names: dict[str, Any]) -> None:
        limits = np.finfo(number)
        eps = number(limits.eps / 2)
        self.number = number
        self.names = {
            "__builtins__": {},
            "inf": math.inf,
            "nan": math.nan,
            "EPS": eps,
            "DOUBLE": 2.0**-53 / eps,  # the roundoff of what is computed in float64 regardless
            "UNDERFLOW": number(limits.smallest_normal) * 4,
            "backend": self,
            **names,
        }


def _in_double(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments: function(*(np.asarray(a, dtype=float) for a in arguments))


def _log_gamma(x: Array) -> Array:
    return np.where(x > 0, special.gammaln(x), np.nan)


def _stirling_series(x: Array) -> Array:
    r = 1 / (x * x)
    return (1 / 12 - r * (1 / 360 - r * (1 / 1260 - r / 1680))) / x


def _long_log_gamma(x: Array) -> Array:
    """Below the reach of Stirling's series, float64 errs by less than 1e-13."""
    stirling = (x - 0.5) * np.log(x) - x + math.log(2 * math.pi) / 2 + _stirling_series(x)
    return np.where(x > STIRLING, stirling, _log_gamma(np.asarray(x, dtype=float)))


def _log_gamma_ratio(log_gamma: Callable[[Array], Array], a: Array, b: Array, gap: Array) -> Any:
    """log Gamma(a)/Gamma(b) where a = b + gap, and the size of the terms that it is made of."""
    above, below = log_gamma(a), log_gamma(b)
    plain = above - below, np.abs(above) + np.abs(below) + a + b + 6
    is_large = (a > STIRLING) & (b > STIRLING) & (np.abs(gap) < b / 2)
    if not np.any(is_large):
        return plain
    growth = gap * np.log(a)
    value = (b - 0.5) * np.log1p(gap / b) - gap + growth + _stirling_series(a) - _stirling_series(b)
    return np.where(is_large, value, plain[0]), np.where(is_large, 2 * np.abs(growth) + 1, plain[1])


def _single_log_gamma_ratio(a: float, b: float, gap: float) -> Any:
    if not (a > 0 and b > 0):
        return math.nan, math.nan
    above, below = math.lgamma(a), math.lgamma(b)
    return above - below, abs(above) + abs(below) + a + b + 6


def _log_sum(logs: Sequence[Array], errors: Sequence[Array], signs: Sequence[Array]) -> Any:
    top = reduce(np.maximum, logs)
    top = np.where(np.isfinite(top), top, 0)
    total = doubt = 0.0
    for value, error, sign in zip(logs, errors, signs, strict=True):
        weight = np.exp(value - top)
        total, doubt = total + sign * weight, doubt + weight * (error + 3)
    value = top + np.log(np.abs(total))
    return value, np.where(doubt == 0, 0, doubt / np.abs(total) + np.abs(value)), np.sign(total)


def _single_log_sum(logs: Sequence[float], errors: Sequence[float], signs: Sequence[float]) -> Any:
    top, total, doubt = max(logs), 0.0, 0.0
    for value, error, sign in zip(logs, errors, signs, strict=True):
        weight = math.exp(value - top)
        total, doubt = total + sign * weight, doubt + weight * (error + 3)
    value = top + math.log(abs(total))
    return value, doubt / abs(total) + abs(value), math.copysign(1, total)


def _steepness(shape: Array, depth: Array) -> Array:
    """How much a tail of exp(-depth) magnifies a relative error in the arguments."""
    return 10 + depth + (2 * shape * (1 + depth)) ** 0.5


_TAILS = {
    "normal_cdf": special.ndtr,
    "normal_quantile": special.ndtri,
    "polygamma": lambda n, x: special.psi(x) if np.all(n == 0) else special.polygamma(n, x),
    "scaled_bessel_i": special.ive,
    "erf": special.erf,
    **{
        name: function
        for name, function in vars(tails).items()
        if name.endswith(("_cdf", "_sf", "_quantile"))
    },
}
_ELEMENTARY = ["log", "log1p", "exp", "expm1", "sqrt", "sin", "cos", "tan", "asin", "acos", "atan"]
_ELEMENTARY += ["tanh", "asinh", "floor", "ceil"]

_ELEMENTWISE = {
    **{name: getattr(np, name) for name in _ELEMENTARY},
    **{name: _in_double(function) for name, function in _TAILS.items()},
    "abs": np.abs,
    "size": np.abs,
    "sign": np.sign,
    "sign_of": np.sign,
    "span": lambda x: x,
    "mag": np.abs,
    "low": lambda x: np.abs(x) + 1e-320,
    "unit": lambda x: np.maximum(np.abs(x), 1),
    "guard": lambda sign: np.where(sign < 0, np.nan, 0.0),
    "visible": lambda value, error: np.where(value + error * 1e-15 < -750, 0, error),
    "where": np.where,
    "maximum": np.maximum,
    "minimum": np.minimum,
    "mod": np.mod,
    "log_gamma": _log_gamma,
    "log_gamma_ratio": partial(_log_gamma_ratio, _log_gamma),
    "log_sum": _log_sum,
    "steepness": _steepness,
    "depth": lambda tail: -np.log(tail + 1e-320),
    "mirror_error": lambda x, a, b: 0.0,
    "beta_size": lambda a, b: np.where(
        np.minimum(a, b) < tails.LARGEST_BETA_SHAPE, np.minimum(a, b), np.nan
    ),
}


class _Span:
    """An array with its extremes, which settle most comparisons and give its magnitude."""

    def __init__(self, values: Array) -> None:
        self.values = values
        self.least, self.most = np.minimum.reduce(values, None), np.maximum.reduce(values, None)
        if math.isnan(self.least):
            raise ValueError("An element is nan.")

    def __abs__(self) -> float:
        return max(self.most, -self.least)

    def _compare(self, relation: Callable[[Any, Any], Any], other: Any) -> Any:
        if isinstance(other, _Span):
            return relation(self.values, other.values)
        verdict = relation(self.least, other)
        is_settled = relation is not operator.eq and verdict == relation(self.most, other)
        return verdict if is_settled else relation(self.values, other)

    def __eq__(self, other: object) -> Any:
        return self._compare(operator.eq, other)

    def __ne__(self, other: object) -> Any:
        return (self == other) ^ True

    __lt__, __le__ = partialmethod(_compare, operator.lt), partialmethod(_compare, operator.le)
    __gt__, __ge__ = partialmethod(_compare, operator.gt), partialmethod(_compare, operator.ge)
    __array_ufunc__ = None


def _largest(x: Array) -> Array:
    return abs(_Span(x) if isinstance(x, np.ndarray) else x)


def _smallest(x: Array) -> Array:
    least = np.minimum.reduce(x, None)
    return (least if least >= 0 else np.abs(x).min()) + 1e-320


def _uniform_choice(condition: Array, chosen: Array, other: Array) -> Array:
    if not isinstance(condition, np.ndarray):
        return chosen if condition else other
    count = np.count_nonzero(condition)
    if count == condition.size:
        return chosen
    if count:
        raise ValueError("The elements take different branches.")
    return other


def _as_floats(function: Callable[..., Any]) -> Callable[..., Any]:
    @np.errstate(all="ignore")
    def call(*arguments: float) -> Any:
        result = function(*map(np.float64, arguments))
        return tuple(map(float, result)) if isinstance(result, tuple) else float(result)

    return call


def _single_log(tail: Callable[..., float], name: str) -> Callable[..., Any]:
    far = _as_floats(_TAILS[name])

    def call(*arguments: float) -> Any:
        value = tail(*arguments)
        return (math.log(value), 0.0) if value > tails.SMALLEST_TAIL else far(*arguments)

    return call


def _unless_far(tail: float) -> float:
    return tail if tail > tails.SMALLEST_TAIL else math.nan


def _mirror_error(x: float, a: float, b: float) -> float:
    """The relative error in x from taking an upper Beta tail as the lower tail at 1 - x.

    That is four times as quick. It is 0 where the error could matter, and x is used as it is.
    """
    return 1 / x if x > 2e-3 and a + b < 1e5 else 0.0


def _single_student_cdf(t: float, df: float) -> float:
    if df == 1:
        return math.atan2(1, -t) / math.pi
    return _stdtr(df, t) if abs(t) < tails.LARGEST_T else math.nan


def _single_student_quantile(q: float, df: float) -> float:
    if q == 0.5:
        return 0.0
    t = single.stdtrit(df, q)
    return t if tails.CENTRAL_T < abs(t) < tails.LARGEST_T else math.nan


def _single_gamma(function: Callable[[float, float], float], name: str) -> Callable[..., float]:
    large = _as_floats(_TAILS[name])
    return lambda x, a: function(a, x) if a <= tails.DRIFTING_SHAPE else large(x, a)


_betainc, _betaincc, _betaincinv, _stdtr = (
    function["double"] if hasattr(function, "__signatures__") else function
    for function in (single.betainc, single.betaincc, single.betaincinv, single.stdtr)
)
_SINGLE_TAILS: dict[str, Callable[..., float]] = {
    "beta_cdf": lambda x, a, b: _unless_far(_betainc(a, b, x)),
    "beta_sf": lambda x, a, b: _unless_far(
        _betainc(b, a, 1 - x) if _mirror_error(x, a, b) else _betaincc(a, b, x)
    ),
    "gamma_cdf": _single_gamma(single.gammainc, "gamma_cdf"),
    "gamma_sf": _single_gamma(single.gammaincc, "gamma_sf"),
    "normal_cdf": lambda x: math.erfc(-x * 0.5**0.5) / 2,
    "student_cdf": _single_student_cdf,
}

SCALAR = Backend(
    float,
    {
        **{name: getattr(math, name) for name in [*_ELEMENTARY, "erf"]},
        **{name: _as_floats(_TAILS[name]) for name in ("polygamma", "scaled_bessel_i")},
        **{f"log_{name}": _single_log(tail, f"log_{name}") for name, tail in _SINGLE_TAILS.items()},
        **_SINGLE_TAILS,
        "beta_quantile": lambda q, a, b: _betaincinv(a, b, _unless_far(q)),
        "gamma_quantile": _single_gamma(single.gammaincinv, "gamma_quantile"),
        "gamma_upper_quantile": _single_gamma(single.gammainccinv, "gamma_upper_quantile"),
        "normal_quantile": single.ndtri,
        "student_quantile": _single_student_quantile,
        "abs": abs,
        "size": abs,
        "sign": lambda x: float((x > 0) - (x < 0)),
        "sign_of": lambda x: -1.0 if x < 0 else 1.0,
        "span": float,
        "mag": abs,
        "low": lambda x: abs(x) + 1e-320,
        "unit": lambda x: abs(x) if x > 1 or x < -1 else 1.0,
        "guard": lambda sign: math.nan if sign < 0 else 0.0,
        "visible": lambda value, error: error,
        "where": lambda condition, chosen, other: chosen if condition else other,
        "maximum": lambda a, b: a if a > b or a != a else b,
        "minimum": lambda a, b: a if a < b or a != a else b,
        "mod": lambda a, b: a % b,
        "log_gamma": lambda x: math.lgamma(x) if x > 0 else math.nan,
        "log_gamma_ratio": _single_log_gamma_ratio,
        "log_sum": _single_log_sum,
        "steepness": _steepness,
        "depth": lambda tail: -math.log(tail + 1e-320),
        "beta_size": lambda a, b: c if (c := min(a, b)) < tails.LARGEST_BETA_SHAPE else math.nan,
        "mirror_error": _mirror_error,
    },
)
"""Python floats."""

BULK = Backend(
    np.float64,
    _ELEMENTWISE
    | {
        "span": _Span,
        "mag": _largest,
        "low": _smallest,
        "unit": lambda x: 1.0,
        "size": lambda x: x,
        "sign_of": lambda x: 1.0,
        "visible": lambda value, error: error,
        "where": _uniform_choice,
        "depth": lambda tail: -np.log(_smallest(tail)),
    },
)
"""Arrays, with one bound for all elements. It bets on positive factors and on a single branch."""

DOUBLE = Backend(np.float64, _ELEMENTWISE)
"""Arrays, with a bound for each element."""

ROUGH = Backend(np.float64, _ELEMENTWISE)
"""The same for probes, which need only three digits of an inner integral."""

LONG = Backend(
    np.longdouble,
    _ELEMENTWISE
    | {"log_gamma": _long_log_gamma, "log_gamma_ratio": partial(_log_gamma_ratio, _long_log_gamma)},
)
"""The same in the processor's extended precision, where it has one."""
