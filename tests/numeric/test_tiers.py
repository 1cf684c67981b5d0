"""Laws and integrals that must stay clear of the precise tier, which is counted and not timed."""

import numpy as np
import pytest
from scipy import integrate, special, stats

import symbayes as sb
from symbayes.numeric.evaluator import Evaluator

LAWS = {
    "Cauchy(3, 2)": stats.cauchy(3, 2),
    "Laplace(3, 2)": stats.laplace(3, 2),
    "Lomax(5000, 200)": stats.lomax(5000, 0, 200),
    "Pareto(300, 2)": stats.pareto(300, 0, 2),
    "BetaPrime(30, 4000, 2)": stats.betaprime(30, 4000, 0, 2),
    "StudentT(10000, 3, 2)": stats.t(10000, 3, 2),
    "N(1, 4), x > 0": stats.truncnorm(-0.5, np.inf, 1, 2),
    "N(0, 1), x > 0": stats.halfnorm(),
    "N(0, 1), x > 3": stats.truncnorm(3, np.inf),
    "BetaPrime(30, 0.7, 2)": stats.betaprime(30, 0.7, 0, 2),
    "Uniform(1, 3)": stats.uniform(1, 2),
}


@pytest.fixture
def precise_values(monkeypatch):
    points, precisely = [], Evaluator._precisely
    monkeypatch.setattr(Evaluator, "_precisely", lambda s, x: points.append(x) or precisely(s, x))
    return points


@pytest.mark.parametrize("text", LAWS)
def test_tails_quantiles_and_regions(text, precise_values):
    law, peer = sb.model(f"x ~ {text}").prior.numeric(), LAWS[text]
    levels = np.linspace(0.001, 0.999, 999)
    assert law.ppf(levels) == pytest.approx(peer.ppf(levels), rel=1e-9)
    assert law.cdf(peer.ppf(levels)) == pytest.approx(levels, rel=1e-9)
    ((low, high),) = law.hpd(0.9)
    assert peer.cdf(high) - peer.cdf(low) == pytest.approx(0.9, rel=1e-9)
    assert low == peer.support()[0] or peer.pdf(low) == pytest.approx(peer.pdf(high), rel=1e-8)
    assert len(precise_values) < 5


def test_a_quantile_stays_inside_the_support():
    assert sb.model("x ~ Pareto(16610, 44)").prior.numeric().hpd(0.9)[0][0] == 44
    assert sb.model("x ~ N(-8, 1), x > 0").prior.numeric().ppf(1e-300) >= 0
    assert sb.model("x ~ N(8, 1), x < 0").prior.numeric().ppf(1 - 1e-16) <= 0


def test_formulas_that_would_cancel_near_zero(precise_values):
    small = np.array([1e-200, 1e-20, 1e-9])
    half = sb.model("x ~ N(0, 1), x > 0").prior.numeric()
    assert half.cdf(small) == pytest.approx(small * np.sqrt(2 / np.pi), rel=1e-12, abs=0)
    lomax = sb.model("x ~ Lomax(a, 3)").prior.numeric(a=1e12)
    assert lomax.ppf(small) == pytest.approx(small * 3e-12, rel=1e-9, abs=0)
    odds = sb.model("x ~ BetaPrime(a, b, 1)").prior.numeric(a=2, b=3)
    assert odds.ppf(1e-40) == pytest.approx(np.sqrt(1e-40 / 6), rel=1e-12, abs=0)
    assert not precise_values


def test_single_binomial_tails():
    binomial, rng = sb.model("x ~ Binomial(n, p)").prior, np.random.default_rng(0)
    for n, p in zip(
        np.round(10 ** rng.uniform(1, 6, 200)), 10 ** rng.uniform(-4, 0, 200), strict=True
    ):
        k = float(np.clip(np.round(n * p + 4 * rng.normal() * np.sqrt(n * p * (1 - p))), 0, n - 1))
        right = special.betaincc(k + 1, n - k, p)
        assert binomial.numeric(n=n, p=p).cdf(k) == pytest.approx(right, rel=1e-10, abs=0)


def test_regions_of_one_law_at_several_levels():
    law = sb.model("x ~ Poisson(4)").prior.numeric()
    assert [law.hpd(level) for level in (0.95, 0.1, 0.5)] == [[(1, 8)], [(3, 4)], [(3, 5)]]
    cut = sb.model("x ~ N(1, 4), x > 0").prior.numeric()
    assert cut.hpd(0.9)[0][0] == 0
    assert sum(cut.hpd(0.1)[0]) == pytest.approx(2, rel=1e-10)


@pytest.mark.parametrize("law", [stats.poisson(4), stats.betabinom(50, 2, 3)])
def test_single_quantiles_of_counts_agree_with_arrays(law):
    text = "Poisson(4)" if len(law.args) == 1 else "BetaBinomial(50, 2, 3)"
    ours, counts = sb.model(f"x ~ {text}").prior.numeric(), np.arange(12.0)
    assert [ours.ppf(float(q)) for q in law.cdf(counts)] == counts.tolist()
    assert [ours.ppf(float(q) + 1e-8) for q in law.cdf(counts)] == (counts + 1).tolist()
    assert [ours.sf(k + 0.5) for k in counts.tolist()] == pytest.approx(law.sf(counts), rel=1e-10)


