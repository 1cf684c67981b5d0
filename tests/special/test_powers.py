"""The quick constructors build what SymPy's own do."""

import random

import pytest
import sympy
from sympy import Mul, Pow, Rational, S, symbols

from symbayes.special import Gamma, exponential, power, product

x, y, n = symbols("x y n")
BASES = [x, y, x + 1, x - y, x * y, 2 * x, -x, x / y, x**2, Gamma(x), sympy.log(y), sympy.Max(x, y)]
NUMBERS = [S(2), S(3), S(-2), Rational(2, 3), S.Pi]
EXPONENTS = [S(1), S(2), S(-1), S(-3), S.Half, -S.Half, n, n - 1]
OTHERS = [S(0), S(-1), Rational(-3, 4), sympy.Float(0.5), S.Infinity, sympy.exp(x), sympy.exp(-y)]


@pytest.mark.parametrize("base", BASES + NUMBERS, ids=str)
def test_power_is_sympys(base):
    assert [power(base, k) for k in EXPONENTS] == [Pow(base, k) for k in EXPONENTS]


def test_product_is_sympys():
    rng = random.Random(0)
    pool = [Pow(base, k) for base in BASES + NUMBERS for k in EXPONENTS] + OTHERS * 6
    for _ in range(1500):
        factors = rng.choices(pool, k=rng.randint(0, 4))
        assert product(*factors) == Mul(*factors), factors


@pytest.mark.parametrize("exponent", [S(0), x, x + 1, -x * y, 2 * sympy.log(x) + y, -S.Infinity])
def test_exponential_is_sympys(exponent):
    assert exponential(exponent) == sympy.exp(exponent)
