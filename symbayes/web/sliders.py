"""Finds the numbers in a model's text that can be moved, and how far the model lets them go."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import Decimal
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import symbayes as sb
from symbayes.errors import Span
from symbayes.families import find
from symbayes.inference.statements import Statements
from symbayes.notation import tree as t
from symbayes.notation.mathml import mathml
from symbayes.notation.unicode import unicode

MOST_SLIDERS, LONGEST_LIST = 12, 5
LONGEST_TEXT, MOST_NODES = 100_000, 2_000
"""A larger model gets no sliders, as it is built several times to find the range of each."""
_ENTRY = re.compile(r"[^][(),\s]+")
_NUMBER = re.compile(r"-?\d{0,12}\.?\d{1,12}")


class Knob(NamedTuple):
    label: t.Node
    start: int
    end: int
    is_data: bool


def sliders_of(model: sb.Model, text: str) -> dict[str, Any]:
    """`pieces` are the stretches of the text around the numbers that the `sliders` stand for."""
    knobs = sorted(_knobs(Statements(model.statements)), key=lambda knob: knob.start)
    pieces, found, done = [], [], 0
    nodes = sum(1 for statement in model.statements for _ in statement.walk())
    for knob in knobs[:MOST_SLIDERS] if len(text) <= LONGEST_TEXT and nodes <= MOST_NODES else ():
        if knob.start >= done and (reach := _reach(text, knob)):
            pieces.append(text[done : knob.start])
            done = knob.end
            labels = {"label": mathml(knob.label), "name": unicode(knob.label)}
            group = "data" if knob.is_data else "prior"
            found.append({**labels, "group": group, "value": text[knob.start : done], **reach})
    return {"pieces": [*pieces, text[done:]], "sliders": found}


def _knobs(statements: Statements) -> Iterator[Knob]:
    declared = statements.declarations.values()
    used = {name for each in declared for name in t.names_in(each.right)}
    data = [each for each in declared if used.isdisjoint(t.names_in(each.target) - {each.index})]
    of_data = {
        name
        for each in data
        for node in (each.target, each.right, each.size or t.ONE)
        for name in t.names_in(node)
    }
    for left, right, _ in (*statements.assignments.values(), *statements.statistics):
        is_data = not of_data.isdisjoint(t.names_in(left))
        entries = list(islice(_entries(right), LONGEST_LIST + 1))
        yield from _knob(left, right.span, is_data)
        for at, entry in enumerate(entries if len(entries) <= LONGEST_LIST else (), 1):
            yield from _knob(t.Index(left, (t.Number(str(at)),)), entry, is_data)
    for each in declared:
        laws = [node for node in each.right.walk() if isinstance(node, t.Law)]
        for number, law in enumerate(laws, 1):
            for name, argument in _arguments(law):
                label = f"{unicode(each.target)}: {name}" + f" {number}" * (len(laws) > 1)
                yield from _knob(t.Words(label), argument.span, each in data)


def _entries(node: t.Node) -> Iterator[Span]:
    if isinstance(node, t.Numbers) and (span := node.span):
        for entry in _ENTRY.finditer(span.source.text, span.start, span.end):
            yield Span(span.source, *entry.span())


def _arguments(law: t.Law) -> Iterator[tuple[str, t.Node]]:
    with suppress(sb.ModelError):  # a law such as Discrete is no family
        for name, argument in zip(find(law.name).parameters, law.arguments, strict=False):
            yield argument.values() if isinstance(argument, t.Keyword) else (name, argument)


def _knob(label: t.Node, span: Span | None, is_data: bool) -> Iterator[Knob]:
    if span and _NUMBER.fullmatch(span.text):
        yield Knob(label, span.start, span.end, is_data)


def _reach(text: str, knob: Knob) -> dict[str, str] | None:
    """A range of a few times the value, cut to where the model stays valid."""

    @cache
    def is_valid(number: Decimal) -> bool:
        try:
            sb.model(f"{text[: knob.start]}{number:f}{text[knob.end :]}")
        except sb.SymbayesError:
            return False
        return True

    value = Decimal(text[knob.start : knob.end])
    size = abs(value) if 0 < abs(value) < 1 else max(abs(value), Decimal(5))
    unit = Decimal(10) ** size.adjusted()
    half = Decimal("0.5")
    is_whole = value % 1 == 0 and not (is_valid(value + half) or is_valid(value - half))
    step = min(unit / 10, Decimal(10) ** int(value.as_tuple().exponent))
    step = Decimal(1) if is_whole else min(step, Decimal("0.1") if size < 100 else step)
    limit = (3 * size / unit).to_integral_value("ROUND_CEILING") * unit
    floor = -limit if value < 0 or is_valid(-step) else Decimal(0)
    low, high = _farthest(value, -step, floor, is_valid), _farthest(value, step, limit, is_valid)
    if low == high:
        return None
    return {"min": f"{low:f}", "max": f"{high:f}", "step": f"{step:f}"}


def _farthest(
    value: Decimal, step: Decimal, limit: Decimal, is_valid: Callable[[Decimal], bool]
) -> Decimal:
    """The last valid number on the way from a valid value to the limit."""
    steps = int((limit - value) / step)
    for count in (steps, steps - 1):  # mostly the limit is valid, or is an open end such as 0
        if is_valid(value + count * step):
            return value + count * step
    steps = bisect_left(range(1, steps), True, key=lambda k: not is_valid(value + k * step))
    return value + steps * step
