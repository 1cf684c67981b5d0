"""Models built from Python objects answer as the same models do as text."""

import pytest
import sympy
from sympy import Interval, S, exp, factorial, oo

import symbayes as sb

theta, y, n = sympy.symbols("theta y n")


@pytest.mark.parametrize(
    ("prior", "likelihood", "text"),
    [
        (sb.Beta(2, 3), sb.Binomial(n, theta), "theta ~ Beta(2, 3); y ~ Binomial(n, theta)"),
        (
            sb.Normal(0, var=4),
            sb.Normal(theta, sd=2).iid(3),
            "theta ~ N(0, 4); y[i] ~ N(theta, 4), i = 1..3",
        ),
        (
            0.3 * sb.Beta(1, 2) + 0.7 * sb.Beta(2, 1),
            sb.Bernoulli(theta),
            "theta ~ 0.3*Beta(1, 2) + 0.7*Beta(2, 1); y ~ Bernoulli(theta)",
        ),
        (
            sb.Gamma(2, 1).where(theta < 3),
            sb.Density(theta * exp(-theta * y), y > 0),
            "theta ~ Gamma(2, 1), theta < 3; y ~ Exponential(theta)",
        ),
        (
            sb.Density(1 / theta, Interval(0, oo), normalised=False),
            sb.Density(theta**y * exp(-theta) / factorial(y), S.Naturals0),
            "p(theta) propto 1/theta, theta > 0; y ~ Poisson(theta)",
        ),
        (
            sb.Discrete({0.5: 0.5, 1: 0.5}),
            sb.Bernoulli(theta / 2),
            "theta ~ Discrete({0.5: 0.5, 1: 0.5}); y ~ Bernoulli(theta/2)",
        ),
        (sb.Jeffreys(), sb.Poisson(theta), "theta ~ Jeffreys(); y ~ Poisson(theta)"),
    ],
    ids=range(7),
)
def test_objects_mean_what_the_text_does(prior, likelihood, text):
    assert sb.model(theta=prior, y=likelihood).posterior == sb.model(text).posterior


def test_answers_are_in_the_users_own_symbols():
    a, b = sympy.symbols("a b", positive=True)
    model = sb.model({theta: sb.Beta(a, b), y: sb.Binomial(n, theta)})
    assert model.posterior.mean == (a + y) / (a + b + n)


def test_two_symbols_of_one_name_are_refused():
    with pytest.raises(sb.ModelError, match="both named a"):
        sb.model(x=sb.Beta(sympy.Symbol("a", positive=True), sympy.Symbol("a", real=True)))


def test_a_posterior_can_be_the_prior_of_another_model():
    earlier = sb.model("theta ~ Beta(1, 1); y ~ Binomial(4, theta); y = 1").posterior
    assert sb.model(theta=earlier, z=sb.Bernoulli(theta)).given(z=1).posterior.params == (3, 4)


def test_a_law_answers_on_its_own():
    x = sympy.Symbol("x")
    assert sb.Beta(2, 3).mean == sympy.Rational(2, 5)
    assert sb.Beta(2, 3).numeric().cdf(0.5) == pytest.approx(11 / 16)
    assert sb.Normal(x, var=1).mean == x
    assert sum(0.5 * law for law in (sb.Beta(1, 3), sb.Beta(3, 1))).mean == S.Half


def test_equal_laws_are_equal():
    assert sb.Beta(2, 3) == sb.Beta(2, 3) == sb.model("theta ~ Beta(2, 3)").prior
    assert sb.Beta(2, 3) != sb.Beta(3, 2)


@pytest.mark.parametrize(("name", "arguments"), [("Beta", (-1, 3)), ("Normal", (0, 4))])
def test_invalid_or_ambiguous_parameters_raise(name, arguments):
    with pytest.raises(sb.ModelError):
        print(getattr(sb, name)(*arguments).mean)


def test_a_support_that_sympy_has_already_decided_is_the_symbols_own():
    rate, wait = sympy.symbols("rate wait", positive=True)
    density = sb.Density(rate * exp(-rate * wait), wait > 0)
    assert sb.model({rate: sb.Gamma(2, 1), wait: density}).posterior.params == (3, wait + 1)


def test_a_range_keeps_what_the_symbol_assumes():
    x = sympy.Symbol("x", positive=True)
    k = sympy.Symbol("k", integer=True, nonnegative=True)
    assert sb.model({x: sb.Cauchy(0, 1).where(x > 0)}).ask("P(x < 1)").evalf() == pytest.approx(0.5)
    assert sb.model({k: sb.Density(sympy.S.Half**k, k >= 0, normalised=False)}).ask("E(k)") == 1
    with pytest.raises(sb.ModelError, match="range already"):
        sb.Gamma(2, 1).where(x < 3).where(x > 1)


@pytest.mark.parametrize("values", [{"z": 2}, {"y[1]": 3}])
def test_a_value_does_not_wipe_out_a_definition_or_a_list(values):
    model = sb.model("theta ~ N(0, 1); y[i] ~ N(theta, 1); y = [1, 2]; z = 2*theta")
    with pytest.raises(sb.ModelError):
        model.given(values)


def test_a_symbol_that_the_model_lacks_takes_no_value():
    with pytest.raises(sb.ModelError, match="no symbol aa"):
        sb.model("theta ~ Beta(a, 1)").given({sympy.Symbol("aa"): 9})
