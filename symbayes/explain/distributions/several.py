"""Questions about the distribution of several variables at once."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sympy import Expr

from symbayes.explain.chains import Steps
from symbayes.explain.densities import has_one_measure, over_law
from symbayes.explain.distributions.conclusions import LONGEST_STATEMENT, boxed_if_short
from symbayes.explain.distributions.groups import integrate_out_groups
from symbayes.explain.explainer import Task
from symbayes.explain.laws import joint_statement
from symbayes.inference.conditioning import Knowledge
from symbayes.inference.variable import Variable
from symbayes.laws.law import Law
from symbayes.notation import tree as t
from symbayes.notation.composing import call, extent, product
from symbayes.notation.derivation import Block, Display, Prose, Text, listed, text

if TYPE_CHECKING:
    from symbayes.explain.distributions.joint import Joint


def _with_latent(variables: Sequence[Variable], knowledge: Knowledge) -> set[Variable]:
    """Unseen groups are left out: each of their items is integrated out on its own."""
    return {*variables, *(v for v in knowledge.latent(variables) if not v.is_sample)}


def linked(task: Task, variable: Variable) -> list[Variable]:
    """The unknowns whose posterior cannot be had apart from this one's."""
    knowledge, network = task.knowledge, task.setting.network
    unknowns, found = _with_latent((variable,), knowledge), {variable}
    families = (
        {child.name, *child.parents, *child.draft.declaration.partners}
        for child in network.ancestry((*unknowns, *knowledge.seen, *knowledge.watched))
    )
    factors = [{v for v in unknowns if v.name in names} for names in families]
    for _ in unknowns:
        found = found.union(*(factor for factor in factors if factor & found))
    return list(found)


def _is_stated(condition: t.Node) -> bool:
    return not isinstance(condition, t.Name)


def bearing_on(task: Task, variables: Sequence[Variable]) -> tuple[t.Node, ...]:
    """The conditions, less the data that nothing links to these unknowns."""
    network, conditions = task.setting.network, task.conditions_for(variables)
    kin = {other for variable in variables for other in linked(task, variable)}
    seen = (v for v in task.knowledge.seen if v in network.data)
    idle = {t.Name(v.name) for v in seen if kin.isdisjoint(network.ancestry([v]))}
    is_plain = not any(map(_is_stated, conditions)) and not idle.issuperset(conditions)
    return tuple(x for x in conditions if x not in idle) if is_plain else conditions


def joint_of(
    task: Task, variables: Sequence[Variable], conditions: tuple[t.Node, ...] | None = None
) -> "Joint":
    """The joint distribution of some unknowns, with its steps put before if they are new."""
    conditions = bearing_on(task, variables) if conditions is None else conditions
    knowledge, joints = task.setting.evaluator.knowledge(conditions), task.explainer.joints
    unknowns = _with_latent([v for v in variables if v not in knowledge.seen], knowledge)

    def is_outer(variable: Variable) -> bool:
        return variable.name.endswith("^2") or any(variable.name in v.parents for v in unknowns)

    declared = (v for v in task.setting.network.variables.values() if v in unknowns)
    ordered = tuple(sorted(declared, key=is_outer))
    key = ordered, frozenset(knowledge.seen), frozenset(x for x in conditions if _is_stated(x))
    if key not in joints:
        from symbayes.explain.distributions.joint import Joint

        integrate_out_groups(task, knowledge.latent(ordered), knowledge)
        joints[key] = Joint(task.setting, ordered, conditions)
        title: Text = (f"The joint {'posterior' if conditions else 'prior'}",)
        if len(conditions) < len(task.conditions_for(variables)):
            title += text(" of {}", listed(task.write(v.symbol) for v in ordered))
        task.explainer.add(title, joints[key].blocks())
    return joints[key]


def explain_joint(task: Task) -> None:
    """`mu, sigma^2 | y`."""
    unknowns = [v for v in task.setting.network.unknowns if not v.is_sample]
    are_unknowns = set(task.variables) <= set(unknowns)
    if are_unknowns and any(len(linked(task, variable)) > 1 for variable in task.variables):
        joint = joint_of(task, task.variables)
        is_whole = {*joint.unknowns} == {*task.variables}
        if joint.factorisation or (is_whole and (joint.linear or joint.normal_law)):
            return
    elif task.asked.conditions:
        task.derive_all()
    statement = joint_statement(task.node, task.value, task.write)
    if extent(statement) <= 2 * LONGEST_STATEMENT:
        words = Prose(("As a product of one distribution for each variable,",))
        task.explainer.add("The joint distribution", [words, Display(statement, boxed=True)])


def explain_function(task: Task) -> None:
    """`theta_1 - theta_2 | x, y`, by its moments or by its distribution function."""
    from symbayes.explain.distributions.changes import convolution_blocks

    task.derive_all()
    blocks: list[Block] = []
    if is_normal_sum(task, task.quantities[0], task.value):
        for name in ("E", "Var"):
            task.explainer.explain(task.ask(name))
        blocks.append(Prose(("A linear function of jointly Normal variables is Normal, so",)))
    elif _are_independent(task) and (convolved := convolution_blocks(task)):
        blocks += convolved
    elif task.variables and not task.variables[0].is_sample:
        point = task.write(task.setting.names.plain("point", "z"))
        slope = (
            "steps are the probabilities" if task.value.hull.discrete else "slope is the density"
        )
        blocks += by_conditioning(task, t.relate(task.target, "<=", point)).blocks()
        blocks.append(Prose(text("As a function of {}, its {}.", point, slope)))
    blocks += boxed_if_short(task.node, task.value, task.write)
    task.explainer.add(text("The distribution of {}", task.target), blocks)


def _are_independent(task: Task) -> bool:
    """Whether the question is about two variables, and nothing that is unseen links them."""
    network, pair = task.setting.network, task.variables
    is_plain = all(v.name in network.variables and not v.is_sample for v in pair)
    if len(pair) != 2 or not is_plain or task.knowledge.events:
        return False
    return set(linked(task, pair[0])).isdisjoint(linked(task, pair[1]))


def is_normal_sum(task: Task, function: Expr, law: Law | None) -> bool:
    """Whether a function that has this law is linear in Normal variables."""
    symbols = {variable.symbol for variable in task.variables}
    if law is None or law.name != "Normal" or any(v.is_sample for v in task.variables):
        return False
    is_linear = all(symbols.isdisjoint(function.diff(x).free_symbols) for x in symbols)
    return is_linear and all(task.knowledge.law(v).name == "Normal" for v in task.variables)


def by_conditioning(task: Task, event: t.Node) -> Steps:
    """The probability of an event about several variables, as an average over the first."""
    first = task.variables[0]
    name = task.write(first.symbol)
    inner = t.question("P", event, name, *task.asked.conditions)
    body = product([inner, call("p", task.subject(first))])
    law = task.derived(first)
    average = over_law(body, law, task.write) if has_one_measure(law) else task.ask("E", inner)
    return Steps(task.ask("P", event)).then("=", average, text("condition on {}", name))
