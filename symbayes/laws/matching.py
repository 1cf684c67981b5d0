"""Fits one family to a kernel: the statistics must agree, and the parameters follow from that."""

from collections.abc import Iterator
from functools import cache
from itertools import permutations, product
from typing import NamedTuple

from sympy import Expr, Pow, S

from symbayes.algebra.conditions import Condition
from symbayes.algebra.facts import Facts
from symbayes.algebra.kernel import Kernel
from symbayes.algebra.rational import is_zero
from symbayes.algebra.solving import invert
from symbayes.algebra.support import Support
from symbayes.families import Family
from symbayes.laws.shapes import Ratio, Shaped, ratio_of, shapes_of
from symbayes.special import substitute

Equations = list[tuple[Expr, Expr]]
"""Pairs of a formula in a family's parameters and the value that it must have."""


class Fit(NamedTuple):
    parameters: tuple[Expr, ...]
    conditions: tuple[Condition, ...] | None
    """What must still hold for the parameters to be valid; None if the integral diverges."""


class Matcher:
    """Tries families on one kernel."""

    def __init__(self, kernel: Kernel) -> None:
        self.support, self.facts = kernel.support, kernel.outer_facts
        if self.support.is_bounded and not self.support.discrete:  # else the kernel is 0 anyway
            self.facts = self.facts.plus([Condition(self.support.low, "<", self.support.high)])
        self.ratio = ratio_of(kernel) if self.support.discrete else None
        self.shapes = [] if self.support.discrete else shapes_of(kernel)

    @property
    def is_hopeless(self) -> bool:
        if self.support.discrete:
            return self.ratio is None
        return not all(term.shape for term in self.shapes)

    def fit(self, family: Family, truncated: bool = False) -> Fit | None:
        """With `truncated`, the kernel's support may be a part of the family's."""
        ends = self._support_equations(family.support, truncated)
        if ends is None or self.is_hopeless:
            return None
        pairings = self._discrete(family) if self.support.discrete else self._continuous(family)
        fits = [
            fit
            for inside, coefficients in pairings
            if (fit := self._solved(family, ends + inside, coefficients))
        ]
        if truncated:
            fits = [fit for fit in fits if fit.conditions == () and self._lies_in(family, fit)]
        return min(fits, key=_preference, default=None)

    def _support_equations(self, own: Support, truncated: bool) -> Equations | None:
        if own.discrete != self.support.discrete:
            return None
        equations = []
        for own_end, end in zip(own.ends, self.support.ends, strict=True):
            if own_end.is_number:
                if own_end != end and not truncated:
                    return None
            elif end in (S.Infinity, S.NegativeInfinity):
                return None
            elif not (truncated and own.discrete):
                equations.append((own_end, end))
        return equations

    def _lies_in(self, family: Family, fit: Fit) -> bool:
        own = family.support.substitute(family.values(fit.parameters))
        inside = (
            Condition(own.low, "<=", self.support.low),
            Condition(self.support.high, "<=", own.high),
        )
        return self.facts.undecided(inside) == ()

    def _continuous(self, family: Family) -> Iterator[tuple[Equations, Equations]]:
        """Each way to pair the statistics; one that the kernel lacks has the coefficient 0."""
        own = _own_shapes(family)
        if len(self.shapes) > len(own):
            return
        options = [[*filter(lambda term: _may_be(mine, term), self.shapes), None] for mine in own]
        for choice in product(*options):
            paired = [term for term in choice if term]
            if len(paired) == len(set(paired)) == len(self.shapes):
                pairs = list(zip(own, choice, strict=True))
                yield (
                    [e for a, b in pairs if b for e in zip(a.inside, b.inside, strict=True)],
                    [(a.coefficient, b.coefficient if b else S.Zero) for a, b in pairs],
                )

    def _discrete(self, family: Family) -> Iterator[tuple[Equations, Equations]]:
        """Each way to pair the roots; those that the kernel lacks have cancelled each other."""
        own, ratio = _own_ratio(family), self.ratio
        if own is None or ratio is None or (own.scale.is_number and own.scale != ratio.scale):
            return
        cancelled = len(own.above) - len(ratio.above)
        if cancelled < 0 or cancelled != len(own.below) - len(ratio.below):
            return
        for above, below in product(permutations(own.above), permutations(own.below)):
            kept, lost = len(ratio.above), len(ratio.below)
            equations = [
                *zip(above, ratio.above, strict=False),
                *zip(below, ratio.below, strict=False),
            ]
            equations += [(a - b, S.Zero) for a, b in zip(above[kept:], below[lost:], strict=True)]
            yield [*equations, (own.scale, ratio.scale)], []

    def _solved(self, family: Family, inside: Equations, coefficients: Equations) -> Fit | None:
        """Invalid constants inside mean another family; invalid coefficients mean divergence."""
        values: dict[Expr, Expr] = {}
        left = _solve(inside, values, family)
        if left is None:
            return None
        settled = [c for c in family.domain if c.free_symbols <= values.keys()]
        if self.facts.undecided(c.substitute(values) for c in settled) is None:
            return None
        if _solve(left + coefficients, values, family) != [] or len(values) < len(family.symbols):
            return None
        parameters = tuple(values[symbol] for symbol in family.symbols)
        if any(map(_is_degenerate, parameters)):
            return None
        conditions = self.facts.undecided(c.substitute(values) for c in family.domain)
        return Fit(parameters, None if conditions and self.facts.clash(conditions) else conditions)


def _is_degenerate(parameter: Expr) -> bool:
    """Whether it is 0 or infinite through a division by 0, which a power may hide."""
    has_power_of_zero = any(part.base is S.Zero for part in parameter.atoms(Pow))
    return has_power_of_zero or parameter.has(S.ComplexInfinity, S.NaN)


def _may_be(own: Shaped, term: Shaped) -> bool:
    pairs = zip(own.inside, term.inside, strict=False)
    return own.shape == term.shape and all(a == b or not a.is_number for a, b in pairs)


def _preference(fit: Fit) -> tuple[object, ...]:
    """Valid fits first. Where parameters can swap places, the sampling model's own come first."""
    from_prior = [any(s.is_Dummy for s in p.free_symbols) for p in fit.parameters]
    return fit.conditions is None, len(fit.conditions or ()), from_prior


@cache
def _own_shapes(family: Family) -> list[Shaped]:
    return shapes_of(family.kernel)


@cache
def _own_ratio(family: Family) -> Ratio | None:
    return ratio_of(family.kernel)


@cache
def _own_facts(family: Family) -> Facts:
    return Facts(family.domain)


def _solve(equations: Equations, values: dict[Expr, Expr], family: Family) -> Equations | None:
    """Solve each equation that has one unknown left. Returns the rest; None on a contradiction."""
    waiting = list(equations)
    while True:
        ready = (e for e in waiting if len(e[0].free_symbols - values.keys()) < 2)
        equation = min(ready, key=lambda e: len(e[0].free_symbols - values.keys()), default=None)
        if equation is None:
            return waiting
        waiting.remove(equation)
        formula, value = equation
        unknowns = formula.free_symbols - values.keys()
        known = substitute(formula, values)
        if not unknowns:
            if known != value and not is_zero(known - value):
                return None
        elif (
            solution := invert(known, unknown := unknowns.pop(), value, _own_facts(family))
        ) is None:
            return None
        else:
            values[unknown] = solution
