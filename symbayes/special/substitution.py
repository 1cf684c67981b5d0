"""Puts values into a formula."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import sympy
from sympy import And, Basic, Expr, Mul, Or, Piecewise, Pow, S

from symbayes.special.exact import Beta, Choose, Factorial, Gamma, Polygamma
from symbayes.special.integrals import Accumulation
from symbayes.special.powers import Power, exponential, extreme, logarithm, power, product

_BUILDERS: dict[type, Any] = {
    Mul: product,
    Pow: power,
    sympy.Max: partial(extreme, sympy.Max),
    sympy.Min: partial(extreme, sympy.Min),
    Power: power,
    sympy.exp: exponential,
    sympy.log: logarithm,
    sympy.gamma: Gamma,
    sympy.factorial: Factorial,
    sympy.binomial: Choose,
    sympy.beta: Beta,
    sympy.polygamma: Polygamma,
}


def substitute(expression: Any, values: Mapping[Basic, Basic]) -> Any:
    """Like `xreplace`, but it builds no huge number, and no branch that is not taken."""
    if expression in values:
        return values[expression]
    if not expression.args:
        return expression
    kind = type(expression)
    if kind is Piecewise:
        return _substitute_branches(expression, values)
    if kind is And or kind is Or:
        return _substitute_connective(expression, values)
    if isinstance(expression, Accumulation):
        return _substitute_free(expression, values)
    arguments = [substitute(argument, values) for argument in expression.args]
    if all(new is old for new, old in zip(arguments, expression.args, strict=True)):
        return expression
    return _BUILDERS.get(kind, expression.func)(*arguments)


def _substitute_branches(expression: Piecewise, values: Mapping[Basic, Basic]) -> Expr:
    branches = []
    for value, condition in expression.args:
        condition = substitute(condition, values)
        if condition is not S.false:
            branches.append((substitute(value, values), condition))
        if condition is S.true:
            break
    if not branches:
        return S.NaN
    return branches[0][0] if branches[0][1] is S.true else Piecewise(*branches, evaluate=False)


def _substitute_connective(expression: And | Or, values: Mapping[Basic, Basic]) -> Any:
    """One part may settle the whole, although another compares something that is undefined."""
    parts, undefined = [], None
    for part in expression.args:
        try:
            parts.append(substitute(part, values))
        except TypeError as error:
            undefined = error
    result = expression.func(*parts)
    if undefined and result is not expression.zero:
        raise undefined
    return result


def _substitute_free(expression: Accumulation, values: Mapping[Basic, Basic]) -> Expr:
    free = expression.free_symbols
    if any(old in free and expression.variable in new.free_symbols for old, new in values.items()):
        expression = expression.renamed()
    body, variable, low, high = expression.args
    inside = {old: new for old, new in values.items() if variable not in old.free_symbols}
    ends = substitute(low, values), substitute(high, values)
    return expression.func(substitute(body, inside), variable, *ends)
