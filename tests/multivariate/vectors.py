"""Random models of vectors, with questions that NumPy, SciPy and a sum over a variance answer.

python -m tests.multivariate.vectors COUNT [FIRST_SEED]
"""

from random import Random

import numpy as np
from scipy import special, stats

from tests.multivariate.oracles import conditioned, definite
from tests.seeded import Trial, main

_STEPS = np.linspace(-3.2, 3.2, 257)
LEVELS = special.expit(np.pi * np.sinh(_STEPS))
WEIGHTS = LEVELS * (1 - LEVELS) * np.pi * np.cosh(_STEPS) * (_STEPS[1] - _STEPS[0])
"""The tanh-sinh rule for a mean over quantiles."""


def typed(array) -> str:
    return str(np.round(array, 6).tolist())


def regression(random: Random, rng) -> Trial:
    """Given the variance all is Normal, and the variance is summed over on a fine grid."""
    size, count = random.choice([2, 2, 3]), random.choice([9, 12, 15])
    design, mean = rng.normal(size=(count, size)).round(1), rng.normal(size=size).round(1)
    y = (design @ mean + rng.normal(size=count)).round(1)
    spread, row, c = definite(rng, size), rng.normal(size=size).round(1), rng.integers(1, 4, size)
    w = rng.integers(1, 4, count) if random.random() < 0.3 else np.ones(count, int)
    noise = f"diag({typed(w)})" if w.max() > 1 else "I"
    kind = random.choice(["known", "conjugate", "precision", "Zellner", "other", "independent"])
    kind = "conjugate" if kind == "independent" and size > 2 else kind
    grid = np.array([1.5]) if kind == "known" else np.exp(np.arange(-7, 12, 0.1))
    head, v, log_prior = {
        "known": ("", "1.5", np.zeros(1)),
        "precision": ("tau ~ Gamma(3, 2)", "(1/tau)", stats.gamma.logpdf(1 / grid, 3, 0, 0.5)),
        "other": ("sigma^2 ~ Gamma(3, 2)", "sigma^2", stats.gamma.logpdf(grid, 3, 0, 0.5)),
    }.get(kind, ("sigma^2 ~ InverseGamma(3, 2)", "sigma^2", stats.invgamma.logpdf(grid, 3, 0, 2)))
    log_prior += 0 if kind == "known" else np.log(0.1 * grid ** (-1 if kind == "precision" else 1))
    is_scaled = kind not in ("known", "independent")
    matrix = "4*inv(X'X)" if kind == "Zellner" else typed(spread)
    spread = 4 * np.linalg.inv(design.T @ design) if kind == "Zellner" else spread
    model = (
        f"{head}\nbeta ~ MvNormal({typed(mean)}, {f'{v}*' * is_scaled}{matrix}); "
        f"y ~ MvNormal(X*beta, {v}*{noise}); X = {typed(design)}; y = {typed(y)}"
    ).strip()
    fits = (conditioned(mean, s**is_scaled * spread, design, s * np.diag(w), y) for s in grid)
    means, covariances, logs = map(np.array, zip(*fits, strict=True))
    weights, t = special.softmax(logs + log_prior), round(random.gauss(0, 1), 1)
    centre = weights @ means
    second = np.tensordot(weights, covariances + means[:, :, None] * means[:, None], 1)
    covariance, first = second - np.outer(centre, centre), np.eye(size)[0]

    def cdf(line, x, extra=0):
        return weights @ stats.norm.cdf(x, means @ line, (covariances @ line @ line + extra) ** 0.5)

    densities = stats.norm.pdf(t, means[:, 0], covariances[:, 0, 0] ** 0.5)
    questions = [
        ("E(beta[1] | y)", centre[0]),
        ("Cov(beta[1], beta[2] | y)", covariance[0, 1]),
        ("E(beta[1]*beta[2] | y)", second[0, 1]),
        (f"Var({typed(c)}^T*beta | y)", c @ covariance @ c),
        (f"P({typed(c)}^T*beta < {t} | y)", cdf(c, t)),
        ("P(beta[1] < beta[2] | y)", cdf(first - np.eye(size)[1], 0)),
        (f"p(beta[1] = {t} | y)", weights @ densities),
        ("quantile(beta[1] | y, 0.9)", 0.9, lambda x: cdf(first, x)),
        ("log(p(y))", special.logsumexp(logs + log_prior)),
        ("E(beta | y)", centre),
        ("Var(beta | y)", covariance),
    ]
    if kind != "known":
        questions += [
            (f"E({v} | y)", weights @ grid),
            (f"E(beta[1]/sqrt({v}) | y)", weights @ (means[:, 0] / grid**0.5)),
            (f"P(beta[1]/sqrt({v}) < {t} | y)", cdf(first, t * grid**0.5)),
        ]
    if w.max() == 1:
        given = f"y, X_new = {typed(row)}"
        questions += [
            (f"P(y_new < {t} | {given})", cdf(row, t, grid)),
            (f"Var(y_new | {given})", row @ covariance @ row + weights @ grid),
            (f"Cov(y_new, beta[1] | {given})", row @ covariance @ first),
            (f"P(y_new - beta[1] < {t} | {given})", cdf(row - first, t, grid)),
        ]
    return Trial(model.replace("\n", "; "), *random.choice(questions))


