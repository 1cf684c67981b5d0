"""Cuts a block of mathematics into chains: sides with relation signs between them.

It works on tokens, so that one side that cannot be read does not spoil the others.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from symbayes.notation.latex_reader import vocabulary as v
from symbayes.notation.latex_reader.cleaning import PROSE, WORD, clean
from symbayes.notation.latex_reader.symbols import starts_name
from symbayes.notation.latex_reader.tokens import Stream, Token, spelling

ROW = "\\\\"
MOST_LABELS = 20
_BRACES = {"\\underbrace", "\\overbrace"}
LONGEST_CONDITION = 200
_LAW_SIGNS = ("\\sim", "\\iid")
_GAPS = {"&", "\\quad"}
_STOPS = {",", ";", ".", "\\implies"}
_JOINS = v.OPERATORS | v.SIGNS.keys() | {"^", "_", "\\mid", "|"}
_TAKES_ARGUMENT = {"^", "_", "\\frac", "\\binom", "\\sqrt", "\\indicator"}


class Link(NamedTuple):
    """A relation sign, what is written under it, and the side after it."""

    sign: Token
    under: list[Token]
    side: list[Token]


@dataclass
class Chain:
    """With no first side, a chain goes on from the one before. `after` is what parts the two."""

    first: list[Token] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    after: str = ""
    is_aside: bool = False
    """A remark or a bound beside a row: the next row goes on from the chain before it."""

    @property
    def sides(self) -> list[list[Token]]:
        return [self.first, *(link.side for link in self.links)]

    @property
    def last(self) -> list[Token]:
        return self.links[-1].side if self.links else self.first


def split_chains(tokens: Iterable[Token]) -> list[Chain]:
    return _Splitter(_without_outer_braces(clean(tokens))).run()


def labelled_parts(tokens: list[Token]) -> Iterator[tuple[list[Token], list[Token]]]:
    """The label under each brace, with the part of the formula above it."""
    starts = [at for at, token in enumerate(tokens) if token.text in _BRACES][:MOST_LABELS]
    for start in starts:
        stream = Stream(tokens[start + 1 : start + 1000])
        part = clean(stream.argument())
        if stream.accept("_", "^") and part and (label := clean(stream.argument())):
            yield label, part


def _without_outer_braces(tokens: list[Token]) -> list[Token]:
    """Drop the braces of colours and overlays where they hold relation signs or whole rows."""
    dropped: set[int] = set()
    opened: list[int] = []
    holds_sign: set[int] = set()
    for at, token in enumerate(tokens):
        text = token.text
        if text in v.OPENERS:
            opened.append(at)
        elif text in v.CLOSERS and opened:
            opener = opened.pop()
            before = tokens[opener - 1].text if opener else ""
            is_argument = before in _TAKES_ARGUMENT or before.startswith(WORD)
            is_system = text == "\\endcases" and (not opener or before in (ROW, "\\implies"))
            if (
                at == opener + 2
                and tokens[opener + 1].text.startswith(WORD)
                and before in ("", ROW, *_GAPS)
            ):
                holds_sign.add(opener)
            is_matrix = tokens[opener + 1].text == "\\matrix"
            is_system |= text == "\\}" and not opener and "\\sim" in (x.text for x in tokens[:at])
            if opener in holds_sign and (is_system or (text == "}" and not is_argument)):
                dropped.update(() if is_matrix else (opener, at))
                holds_sign.update(opened[-1:])
        elif (opened and (text in v.SIGNS or text in _GAPS or text == ROW or text[0] == PROSE)) or (
            opened and text in (".", ",") and tokens[at + 1 : at + 2] and tokens[at + 1].text == "}"
        ):
            holds_sign.add(opened[-1])
    return [token for at, token in enumerate(tokens) if at not in dropped]


def _unclosed(tokens: list[Token]) -> set[int]:
    opened: list[int] = []
    for at, token in enumerate(tokens):
        if token.text in v.OPENERS:
            opened.append(at)
        elif token.text in v.CLOSERS and opened:
            opened.pop()
    return set(opened)


class _Splitter:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens, self.at = tokens, 0
        self.chains = [Chain()]
        self.brackets: list[str] = []
        self.next_sign = self._next_signs()
        self.unclosed = _unclosed(tokens)

    def _next_signs(self) -> list[int | None]:
        """For each position, the next sign in its row and at its depth, before any words."""
        found: list[int | None] = [None] * (len(self.tokens) + 1)
        outer: list[int | None] = []
        nearest = None
        for at in reversed(range(len(self.tokens))):
            text = self.tokens[at].text
            if text in v.CLOSERS:
                outer.append(nearest)
                nearest = None
            elif text in v.OPENERS:
                nearest = outer.pop() if outer else None
            elif text in v.SIGNS:
                nearest = at
            elif text in (ROW, "\\implies") or (text == "," and self._text(at + 1) == "\\quad"):
                nearest = None
            found[at] = nearest
        return found

    def _text(self, at: int) -> str:
        return self.tokens[at].text if at < len(self.tokens) else ""

    def _next_solid(self) -> int:
        at = self.at
        while self._text(at) in _GAPS or self._text(at) == ROW:
            at += 1
        return at

    def _begin(self, after: str) -> None:
        self.brackets.clear()
        chain = self.chains[-1]
        if chain.first or chain.links:
            self.chains.append(Chain(after=after, is_aside=after not in (ROW, "\\implies")))
        else:
            chain.after += f" {after}"

    def run(self) -> list[Chain]:
        while self.at < len(self.tokens):
            token = self.tokens[self.at]
            text, side = token.text, self.chains[-1].last
            self.at += 1
            if "\\cases" in self.brackets or "\\matrix" in self.brackets:
                self._keep(token)
            elif text in _GAPS or text == ROW:
                self._gap(side)
            elif text in v.SIGNS and self._is_unclosed():
                self._sign(token)
            elif self.brackets:
                self._keep(token)
            elif text in v.SIGNS and not self._is_in_condition(text):
                self._sign(token)
            elif (text in _STOPS and self._stops(text)) or (text == ":" and len(side) < 4):
                self._begin(text)
            elif self._interrupts(text, side):
                self._begin(text[1:])
            else:
                self._keep(token)
        for chain in self.chains:
            chain.is_aside &= bool(chain.first)
        return [chain for chain in self.chains if chain.first or chain.links]

    def _keep(self, token: Token) -> None:
        text = token.text
        if text == "\\matrix" and self.brackets:
            self.brackets[-1] = text
        elif text in v.OPENERS and self.at - 1 not in self.unclosed:
            self.brackets.append(text)
        elif text in v.CLOSERS and self.brackets:
            self.brackets.pop()
        if text != "\\quad":
            self.chains[-1].last.append(token)

    def _is_unclosed(self) -> bool:
        """A sign that starts a row or a column ends a side, even with a bracket open."""
        return bool(self.brackets) and self._text(self.at - 2) in ("&", ROW)

    def _is_in_condition(self, text: str) -> bool:
        """The `=` of `θ | y = 3 ~ ...`, or of `θ | y = 3` alone."""
        chain = self.chains[-1]
        if chain.links or text in _LAW_SIGNS or len(chain.first) > LONGEST_CONDITION:
            return False
        bars = sum(token.text in ("|", "\\mid") for token in _outside_brackets(chain.first))
        ahead = self.tokens[self.at : self.at + LONGEST_CONDITION]
        is_short = len(ahead) < 8 and not any(x.text in (*v.SIGNS, ROW, "(") for x in ahead)
        is_short &= text == "="
        return bars % 2 == 1 and (is_short or any(token.text in _LAW_SIGNS for token in ahead))

    def _sign(self, token: Token) -> None:
        self.brackets.clear()
        under: list[Token] = []
        is_aligned = self._text(self.at - 2) == "&"
        if self._text(self.at) in ("_", "^"):
            end = self.at + 2
            depth = int(self._text(end - 1) == "{")
            while depth and end < len(self.tokens):
                depth += (self._text(end) == "{") - (self._text(end) == "}")
                end += 1
            under, self.at = self.tokens[self.at + 1 : end], end
        if token.text == "\\sim" and re.search("iid|ind", "".join(x.text for x in under)):
            token = token.reading("\\iid")
        chain = self.chains[-1]
        chain.is_aside &= not is_aligned
        if chain.links and not chain.last:  # a sign that is repeated at the start of the next row
            chain.links.pop()
        chain.links.append(Link(token, under, []))

    def _stops(self, text: str) -> bool:
        chain, following = self.chains[-1], self._text(self.at)
        if text == ".":
            return not following.isdigit()
        if text != "," or not chain.first:
            return True
        if not chain.links:
            return False
        is_counting = chain.last and self._text(self.at) != ROW and self._is_count(chain.last)
        return not is_counting

    def _is_count(self, side: list[Token]) -> bool:
        """Is this comma inside a list such as `i = 1, ..., n` or `y = 0, 1`?"""
        if not (
            (side[0].text.isdigit() or self._text(self.at) == "\\dots" or side[-1].text == "\\dots")
            and all(x.text in _COUNTING or len(x.text) == 1 for x in side[-9:])
        ):
            return False
        at = self.at
        while self._text(at).isdigit() or self._text(at) == ".":
            at += 1
        if at > self.at or self._text(at) == "\\dots":
            return self._text(at) in ("", ",", "\\dots", ROW, ".", "\\quad", "\\cdot", ")")
        return side[-1].text == "\\dots" and self._text(at) not in _GAPS and bool(self._text(at))

    def _interrupts(self, text: str, side: list[Token]) -> bool:
        """Are these words a remark, not a name or a function in the formula?"""
        following = self._text(self._next_solid())
        is_operand = _is_unfinished(side) or (not side and self.chains[-1].links)
        if text.startswith(PROSE):
            is_named = not side and following in v.SIGNS and text[1:2] not in "[("
            return not is_operand and not is_named
        if text.startswith(WORD) and not side and not self.chains[-1].links:
            return len(text) > 4 and text[1:] not in v.BARE_WORDS and starts_name(following)
        is_unit = bool(side) and side[-1].text.isdigit() and following in ("", ".", ",")
        return text.startswith(WORD) and is_unit

    def _gap(self, side: list[Token]) -> None:
        """Column marks, wide spaces and row ends: a formula may or may not go on after them."""
        start, self.at = self.at - 1, self._next_solid()
        gap, chain = [token.text for token in self.tokens[start : self.at]], self.chains[-1]
        if self._text(self.at) in v.SIGNS and ROW in gap and chain.is_aside and chain.links:
            self._begin(ROW)
        elif self._goes_on(side, gap):
            return
        elif ROW in gap or self.next_sign[self.at] is not None or not self._is_remark():
            self._begin(ROW if ROW in gap else "&")
        else:
            while self._text(self.at) not in (ROW, ""):
                self.at += 1

    def _goes_on(self, side: list[Token], gap: list[str]) -> bool:
        following, sign, is_new_row = self._text(self.at), self.next_sign[self.at], ROW in gap
        if not side or not following or following in v.SIGNS or _is_unfinished(side):
            return True
        if self.brackets and (not is_new_row or sign is None):
            return True
        if following in v.OPERATORS or following in v.CLOSERS or following in _STOPS:
            starts_chain = sign is not None and (self._text(sign - 1) == "&" or following == "-")
            return not (is_new_row and starts_chain)
        if self._is_remark():
            return False
        if not is_new_row:
            return not self.chains[-1].links or (sign is None and "&" not in gap)
        is_indented = "\\quad" in gap or (gap[-1] != ROW and following != "\\int")
        return sign is None and is_indented

    def _is_remark(self) -> bool:
        """Do words come next, perhaps in brackets, with no formula after them?"""
        at = self.at + (self._text(self.at) in ("(", "[", "{"))
        text = self._text(at)
        if text.startswith(WORD):
            return text[1:] not in v.ELEMENTARY and self._text(at + 1) not in ("(", "\\{", "_")
        return text.startswith(PROSE) or (
            (text == "*" or text.isdigit()) and self._text(at + 1) == ")"
        )


_COUNTING = {"\\dots", "\\infty"}


def _is_unfinished(side: list[Token]) -> bool:
    """Does it end in an operator? The star of `w^*` is none."""
    return bool(side) and side[-1].text in _JOINS and spelling(side[-2:]) not in ("^*", "_*")


def _outside_brackets(tokens: list[Token]) -> Iterable[Token]:
    depth = 0
    for token in tokens:
        depth += (token.text in v.OPENERS) - (token.text in v.CLOSERS)
        if depth == 0:
            yield token
