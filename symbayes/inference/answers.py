"""The answer to each kind of question."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from sympy import Expr, Mul, Rational, S

from symbayes.algebra.tidy import in_factors, simplified
from symbayes.errors import ModelError, UndecidedError
from symbayes.families import find
from symbayes.inference import decisions, densities, priors, summaries
from symbayes.inference.asymptotics import large_sample_limit, prior_size
from symbayes.inference.conditioning import Knowledge
from symbayes.inference.givens import as_assignment, is_event, solved_for_variable, variables_named
from symbayes.inference.scope import is_list
from symbayes.inference.variable import Variable
from symbayes.laws import modes, regions
from symbayes.laws.derived import member_law
from symbayes.laws.draws import Draws, draw
from symbayes.laws.expectation import Guarded
from symbayes.laws.law import Law
from symbayes.laws.recognition import Match
from symbayes.notation import tree as t
from symbayes.notation.meaning import as_typed
from symbayes.special import Indicator, power, substitute

if TYPE_CHECKING:
    from symbayes.inference.questions import Evaluator

USUAL_LEVEL = Rational(95, 100)
USUAL_DRAWS = 1000


class Asked(NamedTuple):
    """A question taken apart: `name(targets | conditions, keywords)`."""

    node: t.Node
    targets: tuple[t.Node, ...]
    conditions: tuple[t.Node, ...]
    keywords: dict[str, t.Node]
    knowledge: Knowledge


class Kind(NamedTuple):
    """`targets` is how many quantities it is about, or None for any number. The first of its
    `options` may also be given without its name."""

    answer: Callable[["Evaluator", Asked], Any]
    targets: int | None = 1
    options: tuple[str, ...] = ()


def _expect(function: Expr, knowledge: Knowledge) -> Guarded:
    return _if_proper(summaries.expectation(function, knowledge), knowledge)


def _mean(evaluator: "Evaluator", asked: Asked) -> Guarded:
    """The terms of a mean of means, as in the law of total expectation, are put together."""
    mean = _expect(evaluator.quantity(asked), asked.knowledge)
    is_nested = any(isinstance(part, t.Given) for part in asked.targets[0].walk())
    return mean._replace(value=simplified(mean.value, asked.knowledge.facts)) if is_nested else mean


def _if_proper(value: Guarded, knowledge: Knowledge) -> Guarded:
    """A result under a posterior that is proper only for some data carries that condition."""
    return summaries.guarded_by(
        value, [c for law in knowledge.found_laws() for c in law.conditions]
    )


def _density(evaluator: "Evaluator", asked: Asked) -> Expr:
    """`p` of variables is their density, at any stated values; of an event, its probability."""
    if (density := _density_of_formula(evaluator, asked)) is not None:
        return density
    bounds = [n for n in asked.targets if is_event(n) and not as_assignment(n, evaluator)]
    if bounds and (seen := tuple(node for node in asked.targets if not is_event(node))):
        after = evaluator.knowledge((*asked.conditions, *seen))  # p(y, z > 5) = p(y) P(z > 5 | y)
        chance = _probability(evaluator, asked._replace(targets=(*bounds,), knowledge=after))
        others = tuple(node for node in asked.targets if node not in bounds)
        return _density(evaluator, asked._replace(targets=others)) * chance
    stated = {node: as_assignment(node, evaluator) for node in asked.targets if is_event(node)}
    values = [assignment for assignment in stated.values() if assignment]
    is_capital = isinstance(asked.node, t.Call) and asked.node.name == "P"
    if bounds or (is_capital and values and not any(is_list(v.right) for v in values)):
        return _probability(evaluator, asked)
    nodes = tuple(
        next((v.left for v in values if v.statement is node), node) for node in asked.targets
    )
    knowledge, asked = asked.knowledge, asked._replace(targets=nodes)
    if len(nodes) == 1 and not any(is_list(value.right) for value in values):
        x = evaluator.quantity(asked)
        if values or not x.is_Symbol:
            there = knowledge.all_values.bind(evaluator(values[0].right) if values else x)
            there = None if knowledge.variables_in(there) else there
            return densities.density_at(evaluator.law(asked), knowledge, there)
    known = knowledge.all_values.overriding(values, evaluator) if values else knowledge.all_values
    targets = [variable for node in nodes for variable in variables_named(node, evaluator)]
    if not targets or any(target in asked.knowledge.seen for target in targets):
        raise ModelError(f"{as_typed(asked.node)} asks for the density of something that is known.")
    if known is not knowledge.all_values:
        knowledge = Knowledge(knowledge.network, knowledge.seen, knowledge.events, known)
    if samples := [target for target in targets if target.is_sample]:
        evaluator.given.append(knowledge.also_seeing(samples))  # whose items must be valid
    return densities.joint_density(targets, knowledge)


def _density_of_formula(evaluator: "Evaluator", asked: Asked) -> Expr | None:
    """`p(phi = 0.1)`, where phi is a continuous function of variables, is a density too."""
    match asked.node, asked.targets:
        case t.Call("p", _), (t.Relation((left, right), ("=",)) as node,):
            if as_assignment(node, evaluator):
                return None
        case _:
            return None
    asked, knowledge = asked._replace(targets=(left,)), asked.knowledge
    there = knowledge.values.bind(evaluator(right))
    variables = knowledge.variables_in(evaluator.quantity(asked))
    if knowledge.variables_in(there) or all(variable.is_discrete for variable in variables):
        return None
    return densities.density_at(evaluator.law(asked), knowledge, there)


def _probability(evaluator: "Evaluator", asked: Asked) -> Expr:
    if not all(map(is_event, asked.targets)):
        raise ModelError(f"{as_typed(asked.node)} needs an event, such as theta < 0.5.")
    for side in (side for target in asked.targets for side in target.children()):
        if isinstance(side, t.Index) and isinstance(side.indices[0], t.Range):
            raise ModelError("An event is about one item. For all, use min or max.", side.span)
    events = (evaluator.quantity(asked, at) for at in range(len(asked.targets)))
    return _expect(Mul(*events), asked.knowledge).expression()


def _odds(evaluator: "Evaluator", asked: Asked) -> Expr:
    """The complement has its own probability, as 1 - P loses the digits of a far tail."""
    if not is_event(asked.targets[0]):
        raise ModelError(f"{as_typed(asked.node)} needs an event, such as theta < 0.5.")
    event = evaluator.quantity(asked)
    other = Indicator(~event.args[0]) if isinstance(event, Indicator) else 1 - event
    return _ratio(event, other, asked.knowledge)


def _ratio(first: Expr, second: Expr, knowledge: Knowledge) -> Expr:
    a, b = (_expect(event, knowledge).expression() for event in (first, second))
    return S.Infinity if b == 0 and a != 0 else simplified(a / b, knowledge.facts)


def _bayes_factor(evaluator: "Evaluator", asked: Asked) -> Expr:
    """Posterior odds over prior odds, which is the ratio of the evidence under each hypothesis."""
    if not (asked.conditions and all(map(is_event, asked.targets))):
        raise ModelError("Write a Bayes factor as BF(theta > 0.5, theta <= 0.5 | y).")
    network, after = evaluator.network, asked.knowledge
    data = [variable for variable in after.seen if not network.children(variable.name)]
    others = [variable for variable in after.seen if variable not in data]
    hypotheses = [solved_for_variable(node, evaluator) for node in asked.targets]
    if any(as_assignment(node, evaluator) for node in hypotheses) and not after.events:
        given, names = evaluator.fresh(after.all_values), [t.Name(v.name) for v in others]
        under = (given.knowledge((hypothesis, *names)) for hypothesis in hypotheses)
        first, second = (densities.likelihood_under(data, knowledge) for knowledge in under)
        return densities.quotient(first, second, after)
    events = evaluator.quantity(asked, 0), evaluator.quantity(asked, 1)
    assumed = [e for e in after.events if {*after.variables_in(e)} <= {*network.unknowns}]
    prior_odds = _ratio(*events, Knowledge(network, others, assumed, after.all_values))
    if prior_odds in (S.Zero, S.Infinity, S.NaN):
        raise ModelError("A hypothesis has prior probability 0, so there is no Bayes factor.")
    return simplified(_ratio(*events, after) / prior_odds, after.facts)


def _covariance(evaluator: "Evaluator", asked: Asked, pair: tuple[int, int] = (0, -1)) -> Expr:
    first, second = (evaluator.quantity(asked, at) for at in pair)
    value = summaries.covariance(first, second, asked.knowledge)
    return _if_proper(value, asked.knowledge).expression()


def _standard_deviation(evaluator: "Evaluator", asked: Asked) -> Expr:
    return summaries.standard_deviation(_covariance(evaluator, asked), asked.knowledge.facts)


def _correlation(evaluator: "Evaluator", asked: Asked) -> Expr:
    both, first, second = (_covariance(evaluator, asked, pair) for pair in ((0, 1), (0, 0), (1, 1)))
    scale = first if first == second else power(first * second, S.Half)
    return simplified(both / scale, asked.knowledge.facts)


def _of_law(summary: Callable[[Law], Any]) -> Kind:
    return Kind(lambda evaluator, asked: summary(evaluator.law(asked, proper=True)))


def _at_level(summary: Callable[[Law, Expr], Any], default: Expr | None) -> Kind:
    def answer(evaluator: "Evaluator", asked: Asked) -> Any:
        level = evaluator.level(asked, default)
        return summary(evaluator.law(asked, proper=True), level)

    return Kind(answer, options=("level",))


def _interquartile_range(law: Law) -> Expr:
    return regions.quantile(law, Rational(3, 4)) - regions.quantile(law, Rational(1, 4))


def _laplace(law: Law) -> Law:
    normal = Match(find("Normal"), modes.laplace(law))
    return member_law(law.variable, normal, law.facts.without(law.variable))


def _draws(evaluator: "Evaluator", asked: Asked) -> Draws:
    settings = {"size": USUAL_DRAWS, "seed": 0}
    for name, node in asked.keywords.items():
        if not (value := evaluator.values.bind(evaluator(node))).is_Integer or value < 0:
            raise ModelError(f"The {name} must be a whole number, not {as_typed(node)}.", node.span)
        settings[name] = value.p
    return draw(evaluator.law(asked, proper=True), **settings)


def decision(evaluator: "Evaluator", asked: Asked) -> decisions.Decision:
    x = evaluator.quantity(asked)
    loss, d = evaluator.loss(asked, x)
    law = evaluator.law(asked, proper=True)
    loss = substitute(loss, {x: law.variable})
    if any(variable.symbol != law.variable for variable in asked.knowledge.variables_in(loss)):
        raise UndecidedError(f"Write the loss in terms of {as_typed(asked.targets[0])} alone.")
    return decisions.estimate(law, loss, d)


def expected_by(evaluator: "Evaluator", asked: Asked) -> tuple[Expr, Knowledge]:
    """What a bias, a risk or a Bayes risk is the expectation of, and given what."""
    assert isinstance(asked.node, t.Call)
    unknowns, kind = evaluator.network.unknowns, asked.node.name
    estimated = [variable for variable in asked.knowledge.seen or unknowns if variable in unknowns]
    if len(estimated) != 1:
        raise ModelError("Name what is estimated after the bar, as in bias(y/n | theta).")
    (theta,) = estimated
    if kind == "bayes_risk":
        asked = asked._replace(knowledge=evaluator.knowledge(()))
    elif theta not in asked.knowledge.seen:
        asked = asked._replace(knowledge=asked.knowledge.also_seeing([theta]))
    estimator = evaluator.quantity(asked)
    if kind == "bias":
        return estimator - theta.symbol, asked.knowledge
    loss, d = evaluator.loss(asked, theta.symbol)
    return substitute(loss, {d: estimator}), asked.knowledge


def _frequentist(evaluator: "Evaluator", asked: Asked) -> Guarded:
    function, knowledge = expected_by(evaluator, asked)
    value = _expect(function, knowledge)
    return value._replace(value=simplified(value.value, knowledge.facts))


def _only_variable(evaluator: "Evaluator", asked: Asked) -> Variable:
    x = evaluator.quantity(asked)
    variable = evaluator.network.variables.get(x.name) if x.is_Symbol else None
    if variable is None or not evaluator.network.children(variable.name):
        raise ModelError(f"{as_typed(asked.targets[0])} must be an unknown that data depend on.")
    return variable


def _information(evaluator: "Evaluator", asked: Asked) -> Expr:
    theta, network = _only_variable(evaluator, asked), evaluator.network
    children = [network.variables[name] for name in network.children(theta.name)]
    value = asked.knowledge.values.bind(priors.information(children, theta.symbol))
    return in_factors(value, asked.knowledge.facts)


def _limit(evaluator: "Evaluator", asked: Asked) -> Expr:
    network = evaluator.network
    values = evaluator.values.hiding({*network.variables, *map(str, network.sizes)})
    limit = large_sample_limit(evaluator.fresh(values)(asked.targets[0]), network)
    return simplified(evaluator.values.only_names().bind(limit), network.facts)


KINDS = {
    "p": Kind(_density, targets=None),
    "P": Kind(_density, targets=None),
    "E": Kind(_mean),
    "Var": Kind(_covariance),
    "sd": Kind(_standard_deviation),
    "Cov": Kind(_covariance, targets=2),
    "Corr": Kind(_correlation, targets=2),
    "mode": _of_law(modes.mode),
    "median": _of_law(lambda law: regions.quantile(law, S.Half)),
    "iqr": _of_law(_interquartile_range),
    "laplace": _of_law(_laplace),
    "quantile": _at_level(regions.quantile, None),
    "interval": _at_level(regions.central_interval, USUAL_LEVEL),
    "hpd": _at_level(regions.highest_density, USUAL_LEVEL),
    "draws": Kind(_draws, options=("size", "seed")),
    "odds": Kind(_odds),
    "BF": Kind(_bayes_factor, targets=2),
    "estimate": Kind(lambda evaluator, asked: decision(evaluator, asked).value, options=("loss",)),
    "bias": Kind(_frequentist),
    "risk": Kind(_frequentist, options=("loss",)),
    "bayes_risk": Kind(_frequentist, options=("loss",)),
    "information": Kind(_information),
    "prior_size": Kind(lambda e, asked: prior_size(_only_variable(e, asked), e.network)),
    "limit": Kind(_limit),
}
