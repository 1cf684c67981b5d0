"""Reads a submission, and the files of its own project that it includes."""

import json
import re
from collections import Counter
from functools import cached_property
from pathlib import Path

from symbayes.api.model import read_source
from symbayes.checking.reading.worded import with_worded_laws
from symbayes.checking.reading.worksheet import Line, latex_lines, plain_lines
from symbayes.errors import ModelError, Source
from symbayes.notation.latex_reader.document import Math, Piece, scan
from symbayes.notation.latex_reader.tokens import tokenize

LONGEST_TEXT = 2_000_000
"""Characters in a submission, with the files that it includes."""
LARGEST_NOTEBOOK = 100_000_000
"""Bytes in a notebook, whose pictures are not read."""
MOST_INPUTS = 200

_IS_LATEX = {
    ".tex": True,
    ".rnw": True,
    ".ltx": True,
    ".md": False,
    ".rmd": False,
    ".qmd": False,
    ".markdown": False,
    ".ipynb": False,
}
SUFFIXES = (*_IS_LATEX, ".txt", ".bayes")
_NOT_TEXT = {".pdf", ".doc", ".docx", ".png", ".jpg", ".jpeg", ".zip", ".html"}


class Submission:
    def __init__(
        self, source: Source, path: Path | None = None, project: Path | None = None
    ) -> None:
        self.source, self.notes = source, list[str]()
        self.is_latex = _IS_LATEX.get(Path(source.name).suffix.lower())
        self.folder = path and path.absolute().parent
        self.project = self.folder and (project or self.folder).resolve()
        self._loads, self._length = Counter[Path](), len(source.text)
        if self._length > LONGEST_TEXT:
            raise _too_long(source.name)

    @classmethod
    def from_text(cls, text: str, name: str = "text") -> "Submission":
        is_notebook = name.lower().endswith(".ipynb")
        source = Source(text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), name)
        return cls(_markdown_cells(source) if is_notebook else source)

    @classmethod
    def from_file(cls, path: Path, project: Path | None = None) -> "Submission":
        suffix = path.suffix.lower()
        if suffix in _NOT_TEXT:
            raise ModelError(f"{path} is not a source file. I read {', '.join(SUFFIXES)}.")
        if not path.is_file():
            why = "it is not a file" if path.exists() else "there is no such file"
            raise ModelError(f"I cannot read {path}: {why}.")
        if path.stat().st_size > (LARGEST_NOTEBOOK if suffix == ".ipynb" else 4 * LONGEST_TEXT):
            raise _too_long(str(path))
        source = read_source(path)
        return cls(_markdown_cells(source) if suffix == ".ipynb" else source, path, project)

    @cached_property
    def _pieces(self) -> list[Piece]:
        return scan(self.source, self.is_latex, self._load)

    def lines(self, has_matrices: bool = False) -> list[Line]:
        text, pieces = self.source.text, self._pieces
        has_formulas = re.search(r"\$|\\[\[(]|\\begin|```math", text) and Math in map(type, pieces)
        if has_formulas or self.is_latex:
            return with_worded_laws(latex_lines(pieces, has_matrices))
        if not re.search(r"\\[A-Za-z]{2}", text):
            return plain_lines(self.source)
        rows = (x.reading("\\\\") if x.text.startswith("\n") else x for x in tokenize(self.source))
        return latex_lines([Math(list(rows), True)], has_matrices)

    def _load(self, name: str, includer: Source) -> Source | None:
        if self.folder is None or self.project is None or "\0" in name or len(name) > 250:
            return None
        try:
            path = (self.folder / name).resolve()
            is_inside = path.is_relative_to(self.project)
            is_there = is_inside and path.is_file()
        except (OSError, RuntimeError):
            is_inside, is_there = True, False
        if not is_there:
            why = "was not found" if is_inside else "lies outside the project, so it was not read"
            if name.endswith(".tex"):
                self._note(f"{name} {why}.")
            return None
        self._loads[path] += 1
        self._length += path.stat().st_size
        if self._length > LONGEST_TEXT or self._loads.total() > MOST_INPUTS:
            raise _too_long(self.source.name)
        if self._loads[path] > 1 or path == (self.folder / Path(self.source.name).name).resolve():
            return None
        return Source(read_source(path).text, str(Path(self.source.name).parent / name))

    def _note(self, note: str) -> None:
        if note not in self.notes[-MOST_INPUTS:] and len(self.notes) < MOST_INPUTS:
            self.notes.append(note)


def _too_long(name: str) -> ModelError:
    return ModelError(
        f"{name} is too long. A submission may have {LONGEST_TEXT:,} characters, "
        f"and include {MOST_INPUTS} files."
    )


def _markdown_cells(notebook: Source) -> Source:
    """The text of the Markdown cells, each line of it on the line of the file where it stands."""
    try:
        cells = [
            cell for cell in json.loads(notebook.text)["cells"] if cell["cell_type"] == "markdown"
        ]
        texts = ["".join(cell["source"]) for cell in cells]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ModelError(f"{notebook.name} is not a valid Jupyter notebook.") from None
    starts = [x.start() for x in re.finditer(r'"cell_type":\s*"markdown"', notebook.text)]
    rows: list[str] = []
    counted, line = 0, 0
    for text, start in zip(texts, starts + [0] * len(texts), strict=False):
        first = notebook.text.find('"source":', max(start, counted))
        line += notebook.text.count("\n", counted, max(first, counted))
        counted = max(first, counted)
        rows += [""] * max(bool(rows), line + 1 - len(rows)) + text.split("\n")
    return Source("\n".join(rows), notebook.name)
