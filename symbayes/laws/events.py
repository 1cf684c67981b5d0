"""Turns events and functions defined by cases into sums over windows of a variable."""

from itertools import pairwise
from typing import Any

import sympy
from sympy import Add, Expr, S, Symbol

from symbayes.algebra.conditions import Condition, conditions_in
from symbayes.algebra.facts import Facts
from symbayes.algebra.kernel import Kernel
from symbayes.algebra.product import depends
from symbayes.algebra.solving import solutions
from symbayes.algebra.support import has_flats, narrow
from symbayes.errors import ModelError, UndecidedError
from symbayes.special import Indicator, substitute

MOST_WINDOWS = 256

Windows = list[tuple[Condition, ...]]
"""Conjunctions of inequalities whose indicators add up to an event's."""


def windows(event: Any) -> Windows:
    if event is S.true or event is S.false:
        return [()] if event else []
    if isinstance(event, sympy.And):
        found: Windows = [()]
        for part in event.args:
            found = _both(found, windows(part))
        return found
    if isinstance(event, sympy.Or):
        firsts = (
            sympy.And(part, *map(sympy.Not, event.args[:at])) for at, part in enumerate(event.args)
        )
        return [window for first in firsts for window in windows(first)]
    if not event.is_Relational:
        return windows(sympy.to_nnf(event, simplify=False))
    left, sign, right = (conditions_in(event) or [])[0]
    if sign == "=":
        return [(Condition(left, "<=", right), Condition(right, "<=", left))]
    if sign == "!=":
        return [(Condition(left, sign, right),)]
    if isinstance(left, sympy.Abs):
        inside = left.args[0]
        return [(Condition(-right, sign, inside), Condition(inside, sign, right))]
    if isinstance(right, sympy.Abs):
        inside = right.args[0]
        above = Condition(left, sign, inside), Condition(S.Zero, "<=", inside)
        return [above, (Condition(inside, sign, -left), Condition(inside, "<", S.Zero))]
    return [(Condition(left, sign, right),)]


def _both(left: Windows, right: Windows) -> Windows:
    both = [(*a, *b) for a in left for b in right if not _contradict(a, b)]
    if len(both) > MOST_WINDOWS:
        raise UndecidedError(f"An event may fall into {MOST_WINDOWS} pieces at most.")
    return both


def _contradict(first: tuple[Condition, ...], second: tuple[Condition, ...]) -> bool:
    return Facts(first).undecided(second) is None


def restricted(kernel: Kernel, conditions: tuple[Condition, ...]) -> list[Kernel]:
    """The kernel on each stretch of its support where the conditions hold."""
    x, facts = kernel.variable, kernel.facts
    if kernel.support.discrete and (gap := next((c for c in conditions if c.sign == "!="), None)):
        rest = [condition for condition in conditions if condition != gap]
        sides = Condition(gap.left, "<", gap.right), Condition(gap.right, "<", gap.left)
        return [part for side in sides for part in restricted(kernel, (*rest, side))]
    unsolved = narrow((*kernel.support.conditions(x), *conditions), x, facts).unsolved
    solved = kernel.product().where(c for c in conditions if c not in unsolved)
    narrowed = Kernel.of(solved, x, kernel.outer_facts, facts)
    symbols = set().union(*(part.free_symbols for part in (*unsolved, *narrowed.support.ends)))
    if narrowed.is_empty:
        return []
    if not unsolved:
        return [narrowed]
    if symbols != {x} or narrowed.support.discrete or any(has_flats(c.margin, x) for c in unsolved):
        return [Kernel.of(solved.where(unsolved), x, kernel.outer_facts, facts)]
    low, high = narrowed.support.ends
    crossings = {point for c in unsolved for point in _crossings(c.margin, narrowed)}
    edges = [low, *sorted((p for p in crossings if low < p < high), key=float), high]
    return [
        narrowed.on(narrowed.support._replace(low=a, high=b))
        for a, b in pairwise(edges)
        if all(facts.decide(c.substitute({x: between(a, b)})) for c in unsolved)
    ]


def _crossings(margin: Expr, kernel: Kernel) -> list[Expr]:
    """Where a formula may change its sign: at its zeros, its poles and the ends of its domain."""
    x = kernel.variable
    edges = [p.base for p in margin.atoms(sympy.Pow) if p.exp.is_negative or not p.exp.is_Integer]
    edges += [part.args[0] for part in margin.atoms(sympy.log)]
    points = []
    for formula in (margin, *edges):
        found = solutions(formula, x, S.Zero, kernel.facts)
        if found is None:
            from symbayes.numeric.solving import roots

            found = list(map(sympy.Float, roots(formula, x, *kernel.support.ends)))
        points += [point for point in found if point.evalf().is_real]
    return points


def between(low: Expr, high: Expr) -> Expr:
    if low.is_infinite:
        return S.Zero if high.is_infinite else high - 1
    return low + 1 if high.is_infinite else (low + high) / 2


def require_real(formula: Expr, kernel: Kernel) -> None:
    roots = (power.base for power in formula.atoms(sympy.Pow) if not power.exp.is_Integer)
    for inside in (*roots, *(part.args[0] for part in formula.atoms(sympy.log))):
        if depends(inside, (kernel.variable,)) and not kernel.facts.is_nonnegative(inside):
            raise ModelError(f"This has no real value where {inside} is negative, as it may be.")


def with_indicators(expression: Expr, x: Symbol) -> Expr:
    """The expression with its cases in x, such as `abs` and `max`, written with indicators."""
    if not expression.args or isinstance(expression, Indicator) or not depends(expression, (x,)):
        return expression
    if isinstance(expression, sympy.Piecewise) and not expression.has(S.NaN):  # nan * 0 is nan
        terms, before = [], S.false
        for value, condition in expression.args:
            taken = Indicator(sympy.And(condition, sympy.Not(before)))
            terms.append(with_indicators(value, x) * taken)
            before = sympy.Or(before, condition)
        return Add(*terms)
    if isinstance(expression, sympy.Abs):
        inside = expression.args[0]
        return inside * Indicator(inside > 0) - inside * Indicator(inside < 0)
    if isinstance(expression, sympy.Max | sympy.Min) and len(expression.args) == 2:
        a, b = expression.args
        first = a > b if isinstance(expression, sympy.Max) else a < b
        return a * Indicator(first) + b * Indicator(~first)
    if expression.is_Add or expression.is_Mul or _is_small_power(expression):
        return substitute(expression, {part: with_indicators(part, x) for part in expression.args})
    return expression


def _is_small_power(expression: Expr) -> bool:
    return expression.is_Pow and expression.exp.is_Integer and 0 < expression.exp.p < 5
