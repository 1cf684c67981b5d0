"""Chooses the steps for a question by its kind, and gives them a title."""

from importlib import import_module

from symbayes.explain.chains import with_result_boxed
from symbayes.explain.distributions.density import explain_density
from symbayes.explain.distributions.routing import explain_distribution
from symbayes.explain.explainer import Task
from symbayes.inference.scope import is_list
from symbayes.laws.law import Law
from symbayes.notation import tree as t
from symbayes.notation.derivation import Text, listed, text

_SUMMARIES = {
    "E": "mean",
    "Var": "variance",
    "sd": "standard deviation",
    "mode": "mode",
    "median": "median",
    "quantile": "quantile",
    "iqr": "interquartile range",
    "interval": "central interval",
    "hpd": "region of highest density",
}
_EVENTS = {"p": "probability", "P": "probability", "odds": "odds"}
_TITLES = {
    "BF": "The Bayes factor", "Cov": "The covariance", "Corr": "The correlation",
    "estimate": "The Bayes estimate", "bias": "The bias", "risk": "The risk",
    "bayes_risk": "The Bayes risk", "information": "The Fisher information",
    "laplace": "Laplace's approximation", "limit": "The large-sample limit",
    "prior_size": "The prior's sample size", "draws": "Simulation",
}  # fmt: skip
_METHODS = {
    **dict.fromkeys(("E", "Var"), "expectations.moment"),
    **dict.fromkeys(("p", "P"), "events.probability"),
    **dict.fromkeys(("median", "quantile"), "regions.quantile"),
    "sd": "expectations.standard_deviation",
    "mode": "modes.mode",
    "iqr": "regions.interquartile_range",
    "interval": "regions.interval",
    "hpd": "regions.highest_density",
    "odds": "events.odds",
    "BF": "events.bayes_factor",
    "Cov": "combinations.covariance",
    "Corr": "combinations.correlation",
    "estimate": "decisions.estimate",
    "bias": "risks.bias",
    "risk": "risks.risk",
    "bayes_risk": "risks.bayes_risk",
    "information": "others.information",
    "laplace": "modes.laplace",
    "limit": "others.limit",
    "prior_size": "compromise.prior_size",
    "draws": "others.draws",
    "": "others.compound",
}
"""The function in `summaries` for each question. Its module is imported when it is asked."""


def route(task: Task) -> None:
    name = task.name
    if name in ("p", "P") and _is_density(task):
        explain_density(task)
    elif not name and (isinstance(task.node, t.Given | t.Clauses) or isinstance(task.value, Law)):
        explain_distribution(task)
    else:
        module, method = _METHODS.get(name, "others.stated").split(".")
        blocks = getattr(import_module(f"symbayes.explain.summaries.{module}"), method)(task)
        task.explainer.add(_title(task), with_result_boxed(blocks))


def _title(task: Task) -> Text:
    if task.name in _SUMMARIES:
        return _summary_title(task, _SUMMARIES[task.name])
    if task.name in _EVENTS:
        return text("The {}{} that {}", task.stage, _EVENTS[task.name], listed(task.asked.targets))
    return (_TITLES.get(task.name, "The result"), *_under_loss(task))


def _is_density(task: Task) -> bool:
    """`p(y)` and `p(y = 3)` are densities, and so is the probability of a whole list of data."""
    events = [x for x in task.asked.targets if isinstance(x, t.Relation | t.Logic)]
    values = [x.operands[1] for x in events if isinstance(x, t.Relation) and x.signs == ("=",)]
    return len(values) == len(events) and (task.name == "p" or any(map(is_list, values)))


def _under_loss(task: Task) -> Text:
    loss = task.asked.keywords.get("loss") if task.name else None
    if isinstance(loss, t.Name):
        return (f" under {loss.name.replace('_', '-')} loss",)
    return text(" under the loss {}", loss) if loss else ()


def _summary_title(task: Task, noun: str) -> Text:
    """`The posterior mean`, `The prior predictive variance`, `The posterior mean of log(theta)`."""
    unknowns, stage = task.setting.network.unknowns, task.stage
    is_of_unknowns = bool(task.variables) and all(
        (v.part_of or v) in unknowns for v in task.variables
    )
    if task.only_variable and stage and not is_of_unknowns:
        return (f"The {stage}predictive {noun}",)
    if stage and (task.only_variable,) == unknowns:
        return (f"The {stage}{noun}",)
    return text("The {}{} of {}", stage if is_of_unknowns else "", noun, task.target)
