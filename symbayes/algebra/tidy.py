"""Brings a closed form into the shape that a textbook gives it."""

from collections.abc import Callable
from functools import reduce
from itertools import permutations
from typing import Any

from sympy import Dummy, Expr, Max, Min, Mul, Piecewise, Pow, S

from symbayes import special
from symbayes.algebra.calculus import derivative
from symbayes.algebra.conditions import all_of, cases, conditions_in
from symbayes.algebra.facts import Facts
from symbayes.algebra.product import Product, times
from symbayes.algebra.rational import factored, shortest, size
from symbayes.special import Gamma, power, substitute

LONGEST_RISE = {False: 4, True: 12}
"""How far apart two Gamma functions may be to cancel into factors: symbolic ones, and numeric."""


def simplified(expression: Expr, facts: Facts) -> Expr:
    """The shorter of the expression and its factored form."""
    return shortest(expression, facts.sign)


def parameter_form(expression: Expr, facts: Facts) -> Expr:
    """A derived parameter, factored if that is clearly shorter.

    Where a sample's squares meet the square of its sum, the part that is the sum of squares about
    the mean stands apart.
    """
    for squares in expression.atoms(special.SampleSum):
        base, exponent = squares.body.as_base_exp()
        total = squares.over(base)
        if exponent == 2 and expression.has(total):
            scale = in_factors(substitute(expression, {squares: squares + 1}) - expression, facts)
            if not scale.has(squares, total):
                rest = substitute(expression, {squares: total**2 / squares.size})
                spread = scale * squares - scale * total**2 / squares.size
                return spread + _about_the_mean(rest, total, facts)
    short = in_factors(expression, facts) if size(expression) > 3 else expression
    if not has_fraction(short):
        return short
    short = short if size(short) <= 0.8 * size(expression) else expression
    return min(short, reduce(times, Mul.make_args(short)), key=size)  # or multiplied out


def _about_the_mean(expression: Expr, total: Expr, facts: Facts) -> Expr:
    """A quadratic in a sample's sum as a multiple of `(mean - centre)^2`, plus the rest."""
    mean = Dummy()
    in_mean = substitute(expression, {total: total.size * mean})
    slope = derivative(in_mean, mean)
    curvature = in_factors(derivative(slope, mean), facts)
    if curvature is S.Zero or curvature.has(mean):
        free, bound = expression.as_independent(total, as_Add=True)
        return free + in_factors(bound, facts)
    centre = in_factors(-substitute(slope, {mean: S.Zero}) / curvature, facts)
    least = in_factors(substitute(in_mean, {mean: centre}), facts)
    return least + curvature / 2 * (total / total.size - centre) ** 2


def with_completed_square(product: Product, facts: Facts) -> Product:
    """A Normal evidence about the sample's mean, so that no digits cancel for data far from 0."""
    has_sums = len(product.exponent.atoms(special.SampleSum)) == 2
    return (
        product._replace(exponent=parameter_form(product.exponent, facts)) if has_sums else product
    )


def without_halves(x: Expr) -> Expr:
    """`(a/2 + 1/2)/(b + c/2)` as `(a + 1)/(2b + c)`, where that is shorter."""
    return min(x, _with_whole_sums(x), key=size)


def _with_whole_sums(x: Expr) -> Expr:
    if not (x.is_Mul or x.is_Pow):
        return x
    factors = []
    for base, exponent in (factor.as_base_exp() for factor in Mul.make_args(x)):
        parts = base.primitive() if base.is_Add and exponent.is_Rational else (base,)
        factors += [power(_with_whole_sums(p) if p.is_Mul else p, exponent) for p in parts]
    return special.product(*factors)


def in_factors(expression: Expr, facts: Facts) -> Expr:
    return factored(expression, facts.sign)


