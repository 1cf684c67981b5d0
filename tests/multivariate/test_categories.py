"""Dirichlet priors with Categorical and Multinomial data."""

import itertools
import math

import numpy as np
import pytest
import sympy
from scipy import integrate, stats

import symbayes as sb
from tests.multivariate.oracles import array

POLL = sb.model("theta ~ Dirichlet([1, 2, 1.5]); y ~ Multinomial(20, theta); y = [9, 7, 4]")
ANY_SIZE = sb.model("theta ~ Dirichlet(alpha); y ~ Multinomial(n, theta)")


def over_simplex(function, low=lambda a: 0):
    """The integral against likelihood times prior, for theta[2] from `low(theta[1])` up."""
    constant = math.factorial(20) / math.prod(map(math.factorial, (9, 7, 4)))
    constant *= math.gamma(4.5) / math.gamma(1.5)

    def joint(b, a):
        return function(a, b, 1 - a - b) * constant * a**9 * b**8 * max(1 - a - b, 0) ** 4.5

    limits = lambda a: min(max(low(a), 0), 1 - a), lambda a: 1 - a
    return integrate.dblquad(joint, 0, 1, *limits, epsabs=1e-13)[0]


@pytest.fixture(scope="module")
def evidence():
    return over_simplex(lambda *_: 1)


def test_evidence(evidence):
    assert float(POLL.evidence) == pytest.approx(evidence, rel=1e-8)


@pytest.mark.parametrize(
    ("quantity", "function"),
    [
        ("theta[1] - theta[2]", lambda a, b, c: a - b),
        ("(theta[1] - 2*theta[3])^2", lambda a, b, c: (a - 2 * c) ** 2),
        ("theta[1]*theta[2]*theta[3]", lambda a, b, c: a * b * c),
        ("theta[1]/theta[2]", lambda a, b, c: a / b),
        ("log(theta[1] + theta[3])", lambda a, b, c: math.log(a + c)),
        ("theta[1] + theta[2] + theta[3]", lambda a, b, c: 1),
        ("[1, 0, 5]^T*theta", lambda a, b, c: a + 5 * c),
    ],
)
def test_expectations_agree_with_quadrature(quantity, function, evidence):
    expected = over_simplex(function) / evidence
    assert float(POLL.ask(f"E({quantity} | y)")) == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize("margin", [0, 0.1])
def test_probability_of_a_contrast(margin, evidence):
    expected = over_simplex(lambda *_: 1, lambda a: a - margin) / evidence
    found = POLL.ask(f"P(theta[1] - theta[2] < {margin} | y)")
    assert float(found) == pytest.approx(expected, rel=1e-6)


def test_bayes_factor_is_a_ratio_of_odds():
    after, before = (stats.beta(*shapes).sf(0.5) for shapes in ((10, 9), (1, 2)))
    found = POLL.ask("BF(theta[1] > theta[2], theta[1] <= theta[2] | y)")
    assert float(found) == pytest.approx(after / (1 - after) / (before / (1 - before)))


@pytest.mark.parametrize(
    ("question", "name", "params"),
    [
        ("theta[1] | y", "Beta", (10, 14.5)),
        ("theta[1] + theta[3] | y", "Beta", (15.5, 9)),
        ("theta[1]/(theta[1] + theta[2]) | y", "Beta", (10, 9)),
        ("theta[2]", "Beta", (2, 2.5)),
        ("[0, 1, 1]^T*theta | y", "Beta", (14.5, 10)),
        ("y_new[3] | y", "BetaBinomial", (20, 5.5, 19)),
        ("y[1] | theta = [0.2, 0.3, 0.5]", "Binomial", (20, 0.2)),
    ],
)
def test_entries_have_scalar_laws(question, name, params):
    law = POLL.ask(question)
    assert (law.name, tuple(map(float, law.params))) == (name, params)


def test_moments_and_densities_agree_with_scipy():
    law, oracle = POLL.posterior, stats.dirichlet([10, 9, 5.5])
    assert array(law.mean) == pytest.approx(oracle.mean())
    assert array(law.covariance) == pytest.approx(oracle.cov())
    assert array(law.mode) == pytest.approx(np.array([9, 8, 4.5]) / 21.5)
    point = [0.5, 0.3, 0.2]
    assert law.numeric().pdf([point, [0.5, 0.6, 0.2]]) == pytest.approx([oracle.pdf(point), 0])
    assert float(POLL.ask(f"p(theta = {point} | y)")) == pytest.approx(oracle.pdf(point))


def test_predictive_totals_one_and_has_its_moments():
    law = POLL.predictive
    counts = np.array([c for c in itertools.product(range(21), repeat=3) if sum(c) == 20])
    chances = law.numeric().pmf(counts)
    assert chances == pytest.approx(stats.dirichlet_multinomial([10, 9, 5.5], 20).pmf(counts))
    assert array(law.mean) == pytest.approx(chances @ counts)
    assert array(law.variance) == pytest.approx(np.cov(counts.T, aweights=chances, bias=True))
    assert float(POLL.ask("P(y_new = [8, 8, 4] | y)")) == pytest.approx(
        law.numeric().pmf([8, 8, 4])
    )
    ahead = chances[counts[:, 0] > counts[:, 1]].sum()
    assert float(POLL.ask("P(y_new[1] > y_new[2] | y)")) == pytest.approx(ahead)


