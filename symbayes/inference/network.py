"""A model compiled: its variables in order, what is known of its symbols, and its values."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import copy
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from sympy import Expr

from symbayes import limits
from symbayes.algebra.facts import Facts
from symbayes.algebra.ranges import read_range
from symbayes.errors import ModelError
from symbayes.inference.building import declared_law, derived_law
from symbayes.inference.declaring import Draft
from symbayes.inference.domains import Domains
from symbayes.inference.misspellings import check_fresh, check_names
from symbayes.inference.relatives import relative
from symbayes.inference.requirements import Requirement
from symbayes.inference.scope import Scope
from symbayes.inference.statements import Statements, is_numbered_item
from symbayes.inference.validation import check_data, check_requirements
from symbayes.inference.values import Values
from symbayes.inference.variable import Variable
from symbayes.notation import tree as t
from symbayes.notation.meaning import as_typed
from symbayes.special import split_item


class Network:
    """`events` are what the model says of data that were not seen exactly, such as `z > 5`."""

    def __init__(self, statements: Sequence[t.Node]) -> None:
        self.source = tuple(statements)
        self.statements = Statements(statements)
        self.scope = Scope(self.statements)
        drafts = {name: Draft(d, self.scope) for name, d in self.statements.declarations.items()}
        if not drafts:
            raise ModelError("The model gives nothing a distribution, as theta ~ Beta(1, 1) would.")
        if len(drafts.keys() | self.scope.places) > limits.SYMBOLS:
            message = f"A model may have {limits.SYMBOLS:,} variables and parameters at most."
            raise ModelError(f"{message} A sample, such as y[i], counts as one.")
        self.parents = {name: _parents(draft, drafts) for name, draft in drafts.items()}
        self.drafts = _parents_first(drafts, self.parents)
        self.values = Values(self.scope)
        about_data = list(filter(self._is_about_data, self.statements.bounds))
        self._domains = self._gather_domains(about_data)
        self.events = list(filter(self._censors, about_data))
        check_names(self)
        check_requirements(self.requirements, self.values)
        self.variables = self._build_variables()
        self.renewed: frozenset[str] = frozenset()
        """Constants of a fresh draw, such as `n_new`, that a question brings in."""
        self._relatives: dict[str, Variable | None] = {}
        check_data(self.variables.values(), self.values)
        for variable in self.data:
            if not variable.law.is_proper:
                message = (
                    f"The density of {variable.name} has an infinite integral over {variable.name}."
                )
                raise ModelError(f"{message} Give its range after a comma.", variable.place)

    @property
    def facts(self) -> Facts:
        return self._domains.facts

    @property
    def requirements(self) -> list[Requirement]:
        return self._domains.requirements

    @cached_property
    def data(self) -> tuple[Variable, ...]:
        """The variables that no other depends on, apart from future ones and lone priors."""
        leaves = (v for v in self.variables.values() if v.parents and not self.children(v.name))
        return tuple(variable for variable in leaves if not is_future(variable.name))

    @cached_property
    def unknowns(self) -> tuple[Variable, ...]:
        data = set(self.data)
        return tuple(v for v in self.variables.values() if v not in data and not is_future(v.name))

    @cached_property
    def sizes(self) -> list[Expr]:
        """How many observations or trials each part of the data stands for, where that is said."""
        samples = [variable.size for variable in self.data if variable.is_sample]
        counts = (v.support for v in self.data if v.support.discrete and not v.is_sample)
        return list(dict.fromkeys([*samples, *(s.high for s in counts if s.is_bounded)]))

    def renewing(self, names: Iterable[str]) -> "Network":
        """The same model, in which a fresh draw has those of these that are like `n_new`."""
        stems = {name.removesuffix("_new") for name in names if is_future(name)}
        others = {*self.variables, *self.scope.items, *self.scope.definitions}
        constants = (stems & self.scope.places.keys()) - others
        if not constants:
            return self
        network = copy(self)
        network.renewed, network._relatives = frozenset(f"{name}_new" for name in constants), {}
        check_fresh(network.renewed - self.scope.definitions.keys(), self)
        return network

    def children(self, name: str) -> list[str]:
        """The variables that depend on one, apart from future ones."""
        return self._children.get(name, [])

    def parents_of(self, variable: Variable) -> list[Variable]:
        return [parent for name in variable.parents if (parent := self.find(name))]

    def find(self, name: str) -> Variable | None:
        """A declared variable, or one that it implies, such as `y_new`, `y[1]` or `sum(y)`."""
        if name in self.variables:
            return self.variables[name]
        if name not in self._relatives:
            self._relatives.setdefault(name, relative(name, self))
        return self._relatives[name]

    def ancestry(self, variables: Iterable[Variable]) -> list[Variable]:
        """These variables and all that they depend on, parents first."""
        found = dict.fromkeys(variables)
        waiting = list(found)
        for variable in waiting:
            fresh = [parent for parent in self.parents_of(variable) if parent not in found]
            found |= dict.fromkeys(fresh)
            waiting += fresh
        return sorted(found, key=lambda variable: (self._ranks[variable.draft.name], variable.name))

    @cached_property
    def _ranks(self) -> dict[str, int]:
        return {name: at for at, name in enumerate(self.drafts)}

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        children = defaultdict(list)
        for child in self.drafts:
            for parent in () if is_future(child) else self.parents[child]:
                children[parent].append(child)
        return dict(children)

    def _is_about_data(self, bound: t.Node) -> bool:
        if alias := t.names_in(bound) & self.scope.statistic_aliases().keys():
            raise ModelError(f"Write the statistic itself in place of {min(alias)}.", bound.span)
        meanings = (self.scope(t.Name(name)) for name in t.names_in(bound))
        stems = {split_item(s)[0] for meaning in meanings for s in meaning.free_symbols}
        about = [name for name in self.drafts if name in stems]
        for name in about:
            if self.children(name) or not self.parents[name]:
                advice = "put its range after its distribution and a comma"
                raise ModelError(f"To confine {name}, {advice}.", bound.span)
        if about and any(map(is_numbered_item, bound.walk())):
            raise ModelError("Declare censored observations apart from the others.", bound.span)
        return bool(about)

    def _gather_domains(self, about_data: list[t.Node]) -> Domains:
        domains = Domains(self.drafts, self.values)
        for bound in self.statements.bounds:
            domains.require(() if bound in about_data else self._required_by(bound))
        for draft in self.drafts.values():
            domains.declare(draft)
        domains.extend_to_samples()
        return domains

    def _required_by(self, bound: t.Node) -> list[Requirement]:
        ways = read_range(bound, self.scope)
        conditions = ways[0] if len(ways) == 1 else ()
        return [Requirement(c, bound, as_typed(bound), "The model") for c in conditions]

    def _censors(self, bound: t.Node) -> bool:
        """Not if it repeats the support, nor if the data are given: then they must keep to it."""
        is_range = all(
            isinstance(part, t.Relation) and "!=" not in part.signs
            for part in (
                bound.operands if isinstance(bound, t.Logic) and bound.word == "and" else (bound,)
            )
        )
        needs = self._required_by(bound) if is_range else []
        if any(map(self.values.has, t.names_in(bound) & self.drafts.keys())):
            self.requirements.extend(needs)
            return False
        return not (needs and all(self.facts.decide(need.condition) for need in needs))

    def _build_variables(self) -> dict[str, Variable]:
        built: dict[str, Variable] = {}
        for draft in sorted(self.drafts.values(), key=_building_order):
            before = [built[name].law for name in draft.declaration.partners if name in built][-1:]
            if draft.derived:
                children = [
                    built[name]
                    for name in self.children(draft.name)
                    if name in built and name not in draft.declaration.partners
                ]
                taken = {*self.scope.places, *self.drafts}
                law, needs = derived_law(draft, children, self.facts, taken, *before)
            else:
                law, needs = declared_law(draft, self.facts, self.values, *before)
            if needs:
                self._domains.require(needs)
                self._domains.extend_to_samples()
                check_requirements(self.requirements, self.values)
                law = law.map(lambda formula: formula, self.facts)
            parents = self.parents[draft.name]
            built[draft.name] = Variable(draft.name, law, parents, draft, draft.index, draft.size)
        return {name: built[name] for name in self.drafts}


def is_future(name: str) -> bool:
    return name.endswith("_new")


def _parents(draft: Draft, drafts: dict[str, Draft]) -> tuple[str, ...]:
    names = {split_item(symbol)[0] for symbol in draft.free_symbols}
    partners = draft.declaration.partners
    names |= set(partners[partners.index(draft.name) + 1 :] if draft.derived and partners else ())
    names |= {draft.name} if draft.is_circular else set()
    return tuple(name for name in drafts if name in names)


def _parents_first(
    drafts: dict[str, Draft], parents: dict[str, tuple[str, ...]]
) -> dict[str, Draft]:
    try:
        return {name: drafts[name] for name in TopologicalSorter(parents).static_order()}
    except CycleError as error:
        first, second, *more = error.args[1]
        way = f", through {second}" if more else ""
        raise ModelError(f"{first} depends on itself{way}.", drafts[first].place) from None


def _building_order(draft: Draft) -> tuple[bool, int]:
    """Derived priors last, and variables that share a density in the order that it gives."""
    partners = draft.declaration.partners
    return bool(draft.derived), partners.index(draft.name) if partners else 0
