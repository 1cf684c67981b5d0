"""The numbers, lists and statistics that a model is given, and putting them into formulas."""

from collections.abc import Collection, Iterable
from copy import copy
from typing import Any

from sympy import Expr, S, Symbol

from symbayes import limits
from symbayes.algebra.data import Entries, Table
from symbayes.algebra.facts import Facts
from symbayes.algebra.separation import items_in
from symbayes.errors import ModelError
from symbayes.inference.lists import read_list
from symbayes.inference.scope import Scope, is_list, part_of_a_sample
from symbayes.inference.statements import Assignment, assigned_name, is_statistic
from symbayes.inference.statistics import (
    complexity,
    derived,
    plain_equation,
    sample_names,
    solved,
    statistics_in,
    with_statistics,
)
from symbayes.notation import tree as t
from symbayes.notation.meaning import as_typed
from symbayes.special import (
    Statistic,
    power,
    split_item,
    substitute,
)


class Values:
    """Values are put in as late as can be, so that a derivation can be shown in symbols first."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.scalars: dict[Expr, Expr] = {}
        self.lists: dict[str, Entries] = {}
        self.statistics: dict[Expr, Expr] = {}
        self.stated: list[Assignment] = []
        self.places: dict[str, t.Node] = {}
        self.hidden: frozenset[str] = frozenset()
        self.shown: frozenset[str] = frozenset()
        self._computed: dict[Expr, Expr] = {}
        for name, assignment in scope.statements.assignments.items():
            if name not in scope.definitions:
                self._assign(name, assignment)
        self._settle_sizes()
        self._settle_extents()
        self._state(scope.statements.statistics)

    def __bool__(self) -> bool:
        return bool(self.scalars or self.lists or self.statistics)

    def has(self, name: str) -> bool:
        """Whether anything is given about a variable or a constant."""
        is_given = Symbol(name) in self.scalars or name in self.lists or name in self.summarised
        return is_given and name not in self.hidden

    @property
    def summarised(self) -> set[str]:
        return {name for statistic in self.statistics for name in sample_names(statistic)}

    def hiding(self, names: Iterable[str]) -> "Values":
        """The same, as it was before these variables were seen."""
        values = copy(self)
        values.hidden = frozenset(names)
        return values

    def only_names(self) -> "Values":
        """Without the numbers and lists; a statistic that was given a name keeps it."""
        values = copy(self)
        values.statistics = {
            s: v for s, v in self.statistics.items() if not v.is_number and s.size.is_Symbol
        }
        values.scalars, values.lists, values._computed = {}, {}, {}
        values.stated = [a for a in self.stated if t.names_in(a.right)]
        return values

    def showing(self, items: Iterable[str]) -> "Values":
        """The same, with the entries of these items, such as `y[2]`, of lists that are hidden."""
        values = copy(self)
        values.shown = frozenset(items)
        return values

    def overriding(self, assignments: list[Assignment], meaning: Scope) -> "Values":
        """The same, with the values that a question states after its bar."""
        values = copy(self)
        values.scalars, values.lists = dict(self.scalars), dict(self.lists)
        values.places, values._computed = dict(self.places), {}
        statistics = [a for a in assignments if is_statistic(a.left)]
        names = {
            name
            for a in assignments
            for name in t.names_in(a.left)
            if not isinstance(a.left, t.Index) or is_list(a.right)
        }
        kept = [a for a in self.stated if names.isdisjoint(t.names_in(a.left))]
        values.statistics, values.stated = {}, []
        for name in names & values.lists.keys():
            del values.lists[name]
        for assignment in assignments:
            if assignment not in statistics:
                values._assign(assigned_name(assignment.left), assignment, meaning)
        for name, assignment in self.scope.statements.assignments.items():  # such as y = 0.75*n
            if (
                Symbol(name) in self.scalars
                and name not in names
                and names & t.names_in(assignment.right)
            ):
                values._assign(name, assignment)
        values.hidden = self.hidden - names - {f"{name}^2" for name in names}
        values._settle_sizes()
        values._state([*kept, *statistics])
        return values

    def bind(self, expression: Any) -> Any:
        if not self or expression.is_Number:
            return expression
        expression = substitute(expression, self._entries_in(expression) | self.visible_scalars())
        found = {s: value for s in statistics_in(expression) if (value := self._of(s)) is not None}
        if not found:
            return expression
        return with_statistics(expression, found)

    def visible_scalars(self) -> dict[Expr, Expr]:
        return {s: v for s, v in self.scalars.items() if s.name not in self.hidden}

    def lacking(self, expressions: Iterable[Any]) -> list[Statistic]:
        """The statistics in them of samples of which only other numbers are given."""
        numeric = (s for s, value in self.statistics.items() if value.is_number)
        names = {name for statistic in numeric for name in sample_names(statistic)} - self.hidden
        if not names:
            return []
        found = (s for expression in expressions for s in statistics_in(expression))
        return [statistic for statistic in dict.fromkeys(found) if sample_names(statistic) & names]

    def table(self, items: Collection[Symbol]) -> Table | None:
        """The lists of these items, if all are given."""
        names = {item: split_item(item)[0] for item in items if split_item(item)[1]}
        if not names or any(
            name not in self.lists or name in self.hidden for name in names.values()
        ):
            return None
        columns = {item: self.lists[name] for item, name in sorted(names.items(), key=str)}
        length = len(next(iter(columns.values())))
        positions = {
            index: Entries(range(1, length + 1), 1) for index in items if index not in names
        }
        return Table(columns | positions, Facts())

    def _entries_in(self, expression: Any) -> dict[Expr, Expr]:
        entries = {}
        for symbol in expression.free_symbols if self.lists else ():
            name, at = split_item(symbol)
            is_visible = name not in self.hidden or symbol.name in self.shown
            if at.isdigit() and is_visible and int(at) <= len(self.lists.get(name, ())):
                entries[symbol] = self.lists[name][int(at) - 1]
        return entries

    def _of(self, statistic: Statistic) -> Expr | None:
        if sample_names(statistic) & self.hidden:
            return None
        if statistic not in self._computed:
            body = statistic.body
            plain = statistic.over(self.bind(body)) if body.has(Statistic) else statistic
            if table := self.table(items_in(plain.body, statistic.index)):
                self._computed[statistic] = table.statistic(plain)
            elif items_in(body, statistic.index) == {statistic.index} and _is_short(statistic.size):
                positions = {statistic.index: Entries(range(1, statistic.size + 1), 1)}
                self._computed[statistic] = Table(positions, Facts()).statistic(plain)
            elif (value := derived(statistic, self.statistics)) is not None:
                self._computed[statistic] = value
        return self._computed.get(statistic)

    def _assign(self, name: str, assignment: Assignment, meaning: Scope | None = None) -> None:
        node, meaning = assignment.right, meaning or self.scope
        self.places[name] = node
        if any(index.name == name for index, _ in self.scope.items.values()):
            message = f"{name} is an index, so it takes no value. Its range is {name} = 1..n."
            raise ModelError(message, assignment.statement.span)
        if is_list(node) != (name in self.scope.items):
            raise ModelError(self._shape_problem(name, is_list(node)), assignment.statement.span)
        written = () if isinstance(node, t.Value) else sorted(t.names_in(node))
        if random := [other for other in written if other in self.scope.declared]:
            message = f"The value of {name} cannot depend on {random[0]}, which is random."
            raise ModelError(message, node.span)
        if is_list(node):
            self.lists[name] = read_list(node, meaning)
            return
        value = meaning(node)
        if value.is_infinite:
            raise ModelError(f"{name} must be finite.", node.span)
        if name.endswith("^2") and name not in self.scope.declared:
            if value.is_negative:
                raise ModelError(
                    f"{name} is a square, so it cannot be {as_typed(node)}.", node.span
                )
            name, value = name[:-2], power(value, S.Half)
            self.places[name] = node
        elif f"{name}^2" in self.scope.declared:
            name, value = f"{name}^2", value**2
        self._set(Symbol(name), value)

    def _shape_problem(self, name: str, has_list: bool) -> str:
        if not has_list:
            return f"{name} has an index, so its value is a list, such as {name} = [3, 0, 2]."
        if name in self.scope.declared:
            return f"{name} is one value, not a list. Declare a sample as {name}[i] ~ ..."
        return f"{name} is a list, but no statement uses {name}[i]."

    def _set(self, symbol: Symbol, value: Expr) -> None:
        """A value may hold other symbols, as `y = 0.75*n` does."""
        if not value.is_Number:
            value = substitute(value, self.visible_scalars())
        earlier = {s: v for s, v in self.scalars.items() if not v.is_Number and v.has(symbol)}
        self.scalars |= {s: substitute(v, {symbol: value}) for s, v in earlier.items()}
        self.scalars[symbol] = value

    def _settle_sizes(self) -> None:
        """A list gives its sample's size, and all that give one size must agree."""
        origins: dict[Expr, str] = {}
        for name, entries in self.lists.items():
            written = self.scope.items[name][1]
            size = substitute(written, self.scalars)
            if size.is_Symbol:
                self._set(size, S(len(entries)))
                self.places.setdefault(size.name, self.places[name])
                origins[written] = name
            elif size != len(entries):
                raise self._unequal_lengths(name, size, origins.get(written))

    def _settle_extents(self) -> None:
        """A sum from 1 to 10 says that the sample has 10 items."""
        for assignment in self.scope.statements.statistics:
            self.scope(assignment.left)
        for (written, last), node in self.scope.extents.items():
            size, last = substitute(written, self.scalars), substitute(last, self.scalars)
            if size.is_Symbol and last.is_Integer:
                self._set(size, last)
                self.places.setdefault(size.name, node)
            elif size != last:
                raise part_of_a_sample(node)

    def _unequal_lengths(self, name: str, size: Expr, other: str | None) -> ModelError:
        length = len(self.lists[name])
        message = f"{name} has {length} value{'s' * (length != 1)}, but "
        message += f"{f'{other} has' if other else 'its size is'} {size}: the lengths must agree."
        if {name, other} <= self.scope.declared.keys():
            message += " Give each sample a range of its own, as in j = 1..m."
        return ModelError(message, self.places[name].span)

    def _state(self, assignments: list[Assignment]) -> None:
        """Solves the stated statistics for plain sums, simplest first."""
        self.stated = [*self.stated, *assignments]
        for assignment in sorted(assignments, key=lambda a: complexity(self.scope(a.left))):
            left, right, statement = assignment
            self.places = (
                dict.fromkeys(t.names_in(left) & self.scope.items.keys(), statement) | self.places
            )
            stated = substitute(self.scope(right), self.scalars)
            formula, value = plain_equation(self.bind(self.scope(left)), stated, self.statistics)
            if statistics_in(formula):
                is_spread = isinstance(left, t.Call) and left.name in ("var", "sd")
                found = solved(formula, value, self.statistics)
                if found is None or (is_spread and value.is_negative):
                    raise ModelError(f"{as_typed(statement)} cannot hold.", statement.span)
                self.statistics, self._computed = found, {}
            elif value.is_Symbol:
                self._set(value, formula)
            elif not _agree(formula, value, right):
                shown = formula if formula.is_Integer else formula.evalf(6)
                message = f"{as_typed(left)} is {shown} by the rest of the model"
                raise ModelError(f"{message}, not {as_typed(right)}.", statement.span)


def _is_short(size: Expr) -> bool:
    return bool(size.is_Integer and size <= limits.EXPANDED_TERMS)


def _agree(computed: Expr, stated: Expr, node: t.Node) -> bool:
    """Equal, or equal to the decimals that were typed."""
    decimals = len(node.text.partition(".")[2]) if isinstance(node, t.Number) else 0
    gap = computed - stated
    return gap == 0 or bool(decimals and gap.is_number and 2 * abs(gap) * 10**decimals <= 1)
