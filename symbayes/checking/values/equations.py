"""Moves points onto the solutions of the equations that a document has set up."""

import numpy as np

from symbayes.checking import formulas as f
from symbayes.checking.meaning.resolution import Resolver
from symbayes.checking.values.evaluation import Evaluator
from symbayes.checking.values.points import Points
from symbayes.checking.values.scaled import Array, Scaled
from symbayes.errors import UndecidedError
from symbayes.notation import tree as t

_STEP, _ROUNDS = 1e-6, 40


def solve(resolver: Resolver, points: Points) -> None:
    """Newton's method for all points at once. Where it finds no solution, the point is NaN."""
    residuals = [
        f.minus(resolver(left), resolver(right)) for left, right in resolver.knowledge.equations
    ]
    residuals = [x for x in residuals if f.free_names(x)]
    names = sorted(frozenset().union(*map(f.free_names, residuals)) - resolver.symbols.samples)
    is_free = [not resolver.is_size(x) and not resolver.domain(x).is_whole for x in names]
    free = [name for name, is_real in zip(names, is_free, strict=True) if is_real]
    if len(free) < len(residuals):
        free = names
    if not free:
        raise UndecidedError("I cannot solve the equation that it follows from.")
    # The unknown parameter moves, where there is one; the data stay as they were drawn.
    unknowns = [name for name in free if f.looks_unknown(name)]
    scales = {name: _Scale(resolver.domain(name)) for name in free}
    for moved in (unknowns, free) if len(residuals) <= len(unknowns) < len(free) else (free,):
        solution = _newton(residuals, {name: scales[name] for name in moved}, points)
        if np.isfinite(solution[moved[0]]).sum() >= 3:
            break
    points.symbols |= solution


class _Scale:
    """A map from the real line onto a symbol's domain."""

    def __init__(self, domain: f.Domain) -> None:
        self.is_unit, self.is_real = domain.high == t.ONE, domain.low is None

    def value(self, u: Array) -> Array:
        return 1 / (1 + np.exp(-u)) if self.is_unit else u if self.is_real else np.exp(u)

    def place(self, x: Array) -> Array:
        return np.log(x / (1 - x)) if self.is_unit else x if self.is_real else np.log(x + 1e-3)


def _newton(residuals: list[t.Node], scales: dict[str, _Scale], points: Points) -> dict[str, Array]:
    count = len(scales)
    places = np.array([scale.place(points.symbol(name)) for name, scale in scales.items()])
    steps = _STEP * np.eye(count, count + 1, 1)[:, :, None]
    evaluator, shape = Evaluator(points), (count + 1, points.count)
    for _ in range(_ROUNDS):
        tried = places[:, None] + steps
        values = {
            name: Scaled(scale.value(u))
            for (name, scale), u in zip(scales.items(), tried, strict=True)
        }
        found = np.array(
            [evaluator.given(values, x, shape).plain + np.zeros(shape) for x in residuals]
        )
        slopes = np.nan_to_num((found[:, 1:] - found[:, :1]) / _STEP, posinf=0, neginf=0)
        errors = np.nan_to_num(found[:, 0].T[:, :, None], posinf=0, neginf=0)
        move = (np.linalg.pinv(slopes.transpose(2, 0, 1)) @ errors)[:, :, 0].T
        longest = np.abs(move).max(axis=0)
        is_linear = all(scale.is_real for scale in scales.values())
        places = places - move / (1 if is_linear else np.maximum(1, longest))
        if np.all(longest < 1e-12):
            break
    size = np.abs(slopes).sum(axis=1)
    is_solved = (longest < 1e-9) & np.all(np.abs(found[:, 0]) <= 1e-8 * size, axis=0)
    pairs = zip(scales.items(), places, strict=True)
    return {name: np.where(is_solved, scale.value(u), np.nan) for (name, scale), u in pairs}
