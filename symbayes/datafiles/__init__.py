"""Gives a model the columns of a CSV, TSV or spreadsheet file.

`symbols` says what a model can take, `sheets` finds the table, `columns` takes its cells, `cells`
and `totals` read and vet them, and `binding` hands them to the model.
"""

from symbayes.datafiles.binding import with_data
from symbayes.datafiles.symbols import slots

__all__ = ["slots", "with_data"]
