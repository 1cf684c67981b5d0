"""Builds a model's statements from Python objects and the user's own SymPy expressions."""

import keyword
import math
import numbers
from collections.abc import Mapping, Set
from decimal import Decimal
from fractions import Fraction
from typing import Any

import sympy
from sympy import Basic, S, Symbol

from symbayes import limits
from symbayes.api.distribution import Distribution
from symbayes.api.stated import Stated
from symbayes.errors import ModelError, Source
from symbayes.inference.lists import LONG_LIST, from_floats
from symbayes.notation import tree as t
from symbayes.notation.composing import written_name
from symbayes.notation.meaning import CONSTANTS
from symbayes.notation.names import VALID_NAME
from symbayes.notation.numerals import decimal
from symbayes.notation.printer import LONGEST_LIST
from symbayes.notation.text_reader import read_question
from symbayes.notation.tokens import FUNCTIONS, SYNONYMS, spelled
from symbayes.notation.writing import Writer
from symbayes.special import item, substitute

_LATEX_SIGNS = str.maketrans("", "", "\\{}")


class Translator:
    """Writes Python values as the trees that the same model would have as text."""

    def __init__(self, own: Mapping[Symbol, Symbol] | None = None) -> None:
        self.own = dict(own or {})
        """The user's symbol for each plain one, where the two differ."""
        self._named_as_constants: set[str] = set()

    def statements(self, entries: Mapping[Any, Any]) -> list[t.Node]:
        statements = [self.statement(key, value) for key, value in entries.items()]
        declared = {name for key in entries for name in t.names_in(self.target(key))}
        if clash := self._named_as_constants - declared:
            raise ModelError(
                f"A symbol named {min(clash)} would be read as the constant. Rename it."
            )
        return statements

    def statement(self, key: Any, value: Any) -> t.Node:
        target = self.target(key)
        if isinstance(value, Distribution):
            return t.relate(target, "~", self.law(value))
        if not isinstance(value, Stated):
            return t.relate(target, "=", self.value(value))
        clauses: list[t.Node] = []
        if value.size is not None:
            target = target if isinstance(target, t.Index) else t.Index(target, (t.Name("i"),))
            clauses.append(
                t.relate(target.indices[0], "=", t.Range(t.ONE, self.formula(value.size)))
            )
        first = value.terms[0]
        if first.name in ("=", "propto"):
            head = t.relate(t.Call("p", (target,)), first.name, self.formula(first.arguments[0]))
        else:
            head = t.relate(target, "~", self.law(value))
        if value.within is not None or first.name in ("=", "propto"):
            clauses += [self._range(target, region) for region in _assumed(key)]
        if value.within is not None and value.within is not S.true:
            clauses.append(self._range(target, value.within))
        return t.Clauses((head, *clauses)) if clauses else head

    def law(self, law: Stated | Distribution) -> t.Node:
        if isinstance(law, Distribution):
            return law.as_prior()
        terms: list[t.Node] = []
        for weight, name, arguments, keywords in law.terms:
            named = (t.Keyword(key.removesuffix("_"), self.value(x)) for key, x in keywords.items())
            node = t.Law(name, (*map(self.value, arguments), *named))
            terms.append(node if weight == 1 else t.Product((self.formula(weight), node)))
        return terms[0] if len(terms) == 1 else t.Sum(tuple(terms))

    def value(self, value: Any) -> t.Node:
        if getattr(value, "is_Matrix", False) or getattr(value, "ndim", 0) >= 2:
            from symbayes.multivariate.arrays import stated

            return stated(value)
        if isinstance(value, Mapping):
            pairs = (t.Pair(self.value(key), self.value(x)) for key, x in value.items())
            return t.Group("{}", tuple(pairs))
        if isinstance(value, str):
            return read_question(Source(value, "value"))
        is_sequence = hasattr(value, "__len__") and getattr(value, "ndim", 1) > 0
        return (
            self._list(value)
            if is_sequence and not isinstance(value, Basic)
            else self.formula(value)
        )

    def formula(self, value: Any) -> t.Node:
        if isinstance(value, Basic | Fraction):
            return self._expression(sympy.sympify(value, strict=True))
        if getattr(value, "ndim", None) == 0:  # a NumPy number; a float32 prints as it was typed
            value = float(str(value)) if value.dtype.kind == "f" else value.item()
        if not isinstance(value, numbers.Real | Decimal):
            raise ModelError(f"{value!r:.60} is not a number, a list or a SymPy expression.")
        if isinstance(value, int) and abs(value) >= 10**limits.DIGITS:
            raise ModelError(f"Numbers may have {limits.DIGITS} digits.")
        if math.isnan(value):
            raise ModelError("nan is not a number that I can use.")
        text = str(int(value) if isinstance(value, int) else value).removesuffix(".0")
        number = t.Name("oo") if math.isinf(value) else t.Number(text.lstrip("-"))
        return t.Neg(number) if text.startswith("-") else number

    def target(self, key: Any) -> t.Node:
        if not isinstance(key, str):
            return self.formula(key)
        is_keyword = keyword.iskeyword(key.removesuffix("_"))
        return read_question(Source(key.removesuffix("_") if is_keyword else key, "name"))

    def _range(self, x: t.Node, support: Any) -> t.Node:
        if isinstance(support, sympy.Range) or support in (S.Naturals, S.Naturals0, S.Integers):
            if getattr(support, "step", 1) != 1:
                raise ModelError("A Range that is a support must go in steps of 1.")
            is_range = isinstance(support, sympy.Range)
            ends = (support.start, support.stop - 1) if is_range else (support.inf, support.sup)
            return t.relate(x, "in", t.Range(*map(self.formula, ends)))
        node = self.formula(support)
        return t.relate(x, "in", node) if isinstance(support, sympy.Set) else node

    def _list(self, values: Any) -> t.Node:
        if isinstance(values, Set | bytes):
            raise ModelError(f"Pass data as a list or an array, not as {type(values).__name__}.")
        if hasattr(values, "filled"):  # masked entries are missing ones
            values = values.astype(float).filled(math.nan)
        values = values.to_numpy() if hasattr(values, "to_numpy") else values
        if len(values) > LONG_LIST:
            entries = from_floats(values)
            ends = [decimal(entries[at], 6) for at in (0, 1, 2, -1)]
            return t.Value(entries, t.Group("()", (*ends[:3], t.Dots(), ends[3])))
        items = [self._entry(at, value) for at, value in enumerate(values)]
        texts = list(map(_number_text, items))
        if len(items) > LONGEST_LIST and all(texts):
            return t.Numbers(",".join(texts))
        return t.Group("[]", tuple(items))

    def _entry(self, at: int, value: Any) -> t.Node:
        try:
            return self.value(value)
        except ModelError as error:
            raise ModelError(f"Entry {at + 1}: {error.message}") from None

    def _expression(self, expression: Basic) -> t.Node:
        if expression.has(sympy.Sum, sympy.Product) and expression.has(sympy.Indexed):
            raise ModelError('Give a statistic as text, such as "sum(y)".')
        if isinstance(expression, Symbol | sympy.Indexed):
            return written_name(self._plain(expression).name)
        changes = {x: self._plain(x) for x in expression.atoms(sympy.Indexed, Symbol)}
        floats = {x: sympy.Rational(repr(float(x))) for x in expression.atoms(sympy.Float)}
        write = Writer(exact=True, decimals=bool(floats))
        return _with_our_names(write(_evaluated(expression, changes | floats)))

    def _plain(self, symbol: Any) -> Symbol:
        if isinstance(symbol, sympy.Indexed):
            if symbol.rank > 1:
                raise ModelError(f"An item has one index, and {symbol} has {symbol.rank}.")
            return item(_checked(symbol.base.name), _checked(str(symbol.indices[0])))
        name, bracket, index = symbol.name.removesuffix("]").partition("[")
        plain = item(_checked(name), _checked(index)) if bracket else Symbol(_checked(name))
        if plain != symbol and self.own.setdefault(plain, symbol) != symbol:
            raise ModelError(f"Two different SymPy symbols are both named {plain}.")
        if plain.name in CONSTANTS:
            self._named_as_constants.add(plain.name)
        return plain


