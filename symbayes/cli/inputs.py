"""The arguments that commands share: the model, values for its symbols, and its data."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from symbayes.api.model import Model, read_source
from symbayes.errors import Source
from symbayes.inference import editing
from symbayes.inference.statements import Statements
from symbayes.notation.text_reader import read_statements
from symbayes.notation.tokens import spelled
from symbayes.notation.tree import Node

ModelText = Annotated[str, Parameter(help="A .bayes file, or the model's text itself.")]
Questions = Annotated[str, Parameter(help="Such as 'E(theta | y)'.", allow_leading_hyphen=False)]
Settings = Annotated[
    list[str] | None,
    Parameter(
        name="--set",
        negative=(),
        json_list=False,
        help="A value, such as alpha=2 or 'y=[3, 0, 2]', or a column, as y=count. May be repeated.",
    ),
]
DataFile = Annotated[
    str | None,
    Parameter(
        name="--data",
        help="A CSV, TSV or xlsx file whose columns are the data. FILE:SHEET picks a sheet.",
    ),
]
AsJson = Annotated[bool, Parameter(name="--json", negative=(), help="Print JSON.")]

_NAMING = re.compile(r"\s*(\w+)(?:\[\w\])?\s*=\s*([^\s\[].*?)\s*")
_NUMBER = re.compile(r"[-+]?[\d.]+([eE/][-+]?[\d.]+)?")


def _is_file(argument: str) -> bool:
    return os.path.isfile(argument)  # noqa: PTH113  # Path.is_file raises on a long text


def model_file(argument: str) -> Path | None:
    """The file that an argument names; None if it is the model's text."""
    is_text = (
        any(sign in argument for sign in "~=∝\n") or "propto" in argument or "\\sim" in argument
    )
    return Path(argument) if _is_file(argument) or not is_text else None


def data_file(argument: str) -> tuple[Path, str | None]:
    """The file that `--data` names, and the sheet if it names one."""
    file, _, sheet = argument.rpartition(":")
    has_sheet = _is_file(file) and not _is_file(argument)
    return (Path(file), sheet) if has_sheet else (Path(argument), None)


def input_files(model: str | None, data: str | None = None) -> list[Path]:
    """The files that a command reads, and so must not write over."""
    files = [model_file(model) if model else None, data_file(data)[0] if data else None]
    return [file for file in files if file]


def load_model(argument: str, settings: list[str] | None = None, data: str | None = None) -> Model:
    path = model_file(argument)
    statements = read_statements(read_source(path) if path else Source(argument))
    if data is None:
        return Model(_with_settings(statements, settings or []))

    from symbayes.datafiles import with_data

    columns, values = _columns_and_values(statements, settings or [])
    keep = Statements(_read_settings(values)).assignments
    file, sheet = data_file(data)
    return with_data(_with_settings(statements, values), file, columns, sheet=sheet, keep=keep)


def _columns_and_values(
    statements: Sequence[Node], settings: list[str]
) -> tuple[dict[str, str], list[str]]:
    """`x=dose` names a column, and so does `y=2021` for a sample; `n=10` gives a value."""
    from symbayes.datafiles import slots

    known = slots(_with_settings(statements, [s for s in settings if not _NAMING.fullmatch(s)]))
    columns, values = {}, []
    for text in settings:
        found = _NAMING.fullmatch(text)
        slot = found and known.get(spelled(found[1]))
        if found and slot and (slot.size is not None or not _NUMBER.fullmatch(found[2])):
            columns[spelled(found[1])] = found[2].strip("\"'")
        else:
            values.append(text)
    return columns, values


def _read_settings(settings: list[str]) -> list[Node]:
    return [node for setting in settings for node in read_statements(Source(setting, "--set"))]


def _with_settings(statements: Sequence[Node], settings: list[str]) -> Sequence[Node]:
    stated = [editing.with_known_name(node, statements) for node in _read_settings(settings)]
    return editing.replaced(statements, stated) if stated else statements