def cancelled(product: Product, facts: Facts) -> Product:
    """The product with Gamma(a + 1)/Gamma(a) and its like reduced to factors."""
    gammas = {b.args[0]: k for b, k in product.powers.items() if _is_whole_gamma(b, k)}
    if len(gammas) < 2:
        return product
    rises: list[tuple[Expr, Expr]] = []
    for step, low, high in sorted(_near_pairs(list(gammas)), key=lambda pair: pair[0]):
        if gammas[low] * gammas[high] < 0:
            count = min(abs(gammas[low]), abs(gammas[high])) * (1 if gammas[high] > 0 else -1)
            gammas[high] -= count
            gammas[low] += count
            rises += [(low + offset, count) for offset in range(step)]
            rises += [(Gamma(high), -count), (Gamma(low), count)]
    return product.times(Product.from_powers(rises, facts)) if rises else product


def without_nested_fractions(product: Product, facts: Facts) -> Product:
    """The product with each base that is a sum of fractions in factors."""
    nested = {b: k for b, k in product.powers.items() if b.is_Add and has_fraction(b)}
    if not nested:
        return product
    rest = product._replace(powers={b: k for b, k in product.powers.items() if b not in nested})
    factors = [(in_factors(base, facts), exponent) for base, exponent in nested.items()]
    return rest.times(Product.from_powers(factors, facts))


def without_roots(product: Product) -> Product:
    """The product with `1 - x` for `(1 - sqrt(x))*(1 + sqrt(x))`."""
    for base, exponent in product.powers.items():
        number, root = base.as_coeff_Add()
        if root.is_Pow and root.exp is S.Half and number - root in product.powers and number > 0:
            pair = {base: -exponent, number - root: -exponent, number**2 - root.base: exponent}
            return without_roots(product.times(Product(pair)))
    return product


def reduced(product: Product, facts: Facts) -> Product:
    """The product with its fractions and its exponent simplified, and its Gammas cancelled."""
    exponential = Product.from_powers([(S.Exp1, simplified(product.exponent, facts))], facts)
    product = without_nested_fractions(product._replace(exponent=S.Zero), facts)
    return cancelled(product.times(exponential), facts)


def regrouped(product: Product, facts: Facts, fully: bool = True) -> Product:
    """The product with binomial coefficients, Beta functions and factorials for its Gammas.

    Unless `fully`, nothing cancels, and only what counts things is regrouped.
    """
    product = cancelled(product, facts) if fully else product
    gammas = {b.args[0]: k for b, k in product.powers.items() if _is_whole_gamma(b, k)}
    powers = {b: k for b, k in product.powers.items() if not _is_whole_gamma(b, k)}

    def take(function: Expr, way: int, above: list[Expr], below: list[Expr]) -> None:
        changes = [(x, way) for x in above] + [(x, -way) for x in below]
        trial = dict(gammas)
        for x, change in changes:
            if trial.get(x, 0) * change <= 0:
                return
            trial[x] -= change
        gammas.update(trial)
        powers[function] = powers.get(function, S.Zero) + way

    def take_binomials(is_top: Callable[[Expr], bool]) -> None:
        counts = [x for x in gammas if _is_count(x, facts)]
        for k in sorted(counts, key=lambda x: (len(x.free_symbols), x if x.is_Number else 0)):
            for top in [x for x in gammas if gammas[k] * gammas[x] < 0 and is_top(x)]:
                way = 1 if gammas[top] > 0 else -1
                take(special.Choose(top - 1, k - 1), way, [top], [k, top - k + 1])

    if len(gammas) > 1:
        take_binomials(lambda top: _is_count(top, facts))
    if len(gammas) > 1 and fully:
        for a, b in [*permutations(gammas, 2), *((x, x) for x in gammas)]:
            if gammas[a] * gammas[b] > 0 and a + b in gammas:
                take(special.Beta(a, b), 1 if gammas[a] > 0 else -1, [a, b], [a + b])
        take_binomials(lambda top: True)
    for x, exponent in gammas.items():
        if exponent:
            powers[special.Factorial(x - 1) if _is_count(x, facts) else Gamma(x)] = exponent
    return product._replace(powers=powers)


