"""The errors that users meet, and the places in their text that these point at."""

from collections.abc import Iterable
from typing import NamedTuple

EXCERPT_WIDTH = 100


class Source(NamedTuple):
    """A user's text, and what to call it in a message."""

    text: str
    name: str = "model"


class Span(NamedTuple):
    """A stretch of a source."""

    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    def excerpt(self) -> str:
        """The line, cut to fit a terminal, with carets under the span."""
        skipped = max(0, self.column - 1 - EXCERPT_WIDTH // 2) if self.column > 80 else 0
        first = self.start - (self.column - 1) + skipped
        line = self.source.text[first : first + EXCERPT_WIDTH].split("\n")[0]
        shown = "".join(letter if letter.isprintable() else " " for letter in line).rstrip()
        indent = self.start - first
        carets = "^" * max(1, min(self.end - self.start, len(shown) - indent))
        return f"    {shown}\n    {' ' * indent}{carets}"


class SymbayesError(Exception):
    """The base of every error that symbayes raises on purpose."""

    def __init__(self, message: str, span: Span | None = None) -> None:
        super().__init__(message, span)
        self.message = message
        self.span = span

    def __str__(self) -> str:
        if self.span is None:
            return self.message
        place = f"{self.span.source.name}, line {self.span.line}, column {self.span.column}"
        return f"{place}: {self.message}\n{self.span.excerpt()}"


class ModelError(SymbayesError, ValueError):
    """A model, a question or a value is not valid."""


class EntryError(ModelError):
    """One entry of a list is not valid. `entries` has its position, from 0, by the list's name."""

    def __init__(
        self, message: str, span: Span | None = None, entries: dict[str, int] | None = None
    ) -> None:
        super().__init__(message, span)
        self.entries = entries or {}


class ImproperError(SymbayesError):
    """The answer needs an integral that diverges."""


class UndecidedError(SymbayesError):
    """The input is valid, but symbayes cannot settle the answer."""


def no_law_found(cause: str) -> UndecidedError:
    """The refusal of a distribution, with what the user can ask for in its place."""
    return UndecidedError(f"{cause} Its probabilities and expectations can still be asked for.")


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, to append to a message; empty if none is near."""
    from difflib import get_close_matches

    by_lower_case = {choice.lower(): choice for choice in choices}
    nearest = get_close_matches(word.lower(), by_lower_case, n=1)
    return f" Did you mean {by_lower_case[nearest[0]]}?" if nearest else ""
