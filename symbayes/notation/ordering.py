"""The order in which a textbook writes the terms of a sum and the factors of a product."""

from collections.abc import Mapping
from enum import IntEnum, auto
from functools import lru_cache
from typing import Any, NamedTuple

import sympy
from sympy import Add, Expr, Mul, S, Symbol

from symbayes import special

_SIZES = ("n", "m", "N")


class _Kind(IntEnum):
    NUMBER = auto()
    CONSTANT = auto()  # pi, or a binomial coefficient
    SIZE = auto()
    SYMBOL = auto()
    LOCATION = auto()  # after its weight, as in `kappa mu`
    ITEM = auto()  # after its coefficient, as in `b x_i`
    BRACKET = auto()
    POWER = auto()
    FUNCTION = auto()
    FACTORIAL = auto()


def names_of(x: Expr) -> list[str]:
    """The model's names in an expression; an item and a sample's mean go by their sample's."""
    return [name.partition("[")[0].removeprefix("mean(").rstrip(")") for name in _spelling(x)]


class Ordering(NamedTuple):
    """`order` ranks the names, and `focus` is the variable that a formula is about."""

    order: Mapping[str, int]
    focus: Symbol | None

    def terms(self, terms: tuple[Expr, ...]) -> list[Expr]:
        """Prior before data and numbers last, but a positive term first, and `1 + x^2`."""
        ordered = sorted(terms, key=self.term_key)
        if len(ordered) == 2 and ordered[1] is S.One and not _is_plain(ordered[0]):
            ordered.reverse()
        lead = next((term for term in ordered if not is_subtracted(term)), ordered[0])
        return [lead, *(term for term in ordered if term is not lead)]

    def factors(self, powers: Mapping[Expr, Expr]) -> list[tuple[Expr, Expr]]:
        """Constants first, then what holds the focus, and last what takes in all that follows."""
        pairs = list(powers.items())
        return sorted(pairs, key=lambda pair: self._factor_key(*pair)) if pairs[1:] else pairs

    def plain(self, factors: list[Expr]) -> list[Expr]:
        return sorted(factors, key=lambda factor: self._factor_key(*factor.as_base_exp()))

    def term_key(self, term: Expr) -> tuple[Any, ...]:
        """A coefficient places its term, so that `a + b x_i` keeps its order."""
        coefficients = [x for x in Mul.make_args(term) if not (x.is_Symbol and _is_item(x.name))]
        rank, degree = self._rank(*coefficients) or self._rank(term), _degree(term)
        is_long = len(rank) > 2
        return (
            not rank,
            term.is_Rational,
            is_long,
            rank[:1],
            len(rank),
            -degree,
            rank,
            _spelling(term),
        )

    def _factor_key(self, base: Expr, exponent: Expr) -> tuple[Any, ...]:
        is_open = isinstance(base, special.Statistic | special.Integral | sympy.log)
        is_count = isinstance(base, special.Choose | special.Factorial)
        is_about = not is_count and any(map(self._holds_focus, (base, exponent)))
        inner = base.args[0] if isinstance(base, special.Gamma | special.Factorial) else base
        is_falling = any(
            is_subtracted(term) and not term.is_Number for term in Add.make_args(inner)
        )
        kind = _kind(base, S.One if is_about else exponent)
        offset = abs(_argument(base)) if base.is_Add else 0.0
        place = is_falling, self._rank(base), len(base.args), offset
        is_item = base.is_Symbol and _is_item(base.name) and exponent.is_Number
        if is_item and not is_about and kind == _Kind.SYMBOL:
            kind, is_about = _Kind.ITEM, self.focus is not None and not _is_item(self.focus.name)
        return is_open, is_about, kind, place, _argument(base), _spelling(base)

    def _holds_focus(self, x: Expr) -> bool:
        return self.focus is not None and self.focus in x.free_symbols

    def _rank(self, *parts: Expr) -> tuple[int, ...]:
        names = {name for x in parts for name in names_of(x)}
        return tuple(sorted(self.order.get(name, len(self.order)) for name in names))


def is_subtracted(term: Expr) -> bool:
    first = term.args[0] if term.is_Mul else term
    return bool(
        first.p < 0 if first.is_Rational else first.is_Number and first.is_extended_negative
    )


def _is_item(name: str) -> bool:
    return name.endswith("]")


def _degree(term: Expr) -> int:
    exponents = (x.as_base_exp()[1] for x in Mul.make_args(term) if not x.is_Number)
    return sum(abs(k.p) for k in exponents if k.is_Integer)


def _kind(base: Expr, exponent: Expr) -> _Kind:
    if base.is_Number:
        return _Kind.NUMBER
    if base.is_NumberSymbol or isinstance(base, special.Choose):
        return _Kind.CONSTANT
    if base.is_Function:
        return _Kind.FACTORIAL if isinstance(base, special.Factorial) else _Kind.FUNCTION
    if not exponent.is_Number:
        return _Kind.POWER
    if base.is_Symbol:
        if base.name in _SIZES:
            return _Kind.SIZE
        return _Kind.LOCATION if base.name.startswith(("mu", "mean(")) else _Kind.SYMBOL
    return _Kind.BRACKET


def _argument(base: Expr) -> float:
    inner = base.args[0] if base.args else base
    return float(inner) if inner.is_Number else 0.0


@lru_cache(maxsize=1024)
def _spelling(x: Expr) -> tuple[str, ...]:
    """The names of the symbols, which break ties in the same way on every run."""
    return tuple(sorted(symbol.name for symbol in x.free_symbols))


def _is_plain(term: Expr) -> bool:
    return all(x.is_Atom or isinstance(x, special.Statistic) for x in Mul.make_args(term))
