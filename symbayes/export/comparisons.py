"""Figures that compare laws: before and after the data, under several priors, and as n grows."""

from collections.abc import Callable, Iterator, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import sympy

from symbayes.algebra.product import Product
from symbayes.api.distribution import Distribution
from symbayes.api.model import Model
from symbayes.errors import ModelError, Source
from symbayes.export.charts import Chart
from symbayes.export.curves import Line, Shape, series
from symbayes.export.panel import Panel
from symbayes.export.subjects import target_of
from symbayes.inference import editing
from symbayes.inference.questions import Evaluator
from symbayes.laws.law import Law
from symbayes.multivariate import has_vectors
from symbayes.notation import tree as t
from symbayes.notation.derivation import Text, text
from symbayes.notation.text_reader import read_statements
from symbayes.notation.unicode import unicode

MOST_CURVES, MOST_SIZES = 12, 200
_COLOURS = ("prior", "data", "green", "purple", "orange", "sky", "posterior")
_DASHES = ("solid", "dashed", "dashdotted", "dotted")
SUMMARIES = {"E": "mean", "sd": "sd", "Var": "variance", "median": "median", "mode": "mode"}


def distribution_of(model: Model, subject: t.Node) -> Distribution:
    answer = model.evaluate(subject)
    if not isinstance(answer, Distribution):
        raise ModelError(
            f"I cannot draw {unicode(subject)}. Ask for a distribution such as theta | y, "
            "a probability, an interval, an hpd region, or a point summary.",
            subject.span,
        )
    return answer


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


def update(model: Model) -> Chart:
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


def by_prior(model: Model, subject: t.Node, priors: Sequence[str]) -> Chart:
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
        laws.append(((label.unplaced(),), distribution_of(other, subject)))
    return _compared(subject, text("{} under several priors", t.Call("p", (subject,))), laws)


def by_size(model: Model, nodes: Sequence[t.Node], sizes: Sequence[float]) -> Iterator[Chart]:
    """Data like those given, but of other sizes: the likelihood is raised to the ratio of sizes."""
    _few(sizes, MOST_SIZES, "sizes")
    if not all(isinstance(n, int | float | np.number) and 0 <= n < 1e15 for n in sizes):
        raise ModelError(f"Sample sizes are numbers from 0 to 1e15, unlike {list(sizes)}.")
    counts = sorted(set(map(float, sizes)))
    name, laws_of = (_of_vectors if has_vectors(model.statements) else _of_numbers)(model, counts)
    for node in nodes:
        is_summary = isinstance(node, t.Call) and node.name in SUMMARIES
        subject = node.children()[0] if is_summary and len(node.children()) == 1 else node
        if not (isinstance(subject, t.Given) and (laws := laws_of(subject))):
            asked = f"a posterior such as theta | y, or its {', '.join(SUMMARIES)}"
            raise ModelError(f"Against the sample size I can draw {asked}.", node.span)
        if isinstance(node, t.Call):
            yield _trend(node, name, counts, [getattr(law, SUMMARIES[node.name]) for law in laws])
        else:
            _few(counts, MOST_CURVES, "curves")
            labels = [(t.relate(name, "=", t.Number(f"{n:.15g}")),) for n in counts]
            title = text("The posterior as {} grows", name)
            yield _compared(node, title, list(zip(labels, laws, strict=True)))


_AtSizes = tuple[t.Node, Callable[[t.Node], list[Distribution]]]
"""The name of the size, and a subject's law at each size; none, if that cannot be had."""


def _of_numbers(model: Model, counts: list[float]) -> _AtSizes:
    network = model.network
    Shape(model.posterior)
    name = model.writer(network.sizes[0]) if network.sizes else t.Name("n")
    name = name if isinstance(name, t.Name) and len(network.sizes) < 2 else t.Name("n")
    given = sum(map(network.values.bind, network.sizes)) or sympy.S.One
    likelihood = _likelihood(model)
    laws = [
        _reweighted(model, likelihood.raised(sympy.Rational(repr(n)) / given)) if n else model.prior
        for n in counts
    ]
    return name, lambda subject: laws if subject == model.standard.posterior else []


def _of_vectors(model: Any, counts: list[float]) -> _AtSizes:
    size, models = model.at_sizes([n for n in counts if n])

    def laws_of(subject: t.Node) -> list[Distribution]:
        before = [distribution_of(model, target_of(subject))] if 0 in counts else []
        laws = before + [distribution_of(other, subject) for other in models]
        Shape(laws[0])
        return laws

    return model.writer(size), laws_of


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
        text(f"The posterior {SUMMARIES[question.name]} against {{}}", size),
        (size,),
        (question.unplaced(),),
        (series("trend", x, y),),
        (x[0], x[-1]),
        (bottom, max(y) + margin),
        is_logarithmic=x[0] > 0 and x[-1] > 50 * x[0],
    )
