"""Where a density is highest."""

from typing import Any

import sympy
from sympy import Add, Expr, S

from symbayes.algebra.calculus import derivative
from symbayes.algebra.conditions import Condition, all_of, cases
from symbayes.algebra.facts import Facts
from symbayes.algebra.kernel import Kernel
from symbayes.algebra.solving import slope_sign, solutions
from symbayes.algebra.tidy import closed_form, in_factors, simplified, without_halves
from symbayes.errors import UndecidedError
from symbayes.laws.evaluation import numbers_of
from symbayes.laws.law import Law
from symbayes.laws.part import Part
from symbayes.laws.shapes import Shaped, ratio_of, shapes_of
from symbayes.special import substitute

Rows = list[tuple[Expr, list[Condition]]]
"""Candidates in order, each with the conditions under which it is the mode."""


def mode(law: Law) -> Any:
    """An expression; a FiniteSet where there are several modes; an Interval for a flat density."""
    if (found := _highest_point(law)) is not None:
        return found
    if part := law.only:
        if not (part.support.discrete or part.kernel.terms):
            return part.support.as_set()
        is_numeric = part.normal.product().free_symbols <= {law.variable}
        may_tie = is_numeric and part.support.discrete
        if not may_tie and (found := _closed_mode(part)) is not None:
            return found
    numbers = numbers_of(law, "the mode").modes()
    return _one_or_several([S(int(x)) if law.hull.discrete else sympy.Float(x) for x in numbers])


def _highest_point(law: Law) -> Any:
    """The likeliest of a law's point masses, which outweigh any density."""
    parts = list(zip(law.parts, law.shares[0], strict=True))
    points = {part.support.low: size for part, size in parts if part.support.is_point}
    has_counts = any(part.support.discrete and not part.support.is_point for part in law.parts)
    if not points or has_counts or not all(size.is_number for size in points.values()):
        return None
    heights = {point: size.evalf(30) for point, size in points.items()}
    top = max(heights.values())
    return _one_or_several([x for x, height in heights.items() if 1 - height / top < 1e-25])


def _one_or_several(modes: list[Expr]) -> Any:
    return modes[0] if len(modes) == 1 else sympy.FiniteSet(*modes)


def _closed_mode(part: Part) -> Any:
    kernel, values = part.generic
    found = _discrete_mode(kernel) if kernel.support.discrete else _continuous_mode(kernel)
    if found is None:
        return None
    rows = []
    for value, conditions in found:
        left_open = part.facts.undecided(c.substitute(values) for c in conditions)
        if left_open is not None:
            value = without_halves(substitute(value, values))
            rows.append((value, all_of(c.isolated() for c in left_open)))
            if not left_open:
                break
    if not rows:
        return _at_both_ends(part)
    return cases(*rows) if rows[-1][1] is S.true else cases(*rows, (S.NaN, S.true))


def _at_both_ends(part: Part) -> Any:
    """A bounded density that is highest neither inside nor at one end alone."""
    is_of_powers = all(term.shape.startswith("log") for term in shapes_of(part.kernel))
    return sympy.FiniteSet(*part.support.ends) if part.support.is_bounded and is_of_powers else None


def score(kernel: Kernel) -> Expr:
    """The slope of the log-density."""
    return Add(
        *(c * derivative(statistic, kernel.variable) for statistic, c in kernel.terms.items())
    )


def _continuous_mode(kernel: Kernel) -> Rows | None:
    """With one stationary point at most, the powers of the distances to the ends decide."""
    x, (low, high), facts = kernel.variable, kernel.support.ends, kernel.facts
    shapes = shapes_of(kernel)
    if any(term.shape in ("", "Abs", "wave") for term in shapes):
        return _centre(shapes, kernel)
    slope = in_factors(score(kernel), facts)
    if sign := facts.sign(slope):
        return [(high if sign > 0 else low, [])]
    roots = solutions(slope, x, S.Zero, facts)
    if roots is None or len(roots) != 1:
        return None
    root = simplified(roots[0], facts)
    left, right = (_order_at(end, shapes, facts) for end in (low, high))
    if left is None or right is None:
        clamped = [(low, [Condition(root, "<=", low)]), (high, [Condition(high, "<=", root)])]
        return [*clamped, (root, [])] if slope_sign(slope, x, facts) < 0 else None
    inside = root, [Condition(S.Zero, "<", left), Condition(S.Zero, "<", right)]
    if not kernel.support.is_bounded:
        return [inside, (high if low.is_infinite else low, [])]
    return [inside, (low, _is_highest(left, right)), (high, _is_highest(right, left))]


