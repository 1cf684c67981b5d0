"""The special functions against mpmath, SciPy and SymPy's own."""

import pickle
import subprocess
import sys
from fractions import Fraction

import mpmath
import pytest
import sympy
from scipy import stats
from sympy import Piecewise, Rational, S, exp, log, oo

from symbayes.special import (
    BesselI,
    Beta,
    BetaCdf,
    BetaQuantile,
    BetaSf,
    Choose,
    Column,
    Factorial,
    Gamma,
    GammaCdf,
    GammaQuantile,
    GammaSf,
    GammaUpperQuantile,
    Indicator,
    Integral,
    NormalCdf,
    NormalQuantile,
    Polygamma,
    Power,
    SampleMax,
    SampleSum,
    Series,
    StudentCdf,
    StudentQuantile,
    power,
    substitute,
    with_small_tails,
)

x, a, b, i = sympy.symbols("x a b i")
R = Rational
mp = mpmath.mp.clone()
mp.dps = 70


def assert_digits(expression, want, digits=28):
    assert abs(mp.mpf(expression.evalf(30)) / want - 1) < 10.0**-digits


def beta_tail(point, p, q):
    """By quadrature from the point downwards, in steps of a standard deviation or less."""
    point, p, q = mp.mpf(point.p) / point.q, mp.mpf(p), mp.mpf(q)
    step = mp.sqrt(p * q / (p + q) ** 3) / 2

    def ratio(t):
        return mp.exp((p - 1) * mp.log(t / point) + (q - 1) * mp.log((1 - t) / (1 - point)))

    edges = [point - k * step for k in (40, 20, 12, 8, 5, 3, 2, 1, 0.5, 0)]
    front = point ** (p - 1) * (1 - point) ** (q - 1) / mp.beta(p, q)
    return front * mp.quad(ratio, edges, method="gauss-legendre", maxdegree=4)


@pytest.mark.parametrize(
    ("expression", "want"),
    [
        (Gamma(10**15 + R(1, 3)), lambda: mp.gamma(10**15 + mp.mpf(1) / 3)),
        (Factorial(2000), lambda: mp.factorial(2000)),
        (Beta(241946, 251528), lambda: mp.beta(241946, 251528)),
        (Choose(493472, 241945), lambda: mp.binomial(493472, 241945)),
        (Power(R(9, 20), 10**12), lambda: (mp.mpf(9) / 20) ** 10**12),
        (Polygamma(1, 10**9), lambda: mp.psi(1, 10**9)),
        (BesselI(0, 10**6), lambda: mp.besseli(0, 10**6)),
        (BetaSf(R(3, 5), 50, 200), lambda: mp.betainc(200, 50, 0, mp.mpf(2) / 5, regularized=True)),
        (BetaSf(1 - R(1, 10**60), 2, R(1, 2)), lambda: mp.mpf(10) ** -30 * 3 / 2),
        (BetaSf(S.Half, 241946, 251528), lambda: beta_tail(S.Half, 251528, 241946)),
        (
            BetaCdf(R(249999999, 10**9), 10**15, 3 * 10**15),
            lambda: beta_tail(R(249999999, 10**9), 10**15, 3 * 10**15),
        ),
        (GammaSf(2000, 3), lambda: mp.exp(-2000) * 2002001),
        (GammaSf(20100, 20000), lambda: mp.gammainc(20000, 20100, regularized=True)),
        (GammaCdf(19900, 20000), lambda: 1 - mp.gammainc(20000, 19900, regularized=True)),
        (GammaSf(2, R(1, 10**12)), lambda: mp.gammainc(mp.mpf(10) ** -12, 2, regularized=True)),
        (NormalCdf(-(10**5)), lambda: mp.ncdf(-(10**5))),
        (NormalQuantile(R(39, 40)), lambda: mp.sqrt(2) * mp.erfinv(mp.mpf(19) / 20)),
        (StudentCdf(-3, 2), lambda: (1 - 3 / mp.sqrt(11)) / 2),
    ],
)
def test_thirty_digits(expression, want):
    assert_digits(expression, want())
    assert pickle.loads(pickle.dumps(expression)) == expression


