"""Solves one equation for one symbol, by undoing the operations around it."""

import sympy
from sympy import Add, Expr, Mul, S, Symbol

from symbayes import special
from symbayes.algebra.calculus import derivative
from symbayes.algebra.facts import Facts
from symbayes.algebra.product import depends, times
from symbayes.algebra.rational import factored
from symbayes.algebra.separation import Separator
from symbayes.notation.meaning import exp, log
from symbayes.special import power, product

_INVERSES = {sympy.exp: log, sympy.log: exp, sympy.atan: sympy.tan, sympy.tanh: sympy.atanh}
_INVERSES |= {sympy.sinh: sympy.asinh, special.NormalCdf: special.NormalQuantile}


def invert(expression: Expr, x: Symbol, value: Expr, facts: Facts) -> Expr | None:
    """The only x at which the expression has the value; None if there may be several."""
    found = solutions(expression, x, value, facts)
    return found[0] if found is not None and len(found) == 1 else None


def solutions(expression: Expr, x: Symbol, value: Expr, facts: Facts) -> list[Expr] | None:
    """Candidates that include every real solution of `expression = value`; None if unknown."""
    if expression == x:
        return [value]
    bound, free = sympy.sift(expression.args, lambda part: depends(part, (x,)), binary=True)
    if not bound:
        return []
    if expression.is_Add and free:
        return solutions(Add(*bound), x, value - Add(*free), facts)
    if expression.is_Mul and free:
        inverse = power(Mul(*free), S.NegativeOne)
        scaled = times(value, inverse) if inverse.is_Number else product(value, inverse)
        return solutions(Mul(*bound), x, scaled, facts)
    if len(bound) > 1:
        return _rational_solutions(expression, x, value, facts)
    values = _undone(expression, bound[0], value, facts)
    found = [solutions(bound[0], x, inner, facts) for inner in values or ()]
    if values is None or None in found:
        return None
    return [solution for branch in found for solution in branch or ()]


def _undone(expression: Expr, inner: Expr, value: Expr, facts: Facts) -> list[Expr] | None:
    """The values of `inner` at which a function of it has the value."""
    if expression.func in _INVERSES:
        return [_INVERSES[expression.func](value)]
    if expression.is_Pow and inner is expression.exp:
        return [log(value) / log(expression.base)]
    if expression.is_Pow:
        root = power(value, 1 / expression.exp)
        if not expression.exp.is_Integer or expression.exp == -1 or facts.is_nonnegative(inner):
            return [root]
        if expression.exp.p % 2:
            return [sympy.sign(value) * power(sympy.Abs(value), 1 / expression.exp)]
    elif isinstance(expression, sympy.Abs):
        root = value
    else:
        return None
    sign = facts.sign(inner)
    return [root] if sign > 0 else [-root] if sign < 0 else [-root, root]


def _rational_solutions(
    expression: Expr, x: Symbol, value: Expr, facts: Facts
) -> list[Expr] | None:
    """Where x stands in several places: solve each factor of the numerator, up to quadratics."""
    if logs := _joined_logs(expression):
        return solutions(logs, x, exp(value), facts)
    found = []
    for factor in Mul.make_args(factored(expression - value)):
        base, exponent = factor.as_base_exp()
        if not depends(base, (x,)) or exponent.is_negative or abs(facts.sign(base)) == 2:
            continue
        terms = Separator((x,), facts).terms(base)
        offset = terms.pop(S.One, S.Zero)
        if len(terms) == 1:
            ((inner, slope),) = terms.items()
            is_stuck = inner == expression or (inner.is_Mul and inner == base)
            roots = None if is_stuck else solutions(inner, x, -offset / slope, facts)
        elif terms.keys() == {x, x**2}:
            a, b = terms[x**2], terms[x]
            roots = [(-b + way * power(b**2 - 4 * a * offset, S.Half)) / (2 * a) for way in (-1, 1)]
        else:
            roots = None
        if roots is None:
            return None
        found += roots
    return found


def _joined_logs(expression: Expr) -> Expr | None:
    """`a/b` for `log(a) - log(b)`."""
    terms = [term.as_coeff_Mul() for term in Add.make_args(expression)]
    if expression.is_Add and all(isinstance(inner, sympy.log) for _, inner in terms):
        return Mul(*(power(inner.args[0], number) for number, inner in terms))
    return None


def slope_sign(expression: Expr, x: Symbol, facts: Facts) -> int:
    """1 if the expression provably rises with x, -1 if it falls, and else 0."""
    slope = derivative(expression, x)
    sign = facts.sign(slope) or facts.sign(factored(slope))
    return (sign > 0) - (sign < 0)
