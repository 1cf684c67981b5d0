"""What a written formula equals, as a SymPy expression."""

from collections.abc import Callable
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from itertools import pairwise
from typing import Any

import sympy
from sympy import Add, Expr, Rational, S, Symbol

from symbayes import limits, special
from symbayes.errors import ModelError, Span
from symbayes.notation import tree as t
from symbayes.notation.unicode import unicode
from symbayes.special import logarithm, power, product

CONSTANTS = {"pi": S.Pi, "e": S.Exp1, "oo": S.Infinity}
RELATIONS = {
    "=": sympy.Eq, "!=": sympy.Ne, "<": sympy.Lt, "<=": sympy.Le, ">": sympy.Gt, ">=": sympy.Ge,
}  # fmt: skip


def exp(x: Expr) -> Expr:
    """`exp(x)`; SymPy's own search for special arguments is slow and can build huge powers."""
    if x is S.Zero or x.is_Number or isinstance(x, sympy.log):
        return special.exponential(x)
    return sympy.exp(x, evaluate=False)


log = logarithm

FUNCTIONS: dict[tuple[str, int], Callable[..., Expr]] = {
    ("exp", 1): exp,
    ("log", 1): log,
    ("sqrt", 1): lambda x: power(x, S.Half),
    ("abs", 1): sympy.Abs,
    ("floor", 1): sympy.floor,
    ("logit", 1): lambda x: log(x / (1 - x)),
    ("expit", 1): lambda x: 1 / (1 + exp(-x)),
    ("arctan", 1): sympy.atan,
    ("Gamma", 1): special.Gamma,
    ("B", 2): special.Beta,
    ("binomial", 2): special.Choose,
    ("factorial", 1): special.Factorial,
    ("digamma", 1): lambda x: special.Polygamma(0, x),
    ("trigamma", 1): lambda x: special.Polygamma(1, x),
    ("besseli", 2): special.BesselI,
    ("Phi", 1): special.NormalCdf,
    **{(name, 1): getattr(sympy, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
}


def exact(text: str, span: Span | None = None) -> Fraction | int:
    """A typed number; a decimal is read as the fraction that it is."""
    if len(text) <= limits.DIGITS and text.isdigit():
        return int(text)
    try:
        number = Decimal(text)
    except InvalidOperation:
        raise ModelError(f"{text.strip() or 'An empty entry'} is not a number.", span) from None
    if len(text.strip()) > limits.DIGITS or abs(number.adjusted()) > limits.DIGITS:
        message = f"Numbers may have {limits.DIGITS} digits, and exponents up to {limits.DIGITS}."
        raise ModelError(message, span)
    value = Fraction(number)
    return value.numerator if value.denominator == 1 else value


def as_typed(node: t.Node) -> str:
    """A formula as the user typed it, for a message."""
    return node.span.text if node.span and len(node.span.text) <= 80 else unicode(node)


class Meaning:
    """Evaluates trees. A subclass says what names, items and questions stand for."""

    def __call__(self, node: t.Node) -> Expr:
        value = self._value(node)
        if value is S.NaN or value is S.ComplexInfinity:
            raise ModelError(f"{as_typed(node)} has no value.", node.span)
        return value

    def name(self, node: t.Name) -> Expr:
        return CONSTANTS.get(node.name) or Symbol(node.name)

    def index(self, node: t.Index) -> Expr:
        match node:
            case t.Index(t.Name(name), (t.Name(index) | t.Number(index),)):
                return special.item(name, index)
        raise ModelError("An index is one name or one number, as in y[i] or y[1].", node.span)

    def call(self, node: t.Call) -> Expr:
        match node.name, node.arguments:
            case "I", (condition,):
                return special.Indicator(self.condition(condition))
            case "max" | "min", (_, _, *_):
                extreme = sympy.Max if node.name == "max" else sympy.Min
                return extreme(*map(self, node.arguments))
        function = FUNCTIONS.get((node.name, len(node.arguments)))
        if function is None:
            counts = [count for name, count in FUNCTIONS if name == node.name]
            takes = f"takes {counts[0]} argument{'s' * (counts[0] > 1)}" if counts else ""
            raise ModelError(f"{node.name}(...) {takes or 'cannot stand here'}.", node.span)
        arguments = list(map(self, node.arguments))
        size = abs(arguments[-1].evalf(5)) if arguments[-1].is_number else S.Zero
        if node.name not in ("log", "sqrt", "abs") and size.is_finite and size > limits.EXPONENT:
            raise _too_large(node)
        return _real(function(*arguments), node)

    def condition(self, node: t.Node) -> Any:
        """A SymPy boolean."""
        match node:
            case t.Logic(word, operands):
                join = sympy.And if word == "and" else sympy.Or
                return join(*map(self.condition, operands))
            case t.Relation((x, t.Group("{}", items)), ("in",)) if t.Dots() not in items:
                return sympy.Or(*(sympy.Eq(self(x), self(item)) for item in items))
            case t.Relation((x, t.Group(brackets, (low, high))), ("in",)):
                signs = tuple("<=" if bracket in "[]" else "<" for bracket in brackets)
                return self.condition(t.Relation((low, x, high), signs))
            case t.Relation(operands, signs) if set(signs) <= RELATIONS.keys():
                sides = zip(signs, pairwise(map(self, operands)), strict=True)
                return sympy.And(*(RELATIONS[sign](*pair) for sign, pair in sides))
        raise ModelError(f"{as_typed(node)} is not a condition such as theta < 0.5.", node.span)

    def _value(self, node: t.Node) -> Expr:
        match node:
            case t.Name():
                return self.name(node)
            case t.Number(text):
                return Rational(exact(text, node.span))
            case t.Sum(terms):
                return Add(*map(self, terms))
            case t.Neg(operand):
                return -self(operand)
            case t.Product(factors):
                return product(*map(self, factors))
            case t.Fraction(numerator, denominator):
                return product(self(numerator), power(self(denominator), S.NegativeOne))
            case t.Power():
                return self._power(node)
            case t.Call():
                return self.call(node)
            case t.Index():
                return self.index(node)
            case t.Tinted(_, body) | t.Labelled(body, _) | t.Group("[]" | "{}", (body,)):
                return self(body)
            case t.Cases(rows):
                return sympy.Piecewise(
                    *((self(x), True if when is None else self.condition(when)) for x, when in rows)
                )
        raise ModelError(f"I expected a formula here, not {as_typed(node)}.", node.span)

    def _power(self, node: t.Power) -> Expr:
        base, exponent = self(node.base), self(node.exponent)
        is_tower = exponent.has(special.Power, special.Factorial, special.Gamma, sympy.exp)
        if exponent.is_number and (is_tower or abs(exponent) > limits.EXPONENT):
            raise _too_large(node)
        return exp(exponent) if base is S.Exp1 else _real(power(base, exponent), node)


def _real(value: Expr, node: t.Node) -> Expr:
    if value.is_number and not value.is_Number and value.evalf(5).is_extended_real is False:
        raise ModelError(f"{as_typed(node)} is not a real number.", node.span)
    return value


def _too_large(node: t.Node) -> ModelError:
    message = f"{as_typed(node)} is too large: an exponent or argument may be 10^15 at most."
    return ModelError(message, node.span)
