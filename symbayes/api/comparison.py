"""Compares several models of the same data by their evidence."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

from sympy import Add, Expr, Rational, S

from symbayes.algebra.rational import is_zero, shortest
from symbayes.api.derivation import Derivation
from symbayes.api.model import Model, model
from symbayes.api.objects import Translator
from symbayes.errors import ModelError
from symbayes.notation import tree as t
from symbayes.notation.derivation import Chain, Prose, Section, Step, Table, Text
from symbayes.notation.meaning import Meaning
from symbayes.notation.numerals import decimal


def compare(
    models: Mapping[str, Model | str] | Sequence[Model | str], prior: Sequence[Any] | None = None
) -> Derivation:
    """The posterior probability of each model, as a dict in `.result`.

    The models are equally likely beforehand, unless `prior` gives their probabilities.
    """
    named = models if isinstance(models, Mapping) else {f"M{n}": m for n, m in enumerate(models, 1)}
    read = {str(name): m if isinstance(m, Model) else model(m) for name, m in named.items()}
    weights = _weights(prior, len(read))
    _require_same_data(read)
    evidence = [each.evaluate(t.Call("p", _data(each))) for each in read.values()]
    products = [weight * value for weight, value in zip(weights, evidence, strict=True)]
    chances = [shortest(product / Add(*products)) for product in products]
    first = next(iter(read.values()))

    def cell(value: Expr) -> Text:
        return (decimal(value) if value.is_number else first.writer(value),)

    columns = weights, evidence, [shortest(value / evidence[0]) for value in evidence], chances
    header = ("model", "prior", "evidence", "Bayes factor", "posterior")
    rows = (((name,), *map(cell, row)) for name, *row in zip(read, *columns, strict=True))
    which, data = t.Name("M"), _data(first)
    rule = t.Product((t.Call("p", (t.Given(data, (which,)),)), t.question("P", which)))
    blocks = (
        Chain(t.question("P", which, *data), (Step("propto", rule, ("Bayes' theorem",)),)),
        Prose(("Each Bayes factor is against the first model.",)),
        Table(tuple((word,) for word in header), tuple(rows)),
    )
    title = ("Comparing models",)
    return Derivation(title, (Section(title, blocks),), dict(zip(read, chances, strict=True)))


def _weights(prior: Sequence[Any] | None, count: int) -> list[Expr]:
    if count < 2:
        raise ModelError("Give at least two models to compare.")
    if prior is None:
        return [Rational(1, count)] * count
    weights = [Meaning()(Translator().formula(weight)) for weight in prior]
    is_negative = any(weight.is_number and weight < S.Zero for weight in weights)
    if len(weights) != count or is_negative or not is_zero(Add(*weights) - 1):
        raise ModelError(f"Give {count} prior probabilities that total 1, not {list(prior)}.")
    return weights


def _data(each: Model) -> tuple[t.Node, ...]:
    """In a model with no unknown, such as a point null, all the variables are data."""
    return each.standard.given or each.standard.targets


def _require_same_data(models: Mapping[str, Model]) -> None:
    def observed(each: Model) -> list[Any]:
        values = each.network.values
        return [
            (v.name, v.support.discrete, values.bind(v.size or v.whole), values.lists.get(v.name))
            for v in each.network.data or each.network.unknowns
        ]

    for (first, a), (second, b) in combinations(models.items(), 2):
        ours, theirs = a.network.values.statistics, b.network.values.statistics
        differ = any(theirs.get(statistic, value) != value for statistic, value in ours.items())
        if differ or observed(a) != observed(b):
            raise ModelError(f"{first} and {second} are not models of the same data.")
