"""Breaks a formula into lines of LaTeX that fit a width, where a typesetter would.

The printer marks each place between two terms or factors. Of the marks that stand on the main
line, the outermost are chosen; brackets and colours that span a break are closed and reopened.
"""

import re
from typing import NamedTuple

from symbayes.export.measure import fits, measure
from symbayes.notation import tree as t
from symbayes.notation.composing import factors_of, untinted
from symbayes.notation.latex import LatexPrinter

INDENT = r"\qquad "
_RELATION, _TERM, _COMMA, _FACTOR = _MARKS = "\ue001\ue002\ue003\ue004"
_COSTS = {_RELATION: 0, _COMMA: 2, _TERM: 3, _FACTOR: 5}
_LINE_COST, _BRACKET_COST, _COLOUR_COST, _OVERFLOW_COST = 12, 16, 4, 1000
_TOKEN = (
    r"\\(?:left|right)(?![a-z])\s*(?:\\[A-Za-z]+|\\?.)|\\(?:prior|data)\{|\\(?:begin|end)\{\w+\}"
    r"|\\[A-Za-z]+|\\.|."
)
_BRACKETS = 3.0  # the width of a function's name and brackets, or of a power's
_COLOURS = {r"\prior{", r"\data{"}
_UNMARKED = str.maketrans("", "", _MARKS)


class _Marking(LatexPrinter):
    def sign(self, name: str) -> str:
        text = super().sign(name)
        if name == ",":
            return text + _COMMA
        return text if name == "|" else (_TERM if name in "+-" else _RELATION) + text

    def between(self, left: t.Node, right: t.Node, dotted: bool) -> str:
        is_short = isinstance(untinted(left), t.Number | t.Name)
        is_share = isinstance(left, t.Fraction) and left.numerator == t.ONE
        is_coefficient = (is_short or (is_share and isinstance(right, t.Sum))) and not dotted
        return _FACTOR * (not is_coefficient) + super().between(left, right, dotted)

    def print_clauses(self, node: t.Clauses) -> str:
        return super().print_clauses(node).replace(r", \quad ", rf",{_RELATION} \quad ")

    def print_law(self, node: t.Law) -> str:
        return super().print_law(node).replace(r",\ ", rf",{_COMMA}\ ")


class _Cut(NamedTuple):
    """A place between tokens, what a break there costs, and the colours that are open."""

    at: int
    cost: int = 0
    colours: tuple[str, ...] = ()


def broken(node: t.Node, printer: LatexPrinter, width: float) -> list[str]:
    """One line where that fits. Later lines start with their sign, and leave room for INDENT."""
    whole = printer(node)
    if fits(whole, width):
        return [whole]
    room = width - measure(INDENT + r"\times \biggl( \biggr)").width
    marking = _Marking(printer.colours, printer.symbols, small_sums=printer.small_sums)
    tokens = re.findall(_TOKEN, marking(_opened(node, printer, room)), re.DOTALL)
    cuts, fences = _places(tokens)
    return _best_lines(tokens, cuts, fences, width)


def _opened(node: t.Node, printer: LatexPrinter, width: float) -> t.Node:
    """The same value, with what is too wide and cannot break rewritten so that it can."""
    if fits(printer(node), width):
        return node
    match node:
        case t.Fraction(top, bottom):
            under: t.Node = t.Fraction(t.ONE, bottom)
            if not fits(printer(under), width):
                parts = (t.Power(bottom, t.Neg(t.ONE)),)
                node = t.Product(factors_of(top) + parts) if top != t.ONE else parts[0]
            else:
                node = t.Product((under, *factors_of(top)))
        case t.Power(t.Name("e"), exponent):
            node = t.Call("exp", (exponent,))
        case t.Call("sqrt", (inside,)):
            node = t.Power(inside, t.Fraction(t.ONE, t.TWO))
    inner = width - _BRACKETS * isinstance(node, t.Call | t.Power)
    return node.map(lambda part: _opened(part, printer, inner))


def _places(tokens: list[str]) -> tuple[list[_Cut], dict[int, int]]:
    """Where the line can break, and the partner of each `\\left` and `\\right`."""
    cuts = [_Cut(0)]
    fences: dict[int, int] = {}
    groups: list[str] = []
    lefts: list[int] = []
    depth = 0
    for at, token in enumerate(tokens):
        if token in ("{", *_COLOURS) or token.startswith(r"\begin{"):
            groups.append(token)
        elif token == "}" or token.startswith(r"\end{"):
            groups.pop()
        elif re.match(r"\\left(?![a-z])", token):
            lefts.append(at)
        elif re.match(r"\\right(?![a-z])", token):
            left = lefts.pop()
            fences |= {left: at, at: left}
        elif token in _COSTS and set(groups) <= _COLOURS:
            cost = _COSTS[token] + _BRACKET_COST * (depth + len(lefts)) + _COLOUR_COST * len(groups)
            cuts.append(_Cut(at, cost, tuple(groups)))
        depth += (token in ("(", "[", r"\{")) - (token in (")", "]", r"\}"))
    return [*cuts, _Cut(len(tokens))], fences


def _line(tokens: list[str], start: _Cut, end: _Cut, fences: dict[int, int]) -> str:
    parts = []
    for at in range(start.at, end.at):
        is_parted = at in fences and not start.at <= fences[at] < end.at
        token = tokens[at]
        parts.append(
            token.replace("left", "biggl").replace("right", "biggr") if is_parted else token
        )
    body, lead = "".join(parts).translate(_UNMARKED).strip(), ""
    if start.at:
        body = re.sub(r"^(\\cdot|\\quad|\\,|\\ )\s*", "", body)
        if tokens[start.at] == _FACTOR:
            lead = r"{}\times "
        elif tokens[start.at] == _TERM:
            lead, body = f"{{}}{body[0]} ", body[1:].lstrip()
    return lead + "".join(start.colours) + body + "}" * len(end.colours)


def _best_lines(
    tokens: list[str], cuts: list[_Cut], fences: dict[int, int], width: float
) -> list[str]:
    """The cheapest way to the last cut; a short line costs a little, to keep the lines even."""
    best: list[tuple[float, list[str]]] = [(0.0, [])]
    for end in cuts[1:]:
        options: list[tuple[float, list[str]]] = []
        for at in reversed(range(len(best))):
            line = _line(tokens, cuts[at], end, fences)
            used = measure(INDENT * bool(at) + line).width / width
            if used > 1 and options:
                break
            cost = _OVERFLOW_COST * used if used > 1 else 4 * (1 - used) ** 2
            options.append((best[at][0] + _LINE_COST + end.cost + cost, [*best[at][1], line]))
        best.append(min(options))
    return best[-1][1]
