"""Hands a law to the numeric layer as formulas, which is all that layer knows of it."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from sympy import Add, Dummy, Expr, Float, S, Symbol

from symbayes.algebra.kernel import Kernel
from symbayes.algebra.product import Product
from symbayes.errors import ModelError
from symbayes.families import Family
from symbayes.laws.integration import numeric_area, window_mass
from symbayes.laws.law import Law
from symbayes.laws.part import Part
from symbayes.laws.terms import MANY_COMPONENTS, Weighted, terms_of
from symbayes.special import Integral, NormalCdf, StudentCdf, substitute

if TYPE_CHECKING:
    from symbayes.numeric.law import Formulas, NumericLaw


LONGEST_SUM = 4
SMALLEST_WINDOW, SMALLEST_TAIL = 0.05, 1e-30
# One symbol for each name, so that equal laws have equal formulas and share their programs.
_variable = cache(Dummy)


class _Sampler(NamedTuple):
    """Draws a component by its weight, and then a value from it. A point mass has no family.

    Its arguments are the weight of each component, followed by its parameters or its point.
    """

    families: tuple[Family | None, ...]

    def __call__(self, generator: Any, size: tuple[int, ...], *arguments: Any) -> Any:
        import numpy as np

        rest = iter(arguments)
        rows = [
            [next(rest) for _ in range(1 + len(f.parameters) if f else 2)] for f in self.families
        ]
        if len(rows) == 1:
            return _draw(self.families[0], generator, size, rows[0][1:])
        weights = [row[0] for row in rows]
        left, draws = generator.random(size) * sum(weights), np.empty(size)
        for family, (weight, *values) in zip(self.families, rows, strict=True):
            is_chosen, left = np.asarray((left >= 0) & (left < weight)), left - weight
            chosen = [np.broadcast_to(value, size)[is_chosen] for value in values]
            draws[is_chosen] = _draw(family, generator, chosen[0].shape, chosen)
        return draws


def _draw(family: Family | None, generator: Any, size: tuple[int, ...], values: list[Any]) -> Any:
    if family is None:
        return values[0]
    assert family.sampler is not None
    return family.sampler(generator, size, *values)


def numbers_of(law: Law, purpose: str, *levels: Expr) -> "NumericLaw":
    """The numeric law, for a `purpose` that has no closed form."""
    from symbayes.numeric.law import NumericLaw

    found = formulas(law)
    parts = (found.density, found.low, found.high, *(x for atom in found.atoms for x in atom))
    parts += levels
    if symbols := set().union(*(part.free_symbols for part in parts)) - {found.variable}:
        names = ", ".join(sorted(symbol.name for symbol in symbols))
        raise ModelError(f"There is no closed form for {purpose} here. Give values to {names}.")
    return NumericLaw(found, {})


def formulas(
    law: Law, public: Callable[[Any], Any] = lambda x: x, conditions: tuple[Any, ...] = ()
) -> "Formulas":
    """`public` renames the symbols, and `conditions` are what they must satisfy."""
    from symbayes.numeric.law import Formulas

    x, (sizes, whole) = law.variable, law.shares
    weighted = list(zip(law.parts, sizes, strict=True))
    if len(weighted) >= MANY_COMPONENTS and whole.is_number and not whole.is_Number:
        whole = whole.evalf(25)
    atoms = tuple((p.support.low, size / whole) for p, size in weighted if p.support.is_point)
    spread = [(part, size) for part, size in weighted if not part.support.is_point]
    hull = Law(x, (part for part, _ in spread), law.facts).hull if spread else law.hull
    if len({part.support.discrete for part, _ in spread}) > 1:
        raise ModelError("A mixture of counts and continuous values has no numeric form.")
    terms = terms_of(spread, hull)
    density = _without_cancellation(law, Add(*(term.density for term in terms)) / whole)
    tails = [term.tails for term in terms if term.tails]
    cdf = sf = None
    typical: tuple[Expr, ...] = ()
    if len(tails) == len(terms) and not atoms:
        cdf, sf = (Add(*side) / whole for side in zip(*tails, strict=True))
    elif _is_a_double_integral(density, x) and not atoms and (averaged := _averaged_tails(law)):
        (cdf, sf), typical = averaged, _typical(law)
    breaks = dict.fromkeys(place for term in terms for place in term.breaks)
    found = Formulas(
        x,
        density,
        *hull.ends,
        discrete=hull.discrete and bool(spread),
        cdf=cdf,
        sf=sf,
        quantile=quantile_formula(law, x) if law.only and _keeps_most(law.only) else None,
        atoms=atoms,
        typical=typical,
        breaks=tuple(p for p in breaks if not p.has(S.Infinity, S.NegativeInfinity, S.NaN)),
        **_sampling([(part, size / whole) for part, size in weighted] if spread else []),
    )

    def renamed(value: Any) -> Any:
        if isinstance(value, Expr):
            return public(value.xreplace({x: _variable(x.name.replace("^2", "2"))}))
        return tuple(map(renamed, value)) if type(value) is tuple else value

    return Formulas(*map(renamed, found))._replace(conditions=conditions)


def _sampling(weighted: Weighted) -> dict[str, Any]:
    """The sampler and its arguments, if each part is a point or has a family that can draw."""
    families: list[Family | None] = []
    arguments: list[Expr] = []
    for part, weight in weighted:
        member = None if part.support.is_point else part.member
        if not (part.support.is_point or (member and member.family.sampler)):
            return {}
        families.append(member.family if member else None)
        arguments += [weight, *(member.parameters if member else [part.support.low])]
    return (
        {"sampler": _Sampler((*families,)), "sampler_arguments": (*arguments,)} if families else {}
    )


def _without_cancellation(law: Law, density: Expr) -> Expr:
    """An average in closed form may be a long sum of both signs. Its integral is then quicker."""
    source, x = law.source, law.variable
    sums = (part for part in density.atoms(Add) if len(part.args) > LONGEST_SUM and part.has(x))
    if not (source and source.conditional and law.only and not law.only.match):
        return density
    inner, outer = source.conditional.only, source.law.only
    if not (inner and outer) or outer.support.discrete or density.has(Integral):
        return density
    if not any(term.as_coeff_Mul()[0].is_negative for part in sums for term in part.args):
        return density
    facts = outer.normal.facts.plus(law.hull.interior(x))
    joint = Kernel.of(inner.normal.product().times(outer.normal.product()), outer.variable, facts)
    return numeric_area(joint).value.formula()


def _is_a_double_integral(density: Expr, x: Symbol) -> bool:
    integrals = (part for part in density.atoms(Integral) if x in part.free_symbols)
    return density.free_symbols == {x} and any(part.body.has(Integral) for part in integrals)


def _averaged_tails(law: Law) -> tuple[Expr, ...] | None:
    """The average of a family's tails over its parameters, where those leave its range alone."""
    if not (law.only and law.source and law.source.conditional):
        is_plain = law.only and _is_whole(law.only) and quantile_formula(law, S.Half) is not None
        return terms_of([(law.parts[0], S.One)], law.hull)[0].tails if is_plain else None
    inner, outer = law.source.conditional, law.source.law.only
    if not outer or outer.support.discrete or inner.hull != law.hull:
        return None
    prior, facts = outer.normal.product(), outer.normal.facts.plus(law.hull.interior(law.variable))
    products = (Product.of(tail, facts).times(prior) for tail in _averaged_tails(inner) or ())
    kernels = (Kernel.of(product, outer.variable, facts) for product in products)
    return tuple(numeric_area(kernel).value.formula() for kernel in kernels)


