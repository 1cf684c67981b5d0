"""Takes the cells of some columns from under a table's header."""

import csv
from array import array
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from symbayes import limits
from symbayes.datafiles.sheets import Row, Table, is_empty
from symbayes.datafiles.totals import Totals
from symbayes.errors import ModelError

_BATCH = 500
"""Rows at a time: few enough that they are gone before the garbage collector looks at them."""


class Column(NamedTuple):
    """The cells under one name, and the row of the file in which each stands."""

    table: Table
    name: str
    cells: list[Any]
    rows: Sequence[int]

    def error(self, at: int, problem: str) -> ModelError:
        return self.table.error(self.rows[at], problem, self.name)

    @property
    def filled(self) -> int:
        """Its length without the empty cells at its end."""
        end = len(self.cells)
        while end and is_empty(self.cells[end - 1]):
            end -= 1
        return end

    def cut(self, length: int) -> "Column":
        return self._replace(cells=self.cells[:length]) if length < len(self.cells) else self


def read_columns(table: Table, positions: Collection[int], totals: Totals) -> dict[int, Column]:
    """Skips empty rows, except in a table of one column, where one may be a missing value."""
    cells: dict[int, list[Any]] = {at: [] for at in positions}
    numbers = array("q")
    for rows, batch in _batches(table):
        if not _is_full(batch, len(table.header), min(positions)):
            rows, batch = _regular(table, rows, batch)
        if batch:
            columns = list(zip(*batch, strict=True))
            totals.note(rows, columns)
            for at, kept in cells.items():
                kept += columns[at]
            numbers.extend(rows)
    totals.note_last_row()
    found = {at: Column(table, table.header[at], kept, numbers) for at, kept in cells.items()}
    return {at: c.cut(c.filled) for at, c in found.items()} if table.width == 1 else found


def _batches(table: Table) -> Iterator[tuple[Sequence[int], list[Row]]]:
    """The rows below the header, and their numbers."""
    rows, done = table.sheet.rows(), 0
    while done <= table.header_row + limits.DATA_ROWS:
        batch: list[Row] = []
        try:
            batch.extend(islice(rows, _BATCH if done else table.header_row))
        except csv.Error as error:
            problem = f"a quotation mark is not closed where its cell ends ({error})."
            raise table.error(done + len(batch) + 1, problem) from None
        if not batch:
            return
        if done:
            yield range(done + 1, done + len(batch) + 1), batch
        done += len(batch)
    raise ModelError(f"{table.sheet.name} is too long: a table may have {limits.DATA_ROWS:,} rows.")


def _is_full(batch: list[Row], width: int, at: int) -> bool:
    """Whether all rows have the header's width, and something in one column."""
    return set(map(len, batch)) == {width} and all(map(str.strip, [str(r[at]) for r in batch]))


def _regular(table: Table, rows: Sequence[int], batch: list[Row]) -> tuple[list[int], list[Row]]:
    """The rows that count, each with the header's width."""
    width, separator = len(table.header), table.sheet.separator
    kept: dict[int, Row] = {}
    for number, row in zip(rows, batch, strict=True):
        lacks_a_cell = separator == " " and 0 < len(row) < width
        if lacks_a_cell or not all(map(is_empty, row[width:])):
            advice = " Are there decimal commas? Separate the columns with semicolons."
            problem = f"it has {len(row)} cells, but the header has {width}."
            raise table.error(number, problem + advice * (separator == ","))
        if table.width == 1 or not all(map(is_empty, row)):
            kept[number] = [*row[:width], *[""] * (width - len(row))]
    return list(kept), list(kept.values())
