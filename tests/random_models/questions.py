"""Random questions about a random model, each with a judge of its answer."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tests.random_models.catalogue import is_discrete
from tests.random_models.models import RandomModel
from tests.random_models.oracle import Diverges, Measure, Unsure

TOLERANCE = 1e-7
_FUNCTIONS = {
    "theta": lambda t: t,
    "theta^2": np.square,
    "theta^3 - theta": lambda t: t**3 - t,
    "1/theta": lambda t: 1 / t,
    "sqrt(theta)": np.sqrt,
    "log(theta)": np.log,
    "theta*log(theta)": lambda t: t * np.log(t),
    "exp(-theta)": lambda t: np.exp(-t),
    "exp(theta/4)": lambda t: np.exp(t / 4),
    "1/(1 + theta^2)": lambda t: 1 / (1 + t * t),
    "abs(theta - 1/2)": lambda t: abs(t - 0.5),
}


class Question(NamedTuple):
    text: str
    expected: Any
    accepts: Callable[[list[float]], bool]
    """It takes the answer's number, or the ends of its region."""


def ask(model: RandomModel) -> Question:
    given = ", ".join(model.given)
    try:
        model.posterior.expect(np.ones_like)
    except Diverges:
        return _no_finite_value(f"E(1/(1 + theta^2) | {given})")
    return model.random.choice(_KINDS)(model, given)


def _no_finite_value(text: str) -> Question:
    return Question(text, "no finite value", lambda got: not math.isfinite(got[0]))


def _numbers(text: str, *wanted: float, scale: float = 0.0) -> Question:
    """`scale` is the size of what cancelled on the way to the answer."""

    def accepts(got: list[float]) -> bool:
        return len(got) == len(wanted) and all(
            math.isclose(a, b, rel_tol=TOLERANCE, abs_tol=TOLERANCE * scale + 1e-14)
            for a, b in zip(got, wanted, strict=True)
        )

    return Question(text, wanted, accepts)


def _cut(model: RandomModel) -> float:
    return float(f"{model.posterior.quantile(model.random.uniform(0.03, 0.97)):.2g}")


def _function(model: RandomModel) -> tuple[str, Callable]:
    text = model.random.choice(["theta", "theta", *_FUNCTIONS])
    if text == "1/theta" and model.posterior.cdf(0) > 0:
        raise Unsure
    if ("log" in text or "sqrt" in text) and model.posterior.low < 0:
        raise Unsure
    return text, _FUNCTIONS[text]


def _expectation(model: RandomModel, given: str) -> Question:
    text, function = _function(model)
    try:
        size = model.posterior.expect(lambda t: abs(function(t)), [0.5])
    except Diverges:
        return _no_finite_value(f"E({text} | {given})")
    return _numbers(f"E({text} | {given})", model.posterior.expect(function, [0.5]), scale=size)


def _variance(model: RandomModel, given: str) -> Question:
    text, function = _function(model)
    mean = model.posterior.expect(function, [0.5])
    try:
        variance = model.posterior.expect(lambda t: (function(t) - mean) ** 2, [0.5])
    except Diverges:
        return _no_finite_value(f"Var({text} | {given})")
    name, value = model.random.choice([("Var", variance), ("sd", variance**0.5)])
    return _numbers(f"{name}({text} | {given})", value)


def _between(measure: Measure, low: float, high: float) -> float:
    return measure.expect(lambda t: 1.0 * ((low < t) & (t <= high)), [low, high])


def _probability(model: RandomModel, given: str) -> Question:
    low, high = sorted([_cut(model), _cut(model)])
    event, *ends = model.random.choice(
        [
            (f"theta <= {low}", -np.inf, low),
            (f"theta > {high}", high, np.inf),
            (f"{low} < theta <= {high + 1}", low, high + 1),
            (f"1 - 2*theta < 1 - 2*({low})", low, np.inf),
        ]
    )
    return _numbers(f"P({event} | {given})", _between(model.posterior, *ends))


def _bayes_factor(model: RandomModel, given: str) -> Question:
    cut = _cut(model)
    masses = [
        _between(measure, *ends)
        for measure in (model.posterior, model.prior)
        for ends in ((cut, np.inf), (-np.inf, cut))
    ]
    if min(masses) < 1e-9:
        raise Unsure
    odds = masses[0] / masses[1]
    if model.random.random() < 0.3:
        return _numbers(f"odds(theta > {cut} | {given})", odds)
    return _numbers(f"BF(theta > {cut}, theta <= {cut} | {given})", odds * masses[3] / masses[2])


def _quantile(model: RandomModel, given: str) -> Question:
    text, levels = model.random.choice(
        [
            ("median(theta | {})", [0.5]),
            ("quantile(theta | {}, 0.99)", [0.99]),
            ("interval(theta | {}, 0.9)", [0.05, 0.95]),
            ("estimate(theta | {}, loss=abs(theta - d))", [0.5]),
        ]
    )
    if "interval" in text and abs(model.posterior.high - model.posterior.low - 2 * np.pi) < 1e-9:
        raise Unsure  # that of an angle is an arc about the peak
    ends = sorted({model.posterior.quantile(level) for level in levels})
    spread = model.posterior.quantile(0.7) - model.posterior.quantile(0.3)
    return _numbers(text.format(given), *ends, scale=spread / 100)


