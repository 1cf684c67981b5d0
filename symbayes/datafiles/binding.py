"""Decides which column belongs to which of a model's symbols."""

import os
from collections.abc import Collection, Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any

from symbayes.api.model import Model, read_source
from symbayes.api.objects import Translator
from symbayes.datafiles.cells import as_numbers
from symbayes.datafiles.columns import Column, read_columns
from symbayes.datafiles.sheets import Table, find_table
from symbayes.datafiles.symbols import Slot, slots
from symbayes.datafiles.totals import Totals
from symbayes.errors import EntryError, ModelError, Source, did_you_mean
from symbayes.inference import editing
from symbayes.notation.text_reader import read_statements
from symbayes.notation.tree import Node


def with_data(
    model: Model | str | os.PathLike[str] | Sequence[Node],
    path: str | os.PathLike[str],
    columns: Mapping[str, str] | None = None,
    *,
    sheet: str | None = None,
    keep: Collection[str] = (),
) -> Model:
    """The model, given the columns of a file that bear the names of its data and covariates.

    A model that cannot be built without its columns, such as a regression, comes as its text, its
    file or its statements. `columns` maps a symbol to its column where their names differ. The
    symbols in `keep` are left as they are.
    """
    if not isinstance(path, str | os.PathLike):
        raise ModelError("with_data takes the path of a file. Data in memory go to Model.given.")
    if isinstance(model, str | os.PathLike):
        source = Source(model) if isinstance(model, str) else read_source(Path(model))
        model = read_statements(source)
    known = slots(model.statements if isinstance(model, Model) else model)
    chosen = dict(columns or {})
    for name in chosen.keys() - known.keys():
        raise ModelError(f"The model has no data named {name}.{did_you_mean(name, known)}")
    wanted = {
        name: chosen.get(name, name)
        for name, slot in known.items()
        if name in chosen or (slot.is_open and name not in keep)
    }
    if not wanted:
        raise ModelError(f"The model has no data left to take from {path}.")
    table = find_table(Path(path), wanted.values(), sheet)
    positions = _positions(table, wanted, chosen.keys(), known)
    totals = Totals(table, positions.values())
    read = read_columns(table, set(positions.values()), totals)
    found = _at_own_lengths({name: read[at] for name, at in positions.items()}, known)
    values = {name: _value(name, column, known[name], totals) for name, column in found.items()}
    try:
        if isinstance(model, Model):
            return model.given(values)
        return Model(editing.replaced(model, Translator().statements(values)))
    except ModelError as error:
        raise _placed(error, found, table) from None


def _positions(
    table: Table, wanted: dict[str, str], chosen: Collection[str], known: dict[str, Slot]
) -> dict[str, int]:
    """The column of each symbol. A sample comes with all its covariates, or not at all."""
    found = {name: table.position(column, wanted.values()) for name, column in wanted.items()}
    taken = {found[name] for name in chosen}
    positions = {
        name: at
        for name, at in found.items()
        if at is not None and (name in chosen or at not in taken)
    }
    sizes = {known[name].size for name in positions}
    for name in (name for name in wanted if name not in positions):
        if name in chosen or not positions or (known[name].is_needed and known[name].size in sizes):
            raise table.lacks(wanted[name], name)
    return positions


def _at_own_lengths(columns: dict[str, Column], known: dict[str, Slot]) -> dict[str, Column]:
    """A sample with a size of its own may end before the longest does."""
    lengths: dict[Hashable, int] = {}
    for name, column in columns.items():
        size = known[name].size
        lengths[size] = max(lengths.get(size, 1), column.filled)
    if max(lengths.values()) < len(column.cells):
        return columns  # a last row with none of the values is an error to report
    return {name: column.cut(lengths[known[name].size]) for name, column in columns.items()}


def _value(name: str, column: Column, slot: Slot, totals: Totals) -> Any:
    if not column.cells:
        raise ModelError(f"{column.table.sheet.name} has no rows below its header.")
    numbers = as_numbers(column)
    totals.check(numbers)
    if slot.size is not None:
        return numbers
    if slot.is_random and len(numbers) > 1:
        raise column.error(
            1, f"{name} is one observation in the model. Declare a sample, as {name}[i] ~ ..."
        )
    if (differs := numbers != numbers[0]).any():
        raise column.error(
            int(differs.argmax()),
            f"the value changes here, but the model has one {name} for all rows. Write {name}[i].",
        )
    return numbers[0]


def _placed(error: ModelError, columns: dict[str, Column], table: Table) -> ModelError:
    """The model's objection to a value, at the row that the value came from."""
    for name, at in error.entries.items() if isinstance(error, EntryError) else ():
        if name in columns:
            return columns[name].error(at, error.message)
    return ModelError(f"With the data of {table.sheet.name}: {error.message}", error.span)
