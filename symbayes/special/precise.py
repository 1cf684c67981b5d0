"""Special functions to any precision, at any size, in a private mpmath context.

Each function takes the context first and computes at its precision, of which it may lose
`guard_bits(arguments)`.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from typing import Any

import mpmath

from symbayes.errors import UndecidedError

Context = Any
Real = Any
Terms = Iterator[tuple[Real, Real]]

# Continued fractions crawl within a few standard deviations of the mean of a large shape.
LARGE_SHAPE = 10_000
CENTRE_WIDTH = 8
MOST_NEWTON_STEPS = 300
# Past 2**LARGEST_EXPONENT_BITS, even the exponent of an exponential is too long to hold.
LARGEST_EXPONENT_BITS = 4096

_local = threading.local()


def context() -> Context:
    """This thread's context. Use it under `workprec`."""
    if not hasattr(_local, "context"):
        _local.context = mpmath.MPContext()
    return _local.context


def guard_bits(mp: Context, arguments: Iterable[Real]) -> int:
    """The bits that large or small arguments can cost."""
    sizes = [mp.mag(x) for x in arguments if x and mp.isfinite(x)]
    largest, smallest = max([0, *sizes]), min([0, *sizes])
    return 32 + min(largest, LARGEST_EXPONENT_BITS) + min(-smallest, 64)


def exp(mp: Context, x: Real) -> Real:
    if mp.isfinite(x) and mp.mag(x) > LARGEST_EXPONENT_BITS:
        return mp.inf if x > 0 else mp.zero
    if not mp.isfinite(x) or mp.mag(x) < 64:
        return mp.exp(x)
    with mp.extraprec(mp.mag(x) + 10):  # mpmath would raise e to a huge whole power, slowly
        twos = mp.floor(x / mp.ln2)
        rest = x - twos * mp.ln2
    return mp.ldexp(mp.exp(rest), int(twos))


def power(mp: Context, base: Real, exponent: Real) -> Real:
    if not exponent or base == 1:
        return mp.one
    if base < 0:
        if not mp.isint(exponent):
            return mp.nan
        return power(mp, -base, exponent) * (-1 if exponent % 2 else 1)
    if base and mp.isint(exponent) and abs(exponent) < 1000:
        return base ** int(exponent)
    return exp(mp, exponent * mp.log(base))


def gamma(mp: Context, x: Real) -> Real:
    if mp.isnpint(x) or x > mp.ldexp(1, LARGEST_EXPONENT_BITS):
        return mp.inf
    return mp.gamma(x)


def factorial(mp: Context, n: Real) -> Real:
    return gamma(mp, n + 1)


def _gammas(mp: Context, above: list[Real], below: list[Real]) -> Real:
    is_held = not any(mp.isnormal(x) and mp.mag(x) > LARGEST_EXPONENT_BITS for x in above + below)
    return mp.gammaprod(above, below) if is_held else mp.nan


def beta(mp: Context, a: Real, b: Real) -> Real:
    return _gammas(mp, [a, b], [a + b])


def choose(mp: Context, n: Real, k: Real) -> Real:
    return _gammas(mp, [n + 1], [k + 1, n - k + 1])


def polygamma(mp: Context, order: Real, x: Real) -> Real:
    return mp.nan if mp.isnpint(x) else mp.psi(int(order), x)


def bessel_i(mp: Context, order: Real, x: Real) -> Real:
    return mp.besseli(order, x)


def beta_fraction(x: Real, a: Real, b: Real) -> Terms:
    """The continued fraction of BetaCdf(x, a, b) over x^a (1 - x)^b / B(a, b)."""
    yield 1, a
    for m in count():
        yield -(a + m) * (a + b + m) * x, a + (2 * m + 1)
        yield (m + 1) * (b - (m + 1)) * x, a + (2 * m + 2)


def lower_gamma_fraction(x: Real, a: Real) -> Terms:
    """The continued fraction of GammaCdf(x, a) over x^a exp(-x) / Gamma(a)."""
    yield 1, a
    for m in count():
        yield -(a + m) * x, a + (2 * m + 1)
        yield (m + 1) * x, a + (2 * m + 2)


