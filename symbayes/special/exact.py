"""Gamma functions and their kin, which stay unevaluated where their exact value would be huge."""

import math
from typing import Any

import sympy
from sympy import Add, Expr, Integer, Rational, S
from sympy.functions.combinatorial.factorials import CombinatorialFunction

from symbayes.special import precise
from symbayes.special.base import Special
from symbayes.special.powers import LARGEST_POWER_BITS, power

LARGEST_FACTORIAL = 30


class Gamma(Special, CombinatorialFunction):
    """The Gamma function."""

    compute = precise.gamma
    latex = r"\Gamma\left(#0\right)"

    @classmethod
    def eval(cls, x: Expr) -> Expr | None:
        if x.is_Integer and x.p <= 0:
            return S.ComplexInfinity
        return sympy.gamma(x) if _is_small_half(x) or x is S.Infinity else None

    def native(self) -> Expr:
        return sympy.gamma(*self.args)

    def fdiff(self, argindex: int = 1) -> Expr:
        return self * Polygamma(0, self.args[0])


class Factorial(Special, CombinatorialFunction):
    """The factorial, Gamma(n + 1)."""

    compute = precise.factorial

    @classmethod
    def eval(cls, n: Expr) -> Expr | None:
        return sympy.factorial(n) if n.is_Integer and n.p <= LARGEST_FACTORIAL else None

    def native(self) -> Expr:
        return sympy.factorial(*self.args)

    def fdiff(self, argindex: int = 1) -> Expr:
        return self * Polygamma(0, self.args[0] + 1)

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        return printer._print_factorial(self, exp)


class Polygamma(Special):
    """The derivative of log Gamma(x) of order `order` + 1, for arguments (order, x)."""

    compute = precise.polygamma
    latex = r"\psi^{(#0)}\left(#1\right)"

    @classmethod
    def eval(cls, order: Expr, x: Expr) -> Expr | None:
        is_small = order.is_Integer and order.p <= 1 and x.is_Integer and _is_small_half(x)
        return sympy.polygamma(order, x) if is_small else None

    def native(self) -> Expr:
        return sympy.polygamma(*self.args)

    def fdiff(self, argindex: int = 2) -> Expr:
        order, x = self.args
        return Polygamma(order + 1, x) if argindex == 2 else super().fdiff(argindex)


class Beta(Special, CombinatorialFunction):
    """The Beta function."""

    compute = precise.beta
    latex = r"\operatorname{B}\left(#0, #1\right)"

    @classmethod
    def eval(cls, a: Expr, b: Expr) -> Expr | None:
        if a is S.One or b is S.One:
            return power(b if a is S.One else a, S.NegativeOne)
        if not (a.is_Rational and b.is_Rational and a.p > 0 and b.p > 0):
            return None
        for whole, other in sorted(((a, b), (b, a)), key=lambda pair: pair[0].p):
            if whole.q == 1 and _is_short_product(whole.p, other + whole):
                rising = math.prod(other.p + k * other.q for k in range(whole.p))
                return Rational(math.factorial(whole.p - 1) * other.q**whole.p, rising)
        if a.q == b.q == 2 and _is_small_half(a + b):
            return Gamma(a) * Gamma(b) / Gamma(a + b)
        return None

    def native(self) -> Expr:
        a, b = self.args
        return sympy.gamma(a) * sympy.gamma(b) / sympy.gamma(a + b)

    def fdiff(self, argindex: int = 1) -> Expr:
        return self * (Polygamma(0, self.args[argindex - 1]) - Polygamma(0, Add(*self.args)))


class Choose(Special, CombinatorialFunction):
    """The binomial coefficient, for any real arguments."""

    compute = precise.choose
    latex = r"{\binom{#0}{#1}}"

    @classmethod
    def eval(cls, n: Expr, k: Expr) -> Expr | None:
        if k is S.Zero or (k == n and not (n.is_Integer and n.p < 0)):
            return S.One
        if k is S.One:
            return n
        if k.is_Integer and k.p < 0:
            return S.Zero
        if not (n.is_Rational and k.is_Rational):
            return None
        if not (n.q == 1 and n.p < 0) and (n - k).q == 1 and (k.q > 1 or n - k < k):
            return cls.eval(n, n - k)
        if k.q == 1 and _is_short_product(k.p, abs(n) + k):
            falling = math.prod(n.p - j * n.q for j in range(k.p))
            return Rational(falling, math.factorial(k.p) * n.q**k.p)
        return None

    def native(self) -> Expr:
        return sympy.binomial(*self.args)

    def fdiff(self, argindex: int = 1) -> Expr:
        n, k = self.args
        rest = Polygamma(0, n - k + 1)
        return self * (Polygamma(0, n + 1) - rest if argindex == 1 else rest - Polygamma(0, k + 1))


class BesselI(Special):
    """The modified Bessel function of the first kind, of (order, x)."""

    compute = precise.bessel_i
    latex = r"I_{#0}\left(#1\right)"

    @classmethod
    def eval(cls, order: Expr, x: Expr) -> Expr | None:
        if order.is_Integer and order.p < 0:
            return cls(-order, x)
        return Integer(order.p == 0) if x is S.Zero and order.is_Integer else None

    def native(self) -> Expr:
        return sympy.besseli(*self.args)

    def fdiff(self, argindex: int = 2) -> Expr:
        order, x = self.args
        if argindex == 1:
            return super().fdiff(argindex)
        return (BesselI(order - 1, x) + BesselI(order + 1, x)) / 2


def _is_small_half(x: Expr) -> bool:
    return x.is_Rational and x.q <= 2 and abs(x.p) <= LARGEST_FACTORIAL * x.q


def _is_short_product(factors: int, largest: Rational) -> bool:
    bits = factors * (largest.p * largest.q).bit_length()
    return factors <= LARGEST_FACTORIAL and bits <= LARGEST_POWER_BITS
