"""Exported functions of vectors and matrices, against SciPy, textbook formulas and the engine."""

import numpy as np
import pytest
from scipy import special, stats

import symbayes as sb
from symbayes.export.code import functions
from symbayes.export.macros import macros

COUNTS = "theta ~ Dirichlet(alpha); y ~ Multinomial(n, theta)"
LABELS = "theta ~ Dirichlet(alpha); y[i] ~ Categorical(theta)"
ROWS_OF_COUNTS = "theta ~ Dirichlet(alpha); y[i] ~ Multinomial(m, theta)"
THREE = "theta ~ Dirichlet([1, 2, 3]); y[i] ~ Categorical(theta)"
MEAN = "mu ~ MvNormal(mu_0, Sigma_0); y[i] ~ MvNormal(mu, Sigma)"
BOTH = """Sigma ~ InverseWishart(nu_0, Psi_0); mu ~ MvNormal(mu_0, Sigma/kappa_0)
y[i] ~ MvNormal(mu, Sigma)"""
FLAT = "p(beta, sigma^2) propto 1/sigma^2; y ~ MvNormal(X*beta, sigma^2*I)"
CONJUGATE = """sigma^2 ~ InverseGamma(a, b); beta ~ MvNormal(m_0, sigma^2*V_0)
y ~ MvNormal(X*beta, sigma^2*I)"""

alpha, counts, theta = np.array([1, 2, 3.5]), np.array([727, 583, 137]), [0.5, 0.4, 0.1]
table = np.array([[1, 2, 2], [0, 4, 1]])
rows = np.array([[1, 2], [3, 0], [2, 2], [0.5, -1]])
A, B, m0 = np.array([[2, 0.5], [0.5, 1]]), np.array([[1, -0.2], [-0.2, 3]]), np.array([1, -1])
X, y = np.c_[np.ones(6), [1, 2, 3, 4, 6, 7]], np.array([2, 3, 7, 8, 11, 16])
fit, (squares,), *_ = np.linalg.lstsq(X, y)
V = np.linalg.inv(X.T @ X)
gap = rows.mean(0) - m0
Psi = A + 3 * np.cov(rows.T) + 8 / 6 * np.outer(gap, gap)
centre = (2 * m0 + rows.sum(0)) / 6
niw = {"nu_0": 4, "Psi_0": A, "mu_0": m0, "kappa_0": 2, "y": rows}
known = {"mu_0": m0, "Sigma_0": A, "Sigma": B, "y": rows}
nig = {"a": 2, "b": 3, "m_0": m0, "V_0": A, "X": X, "y": y}
slope = stats.t(4, fit[1], np.sqrt(squares / 4 * V[1, 1]))
stacked = np.kron(np.ones((4, 4)), A) + np.kron(np.eye(4), B)


def log_beta(a):
    return special.gammaln(a).sum() - special.gammaln(a.sum())


