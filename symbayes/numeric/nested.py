"""Parts of an expression that run programs of their own: statistics, integrals and series.

Each is called with a backend and its `arguments`, and returns a value, its error and a sign. For a
product, a sum of exponentials, an integral or a series, that value is a logarithm.
"""

import math
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from symbayes.errors import UndecidedError
from symbayes.numeric.backends import BULK, SCALAR, Array, Backend
from symbayes.numeric.landmarks import landmarks
from symbayes.numeric.program import in_order
from symbayes.numeric.rows import Rows, rows_of, samples_in
from symbayes.special import Series, Statistic, precise
from symbayes.special.integrals import Accumulation

if TYPE_CHECKING:
    from symbayes.numeric.batch import Batch

BATCH = 1024
MOST_KNOWN = 5000


class Quadrature:
    """An integral or a series: arrays go in batches, and single points get a full survey."""

    def __init__(self, accumulation: Accumulation) -> None:
        self.samples = in_order(samples_in(accumulation))
        self.arguments = self.samples + in_order(accumulation.free_symbols - {*self.samples})
        # The anchor and the offset of an outer integral must not be taken for this one's own.
        fresh = {s: type(s)(f"outer {s.name}") for s in self.arguments if s.is_Dummy}
        self.accumulation = accumulation.xreplace(fresh)
        self.symbols = tuple(fresh.get(symbol, symbol) for symbol in self.arguments)

    @cached_property
    def _batch(self) -> "Batch | None":
        from symbayes.numeric.batch import Batch

        whole, first = self.accumulation, len(self.samples)
        if isinstance(whole, Series) or landmarks(whole.body, whole.variable).may_hide:
            return None
        return Batch(whole, self.symbols[:first], self.symbols[first:])

    def _total(self, values: Any) -> precise.Real:
        samples = tuple(map(_as_key, values[: len(self.samples)]))
        return _cached_total(self, samples + tuple(map(float, values[len(samples) :])))

    @np.errstate(all="ignore")
    def __call__(self, backend: Backend, *arguments: Array) -> tuple[Array, ...]:
        samples, others = arguments[: len(self.samples)], arguments[len(self.samples) :]
        shape = np.broadcast_shapes(*map(np.shape, others))
        if not shape:
            results = self._single(backend, arguments)
            return tuple(map(float, results)) if backend is SCALAR else results
        if backend is BULK:
            raise ValueError("Each integral has an error of its own.")
        table = np.full((3, math.prod(shape)), np.nan, dtype=backend.number)
        if self._batch:
            flat = [np.broadcast_to(x, shape).ravel() if np.ndim(x) else x for x in others]
            self._fill(table, backend, samples, flat)
        table[1] /= backend.names["EPS"]
        return tuple(table.reshape(3, *shape))

    def _fill(self, table: Array, backend: Backend, samples: Any, values: list[Array]) -> None:
        """Surveys of one law, and of its moments, ask for many of the same points."""
        from symbayes.numeric.batch import Integrals

        assert self._batch
        count = table.shape[1]
        columns = (np.broadcast_to(x, count).tolist() for x in values)
        points = list(zip(*columns, strict=True)) if count <= BATCH else []
        known = _known(self, backend, *map(_as_key, samples)) if points else {}
        is_new = np.ones(count, dtype=bool)
        for at, point in enumerate(points):
            if point in known:
                table[:, at], is_new[at] = known[point], False
        new = np.flatnonzero(is_new)
        for start in range(0, len(new), BATCH):
            rows = new[start : start + BATCH]
            chosen = [x[rows] if np.ndim(x) else x for x in values]
            table[:, rows] = Integrals(self._batch, backend, samples, chosen).totals()
        if len(known) < MOST_KNOWN:
            known.update(zip(points, table.T.copy(), strict=False))

    def _single(self, backend: Backend, arguments: Any) -> tuple[Array, ...]:
        mp = precise.context()
        try:
            total = self._total(arguments)
        except UndecidedError:  # the precise tier raises it again, if its branch is taken
            total = mp.nan
        with mp.workprec(80):
            logarithm = backend.number(str(mp.log(abs(total))))
        return logarithm, abs(logarithm) if total else 0.0, -1.0 if total < 0 else 1.0

    def precisely(self, evaluation: Any) -> precise.Real:
        samples = [evaluation.interpreter.parameters[name] for name in self.samples]
        others = [evaluation.value(symbol)[0] for symbol in self.arguments[len(samples) :]]
        return evaluation.mp.mpf(self._total([*samples, *others]))


def _as_key(sample: Array) -> bytes:
    return _shared(np.asarray(sample, dtype=float).tobytes())


@lru_cache(maxsize=8)
def _shared(data: bytes) -> bytes:
    """One copy of a sample, however many keys hold it."""
    return data


@lru_cache(maxsize=16)
def _known(part: Quadrature, backend: Backend, *samples: bytes) -> dict[tuple[Any, ...], Array]:
    return {}


@lru_cache(maxsize=4096)
def _cached_total(part: Quadrature, values: tuple[Any, ...]) -> precise.Real:
    from symbayes.numeric.quadrature import total

    numbers = (np.frombuffer(x) if isinstance(x, bytes) else x for x in values)
    bound = dict(zip(part.symbols, numbers, strict=True))
    body, x, low, high = part.accumulation.args
    return total(body, x, low, high, isinstance(part.accumulation, Series), (), bound)


@lru_cache(maxsize=256)
def nested(e: Statistic | Accumulation) -> Rows | Quadrature:
    return rows_of(e) if isinstance(e, Statistic) else Quadrature(e)