def _smooth(model: RandomModel) -> Measure:
    if model.posterior.log_masses:
        raise Unsure
    return model.posterior


def _mode(model: RandomModel, given: str) -> Question:
    """No point may be higher than the highest of those reported, seen from either side."""
    posterior = _smooth(model)
    grid = posterior.grid()
    heights = np.nan_to_num(posterior.density(grid))
    if model.symbolic and np.ptp(heights[heights > 0]) < 1e-9 * heights.max():
        raise Unsure  # a formula cannot stand for a whole interval of modes

    def accepts(got: list[float]) -> bool:
        near = [x + side * (abs(x) * 1e-13 + 1e-90) for x in got for side in (-1, 1)]
        inside = [x for x in near if posterior.low < x < posterior.high]
        is_at_a_pole = min(abs(x - grid[heights.argmax()]) for x in got) < 1e-9
        return is_at_a_pole or np.nanmax([0, *posterior.density(inside)]) >= heights.max() * (
            1 - 1e-9
        )

    return Question(f"mode(theta | {given})", grid[heights.argmax()], accepts)


def _highest_density(model: RandomModel, given: str) -> Question:
    """The region has the right mass, and no point outside is higher than one inside."""
    posterior = _smooth(model)
    grid = posterior.grid()
    heights = np.nan_to_num(posterior.density(grid))

    def accepts(ends: list[float]) -> bool:
        mass = sum(posterior.cdf(x) * (-1) ** (at + 1) for at, x in enumerate(ends))
        inside = np.searchsorted(ends, grid) % 2 == 1
        clear = ~np.isclose(grid[:, None], ends, rtol=1e-7, atol=1e-12).any(1)
        lowest, highest = heights[inside & clear].min(), heights[~inside & clear].max(initial=0)
        return abs(mass - 0.9) < 1e-6 and lowest >= highest * (1 - 1e-5)

    return Question(f"hpd(theta | {given}, 0.9)", "the highest region of mass 0.9", accepts)


def _density(model: RandomModel, given: str) -> Question:
    x = float(f"{_smooth(model).quantile(model.random.uniform(0.1, 0.9)):.5g}")
    if x in model.posterior.kinks or not model.posterior.low < x < model.posterior.high:
        raise Unsure
    return _numbers(f"p(theta = {x} | {given})", float(model.posterior.density(x)))


def _evidence(model: RandomModel, given: str) -> Question:
    if not (model.is_proper and model.has_evidence):
        raise Unsure
    return _numbers(f"log(p({given}))", model.posterior.log_total, scale=1)


def _prediction(model: RandomModel, given: str) -> Question:
    observation = model.observation
    measure, bar = (
        (model.prior, "") if model.random.random() < 0.25 else (model.posterior, f" | {given}")
    )
    theta = model.posterior.quantile(0.4)
    y = float(f"{observation.call('ppf', theta, model.random.uniform(0.1, 0.9)):.3g}")
    choices = [(f"p(y_new = {y:g}{bar})", "pdf")]
    if observation.name not in ("VonMises", "BetaNegativeBinomial"):
        choices += [(f"P(y_new <= {y:g}{bar})", "cdf"), (f"P(y_new > {y:g}{bar})", "sf")]
    if observation.name in ("Poisson", "Binomial", "Normal", "Exponential", "Uniform", "Gamma"):
        choices += [(f"E(y_new{bar})", "mean"), (f"Var(y_new{bar})", "var")]
    text, method = model.random.choice(choices)
    if not abs(y) < (3 if observation.name == "VonMises" else 1e3):
        raise Unsure
    if method in ("mean", "var"):
        size = measure.expect(lambda t: abs(observation.call("mean", t)))
        mean = measure.expect(lambda t: observation.call("mean", t))
        if method == "mean":
            return _numbers(text, mean, scale=size)
        within = measure.expect(lambda t: observation.call("var", t))
        return _numbers(
            text, within + measure.expect(lambda t: (observation.call("mean", t) - mean) ** 2)
        )
    if not is_discrete(observation.name) and y in measure.kinks:
        raise Unsure
    return _numbers(
        text, measure.expect(lambda t: observation.call(method, t, y), observation.kinks(y))
    )


def _estimate(model: RandomModel, given: str) -> Question:
    expect = model.posterior.expect
    if model.random.random() < 0.5:
        value = expect(lambda t: t + t**3) / expect(lambda t: 1 + t * t)
        return _numbers(
            f"estimate(theta | {given}, loss=(1 + theta^2)*(theta - d)^2)", value, scale=0.01
        )
    value = -math.log(expect(lambda t: np.exp(-t)) or math.nan)
    if math.isnan(value + expect(lambda t: t)):
        raise Unsure
    return _numbers(
        f"estimate(theta | {given}, loss=exp(d - theta) - (d - theta) - 1)", value, scale=0.01
    )


_KINDS = [
    *[_expectation, _prediction] * 3,
    *[_variance, _probability, _quantile, _evidence] * 2,
    *[_bayes_factor, _mode, _highest_density, _density, _estimate],
]
