"""Writes p(..), P(..), E(..) and their kin as the sums and integrals that define them.

It knows no conjugate pair and shares no algebra with the engine, so each can check the other.
"""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from symbayes.checking import formulas as f
from symbayes.checking.formulas import At, Domain, Over
from symbayes.checking.knowledge import Result
from symbayes.checking.laws import is_law
from symbayes.checking.meaning.events import Table, is_of_events
from symbayes.checking.meaning.network import Network
from symbayes.checking.meaning.query import Query, is_event
from symbayes.checking.subjects import subject_of
from symbayes.errors import UndecidedError
from symbayes.notation import tree as t
from symbayes.notation.unicode import unicode

if TYPE_CHECKING:
    from symbayes.checking.meaning.resolution import Bound, Resolver


class Probability:
    def __init__(self, resolver: Resolver) -> None:
        self.resolver, self.symbols = resolver, resolver.symbols

    @cached_property
    def network(self) -> Network:
        return Network(self.resolver)

    def domain(self, name: str) -> Domain:
        return self.network.domain(name)

    def counts_trials(self, name: str) -> bool:
        is_constant = name not in self.network.variables and name not in self.symbols.samples
        return is_constant and self.network.parameter_domains.get(name) == f.COUNT

    def subject(self) -> t.Node:
        """The variable of a law that is written without one, as in p(θ | y) = Beta(a, b)."""
        first = next((x for x in self.symbols.nodes if f.is_question(x)), None)
        if first is None:
            laws = [x for x in self.symbols.sides if is_law(x)]
            if not all(map(is_law, self.symbols.sides[-2:])):
                self.resolver.doubts.append("I cannot tell of which variable a law in it is.")
            others = sorted(self.symbols.bare.difference({"e", "pi"}, *map(t.names_in, laws)))
            return t.Name(others[0]) if len(others) == 1 and len(laws) == 1 else f.VARIATE
        if not isinstance(first, t.Call) or len(targets := f.sides_of_bar(first)[0]) != 1:
            raise UndecidedError("I cannot tell of which variable this is the law.")
        return targets[0].operands[-1] if isinstance(targets[0], t.Relation) else targets[0]

    def unknown_in(self, body: t.Node) -> t.Node:
        """The variable of an integral that has no differential."""
        names = [name for name in sorted(f.free_names(body)) if name in self.network.variables]
        unknowns = [name for name in names if f.looks_unknown(name)]
        if len(unknowns) != 1:
            raise UndecidedError("I cannot tell which variable its integral runs over.")
        return self.network.variables[unknowns[0]].written

    def likelihood(self, call: t.Call) -> t.Node | None:
        """L(θ) and ℓ(θ), where the document does not define them."""
        if call.name not in (*f.LIKELIHOODS, *f.LOG_LIKELIHOODS) or not self.network.data:
            return None
        data = tuple(map(t.Name, self.network.data[-1:]))
        parents = self.network.parents(self.network.variables[self.network.data[-1]])
        density = t.Call("p", (t.Given(data, tuple(map(t.Name, sorted(parents)))),))
        self.resolver.doubts.append(f"The function {call.name} is not defined.")
        return density if call.name in f.LIKELIHOODS else t.Call("log", (density,))

    def answer(self, call: t.Call, bound: Bound) -> t.Node:
        resolver = self.resolver
        targets, conditions = f.sides_of_bar(call)
        if (stated := self._stated(call)) is not None:
            resolver.believed.append(stated)
            return resolver.defined(unicode(stated.subject), stated.formula, bound)
        for name in self.symbols.twofold:
            resolver.doubts.append(f"It has {unicode(t.Name(name))} with and without an index.")
        if self._table is not None:
            return self._chance(self._table, call)

        def ask(name: str, *about: t.Node) -> t.Node:
            return t.Call(name, (t.Given(about, conditions),))

        match call.name, targets:
            case "p" | "P", _:
                events = [x for x in targets if is_event(x)]
                plain = (x for x in targets if not is_event(x))
                about = [m for x in plain for m in self.network.targets(x, conditions)]
                weight = f.times(*(t.Call("I", (event,)) for event in events))
                return Query(self, about, weight, conditions, bound).density()
            case "E", (x,):
                return Query(self, [], x, conditions, bound).density()
            case "Var", (x,):
                return self.answer(t.Call("Cov", (t.Given((x, x), conditions),)), bound)
            case "sd", (x,):
                return t.Call("sqrt", (resolver(ask("Var", x), bound),))
            case "Cov", (x, y):
                first = resolver(ask("E", x), bound)
                second = first if x is y else resolver(ask("E", y), bound)
                return f.minus(resolver(ask("E", f.times(x, y)), bound), f.times(first, second))
            case "BF", (first, second):
                after, before = (
                    [resolver(t.Call("P", (t.Given((x,), given),)), bound) for x in (first, second)]
                    for given in (conditions, ())
                )
                return t.Fraction(f.times(after[0], before[1]), f.times(after[1], before[0]))
            case "BF", (event,):
                return t.Fraction(
                    resolver(ask("odds", event), bound), resolver(t.Call("odds", targets), bound)
                )
            case "odds", (event,):
                chance = resolver(ask("P", event), bound)
                return t.Fraction(chance, f.minus(t.ONE, chance))
            case "mode" | "median", (x,) if f.as_power(x):
                return self._summary(
                    ask("p", x), x, f.HALF if call.name == "median" else None, bound
                )
            case "quantile", (x,) if f.as_power(x) and conditions:
                density = t.Call("p", (t.Given((x,), conditions[:-1]),))
                return self._summary(density, x, conditions[-1], bound)
            case "quantile", (x, level) if f.as_power(x):
                return self._summary(ask("p", x), x, level, bound)
        raise UndecidedError(f"I do not work out {unicode(call)}.")

    @cached_property
    def _table(self) -> Table | None:
        sides, knowledge = self.symbols.formulas, self.resolver.knowledge
        return Table(sides, knowledge) if is_of_events(sides, knowledge) else None

    def _chance(self, table: Table, call: t.Call) -> t.Node:
        value, doubts = table.value(call), self.resolver.doubts
        if table.assumes or f.free_names(value):
            doubts.append(f"The stated probabilities do not settle {unicode(call)}.")
        if "other chances" in self.resolver.knowledge.heard:
            doubts.append("It may use a probability that only words give.")
        return value

    def _summary(self, density: t.Node, x: t.Node, level: t.Node | None, bound: Bound) -> t.Node:
        """A quantile or, with no level, the mode. Neither needs the normalising constant."""
        own = f.free_names(x)
        factors = f.factors_of(self.resolver(density, bound | own))
        kernel = f.from_factors(pair for pair in factors if f.free_names(pair[0]) & own)
        whole = self.total(kernel, x, bound | own)
        if isinstance(whole, Over):
            is_whole, domain = whole.operator == "sum", (whole.low, whole.high)
        else:
            points = self.resolver.plain_domain(self.domain(min(own)), bound).points
            is_whole, domain = True, (t.Call("min", points * 2), t.Call("max", points * 2))
        if is_whole:
            self.resolver.doubts.append("A discrete law may have several modes or medians.")
        terms = (x for node in f.parts(kernel) if isinstance(node, t.Sum) for x in node.terms)
        if level is None and any(t.Cases in map(type, f.parts(term)) for term in terms):
            self.resolver.doubts.append("A mixture may have several modes.")
        word = ("argmax" if level is None else "quantile") + " of counts" * is_whole
        return Over(word, kernel, x, *domain, level and self.resolver(level, bound))

    def results(self) -> list[Result]:
        """The document's own results, where this reading takes them on trust."""
        resolver = self.resolver
        results = resolver.knowledge.results if resolver.setting.believes else ()
        return [x for x in reversed(results) if not resolver.is_defining(unicode(x.subject))]

    def _stated(self, call: t.Call) -> Result | None:
        results = [x for x in self.results() if x.is_exact and not isinstance(x.formula, t.Law)]
        subject = subject_of(call, self.resolver.knowledge) if results else None
        found = next((x for x in results if x.subject == subject), None)
        return found if found and self.resolver.choices.agrees(("result", subject)) else None

    def total(self, body: t.Node, variable: t.Node, bound: Bound, is_whole: bool = False) -> t.Node:
        """The sum or the integral over all values of a variable."""
        power = f.as_power(variable)
        if power is None:
            raise UndecidedError("I cannot tell which variable its integral runs over.")
        name = power[0]
        declared = self.network.variables.get(name.partition("[")[0].removesuffix("_new"))
        stated = self.resolver.knowledge.variables.get(declared.name) if declared else None
        has_law = any(isinstance(x.formula, t.Law) for x in self.resolver.believed)
        domain = self.domain(name)
        is_implied = power[1] == 2 or name in self.network.parameter_domains
        if not (has_law or (stated and (stated.law or stated.domain or is_implied))):
            self.resolver.doubts.append(f"The range of {unicode(variable)} is not stated.")
            options = (domain, f.REAL) if domain == f.POSITIVE and power[1] == 1 else (domain,)
            domain = self.resolver.choices.pick(("range", name), options)
        domain = self.resolver.plain_domain(domain, bound)
        terms: list[t.Node] = [At(body, variable, point) for point in domain.points]
        word = "sum" if domain.is_whole or is_whole else "int"
        if domain.is_mixed or not terms:
            terms.append(
                Over(
                    word, body, variable, domain.low or t.Neg(f.INFINITY), domain.high or f.INFINITY
                )
            )
        return t.Sum(tuple(terms)) if domain.points else terms[0]
