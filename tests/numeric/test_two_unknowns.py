"""Double integrals, and laws whose density is an integral, against SciPy and fine grids."""

import math

import numpy as np
import pytest
from scipy import integrate, optimize, special, stats
from sympy import exp, oo, pi, symbols

import symbayes as sb
from symbayes.errors import UndecidedError
from symbayes.numeric import effort
from symbayes.special import Integral

RATES = "a ~ Gamma(1, 1); b ~ Gamma(1, 1); x ~ Poisson(a); y ~ Poisson(b); x = {}; y = {}"
CHANCES = "a ~ Beta({0}, {0}); b ~ Beta({0}, {0}); x ~ Binomial({1}, a); y ~ Binomial({3}, b)"
CHANCES += "; x = {2}; y = {4}"
# Each contrast, with the a at which it is t for a given b.
CONTRASTS = {
    "a - b": lambda t, b: t + b,
    "a/b": lambda t, b: t * b,
    "a*(1 - b)/(b*(1 - a))": lambda t, b: t * b / (1 - b + t * b),
}


def chances(prior, n, x, m, y):
    laws = (stats.beta(prior + k, prior + size - k) for size, k in ((n, x), (m, y)))
    return CHANCES.format(prior, n, x, m, y), *laws


def rates(x, y):
    return RATES.format(x, y), stats.gamma(x + 1, scale=0.5), stats.gamma(y + 1, scale=0.5)


def mean_over(law, function):
    """By the tanh-sinh rule over the quantiles."""
    t = np.linspace(-3, 3, 601)
    u = special.expit(np.pi * np.sinh(t))
    return np.sum(function(law.ppf(u)) * u * (1 - u) * np.pi * np.cosh(t)) * (t[1] - t[0])


@pytest.mark.parametrize(
    ("case", "contrast"),
    [
        *((chances(1, 20, 12, 30, 9), contrast) for contrast in CONTRASTS),
        *((chances(1, 2000000, 1200000, 3000000, 900000), contrast) for contrast in CONTRASTS),
        (chances(0.5, 2000, 0, 3000, 2990), "a*(1 - b)/(b*(1 - a))"),
        (rates(5, 9), "a - b"),
        (rates(150000, 149000), "a - b"),
    ],
)
def test_contrasts(case, contrast):
    text, first, second = case
    law = sb.model(text).ask(f"{contrast} | x, y").numeric()

    def cdf(t):
        return mean_over(second, lambda b: first.cdf(CONTRASTS[contrast](t, b)))

    low, high = law.interval(0.95)
    assert [cdf(low), cdf(high)] == pytest.approx([0.025, 0.975], rel=1e-9)
    assert law.cdf(low) == pytest.approx(0.025, rel=1e-10)
    ((start, stop),) = law.hpd(0.9)
    assert cdf(stop) - cdf(start) == pytest.approx(0.9, rel=1e-9)
    assert start == 0 or law.pdf(start) == pytest.approx(law.pdf(stop), rel=1e-8)


def test_mode_density_and_draws_of_a_difference():
    text, first, second = chances(1, 20, 12, 30, 9)
    law = sb.model(text).ask("a - b | x, y").numeric()

    def slope(t):
        return mean_over(second, lambda b: first.pdf(t + b) * (12 / (t + b) - 8 / (1 - t - b)))

    assert law.modes() == pytest.approx([optimize.brentq(slope, 0.2, 0.4)], rel=1e-9)
    grid = np.array([-1.5, -0.1, 0, 0.3, 0.6, 1, 2])
    want = [mean_over(second, lambda b, t=t: first.pdf(t + b)) for t in grid]
    assert law.pdf(grid) == pytest.approx(want, rel=1e-9)
    draws = law.rvs(5000, random_state=1)
    assert law.cdf(draws) == pytest.approx(np.random.default_rng(1).random(5000), abs=1e-9)


def test_a_difference_with_a_pole_at_zero():
    text, first, second = chances(0.5, 10, 10, 12, 12)
    median = float(sb.model(text).ask("median(a - b | x, y)"))
    kink = first.cdf(1 + median)
    below = integrate.quad(lambda u: second.sf(first.ppf(u) - median), 0, kink, epsabs=1e-12)[0]
    assert below == pytest.approx(0.5, rel=1e-9)


def test_a_predictive_with_no_closed_form():
    model = sb.model("theta ~ LogNormal(0, 1); y[i] ~ Exponential(theta); y = [1, 2, 0.5]")

    def evidence(total):
        return mean_over(stats.lognorm(1), lambda theta: theta**3 * np.exp(-total * theta))

    far = float(model.ask("quantile(y_new | y, 0.999)"))
    assert evidence(3.5 + far) / evidence(3.5) == pytest.approx(0.001, rel=1e-9)