def _is_highest(own: Expr, other: Expr) -> list[Condition]:
    """When an end is the one mode, by the orders at it and at the other end."""
    return [
        Condition(own, "<=", S.Zero),
        Condition(S.Zero, "<=", other),
        Condition(own, "<", other),
    ]


def _centre(shapes: list[Shaped], kernel: Kernel) -> Rows | None:
    """The peak of a kernel that is one kink or one wave."""
    match shapes:
        case [("Abs", (offset,), coefficient)] if kernel.facts.sign(coefficient) < 0:
            return [(-offset, list(kernel.support.conditions(-offset)))]
        case [("wave", (phase,), coefficient)] if kernel.facts.sign(coefficient) > 0:
            return [(phase, list(kernel.support.conditions(phase)))]
    return None


def _order_at(end: Expr, shapes: list[Shaped], facts: Facts) -> Expr | None:
    """The power of the distance to an end that the density goes as; any positive number if it
    falls faster than all powers, and None if nothing happens there."""
    is_steep = any(
        term.shape == "log^2" or (term.shape == "power" and facts.sign(term.inside[0]) < 0)
        for term in shapes
    )
    if end.is_infinite or (is_steep and end is S.Zero):
        return S.One
    there = (("log", (-end,)), ("log falling", (end,)))
    return next((term.coefficient for term in shapes if term[:2] in there), None)


def _discrete_mode(kernel: Kernel) -> Rows | None:
    """The last point that is no less likely than the one before, if the ratio crosses 1 once."""
    ratio, x, facts = ratio_of(kernel), kernel.variable, kernel.facts
    if ratio is None:
        return None
    above, below = (sympy.Mul(*(x + root for root in roots)) for roots in ratio[1:])
    excess = sympy.expand(in_factors((ratio.scale * above - below), facts).as_numer_denom()[0])
    if sympy.degree(excess, x) != 1 or len(ratio.above) > 1:
        return None
    edge = in_factors(1 - excess.coeff(x, 0) / excess.coeff(x, 1), facts)
    low, high = kernel.support.ends
    last = (
        sympy.floor(edge) if facts.is_nonnegative(edge - low) else sympy.Max(low, sympy.floor(edge))
    )
    return [(last if high.is_infinite else sympy.Min(last, high), [])]


def laplace(law: Law) -> tuple[Expr, Expr]:
    """The mean and the variance of the Normal law that has the density's peak and curvature."""
    x, peak = law.variable, mode(law)
    if isinstance(peak, sympy.Piecewise):
        peak = peak.args[0].expr
    is_smooth = not any(part.support.discrete for part in law.parts)
    if not (is_smooth and isinstance(peak, Expr)) or any(peak - end == 0 for end in law.hull.ends):
        raise UndecidedError(
            "Laplace's approximation needs a density with one peak inside its range."
        )
    if law.only:
        slope = score(law.only.kernel)
        curvature = slope if slope.has(sympy.sign) else derivative(slope, x)  # a kink is refused
    else:
        density = Add(*(closed_form(part.kernel.formula.bare(), law.facts) for part in law.parts))
        curvature = density.diff(x, 2) / density
    variance = simplified(-1 / substitute(curvature, {x: peak}), law.facts)
    if (
        curvature.has(sympy.DiracDelta, sympy.sign, sympy.Derivative)
        or law.facts.sign(variance) < 0
    ):
        raise UndecidedError("Laplace's approximation needs a density that is smooth at its peak.")
    return peak, variance
