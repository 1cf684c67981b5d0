"""Expectations and laws of any function of a model's variables."""

from collections.abc import Iterable, Sequence

import sympy
from sympy import Add, Expr, Mul, S, Symbol

from symbayes.algebra.calculus import derivative
from symbayes.algebra.conditions import Condition, all_of, cases
from symbayes.algebra.facts import Facts, strongest
from symbayes.algebra.product import Product, depends
from symbayes.algebra.separation import Separator, sum_over
from symbayes.algebra.tidy import simplified, with_gammas_cancelled
from symbayes.errors import ModelError, UndecidedError, no_law_found
from symbayes.inference.conditioning import Knowledge
from symbayes.inference.elimination import in_order_of_integration
from symbayes.inference.overlaps import refuse_overlap
from symbayes.inference.relatives import with_totals
from symbayes.inference.statistics import sample_names, statistics_in
from symbayes.inference.variable import Variable
from symbayes.laws.expectation import Guarded, added
from symbayes.laws.law import Law
from symbayes.laws.transforming import transformed
from symbayes.special import Indicator, SampleSum, power, substitute


def expectation(function: Expr, knowledge: Knowledge) -> Guarded:
    """One variable at a time, children first, each given those that are left."""
    function = knowledge.values.bind(function)
    variables = knowledge.variables_in(function)
    if not variables:
        return Guarded(function)
    refuse_overlap(function, knowledge)
    if len(variables) > 1 and (chance := _by_difference(function, variables, knowledge)):
        return chance
    last, *earlier = _innermost_first(variables, knowledge)
    if _hyperparameters([last], knowledge) or (
        earlier and _leans_on_parents(last, earlier, knowledge)
    ):
        parents = knowledge.network.parents_of(last)
        earlier += [v for v in parents if v not in (*earlier, *knowledge.seen) and not v.is_sample]
    if any(last.name in sample_names(statistic) for statistic in statistics_in(function)):
        simpler = _given_parents(function, last, knowledge)
        return expectation(
            _with_totals(function, knowledge) if simpler is None else simpler, knowledge
        )
    law = knowledge.also_seeing(earlier).proper_law(last)
    inner = law.mean if function == law.variable else law.expect(function)
    if not earlier:
        return inner._replace(value=with_gammas_cancelled(inner.value, law.facts))
    if any(knowledge.variables_in(condition) for condition in inner.conditions):
        return expectation(inner.expression(), knowledge)
    return added([expectation(inner.value, knowledge), inner._replace(value=S.Zero)])


def _by_difference(event: Expr, variables: list[Variable], knowledge: Knowledge) -> Guarded | None:
    """`P(a < b)` from the law of `b - a`, where that has a name."""
    relation = event.args[0] if isinstance(event, Indicator) else S.true
    if not hasattr(relation, "gts") or statistics_in(relation):
        return None
    margin, z = relation.gts - relation.lts, sympy.Dummy("z")
    slopes = (derivative(margin, variable.symbol) for variable in variables)
    is_linear = all(slope.is_number for slope in slopes)
    if not (is_linear and all(v.is_location and v.law.only and not v.is_sample for v in variables)):
        return None
    try:
        law = law_of(margin, z, knowledge.also_seeing(_hyperparameters(variables, knowledge)))
    except UndecidedError:
        return None
    return (
        expectation(law.expect(Indicator(z > 0)).expression(), knowledge) if law.is_member else None
    )


def _hyperparameters(variables: Iterable[Variable], knowledge: Knowledge) -> list[Variable]:
    """The unknowns given which items such as `theta[1]`, that data inform, have simple laws."""
    network = knowledge.network
    items = (v for v in variables if v.part_of in network.unknowns and knowledge.informs(v.part_of))
    above = {parent for item in items for parent in network.parents_of(item)}
    return [
        v for v in network.unknowns if v in above and v not in knowledge.seen and not v.is_sample
    ]


def _leans_on_parents(last: Variable, others: list[Variable], knowledge: Knowledge) -> bool:
    """Given its parents, its law is the declared one. A group of its own needs no such detour."""
    ancestry = knowledge.network.ancestry
    return not (knowledge.informs(last) or set(ancestry([last])).isdisjoint(ancestry(others)))


def _innermost_first(variables: list[Variable], knowledge: Knowledge) -> list[Variable]:
    """Observations, whose laws given the unknowns are declared, and then the unknowns."""
    ordered = [v for v in knowledge.network.ancestry(variables) if v in variables]
    return sorted(in_order_of_integration(ordered), key=lambda v: v in knowledge.network.unknowns)


def _with_totals(function: Expr, knowledge: Knowledge) -> Expr:
    """The function with the sum of each unseen sample as a variable of its own."""
    if not any(knowledge.variables_in(statistic) for statistic in statistics_in(function)):
        return function
    function = knowledge.values.bind(with_totals(function, knowledge.network))
    if any(knowledge.variables_in(statistic) for statistic in statistics_in(function)):
        raise UndecidedError(
            "Before a sample is seen, I can work with its plain sum or extreme where I find its "
            "law, and with the mean of a polynomial of degree 2 in its sums, but with nothing else."
        )
    return function


