"""Finds the submissions in a folder."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from symbayes.checking import SUFFIXES
from symbayes.errors import ModelError

_BY_PRODUCTS = (
    ".aux", ".bak", ".bbl", ".bib", ".blg", ".cls", ".csv", ".db", ".fdb_latexmk", ".fls", ".ini",
    ".log", ".nav", ".out", ".snm", ".sty", ".synctex.gz", ".toc", ".tsv", "~",
)  # fmt: skip
_INCLUDE = re.compile(rb"\\(?:input|include|subfile)\s*\{?([^{}\s]+(?: [^{}\s]+)*(?=\})|[^{}\s]+)")
_LOOKED_AT = 200_000


class Entry(NamedTuple):
    """One row of the gradebook."""

    name: str
    path: Path
    project: Path
    """The folder from which it may include files."""
    parts: frozenset[Path] | None = frozenset()
    """The files there that belong to a main file, and so have no row; None if it stands alone."""


def roster(paths: Collection[Path], skipped: Collection[Path] = ()) -> list[Entry]:
    """The files among the paths, and the submissions in the folders among them."""
    outside = {path.resolve() for path in skipped}
    entries: dict[str, Entry] = {}
    for path in paths:
        try:
            if path.is_dir():
                prefix = f"{path.as_posix()}/" if len(paths) > 1 else ""
                found = [e._replace(name=prefix + e.name) for e in _in(path.resolve(), outside)]
            else:
                whole = path.resolve(strict=True)
                found = [Entry(path.as_posix(), whole, whole.parent, None)]
        except OSError as error:
            raise ModelError(f"I cannot read {path}: {error.strerror}.") from None
        entries |= {entry.name: entry for entry in found}
    if not entries:
        raise ModelError(f"There is no submission in {', '.join(map(str, paths))}.")
    return sorted(entries.values(), key=lambda entry: (entry.name.casefold(), entry.name))


def _in(folder: Path, outside: Collection[Path]) -> Iterator[Entry]:
    """A file that is no source has a row too, unless it was made from one beside it."""
    paths = [p for p in folder.iterdir() if _is_visible(p.name) and p not in outside]
    stems = {path.stem for path in paths if _is_source(path)}
    for path in paths:
        if path.is_dir():
            yield from _of_one_student(path, folder, outside)
        elif _is_source(path) or not (path.stem in stems or path.name.endswith(_BY_PRODUCTS)):
            yield Entry(path.name, path, folder)


def _of_one_student(project: Path, folder: Path, outside: Collection[Path]) -> list[Entry]:
    sources = []
    for root, folders, files in os.walk(project):
        folders[:] = [f for f in folders if _is_visible(f) and Path(root, f) not in outside]
        paths = (Path(root, name) for name in files if _is_visible(name))
        sources += [path for path in paths if _is_source(path) and path not in outside]
    texts = {path: _start_of(path) for path in sources if path.suffix.lower() == ".tex"}
    documents = {path for path, text in texts.items() if b"\\documentclass" in text}
    included = {
        Path(os.path.normpath(start.parent / (os.fsdecode(name).removesuffix(".tex") + ".tex")))
        for path, text in texts.items()
        for name in _INCLUDE.findall(re.sub(rb"(?<!\\)%.*", b"", text))
        for start in documents or (path,)  # TeX looks from the main file's folder
    }
    parts = frozenset(included & texts.keys() - documents)
    if not (mains := [path for path in sources if path not in parts]):
        mains, parts = sources or [project], frozenset()
    return [Entry(path.relative_to(folder).as_posix(), path, project, parts) for path in mains]


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "~$")) and name != "__MACOSX"


def _is_source(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def _start_of(path: Path) -> bytes:
    with suppress(OSError):  # checking the file reports what is the matter
        if path.is_file():
            with path.open("rb") as file:
                return file.read(_LOOKED_AT)
    return b""
