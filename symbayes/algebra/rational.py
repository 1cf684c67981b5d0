"""The one simplifier: a rational function as a product of factors.

It keeps denominators factored as it goes, so it seldom needs a polynomial factorisation, and it
gives up on large input. Anything but sums, products and whole powers counts as a variable.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache
from math import comb, prod
from typing import Any

from sympy import QQ, Add, Expr, Rational, S
from sympy.polys.rings import PolyRing

from symbayes import limits
from symbayes.special import power, product

LARGEST_TO_FACTOR = 40
"""Terms in a polynomial that is still worth factorising."""
HIGHEST_DEGREE = 24
MOST_VARIABLES = 6
"""In a long polynomial, more of them can make factorising take minutes."""

Factors = tuple[Any, dict[Any, int]]
"""A rational number, and the exponent of each primitive polynomial."""


class _TooLargeError(Exception):
    pass


def factored(expression: Expr, sign: Callable[[Expr], int] = lambda _: 0) -> Expr:
    """The expression over one denominator, in factors.

    A sum whose `sign` is negative is turned round, and so is one of unknown sign if that saves a
    leading minus.
    """
    if expression.is_Atom:
        return expression
    atoms: dict[Expr, int] = {}
    _collect_atoms(expression, atoms)
    ring = _ring(max(len(atoms) - 1, 0) // 4)
    try:
        coefficient, factors = _factors(expression, atoms, ring)
    except (_TooLargeError, ZeroDivisionError):
        return expression
    powers = [(_expression(polynomial, list(atoms)), k) for polynomial, k in factors.items()]
    signs = [sign(base) if base.is_Add else 1 for base, _ in powers]
    coefficient *= (-1) ** sum(k % 2 for (_, k), own in zip(powers, signs, strict=True) if own < 0)
    for at, (base, exponent) in enumerate(powers):
        if coefficient < 0 and not signs[at] and exponent % 2 and _has_a_minus(base):
            signs[at], coefficient = -1, -coefficient
    parts = [power(-b if own < 0 else b, S(k)) for (b, k), own in zip(powers, signs, strict=True)]
    return _monomial(coefficient, parts)


def _has_a_minus(total: Expr) -> bool:
    return any(term.as_coeff_Mul()[0].is_negative for term in total.args)


def is_zero(expression: Expr) -> bool:
    if expression.is_Number or expression.is_Symbol:
        return not expression if expression.is_Number else False
    return factored(expression) is S.Zero


def size(expression: Expr) -> int:
    """How much there is to write."""
    return sum(map(size, expression.args)) if expression.args else 1


def shortest(expression: Expr, sign: Callable[[Expr], int] = lambda _: 0) -> Expr:
    """The factored form, unless it is the longer one."""
    if size(expression) < 4:
        return expression
    return min(factored(expression, sign), expression, key=size)


@cache
def _ring(fours: int) -> PolyRing:
    """One serves several counts of variables, as SymPy compiles code for each ring."""
    return PolyRing([f"x{at}" for at in range(4 * fours + 4)], QQ)


def _is_whole_power(expression: Expr) -> bool:
    return expression.is_Pow and expression.exp.is_Integer and abs(expression.exp.p) < 10**6


def _collect_atoms(expression: Expr, atoms: dict[Expr, int]) -> None:
    if expression.is_Add or expression.is_Mul:
        for argument in expression.args:
            _collect_atoms(argument, atoms)
    elif _is_whole_power(expression):
        _collect_atoms(expression.base, atoms)
    elif not expression.is_Rational:
        atoms.setdefault(expression, len(atoms))
        if len(atoms) > LARGEST_TO_FACTOR:
            atoms.popitem()


def _factors(expression: Expr, atoms: dict[Expr, int], ring: PolyRing) -> Factors:
    if expression.is_Rational:
        return QQ(expression.p, expression.q), {}
    if expression.is_Add:
        return _sum([_factors(term, atoms, ring) for term in expression.args], ring)
    if expression.is_Mul:
        parts = [_factors(factor, atoms, ring) for factor in expression.args]
        exponents: Counter[Any] = Counter()
        for _, factors in parts:
            exponents.update(factors)
        return prod(number for number, _ in parts), {f: k for f, k in exponents.items() if k}
    if _is_whole_power(expression):
        number, factors = _factors(expression.base, atoms, ring)
        times = expression.exp.p
        if abs(times) > HIGHEST_DEGREE and abs(number) != 1:
            raise _TooLargeError
        return number**times, {factor: k * times for factor, k in factors.items()}
    if expression not in atoms or (expression.is_Number and not expression.is_Float):
        raise _TooLargeError
    return QQ.one, {ring.gens[atoms[expression]]: 1}


def _sum(terms: list[Factors], ring: PolyRing) -> Factors:
    terms = [term for term in terms if term[0]]
    seen = dict.fromkeys(factor for _, factors in terms for factor in factors)
    common = {factor: min(factors.get(factor, 0) for _, factors in terms) for factor in seen}
    total = ring.zero
    for number, factors in terms:
        left = [(f, k) for f in seen if (k := factors.get(f, 0) - common[f])]
        if prod(comb(len(f) + k - 1, k) for f, k in left) > limits.EXPANDED_TERMS:
            raise _TooLargeError
        total += prod((f**k for f, k in left), start=ring(number))
    if len(total) > 5 * LARGEST_TO_FACTOR:
        raise _TooLargeError
    if not total:
        return QQ.zero, {}
    number, factors = _split(total, [f for f, k in common.items() if k < 0 and len(f) > 1])
    exponents = Counter(common)
    exponents.update(factors)
    return number, {factor: k for factor, k in exponents.items() if k}


def _split(polynomial: Any, likely: list[Any]) -> Factors:
    """Factorise: first the monomial and the likely divisors, which mostly is all there is."""
    ring = polynomial.ring
    lowest = tuple(map(min, zip(*polynomial, strict=True)))
    factors = Counter({gen: k for gen, k in zip(ring.gens, lowest, strict=True) if k})
    if factors:
        polynomial = polynomial.quo_term((lowest, QQ.one))
    for divisor in likely:
        while len(polynomial) > 1 and not (division := polynomial.div(divisor))[1]:
            polynomial = division[0]
            factors[divisor] += 1
    number, rest = QQ.one, [(polynomial, 1)]
    if polynomial.is_ground:
        return polynomial.LC, factors
    if _may_factor(polynomial):
        number, rest = polynomial.factor_list()
    for factor, exponent in rest:
        content = factor.content() * (1 if factor.LC > 0 else -1)
        number *= content**exponent
        factors[factor.quo_ground(content)] += exponent
    return number, factors


def _may_factor(polynomial: Any) -> bool:
    """False for `a x + b` with a or b a monomial, and for `a^2 + b^2`. No monomial divides it."""
    if len(polynomial) == 2 and max(polynomial.degrees()) <= 2 and prod(polynomial.values()) > 0:
        return False
    if len(polynomial) > LARGEST_TO_FACTOR or max(map(sum, polynomial)) > HIGHEST_DEGREE:
        return False
    if len(polynomial) > 16 and sum(map(bool, polynomial.degrees())) > MOST_VARIABLES:
        return False
    for degrees in zip(*polynomial, strict=True):
        if max(degrees) == 1 and sum(degrees) in (1, len(degrees) - 1):
            return False
    return True


def _expression(polynomial: Any, atoms: list[Expr]) -> Expr:
    terms = (
        _monomial(number, (power(atom, S(k)) for atom, k in zip(atoms, degrees, strict=False) if k))
        for degrees, number in polynomial.items()
    )
    return Add(*terms)


def _monomial(number: Any, factors: Iterable[Expr]) -> Expr:
    return product(Rational(number.numerator, number.denominator), *factors)
