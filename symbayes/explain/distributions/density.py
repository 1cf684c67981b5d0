"""Questions of the form `p(...)`: the evidence, the likelihood, or a distribution's density."""

from symbayes.algebra.conditions import all_of
from symbayes.explain.chains import Result, Steps, with_result_boxed
from symbayes.explain.densities import part_density
from symbayes.explain.distributions.conclusions import LONGEST_STATEMENT
from symbayes.explain.distributions.evidence import Evidence
from symbayes.explain.distributions.groups import integrate_out_groups
from symbayes.explain.distributions.several import joint_of
from symbayes.explain.distributions.weights import MOST_TERMS, figure
from symbayes.explain.explainer import Task
from symbayes.explain.laws import is_legible, is_named, joint_subject, spoken
from symbayes.inference.conditioning import Knowledge
from symbayes.inference.variable import Variable
from symbayes.laws.law import Law
from symbayes.notation import tree as t
from symbayes.notation.composing import call, product, written_name
from symbayes.notation.derivation import STANDARD, Block, Text, listed, text


def explain_density(task: Task) -> None:
    network = task.setting.network
    names = [x.operands[0] if isinstance(x, t.Relation) else x for x in task.asked.targets]
    data = [variable for variable in network.data if written_name(variable.name) in names]
    if len(data) == len(names) and not task.asked.conditions:
        part = text(" from {}", listed(names)) if len(data) < len(network.data) else ()
        task.explainer.add(("The evidence", *part), with_result_boxed(_evidence(task, data)))
    elif len(data) == len(names) and set(network.ancestry(data)) <= {*data, *task.knowledge.seen}:
        task.explainer.add("The likelihood", with_result_boxed(_likelihood(task, data)))
    else:
        title = text("The {}density of {}", task.stage, listed(names))
        task.explainer.add(title, with_result_boxed(_density(task, names)))


def _evidence(task: Task, data: list[Variable]) -> list[Block]:
    setting, targets = task.setting, task.asked.targets
    unknowns = [v for v in setting.network.ancestry(data) if v not in data and not v.is_sample]
    knowledge = setting.evaluator.knowledge(targets)
    if not unknowns:
        return _of_separate_groups(task, data, knowledge)
    if len(data) > 1 and _are_unrelated(task, data):
        return _of_unrelated_data(task)
    if len(unknowns) > 1 or setting.has_values(knowledge) or not unknowns[0].law.is_proper:
        setting.answer(task.node)  # there may be none, and then there are no steps
    integrate_out_groups(task, knowledge.latent(unknowns[:1]), knowledge)
    joint = joint_of(task, unknowns, targets) if len(unknowns) > 1 else None
    return Evidence(setting, task.node, joint.unknowns if joint else unknowns, knowledge).blocks(
        joint
    )


def _are_unrelated(task: Task, data: list[Variable]) -> bool:
    ancestors = [x for variable in data for x in task.setting.network.ancestry([variable])]
    return len(set(ancestors)) == len(ancestors)


def _of_unrelated_data(task: Task) -> list[Block]:
    """Each has an evidence of its own, of which the first few are worked out."""
    value, parts = Result.of(task.value).value, [call("p", x) for x in task.asked.targets]
    for part in parts[:MOST_TERMS]:
        task.explainer.explain(part)
    steps = task.steps().then("=", product(parts), "they share no unknown")
    if not value.is_number:
        return steps.blocks()
    figures = (figure(task.setting.answer(part), task.write) for part in parts)
    return task.finish(steps.then("=", product(figures, dotted=True), detail=STANDARD))


def _of_separate_groups(task: Task, data: list[Variable], knowledge: Knowledge) -> list[Block]:
    setting = task.setting
    setting.answer(task.node)  # there may be none, and then there are no steps
    integrate_out_groups(task, setting.network.unknowns, knowledge)
    items = (setting.over_items(v, call("p", task.write(v.symbol))) for v in data)
    steps = task.steps().then("=", product(items), "the groups are independent")
    return _ended(task, steps, "put in the values" if setting.has_values(knowledge) else "")


def _likelihood(task: Task, data: list[Variable]) -> list[Block]:
    setting, steps = task.setting, task.steps()
    if all(variable.law.name != "Discrete" for variable in data):
        densities = (setting.over_items(v, _with_bounds(task, v)) for v in data)
        steps.then("=", product(densities, dotted=True), "the sampling model")
    reason = "put in the values" if setting.has_values(task.knowledge) else "multiply out"
    return _ended(task, steps, reason)


def _with_bounds(task: Task, variable: Variable) -> t.Node:
    """One observation's density, with an indicator where a parameter bounds it."""
    parents = {parent.symbol for parent in task.setting.network.parents_of(variable)}
    about = variable.density.split(parents)[0].split((variable.symbol,))[0].conditions
    bounds = [condition for condition in about if condition.sign in ("<", "<=")]
    indicator = call("I", task.write(all_of(bounds))) if bounds else t.ONE
    return product([task.setting.density(variable), indicator])


def _density(task: Task, names: list[t.Node]) -> list[Block]:
    subject, steps = joint_subject(names, task.asked.conditions), task.steps()
    law = task.setting.try_answer(subject)
    priors = [written_name(v.name) for v in task.setting.network.unknowns if not v.parents]
    if law is not None and subject not in priors:
        task.explainer.explain(subject)
        if isinstance(law, Law) and not is_named(law) and not task.value.is_number:
            return []  # its steps have ended on the density
    if isinstance(law, Law) and law.only and law.only.member and task.value == law.density():
        density = part_density(law.only, task.write)
        steps.then("=", density, f"the {spoken(law.only.member.family)} distribution")
        return steps.blocks() + task.proviso(law.variable)
    points = [x for x in task.asked.targets if isinstance(x, t.Relation)]
    return _ended(task, steps, text("put in {}", listed(points)) if points else "")


def _ended(task: Task, steps: Steps, reason: str | Text = "") -> list[Block]:
    """The chain with the answer, unless that is too long to read."""
    is_short = task.value.is_number or is_legible(
        task.write(Result.of(task.value).value), 2 * LONGEST_STATEMENT
    )
    return task.finish(steps, reason) if is_short else steps.blocks()
