"""Writes numbers: exactly where that can be read, and else rounded and marked as such."""

from decimal import Context, Decimal

from sympy import Expr

from symbayes.errors import UndecidedError
from symbayes.notation import tree as t

SHOWN_DIGITS = 6
"""Significant digits of a number that is too long to stand exactly inside a formula."""
LARGEST_SIMPLE = 5000
"""The denominator from which a fraction is harder to take in than its decimal."""
_MOST_NINES = 13
_WIDEST_EXPONENT = 10**17
_LARGEST_WHOLE = 10**15
_LARGEST_IN_A_FRACTION = 10**7
_LARGEST_AMONG_DECIMALS = 100
"""The denominator past which a model that is typed in decimals gets a decimal."""


def decimal(value: Expr, digits: int = 4) -> t.Node:
    """A number rounded to significant digits, though never short of its first decimal.

    A probability near 1 keeps two digits of what it lacks.
    """
    close = value.evalf(digits + 16)
    if close.is_Float and abs(close._mpf_[2]) > _WIDEST_EXPONENT:
        raise UndecidedError("This number is too near 0, or too large, to be written.")
    number = Decimal(str(close))
    if digits <= number.adjusted() + 1 < 9:
        digits = number.adjusted() + 2
    elif Decimal("0.99") < number < 1 and (nines := -(1 - number).adjusted()) < _MOST_NINES:
        digits = max(digits, 1 + nines)
    context = Context(prec=digits, Emin=-_WIDEST_EXPONENT, Emax=_WIDEST_EXPONENT)
    rounded = context.plus(number)
    is_exact = value.is_Rational and rounded == number
    rounded = (rounded.normalize(context) if is_exact else rounded).copy_abs()
    text = f"{rounded:f}" if -5 < number.adjusted() < 9 or not number else f"{rounded:e}"
    written = t.Number(text.replace("e+", "e"), not is_exact)
    return t.Neg(written) if number < 0 else written


def numeral(x: Expr, decimals: bool, exact: bool) -> t.Node:
    """A number that is not negative. With `decimals`, 0.3 stays 0.3; `exact` rounds none."""
    if not x.is_Rational:
        return decimal(x, SHOWN_DIGITS)
    if x.q == 1 and (exact or x.p < _LARGEST_WHOLE):
        return t.Number(str(x.p))
    if decimals and 10**SHOWN_DIGITS % x.q == 0 and x.p < 10**12:
        return t.Number(f"{(Decimal(x.p) / x.q):f}")
    largest = _LARGEST_AMONG_DECIMALS if decimals else _LARGEST_IN_A_FRACTION
    if exact or (x.p < _LARGEST_IN_A_FRACTION and x.q < largest):
        return t.Fraction(t.Number(str(x.p)), t.Number(str(x.q)))
    return decimal(x, SHOWN_DIGITS)


def is_rounded(node: t.Node) -> bool:
    return any(isinstance(part, t.Number) and part.rounded for part in node.walk())


def equation(left: t.Node, right: t.Node) -> t.Relation:
    """`left = right`, or "about" if the right side is rounded."""
    return t.relate(left, "approx" if is_rounded(right) else "=", right)
