"""The values that a user passes by keyword: which symbol each is for, and whether it is valid."""

import keyword
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from sympy import Basic, Symbol

from symbayes.errors import ModelError, did_you_mean
from symbayes.numeric.backends import Array
from symbayes.numeric.evaluator import Evaluator
from symbayes.numeric.program import in_order, program
from symbayes.numeric.rows import samples_in
from symbayes.special import split_item


def as_number(name: str, value: Any) -> Array:
    """A float, or an array of them."""
    if type(value) is float:
        return value
    if getattr(value, "mask", None) is not None and np.ma.is_masked(value):
        raise ModelError(f"{name} has masked entries. Leave them out, or give their values.")
    try:
        if type(value) is int:
            return float(value)
        array = np.asarray(value)
        if array.dtype.kind in "biuf":
            return float(array) if array.ndim == 0 else array.astype(float, copy=False)
        if array.dtype.kind == "O" and not any(isinstance(x, str | None) for x in array.flat):
            return as_number(name, array.astype(float))
    except (TypeError, ValueError, OverflowError):
        pass
    shown = f"{value!r:.60}" if type(value) is not int else "too large for a float"
    raise ModelError(f"{name} must be a real number or an array of them, but it is {shown}.")


class Keywords:
    """Reads the keywords for the symbols of some expressions, and checks conditions on them."""

    def __init__(
        self,
        expressions: Iterable[Basic],
        conditions: Sequence[Basic],
        describe: Callable[[Any], str] = str,
        without: Symbol | None = None,
    ) -> None:
        expressions = list(expressions)
        self.needed = in_order({s for e in expressions for s in e.free_symbols} - {without})
        self.conditions, self.describe = tuple(conditions), describe
        mentioned = {s for condition in conditions for s in condition.free_symbols} - {without}
        self.symbols = self.needed + in_order(mentioned - {*self.needed})
        self.samples = {s: n for e in [*expressions, *conditions] for s, n in samples_in(e).items()}
        self._names = [(symbol, symbol.name) for symbol in self.symbols]
        self._taken = {symbol.name for symbol in self.symbols}
        self._checks: dict[tuple[Symbol, ...], Evaluator] = {}

    def read(self, given: Mapping[str, Any]) -> dict[Symbol, Array]:
        """Valid values for all the symbols that are needed."""
        values = {}
        for symbol, name in self._names:
            value = given[name] if name in given else self._respelt(symbol, given)
            if value is not None or name in given:
                values[symbol] = value if type(value) is float else as_number(name, value)
        if self.samples:
            self._measure(values)
        if len(values) < len(self.symbols):
            self._require(values, given)
        arrays = {s: x for s, x in values.items() if type(x) is not float and s not in self.samples}
        if len(arrays) > 1:
            require_broadcast(arrays)
        if self.conditions:
            self._check(values)
        return values

    def _respelt(self, symbol: Symbol, given: Mapping[str, Any]) -> Any:
        name, index = split_item(symbol)
        if keyword.iskeyword(name) and f"{name}_" in given:
            return given[f"{name}_"]
        if index and name in given:
            if not index.isdigit():
                return given[name]
            sample = np.atleast_1d(as_number(name, given[name]))
            if not 1 <= int(index) <= len(sample):
                raise ModelError(f"{symbol} is needed, but {name} has {len(sample)} values.")
            return sample[int(index) - 1]
        for square in (f"{name}2", f"{name}^2"):
            if square in given and square not in self._taken:
                value = as_number(square, given[square])
                if np.any(value < 0):
                    raise ModelError(f"{square} is a square, but it is {np.min(value):g}.")
                return value**0.5
        return None

    def _measure(self, values: dict[Symbol, Array]) -> None:
        """Gives each size the length of its samples."""
        for sample, size in self.samples.items():
            if sample not in values:
                continue
            if np.ndim(values[sample]) != 1:
                raise ModelError(f"{sample} is a sample: pass it as a list, {sample}=[...].")
            length = len(values[sample])
            if size.is_Symbol:
                values.setdefault(size, float(length))
            expected = values[size] if size.is_Symbol else size.xreplace(values)
            if np.ndim(expected) or float(expected) != length:
                shown = np.array2string(
                    np.asarray(expected, dtype=float), formatter={"all": "{:g}".format}
                )
                raise ModelError(f"{sample} has {length} values, but its size {size} is {shown}.")

    def _require(self, values: Mapping[Symbol, Array], given: Mapping[str, Any]) -> None:
        missing = [symbol.name for symbol in self.needed if symbol not in values]
        if not missing:
            return
        spelt = [f"{name}_" if keyword.iskeyword(name) else name for name in missing]
        message = f"No value was given for {', '.join(missing)}. Pass {'=..., '.join(spelt)}=...."
        for unused in sorted(given.keys() - self._taken):
            if offer := did_you_mean(unused, spelt):
                raise ModelError(f"{message} The keyword {unused} is not used.{offer}")
        raise ModelError(message)

    def _check(self, values: Mapping[Symbol, Array]) -> None:
        present = tuple(values)
        check = self._checks.get(present)
        varying = [x for s, x in values.items() if s not in self.samples]
        if check is None:
            conditions = tuple(c for c in self.conditions if c.free_symbols <= {*present})
            samples = tuple(s for s in present if s in self.samples)
            others = tuple(s for s in present if s not in self.samples)
            compiled = program(conditions, "truth", samples, others)
            check = Evaluator(compiled, [values[s] for s in samples])
            if not samples:
                self._checks[present] = check
        for condition, holds in zip(check.program.stated, check.holds(*varying), strict=True):
            if holds is not True and not np.all(holds):
                raise ModelError(self._violation(condition, holds, values))

    def _violation(self, condition: Basic, holds: Array, values: Mapping[Symbol, Array]) -> str:
        first = np.argmin(holds)
        found = ", ".join(
            f"{symbol} = {np.broadcast_to(values[symbol], np.shape(holds)).flat[first]:.15g}"
            for symbol in in_order(condition.free_symbols - self.samples.keys())
        )
        return f"The values must satisfy {self.describe(condition)}{found and f', but {found}'}."


def generator_and_shape(
    random_state: Any, size: Any, least: tuple[int, ...] = ()
) -> tuple[np.random.Generator, tuple[int, ...]]:
    """What the arguments of `rvs` ask for. The parameters have the shape `least`."""
    try:
        shape = least if size is None else np.broadcast_to(np.empty(least), size).shape
        return np.random.default_rng(random_state), shape
    except (TypeError, ValueError) as error:
        raise ModelError(f"rvs cannot use this size or random_state: {error}.") from None


def require_broadcast(arrays: Mapping[Any, Array]) -> None:
    try:
        np.broadcast_shapes(*map(np.shape, arrays.values()))
    except ValueError:
        shapes = ", ".join(f"{name} has {np.shape(array)}" for name, array in arrays.items())
        raise ModelError(f"The shapes of the arrays do not broadcast: {shapes}.") from None
