"""Probabilities of events, odds and Bayes factors."""

from sympy import Expr, S

from symbayes.algebra.conditions import Condition, all_of
from symbayes.algebra.support import Support
from symbayes.algebra.tidy import simplified
from symbayes.explain.chains import NOT_FINITE, Result, Steps
from symbayes.explain.densities import family_density, over, part_density
from symbayes.explain.distributions.censoring import stretches_of
from symbayes.explain.distributions.several import by_conditioning, is_normal_sum
from symbayes.explain.distributions.squares import is_square
from symbayes.explain.distributions.weights import weighted_means
from symbayes.explain.explainer import Task
from symbayes.explain.laws import compact, spoken
from symbayes.explain.summaries.moments import LONGEST_RESULT
from symbayes.inference.variable import Variable
from symbayes.laws.law import Law
from symbayes.notation import tree as t
from symbayes.notation.composing import call, difference, extent, given, product, summed
from symbayes.notation.derivation import STANDARD, Block, Prose, text
from symbayes.notation.numerals import decimal, is_rounded
from symbayes.notation.writing import Writer
from symbayes.special import Indicator
from symbayes.special.tails import Tail


def probability(task: Task) -> list[Block]:
    steps, event = task.steps(), task.quantities[0]
    task.derive_all()
    if task.explainer.has_worked_out(task.node):
        return []
    if len(task.quantities) > 1 or not isinstance(event, Indicator) or not task.variables:
        return task.finish(steps)
    if len(task.variables) > 1:
        return _of_several(task)
    law, event = task.derived(task.variables[0]), task.knowledge.values.bind(event)
    if law.name == "Discrete":
        return task.finish(
            steps, "from the table" if _is_equation(task.target) else "add up the table"
        )
    if law.only:
        return _of_one_part(task, law, event)
    if _is_equation(task.target) and any(part.support.is_point for part in law.parts):
        return _by_bayes(task, steps)
    if terms := weighted_means(law, event, task.write):
        steps.then("=", terms, "weigh the components")
    return task.finish(steps)


def _of_several(task: Task) -> list[Block]:
    """One Normal variable is above another where their difference is positive."""
    match task.target:
        case t.Relation((left, right), ("<" | "<=" | ">" | ">=" as sign,)):
            is_bound = t.names_in(right).isdisjoint(v.name for v in task.variables)
            gap, bound = (left, right) if is_bound else (difference(left, right), t.ZERO)
            subject, meaning = given(gap, task.asked.conditions), task.setting.evaluator.fresh()
            are_normal = all(task.knowledge.law(v).name == "Normal" for v in task.variables)
            law = task.setting.try_answer(subject) if are_normal else None
            if law and is_normal_sum(task, meaning(gap), law):
                task.explainer.explain(subject)
                steps = task.steps().then("=", task.ask("P", t.relate(gap, sign, bound)))
                end = meaning(bound)
                ends = Support(-S.Infinity, end) if "<" in sign else Support(end, S.Infinity)
                _standardised(steps, law.only.member.parameters, ends, task.write)
                is_number = task.value.is_number
                return steps.finish(task.value, task.write) if is_number else steps.blocks()
    return task.finish(by_conditioning(task, task.target))


def _of_one_part(task: Task, law: Law, event: Expr) -> list[Block]:
    steps, write, x = task.steps(), task.write, task.write(law.variable)
    stretches = stretches_of(event.args[0], law) if isinstance(event, Indicator) else []
    if len(stretches) == 1 and x not in task.target.children():
        solved = write.but(focus=law.variable)(all_of(_narrower(stretches[0], law)))
        steps.then("=", task.ask("P", solved), text("solve for {}", x))
    if stretches == [Support.point(S.Zero)] and law.hull.ends == (0, 1):
        steps.then("=", difference(t.ONE, task.ask("P", t.relate(x, "=", t.ONE))), "the complement")
        return steps.finish(simplified(1 - law.mean.value, law.facts), write)
    if len(stretches) == 1 and stretches[0].is_point:
        _at_a_point(steps, law, stretches[0], write)
    elif stretches and not any(stretch.is_point for stretch in stretches):
        _over_stretches(task, steps, task.variables[0], law, stretches)
    reason = "the distribution function" if task.value.has(Tail) else ""
    if named := task.short():
        return steps.finish(named.law.expect(event).expression(), named.write, reason)
    return task.finish(steps, reason)


def _narrower(stretch: Support, law: Law) -> list[Condition]:
    """The conditions of a range that the law's own support does not have."""
    own = law.hull.conditions(law.variable)
    return [condition for condition in stretch.conditions(law.variable) if condition not in own]


def _is_equation(event: t.Node) -> bool:
    return isinstance(event, t.Relation) and event.signs == ("=",)


