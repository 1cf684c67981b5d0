"""Exported functions, run by Python and by R, against SciPy and mpmath."""

import math

import numpy as np
import pytest
from scipy import integrate, special, stats

import symbayes as sb
from symbayes.export.code import functions

BINOMIAL = "theta ~ Beta(a, b); y ~ Binomial(n, theta)"
POISSON = "lambda ~ Gamma(a, b); y[i] ~ Poisson(x[i]*lambda)"
MIXTURE = "theta ~ 0.5*N(-3, 1) + 0.5*N(3, 1); y ~ N(theta, 1)"
GRID, BIG = [-0.1, 0.0, 0.3, 0.49, 1.0], {"a": 1, "b": 1, "n": 493472, "y": 241945}
COUNTS = {"a": 2, "b": 1, "x": [1, 2, 0.5], "y": [3, 0, 2]}
REFERENCE = "p(mu, sigma^2) propto 1/sigma^2; y[i] ~ N(mu, sigma^2)"
LINE = "p(a, b, sigma^2) propto 1/sigma^2; y[i] ~ N(a + b*x[i], sigma^2)"
OFFSET, NEAR, X = 299792458, [0.125, -1.75, 1.5, -0.25, 2.25, 1.0], [1, 2, 3, 5, 6, 7]
FAR, FIT = [OFFSET + y for y in NEAR], stats.linregress(X, NEAR)


def cauchy(theta, y=(-2, 0, 3)):
    return np.prod([stats.cauchy.pdf(item, theta) for item in y], axis=0)


def counts_evidence():
    def joint(rate):
        chances = stats.poisson.pmf(COUNTS["y"], rate * np.array(COUNTS["x"]))
        return chances.prod() * stats.gamma.pdf(rate, 2)

    return integrate.quad(joint, 0, 40)[0]


def mixture_variance():
    grid = np.linspace(-8, 8, 2001)
    prior = stats.norm.pdf(grid) + stats.norm.pdf(grid, 3)
    weights = prior * np.prod([stats.norm.pdf(y, grid) for y in NEAR], axis=0)
    return np.cov(grid, aweights=weights, ddof=0).item()


