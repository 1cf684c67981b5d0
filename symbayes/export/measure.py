"""The size that TeX will give a formula, worked out without TeX.

It follows TeX's rules for spacing, scripts and fractions, with the widths of Computer Modern, and
errs on the large side. All lengths are in ems.
"""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from symbayes.notation.names import GREEK

DISPLAY, TEXT, SCRIPT, TINY = range(4)
_SCALE = (1.0, 1.0, 0.82, 0.72)
"""Of widths: small type is wider than its size alone would make it."""

_SIZE = (1.0, 1.0, 0.7, 0.5)
_AXIS = 0.25
_MARGIN = 1.025

_TOKEN = re.compile(r"\\(?:begin|end)\{\w+\}|\\[A-Za-z]+|\\.|\S")
_BRACE = re.compile(r"\\.|[{}]")


def _table(widths: dict[float, str]) -> dict[str, float]:
    return {token: width for width, tokens in widths.items() for token in tokens.split()}


_WIDTHS = _table({
    0.28: r", ; : . ! [ ] | ' \mid \cdot \lvert \rvert",
    0.39: r"( ) i l t \iota",
    0.5: r"0 1 2 3 4 5 6 7 8 9 / * \{ \} b c e g j o p q r s z \theta \lfloor \rfloor",
    0.6: r"f h n \phi \lambda \mu \beta \gamma \pi \sigma \partial \colon",
    0.66: r"\alpha \psi \chi \omega \varphi \Gamma \in",
    0.78: r"+ - = < > w \propto \sim \approx \le \ge \neq \times \cup",
    0.88: r"m",
    1.08: r"M N W \infty \to",
    1.35: r"\dots",
})  # fmt: skip
_SPACES = _table({0.17: r"\,", 0.28: r"\;", 1.0: r"\quad &", 2.0: r"\qquad", -0.17: r"\!"})
_KINDS = {
    token: kind
    for kind, tokens in {
        "binary": r"+ - \cdot \times \cup",
        "relation": r"= < > \mid \propto \sim \approx \le \ge \neq \in \to",
        "open": r"( [ \{ \lvert \lfloor",
        "close": r") ] \} \rvert \rfloor !",
        "comma": r", ; \colon",
    }.items()
    for token in tokens.split()
}
_COLOURS = (r"\prior", r"\data")
_MOST_WIDTHS = _table({0.24: r"\frac \,", 0.7: r"\operatorname \boxed \left \right"})
_LOW = r"a c e g m n o p q r s u v w x y z , . \alpha \eta \mu \nu \pi \sigma \tau \cdot"
_DEEP = r"f g j p q y Q , ; ( ) [ ] / | + - \beta \gamma \eta \mu \rho \phi \psi \xi \mid \{ \}"
_WORDS = r"\exp \log \sin \sinh \cos \cosh \tan \tanh \arctan \max \min \lim \det"
_LETTERS = _table({0.29: "i j l f t r . , : ; ' ( ) - I", 0.8: "m w M W"}) | {" ": 0.34}
_SERIF_LETTERS = _table({0.33: "i j l", 0.44: "f t r s I", 0.56: "n u h d b p", 0.92: "m w M W"})


class Box(NamedTuple):
    width: float = 0.0
    height: float = 0.0
    depth: float = 0.0
    kind: str = "plain"


def words_width(words: str, letters: dict[str, float] = _LETTERS) -> float:
    return sum(letters.get(letter, 0.72 if letter.isupper() else 0.52) for letter in words)


def measure(latex: str, style: int = DISPLAY) -> Box:
    box = _group(latex, style)
    return box._replace(width=box.width * _MARGIN)


def fits(latex: str, width: float, style: int = DISPLAY) -> bool:
    """Most formulas fit even with all their signs in one row at full size, and need no setting."""
    tokens = _TOKEN.findall(latex)
    return sum(map(_most_width, tokens)) <= width or measure(latex, style).width <= width


@lru_cache(maxsize=1024)
def _most_width(token: str) -> float:
    """What a token can add to a formula's width, with the space around it."""
    if token in ("{", "}", "^", "_") or token in _COLOURS:
        return 0.03 * _MARGIN
    if token in _WIDTHS or token.lstrip("\\") in GREEK or (len(token) == 1 and token != "&"):
        spaces = {"binary": 0.45, "relation": 0.56, "comma": 0.17}.get(_KINDS.get(token, ""), 0)
        return (max(_letter(token, DISPLAY).width, 0.56 * token.isalpha()) + spaces) * _MARGIN
    return _MOST_WIDTHS.get(token, 2.4) * _MARGIN


