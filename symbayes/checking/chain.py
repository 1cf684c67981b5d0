"""A chain of relations, as far as it has been judged."""

from dataclasses import dataclass, field
from typing import NamedTuple

from symbayes.checking.feedback.slips import Slip
from symbayes.checking.reading.worksheet import Side
from symbayes.checking.report import Verdict
from symbayes.notation import tree as t


class Ruling(NamedTuple):
    verdict: Verdict
    message: str
    slip: Slip | None = None
    right: t.Node | None = None
    """The reading of the right side that the verdict is about, if it is not the usual one."""
    origin: int | None = None
    """The line of the error that a carried step inherits."""
    is_unconfirmed: bool = False
    """It is wrong only under a doubtful reading of the text, and is reported as undecided."""


def carried_from(line: int) -> Ruling:
    return Ruling("carried", f"It follows from the error on line {line}.", origin=line)


class Opinion(NamedTuple):
    """A ruling on a step about vectors, with the sides as they were read for it."""

    ruling: Ruling
    left: t.Node | None
    right: t.Node | None
    head: t.Node | None
    overrules: tuple[Verdict, ...]
    """The verdicts of the checker of numbers that give way to it."""


def weaker(first: str, second: str) -> str:
    """What is left of two relations in a row."""
    return max(first, second, key=("=", "approx", "offset", "propto", "~").index)


@dataclass
class Chain:
    """`sound` is the last side before the first error, which stands on `wrong_line`."""

    head: Side
    previous: Side
    sound: Side
    since_head: str = "="
    since_sound: str = "="
    wrong_line: int | None = None
    is_verified: bool = True
    length: int = 0
    bounds: list[t.Node] = field(default_factory=list)
    about: frozenset[str] = frozenset()

    @classmethod
    def starting(cls, head: Side) -> "Chain":
        return cls(head, head, head)

    def advance(self, side: Side, sign: str, verdict: Verdict, line: int) -> None:
        self.previous, self.length = side, self.length + 1
        self.since_head = weaker(self.since_head, sign)
        self.since_sound = weaker(self.since_sound, sign)
        if verdict in ("wrong", "carried"):
            self.wrong_line = self.wrong_line or line
        elif self.wrong_line is None or verdict == "right":
            self.sound, self.since_sound, self.wrong_line = side, "=", None
        self.is_verified &= verdict != "undecided"
