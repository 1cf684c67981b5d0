"""How each named function is computed, and how it passes on the errors of its arguments.

A function that is not listed here is left to the precise tier.
"""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import sympy
from sympy import Basic, Expr, sqrt

from symbayes import special
from symbayes.errors import UndecidedError
from symbayes.numeric.code import Code, Error, Linear, Logged

ONE = Linear("1.0")
# Large enough to survive rounding, and small enough to measure a slope.
NUDGE = 2**20


def _call(name: str, *arguments: Linear) -> str:
    return f"{name}({', '.join(argument.value for argument in arguments)})"


def _in_double(code: Code, error: Error) -> str:
    return code.let(f"DOUBLE * {error}")


def _smooth(name: str, code: Code, *arguments: Linear, double: bool = False) -> Linear:
    """A function whose sensitivity to its last argument is measured by nudging that."""
    *others, x = arguments
    value = code.let(_call(name, *arguments))
    rounded = x._replace(relative=code.total(x.relative, _in_double(code, 1))) if double else x
    error = code.absolute_error(rounded)
    if error:
        nudged = Linear(code.let(f"{x.value} + {NUDGE} * EPS * {error}"))
        error = code.let(f"mag({_call(name, *others, nudged)} - {value}) / ({NUDGE} * EPS)")
    return Linear(value, _in_double(code, 20) if double else 2, error)


def _erf(code: Code, x: Linear) -> Linear:
    """It magnifies no relative error, and its slope is below 2."""
    relative = code.total(x.relative, _in_double(code, 21))
    absolute = code.total(x.absolute, x.absolute, _in_double(code, 1e-307))
    return Linear(code.let(_call("erf", x)), relative, absolute)


def _stepped(name: str, code: Code, *arguments: Linear) -> Linear:
    return Linear(code.let(_call(name, *arguments)))


def _abs(code: Code, x: Linear) -> Linear:
    return x._replace(value=code.let(_call("abs", x)))


def _extreme(name: str, code: Code, *arguments: Linear) -> Linear:
    def pair(a: Linear, b: Linear) -> Linear:
        errors = code.total(a.relative, b.relative), code.total(a.absolute, b.absolute)
        return Linear(code.let(_call(name, a, b)), *errors)

    return reduce(pair, arguments)


def gamma(code: Code, x: Linear) -> Logged:
    value = code.let(_call("log_gamma", x))
    size = code.total(code.magnitude(value), code.magnitude(x.value), 3)
    return Logged(value, code.let(f"{code.total(code.relative_error(x), 1.5)} * {size}"))


def gamma_ratio(code: Code, a: Linear, b: Linear, gap: Linear) -> Logged:
    """Gamma(a)/Gamma(b), where a = b + gap. Little cancels, however large a and b are."""
    value, size = code.parts(_call("log_gamma_ratio", a, b, gap), 2)
    relative = code.total(code.relative_error(a), code.relative_error(b), 1.5)
    from_gap = code.absolute_error(gap)
    return Logged(
        value, code.total(code.scaled(relative, size), from_gap and code.let(f"50 * {from_gap}"))
    )


def _bessel_i(code: Code, order: Linear, x: Linear) -> Logged:
    scaled = code.let(_call("scaled_bessel_i", order, x))
    size = _abs(code, x)
    growth = Logged(size.value, code.absolute_error(code.add(size, _abs(code, order))))
    logarithm = code.log(Linear(scaled, _in_double(code, 100), _in_double(code, 1e-300)))
    return code.log_product([(logarithm, False), (growth, False)])


def _tail_error(name: str, code: Code, depth: str, x: Linear, *shapes: Linear) -> Error:
    """The relative error of a tail of exp(-depth)."""
    size, point = "0.0", code.relative_error(x)
    if name.startswith("beta"):
        size = code.let(_call("beta_size", *shapes))
        error = code.absolute_error(x)
        point = code.total(point, error and code.let(f"{error} / low(1 - {x.value})"))
        if name == "beta_sf":
            point = code.total(point, code.let(_call("mirror_error", x, *shapes)))
    elif name.startswith("gamma"):
        size = code.magnitude(shapes[0].value)
    else:  # the point is a location: near 0, its absolute error is what counts
        point = code.total(x.relative, x.absolute and code.let(f"{x.absolute} / unit({x.value})"))
        point = code.total(point, point)
    inputs = code.total(2, point, *map(code.relative_error, shapes))
    return _in_double(code, code.let(f"{inputs} * steepness({size}, {depth})"))


def _tail(name: str, code: Code, *arguments: Linear) -> Linear:
    value = code.let(_call(name, *arguments))
    error = _tail_error(name, code, code.let(f"depth({value})"), *arguments)
    return Linear(value, error, _in_double(code, 1e-307))