# The model, the question, the function, its arguments and its value.
CASES = [
    (COUNTS, "theta | y", "log_f", {"theta": theta, "alpha": alpha, "y": counts},
     stats.dirichlet(alpha + counts).logpdf(theta)),
    (COUNTS, "theta | y", "f", {"theta": [0.5, 0.4, 0.2], "alpha": alpha, "y": counts}, 0),
    (COUNTS, "Var(theta | y)", "f", {"alpha": alpha, "y": counts},
     stats.dirichlet(alpha + counts).cov()),
    (COUNTS, "p(y)", "log_f", {"alpha": alpha, "y": counts},
     stats.dirichlet_multinomial(alpha, 1447).logpmf(counts)),
    (COUNTS, "y_new | y", "f", {"y_new": [1, 1, 1], "alpha": alpha, "y": counts}, 0),
    (COUNTS, "y_new | y", "log_f", {"y_new": [700, 600, 147], "alpha": alpha, "y": counts},
     stats.dirichlet_multinomial(alpha + counts, 1447).logpmf([700, 600, 147])),
    (COUNTS, "theta[2] | y", "f", {"theta_2": [0.39, 0.4], "alpha": alpha, "y": counts},
     stats.beta(585, 868.5).pdf([0.39, 0.4])),
    (COUNTS.replace("alpha", "1"), "p(y)", "f", {"y": [3, 1, 1, 2]}, 1 / special.comb(10, 3)),
    (COUNTS.replace("alpha", "1/2"), "p(y)", "f", {"y": [3, 1, 2]},
     stats.dirichlet_multinomial([0.5] * 3, 6).pmf([3, 1, 2])),
    (LABELS, "E(theta | y)", "f", {"alpha": alpha, "y": [1, 3, 3]}, np.array([2, 2, 5.5]) / 9.5),
    (THREE, "sd(theta | y)", "f", {"y": [1, 3, 3]}, stats.dirichlet([2, 2, 5]).var() ** 0.5),
    (THREE, "y_new | y", "f", {"y_new": 3, "y": [1, 3, 3]}, 5 / 9),
    (ROWS_OF_COUNTS, "p(y)", "log_f", {"alpha": alpha, "y": table},
     np.log(30 * 5) + log_beta(alpha + table.sum(0)) - log_beta(alpha)),
    (MEAN, "p(y)", "log_f", known,
     stats.multivariate_normal(np.tile(m0, 4), stacked).logpdf(rows.ravel())),
    (MEAN, "Var(mu | y)", "f", {"Sigma_0": A, "Sigma": B, "n": 4},
     np.linalg.inv(np.linalg.inv(A) + 4 * np.linalg.inv(B))),
    (BOTH, "Sigma | y", "log_f", {"Sigma": B, **niw}, stats.invwishart(8, Psi).logpdf(B)),
    (BOTH, "Sigma | y", "f", {"Sigma": -B, **niw}, 0),
    (BOTH, "mu | y", "log_f", {"mu": [1, 0], **niw},
     stats.multivariate_t(centre, Psi / 42, 7).logpdf([1, 0])),
    (BOTH, "mu, Sigma | y", "log_f", {"mu": [1, 0], "Sigma": B, **niw},
     stats.invwishart(8, Psi).logpdf(B) + stats.multivariate_normal(centre, B / 6).logpdf([1, 0])),
    (BOTH, "E(Sigma | y)", "f", niw, Psi / 5),
    (FLAT, "E(beta | y)", "f", {"X": X, "y": y}, fit),
    (FLAT, "interval(beta[2] | y)", "f", {"X": X, "y": y}, slope.interval(0.95)),
    (FLAT, "P(beta[2] < 0 | y)", "f", {"X": X, "y": y}, slope.cdf(0)),
    (FLAT, "sigma^2 | y", "f", {"sigma2": [-1, 1, 2], "X": X, "y": y},
     stats.invgamma(2, scale=squares / 2).pdf([-1, 1, 2])),
    (FLAT, "E(beta | sigma^2, y)", "f", {"X": X, "y": y}, fit),
    (FLAT, "Var(beta | sigma^2, y)", "f", {"X": X, "sigma2": 3}, 3 * V),
    (FLAT, "y_new | y", "log_f", {"y_new": 9, "X_new": [1, 5], "X": X, "y": y},
     stats.t(4, fit @ [1, 5], np.sqrt(squares / 4 * (1 + V @ [1, 5] @ [1, 5]))).logpdf(9)),
    (f"{FLAT}; X = {X.tolist()}; y = {y.tolist()}", "beta | y", "log_f", {"beta": [0, 2]},
     stats.multivariate_t(fit, squares / 4 * V, 4).logpdf([0, 2])),
    (CONJUGATE, "p(y)", "log_f", nig,
     stats.multivariate_t(X @ m0, 1.5 * (np.eye(6) + X @ A @ X.T), 4).logpdf(y)),
]  # fmt: skip


def loaded(model, *questions):
    names = {}
    exec(functions(sb.model(model), questions), names)
    return names


def in_r(value):
    value = np.asarray(value, dtype=float)
    listed = f"c({', '.join(map(repr, value.ravel().tolist()))})"
    return f"matrix({listed}, {len(value)}, byrow = TRUE)" if value.ndim == 2 else listed


@pytest.mark.parametrize(("model", "question", "name", "arguments", "expected"), CASES)
def test_python(model, question, name, arguments, expected):
    found = loaded(model, f"f = {question}")[name](**arguments)
    assert np.shape(found) == np.shape(expected)
    np.testing.assert_allclose(found, expected, rtol=1e-9)


