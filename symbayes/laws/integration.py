"""The integral or the sum of a kernel: a ratio of normalisers where it can be, else numerics."""

from collections.abc import Sequence
from itertools import combinations_with_replacement
from math import comb, factorial, prod
from typing import NamedTuple

from sympy import Abs, Add, Expr, Max, Min, Ne, S

from symbayes import special
from symbayes.algebra.calculus import derivative
from symbayes.algebra.conditions import Condition, cases
from symbayes.algebra.facts import Facts
from symbayes.algebra.kernel import Kernel
from symbayes.algebra.product import INFINITE, ONE, ZERO, Product, depends
from symbayes.algebra.separation import Separator
from symbayes.algebra.support import Support
from symbayes.algebra.tidy import cancelled, in_factors, regrouped
from symbayes.laws.recognition import Match, recognise
from symbayes.special import substitute

MOST_POINTS = 200
"""Points up to which a sum with no closed form is written out, and so stays exact."""
FEW_POINTS = 30
"""Points up to which a sum is written out in preference to a difference of cdfs."""
MOST_COMPONENTS = 64
"""Terms up to which a product of sums is multiplied out into a mixture."""


class Area(NamedTuple):
    """The integral of a kernel."""

    value: Product
    finite_if: tuple[Condition, ...] = ()
    is_closed: bool = True


def integrate(kernel: Kernel) -> Area:
    return closed_area(kernel, recognise(kernel)) or numeric_area(kernel)


def closed_area(kernel: Kernel, match: Match | None) -> Area | None:
    if kernel.is_empty:
        return Area(ZERO)
    count = kernel.support.size
    is_whole_family = match is not None and match.window is None
    has_formula = is_whole_family or (match is not None and match.family.cdf is not None)
    most = 0 if is_whole_family else FEW_POINTS if has_formula else MOST_POINTS
    if count is not None and count <= most:
        points = [kernel.at(kernel.support.low + step) for step in range(count)]
        return Area(total(points, kernel.outer_facts))
    if match is not None and has_formula:
        return _matched_area(kernel, match)
    if elementary := _elementary_area(kernel) or _by_complement(kernel, match):
        return elementary
    areas = []
    for part in _halves(kernel) or multiplied_out(kernel):
        area = closed_area(part, recognise(part))
        if area is None or area.value.is_infinite:
            return None
        areas.append(area)
    if not areas:
        return None
    finite_if = dict.fromkeys(c for area in areas for c in area.finite_if)
    return Area(total([area.value for area in areas], kernel.outer_facts), (*finite_if,))


def _halves(kernel: Kernel) -> list[Kernel]:
    """The two sides of a kernel over the whole line that has a factor |x|."""
    if kernel.support != Support() or Abs(kernel.variable) not in kernel.formula.powers:
        return []
    halves = map(kernel.on, (Support(high=S.Zero), Support(low=S.Zero)))
    return [half.with_formula(half.formula.map(lambda part: part, half.facts)) for half in halves]


def numeric_area(kernel: Kernel) -> Area:
    inner, outer = kernel.formula.split((kernel.variable,))
    value = accumulated(inner.formula(), kernel)
    return Area(outer.times(Product.of(value, kernel.outer_facts)), is_closed=False)


def accumulated(body: Expr, kernel: Kernel) -> Expr:
    """A body's integral or series over the kernel's support: a Float, unless symbols remain."""
    x, support = kernel.variable, kernel.support
    formula = (special.Series if support.discrete else special.Integral)(body, x, *support.ends)
    if formula.free_symbols or formula is S.Zero:
        return formula
    from symbayes.numeric.quadrature import integrate as quadrature

    return quadrature(body, x, *support.ends, discrete=support.discrete)


def total(products: Sequence[Product], facts: Facts) -> Product:
    """The sum of products, with the factors that all have taken out."""
    products = [product for product in products if not product.is_zero]
    if len(products) < 2:
        return products[0] if products else ZERO
    if any(product.is_infinite for product in products):
        return INFINITE
    common = common_factor(products)
    rests = (
        product.over(common)._replace(
            conditions=tuple(c for c in product.conditions if c not in common.conditions)
        )
        for product in products
    )
    terms = Add(*(regrouped(rest, facts).expression() for rest in rests))
    return common.times(Product.of(terms, facts))


