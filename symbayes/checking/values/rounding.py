"""Which numbers in a step may have been rounded."""

from collections.abc import Iterable
from decimal import Decimal

from symbayes.checking.formulas import literal, parts
from symbayes.checking.knowledge import Knowledge
from symbayes.checking.laws import family_of
from symbayes.notation import tree as t

MOST_ROUNDED = 16


def _digits(text: str) -> int:
    return len(Decimal(text).as_tuple().digits)


def may_be_cut_off(text: str) -> bool:
    """0.66 passes for 2/3, but 0.6 does not."""
    return not text.isdigit() and _digits(text) > 1


def _decimals(formulas: Iterable[t.Node]) -> set[str]:
    numbers = (x for formula in formulas for x in parts(formula) if isinstance(x, t.Number))
    return {x.text for x in numbers if not x.text.isdigit()}


def as_figure(node: t.Node) -> t.Number | None:
    """The digits of a side that is one number: `0.45`, `-3` or `2.9 × 10^{-18}`."""
    match node:
        case t.Number():
            return node
        case t.Neg(operand):
            return as_figure(operand)
        case t.Product((t.Number() as digits, t.Power(t.Number("10"), power))):
            return digits if literal(power) is not None else None
    return None


def rounded_numbers(left: t.Node, right: t.Node, sign: str, knowledge: Knowledge) -> dict[str, str]:
    """A decimal that a step brings in may be rounded; one that it starts from, if it looks so.

    Values that the model states are exact. So are 0.5 and 0.25 among other numbers. Each comes
    with the digits that count, which for `≈ 22000` are two.
    """
    values = [x for x in knowledge.definitions.values() if x.is_value]
    stated = [x.statement for x in knowledge.variables.values() if x.is_fixed]
    exact = _decimals((*stated, *(x.formula for x in values if x.is_fixed)))
    before, brought = _decimals([left]), _decimals([right])
    inputs = _decimals(knowledge.unfolded([left, right])) - before - brought
    inputs |= _decimals(x.statement for x in knowledge.variables.values())
    found = {text for text in inputs - exact if _digits(text) > 2}
    found |= _decimals(x.formula for x in knowledge.results) - exact - before - brought
    found |= {x for x in before - exact if _digits(x) > 2 or (_digits(x) == 2 and x[-1] != "5")}
    found |= {x for x in brought - before - exact if _digits(x) > 1 or len(brought) == 1}
    if (family := family_of(right)) and family.name in ("Normal", "StudentT"):
        whole = (as_figure(x) for x in right.children()[-2:])
        found |= {x.text for x in whole if x and len(x.text) > 1 and x.text[-1] != "0"}
    for side in (right, left):
        figure = as_figure(side)
        if figure is None:
            continue
        if not figure.text.isdigit():
            found.add(figure.text)
        elif figure.text not in (
            x.text for x in parts(left if side is right else right) if isinstance(x, t.Number)
        ):
            found |= {figure.text} if sign == "approx" or len(figure.text) > 1 else set()
    digits = {text: text for text in sorted(found)[:MOST_ROUNDED]}
    is_rough = sign == "approx" or any(
        isinstance(x, t.Call) and x.name in ("exp", "sqrt") for x in parts(left)
    )
    if is_rough and isinstance(right, t.Number) and right.text.isdigit() and right.text in digits:
        digits[right.text] = str(Decimal(right.text).normalize())
    return digits
