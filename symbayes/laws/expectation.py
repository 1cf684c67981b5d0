"""The integral of a function against a kernel, in closed form.

Powers and exponentials multiply into the kernel, and give a ratio of normalisers. Powers of a
statistic are derivatives of the log-normaliser. A polynomial on whole numbers goes into falling
factorials, and a symmetric kernel is folded at its centre.
"""

from collections.abc import Iterable
from typing import NamedTuple

import sympy
from sympy import Add, Dummy, Expr, Mul, S, Symbol
from sympy.functions.combinatorial.numbers import stirling

from symbayes.algebra.calculus import derivative
from symbayes.algebra.conditions import Condition, all_of, cases
from symbayes.algebra.facts import Facts, strongest
from symbayes.algebra.kernel import Kernel
from symbayes.algebra.product import Product, depends
from symbayes.algebra.rational import size
from symbayes.algebra.separation import Separator
from symbayes.algebra.solving import invert
from symbayes.algebra.tidy import closed_form, reduced, simplified
from symbayes.errors import ModelError, UndecidedError
from symbayes.laws.changes import LARGEST_FOR_LIMIT
from symbayes.laws.events import require_real, restricted, windows, with_indicators
from symbayes.laws.integration import accumulated, closed_area
from symbayes.laws.recognition import recognise
from symbayes.laws.shapes import shapes_of
from symbayes.special import Gamma, Indicator, substitute

HIGHEST_ORDER = 12
DEEPEST_SUMS = 4
"""Sums within sums up to which a function is multiplied out; each level may double its degree."""
FLOAT_DIGITS = 15
_UNBOUNDED = (S.Infinity, S.NegativeInfinity, S.NaN)


class Guarded(NamedTuple):
    """A value under some conditions; otherwise the integral is infinite, or nan for undefined."""

    value: Expr
    conditions: tuple[Condition, ...] = ()
    otherwise: Expr = S.Infinity

    @property
    def is_unbounded(self) -> bool:
        return self.value in _UNBOUNDED

    def times(self, factor: Expr, facts: Facts) -> "Guarded":
        if factor is S.One or factor is S.Zero:
            return self if factor is S.One else Guarded(S.Zero)
        if self.value not in _UNBOUNDED and not self.conditions:
            return Guarded(self.value * factor)
        sign = facts.sign(factor) or S.NaN
        value = self.value * (sign if self.value in _UNBOUNDED else factor)
        return Guarded(value, self.conditions, self.otherwise * sign)

    def substitute(self, values: dict[Expr, Expr], facts: Facts) -> "Guarded":
        conditions = facts.undecided(c.substitute(values) for c in self.conditions)
        if conditions is None:
            return Guarded(self.otherwise)
        return Guarded(substitute(self.value, values), conditions, self.otherwise)

    def expression(self) -> Expr:
        if not self.conditions:
            return self.value
        holds = all_of(condition.isolated() for condition in self.conditions)
        return cases((self.value, holds), (self.otherwise, S.true))


def added(terms: Iterable[Guarded]) -> Guarded:
    terms = list(terms)
    otherwise = Add(*(term.otherwise for term in terms if term.conditions))
    if unbounded := [term.value for term in terms if term.value in _UNBOUNDED]:
        return Guarded(Add(*unbounded, otherwise))
    conditions = strongest(condition for term in terms for condition in term.conditions)
    return Guarded(Add(*(term.value for term in terms)), conditions, otherwise)


def integral_of(function: Expr, kernel: Kernel) -> Guarded:
    """In closed form if there is one, and else by numerics."""
    if found := closed_integral(function, kernel):
        return found
    x, facts = kernel.variable, kernel.facts
    if function.free_symbols - {x} and kernel.product().free_symbols <= {x}:
        terms = Separator((x,), facts).terms(function)
        if all(statistic.free_symbols <= {x} for statistic in terms):  # numbers times symbols
            return added(integral_of(key, kernel).times(c, facts) for key, c in terms.items())
    return numeric_integral(function, kernel)


def numeric_integral(function: Expr, kernel: Kernel) -> Guarded:
    """An indicator becomes a narrower support, so that quadrature meets no jump."""
    terms = []
    for rest, part in _by_windows(function, kernel):
        inner, outer = part.formula.split((part.variable,))
        try:
            value = Guarded(accumulated(rest * inner.formula(), part))
        except UndecidedError:
            require_real(rest, part)  # which is the likelier cause
            raise
        terms.append(value.times(closed_form(outer, part.facts), part.facts))
    total = added(terms)
    return total._replace(value=total.value.evalf(FLOAT_DIGITS)) if total.value.is_number else total


