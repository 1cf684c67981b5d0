"""Every step of a derivation is true, and none needs retyping.

The homework checker reads each step back from LaTeX and evaluates both sides at seeded points, with
quadrature for integrals, sums and densities. It shares no algebra with the code that wrote them.
"""

import re
from functools import cache
from itertools import pairwise

import pytest

import symbayes as sb
from symbayes.explain.chains import reading
from symbayes.families import every_family
from symbayes.notation import tree as t
from symbayes.notation.composing import untinted
from symbayes.notation.derivation import Chain

BINOMIAL = "theta ~ Beta(9, 3); y ~ Binomial(10, theta); y = 7"
UNIFORM = "theta ~ Uniform(0, 1); y ~ Binomial(n, theta)"
POISSON = "theta ~ Gamma(2, 1); y ~ Poisson(theta); y = 3"

ANALYSES = [
    "theta ~ Beta(alpha, beta); y ~ Binomial(n, theta)",
    "theta ~ Beta(1, 1); y ~ Binomial(n, theta); n = 980; y = 437",
    "theta ~ Beta(2, 2); y[i] ~ Bernoulli(theta); y = [1, 0, 1]",
    "theta ~ Gamma(a, b); y[i] ~ Poisson(x[i]*theta)",
    "theta ~ Gamma(a, b); y[i] ~ Exponential(theta); y = [1, 2.5]",
    "theta ~ N(mu_0, tau_0^2); y[i] ~ N(theta, sigma^2)",
    "theta ~ N(10, 4); y[i] ~ N(theta, 0.04); n = 5; mean(y) = 10.5",
    "sigma^2 ~ InverseGamma(a, b); y[i] ~ N(mu, sigma^2)",
    "theta ~ Pareto(alpha, m); y[i] ~ Uniform(0, theta)",
    "theta ~ Discrete({0: 1/2, 1: 1/2}); y[i] ~ Bernoulli(theta/2); y = [0, 0]",
    "theta ~ Discrete({0: 1/2, 2: 1/2}); x ~ N(theta, 1); x = 1.5",
    "p(theta) = theta^3/0.07, 0.6 < theta < 0.8; y[i] ~ Bernoulli(theta); y = [1, 0]",
    "p(theta) propto 1; y[i] ~ N(theta, sigma^2)",
]
ASKED = [
    ("r ~ Gamma(mean=5, sd=1.5); y ~ Poisson(r); y = 3", "r | y"),
    ("theta ~ Pareto(1, 50); y ~ Uniform(0, theta); y = 212", "E(theta | y)", "y_new | y"),
    ("theta ~ Beta(a, b); y[i] ~ Geometric(theta)", "y_new | y"),
    ("theta ~ Beta(a, b); y ~ NegativeBinomial(r, theta)", "p(y)", "E(theta | y)"),
    ("theta ~ Beta(a, b); y[i] ~ Binomial(10, theta), i = 1..n", "p(y)"),
    ("theta ~ Gamma(a, b); y[i] ~ Gamma(k, theta)", "y_new | y"),
    ("theta ~ Gamma(a, b); y[i] ~ Pareto(theta, m)", "y_new | y"),
    ("theta ~ Gamma(a, b); y[i] ~ Lomax(theta, 1)", "theta | y"),
    ("theta ~ InverseGamma(a, b); y[i] ~ Laplace(0, theta)", "E(theta | y)"),
    ("sigma^2 ~ ScaledInvChi2(nu, s^2); y[i] ~ N(0, sigma^2); y = [1, -2, 0.5]", "sigma^2 | y"),
    ("mu ~ N(m, v); y[i] ~ LogNormal(mu, sigma^2)", "p(y)"),
    ("b ~ N(m, v); y[i] ~ N(b*x[i], sigma^2)", "p(y)", "y_new | y"),
    ("theta ~ BetaPrime(2, 3, 1); y ~ Weibull(2, theta); y = 1", "E(theta | y)"),
    ("theta ~ StudentT(3, 0, 1); y[i] ~ Cauchy(theta, 1); y = [-2, 0, 3]", "E(theta | y)"),
    ("theta ~ Exponential(1); y ~ VonMises(0, theta); y = 1", "theta | y"),
    ("theta ~ ChiSquare(3); y ~ Poisson(theta)", "theta | y"),
    ("theta ~ Gamma(2, 1); y ~ BetaNegativeBinomial(2, theta, 3); y = 1", "theta | y"),
    ("K ~ BetaBinomial(20, 1, 1); y ~ Hypergeometric(20, K, 5); y = 3", "p(y)"),
    (
        "theta ~ 0.3*Gamma(1, 1/6) + 0.7*Gamma(1, 1/12); y ~ Poisson(theta); y = 10",
        "Var(theta | y)",
    ),
    ("theta ~ 0.3*Beta(a, b) + 0.7*Beta(c, d); y ~ Binomial(n, theta)", "E(theta | y)"),
    (
        "theta ~ 0.5*Discrete({0.5: 1}) + 0.5*Beta(1, 1); y ~ Binomial(20, theta); y = 15",
        "P(theta = 0.5 | y)",
    ),
    ("theta ~ N(1, 4); y[i] ~ Uniform(theta - 1, theta + 1); y = [0.5, 1]", "theta | y"),
    ("theta ~ Jeffreys(); y ~ Binomial(n, theta)", "theta | y"),
    ("a ~ Gamma(2, 1); b ~ Beta(2, 2); x ~ Poisson(a); y ~ Bernoulli(b); x = 3; y = 1", "p(x, y)"),
    (
        "theta ~ Gamma(a, b); p(y[i] | theta) = 2*theta*y[i]*exp(-theta*y[i]^2), y[i] > 0",
        "y_new | y",
    ),
    ("theta ~ Pareto(2, 1); z ~ Uniform(0, theta)", "theta | z > 3"),
    ("theta ~ Gamma(2.5, 0.4), theta < 6; y ~ Poisson(theta); y = 4", "p(y)", "E(theta | y)"),
    ("theta ~ Gamma(a, b); y[i] ~ Exponential(theta)", "P(theta < 0.1 | y)", "median(theta | y)"),
    ("theta ~ Gamma(a, b); y[i] ~ Uniform(0, theta)", "p(y | theta)"),
    ("theta ~ Conjugate(); y[i] ~ Exponential(theta)", "theta | y"),
    ("theta ~ Beta(mean=0.4, sd=0.1); y ~ Binomial(n, theta)", "theta | y"),
    ("theta ~ Gamma(a, b); y[i] ~ Exponential(theta); z ~ Exponential(theta)", "theta | y, z > 5"),
    ("theta ~ Beta(4, 4); y ~ Binomial(10, theta)", "E(theta | y < 3)"),
    ("theta ~ Beta(2, 2); y ~ Binomial(n, theta)", "theta | y, theta > 0.5"),
    ("theta ~ N(0, 5); x[i] ~ N(theta, 1); y[j] ~ N(theta, 2), j = 1..m", "theta | x, y"),
    ("mu ~ N(m, v); tau ~ Gamma(a, b); y[i] ~ N(mu, 1/tau)", "mu | tau, y", "tau | mu, y"),
    (
        "sigma^2 ~ InverseGamma(a, b); mu ~ N(m, sigma^2/k); y[i] ~ N(mu, sigma^2)",
        "mu, sigma^2 | y",
    ),
    (
        BINOMIAL,
        "odds(theta > 0.8 | y)",
        "sd(theta | y)",
        "iqr(theta | y)",
        "interval(theta | y)",
        "hpd(theta | y)",
    ),
    (
        BINOMIAL,
        "estimate(theta | y)",
        "estimate(theta | y, loss=absolute)",
        "estimate(theta | y, loss=(theta - d)^2/theta)",
    ),
    (
        BINOMIAL,
        "laplace(theta | y)",
        "prior_size(theta)",
        "E(log(theta) | y)",
        "information(theta)",
        "P(y_new = 3 | y)",
    ),
    (UNIFORM, "y", "E(Var(theta | y))", "Var(y)", "Corr(theta, y)"),
    (UNIFORM, "bias(y/n)", "risk((y + 1)/(n + 2))", "bayes_risk(y/n)"),
    (
        POISSON,
        "P(y_new > 2 | y)",
        "interval(y_new | y)",
        "E(exp(-theta) | y)",
        "E(theta | y)/sd(theta | y)",
    ),
]
CASES = [(model,) for model in ANALYSES] + ASKED

