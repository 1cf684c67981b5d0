"""Hierarchies: a sample of unknowns, each with data of its own."""

from collections.abc import Iterable

from sympy import S

from symbayes.algebra.tidy import in_factors
from symbayes.explain.chains import Steps
from symbayes.explain.densities import over_laws
from symbayes.explain.distributions.averaging import Average
from symbayes.explain.distributions.conclusions import boxed_if_short
from symbayes.explain.distributions.squares import is_square
from symbayes.explain.explainer import Task
from symbayes.explain.laws import density_label, family_law, joint_subject, law_statement
from symbayes.inference.conditioning import Knowledge
from symbayes.inference.variable import Variable
from symbayes.notation import tree as t
from symbayes.notation.composing import given, product
from symbayes.notation.derivation import Block, Display, Prose, listed, text
from symbayes.special import substitute


def integrate_out_groups(task: Task, latent: Iterable[Variable], knowledge: Knowledge) -> None:
    """Puts first the law of each group's data, with the group's own parameter averaged out."""
    setting, write = task.setting, task.write
    groups = [variable for variable in latent if variable.is_sample]
    pairs = ((g, data) for g in groups for data in knowledge.seen if data.parents == (g.name,))
    for group, data in pairs:
        subject = given(write(data.symbol), setting.parents_of(group))
        if not task.explainer.is_new(subject):
            continue
        labels = [setting.label(v, whole=False) for v in (data, group)]
        average = Average(subject, labels, group.law, write)
        law = average.solve(data.law, setting.names)
        stated = [Display(law_statement(subject, law, write))] if law else []
        title = text("Integrating out {}", write(group.symbol))
        task.explainer.add(title, [*average.steps.blocks(), *stated])


def is_in_a_group(task: Task, variable: Variable) -> bool:
    """Whether it is an item of a sample that the data inform, by number or with unseen parents."""
    group, knowledge = variable.part_of or variable, task.knowledge
    is_mixed = variable.part_of or task.setting.latent_parents(group, knowledge)
    return bool(group.is_sample and is_mixed and knowledge.informs(group))


def explain_item(task: Task, variable: Variable) -> None:
    """`theta[2] | y`: the full conditional of any item, averaged over what the groups share."""
    group, conditions, write = variable.part_of or variable, task.asked.conditions, task.write
    parents = task.setting.latent_parents(group, task.knowledge)
    steps, names = Steps(density_label(task.node)), [write(parent.symbol) for parent in parents]
    task.explainer.explain(given(write(group.symbol), (*names, *conditions)))
    if parents:
        shared = joint_subject(names, conditions)
        task.explainer.explain(shared)
        body = product([t.question("p", task.target, *names, *conditions), density_label(shared)])
        average = over_laws(body, [parent.law for parent in parents], write)
        steps.then("=", average, text("average over {}", listed(names)))
    is_any_item = variable is group and len(parents) == 1
    stated = is_any_item and _shrunk(task, group, parents[0])
    blocks = steps.blocks() + (stated or boxed_if_short(task.node, task.value, write))
    task.explainer.add(text("The posterior of {}", task.target), blocks)


def _shrunk(task: Task, group: Variable, parent: Variable) -> list[Block]:
    """The law of a Normal item whose mean is linear in a Normal parent, in the parent's names."""
    named, general = (
        task.setting.named.get(task.subject(parent)),
        task.setting.in_symbols(task.knowledge),
    )
    outer, part = named and named.law.parts[0].member, general.also_seeing([parent]).law(group).only
    if not (
        named and outer and part and part.member and is_square(outer) and is_square(part.member)
    ):
        return []
    (mean, variance), x, write = part.member.parameters, parent.symbol, named.write
    parts = mean.diff(x), substitute(mean, {x: S.Zero}), variance
    slope, rest, variance = (in_factors(x, general.facts) for x in parts)
    if x in slope.free_symbols | variance.free_symbols:
        return []
    weight = task.setting.names.auxiliary(task.node, "B", str(group.index))
    parameters = weight * outer.parameters[0] + rest, variance + weight**2 * outer.parameters[1]
    words = "Its conditional mean has the slope {} in {}. By total expectation and total variance,"
    return [
        Prose(text(words, t.relate(write(weight), "=", write(slope)), write(x))),
        Display(t.relate(task.node, "~", family_law(outer.family, parameters, write)), boxed=True),
    ]