def closed_integral(function: Expr, kernel: Kernel) -> Guarded | None:
    x, facts = kernel.variable, kernel.facts
    if kernel.support.is_point:
        value = substitute(function, {x: kernel.support.low})
        if value.has(S.ComplexInfinity, S.NaN) and not function.has(S.NaN):
            value = _at_a_singular_point(function, kernel)
        return Guarded(value).times(closed_form(kernel.at(kernel.support.low), facts), facts)
    if _nested_sums(function, x) > DEEPEST_SUMS:
        return None
    terms, separated = [], Separator((x,), facts).terms(with_indicators(function, x))
    for statistic, coefficient in separated.items():
        for rest, part in _by_windows(statistic, kernel):
            found = closed_integral(rest, part) if part.support.is_point else _of_term(rest, part)
            if found is None:
                return None
            terms.append(found.times(coefficient, facts))
    result = added(terms)
    sign = facts.sign(function) if S.NaN in (result.value, result.otherwise) else 0
    if sign:  # terms may diverge both ways, but a function of one sign cannot
        value = sign * S.Infinity if result.value is S.NaN else result.value
        return Guarded(value, result.conditions, sign * S.Infinity)
    is_numeric = (function.free_symbols | kernel.formula.free_symbols) <= {x}
    return None if result.value is S.NaN and is_numeric and not function.is_Symbol else result


def _nested_sums(function: Expr, x: Symbol) -> int:
    inner = (_nested_sums(part, x) for part in function.args if depends(part, (x,)))
    return function.is_Add + max(inner, default=0)


def _at_a_singular_point(function: Expr, kernel: Kernel) -> Expr:
    """The limit from the side on which the other values lie, so that `0 log 0` is 0."""
    x, point = kernel.variable, kernel.support.low
    side = kernel.outer_facts.sign(x - point)
    if not side or size(function) > LARGEST_FOR_LIMIT:
        return S.Infinity if function.is_Pow and function.exp.is_even else S.NaN
    value = sympy.limit(function, x, point, "+" if side > 0 else "-")
    return value if value.is_extended_real else S.NaN


def _by_windows(function: Expr, kernel: Kernel) -> list[tuple[Expr, Kernel]]:
    indicators, rest = [], []
    for factor in Mul.make_args(function):
        base, exponent = factor.as_base_exp()
        if isinstance(base, Indicator) and exponent.is_positive:
            indicators.append(base.args[0])
        else:
            rest.append(factor)
    if not indicators:
        return [(function, kernel)]
    return [
        (Mul(*rest), part)
        for conditions in windows(sympy.And(*indicators))
        for part in restricted(kernel, conditions)
    ]


def _of_term(term: Expr, kernel: Kernel) -> Guarded | None:
    x = kernel.variable
    if bases := _signed_bases(term, kernel):
        return _alternating(term, bases, kernel)
    factor = Product.of(term, kernel.facts)
    if (pole := _at_a_pole(factor, kernel)) is not None:
        return Guarded(pole)
    orders = {
        base: exponent.p
        for base, exponent in factor.powers.items()
        if exponent.is_Integer and 0 < exponent.p <= HIGHEST_ORDER
    }
    is_count = kernel.support.discrete and kernel.support.low is S.Zero
    if is_count and x in orders and (found := _by_falling_factorials(factor, orders[x], kernel)):
        return found
    tilts = {base: order for base, order in orders.items() if isinstance(base, sympy.log)}
    if x in orders and not kernel.facts.sign(x):
        tilts[x] = orders[x]
    if tilts and (found := _by_tilting(factor, tilts, kernel)):
        return found
    found = None if tilts and not kernel.support.is_bounded else _multiplied_in(factor, kernel)
    if found is None and x in orders and not tilts:
        found = _by_tilting(factor, {x: orders[x]}, kernel)
    return found or _by_folding(term, kernel)


def _signed_bases(term: Expr, kernel: Kernel) -> set[Expr]:
    """Each `s` of a power `s**x` that may be negative, where that matters."""
    x, facts = kernel.variable, kernel.facts
    powers = (p for p in Mul.make_args(term) if p.is_Pow and depends(p.exp, (x,)))
    bases = {p.base for p in powers if not (depends(p.base, (x,)) or facts.is_nonnegative(p.base))}
    if kernel.support.discrete:
        return set() if kernel.support.is_bounded else bases
    if any(facts.sign(base) < 0 for base in bases):
        raise ModelError("A negative number has no real powers but whole ones.")
    return set()


def _alternating(term: Expr, bases: set[Expr], kernel: Kernel) -> Guarded | None:
    """A power series keeps its formula wherever it converges absolutely."""
    sizes = {base: Dummy("size") for base in bases}
    powers = (p for p in Mul.make_args(term) if p.is_Pow and depends(p.exp, (kernel.variable,)))
    term = term.xreplace({p: sizes[p.base] ** p.exp for p in powers if p.base in sizes})
    facts = kernel.outer_facts.plus(tuple(Condition(S.Zero, "<", s) for s in sizes.values()))
    found = _of_term(term, Kernel.of(kernel.product(), kernel.variable, facts))
    if found is None or found.is_unbounded:
        return found and Guarded(S.NaN)
    value = substitute(found.value, {own: base for base, own in sizes.items()})
    absolute = {own: sympy.Abs(base) for base, own in sizes.items()}
    return Guarded(value, found.conditions, S.NaN).substitute(absolute, kernel.outer_facts)


