"""Reduces the data of a model of vectors to the statistics that its densities hold."""

from collections import Counter
from typing import TYPE_CHECKING, Any

from sympy import Add, Expr, ImmutableMatrix, S, Symbol

from symbayes.errors import EntryError, ModelError
from symbayes.multivariate.algebra import matrices as a
from symbayes.multivariate.arrays import Array, Tall, explicit, multiplied, require_writable
from symbayes.multivariate.declaring.variable import Variable
from symbayes.multivariate.writing import described

if TYPE_CHECKING:
    from symbayes.multivariate.declaring.network import VectorNetwork


def bind(network: "VectorNetwork") -> None:
    for variable in network.variables.values():
        sample = variable.sample
        whole = Symbol(variable.name) if variable.space == "labels" and not sample else None
        whole = whole or (sample.whole if sample else variable.symbol)
        rows = network.given.get(whole, network.names.definitions.get(whole))
        if rows is not None and variable.space == "labels":
            counted = sample.statistics["sum"] if sample else variable.symbol
            network.given[counted] = _counts(
                rows if sample else ImmutableMatrix([rows]), variable, network
            )
        elif rows is not None and sample:
            _summarise(rows, variable, network)
        if rows is not None and variable.space == "counts":
            _check_counts(
                _telling_rows(rows) if sample else {1: list(explicit(rows))}, variable, network
            )
    for word, name, node in network.layout.statistics:
        sample = network.variables[name].sample
        assert sample is not None
        key = "scatter" if word == "var" else "mean" if "mean" in sample.statistics else "sum"
        n, symbol = sample.size, sample.statistics[key]
        if symbol in network.given or symbol in network.names.definitions:
            raise ModelError(f"This is settled already by what else is given of {name}.", node.span)
        factor = {("var", "scatter"): n - 1, ("sum", "mean"): 1 / n, ("mean", "sum"): n}
        value = network.reader(node)
        if not a.is_matrix(value):
            raise ModelError(f"The {word} of {name} is a vector, not one number.", node.span)
        network.names.definitions[symbol] = a.product(factor.get((word, key), S.One), value)


def _summarise(rows: Array, variable: Variable, network: "VectorNetwork") -> None:
    assert variable.sample is not None
    if isinstance(rows, Tall):
        total = rows.cross(Tall(rows.array[:, :1] ** 0))
        scatter = rows.cross(rows) - total * total.T / rows.rows
    else:
        ones = ImmutableMatrix.ones(rows.rows, 1)
        total = multiplied(rows.T, ones)
        scatter = multiplied(rows.T.row_join(total), rows.col_join(-total.T / rows.rows))
    found = {"sum": total, "mean": total / rows.rows, "scatter": scatter}
    store = network.names.definitions if total.free_symbols else network.given
    store.update({symbol: found[key] for key, symbol in variable.sample.statistics.items()})


def _place(variable: Variable, network: "VectorNetwork") -> Any:
    return network.spelling.statements.assignments[variable.name].right.span


def _counts(labels: Array, variable: Variable, network: "VectorNetwork") -> ImmutableMatrix:
    letter, name = variable.symbol.rows, variable.name
    size = network.given.get(letter, letter)
    if not size.is_Integer:
        message = (
            f"To count the labels of {name}, give the number of categories, as in {letter} = 3."
        )
        raise ModelError(message, _place(variable, network))
    require_writable(size, 1)
    listed = labels.array.ravel().tolist() if isinstance(labels, Tall) else list(labels)
    counted, allowed = Counter(listed), range(1, size + 1)
    for label in counted:
        if not (S(label).is_number and label % 1 == 0 and int(label) in allowed):
            place = f"{name}[{listed.index(label) + 1}]" if variable.sample else name
            shown = f"{label:g}" if isinstance(label, float) else described(label)
            message = f"{place} = {shown} cannot occur: the categories are 1 to {size}."
            raise EntryError(message, _place(variable, network), {name: listed.index(label)})
    return ImmutableMatrix([counted[label] for label in allowed])


def _telling_rows(rows: Array) -> dict[int, list[Expr]]:
    """The rows by their numbers; of many, only the first and the first that is unlike it."""
    if not isinstance(rows, Tall):
        return dict(enumerate(rows.tolist(), start=1))
    array, totals = rows.array, rows.array.sum(axis=1)
    is_odd = ((array < 0) | (array % 1 != 0)).any(axis=1) | (totals != totals[0])
    return {at + 1: list(Tall(array[at]).explicit()) for at in (0, int(is_odd.argmax()))}


def _check_counts(
    rows: dict[int, list[Expr]], variable: Variable, network: "VectorNetwork"
) -> None:
    """Where n has no value, the counts give it."""
    for at, row in rows.items():
        name = f"{variable.name}[{at}]" if variable.sample else variable.name
        if wrong := [x for x in row if x.is_number and not (x.is_Integer and x >= 0)]:
            message = f"{name} cannot occur: {described(wrong[0])} is not a count."
            raise ModelError(message, _place(variable, network))
        found: Expr = Add(*row)
        needed = variable.total.xreplace(network.given)
        if needed.is_Symbol and needed not in found.free_symbols:
            network.given[needed] = found
        elif (found - needed).is_number and found != needed:
            message = (
                f"{name} cannot occur: its counts total {found}, and the model needs {needed}."
            )
            raise ModelError(message, _place(variable, network))