def _by_bayes(task: Task, steps: Steps) -> list[Block]:
    """The probability of a point that has a mass of its own."""
    event, data = task.target, task.asked.conditions
    if not data:
        return task.finish(steps, "the weight of the point mass")
    parts = call("p", t.Given(data, (event,))), call("P", event), call("p", *data)
    steps.then("=", t.Fraction(product(parts[:2]), parts[2]), "Bayes' theorem")
    values = [task.setting.try_answer(part) for part in parts]
    if all(value is not None and value.is_number for value in values):
        *top, bottom = (_figure(value, task.write) for value in values)
        steps.then("=", t.Fraction(t.Product(tuple(top), True), bottom), "from the table", STANDARD)
    return task.finish(steps)


def _at_a_point(steps: Steps, law: Law, point: Support, write: Writer) -> None:
    if law.only and law.only.member and law.hull.discrete:
        family, parameters = law.only.member[:2]
        chance = family_density(family, point.low, parameters, write)
        steps.then("=", chance, f"the {spoken(family)} probability", STANDARD)


def _over_stretches(
    task: Task, steps: Steps, variable: Variable, law: Law, stretches: list[Support]
) -> None:
    is_tail = law.hull.discrete and [s.high for s in stretches] == [S.Infinity]
    is_tail = is_tail and law.hull.low.is_finite and stretches[0].low != law.hull.low

    def total(body: t.Node) -> t.Node:
        if is_tail:
            rest = law.hull._replace(high=stretches[0].low - 1)
            return difference(t.ONE, over(body, law.variable, rest, task.write))
        return summed(over(body, law.variable, stretch, task.write) for stretch in stretches)

    steps.then(
        "=", total(call("p", task.subject(variable))), "the complement" if is_tail else "definition"
    )
    member = law.only and law.only.member
    if member and len(stretches) == 1 and is_square(member):
        if all(parameter.is_number for parameter in member.parameters):
            _standardised(steps, member.parameters, stretches[0], task.write)
    elif member and len(stretches) == 1:
        density = part_density(law.parts[0], task.write)
        if 1 < extent(density) <= LONGEST_RESULT and not is_rounded(density):
            steps.then("=", total(density), f"the {spoken(member.family)} distribution", STANDARD)


def _standardised(steps: Steps, parameters: tuple[Expr, ...], ends: Support, write: Writer) -> None:
    """`Phi((b - mean)/sd) - Phi((a - mean)/sd)`."""
    mean, variance = (compact(parameter, write) for parameter in parameters)

    def below(end: Expr) -> t.Node:
        if end.is_infinite:
            return t.ONE if end > 0 else t.ZERO
        is_worked = parameters[0].is_number and end != parameters[0]
        gap = difference(write(end), mean) if is_worked else write(end - parameters[0])
        return call("Phi", gap if variance == t.ONE else t.Fraction(gap, call("sqrt", variance)))

    steps.then("=", difference(below(ends.high), below(ends.low)), "standardise", STANDARD)


def _figure(value: Expr, write: Writer) -> t.Node:
    """A number as a decimal, since it goes into a fraction."""
    return decimal(value, 5) if value.is_number else write(value)


def odds(task: Task) -> list[Block]:
    chance = task.ask("P")
    task.explainer.explain(chance)
    steps = task.steps().then("=", t.Fraction(chance, difference(t.ONE, chance)), "definition")
    value = task.setting.answer(chance)
    if value.is_number and 1e-3 < value.evalf() < 1 - 1e-3:
        figure = _figure(value, task.write)
        steps.then("=", t.Fraction(figure, difference(t.ONE, figure)), "from above", STANDARD)
    return task.finish(steps)


def bayes_factor(task: Task) -> list[Block]:
    hypotheses, data = task.asked.targets, task.asked.conditions
    if any(map(_is_equation, hypotheses)):
        pairs = [[call("p", t.Given(data, (hypothesis,))) for hypothesis in hypotheses]]
        reason = "the evidence under each"
    else:
        task.derive_all()
        after, before = ([t.question("P", h, *known) for h in hypotheses] for known in (data, ()))
        pairs, reason = [after, before[::-1]], "posterior odds over prior odds"
    steps = task.steps().then("=", product((t.Fraction(*pair) for pair in pairs), True), reason)
    values = [[Result.of(task.setting.try_answer(q)).value for q in pair] for pair in pairs]
    if all(x is not None and x not in NOT_FINITE for pair in values for x in pair):
        ratios = product((t.Fraction(*(_figure(x, task.write) for x in p)) for p in values), True)
        if extent(ratios) <= 2 * LONGEST_RESULT:
            steps.then("=", ratios, "put in the values", STANDARD)
    remark = Prose(("The posterior odds are the prior odds times this factor.",), STANDARD)
    return [*task.finish(steps), remark]
