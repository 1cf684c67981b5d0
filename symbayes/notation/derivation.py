"""A derivation as data. Formats only lay it out."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from symbayes.notation.tree import Node

Text = tuple[str | Node, ...]
"""Words, with formulas among them."""

ESSENTIAL, STANDARD, FULL = 1, 2, 3
"""The levels of detail. A part is shown from the level that its `detail` names upwards."""


class Step(NamedTuple):
    """One line of a chain: a relation sign, the formula that follows it, and why it holds."""

    relation: str
    formula: Node
    reason: Text = ()
    detail: int = ESSENTIAL


class Chain(NamedTuple):
    """A left side, and steps that each follow from the last. If `boxed`, it ends on a result."""

    left: Node
    steps: tuple[Step, ...]
    detail: int = ESSENTIAL
    boxed: bool = False


class Prose(NamedTuple):
    text: Text
    detail: int = ESSENTIAL


class Display(NamedTuple):
    """A statement on a line of its own, with the definitions of the names that it brings in."""

    formula: Node
    boxed: bool = False
    where: tuple[Node, ...] = ()
    detail: int = ESSENTIAL


class Table(NamedTuple):
    header: tuple[Text, ...]
    rows: tuple[tuple[Text, ...], ...]
    detail: int = ESSENTIAL


Block = Chain | Prose | Display | Table


class Section(NamedTuple):
    """What one slide would hold."""

    title: Text
    blocks: tuple[Block, ...]

    def steps(self) -> Iterator[Step]:
        for block in self.blocks:
            if isinstance(block, Chain):
                yield from block.steps


def text(template: str, *parts: Node | str | Text) -> Text:
    """Words with a formula, or more words, in the place of each `{}`."""
    first, *rest = template.split("{}")
    whole: list[str | Node] = [first]
    for part, words in zip(parts, rest, strict=True):
        whole += [*part, words] if isinstance(part, tuple) else [part, words]
    return tuple(part for part in whole if part != "")


def listed(parts: Iterable[Node | str]) -> Text:
    """`a, b and c`."""
    items = list(parts)
    joints = [", "] * (len(items) - 2) + [" and "] * (len(items) > 1)
    return (*(x for pair in zip(items, joints, strict=False) for x in pair), *items[-1:])


def mapped_text(parts: Text, change: Callable[[Node], Node]) -> Text:
    return tuple(part if isinstance(part, str) else change(part) for part in parts)


def mapped(section: Section, change: Callable[[Node], Node]) -> Section:
    """The section with each of its formulas changed."""
    words = partial(mapped_text, change=change)

    def block(old: Block) -> Block:
        match old:
            case Prose(parts):
                return old._replace(text=words(parts))
            case Chain(left, steps):
                new = (s._replace(formula=change(s.formula), reason=words(s.reason)) for s in steps)
                return old._replace(left=change(left), steps=tuple(new))
            case Display(formula, _, where):
                return old._replace(formula=change(formula), where=tuple(map(change, where)))
            case Table(header, rows):
                cells = tuple(tuple(map(words, row)) for row in rows)
                return old._replace(header=tuple(map(words, header)), rows=cells)

    return Section(words(section.title), tuple(map(block, section.blocks)))


def at_detail(sections: Iterable[Section], level: int) -> tuple[Section, ...]:
    """The sections without what is finer than the level. A chain always keeps its last step."""
    kept = (
        Section(title, tuple(_thinned(b, level) for b in blocks if b.detail <= level))
        for title, blocks in sections
    )
    return tuple(section for section in kept if section.blocks)


def _thinned(block: Block, level: int) -> Block:
    if not isinstance(block, Chain):
        return block
    steps, skipped = [], []
    for at, step in enumerate(block.steps, start=1):
        if step.detail > level and at < len(block.steps):
            skipped.append(step)
        else:
            steps.append(_taking_in(step, skipped))
            skipped = []
    return block._replace(steps=tuple(steps))


def _taking_in(step: Step, skipped: list[Step]) -> Step:
    """A step that follows from the line before some others."""
    reason = step.reason or next((other.reason for other in skipped if other.reason), ())
    return step._replace(relation=overall_sign((*skipped, step)), reason=reason)


def overall_sign(steps: Iterable[Step]) -> str:
    """The sign that holds across these steps: the weakest of theirs."""
    signs = [step.relation for step in steps]
    weaker = (sign for sign in ("propto", "->", *signs) if sign in signs)
    return next((sign for sign in weaker if sign != "="), "=")
