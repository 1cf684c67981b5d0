"""Rewrites what would cancel: probabilities near 1, sums of squares and Gamma functions."""

from collections import Counter
from collections.abc import Callable
from functools import partial

import sympy
from sympy import Add, Basic, Expr, Lt, Mul, Piecewise, S

from symbayes import special
from symbayes.special import SampleSum, StudentCdf, substitute
from symbayes.special.tails import OPPOSITES, Tail

MOST_GAMMAS = 200
_OPPOSITES = OPPOSITES | {sympy.erf: sympy.erfc}
_FROM_ABOVE: dict[type, Callable[..., Expr]] = {
    special.NormalQuantile: lambda t: -special.NormalQuantile(t),
    special.StudentQuantile: lambda t, df: -special.StudentQuantile(t, df),
    special.GammaQuantile: special.GammaUpperQuantile,
    special.BetaQuantile: lambda t, a, b: 1 - special.BetaQuantile(t, b, a),
}


def without_complements(expression: Basic) -> Basic:
    pairs = (e for e in expression.atoms(Add) if len(e.args) == 2)
    found = {e: _REWRITINGS.get(e.args[0], _window)(e) for e in pairs}
    found |= {e: _from_above(e) for e in expression.atoms(*_FROM_ABOVE)}
    found |= {e: _odds(e) for e in expression.atoms(Mul) if e.has(special.BetaQuantile)}
    found |= {e: _gammas_of(e) for e in expression.atoms(special.SampleProduct)}
    found = {e: better for e, better in found.items() if better is not None}
    return substitute(expression, found) if found else expression


def centred(expression: Basic) -> Basic:
    """`sum(y^2) - sum(y)^2/n` as a sum of squares about the mean, which may be large."""
    found = {}
    for e in expression.atoms(Add):
        for term, squares in ((x, s) for x in e.args for s in x.atoms(SampleSum)):
            base, power = squares.body.as_base_exp()
            total = SampleSum(base, squares.index, squares.size)
            scale, mean = term / squares, total / squares.size
            if power == 2 and (other := -scale * total * mean) in e.args and not scale.has(squares):
                about = SampleSum((base - mean) ** 2, squares.index, squares.size)
                found[e] = e - term - other + scale * about
    return substitute(expression, found) if found else expression


def _gammas_of(product: special.SampleProduct) -> Expr | None:
    """Gamma functions of a few distinct counts, written out to cancel with those beside them."""
    body, columns = product.body, list(product.body.atoms(special.Column))
    is_known = not any(s == product.index or special.split_item(s)[1] for s in body.free_symbols)
    if not (isinstance(body, special.Gamma) and columns and is_known):
        return None
    rows = Counter(zip(*(column.values for column in columns), strict=True))
    if len(rows) > MOST_GAMMAS:
        return None
    each = (substitute(body, dict(zip(columns, map(S, row), strict=True))) for row in rows)
    return Mul(*map(sympy.Pow, each, rows.values()))


def _from_above(e: Expr) -> Expr | None:
    """The quantile at 1 - t, where t holds a tail and so may be tiny."""
    level, *shapes = e.args
    is_near_one = level.is_Add and level.args[0] is S.One and level.has(Tail)
    return _FROM_ABOVE[type(e)](1 - level, *shapes) if is_near_one else None


def _odds(e: Mul) -> Expr | None:
    """A Beta quantile over one minus itself needs only the smaller of the two."""
    for top in (factor for factor in e.args if isinstance(factor, special.BetaQuantile)):
        level, a, b = top.args
        bottom = special.BetaQuantile(1 - level, b, a)
        if 1 / bottom in e.args and not level.has(Tail):
            is_low = Lt(level, special.BetaCdf(S.Half, a, b, evaluate=False), evaluate=False)
            either = partial(_either, is_low)
            small = special.BetaQuantile(*map(either, top.args, bottom.args), evaluate=False)
            return e / top * bottom * either(small / (1 - small), (1 - small) / small)
    return None


def _either(condition: Basic, chosen: Expr, other: Expr) -> Expr:
    return Piecewise((chosen, condition), (other, True), evaluate=False)


def _window(e: Add) -> Expr | None:
    """The difference of two tails is also that of their opposites."""
    (scale, first), (other, second) = sorted(
        (term.as_coeff_Mul() for term in e.args), key=lambda x: -x[0]
    )
    if type(first) is not type(second) or type(first) not in OPPOSITES or scale != -other:
        return None
    if not second.free_symbols:  # the side was chosen when the formula was made
        return None
    opposite = OPPOSITES[type(first)]
    flipped = scale * (opposite(*second.args) - opposite(*first.args))
    return _either(Lt(second, S.Half, evaluate=False), e, flipped)


def _complement(e: Add) -> Expr | None:
    if not e.args[1].is_Mul:
        return None
    minus, *factors = e.args[1].args
    if minus is not S.NegativeOne:
        return None
    if len(factors) == 1 and type(factors[0]) in _OPPOSITES:
        return _OPPOSITES[type(factors[0])](*factors[0].args)
    for factor in factors:  # 1 - a/(a + b) is b/(a + b), or 1/(1 + a/b) for a logarithm's sake
        if factor.is_Pow and factor.exp is S.NegativeOne and factor.base.is_Add:
            share = Mul(*(other for other in factors if other is not factor))
            if share in factor.base.args:
                rest = factor.base - share
                return rest * factor if rest.free_symbols else 1 / (1 + share / rest)
    return None


def _arc(e: Add) -> Expr | None:
    """1/2 + atan(t)/pi is the tail of a Cauchy law."""
    sign, arc = (e.args[1] * S.Pi).as_coeff_Mul()
    is_tail = isinstance(arc, sympy.atan) and abs(sign) == 1
    return StudentCdf(sign * arc.args[0], 1, evaluate=False) if is_tail else None


def _from_centre(e: Add) -> Expr | None:
    """A Normal tail less 1/2 is half the error function."""
    multiple, tail = e.args[1].as_coeff_Mul()
    if not isinstance(tail, special.NormalCdf) or multiple != -2 * e.args[0]:
        return None
    return -e.args[0] * sympy.erf(tail.args[0] / sympy.sqrt(2), evaluate=False)


_REWRITINGS = {S.One: _complement, S.Half: _arc, -S.One: _from_centre, -S.Half: _from_centre}
"""By the first of two terms."""
