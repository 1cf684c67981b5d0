"""Takes a product apart into what stands above a fraction's line, below it, and after it."""

from collections.abc import Container, Mapping
from math import gcd

import sympy
from sympy import Add, Expr, Mul, S, Symbol

from symbayes import special
from symbayes.notation.ordering import is_subtracted

Powers = dict[Expr, Expr]


class Quotient:
    """`number * above/below * sqrt(root) * product of (a/b)^k over ratios * exp(exponent)`.

    An expression that is `whole` is not taken apart.
    """

    def __init__(self, x: Expr, whole: Container[Expr]) -> None:
        self.number, rest = x.as_coeff_Mul()
        self.above: Powers = {}
        self.below: Powers = {}
        self.exponent = S.Zero
        powers: Powers = {}
        for factor in Mul.make_args(rest):
            _multiply(powers, *((factor, S.One) if factor in whole else _as_power(factor)))
        for base, exponent in powers.items():
            self._place(base, exponent)
        self._restore_root()
        self._take_out_content(self.above, 1)
        self._take_out_content(self.below, -1)
        self._clear_halves()
        self.ratios = self._take_ratios()
        self.root = self._take_root() if self.below else None

    def _place(self, base: Expr, exponent: Expr) -> None:
        if base is S.Exp1 and exponent is not S.One:
            self.exponent += exponent
        elif is_quotient(base) and exponent == -S.Half:
            _multiply(self.above, 1 / base, S.Half)
        elif is_negative(exponent):
            self.below[base] = -exponent
        else:
            _multiply(self.above, base, exponent)

    def _restore_root(self) -> None:
        """SymPy turns `1/sqrt(2 pi)` into `sqrt(2)/(2 sqrt(pi))`; this turns it back."""
        if not (self.number.is_Rational and S.Half in self.below.values()):
            return
        for base, k in list(self.above.items()):
            if k is S.Half and base.is_Integer and self.number.q % base.p == 0:
                _multiply(self.below, base, self.above.pop(base))
                self.number *= base

    def _take_out_content(self, side: Powers, way: int) -> None:
        """`1/(6 n + 12)` is `1/(6 (n + 2))`."""
        for base in [base for base, k in side.items() if base.is_Add and k is S.One]:
            numbers = [term.as_coeff_Mul()[0] for term in base.args]
            content = gcd(*(n.p if n.is_Integer else 1 for n in numbers))
            if content > 1 and base / content not in side:
                side[base / content] = side.pop(base)
                self.number *= S(content) ** way

    def _clear_halves(self) -> None:
        """`1/(a/2 + 1)` is `2/(a + 2)`, and `(b + c/2)/(a/2 + 1)` is `(2 b + c)/(a + 2)`."""
        gained = 0
        for base, k in _halved(self.below):
            self.below[2 * base] = self.below.pop(base)
            gained += k
        for base, k in _halved(self.above) if gained else ():
            if k <= gained:
                self.above[2 * base] = self.above.pop(base)
                gained -= k
        if gained:
            self.number *= 2**gained

    def _take_ratios(self) -> list[tuple[Expr, Expr, Expr]]:
        """`a^k/b^k` is `(a/b)^k`."""
        ratios = []
        for base, k in list(self.above.items()):
            others = [other for other, own in self.below.items() if own == k]
            is_split = base.is_Integer and k.is_Rational and k.q > 2  # as 2.5^0.3 is by the algebra
            if len(others) == 1 and (not k.is_Number or (is_split and others[0].is_Integer)):
                del self.above[base], self.below[others[0]]
                ratios.append((base, others[0], k))
        return ratios

    def _take_root(self) -> tuple[Powers, Powers] | None:
        """`sqrt(a)/sqrt(b)` is `sqrt(a/b)`, unless one of them is the root of a square."""
        sides = self.above, self.below
        roots = [[base for base, k in side.items() if k is S.Half] for side in sides]
        if not all(roots) or any(len(bases) == 1 and _is_square(bases[0]) for bases in roots):
            return None
        top, bottom = (
            {b: 2 * side.pop(b) for b in bases} for side, bases in zip(sides, roots, strict=True)
        )
        return top, bottom


def _multiply(powers: Powers, base: Expr, exponent: Expr) -> None:
    """A product may hold one base twice."""
    total = powers.pop(base) + exponent if base in powers else exponent
    if total is not S.Zero:
        powers[base] = total


def _halved(side: Powers) -> list[tuple[Expr, int]]:
    """The plain sums that have halves among their coefficients, with their small exponents."""
    return [
        (base, int(k))
        for base, k in side.items()
        if base.is_Add and _denominators(base) - {1} == {2} and k in (1, 2)
        if not any(map(is_quotient, base.args)) and 2 * base not in side
    ]


def _is_square(base: Expr) -> bool:
    return bool(base.is_Symbol and base.name.endswith("^2"))


def joined(factors: Mapping[Expr, Expr]) -> Powers:
    """`2^k pi^k sigma^(2 k)` is `(2 pi sigma^2)^k`, and the root of `sigma^2` is `sigma`."""
    powers = dict(factors)
    if (k := powers.get(S.Pi)) is not None and not k.is_Integer:
        shared = {b: own / k for b, own in powers.items() if own == k or _is_scale(b, own, k)}
        powers = {b: own for b, own in powers.items() if b not in shared}
        _multiply(powers, Mul(*(base**own for base, own in shared.items())), k)
    roots = [base for base, own in powers.items() if own is S.Half]
    if len(roots) == 1 and _is_square(roots[0]):
        del powers[roots[0]]
        _multiply(powers, Symbol(roots[0].name[:-2]), S.One)
    return powers


def _is_scale(base: Expr, exponent: Expr, k: Expr) -> bool:
    return base.is_Symbol and exponent == 2 * k and not k.is_Number


def _denominators(x: Expr) -> set[int]:
    """Those of the coefficients of a sum's terms."""
    numbers = (Mul.make_args(term)[0] for term in Add.make_args(x))
    return {number.q if number.is_Rational else 1 for number in numbers}


def shared_denominator(x: Expr) -> int:
    """The small whole number by which every term of a sum is divided, or 1."""
    below = max(own := _denominators(x))
    is_shared = min(own) > 1 and below < 10 and all(below % q == 0 for q in own)
    return below if is_shared and not any(map(is_quotient, Add.make_args(x))) else 1


def is_negative(x: Expr) -> bool:
    """Whether every term has a minus sign."""
    return all(map(is_subtracted, Add.make_args(x)))


def is_quotient(term: Expr) -> bool:
    return any(factor.is_Pow and is_negative(factor.exp) for factor in Mul.make_args(term))


def shared_factor(x: Expr) -> tuple[Expr, Expr]:
    """The factors that all the terms of a sum have, and what is left of the sum."""
    if not x.is_Add:
        return S.One, x
    first, *others = (Mul.make_args(term.as_coeff_Mul()[1]) for term in Add.make_args(x))
    shared = Mul(*(factor for factor in first if all(factor in other for other in others)))
    if shared is S.One:
        return S.One, x
    rest = Add(*(term / shared for term in x.args))
    return (-shared, -rest) if is_negative(rest) else (shared, rest)


def _as_power(factor: Expr) -> tuple[Expr, Expr]:
    if isinstance(factor, sympy.exp):
        return S.Exp1, factor.exp
    if isinstance(factor, sympy.Pow | special.Power):
        return factor.args[0], factor.args[1]
    return factor, S.One
