"""Gives long parameters short names that the model has left free, such as `mu_n` after `mu_0`."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import chain, count
from typing import NamedTuple

from sympy import Expr, Symbol

from symbayes.explain.laws import alike, compact
from symbayes.families import Family
from symbayes.inference.network import Network
from symbayes.inference.variable import Variable
from symbayes.laws.derived import member_law
from symbayes.laws.law import Law
from symbayes.laws.recognition import Match
from symbayes.notation import tree as t
from symbayes.notation.names import name_parts
from symbayes.notation.numerals import equation
from symbayes.notation.writing import Writer


class Named(NamedTuple):
    """A law with short names for its parameters, what those stand for, and a writer for them.

    Names that were brought in to keep long formulas out of sight are `final`: results stay in them.
    """

    law: Law
    values: dict[Expr, Expr]
    write: Writer
    final: bool = False

    @staticmethod
    def of(law: Law, member: Match, names: Sequence[Expr], write: Writer) -> "Named":
        family = member.family
        values = {n: value for n, value in zip(names, member.parameters, strict=True) if n != value}
        domain = (c.substitute(family.values(tuple(names))) for c in family.domain)
        short = member_law(law.variable, Match(family, tuple(names)), law.facts.plus(domain))
        return Named(short, values, leading_with(values, write))

    @property
    def is_numeric(self) -> bool:
        return all(value.is_number for value in self.values.values())

    def equations(self) -> list[t.Node]:
        return list(
            map(equation, map(self.write, self.values), alike(self.values.values(), self.write))
        )

    def filled_in(self, formula: Expr) -> t.Node:
        """The formula with what each name stands for in its place, and nothing worked out."""
        shown = {name: compact(value, self.write) for name, value in self.values.items()}
        return self.write.but(shown=shown)(formula)


def leading_with(names: Iterable[Expr], write: Writer) -> Writer:
    """A writer that puts these names before the model's own, as it does a prior's parameters."""
    new = [name.name for name in names]
    return write.but(order={name: at - len(new) for at, name in enumerate(new)} | dict(write.order))


def is_a_name(x: Expr) -> bool:
    return bool(x.is_Symbol or (x.is_Pow and x.base.is_Symbol and x.exp == 2))


class Names:
    """The names that a derivation has brought in. One key always gets the same names."""

    def __init__(self, network: Network, write: Writer) -> None:
        names = (*network.scope.places, *network.variables, *write.order)
        self._taken = {name_parts(name.removesuffix("^2")) for name in names}  # k1 reads as k_1
        self._stems = {parts.stem for parts in self._taken}
        has_size = any(v.is_sample for v in network.data) or Symbol("n") in network.sizes
        self._mark = "n" if has_size else "1"
        self._given: dict[Hashable, Symbol] = {}
        self._met: set[Hashable] = set()

    def plain(self, key: Hashable, stem: str) -> Symbol:
        """The name itself if it is free."""
        return self._fresh(key, stem, ("", "_0"))

    def updated(self, key: Hashable, stem: str) -> Symbol:
        """A name for what the data turn a parameter into."""
        return self._fresh(key, stem, (f"_{self._mark}",))

    def numbered(self, key: Hashable, stem: str, first: int = 1) -> Symbol:
        """The first free name with a number, from `first` on."""
        return self._fresh(key, stem, tuple(f"_{number}" for number in range(first, first + 9)))

    def auxiliary(self, key: Hashable, stem: str, accent: str = "star") -> Symbol:
        return self._fresh(key, stem, (f"_{accent}",))

    def of_posterior(self, subject: t.Node, variable: Variable, family: Family) -> list[Symbol]:
        """Names for a posterior's parameters, after the prior's where it has that family."""
        stems, prior = list(family.letters), variable.law.only and variable.law.only.member
        if prior and prior.family is family:
            for at, parameter in enumerate(prior.parameters):
                base, k = parameter.as_base_exp()
                if is_a_name(parameter) and base.name not in variable.parents:
                    stems[at] = f"{base.name}^2" if k == 2 else base.name
        if variable.index:  # mu_j would seem to be an item of a mu that the groups share
            is_located = "variance" in family.parameters
            choices = (family.letters, "mv" if is_located else "abc", "rst", "uvw")
            free = (
                x
                for x in choices
                if self._stems.isdisjoint(name_parts(k.removesuffix("^2")).stem for k in x)
            )
            stems = list(next(free, stems))[: len(stems)]
        own = name_parts(variable.name.removesuffix("^2")).subscripts  # of mu_1 beside mu_2
        marks = ("_".join(("", *own, str(variable.index or self._mark))),)
        return [self._fresh((subject, family, at), stem, marks) for at, stem in enumerate(stems)]

    def undefined(self, definitions: Iterable[t.Node]) -> list[t.Node]:
        """Those of the definitions that the reader has not met, and is now taken to have met."""
        return list(filter(self.is_new, definitions))

    def has_met(self, matter: Hashable) -> bool:
        return matter in self._met

    def is_new(self, matter: Hashable) -> bool:
        """Whether a question, or anything else that is said once, comes up for the first time."""
        count = len(self._met)
        self._met.add(matter)
        return len(self._met) > count

    def _fresh(self, key: Hashable, stem: str, marks: tuple[str, ...]) -> Symbol:
        if key not in self._given:
            root = stem.removesuffix("^2")
            letter = name_parts(root).stem
            endings = chain((*marks, "_star"), (f"_{number}" for number in count(2)))
            name = next(letter + x for x in endings if name_parts(letter + x) not in self._taken)
            self._taken.add(name_parts(name))
            self._given[key] = Symbol(name + stem.removeprefix(root))
        return self._given[key]
