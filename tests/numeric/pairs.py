"""Random models of two unknowns, with questions that a product rule on SciPy's densities answers.

python -m tests.numeric.pairs COUNT [FIRST_SEED]
"""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

import numpy as np
from scipy import special, stats

from tests.seeded import Trial, Unsure, main

REAL, POSITIVE, UNIT = (-np.inf, np.inf), (0, np.inf), (0, 1)
NODES, WEIGHTS = np.polynomial.legendre.leggauss(10)


class Prior(NamedTuple):
    text: str
    ends: tuple[float, float]
    logpdf: Callable
    """Of the unknown and of b."""
    is_proper: bool = True


def prior(random: Random, name: str, domain: tuple[float, float]) -> Prior:
    m, s, k = random.choice([-2, 0, 1]), random.choice([0.5, 1, 3]), random.choice([0.5, 1, 2, 4])
    laws = {
        REAL: [
            (f"N({m}, sd={s})", stats.norm(m, s)),
            (f"N({m}, 100)", stats.norm(m, 10)),
            (f"StudentT(4, {m}, {s})", stats.t(4, m, s)),
            (f"Cauchy({m}, {s})", stats.cauchy(m, s)),
            ("Uniform(-3, 4)", stats.uniform(-3, 7)),
        ],
        POSITIVE: [
            (f"Gamma({k}, {s})", stats.gamma(k, scale=1 / s)),
            (f"InverseGamma({k + 1}, {s})", stats.invgamma(k + 1, scale=s)),
            (f"Exponential({s})", stats.expon(scale=1 / s)),
            (f"LogNormal(0, var={s})", stats.lognorm(s**0.5)),
            (f"Cauchy(0, {s}), {name} > 0", stats.halfcauchy(0, s)),
            (f"N(0, sd={s}), {name} > 0", stats.halfnorm(0, s)),
            ("Uniform(0, 6)", stats.uniform(0, 6)),
        ],
        UNIT: [
            (f"Beta({k}, {s + 0.5})", stats.beta(k, s + 0.5)),
            ("Uniform(0, 1)", stats.uniform()),
        ],
    }
    if domain == REAL and random.random() < 0.12:
        return Prior(f"p({name}) propto 1", domain, lambda x, b: 0 * x, False)
    text, law = random.choice(laws[domain])
    return Prior(f"{name} ~ {text}", law.support(), lambda x, b: law.logpdf(x))


GIVEN_B = {
    REAL: Prior("a ~ N(1, var=2*b)", REAL, lambda a, b: stats.norm.logpdf(a, 1, (2 * b) ** 0.5)),
    POSITIVE: Prior("a ~ Gamma(3, b)", POSITIVE, lambda a, b: stats.gamma.logpdf(a, 3, 0, 1 / b)),
    UNIT: Prior("a ~ Beta(b + 1, 2)", UNIT, lambda a, b: stats.beta.logpdf(a, b + 1, 2)),
}
"""Priors of a that depend on a positive b."""

LIKELIHOODS = [
    ("N(a, var=b)", REAL, POSITIVE, lambda a, b, x: stats.norm(a, b**0.5)),
    ("N(a, sd=b)", REAL, POSITIVE, lambda a, b, x: stats.norm(a, b)),
    ("N(a, precision=b)", REAL, POSITIVE, lambda a, b, x: stats.norm(a, b**-0.5)),
    ("N(a*x[i], var=b)", REAL, POSITIVE, lambda a, b, x: stats.norm(a * x, b**0.5)),
    ("N(a + b*x[i], 1)", REAL, REAL, lambda a, b, x: stats.norm(a + b * x)),
    ("Cauchy(a, b)", REAL, POSITIVE, lambda a, b, x: stats.cauchy(a, b)),
    ("StudentT(5, a, b)", REAL, POSITIVE, lambda a, b, x: stats.t(5, a, b)),
    ("LogNormal(a, var=b)", REAL, POSITIVE, lambda a, b, x: stats.lognorm(b**0.5, 0, np.exp(a))),
    ("Gamma(a, b)", POSITIVE, POSITIVE, lambda a, b, x: stats.gamma(a, 0, 1 / b)),
    ("Gamma(b, scale=a)", POSITIVE, POSITIVE, lambda a, b, x: stats.gamma(b, 0, a)),
    ("Weibull(b, a)", POSITIVE, POSITIVE, lambda a, b, x: stats.weibull_min(b, 0, a)),
    ("Lomax(a, b)", POSITIVE, POSITIVE, lambda a, b, x: stats.lomax(a, 0, b)),
    ("Beta(a, b)", POSITIVE, POSITIVE, lambda a, b, x: stats.beta(a, b)),
    ("Exponential(a*b)", POSITIVE, POSITIVE, lambda a, b, x: stats.expon(0, 1 / (a * b))),
    ("Poisson(a + b)", POSITIVE, POSITIVE, lambda a, b, x: stats.poisson(a + b)),
    ("Poisson(a*b)", UNIT, POSITIVE, lambda a, b, x: stats.poisson(a * b)),
    ("NegativeBinomial(b, a)", UNIT, POSITIVE, lambda a, b, x: stats.nbinom(b, a)),
    ("Binomial(8, a*b)", UNIT, UNIT, lambda a, b, x: stats.binom(8, a * b)),
    ("Poisson(exp(a + b*x[i]))", REAL, REAL, lambda a, b, x: stats.poisson(np.exp(a + b * x))),
    (
        "Binomial(5, expit(a + b*x[i]))",
        REAL,
        REAL,
        lambda a, b, x: stats.binom(5, special.expit(a + b * x)),
    ),
    ("N(a, 2)", REAL, None, lambda a, b, x: stats.norm(a, 2**0.5)),
    ("Poisson(a)", POSITIVE, None, lambda a, b, x: stats.poisson(a)),
    ("Binomial(8, a)", UNIT, None, lambda a, b, x: stats.binom(8, a)),
]
"""The text, the ranges of a and b, and SciPy's law. With no range, b enters by the prior of a."""

