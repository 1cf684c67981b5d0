"""The decision that has the least expected loss."""

from typing import Any, NamedTuple

import sympy
from sympy import Expr, Mul, S, Symbol

from symbayes.algebra.calculus import derivative
from symbayes.algebra.conditions import Condition
from symbayes.algebra.product import depends
from symbayes.algebra.separation import Separator
from symbayes.algebra.solving import invert, slope_sign, solutions
from symbayes.algebra.tidy import in_factors, simplified
from symbayes.errors import ImproperError, UndecidedError
from symbayes.laws.evaluation import numbers_of
from symbayes.laws.events import with_indicators
from symbayes.laws.expectation import Guarded
from symbayes.laws.law import Law
from symbayes.laws.modes import mode
from symbayes.laws.regions import quantile
from symbayes.special import Indicator, Integral, Series, substitute


class Decision(NamedTuple):
    """`route` is "quantile" (at `level`), "mode", "stationary" (of `risk`) or "numeric"."""

    value: Any
    route: str
    level: Expr | None = None
    risk: Expr | None = None


def named_loss(name: str, x: Expr, d: Symbol) -> Expr | None:
    losses = {
        ("quadratic", "squared", "l2"): (x - d) ** 2,
        ("absolute", "l1"): sympy.Abs(x - d),
        ("zeroone", "allornothing", "l0"): Indicator(sympy.Ne(x, d)),
    }
    return next(
        (loss for names, loss in losses.items() if name.lower().replace("_", "") in names), None
    )


def estimate(law: Law, loss: Expr, d: Symbol) -> Decision:
    x = law.variable
    loss = substitute(
        loss,
        {
            part: 1 - Indicator(~part.args[0])
            for part in loss.atoms(Indicator)
            if isinstance(part.args[0], sympy.Eq)
        },
    )
    scale, rest = loss.as_coeff_Mul()
    if scale > 0 and rest in (Indicator(sympy.Ne(x, d)), Indicator(sympy.Ne(d, x))):
        return Decision(mode(law), "mode")
    if (level := _linear_level(loss, law, d)) is not None:
        return Decision(quantile(law, level), "quantile", level)
    is_smooth = not with_indicators(loss, x).has(Indicator)
    if is_smooth and (found := _stationary(law, loss, d)):
        return found
    return Decision(_numeric(law, loss, d), "numeric")


def _linear_level(loss: Expr, law: Law, d: Symbol) -> Expr | None:
    """`a/(a + b)` for a loss of `a (x - d)` below x and `b (d - x)` above it."""
    x, cased, slopes = law.variable, with_indicators(loss, law.variable), []
    for low, high in ((d, x), (x, d)):
        facts = law.facts.plus([Condition(low, "<", high)])
        sides = {
            part: facts.sign(part.args[0].gts - part.args[0].lts)
            for part in cased.atoms(Indicator)
            if hasattr(part.args[0], "gts")
        }
        if not sides or not all(sides.values()):
            return None
        side = substitute(cased, {part: S(int(sign > 0)) for part, sign in sides.items()})
        slopes.append(simplified(side / (high - low), facts))
    if any(depends(slope, (x, d)) or law.facts.sign(slope) < 0 or slope == 0 for slope in slopes):
        return None
    return slopes[0] / (slopes[0] + slopes[1])