CASES = [
    (
        BINOMIAL,
        "theta | y",
        "log_f",
        {"theta": GRID, **BIG},
        stats.beta.logpdf(GRID, 241946, 251528),
    ),
    (
        BINOMIAL,
        "theta | y",
        "f",
        {"theta": GRID, "a": 1, "b": 1, "n": 4, "y": 0},
        stats.beta.pdf(GRID, 1, 5),
    ),
    (BINOMIAL, "P(theta >= 0.5 | y)", "f", BIG, 1.14605849015534e-42),
    (BINOMIAL, "p(y)", "f", BIG, 1 / 493473),
    (BINOMIAL, "interval(theta | y)", "f", BIG, stats.beta.interval(0.95, 241946, 251528)),
    (BINOMIAL, "E(log(theta) | y)", "f", BIG, special.digamma(241946) - special.digamma(493474)),
    (
        BINOMIAL,
        "y",
        "f",
        {"y": [0, 2.5, 7, 11], "a": 2, "b": 3, "n": 10},
        stats.betabinom.pmf([0, 2.5, 7, 11], 10, 2, 3),
    ),
    (POISSON, "E(lambda | y)", "f", COUNTS | {"b": [1, 2]}, [7 / 4.5, 7 / 5.5]),
    (POISSON, "p(y)", "f", COUNTS, counts_evidence()),
    (
        POISSON,
        "y_new | y",
        "f",
        COUNTS | {"y_new": [0, 4], "x_new": 2},
        stats.nbinom.pmf([0, 4], 7, 4.5 / 6.5),
    ),
    (
        MIXTURE,
        "E(theta | y)",
        "f",
        {"y": [-900, 0.2, 900]},
        [-451.5, 0.1 + 1.5 * math.tanh(0.3), 451.5],
    ),
    (
        "theta ~ Pareto(a, m); y[i] ~ Uniform(0, theta)",
        "theta | y",
        "f",
        {"theta": [2, 4], "a": 2, "m": 1, "y": [1, 3]},
        stats.pareto.pdf([2, 4], 4, scale=3),
    ),
    ("theta ~ Pareto(a, m)", "E(theta)", "f", {"a": [0.5, 3], "m": 2}, [math.inf, 3]),
    (
        "sigma^2 ~ InverseGamma(a, b); y[i] ~ N(mu, sigma^2)",
        "sigma^2 | y",
        "f",
        {"sigma2": 2, "a": 2, "b": 1, "mu": [0, 1], "y": [1, 3]},
        stats.invgamma.pdf(2, 3, scale=[6, 3]),
    ),
    (
        "theta ~ N(m, v); y[i] ~ Cauchy(theta, 1)",
        "p(y | theta)",
        "f",
        {"theta": [0, 1, 2], "y": [-2, 0, 3]},
        cauchy(np.arange(3)),
    ),
    (
        "p(theta) propto 1; y[i] ~ Cauchy(theta, 1); y = [-2, 0, 3]",
        "theta | y",
        "f",
        {"theta": 1},
        cauchy(1) / integrate.quad(cauchy, -np.inf, np.inf)[0],
    ),
    (
        "theta ~ VonMises(0, k)",
        "theta",
        "log_f",
        {"theta": 0.1, "k": 5000},
        stats.vonmises.logpdf(0.1, 5000),
    ),
    (BINOMIAL, "p(theta = 0 | y)", "f", {"a": [1, 2], "b": 1, "n": 5, "y": 0}, [6, 0]),
    (BINOMIAL, "p(theta = 1 | y)", "f", {"a": 1, "b": [0.5, 1], "n": 5, "y": 5}, [math.inf, 6]),
    (REFERENCE, "E(sigma^2 | y)", "f", {"y": FAR}, np.var(NEAR) * 6 / 3),
    (
        "theta ~ N(m, 4), theta > c",
        "Var(theta)",
        "f",
        {"m": OFFSET, "c": OFFSET + 1},
        stats.truncnorm.var(0.5, np.inf, scale=2),
    ),
    (
        "theta ~ 0.5*N(a, 1) + 0.5*N(a + 3, 1); y[i] ~ N(theta, 1)",
        "Var(theta | y)",
        "f",
        {"a": OFFSET, "y": FAR},
        mixture_variance(),
    ),
    (
        REFERENCE.replace("N(", "LogNormal("),
        "E(sigma^2 | y)",
        "f",
        {"y": [1e6 + y for y in NEAR]},
        np.var(np.log1p(np.array(NEAR) / 1e6)) * 6 / 3,
    ),
    (
        "sigma^2 ~ InverseGamma(2, 3); mu ~ N(m, sigma^2/4); y[i] ~ N(mu, sigma^2)",
        "p(y)",
        "f",
        {"y": FAR, "m": OFFSET + 1},
        stats.multivariate_t.pdf(NEAR, np.ones(6), 1.5 * (np.eye(6) + 1 / 4), df=4),
    ),
    (
        f"mu ~ N({OFFSET}, 4); y[i] ~ N(mu, v[i])",
        "p(y)",
        "f",
        {"y": FAR, "v": X},
        stats.multivariate_normal.pdf(NEAR, cov=np.diag(X) + 4),
    ),
    (
        "a ~ N(m, 9); b ~ N(1, 4); y[i] ~ N(a + b*x[i], 2)",
        "p(y)",
        "f",
        {"y": FAR, "x": X, "m": OFFSET},
        stats.multivariate_normal.pdf(NEAR, X, 2 * np.eye(6) + 9 + 4 * np.outer(X, X)),
    ),
    (
        "a ~ N(0, 9); b ~ N(0, 4); y[i] ~ N(a + b*x[i], 2)",
        "p(y)",
        "f",
        {"y": [1, 1], "x": [0, 0]},
        stats.multivariate_normal.pdf([1, 1], cov=2 * np.eye(2) + 9),
    ),
    (LINE, "E(b | y)", "f", {"y": FAR, "x": [OFFSET + x for x in X]}, FIT.slope),
    (LINE, "sd(b | y)", "f", {"y": FAR, "x": [x - 4 for x in X]}, FIT.stderr * math.sqrt(2)),
    (
        LINE,
        "sd(b | y)",
        "f",
        {"y": [y + 1e7 * x for x, y in zip(X, NEAR, strict=True)], "x": X},
        FIT.stderr * math.sqrt(2),
    ),
    (
        LINE,
        "y_new | y",
        "f",
        {"y": FAR, "x": X, "x_new": 4, "y_new": OFFSET},
        stats.t.pdf(0, 4, np.mean(NEAR), FIT.stderr * math.sqrt(7 * np.var(X))),
    ),
    ("theta ~ N(m, 1)", "E(theta)^7", "f", {"m": [-2, 3]}, [-128, 2187]),
]


