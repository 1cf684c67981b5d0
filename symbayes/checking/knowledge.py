"""What a document has stated so far: its model, its definitions and its results."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self

from symbayes.checking.formulas import Domain, bare_names, looks_unknown, parts
from symbayes.checking.laws import find_family
from symbayes.notation import tree as t

Topic = Literal["N takes a precision", "one observation", "other chances"]


@dataclass(frozen=True)
class Variable:
    """A random variable, with a law or with the formula of its density.

    `written` is the variable as the formula has it: `θ`, `σ²` or `y[i]`. A `doubt` says why the
    declaration may no longer hold; then it can show a step right, but never wrong.
    """

    name: str
    written: t.Node
    law: t.Node | None = None
    formula: t.Node | None = None
    conditions: tuple[t.Node, ...] = ()
    domain: Domain | None = None
    size: t.Node | None = None
    is_kernel: bool = False
    is_of_whole_sample: bool = False
    is_fixed: bool = False
    is_recent: bool = True
    doubt: str = ""
    exercise: int = 0
    rivals: tuple["Variable", ...] = ()
    """The laws that were listed just before this one, as alternatives to it."""

    @cached_property
    def statement(self) -> t.Node:
        return t.Clauses((self.law or self.formula or t.ONE, *self.conditions))


class Definition(NamedTuple):
    """`arguments` are those of a function, or the index of `z[i] = ...`.

    It `is_recent` until the next heading, and `is_old` once the exercise or the model changes.
    """

    formula: t.Node
    arguments: tuple[t.Node, ...] = ()
    is_value: bool = False
    is_fixed: bool = False
    doubt: str = ""
    is_recent: bool = True
    is_old: bool = False
    is_implied: bool = False
    """A step put this value in without stating it."""
    rounded: t.Node | None = None
    """The decimal that the document went on with."""
    wrong_line: int | None = None


class Result(NamedTuple):
    """What a chain arrived at, if that is wrong or could not be checked. Later work may use it."""

    subject: t.Call
    formula: t.Node
    is_exact: bool
    line: int
    is_wrong: bool
    is_recent: bool = True


@dataclass(frozen=True)
class Knowledge:
    """Statistics are defined under names such as `mean(y)`, and data lists under `y[]`."""

    variables: Mapping[str, Variable] = field(default_factory=dict)
    definitions: Mapping[str, Definition] = field(default_factory=dict)
    domains: Mapping[str, Domain] = field(default_factory=dict)
    results: tuple[Result, ...] = ()
    equations: tuple[tuple[t.Node, t.Node], ...] = ()
    conventions: Mapping[str, str] = field(default_factory=dict)
    settled: frozenset[str] = frozenset()
    """The families whose convention the document has stated outright."""
    unused: frozenset[str] = frozenset()
    """Names of which something is stated that could not be put to use."""

    hints: Mapping[str, t.Node] = field(default_factory=dict)
    """The `prior` and the `likelihood` that the text names in words, or without their variable."""
    chances: Mapping[t.Node, float] = field(default_factory=dict)
    """The stated probabilities of named events."""
    exercise: int = 0
    """How many exercises have begun."""
    heard: frozenset[Topic] = frozenset()
    """What the text suggests, though no formula says so."""

    @cached_property
    def current(self) -> Self:
        """Without the definitions that may no longer hold."""
        kept = {name: x for name, x in self.definitions.items() if not x.is_old}
        return self if len(kept) == len(self.definitions) else replace(self, definitions=kept)

    @cached_property
    def families(self) -> set[str]:
        laws = (x.law for x in self.variables.values() if isinstance(x.law, t.Law))
        return {family.name for law in laws if (family := find_family(law.name))}

    @cached_property
    def data(self) -> list[str]:
        return [name for name in self.variables if not looks_unknown(name)]

    @cached_property
    def in_force(self) -> list[Variable]:
        """The variables of the exercise that declared the last one, and those of no exercise."""
        variables = [x for x in self.variables.values() if not x.name.endswith("_new")]
        return [x for x in variables if x.exercise in (0, variables[-1].exercise)]

    @cached_property
    def model_names(self) -> set[str]:
        return {*self.variables}.union(*(t.names_in(x.statement) for x in self.variables.values()))

    @cached_property
    def equation_names(self) -> set[str]:
        return {name for pair in self.equations for side in pair for name in t.names_in(side)}

    def hearing(self, topic: Topic) -> Self:
        return replace(self, heard=self.heard | {topic})

    def doubting(self, variable: Variable, doubt: str) -> Self:
        doubted = variable if variable.is_fixed else replace(variable, doubt=doubt)
        return replace(self, variables={**self.variables, variable.name: doubted})

    def declaring(self, variable: Variable) -> Self:
        variable, definitions = replace(variable, exercise=self.exercise), dict(self.definitions)
        if (old := definitions.get(variable.name)) and not old.is_fixed:
            del definitions[variable.name]
        others = [(k, x) for k, x in self.variables.items() if k != variable.name]
        results = (x for x in self.results if variable.name not in t.names_in(x.subject))
        variables = dict([*others[-MOST_NAMES:], (variable.name, variable)])
        return replace(self, variables=variables, definitions=definitions, results=tuple(results))

    def defining(self, name: str, definition: Definition) -> Self:
        """A definition replaces any that it would make circular."""
        used = self.reach([definition.formula]) if not definition.is_value else set()
        kept = [
            (other, old)
            for other, old in self.definitions.items()
            if other != name and not (other in used and name in t.names_in(old.formula))
        ]
        definitions = dict([*kept[-MOST_NAMES:], (name, definition)])
        return replace(self, definitions=definitions, unused=self.unused - {name})

    def concluding(self, subject: t.Node, result: Result | None) -> Self:
        others = tuple(old for old in self.results if old.subject != subject)[-MOST_RESULTS:]
        return replace(self, results=others if result is None else (*others, result))

    def parents(self, variable: Variable) -> set[str]:
        return self.behind(variable) & self.variables.keys() - {variable.name}

    def behind(self, variable: Variable) -> set[str]:
        """The symbols of its law. Jeffreys' prior has none of the data that it averages over."""
        return bare_names(self.unfolded([variable.statement]))

    def children(self, name: str) -> list[Variable]:
        others = (x for x in self.variables.values() if x.name != name)
        return [x for x in others if name in t.names_in(x.statement)]

    def reach(self, formulas: Iterable[t.Node]) -> set[str]:
        """The names in these formulas, and in the definitions that they lead to."""
        return {
            node.name
            for formula in self.unfolded(formulas)
            for node in parts(formula)
            if isinstance(node, t.Name)
        }

    def unfolded(self, formulas: Iterable[t.Node]) -> list[t.Node]:
        """These formulas, and the definitions that they lead to."""
        found, seen = list(formulas), set[str]()
        for formula in found:
            for node in parts(formula) if self.definitions else ():
                if (name := _key_of(node)) in self.definitions and name not in seen:
                    seen.add(name)
                    found.append(self.definitions[name].formula)
        return found


def _key_of(node: t.Node) -> str:
    """The name under which its definition would be kept."""
    if isinstance(node, t.Name):
        return node.name
    if isinstance(node, t.Index):
        return f"{_key_of(node.base)}[i]"
    return node.name.rstrip("'") + "()" if isinstance(node, t.Call) else ""


MOST_NAMES, MOST_RESULTS = 200, 12
"""Older ones are forgotten, so that time grows only linearly with a document's length."""
