"""Reads cleaned tokens into a written tree: lists, relations, sums, products and brackets."""

import re
from collections.abc import Collection, Sequence

from symbayes.notation import tree as t
from symbayes.notation.latex_reader import vocabulary as v
from symbayes.notation.latex_reader.atoms import Atoms
from symbayes.notation.latex_reader.cleaning import PROSE, WORD
from symbayes.notation.latex_reader.cursor import CLOSE_BAR, Cursor, Doubt
from symbayes.notation.latex_reader.dots import fold_list, fold_series
from symbayes.notation.latex_reader.symbols import starts_name
from symbayes.notation.latex_reader.tokens import Token

_ENDS_PRODUCT = {
    *v.SIGNS, *v.CLOSERS, "", "+", "-", ",", ";", ":", "\\mid", CLOSE_BAR, "&", "\\\\", "\\choose",
    "\\at", "\\over", "\\cap", "\\cup", "\\land", "\\lor",
}  # fmt: skip
_LOGIC = {
    f"{PROSE}and": "and", f"{PROSE}or": "or", "\\cap": "and", "\\cup": "or", "\\land": "and",
    "\\lor": "or",
}  # fmt: skip
_MARKS = {"+": "+", "-": "−", "\\cdot": "·"}
"""Alone in a list, a sign is the result of a test, or stands for all the other variables."""
_OTHERWISE = re.compile(r"otherwise|else|o\.?/?w\b", re.IGNORECASE)