def in_r(value):
    return f"c({', '.join(map(repr, value))})" if isinstance(value, list) else repr(value)


def python_module(source):
    namespace = {}
    exec(source, namespace)
    return namespace


@pytest.mark.parametrize(("model", "question", "name", "values", "expected"), CASES)
def test_python(model, question, name, values, expected):
    source = functions(sb.model(model), [f"f = {question}"], "py")
    assert "import symbayes" not in source
    assert python_module(source)[name](**values) == pytest.approx(expected, rel=1e-7, abs=0)


def test_r(rscript):
    script, expected = [], []
    for model, question, name, values, numbers in CASES:
        arguments = ", ".join(f"{key} = {in_r(value)}" for key, value in values.items())
        script.append(functions(sb.model(model), [f"f = {question}"], "r"))
        script.append(f'cat(sprintf("%.15g", {name}({arguments})), "\\n")')
        expected += np.ravel(numbers).tolist()
    assert rscript("\n".join(script)) == pytest.approx(expected, rel=1e-7, abs=0)


def test_values_that_the_model_rules_out_are_errors(rscript):
    mean = python_module(functions(sb.model(POISSON)))["posterior_mean"]
    for bad in ({"a": -1}, {"y": [1, 2]}, {"y": [1, -2, 3]}):
        with pytest.raises(ValueError, match="The model needs"):
            mean(**COUNTS | bad)
    evidence = python_module(functions(sb.model("theta ~ Pareto(1, 1); y[i] ~ Uniform(0, theta)")))
    assert evidence["evidence"]([1, 3]) == pytest.approx(1 / 81)
    with pytest.raises(ValueError, match="min_y >= 0"):
        evidence["evidence"]([-1, 3])
    of_ten = python_module(functions(sb.model(POISSON, n=10)))["posterior_mean"]
    with pytest.raises(ValueError, match="== 10"):
        of_ten(**COUNTS)
    call = "posterior_mean(a = 1, b = 1, n = 3, y = 4)"
    attempt = f"cat(tryCatch({call}, error = function(e) -1))"
    assert rscript(functions(sb.model(BINOMIAL), language="r") + attempt) == [-1]


def test_any_name_may_be_a_symbol(rscript):
    model = sb.model("np ~ Gamma(lambda, special); function ~ Poisson(np)")
    mean = python_module(functions(model))["posterior_mean"]
    assert mean(lambda_=2, special_=1, function=4) == 3
    call = "cat(posterior_mean(lambda = 2, special = 1, function_ = 4))"
    assert rscript(functions(model, language="r") + call) == [3]


def test_long_data_are_written_once():
    y = np.random.default_rng(1).standard_cauchy(300).round(3)
    source = functions(sb.model("theta ~ N(0, 1); y[i] ~ Cauchy(theta, 1)", y=y), ["f = theta | y"])
    logs = python_module(source)["log_f"]([0, 0.2])
    exact = [stats.cauchy.logpdf(y, x).sum() + stats.norm.logpdf(x) for x in (0, 0.2)]
    assert logs[1] - logs[0] == pytest.approx(exact[1] - exact[0])
    assert len(source) < 6000


@pytest.mark.parametrize(
    ("model", "questions", "message"),
    [
        (BINOMIAL, ["P(theta < 0.1)", "P(theta < 0.2)"], "Two results"),
        (BINOMIAL, ["sum = E(theta)"], "has its own sum"),
        ("theta ~ N(m, 1); y ~ Cauchy(theta, 1)", ["E(theta | y)"], "no closed form"),
        ("p(theta) propto 1", ["theta"], "improper"),
    ],
)
def test_what_cannot_be_code_is_refused(model, questions, message):
    with pytest.raises(sb.SymbayesError, match=message):
        functions(sb.model(model), questions)
