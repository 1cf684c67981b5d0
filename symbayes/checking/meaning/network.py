"""The random variables that one step speaks of, each with the density that the model gives it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from symbayes.checking import formulas as f
from symbayes.checking import laws
from symbayes.checking.formulas import INDEX, Domain, parts
from symbayes.checking.knowledge import Result, Variable
from symbayes.checking.laws import Density
from symbayes.checking.meaning.casting import ALL_DATA, Cast
from symbayes.checking.subjects import variable_in, variable_name
from symbayes.checking.symbols import item_of, statistic_of
from symbayes.errors import UndecidedError
from symbayes.notation import tree as t
from symbayes.notation.latex_reader.laws import as_law
from symbayes.notation.substitution import replaced
from symbayes.notation.unicode import unicode

if TYPE_CHECKING:
    from symbayes.checking.meaning.resolution import Resolver

_FUTURE_TRIALS = ("n_new", "n_star", "n'", "m", "N", "M")


class Mention(NamedTuple):
    """A variable as a question names it: all of it, one item of it, or a fresh draw.

    `key` is the symbol that stands for it, `written` the power of it that is meant, and `value`
    what it is set to, if it is not left as its own symbol. A density may be that of a `function`
    of the symbol.
    """

    name: str
    key: str
    written: t.Node
    value: t.Node | None = None
    item: t.Node | None = None
    function: t.Node | None = None


class Factor(NamedTuple):
    """One variable's density, as written, and the keys of the variables that it is given."""

    formula: t.Node
    parents: frozenset[str]
    is_kernel: bool = False
    doubt: str = ""
    result: Result | None = None
    """The document's own result, where this is that and not the model's density."""


