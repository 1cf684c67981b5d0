"""Decides what a figure of a model shows: its laws, with the answers marked on them."""

from collections.abc import Iterator, Sequence
from numbers import Integral

from symbayes.api.distribution import Distribution
from symbayes.api.model import Model
from symbayes.errors import ModelError, SymbayesError
from symbayes.export.charts import Chart
from symbayes.export.comparisons import SUMMARIES, by_prior, by_size, distribution_of, update
from symbayes.export.entries import add_prior, entries
from symbayes.export.panel import Panel
from symbayes.export.subjects import posteriors, target_of, unknowns_of
from symbayes.inference.questions import Evaluator
from symbayes.multivariate import has_vectors
from symbayes.notation import tree as t
from symbayes.notation.composing import difference
from symbayes.notation.unicode import unicode

MOST_DRAWS = 10**7
MOST_UNASKED = 6
"""Figures of unknowns, and of questions, that a deck shows unasked."""
_KEYWORDS = (t.Name("loss"), t.Name("level"))
_MARKED = ("E", "median", "mode", "quantile", "estimate")


def charts(
    model: Model,
    *questions: str | t.Node,
    priors: Sequence[str] = (),
    sizes: Sequence[float] = (),
    draws: int = 0,
    seed: int = 1,
) -> list[Chart]:
    """One chart for each quantity that the questions are about."""
    nodes = [q if isinstance(q, t.Node) else model.read(q) for q in questions]
    priors = [priors] if isinstance(priors, str) else list(priors)
    if priors and len(sizes):
        raise ModelError("A figure compares priors or sample sizes, not both at once.")
    if (priors or len(sizes)) and draws:
        raise ModelError("Draws go over one density, not over several priors or sizes.")
    whole = _marginals(model) if has_vectors(model.statements) else [model.standard.posterior]
    if len(sizes):
        return list(by_size(model, nodes or list(whole), sizes))
    if priors:
        return [by_prior(model, node, priors) for node in nodes or whole]
    if not all(isinstance(x, Integral) and x >= 0 for x in (draws, seed)) or draws > MOST_DRAWS:
        raise ModelError(f"draws is a whole number up to {MOST_DRAWS}, and seed is not negative.")
    subjects = posteriors(model)
    is_plain = not (nodes or draws) and len(subjects) == 1 and model.standard.given
    if is_plain and not _groups(model) and not _is_of_vector(model.posterior):
        return [update(model)]
    panels: dict[t.Node, Panel] = {}
    for node in nodes or _marginals(model):
        _answer(model, node, panels)
    if model.standard.given and has_vectors(model.statements) and not (nodes or draws):
        for panel in panels.values():
            add_prior(model, panel)
    for panel in panels.values() if draws else ():
        panel.add_draws(draws, seed)
    return [panel.chart() for panel in panels.values()]


def chart_of(distribution: Distribution) -> Chart:
    panel = Panel(target_of(distribution.subject))
    panel.add(distribution)
    return panel.chart()


def standard_charts(model: Model, questions: Sequence[t.Node]) -> list[Chart]:
    """The figures that a deck shows unasked: those that the model's values allow."""
    regions = [q for q in questions if isinstance(q, t.Call) and q.name in ("interval", "hpd")]
    others = [[q] for q in questions if q not in regions and _is_worth_drawing(model, q)]
    found = []
    groups: list[Sequence[t.Node]] = [
        *others[:MOST_UNASKED],
        *[regions[:MOST_UNASKED]] * bool(regions),
    ]
    if model.standard.given or not groups:
        groups.insert(0, _unknowns_to_draw(model, questions))
    for asked in groups:
        try:
            found += charts(model, *asked)
        except SymbayesError:
            continue
    return list(dict.fromkeys(found))


def _unknowns_to_draw(model: Model, questions: Sequence[t.Node]) -> Sequence[t.Node]:
    """The unknowns and the groups that the questions name, or else the first few. None is all."""
    subjects, groups = posteriors(model), _groups(model)
    parts = dict.fromkeys(part.unplaced() for question in questions for part in question.walk())
    items = (x for x in parts if isinstance(x, t.Index) and x.children()[0] in groups)
    asked = [_about(subjects[0], item) for item in items if len(t.names_in(item)) == 1]
    named = {name for question in questions for name in t.names_in(question)}
    plain = (subject for subject in subjects if target_of(subject) not in groups)
    asked += [subject for subject in plain if t.names_in(target_of(subject)) & named]
    is_all = asked in ([], subjects) or has_vectors(model.statements)
    return () if is_all and len(subjects) <= MOST_UNASKED else (asked or subjects)[:MOST_UNASKED]


