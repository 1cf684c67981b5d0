"""Quantiles, central intervals and regions of highest density."""

from sympy import Expr, Float, Interval, S, Set, Union

from symbayes.explain.chains import Steps
from symbayes.explain.explainer import Task
from symbayes.explain.summaries.moments import LONGEST_RESULT
from symbayes.inference.answers import USUAL_LEVEL
from symbayes.laws import regions
from symbayes.laws.law import Law
from symbayes.notation import tree as t
from symbayes.notation.composing import difference, extent, given
from symbayes.notation.derivation import Block, Prose, text
from symbayes.notation.numerals import decimal, is_rounded
from symbayes.notation.writing import Writer
from symbayes.special.tails import Quantile


def _level(task: Task, level: Expr) -> t.Node:
    return task.write.but(decimals=True)(level)


def _quantile(task: Task, level: Expr, stem: str = "q", first: int = 1) -> t.Node:
    """A name for a quantile, which no other quantile of the derivation has."""
    key = stem, given(task.target, task.asked.conditions), level
    return task.write(task.setting.names.numbered(key, stem, first))


def _value(task: Task, level: Expr) -> Expr:
    """A quantile, in short names where the law has them."""
    named = task.only_variable and task.short()
    return regions.quantile(named.law if named else task.summarised(), level)


def _writer(task: Task) -> Writer:
    """A level stays a decimal inside a formula, but a result that is a fraction stays one."""
    return task.write if not task.value.free_symbols else task.write.but(decimals=True)


def _method(value: Expr) -> str:
    return "invert the distribution function" if value.has(Quantile, Float) else ""


def quantile(task: Task) -> list[Block]:
    """`quantile` and `median`."""
    law, is_median = task.summarised(), task.name == "median"
    probability = S.Half if is_median else task.setting.evaluator.level(task.asked, None)
    level = _level(task, probability)
    point = task.write(task.setting.names.plain((task.node, "quantile"), "q"))
    below = task.ask("P", t.relate(task.target, "<=", point))
    words = text(
        "The {} is the {} {} at which {} reaches {}:",
        "median" if is_median else "quantile",
        "least value" if _is_stepped(law) else "value",
        point,
        below,
        level,
    )
    value = _value(task, probability)
    steps = task.steps() if is_median else Steps(point)
    return [Prose(words), *steps.finish(value, _writer(task), _method(value))]


def interquartile_range(task: Task) -> list[Block]:
    task.summarised()
    names = [_quantile(task, S(n) / 4, "Q", n) for n in (1, 3)]
    low, high = values = [_value(task, S(n) / 4) for n in (1, 3)]
    blocks: list[Block] = [Prose(("The lower and the upper quartile are",))]
    for name, value in zip(names, values, strict=True):
        blocks += Steps(name).ending(value, _writer(task), _method(value), digits=5).blocks()
    steps = task.steps().then("=", difference(*reversed(names)), "definition")
    if low.is_number and high.is_number:
        value = task.value if task.value.is_Rational else task.value.evalf(20)
        return blocks + steps.ending(value, task.write).blocks()
    return blocks + steps.finish(high - low, _writer(task))


def interval(task: Task) -> list[Block]:
    law, region = task.summarised(), task.value
    level = task.setting.evaluator.level(task.asked, USUAL_LEVEL)
    tail = (1 - level) / 2
    if regions.is_angle(law) and not region.free_symbols:
        reason = (
            "For an angle, the two tails meet opposite the peak, and each has the probability {}:"
        )
        lead = Prose(text(reason, _level(task, tail)))
        return [lead, *_coverage(task, law, _inside(task, _pieces(region)), level)]
    quantiles = [_quantile(task, tail), _quantile(task, 1 - tail)]
    words = text(
        "The central interval leaves out {}the probability {} on each side, so it runs from the "
        "{} quantile {} to the {} quantile {}:",
        "at most " if _is_stepped(law) else "",
        _level(task, tail),
        _level(task, tail),
        quantiles[0],
        _level(task, 1 - tail),
        quantiles[1],
    )
    blocks: list[Block] = [Prose(words)]
    values = [_value(task, tail), _value(task, 1 - tail)]
    for quantile, value in zip(quantiles, values, strict=True):
        if value.is_number or extent(task.write(value)) <= LONGEST_RESULT:
            blocks += Steps(quantile).ending(value, _writer(task), _method(value)).blocks()
    ends = quantiles if region.free_symbols else [_end(task, value) for value in values]
    return blocks + _coverage(task, law, _between(task, *ends), level)


def highest_density(task: Task) -> list[Block]:
    law, region = task.summarised(), task.value
    level = task.setting.evaluator.level(task.asked, USUAL_LEVEL)
    if task.only_variable and (named := task.short()):
        region = regions.highest_density(named.law, level)
    pieces = _pieces(region)
    if _is_stepped(law) or not pieces:
        words = "Take the most probable values, until they have at least the probability {}:"
        lead = Prose(text(words, _level(task, level)))
        if not isinstance(region, Interval):
            return [lead, *task.finish(task.steps())]
        event = _between(task, _end(task, region.start), _end(task, region.end))
        return [lead, *_coverage(task, law, event, level)]
    if len(pieces) > 1:
        shape = "Here the density has several peaks, and the region is in pieces:"
    elif {region.start, region.end}.isdisjoint(law.hull.ends):
        shape = "So the density is the same at its two ends:"
    else:
        shape = "Here it reaches an edge of the support:"
    words = "The region has the probability {}, and a higher density inside than outside. {}"
    event = _inside(task, pieces)
    return [Prose(text(words, _level(task, level), shape)), *_coverage(task, law, event, level)]


def _pieces(region: Set) -> list[Interval]:
    parts = region.args if isinstance(region, Union) else (region,)
    return [part for part in parts if isinstance(part, Interval)]


def _inside(task: Task, pieces: list[Interval]) -> t.Node:
    events = [_between(task, _end(task, piece.start), _end(task, piece.end)) for piece in pieces]
    return t.Logic("or", tuple(events)) if len(events) > 1 else events[0]


def _is_stepped(law: Law) -> bool:
    """Whether the distribution function has jumps, and so may pass over a level."""
    return any(part.support.discrete for part in law.parts)


def _end(task: Task, value: Expr) -> t.Node:
    is_plain = not value.is_number or value.is_infinite or value.is_Integer
    return _writer(task)(value) if is_plain else decimal(value)


def _between(task: Task, low: t.Node, high: t.Node) -> t.Node:
    return t.Relation((low, task.target, high), ("<=", "<="))


def _coverage(task: Task, law: Law, event: t.Node, level: Expr) -> list[Block]:
    """`P(a <= theta <= b | y) = 0.95`, or what it comes to where the law has jumps."""
    steps = Steps(task.ask("P", event))
    if not _is_stepped(law):
        return steps.then("=", _level(task, level)).blocks()
    if not task.value.free_symbols and not is_rounded(event):
        return steps.ending(task.setting.answer(steps.left).evalf(), task.write).blocks()
    return steps.then(">=", _level(task, level)).blocks()