BEYOND_THE_CHECKER = [
    ("a ~ N(0, 1); b ~ N(0, 1)", "a/b"),
    ("a ~ N(1, 1); b ~ Exponential(2)", "a - b"),
    ("theta ~ N(2, 9)", "c*theta + d"),
    ("theta ~ N(0, 1); y ~ Laplace(theta, 1)", "information(theta)"),
    ("sigma^2 ~ InverseGamma(a, b); mu ~ N(m, sigma^2/k); y[i] ~ N(mu, sigma^2)",),
    ("p(mu, sigma^2) propto 1/sigma^2, sigma^2 > 0; y[i] ~ N(mu, sigma^2); y = [1, 2, 4, 9]",),
    ("beta ~ Gamma(c, d); lambda[j] ~ Gamma(a, beta); y[j] ~ Poisson(t[j]*lambda[j])",),
    ("theta ~ N(0, 1), theta > 0; y ~ N(theta, 1); y = -1",),
    ("theta ~ Gamma(a, b); y[i] ~ Poisson(theta)", "sum(y)", "1/theta | y", "limit(E(theta | y))"),
    (BINOMIAL, "BF(theta > 0.5, theta <= 0.5 | y)", "draws(theta | y, 100, seed=1)"),
]


@cache
def derived(case):
    model = sb.model(case[0])
    return model, model.derive(*case[1:]) if case[1:] else model.analysis()