CONTRASTS = {
    "a": lambda t, b: t + 0 * b,
    "a + b": lambda t, b: t - b,
    "a - 2*b": lambda t, b: t + 2 * b,
    "a/b": lambda t, b: t * b,
    "a*b": lambda t, b: t / b,
}
"""Each is below t where a is below this. The last two need a positive b."""


def log_density(law, y):
    return law.logpmf(y) if hasattr(law.dist, "pmf") else law.logpdf(y)


def folded(u, ends):
    """The point for each real u, and the logarithm of its slope."""
    low, high = ends
    if np.isfinite(high):
        slope = np.log(high - low) + special.log_expit(u) + special.log_expit(-u)
        return low + (high - low) * special.expit(u), slope
    return (np.exp(u), u) if low == 0 else (u, 0 * u)


def unfolded(x, ends):
    low, high = ends
    x = np.clip(x, low, high)
    return (
        special.logit((x - low) / (high - low)) if high < np.inf else np.log(x) if low == 0 else x
    )


class Posterior:
    """Panels grow away from the peak. An integral counts if a finer rule gives the same."""

    def __init__(self, log_joint: Callable, ends: list) -> None:
        self.log_joint, self.ends = log_joint, ends
        grid = np.linspace(-7, 7, 71)
        (a, da), (b, db) = folded(grid[:, None], ends[0]), folded(grid, ends[1])
        logs = self.logs(a, b) + da + db
        self.top, weights = logs.max(), special.softmax(logs)
        self.centres = weights.sum(1) @ grid, weights.sum(0) @ grid

    def logs(self, a, b):
        return np.nan_to_num(self.log_joint(a, b), nan=-np.inf, posinf=-np.inf, neginf=-np.inf)

    def rule(self, axis: int, panels: int, below=np.inf):
        """Points and the logarithms of their weights, along the first axis."""
        centre, ends = self.centres[axis], self.ends[axis]
        reach = np.arcsinh((1e5 if ends == REAL else 70) / 0.4)
        last = np.clip(np.arcsinh((unfolded(below, ends) - centre) / 0.4), -reach, reach)
        steps = (np.arange(panels)[:, None] + (NODES + 1) / 2).reshape(-1, 1) / panels
        v = -reach + (last + reach) * steps
        x, slope = folded(centre + 0.4 * np.sinh(v), ends)
        widths = np.tile(WEIGHTS, panels)[:, None] * (last + reach) / (2 * panels)
        return x, slope + np.log(0.4 * np.cosh(v) * widths)

    def mass(self, f=lambda a, b: 1, a_below=None, b_below=np.inf, a=None, b=None) -> float:
        """The integral of f times the joint density, perhaps with one unknown held at a value."""
        totals = []
        for panels in (24, 37):
            y, dy = (x.T for x in self.rule(1, panels, b_below)) if b is None else (b, 0)
            x, dx = self.rule(0, panels, a_below(y) if a_below else np.inf) if a is None else (a, 0)
            weights = np.atleast_2d(np.exp(self.logs(x, y) + dx + dy - self.top))
            terms = np.where(weights > 0, weights * f(x, y), 0)
            totals.append(terms.sum())
        size = abs(terms).sum()
        rims = (abs(np.take(terms, [0, -1], k)).sum() for k in (0, 1) if terms.shape[k] > 1)
        is_cut = a_below is not None or b_below < np.inf
        if not abs(totals[0] - totals[1]) < 1e-8 * size or (
            sum(rims) > 1e-11 * size and not is_cut
        ):
            raise Unsure
        return totals[1]