@pytest.mark.parametrize("q", [R(1, 10**400), R(1, 40), R(2, 3)])
@pytest.mark.parametrize(
    ("quantile", "tail", "shapes"),
    [
        (BetaQuantile, BetaCdf, (438, 544)),
        (BetaQuantile, BetaCdf, (R(1, 100), 10**12)),
        (BetaQuantile, BetaCdf, (10**12, 10**13)),
        (GammaQuantile, GammaCdf, (10**10,)),
        (GammaUpperQuantile, GammaSf, (R(1, 100),)),
        (NormalQuantile, NormalCdf, ()),
        (StudentQuantile, StudentCdf, (R(5, 2),)),
    ],
)
def test_quantiles_invert_tails(quantile, tail, shapes, q):
    assert_digits(tail(quantile(q, *shapes).evalf(50), *shapes), mp.mpf(q.p) / q.q)


def test_small_values_are_exact():
    for n in [*range(-3, 9), R(5, 2), R(-1, 2)]:
        for k in range(-1, 10):
            assert Choose(n, k) == sympy.binomial(n, k)
    for p in [1, 4, R(1, 2), R(7, 2)]:
        for q in [2, 9, R(3, 2)]:
            assert Beta(p, q) == sympy.gamma(p) * sympy.gamma(q) / sympy.gamma(p + q)
    assert (Beta(a, 1), Choose(a, 0), Choose(a, 1), Choose(10**9, 10**9 - 1)) == (
        1 / a,
        1,
        a,
        10**9,
    )
    assert BetaCdf(R(1, 3), 2, 3) == R(11, 27) == 1 - BetaSf(R(1, 3), 2, 3)
    assert (BetaCdf(x, a, 1), BetaSf(x, 1, b), GammaSf(x, 1)) == (x**a, (1 - x) ** b, exp(-x))
    assert (BetaCdf(2, a, 1), BetaSf(-1, a, b), GammaCdf(oo, a), GammaSf(-1, 1)) == (1, 1, 1, 1)
    assert (GammaQuantile(1, a), GammaUpperQuantile(1, a), NormalQuantile(0)) == (oo, 0, -oo)
    assert (BetaQuantile(S.Half, a, a), NormalCdf(0), StudentCdf(1, 1)) == (S.Half, S.Half, R(3, 4))
    assert float(StudentQuantile(R(9, 10), 1)) == pytest.approx(stats.cauchy.ppf(0.9))
    assert float(GammaCdf(R(1, 10**200), 1)) == pytest.approx(1e-200, abs=0)


@pytest.mark.parametrize(
    "expression",
    [
        Gamma(x), Factorial(x), Beta(x, 2 * x), Choose(9 * x, x), Polygamma(0, x), BesselI(0, x),
        Power(x, x), BetaCdf(x, 3, R(1, 2)), BetaSf(x, 3, R(1, 2)), GammaCdf(x, 3), GammaSf(x, 3),
        NormalCdf(x), StudentCdf(x, 3), BetaQuantile(x, 2, 3), GammaUpperQuantile(x, 3),
        NormalQuantile(x), StudentQuantile(x, 3), BetaCdf(x, 2, x), GammaSf(2, x),
        GammaQuantile(R(1, 3), x),
    ],
)  # fmt: skip
def test_derivatives(expression):
    point, step = R(3, 10), R(1, 10**12)
    rise = expression.subs(x, point + step).evalf(40) - expression.subs(x, point - step).evalf(40)
    assert float(expression.diff(x).subs(x, point)) == pytest.approx(
        float(rise / (2 * step)), 1e-10
    )


