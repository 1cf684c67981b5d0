"""What happens as the sample grows, and how many observations a prior is worth."""

from typing import NamedTuple

import sympy
from sympy import Dummy, Expr, S

from symbayes.algebra.product import depends
from symbayes.algebra.rational import factored, is_zero
from symbayes.algebra.separation import Separator
from symbayes.algebra.tidy import in_factors, simplified
from symbayes.errors import UndecidedError
from symbayes.inference.conditioning import Knowledge
from symbayes.inference.network import Network
from symbayes.inference.statistics import statistics_in
from symbayes.inference.summaries import expectation
from symbayes.inference.variable import Variable
from symbayes.laws.modes import score
from symbayes.special import SampleSum, power, substitute


class Compromise(NamedTuple):
    """The posterior mean as `weight * prior_mean + (1 - weight) * estimate`."""

    mean: Expr
    weight: Expr
    prior_mean: Expr
    estimate: Expr


def compromise(target: Variable, network: Network) -> Compromise | None:
    """None unless the posterior mean is linear in one statistic of the data.

    The estimate is that statistic, scaled so that it maximises the likelihood; for a count, so that
    it is unbiased. All stays in symbols.
    """
    before = _in_symbols(network)
    laws = before.law(target), before.also_seeing(network.data).law(target)
    if len(network.data) != 1 or not all(law.is_member for law in laws):
        return None
    (data,), facts = network.data, network.facts
    prior_mean, mean = (law.mean.value for law in laws)
    found = (
        [s for s in statistics_in(mean) if data.whole in s.free_symbols]
        if data.is_sample
        else [data.symbol]
    )
    if len(set(found)) != 1 or laws[0].mean.is_unbounded:
        return None
    statistic, s = found[0], Dummy()
    terms = Separator((s,), facts).terms(substitute(mean, {statistic: s}))
    if terms.keys() != {S.One, s} or (data.is_sample and not isinstance(statistic, SampleSum)):
        return None
    weight = in_factors(terms[S.One] / prior_mean, facts)
    estimate = simplified(
        in_factors(terms[s] / in_factors(1 - weight, facts), facts) * statistic, facts
    )
    hyperparameters = prior_mean.free_symbols
    if depends(estimate, hyperparameters):
        return None
    if target.support.discrete:
        miss = expectation(estimate, before.also_seeing([target])).value - target.symbol
    else:
        prior, posterior = (score(law.parts[0].kernel) for law in laws)
        miss = substitute(posterior - prior, {target.symbol: estimate})
    return Compromise(mean, weight, prior_mean, estimate) if is_zero(miss) else None


def _in_symbols(network: Network) -> Knowledge:
    return Knowledge(
        network, values=network.values.hiding({*network.variables, *network.scope.places})
    )


def prior_size(target: Variable, network: Network) -> Expr:
    """How many observations would weigh as much as the prior in the posterior mean."""
    sizes = network.sizes or [S.One]
    values = network.values.hiding(network.variables)
    if (found := compromise(target, network)) and len(sizes) == 1:
        odds = found.weight / (1 - found.weight)
    else:
        odds = _by_coefficients(target, network)
    size = in_factors(odds * sizes[0], network.facts)
    return values.bind(size)


def _by_coefficients(target: Variable, network: Network) -> Expr:
    """Where each observation adds as much to one parameter, that parameter over the gain."""
    before = _in_symbols(network)
    laws = before.law(target), before.also_seeing(network.data).law(target)
    old, new = (law.only and law.only.member for law in laws)
    if old and new and old.family is new.family and len(network.data) == 1:
        for a, b in zip(old.parameters, new.parameters, strict=True):
            gain = factored(b - a)
            if gain != 0 and gain.free_symbols.isdisjoint({network.data[0].whole} | a.free_symbols):
                return a / gain
    raise UndecidedError(f"The prior of {target.name} does not act as a number of observations.")


def large_sample_limit(expression: Expr, network: Network) -> Expr:
    """The leading term as the sample grows while its averages stay as they are."""
    if isinstance(expression, sympy.Piecewise):
        expression = expression.args[0].expr
    if len(network.sizes) != 1 or not network.sizes[0].is_Symbol:
        raise UndecidedError("A large-sample limit needs one sample size with a name, such as n.")
    (n,) = network.sizes
    totals = [s for s in statistics_in(expression) if isinstance(s, SampleSum)]
    totals += [v.symbol for v in network.data if not v.is_sample and n in v.density.free_symbols]
    averages = {total: Dummy() for total in totals}
    growing = substitute(expression, {total: n * average for total, average in averages.items()})
    leading = _leading(factored(growing), n, network)
    back = substitute(leading, {average: total / n for total, average in averages.items()})
    return simplified(back, network.facts)


def _leading(x: Expr, n: Expr, network: Network) -> Expr:
    if not depends(x, (n,)) or x == n:
        return x
    if x.is_Mul:
        return sympy.Mul(*(_leading(factor, n, network) for factor in x.args))
    if x.is_Pow and x.exp.is_Rational:
        return power(_leading(factored(x.base), n, network), x.exp)
    terms = Separator((n,), network.facts).terms(x)
    degrees = {key: S.Zero if key is S.One else key.as_base_exp()[1] for key in terms}
    if not x.is_Add or not all(key is S.One or key.as_base_exp()[0] == n for key in terms):
        raise UndecidedError("I can take the large-sample limit of a ratio of polynomials only.")
    top = max(terms, key=degrees.__getitem__)
    return terms[top] * top
