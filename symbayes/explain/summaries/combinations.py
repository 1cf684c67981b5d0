"""Moments of several variables: sums by linearity, covariances and correlations."""

from collections.abc import Mapping, Sequence

from sympy import Expr, S

from symbayes.algebra.separation import Separator
from symbayes.explain.chains import NOT_FINITE, Result, Steps
from symbayes.explain.explainer import Task
from symbayes.explain.laws import compact
from symbayes.explain.summaries.moments import LONGEST_RESULT
from symbayes.inference.statistics import statistics_in
from symbayes.inference.summaries import expectation
from symbayes.notation import tree as t
from symbayes.notation.composing import (
    call,
    difference,
    extent,
    positive_first,
    product,
    scaled,
    summed,
    terms_of,
)
from symbayes.notation.derivation import STANDARD, Block, listed, text

_MOST_TERMS = 4


def of_several(task: Task, function: Expr) -> list[Block]:
    """The mean or the variance of a function of several variables."""
    task.derive_all()
    steps = task.steps()
    if task.name == "E":
        by_linearity(task, steps, function)
    elif task.variables and not _by_bilinearity(task, steps, function):
        moments = task.ask("E", t.Power(task.target, t.TWO)), t.Power(task.ask("E"), t.TWO)
        steps.then("=", difference(*moments), "definition")
    names = listed(task.write(variable.whole) for variable in task.variables)
    is_open = names and len(steps.steps) < 2
    return task.finish(steps, text("average over {}", names) if is_open else "")


def by_linearity(task: Task, steps: Steps, function: Expr) -> None:
    """An expectation of a sum as a sum of expectations, with the constants outside."""
    symbols, write = [variable.symbol for variable in task.variables], task.write
    if task.name != "E" or statistics_in(function):
        return
    constant, rest = function.as_independent(*symbols, as_Add=False)
    terms = Separator(symbols, task.knowledge.facts).terms(rest)
    if len(terms) > _MOST_TERMS or (len(terms) == 1 and constant is S.One):
        return
    means = {x: expectation(x, task.knowledge).value for x in terms.keys() - {S.One}}
    if any(mean in NOT_FINITE for mean in means.values()):
        return

    def combined(nodes: Mapping[Expr, t.Node], dotted: bool) -> t.Node:
        parts = (
            scaled(write(c), nodes.get(x, t.ONE), dotted and not isinstance(nodes.get(x), t.Name))
            for x, c in terms.items()
        )
        inside = positive_first(term for part in parts for term in terms_of(part))
        return scaled(write(constant), inside)

    asked = combined({x: task.ask("E", write(x)) for x in means}, dotted=False)
    found = combined({x: compact(mean, write) for x, mean in means.items()}, dotted=True)
    for formula, reason in ((asked, "linearity"), (found, "the moments")):
        if extent(formula) <= 2 * LONGEST_RESULT:
            steps.then("=", formula, reason, STANDARD)


def _by_bilinearity(task: Task, steps: Steps, function: Expr) -> bool:
    """The variance of `a x + b y + c`; whether the function is of that kind."""
    symbols, write = [variable.symbol for variable in task.variables], task.write
    terms = Separator(symbols, task.knowledge.facts).terms(function)
    if len(symbols) != 2 or terms.keys() - {S.One} != set(symbols):
        return False
    (a, b), names = (terms[x] for x in symbols), list(map(write, symbols))
    scales = [write(x) for x in (a**2, b**2, 2 * a * b)]
    moments = [task.ask("Var", names[0]), task.ask("Var", names[1]), task.ask("Cov", *names)]
    steps.then("=", summed(map(scaled, scales, moments)), "the variance of a sum")
    if values := _short_answers(task, moments):
        pairs = zip(scales, values, strict=True)
        parts = (
            scaled(scale, value, not isinstance(value, t.Name))
            for scale, value in pairs
            if value != t.ZERO
        )
        reason = "the covariance is 0" if values[-1] == t.ZERO else "the moments"
        steps.then("=", summed(parts), reason, STANDARD)
    return True


def covariance(task: Task) -> list[Block]:
    first, second = task.asked.targets
    for variable in filter(task.knowledge.informs, task.variables):
        task.derived(variable)
    means = [task.ask("E", x) for x in (product([first, second]), first, second)]
    steps = task.steps().then("=", difference(means[0], product(means[1:])), "definition")
    if values := _short_answers(task, means):
        formula = difference(values[0], t.Product(tuple(values[1:]), dotted=True))
        steps.then("=", formula, "the three means", STANDARD)
    return task.finish(steps)


def correlation(task: Task) -> list[Block]:
    both = task.ask("Cov", *task.asked.targets)
    task.explainer.explain(both)
    parts = [both, *(task.ask("Var", x) for x in task.asked.targets)]

    def quotient(nodes: Sequence[t.Node], dotted: bool) -> t.Node:
        return t.Fraction(nodes[0], call("sqrt", t.Product(tuple(nodes[1:]), dotted)))

    steps = task.steps().then("=", quotient(parts, dotted=False), "definition")
    if values := _short_answers(task, parts):
        steps.then("=", quotient(values, dotted=True), "put in the moments", STANDARD)
    return task.finish(steps)


def _short_answers(task: Task, questions: list[t.Call]) -> list[t.Node]:
    """The answers as they are written; none, if one is missing or they are long."""
    values = [Result.of(task.setting.try_answer(question)).value for question in questions]
    if any(value is None or value in NOT_FINITE for value in values):
        return []
    nodes = [compact(value, task.write) for value in values]
    return nodes if sum(map(extent, nodes)) <= 2 * LONGEST_RESULT else []
