"""Checks written derivations step by step.

`reading` finds the relations in a document. `judge` walks through them, keeping a `record` of the
`knowledge` that they build up, and `rules` gives each its verdict. `claims` settles one relation:
`meaning` turns its sides into plain algebra, which `values` works out at seeded points. `feedback`
says how a step is wrong. Steps about vectors and matrices get a second opinion from `vectors`.
"""

import os
import re
from pathlib import Path

from symbayes.api.model import Model
from symbayes.api.model import model as read_model
from symbayes.checking.given_model import knowledge_of
from symbayes.checking.judge import Judge
from symbayes.checking.knowledge import Knowledge
from symbayes.checking.reading.submission import SUFFIXES, Submission
from symbayes.checking.report import Report, Step
from symbayes.checking.symbols import as_in_latex
from symbayes.checking.vectors.judge import opinions
from symbayes.checking.vectors.stating import setting_of
from symbayes.errors import ModelError, Source, UndecidedError
from symbayes.notation import tree as t
from symbayes.notation.text_reader import read_question

__all__ = ["SUFFIXES", "Report", "Step", "check"]

_VECTORS = re.compile(
    r"Dir(ichlet)?\b|Multinomial|Wishart|\bIW\b|MvNormal"
    r"|\^\{?(\\(mathsf|mathrm|text)\{?)?(T\b|\\top|\\intercal)|\)' *\\?[A-Z]|X'X"
)


def check(
    source: str | os.PathLike[str],
    model: Model | str | os.PathLike[str] | None = None,
    variable: str | None = None,
    *,
    name: str | None = None,
    project: str | os.PathLike[str] | None = None,
) -> Report:
    """Judge each step of a document, given as a path or as its text.

    `model` takes the place of the document's own. `variable` is what ∝ is about where nothing else
    says so. `name` is the file name of a text, which tells its format. Files that a document
    includes are read only from `project`, by default the document's own folder.
    """
    if not isinstance(source, str | os.PathLike):
        raise ModelError(f"I check text or a pathlib.Path, not {type(source).__name__}.")
    if isinstance(source, str) and (name or not _is_file_name(source)):
        submission = Submission.from_text(source, name or "text")
    else:
        submission = Submission.from_file(Path(source), None if project is None else Path(project))
    if model is not None and not isinstance(model, Model):
        model = read_model(model)
    lines, knowledge, setting = submission.lines(), Knowledge(), None
    try:
        knowledge = knowledge if model is None else knowledge_of(model)
    except UndecidedError:
        assert model is not None
        setting = setting_of(model.statements)
    has_vectors = setting is not None or (model is None and _VECTORS.search(submission.source.text))
    found = opinions(submission.lines(has_matrices=True), setting) if has_vectors else {}
    about = (
        t.names_in(as_in_latex(read_question(Source(variable, "variable")))) if variable else set()
    )
    steps = Judge(lines, knowledge, frozenset(about), found, has_model=model is not None).steps()
    return Report(submission.source.name, tuple(steps), tuple(submission.notes))


def _is_file_name(text: str) -> bool:
    return text.lower().endswith(SUFFIXES) and not any(mark in text for mark in "\n$=~")