def _assumed(symbol: Any) -> list[sympy.Set]:
    """SymPy turns `x > 0` into True for a positive x, so that range must come from the symbol."""
    if not isinstance(symbol, Symbol):
        return []
    regions = [S.Integers] * bool(symbol.is_integer)
    if symbol.is_nonnegative:
        regions.append(sympy.Interval(0, S.Infinity, left_open=bool(symbol.is_positive)))
    elif symbol.is_nonpositive:
        regions.append(sympy.Interval(-S.Infinity, 0, right_open=bool(symbol.is_negative)))
    return regions


def _checked(name: str) -> str:
    plain = spelled(name.translate(_LATEX_SIGNS))
    if not (VALID_NAME.fullmatch(plain) or (plain.isascii() and plain.isdigit())):
        raise ModelError(f"{name!r:.60} cannot be the name of a symbol.")
    return plain


def _number_text(node: t.Node) -> str:
    match node:
        case t.Number(text):
            return text
        case t.Neg(t.Number(text)):
            return f"-{text}"
    return ""


def _evaluated(expression: Any, changes: Mapping[Basic, Basic]) -> Any:
    """Rebuilt from its leaves, as a parser such as latex2sympy leaves its sums unevaluated."""
    if expression in changes or not expression.args:
        return changes.get(expression, expression)
    is_plain = expression.is_Add or expression.is_Mul or expression.is_Pow or expression.is_Function
    if not is_plain or isinstance(expression, sympy.Piecewise) or expression.is_Boolean:
        return expression.xreplace(changes)
    parts = {sympy.Dummy(): _evaluated(argument, changes) for argument in expression.args}
    return substitute(Basic.__new__(expression.func, *parts), parts)


def _with_our_names(node: t.Node) -> t.Node:
    match node := node.map(_with_our_names):
        case t.Call("loggamma", arguments):
            return t.Call("log", (t.Call("Gamma", arguments),))
        case t.Call(name, arguments) if SYNONYMS.get(name) in FUNCTIONS:
            return t.Call(SYNONYMS[name], arguments)
    return node