def _logged_tail(name: str, code: Code, *arguments: Linear) -> Logged:
    value, further = code.parts(_call(f"log_{name}", *arguments), 2)
    error = _tail_error(name, code, code.magnitude(value), *arguments)
    return Logged(value, code.total(error, _in_double(code, further)))


def _quantile(name: str, code: Code, q: Linear, *shapes: Linear) -> Linear:
    value = code.let(_call(name, q, *shapes))
    error = code.absolute_error(q)
    point = error and code.let(f"{error} / low({q.value} * (1 - {q.value}))")
    inputs = code.total(*map(code.relative_error, shapes))
    if name.startswith(("normal", "student")):
        spread = _in_double(code, code.total(point, inputs, 6))
        spread = code.let(f"100 * {spread}") if shapes else spread
        return Linear(value, spread, error and _in_double(code, code.let(f"4 * {error}")))
    # SciPy gives the smallest float for a quantile that underflows.
    relative, absolute = code.let(f"1000 * {code.total(inputs, 10)}"), _in_double(code, 1e-291)
    slopes = [point and code.let(f"2 * {point} * (1 + 1 / low({a.value}))") for a in shapes]
    return Linear(value, _in_double(code, code.total(relative, *slopes)), absolute)


def as_relations(condition: Basic) -> Basic:
    """A condition in terms of And, Or, Not and relations."""
    if isinstance(condition, sympy.Contains) and hasattr(condition.args[1], "as_relational"):
        return condition.args[1].as_relational(condition.args[0])
    if isinstance(condition, sympy.logic.boolalg.BooleanFunction):
        return condition.to_nnf()
    raise UndecidedError(f"The condition {condition} cannot be evaluated.")


_TAILS = {
    special.BetaCdf: "beta_cdf",
    special.BetaSf: "beta_sf",
    special.GammaCdf: "gamma_cdf",
    special.GammaSf: "gamma_sf",
    special.NormalCdf: "normal_cdf",
    special.StudentCdf: "student_cdf",
}
_QUANTILES = {
    special.BetaQuantile: "beta_quantile",
    special.GammaQuantile: "gamma_quantile",
    special.GammaUpperQuantile: "gamma_upper_quantile",
    special.NormalQuantile: "normal_quantile",
    special.StudentQuantile: "student_quantile",
}
_SMOOTH = ["sin", "cos", "tan", "asin", "acos", "atan", "tanh", "asinh"]
_STEPPED = {sympy.floor: "floor", sympy.ceiling: "ceil", sympy.sign: "sign", sympy.Mod: "mod"}

LINEAR: dict[Any, Callable[..., Linear]] = {
    **{getattr(sympy, name): partial(_smooth, name) for name in _SMOOTH},
    **{function: partial(_stepped, name) for function, name in _STEPPED.items()},
    **{function: partial(_tail, name) for function, name in _TAILS.items()},
    **{function: partial(_quantile, name) for function, name in _QUANTILES.items()},
    **dict.fromkeys(
        [special.Polygamma, sympy.polygamma], partial(_smooth, "polygamma", double=True)
    ),
    sympy.erf: _erf,
    sympy.cot: lambda code, x: code.divide(ONE, _smooth("tan", code, x)),
    sympy.loggamma: lambda code, x: Linear(gamma(code, x).value, 0, gamma(code, x).error),
    sympy.Abs: _abs,
    sympy.Max: partial(_extreme, "maximum"),
    sympy.Min: partial(_extreme, "minimum"),
}

LOGGED: dict[Any, Callable[..., Logged]] = {
    **{function: partial(_logged_tail, name) for function, name in _TAILS.items()},
    **dict.fromkeys([special.BesselI, sympy.besseli], _bessel_i),
}

GAMMAS: dict[Any, Callable[..., tuple[list[Expr], list[Expr]]]] = {
    **dict.fromkeys([special.Gamma, sympy.gamma], lambda x: ([x], [])),
    **dict.fromkeys([special.Factorial, sympy.factorial], lambda n: ([n + 1], [])),
    **dict.fromkeys([special.Beta, sympy.beta], lambda a, b: ([a, b], [a + b])),
    **dict.fromkeys([special.Choose, sympy.binomial], lambda n, k: ([n + 1], [k + 1, n - k + 1])),
}
"""The arguments of the Gamma functions above the line, and of those below it."""

REWRITTEN: dict[Any, Callable[..., Expr]] = {
    sympy.erfc: lambda x: 2 * special.NormalCdf(-sqrt(2) * x),
    sympy.cosh: lambda x: (sympy.exp(x) + sympy.exp(-x)) / 2,
    sympy.sinh: lambda x: (sympy.exp(x) - sympy.exp(-x)) / 2,
    sympy.sech: lambda x: 1 / sympy.cosh(x),
    sympy.lowergamma: lambda a, x: special.Gamma(a) * special.GammaCdf(x, a),
    sympy.uppergamma: lambda a, x: special.Gamma(a) * special.GammaSf(x, a),
}