class Parser(Atoms):
    """A recursive descent, since what a letter before a bracket means depends on the context."""

    def __init__(
        self,
        tokens: Sequence[Token],
        symbols: Collection[str] = (),
        otherwise: Collection[Doubt] = (),
    ) -> None:
        super().__init__(Cursor(tokens, otherwise), symbols)

    def whole(self) -> t.Node:
        items = self.listed()
        if self.cursor.text:
            self.cursor.unexpected()
        return items[0] if len(items) == 1 else t.Clauses(items).at(self.cursor.span_from(0))

    def listed(self) -> tuple[t.Node, ...]:
        """Items with commas between them; with a bar among them, one Given."""
        cursor, start = self.cursor, self.cursor.at
        items = self._items()
        if not cursor.accept("\\mid", ";"):
            return items
        conditions = self._items()
        while cursor.accept(";", "\\mid"):
            conditions += self._items()
        return (t.Given(items, conditions).at(cursor.span_from(start)),)

    def _items(self) -> tuple[t.Node, ...]:
        items = [self._entry()]
        while self.cursor.accept(",") or (
            self.cursor.text not in _ENDS_PRODUCT and isinstance(items[-1], t.Dots)
        ):
            items.append(self._entry())
        return fold_list(items) if len(items) > 2 else tuple(items)

    def _entry(self) -> t.Node:
        cursor, start = self.cursor, self.cursor.at
        if cursor.text == "\\dots" and cursor.peek() not in v.OPERATORS:
            cursor.take()
            return t.Dots().at(cursor.span_from(start))
        if cursor.text in _MARKS and cursor.peek() in ("", ",", "\\mid", *v.CLOSERS):
            return t.Words(_MARKS[cursor.take()]).at(cursor.span_from(start))
        entry = self.condition()
        if cursor.accept(":"):
            return t.Pair(entry, self.expression()).at(cursor.span_from(start))
        return entry

    def condition(self) -> t.Node:
        cursor, start = self.cursor, self.cursor.at
        operands, word = [self._relation()], _LOGIC.get(cursor.text)
        while word and _LOGIC.get(cursor.text) == word:
            cursor.take()
            operands.append(self._relation())
        return t.Logic(word, tuple(operands)).at(cursor.span_from(start)) if word else operands[0]

    def _relation(self) -> t.Node:
        cursor, start = self.cursor, self.cursor.at
        operands, signs = [self.expression()], []
        while cursor.text in v.SIGNS:
            signs.append(v.SIGNS[cursor.take()])
            operands.append(self.expression())
        if not signs:
            return operands[0]
        return t.Relation(tuple(operands), tuple(signs)).at(cursor.span_from(start))

    def expression(self) -> t.Node:
        cursor, start = self.cursor, self.cursor.at
        terms = [self.signed()]
        while cursor.text in ("+", "-"):
            terms.append(self.signed())
        terms = fold_series(terms, "sum")
        return terms[0] if len(terms) == 1 else t.Sum(tuple(terms)).at(cursor.span_from(start))

    def signed(self) -> t.Node:
        cursor, start = self.cursor, self.cursor.at
        is_negative = False
        while cursor.text in ("+", "-"):
            is_negative ^= cursor.take() == "-"
        term = self.product()
        return t.Neg(term).at(cursor.span_from(start)) if is_negative else term

    def starts_factor(self) -> bool:
        text = self.cursor.text
        is_over = text in _ENDS_PRODUCT or text in v.OPERATORS or text.startswith(PROSE)
        return not is_over and not self.at_differential()

    def product(self) -> t.Node:
        """Factors side by side, with dots or with slashes between them."""
        cursor, start = self.cursor, self.cursor.at
        factors, dotted = self._factor_run(), False
        while True:
            if cursor.accept("\\cdot", "*"):
                dotted = True
                if not self.at_differential():
                    factors += self._factor_run()
            elif cursor.accept("\\at"):
                factors = [self.between_limits(_product(factors, dotted))]
            elif cursor.accept("/"):
                top = _product(factors, dotted)
                factors = [t.Fraction(top, self._denominator()).at(cursor.span_from(start))]
            elif self.starts_factor():
                factors += self._factor_run()
            else:
                product = _product(factors, dotted)
                return product if len(factors) == 1 else product.at(cursor.span_from(start))

    def _factor_run(self) -> list[t.Node]:
        """One factor, or a sum sign with what it leaves of the factors after it."""
        cursor, start = self.cursor, self.cursor.at
        if cursor.accept("-"):
            with cursor.deeper():
                first, *rest = self._factor_run()
            return [t.Neg(first).at(cursor.span_from(start)), *rest]
        if self.at_big():
            with cursor.deeper():
                return self.big()
        return [self.factor()]

    def _denominator(self) -> t.Node:
        """`a/2b` may be a/(2b) or (a/2)b."""
        slash = self.cursor.at - 1
        if self.cursor.text == "d" and starts_name(self.cursor.peek()):
            self.cursor.fail("I read a derivative only as a \\frac.")
        factors = self._factor_run()
        if self.starts_factor():
            is_coefficient = isinstance(factors[0], t.Number) and starts_name(self.cursor.text)
            if self.cursor.takes_other("slash", slash) != is_coefficient:
                while self.starts_factor():
                    factors += self._factor_run()
        return _product(factors, False)

    def bracketed(self) -> t.Node:
        """What stands in brackets or braces: a formula, a list, an interval or a set."""
        cursor, start = self.cursor, self.cursor.at
        opener = cursor.take()
        if opener == "\\cases":
            return self._cases()
        if cursor.accept("\\matrix"):
            return self._matrix()
        outer, self.integrals = self.integrals, 0
        with cursor.deeper():
            items = self.listed()
            if cursor.text in ("\\choose", "\\over") and len(items) == 1:
                is_choice, pair = cursor.take() == "\\choose", (items[0], self.expression())
                items = (t.Call("binomial", pair) if is_choice else t.Fraction(*pair),)
        self.integrals = outer
        brackets = (opener + cursor.expect(*v.CLOSERS)).replace("\\", "")
        is_set = opener == "\\{" and (
            cursor.texts[start - 1] == "\\in" or t.Pair in map(type, items)
        )
        if len(items) == 1 and not is_set:
            return items[0] if items[0].span else items[0].at(cursor.span_from(start))
        return t.Group(brackets, items).at(cursor.span_from(start))

    def _matrix(self) -> t.Node:
        """By its rows. A single column is a vector."""
        cursor, rows = self.cursor, list[tuple[t.Node, ...]]()
        with cursor.deeper():
            while not cursor.accept("}"):
                row = [self.expression()]
                while cursor.accept("&"):
                    row.append(self.expression())
                rows.append(tuple(row))
                cursor.accept("\\\\")
        if not rows:
            cursor.fail("A matrix in it is empty.")
        is_pair = [len(row) for row in rows] == [1, 1]
        if is_pair and cursor.text != "]" and self._is_choice(rows[0][0], rows[1][0]):
            return t.Call("binomial", (*rows[0], *rows[1]))
        if not self.has_matrices:
            cursor.fail("I do not read the algebra of vectors and matrices.")
        if all(len(row) == 1 for row in rows):
            return t.Group("[]", tuple(row[0] for row in rows))
        return t.Group("[]", tuple(t.Group("[]", row) for row in rows))

    def _is_choice(self, top: t.Node, bottom: t.Node) -> bool:
        """A column of n over y, or of 16 over 15, that is a factor is a binomial coefficient."""
        after = self.cursor.peek() if self.cursor.text == ")" else self.cursor.text
        is_factor = after in ("\\cdot", "\\frac", "(") or starts_name(after) or after.isdigit()
        is_counted = bool(t.names_in(top) & {"n", "N", "m", "r"})
        are_numbers = isinstance(top, t.Number) and isinstance(bottom, t.Number)
        return is_factor and (is_counted or (are_numbers and not self.has_matrices))

    def _cases(self) -> t.Node:
        cursor = self.cursor
        rows: list[tuple[t.Node, t.Node | None]] = []
        with cursor.deeper():
            while not cursor.accept("\\endcases"):
                value, is_rest = self.expression(), False
                while cursor.text in (",", "&", ";", ":") or cursor.text[:1] in (PROSE, WORD):
                    is_rest |= bool(_OTHERWISE.search(cursor.take()))
                rows.append((value, None if is_rest else self._case_condition()))
                while cursor.accept(",", ".", ";", "\\\\"):
                    pass
        return t.Cases(tuple(rows))

    def _case_condition(self) -> t.Node:
        parts = [self.condition()]
        while self.cursor.text == "," and self.cursor.peek() not in ("\\\\", "\\endcases"):
            self.cursor.take()
            parts.append(self._entry())
        match parts:
            case [t.Relation((x, first), ("=",)), *more] if more and not any(
                isinstance(part, t.Relation) for part in more
            ):
                return t.relate(x, "in", t.Group("{}", (first, *more)))
        return parts[0] if len(parts) == 1 else t.Logic("and", tuple(parts))


def _product(factors: list[t.Node], dotted: bool) -> t.Node:
    factors = fold_series(factors, "prod")
    return factors[0] if len(factors) == 1 else t.Product(tuple(factors), dotted)