@lru_cache(maxsize=4096)
def _group(latex: str, style: int) -> Box:
    """Cached, since the steps of a chain and the trial breaks of a line share their parts."""
    return _Reader(latex).row(style)


@lru_cache(maxsize=1024)
def _letter(token: str, style: int) -> Box:
    width = _WIDTHS.get(token, 0.82 if token.lstrip("\\")[:1].isupper() else 0.57)
    height = 0.45 if token in _LOW.split() else 0.72
    depth, size = 0.22 if token in _DEEP.split() else 0.0, _SIZE[style]
    return Box(width * _SCALE[style], height * size, depth * size, _KINDS.get(token, "plain"))


def _gap(left: str, right: str, style: int) -> float:
    pair = (left, right)
    if "operator" in pair and set(pair) <= {"operator", "plain", "close"}:
        return 0.17
    if style >= SCRIPT or left == "open" or right in ("close", "comma"):
        return 0.0
    if "relation" in pair:
        return 0.28
    if "binary" in pair:
        return 0.225
    return 0.17 if left == "comma" or "inner" in pair else 0.0


def _joined(boxes: list[Box], style: int) -> Box:
    width, last = 0.0, "open"
    for box in boxes:
        width += box.width
        if box.kind != "space":
            is_sign = box.kind == "binary" and last in ("open", "relation", "comma")
            kind = "plain" if is_sign else box.kind
            width, last = width + _gap(last, kind, style), kind
    height = max((box.height for box in boxes), default=0)
    return Box(width, height, max((box.depth for box in boxes), default=0))


