"""Models and documents of any size for `features.py`, each with an answer from NumPy or SciPy."""

import json
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special, stats

MEAN = "E(theta | y)"
EXERCISE = r"""
\section*{Exercise NUMBER}
Let $y_1, \dots, y_n \mid \theta \sim \text{Geometric}(\theta)$, $\theta \sim \text{Beta}(A, 3)$.
\begin{align*}
p(\theta \mid y) &\propto \prod_{i=1}^n \theta (1-\theta)^{y_i} \cdot \theta^{A-1} (1-\theta)^2 \\
&= \theta^{n + A - 1} (1-\theta)^{\sum_i y_i + 2}
\end{align*}
So $\theta \mid y \sim \text{Beta}(n + A, \sum_i y_i + 3)$, and
$E(\theta \mid y) = \frac{n + A}{n + A + \sum_i y_i + 4}$.
"""


class Job(NamedTuple):
    """A model or a document, what is asked of it, and what the output must show."""

    text: str
    questions: list[str]
    expected: float | str
    files: dict[str, str] = {}  # noqa: RUF012


def rng() -> np.random.Generator:
    return np.random.default_rng(7)


def mean_on(grid: np.ndarray, log_weights: np.ndarray) -> float:
    return float((grid * special.softmax(log_weights)).sum())


def waiting_times(n: int) -> Job:
    y = rng().rayleigh(0.5, n).round(3) + 0.125
    density = "p(y[i] | theta) = 2 theta y[i] exp(-theta y[i]^2), y[i] > 0"
    text = f"theta ~ Gamma(3, 2); {density}; y = {y.round(3).tolist()}"
    return Job(text, [MEAN], (3 + n) / (2 + y @ y))


def robust_location(n: int) -> Job:
    y, grid = (rng().standard_t(4, n) + 1.5).round(2), np.linspace(0, 3, 2001)
    logs = stats.t.logpdf(y[:, None] - grid, 4).sum(0) - grid**2 / 50
    text = f"theta ~ N(0, 25); y[i] ~ StudentT(4, theta, 1); y = {y.tolist()}"
    return Job(text, [MEAN], mean_on(grid, logs))


def logistic_slope(n: int) -> Job:
    x, grid = np.linspace(-2, 2, n).round(3), np.linspace(-3, 7, 2001)
    y = (rng().random(n) < special.expit(x)).astype(int)
    logs = special.log_expit(np.outer((2 * y - 1) * x, grid)).sum(0) - grid**2 / 8
    text = f"theta ~ N(0, 4); y[i] ~ Bernoulli(expit(theta*x[i])); x = {x.tolist()}"
    return Job(f"{text}; y = {y.tolist()}", [MEAN], mean_on(grid, logs))


def truncated_counts(n: int) -> Job:
    y = n * 2 // 7
    mean = stats.beta(2.5 + y, 4 + n - y).expect(lb=0.28, ub=0.45, conditional=True)
    return Job(
        f"theta ~ Beta(2.5, 4), theta > 0.28; y ~ Binomial({n}, theta); y = {y}", [MEAN], mean
    )


def predicted_counts(n: int) -> Job:
    y = n * 2 // 7
    text = f"theta ~ Beta(0.5, 0.5); y ~ Binomial({n}, theta); y = {y}"
    tail = stats.betabinom.sf(y + 9, n, y + 0.5, n - y + 0.5)
    return Job(text, [f"P(y_new > {y + 9} | y)"], tail)


def mixture(k: int) -> Job:
    a = np.arange(1, k + 1)
    prior = " + ".join(f"(1/{k})*Gamma({shape}, 2)" for shape in a)
    logs = special.gammaln(a + 11) - special.gammaln(a) + a * np.log(2 / 6)
    text = f"theta ~ {prior}; y[i] ~ Poisson(theta); y = [3, 1, 5, 2]"
    return Job(text, [MEAN], mean_on((a + 11) / 6, logs))


def table(k: int) -> Job:
    points, weights = np.arange(1, k + 1) / (k + 1), np.arange(1, k + 1)
    entries = ", ".join(f"{j}/{k + 1}: {j}/{weights.sum()}" for j in weights)
    logs = np.log(weights) + stats.nbinom.logpmf(9, 4, points)
    text = f"theta ~ Discrete({{{entries}}}); y ~ NegativeBinomial(4, theta); y = 9"
    return Job(text, [MEAN], mean_on(points, logs))


def mean_and_variance(n: int) -> Job:
    y = rng().normal(3, 2, n).round(2)
    text = "sigma^2 ~ InverseGamma(3, 5); theta ~ N(1, sigma^2/2); y[i] ~ N(theta, sigma^2)"
    return Job(f"{text}; y = {y.tolist()}", [MEAN], (2 + y.sum()) / (2 + n))