def _given_parents(function: Expr, sample: Variable, knowledge: Knowledge) -> Expr | None:
    """The mean, given the parameters, of a polynomial of degree 2 in a sample's sums."""
    if knowledge.informs(sample) or any(v.part_of is sample for v in knowledge.watched):
        return None
    parents = knowledge.network.parents_of(sample)
    given = knowledge.also_seeing([parent for parent in parents if parent not in knowledge.seen])
    law, facts = given.declared(sample, given.facts), given.facts
    sums = {s: sympy.Dummy() for s in statistics_in(function) if sample.name in sample_names(s)}
    by_symbol = {symbol: statistic for statistic, symbol in sums.items()}

    def total(body: Expr) -> Expr:
        return given.values.bind(sum_over(body, sample.index, sample.size, facts))

    def mean(body: Expr) -> Expr:
        return law.expect(body).expression()

    terms = []
    polynomial = Separator(by_symbol.keys(), facts).terms(substitute(function, sums))
    for monomial, scale in polynomial.items():
        powers = monomial.as_powers_dict() if monomial is not S.One else {}
        is_of_sums = all(isinstance(by_symbol.get(base), SampleSum) for base in powers)
        if not is_of_sums or list(powers.values()) not in ([], [1], [2], [1, 1]):
            return None
        bodies = [
            by_symbol[base].body for base, exponent in powers.items() for _ in range(exponent)
        ]
        means = list(map(mean, bodies))
        terms.append(scale * Mul(*map(total, means)))
        if len(bodies) == 2:
            terms.append(scale * total(mean(Mul(*bodies)) - Mul(*means)))
    return simplified(Add(*terms), facts)


def covariance(first: Expr, second: Expr, knowledge: Knowledge) -> Guarded:
    variables = knowledge.variables_in(first)
    refuse_overlap(first, knowledge)
    is_one = first == second and len(variables) == 1 and first == variables[0].symbol
    if is_one and not _hyperparameters(variables, knowledge):
        return knowledge.proper_law(variables[0]).variance
    a = expectation(first, knowledge)
    b = a if first == second else expectation(second, knowledge)
    unbounded = S.Infinity if first == second else S.NaN
    if a.is_unbounded or b.is_unbounded:
        return Guarded(unbounded)
    both = None if a.value.is_Float or b.value.is_Float else expectation(first * second, knowledge)
    if both is None or (both.value.is_Float and a.value.is_number and b.value.is_number):
        return expectation((first - a.value.evalf(17)) * (second - b.value.evalf(17)), knowledge)
    spread = added([both, a._replace(value=-a.value * b.value), b._replace(value=S.Zero)])
    return Guarded(simplified(spread.value, knowledge.facts), spread.conditions, unbounded)


def standard_deviation(variance: Expr, facts: Facts) -> Expr:
    if isinstance(variance, sympy.Piecewise):
        return cases(*((standard_deviation(x, facts), condition) for x, condition in variance.args))
    root = power(variance, S.Half)
    split = Product.of(root, facts) if variance.free_symbols else Product({})
    return split.formula() if any(k.is_Integer for k in split.powers.values()) else root


def guarded_by(value: Guarded, needed: Sequence[Condition]) -> Guarded:
    """A result of a law that is proper only under conditions carries those conditions."""
    needed = list(dict.fromkeys(needed))
    if not needed:
        return value
    every = strongest((*needed, *value.conditions))
    if not value.conditions or value.otherwise is S.NaN:
        return Guarded(value.value, every, S.NaN)
    both = all_of(condition.isolated() for condition in every)
    holds = all_of(condition.isolated() for condition in needed)
    return Guarded(cases((value.value, both), (value.otherwise, holds), (S.NaN, S.true)))


def law_of(function: Expr, name: Symbol, knowledge: Knowledge) -> Law:
    """The law of a variable, or of a function of variables under the given name."""
    function = _with_totals(knowledge.values.bind(function), knowledge)
    variables = knowledge.variables_in(function)
    if not variables:
        raise ModelError("This is not random, given what stands after the bar.")
    refuse_overlap(function, knowledge)
    if len(variables) > 1 and all(variable.is_location for variable in variables):
        scales = [v for v in knowledge.latent(variables) if not (v.is_location or v.is_sample)]
        variables += scales if len(scales) == 1 else []  # given it, they may be jointly Normal
    ordered = _innermost_first(variables, knowledge)
    ordered += [v for v in _hyperparameters(variables, knowledge) if v not in ordered]
    lines = [v for v in ordered if v.is_location and _is_line(function, v.symbol)]
    last = lines[0] if lines and ordered[0].is_location else ordered[0]
    earlier = [variable for variable in ordered if variable is not last]
    given = knowledge.also_seeing(earlier)
    law = given.proper_law(last) if given.informs(last) or earlier else given.law(last)
    if function != last.symbol:
        _refuse_collapse(function, last, earlier, given.facts)
        law = transformed(law, function, name, given.facts)
    return knowledge.averaged_over(law, earlier)


def _refuse_collapse(function: Expr, last: Variable, others: list[Variable], facts: Facts) -> None:
    """`k*theta` has a point mass where a count k is 0, which a change of variable would miss."""
    counts = [v.symbol for v in others if any(part.support.discrete for part in v.law.parts)]
    slope = derivative(function, last.symbol) if counts and not last.is_discrete else S.One
    if depends(slope, counts) and abs(facts.sign(slope)) < 2:
        raise no_law_found(
            "This may have a point mass beside its density, and I cannot find the two."
        )


def _is_line(function: Expr, x: Symbol) -> bool:
    """A ratio of two locations is solved for the one above."""
    return depends(function, (x,)) and not depends(derivative(function, x), (x,))
