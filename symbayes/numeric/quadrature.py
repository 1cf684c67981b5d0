"""Integrals and series of any size, with a check on their own error."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import sympy
from sympy import Expr, Symbol

from symbayes.errors import UndecidedError
from symbayes.numeric import effort
from symbayes.numeric.backends import Array
from symbayes.numeric.integrand import Integrand
from symbayes.numeric.interpreter import Interpreter
from symbayes.numeric.panels import POINTS, Cells, Panels, refine
from symbayes.numeric.remainders import matters, remainder
from symbayes.numeric.survey import Limit, Survey
from symbayes.special import precise
from symbayes.special.base import to_sympy

# Cells that hold less than exp(-DEPTH) of the total are left out.
DEPTH = 38
# Parts of opposite sign that cancel to this share of their size count as 0.
CANCELLED = 1e-13
LONGEST_OSCILLATION = 1e12


class Masses:
    """A surveyed integrand: the cells that matter, and the remainders beyond them."""

    def __init__(self, integrand: Integrand, depth: float = DEPTH) -> None:
        self.integrand = integrand
        effort.spend(effort.SURVEY)
        self.survey = survey = Survey(integrand)
        if math.isfinite(survey.top) and abs(survey.top) > 30:
            integrand.shift = float(survey.top)
        integrand.scales.update(survey.scales)
        self.is_open = [limit for limit in survey.limits if matters(limit, survey.least)]
        is_short = integrand.discrete & (survey.cells.right - survey.cells.left <= POINTS)
        self.is_kept = is_short | ~(survey.most <= survey.least - depth)
        self.cells = survey.cells.take(self.is_kept)
        reach = np.abs([self.cells.left, self.cells.right]).min(axis=0).max(initial=0)
        if (
            integrand.marks.oscillates
            and reach > LONGEST_OSCILLATION
            and not (integrand.discrete or self.is_open)
        ):
            raise integrand.undecided("it oscillates, and decays too slowly")
        if integrand.marks.has_data_kinks and not integrand.discrete:
            self.cells = self.cells.cut(integrand.data_places)

    def remainders(self) -> list[tuple[Limit, precise.Real]]:
        log_total = self.survey.least
        return [(limit, remainder(self.integrand, limit, log_total)) for limit in self.is_open]

    @cached_property
    def _tolerance(self) -> float:
        if self.integrand.is_nested and not self.integrand.discrete:
            anchor, left, right = self.survey.cells.take(np.argmax(self.survey.most))
            self.integrand.ease(anchor, np.array([(left + right) / 2]))
        return self.integrand.tolerance

    def refine(self, cells: Cells, task: Array, floor: float = -np.inf) -> Panels:
        integrand, tolerance = self.integrand, self._tolerance
        try:
            return refine(
                integrand.accurately, cells, task, integrand.discrete, tolerance, floor=floor
            )
        except effort.TooLongError:
            raise
        except UndecidedError as error:
            raise integrand.undecided(error.message) from None


def _infinite_terms(integrand: Integrand) -> list[float]:
    """The terms of a series that lie on a pole, each with the sign that the body has beside it."""
    low, high, terms = integrand.low, integrand.high, []
    for place in {0.0, low, high, *integrand.numbers(tuple(integrand.marks.places))}:
        if low <= place <= high and place % 1 == 0 and integrand.roughly(place, 0.0)[0] == np.inf:
            sides = np.array([side for side in (-1e-3, 1e-3) if low <= place + side <= high] or [0])
            signs = set(integrand.roughly(place, sides)[1].tolist())
            terms.append(signs.pop() * math.inf if len(signs) == 1 else math.nan)
    return terms


def total_of(integrand: Integrand) -> precise.Real:
    with effort.limited(integrand.allowance):
        return _total_of(integrand)


def _total_of(integrand: Integrand) -> precise.Real:
    mp, low, high = precise.context(), integrand.low, integrand.high
    if integrand.discrete and (np.ceil(low) > np.floor(high) or math.inf in (low, -high)):
        return mp.zero
    if low == high and not integrand.discrete:
        return mp.zero
    if integrand.discrete and (infinite := _infinite_terms(integrand)):
        return mp.mpf(sum(infinite))
    masses = Masses(integrand)
    parts = [value for _, value in masses.remainders()]
    if not all(map(mp.isfinite, parts)):
        return sum(parts)
    panels = masses.refine(masses.cells, np.zeros(len(masses.cells.anchor), dtype=int))
    top = panels.log_mass.max(initial=-np.inf)
    with mp.workprec(64):
        size = mp.zero
        if top > -np.inf:
            shares, unit = np.exp(panels.log_mass - top), mp.exp(float(top))
            parts.append(math.fsum(panels.sign * shares) * unit)
            size = float(shares.sum()) * unit
        value = mp.fsum(parts)
        return value * mp.exp(integrand.shift) if abs(value) > CANCELLED * size else mp.zero


def total(
    body: Expr,
    x: Symbol,
    low: Expr,
    high: Expr,
    discrete: bool,
    breaks: tuple[Expr, ...],
    values: Mapping[Symbol, Any],
) -> precise.Real:
    """The integral or the sum, as an mpmath number, for these values of the other symbols."""
    integrand = Integrand(body, x, (low, high), discrete, breaks, values)
    if integrand.low > integrand.high and not discrete:
        return -total_of(Integrand(body, x, (high, low), discrete, breaks, values))
    return total_of(integrand)


def integrate(
    body: Expr, x: Symbol, low: Any, high: Any, discrete: bool = False, breaks: Sequence[Any] = ()
) -> Expr:
    """The integral of `body`, or its sum over the whole numbers, to about eleven digits.

    The result is a Float of any exponent; oo or -oo if it diverges; nan if it is oo - oo. `breaks`
    are further places to look at. Raises UndecidedError where the result cannot be vouched for.
    """
    body, low, high, *places = (sympy.sympify(e, strict=True) for e in (body, low, high, *breaks))
    if unknown := (body.free_symbols - {x}) | low.free_symbols | high.free_symbols:
        names = ", ".join(sorted(map(str, unknown)))
        raise UndecidedError(f"This has no closed form, and a number needs values for {names}.")
    return to_sympy(total(body, x, low, high, discrete, tuple(places), {}), 53)


@lru_cache(maxsize=256)
def value_of(expression: Expr) -> Expr:
    """The value of an integral, a series or a statistic that has no free symbols."""
    return to_sympy(Interpreter({})(expression, {})[0], 53)
