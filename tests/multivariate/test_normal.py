"""The multivariate Normal, with its mean, its covariance or both unknown."""

import numpy as np
import pytest
import sympy
from scipy import integrate, stats

import symbayes as sb
from tests.multivariate.oracles import array, conditioned, definite

MEAN = sb.model("mu ~ MvNormal(mu_0, Sigma_0); y[i] ~ MvNormal(mu, Sigma)")
COVARIANCE = "Sigma ~ InverseWishart(nu, Psi); mu ~ MvNormal(m, Sigma/k); y[i] ~ N(mu, Sigma)"
PRECISION = """
Lambda ~ Wishart(nu, inv(Psi)); mu ~ MvNormal(m, precision=k*Lambda)
y[i] ~ MvNormal(mu, precision=Lambda)
"""
Y = np.array([[1, 2], [3, 0], [2, 2], [0, 1.5]])
PRIOR = {"nu": 4.5, "Psi": [[2, 0.5], [0.5, 1]], "m": [1, -1], "k": 0.5}


@pytest.mark.parametrize(("seed", "size", "rows"), [(0, 2, 1), (1, 3, 5), (2, 5, 3), (3, 2, 250)])
def test_mean_agrees_with_the_joint_normal(seed, size, rows):
    rng = np.random.default_rng(seed)
    mu_0, y = rng.normal(size=size), rng.normal(size=(rows, size))
    Sigma_0, Sigma = definite(rng, size), definite(rng, size)
    design, noise = np.tile(np.eye(size), (rows, 1)), np.kron(np.eye(rows), Sigma)
    mean, covariance, evidence = conditioned(mu_0, Sigma_0, design, noise, y.ravel())
    model = MEAN.given(mu_0=mu_0, Sigma_0=Sigma_0, Sigma=Sigma, y=y)
    assert array(model.posterior.mean) == pytest.approx(mean)
    assert array(model.posterior.covariance) == pytest.approx(covariance)
    assert array(model.predictive.params[1]) == pytest.approx(covariance + Sigma)
    assert float(model.ask("log(p(y))")) == pytest.approx(evidence)
    contrast = np.r_[1, -2, np.zeros(size - 2)]
    oracle = stats.norm(contrast @ mean, np.sqrt(contrast @ covariance @ contrast))
    assert float(model.ask("P(mu[1] > 2*mu[2] | y)")) == pytest.approx(oracle.sf(0))
    assert float(model.ask("Cov(mu[1], mu[2] | y)")) == pytest.approx(covariance[0, 1])
    function = sb.lambdify(MEAN.posterior.mean)
    symbolic = function(mu_0=mu_0, Sigma_0=Sigma_0, Sigma=Sigma, y_bar=y.mean(axis=0), n=rows)
    assert symbolic == pytest.approx(mean)


def test_symbolic_matrices_are_sympys_own():
    d, n = sympy.symbols("d n")
    Sigma_0, Sigma = (sympy.MatrixSymbol(name, d, d) for name in ("Sigma_0", "Sigma"))
    assert MEAN.posterior.covariance.doit() == (Sigma_0.I + n * Sigma.I).I.doit()


def test_entries_may_hold_symbols():
    model = MEAN.given(mu_0=[0, 0], Sigma_0=np.eye(2), Sigma="[[1, rho], [rho, 1]]", y=Y)
    numeric = model.given(rho=0.3).posterior.mean
    assert array(model.posterior.mean.subs("rho", 0.3)) == pytest.approx(array(numeric))


def test_an_orthant():
    model = sb.model("x ~ MvNormal([0, 0], [[1, 0.6], [0.6, 1]])")
    expected = 1 / 4 + np.arcsin(0.6) / (2 * np.pi)
    assert float(model.ask("P(x[1] > 0, x[2] > 0)")) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_both_unknown_satisfies_bayes_theorem(seed):
    """Prior times likelihood is evidence times posterior, wherever it is evaluated."""
    rng, model = np.random.default_rng(seed), sb.model(COVARIANCE, y=Y, **PRIOR)
    mu, Sigma = rng.normal(size=2), definite(rng, 2)
    joint = stats.invwishart(4.5, PRIOR["Psi"]).logpdf(Sigma)
    joint += stats.multivariate_normal(PRIOR["m"], Sigma / 0.5).logpdf(mu)
    joint += stats.multivariate_normal(mu, Sigma).logpdf(Y).sum()
    expected = joint - float(model.ask("log(p(y))"))
    assert model.posterior.name == "NormalInverseWishart"
    assert model.posterior.numeric().logpdf(mu, Sigma) == pytest.approx(expected)
    assert float(model.given(mu=mu, Sigma=Sigma).ask("log(p(mu, Sigma | y))")) == pytest.approx(
        expected
    )
    given_mu = model.given(mu=mu).ask("Sigma | mu, y").numeric().logpdf(Sigma)
    assert model.ask("mu | y").numeric().logpdf(mu) + given_mu == pytest.approx(expected)


def test_the_predictive_is_a_ratio_of_evidences():
    model = sb.model(COVARIANCE, **PRIOR)
    whole, first = (float(model.given(y=y).evidence) for y in (Y, Y[:3]))
    law = model.given(y=Y[:3]).predictive
    df, location, scale = law.params
    assert law.numeric().pdf(Y[3]) == pytest.approx(whole / first)
    assert stats.multivariate_t(array(location), array(scale), float(df)).pdf(
        Y[3]
    ) == pytest.approx(whole / first)