def upper_gamma_fraction(x: Real, a: Real) -> Terms:
    """The continued fraction of GammaSf(x, a) over x^a exp(-x) / Gamma(a)."""
    yield 1, x - a + 1
    for m in count(1):
        yield m * (a - m), x - a + (2 * m + 1)


def _converge(mp: Context, terms: Terms) -> Real:
    """The value of a continued fraction, by Lentz's method."""
    tiny, tolerance = mp.eps**4, mp.eps * 256
    top, bottom = next(terms)
    inverse = upper = bottom
    lower, settled = mp.zero, 0
    while settled < 2:
        numerator, denominator = next(terms)
        lower = 1 / (denominator + numerator * lower or tiny)
        upper = denominator + numerator / upper or tiny
        change = upper * lower
        inverse *= change
        settled = settled + 1 if abs(change - 1) < tolerance else 0
    return top / inverse


def _pearson_integral(mp: Context, p: tuple[Real, ...], q: tuple[Real, ...], step: Real) -> Real:
    """The integral over (0, step) of the f with f(0) = 1 and f'/f = p/q, by its Taylor series."""
    before, term, total, k = mp.zero, mp.one, mp.one, 0
    while abs(before) + abs(term) > mp.eps:
        ahead = (p[0] - q[1] * k) * term + (p[1] - q[2] * (k - 1)) * before * step
        k += 1
        before, term = term, ahead * step / (q[0] * k)
        total += term / (k + 1)
    return total * step


def _beta_front(mp: Context, x: Real, y: Real, a: Real, b: Real) -> Real:
    return exp(mp, a * mp.log(x) + b * mp.log(y)) / beta(mp, a, b)


def _gamma_front(mp: Context, x: Real, a: Real) -> Real:
    return exp(mp, a * mp.log(x) - x - mp.loggamma(a))


def _valid(mp: Context, x: Real, *shapes: Real) -> bool:
    return not mp.isnan(x) and all(0 < a < mp.ldexp(1, LARGEST_EXPONENT_BITS) for a in shapes)


def _beta_tail(mp: Context, x: Real, y: Real, a: Real, b: Real) -> Real:
    """BetaCdf(x, a, b), where y is 1 - x, and the smaller of the two is the more exact."""
    if not _valid(mp, x, a, b):
        return mp.nan
    if x <= 0 or y <= 0:
        return mp.mpf(x > 0)
    with mp.extraprec(64):
        x, y = (x, 1 - x) if x < y else (1 - y, y)
        if x * (b + 1) > y * (a + 1):
            return 1 - _lower_beta_tail(mp, y, x, b, a)
        return _lower_beta_tail(mp, x, y, a, b)


def _lower_beta_tail(mp: Context, x: Real, y: Real, a: Real, b: Real) -> Real:
    start = (a - CENTRE_WIDTH * mp.sqrt(a * b / (a + b))) / (a + b)
    if min(a, b) < LARGE_SHAPE or x <= start:
        return _beta_front(mp, x, y, a, b) * _converge(mp, beta_fraction(x, a, b))
    p, q = ((a - 1) * y - (b - 1) * x, 2 - a - b), (x * y, y - x, -1)
    middle = _beta_front(mp, x, y, a, b) / (x * y) * _pearson_integral(mp, p, q, start - x)
    return _lower_beta_tail(mp, start, 1 - start, a, b) - middle


def beta_cdf(mp: Context, x: Real, a: Real, b: Real) -> Real:
    return _beta_tail(mp, x, 1 - x, a, b)


def beta_sf(mp: Context, x: Real, a: Real, b: Real) -> Real:
    return _beta_tail(mp, 1 - x, x, b, a)


def _gamma_tail(mp: Context, x: Real, a: Real, upper: bool) -> Real:
    if not _valid(mp, x, a):
        return mp.nan
    if x <= 0 or x == mp.inf:
        return mp.mpf((x > 0) != upper)
    with mp.extraprec(64):
        above = x > max(a + 1, 20)
        fraction = upper_gamma_fraction if above else lower_gamma_fraction
        start, tail = x, mp.zero
        if a >= LARGE_SHAPE and abs(x - a) < CENTRE_WIDTH * mp.sqrt(a):
            start = a + (1 if above else -1) * CENTRE_WIDTH * mp.sqrt(a)
            middle = _pearson_integral(mp, (a - 1 - x, -1), (x, 1, 0), start - x)
            tail = abs(middle) * _gamma_front(mp, x, a) / x
        if front := _gamma_front(mp, start, a):
            tail += front * _converge(mp, fraction(start, a))
        return tail if above == upper else 1 - tail


