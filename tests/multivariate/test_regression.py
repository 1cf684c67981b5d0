"""Linear regression in matrix notation."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import integrate, stats

import symbayes as sb
from tests.multivariate.oracles import array, conditioned, definite

DATA = "y ~ MvNormal(X*beta, sigma^2*I)"
CONJUGATE = sb.model(f"sigma^2 ~ InverseGamma(a, b); beta ~ MvNormal(m_0, sigma^2*V_0); {DATA}")
REFERENCE = sb.model(f"p(beta, sigma^2) propto 1/sigma^2; {DATA}")


def made_up(rows, columns, seed=0):
    rng = np.random.default_rng(seed)
    X = np.column_stack([np.ones(rows), rng.normal(size=(rows, columns - 1))])
    return X, X @ np.arange(columns) + rng.normal(size=rows), rng


@pytest.mark.parametrize(("rows", "columns"), [(2, 3), (12, 1), (30, 4), (210, 3), (40, 35)])
def test_the_conjugate_prior(rows, columns):
    X, y, rng = made_up(rows, columns)
    m_0, V_0 = rng.normal(size=columns), definite(rng, columns)
    model = CONJUGATE.given(a=3, b=2, m_0=m_0, V_0=V_0, X=X, y=y)
    mean, V, _ = conditioned(m_0, V_0, X, np.eye(rows), y)
    spread, gap = np.eye(rows) + X @ V_0 @ X.T, y - X @ m_0
    found = model.posterior.params
    assert array(found[0]) == pytest.approx(mean)
    assert array(found[1]).reshape(V.shape) == pytest.approx(V)
    assert tuple(map(float, found[2:])) == pytest.approx(
        (3 + rows / 2, 2 + gap @ np.linalg.solve(spread, gap) / 2)
    )
    evidence = stats.multivariate_t(X @ m_0, 2 / 3 * spread, 6).logpdf(y)
    assert float(model.ask("log(p(y))")) == pytest.approx(evidence)


def test_predictions_are_ratios_of_evidences():
    X, y, _ = made_up(9, 2)
    model = CONJUGATE.given(a=3, b=2, m_0=0, V_0=np.eye(2))
    for seen in (7, 8):
        first = model.given(X=X[:seen], y=y[:seen])
        expected = float(model.given(X=X, y=y).evidence / first.evidence)
        law = first.given(X_new=X[seen:].squeeze()).predictive
        assert law.name == ("MvStudentT" if seen == 7 else "StudentT")
        assert law.numeric().pdf(y[seen:].squeeze()) == pytest.approx(expected)


@pytest.mark.parametrize("rows", [15, 2_000])
def test_the_reference_prior_gives_least_squares(rows):
    X, y, _ = made_up(rows, 2)
    model, fit = REFERENCE.given(X=X, y=y), stats.linregress(X[:, 1], y)
    law = model.ask("beta[2] | y")
    assert tuple(map(float, law.params)) == pytest.approx((rows - 2, fit.slope, fit.stderr))
    ends = stats.t(rows - 2, fit.intercept, fit.intercept_stderr).interval(0.9)
    assert tuple(map(float, model.ask("interval(beta[1] | y, 0.9)").args[:2])) == pytest.approx(
        ends
    )


def test_large_offsets_cost_no_digits():
    """The normal equations in floats lose every digit of this residual sum of squares."""
    x = 10**9 + np.arange(1000.0)
    y = 3 * x + np.random.default_rng(1).integers(-3, 4, 1000)
    u, v = ([Fraction(z) - Fraction(w.sum()) / 1000 for z in w] for w in (x, y))
    dot = lambda p, q: sum(i * j for i, j in zip(p, q, strict=True))  # noqa: E731
    residual = dot(v, v) - dot(u, v) ** 2 / dot(u, u)
    model = REFERENCE.given(X=np.column_stack([x**0, x]), y=y)
    assert float(model.ask("sigma^2 | y").params[1]) == pytest.approx(
        float(residual) / 2, rel=1e-12
    )


@pytest.mark.parametrize("rows", [6, 500])
def test_what_the_data_cannot_settle_is_improper(rows):
    X, y, _ = made_up(rows, 3)
    tied = np.column_stack([X, X[:, 1] * 0.3 + X[:, 2]])
    for design, response in ((tied, y), (X, X[:, 1] / 4), (X[:3], y[:3])):
        with pytest.raises(sb.ImproperError):
            REFERENCE.given(X=design, y=response).ask("beta | y")


@pytest.mark.parametrize("rows", [8, 210])
def test_known_unequal_variances(rows):
    X, y, rng = made_up(rows, 2)
    w = rng.uniform(1, 3, rows)
    model = sb.model("beta ~ N(0, 4*I); y ~ N(X*beta, diag(w))", X=X, y=y, w=w)
    mean, covariance, evidence = conditioned(np.zeros(2), 4 * np.eye(2), X, np.diag(w), y)
    assert array(model.posterior.mean) == pytest.approx(mean)
    assert array(model.posterior.covariance) == pytest.approx(covariance)
    assert float(model.ask("log(p(y))")) == pytest.approx(evidence)


def test_independent_priors_leave_one_numeric_integral():
    X, y = np.array([[1, 1], [1, 2], [1, 3], [1, 4]]), [2, 3, 7, 8]
    model = sb.model(f"beta ~ N(0, 100*I); sigma^2 ~ InverseGamma(1, 1); {DATA}", X=X, y=y)

    def joint(v):
        marginal = stats.multivariate_normal(np.zeros(4), 100 * X @ X.T + v * np.eye(4))
        return marginal.pdf(y) * stats.invgamma.pdf(v, 1)

    assert float(model.evidence) == pytest.approx(integrate.quad(joint, 1e-3, np.inf, epsabs=0)[0])


def test_zellners_prior_shrinks_least_squares():
    X, y, _ = made_up(20, 3)
    text = f"beta ~ N(0, g*sigma^2*inv(X'X)); p(sigma^2) propto 1/sigma^2; {DATA}"
    fit = np.linalg.lstsq(X, y, rcond=None)[0]
    assert array(sb.model(text, X=X, y=y, g=9).ask("E(beta | y)")) == pytest.approx(0.9 * fit)


@pytest.mark.parametrize(
    "text",
    [
        "beta, sigma^2 ~ NormalInverseGamma(0, 4*I, 2, 3); y ~ N(X beta, sigma^2 I)"
        "; X = columns(1, x)",
        "tau ~ Gamma(2, 3); beta ~ N(0, precision=tau*I/4); y ~ N(X*beta, I/tau); X = cbind(1, x)",
        "sigma^2 ~ IG(2, 3); beta ~ N([0, 0], 4*sigma^2*I_2); y[i] ~ N(z[i]^T*beta, sigma^2)"
        "; z = [[1, 1], [1, 2], [1, 4]]",
        "sigma^2 ~ ScaledInvChi2(4, 1.5); beta ~ MVN(0, sigma^2*V); V = diag(4, 4); mu = X*beta"
        "; y ~ MVN(mu, sigma^2*eye(3)); X = columns(1, x)",
    ],
)
def test_spellings_agree(text):
    expected = CONJUGATE.given(
        a=2, b=3, m_0=0, V_0=4 * np.eye(2), X=[[1, 1], [1, 2], [1, 4]], y=[2, 3, 7]
    )
    model = sb.model(f"{text}; x = [1, 2, 4]; y = [2, 3, 7]")
    assert model.ask("beta | y") == expected.ask("beta | y")
    assert float(model.evidence) == pytest.approx(float(expected.evidence))


def test_updating_in_stages_is_updating_at_once():
    X, y, _ = made_up(500, 3)
    staged = REFERENCE.update(X=X[:10], y=y[:10]).update(X=X[10:], y=y[10:]).prior.params
    for own, expected in zip(staged, REFERENCE.given(X=X, y=y).posterior.params, strict=True):
        assert np.array(own, dtype=float) == pytest.approx(
            np.array(expected, dtype=float), rel=1e-12
        )


def test_the_symbolic_answers_hold_for_numbers():
    X, y, rng = made_up(7, 2)
    values = {"a": 3, "b": 2, "m_0": [1, 0], "V_0": definite(rng, 2), "X": X, "y": y}
    for question in ("p(y)", "E(sigma^2 | y)", "Var(beta[2] | y)", "P(beta[1] > beta[2] | y)"):
        expected = float(CONJUGATE.given(values).ask(question))
        assert sb.lambdify(CONJUGATE.ask(question))(**values) == pytest.approx(expected)


def test_functions_of_several_coefficients():
    X, y, _ = made_up(12, 2)
    model = REFERENCE.given(X=X, y=y)
    mean, covariance = (array(model.ask(f"{name}(beta | y)")) for name in ("E", "Var"))
    assert float(model.ask("E(beta^T*beta | y)")) == pytest.approx(mean @ mean + covariance.trace())
    assert float(model.ask("E(beta | y)[2]")) == pytest.approx(mean[1])
    assert float(model.ask("Var(beta | y)[1, 2]")) == pytest.approx(covariance[0, 1])
    assert float(model.ask("E((X*beta)[3] | y)")) == pytest.approx(X[2] @ mean)
    assert array(model.ask("y - X*E(beta | y)")) == pytest.approx(y - X @ mean)


LINE = "y ~ MvNormal(X*beta, sigma^2*I); x = [1, 2, 3, 4, 5, 6, 7]; y = [2, 3, 7, 8, 9, 13, 13]"
SHORT = f"p(beta, sigma^2) propto 1/sigma^2; {LINE}"


def test_columns_that_are_formulas_in_lists():
    model = sb.model(f"{SHORT}; X = columns(1, log(x), x^2)")
    x, y = np.arange(1, 8), [2, 3, 7, 8, 9, 13, 13]
    fit = np.linalg.lstsq(np.column_stack([x**0, np.log(x), x**2]), y, rcond=None)[0]
    assert array(model.ask("E(beta | y)")) == pytest.approx(fit, rel=1e-11)
    with pytest.raises(sb.ModelError, match=r"In log\(x - 1\): Row 1"):
        sb.model(f"{SHORT}; X = columns(1, log(x - 1))")


def test_data_like_these_at_another_size():
    model = sb.model(f"{SHORT}; X = columns(1, x)")
    twice = model.given(x=[*range(1, 8)] * 2, y=[2, 3, 7, 8, 9, 13, 13] * 2)
    (scaled,) = model.at_sizes([14.0])[1]
    for question in ("beta[2] | y", "y_new[1] | y, X_new = [1, 9]"):
        assert scaled.ask(question).params == twice.ask(question).params


@pytest.mark.parametrize("question", ["E(beta[2]/sigma | y)", "beta[2] | y", "E(beta | y)"])
def test_steps_where_the_marginal_has_no_closed_form(question):
    priors = "sigma^2 ~ InverseGamma(2, 1); beta ~ MvNormal(0, 100*I)"
    steps = sb.model(f"{priors}; {LINE}; X = columns(1, x)").derive(question).text()
    assert steps.count("complete the square") == 1
    assert "predictive" not in steps


@pytest.mark.parametrize("column", ["x", "x - mean(x)"])
def test_a_new_value_of_a_column_gives_the_new_row(column):
    model = sb.model(f"{SHORT}; X = columns(1, {column})")
    line = np.polyfit(range(1, 8), [2, 3, 7, 8, 9, 13, 13], 1)
    assert float(model.ask("E(y_new | y, x_new = 9)")) == pytest.approx(np.polyval(line, 9))
    with pytest.raises(sb.ModelError, match="no use for z_new"):
        model.ask("E(y_new | y, z_new = 9)")