def common_factor(products: Sequence[Product]) -> Product:
    first, *rest = products
    powers = {b: k for b, k in first.powers.items() if all(p.powers.get(b) == k for p in rest)}
    terms = [
        a
        for a in Add.make_args(first.exponent)
        if all(a in Add.make_args(p.exponent) for p in rest)
    ]
    conditions = tuple(c for c in first.conditions if all(c in p.conditions for p in rest))
    return Product(powers, Add(*terms), conditions)


def _matched_area(kernel: Kernel, match: Match) -> Area:
    """The kernel is a multiple of a density, and its integral is that multiple."""
    if match.conditions is None:
        return Area(INFINITE)
    kernel = match.change.apply(kernel) if match.change else kernel
    family, facts = match.family, kernel.outer_facts.plus(match.conditions)
    if kernel.support.discrete:
        density = family.product(kernel.variable, match.parameters, kernel.facts)
        multiple = kernel.with_formula(cancelled(kernel.formula.over(density), facts))
        value = multiple.at(kernel.support.low)
    else:
        value = kernel.constant.over(_normaliser(match, facts))
    if match.window is not None:
        value = value.times(Product.of(window_mass(match, match.window), facts))
    return Area(value, () if _is_finite_sum(kernel) else match.conditions)


def _elementary_area(kernel: Kernel) -> Area | None:
    """A power or an exponential of a line, by its antiderivative."""
    x, facts = kernel.variable, kernel.facts
    if kernel.support == Support() and kernel.terms.keys() <= {x}:
        return Area(INFINITE)
    if kernel.support.discrete or not kernel.support.is_bounded:
        return None
    inner, outer = kernel.formula.split((x,))
    if not inner.powers:
        divisor, antiderivative = derivative(inner.exponent, x), inner.formula()
    elif len(inner.powers) == 1 and inner.exponent is S.Zero:
        ((base, exponent),) = inner.powers.items()
        is_polynomial = exponent.is_Integer and exponent > 0
        if not (base.is_Symbol or base.is_Add) or not is_polynomial:
            return None
        divisor, antiderivative = derivative(base, x) * (exponent + 1), base * inner.formula()
    else:
        return None
    if divisor is S.Zero or depends(divisor, (x,)):
        return None
    low, high = (substitute(antiderivative, {x: end}) for end in kernel.support.ends)
    value = in_factors((high - low) / divisor, facts)
    if divisor.free_symbols and abs(facts.sign(divisor)) < 2:
        width = kernel.support.high - kernel.support.low
        flat = width * substitute(inner.formula(), {x: kernel.support.low})
        value = cases((value, Ne(divisor, 0)), (flat, S.true))
    return Area(outer.times(Product.of(value, kernel.outer_facts)))


def _by_complement(kernel: Kernel, match: Match | None) -> Area | None:
    """The upper tail of counts, as the whole less its first few terms, where that is exact."""
    if match is None or match.window is None or match.change or not kernel.support.discrete:
        return None
    whole = match.support
    head = whole._replace(high=kernel.support.low - 1)
    if kernel.support.high != whole.high or (head.size or FEW_POINTS) >= FEW_POINTS:
        return None
    facts, family = kernel.outer_facts, match.family
    points = (
        family.product(head.low + step, match.parameters, facts) for step in range(head.size or 0)
    )
    rest = 1 - Add(*(regrouped(point, facts).formula() for point in points))
    if not (rest.is_Rational or rest.free_symbols):
        return None
    area = _matched_area(kernel, match._replace(window=None))
    return area._replace(value=area.value.times(Product.of(rest, facts)))


def _is_finite_sum(kernel: Kernel) -> bool:
    return kernel.support.discrete and kernel.support.is_bounded