def shape_and_rate(n: int) -> Job:
    y, a = (rng().gamma(3, 0.5, n) + 0.01).round(2), np.linspace(0.01, 15, 4001)
    logs = (a - 1) * np.log(y).sum() - n * special.gammaln(a) - a / 2
    logs += special.gammaln(n * a + 2) - (n * a + 2) * np.log(1 + y.sum())
    text = "theta ~ Exponential(0.5); b ~ Gamma(2, 1); y[i] ~ Gamma(theta, b)"
    return Job(f"{text}; y = {y.tolist()}", [MEAN], mean_on(a, logs))


def groups(k: int) -> Job:
    lines = (f"r_{j} ~ Gamma(2, 3); y_{j} ~ Poisson(4*r_{j}); y_{j} = {j}" for j in range(1, k + 1))
    return Job("\n".join(lines), [f"E(r_{k} | data)"], (2 + k) / 7)


def categories(k: int) -> Job:
    y = rng().integers(5, 60, k)
    text = f"theta ~ Dirichlet({[2] * k}); y ~ Multinomial(n, theta); y = {y.tolist()}"
    return Job(text, ["E(theta[2] | y)"], (y[1] + 2) / (y + 2).sum())


def regression(n: int, k: int) -> Job:
    X = rng().normal(size=(n, k)).round(2)
    y = (X.sum(1) + np.sin(np.arange(n))).round(2)
    text = "sigma^2 ~ InverseGamma(2, 1); beta ~ MvNormal(0, 4*sigma^2*I)"
    text += f"; y ~ MvNormal(X*beta, sigma^2*I); X = {X.tolist()}; y = {y.tolist()}"
    return Job(text, ["E(beta[2] | y)"], np.linalg.solve(X.T @ X + np.eye(k) / 4, X.T @ y)[1])


def covariance(d: int) -> Job:
    y = rng().normal(size=(40, d)).round(2)
    text = f"Sigma ~ InverseWishart({d + 2}, I_{d}); y[i] ~ MvNormal(0, Sigma); y = {y.tolist()}"
    return Job(text, ["E(Sigma[1, 1] | y)"], (1 + y[:, 0] @ y[:, 0]) / 41)


def questions(k: int) -> Job:
    asked = [f"P(theta < {1 + j / k:.3f} | y)" for j in range(k)]
    text = "theta ~ InverseGamma(4, 3); y[i] ~ Exponential(1/theta); y = [0.5, 2.25, 1.5]"
    return Job(text, asked, stats.invgamma.cdf(1, 7, scale=7.25))


def stages(k: int) -> Job:
    batches = [f"t = {1 + j % 3}; y = {j % 5}" for j in range(k)]
    rate = (2 + sum(j % 5 for j in range(k))) / (4 + sum(1 + j % 3 for j in range(k)))
    page = f"#> updates = {json.dumps(batches)}\n#> ask = ['E(theta)']\n"
    return Job(page + "theta ~ Gamma(2, 4); y ~ Poisson(t*theta)", batches, rate)


def data_rows(n: int) -> Job:
    x, y = rng().integers(10, 99, n) / 10, rng().normal(5, 2, n).round(2)
    lines = (f"p{j % 97};{a};{b}".replace(".", ",") for j, a, b in zip(range(n), x, y, strict=True))
    files = {"data.csv": "\n".join(["patient;x;y", *lines])}
    text = "theta ~ N(0, 100); y[i] ~ N(theta*x[i], 4)"
    return Job(text, [MEAN], x @ y / (x @ x + 0.04), files)


def exercise(number: int) -> str:
    """It has one slip, in its last step."""
    return EXERCISE.replace("NUMBER", str(number)).replace("A", str(number + 2))


def exercises(k: int) -> Job:
    return Job("".join(map(exercise, range(k))), [], f"{3 * k} right, {k} wrong")


def submissions(k: int) -> Job:
    return Job("", [], f"{k} wrong", {f"class/{j}.tex": exercise(j) for j in range(k)})


SUBJECTS: dict[str, tuple[Callable[[int], Job], int, str]] = {
    "sample": (waiting_times, 100, "observations, typed density"),
    "robust": (robust_location, 50, "observations, no closed form"),
    "logistic": (logistic_slope, 50, "covariates, no closed form"),
    "truncated": (truncated_counts, 1000, "trials, truncated prior"),
    "predicted": (predicted_counts, 500, "trials, predictive tail"),
    "mixture": (mixture, 5, "mixture components"),
    "table": (table, 20, "points in a table"),
    "normal": (mean_and_variance, 100, "observations, two unknowns"),
    "gamma": (shape_and_rate, 30, "observations, two unknowns, no closed form"),
    "groups": (groups, 3, "groups"),
    "categories": (categories, 5, "categories"),
    "rows": (partial(regression, k=3), 100, "rows of a regression"),
    "coefficients": (partial(regression, 60), 3, "coefficients"),
    "covariance": (covariance, 2, "rows of a covariance"),
    "questions": (questions, 5, "questions"),
    "stages": (stages, 5, "stages"),
    "file": (data_rows, 10**5, "rows in a file"),
    "exercises": (exercises, 4, "exercises"),
    "submissions": (submissions, 10, "submissions"),
}
"""How to make a job of any size, the usual size, and what it counts."""
