"""A document as the checker takes it: lines of mathematics, each with the words before it."""

import re
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import islice
from typing import NamedTuple

from symbayes.checking.symbols import as_in_latex
from symbayes.errors import ModelError, Source, Span
from symbayes.notation import tree as t
from symbayes.notation.latex_reader import vocabulary as v
from symbayes.notation.latex_reader.chains import Chain, labelled_parts, split_chains
from symbayes.notation.latex_reader.cleaning import SAMPLED
from symbayes.notation.latex_reader.document import Heading, Math, Piece
from symbayes.notation.latex_reader.laws import as_law
from symbayes.notation.latex_reader.readings import readings
from symbayes.notation.latex_reader.symbols import MATRICES, bare_symbols
from symbayes.notation.latex_reader.tokens import Token, span_across
from symbayes.notation.names import GREEK
from symbayes.notation.text_reader import read_question
from symbayes.notation.tokens import FUNCTIONS, QUESTIONS

MOST_READINGS = 10
_FUNCTION = re.compile(r"(\\?[A-Za-z]+) \( \\?[A-Za-z]+( _ \w| \^ 2)? \)")
_CONDITIONAL = re.compile(r"\b(p|f|pi) \([^()|]{1,40}(?:\||\\mid)")
_INDEX = re.compile(r"\\(?:sum|prod) _ \{ ([a-z]) = 1")
LOOK_AHEAD = 30
"""Lines after a step in which a name that it uses may still be defined."""
CLAIMS = ("=", "propto", "approx", "~")


class Side:
    """One side of a relation. It is read on first use; its further readings only when needed."""

    def __init__(self, read: Callable[[], Iterable[t.Node]]) -> None:
        self._read = read

    @classmethod
    def of(cls, *trees: t.Node) -> "Side":
        return cls(lambda: trees)

    def changed(self, change: Callable[[t.Node], t.Node]) -> "Side":
        return Side(lambda: map(change, self._read()))

    @cached_property
    def _first(self) -> t.Node | ModelError:
        try:
            return next(iter(self._read()))
        except ModelError as error:
            return error

    @property
    def tree(self) -> t.Node | None:
        return self._first if isinstance(self._first, t.Node) else None

    @property
    def error(self) -> str:
        return self._first.message if isinstance(self._first, ModelError) else ""

    @cached_property
    def readings(self) -> tuple[t.Node, ...]:
        return (self.reading(0), *islice(self._read(), 1, MOST_READINGS))

    def reading(self, number: int) -> t.Node:
        assert self.tree is not None
        return self.readings[number] if number else self.tree


def _no_law() -> Iterable[t.Node]:
    raise ModelError("I find no law after ~.")


NO_LAW = Side(_no_law)


class Link(NamedTuple):
    """A relation sign and the side after it. `about` is what stands under a `∝`."""

    sign: str
    place: Span
    side: Side
    about: frozenset[str] = frozenset()
    is_definition: bool = False
    is_sample: bool = False
    is_worded: bool = False
    """Words such as "follows a" stand for the sign."""

    @property
    def line_number(self) -> int:
        return bisect(_line_ends(self.place.source.text), self.place.start) + 1


@lru_cache(maxsize=2)
def _line_ends(text: str) -> list[int]:
    return [end.start() for end in re.finditer("\n", text)]


@dataclass(frozen=True)
class Line:
    """A chain of relations. With no `first` side, it goes on from the line before.

    `words` stand between that line and this. Lines of one formula share their `block`.
    """

    first: Side | None
    links: tuple[Link, ...]
    words: str = ""
    block: int = 0
    is_display: bool = True
    is_aside: bool = False
    headings: tuple[str, ...] = ()
    labels: tuple[tuple[Side, Side], ...] = ()
    """The label under each brace, and the part that it names."""

    @cached_property
    def condition(self) -> t.Node | None:
        """The line as a bound or a range, such as `θ > 0` or `i = 1, ..., n`, if it is one."""
        if self.first is None or not self.links:
            return None
        if any(link.sign in CLAIMS for link in self.links):
            last = self.links[0].side.tree if self.links[0].sign == "=" else None
            if not isinstance(last, t.Clauses) or len(self.links) > 1:
                return None
        sides = [self.first.tree, *(link.side.tree for link in self.links)]
        trees = tuple(side for side in sides if side is not None)
        signs = tuple(link.sign for link in self.links)
        return t.Relation(trees, signs) if len(trees) == len(sides) else None