RANDOM = np.random.default_rng(7)
X = RANDOM.normal(size=120)
LOGISTIC = (RANDOM.random(120) < special.expit(X - 0.3)).astype(int)
CLUSTERS = [-100.5, -100, -99.2, 200.3, 201, 199.5]


def normal(x, variance):
    return stats.norm.logpdf(x, scale=variance**0.5)


def grid(*ranges):
    """Gauss and Legendre's nodes and weights on each of the ranges."""
    nodes, weights = np.polynomial.legendre.leggauss(90)
    pairs = [(a + (b - a) * (nodes + 1) / 2, weights * (b - a) / 2) for a, b in ranges]
    return tuple(map(np.concatenate, zip(*pairs, strict=True)))


@pytest.mark.parametrize(
    ("text", "data", "prior", "likelihood", "first", "second"),
    [
        (
            "a ~ Exp(1); b ~ Exp(1); y[i] ~ Beta(a, b)",
            {"y": [0.1, 0.2, 0.5, 0.35]},
            lambda a, b: -a - b,
            stats.beta.logpdf,
            [(0, 1), (1, 60)],
            [(0, 1), (1, 90)],
        ),
        (
            "a ~ Exp(1); b ~ Exp(1); y[i] ~ Gamma(a, b)",
            {"y": [1.5, 2, 5, 3.5, 0.7]},
            lambda a, b: -a - b,
            lambda y, a, b: stats.gamma.logpdf(y, a, scale=1 / b),
            [(0, 1), (1, 70)],
            [(0, 0.1), (0.1, 2), (2, 40)],
        ),
        (
            "a ~ N(0, 4); b ~ N(0, 4); y[i] ~ Bernoulli(expit(a + b*x[i]))",
            {"y": LOGISTIC, "x": X},
            lambda a, b: normal(a, 4) + normal(b, 4),
            lambda y, a, b: special.log_expit((2 * y - 1) * (a + b * X)),
            [(-3, 3)],
            [(-1, 4.5)],
        ),
        (
            "a ~ N(0, 100); b ~ N(0, 100); y[i] ~ Poisson(exp(a + b*x[i]))",
            {"y": 2 * LOGISTIC, "x": X},
            lambda a, b: normal(a, 100) + normal(b, 100),
            lambda y, a, b: stats.poisson.logpmf(y, np.exp(a + b * X)),
            [(-1.8, 1)],
            [(-0.8, 1.8)],
        ),
        (  # two modes, with a valley of exp(-60000) between them
            "a ~ N(0, 10000); b ~ N(0, 40000); y[i] ~ 0.5*N(a, 1) + 0.5*N(b, 1)",
            {"y": CLUSTERS},
            lambda a, b: normal(a, 10000) + normal(b, 40000),
            lambda y, a, b: np.logaddexp(normal(y - a, 1), normal(y - b, 1)) - math.log(2),
            [(-106, -94), (194, 206)],
            [(-106, -94), (194, 206)],
        ),
    ],
)
def test_two_unknowns(text, data, prior, likelihood, first, second):
    def integral(function, ranges):
        (a, along), (b, across) = grid(*ranges), grid(*second)
        logs = likelihood(np.array(data["y"]), a[:, None, None], b[:, None]).sum(axis=-1)
        return (along * function(a)) @ np.exp(logs + prior(a[:, None], b)) @ across

    model, evidence = sb.model(text).given(**data), integral(np.ones_like, first)
    assert float(model.ask("p(y)")) == pytest.approx(evidence, rel=1e-9)
    mean = integral(lambda a: a, first) / evidence
    assert float(model.ask("E(a | y)")) == pytest.approx(mean, rel=1e-9)
    top = float(model.ask("quantile(a | y, 0.975)"))
    below = [(low, min(high, top)) for low, high in first if low < top]
    assert integral(np.ones_like, below) / evidence == pytest.approx(0.975, rel=1e-9)


def test_a_divergence_beyond_a_deep_valley():
    model = sb.model("a ~ Exp(1); b ~ Exp(1); y[i] ~ Beta(a, b); y = [0.1, 0.2, 0.5]")
    assert model.ask("E(exp(a^2/100000) | y)") == oo


