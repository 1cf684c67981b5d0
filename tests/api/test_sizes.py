"""Large input gets the right answer, and input past a limit a refusal."""

import numpy as np
import pytest
from scipy import special, stats

import symbayes as sb
from symbayes import limits
from tests.random_models.oracle import Measure

RANDOM = np.random.default_rng


def test_a_million_counts():
    y = RANDOM(0).poisson(3, 10**6)
    model = sb.model("theta ~ Gamma(1, 1); y[i] ~ Poisson(theta)", y=y)
    shape, rate = 1 + int(y.sum()), 1 + len(y)
    assert model.posterior.params == (shape, rate)
    expected = special.gammaln(shape) - shape * np.log(rate) - special.gammaln(y + 1).sum()
    assert float(model.ask("log(p(y))")) == pytest.approx(expected, rel=1e-12)


def test_a_small_spread_about_a_large_mean_keeps_its_digits():
    y = 1e9 + RANDOM(1).normal(size=10**5)
    model = sb.model("sigma^2 ~ InverseGamma(1, 1); y[i] ~ N(10^9, sigma^2)", y=y)
    expected = (1 + np.square(y - 1e9).sum() / 2) / (len(y) / 2)
    assert float(model.posterior.mean) == pytest.approx(expected, rel=1e-8)


def test_a_derivation_does_not_grow_with_the_data():
    model = sb.model("theta ~ Gamma(1, 1); y[i] ~ Poisson(theta)")
    small, large = (model.given(y=[1, 2] * size).derive() for size in (50, 50_000))
    assert len(large.steps) == len(small.steps)
    assert len(large.latex()) < len(small.latex()) + 100


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(("name", "family"), [("Cauchy", stats.cauchy), ("Laplace", stats.laplace)])
def test_many_observations_with_no_sufficient_statistic(name, family):
    y = RANDOM(2).normal(size=200).round(1)
    model = sb.model(f"theta ~ N(0, 1); y[i] ~ {name}(theta, 1)", y=y)
    oracle = Measure(lambda t: family.logpdf(y[:, None] - t).sum(0) - t * t / 2, -5, 5, set(y))
    assert float(model.posterior.mean) == pytest.approx(oracle.expect(lambda t: t), rel=1e-8)


def test_three_hundred_components_that_sum_to_a_flat_prior():
    prior = " + ".join(f"1/300*Beta({k + 1}, {300 - k})" for k in range(300))
    model = sb.model(f"theta ~ {prior}; y ~ Binomial(20, theta); y = 5")
    assert float(model.posterior.mean) == pytest.approx(6 / 22, rel=1e-12)


def test_many_named_observations():
    data = "; ".join(f"y{k} ~ Poisson(theta); y{k} = 2" for k in range(100))
    assert sb.model(f"theta ~ Gamma(1, 1); {data}").posterior.params == (201, 101)


@pytest.mark.parametrize(
    ("text", "question", "expected"),
    [
        ("x ~ Gamma(10^12, 1)", "Var(log(x))", special.polygamma(1, 1e12)),
        ("x ~ Gamma(10^12, 1)", "Var(sqrt(x))", 0.25),
        ("x ~ BetaBinomial(10^9, 1, 1)", "median(x)", 5e8),
        ("x ~ Beta(1, 1); y ~ Binomial(10^6, x)", "E(x | y < 500000)", 0.25),
        ("x ~ Beta(1, 1); y ~ Binomial(10^12, x); y = 5*10^11", "p(y)", 1e-12),
    ],
)
def test_huge_parameters(text, question, expected):
    assert float(sb.model(text).ask(question)) == pytest.approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("formula", "mention"),
    [
        ("(" * 100 + "1" + ")" * 100, limits.NESTING),
        ("-" * 5000 + "1", limits.NESTING),
        ("1/" * 3000 + "1", limits.NESTING),
        ("+".join("1" * limits.TOKENS), f"{limits.TOKENS:,}|{limits.TOKENS}"),
        ("1" * (limits.DIGITS + 1), limits.DIGITS),
        ("1e999999", limits.DIGITS),
        ("a" * (limits.DIGITS + 1), limits.DIGITS),
        ("+".join(f"a{k}" for k in range(limits.SYMBOLS)), f"{limits.SYMBOLS:,}"),
        ("\n" * 5 * limits.TOKENS + "1", f"{limits.TOKENS:,}"),
        ("9^9^9^9", "too large"),
        ("3!!!!!", "too large"),
        ("exp(exp(exp(100)))", "too large"),
    ],
    ids=range(12),
)
def test_a_formula_past_a_limit_is_refused(formula, mention):
    with pytest.raises(sb.ModelError, match=str(mention)):
        sb.model(f"x ~ N({formula}, 1)")


def test_a_text_past_the_limit_is_refused():
    with pytest.raises(sb.ModelError, match="characters"):
        sb.model("x ~ N(0, 1)".ljust(limits.TEXT_LENGTH + 1))


def test_a_function_of_high_degree_is_left_to_quadrature():
    steps = "; ".join(f"f_{k + 1} = f_{k}*(1 - f_{k})" for k in range(8))
    points = (np.arange(10**5) + 0.5) / 10**5
    for _ in range(8):
        points = points * (1 - points)
    model = sb.model(f"f_0 ~ Uniform(0, 1); {steps}")
    assert float(model.ask("E(f_8)")) == pytest.approx(points.mean(), rel=1e-7)


def test_a_long_chain_of_definitions_is_refused():
    chain = "; ".join(f"a{k} = 1/(1 + a{k + 1})" for k in range(600))
    with pytest.raises(sb.ModelError):
        print(sb.model(f"x ~ N(a0, 1); {chain}").prior)


@pytest.mark.parametrize("rows", [4, 4000])
def test_a_table_of_one_column_is_a_sample(rows):
    model = sb.model("theta ~ Gamma(1, 1); y[i] ~ Poisson(theta)")
    assert model.given(y=np.full((rows, 1), 2)).posterior.params == (1 + 2 * rows, 1 + rows)
    with pytest.raises(sb.ModelError, match="one column"):
        model.given(y=np.ones((rows, 2)))
