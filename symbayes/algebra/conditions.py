"""Conditions on symbols: cheap to build, and turned into SymPy's relations only for an answer."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import sympy
from sympy import Expr, S, Symbol

from symbayes.special import substitute

_RELATIONS = {"<": sympy.Lt, "<=": sympy.Le, "=": sympy.Eq, "!=": sympy.Ne}


class Condition(NamedTuple):
    """`left sign right`, where the sign is `<`, `<=`, `=`, `!=` or `whole`.

    Among the factors of a density, `x = v` is a point mass in x, and `x whole` makes x discrete.
    """

    left: Expr
    sign: str
    right: Expr = S.Zero

    @property
    def margin(self) -> Expr:
        """What an inequality asserts to be positive."""
        return self.right if self.left is S.Zero else self.right - self.left

    @property
    def free_symbols(self) -> set[Symbol]:
        return self.left.free_symbols | self.right.free_symbols

    def map(self, change: Callable[[Expr], Expr]) -> "Condition":
        return Condition(change(self.left), self.sign, change(self.right))

    def substitute(self, values: Mapping[Expr, Expr]) -> "Condition":
        return Condition(substitute(self.left, values), self.sign, substitute(self.right, values))

    def boolean(self) -> Any:
        if self.sign == "whole":
            return sympy.Eq(sympy.Mod(self.left, S.One, evaluate=False), S.Zero, evaluate=False)
        if self.sign in ("<", "<=") and self.left.is_number:
            turned = sympy.Gt if self.sign == "<" else sympy.Ge
            return turned(self.right, self.left, evaluate=False)
        return _RELATIONS[self.sign](self.left, self.right, evaluate=False)

    def isolated(self) -> "Condition":
        """`0 < alpha - 1` as a reader would have it: `1 < alpha`."""
        if self.sign not in ("<", "<="):
            return self
        constant, rest = self.margin.as_coeff_Add()
        scale, rest = rest.primitive() if rest.is_Add else rest.as_coeff_Mul()
        if constant > 0 and rest.is_Add and any(t.as_coeff_Mul()[0] < 0 for t in rest.args):
            scale, rest = -scale, -rest
        if not rest.free_symbols:
            return self
        if scale.is_negative:
            return Condition(rest, self.sign, -constant / scale)
        return Condition(-constant / scale, self.sign, rest)


def all_of(conditions: Iterable[Condition]) -> Any:
    """The conjunction, as a SymPy boolean."""
    return _conjunction(frozenset(conditions))


@lru_cache(maxsize=1024)
def _conjunction(conditions: frozenset[Condition]) -> Any:
    """SymPy sorts the parts twice each time, and the same support is asked for again and again."""
    parts = [condition.boolean() for condition in conditions]
    return parts[0] if len(parts) == 1 else sympy.And(*parts)


def conditions_in(boolean: Any) -> list[Condition] | None:
    """The conditions whose conjunction a SymPy boolean is; None if it is no conjunction."""
    if boolean is S.true:
        return []
    if boolean is S.false:
        return [NEVER]
    conditions = []
    for part in boolean.args if isinstance(boolean, sympy.And) else (boolean,):
        if not part.is_Relational:
            return None
        if part.rel_op in (">", ">="):
            conditions.append(Condition(part.rhs, part.rel_op.replace(">", "<"), part.lhs))
        elif isinstance(part.lhs, sympy.Mod) and part.rel_op == "==" and part.lhs.args[1] == 1:
            conditions.append(Condition(part.lhs.args[0], "whole"))
        else:
            conditions.append(Condition(part.lhs, part.rel_op.replace("==", "="), part.rhs))
    return conditions


def cases(*rows: tuple[Any, Any]) -> Expr:
    """A Piecewise, without SymPy's slow rewriting of its conditions."""
    if rows[0][1] is S.true:
        return rows[0][0]
    return sympy.Piecewise(*rows, evaluate=False)


NEVER = Condition(S.One, "<", S.Zero)
