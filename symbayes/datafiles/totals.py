"""Refuses a row that sums up other rows, which would be counted as one more observation."""

import math
import re
from collections import Counter, deque
from collections.abc import Callable, Collection, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from symbayes.datafiles.sheets import Row, Table, is_empty, shown
from symbayes.errors import ModelError

_WORDS = (
    "(grand |sub)?total[se]?|totaal|sum(ma|me|a)?|somm[ae]|gesamt|overall|mean|average|合[计計]"
)
_IS_SUMMARY = re.compile(rf"\W*({_WORDS})\W*")
_HINTS_AT_SUMMARY = re.compile(rf"\b({_WORDS}|all)\b")
_STATISTICS: dict[str, Callable[[np.ndarray], Sequence[Any]]] = {
    r"all|avg|.*(mean|average).*": lambda x: [x.mean()],
    r"s\.?d|st(an)?d.*dev.*|st\W*dev.*|std": lambda x: [x.std(), x.std(ddof=1)],
    r"s\.?e\.?m?|st(an)?d.*err.*": lambda x: [x.std(ddof=1) / len(x) ** 0.5],
    r"var(iance)?": lambda x: [x.var(), x.var(ddof=1)],
    r"median": lambda x: [np.median(x)],
    r"min(imum)?": lambda x: [x.min()],
    r"max(imum)?": lambda x: [x.max()],
    r"n|count": lambda x: [len(x)],
}
_FOOTER, _REMEMBERED = 10, 500
"""Rows at the end that may hold statistics, and those in which a category would recur."""


class Totals:
    """A label such as `Total` settles it. `North Total` or `SD` leaves it to the numbers."""

    def __init__(self, table: Table, data: Collection[int]) -> None:
        named = (at for at, name in enumerate(table.header) if name and at not in data)
        self._table, self._label = table, next(named, None)
        self._follows_data = min(data) < (self._label or 0)
        self._suspects: dict[int, int] = {}  # from a place among the data to its row in the file
        self._count, self._last_row = 0, 0
        self._last_columns: Sequence[Row] = ()
        self._last_labels = deque[tuple[int, Any]](maxlen=_REMEMBERED)

    def note(self, rows: Sequence[int], columns: Sequence[Row]) -> None:
        """Look at the labels of the next rows."""
        labels = () if self._label is None else columns[self._label]
        distinct = set(labels)
        if "" in distinct or _HINTS_AT_SUMMARY.search("\n".join(map(str, distinct)).lower()):
            for at, label in enumerate(labels):
                texts = (column[at] for column in columns[self._label :])
                label = label or next((x for x in texts if not is_empty(x)), "")
                if not (self._follows_data and str(label).lower() == "average"):  # it is a grade
                    self._note(label, self._count + at, rows[at])
        self._last_labels.extend(zip(rows, labels, strict=False))
        self._count, self._last_row, self._last_columns = self._count + len(rows), rows[-1], columns

    def note_last_row(self) -> None:
        """Its label may stand in any column, unless it is a category there, or may be left out."""
        for at, (*above, last) in enumerate(self._last_columns):
            if last not in above:
                self._note(last, self._count - 1, self._last_row)
                if at == self._label and is_empty(last):
                    self._suspects[self._count - 1] = self._last_row

    def check(self, numbers: np.ndarray) -> None:
        with np.errstate(over="ignore", invalid="ignore"):
            self._check_sums(numbers)
            self._check_footer(numbers)

    def _check_sums(self, numbers: np.ndarray) -> None:
        """A suspect must not be the sum of the rows since the one before, or of all other rows."""
        start, total, terms = 0, 0.0, 0
        for at, row in self._suspects.items():
            if at >= len(numbers):
                return
            run, start = numbers[start:at], at + 1
            part = (run.sum(), int(np.count_nonzero(run)))
            total, terms = total + part[0], terms + part[1]
            if any(n > 1 and math.isclose(x, numbers[at]) for x, n in (part, (total, terms))):
                raise self._refusal(row, f"{numbers[at]:g} is the sum of the rows above it")

    def _check_footer(self, numbers: np.ndarray) -> None:
        """`SD` may be a state and `Max` a student, unless the number is that statistic."""
        uses = Counter(label for _, label in self._last_labels)
        footer = list(self._last_labels)[-_FOOTER:]
        for at, (row, label) in enumerate(footer, self._count - len(footer)):
            for names, statistics in _STATISTICS.items() if 1 < at < len(numbers) else ():
                is_named = uses[label] == 1 and re.fullmatch(names, str(label).lower().strip(" .:"))
                if is_named and any(_rounds_to(x, numbers[at]) for x in statistics(numbers[:at])):
                    sign = f"{numbers[at]:g} is the {shown(label)} of the rows above it"
                    raise self._refusal(row, sign)

    def _note(self, label: Any, at: int, row: int) -> None:
        if isinstance(label, str) and _HINTS_AT_SUMMARY.search(label.lower()):
            if _IS_SUMMARY.fullmatch(label.lower()):
                raise self._refusal(row, f"{shown(label)} marks a summary of other rows")
            self._suspects[at] = row

    def _refusal(self, row: int, sign: str) -> ModelError:
        advice = "Delete that row or, if it is an observation, give it another label."
        return self._table.error(row, f"{sign}. {advice}")


def _rounds_to(exact: float, cell: float) -> bool:
    """Rounded or, if it has decimals, cut off."""
    last_place = min(0, int(Decimal(f"{cell:.12g}").as_tuple().exponent))
    return bool(abs(exact - cell) <= (10.0**last_place if last_place else 0.5))
