"""Changes of variable, and those that might turn a kernel into a family's."""

from collections.abc import Iterator
from typing import NamedTuple

import sympy
from sympy import Dummy, Expr, S, Symbol

from symbayes.algebra.calculus import derivative
from symbayes.algebra.facts import Facts
from symbayes.algebra.kernel import Kernel
from symbayes.algebra.product import Product, depends
from symbayes.algebra.rational import factored, size
from symbayes.algebra.support import Support
from symbayes.algebra.tidy import simplified
from symbayes.errors import UndecidedError
from symbayes.laws.shapes import shapes_of
from symbayes.notation.meaning import exp, log
from symbayes.special import power, substitute

LARGEST_FOR_LIMIT = 40
_INFINITIES = (S.Infinity, S.NegativeInfinity, S.ComplexInfinity)


class Change(NamedTuple):
    """A monotone change from x to `new`: `new = forward(x)` and `x = backward(new)`."""

    new: Symbol
    forward: Expr
    backward: Expr
    rises: bool | None
    """None for a line over all the reals whose slope may have either sign."""

    def apply(self, kernel: Kernel) -> Kernel:
        """The kernel of the new variable."""
        x, facts, support = kernel.variable, kernel.outer_facts, self._image(kernel)
        inside = facts.plus(support.interior(self.new))
        formula = kernel.formula.substitute({x: self.backward}, inside)
        if not support.discrete:
            slope = derivative(self.backward, self.new)
            slope = sympy.Abs(slope) if self.rises is None else slope if self.rises else -slope
            formula = formula.times(Product.of(factored(slope) if slope.is_Add else slope, inside))
        return Kernel(formula, self.new, support, facts)

    def _image(self, kernel: Kernel) -> Support:
        x, old, facts = kernel.variable, kernel.support, kernel.outer_facts
        if self.rises is None:
            return old
        way = 1 if self.rises else -1
        low = limit(self.forward, x, old.low, -way, facts), old.low_open
        high = limit(self.forward, x, old.high, way, facts), old.high_open
        low, high = (low, high) if self.rises else (high, low)
        return Support(low[0], high[0], old.discrete, low[1], high[1])


def limit(expression: Expr, x: Symbol, end: Expr, way: int, facts: Facts) -> Expr:
    """The value of a monotone function at an end, towards which it moves in the direction `way`."""
    value = _with_known_signs(substitute(expression, {x: end}), facts)
    if value not in _INFINITIES and value.has(S.NaN, *_INFINITIES):
        if size(expression) > LARGEST_FOR_LIMIT:
            raise UndecidedError("I cannot find the range of so long a formula.")
        value = _with_known_signs(sympy.limit(expression, x, end), facts)
    if value in _INFINITIES:
        return way * S.Infinity
    if value.has(S.NaN, sympy.Limit, sympy.AccumBounds, *_INFINITIES):
        raise UndecidedError("I cannot find the range of this formula.")
    return simplified(value, facts)


def _with_known_signs(value: Expr, facts: Facts) -> Expr:
    """SymPy leaves `0**a`, `oo**a` and `oo*a` as they are, as it does not know the sign of `a`."""

    def signed(part: Expr) -> Expr:
        is_extreme = part.is_Pow and part.base in (S.Zero, S.Infinity, S.ComplexInfinity)
        if is_extreme and (sign := facts.sign(part.exp)):
            return S.Zero if (part.base is S.Zero) == (sign > 0) else S.Infinity
        is_unbounded = part.args and part.args[0] in _INFINITIES
        if is_unbounded and part.is_Add and not any(x.has(*_INFINITIES) for x in part.args[1:]):
            return part.args[0]
        if is_unbounded and part.is_Mul and (sign := facts.sign(sympy.Mul(*part.args[1:]))):
            return part.args[0] * sign
        return part

    return sympy.bottom_up(value, signed) if value.free_symbols else value


def candidate_changes(kernel: Kernel) -> Iterator[Change]:
    """Shifts and scalings to the ends and the roots, then the powers and logarithms that occur."""
    x, (low, high), facts = kernel.variable, kernel.support.ends, kernel.facts
    z = Dummy("z")
    shapes = shapes_of(kernel)
    if kernel.support.discrete:
        if low.is_infinite is not True and low is not S.Zero:
            yield Change(z, x - low, z + low, True)
        return
    if all(term.shape for term in shapes):
        starts = [-term.inside[0] for term in shapes if term.shape == "log"]
        stops = [term.inside[0] for term in shapes if term.shape == "log falling"]
        starts = list(dict.fromkeys([low] * (low is not -S.Infinity) + starts))
        stops = list(dict.fromkeys([high] * (high is not S.Infinity) + stops))
        for a, b in ((a, b) for a in starts for b in stops if (a, b) != (0, 1)):
            yield Change(z, (x - a) / (b - a), a + (b - a) * z, True)
        yield from (Change(z, x - a, z + a, True) for a in starts if a is not S.Zero)
        yield from (Change(z, b - x, b - z, False) for b in stops)
    if facts.is_positive(x):
        powers = {p.exp for key in kernel.terms for p in key.atoms(sympy.Pow) if p.base == x}
        for k in sorted(powers, key=sympy.default_sort_key):
            if not depends(k, (x,)) and (sign := facts.sign(k)):
                root = power(z, 1 / k)
                yield Change(z, power(x, k), root, sign > 0)
        way = -1 if facts.is_nonnegative(1 - x) else 1
        yield Change(z, way * log(x), exp(way * z), way > 0)
    rates = {factored(e.args[0] / x) for key in kernel.terms for e in key.atoms(sympy.exp)}
    for rate in sorted(rates, key=sympy.default_sort_key):
        if not depends(rate, (x,)) and (sign := facts.sign(rate)):
            yield Change(z, exp(rate * x), log(z) / rate, sign > 0)
