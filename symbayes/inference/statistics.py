"""Works out the statistics that a formula needs from those that a model states."""

from collections.abc import Mapping
from typing import Any

from sympy import Add, Dummy, Expr, S

from symbayes.algebra import rational
from symbayes.algebra.facts import Facts
from symbayes.algebra.product import times
from symbayes.algebra.separation import items_in, sum_over
from symbayes.algebra.solving import invert
from symbayes.algebra.tidy import simplified
from symbayes.notation.meaning import exp, log
from symbayes.special import SampleProduct, SampleSum, Statistic, split_item, substitute

Known = Mapping[Expr, Expr]
"""The values of plain statistics: sums of single powers and of logarithms, and extremes."""


def statistics_in(expression: Any) -> list[Statistic]:
    if isinstance(expression, Statistic):
        return [expression]
    return [found for argument in expression.args for found in statistics_in(argument)]


def outside_statistics(formula: Any, changes: Mapping[Expr, Expr]) -> Any:
    """The formula about another item: `x[i] - mean(x)` becomes `x_new - mean(x)`."""
    return substitute(formula, {**{s: s for s in statistics_in(formula)}, **changes})


def sample_names(statistic: Statistic) -> set[str]:
    return {split_item(s)[0] for s in items_in(statistic.body, statistic.index) - {statistic.index}}


def with_statistics(expression: Any, values: Known) -> Any:
    """The values put in, and multiplied out, so that like terms meet."""
    if not isinstance(expression, Expr):
        return substitute(expression, values)
    return Add(*(_spread(substitute(term, values)) for term in Add.make_args(expression)))


def derived(statistic: Statistic, known: Known) -> Expr | None:
    """A statistic in terms of the known ones; None if they say nothing of it."""
    if statistic in known or not known:
        return known.get(statistic)
    if isinstance(statistic, SampleProduct):
        logarithm = known.get(_sum_of_logs(statistic))
        return None if logarithm is None else exp(logarithm)
    expanded = _expanded(statistic)
    is_informed = any(part in known for part in statistics_in(expanded))
    return with_statistics(expanded, known) if is_informed else None


def plain_equation(formula: Expr, value: Expr, known: Known) -> tuple[Expr, Expr]:
    """`formula = value` in plain statistics, with the known ones put in."""
    if isinstance(formula, SampleProduct):
        formula, value = _sum_of_logs(formula), log(value)
    sums = {statistic: _expanded(statistic) for statistic in statistics_in(formula)}
    return substitute(substitute(formula, sums), known), value


def solved(formula: Expr, value: Expr, known: Known) -> dict[Expr, Expr] | None:
    """The known statistics with one more, the least simple in the equation."""
    unknown, x = max(statistics_in(formula), key=complexity), Dummy()
    solution = invert(substitute(formula, {unknown: x}), x, value, Facts())
    if solution is None or solution.has(S.NaN, S.ComplexInfinity):
        return None
    found = {unknown: simplified(solution, Facts())}
    return {statistic: substitute(own, found) for statistic, own in known.items()} | found


def complexity(formula: Expr) -> int:
    return sum(rational.size(statistic.body) for statistic in statistics_in(formula))


def _sum_of_logs(product: Statistic) -> SampleSum:
    return SampleSum(log(product.body), product.index, product.size)


def _expanded(statistic: Statistic) -> Expr:
    if not isinstance(statistic, SampleSum):
        return statistic
    return sum_over(statistic.body, statistic.index, statistic.size, Facts(), expand=True)


def _spread(term: Expr) -> Expr:
    sums = [factor for factor in term.args if factor.is_Add] if term.is_Mul else []
    return times(sums[0], term / sums[0]) if len(sums) == 1 and not sums[0].is_number else term
