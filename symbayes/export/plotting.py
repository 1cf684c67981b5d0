"""Decides what a figure of a model shows: its laws, their regions, and how they move with n."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from numbers import Integral
from typing import Any

import numpy as np
import sympy

from symbayes.algebra.product import Product
from symbayes.api.distribution import Distribution
from symbayes.api.model import Model
from symbayes.errors import ModelError, Source, SymbayesError
from symbayes.export.charts import Chart
from symbayes.export.curves import Line, Shape, series
from symbayes.export.entries import add_prior, entries
from symbayes.export.panel import Panel
from symbayes.export.subjects import posteriors, target_of, unknowns_of
from symbayes.inference import editing
from symbayes.inference.questions import Evaluator
from symbayes.laws.law import Law
from symbayes.multivariate import has_vectors
from symbayes.notation import tree as t
from symbayes.notation.derivation import Text, text
from symbayes.notation.text_reader import read_statements
from symbayes.notation.unicode import unicode

MOST_CURVES, MOST_SIZES, MOST_DRAWS = 12, 200, 10**7
MOST_UNASKED = 6
"""Figures of unknowns, and of questions, that a deck shows unasked."""
_COLOURS = ("prior", "data", "green", "purple", "orange", "sky", "posterior")
_DASHES = ("solid", "dashed", "dashdotted", "dotted")
_SUMMARIES = {"E": "mean", "sd": "sd", "Var": "variance", "median": "median", "mode": "mode"}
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
    if len(sizes):
        return list(_by_size(model, nodes or [model.standard.posterior], sizes))
    if priors:
        whole = _marginals(model) if has_vectors(model.statements) else [model.standard.posterior]
        return [_by_prior(model, node, priors) for node in nodes or whole]
    if not all(isinstance(x, Integral) and x >= 0 for x in (draws, seed)) or draws > MOST_DRAWS:
        raise ModelError(f"draws is a whole number up to {MOST_DRAWS}, and seed is not negative.")
    subjects = posteriors(model)
    is_plain = not (nodes or draws) and len(subjects) == 1 and model.standard.given
    if is_plain and not _is_of_vector(model.posterior):
        return [_update(model)]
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
    """Of many unknowns, a few: those that the questions name, or else the first. None is all."""
    subjects, named = posteriors(model), {x for q in questions for x in t.names_in(q)}
    if len(subjects) <= MOST_UNASKED:
        return ()
    asked = [subject for subject in subjects if t.names_in(target_of(subject)) & named]
    return (asked or subjects)[:MOST_UNASKED]


def _is_worth_drawing(model: Model, question: t.Node) -> bool:
    if isinstance(question, t.Call):
        signs = {s for part in question.walk() if isinstance(part, t.Relation) for s in part.signs}
        return question.name == "laplace" or (question.name == "P" and bool(signs - {"=", "!="}))
    return not t.names_in(target_of(question)) <= unknowns_of(model)


def _marginals(model: Model) -> Iterator[t.Node]:
    """The posterior of each unknown number, and of each entry of an unknown vector.

    Of a hierarchy, those of what the groups share.
    """
    subjects = posteriors(model)
    if not has_vectors(model.statements):
        groups = {t.Name(v.name) for v in model.network.unknowns if v.is_sample}
        subjects = [x for x in subjects if target_of(x) not in groups] or subjects
    for subject in subjects:
        if _is_of_vector(distribution := _distribution(model, subject)):
            yield from (_about(subject, entry) for entry in entries(distribution))
        else:
            yield subject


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


def _distribution(model: Model, subject: t.Node) -> Distribution:
    answer = model.evaluate(subject)
    if not isinstance(answer, Distribution):
        raise ModelError(
            f"I cannot draw {unicode(subject)}. Ask for a distribution such as theta | y, "
            "a probability, an interval, an hpd region, or a point summary.",
            subject.span,
        )
    return answer


def _answer(model: Model, node: t.Node, panels: dict[t.Node, Panel]) -> None:
    """Adds a question's answer to the panel of the quantity that it is about."""
    name = node.name if isinstance(node, t.Call) and node.arguments else ""
    is_drawn = name in ("p", "P", "interval", "hpd", "laplace", *_MARKED)
    first = node.arguments[0] if isinstance(node, t.Call) and is_drawn else node
    target = target_of(first)
    event = target if isinstance(target, t.Relation | t.Logic) else None
    if event:
        target = _variable_in(model, event)
    subject = _about(first, target) if is_drawn else node
    panel = panels.setdefault(target, Panel(target))
    panel.subject = node
    shape = panel.add(_distribution(model, subject))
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
        panel.mark(shape, value, _SUMMARIES.get(name, name))