def _normaliser(match: Match, facts: Facts) -> Product:
    return match.family.kernel.constant.substitute(match.family.values(match.parameters), facts)


def window_mass(match: Match, window: Support) -> Expr:
    """The family's probability of a window, from the side on which nothing cancels."""
    whole = match.support
    start = window.low - 1 if window.discrete else window.low

    def tail(point: Expr, is_upper: bool = False) -> Expr:
        function = match.family.sf if is_upper else match.family.cdf
        assert function is not None
        value = function(point, *match.parameters)
        if window.discrete and point.has(Max, Min):  # past its ends, the formula has no value
            outside = (
                (S(int(is_upper)), point < whole.low),
                (S(int(not is_upper)), point >= whole.high),
            )
            return cases(*(row for row in outside if row[1] is not S.false), (value, S.true))
        return value

    if window.low == whole.low:
        return S.One if window.high == whole.high else tail(window.high)
    if window.high == whole.high:
        return tail(start, is_upper=True)
    below = tail(start)
    untilted = substitute(below, {s: S.Zero for s in below.free_symbols if s.name == "tilt"})
    if untilted.is_number and untilted.evalf(5) > S.Half:
        return tail(start, is_upper=True) - tail(window.high, is_upper=True)
    return tail(window.high) - below


def multiplied_out(kernel: Kernel) -> list[Kernel]:
    """The kernel as a sum of kernels, where it has whole powers of sums that no family has."""
    sums = {
        base: (exponent.p, terms)
        for base, exponent in kernel.formula.powers.items()
        if exponent.is_Integer and exponent.p > 0 and (terms := _summands(base, kernel))
    }
    count = prod(comb(len(terms) + k - 1, k) for k, terms in sums.values())
    if not sums or count > MOST_COMPONENTS * (4 if len(sums) > 1 else 1):
        return []
    rest = {base: k for base, k in kernel.formula.powers.items() if base not in sums}
    products = [kernel.formula._replace(powers=rest)]
    for k, terms in sums.values():
        expansion = _multinomial(terms, k, kernel.facts)
        products = _merged([a.times(b) for a in products for b in expansion], kernel)
    return [kernel.with_formula(ONE).times(product) for product in products]


def _summands(base: Expr, kernel: Kernel) -> list[Product] | None:
    x, (low, high), facts = kernel.variable, kernel.support.ends, kernel.facts
    if not base.is_Add or not depends(base, (x,)):
        return None
    terms = Separator((x,), facts).terms(base)
    if terms.keys() <= {S.One, x}:
        ends = [(e, substitute(base, {x: e})) for e in (low, high) if not e.is_infinite]
        if any(value is S.Zero for _, value in ends):
            return None
        if len(ends) == 2:  # in powers of the distances to the ends, no term is negative
            scale = Product.of(1 / (high - low), facts)
            parts = [(ends[0][1], high - x), (ends[1][1], x - low)]
            return [
                scale.times(Product.of(value, facts), Product.of(distance, facts))
                for value, distance in parts
            ]
    return [Product.of(term, facts) for term in base.args]


def _multinomial(terms: list[Product], exponent: int, facts: Facts) -> list[Product]:
    expansion = []
    for choice in combinations_with_replacement(range(len(terms)), exponent):
        counts = {at: choice.count(at) for at in set(choice)}
        ways = factorial(exponent) // prod(map(factorial, counts.values()))
        factors = (terms[at].raised(S(count)) for at, count in counts.items())
        expansion.append(Product.of(S(ways), facts).times(*factors))
    return expansion


def _merged(products: list[Product], kernel: Kernel) -> list[Product]:
    """Products that differ only by a constant, added up."""
    groups: dict[object, tuple[Product, list[Product]]] = {}
    for product in products:
        inner, outer = product.split((kernel.variable,))
        key = frozenset(inner.powers.items()), inner.exponent, inner.conditions
        groups.setdefault(key, (inner, []))[1].append(outer)
    merged = (inner.times(total(outers, kernel.facts)) for inner, outers in groups.values())
    return [product for product in merged if not product.is_zero]