def normal_sample(random: Random, rng) -> Trial:
    """The textbook's posterior, which Bayes' theorem is seen to confirm at two points."""
    size, count, kappa = random.choice([2, 3]), random.choice([1, 3, 6]), random.choice([0.5, 2])
    mean, scale, df = rng.normal(size=size).round(1), definite(rng, size), size + 4
    y, point = rng.normal(size=(count, size)).round(1), rng.normal(size=size).round(1)
    is_precision = random.random() < 0.4
    name, sigma = ("Lambda", "inv(Lambda)") if is_precision else ("Sigma", "Sigma")
    family = f"Wishart({df}, inv(Psi))" if is_precision else f"InverseWishart({df}, Psi)"
    model = (
        f"{name} ~ {family}; mu ~ MvNormal({typed(mean)}, {sigma}/{kappa}); "
        f"y[i] ~ MvNormal(mu, {sigma}); Psi = {typed(scale)}; y = {typed(y)}"
    )
    k, nu = kappa + count, df + count
    m = (kappa * mean + y.sum(0)) / k
    psi = scale + y.T @ y + kappa * np.outer(mean, mean) - k * np.outer(m, m)

    def log_evidence(mu, s):
        normal, wishart = stats.multivariate_normal.logpdf, stats.invwishart.logpdf
        above = wishart(s, df, scale) + normal(mu, mean, s / kappa) + np.sum(normal(y, mu, s))
        return above - wishart(s, nu, psi) - normal(mu, m, s / k)

    assert np.isclose(log_evidence(point, scale), log_evidence(m, np.eye(size)))
    free, spread, t = nu - size + 1, stats.invwishart(nu, psi), round(random.gauss(0, 1), 1)
    future = stats.multivariate_t(m, psi * (k + 1) / (k * free), free)
    gap = stats.t(free, m[0] - m[1], ((psi[0, 0] + psi[1, 1] - 2 * psi[0, 1]) / (k * free)) ** 0.5)
    variances = stats.invgamma.ppf(LEVELS[20:-20], free / 2, 0, psi[0, 0] / 2)
    questions = [
        ("E(mu | y)", m),
        ("Var(mu | y)", spread.mean() / k),
        (f"E({sigma} | y)", spread.mean()),
        (f"E(inv({sigma}) | y)".replace("inv(inv(Lambda))", "Lambda"), nu * np.linalg.inv(psi)),
        ("Var(y_new | y)", spread.mean() * (1 + 1 / k)),
        (f"log(p(y_new = {typed(point)} | y))", future.logpdf(point)),
        ("log(p(y))", log_evidence(point, scale)),
        (f"P(mu[1] - mu[2] < {t} | y)", gap.cdf(t)),
        ("Cov(mu[1], mu[2] | y)", spread.mean()[0, 1] / k),
        ("Cov(y_new[1], mu[1] | y)", spread.mean()[0, 0] / k),
        (f"P(y_new[1] - mu[1] < {t} | y)", stats.t.cdf(t, free, 0, (psi[0, 0] / free) ** 0.5)),
    ]
    if not is_precision:
        above = stats.norm.sf(t * variances**0.5, m[0], (variances / k) ** 0.5)
        questions += [
            ("Var(Sigma[1, 2] | y)", spread.var()[0, 1]),
            (f"P(mu[1] > {t}*sqrt(Sigma[1, 1]) | y)", WEIGHTS[20:-20] @ above),
        ]
    return Trial(model, *random.choice(questions))