def test_the_cases_have_every_family():
    named = set(re.findall(r"(\w+)\(", " ".join(case[0] for case in CASES)))
    assert [f.name for f in every_family() if named.isdisjoint((f.name, *f.aliases))] == []


@pytest.mark.parametrize("case", CASES, ids=" ? ".join)
def test_every_step_is_true(case):
    model, derivation = derived(case)
    source = derivation.styled(detail=3).latex()
    steps, lines = sb.check(source, model=model).steps, source.splitlines()
    assert sum(step.verdict == "right" for step in steps) >= 0.7 * len(derivation.steps)
    doubtful = [step for step in steps if step.verdict not in ("right", "given")]
    assert [(lines[step.line - 1], step.message) for step in doubtful] == []


def is_stray(node):
    """A factor or a divisor of 1, a term of 0, or a double minus."""
    match node:
        case t.Product(factors, False):
            return t.ONE in map(untinted, factors)
        case t.Fraction(_, t.ONE) | t.Power(_, t.ONE) | t.Neg(t.Neg()):
            return True
        case t.Sum(terms):
            return t.ZERO in terms[1:]
    return False


@pytest.mark.parametrize("case", CASES + BEYOND_THE_CHECKER, ids=" ? ".join)
def test_nothing_needs_retyping(case):
    derivation = derived(case)[1]
    chains = [b for section in derivation.sections for b in section.blocks if isinstance(b, Chain)]
    for chain in chains:
        formulas = [chain.left, *(step.formula for step in chain.steps)]
        assert all(reading(a) != reading(b) for a, b in pairwise(formulas))
        assert [part for formula in formulas for part in formula.walk() if is_stray(part)] == []
    words = derivation.text(1000)
    assert not re.search(r"\d{10}|\bI (?![(·])|−\s*−|\+ −", words)
