"""Observed lists, and the exact value of a statistic on them, in time linear in their length."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from math import lcm
from operator import add, mul

import sympy
from sympy import Add, Expr, Mul, Rational, S, Symbol

from symbayes import special
from symbayes.algebra.facts import Facts
from symbayes.algebra.separation import Separator, items_in
from symbayes.special import Column, SampleMax, SampleMin, SampleProduct, SampleSum, substitute

MOST_WRITTEN_OUT = 24
"""Distinct rows up to which a statistic is written out exactly, and past which it is a Float."""
LARGEST_DENOMINATOR = 10**1000
FLOAT_DIGITS = 17

Scaled = tuple[Sequence[int], int]
"""Rational numbers as their numerators over one denominator."""


class Entries:
    """A list of data: rational numbers over one denominator, or any formulas."""

    def __init__(self, entries: Sequence[int] | Sequence[Expr], denominator: int | None) -> None:
        self.entries, self.denominator = entries, denominator

    @staticmethod
    def of(values: Sequence[int | Fraction | Expr]) -> "Entries":
        if not all(isinstance(value, int | Fraction | Rational) for value in values):
            return Entries([sympy.sympify(value, strict=True) for value in values], None)
        denominator = lcm(*{value.denominator for value in values})
        return Entries([v.numerator * (denominator // v.denominator) for v in values], denominator)

    def __eq__(self, other: object) -> bool:
        is_alike = isinstance(other, Entries) and self.denominator == other.denominator
        return is_alike and list(self.entries) == list(other.entries)  # type: ignore[attr-defined]

    def __hash__(self) -> int:
        return hash((len(self), self.denominator))

    def __len__(self) -> int:
        return len(self.entries)

    def __getitem__(self, at: int) -> Expr:
        return self.value(self.entries[at])

    def value(self, entry: int | Expr) -> Expr:
        return entry if self.denominator is None else Rational(entry, self.denominator)

    @cached_property
    def numbers(self) -> Sequence[int | float]:
        if self.denominator is None:
            return [float(entry) for entry in self.entries]
        return (
            self.entries if self.denominator == 1 else [n / self.denominator for n in self.entries]
        )


class Table:
    """Lists of one length, each under the symbol of its item."""

    def __init__(self, columns: Mapping[Symbol, Entries], facts: Facts) -> None:
        self.columns, self.facts = columns, facts
        self.length = len(next(iter(columns.values())))

    def row(self, at: int) -> dict[Symbol, Expr]:
        return {item: column[at] for item, column in self.columns.items()}

    def distinct_rows(
        self, limit: int | None = None
    ) -> list[tuple[dict[Symbol, Expr], int]] | None:
        """Each distinct row and how often it occurs; None if there are more than the limit."""
        columns = self.columns.values()
        counts = Counter(zip(*(column.entries for column in columns), strict=True))
        is_numeric = all(column.denominator for column in columns)
        if limit is not None and len(counts) > limit and is_numeric:
            return None
        return [
            (dict(zip(self.columns, map(Entries.value, columns, row), strict=True)), count)
            for row, count in counts.items()
        ]

    def polynomial(self, body: Expr) -> Scaled | None:
        """The body in every row, if it is a polynomial in rational columns."""
        if body.is_Rational:
            return [body.p] * self.length, body.q
        if body in self.columns:
            column = self.columns[body]
            return (column.entries, column.denominator) if column.denominator else None
        if body.is_Pow and body.exp.is_Integer and 0 < body.exp.p <= 12:
            base = self.polynomial(body.base)
            return base and ([n**body.exp.p for n in base[0]], base[1] ** body.exp.p)
        if not (body.is_Add or body.is_Mul):
            return None
        total = None
        for part in map(self.polynomial, body.args):
            if part is None:
                return None
            total = part if total is None else _combined(total, part, body.is_Add)
        return total

    def statistic(self, statistic: special.Statistic) -> Expr:
        body = statistic.body
        if not self.length:
            return _EMPTY[type(statistic)]
        if not isinstance(statistic, SampleProduct) and (scaled := self.polynomial(body)):
            operation = {SampleSum: sum, SampleMax: max, SampleMin: min}[type(statistic)]
            value = Rational(operation(scaled[0]), scaled[1])  # type: ignore[operator]
            return value if value.q < LARGEST_DENOMINATOR else value.evalf(FLOAT_DIGITS)
        if isinstance(statistic, SampleSum) and (parts := self._separated(statistic)) is not None:
            return parts
        if rows := self.distinct_rows(MOST_WRITTEN_OUT):
            return _written_out(statistic, [(substitute(body, row), k) for row, k in rows])
        columns = {item: Column(item.name, c.numbers) for item, c in self.columns.items()}
        bound = statistic.func(substitute(body, columns), statistic.index, S(self.length))
        return bound if bound.free_symbols else bound.evalf(FLOAT_DIGITS)

    def _separated(self, statistic: SampleSum) -> Expr | None:
        """A sum with parameters in it, from sums without them, where that can be done."""
        items = items_in(statistic.body, statistic.index)
        if statistic.body.free_symbols <= items:
            return None
        terms = Separator(items, self.facts).terms(statistic.body)
        if not all(key.free_symbols <= items for key in terms):
            return None
        sums = {key: self.statistic(statistic.over(key)) for key in terms}
        return Add(*(part * sums[key] for key in terms for part in Add.make_args(terms[key])))


_EMPTY = {SampleSum: S.Zero, SampleProduct: S.One, SampleMax: -S.Infinity, SampleMin: S.Infinity}


def _combined(left: Scaled, right: Scaled, by_adding: bool) -> Scaled:
    if not by_adding:
        return list(map(mul, left[0], right[0])), left[1] * right[1]
    common = lcm(left[1], right[1])
    sides = [ns if d == common else [n * (common // d) for n in ns] for ns, d in (left, right)]
    return list(map(add, *sides)), common


def _written_out(statistic: special.Statistic, values: Iterable[tuple[Expr, int]]) -> Expr:
    if isinstance(statistic, SampleSum):
        return Add(*(count * value for value, count in values))
    if isinstance(statistic, SampleProduct):
        return Mul(*(special.power(value, S(count)) for value, count in values))
    return special.extreme(statistic.combine, *(value for value, _ in values))
