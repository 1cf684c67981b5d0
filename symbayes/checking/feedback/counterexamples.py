"""Puts into words the point at which a wrong step fails."""

import numpy as np

from symbayes.checking import formulas as f
from symbayes.checking.claims import Trial
from symbayes.checking.rules.diagnosis import with_data
from symbayes.notation import tree as t
from symbayes.notation.unicode import unicode


def _figure(value: float, log: float) -> str:
    if value != 0 and np.isfinite(log) and abs(log) > 600:
        power, rest = divmod(log / np.log(10), 1)
        return f"{np.sign(value) * 10**rest:.6g}e{power:.0f}"
    return f"{value * np.exp(log) + 0:.6g}" if value else "0"


def value_of_left(trial: Trial) -> t.Node | None:
    """The left side as a decimal, where both sides are numbers."""
    if (
        trial.sides is None
        or trial.comparison is None
        or f.free_names(trial.sides.left) - with_data(trial)
    ):
        return None
    left = trial.comparison.left
    text = _figure(np.sign(left.factor[0]), left.log[0]).replace("e+", "e")
    return t.Neg(t.Number(text[1:], True)) if text[0] == "-" else t.Number(text, True)


def counterexample(trial: Trial) -> str:
    """The point at which the sides differ most plainly, in words."""
    comparison, points, sides = trial.comparison, trial.points, trial.sides
    assert comparison is not None and points is not None and sides is not None
    left, right, reference = comparison.left, comparison.right, comparison.reference
    gaps = left.log - right.log
    gaps = np.abs(gaps - (0 if reference is None else gaps[reference]))
    awkward = np.nan_to_num(np.abs(left.log), posinf=30) + 100 * (gaps < 0.2)
    at = int(np.where(comparison.differs, awkward, np.inf).argmin())
    names = sorted(f.free_names(sides.left) | f.free_names(sides.right))
    samples = trial.resolver.symbols.samples

    def place(names: list[str], at: int) -> str:
        shown = []
        for name in names:
            if name in samples and name in points.samples:
                size = int(
                    np.broadcast_to(
                        points.evaluator.plain(trial.resolver.data(name).size), points.count
                    )[at]
                )
                items = [f"{x:.4g}" for x in points.sample(name)[: max(size, 1), at]]
                more = [items[-1]] * (size - len(items)) if size <= 9 else ["…"]
                shown.append(f"{unicode(t.Name(name))} = ({', '.join(items[:9] + more)})")
            else:
                shown.append(f"{unicode(t.Name(name))} = {points.symbol(name)[at]:.4g}")
        return ", ".join(shown)

    if reference is None:
        a, b = (_figure(np.sign(x.factor[at]), x.log[at]) for x in (left, right))
        if a == b:
            a, b = (f"{x.plain[at]:.13g}" for x in (left, right))
        where = f"At {place(names, at)}, the" if names else "The"
        return f"{where} left side is {a} and the right side is {b}."

    def measure(at: int) -> str:
        if sides.measure == "differences":
            return f"{left.plain[at] - right.plain[at]:.6g}"
        if right.factor[at] == 0:
            return "infinite"
        return _figure(np.sign(left.factor[at] * right.factor[at]), left.log[at] - right.log[at])

    varied = [name for name in names if name in trial.varied]
    fixed = [name for name in names if name not in trial.varied]
    word = "difference" if sides.measure == "differences" else "ratio"
    other = int(reference[at])
    start = f"With {place(fixed, at)}, the" if fixed else "The"
    first = f"{start} {word} of the sides is {measure(at)} at {place(varied, at)}"
    return (
        f"{first}." if other == at else f"{first}, but {measure(other)} at {place(varied, other)}."
    )