def latex_lines(pieces: Sequence[Piece], has_matrices: bool = False) -> list[Line]:
    blocks = {id(x): split_chains(x.tokens) for x in pieces if isinstance(x, Math)}
    labels = {id(x): list(labelled_parts(x.tokens)) for x in pieces if isinstance(x, Math)}
    chains = [chain for block in blocks.values() for chain in block]
    symbols = set().union(*(bare_symbols(side) for chain in chains for side in chain.sides))
    defined = [x.first for x in chains if x.links] + [x for y in labels.values() for x, _ in y]
    symbols |= _own_notation(defined, [side for chain in chains for side in chain.sides])
    symbols |= {MATRICES} if has_matrices else set()
    lines: list[Line] = []
    words, headings = "", list[str]()
    for number, piece in enumerate(pieces):
        if not isinstance(piece, Math):
            words += f" {piece.text}"
            headings += [piece.text] * isinstance(piece, Heading)
            continue
        named = tuple((_side(a, symbols), _side(b, symbols)) for a, b in labels[id(piece)])
        for chain in blocks[id(piece)]:
            first = _side(chain.first, symbols) if chain.first else None
            links = tuple(_links(chain, symbols))
            words = f"{words} {chain.after}".strip(" ")
            place = number, piece.is_display, chain.is_aside
            lines.append(Line(first, links, words, *place, tuple(headings), named))
            words, headings, named = "", [], ()
    return [*lines, Line(None, (), words, len(pieces))]


def _own_notation(defined: list[list[Token]], sides: list[list[Token]]) -> set[str]:
    """`[t]` for each letter that a sum runs over, and `h()` for each h(θ) that is defined.

    So too `f()`, where densities have another letter.
    """
    spelt = (" ".join(token.text for token in side) for side in defined if len(side) < 12)
    functions = {match[1].lstrip("\\") for text in spelt if (match := _FUNCTION.fullmatch(text))}
    functions -= {"p", "P", "pi", "E", "V", "f", "Gamma"}
    text = " , ".join(" ".join(token.text for token in side) for side in sides)
    densities = set(_CONDITIONAL.findall(text))
    functions |= {"f"} if densities and "f" not in densities else set()
    return {f"{name}()" for name in functions} | {f"[{x}]" for x in _INDEX.findall(text)}


def _side(tokens: list[Token], symbols: set[str]) -> Side:
    return Side(partial(readings, tokens, symbols))


def _links(chain: Chain, symbols: set[str]) -> Iterator[Link]:
    for token, under, tokens in chain.links:
        sign = v.SIGNS[token.text].replace("iid", "~")
        missing = NO_LAW if sign == "~" and chain.first else Side.of(t.Dots())
        side = _side(tokens, symbols) if tokens else missing
        yield Link(
            sign,
            span_across([token]),
            side.changed(as_law) if sign == "~" and tokens else side,
            frozenset(bare_symbols(under)) if sign == "propto" else frozenset(),
            token.text == "\\equiv",
            token.text == "\\iid",
        )


