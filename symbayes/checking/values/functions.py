"""The named functions of plain algebra, for arrays."""

from collections.abc import Callable

import numpy as np
from scipy import special

from symbayes.checking.values import scaled
from symbayes.checking.values.scaled import Array, Scaled

_PLAIN: dict[tuple[str, int], Callable[..., Array]] = {
    **{
        (name, 1): getattr(np, name)
        for name in ["sin", "cos", "tan", "sinh", "cosh", "tanh", "arctan", "floor"]
    },
    ("arcsin", 1): np.arcsin,
    ("arccos", 1): np.arccos,
    ("logit", 1): special.logit,
    ("expit", 1): special.expit,
    ("digamma", 1): special.digamma,
    ("trigamma", 1): lambda x: special.polygamma(1, x),
    ("NormalQuantile", 1): special.ndtri,
    ("BetaCdf", 3): lambda x, a, b: special.betainc(a, b, x),
    ("BetaSf", 3): lambda x, a, b: special.betaincc(a, b, x),
    ("BetaQuantile", 3): lambda q, a, b: special.betaincinv(a, b, q),
    ("GammaCdf", 2): lambda x, a: special.gammainc(a, x),
    ("GammaSf", 2): lambda x, a: special.gammaincc(a, x),
    ("GammaQuantile", 2): lambda q, a: special.gammaincinv(a, q),
}
_LARGE: dict[tuple[str, int], Callable[..., Scaled]] = {
    ("exp", 1): lambda x: Scaled(1.0, x),
    ("Gamma", 1): scaled.gamma,
    ("factorial", 1): scaled.factorial,
    ("binomial", 2): scaled.binomial,
    ("B", 2): lambda a, b: Scaled(np.where((a > 0) & (b > 0), 1.0, np.nan), special.betaln(a, b)),
    ("Phi", 1): lambda x: Scaled(1.0, special.log_ndtr(x)),
    ("besseli", 2): lambda order, x: Scaled(special.ive(order, x), np.abs(x)),
}
FUNCTIONS = {*_PLAIN, *_LARGE, ("log", 1), ("sqrt", 1), ("abs", 1)}
"""By name and number of arguments."""


def applied(name: str, arguments: list[Array]) -> Scaled:
    key = name, len(arguments)
    return _LARGE[key](*arguments) if key in _LARGE else Scaled(_PLAIN[key](*arguments))
