"""Chooses the steps to a distribution by what is known, and what must be integrated out."""

from symbayes.explain.distributions import groups, predictive, several
from symbayes.explain.distributions.conclusions import boxed_if_short
from symbayes.explain.distributions.evidence import second_route_blocks
from symbayes.explain.distributions.posterior import Update
from symbayes.explain.distributions.weights import values_of, weighing_blocks
from symbayes.explain.explainer import Task
from symbayes.explain.laws import conditions_of, law_statement
from symbayes.explain.naming import Named
from symbayes.inference.givens import solved_for_variable
from symbayes.inference.variable import Variable
from symbayes.laws.law import Law
from symbayes.notation.composing import given
from symbayes.notation.derivation import STANDARD, Block, Display, Prose, Text, listed, text


def explain_distribution(task: Task) -> None:
    """For a question such as `theta | y`, `y_new | y`, `log(theta)` or `mu, sigma^2 | y`."""
    variable = task.only_variable
    if len(task.asked.targets) > 1:
        several.explain_joint(task)
    elif len(task.variables) != 1:
        several.explain_function(task)
    elif variable is None:
        from symbayes.explain.distributions.changes import change_blocks

        task.explainer.add("A change of variable", change_blocks(task))
    elif variable.part_of and variable.symbol in task.write.shown:
        _total(task, variable)
    elif groups.is_in_a_group(task, variable):
        groups.explain_item(task, variable)
    elif task.knowledge.informs(variable):
        _posterior(task, variable)
    elif parents := task.setting.latent_parents(variable, task.knowledge):
        _predictive(task, variable, parents)
    else:
        statement = Display(law_statement(task.node, task.value, task.write), boxed=True)
        title = "The sampling distribution" if variable.parents else "The prior"
        task.explainer.add(title, [*_solved_conditions(task), statement])


def _solved_conditions(task: Task) -> list[Block]:
    """Says what a condition on a derived quantity makes of the variable."""
    pairs = ((x, solved_for_variable(x, task.setting.evaluator)) for x in task.asked.conditions)
    return [Prose(text("{} means {}.", old, new.unplaced())) for old, new in pairs if new != old]


def _total(task: Task, total: Variable) -> None:
    """The sum of a sample."""
    setting, name = task.setting, task.write(total.symbol)
    parents = setting.latent_parents(total, task.knowledge)
    law = law_statement(given(name, setting.parents_of(total)), total.law, task.write)
    words = Prose(("The items are independent, and their sum has this distribution:",))
    task.explainer.add(text("The distribution of {}", name), [words, Display(law, not parents)])
    if parents:
        _predictive(task, total, parents)


def _posterior(task: Task, variable: Variable) -> None:
    setting, knowledge, subject = task.setting, task.knowledge, task.subject(variable)
    linked, prior = several.linked(task, variable), knowledge.declared(variable, knowledge.facts)
    groups.integrate_out_groups(task, knowledge.latent((variable,)), knowledge)
    if len(linked) > 1:
        from symbayes.explain.distributions.marginal import marginal_blocks

        blocks = marginal_blocks(several.joint_of(task, linked), subject, variable)
        bearing = several.bearing_on(task, linked)
        if idle := [x for x in conditions_of(subject) if x not in bearing]:
            words = text("Nothing links {} to {}, so it drops out.", task.target, listed(idle))
            blocks.insert(0, Prose(words, STANDARD))
    elif not task.explainer.is_new(task.what_matters(variable)):
        words = text("The rest of what is given says nothing more about {}, so", task.target)
        blocks = boxed_if_short(subject, task.value, task.write, words)
    elif (
        prior.only is None or prior.name == "Discrete" or _is_tabled(prior, knowledge.law(variable))
    ):
        blocks = weighing_blocks(setting, subject, variable, knowledge)
    else:
        blocks = Update(setting, subject, variable, knowledge).blocks()
    task.explainer.add(_posterior_title(task, variable, len(linked) > 1), blocks)


def _is_tabled(prior: Law, posterior: Law) -> bool:
    """Whether a family's few values, such as a Bernoulli's, are best updated one by one."""
    return (posterior.name == "Bernoulli" or not posterior.is_member) and bool(values_of(prior))


def _posterior_title(task: Task, variable: Variable, is_marginal: bool) -> Text:
    unknowns, name = task.setting.network.unknowns, task.write(variable.symbol)
    if unknowns == (variable,):
        is_usual = task.asked.conditions == task.setting.standard.given
        return (
            ("The posterior",)
            if is_usual
            else text("The posterior given {}", listed(task.asked.conditions))
        )
    if is_marginal:
        return text("The marginal posterior of {}", name)
    is_conditional = any(seen in unknowns for seen in task.knowledge.seen)
    return text("The {} of {}", "full conditional" if is_conditional else "posterior", name)


def _predictive(task: Task, variable: Variable, parents: list[Variable]) -> None:
    setting, is_posterior = task.setting, bool(task.asked.conditions)
    blocks = predictive.new_draw(setting, variable) + _averaged(task, variable, parents)
    if setting.network.children(variable.draft.name):
        kind = "predictive" if is_posterior else "marginal"
        task.explainer.add(text("The {} distribution of {}", kind, task.target), blocks)
    else:
        whose = text(" of {}", task.target) if variable.part_of else ()
        task.explainer.add(
            (f"The {'posterior' if is_posterior else 'prior'} predictive", *whose), blocks
        )
    if not is_posterior and variable in setting.network.data:
        second = second_route_blocks(setting, variable, parents[0])
        task.explainer.add("The prior predictive, by a second route", second)


def _averaged(task: Task, variable: Variable, parents: list[Variable]) -> list[Block]:
    knowledge, parent = task.knowledge, parents[0]
    prediction = predictive.Prediction(task.setting, task.subject(variable), variable, knowledge)
    if len(parents) > 1:
        return prediction.over_joint(several.joint_of(task, parents))
    if knowledge.informs(parent) or task.setting.latent_parents(parent, knowledge):
        named, introduction = task.named(parent)
        return introduction + prediction.over(named)
    prior = knowledge.law(parent)
    if prior.is_member and knowledge.law(variable).is_member:  # the values can go in last
        general = task.setting.in_symbols(knowledge).law(parent)
        prior = general if general.is_member else prior
    return prediction.over(Named(prior, {}, task.write))