class _Reader:
    def __init__(self, latex: str) -> None:
        self.latex, self.next = latex, _TOKEN.search(latex)

    def peek(self) -> str:
        return self.next[0] if self.next else ""

    def take(self) -> str:
        token = self.next
        self.next = token and _TOKEN.search(self.latex, token.end())
        return token[0] if token else ""

    def argument(self) -> str:
        """The text within the braces that come next, or else one token."""
        if self.next and self.peek() == "{":
            start, depth = self.next.start(), 0
            for brace in _BRACE.finditer(self.latex, start):
                depth += (brace[0] == "{") - (brace[0] == "}")
                if not depth:
                    self.next = _TOKEN.search(self.latex, brace.end())
                    return self.latex[start + 1 : brace.start()]
        return self.take()

    def row(self, style: int, end: str = "") -> Box:
        boxes = []
        while (token := self.peek()) and not token.startswith(("}", "\\\\", r"\end{")):
            if token in (r"\right", end):
                break
            boxes.append(self.scripted(self.atom(style), style))
        return _joined(boxes, style)

    def words(self, style: int, letters: dict[str, float] = _LETTERS) -> Box:
        """The argument of `\\text`, in which spaces count."""
        return Box(words_width(self.argument(), letters) * _SCALE[style], 0.7 * _SIZE[style], 0.2)

    def scripted(self, base: Box, style: int) -> Box:
        scripts = {"^": Box(), "_": Box()}
        while self.peek() in scripts:
            sign = self.take()
            scripts[sign] = self.atom(SCRIPT if style < SCRIPT else TINY)
        above, below = scripts.values()
        width = max(above.width, below.width)
        if base.kind == "limits":
            height = base.height + (above.height + 0.4 if above.width else 0)
            depth = base.depth + (below.height + below.depth + 0.25 if below.width else 0)
            return Box(max(base.width, width), height, depth, "operator")
        if not width:
            return base
        height = max(0.4 * _SIZE[style], base.height - 0.3) + above.height if above.width else 0
        depth = max(0.22 * _SIZE[style], base.depth) + below.depth if below.width else 0
        width += base.width + 0.05
        return Box(width, max(base.height, height), max(base.depth, depth), base.kind)

    def atom(self, style: int) -> Box:
        if self.peek() == "{":
            return _group(self.argument(), style)
        token, scale = self.take(), _SCALE[style]
        if token in _WIDTHS or token.isalpha():
            return _letter(token, style)
        match token:
            case r"\frac" | r"\binom":
                top, bottom = (self.atom(min(style + 1, TINY)) for _ in range(2))
                sides = 0.24 if token == r"\frac" else 1.5 if style == DISPLAY else 0.92
                clearance = 0.14 if style == DISPLAY else 0.06
                height = max(
                    0.68 if style == DISPLAY else 0.39 * _SIZE[style], _AXIS + clearance + top.depth
                )
                depth = max(
                    0.69 if style == DISPLAY else 0.35 * _SIZE[style],
                    bottom.height + clearance - _AXIS,
                )
                width = max(top.width, bottom.width) + sides
                height, depth = height + top.height, depth + bottom.depth
                if token == r"\binom" and style == DISPLAY:
                    return Box(width, max(height, 1.45), max(depth, 0.95))
                return Box(width, height, depth)
            case r"\left":
                return self.fenced(style)
            case r"\displaystyle" | r"\textstyle":
                return self.row(DISPLAY if token == r"\displaystyle" else TEXT, "&")
            case r"\Bigl" | r"\Bigr" | r"\biggl" | r"\biggr":
                self.take()
                return Box(0.75, 1.45, 0.95, "open" if token.endswith("l") else "close")
            case r"\sqrt":
                inside = self.atom(style)
                hook = 1.0 if inside.height + inside.depth > 0.85 else 0.84 * scale
                needed = inside.height + inside.depth + 0.15
                spare = (-needed % 0.6) / 2 if needed < 3 else 0  # root signs come in steps of size
                return Box(inside.width + hook, inside.height + 0.2 + spare, inside.depth + spare)
            case r"\sum" | r"\prod" if style == DISPLAY:
                return Box(1.45, 1.05, 0.55, "limits")
            case r"\sum" | r"\prod":
                return Box(1.06, 0.75, 0.25, "operator")
            case r"\int":
                return Box(1.0, 1.36, 0.86, "operator") if style == DISPLAY else Box(0.7, 0.8, 0.3)
            case r"\underbrace":
                inside = self.atom(DISPLAY)
                return Box(max(inside.width, 1.8), inside.height, inside.depth + 0.7, "limits")
            case r"\overset":
                above, base = self.atom(SCRIPT), self.atom(style)
                return Box(max(above.width, base.width), 1.1, base.depth, "relation")
            case r"\boxed":
                inside = self.atom(DISPLAY)
                return Box(inside.width + 0.7, inside.height + 0.35, inside.depth + 0.35)
            case r"\text":
                return self.words(style)
            case r"\mathrm" | r"\mathit":
                return self.words(style, _SERIF_LETTERS)
            case r"\operatorname":
                return self.words(style, _SERIF_LETTERS)._replace(kind="operator")
            case _ if token.startswith(r"\begin{"):
                return self.stacked(DISPLAY if "aligned" in token else TEXT)
            case r"\max" | r"\min" | r"\lim" if style == DISPLAY:
                return Box(1.9, 0.7, 0.0, "limits")
            case _ if token in _WORDS.split():
                return Box(words_width(token[1:]) * scale, 0.7 * scale, 0.2 * scale, "operator")
            case _ if token in _SPACES or token == "\\ ":
                return Box(_SPACES.get(token, 0.34), kind="space")
            case _ if token[1:].isalpha() and self.peek() == "{":  # a colour, an accent or a font
                return self.atom(style)
        return _letter(token, style)

    def fenced(self, style: int) -> Box:
        self.take()
        inside = self.row(style)
        self.take()  # \right
        self.take()  # its bracket
        reach = max(inside.height - _AXIS, inside.depth + _AXIS)
        side = min(0.85, 0.2 + 0.46 * reach)
        half = 0.3 * math.ceil(max(0.9 * reach, reach - 0.25) / 0.3 - 0.1)  # TeX's steps of size
        height, depth = max(inside.height, half + _AXIS), max(inside.depth, half - _AXIS)
        return Box(inside.width + 2 * side, height, depth, "inner")

    def stacked(self, style: int) -> Box:
        """The rows of an environment. Its columns are as wide as their widest cells."""
        rows = [[self.row(style, "&")]]
        while (token := self.take()) in ("&", "\\\\"):
            rows += [[]] * (token != "&")
            rows[-1].append(self.row(style, "&"))
        columns = range(max(map(len, rows)))
        width = sum(max(row[at].width for row in rows if at < len(row)) for at in columns)
        total = sum(
            max(0.84, *(x.height for x in row)) + max(0.36, *(x.depth for x in row)) + 0.4
            for row in rows
        )
        return Box(width + len(columns) + 0.8, total / 2 + _AXIS, total / 2 - _AXIS, "inner")
