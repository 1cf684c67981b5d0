"""Sets blocks as LaTeX that fits a width. Articles, slides and Markdown all start from here."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from symbayes.export.breaking import INDENT, broken
from symbayes.export.measure import TEXT, fits, measure, words_width
from symbayes.export.words import plain_words
from symbayes.notation import tree as t
from symbayes.notation.derivation import Block, Chain, Display, Prose, Step, Table, Text
from symbayes.notation.latex import LatexPrinter

BASELINE = 1.2
"""The distance between lines of words. Like every length here, it is in ems."""

_JOT, _BOX = 0.3, 1.0
_REASON_SIZE, _REASON_GAP = 0.86, 2.2
_LEAST_TABLE_SCALE = 0.75


class Row(NamedTuple):
    """A step's lines, each with the `&` of an alignment; `room` is the width left for `last`."""

    lines: tuple[str, ...]
    reason: Text
    last: str
    room: float


def as_statement(block: Block) -> Block:
    """A result that takes one step and needs no reason is boxed whole."""
    match block:
        case Chain(left, (Step(sign, formula, ()),)) if block.boxed:
            return Display(t.relate(left, sign, formula), boxed=True)
    return block


def _with_value_in_line(chain: Chain, printer: LatexPrinter, width: float) -> Chain:
    """A last step that only gives the decimal of a number goes on that number's line."""
    if len(chain.steps) < 2:
        return chain
    *steps, exact, last = chain.steps
    is_number = not (last.reason or t.names_in(exact.formula) - {"e", "pi"})
    if not (is_number and isinstance(last.formula, t.Number | t.Neg)):
        return chain
    line = t.relate(exact.formula, last.relation, last.formula)
    if not fits(printer(t.relate(chain.left, "=", line)), width - _BOX):
        return chain
    return chain._replace(steps=(*steps, exact._replace(formula=line)))


def _as_sentence(header: tuple[Text, ...], row: tuple[Text, ...]) -> Text:
    """A row of a table that is far too wide to stay one."""
    cells = [
        (", ", *name, " ", *cell) for name, cell in zip(header[1:], row[1:], strict=True) if cell
    ]
    return (*row[0], ": ", *[part for cell in cells for part in cell][1:], ".")


def _height(line: str) -> float:
    box = measure(line)
    return max(box.height, 0.84) + max(box.depth, 0.36) + _JOT


