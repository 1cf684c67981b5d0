"""Distribution functions and their inverses, as SymPy functions.

The first argument is the point or the probability. A distribution function is constant outside
its range, but the elementary form that it takes for a symbolic point holds only inside.
"""

import math
from collections.abc import Callable
from typing import ClassVar

import sympy
from sympy import Add, Dummy, Expr, Mul, Rational, S, log, pi, sqrt

from symbayes.special import precise
from symbayes.special.base import Special
from symbayes.special.exact import Beta, Gamma
from symbayes.special.integrals import Integral
from symbayes.special.powers import LARGEST_POWER_BITS, exponential, power
from symbayes.special.substitution import substitute

ALMOST_ONE = 1 - 1e-6


class Tail(Special):
    """The probability on one side of a point."""

    ends: ClassVar[tuple[Expr, Expr]] = (S.NegativeInfinity, S.Infinity)
    upper: ClassVar[bool] = False
    density: ClassVar[Callable[..., Expr]]
    elementary: ClassVar[Callable[..., Expr | None]]
    """The closed form inside the range, where there is a short one."""

    @classmethod
    def eval(cls, x: Expr, *shapes: Expr) -> Expr | None:
        if x.is_number and x.is_comparable:
            if x <= cls.ends[0]:
                return S.One if cls.upper else S.Zero
            if x >= cls.ends[1]:
                return S.Zero if cls.upper else S.One
        return cls.elementary(x, *shapes)

    def fdiff(self, argindex: int = 1) -> Expr:
        x, *shapes = self.args
        density = type(self).density
        if argindex == 1:
            return -density(*self.args) if self.upper else density(*self.args)
        t, shape = Dummy("t"), Dummy()
        moved = density(t, *(shape if k == argindex else s for k, s in enumerate(shapes, 2)))
        slope = substitute(moved.diff(shape), {shape: self.args[argindex - 1]})
        return Integral(slope, t, *((x, self.ends[1]) if self.upper else (self.ends[0], x)))


class Quantile(Special):
    """The point at which a tail has a given probability."""

    tail: ClassVar[type[Tail]]
    elementary: ClassVar[Callable[..., Expr | None]]
    """The closed form for a probability between 0 and 1, where there is a short one."""

    @classmethod
    def eval(cls, q: Expr, *shapes: Expr) -> Expr | None:
        if q.is_Number and not 0 < q < 1:
            is_end = q.is_zero or (q - 1).is_zero
            return cls.tail.ends[q.is_zero == cls.tail.upper] if is_end else S.NaN
        return cls.elementary(q, *shapes)

    def fdiff(self, argindex: int = 1) -> Expr:
        tail = self.tail(self, *self.args[1:], evaluate=False)
        return (1 if argindex == 1 else -tail.fdiff(argindex)) / tail.fdiff(1)


class BetaCdf(Tail):
    """The regularised incomplete Beta function of (x, a, b)."""

    compute = precise.beta_cdf
    latex = r"I_{#0}\left(#1, #2\right)"
    ends = (S.Zero, S.One)

    @staticmethod
    def elementary(x: Expr, a: Expr, b: Expr) -> Expr | None:
        if b is S.One:
            return power(x, a)
        if a is S.One:
            return _complement(power(1 - x, b))
        if x is S.Half and a == b:
            return S.Half
        if x.is_Rational and a.is_Integer and b.is_Integer and min(a.p, b.p) > 0:
            n = a.p + b.p - 1
            if n * x.q.bit_length() <= LARGEST_POWER_BITS // 2:
                ways = (
                    math.comb(n, k) * x.p**k * (x.q - x.p) ** (n - k) for k in range(a.p, n + 1)
                )
                return Rational(sum(ways), x.q**n)
        return None

    @staticmethod
    def density(x: Expr, a: Expr, b: Expr) -> Expr:
        return power(x, a - 1) * power(1 - x, b - 1) / Beta(a, b)


class BetaSf(Tail):
    """One minus BetaCdf(x, a, b)."""

    compute = precise.beta_sf
    latex = r"\bar{I}_{#0}\left(#1, #2\right)"
    ends, upper = BetaCdf.ends, True
    density = staticmethod(BetaCdf.density)

    @staticmethod
    def elementary(x: Expr, a: Expr, b: Expr) -> Expr | None:
        return BetaCdf.elementary(1 - x, b, a)


class BetaQuantile(Quantile):
    """The x at which BetaCdf(x, a, b) is q, for arguments (q, a, b)."""

    compute = precise.beta_quantile
    latex = r"I^{-1}_{#0}\left(#1, #2\right)"
    tail = BetaCdf

    @staticmethod
    def elementary(q: Expr, a: Expr, b: Expr) -> Expr | None:
        if b is S.One:
            return power(q, 1 / a)
        if a is S.One:
            return _complement(power(1 - q, 1 / b))
        return S.Half if q is S.Half and a == b else None


