"""The law of a function of a variable."""

from itertools import pairwise

from sympy import Abs, Dummy, Expr, Pow, S, Symbol

from symbayes.algebra.calculus import derivative
from symbayes.algebra.facts import Facts
from symbayes.algebra.kernel import Kernel
from symbayes.algebra.product import Product, depends
from symbayes.algebra.solving import slope_sign, solutions
from symbayes.algebra.support import Support
from symbayes.algebra.tidy import reduced, simplified, without_roots
from symbayes.errors import no_law_found
from symbayes.laws.changes import Change
from symbayes.laws.events import between, require_real
from symbayes.laws.integration import MOST_POINTS, Area, integrate, total
from symbayes.laws.law import Law, Source, merged_points, parts_of
from symbayes.laws.part import Part
from symbayes.laws.recognition import Match, recognise
from symbayes.special import Indicator, substitute


def transformed(law: Law, formula: Expr, new: Symbol, facts: Facts) -> Law:
    """The law of `new = formula`, a function of the law's variable."""
    parts = []
    sizes = law.shares[0] if law.is_proper else [S.Infinity] * len(law.parts)
    for part, size in zip(law.parts, sizes, strict=True):
        kernel = part.normal.times(Product.of(size, facts)) if law.is_proper else part.kernel
        if kernel.support.discrete:
            parts += _discrete_parts(kernel, formula, new)
            continue
        require_real(formula, kernel)
        parts += _continuous_parts(kernel, part.match, Area(Product.of(size, facts)), formula, new)
    return Law(new, merged_points(parts, facts), facts, Source(law, formula))


def _continuous_parts(
    kernel: Kernel, old: Match | None, whole: Area, formula: Expr, new: Symbol
) -> list[Part]:
    """Stretches that the formula folds onto the same range add up to one part."""
    branches = [
        (piece, _change(piece, formula, new)) for piece in _monotone_pieces(kernel, formula)
    ]
    by_range: dict[tuple[Expr, Expr], list[tuple[Kernel, Kernel]]] = {}
    for piece, change in branches:
        image = change.apply(piece)
        image = image.with_formula(without_roots(reduced(image.formula, image.facts)))
        by_range.setdefault(image.support.ends, []).append((piece, image))
    parts = []
    for pairs in by_range.values():
        pieces, images = zip(*pairs, strict=True)
        image = images[0].with_formula(total([each.formula for each in images], images[0].facts))
        match = recognise(image)
        if (
            not (match and match.is_plain)
            and old
            and len(branches) == 1
            and branches[0][1].rises is not None
        ):
            match = _carried_over(old, branches[0][1], kernel.variable)
        masses = [integrate(piece).value for piece in pieces if len(by_range) > 1]
        area = Area(total(masses, kernel.outer_facts)) if masses else whole
        parts.append(Part(image, match and match.tidied(kernel.outer_facts), area))
    return parts


def _carried_over(match: Match, change: Change, x: Symbol) -> Match:
    inner = match.change or Change(Dummy("z"), x, x, True)
    backward = inner.backward if match.change else inner.new
    forward = substitute(inner.forward, {x: change.backward})
    composed = substitute(change.forward, {x: backward})
    return match._replace(change=Change(inner.new, forward, composed, inner.rises == change.rises))


def _discrete_parts(kernel: Kernel, formula: Expr, new: Symbol) -> list[Part]:
    x, support, facts = kernel.variable, kernel.support, kernel.outer_facts
    offset = formula - x
    if not (support.is_point or depends(offset, (x,))) and facts.is_whole(offset):
        return parts_of(Change(new, formula, new - offset, True).apply(kernel))
    count = support.size
    if count is None or count > 10 * MOST_POINTS:
        raise no_law_found(
            f"I can give the law of a function of {x} only where {x} has finitely many values."
        )
    points = [support.low + step for step in range(count)]
    images = [Support.point(substitute(formula, {x: point})) for point in points]
    kernels = (
        Kernel(kernel.at(p), new, image, facts) for p, image in zip(points, images, strict=True)
    )
    return [part for image in kernels for part in parts_of(image)]


def _monotone_pieces(kernel: Kernel, formula: Expr) -> list[Kernel]:
    x, (low, high), facts = kernel.variable, kernel.support.ends, kernel.facts
    kinks = [p.base for p in formula.atoms(Pow) if p.exp.is_negative]
    kinks += [part.args[0] for part in formula.atoms(Abs)]
    if not formula.has(Abs) and not slope_sign(formula, x, facts):
        kinks.append(derivative(formula, x))
    turns = [
        p for kink in kinks if not facts.sign(kink) for p in solutions(kink, x, S.Zero, facts) or ()
    ]
    turns = [p for p in turns if not p.has(S.ComplexInfinity, S.NaN, S.Infinity)]
    inside = [p for p in set(turns) if facts.undecided(Support(low, high).interior(p)) == ()]
    edges = [low, *sorted(inside, key=lambda p: float(p) if p.is_number else 0), high]
    return [kernel.on(kernel.support._replace(low=a, high=b)) for a, b in pairwise(edges)]


def _on_this_branch(inverses: list[Expr], formula: Expr, kernel: Kernel, new: Symbol) -> list[Expr]:
    """Those that lead back to a point inside the support, on which the formula is monotone."""
    point = between(*kernel.support.ends)
    image = {new: substitute(formula, {kernel.variable: point})}
    misses = ((substitute(inverse, image) - point).evalf() for inverse in inverses)
    return [
        x for x, miss in zip(inverses, misses, strict=True) if miss.is_Number and abs(miss) < 1e-12
    ]


def _change(kernel: Kernel, formula: Expr, new: Symbol) -> Change:
    x, facts = kernel.variable, kernel.facts
    for part in formula.atoms(Abs):
        if sign := facts.sign(part.args[0]):
            formula = substitute(formula, {part: part.args[0] * (1 if sign > 0 else -1)})
    way = 0 if formula.has(Indicator) else slope_sign(formula, x, facts)
    is_line = kernel.support == Support() and not depends(derivative(formula, x), (x,))
    found = solutions(formula, x, new, facts) if way or is_line else None
    if found and len(found) > 1:
        found = _on_this_branch(found, formula, kernel, new)
    if found is None or len(found) != 1:
        raise no_law_found(
            f"I cannot solve this function of {x} for {x}, so I have no density for it."
        )
    return Change(new, formula, simplified(found[0], facts), way > 0 if way else None)