def test_tails_near_one_do_not_cancel():
    shapes = 241946, 251528
    window = BetaCdf(R(7, 10), *shapes) - BetaCdf(R(3, 5), *shapes)
    want = log(BetaSf(R(3, 5), *shapes))
    assert float(with_small_tails(log(window))) == pytest.approx(float(want), rel=1e-14)
    assert with_small_tails(a / (1 - NormalCdf(40))) == a / NormalCdf(-40)
    assert with_small_tails(1 - NormalCdf(1) + NormalCdf(x)) == 1 - NormalCdf(1) + NormalCdf(x)


def test_native_forms():
    assert sympy.simplify(Gamma(a + 1) / Gamma(a)) == a
    assert sympy.simplify(Beta(a + 1, b) / Beta(a, b)) == a / (a + b)
    assert Choose(a, b).doit() == sympy.binomial(a, b)
    assert Factorial(a).rewrite(sympy.gamma) == sympy.gamma(a + 1)
    assert sympy.simplify(Choose(493472, 241945) * Gamma(10**9)).has(Choose, Gamma)
    for ours in Gamma(a), Factorial(a + 1) ** 2, Choose(a, b), BesselI(0, a):
        assert sympy.latex(ours) == sympy.latex(ours.doit())
    assert str(Power(R(9, 20), 10**12)) == "(9/20)**1000000000000"


def test_substitution_builds_no_huge_number():
    big = S(10**9)
    for expression, want in [
        (x**a, lambda: mp.mpf(3) ** 10**9),
        (exp(a * log(x) + 1), lambda: mp.e * mp.mpf(3) ** 10**9),
        (exp(sympy.sqrt(2) * (a * log(x) + 1)), lambda: (mp.e * mp.mpf(3) ** 10**9) ** mp.sqrt(2)),
        (
            sympy.gamma(a) * sympy.binomial(2 * a, a),
            lambda: mp.gamma(big) * mp.binomial(2 * big, big),
        ),
    ]:
        assert_digits(substitute(expression, {x: S(3), a: big}), want(), 25)
    assert substitute(Power(x, big), {x: S.Zero}) == 0
    assert power(S(2), S(10)) == 1024


def test_substitution_skips_what_is_not_taken():
    guarded = Piecewise((Indicator(1 / x > 2), (x > 0) & (log(x) < 5)), (7, True))
    assert substitute(guarded, {x: S.Zero}) == 7


def test_bound_variables():
    integral = Integral(a * x, x, 0, x)
    assert integral.free_symbols == {a, x}
    assert Series(a**x, x, 0, oo).free_symbols == {a}
    assert substitute(integral, {x: S(2)}) == integral.subs(x, 2) == Integral(a * x, x, 0, 2)
    captured = substitute(Integral(a * x, x, 0, 1), {a: x})
    assert float(captured.subs(x, 4)) == pytest.approx(2)
    assert float(integral.diff(x).subs({a: 3, x: 2})) == pytest.approx(6)
    assert pickle.loads(pickle.dumps(integral)) == integral


@pytest.mark.parametrize("repeats", [1, 1000])
def test_statistics_of_columns(repeats):
    column, size = Column("y[i]", [1, Fraction(5, 2), 4.0] * repeats), S(3 * repeats)
    total = SampleSum(log(column), i, size)
    assert float(total) == pytest.approx(repeats * float(log(10)), rel=1e-13)
    assert float(SampleMax(column, i, size)) == 4
    assert pickle.loads(pickle.dumps(total)) == total


def test_leaves_numpy_and_the_global_precision_alone():
    script = (
        "import sys, mpmath; from symbayes.special import BetaSf; BetaSf(0.5, 300, 400).evalf(50);"
        "assert 'numpy' not in sys.modules and mpmath.mp.prec == 53"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_cases_of_an_inner_integral_are_printed_inside_it():
    a, b = sympy.symbols("a b")
    inner = Integral(sympy.Piecewise((a, a < b), (0, True)), a, 0, 1)
    assert str(Integral(b * inner, b, 0, 1)).startswith("Integral(b*Integral(Piecewise")