class _GammaTail(Tail):
    ends = (S.Zero, S.Infinity)

    @staticmethod
    def density(x: Expr, shape: Expr) -> Expr:
        return power(x, shape - 1) * exponential(-x) / Gamma(shape)

    def native(self) -> Expr:
        x, shape = self.args
        incomplete = sympy.uppergamma if self.upper else sympy.lowergamma
        return incomplete(shape, x) / sympy.gamma(shape)


class GammaCdf(_GammaTail):
    """The regularised lower incomplete Gamma function of (x, shape)."""

    compute = precise.gamma_cdf
    latex = r"P\left(#1, #0\right)"

    @staticmethod
    def elementary(x: Expr, shape: Expr) -> Expr | None:
        return _complement(exponential(-x)) if shape is S.One else None


class GammaSf(_GammaTail):
    """One minus GammaCdf(x, shape)."""

    compute = precise.gamma_sf
    latex = r"Q\left(#1, #0\right)"
    upper = True

    @staticmethod
    def elementary(x: Expr, shape: Expr) -> Expr | None:
        return exponential(-x) if shape is S.One else None


class GammaQuantile(Quantile):
    """The x at which GammaCdf(x, shape) is q, for arguments (q, shape)."""

    compute = precise.gamma_quantile
    latex = r"P^{-1}\left(#1, #0\right)"
    tail = GammaCdf

    @staticmethod
    def elementary(q: Expr, shape: Expr) -> Expr | None:
        return -log(1 - q) if shape is S.One else None


class GammaUpperQuantile(Quantile):
    """The x at which GammaSf(x, shape) is q, for arguments (q, shape)."""

    compute = precise.gamma_upper_quantile
    latex = r"Q^{-1}\left(#1, #0\right)"
    tail = GammaSf

    @staticmethod
    def elementary(q: Expr, shape: Expr) -> Expr | None:
        return -log(q) if shape is S.One else None


class NormalCdf(Tail):
    """The standard Normal distribution function."""

    compute = precise.normal_cdf
    latex = r"\Phi\left(#0\right)"

    @staticmethod
    def elementary(x: Expr) -> Expr | None:
        return S.Half if x is S.Zero else None

    @staticmethod
    def density(x: Expr) -> Expr:
        return exponential(-(x**2) / 2) / sqrt(2 * pi)

    def native(self) -> Expr:
        return self if self.is_number else sympy.erfc(-self.args[0] / sqrt(2)) / 2


class NormalQuantile(Quantile):
    """The inverse of NormalCdf."""

    compute = precise.normal_quantile
    latex = r"\Phi^{-1}\left(#0\right)"
    tail = NormalCdf

    @staticmethod
    def elementary(q: Expr) -> Expr | None:
        return S.Zero if q is S.Half else None


class StudentCdf(Tail):
    """The distribution function of Student's t, of (t, df)."""

    compute = precise.student_cdf
    latex = r"T_{#1}\left(#0\right)"

    @staticmethod
    def elementary(t: Expr, df: Expr) -> Expr | None:
        if t is S.Zero:
            return S.Half
        return S.Half + sympy.atan(t) / pi if df is S.One else None

    @staticmethod
    def density(t: Expr, df: Expr) -> Expr:
        return power(1 + t**2 / df, -(df + 1) / 2) / (sqrt(df) * Beta(df / 2, S.Half))


class StudentQuantile(Quantile):
    """The t at which StudentCdf(t, df) is q, for arguments (q, df)."""

    compute = precise.student_quantile
    latex = r"T^{-1}_{#1}\left(#0\right)"
    tail = StudentCdf

    @staticmethod
    def elementary(q: Expr, df: Expr) -> Expr | None:
        if q is S.Half:
            return S.Zero
        return -sympy.cot(pi * q) if df is S.One else None


OPPOSITES: dict[type, Callable[..., Expr]] = {
    BetaCdf: BetaSf,
    BetaSf: BetaCdf,
    GammaCdf: GammaSf,
    GammaSf: GammaCdf,
    NormalCdf: lambda x: NormalCdf(-x),
    StudentCdf: lambda t, df: StudentCdf(-t, df),
}
"""One minus each tail, from the same arguments."""


def with_small_tails(expression: Expr) -> Expr:
    """The same, with each tail near 1 in a sum written as one minus its opposite.

    The ones then cancel exactly. SymPy's own evaluation gives up after a hundred cancelled digits.
    """
    if not expression.has(Tail):
        return expression
    arguments = [with_small_tails(argument) for argument in expression.args]
    if expression.is_Add:
        return Add(*map(_from_opposite, arguments))
    return substitute(expression, dict(zip(expression.args, arguments, strict=True)))


def _from_opposite(term: Expr) -> Expr:
    for tail in Mul.make_args(term):
        if isinstance(tail, Tail) and tail.is_number and tail.evalf(10) > ALMOST_ONE:
            multiple = term / tail
            return multiple - multiple * OPPOSITES[type(tail)](*tail.args)
    return term


def _complement(probability: Expr) -> Expr | None:
    """One minus a probability; nothing if so many digits cancel that SymPy could lose them all."""
    rest = 1 - probability
    is_delicate = rest.is_number and not rest.is_Rational and probability.evalf() > ALMOST_ONE
    return None if is_delicate else rest
