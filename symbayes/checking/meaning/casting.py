"""Settles which variables a step has: those declared, and stand-ins where none fits."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from symbayes.checking import formulas as f
from symbayes.checking.formulas import Domain, parts
from symbayes.checking.knowledge import Variable
from symbayes.checking.meaning.stand_ins import likely_laws, some_law, some_table
from symbayes.checking.subjects import variable_name
from symbayes.notation import tree as t
from symbayes.notation.substitution import replaced
from symbayes.notation.unicode import unicode

if TYPE_CHECKING:
    from symbayes.checking.meaning.network import Network

ALL_DATA = {"D", "data", "Data", "obs", "observations"}


class Cast:
    def __init__(self, network: Network) -> None:
        self.network, self.resolver = network, network.resolver
        self.knowledge, self.symbols = network.knowledge, network.symbols

    def variables(self) -> dict[str, Variable]:
        """The declared variables, and stand-ins for the others that the step asks about."""
        declared = {**self.knowledge.variables, **{x.name: x for x in self._counts_as_trials()}}
        asked = {name: written for name, written, _ in self._asked()}
        wanted = self._undeclared()
        wanted |= {x.name: x.written for x in declared.values() if x.doubt and x.name in asked}
        wanted |= {x.name: x.written for x in self._unlinked()}
        unknowns = [x for x in (*declared, *wanted) if x in asked and f.looks_unknown(x)]
        parents: list[str] = []
        for name in sorted(wanted, key=lambda name: (not f.looks_unknown(name), name)):
            given = parents + ([] if f.looks_unknown(name) else unknowns)
            given = [x for x in given if name not in self._names_behind(declared.get(x))]
            arguments = [t.Name(x) for x in dict.fromkeys(given) if x not in self.symbols.samples]
            doubt = f"No distribution is stated for {unicode(wanted[name])}."
            domain = self._stand_in_domain(name)
            options = [declared[name], *declared[name].rivals] if name in declared else []
            for law in likely_laws(name, self.knowledge.hints, self.symbols.bare, unknowns[-1:]):
                flat = Variable(name, wanted[name], formula=t.ONE, is_kernel=domain != f.UNIT)
                options.append(
                    Variable(name, wanted[name], law) if law else replace(flat, domain=domain)
                )
            law = (
                some_table(name, arguments)
                if self.symbols.is_generic
                else some_law(name, arguments, domain)
            )
            options.append(Variable(name, wanted[name], law))
            chosen = self.resolver.choices.pick(("law", name), options)
            declared[name] = replace(chosen, doubt=options[0].doubt or doubt)
            self.network.is_guessed |= chosen is options[-1]
            parents.append(name)
        return declared

    def _counts_as_trials(self) -> Iterator[Variable]:
        """One count out of n that the step takes for a sample of n: its items are single trials."""
        for variable in self.knowledge.variables.values():
            size, is_single = self.symbols.size(variable.name), isinstance(variable.written, t.Name)
            if (
                is_single
                and variable.name in self.symbols.samples
                and size in parts(variable.statement)
            ):
                law = variable.law and replaced(variable.law, size, t.ONE)
                formula = variable.formula and replaced(variable.formula, size, t.ONE)
                if not variable.is_of_whole_sample:
                    yield replace(variable, law=law, formula=formula)

    def _unlinked(self) -> Iterator[Variable]:
        """Data that the step takes to depend on a parameter, though their declaration does not."""
        known = self.knowledge.variables
        for node in (
            x for x in self.symbols.nodes if isinstance(x, t.Call) and x.name in ("p", "P")
        ):
            about, given = (
                {*filter(None, map(variable_name, side))} for side in f.sides_of_bar(node)
            )
            unknowns = {x for x in given if f.looks_unknown(x) or x in known} - about
            sources = set().union(*(self._names_behind(known.get(x)) for x in unknowns))
            for variable in (known[x] for x in about.intersection(self.knowledge.data)):
                behind = self._names_behind(variable)
                is_linked = unknowns & behind or sources & (behind | about)
                if unknowns and not is_linked and not variable.is_fixed:
                    yield variable

    def _asked(self) -> list[tuple[str, t.Node, str]]:
        """Each variable that a question may be about, as written, and its role there."""
        found = []
        for node in self.symbols.nodes:
            if not (isinstance(node, t.Call) and f.is_question(node)):
                continue
            targets, conditions = f.sides_of_bar(node)
            about = [x for target in targets for x in self._subjects(target, node.name)]
            is_of_data = any(not f.looks_unknown(name) for name, _ in about)
            found += [(name, written, "target") for name, written in about]
            for condition in conditions:
                role = "explains data" if is_of_data else "condition"
                found += [(*pair, role) for pair in self._subjects(condition, "p")]
        return found

    def _subjects(self, node: t.Node, question: str) -> list[tuple[str, t.Node]]:
        if isinstance(node, t.Relation):
            node = node.operands[len(node.operands) // 3]
        if (power := f.as_power(node)) and (question != "p" or power[0].endswith("_new")):
            is_declared = power[0].removesuffix("_new") in self.knowledge.variables
            node = t.Name(power[0]) if is_declared or not f.looks_unknown(power[0]) else node
        if found := self.network.mention(node, is_sure=False):
            return [
                (
                    found.name,
                    node if found.key == found.name and f.as_power(node) else t.Name(found.name),
                )
            ]
        if question in ("p", "P") or self.knowledge.reach([node]) & self.knowledge.variables.keys():
            return []
        likely = (name for name in sorted(f.free_names(node)) if name in ("X", "Y", "theta"))
        return [(name, t.Name(name)) for name in likely]

    def _undeclared(self) -> dict[str, t.Node]:
        model = set().union(*map(self._names_behind, self.knowledge.variables.values()))
        has_data = any(not f.looks_unknown(name) for name in self.knowledge.variables)
        wanted: dict[str, t.Node] = {}
        for name, written, role in self._asked():
            definition = self.knowledge.definitions.get(name)
            if name in self.knowledge.variables or (name in ALL_DATA and has_data):
                continue
            if definition is not None and not definition.is_value:
                continue
            is_constant = name in model or name.split("_")[0] in f.CONSTANT_LETTERS
            is_random = role == "explains data" or not f.looks_unknown(name)
            is_random |= all(map(f.is_question, self.symbols.sides[-2:]))  # it claims independence
            if role == "target" or (is_random and not is_constant):
                wanted.setdefault(name, written)
        return wanted

    def _stand_in_domain(self, name: str) -> Domain:
        for result in self.knowledge.results:
            if (
                isinstance(result.formula, t.Law)
                and t.Name(name) in f.sides_of_bar(result.subject)[0]
            ):
                return self.resolver.density(result.formula, t.Name(name)).domain
        return self.network.parameter_domains.get(name) or self.symbols.likely_domain(name)

    def _names_behind(self, variable: Variable | None) -> set[str]:
        return self.knowledge.behind(variable) if variable else set()