def _at_a_pole(factor: Product, kernel: Kernel) -> Expr | None:
    """The integral of `(x - c)**-k`, if the density is positive at c."""
    x, facts = kernel.variable, kernel.outer_facts
    if len(factor.powers) != 1:
        return None
    ((base, exponent),) = factor.powers.items()
    if not (exponent.is_Integer and exponent < 0 and derivative(base, x).is_number):
        return None
    root = invert(base, x, S.Zero, facts) if depends(base, (x,)) else None
    is_inside = root is not None and facts.undecided(kernel.support.interior(root)) == ()
    if not is_inside or not facts.is_positive(kernel.at(root).bare().formula()):
        return None
    return S.Infinity if exponent.is_even or kernel.facts.is_nonnegative(base) else S.NaN


def _multiplied_in(factor: Product, kernel: Kernel) -> Guarded | None:
    kernel = kernel.times(factor)
    area = closed_area(kernel, recognise(kernel))
    if area is None or any(base.has(S.ComplexInfinity) for base in area.value.powers):
        return None
    signs = [kernel.facts.sign(b) or S.NaN for b, k in factor.powers.items() if k.is_odd]
    infinity = Mul(S.Infinity, *signs)
    if area.value.is_infinite:
        return Guarded(infinity)
    facts = kernel.outer_facts
    return Guarded(closed_form(reduced(area.value, facts), facts), area.finite_if, infinity)


def _by_falling_factorials(factor: Product, order: int, kernel: Kernel) -> Guarded | None:
    x, terms = kernel.variable, []
    rest, high = factor.over(Product({x: S(order)})), kernel.support.high
    is_cut = bool(high.free_symbols and (match := recognise(kernel)) and match.window)
    for length in range(1, min(order, (kernel.support.size or order + 1) - 1) + 1):
        falling = Product({Gamma(x + 1): S.One, Gamma(x + 1 - length): S.NegativeOne})
        falling = falling.where([Condition(S(length), "<=", high)] * is_cut)  # or it has no terms
        later = kernel.on(kernel.support._replace(low=S(length)))
        found = _multiplied_in(rest.times(falling), later)
        if found is None:
            return None
        terms.append(
            found._replace(otherwise=S.Infinity).times(stirling(order, length), kernel.facts)
        )
    return added(terms)


def _by_tilting(factor: Product, orders: dict[Expr, int], kernel: Kernel) -> Guarded | None:
    """Multiply by `exp(t * statistic)`, integrate, and differentiate at t = 0."""
    tilts = {statistic: Dummy("tilt") for statistic in orders}
    rest = factor.over(Product({statistic: S(order) for statistic, order in orders.items()}))
    exponent = Add(*(tilt * statistic for statistic, tilt in tilts.items()))
    tilted = kernel.times(rest.times(Product.from_powers([(S.Exp1, exponent)], kernel.facts)))
    match = recognise(tilted)
    if match is None or (match.window is not None and set(orders) != {kernel.variable}):
        return None
    area = closed_area(tilted, match.tidied(kernel.outer_facts) if match.window else match)
    at_zero = dict.fromkeys(tilts.values(), S.Zero)
    if area is None or area.value.is_infinite:
        return None
    conditions = kernel.outer_facts.undecided(c.substitute(at_zero) for c in area.finite_if)
    if conditions is None:
        return None
    logarithm, moment = area.value.split(tilts.values())[0].logarithm(), S.One
    for statistic, tilt in tilts.items():
        slope = simplified(derivative(logarithm, tilt), kernel.outer_facts)
        for _ in range(orders[statistic]):
            moment = moment * slope + derivative(moment, tilt)
    facts = kernel.outer_facts
    mass = reduced(area.value.substitute(at_zero, facts), facts)
    value = closed_form(mass, facts) * simplified(substitute(moment, at_zero), facts)
    return Guarded(value, conditions, S.NaN)


def _by_folding(term: Expr, kernel: Kernel) -> Guarded | None:
    x = kernel.variable
    centres = [-s.inside[0] for s in shapes_of(kernel) if s.shape in ("Abs", "log quadratic")]
    if len(centres) != 1 or (centres[0] is S.Zero and kernel.facts.sign(x) > 0):
        return None
    halves, u = [], Dummy("u")
    for way in (1, -1):
        there, beyond = {x: centres[0] + way * u}, (Condition(S.Zero, "<", u),)
        product = kernel.product().substitute(there, kernel.outer_facts.plus(beyond))
        half = Kernel.of(product.where(beyond), u, kernel.outer_facts)
        halves.append(closed_integral(substitute(term, there), half))
    return None if None in halves else added(half for half in halves if half)