def _is_worth_drawing(model: Model, question: t.Node) -> bool:
    if isinstance(question, t.Call):
        signs = {s for part in question.walk() if isinstance(part, t.Relation) for s in part.signs}
        return question.name == "laplace" or (question.name == "P" and bool(signs - {"=", "!="}))
    is_combined = isinstance(target := target_of(question), t.Sum | t.Product | t.Fraction)
    return is_combined or not t.names_in(target) <= unknowns_of(model)


def _marginals(model: Model) -> Iterator[t.Node]:
    """The posterior of each unknown number, and of each entry of an unknown vector.

    Of a hierarchy, those of what the groups share; if they share nothing, the first groups'.
    """
    subjects, groups = posteriors(model), _groups(model)
    shared = [subject for subject in subjects if target_of(subject) not in groups]
    items = (_about(subject, item) for subject in subjects for item in groups[target_of(subject)])
    for subject in shared or items:
        if _is_of_vector(distribution := distribution_of(model, subject)):
            yield from (_about(subject, entry) for entry in entries(distribution))
        else:
            yield subject


def _groups(model: Model) -> dict[t.Node, list[t.Node]]:
    """The first items of each unknown that is a sample."""
    groups: dict[t.Node, list[t.Node]] = {}
    for unknown in () if has_vectors(model.statements) else model.network.unknowns:
        if unknown.is_sample:
            name, size = t.Name(unknown.name), model.network.values.bind(unknown.size)
            count = min(size, MOST_UNASKED) if size.is_Integer else 1
            groups[name] = [t.Index(name, (t.Number(str(at + 1)),)) for at in range(count)]
    return groups


def _is_of_vector(distribution: Distribution) -> bool:
    return not hasattr(distribution, "_law")


def _about(subject: t.Node, target: t.Node) -> t.Node:
    """The target under the subject's conditions, which a level may follow but is not among."""
    conditions = subject.conditions if isinstance(subject, t.Given) else ()
    kept = tuple(c for c in conditions if t.names_in(c) - {"loss", "level"} and not _is_keyword(c))
    return t.Given((target,), kept) if kept else target


def _is_keyword(node: t.Node) -> bool:
    is_named = isinstance(node, t.Relation) and node.operands[0] in _KEYWORDS
    return is_named or isinstance(node, t.Keyword)


def _answer(model: Model, node: t.Node, panels: dict[t.Node, Panel]) -> None:
    """Adds a question's answer to the panel of the quantity that it is about."""
    name = node.name if isinstance(node, t.Call) and node.arguments else ""
    is_drawn = name in ("p", "P", "interval", "hpd", "laplace", *_MARKED)
    first = node.arguments[0] if isinstance(node, t.Call) and is_drawn else node
    target = target_of(first)
    event = _on_one_side(model, target) if isinstance(target, t.Relation | t.Logic) else None
    if event:
        target = _variable_in(model, event)
    subject = _about(first, target) if is_drawn else node
    panel = panels.setdefault(target, Panel(target))
    panel.subject = node
    shape = panel.add(distribution_of(model, subject))
    if not is_drawn or (name == "p" and not event):
        return
    value = model.evaluate(node)
    if event:
        condition = Evaluator(model.network).condition(event)
        panel.shade(
            shape, model.network.values.hiding(t.names_in(target)).bind(condition), node, value
        )
    elif name == "laplace":
        panel.add(value, ("Laplace's approximation",))
    elif name in ("interval", "hpd"):
        panel.span(shape, value, "central interval" if name == "interval" else "HPD region")
    else:
        panel.mark(shape, value, SUMMARIES.get(name, name))


def _random_names(model: Model, node: t.Node) -> list[str]:
    network = model.network
    return [
        name
        for name in sorted(t.names_in(node))
        if network.find(name) or network.find(f"{name}^2") or name in network.scope.definitions
    ]


def _on_one_side(model: Model, event: t.Node) -> t.Node:
    """`a > b` is drawn as `a - b > 0`."""
    match event:
        case t.Relation((a, b), (sign,)) if _random_names(model, a) and _random_names(model, b):
            return t.relate(difference(a, b), sign, t.ZERO)
    return event


def _variable_in(model: Model, event: t.Node) -> t.Node:
    """The one random quantity of an event, as it is written there."""
    network, names = model.network, _random_names(model, event)
    if len(names) != 1 or names[0] in network.scope.definitions:
        sides = event.operands if isinstance(event, t.Relation) else ()
        random = [side for side in sides if t.names_in(side) & set(names)]
        if len(random) != 1:
            raise ModelError(f"To draw {unicode(event)}, it must bound one quantity.", event.span)
        return random[0]
    is_square = not network.find(names[0])
    return t.Power(t.Name(names[0]), t.TWO) if is_square else t.Name(names[0])