def _typical(law: Law) -> tuple[Expr, ...]:
    """The quartiles of the law that is averaged, at the medians of its parameters."""
    values: dict[Expr, Expr] = {}
    while law.source and law.source.conditional:
        outer, law = law.source.law, law.source.conditional
        outer = outer.map(lambda formula: substitute(formula, values), outer.facts)
        values[outer.variable] = Float(numbers_of(outer, "a median").ppf(0.5))
    quartiles = (quantile_formula(law, S(k) / 4) for k in (1, 3))
    return tuple(substitute(quartile, values).evalf() for quartile in quartiles)


def _is_whole(part: Part) -> bool:
    return part.match is not None and part.match.window is None


def _keeps_most(part: Part) -> bool:
    """In a window far out, the levels of a family's quantiles would cancel.

    They do not in one tail of a symmetric law, whose quantiles are taken from that side.
    """
    if part.match is None or part.match.window is None or part.match.family.cdf is None:
        return _is_whole(part)
    mass = window_mass(part.match, part.match.window)
    least = SMALLEST_TAIL if isinstance(mass, NormalCdf | StudentCdf) else SMALLEST_WINDOW
    return mass.is_number and bool(mass.evalf(3) > least)


def quantile_formula(law: Law, level: Expr) -> Expr | None:
    match = law.only and law.only.match
    if not match or match.family.quantile is None or match.family.cdf is None:
        return None
    level = 1 - level if match.change and not match.change.rises else level
    if (window := match.window) and window.high == match.support.high:
        level = 1 - (1 - level) * window_mass(match, window)  # from the side that may be tiny
    elif window:
        is_lowest = window.low == match.support.low
        start = S.Zero if is_lowest else match.family.cdf(window.low, *match.parameters)
        level = start + level * window_mass(match, window)
    z = match.family.quantile(level, *match.parameters)
    return substitute(match.change.backward, {match.change.new: z}) if match.change else z
