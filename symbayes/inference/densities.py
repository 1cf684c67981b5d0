"""The density of some variables given others: a likelihood, an evidence, a posterior at a point."""

from collections.abc import Sequence

from sympy import Expr, S

from symbayes.algebra.conditions import Condition
from symbayes.algebra.facts import Facts
from symbayes.algebra.product import ONE, Product, depends
from symbayes.algebra.tidy import closed_form, reduced
from symbayes.errors import ImproperError
from symbayes.inference.conditioning import Knowledge
from symbayes.inference.summaries import guarded_by, law_of
from symbayes.inference.variable import Variable
from symbayes.laws.expectation import Guarded
from symbayes.laws.law import Law
from symbayes.special import substitute


def joint_density(targets: Sequence[Variable], knowledge: Knowledge) -> Expr:
    """The density of some variables, at their values where they have any."""
    both = knowledge.also_seeing(targets, bound=True)
    facts = both.facts
    parents = {parent for target in targets for parent in knowledge.network.parents_of(target)}
    is_declared = parents <= {*knowledge.seen, *targets} and not any(
        map(knowledge.informs, targets)
    )
    is_evidence = not (knowledge.seen or knowledge.events or is_declared)
    if is_evidence:
        _refuse_improper(targets, knowledge)
    elif len(targets) == 1 and not targets[0].is_sample:
        return density_at(law_of(targets[0].symbol, targets[0].symbol, knowledge), both)
    if is_declared:
        product = ONE.times(*(both.observed(target) for target in targets))
    else:
        product = both.density() if is_evidence else both.density().over(knowledge.density())
    apart = [c for c in product.conditions if c.free_symbols.isdisjoint(v.symbol for v in targets)]
    shown = [c for c in product.conditions if c not in apart or not _is_assumed(c, knowledge)]
    value = closed_form(product._replace(conditions=tuple(shown)), facts)
    both.refuse_lacking([value], "The likelihood" if is_declared else "The evidence")
    priors = knowledge.network.ancestry(targets) if is_evidence else ()
    needed = [c.map(knowledge.values.bind) for variable in priors for c in variable.law.conditions]
    return guarded_by(Guarded(value), facts.undecided(needed) or ()).expression()


def likelihood_under(data: Sequence[Variable], hypothesis: Knowledge) -> Product:
    """The density of the data given a hypothesis, which is a value or an event."""
    parents = {hypothesis.network.variables[name] for variable in data for name in variable.parents}
    both = hypothesis.also_seeing(data, bound=True)
    if parents <= set(hypothesis.seen):
        return ONE.times(*map(both.observed, data))
    _refuse_improper([*data, *hypothesis.seen], hypothesis)
    return both.density().over(hypothesis.density())


def quotient(first: Product, second: Product, knowledge: Knowledge) -> Expr:
    if second.is_zero:
        return S.NaN if first.is_zero else S.Infinity
    ratio = reduced(first.over(second), knowledge.facts)
    ratio = ratio._replace(
        conditions=tuple(c for c in ratio.conditions if c not in second.conditions)
    )
    value = closed_form(ratio, knowledge.facts)
    knowledge.refuse_lacking([value], "The Bayes factor")
    return value


def _is_assumed(condition: Condition, knowledge: Knowledge) -> bool:
    """Whether a condition follows from the domains of the known symbols and the seen supports."""
    random = {
        v.symbol
        for v in knowledge.network.variables.values()
        if v not in knowledge.seen and not v.is_sample
    }
    known = Facts(c for c in knowledge.facts.known if c.free_symbols.isdisjoint(random))
    return bool(known.decide(condition))


def density_at(law: Law, knowledge: Knowledge, value: Expr | None = None) -> Expr:
    """A law's density, at the value if there is one, or if its variable has one."""
    x = law.variable
    value = knowledge.values.bind(x) if value is None else value
    if value == x or not (law.only and law.is_proper) or depends(value, (x,)):
        return substitute(law.density(), {x: value})
    there = reduced(law.only.normal.product().substitute({x: value}, law.facts), law.facts)
    density = closed_form(there, law.facts)
    return S.Infinity if density is S.ComplexInfinity else density


def _refuse_improper(targets: Sequence[Variable], knowledge: Knowledge) -> None:
    for variable in knowledge.network.ancestry(targets):
        if variable not in targets and not knowledge.declared(variable, knowledge.facts).is_proper:
            raise ImproperError(
                f"The prior of {variable.name} is improper, so there is no evidence: "
                "it would hold an arbitrary constant.",
                variable.draft.declaration.right.span,
            )
