"""Arbitrary functions and laws, to stand in for those that a document leaves open.

A step that holds for them, such as Bayes' theorem, holds in general. One that fails is undecided.
"""

from collections.abc import Collection, Mapping, Sequence
from zlib import crc32

from symbayes.checking.formulas import REAL, Domain, looks_unknown, minus, number, times
from symbayes.checking.laws import find_family
from symbayes.notation import tree as t

_HYPERPARAMETERS = (("a", "b"), ("alpha", "beta"), ("a_0", "b_0"), ("alpha_0", "beta_0"))


def _constant(name: str, salt: object) -> t.Node:
    """A number between 1 and 2 that has nothing special about it."""
    return number(1 + crc32(f"{name} {salt}".encode()) / 2**32)


def some_function(name: str, arguments: Sequence[t.Node]) -> t.Node:
    """A smooth function with values between 2 and 6."""
    terms = (t.Fraction(x, times(t.TWO, _constant(name, at))) for at, x in enumerate(arguments))
    mixed = t.Sum((*terms, t.Neg(_constant(name, "shift"))))
    bump = t.Fraction(_constant(name, "height"), t.Sum((t.ONE, t.Power(mixed, t.TWO))))
    return t.Sum((t.ONE, _constant(name, "floor"), bump))


def some_entry(name: str, row: t.Node, column: t.Node) -> t.Node:
    """The entry of an array with nothing special about it."""

    def item(part: str, index: t.Node) -> t.Node:
        return t.Index(t.Name(f"{name}_{part}"), (index,))

    products = (times(item(f"row{k}", row), item(f"column{k}", column)) for k in (1, 2))
    return t.Fraction(t.Sum(tuple(products)), t.Number("8"))


def some_table(name: str, parents: Sequence[t.Node]) -> t.Node:
    """A law on 1 and 2 that depends on all the parents."""
    chance = t.Fraction(t.ONE, some_function(name, parents))
    pairs = t.Pair(t.ONE, chance), t.Pair(t.TWO, minus(t.ONE, chance))
    return t.Law("Discrete", (t.Group("{}", pairs),))


def some_law(name: str, parents: Sequence[t.Node], domain: Domain) -> t.Node:
    """A law on the domain that depends on all the parents."""
    shape, other = some_function(name, parents), t.Sum((t.ONE, _constant(name, "other")))
    if domain.is_whole:
        return t.Law("Poisson", (shape,))
    if domain == REAL:
        return t.Law("N", (minus(shape, other), t.Keyword("var", other)))
    if domain.high is not None:
        return t.Law("Beta", (shape, other))
    return t.Law("Gamma", (shape, t.Keyword("rate", other)))


def likely_laws(
    name: str, hints: Mapping[str, t.Node], symbols: Collection[str], unknowns: Sequence[str]
) -> list[t.Node | None]:
    """The laws that words such as "a Gamma prior" or "Poisson data" may mean. None is flat."""
    hint = hints.get("prior" if looks_unknown(name) else "likelihood")
    family = find_family(hint.name) if isinstance(hint, t.Law) else None
    if not (family and isinstance(hint, t.Law)):
        return []
    if hint.arguments:
        return [hint]
    count = len(family.parameters)
    if looks_unknown(name):
        pairs = (pair for pair in _HYPERPARAMETERS if set(pair[:count]) <= set(symbols))
        found = [t.Law(hint.name, tuple(map(t.Name, pair[:count]))) for pair in pairs if count < 3]
        return [None] if family.name == "Uniform" else [*found]
    trials = [t.Name("n")] * (family.name == "Binomial")
    arguments = (*trials, *map(t.Name, unknowns))
    return [t.Law(hint.name, arguments)] if len(arguments) == count else []
