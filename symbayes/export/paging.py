"""Shares a section out over slides: as few as hold it, evenly filled, and cut at good places."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from symbayes.export.typesetting import Typesetter
from symbayes.notation.derivation import Block, Chain, Display, Prose, Section, Table, overall_sign

_AROUND_DISPLAY = 1.5  # TeX shrinks the space around a display where it must
_TABLE_ROW, _HEADING = 1.5, 2.6
_SHORT = 0.6  # of a slide's height
_SLIDE_COST, _OVERFLOW_COST = 10.0, 1000.0
_INSIDE_CHAIN, _BEFORE_RESULT, _AFTER_LEAD_IN = 1.0, 2.0, 5.0


class _Piece(NamedTuple):
    """A block, or one step or row of it; `cost` is that of starting a slide here."""

    block: int
    part: int
    height: float
    cost: float


class Slide(NamedTuple):
    """Each section after the first is a short one, which shares the slide under its own title."""

    sections: tuple[Section, ...]
    height: float
    """Infinite for a slide that is not to be shared."""
    is_overfull: bool = False
    is_small: bool = False


def shared(slides: Iterable[Slide], height: float) -> Iterator[Slide]:
    """Whole short sections that follow each other go on one slide."""
    held = None
    for slide in slides:
        total = slide.height + (held.height + _HEADING if held else 0)
        if held and total <= height - 1 and slide.height <= _SHORT * height:
            held = Slide(held.sections + slide.sections, total)
        else:
            yield from [held] if held else []
            held = slide
    yield from [held] if held else []


def pages(section: Section, setter: Typesetter, height: float) -> list[Slide]:
    blocks = list(setter.displayed(section.blocks))
    pieces = [piece for at in range(len(blocks)) for piece in _pieces(blocks, at, setter)]
    best: list[tuple[float, list[int]]] = [(0.0, [])]
    for end in range(1, len(pieces) + 1):
        options: list[tuple[float, list[int]]] = []
        used = 0.0
        for start in reversed(range(end)):
            first = pieces[start]
            used += first.height
            filled = (used + _opening(blocks[first.block], first.part)) / height
            if filled > 1 and options:
                break
            cost = _OVERFLOW_COST if filled > 1 else 3 * (1 - filled) ** 2
            total = best[start][0] + _SLIDE_COST + first.cost + cost
            options.append((total, [*best[start][1], start]))
        best.append(min(options))
    starts = best[-1][1]
    slides = []
    for start, end in zip(starts, [*starts[1:], len(pieces)], strict=False):
        title = section.title + (" (continued)",) * bool(start)
        used = sum(piece.height for piece in pieces[start:end])
        page = Section(title, _page(blocks, pieces[start:end]))
        slides.append(Slide((page,), math.inf if starts[1:] else used, used > height))
    return slides


def _opening(block: Block, part: int) -> float:
    """What a chain or a table takes to begin again on a new slide."""
    return 0.0 if not part else _AROUND_DISPLAY + (_TABLE_ROW if isinstance(block, Table) else 1.0)


def _pieces(blocks: list[Block], at: int, setter: Typesetter) -> list[_Piece]:
    block, before = blocks[at], blocks[at - 1] if at else None
    following = blocks[at + 1] if at + 1 < len(blocks) else None
    goes_on = isinstance(block, Prose) and str(block.text[0])[:1].islower()
    if goes_on or (isinstance(before, Prose) and not str(before.text[-1]).endswith(".")):
        cost = _AFTER_LEAD_IN
    else:
        is_result = any(isinstance(b, Display) and b.boxed for b in (block, following))
        cost = _BEFORE_RESULT * is_result
    around = _AROUND_DISPLAY + (0 if isinstance(before, Prose) else 0.3)
    match block:
        case Prose(text):
            heights = [setter.prose_height(text) + 0.5 * isinstance(before, Prose)]
        case Display():
            heights = [setter.display_height(block) + around]
        case Chain():
            heights = list(map(setter.row_height, setter.rows(block)))
            heights[0] += around
        case Table(_, rows):
            heights = [around + 2 * _TABLE_ROW, *[_TABLE_ROW] * (len(rows) - 1)]
    lone = (1, len(heights) - 1)
    return [
        _Piece(at, part, height, _INSIDE_CHAIN * (1 + (part in lone)) if part else cost)
        for part, height in enumerate(heights)
    ]


def _page(blocks: list[Block], pieces: list[_Piece]) -> tuple[Block, ...]:
    parts: dict[int, list[int]] = {}
    for piece in pieces:
        parts.setdefault(piece.block, []).append(piece.part)
    return tuple(_stretch(blocks[at], found[0], found[-1] + 1) for at, found in parts.items())


def _stretch(block: Block, start: int, end: int) -> Block:
    """Part of a block. A chain that goes on has its left side again, with a sign true of it."""
    if isinstance(block, Table):
        return block._replace(rows=block.rows[start:end])
    if not isinstance(block, Chain):
        return block
    first = block.steps[start]._replace(relation=overall_sign(block.steps[: start + 1]))
    is_boxed = block.boxed and end == len(block.steps)
    return block._replace(steps=(first, *block.steps[start + 1 : end]), boxed=is_boxed)
