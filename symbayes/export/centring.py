"""Rewrites sums of squares about their means, so that floating point keeps their digits.

`sum(y^2) - sum(y)^2/n` loses two digits for each one that the data share. With `sum(y) = n m` and
`sum(y^2) = sum((y - m)^2) + n m^2`, the large terms cancel in the algebra instead. Any sum may
take the place of n, which gives weighted means and slopes, and on a second round residuals.
"""

from collections.abc import Callable
from functools import cache
from itertools import combinations_with_replacement
from typing import Any

from sympy import Add, Dummy, Eq, Expr, Mul, Piecewise, S, Symbol, default_sort_key, expand

from symbayes.algebra.rational import factored, size
from symbayes.inference.statistics import statistics_in
from symbayes.notation.ordering import is_subtracted
from symbayes.special import SampleSum, Statistic, split_item


def centred(x: Any) -> tuple[Any, dict[Expr, Symbol]]:
    """The formula, and the names in it that stand for means, each after those that it needs."""
    centring = _Centring()
    x = centring.about_weighted_means(centring.about_means(x))
    held = x.atoms(Dummy)
    for formula, name in reversed(centring.means.items()):
        held |= formula.atoms(Dummy) if name in held else set()
    return x, {formula: name for formula, name in centring.means.items() if name in held}


class _Centring:
    def __init__(self) -> None:
        self.means: dict[Expr, Symbol] = {}

    def about_means(self, x: Any) -> Any:
        """Throughout the formula, so that the means meet wherever they cancel."""
        sums = _sums_in(x)
        for counts in dict.fromkeys(total.over(S.One) for total in sums):
            if changes := self._changes(counts, sums)[0]:
                x = _in_differences(x.xreplace(changes), self._gathered)
        return x

    def about_weighted_means(self, x: Any) -> Any:
        """In each difference, about the weights that make the most large numbers drop out."""

        def best(part: Expr) -> Expr:
            sums, gains = _sums_in(part), {part: 0}
            for weights in sums:
                changes, means = self._changes(weights, sums)
                if any(weights.over(total.body**2 / weights.body) in sums for total in changes):
                    new, large = self._gathered(part.xreplace(changes)), {*changes, *means}
                    gains[new] = _count(part, large) - _count(new, large)
            return max(gains, key=gains.__getitem__)

        return _in_differences(x, best)

    def _gathered(self, x: Expr) -> Expr:
        """Multiplied out so that the means cancel, and as `(mean - m)^2` where they do not."""
        means = [mean for mean in self.means.values() if _count(x, {mean})]
        if _count(x, set(means)) < 2:
            return x
        masks = {total: Dummy() for total in statistics_in(x)}
        powers = (factor.as_base_exp() for factor in Mul.make_args(factored(x.xreplace(masks))))
        shifted = Mul(*(_shifted(base, means) ** k for base, k in powers))
        return shifted.xreplace({mask: total for total, mask in masks.items()})

    def _changes(
        self, weights: SampleSum, sums: list[SampleSum]
    ) -> tuple[dict[Expr, Expr], list[Symbol]]:
        """Each sum of `w u v`, `w u` and `w v`, in terms of the weighted means of u and v."""
        w, changes, means = weights.body, dict[Expr, Expr](), list[Symbol]()
        whole = weights.size if w is S.One else weights
        kin = [x for x in sums if x.args[1:] == weights.args[1:] and x != weights]
        for pair in combinations_with_replacement(kin, 2):
            if (both := weights.over(pair[0].body * pair[1].body / w)) not in kin or both in pair:
                continue
            body, centres = w, [self._mean(total, whole) for total in pair]
            for total, mean in zip(pair, centres, strict=True):
                powers = (total.body / w).as_powers_dict().items()
                below = Mul(*(base**-k for base, k in powers if k.is_negative))
                body *= (total.body / w * below - mean * below) / below
                changes[total] = whole * mean
            changes[both] = weights.over(body) + whole * Mul(*centres)
            means += [mean for mean in dict.fromkeys(centres) if mean not in means]
        return changes, means

    def _mean(self, total: SampleSum, whole: Expr) -> Symbol:
        is_weighted = isinstance(whole, SampleSum)
        is_plain = total.body.is_Symbol and not is_weighted
        name = f"mean_{split_item(total.body)[0]}" if is_plain else "term"
        formula = total / (Piecewise((1, Eq(whole, 0)), (whole, True)) if is_weighted else whole)
        return self.means.setdefault(formula, Dummy(name))


def _sums_in(x: Any) -> list[SampleSum]:
    sums = {total for total in statistics_in(x) if isinstance(total, SampleSum)}
    return sorted(sums, key=lambda total: (size(total), default_sort_key(total)))


def _in_differences(x: Any, change: Callable[[Expr], Expr]) -> Any:
    """The formula with each sum that subtracts changed, from the inside out."""

    @cache
    def walk(part: Any) -> Any:
        if isinstance(part, Statistic) or not part.args:
            return part
        if (arguments := tuple(map(walk, part.args))) != part.args:
            part = part.func(*arguments)
        return change(part) if part.is_Add and any(map(is_subtracted, part.args)) else part

    return walk(x)


def _count(x: Expr, parts: set[Expr]) -> int:
    if x in parts or isinstance(x, Statistic):
        return int(x in parts)
    return sum(_count(part, parts) for part in x.args)


def _shifted(x: Expr, means: list[Symbol]) -> Expr:
    """A polynomial about the origin for each mean that leaves it the fewest terms."""
    if not (x.is_Add and x.is_polynomial(*means)):
        return x
    gaps = {}
    for mean in means:
        origins = sorted((s for s in x.free_symbols if not s.is_Dummy), key=default_sort_key)
        if (a := x.coeff(mean, 2)) != 0 and (vertex := factored(-x.coeff(mean) / a / 2)).is_number:
            origins.append(vertex)
        gap = Dummy()
        trials = ((expand(x.xreplace({mean: c + gap})), c) for c in (S.Zero, *origins))
        x, origin = min(trials, key=lambda trial: len(Add.make_args(trial[0])))
        gaps[gap] = mean - origin
    return x.xreplace(gaps)