@pytest.mark.parametrize(
    "text",
    [
        "p(a) propto 1; p(b) propto 1; y[i] ~ Bernoulli(expit(a + b*x[i])); x = [1, 2, 3, 4]; "
        "y = [0, 0, 1, 1]",
        "p(a) propto 1; p(b) propto 1/b, b > 0; y[i] ~ Cauchy(a, b); y = [1, 1, 1, 2]",
        "p(a) propto 1, a > 0; p(b) propto 1, b > 0; y[i] ~ BetaBinomial(10, a, b); y = [1, 3, 7]",
    ],
)
def test_improper_posteriors_of_two_unknowns(text):
    with pytest.raises(sb.ImproperError):
        sb.model(text).ask("median(b | y)")


def test_heavy_tails_at_both_ends_of_an_outer_integral():
    """Under this prior, the evidence for two points of any location and scale is 1/(2 distance)."""
    a, b = symbols("a b")
    both = b / (pi**2 * (b**2 + (a - 1) ** 2) * (b**2 + (a - 4) ** 2))
    assert float(Integral(Integral(both, a, -oo, oo), b, 0, oo)) == pytest.approx(1 / 6, rel=1e-9)


def test_a_predictive_with_mass_beyond_the_floats():
    model = sb.model("a ~ Exp(1); b ~ Exp(1); y[i] ~ Gamma(a, b); y = [1.5, 2, 5, 3.5, 0.7]")
    median, (a, weights) = float(model.ask("median(y_new | y)")), grid((0, 1), (1, 70))
    logs = special.gammaln(5 * a + 1) - 5 * special.gammaln(a) + a * np.log(36.75 / 13.7**5) - a
    below = stats.betaprime.cdf(median, a, 5 * a + 1, scale=13.7)
    assert np.average(below, weights=weights * np.exp(logs)) == pytest.approx(0.5, rel=1e-9)


def test_what_is_out_of_reach_is_refused(monkeypatch):
    with pytest.raises(UndecidedError, match="too large"):
        sb.model(chances(1, 10**12, 10**11, 10**12, 10**10)[0]).ask("median(a - b | x, y)")
    with pytest.raises(UndecidedError, match="oscillates"):
        sb.model("a ~ Cauchy(0, 1); y ~ VonMises(a, 2); y = 1").ask("median(a | y)")
    monkeypatch.setattr(effort, "MOST_EVALUATIONS", 0)
    with pytest.raises(UndecidedError, match="limit"):
        sb.model("a ~ Beta(0.3, 3); b ~ Beta(2.5, 3); c ~ Beta(1.5, 3)").ask("median(a + b + c)")


def test_an_integral_at_many_values_of_its_ends():
    x, a, b = symbols("x a b")
    function = sb.lambdify(Integral((x - a / 3) * exp(-(x**2)), x, a, b))
    ends = [(1, 3), (3, 1), (2, 2), (1, math.inf), (-2, 7)]
    want = [
        integrate.quad(lambda x, a=a: (x - a / 3) * math.exp(-x * x), a, b, epsabs=1e-14)[0]
        for a, b in ends
    ]
    assert function(a=[a for a, _ in ends], b=[b for _, b in ends]) == pytest.approx(want, rel=1e-9)


@pytest.mark.parametrize("question", ["quantile(x, q)", "interval(x, q)", "hpd(x, q)"])
def test_a_symbolic_level_needs_a_closed_form(question):
    with pytest.raises(sb.ModelError, match="Give values to q"):
        sb.model("x ~ Poisson(3)").ask(question)


@pytest.mark.parametrize(("of", "want"), [("1/x", oo), ("log(x)", -oo), ("1/(x - 2)^2", oo)])
def test_a_series_with_an_infinite_term(of, want):
    assert sb.model("x ~ Poisson(3)").ask(f"E({of})") == want


def test_the_predictive_where_neither_unknown_integrates_out():
    y = [1.2, 0.4, 3.1, 0.5, 2.2, 1.7]
    model = sb.model("a ~ Gamma(2, 1); b ~ Gamma(2, 1); y[i] ~ Weibull(a, b)", y=y)
    a, b = np.exp(np.linspace(-4, 3, 240))[:, None], np.exp(np.linspace(-9, 4, 1200))
    with np.errstate(all="ignore"):
        each = stats.weibull_min(a, 0, b)
        weights = special.softmax(2 * np.log(a * b) - a - b + sum(map(each.logpdf, y)))
        law = model.predictive.numeric()
        low, high = law.interval(0.9)
        found = [np.sum(weights * each.cdf(x)) for x in (low, high, law.hpd(0.95)[0][1])]
        assert found == pytest.approx([0.05, 0.95, 0.95], rel=1e-7)
        places = np.linspace(0.5, 3, 200)
        assert law.pdf(places)[-1] == pytest.approx(np.sum(weights * each.pdf(3)), rel=1e-7)
