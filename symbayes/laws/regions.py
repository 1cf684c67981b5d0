"""Quantiles, central intervals and regions of highest density."""

import math

import sympy
from sympy import Expr, S

from symbayes.laws.evaluation import numbers_of, quantile_formula
from symbayes.laws.law import Law
from symbayes.laws.shapes import shapes_of


def quantile(law: Law, level: Expr) -> Expr:
    """The least x that has at least this probability at or below it."""
    if level in (0, 1):
        return law.hull.ends[level.p]
    if law.name == "Discrete" and (point := _in_table(law, level)) is not None:
        return point
    formula = quantile_formula(law, level)
    is_truncated = bool(law.only and law.only.match and law.only.match.window)
    if formula is not None and (formula.free_symbols or not is_truncated):
        return formula
    return _number(law, numbers_of(law, "a quantile", level).ppf(float(level)))


def _in_table(law: Law, level: Expr) -> Expr | None:
    rows = list(zip((part.support.low for part in law.parts), law.weights, strict=True))
    if not all(x.is_number for row in rows for x in (*row, level)):
        return None
    reached = S.Zero
    for point, weight in sorted(rows, key=lambda row: float(row[0])):
        reached += weight if weight.is_Rational else weight.evalf(30)
        if reached >= level:
            return point
    return law.hull.high


def _number(law: Law, value: float) -> Expr:
    """A float as an answer: exact where it is a point or an end of the support."""
    for part in law.parts:
        for end in part.support.ends:
            if float(end) == value:
                return end
    return sympy.Integer(int(value)) if law.hull.discrete else sympy.Float(value)


def is_angle(law: Law) -> bool:
    """Whether its range is one turn of a circle, on which its density has a single peak."""
    x, (low, high) = law.variable, law.hull.ends
    if not law.only or law.hull.discrete or high - low != 2 * S.Pi:
        return False
    density = law.only.kernel.formula.split((x,))[0].formula()
    waves = [wave for wave in density.atoms(sympy.sin, sympy.cos) if abs(wave.args[0].diff(x)) == 1]
    is_periodic = waves and not density.xreplace(dict.fromkeys(waves, sympy.Dummy())).has(x)
    return bool(is_periodic) and len(_peaks(law)) == 1


def _peaks(law: Law) -> list[float]:
    """The two ends of an angle's range are one place."""
    peaks = numbers_of(law, "an interval").modes()
    return peaks[:-1] if peaks[-1] - peaks[0] > 2 * math.pi - 1e-6 else peaks


def _arc(law: Law, level: Expr) -> sympy.Set:
    """The tails of an angle meet opposite its peak, wherever its range happens to be cut."""
    numbers, (low, high) = numbers_of(law, "an interval", level), law.hull.ends
    start = numbers.cdf(float(low) + (_peaks(law)[0] + math.pi - float(low)) % (2 * math.pi))
    levels = ((start + float(tail)) % 1 for tail in ((1 - level) / 2, (1 + level) / 2))
    first, last = (_number(law, numbers.ppf(q)) for q in levels)
    if first < last:
        return _interval(first, last)
    return sympy.Union(_interval(low, last), _interval(first, high))


def central_interval(law: Law, level: Expr) -> sympy.Set:
    if is_angle(law):
        return _arc(law, level)
    ends = [quantile(law, tail) for tail in ((1 - level) / 2, (1 + level) / 2)]
    return _interval(*(x if x.free_symbols or x.is_Rational else x.evalf(15) for x in ends))


def _interval(low: Expr, high: Expr) -> sympy.Set:
    """SymPy would try, slowly, to compare symbolic ends."""
    if low.free_symbols or high.free_symbols:
        return sympy.Basic.__new__(sympy.Interval, low, high, S.false, S.false)
    return sympy.Interval(low, high)


def highest_density(law: Law, level: Expr) -> sympy.Set:
    if _is_a_symmetric_peak(law):
        return central_interval(law, level)
    pieces = numbers_of(law, "a region of highest density", level).hpd(float(level))
    return sympy.Union(*(_interval(_number(law, a), _number(law, b)) for a, b in pieces))


def _is_a_symmetric_peak(law: Law) -> bool:
    if not (law.only and law.only.member) or law.hull.ends != (-S.Infinity, S.Infinity):
        return False
    shapes = {(term.shape, term.inside[:1]) for term in shapes_of(law.only.generic.kernel)}
    return len(shapes) == 1 or shapes == {("power", (1,)), ("power", (2,))}