class Network:
    def __init__(self, resolver: Resolver) -> None:
        self.resolver, self.symbols = resolver, resolver.symbols
        self.knowledge = resolver.knowledge
        self.is_guessed = False

    @cached_property
    def variables(self) -> dict[str, Variable]:
        return Cast(self).variables()

    def mention(self, node: t.Node, is_sure: bool = True) -> Mention | None:
        """The variable that this names, if it names one."""
        symbols = self.symbols
        match node:
            case t.Relation((x, value), ("=",)) if found := self.mention(x, is_sure):
                is_whole = found.item is None and found.key in symbols.samples
                return found if value == x or is_whole else found._replace(value=value)
            case t.Index(t.Name(name), (t.Range(),)):
                return Mention(name, name, t.Name(name))
            case t.Index(t.Name(name), (index,)):
                if symbols.is_next(node):
                    return Mention(name, f"{name}_new", t.Name(f"{name}_new"))
                key = f"{name}[{unicode(index)}]"
                return Mention(name, key, t.Name(key), node, index)
            case t.Name(name) if name not in self.knowledge.variables:
                item = item_of(name)
                is_of_data = item is not None and item[0] in self.knowledge.data
                if item and (is_of_data or item[0] in symbols.samples):
                    key = f"{item[0]}[{unicode(item[1])}]"
                    return Mention(item[0], key, t.Name(key), node, item[1])
                return Mention(symbols.future(name) or name, name, node)
            case t.Words(text) if "data" in text.lower():
                return Mention("data", "data", t.Name("data"))
        if statistic := statistic_of(node):
            word, name = statistic
            name = f"{name}_bar" if word == "mean" and name not in symbols.samples else name
            return Mention(name, name, t.Name(name))
        power = f.as_power(node)
        return Mention(power[0], power[0], node) if power else None

    def targets(self, node: t.Node, given: Sequence[t.Node]) -> list[Mention]:
        """The variables whose density one item before a bar asks for."""
        inner = variable_in(node, given, self.knowledge)
        found = inner and self.mention(inner)
        if not (inner and found):
            return self.mentions(node)
        if found.key in self.symbols.samples:
            raise UndecidedError(f"I do not work out the law of {unicode(node)} for a sample.")
        return [found._replace(function=replaced(node, inner, found.written))]

    def mentions(self, node: t.Node) -> list[Mention]:
        """The variables or constants that one item beside a bar names."""
        found = self.mention(node)
        if (
            isinstance(node, t.Group)
            and self.data
            and f"{self.data[-1]}[]" in self.knowledge.definitions
        ):
            return [Mention(self.data[-1], self.data[-1], t.Name(self.data[-1]))]
        if found is None and f.literal(node) is not None and len(self.data) == 1:
            self.resolver.doubts.append(f"I cannot tell which variable {unicode(node)} is.")
            return [Mention(self.data[0], self.data[0], t.Name(self.data[0]), node)]
        if found is None:
            raise UndecidedError(f"I cannot tell which variable {unicode(node)} is.")
        if found.name in ALL_DATA and found.name not in self.variables:
            return [Mention(name, name, t.Name(name)) for name in self.data]
        definition = self.knowledge.definitions.get(found.name)
        if definition and not definition.is_value and found.name not in self.variables:
            behind = sorted(self.knowledge.reach([definition.formula]) & self.variables.keys())
            return [Mention(name, name, found.written) for name in behind]
        return [found]

    @cached_property
    def data(self) -> list[str]:
        """The variables that no other depends on, and that depend on some unknown."""
        used = {name for x in self.variables.values() for name in self.parents(x)}
        leaves = [x for x in self.variables.values() if x.name not in used]
        return [x.name for x in leaves if not f.looks_unknown(x.name) and "_new" not in x.name]

    def connected(self, names: set[str]) -> list[Variable]:
        """The variables with these names, and all that they depend on."""
        found = [x for name, x in self.variables.items() if {name, f"{name}_new"} & names]
        for variable in found:
            found += [
                x for name in self.parents(variable) if (x := self.variables[name]) not in found
            ]
        return found

    def parents(self, variable: Variable) -> frozenset[str]:
        return frozenset(self.knowledge.behind(variable) & self.variables.keys() - {variable.name})

    def density(self, variable: Variable, x: t.Node, is_quiet: bool = False) -> Density:
        if variable.law is not None:
            found = self.resolver.density(variable.law, x, is_quiet)
            bounds = tuple(replaced(c, variable.written, x) for c in variable.conditions)
            domain = f.narrowed(found.domain, x, t.Logic("and", bounds))
            return found._replace(conditions=found.conditions + bounds, domain=domain)
        assert variable.formula is not None
        formula, *stated_bounds = (
            replaced(c, variable.written, x) for c in variable.statement.children()
        )
        stated = variable.domain or self.parameter_domains.get(variable.name)
        return Density(
            formula, tuple(stated_bounds), stated or self.symbols.likely_domain(variable.name)
        )

    def factor(self, mention: Mention) -> Factor:
        variable = self.variables[mention.name]
        parents = self.parents(variable)
        is_whole = mention.key == mention.name and mention.name in self.symbols.samples
        if variable.is_of_whole_sample:
            if mention.key != mention.name or variable.formula is None:
                raise UndecidedError(f"The density of one item of {variable.name} is not stated.")
            return Factor(variable.formula, parents, variable.is_kernel, variable.doubt)
        own = variable.written if f.as_power(variable.written) else mention.written
        x = t.Index(t.Name(mention.name), (INDEX,)) if is_whole else own
        x = x if mention.key == mention.name else t.Name(mention.key)
        found = self.density(variable, x)
        formula = found.guarded
        if variable.law is not None and variable.conditions:
            formula = self._truncated(found, variable, x)
        if is_whole:
            formula = t.Big("prod", formula, INDEX, t.ONE, self.symbols.size(mention.name))
        elif mention.item is not None:
            formula = replaced(formula, INDEX, mention.item)
        elif mention.key != mention.name:
            formula = self._with_own_trials(_for_fresh_draw(formula), x)
        return Factor(formula, parents, variable.is_kernel, variable.doubt)

    def _with_own_trials(self, formula: t.Node, x: t.Node) -> t.Node:
        """A fresh binomial count may be of one trial, or of a number that the step names."""
        calls = (node for node in parts(formula) if isinstance(node, t.Call))
        trials = next(
            (c.arguments[0] for c in calls if c.name == "binomial" and c.arguments[1] == x), None
        )
        if not isinstance(trials, t.Name | t.Number):
            return formula
        named = [t.Name(name) for name in _FUTURE_TRIALS if name in self.symbols.bare]
        chosen = self.resolver.choices.pick("trials", list(dict.fromkeys([*named, trials, t.ONE])))
        return formula if chosen == trials else replaced(formula, trials, chosen)

    def _truncated(self, found: Density, variable: Variable, x: t.Node) -> t.Node:
        """Bounds that cut into a law's support scale its density up."""
        assert variable.law is not None
        if found.domain == self.resolver.density(variable.law, x).domain:
            return found.guarded
        dummy = t.Name("truncated")
        inside = self.density(variable, dummy)
        low, high = inside.domain.low or t.Neg(f.INFINITY), inside.domain.high or f.INFINITY
        word = "sum" if inside.domain.is_whole else "int"
        return t.Fraction(found.guarded, t.Big(word, inside.guarded, dummy, low, high))

    @cached_property
    def parameter_domains(self) -> dict[str, Domain]:
        """Where the symbols lie that stand alone as a parameter of some law."""
        found: dict[str, Domain] = {}
        written: list[t.Node] = [node for node in self.symbols.nodes if isinstance(node, t.Law)]
        written += [
            t.Law(x.name, f.sides_of_bar(x)[1])
            for x in self.symbols.nodes
            if isinstance(x, t.Call)
            and isinstance(x.arguments[0], t.Given)
            and laws.find_family(x.name)
        ]
        for law in (
            *written,
            *(x.law for x in self.knowledge.variables.values() if x.law and not x.doubt),
        ):
            try:
                density = laws.density(law, t.Name("x"), lambda _, options: options[0])
            except UndecidedError:
                continue
            for argument, domain in density.parameters:
                argument = argument.base if isinstance(argument, t.Index) else argument
                if isinstance(argument, t.Name) and found.get(argument.name, f.REAL) == f.REAL:
                    found[argument.name] = domain
        return found

    def _valued(self) -> Iterator[tuple[str, t.Node]]:
        """The variable and the value of each `Y = k` that the step asks about."""
        for node in self.symbols.nodes if self.symbols.asks else ():
            if isinstance(node, t.Call) and node.name in ("p", "P"):
                for x in f.sides_of_bar(node)[0]:
                    if (
                        isinstance(x, t.Relation)
                        and x.signs == ("=",)
                        and (name := variable_name(x))
                    ):
                        yield name, x.operands[1]

    def _counted_under_a_law(self, name: str) -> Domain | None:
        """The x of `Poisson(x | λ)` is a whole number."""
        for node in self.symbols.nodes:
            about, parameters = f.sides_of_bar(node) if isinstance(node, t.Call) else ((), ())
            if parameters and variable_name(about[0]) == name and (family := laws.family_of(node)):
                law = t.Law(family.name, parameters)
                if not laws.problem_with(law):
                    domain = self.resolver.density(law, t.Name(name), is_quiet=True).domain
                    return domain if domain.is_whole else None
        return None

    def domain(self, key: str) -> Domain:
        """Where a symbol lies, with its bounds as written."""
        name = key.partition("[")[0]
        name = self.symbols.future(name) or name
        variable = (self.variables if self.symbols.asks else self.knowledge.variables).get(name)
        for other, value in self._valued() if variable is None else ():
            if value == t.Name(key) and other in self.variables:
                return self.domain(other)
        if name == f.VARIATE.name:
            law = next(as_law(x) for x in self.symbols.nodes if laws.is_law(x))
            return self.resolver.density(law, f.VARIATE, is_quiet=True).domain
        if variable is None and (counted := self._counted_under_a_law(name)):
            return counted
        is_free = not self.symbols.asks or (
            name in self.symbols.bare and self.parameter_domains.get(name, f.REAL) != f.REAL
        )
        if variable is None or (variable.doubt and is_free):
            stated = self.knowledge.domains.get(name)
            return stated or self.parameter_domains.get(name) or self.symbols.likely_domain(name)
        power = f.as_power(variable.written)
        domain = self.density(variable, variable.written, is_quiet=True).domain
        if power and power[1] != 1:
            return f.POSITIVE
        if key != name:
            low, high = (end and _for_fresh_draw(end) for end in domain[:2])
            return domain._replace(low=low, high=high)
        return domain


def _for_fresh_draw(node: t.Node) -> t.Node:
    """A covariate x[i] of a fresh draw is x_new."""
    if isinstance(node, t.Index) and isinstance(node.base, t.Name) and node.indices == (INDEX,):
        return t.Name(f"{node.base.name}_new")
    is_closed = isinstance(node, t.Big) or t.Index not in map(type, parts(node))
    return node if is_closed else node.map(_for_fresh_draw)