@np.errstate(all="ignore")
def draw(random: Random) -> Trial:
    text, *domains, law = random.choice(LIKELIHOODS)
    second = prior(random, "b", domains[1] or POSITIVE)
    is_nested = domains[1] is None or (domains[1] == POSITIVE and random.random() < 0.2)
    first = GIVEN_B[domains[0]] if is_nested else prior(random, "a", domains[0])
    count = random.choice([2, 4, 7, 12])
    x = np.round([random.uniform(-1, 2) for _ in range(count)], 1)
    truth = [random.uniform(0.3, 0.8) * (1 if d == UNIT else 2.5) for d in domains]
    y = np.round(law(*truth, x).rvs(count, random_state=random.getrandbits(30)), 2)
    statements = [first.text, second.text, f"y[i] ~ {text}", f"y = {y.tolist()}"]
    statements += [f"x = {x.tolist()}", "x_new = 0.5"] * ("x[i]" in text)

    def log_joint(a, b):
        rows = (log_density(law(a, b, place), value) for place, value in zip(x, y, strict=True))
        return first.logpdf(a, b) + second.logpdf(b, b) + sum(rows)

    posterior = Posterior(log_joint, [first.ends, second.ends])
    is_proper = first.is_proper and second.is_proper
    question = _question(random, posterior, lambda a, b: law(a, b, 0.5), truth, y[0], is_proper)
    return Trial("; ".join(statements), *question)


def _question(random: Random, posterior: Posterior, future, truth, y, is_proper: bool) -> tuple:
    """Its text, the right value, and perhaps what to make of an answer before it is compared."""
    mass, whole = posterior.mass, posterior.mass()
    s, t = (round(x, 2) for x in truth)
    contrast = random.choice(list(CONTRASTS)[: 3 if posterior.ends[1][0] < 0 else 5])
    level = random.choice([0.025, 0.3, 0.5, 0.9])

    def mean(f):
        return mass(f) / whole

    def contrast_cdf(x):
        return mass(a_below=lambda b: CONTRASTS[contrast](x, b)) / whole

    def future_cdf(x):
        return mean(lambda a, b: future(a, b).cdf(x))

    def covariance(f, g):
        return mean(lambda a, b: f(a, b) * g(a, b)) - mean(f) * mean(g)

    def first(a, b):
        return a

    def second(a, b):
        return b

    questions = [
        lambda: ("E(a | y)", mean(first)),
        lambda: ("E(b | y)", mean(second)),
        lambda: ("E(a*b^2 | y)", mean(lambda a, b: a * b * b)),
        lambda: ("E(log(1 + a^2 + b^2) | y)", mean(lambda a, b: np.log1p(a * a + b * b))),
        lambda: ("Var(a | y)", covariance(first, first)),
        lambda: ("Var(b | y)", covariance(second, second)),
        lambda: ("Cov(a, b | y)", covariance(first, second)),
        lambda: (f"P({contrast} < {s} | y)", contrast_cdf(s)),
        lambda: (f"P(b > {t} | y)", 1 - mass(b_below=t) / whole),
        lambda: (f"P(a < {s}, b < {t} | y)", mass(a_below=lambda b: s, b_below=t) / whole),
        lambda: (f"E(a | y, b < {t})", mass(first, b_below=t) / mass(b_below=t)),
        lambda: (f"E(a | y, b = {t})", mass(first, b=t) / mass(b=t)),
        lambda: (f"E(b | y, a = {s})", mass(second, a=s) / mass(a=s)),
        lambda: (f"p(a = {s} | y)", mass(a=s) / whole),
        lambda: (f"p(b = {t} | y)", mass(b=t) / whole),
        lambda: (f"quantile({contrast} | y, {level})", level, contrast_cdf),
        lambda: (f"quantile(b | y, {level})", level, lambda x: mass(b_below=x) / whole),
        lambda: (f"P(y_new <= {y} | y)", future_cdf(y)),
        lambda: (f"p(y_new = {y} | y)", mean(lambda a, b: np.exp(log_density(future(a, b), y)))),
    ]
    if isinstance(y, np.floating):
        questions.append(lambda: (f"quantile(y_new | y, {level})", level, future_cdf))
    if is_proper:
        questions.append(lambda: ("log(p(y))", np.log(whole) + posterior.top))
    return random.choice(questions)()


if __name__ == "__main__":
    main(draw)