def _variable_in(model: Model, event: t.Node) -> t.Node:
    """The one random quantity of an event, as it is written there."""
    network = model.network
    names = [
        name
        for name in sorted(t.names_in(event))
        if network.find(name) or network.find(f"{name}^2") or name in network.scope.definitions
    ]
    if len(names) != 1 or names[0] in network.scope.definitions:
        sides = event.operands if isinstance(event, t.Relation) else ()
        random = [side for side in sides if t.names_in(side) & set(names)]
        if len(random) != 1:
            raise ModelError(f"To draw {unicode(event)}, it must bound one quantity.", event.span)
        return random[0]
    is_square = not network.find(names[0])
    return t.Power(t.Name(names[0]), t.TWO) if is_square else t.Name(names[0])


def _likelihood(model: Model) -> Product:
    """The factors of the data's density that hold the unknown."""
    standard = model.standard
    knowledge = Evaluator(model.network).knowledge(standard.given)
    if knowledge.events:
        return _total(model.posterior._law).over(_total(model.prior._law))
    whole = Product({}).times(*map(knowledge.observed, knowledge.seen))
    return whole.split((standard.unknown.symbol,))[0]


def _total(law: Law) -> Product:
    if law.only:
        return law.only.kernel.product()
    return Product({sympy.Add(*(p.kernel.product().expression() for p in law.parts)): sympy.S.One})


def _reweighted(model: Model, factor: Product, is_flat: bool = False) -> Distribution:
    """The prior times a factor; or the factor alone, on the prior's support."""
    law, x = model.prior._law, model.prior._law.variable
    if not is_flat:
        terms = [part.kernel.product() for part in law.parts]
    else:
        is_table = all(part.support.is_point for part in law.parts)
        supports = [part.support for part in law.parts] if is_table else [law.hull]
        terms = [Product({}).where(support.conditions(x)) for support in supports]
    return model.posterior._like(Law.of([term.times(factor) for term in terms], x, law.facts))


def _update(model: Model) -> Chart:
    posterior, prior = Shape(model.posterior), Shape(model.prior)
    likelihood = Shape(_reweighted(model, _likelihood(model), is_flat=True))
    panel = Panel(model.standard.prior, ("Prior, likelihood and posterior",))
    panel.subject = model.standard.posterior
    panel.lines += [
        Line(prior, ("prior",), "prior", "dashed", central=False),
        Line(likelihood, ("likelihood, scaled",), "data", "dashdotted", central=False),
        Line(posterior, ("posterior",)),
    ][:: 1 if posterior.is_discrete else -1]  # dashes stay in sight over a solid line
    return panel.chart()


def _compared(subject: t.Node, title: Text, laws: Sequence[tuple[Text, Distribution]]) -> Chart:
    panel = Panel(target_of(subject), title)
    styles = zip(cycle(_COLOURS), cycle(_DASHES))
    panel.lines += [Line(Shape(law), label, *next(styles)) for label, law in laws]
    return panel.chart()


def _few(items: Sequence[Any], most: int, what: str) -> None:
    if len(items) > most:
        raise ModelError(f"A figure holds at most {most} {what}, not {len(items)}.")


