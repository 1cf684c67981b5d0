"""Giving values to a model, and updating it."""

import unicodedata
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import sympy

import symbayes as sb

BINOMIAL = sb.model("theta ~ Beta(alpha, beta); y ~ Binomial(n, theta)")
POISSON = sb.model("lambda ~ Gamma(a, b); y[i] ~ Poisson(lambda)")
NORMAL = sb.model("theta ~ N(0, 1); y[i] ~ N(theta, sigma^2)")
alpha, beta, a, b, n, y = sympy.symbols("alpha beta a b n y")


def test_the_standard_results():
    assert BINOMIAL.prior.params == (alpha, beta)
    assert BINOMIAL.posterior.params == (alpha + y, beta + n - y)
    assert BINOMIAL.posterior.support == sympy.Interval(0, 1)
    assert BINOMIAL.prior_predictive.params == (n, alpha, beta)
    assert BINOMIAL.predictive.params == (n, alpha + y, beta + n - y)
    assert BINOMIAL.evidence.subs({alpha: 1, beta: 1, n: 4, y: 2}) == sympy.Rational(1, 5)
    assert "Beta" in BINOMIAL.conjugacy.reason


def test_a_support_that_moves_with_the_parameter_is_no_exponential_family():
    assert sb.model("theta ~ Pareto(2, 1); y ~ Uniform(0, theta)").exponential_family is None


def test_without_data_there_is_no_conjugacy_verdict():
    with pytest.raises(sb.ModelError):
        print(sb.model("x ~ N(0, 1)").conjugacy)


@pytest.mark.parametrize(
    "tenth",
    [0.1, np.float64(0.1), Fraction(1, 10), Decimal("0.1"), sympy.Rational(1, 10), "1/10"],
    ids=repr,
)
def test_a_value_is_exact_in_any_type(tenth):
    assert BINOMIAL.given(alpha=tenth).prior.params[0] == sympy.Rational(1, 10)


@pytest.mark.parametrize(
    "data", [[0, 1], (0, 1), range(2), np.array([0.0, 1.0]), np.array([False, True])], ids=repr
)
def test_data_come_in_any_sequence(data):
    assert POISSON.given(y=data).posterior.params == (a + 1, b + 2)


@pytest.mark.parametrize("spread", [{"sigma": 2}, {"sigma2": 4}, {"sigma^2": 4}, {"σ": 2}], ids=str)
def test_a_square_takes_its_value_by_any_name(spread):
    posterior = NORMAL.given(spread, y=[1, 2]).posterior
    assert posterior.params == (sympy.Rational(1, 2), sympy.Rational(2, 3))


def test_new_values_take_the_place_of_old_ones():
    first = POISSON.given(y=[1, 2])
    assert first.given(y=[1, 2, 3]).posterior.params == (a + 6, b + 3)
    assert first.given({"sum(y)": 5}, n=4).posterior.params == (a + 5, b + 4)
    assert first.posterior.params == (a + 3, b + 2)


def test_large_counts_do_not_wrap():
    assert POISSON.given(y=np.full(300, 2**62)).posterior.params[0] == a + 300 * 2**62


@pytest.mark.parametrize(
    ("model", "values", "mention"),
    [
        (BINOMIAL, {"alhpa": 1}, "Did you mean alpha"),
        (BINOMIAL, {"alpha": -1}, "-1"),
        (BINOMIAL, {"alpha": None}, "None"),
        (BINOMIAL, {"alpha": float("nan")}, "nan"),
        (BINOMIAL, {"alpha": float("inf")}, "finite"),
        (BINOMIAL, {"alpha": 1j}, "1j"),
        (BINOMIAL, {"alpha": [1, 2]}, "list"),
        (BINOMIAL, {"y": 3, "n": 2}, "3"),
        (POISSON, {"y": [1, np.nan]}, "nan"),
        (POISSON, {"y": [1, 2] * 5000 + [-7]}, "7"),
        (POISSON, {"y": {1, 2}}, "list"),
        (POISSON, {"y": np.ma.array([1, 2] * 200, mask=[0, 1] * 200)}, "Entry 2"),
        (NORMAL, {"sigma": -2}, "-2"),
    ],
    ids=lambda value: f"{value!s:.20}" if isinstance(value, dict) else "",
)
def test_invalid_values_raise(model, values, mention):
    with pytest.raises(sb.ModelError, match=mention):
        print(model.given(values).posterior)


def test_an_update_is_ready_for_more_data():
    updated = BINOMIAL.update(y=3, n=10)
    assert updated.prior.params == (alpha + 3, beta + 7)
    assert updated.posterior.params == (alpha + 3 + y, beta + 7 + n - y)
    assert POISSON.update({"sum(y)": 5}, n=3).update(y=[3]).prior.params == (a + 8, b + 4)


