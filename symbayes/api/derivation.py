"""A worked derivation, as users see it."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from symbayes.api.frozen import Frozen
from symbayes.notation.derivation import Section, Step, Text
from symbayes.notation.tree import Node
from symbayes.notation.writing import Writer

if TYPE_CHECKING:
    from symbayes.export.publisher import Publisher


class Derivation(Frozen):
    """Sections of steps, and the `result` that they lead to: a tuple, if several were asked for."""

    def __init__(
        self,
        title: Text,
        sections: tuple[Section, ...],
        result: Any,
        writer: Writer | None = None,
        *,
        model: Any = None,
        questions: Sequence[Node] = (),
        style: Any = None,
    ) -> None:
        self._title, self._sections, self._result = title, sections, result
        self._writer, self._model, self._style = writer, model, style
        self._questions = tuple(questions)

    @property
    def title(self) -> Text:
        return self._title

    @cached_property
    def sections(self) -> tuple[Section, ...]:
        return self._publisher.restyled(self._sections)

    @property
    def result(self) -> Any:
        return self._result

    @property
    def writer(self) -> Writer:
        """Writes the result in its model's order of symbols."""
        return self._writer or (self._model.writer if self._model else Writer())

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        return tuple(step for section in self.sections for step in section.steps())

    def styled(
        self, file: str | os.PathLike[str] | None = None, /, title: str = "", **settings: Any
    ) -> "Derivation":
        """The same in the notation and detail of a settings file, of keywords, or of both."""
        return Derivation(
            (title,) if title else self._title,
            self._sections,
            self._result,
            self._writer,
            model=self._model,
            questions=self._questions,
            style=self._publisher.style_with(file, settings),
        )

    def latex(self, document: bool = False) -> str:
        """A fragment that needs only amsmath, or a whole article."""
        return self._publisher.latex(document)

    def text(self, width: int = 100) -> str:
        return self._publisher.text(width)

    def markdown(self) -> str:
        return self._publisher.markdown()

    def html(self, document: bool = True) -> str:
        """A page that needs no network, or only its sections."""
        return self._publisher.html(document)

    def svg(self) -> str:
        """The last result as an image of one formula."""
        return self._publisher.svg()

    def json(self) -> str:
        return self._publisher.json()

    def slides(self, path: str | os.PathLike[str] | None = None, **options: Any) -> str:
        """A Beamer deck's source. With a path, the deck is saved too, as .tex, .qmd or .pdf.

        The options are `handout`, `frames`, `aspect`, `figures` and `quarto`.
        """
        return self._publisher.slides(None if path is None else Path(path), **options)

    def save(self, path: str | os.PathLike[str], sources: Sequence[Path] = ()) -> None:
        """Write .tex, .md, .qmd, .html, .pdf, .svg, .json or .txt, by the path's extension.

        It refuses to replace any of the `sources`.
        """
        self._publisher.save(Path(path), sources)

    def __repr__(self) -> str:
        return self.text()

    def _repr_markdown_(self) -> str:
        return self.markdown()

    @property
    def _publisher(self) -> "Publisher":
        from symbayes.export.publisher import Publisher

        return Publisher(self, self._model, self._questions, self._style)
