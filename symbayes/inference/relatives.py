"""The variables that a model implies: a draw `y_new`, an item `y[2]`, a statistic `sum(y)`."""

from typing import TYPE_CHECKING, Any

from sympy import Expr, S, Symbol

from symbayes.inference.statistics import outside_statistics, sample_names, statistics_in
from symbayes.inference.totals import statistic_of
from symbayes.inference.variable import Variable
from symbayes.special import SampleProduct, item, split_item, substitute

if TYPE_CHECKING:
    from symbayes.inference.network import Network


def relative(name: str, network: "Network") -> Variable | None:
    variables = network.variables
    if name.endswith(")"):
        word, _, stem = name[:-1].partition("(")
        return statistic_of(variables[stem], word) if stem in variables else None
    stem, position = split_item(Symbol(name))
    like = variables.get(stem if position else name.removesuffix("_new"))
    if like is None or (position and not like.is_sample):
        return None
    if position.isdigit():
        variable = like.draw(name, lambda symbol: _at(symbol, like, position), network.facts)
        variable.part_of = like
        return variable
    return like if position else _fresh_draw(like, name, network)


def _fresh_draw(like: Variable, name: str, network: "Network") -> Variable:
    """Its covariates are new too, and so is any constant that has a `_new` value."""

    def renamed(symbol: Symbol) -> Expr:
        return fresh_constant(symbol, network, is_always_new=_varies(symbol, like))

    variable = like.draw(name, renamed, network.facts)
    variable.parents = tuple(p.name + "_new" * p.is_sample for p in network.parents_of(like))
    return variable


def fresh_constant(symbol: Symbol, network: "Network", is_always_new: bool = False) -> Expr:
    """What stands for a symbol in a fresh draw: `n_new` for `n`, if anything speaks of it."""
    stem = split_item(symbol)[0]
    new = f"{stem}_new"
    is_stated = new in network.statements.assignments or new in network.renewed
    if not (is_always_new or (is_stated and stem not in network.variables)):
        return symbol
    return network.scope.meaning_of(new) if new in network.scope.definitions else Symbol(new)


def _varies(symbol: Symbol, sample: Variable) -> bool:
    """Whether it changes from one item of the sample to the next."""
    return sample.index is not None and sample.index.name in (symbol.name, split_item(symbol)[1])


def _at(symbol: Symbol, sample: Variable, position: str) -> Expr:
    if symbol == sample.index:
        return S(int(position))
    return item(split_item(symbol)[0], position) if _varies(symbol, sample) else symbol


def for_item(formula: Expr, variable: Variable) -> Expr:
    """A formula about any item of a sample, as one about this item."""
    sample, position = variable.part_of, split_item(variable.symbol)[1]
    assert sample is not None
    return outside_statistics(formula, {s: _at(s, sample, position) for s in formula.free_symbols})


def with_totals(expression: Any, network: "Network") -> Any:
    """The expression with a sample's sum or extreme as a variable, if that is all it uses of it."""
    statistics, changes = set(statistics_in(expression)), {}
    for total in statistics:
        if not total.body.is_Symbol or isinstance(total, SampleProduct):
            continue
        name = split_item(total.body)[0]
        is_shared = any(name in sample_names(other) for other in statistics - {total})
        is_alone = not is_shared and total.body not in expression.free_symbols
        if is_alone and (variable := network.find(f"{total.word}({name})")):
            changes[total] = variable.symbol
    return substitute(expression, changes)
