"""The formulas of a law, and the programs that are compiled from them."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import sympy
from sympy import Expr, Piecewise, S, Symbol

from symbayes.numeric.keywords import Keywords
from symbayes.numeric.program import Program
from symbayes.special import Integral, substitute


class Formulas(NamedTuple):
    variable: Symbol
    density: Expr
    """Normalised, and valid inside the support. With atoms, it totals what they leave."""
    low: Expr
    high: Expr
    discrete: bool
    """Whether the density is on the whole numbers."""
    cdf: Expr | None = None
    sf: Expr | None = None
    quantile: Expr | None = None
    """Here the variable stands for the probability. A law with atoms uses none of these three."""
    atoms: tuple[tuple[Expr, Expr], ...] = ()
    """Points, each with its probability."""
    breaks: tuple[Expr, ...] = ()
    """Kinks, jumps and hints of peaks."""
    typical: tuple[Expr, ...] = ()
    """Two values in the body of a law whose tails are double integrals."""
    sampler: Callable[..., Any] | None = None
    """Called with a generator, a size and the values of `sampler_arguments`."""
    sampler_arguments: tuple[Expr, ...] = ()
    conditions: tuple[Any, ...] = ()


class Compiled:
    """What the laws of the same formulas share."""

    def __init__(self, formulas: Formulas) -> None:
        self.formulas = f = formulas
        parts = [f.density, f.low, f.high, f.cdf, f.sf, f.quantile, *f.breaks, *f.sampler_arguments]
        parts += [part for atom in f.atoms for part in atom]
        expressions = (part for part in parts if part is not None)
        self.keywords = Keywords(expressions, f.conditions, without=f.variable)
        self.is_costly = any(f.variable in part.free_symbols for part in f.density.atoms(Integral))
        """Whether each value of the density is an integral."""
        self.general: Any = None
        """The methods of a law that has no symbols, with their tables."""
        self._programs: dict[tuple[str, tuple[Symbol, ...]], Program | None] = {}

    def program(self, name: str, arrays: tuple[Symbol, ...]) -> Program | None:
        """The function of the variable and of the parameters that are arrays, if there is one."""
        if (name, arrays) not in self._programs:
            expression = self._expression(name.removeprefix("log"))
            if expression is not None and name.startswith("log"):
                expression = sympy.log(expression, evaluate=False)
            fixed = tuple(symbol for symbol in self.keywords.needed if symbol not in arrays)
            varying = (self.formulas.variable, *arrays)
            self._programs[name, arrays] = (
                None if expression is None else Program((expression,), "value", fixed, varying)
            )
        return self._programs[name, arrays]

    def _expression(self, name: str) -> Expr | None:
        """The formula, extended to the whole line."""
        f, x = self.formulas, self.formulas.variable
        above = (sympy.Gt if f.low.is_infinite else sympy.Ge)(x, f.low, evaluate=False)
        below = (sympy.Lt if f.high.is_infinite else sympy.Le)(x, f.high, evaluate=False)
        if name == "pdf":
            whole = sympy.Eq(sympy.floor(x), x, evaluate=False) if f.discrete else S.true
            return _branches((f.density, above & below & whole), (S.Zero, S.true))
        formula = {"cdf": f.cdf, "sf": f.sf, "ppf": f.quantile}[name]
        if formula is None or f.atoms:
            return None
        if name == "ppf":
            unreached = () if formula.is_Add else (0, 1)
            for keep, end in ((sympy.Max, f.low), (sympy.Min, f.high)):
                if not (end.is_infinite or end in unreached):  # rounding could pass it
                    formula = keep(formula, end, evaluate=False)
            ends = [(f.low, sympy.Eq(x, 0)), (f.high, sympy.Eq(x, 1))]
            return _branches((formula, (x > 0) & (x < 1)), *ends, (S.NaN, S.true))
        if f.discrete:
            formula = substitute(formula, {x: sympy.floor(x)})
        else:
            above = sympy.Gt(x, f.low, evaluate=False)
        first, last = (S.Zero, S.One) if name == "cdf" else (S.One, S.Zero)
        below = sympy.Lt(x, f.high, evaluate=False)
        return _branches((formula, above & below), (first, below), (last, S.true))


def _branches(*pairs: tuple[Expr, Any]) -> Expr:
    return Piecewise(*pairs, evaluate=False)


compiled = lru_cache(maxsize=256)(Compiled)