_PLAIN_SIGN = re.compile(
    r"<=|>=|==|!=|~=|:=|[=<>≤≥∝≈~]|\b(?:propto|approx|in(?= *[{(\[]))\b|[][(){},;#]"
)
_PLAIN_SIGNS = {
    "==": "=", ":=": "=", "~=": "approx", "≈": "approx", "∝": "propto", "≤": "<=", "≥": ">=",
}  # fmt: skip
_WORD = re.compile(
    r"[ \t]*(?:\(?[a-z0-9]\)|\d\.(?= )|([A-Za-z]{2,}|[AI](?= [a-z]{2}))[,:.]?(?=[ \t]|$))"
)
_SUMMARY = re.compile(r"\b(prior|posterior) +(mean|variance|mode|median)$", re.IGNORECASE)
_NOT_WORDS = {*GREEK, *FUNCTIONS, *QUESTIONS} - {"mean", "mode", "median"} | {"propto", "approx"}


def plain_lines(source: Source) -> list[Line]:
    """Lines in the notation of model text, perhaps with words before them."""
    lines: list[Line] = []
    words = ""
    for number, row in enumerate(re.finditer(r"[^\n]+", source.text)):
        for start, end, signs in _statements(source.text, *row.span()):
            limit = signs[0].start() if signs else end
            while (word := _WORD.match(source.text, start, limit)) and word[1] not in _NOT_WORDS:
                if signs and not source.text[word.end() : limit].strip():
                    break
                words, start = words + word[0], word.end()
            if not signs:
                words += f" {source.text[start:end]}"
                continue
            ends = [*(sign.start() for sign in signs[1:]), end]
            links = tuple(_plain_link(source, *pair) for pair in zip(signs, ends, strict=True))
            first = source.text[start:limit].strip()
            headings = (
                (words,) if re.match(r"\s*(#|problem|exercise|question)", words, re.I) else ()
            )
            side = Side(partial(_read_plain, first)) if first else None
            if summary := _SUMMARY.search(f"{words} {first}"):
                side = Side.of(t.Words(" ".join(summary.groups())))
            lines.append(Line(side, links, words, number, headings=headings))
            words = ""
    return [*lines, Line(None, (), words, len(source.text))]


def _statements(text: str, start: int, end: int) -> Iterator[tuple[int, int, list[re.Match[str]]]]:
    """The stretches of a row between commas and semicolons, each with its relation signs."""
    depth, signs = 0, list[re.Match[str]]()
    for match in _PLAIN_SIGN.finditer(text, start, end):
        mark = match[0]
        depth += (mark in "([{") - (mark in ")]}")
        is_counting = mark == "," and re.match(r" *(\d|\.\.)[^=<>]*$", text[match.end() : end])
        if mark == "#" or (
            depth <= 0 and (mark == ";" or (mark == "," and signs and not is_counting))
        ):
            yield start, match.start(), signs
            start, signs = match.end(), []
            if mark == "#":
                yield match.start(), end, []
                return
        elif depth <= 0 and mark not in "()[]{},":
            signs.append(match)
    yield start, end, signs


def _plain_link(source: Source, sign: re.Match[str], end: int) -> Link:
    text, name = (
        source.text[sign.end() : end].strip().rstrip("."),
        _PLAIN_SIGNS.get(sign[0], sign[0]),
    )
    sampled = SAMPLED.match(text) if name == "~" else None
    side = Side(partial(_read_plain, text[sampled.end() if sampled else 0 :], is_law=name == "~"))
    place = Span(source, *sign.span())
    return Link(name, place, side, is_definition=sign[0] == ":=", is_sample=bool(sampled))


def _read_plain(text: str, is_law: bool = False) -> list[t.Node]:
    symbols = re.findall(r"\b[A-Za-z]\w*\b(?! *\()", text)
    tree = read_question(Source(f"x ~ {text}" if is_law else text, "formula"), symbols)
    if any(isinstance(x, t.Call | t.Law | t.Group) and not x.children() for x in tree.walk()):
        raise ModelError("A pair of brackets in it is empty.")
    side = tree.operands[1] if is_law and isinstance(tree, t.Relation) else tree
    return [as_in_latex(side).unplaced()]