def categories(random: Random, rng) -> Trial:
    size = random.choice([3, 3, 4, 6])
    prior, labels = rng.choice([0.5, 1, 2, 5], size), rng.integers(0, size, random.choice([3, 20]))
    counts = np.bincount(labels, minlength=size)
    shapes, is_sample = prior + counts, random.random() < 0.4
    law, chances, whole = stats.dirichlet(shapes), shapes / shapes.sum(), shapes.sum()
    data = f"y[i] ~ Categorical(theta); y = {typed(labels + 1)}"
    data = data if is_sample else f"y ~ Multinomial({len(labels)}, theta); y = {typed(counts)}"
    evidence = stats.dirichlet.logpdf(chances, prior) + counts @ np.log(chances)
    evidence -= law.logpdf(chances)
    t, (one, two, three) = round(random.uniform(0.1, 0.6), 2), shapes[:3]
    questions = [
        ("E(theta | y)", law.mean()),
        ("Var(theta | y)", law.cov()),
        ("Cov(theta[1], theta[3] | y)", law.cov()[0, 2]),
        ("Var(theta[1] - 2*theta[2] | y)", [1, -2] @ law.cov()[:2, :2] @ [1, -2]),
        ("E(log(theta[1]/theta[2]) | y)", special.psi(one) - special.psi(two)),
        (f"P(theta[1] + theta[3] < {t} | y)", stats.beta.cdf(t, one + three, whole - one - three)),
        ("P(theta[1] > 2*theta[2] | y)", stats.beta.sf(2 / 3, one, two)),
        (
            "P(theta[1] > theta[2], theta[1] > theta[3] | y)",
            WEIGHTS @ stats.gamma.cdf(stats.gamma.ppf(LEVELS, one), [[two], [three]]).prod(0),
        ),
        (f"E(theta[2] | y, theta[1] = {t})", (1 - t) * two / (whole - one)),
        ("quantile(theta[2] | y, 0.3)", stats.beta.ppf(0.3, two, whole - two)),
    ]
    if is_sample:
        questions += [
            ("log(p(y))", evidence),
            ("P(y_new <= 2 | y)", chances[:2].sum()),
            ("E(y_new | y)", chances @ np.arange(1, size + 1)),
            ("E(theta[1] | y, y_new = 1)", (one + 1) / (whole + 1)),
            ("Cov(theta[1], y_new | y)", law.cov()[0] @ np.arange(1, size + 1)),
        ]
    else:
        future = stats.dirichlet_multinomial(shapes, len(labels))
        questions += [
            ("log(p(y))", stats.dirichlet_multinomial.logpmf(counts, prior, len(labels))),
            (f"p(y_new = {typed(counts[::-1])} | y)", future.pmf(counts[::-1])),
            ("Var(y_new | y)", future.cov()),
            ("P(y_new[1] <= 2 | y)", stats.betabinom.cdf(2, len(labels), one, whole - one)),
            ("Cov(y_new[1], y_new[2] | y)", future.cov()[0, 1]),
            ("Cov(y_new[1], theta[2] | y)", len(labels) * law.cov()[0, 1]),
        ]
    return Trial(f"theta ~ Dirichlet({typed(prior)}); {data}", *random.choice(questions))


def draw(random: Random) -> Trial:
    kind = random.choice([regression, regression, normal_sample, categories])
    return kind(random, np.random.default_rng(random.getrandbits(30)))


if __name__ == "__main__":
    main(draw)
