"""Gives names to the numbers that would clutter a model's steps, so that they go in last.

Worked with as numbers, `sd=7.5` would run through the steps as 0.00888889 and `sqrt(2/pi)/15`.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sympy import Expr

from symbayes.errors import SymbayesError
from symbayes.inference.arguments import Member
from symbayes.inference.network import Network
from symbayes.inference.questions import Evaluator
from symbayes.inference.variable import Variable
from symbayes.inference.vocabulary import writer_for
from symbayes.notation import tree as t
from symbayes.notation.composing import fraction, product, written_name
from symbayes.notation.names import name_parts
from symbayes.notation.writing import Writer

_MOST_LAWS = 6
"""Past this many, a reader could not keep the names apart."""


class _Stated(NamedTuple):
    """A family as it is typed: a variable's whole law, or one component of it."""

    variable: Variable
    node: t.Law
    member: Member


def with_named_constants(
    evaluator: Evaluator, writer: Writer, questions: Sequence[t.Node] = ()
) -> tuple[Evaluator, Writer]:
    """The same model with names for its constants, if it has data and one of them is awkward."""
    network = evaluator.network
    laws = [law for variable in network.variables.values() for law in _stated_laws(variable)]
    is_needed = any(_is_awkward(law.member, writer.decimals) for law in laws)
    if not (is_needed and network.data and len(laws) <= _MOST_LAWS):
        return evaluator, writer
    try:
        named = Network(_Naming(network, laws, questions).statements())
    except SymbayesError:  # the model as it was typed gives the error its place
        return evaluator, writer
    return Evaluator(named), writer_for(named)


def _stated_laws(variable: Variable) -> list[_Stated]:
    """Those given by their parameters. A uniform law, or one for a table, keeps its numbers."""
    draft = variable.draft
    nodes = [node for node in draft.declaration.right.walk() if isinstance(node, t.Law)]
    is_tabled = (
        not variable.parents and variable.support.discrete and variable.support.high.is_Integer
    )
    if draft.derived or is_tabled or len(nodes) != len(draft.components):
        return []
    members = (component.member for component in draft.components)
    return [
        _Stated(variable, node, member)
        for node, member in zip(nodes, members, strict=True)
        if member and None not in member.written and member.family.name != "Uniform"
    ]


def _has_variance(member: Member) -> bool:
    return "precision" in member.family.spellings and "variance" in member.family.parameters


def _is_awkward(member: Member, among_decimals: bool = True) -> bool:
    if _has_variance(member):
        return bool(member.parameters[1].as_coeff_Mul()[0] != 1)
    return among_decimals and any(x.is_Rational and not x.is_Integer for x in member.parameters)


def _unstacked(node: t.Node) -> t.Node:
    """`precision=1/6` is the variance 6."""
    match node:
        case t.Fraction(t.ONE, t.Fraction(top, bottom)):
            return fraction(bottom, top)
    return node


class _Naming:
    """A prior's numbers all get names, and the data's if they are awkward; 0 stays 0."""

    def __init__(self, network: Network, laws: list[_Stated], questions: Iterable[t.Node]) -> None:
        self.network, self.laws = network, laws
        names = {"n", "p"}.union(*map(t.names_in, (*network.source, *questions)))
        self.taken = set(map(name_parts, names))
        self.values: list[t.Node] = []

    def statements(self) -> list[t.Node]:
        laws = [(law.node, self._law(law)) for law in self.laws]

        def renamed(node: t.Node) -> t.Node:
            found = (new for old, new in laws if node == old and node.span == old.span)
            return next(found, None) or node.map(renamed)

        return [*self.values, *map(renamed, self.network.source)]

    def _level(self, variable: Variable) -> str:
        if variable not in self.network.unknowns:
            return "data"
        return "groups" if variable.is_sample else "prior"

    def _ending(self, law: _Stated) -> str:
        """A number among laws that are alike, and a 0 for a prior whose letters others need."""
        level, family = self._level(law.variable), law.member.family
        kin = [other for other in self.laws if other.member.family is family]
        alike = [other for other in kin if self._level(other.variable) == level]
        if len(alike) > 1:
            return f"_{1 + [other is law for other in alike].index(True)}"
        has_groups = any(self._level(other.variable) == "groups" for other in kin)
        return "_0" * (level == "prior" and (has_groups or _has_variance(law.member)))

    def _law(self, law: _Stated) -> t.Node:
        member, is_prior = law.member, self._level(law.variable) != "data"
        if not is_prior and not _is_awkward(member):
            return law.node
        family, ending = member.family, self._ending(law)
        letters = list(family.letters)
        if _has_variance(member) and (not is_prior or "tau" in self.network.scope.places):
            letters[1] = "sigma^2"
        arguments = [node for node in member.written if node]
        for at, (letter, value) in enumerate(zip(letters, member.parameters, strict=True)):
            if value.is_Rational and value != 0:
                arguments[at] = self._named(letter, ending, _unstacked(arguments[at]))
            elif at == 1 and is_prior and _has_variance(member) and _is_awkward(member):
                arguments[at] = self._counted(value, ending) or arguments[at]
        keywords = map(t.Keyword, family.parameters, arguments)
        return t.Law(family.name, (*keywords, *family.written_variant))

    def _counted(self, variance: Expr, ending: str) -> t.Node | None:
        """A multiple of an unknown variance, as `sigma^2/kappa` or `1/(kappa tau)`."""
        number, rest = variance.as_coeff_Mul()
        spread, k = rest.as_base_exp()
        if not spread.is_Symbol or k not in (1, -1):
            return None
        count = self._named("kappa", ending, Writer(decimals=True, exact=True)(1 / number))
        name = written_name(spread.name)
        return t.Fraction(name, count) if k == 1 else t.Fraction(t.ONE, product([count, name]))

    def _named(self, letter: str, ending: str, value: t.Node) -> t.Node:
        """A free name for a value; the value itself if there is none."""
        root = letter.removesuffix("^2")
        name = next(
            (n for n in (root + ending, f"{root}_0") if name_parts(n) not in self.taken), None
        )
        if name is None:
            return value
        self.taken.add(name_parts(name))
        named = written_name(name + letter.removeprefix(root))
        is_by_root = root != letter and isinstance(value, t.Power) and value.exponent == t.TWO
        left, right = (x.children()[0] if is_by_root else x for x in (named, value))
        self.values.append(t.relate(left, "=", right))
        return named
