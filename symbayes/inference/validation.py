"""Checks that the given values are valid, and that the data can occur."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sympy import And, Eq, Expr, S, Symbol

from symbayes.algebra.conditions import Condition
from symbayes.algebra.data import Table
from symbayes.algebra.facts import Facts
from symbayes.algebra.samples import facts_of_sample
from symbayes.errors import EntryError, ModelError
from symbayes.inference.lists import entry_span
from symbayes.inference.requirements import Requirement
from symbayes.inference.statistics import statistics_in
from symbayes.inference.values import Values
from symbayes.inference.variable import Variable
from symbayes.notation.meaning import as_typed
from symbayes.notation.unicode import unicode
from symbayes.notation.writing import Writer
from symbayes.special import Indicator, SampleMax, SampleMin, SampleSum, split_item


class Failure(NamedTuple):
    """The values at which a condition fails, and their row if they come from lists."""

    values: dict[Expr, Expr]
    row: int | None = None

    def name(self, variable: Variable) -> str:
        return variable.name if self.row is None else f"{variable.name}[{self.row + 1}]"


def check_requirements(requirements: Iterable[Requirement], values: Values) -> None:
    for requirement in _with_fresh_draws(requirements, values) if values else ():
        if (failure := _failure(requirement.condition, values)) is not None:
            error, row = requirement.error(failure.values), failure.row
            names = sorted(split_item(symbol)[0] for symbol in requirement.condition.free_symbols)
            span = next((values.places[n].span for n in names if n in values.places), error.span)
            entries = {name: row for name in names if name in values.lists and row is not None}
            raise EntryError(error.message, span, entries)


def _with_fresh_draws(requirements: Iterable[Requirement], values: Values) -> Iterator[Requirement]:
    """What holds for `n` must hold for `n_new`."""
    fresh = {s.name.removesuffix("_new"): s for s in values.scalars if s.name.endswith("_new")}
    for requirement in requirements:
        yield requirement
        stems = ((s, split_item(s)[0]) for s in requirement.condition.free_symbols if fresh)
        if changes := {symbol: fresh[stem] for symbol, stem in stems if stem in fresh}:
            yield requirement._replace(condition=requirement.condition.substitute(changes))


def check_data(variables: Iterable[Variable], values: Values) -> None:
    for variable in variables:
        if values.has(variable.name):
            _check_support(variable, values)
            _check_zeros(variable, values)
        if variable.name in values.summarised:
            _check_statistics(variable, values)


def data_conditions(variable: Variable) -> list[Condition]:
    """Where an observation can lie: not on an end at which the density is 0 or infinite."""
    density, found = variable.density, []
    for condition in density.conditions:
        is_singular = condition.sign == "<=" and condition.margin in density.powers
        is_open = is_singular and not variable.support.discrete
        found.append(condition._replace(sign="<") if is_open else condition)
    indicators = (b for b, k in density.powers.items() if isinstance(b, Indicator) and k == 1)
    return found + [Condition(S.Zero, "<", indicator) for indicator in indicators]


def _failure(condition: Condition, values: Values) -> Failure | None:
    bound = condition.map(values.bind)
    items = {symbol for symbol in bound.free_symbols if split_item(symbol)[1]}
    table = values.table(items)
    if table is None or not table.length:
        fails = Facts().decide(bound) is False or bound.margin.has(S.ImaginaryUnit)
        return Failure(values.visible_scalars()) if fails else None
    row = _failing_row(bound, table) if bound.free_symbols <= items else None
    return None if row is None else Failure(values.visible_scalars() | table.row(row), row)


def _failing_row(condition: Condition, table: Table) -> int | None:
    if condition.sign == "whole" and (scaled := table.polynomial(condition.left)):
        numbers, denominator = scaled
        rows = enumerate(numbers if denominator > 1 else ())
        return next((at for at, number in rows if number % denominator), None)
    if condition.sign in ("<", "<=") and (scaled := table.polynomial(condition.margin)):
        least = int(condition.sign == "<")
        rows = enumerate(scaled[0] if min(scaled[0]) < least else ())
        return next((at for at, number in rows if number < least), None)
    for row, _ in table.distinct_rows() or ():
        if Facts().decide(condition.substitute(row)) is False:
            return next(at for at in range(table.length) if table.row(at) == row)
    return None


def _check_support(variable: Variable, values: Values) -> None:
    conditions = data_conditions(variable)
    failure = next(filter(None, (_failure(condition, values) for condition in conditions)), None)
    if failure is None:
        return
    write, place = Writer(decimals=True, focus=variable.symbol), values.places[variable.name]
    value = (
        as_typed(place) if failure.row is None else unicode(write(failure.values[variable.symbol]))
    )
    others = {symbol: x for symbol, x in failure.values.items() if symbol != variable.symbol}
    needs = [
        c.right.args[0] if isinstance(c.right, Indicator) else c.boolean()
        for c in (condition.substitute(others) for condition in conditions)
        if c.free_symbols
    ]
    raise EntryError(
        f"{failure.name(variable)} = {value.replace('−', '-')} cannot occur: "
        f"its distribution needs {unicode(write(And(*needs)))}.",
        entry_span(place, failure.row),
        {variable.name: failure.row or 0},
    )


def _check_zeros(variable: Variable, values: Values) -> None:
    """A rate of 0 allows only a count of 0, whatever the unknowns are."""
    known = variable.density.split(list(map(Symbol, variable.parents)))[1]
    for base, exponent in known.powers.items():
        is_count = variable.symbol in exponent.free_symbols and not base.is_number
        if not (is_count and _failure(Condition(S.Zero, "<", base), values)):
            continue
        impossible = Indicator(And(Eq(base, 0), exponent > 0))
        if failure := _failure(Condition(impossible, "<", S.One), values):
            zero = unicode(Writer()(base))
            message = f"{failure.name(variable)} cannot have its value where {zero} is 0."
            raise ModelError(message, values.places[variable.name].span)


def _check_statistics(variable: Variable, values: Values) -> None:
    y, index, size = variable.symbol, variable.index, variable.size
    conditions, facts = data_conditions(variable), variable.law.facts
    total, least, most = (kind(y, index, size) for kind in (SampleSum, SampleMin, SampleMax))
    stated = {assignment: values.scope(assignment.left) for assignment in values.stated}
    implied = [
        *(
            fact
            for condition in conditions
            for fact in facts_of_sample(condition, index, size, facts)
        ),
        Condition(least, "<=", most),
        Condition(size * least, "<=", total),
        Condition(total, "<=", size * most),
        *[Condition(most, "<=", total)] * facts.is_nonnegative(y),
        Condition(total**2, "<=", size * SampleSum(y**2, index, size)),
    ]
    if Condition(y, "whole") in conditions:  # a mean may have been rounded, so it is let through
        implied += [Condition(x, "whole") for x in (total, least, most) if x in stated.values()]
    for needed in implied:
        if Facts().decide(needed.map(values.bind)) is False:
            involved = {*statistics_in(needed.left), *statistics_in(needed.right)}
            blamed = [a.statement for a, x in stated.items() if involved & {*statistics_in(x)}]
            rule = (
                "a whole number" if needed.sign == "whole" else unicode(Writer()(needed.boolean()))
            )
            message = f"{', '.join(map(as_typed, blamed))} cannot occur: the model needs {rule}."
            raise ModelError(message, blamed[0].span if blamed else variable.place)
