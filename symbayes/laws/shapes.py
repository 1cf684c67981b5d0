"""A kernel in the form in which families are compared.

A continuous kernel is its statistics, each with a shape and the constants inside it. A discrete one
is the ratio p(x + 1)/p(x), in which it does not matter how the factorials were spelled.
"""

from collections import Counter
from typing import NamedTuple

import sympy
from sympy import Expr, S, Symbol

from symbayes.algebra.kernel import Kernel
from symbayes.algebra.product import Product, depends, split_sum
from symbayes.algebra.rational import factored
from symbayes.notation.meaning import exp
from symbayes.special import Gamma, power

MOST_ROOTS = 6


class Shaped(NamedTuple):
    """`coefficient * log(x + c)` has the shape "log", and c inside."""

    shape: str
    inside: tuple[Expr, ...]
    coefficient: Expr


class Ratio(NamedTuple):
    """`scale * prod(x + a for a in above) / prod(x + b for b in below)`."""

    scale: Expr
    above: tuple[Expr, ...]
    below: tuple[Expr, ...]


def shaped(statistic: Expr, x: Symbol) -> tuple[str, tuple[Expr, ...]]:
    """A statistic's shape, which is "" if no family has it, and the constants inside it."""
    base, exponent = statistic.as_base_exp()
    if base == x and not depends(exponent, (x,)):
        return "power", (exponent,)
    is_wave, is_log = isinstance(base, sympy.cos | sympy.sin), isinstance(base, sympy.log)
    if base.args == (x,) and (is_wave or (is_log and exponent != 1)):
        return f"{base.func.__name__}^{exponent}", ()
    if isinstance(statistic, sympy.log | sympy.Abs):
        inner, name = statistic.args[0], statistic.func.__name__
        if isinstance(inner, Gamma):
            inner, name = inner.args[0], f"{name} Gamma"
        moving, rest = split_sum(inner, (x,))
        if moving in (x, -x):
            return name if moving == x else f"{name} falling", (rest,)
        if name == "log" and moving.is_Pow and moving.exp == 2:
            line, offset = split_sum(moving.base, (x,))
            if line == x:
                return "log quadratic", (offset, rest)
    return "", ()


def shapes_of(kernel: Kernel) -> list[Shaped]:
    found = [Shaped(*shaped(key, kernel.variable), c) for key, c in kernel.terms.items()]
    waves = {term.shape: term.coefficient for term in found if term.shape in ("cos^1", "sin^1")}
    if not waves:
        return found
    rest = [term for term in found if term.shape not in waves]
    return [*rest, _one_wave(waves.get("cos^1", S.Zero), waves.get("sin^1", S.Zero), kernel)]


def _one_wave(a: Expr, b: Expr, kernel: Kernel) -> Shaped:
    """`a cos(x) + b sin(x)` as `size cos(x - phase)`."""
    for cosine in a.atoms(sympy.cos):
        size = factored(a / cosine)
        if b == size * sympy.sin(cosine.args[0]) and kernel.facts.is_nonnegative(size):
            return Shaped("wave", (cosine.args[0],), size)
    return Shaped("wave", (sympy.atan2(b, a),), power(a**2 + b**2, S.Half))


def ratio_of(kernel: Kernel) -> Ratio | None:
    """None unless the ratio is a rational function of low degree."""
    roots: Counter[Expr] = Counter()
    scale = S.One
    for shape, inside, coefficient in shapes_of(kernel):
        if (shape, inside) == ("power", (1,)):
            scale *= Product.of(exp(coefficient), kernel.facts).formula()
            continue
        if not (coefficient.is_Integer and abs(coefficient.p) <= MOST_ROOTS and len(inside) == 1):
            return None
        c, times = inside[0], coefficient.p
        if shape == "log Gamma":
            roots[c] += times
        elif shape == "log Gamma falling":
            roots[1 - c] -= times
            scale *= (-1) ** (times % 2)
        elif shape in ("log", "log falling"):
            offset = c if shape == "log" else -c
            roots[offset + 1] += times
            roots[offset] -= times
        else:
            return None
    return Ratio(scale, tuple(roots.elements()), tuple((-roots).elements()))