def test_a_precision_gives_what_its_covariance_does():
    first, second = (sb.model(text, y=Y, **PRIOR) for text in (COVARIANCE, PRECISION))
    assert second.posterior.name == "NormalWishart"
    assert (first.ask("mu | y"), first.predictive) == (second.ask("mu | y"), second.predictive)
    assert first.ask("Sigma | y") == second.ask("inv(Lambda) | y")
    assert float(first.evidence) == pytest.approx(float(second.evidence))


def test_a_joint_prior_may_be_named():
    named = sb.model(
        "mu, Sigma ~ NormalInverseWishart(m, k, nu, Psi); y[i] ~ N(mu, Sigma)", **PRIOR
    )
    staged = named.update(y=Y[:1]).update(y=Y[1:])
    assert staged.prior.params == sb.model(COVARIANCE, y=Y, **PRIOR).posterior.params


def test_statistics_stand_for_the_data():
    stated = {"mean(y)": Y.mean(axis=0), "n": 4}
    model = sb.model(COVARIANCE, **PRIOR)
    summarised = model.given(stated | {"var(y)": np.cov(Y.T)})
    assert float(summarised.evidence) == pytest.approx(float(model.given(y=Y).evidence))
    with pytest.raises(sb.UndecidedError, match="do not settle"):
        _ = model.given(stated).evidence


@pytest.mark.parametrize("name", ["Wishart", "InverseWishart"])
def test_matrix_moments_agree_with_scipy(name):
    scale = definite(np.random.default_rng(5), 3)
    law = getattr(sb, name)(9.5, scale)
    oracle = (stats.wishart if name == "Wishart" else stats.invwishart)(9.5, scale)
    for own, expected in (
        (law.mean, oracle.mean()),
        (law.variance, oracle.var()),
        (law.mode, oracle.mode()),
    ):
        assert array(own) == pytest.approx(expected)
    entry = sb.model(S=law).ask("S[2, 2]")
    assert (float(entry.mean), float(entry.variance)) == pytest.approx(
        (oracle.mean()[1, 1], oracle.var()[1, 1])
    )
    assert law.numeric().rvs(4000, 1).mean(axis=0) == pytest.approx(
        oracle.mean(), abs=0.1 * oracle.mean().max()
    )
    assert law.numeric().pdf(-scale) == 0


def test_a_moment_that_does_not_exist_is_refused():
    with pytest.raises(sb.ImproperError, match="does not exist"):
        _ = sb.InverseWishart(2.5, np.eye(2)).mean


def test_the_reference_prior():
    model = sb.model("p(mu, Sigma) propto |Sigma|^(-(d + 1)/2); y[i] ~ MvNormal(mu, Sigma)")
    df, location, scale = model.given(y=Y).ask("mu | y").params
    assert (df, *array(location)) == (2, *Y.mean(axis=0))
    assert array(scale) == pytest.approx(3 * np.cov(Y.T) / (4 * 2))
    assert model.given(y=Y[:2]).conjugacy.kind == "improper"
    with pytest.raises(sb.ImproperError):
        _ = model.given(y=Y).evidence


def test_a_hierarchy_of_means():
    model = sb.model("mu ~ N([1, 0], A); theta ~ N(mu, B); y ~ N(theta, C); y = [2, 3]")
    A, B, C = (definite(np.random.default_rng(seed), 2) for seed in range(3))
    model = model.given(A=A, B=B, C=C)
    mean, covariance, evidence = conditioned(np.r_[1, 0], A + B, np.eye(2), C, np.r_[2, 3])
    assert array(model.ask("E(theta | y)")) == pytest.approx(mean)
    assert array(model.predictive.covariance) == pytest.approx(covariance + C)
    assert float(model.ask("log(p(y))")) == pytest.approx(evidence)


def test_an_unknown_correlation_is_integrated_numerically():
    model = sb.model("rho ~ Uniform(-1, 1); y[i] ~ MvNormal(0, [[1, rho], [rho, 1]])", y=Y)
    likelihood = lambda r: stats.multivariate_normal([0, 0], [[1, r], [r, 1]]).pdf(Y).prod()  # noqa: E731
    moments = [
        integrate.quad(lambda r, k=k: r**k * likelihood(r), -0.999, 0.999, epsabs=0)[0]
        for k in (0, 1)
    ]
    assert float(model.ask("E(rho | y)")) == pytest.approx(moments[1] / moments[0])


def test_without_a_closed_form_the_conditionals_are_named():
    model = sb.model("mu ~ N(0, 9*I); Sigma ~ InverseWishart(4, I); y[i] ~ N(mu, Sigma)", y=Y)
    with pytest.raises(sb.UndecidedError, match=r"mu \| Sigma, y; Sigma \| mu, y"):
        model.ask("mu | y")
    df, scale = model.ask("Sigma | mu = [1, 1], y").params
    assert (df, array(scale)) == (8, pytest.approx(np.eye(2) + (Y - 1).T @ (Y - 1)))


def test_the_mean_by_its_name_is_not_passed_over():
    model = sb.model("mu ~ MvNormal([0, 0], I); y[i] ~ MvNormal(mu, I); n = 4; ybar = [3, 2]")
    with pytest.raises(sb.ModelError, match="ybar is a statistic of y"):
        model.ask("E(mu | ybar)")