def gamma_cdf(mp: Context, x: Real, a: Real) -> Real:
    return _gamma_tail(mp, x, a, upper=False)


def gamma_sf(mp: Context, x: Real, a: Real) -> Real:
    return _gamma_tail(mp, x, a, upper=True)


def normal_cdf(mp: Context, x: Real) -> Real:
    if abs(x) < 1000:
        return mp.ncdf(x)
    tail = gamma_sf(mp, x * x / 2, mp.mpf(0.5)) / 2
    return tail if x < 0 else 1 - tail


def student_cdf(mp: Context, t: Real, df: Real) -> Real:
    if mp.isinf(t):
        return mp.mpf(t > 0)
    tail = _beta_tail(mp, df / (df + t * t), t * t / (df + t * t), df / 2, mp.mpf(0.5)) / 2
    return tail if t < 0 else 1 - tail


def _invert(mp: Context, tail: Callable[[Real], tuple[Real, Real]], q: Real, u: Real) -> Real:
    """Where a log-concave tail, given with its slope, is q. Newton's method cannot miss it."""
    before = mp.inf
    for _ in range(MOST_NEWTON_STEPS):
        value, slope = tail(u)
        if not (value and slope):
            break
        miss = mp.log(value / q)
        u -= miss * value / slope
        if abs(miss) < mp.sqrt(mp.eps) or before <= abs(miss) < 1e-15:  # or rounding has set in
            return u
        before = abs(miss)
    raise UndecidedError(f"The quantile at {mp.nstr(q)} could not be found.")


def _beta_logit(mp: Context, q: Real, a: Real, b: Real) -> Real:
    """The logit of BetaQuantile(q, a, b)."""
    if not (_valid(mp, q, a, b) and 0 <= q <= 1):
        return mp.nan
    if q > 0.5:
        return -_beta_logit(mp, 1 - q, b, a)

    def tail(u: Real) -> tuple[Real, Real]:
        x, y = 1 / (1 + mp.exp(-u)), 1 / (1 + mp.exp(u))
        return _beta_tail(mp, x, y, a, b), _beta_front(mp, x, y, a, b)

    return _invert(mp, tail, q, mp.log(a / b)) if q else -mp.inf


def beta_quantile(mp: Context, q: Real, a: Real, b: Real) -> Real:
    return 1 / (1 + mp.exp(-_beta_logit(mp, q, a, b)))


def _gamma_quantile(mp: Context, q: Real, a: Real, upper: bool) -> Real:
    if not (_valid(mp, q, a) and 0 <= q <= 1):
        return mp.nan
    if q > 0.5:
        q, upper = 1 - q, not upper
    if not q:
        return mp.inf if upper else mp.zero

    def tail(u: Real) -> tuple[Real, Real]:
        x = mp.exp(u)
        return _gamma_tail(mp, x, a, upper), _gamma_front(mp, x, a) * (-1 if upper else 1)

    start = a + mp.sqrt(-2 * a * mp.log(q)) - mp.log(q) if upper else a
    return mp.exp(_invert(mp, tail, q, mp.log(start)))


def gamma_quantile(mp: Context, q: Real, a: Real) -> Real:
    return _gamma_quantile(mp, q, a, upper=False)


def gamma_upper_quantile(mp: Context, q: Real, a: Real) -> Real:
    return _gamma_quantile(mp, q, a, upper=True)


def normal_quantile(mp: Context, q: Real) -> Real:
    square = 2 * gamma_upper_quantile(mp, 2 * min(q, 1 - q), mp.mpf(0.5))
    return mp.sign(q - 0.5) * mp.sqrt(square)


def student_quantile(mp: Context, q: Real, df: Real) -> Real:
    logit = _beta_logit(mp, 2 * min(q, 1 - q), df / 2, mp.mpf(0.5))
    return mp.sign(q - 0.5) * mp.sqrt(abs(df)) * mp.exp(-logit / 2)
