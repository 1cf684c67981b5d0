"""Reads a column's cells as numbers, with one decimal mark for all of them."""

import math
import re
from typing import Any

import numpy as np

from symbayes.datafiles.columns import Column
from symbayes.datafiles.sheets import Table, shown

_TRUTHS = {"true": 1.0, "false": 0.0, "t": 1.0, "f": 0.0, "yes": 1.0, "no": 0.0}
_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", ".", "-")
_GROUPING = re.compile(r"(?<=\d)[ \u00a0\u202f\u2009'’](?=\d{3}(?!\d))")
_LOOKED_AT = 10_000
_SPACED = re.compile(r"\d +[-+]?\d")
_WHOLE = re.compile(r"[-+]?[1-9]\d*")
_WITH_DECIMAL_COMMA = re.compile(r"[-+]?(0,\d+|\d+,(\d\d?|\d{4,}))")
_IN_THOUSANDS = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+(\{other}\d*)?")
    for mark, other in (",.", ".,")
}


def as_numbers(column: Column) -> np.ndarray:
    """Every cell as a finite number."""
    try:
        numbers = np.fromiter(map(float, column.cells), float, len(column.cells))
        has_underscore = column.table.sheet.separator and "_" in "".join(column.cells)
        if np.isfinite(numbers).all() and not (has_underscore or _may_be_thousands(column, ".")):
            return numbers
    except (TypeError, ValueError):
        pass
    texts = {cell: _plain(cell) for cell in dict.fromkeys(column.cells)}
    for cell in texts if column.table.width == 1 and column.table.sheet.separator else ():
        if _SPACED.search(cell):
            problem = (
                f"{shown(cell)} could be several numbers. Put one in each row, with no spaces."
            )
            raise column.error(column.cells.index(cell), problem)
    mark = _decimal_mark(column, texts)
    values = {cell: _number(text, mark) for cell, text in texts.items()}
    for cell, value in values.items():
        if not math.isfinite(value):
            problem = (
                "the value is missing. Fill it in, or delete the row."
                if texts[cell] in _MISSING
                else f"{shown(cell)} is not a number."
            )
            raise column.error(column.cells.index(cell), problem)
    return np.fromiter(map(values.__getitem__, column.cells), float, len(column.cells))


def _plain(cell: Any) -> Any:
    if isinstance(cell, int | float):
        return cell
    text = str(cell).strip().lower()
    return _GROUPING.sub("", text.replace("−", "-").replace("．", "."))


def _may_be_thousands(column: Column, mark: str) -> bool:
    """Whether the mark stands in the column only as it would between thousands."""
    if mark == _usual_mark(column.table) and not _is_oddly_padded(column, mark):
        return False
    marked = (cell.strip() for cell in column.cells if isinstance(cell, str) and mark in cell)
    fits = map(_IN_THOUSANDS[mark].fullmatch, marked)
    return bool(next(fits, None)) and all(fits)


def _is_oddly_padded(column: Column, mark: str) -> bool:
    """Decimals are saved as 1.200 beside 950.000 or as 1.2 beside 950, but not as 1.200 and 950."""
    cells = [cell.strip() for cell in column.cells[:_LOOKED_AT]]
    is_padded = any(mark in cell and cell.endswith("0") for cell in cells)
    return is_padded and column.table.sheet.separator != "," and any(map(_WHOLE.fullmatch, cells))


def _usual_mark(table: Table) -> str | None:
    """The decimal mark that the rest of the file suggests. A workbook's text has none."""
    sheet = table.sheet
    if sheet.separator is None:
        return None
    cells = (cell for row in sheet.top[table.header_row :] for cell in row)
    has_commas = any(map(_WITH_DECIMAL_COMMA.fullmatch, cells))
    return "," if has_commas or (sheet.separator == ";" and table.width > 1) else "."


def _decimal_mark(column: Column, texts: dict[Any, Any]) -> str:
    """The mark that some cell shows to be the decimal one."""
    marked = {
        cell: text
        for cell, text in texts.items()
        if isinstance(text, str) and ("," in text or "." in text) and text not in _MISSING
    }
    for text in marked.values():
        marks = [mark for mark in ".," if not math.isnan(_number(text, mark))]
        if len(marks) == 1:
            return marks[0]
    for cell, text in marked.items():
        mark = "," if "," in text else "."
        if _may_be_thousands(column, mark):
            decimal, whole = text.replace(mark, "."), text.replace(mark, "")
            raise column.error(
                column.cells.index(cell),
                f"{shown(cell)} could be {decimal} or {whole}. Save the numbers with no mark "
                f"between thousands, or write the decimal as {text}0.",
            )
        return mark
    return "."


def _number(text: Any, mark: str) -> float:
    """The value of a cell, where `mark` is the decimal mark; nan if it has none."""
    if not isinstance(text, str):
        return float(text)
    if "_" in text:  # Python would read 2024_01 as 202401
        return math.nan
    other = "," if mark == "." else "."
    if other in text:
        if not _IN_THOUSANDS[other].fullmatch(text):
            return math.nan
        text = text.replace(other, "")
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return _TRUTHS.get(text, math.nan)