class Typesetter:
    """With `can_scale`, a line that no break can shorten is scaled, which needs graphicx."""

    def __init__(
        self, width: float, symbols: Mapping[str, str], colours: bool, can_scale: bool = True
    ) -> None:
        self.width, self.can_scale = width, can_scale
        self.printer = LatexPrinter(colours, symbols, small_sums=True)
        self.inline = LatexPrinter(colours, symbols, inline=True)
        self._broken: dict[tuple[t.Node, float], list[str]] = {}

    def words(self, text: Text) -> str:
        return "".join(
            plain_words(part) if isinstance(part, str) else f"${self.inline(part)}$"
            for part in text
        )

    def words_width(self, text: Text) -> float:
        return sum(
            words_width(part) if isinstance(part, str) else measure(self.inline(part), TEXT).width
            for part in text
        )

    def prose_height(self, text: Text) -> float:
        return BASELINE * math.ceil(self.words_width(text) / (0.96 * self.width))

    def displayed(self, blocks: Iterable[Block]) -> Iterator[Block]:
        """The blocks in a form that suits the width."""
        for block in map(as_statement, blocks):
            match block:
                case Prose(text):
                    yield from self._set_apart(text)
                case Chain(_, ()):
                    continue
                case Chain():
                    yield _with_value_in_line(block, self.printer, self.width)
                case Table() if _LEAST_TABLE_SCALE * self._table_width(block) > self.width:
                    for row in block.rows:
                        yield from self._set_apart(_as_sentence(block.header, row))
                case _:
                    yield block

    def _set_apart(self, text: Text) -> Iterator[Block]:
        """Prose, with each formula that is too long for one of its lines displayed."""
        words: Text = ()
        for at, part in enumerate(text):
            if isinstance(part, str):
                part = part.lstrip(" .,;:") if at and not words else part
                words += (part,) * bool(part)
            elif fits(self.inline(part), 0.7 * self.width, TEXT):
                words += (part,)
            else:
                yield from [Prose(words)] * bool(words)
                yield Display(part)
                words = ()
        yield from [Prose(words)] * bool(words)

    def lines(self, node: t.Node, width: float) -> list[str]:
        if (node, width) not in self._broken:  # a slide's formulas are paged before they are set
            self._broken[node, width] = broken(node, self.printer, width)
        first, *rest = self._broken[node, width]
        later = (INDENT + self._fitted(line, width - measure(INDENT).width) for line in rest)
        return [self._fitted(first, width), *later]

    def _fitted(self, line: str, width: float) -> str:
        if not self.can_scale or fits(line, width):
            return line
        return rf"\resizebox{{{width:.1f}em}}{{!}}{{$\displaystyle {line}$}}"

    def rows(self, chain: Chain) -> list[Row]:
        """A left side that would crowd the steps gets a line of its own."""
        left = self.printer(chain.left)
        lead = measure(left).width
        fitting = (fits(self.printer(x.formula), self.width - lead - 1.4) for x in chain.steps)
        is_apart = lead > 0.25 * self.width and not all(fitting)
        boxes = [*[False] * (len(chain.steps) - 1), chain.boxed]
        rows = [
            self._row(step, 1.0 if is_apart else lead, is_apart, is_boxed)
            for step, is_boxed in zip(chain.steps, boxes, strict=True)
        ]
        first, *rest = rows[0].lines
        above = [f"&{line}" for line in self.lines(chain.left, self.width)] if is_apart else []
        rows[0] = rows[0]._replace(lines=(*above, first if is_apart else f"{left} {first}", *rest))
        return rows

    def row_height(self, row: Row) -> float:
        """A reason that finds no room beside its step goes under it."""
        needed = measure(row.last).width + _REASON_SIZE * self.words_width(row.reason) + _REASON_GAP
        return sum(map(_height, row.lines)) + BASELINE * bool(row.reason and needed > row.room)

    def row_source(self, row: Row, reason: str) -> str:
        """A step's lines, and its reason in the place of the `{}` of a template."""
        ending = reason.replace("{}", self.words(row.reason)) if row.reason else ""
        return " \\\\\n  ".join(row.lines) + ending

    def _row(self, step: Step, lead: float, is_indented: bool, is_boxed: bool) -> Row:
        sign = self.printer.sign(step.relation).lstrip()
        room = self.width - lead - measure(f"{{}}{sign}{{}}").width
        first, *rest = (
            [self._result(step.formula, room)] if is_boxed else self.lines(step.formula, room)
        )
        lines = ("&" + r"\quad " * is_indented + sign + first, *(f"&{line}" for line in rest))
        return Row(lines, step.reason, (rest or [first])[-1], room)

    def display_height(self, display: Display) -> float:
        return sum(map(_height, self.equation(display))) - _JOT

    def equation(self, display: Display) -> list[str]:
        """Lines that are each centred."""
        lines = [(self._boxed if display.boxed else self._stacked)(display.formula, self.width)]
        where = [self._stacked(part, self.width - 5) for part in display.where]
        where = [part + "," * (at < len(where)) for at, part in enumerate(where, start=1)]
        where[:1] = [rf"\text{{where}} \quad {part}" for part in where[:1]]
        together = r" \quad ".join((*lines, *where))
        if not where or fits(together, self.width):
            lines = [together]
        else:
            for at, part in enumerate(where):
                if at and fits(joined := rf"{lines[-1]} \quad {part}", self.width):
                    lines[-1] = joined
                else:
                    lines.append(part)
        return lines

    def _boxed(self, node: t.Node, width: float) -> str:
        return rf"\boxed{{{self._stacked(node, width - _BOX)}}}"

    def _result(self, node: t.Node, width: float) -> str:
        """Of a number and its decimal, only the decimal is boxed."""
        match node:
            case t.Relation((exact, value), (sign,)):
                line = self.printer(exact) + self.printer.sign(sign) + self._boxed(value, width)
                if fits(line, width):
                    return line
        return self._boxed(node, width)

    def _stacked(self, node: t.Node, width: float) -> str:
        lines = self.lines(node, width)
        if len(lines) == 1:
            return lines[0]
        body = " \\\\\n".join(f"&{line}" for line in lines)
        return f"\\begin{{aligned}}\n{body}\n\\end{{aligned}}"

    def _table_width(self, table: Table) -> float:
        columns = zip(table.header, *table.rows, strict=True)
        return sum(max(map(self.words_width, column)) + 1.25 for column in columns)

    def cells(self, table: Table) -> list[list[str]]:
        return [list(map(self.words, row)) for row in (table.header, *table.rows)]

    def tabular(self, table: Table) -> str:
        header, *rows = (" & ".join(row) + r" \\" for row in self.cells(table))
        start = rf"\begin{{tabular}}{{{'c' * len(table.header)}}}"
        body = "\n".join((start, header + r" \hline", *rows, r"\end{tabular}"))
        if self._table_width(table) > self.width and self.can_scale:
            body = f"\\resizebox{{{self.width:.1f}em}}{{!}}{{{body}}}"
        return (
            f"\\begin{{center}}\n\\renewcommand{{\\arraystretch}}{{1.25}}\n{body}\n\\end{{center}}"
        )


def display_source(lines: list[str]) -> str:
    if len(lines) == 1:
        return rf"\[ {lines[0]} \]"
    body = " \\\\\n".join(lines)
    return f"\\begin{{gather*}}\n{body}\n\\end{{gather*}}"
