"""Opens a data file, and finds the table in it by the names in its header."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from symbayes import limits
from symbayes.errors import ModelError, did_you_mean
from symbayes.notation.tokens import spelled

HEADER_WITHIN = 100
"""Rows at the top of a file in which the header is looked for."""

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_SEPARATORS = ";,\t| "  # a file of one column is read with the first, so its commas stay in it
_MOST_LISTED = 12

Row = Sequence[Any]


class Sheet(NamedTuple):
    """One way to read a file as rows: a workbook's sheet, or text cut at one separator."""

    name: str
    top: list[list[str]]
    """The first rows, as text."""
    rows: Callable[[], Iterator[Row]]
    separator: str | None = None


class Table(NamedTuple):
    """A sheet, and the header that was found in it."""

    sheet: Sheet
    header_row: int
    """Counted from 1, as a spreadsheet does."""
    header: list[str]

    @property
    def width(self) -> int:
        """How many columns have a name."""
        return sum(map(bool, self.header))

    def position(self, name: str, taken: Collection[str] = ()) -> int | None:
        """The column of exactly this name, or else one like it that is not among `taken`."""
        same = [at for at, cell in enumerate(self.header) if cell == name]
        found = same or [
            at
            for at, cell in enumerate(self.header)
            if _folded(cell) == _folded(name) and cell not in taken
        ]
        if len(found) > 1:
            one, other = (shown(self.header[at]) for at in found[:2])
            problem = f"the columns {one} and {other} could both be {name}. Rename one."
            raise self.error(self.header_row, problem)
        return found[0] if found else None

    def error(self, row: int, problem: str, column: str = "") -> ModelError:
        place = f"{self.sheet.name}, row {row}" + f", column {column}" * bool(column)
        return ModelError(f"{place}: {problem}")

    def lacks(self, column: str, variable: str) -> ModelError:
        """The error for a variable whose column is not here."""
        names = [cell for cell in self.header if cell]
        start = f"{self.sheet.name} has no column {column}"
        if not any(letter.isalpha() for name in names for letter in name):
            return ModelError(f"{start}: it has no header. Name the columns in its first row.")
        if any("\0" in name for name in names):
            return ModelError(f"{self.sheet.name} is not UTF-8 text. Save it as CSV UTF-8.")
        listed = ", ".join(map(shown, names[:_MOST_LISTED])) + ", …" * (len(names) > _MOST_LISTED)
        advice = did_you_mean(column, names) if column != variable else ""
        return ModelError(
            f"{start}. Its columns are {listed}.{advice} Choose one with --set {variable}=COLUMN."
        )


def is_empty(cell: object) -> bool:
    return isinstance(cell, str) and not cell.strip()


def shown(cell: object) -> str:
    """A cell as a message quotes it."""
    text = str(cell).strip()
    return repr(text if len(text) <= 40 else text[:39] + "…")


def find_table(path: Path, names: Collection[str], sheet: str | None = None) -> Table:
    """The table whose header has most of the names; with none of them, the likeliest table."""
    wanted = set(map(_folded, names))

    def fit(table: Table) -> tuple[int, int]:
        return len(wanted & set(map(_folded, set(table.header)))), table.width

    tables = [
        Table(each, row, cells)
        for each in _open(path, sheet)
        for row, cells in enumerate(each.top, 1)
        if any(cells)
    ]
    if not tables:
        raise ModelError(f"{path} is empty.")
    best = max((t for t in tables if t.sheet.separator != " "), key=fit, default=tables[0])
    if fit(best) == (0, 1):  # spaces come last, as they also stand in titles and in names
        spaced = (
            t for t in tables if fit(t)[0] and any(r[1:] for r in t.sheet.top[t.header_row :])
        )
        best = max(spaced, key=fit, default=best)
    matched = fit(best)[0]
    rivals = (t for t in tables if t.sheet is not best.sheet and fit(t)[0] == matched)
    if matched and best.sheet.separator is None and (rival := next(rivals, None)):
        raise ModelError(
            f"{best.sheet.name} and {rival.sheet.name} both have the model's columns. "
            "Name one of them as the data."
        )
    return best


def _folded(name: str) -> str:
    """A name without its letter case, its spaces, or an index such as `[i]`."""
    plain = spelled(unicodedata.normalize("NFKC", name[:200])).casefold()
    return re.sub(r"[\s_]|\[[ijk]\]$", "", plain)


def _open(path: Path, sheet: str | None) -> list[Sheet]:
    try:
        with path.open("rb") as file:
            content = file.read(limits.DATA_MB * 2**20 + 1)
    except OSError as error:
        raise ModelError(f"I cannot read {path}: {error.strerror}.") from None
    if len(content) > limits.DATA_MB * 2**20:
        raise ModelError(f"{path} is too large: a data file may have {limits.DATA_MB} MB.")
    if path.suffix.lower() in WORKBOOKS:
        return _workbook_sheets(path, content, sheet)
    if sheet is not None:
        raise ModelError(f"{path} is not a workbook, so it has no sheet {sheet}.")
    sheets = [_text_sheet(path, content, separator) for separator in _SEPARATORS]
    for each in sheets:
        if _has_row_names(each.top, content):
            return [each._replace(top=[["", *each.top[0]]])]
    return sheets


def _has_row_names(top: list[list[str]], content: bytes) -> bool:
    """R's write.table starts each row with a quoted name, which has no cell in the header."""
    rows = [row for row in top[1:] if row]
    if not rows or not all(len(row) == len(top[0]) + 1 and row[-1] for row in rows):
        return False
    return all(line.startswith(b'"') for line in islice(io.BytesIO(content), len(rows) + 1))


def _text_sheet(path: Path, content: bytes, separator: str) -> Sheet:
    def read(strict: bool) -> Iterator[list[str]]:
        # A letter that is not UTF-8 does no harm in a column that the model does not use.
        lines = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", "replace", newline="")
        texts = map(str.strip, lines) if separator == " " else lines
        return csv.reader(texts, delimiter=separator, skipinitialspace=True, strict=strict)

    top: list[list[str]] = []
    try:
        for row in islice(read(strict=False), HEADER_WITHIN):
            if len(row) > limits.DATA_COLUMNS:
                raise ModelError(
                    f"{path}, row {len(top) + 1}: a row may have {limits.DATA_COLUMNS:,} cells. "
                    "Give each observation a row of its own."
                )
            top.append([cell.strip() for cell in row])
    except csv.Error:
        pass  # reading the rows in full reports it, with its place
    return Sheet(str(path), top, partial(read, strict=True), separator)


def _workbook_sheets(path: Path, content: bytes, chosen: str | None) -> list[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum

    def read(name: str) -> Sheet:
        def rows() -> Iterator[Row]:
            for row in sheet.iter_rows(preserve_errors=True):
                yield [cell.value if isinstance(cell, CellError) else cell for cell in row]

        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        top = [list(map(_as_text, row)) for row in islice(rows(), HEADER_WITHIN)]
        return Sheet(f"{path}:{name}" if len(names) > 1 else str(path), top, rows)

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        if chosen is not None and chosen not in names:
            raise ModelError(f"{path} has no sheet {chosen}. Its sheets are {', '.join(names)}.")
        return [read(name) for name in names if chosen in (None, name)]
    except CalamineError as error:
        raise ModelError(f"I cannot read {path} as a workbook: {error}.") from None


def _as_text(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).strip()