def _stationary(law: Law, loss: Expr, d: Symbol) -> Decision | None:
    """The one zero of the expected loss's slope, where that loss is convex in the decision."""
    x = law.variable
    risk = law.expect(loss)
    if risk.value in (S.Infinity, S.NaN):
        return Decision(_only_finite(law, loss, d), "numeric")
    if risk.value.has(Integral, Series, sympy.Piecewise) or any(
        d in c.free_symbols for c in risk.conditions
    ):
        return None
    facts = law.facts.plus(
        c for part in law.parts[:1] if law.only for c in part.support.interior(x)
    )
    facts = facts.plus([*law.hull._replace(discrete=False).interior(d), *risk.conditions])
    terms = Separator((d,), facts).terms(risk.value)
    slope = sympy.Add(
        *(simplified(c, facts) * derivative(statistic, d) for statistic, c in terms.items())
    )
    roots = solutions(slope, d, S.Zero, facts)
    if roots is None and (exponentials := slope.atoms(sympy.exp)):
        unknown = sympy.Dummy()
        inner = next(e for e in exponentials if depends(e, (d,)))
        found = solutions(substitute(slope, {inner: unknown}), unknown, S.Zero, facts) or ()
        roots = [invert(inner, d, value, facts) for value in found if not depends(value, (d,))]
    if not roots or len(roots) != 1 or roots[0] is None:
        return None
    root = simplified(roots[0], facts)
    turning = Mul(*(f for f in Mul.make_args(in_factors(slope, facts)) if not facts.is_positive(f)))
    curves_up = slope_sign(derivative(loss, d), d, facts) > 0 or slope_sign(turning, d, facts) > 0
    gaps = [f for end in _finite_ends(law) for f in Mul.make_args(in_factors(root - end, facts))]
    # Where a condition only just fails, the root is an end, at which alone the loss stays finite.
    conditions = (c._replace(sign="<=") if c.margin in gaps else c for c in risk.conditions)
    value = Guarded(root, law.facts.undecided(conditions) or (), S.NaN).expression()
    return Decision(value, "stationary", risk=risk.value) if curves_up else None


def _finite_ends(law: Law) -> list[Expr]:
    return [end for end in law.hull.ends if not end.is_infinite]


def _only_finite(law: Law, loss: Expr, d: Symbol) -> Expr:
    """A weight such as `1/theta` may leave the expected loss finite at one end of the range."""
    losses = {end: in_factors(substitute(loss, {d: end}), law.facts) for end in _finite_ends(law)}
    risks = {end: law.expect(x) for end, x in losses.items() if not x.has(S.ComplexInfinity, S.NaN)}
    match [end for end, risk in risks.items() if not (risk.is_unbounded or risk.conditions)]:
        case [end]:
            return end
    raise ImproperError("The expected loss is infinite, so no decision is the best.")


def _numeric(law: Law, loss: Expr, d: Symbol) -> Expr:
    """The best of a grid of quantiles, refined to a zero of the expected loss's slope."""
    from scipy.optimize import brentq, minimize_scalar

    numbers = numbers_of(law, "this decision")
    if extra := loss.free_symbols - {law.variable, d}:
        raise UndecidedError(
            f"I find no closed form for this decision. Give a value to {min(extra, key=str)}."
        )

    def risk(at: float) -> float:
        return float(law.expect(substitute(loss, {d: sympy.Rational(at)})).value.evalf(20))

    levels = [1e-6, 1e-3, *(step / 16 for step in range(1, 16)), 1 - 1e-3, 1 - 1e-6]
    grid = sorted({float(numbers.ppf(level)) for level in levels})
    risks = [risk(point) for point in grid]
    best = risks.index(min(risks))
    low, high = grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)]
    if risks[best] == float("inf"):
        raise ImproperError("The expected loss is infinite, so no decision is the best.")
    if best in (0, len(grid) - 1) and not law.hull.discrete:
        raise UndecidedError(
            "The least expected loss lies far out in a tail, where I cannot find it."
        )
    point = minimize_scalar(
        risk, bounds=(low, high), method="bounded", options={"xatol": (high - low) * 1e-9}
    ).x
    if risk(point) >= risks[best] and law.hull.discrete:
        return sympy.nsimplify(grid[best], rational=True)
    step = (high - low) * 1e-3

    def slope(at: float) -> float:
        return 8 * (risk(at + step) - risk(at - step)) - (risk(at + 2 * step) - risk(at - 2 * step))

    around = point - step / 10, point + step / 10
    if not law.hull.discrete and slope(around[0]) < 0 < slope(around[1]):
        point = brentq(slope, *around, xtol=step * 1e-9)
    return sympy.Float(point)
