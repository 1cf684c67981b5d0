"""Questions about a mean or a variance: of one variable, of an observation, and nested ones."""

from sympy import Expr, Float, Piecewise, S

from symbayes.explain.chains import NOT_FINITE, Result, reading
from symbayes.explain.distributions.groups import is_in_a_group
from symbayes.explain.explainer import Task
from symbayes.explain.laws import compact
from symbayes.explain.summaries.combinations import by_linearity, of_several
from symbayes.explain.summaries.compromise import compromise_blocks
from symbayes.explain.summaries.moments import LONGEST_RESULT, Moments
from symbayes.inference.statistics import statistics_in
from symbayes.inference.variable import Variable
from symbayes.notation import tree as t
from symbayes.notation.composing import call, extent, summed
from symbayes.notation.derivation import STANDARD, Block, Chain, Display, Prose, Step, listed, text
from symbayes.notation.tokens import is_question
from symbayes.special import power


def moment(task: Task) -> list[Block]:
    """`E` and `Var`."""
    function, knowledge = task.quantities[0], task.knowledge
    if any(map(is_question, task.target.walk())):
        return _nested(task, function)
    if len(task.variables) != 1:
        return of_several(task, function)
    (variable,) = task.variables
    shared = task.setting.latent_parents(variable.part_of or variable, knowledge)
    if task.setting.latent_parents(variable, knowledge) and not knowledge.informs(variable):
        return _by_the_parents(task, variable)
    if shared and is_in_a_group(task, variable) and task.value.has(Float):
        task.derived(variable)
        known = (*(task.write(parent.symbol) for parent in shared), *task.asked.conditions)
        return task.finish(_Total(task, known).steps, "quadrature")
    if statistics_in(function):
        return task.finish(task.steps(), "the items are independent")
    return _of_one(task, variable, knowledge.values.bind(function))


def _of_one(task: Task, variable: Variable, function: Expr) -> list[Block]:
    named, blocks = task.named(variable)
    moments = Moments(task.subject(variable), named, task.setting.names)
    method = moments.variance_blocks if task.name == "Var" else moments.mean_blocks
    blocks += _by_name(task, method(function, task.value))
    data = set(task.setting.network.data)
    is_posterior = data and task.only_variable and set(task.knowledge.seen) == data
    if task.name == "E" and is_posterior and task.value not in NOT_FINITE:
        blocks += compromise_blocks(task, variable)
    return blocks


def _by_name(task: Task, blocks: list[Block]) -> list[Block]:
    """A derived quantity that was asked for by its name is first replaced by its definition."""
    if t.names_in(task.target).isdisjoint(task.setting.network.scope.definitions):
        return blocks
    worked = task.ask(task.name, task.write(task.quantities[0]))
    first = Step("=", worked, text("the definition of {}", task.target))
    return [
        block._replace(left=task.node, steps=(first, *block.steps))
        if isinstance(block, Chain) and reading(block.left) == reading(worked)
        else block
        for block in blocks
    ]


class _Total:
    """Total expectation or total variance: the `outer` moments of the `inner` ones."""

    def __init__(self, task: Task, known: tuple[t.Node, ...]) -> None:
        self.outer = ("E",) if task.name == "E" else ("E", "Var")
        self.inner = [t.question(name, task.target, *known) for name in reversed(self.outer)]
        self.terms = list(map(task.ask, self.outer, self.inner))
        reason = f"total {'expectation' if task.name == 'E' else 'variance'}"
        self.steps = task.steps().then("=", summed(self.terms), reason)


def _by_the_parents(task: Task, variable: Variable) -> list[Block]:
    """Total expectation and total variance, by way of the parameters."""
    setting, write, is_mean = task.setting, task.write, task.name == "E"
    latent = setting.latent_parents(variable, task.knowledge)
    for parent in latent:
        task.derived(parent)
    total = _Total(task, setting.parents_of(variable))
    steps, values = (
        total.steps,
        list(map(setting.evaluator.fresh(task.knowledge.values), total.inner)),
    )
    if not any(x.has(Piecewise) or extent(write(x)) > LONGEST_RESULT // 2 for x in values):
        given = summed(map(task.ask, total.outer, map(write, values)))
        steps.then("=", given, "the sampling model", STANDARD)
    result = Result.of(task.value)
    reason = text("the moments of {}", listed(write(parent.symbol) for parent in latent))
    if is_mean or result.value in NOT_FINITE:
        return task.finish(steps, reason)
    parts = summed(compact(Result.of(setting.answer(term)).value, write) for term in total.terms)
    steps.then("=", parts, reason)
    is_shorter = result.value.is_number or extent(write(result.value)) < extent(parts)
    return task.finish(steps) if is_shorter else steps.blocks() + result.proviso(write)


def _nested(task: Task, function: Expr) -> list[Block]:
    """The moment of an answer, such as `E(Var(theta | y))`, which is a function of the data."""
    steps, write, values = task.steps(), task.write, task.setting.network.values
    if not any(values.has(variable.name) for variable in task.variables):
        for inner in filter(is_question, task.target.walk()):
            task.explainer.explain(inner)
    if not function.has(Piecewise) and extent(write(function)) <= LONGEST_RESULT:
        steps.then("=", task.ask(task.name, write(function)), "the inner result")
        by_linearity(task, steps, function)
    names = listed(write(variable.whole) for variable in task.variables)
    return task.finish(steps, text("average over {}", names) if names else "") + _identity(task)


def _identity(task: Task) -> list[Block]:
    """The law of total expectation or of total variance, of which a nested moment is a part."""
    match task.node:
        case t.Call("E", (t.Call("E", (t.Given((theta,), _),)),)):
            words = "On average, the posterior mean is the prior mean:"
            line = t.relate(call("E", theta), "=", task.node)
        case t.Call("E", (t.Call("Var", (t.Given((theta,), _) as subject,)),)) | t.Call(
            "Var", (t.Call("E", (t.Given((theta,), _) as subject,)),)
        ):
            words = "On average, the data lower the variance by as much as they move the mean:"
            parts = call("E", call("Var", subject)), call("Var", call("E", subject))
            line = t.relate(call("Var", theta), "=", summed(parts))
        case _:
            return []
    blocks: list[Block] = [Prose((words,), STANDARD), Display(line, detail=STANDARD)]
    return blocks if task.explainer.is_new(line) else []


def standard_deviation(task: Task) -> list[Block]:
    variance, write = task.ask("Var"), task.write
    task.explainer.explain(variance)
    steps = task.steps().then("=", call("sqrt", variance), "definition")
    if task.only_variable and (named := task.short()):
        root = power(named.law.variance.value, S.Half)
        return steps.then("=", named.write(root), "from above").blocks()
    value = Result.of(task.setting.answer(variance)).value
    if not value.is_number:
        return task.finish(steps) if extent(write(value)) <= LONGEST_RESULT else steps.blocks()
    if value not in NOT_FINITE:
        steps.then("=", call("sqrt", compact(value, write)), "from above", STANDARD)
    return steps.finish(task.value if task.value.is_Rational else task.value.evalf(20), write)
