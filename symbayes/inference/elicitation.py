"""Finds the member of a family that has given moments, a given mode or given quantiles."""

import sympy
from sympy import Dummy, Expr, S

from symbayes.algebra.conditions import Condition
from symbayes.algebra.facts import Facts
from symbayes.algebra.rational import is_zero
from symbayes.algebra.solving import solutions
from symbayes.algebra.support import narrow
from symbayes.algebra.tidy import simplified
from symbayes.errors import ModelError
from symbayes.families import Family
from symbayes.laws.derived import member_law
from symbayes.laws.modes import mode
from symbayes.laws.recognition import Match
from symbayes.notation import tree as t
from symbayes.notation.meaning import Meaning, as_typed
from symbayes.special import substitute

SUMMARIES = ("mean", "sd", "var", "variance", "mode", "median", "quantiles")


def elicit(
    family: Family,
    known: dict[str, Expr],
    summaries: dict[str, t.Keyword],
    meaning: Meaning,
    law: t.Law,
) -> dict[str, Expr]:
    """All the parameters, from those that are known and the summaries."""
    unknowns = {name: Dummy(name) for name in family.parameters if name not in known}
    parameters = tuple(known.get(name, unknowns.get(name)) for name in family.parameters)
    domain = [condition.substitute(family.values(parameters)) for condition in family.domain]
    for node in law.arguments:
        if isinstance(node, t.Keyword) and node.name in SUMMARIES and node.name not in summaries:
            ((formula, value),) = _equations(
                family, parameters, node.name, node, meaning, Facts(domain)
            )
            if not is_zero(formula - value):
                message = f"In {family.name}, {node.name}= is a parameter, on another scale than"
                raise ModelError(f"{message} {min(summaries)}=. Give two quantiles.", node.span)
    equations, conditions = [], []
    for name, node in summaries.items():
        for formula, value in _equations(family, parameters, name, node, meaning, Facts(domain)):
            if isinstance(formula, sympy.Piecewise):
                formula, condition = formula.args[0]
                conditions.append(condition)
            equations.append((formula, value))
    if len(equations) != len(unknowns):
        counts = f"{len(unknowns)} open parameters, but {as_typed(law)} states {len(equations)}"
        raise ModelError(f"{family.name} has {counts} figures.", law.span)
    symbols = list(unknowns.values())
    found = None
    if not any(formula.has(S.Infinity, S.NaN) for formula, _ in equations):
        found = solved_exactly(equations, symbols, Facts(domain)) or _numeric(
            equations, symbols, domain
        )
    if (
        found is None
        or Facts().undecided(c.substitute(found) for c in domain) is None
        or any(substitute(condition, found) is S.false for condition in conditions)
    ):
        raise ModelError(f"I find no {family.name} law that fits {as_typed(law)}.", law.span)
    return known | {name: found[symbol] for name, symbol in unknowns.items()}


def _equations(
    family: Family,
    parameters: tuple[Expr, ...],
    name: str,
    node: t.Keyword,
    meaning: Meaning,
    facts: Facts,
) -> list[tuple[Expr, Expr]]:
    if name in ("quantiles", "median"):
        points = [(S.Half, meaning(node.value))] if name == "median" else _table(node, meaning)
        if family.cdf is None or family.support.discrete:
            raise ModelError(f"{family.name} cannot be set by quantiles.", node.span)
        return [(family.cdf(x, *parameters), level) for level, x in points]
    value = meaning(node.value)
    if name in family.summaries:
        formula = family.meaning(family.read(family.summaries[name]))
        return [(substitute(formula, family.values(parameters)), value)]
    if name not in ("mean", "mode") and facts.decide(Condition(S.Zero, "<", value)) is False:
        raise ModelError(f"The {name} must be positive, not {as_typed(node.value)}.", node.span)
    law = member_law(Dummy("x"), Match(family, parameters), facts)
    if name in ("mean", "mode"):
        return [(law.mean.expression() if name == "mean" else mode(law), value)]
    return [(law.variance.expression(), value**2 if name == "sd" else value)]


def _table(node: t.Keyword, meaning: Meaning) -> list[tuple[Expr, Expr]]:
    items = node.value.items if isinstance(node.value, t.Group) else (node.value,)
    points = [(meaning(a.key), meaning(a.value)) for a in items if isinstance(a, t.Pair)]
    if len(points) < len(items) or not all(q.is_number and 0 < q < 1 for q, _ in points):
        example = "quantiles={0.5: 0.2, 0.75: 0.28}"
        raise ModelError(
            f"Give each probability and then its quantile, as in {example}.", node.span
        )
    return points


def solved_exactly(
    equations: list[tuple[Expr, Expr]], unknowns: list[Dummy], facts: Facts
) -> dict[Expr, Expr] | None:
    """Solve one equation for one unknown, put that into the rest, and go on."""
    if not unknowns:
        return {}
    for at, (formula, value) in enumerate(equations):
        for unknown in (symbol for symbol in unknowns if symbol in formula.free_symbols):
            for solution in solutions(formula, unknown, value, facts) or ():
                others = equations[:at] + equations[at + 1 :]
                rest = [
                    (simplified(substitute(f, {unknown: solution}), facts), v) for f, v in others
                ]
                found = solved_exactly(
                    rest, [symbol for symbol in unknowns if symbol != unknown], facts
                )
                if found is None:
                    continue
                found[unknown] = simplified(substitute(solution, found), Facts())
                is_real = not any(x.is_number and not x.evalf().is_real for x in found.values())
                if (
                    is_real
                    and Facts().undecided(c.substitute(found) for c in facts.known) is not None
                ):
                    return found
    return None


def _numeric(
    equations: list[tuple[Expr, Expr]], unknowns: list[Dummy], domain: list[Condition]
) -> dict[Expr, Expr] | None:
    from symbayes.numeric.solving import solve_system

    residuals = [formula - value for formula, value in equations]
    if any(residual.free_symbols - set(unknowns) for residual in residuals):
        return None
    alone = [condition for condition in domain if len(condition.free_symbols) == 1]
    supports = (narrow(alone, x, Facts()).support for x in unknowns)
    bounds = [(float(support.low), float(support.high)) for support in supports]
    found = solve_system(residuals, unknowns, bounds)
    return None if found is None else dict(zip(unknowns, map(sympy.Float, found), strict=True))