def test_r(rscript):
    script = []
    for model, question, name, arguments, _ in CASES:
        listed = ", ".join(f"{key} = {in_r(value)}" for key, value in arguments.items())
        script.append(functions(sb.model(model), [f"f = {question}"], "r"))
        script.append(f'cat(sprintf("%.17g", t({name}({listed}))), "\\n")')
    expected = np.concatenate([np.ravel(case[-1]) for case in CASES])
    np.testing.assert_allclose(rscript("\n".join(script)), expected, rtol=1e-9)


def test_the_standard_results_agree_with_the_engine():
    names, model = loaded(CONJUGATE), sb.model(CONJUGATE).given(nig)
    for name, question in (("beta_mean", "E(beta | y)"), ("beta_variance", "Var(beta | y)")):
        function = names[f"posterior_{name}"].__wrapped__
        needed = function.__code__.co_varnames[: function.__code__.co_argcount]
        found = function(*(nig[key] for key in needed))
        np.testing.assert_allclose(found, np.array(model.ask(question), float).squeeze())
    assert names["evidence"](**nig) == pytest.approx(float(model.ask("p(y)")), rel=1e-9, abs=0)


def test_a_large_offset_does_not_cancel():
    shifted = nig | {"y": y + 1e8, "m_0": m0 + np.array([1e8, 0])}
    function = loaded(CONJUGATE, "f = p(y)")["log_f"]
    assert function(**shifted) == pytest.approx(function(**nig), rel=1e-6)


def test_every_standard_result_is_written_in_both_languages(rscript):
    for model in (COUNTS, LABELS, MEAN, BOTH, FLAT):
        assert {"log_evidence", "log_predictive"} & loaded(model).keys()
    source = functions(sb.model(MEAN), language="r")
    assert rscript(f"{source}\ncat(posterior_mean(0, 1, 1, matrix(c(2, 4))))") == [2]


@pytest.mark.parametrize(
    ("model", "question", "arguments"),
    [
        (COUNTS, "E(theta | y)", {"alpha": [1, -1], "y": [1, 2]}),
        (COUNTS, "E(theta | y)", {"alpha": [1], "y": [1, 2]}),
        (COUNTS, "E(theta | y)", {"alpha": [1, 1], "y": [1, 2.5]}),
        (LABELS, "E(theta | y)", {"alpha": [1, 1], "y": [0, 1]}),
        (MEAN, "E(mu | y)", known | {"Sigma": [[1, 2], [2, 1]]}),
        (BOTH, "E(Sigma | y)", niw | {"kappa_0": -1}),
        (BOTH, "E(Sigma | y)", niw | {"nu_0": 0.5}),
        (CONJUGATE, "E(sigma^2 | y)", nig | {"b": -1}),
        (FLAT, "E(beta | y)", {"X": np.c_[X, 0.1 * X[:, 1] + 0.3], "y": y}),
    ],
)
def test_values_that_the_model_rules_out(model, question, arguments, rscript):
    with pytest.raises(ValueError, match="The model needs"):
        loaded(model, f"f = {question}")["f"](**arguments)
    listed = ", ".join(f"{key} = {in_r(value)}" for key, value in arguments.items())
    source = functions(sb.model(model), [f"f = {question}"], "r")
    assert rscript(f"{source}\ncat(tryCatch(f({listed}), error = function(e) -7))") == [-7]


def test_macros():
    text = macros(sb.model(f"{COUNTS}; alpha = [1, 1]; y = [1, 5]"), ["share = E(theta | y)"])
    assert all(part in text for part in (r"\newcommand{\share}", "0.25", "0.75", r"\shareFormula"))


def test_a_multiple_of_the_unknown_vector_may_be_the_mean():
    model = sb.model(
        "sigma^2 ~ InverseGamma(a, b); beta ~ MvNormal(m, sigma^2*V); "
        "y ~ MvNormal(2*beta, sigma^2*I)"
    )
    names = {}
    exec(functions(model), names)
    mean = names["posterior_beta_mean"](a=3, m=[0, 0], V=np.eye(2), y=[5, 10])
    assert mean == pytest.approx([2, 4])