@pytest.mark.parametrize(
    "text",
    [
        "theta ~ Cauchy(0, 1); y[i] ~ N(theta, 1)",
        "theta ~ Discrete({1: 1/2, 2: 1/2}); y[i] ~ Poisson(theta)",
        "theta ~ 0.3*Gamma(2, 1) + 0.7*Gamma(9, 1); y[i] ~ Poisson(theta)",
        "theta ~ Gamma(2, 1), theta < 3; y[i] ~ Exponential(theta)",
        "theta ~ Jeffreys(); y[i] ~ Poisson(theta)",
        "theta ~ Pareto(2, 1); y[i] ~ Uniform(0, theta)",
        "sigma^2 ~ InverseGamma(2, 1); y[i] ~ N(0, sigma^2)",
    ],
)
def test_updates_in_turn_are_one_update(text):
    model = sb.model(text)
    in_turn, at_once = (
        model.update(y=[3, 1]).update(y=[2]).prior,
        model.given(y=[3, 1, 2]).posterior,
    )
    assert float(in_turn.mean) == pytest.approx(float(at_once.mean), rel=1e-10)


def test_an_update_keeps_the_first_priors_domain():
    with pytest.raises(sb.ModelError, match="needs α > 0"):
        BINOMIAL.update(y=8, n=18).given(alpha=-1)


def test_a_second_stage_has_short_parameters():
    model = sb.model("theta ~ N(m, w); y[i] ~ N(theta, v)").update(y=[1, 2]).given(y=[3])
    m, v, w = sympy.symbols("m v w")
    assert model.posterior.params[0] == (m * v + 6 * w) / (v + 3 * w)


def test_an_update_needs_data():
    with pytest.raises(sb.ModelError, match="give a value to n"):
        BINOMIAL.update(y=3)


def test_a_file_is_read_with_a_byte_order_mark_and_windows_line_ends(tmp_path):
    path = tmp_path / "coin.bayes"
    path.write_bytes("\ufeffθ ~ Beta(1, 1)  # flat\r\n\r\ny ~ Bin(4, θ)\r\ny = 1\r\n".encode())
    assert sb.model(path).posterior.params == (2, 4)


@pytest.mark.parametrize("source", ["", "# a comment", "x = 3", 3, b"x", Path(), "coin.bayes"])
def test_what_is_no_model_is_refused(source):
    with pytest.raises(sb.ModelError):
        sb.model(source)


@pytest.mark.parametrize("question", ["", None, "E(theta); E(y)"])
def test_what_is_no_question_is_refused(question):
    with pytest.raises(sb.ModelError):
        BINOMIAL.ask(question)


@pytest.mark.parametrize("level", [95, -0.1, float("nan"), "a", None, [0.1, 0.9]], ids=repr)
def test_what_is_no_probability_is_refused(level):
    with pytest.raises(sb.ModelError):
        BINOMIAL.posterior.quantile(level)


def test_an_odd_power_has_a_plain_density_and_steps():
    model = sb.model("x ~ StudentT(2, 1, 3)")
    cube = model.ask("x^3")
    assert not cube.density.has(sympy.Derivative)
    assert cube.numeric().cdf(8) == pytest.approx(0.6147078669352809)  # scipy.stats.t, at 2
    assert "change of variable" in model.derive("x^3").latex()


def test_gamma_functions_cancel_before_a_predictive_is_integrated():
    model = sb.model("theta ~ Gamma(2, 3); y ~ Beta(theta, 1)")
    density = model.ask("y").density
    assert not density.has(sympy.Symbol("theta"))
    assert float(density.subs("y", 0.5)) == pytest.approx(36 / (3 + np.log(2)) ** 3)


@pytest.mark.parametrize(
    ("prior", "question", "expected"),
    [
        ("p(mu, tau) propto 1/tau, tau > 0", "mu | y", "t(n − 1, ȳ, √((Σᵢ (yᵢ − ȳ)²)/(n(n − 1))))"),
        ("mu, tau ~ NormalGamma(m, k, a, b)", "tau | y", "(ȳ − m)²/(2(k + n))"),
    ],
)
def test_a_normal_sample_gets_the_textbook_form(prior, question, expected):
    model = sb.model(f"{prior}; y[i] ~ N(mu, precision=tau)")
    assert expected in unicodedata.normalize("NFC", repr(model.ask(question)))


def test_an_update_takes_the_data_of_the_model_first():
    model = sb.model("theta ~ Beta(1, 1); y ~ Binomial(n, theta); n = 10; y = 3")
    assert model.update(y=5, n=8).prior.params == (9, 11)
    assert model.update(y=3, n=20).prior.params == (7, 25)
    with pytest.raises(sb.ModelError, match="already"):
        model.update(y=3, n=10)
    vector = sb.model("p ~ Dirichlet([1, 1]); y ~ Multinomial(n, p); y = [1, 2]")
    assert list(vector.update(y=[3, 0]).prior.params[0]) == [5, 3]


def test_a_hierarchy_is_updated_by_its_hyperparameter():
    model = sb.model("mu ~ N(0, 1); theta[i] ~ N(mu, 1); y[i] ~ N(theta[i], 1)")
    assert model.update(y=[1, 2]).given(y=[3]).ask("mu | y").params == (
        sympy.Rational(6, 5),
        sympy.Rational(2, 5),
    )


def test_a_point_null_is_a_model_to_compare():
    models = ["theta ~ Beta(1, 1); y ~ Binomial(10, theta); y = 7", "y ~ Binomial(10, 1/2); y = 7"]
    assert float(sb.compare(models).result["M2"]) == pytest.approx(1 / (1 + 1024 / 120 / 11))
