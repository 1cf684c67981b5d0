"""The part of an integral that lies beyond the probes: at a pole, or in a heavy tail.

In t = |log distance| a power law is an exponential, so this is where divergence is decided.
"""

import math
from collections.abc import Callable

import numpy as np

from symbayes.numeric.backends import Array
from symbayes.numeric.integrand import Integrand
from symbayes.numeric.panels import Cells, refine
from symbayes.numeric.survey import Limit
from symbayes.special import precise

NEGLIGIBLE = 40
LARGEST_DOUBT = 1e-9
# A weight that falls more slowly in t does not fall at all.
ENDLESS_RATE = 1e-4
# The slowest remainders are followed in v, where t = SCALE (e^v - 1), up to this v.
SCALE, REACH = 230, 30


def matters(limit: Limit, log_total: float) -> bool:
    """Whether a remainder is large, or shrinks too slowly for its size to be judged from here."""
    weights = limit.log_weights
    seen = np.append(weights[:-1][limit.signs[:-1] != 0], weights[-1])
    last, earlier = seen[-1], seen[-min(len(seen), 5)]
    is_falling = last <= earlier - 2 or not limit.signs[-1]
    return last != -np.inf and not (last < log_total - NEGLIGIBLE and is_falling)


def remainder(integrand: Integrand, limit: Limit, log_total: float) -> precise.Real:
    """Its value, in the integrand's unit; infinite if it diverges."""
    mp, arm = precise.context(), limit.arm
    start, outwards = (arm.edges[-1], 1) if limit.is_far else (arm.edges[0], -1)
    sign = int(limit.signs[-1])
    if limit.log_weights[-1] == np.inf:
        return sign * mp.inf
    if limit.is_far and integrand.marks.oscillates:
        weights = limit.log_weights[-24:]
        is_growing = weights[-1] > weights[0] + 10 and np.all(limit.signs[-24:] == sign)
        if is_growing and not integrand.discrete:
            return sign * mp.inf
        raise integrand.undecided("it oscillates, and decays too slowly")

    def weight(t: float) -> precise.Real:
        distance = float(start) * mp.exp(outwards * mp.mpf(t))
        return distance * integrand.precisely(arm.anchor, arm.direction * distance)

    def stretched(v: float) -> precise.Real:
        return weight(SCALE * math.expm1(v)) * SCALE * math.exp(v)

    with mp.workprec(160):
        if integrand.is_nested and not integrand.discrete:
            value = _extrapolated_rest(integrand, limit, log_total)
        else:
            value = _exponential_rest([weight(t) for t in (0, 30, 60)], 30)
            value = _slow_rest(stretched) if value is None else value
    if value is None:
        place = arm.direction * math.inf if limit.is_far else arm.anchor
        raise integrand.undecided(f"it is not clear whether it converges at {place:.6g}")
    return value


def _exponential_rest(values: list[precise.Real], step: float) -> precise.Real | None:
    """The integral from the first value on, if three evenly spaced values are exponential."""
    mp = precise.context()
    if not all(mp.isnormal(value) and value / values[0] > 0 for value in values):
        return None
    rate, later = (mp.log(values[k] / values[k + 1]) / step for k in (0, 1))
    if abs(rate - later) > 1e-12 * abs(rate) + 1e-35:
        return None
    return values[0] / rate if rate > 1e-30 else values[0] * mp.inf


def _extrapolated_rest(integrand: Integrand, limit: Limit, log_total: float) -> precise.Real | None:
    """An inner integral cannot be followed further, so the last of its values must tell."""
    mp, arm, sign = precise.context(), limit.arm, int(limit.signs[-1])
    if np.all(np.diff(limit.log_weights[-3:]) > 1):
        return sign * mp.inf
    start, outwards = (arm.edges[-1], 1) if limit.is_far else (arm.edges[0], -1)
    offsets = start * np.exp(-outwards * np.array([4.0, 3, 2]))
    weights = integrand.roughly(arm.anchor, arm.direction * offsets)[0] + np.log(offsets)
    rate, bend = weights[1] - weights[2], np.diff(weights, 2)[0]
    if rate < ENDLESS_RATE and abs(bend) < ENDLESS_RATE:
        return sign * mp.inf
    if not rate > 0:
        return None
    weights = integrand.accurately(arm.anchor, arm.direction * offsets)[0] + np.log(offsets)
    rate, bend = weights[1] - weights[2], np.diff(weights, 2)[0]
    # A weight that is a power of t, rather than an exponential, leaves this share more.
    more = bend / rate**2
    rest = mp.exp(weights[2] - 2 * rate) / rate * (1 + more)
    doubt = rest * abs(more) * (0.5 + 3 * rate**2) * mp.exp(integrand.shift - log_total)
    return sign * rest if abs(more) < 0.5 and doubt < LARGEST_DOUBT else None


def _slow_rest(weight: Callable[[float], precise.Real]) -> precise.Real | None:
    mp, values = precise.context(), []
    for v in range(REACH + 1):
        value = weight(v)
        if not mp.isfinite(value):
            break
        values.append(value)
        if abs(value) <= max(map(abs, values)) * math.exp(-NEGLIGIBLE):
            return _integrate(weight, v)
    if len(values) < 2:
        return None
    # Where the values gave out early, only a weight that does not fall in t settles anything.
    growth = 1 if len(values) > REACH else math.e
    if abs(values[-1]) >= abs(values[-2]) * growth * (1 - 1e-12):
        return values[-1] * mp.inf
    if len(values) <= REACH:
        return None
    rest = _exponential_rest(values[-3:], 1)
    if rest is None and abs(values[-1]) < 1e-10 * max(map(abs, values)):
        return _integrate(weight, REACH) + values[-1] / mp.log(abs(values[-2] / values[-1]))
    return rest and _integrate(weight, REACH - 2) + rest


def _integrate(weight: Callable[[float], precise.Real], end: int) -> precise.Real:
    mp = precise.context()

    def function(anchor: Array, offset: Array) -> tuple[Array, Array]:
        values = [weight(v) for v in offset.ravel().tolist()]
        pairs = np.array([(float(mp.log(abs(value))), float(mp.sign(value))) for value in values])
        return pairs[:, 0].reshape(offset.shape), pairs[:, 1].reshape(offset.shape)

    if not end:
        return mp.zero
    edges = np.linspace(0, end, end // 4 + 2)
    cells = Cells(0 * edges[1:], edges[:-1], edges[1:])
    panels = refine(function, cells, np.zeros(len(edges) - 1, dtype=int), False, 1e-11)
    terms = zip(panels.sign.tolist(), panels.log_mass.tolist(), strict=True)
    return mp.fsum(sign * mp.exp(log_mass) for sign, log_mass in terms)
