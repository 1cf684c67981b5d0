"""Refuses a question that sees one sample in two ways, which would be taken as independent."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from sympy import Dummy

from symbayes.errors import UndecidedError
from symbayes.inference.conditioning import Knowledge
from symbayes.inference.relatives import with_totals
from symbayes.inference.spellings import names
from symbayes.inference.statements import is_statistic
from symbayes.inference.statistics import sample_names, statistics_in
from symbayes.inference.variable import Variable
from symbayes.notation import tree as t
from symbayes.special import split_item, substitute


def refuse_overlap(function: Any, knowledge: Knowledge) -> None:
    """Such as an item beside the sum, or beside an event about every item."""
    network, views = knowledge.network, defaultdict(set)
    if not network.scope.items:
        return
    for formula in (function, *knowledge.events, *(v.symbol for v in knowledge.seen)):
        for sample, view in _views(formula, knowledge):
            views[sample].add(view)
    for sample, found in views.items():
        if len(found) > 1 and sample not in knowledge.seen:
            first, second, *_ = sorted(found)
            raise UndecidedError(
                f"This ties {first} to {second} of {sample.name}, and I do not have their joint "
                "law. Declare the observations one by one, or as two samples."
            )


def refuse_unsettled(value: Any, conditions: Iterable[t.Node], knowledge: Knowledge) -> None:
    """Given only statistics of a sample, its items are still random."""
    sides = (node.operands[0] for node in conditions if isinstance(node, t.Relation))
    summarised = names(*filter(is_statistic, sides)) & {v.name for v in knowledge.seen}
    symbols = knowledge.values.bind(value).free_symbols if summarised else ()
    if left := sorted(summarised & {split_item(symbol)[0] for symbol in symbols}):
        raise UndecidedError(f"I cannot find the law of {left[0]} given only its statistics.")


def _views(formula: Any, knowledge: Knowledge) -> Iterator[tuple[Variable, str]]:
    network = knowledge.network
    unseen = [s for s in statistics_in(formula) if knowledge.variables_in(s)]
    formula = with_totals(formula, network) if unseen else formula
    statistics = statistics_in(formula)
    for name in {name for statistic in statistics for name in sample_names(statistic)}:
        yield from [(network.variables[name], "a statistic")] if name in network.variables else ()
    for symbol in substitute(
        formula, {statistic: Dummy() for statistic in statistics}
    ).free_symbols:
        if (variable := network.find(symbol.name)) and variable.is_sample:
            yield variable, "every item"
        elif variable and variable.part_of:
            yield variable.part_of, "an item" if split_item(symbol)[1] else variable.name
