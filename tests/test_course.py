"""What two lecture decks of a first Bayesian course derive, each result with its steps."""

from pathlib import Path

import numpy as np
import pytest
import sympy

import symbayes as sb
from tests.cases import check, each_case, read

CASES = Path(__file__).with_name("course.cases")
BETA_BINOMIAL = "theta ~ Beta(alpha, beta); y ~ Binomial(n, theta)"
theta, alpha, beta, n, y = sympy.symbols("theta alpha beta n y")


@each_case(CASES)
def test_result(case):
    check(case)


@pytest.mark.parametrize(
    "case",
    [case for case in read(CASES) if case.question != "kind" and "Error" not in case.expected],
    ids=lambda case: f"course:{case.line}",
)
def test_the_steps_end_in_the_result(case):
    model = sb.model(case.model)
    derivation = model.derive(case.question)
    assert derivation.steps or "Eliciting the prior" in derivation.text()
    assert derivation.result == model.ask(case.question)


def test_exponential_family_form():
    form = sb.model(BETA_BINOMIAL).exponential_family
    assert form.sufficient_statistic == y
    assert form.natural_parameter == sympy.log(theta / (1 - theta))
    assert form.g == (1 - theta) ** n
    assert form.f.subs({n: 5, y: 2}) == 10
    assert form.log_partition == -n * sympy.log(1 - theta)


def test_the_natural_conjugate_update_adds_the_size_and_the_statistic():
    model = sb.model("theta ~ Conjugate(); y[i] ~ Poisson(theta); y = [3, 0, 2]")
    assert model.prior.name == model.posterior.name == "Gamma"
    pairs = zip(model.posterior.params, model.prior.params, strict=True)
    assert [after - before for after, before in pairs] == [5, 3]


def test_the_posterior_mean_tends_to_the_observed_share():
    assert sb.model(BETA_BINOMIAL).ask("limit(E(theta | y))") == y / n


def test_the_posterior_variance_tends_to_that_of_the_share():
    limit = sb.model(BETA_BINOMIAL).ask("limit(n*Var(theta | y))")
    assert sympy.cancel(limit - y / n * (1 - y / n)) == 0


def test_two_batches_in_turn_are_both_at_once():
    model = sb.model(BETA_BINOMIAL)
    assert model.update(y=3, n=10).update(y=5, n=8).prior == model.given(y=8, n=18).posterior


def test_two_models_are_compared_by_their_evidence():
    first, second = (sb.model(BETA_BINOMIAL, alpha=a, beta=a, n=2, y=1).evidence for a in (1, 2))
    assert first / second == sympy.Rational(5, 6)


def test_the_evidence_gives_each_model_its_probability():
    models = [sb.model(BETA_BINOMIAL, alpha=a, beta=a, n=2, y=1) for a in (1, 2)]
    chances = sb.compare(models, prior=[0.75, 0.25]).result
    assert [*chances.values()] == [sympy.Rational(5, 7), sympy.Rational(2, 7)]


def test_seeded_draws_lie_within_their_standard_error():
    law = sb.model(BETA_BINOMIAL, alpha=1, beta=1, n=980, y=437).posterior.numeric()
    draws = law.rvs(size=1000, random_state=0)
    assert abs(draws.mean() - 438 / 982) < 3 * draws.std() / np.sqrt(1000)


def test_ever_stronger_priors_pull_the_placenta_previa_median_to_their_centre():
    median = sb.model(BETA_BINOMIAL, n=980, y=437).lambdify("median(theta | y)")
    sizes = np.array([2, 5, 10, 20, 100, 200])
    medians = median(alpha=0.485 * sizes, beta=0.515 * sizes)
    assert medians == pytest.approx([0.446, 0.446, 0.446, 0.447, 0.450, 0.453], abs=6e-4)


def test_under_a_prior_in_conflict_the_sd_rises_before_it_falls():
    sd = sb.model(BETA_BINOMIAL, alpha=2, beta=18).posterior.sd.subs(y, 0.75 * n)
    found = sb.lambdify(sd)(n=np.array([1, 2, 3, 10, 50, 100, 350]))
    assert found.round(3).tolist() == [0.072, 0.076, 0.079, 0.084, 0.059, 0.044, 0.023]


def test_models_of_different_sums_are_not_compared():
    text = "theta ~ Beta(1, 1); y[i] ~ Bernoulli(theta); n = 10; sum(y) = {}"
    with pytest.raises(sb.ModelError, match="same data"):
        sb.compare([text.format(3), text.format(5)])