def test_a_kernel_that_cancels_in_its_heavy_tail(precise_values):
    model = sb.model("theta ~ InverseGamma(1.05, 6); y ~ StudentT(theta, 1.8, 4); y = 5.81")
    prior, median = stats.invgamma(1.05, 0, 6), float(model.ask("median(theta | y)"))

    def mass(level):
        return integrate.quad(lambda q: stats.t.pdf(5.81, prior.ppf(q), 1.8, 4), 0, level)[0]

    assert mass(prior.cdf(median)) / mass(1) == pytest.approx(0.5, rel=1e-7)
    assert len(precise_values) < 600


def test_a_difference_of_tails_near_one(precise_values):
    window = sb.lambdify(sb.model("x ~ Gamma(3, r)").ask("P(a < x < a + 1)"))
    starts = np.array([0.5, 3, 60, 300])
    right = stats.gamma.sf(starts, 3) - stats.gamma.sf(starts + 1, 3)
    assert window(a=starts, r=1) == pytest.approx(right, rel=1e-10, abs=0)
    assert not precise_values


@pytest.mark.parametrize("start", [-3, 0, 20, 100])
def test_quantiles_of_a_law_that_is_cut_far_out(start):
    quantile = sb.lambdify(sb.model("x ~ N(0, 1), x > c").ask("quantile(x, 0.99)"))
    assert quantile(c=start) == pytest.approx(stats.truncnorm.ppf(0.99, start, np.inf), rel=1e-9)


def test_a_level_that_rounds_to_one_is_computed_again():
    median = sb.lambdify(sb.model("x ~ N(0, 1), c < x < c + 1").ask("median(x)"))
    assert median(c=20) == pytest.approx(stats.truncnorm.median(20, 21), rel=1e-9)


def test_a_factor_that_cancels_beside_a_long_product():
    y = (np.random.default_rng(0).standard_t(4, 1000) + 1.5).round(2)
    model = sb.model("theta ~ N(0, 25); y[i] ~ StudentT(4, theta, 1)", y=y)
    variance = float(model.ask("Var(theta | y)"))
    assert float(model.ask("Cov(theta, y_new | y)")) == pytest.approx(variance, rel=1e-9)


def test_a_pole_that_holds_no_mass_makes_no_piece():
    y = np.random.default_rng(0).gamma(3, 1, 30).round(2)
    law = sb.model("a ~ Gamma(2, 1); b ~ Gamma(2, 1); y[i] ~ Gamma(a, b)", y=y).predictive.numeric()
    ((low, high),) = law.hpd(0.95)
    assert law.cdf(high) - law.cdf(low) == pytest.approx(0.95, rel=1e-9)


@pytest.mark.parametrize("count", [5, 5000])
def test_data_with_a_large_mean(count):
    model = sb.model("p(mu, sigma^2) propto 1/sigma^2; y[i] ~ N(mu, sigma^2)")
    mean, steps = model.lambdify("E(sigma^2 | y)"), np.arange(count) % 3 / 64
    assert mean(y=1e9 + steps) == pytest.approx(count * steps.var() / (count - 3), rel=1e-9)
    with pytest.raises(sb.ModelError, match="masked"):
        mean(y=np.ma.masked_equal(steps, 0))


def test_powers_of_gamma_functions_cancel_in_pairs(precise_values):
    y, k = np.tile([0, 1, 2, 5, 3], 5), np.tile([20, 20, 19, 22, 14], 5)
    groups = "theta[j] ~ Beta(a, b), j = 1..J; y[j] ~ Binomial(k[j], theta[j]), j = 1..J"
    model = sb.model(f"p(a, b) propto (a + b)^(-5/2), a > 0, b > 0; {groups}", y=y, k=k)
    share, size = special.expit(np.linspace(-14, 14, 281))[:, None], np.exp(np.arange(-12, 60, 0.2))
    weights = share * (1 - share) / size**0.5
    for hits, trials in zip(y, k, strict=True):
        for step in range(trials):
            top = share * size + step if step < hits else (1 - share) * size + step - hits
            weights = weights * top / (size + step)
    right = (weights * share).sum() / weights.sum()
    assert float(model.ask("E(a/(a + b) | y)")) == pytest.approx(right, rel=1e-8)
    assert len(precise_values) < 100


def test_a_region_beside_a_doubly_exponential_tail():
    y = [1.52, 1.23, 2.47, 2]
    model = sb.model("theta ~ Gamma(4.7, 1.7); y[i] ~ Weibull(exp(theta/2), 2)", y=y)
    ((low, high),) = model.posterior.numeric().hpd(0.9)

    def kernel(x):
        return stats.gamma.pdf(1.7 * x, 4.7) * stats.weibull_min.pdf(y, np.exp(x / 2), 0, 2).prod()

    assert integrate.quad(kernel, low, high)[0] == pytest.approx(
        0.9 * integrate.quad(kernel, 0, 9)[0]
    )
