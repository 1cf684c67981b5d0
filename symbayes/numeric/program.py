"""Compiled expressions, ready to run on any backend."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any, Literal

import numpy as np
import sympy
from sympy import Basic, Expr, Piecewise, Symbol

from symbayes.numeric.backends import DOUBLE, GIVES_UP, LONG, SCALAR, Backend
from symbayes.numeric.code import Code, Error
from symbayes.numeric.compiler import Compiler
from symbayes.numeric.complements import centred, without_complements
from symbayes.numeric.functions import LINEAR
from symbayes.special.tails import Quantile

Form = Literal["value", "linear", "logged", "truth"]
"""What a program returns for each expression:

value   the value and its relative error; for a logarithm, relative to at least 1
linear  the value and its absolute error
logged  the logarithm of the magnitude, its absolute error, and the sign
truth   whether a condition holds
"""


def in_order(symbols: Iterable[Symbol]) -> tuple[Symbol, ...]:
    return tuple(sorted(symbols, key=lambda symbol: symbol.name))


class Program:
    def __init__(
        self,
        expressions: tuple[Basic, ...],
        form: Form,
        fixed: tuple[Symbol, ...],
        varying: tuple[Symbol, ...],
    ) -> None:
        self.stated, expressions = expressions, tuple(map(centred, expressions))
        if form != "truth":
            expressions = tuple(map(without_complements, expressions))
        self.expressions, self.form = expressions, form
        self.fixed, self.varying = fixed, varying
        code = Code()
        names = {symbol: code.fresh(symbol in varying) for symbol in fixed + varying}
        code.inputs.update(names.values())
        compiler = Compiler(code, names)
        results = [result for e in expressions for result in _results(compiler, e, form)]
        source = code.source([names[s] for s in fixed], [names[s] for s in varying], results)
        self.length = source.count("(")
        self._code = compile(source, "<symbayes>", "exec")
        self._constants = list(code.constants.values())
        self._loaded: dict[Backend, tuple[dict[str, Any], list[Any]]] = {}

    def _load(self, backend: Backend) -> tuple[dict[str, Any], list[Any]]:
        if backend not in self._loaded:
            names = dict(backend.names)
            exec(self._code, names)
            self._loaded[backend] = names, [_convert(c, backend) for c in self._constants]
        return self._loaded[backend]

    def _prepare(self, backend: Backend, values: Sequence[Any]) -> tuple[Any, ...]:
        names, constants = self._load(backend)
        if backend is SCALAR:
            return names["prepare"](*constants, *values)
        with np.errstate(all="ignore"):
            return names["prepare"](*constants, *map(backend.number, values))

    def bind(self, backend: Backend, values: Sequence[Any]) -> Callable[..., tuple[Any, ...]]:
        """The function of the varying symbols, for these values of the fixed ones."""
        if backend is LONG:
            prepared = self._prepare(LONG, values)
        else:
            try:
                prepared = self._prepare(SCALAR, values)
            except GIVES_UP:
                prepared = tuple(_plain(part) for part in self._prepare(DOUBLE, values))
            if backend is not SCALAR:
                prepared = tuple(np.float64(p) if type(p) is float else p for p in prepared)
        return self._load(backend)[0]["close"](*prepared)


program = lru_cache(maxsize=512)(Program)


def _plain(part: Any) -> Any:
    return part.item() if isinstance(part, np.ndarray | np.generic) and part.ndim == 0 else part


def _convert(constant: Any, backend: Backend) -> Any:
    if not isinstance(constant, Expr):
        return constant
    if constant.is_Number and (backend is not LONG or not constant.is_finite):
        return backend.number(float(constant))
    return backend.number(str(constant.evalf(25)))


def _results(compiler: Compiler, e: Basic, form: Form) -> list[str]:
    if form == "truth":
        return [compiler.truth(e)]
    if form == "logged":
        value, error, sign = compiler.logged(e)
        return [value, f"EPS * {error}", sign or "1.0"]
    if form == "linear":
        x = compiler.linear(e)
        return [x.value, f"EPS * {compiler.code.absolute_error(x)}"]
    value, doubt = _value(compiler, e)
    return [value, f"EPS * {doubt}"]


def _value(compiler: Compiler, e: Expr) -> tuple[str, Error]:
    code = compiler.code
    if isinstance(e, Piecewise):
        values, doubts = zip(*(_value(compiler, value) for value, _ in e.args), strict=True)
        return compiler.choose(e, values), compiler.choose(e, doubts)
    if e.is_Number and not e.is_finite:
        return code.let(repr(float(e))), 0
    if isinstance(e, sympy.log):
        value, error, _ = compiler.logged_positive(e.args[0])
        return value, code.let(f"{error} / unit({value})")
    if compiler.is_wild(e) and type(e) not in LINEAR:
        logged = compiler.logged(e)
        return code.exp(logged).value, code.let(f"visible({logged.value}, {logged.error})")
    x = compiler.linear(e)
    # An error that is itself near the smallest float does not count, and an overflow always does.
    floor = "1e-305"
    while isinstance(e, sympy.Max | sympy.Min) and e.has(Quantile):  # kept inside its support
        e = next(part for part in e.args if part.has(Quantile))
    if e.is_Add and e.has(Quantile):  # nearer to 0, the rounding of its level already shows
        location = compiler.linear(sympy.Add(*(term for term in e.args if not term.has(Quantile))))
        floor = code.let(f"1e-3 * low({location.value}) + 1e-305")
    absolute = x.absolute and code.let(f"{x.absolute} / (low({x.value}) + {floor})")
    return x.value, code.total(x.relative, absolute, code.let(f"0 * {code.magnitude(x.value)}"))
