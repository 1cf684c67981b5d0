"""Reads from a formula where it may have a peak, a kink, a jump or a pole."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations

import sympy
from sympy import Add, Basic, Expr, Mul, Pow, S, Symbol

from symbayes.numeric.compiler import is_evidently_positive
from symbayes.special import Column, SampleSum, Statistic, split_item
from symbayes.special.base import Special
from symbayes.special.integrals import Accumulation

PERIODIC = (sympy.sin, sympy.cos, sympy.tan, sympy.cot, sympy.Mod)
SHARP = (sympy.Abs, sympy.sign, sympy.Max, sympy.Min, sympy.core.relational.Relational)


class Landmarks:
    def __init__(self, body: Expr, x: Symbol) -> None:
        self.x = x
        self.places: dict[Expr, None] = {}
        """The zeros of linear parts."""
        self.poles: dict[Expr, None] = {}
        """Those of them at which the body may be infinite."""
        self.data: dict[Statistic, None] = {}
        """Statistics whose body is such a zero, one for each observation."""
        self.hills: dict[Expr, None] = {}
        """Expressions whose peaks could hide in the body."""
        self.centres: dict[Expr, None] = {}
        """The places that are the zeros of a power's base, a kink or a jump."""
        self.may_hide = False
        """Whether a narrow feature may lie away from the places, and not show from afar."""
        self.oscillates = self.has_data_kinks = self.is_sharp = False
        self._exponents = {e for power in body.atoms(sympy.exp) for e in _sums_in(power.exp)}
        self._visit(body, None, ())

    def _visit(self, e: Basic, sample: Statistic | None, around: tuple[Accumulation, ...]) -> None:
        if not e.args or not e.has(self.x):
            return
        if isinstance(e, Accumulation):
            around += (e,)
        if isinstance(e, Statistic):
            sample = e
            self.has_data_kinks |= e.body.has(*SHARP)
        if isinstance(e, PERIODIC) or (e.is_Pow and e.base.is_Number and e.base.is_negative):
            self.oscillates = self.may_hide = True
        self.is_sharp |= isinstance(e, SHARP)
        for part, is_pole in self._vanishing(e):
            self.may_hide |= isinstance(e, SHARP) and line_of(part, self.x) is None
            if not any(integral.variable in part.free_symbols for integral in around):
                self._note_zero(part, is_pole, sample, is_wanted=part is not e)
            elif isinstance(e, SHARP) and sample is None:
                for corner in _at_limits(part, around):
                    self._note_zero(corner, False, None, is_wanted=False)
        if e.is_Add and e not in self._exponents:
            self.may_hide |= any(map(self._has_curved_peak, e.atoms(sympy.exp)))
        if e.is_Add and sample is None and not around:
            hills = dict.fromkeys(filter(self._may_peak, e.args))
            self.hills.update(hills)
            is_steep = any(hill.has(sympy.exp, Special) or _has_high_power(hill) for hill in hills)
            self.may_hide |= is_steep and e not in self._exponents
        for argument in e.args:
            self._visit(argument, sample, around)

    @staticmethod
    def _vanishing(e: Basic) -> list[tuple[Expr, bool]]:
        """The parts whose zeros matter to `e`, and whether those may be poles."""
        if e.is_Relational or isinstance(e, sympy.Max | sympy.Min):
            return [(a - b, False) for a, b in combinations(e.args, 2)]
        if e.is_Pow:
            base = e.base.args[0] if isinstance(e.base, sympy.Abs) else e.base
            return [(base, not e.exp.is_positive)] if base.is_Add else []
        if isinstance(e, sympy.Abs | sympy.sign):
            return [(e.args[0], False)]
        return [(e, False)] if e.is_Add else []

    def _note_zero(self, e: Expr, is_pole: bool, sample: Statistic | None, is_wanted: bool) -> None:
        line = line_of(e, self.x)
        if line is None:
            if is_wanted and sample is None and not e.has(*PERIODIC, sympy.floor):
                self.hills.update({} if is_evidently_positive(e) else {e**-20: None})
            return
        if line[1] is S.Zero:
            return
        place = -line[0] / line[1]
        if sample is not None and _is_per_row(place, sample):
            self.data[SampleSum(place, sample.index, sample.size)] = None
        elif not place.has(S.Infinity, S.NegativeInfinity, S.NaN):
            self.places[place] = None
            self.centres.update({place: None} if is_wanted else {})
            self.poles.update({place: None} if is_pole else {})

    def _has_curved_peak(self, e: Expr) -> bool:
        bases = (p.base for p in e.atoms(Pow) if p.base.is_Add and p.exp.is_positive)
        return any(line_of(base, self.x) is None for base in bases)

    def _may_peak(self, term: Expr) -> bool:
        """Whether a term may peak elsewhere than at the zero of a linear part."""
        factors = [factor for factor in Mul.make_args(term) if factor.has(self.x)]
        is_gentle = term.is_polynomial(self.x) and not _has_high_power(term)
        if not factors or is_gentle or term.has(*PERIODIC):
            return False
        if len(factors) > 1:
            return True
        inner = factors[0]
        while len(moving := [part for part in inner.args if part.has(self.x)]) == 1:
            inner = moving[0]
        return inner != self.x


def line_of(e: Expr, x: Symbol) -> tuple[Expr, Expr] | None:
    """The intercept and the slope of what is linear."""
    if e == x:
        return S.Zero, S.One
    if not e.has(x):
        return e, S.Zero
    if e.is_Add:
        lines = [line for term in e.args if (line := line_of(term, x))]
        if len(lines) == len(e.args):
            return Add(*(line[0] for line in lines)), Add(*(line[1] for line in lines))
    if e.is_Mul and len(moving := [factor for factor in e.args if factor.has(x)]) == 1:
        scale = Mul(*(factor for factor in e.args if factor is not moving[0]))
        if line := line_of(moving[0], x):
            return scale * line[0], scale * line[1]
    return None


def _sums_in(e: Expr) -> Iterator[Expr]:
    """The sums that multiplying out would dissolve."""
    if e.is_Add or e.is_Mul:
        yield from [e] * e.is_Add
        for part in e.args:
            yield from _sums_in(part)


def _at_limits(part: Expr, around: tuple[Accumulation, ...]) -> list[Expr]:
    """An integral has a kink where one of its body meets a limit."""
    parts = [part]
    for integral in reversed(around):
        limits = (integral.low, integral.high)
        ends = (
            x for e in limits for x in (e.args if isinstance(e, sympy.Max | sympy.Min) else [e])
        )
        finite = [end for end in ends if not end.is_infinite]
        parts = [p.xreplace({integral.variable: end}) for p in parts for end in finite]
    return list(dict.fromkeys(parts))


def _has_high_power(e: Expr) -> bool:
    return not all(power.exp.is_Rational and abs(power.exp) < 20 for power in e.atoms(Pow))


def _is_per_row(place: Expr, sample: Statistic) -> bool:
    indices = {split_item(symbol)[1] or symbol.name for symbol in place.free_symbols}
    return sample.index.name in indices or place.has(Column)


landmarks = lru_cache(maxsize=512)(Landmarks)