def test_densities_keep_their_digits_at_huge_sizes():
    law = sb.DirichletMultinomial(10, [10**12] * 3).numeric()
    assert law.pmf([5, 3, 2]) == pytest.approx(2520 / 3**10, rel=1e-9)


def test_any_number_of_categories():
    size = sympy.Symbol("K")
    alpha, y = (sympy.MatrixSymbol(name, size, 1) for name in ("alpha", "y"))
    assert ANY_SIZE.posterior.params[0].doit() == alpha + y
    values = {"alpha": [1, 2, 1.5], "y": [9, 7, 4], "n": 20}
    assert sb.lambdify(ANY_SIZE.evidence)(**values) == pytest.approx(float(POLL.evidence))
    assert sb.lambdify(ANY_SIZE.ask("E(theta[2] | y)"))(**values) == pytest.approx(9 / 24.5)
    assert ANY_SIZE.lambdify("E(theta | y)")(**values) == pytest.approx(array(POLL.posterior.mean))


def test_labels_are_counted():
    model = sb.model("theta ~ Dirichlet(1, 2, 3); y[i] ~ Categorical(theta); y = [1, 1, 3, 2]")
    assert list(model.posterior.params[0]) == [3, 3, 4]
    assert model.evidence == sympy.Rational(1 * 2 * 3 * 2, 6 * 7 * 8 * 9)  # Pólya's urn
    assert (model.predictive.name, float(model.predictive.mean)) == ("Categorical", 2.1)
    assert model.ask("P(y_new = 3 | y)") == sympy.Rational(2, 5)
    assert model.predictive.numeric().cdf(2) == pytest.approx(0.6)


@pytest.mark.parametrize("rows", [3, 500])
def test_a_sample_of_counts(rows):
    y = np.random.default_rng(0).multinomial(6, [0.2, 0.3, 0.5], rows)
    model = sb.model("theta ~ Dirichlet(2); y[i] ~ Multinomial(m, theta)").given(y=y)
    assert array(model.posterior.params[0]) == pytest.approx(2 + y.sum(axis=0))
    seen = 2 + y.cumsum(axis=0) - y
    expected = stats.dirichlet_multinomial(seen, 6).logpmf(y).sum()
    assert float(model.ask("log(p(y))")) == pytest.approx(expected)


def test_probabilities_that_depend_on_one_number():
    genes = "[theta^2, 2*theta*(1 - theta), (1 - theta)^2]"
    model = sb.model(f"theta ~ Beta(1, 1); y ~ Multinomial(10, {genes}); y = [3, 5, 2]")
    assert (model.posterior.name, model.posterior.params) == ("Beta", (12, 10))
    chance = lambda x: stats.multinomial.pmf([3, 5, 2], 10, [x * x, 2 * x * (1 - x), (1 - x) ** 2])  # noqa: E731
    assert float(model.evidence) == pytest.approx(integrate.quad(chance, 0, 1)[0])


def test_updating_in_stages_is_updating_at_once():
    staged = ANY_SIZE.update(y=[1, 2, 3]).update(y=[8, 5, 1]).given(alpha=[1, 2, 1.5])
    assert staged.prior == POLL.posterior


def test_an_improper_prior_needs_every_category_seen():
    model = sb.model("p(theta) propto prod(1/theta[k]); y ~ Multinomial(n, theta)")
    assert list(model.given(y=[1, 2, 3]).posterior.params[0]) == [1, 2, 3]
    assert model.given(y=[1, 0, 3]).conjugacy.kind == "improper"


def test_the_chance_of_being_the_largest_share():
    model = sb.model("theta ~ Dirichlet(2, 3, 4, 5)")
    others = stats.gamma([3, 4, 5])
    right = stats.gamma(2).expect(lambda g: others.cdf(g).prod())
    found = model.ask("P(theta[1] > max(theta[2], theta[3], theta[4]))")
    assert float(found) == pytest.approx(right, rel=1e-8)


def test_a_label_that_cannot_occur_names_its_entry():
    with pytest.raises(sb.errors.EntryError) as caught:
        sb.model("theta ~ Dirichlet(1, 1, 1); y[i] ~ Categorical(theta); y = [1, 4, 3]")
    assert caught.value.entries == {"y": 1}


@pytest.mark.parametrize("question", ["Corr(y[i], y[j])", "Cov(y[i], y_new)", "theta | c"])
def test_what_would_be_passed_over_is_refused(question):
    with pytest.raises(sb.SymbayesError, match=r"one item|a statistic of y"):
        sb.model("theta ~ Dirichlet(1, 1, 1); y[i] ~ Categorical(theta)").ask(question)