def closed_form(product: Product, facts: Facts) -> Expr:
    """The product's value everywhere, regrouped."""
    return regrouped(product, facts).expression()


def with_gammas_cancelled(expression: Expr, facts: Facts) -> Expr:
    """A product in which values have brought Gamma functions near enough to cancel."""
    gammas = {
        base.args[0]: None
        for base, _ in (factor.as_base_exp() for factor in Mul.make_args(expression))
        if isinstance(base, Gamma)
    }
    if not _near_pairs(list(gammas)):
        return expression
    return closed_form(cancelled(Product.of(expression, facts), facts), facts)


def combined(expression: Expr, facts: Facts) -> Expr:
    """A formula in several results as one. Densities multiply on their common support."""
    if not expression.has(Piecewise):
        return simplified(expression, facts)
    formulas, conditions, otherwise = [], [], S.Zero
    for factor in Mul.make_args(expression):
        if isinstance(factor, Piecewise) and len(factor.args) == 2:
            (factor, support), (outside, _) = factor.args
            bounds = conditions_in(support)
            if bounds is None or outside not in (S.Zero, S.ComplexInfinity):
                return expression
            conditions += bounds
            otherwise = S.NaN if outside is S.ComplexInfinity else otherwise
        formulas.append((factor, S.One))
    if not expression.is_Mul or any(formula.has(Piecewise) for formula, _ in formulas):
        return expression
    inside = facts.plus(conditions)
    value = closed_form(reduced(Product.from_powers(formulas, inside), inside), inside)
    return cases((value, all_of(conditions)), (otherwise, S.true))


def settled(expression: Expr, facts: Facts) -> Expr:
    """The expression with the cases, indicators and extremes that the facts decide."""

    def decided(boolean: Any) -> Any:
        conditions = conditions_in(boolean)
        left_open = boolean if conditions is None else facts.undecided(conditions)
        return (
            S.false if left_open is None else boolean if conditions is None else all_of(left_open)
        )

    changes = {}
    for part in expression.atoms(Piecewise, Max, Min, special.Indicator):
        if isinstance(part, Piecewise):
            rows = [(settled(value, facts), decided(when)) for value, when in part.args]
            rows = [row for row in rows if row[1] is not S.false]
            last = next((at for at, row in enumerate(rows) if row[1] is S.true), len(rows))
            changes[part] = cases(*rows[: last + 1]) if rows else S.NaN
        elif isinstance(part, special.Indicator):
            changes[part] = special.Indicator(decided(part.args[0]))
        else:
            way = 1 if isinstance(part, Max) else -1
            leads = (
                a for a in part.args if all(facts.is_nonnegative(way * (a - b)) for b in part.args)
            )
            changes[part] = next(leads, part)
    return substitute(expression, changes) if changes else expression


def has_fraction(expression: Expr) -> bool:
    return any(part.exp.is_Rational and part.exp.p < 0 for part in expression.atoms(Pow))


def _is_whole_gamma(base: Expr, exponent: Expr) -> bool:
    return isinstance(base, Gamma) and bool(exponent.is_Integer)


def _is_count(argument: Expr, facts: Facts) -> bool:
    """Whether Gamma(argument) reads better as a factorial."""
    return facts.is_whole(argument) and argument.as_coeff_Add()[0] >= 1


def _near_pairs(arguments: list[Expr]) -> list[tuple[int, Expr, Expr]]:
    parts = [(argument, *argument.as_coeff_Add()) for argument in arguments]
    return [
        (int(step), low, high)
        for (low, a, rest), (high, b, other) in permutations(parts, 2)
        if rest == other and (step := b - a).is_Integer and 0 < step <= LONGEST_RISE[rest == 0]
    ]
