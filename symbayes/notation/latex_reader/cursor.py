"""A position among cleaned tokens, with the brackets paired and the doubts recorded."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import NoReturn

from symbayes import limits
from symbayes.errors import ModelError, Span
from symbayes.notation.latex_reader import vocabulary as v
from symbayes.notation.latex_reader.cleaning import PROSE, WORD
from symbayes.notation.latex_reader.macros import RUNAWAY
from symbayes.notation.latex_reader.tokens import Token, span_across

Doubt = tuple[str, int]
"""A kind of ambiguity, and the position of the token where it arises."""

OPEN_BAR, CLOSE_BAR = "\\lvert", "\\rvert"
_BEFORE_OPERAND = v.OPENERS | v.OPERATORS | v.SIGNS.keys() | {",", "\\mid", OPEN_BAR, "&"}
_TAKE_ARGUMENT = {"^", "_", "\\frac", "\\binom", "\\sqrt", "\\Gamma", "\\indicator", *v.ACCENTS}
_GROUPS = {"\\choose", "\\over", "\\matrix"}
_BEFORE_TERM = v.OPENERS | v.SIGNS.keys() | {"+", ","}
_AFTER_TERM = v.CLOSERS | v.SIGNS.keys() | {"+", "-", ",", ""}


class Cursor:
    """Where the notation has two readings, the second is taken for the doubts in `otherwise`."""

    def __init__(self, tokens: Sequence[Token], otherwise: Collection[Doubt] = ()) -> None:
        self.otherwise = otherwise
        self.doubts: list[Doubt] = []
        self.at = self._depth = 0
        self._load(tokens)
        if idle := self._idle_braces():
            self._load([token for at, token in enumerate(tokens) if at not in idle] or tokens)

    def _load(self, tokens: Sequence[Token]) -> None:
        self.tokens = tokens
        self.texts = [token.text for token in tokens] + [""] * 3
        self.closers = self._pair_brackets()

    def _idle_braces(self) -> set[int]:
        """Braces are invisible, so `a - {b + c}` shows a - b + c, though it may mean a group."""
        texts, idle = self.texts, set[int]()
        second_arguments = {
            self.closers.get(at + 1, at + 1) + 1
            for at, text in enumerate(texts)
            if text in ("\\frac", "\\binom") or (text == "\\sqrt" and texts[at + 1] == "[")
        }
        for opener, closer in sorted(self.closers.items()):
            if texts[opener] != "{" or opener in second_arguments:
                continue
            before, after = texts[opener - 1] if opener else "+", texts[closer + 1]
            inside = set(self.inside(opener))
            if before in _TAKE_ARGUMENT or before[1:] in v.ELEMENTARY or inside & _GROUPS:
                continue
            is_scripted = after in ("^", "!")
            is_term = before in _BEFORE_TERM and after in _AFTER_TERM
            if inside & {"+", "-"} and not is_term:
                is_group = self.takes_other("braces", opener) != is_scripted
            else:
                is_group = is_scripted and bool(inside & {"^", "/", "\\frac"})
            idle.update(() if is_group else (opener, closer))
        return idle

    def _pair_brackets(self) -> dict[int, int]:
        closers: dict[int, int] = {}
        levels: list[tuple[int, list[int]]] = [(-1, [])]
        for at, text in enumerate(self.texts):
            if text in v.OPENERS:
                levels.append((at, []))
            elif text in v.CLOSERS:
                if len(levels) == 1 or (text == "}") != (self.texts[levels[-1][0]] == "{"):
                    self.fail(
                        "The brackets do not match.", at if len(levels) == 1 else levels[-1][0]
                    )
                opener, bars = levels.pop()
                closers[opener] = at
                self._pair_bars(bars)
            elif text == "|" and self.texts[at + 1] == "_":
                self.texts[at] = "\\at"
            elif text == "|":
                levels[-1][1].append(at)
        if len(levels) > 1:
            self.fail("This bracket is never closed.", levels[-1][0])
        self._pair_bars(levels[0][1])
        return closers

    def _pair_bars(self, bars: list[int]) -> None:
        """Of an odd number of bars, the first that could not open or close a pair means "given"."""
        is_open, unpaired = False, len(bars) % 2 == 1
        for at in bars:
            follows_operand = at > 0 and self.texts[at - 1] not in _BEFORE_OPERAND
            follows_operand |= self.texts[max(0, at - 2) : at] in (["^", "*"], ["_", "*"])
            if unpaired and follows_operand and not is_open:
                self.texts[at], unpaired = "\\mid", False
            else:
                self.texts[at], is_open = CLOSE_BAR if is_open else OPEN_BAR, not is_open

    @property
    def text(self) -> str:
        return self.texts[self.at]

    def peek(self, ahead: int = 1) -> str:
        return self.texts[min(self.at + ahead, len(self.texts) - 1)]

    def take(self) -> str:
        if not self.text:
            self.unexpected()
        self.at += 1
        return self.texts[self.at - 1]

    def accept(self, *texts: str) -> bool:
        found = self.text in texts
        self.at += found
        return found

    def expect(self, *texts: str) -> str:
        return self.take() if self.text in texts else self.unexpected()

    def inside(self, opener: int | None = None) -> list[str]:
        """The tokens that stand directly in a bracket, not in a further one."""
        opener = self.at if opener is None else opener
        found, at = [], opener + 1
        while at < self.closers[opener]:
            found.append(self.texts[at])
            at = self.closers.get(at, at) + 1
        return found

    def takes_other(self, kind: str, at: int | None = None) -> bool:
        """Record a doubt, and say whether its second reading is the one to take."""
        doubt = (kind, self.at if at is None else at)
        if doubt not in self.doubts:
            self.doubts.append(doubt)
        return doubt in self.otherwise

    def span_from(self, start: int) -> Span:
        last = min(max(start, self.at - 1), len(self.tokens) - 1)
        return span_across([self.tokens[min(start, last)], self.tokens[last]])

    @contextmanager
    def deeper(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > limits.NESTING:
            self.fail(f"Formulas may be nested {limits.NESTING} deep at most.")
        yield
        self._depth -= 1

    def fail(self, message: str, at: int | None = None) -> NoReturn:
        at = min(self.at if at is None else at, len(self.tokens) - 1)
        raise ModelError(message, span_across([self.tokens[at]]))

    def unexpected(self) -> NoReturn:
        text = self.text
        if not text:
            self.fail("Something is missing at the end.")
        if text == v.CODE:
            self.fail("A value in it is computed by code, which I do not run.")
        if text == RUNAWAY:
            self.fail("A macro here expands without end.")
        if text in ("\\matrix", "\\top", "\\intercal", "\\det"):
            self.fail("I do not read the algebra of vectors and matrices.")
        if text.startswith((PROSE, WORD)):
            self.fail(f"I cannot read the words “{text[1:]}” as part of a formula.")
        known = v.SIGNS.keys() | v.CLOSERS | v.OPERATORS | _BEFORE_OPERAND | {"\\dots", CLOSE_BAR}
        if text.startswith("\\") and text not in known:
            self.fail(f"I do not know the command {text}.")
        self.fail(f"I did not expect {text} here.")