def _by_prior(model: Model, subject: t.Node, priors: Sequence[str]) -> Chart:
    """Each is a law such as `Beta(2, 2)`, or statements such as `alpha = 2; beta = 2`."""
    _few(priors, MOST_CURVES, "priors")
    laws = []
    for prior in priors:
        is_whole = "~" in prior or any(sign in prior.partition("(")[0] for sign in "=∝")
        is_whole |= prior.lstrip().startswith("p(")
        source = prior if is_whole else f"{model.standard.unknown.name} ~ {prior}"
        stated = [
            editing.with_known_name(node, model.statements)
            for node in read_statements(Source(source, "prior"))
        ]
        other = Model(editing.replaced(model.statements, stated))
        shown = (
            stated[0].operands[1] if isinstance(stated[0], t.Relation) and not is_whole else None
        )
        label = shown or t.Clauses(tuple(stated))
        laws.append(((label.unplaced(),), _distribution(other, subject)))
    return _compared(subject, text("{} under several priors", t.Call("p", (subject,))), laws)


def _by_size(model: Model, nodes: Sequence[t.Node], sizes: Sequence[float]) -> Iterator[Chart]:
    """Data like those given, but of other sizes: the likelihood is raised to the ratio of sizes."""
    _few(sizes, MOST_SIZES, "sizes")
    if not all(isinstance(n, int | float | np.number) and 0 <= n < 1e15 for n in sizes):
        raise ModelError(f"Sample sizes are numbers from 0 to 1e15, unlike {list(sizes)}.")
    network, counts = model.network, sorted(set(map(float, sizes)))
    Shape(model.posterior)
    name = model.writer(network.sizes[0]) if network.sizes else t.Name("n")
    name = name if isinstance(name, t.Name) and len(network.sizes) < 2 else t.Name("n")
    given = sum(map(network.values.bind, network.sizes)) or sympy.S.One
    likelihood = _likelihood(model)
    laws = [
        _reweighted(model, likelihood.raised(sympy.Rational(repr(n)) / given)) if n else model.prior
        for n in counts
    ]
    posterior = model.standard.posterior
    for node in nodes:
        if node == posterior:
            _few(counts, MOST_CURVES, "curves")
            labels = [(t.relate(name, "=", t.Number(f"{n:.15g}")),) for n in counts]
            title = text("The posterior as {} grows", name)
            yield _compared(node, title, list(zip(labels, laws, strict=True)))
        elif (
            isinstance(node, t.Call) and node.name in _SUMMARIES and node.arguments == (posterior,)
        ):
            yield _trend(node, name, counts, [getattr(law, _SUMMARIES[node.name]) for law in laws])
        else:
            asked = f"{unicode(posterior)}, or its {', '.join(_SUMMARIES)}"
            raise ModelError(f"Against the sample size I can draw {asked}.", node.span)


def _trend(question: t.Call, size: t.Node, counts: list[float], values: list[Any]) -> Chart:
    pairs = [
        (n, float(value))
        for n, value in zip(counts, values, strict=True)
        if isinstance(value, sympy.Expr) and np.isfinite(float(value))
    ]
    if len(pairs) < 2:
        raise ModelError(f"{unicode(question)} is a finite number at fewer than two of the sizes.")
    x, y = zip(*pairs, strict=True)
    margin = 0.08 * (max(y) - min(y) or abs(y[0]) or 1)
    bottom = 0.0 if question.name in ("sd", "Var") else min(y) - margin
    return Chart(
        text(f"The posterior {_SUMMARIES[question.name]} against {{}}", size),
        (size,),
        (question.unplaced(),),
        (series("trend", x, y),),
        (x[0], x[-1]),
        (bottom, max(y) + margin),
        is_logarithmic=x[0] > 0 and x[-1] > 50 * x[0],
    )
