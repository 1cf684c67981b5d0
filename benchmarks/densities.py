"""Numeric laws and lambdified answers, beside scipy.stats, PreliZ and conjugate-models.

Run it with `python benchmarks/densities.py`, after `pip install -e ".[benchmarks]"`.
"""

import time
import timeit
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import stats

import symbayes as sb

Row = tuple[str, float, str, float, float]
"""A name, our seconds, the peer, its seconds, and the ratio that is aimed at."""

POINTS = 10**6
# scipy.stats takes seconds over the BetaBinomial points, so it is timed on a share of them.
SHARE = 100
PARITY = 1.0


def seconds(call: Callable[[], Any]) -> float:
    """The CPU time of one call: the best of five runs, each of at least 20 ms."""
    timer = timeit.Timer(call, timer=time.process_time)
    timer.timeit(1)
    count = max(1, int(0.02 / max(timer.timeit(1), 1e-6)))
    return min(timer.repeat(5, count)) / count


def law(family: str, **values: float) -> Any:
    return sb.model(f"x ~ {family}").ask("x").numeric(**values)


def compare(name: str, ours: Any, peer: str, theirs: Any, target: float) -> Row:
    """Times two calls, once they have been seen to agree."""
    np.testing.assert_allclose(ours(), theirs(), 1e-3 if peer == "PreliZ" else 1e-8, 1e-10)
    return name, seconds(ours), peer, seconds(theirs), target


def continuous_rows() -> Iterator[Row]:
    laws = {
        "Beta": (law("Beta(a, b)", a=438, b=544), stats.beta(438, 544)),
        "Gamma": (law("Gamma(a, b)", a=30.5, b=2), stats.gamma(30.5, scale=0.5)),
        "t": (law("StudentT(df, m, s)", df=5, m=1, s=2), stats.t(5, 1, 2)),
    }
    draws = {name: peer.rvs(POINTS, random_state=0) for name, (_, peer) in laws.items()}
    levels = np.random.default_rng(0).random(POINTS)

    def row(label: str, name: str, method: str, argument: Any, target: float) -> Row:
        ours, theirs = (partial(getattr(one, method), argument) for one in laws[name])
        return compare(f"{name} {method}, {label}", ours, "scipy.stats", theirs, target)

    for method in ("logpdf", "cdf", "ppf"):
        yield row("scalar", "Beta", method, 0.45, 10)
    for name in laws:
        yield row("10⁶ points", name, "logpdf", draws[name], 10)
    yield row("10⁶ points", "Gamma", "cdf", draws["Gamma"], PARITY)
    yield row("10⁶ points", "Beta", "ppf", levels, PARITY)


def beta_binomial_row() -> Row:
    counts = np.random.default_rng(0).integers(0, 101, POINTS)
    ours, peer = law("BetaBinomial(n, a, b)", n=100, a=2, b=3), stats.betabinom(100, 2, 3)
    share = counts[: POINTS // SHARE]
    np.testing.assert_allclose(ours.cdf(counts)[: len(share)], peer.cdf(share), rtol=1e-9)
    times = seconds(lambda: ours.cdf(counts)), SHARE * seconds(lambda: peer.cdf(share))
    return "BetaBinomial cdf, 10⁶ points", times[0], "scipy.stats", times[1], 500


def update_row() -> Row:
    from conjugate.distributions import Beta
    from conjugate.models import binomial_beta

    model = sb.model("theta ~ Beta(a, b); y ~ Binomial(n, theta)")
    questions = "E(theta | y)", "Var(theta | y)", "interval(theta | y, 0.95)"
    summarise = sb.lambdify([model.ask(question) for question in questions])

    def ours() -> tuple[float, ...]:
        mean, variance, ends = summarise(a=1, b=1, n=980, y=437)
        return mean, variance, *ends

    def theirs() -> tuple[float, ...]:
        posterior = binomial_beta(n=980, x=437, prior=Beta(1, 1)).dist
        return posterior.mean(), posterior.var(), *posterior.interval(0.95)

    return compare("Update, mean, variance, interval", ours, "conjugate-models", theirs, 20)


def binomial_row() -> Row:
    laws = law("Binomial(n, p)", n=10_000, p=0.3), stats.binom(10_000, 0.3)
    ours, theirs = (partial(one.cdf, 2975) for one in laws)
    return compare("Binomial cdf, scalar", ours, "scipy.stats", theirs, 10)


def hpd_rows() -> Iterator[Row]:
    """Each law is asked again and again, so what it keeps from its first region is not timed."""
    with warnings.catch_warnings(action="ignore"):
        import preliz

    def row(name: str, ours: Any, peer: Any) -> Row:
        theirs = partial(peer.hdi, 0.95, fmt="none")
        return compare(name, lambda: ours.hpd(0.95)[0], "PreliZ", theirs, 5)

    yield row("HPD interval", law("Beta(a, b)", a=438, b=544), preliz.Beta(438, 544))
    yield row("HPD, Beta(9000, 7000)", law("Beta(a, b)", a=9000, b=7000), preliz.Beta(9000, 7000))
    yield row("HPD, Poisson(4)", law("Poisson(r)", r=4), preliz.Poisson(4))


def rows() -> Iterator[Row]:
    yield from continuous_rows()
    yield binomial_row()
    yield beta_binomial_row()
    yield update_row()
    yield from hpd_rows()


if __name__ == "__main__":
    for name, ours, peer, theirs, target in rows():
        times = f"{ours * 1e6:>10.1f} µs   {peer:<17}{theirs * 1e6:>12.1f} µs"
        print(f"{name:<34}{times}{theirs / ours:>9.1f}×  (target {target:g}×)", flush=True)
