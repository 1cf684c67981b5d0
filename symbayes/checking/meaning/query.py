"""One conditional density or mean, as a ratio of integrals of the model's factors."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from symbayes.checking import formulas as f
from symbayes.checking.formulas import INDEX, At, Domain, parts
from symbayes.checking.knowledge import Result
from symbayes.checking.meaning.forms import NOT_IN_PAIRS, degree_in, is_monotone, summed
from symbayes.checking.meaning.network import Factor, Mention
from symbayes.errors import UndecidedError
from symbayes.notation import tree as t
from symbayes.notation.substitution import replaced
from symbayes.notation.unicode import unicode

if TYPE_CHECKING:
    from symbayes.checking.meaning.probability import Probability
    from symbayes.checking.meaning.resolution import Bound

MOST_INTEGRALS = 2


def _is_short(domain: Domain) -> bool:
    is_table = bool(domain.points) and not domain.is_mixed
    return is_table or (domain.is_whole and domain.high == t.ONE)


def is_event(node: t.Node) -> bool:
    return isinstance(node, t.Logic) or (isinstance(node, t.Relation) and node.signs != ("=",))


class Query:
    """The density of the targets times the mean of a weight, given the conditions."""

    def __init__(
        self,
        probability: Probability,
        targets: list[Mention],
        weight: t.Node,
        conditions: Sequence[t.Node],
        bound: Bound,
    ) -> None:
        self.probability, self.network = probability, probability.network
        self.resolver, self.bound = probability.resolver, bound
        if missing := [x for x in targets if x.name not in self.network.variables]:
            raise UndecidedError(f"No distribution is stated for {unicode(missing[0].written)}.")
        named = [m for x in conditions if not is_event(x) for m in self.network.mentions(x)]
        group = next((x for x in targets if x.item and f.looks_unknown(x.name)), None)
        local = [self._beside(group, x) for x in named] if group else named
        self.is_local, named = local != named, local
        self.settings = [x for x in (*targets, *named) if x.value is not None]
        self.targets = {x.key: x for x in targets}
        self.given = {x.key: x for x in named if x.name in self.network.variables}
        self.mentions = self.given | self.targets
        self.weight = self._in_terms_of_keys(weight)
        events = [t.Call("I", (x,)) for x in conditions if is_event(x)]
        self.evidence = self._in_terms_of_keys(f.times(*events))
        self.factors: dict[str, Factor] = {}
        self._gather()

    def _beside(self, item: Mention, given: Mention) -> Mention:
        """Of a sample that depends on θ item by item, only y_j bears on θ_j."""
        variable, index = self.network.variables.get(given.key), item.item or INDEX
        if variable and t.Index(t.Name(item.name), (INDEX,)) in parts(variable.statement):
            return self.network.mention(t.Index(t.Name(given.name), (index,))) or given
        return given

    def _in_terms_of_keys(self, formula: t.Node) -> t.Node:
        """The formula with one symbol for each random thing in it, which is then mentioned."""
        if formula == t.ONE:
            return formula
        network, samples = self.network, self.resolver.symbols.samples
        plain = self.resolver(formula, self.bound | network.variables.keys() - samples)
        for name in sorted(f.free_names(plain) - self.given.keys()):
            found = network.mention(t.Name(name))
            if found is None or found.name not in network.variables:
                continue
            if name in samples:
                plain = self._with_items_as_keys(plain, name)
                formula = f.Plain(plain)
            else:
                self.mentions.setdefault(found.key, found)
        return formula

    def _with_items_as_keys(self, plain: t.Node, sample: str) -> t.Node:
        """In the mean of a sum, any one item can stand for each, and two for each pair."""
        if sample not in self.network.variables:
            raise UndecidedError(f"No distribution is stated for {unicode(t.Name(sample))}.")
        items = [x for x in parts(plain) if isinstance(x, t.Index) and x.base == t.Name(sample)]
        are_numbered = all(isinstance(item.indices[0], t.Number) for item in items)
        degree = 1 if are_numbered else degree_in(plain, sample)
        are_alike = t.Index not in map(type, parts(self.network.variables[sample].law or plain))
        if not items or degree > 1 + are_alike:
            raise UndecidedError(NOT_IN_PAIRS)
        alike = plain
        for item in dict.fromkeys(items):
            (index,) = item.indices
            key = self._item_key(sample, unicode(index) if are_numbered else "any", index)
            alike = replaced(alike, item, key)
        if degree <= 1:
            return alike
        # With only its first item apart, a sample of n has 2/n of its pairs apart.
        first = self._item_key(sample, "first", INDEX)
        alike, apart = (summed(plain, sample, x, key) for x in (key, first))
        share = t.Fraction(self.resolver(self.resolver.symbols.size(sample), self.bound), t.TWO)
        return t.Sum((alike, f.times(share, f.minus(apart, alike))))

    def _item_key(self, sample: str, label: str, index: t.Node) -> t.Node:
        key = f"{sample}[{label}]"
        self.mentions.setdefault(key, Mention(sample, key, t.Name(key), None, index))
        return t.Name(key)

    def _in_one_group(self, mention: Mention, factor: Factor) -> Factor:
        """In a hierarchy, an item y_j depends on θ_j alone, and not on all of θ."""
        formula, parents = factor.formula, set(factor.parents)
        for name in sorted(factor.parents) if mention.item else ():
            own = t.Index(t.Name(name), (mention.item or INDEX,))
            if (
                own in parts(formula)
                and name not in self.given
                and (item := self.network.mention(own))
            ):
                formula, parents = (
                    replaced(formula, own, item.written),
                    parents - {name} | {item.key},
                )
                self.mentions.setdefault(item.key, item._replace(value=None))
        return factor._replace(formula=formula, parents=frozenset(parents))

    def _gather(self) -> None:
        """The density of each variable mentioned, and of all that they depend on."""
        while waiting := [x for x in self.mentions.values() if x.key not in self.factors]:
            mention = waiting[0]
            if mention.item is not None and mention.name in self.mentions:
                raise UndecidedError("It names both a sample and one of its items.")
            factor = self._in_one_group(mention, self.network.factor(mention))
            self.factors[mention.key] = factor
            for name in sorted(factor.parents - self.mentions.keys()):
                self.mentions[name] = Mention(name, name, self.network.variables[name].written)
        self._take_results_on_trust()
        self._hold_fixed()
        if self.is_local and self._hidden():
            raise UndecidedError("It needs an integral over the other groups of a hierarchy.")

    def _take_results_on_trust(self) -> None:
        """A density that the document arrived at replaces the factors that it came from."""
        for result in self.probability.results():
            targets, conditions = f.sides_of_bar(result.subject)
            about, given = (
                {x.name for x in side if isinstance(x, t.Name)} for side in (targets, conditions)
            )
            if result.subject.name != "p" or len(about | given) < len(targets) + len(conditions):
                continue
            if self._can_use(about, given) and self.resolver.choices.agrees(
                ("result", result.subject)
            ):
                self._use(result, about, given)

    def _can_use(self, about: set[str], given: set[str]) -> bool:
        """A posterior needs its data given; a marginal says nothing of what it averages over."""
        if not about <= self.factors.keys():
            return False
        data, averaged = self._data_among(given, about), self._parents(about) - given
        is_asked = about.isdisjoint(self.given)
        is_apart = averaged.isdisjoint(self.given.keys() | self.targets.keys())
        return data <= self.given.keys() and is_apart and (is_asked or not (data or averaged))

    def _use(self, result: Result, about: set[str], given: set[str]) -> None:
        first, *rest = sorted(about)
        formula, data = result.formula, self._data_among(given, about)
        if isinstance(formula, t.Law):
            formula = self.resolver.density(formula, self.mentions[first].written).guarded
        parents = (
            self._parents(about) & given | f.free_names(formula) & self.factors.keys() | about
        ) - data
        for key in (*rest, *data):
            self.factors[key] = Factor(t.ONE, frozenset())
        self.factors[first] = Factor(
            formula, frozenset(parents - {first}), not result.is_exact, result=result
        )

    def _parents(self, keys: set[str]) -> set[str]:
        return set().union(*(self.factors[key].parents for key in keys)) - keys

    def _data_among(self, given: set[str], about: set[str]) -> set[str]:
        """The given variables that the others do not depend on."""
        return given & self.network.variables.keys() - self._parents(about)

    def _hidden(self) -> list[str]:
        return [key for key in self.factors if key not in self.targets and key not in self.given]

    def _hold_fixed(self) -> None:
        """A parameter that stands in the formula beside p(y) or E(y) may be taken as known.

        Not so the only one through which data bear on a prediction.
        """
        symbols = self.resolver.symbols
        weighed = self._keys_in(self.weight)
        has_data = any(not f.looks_unknown(key) for key in weighed)
        about_data = has_data or any(x.name in self.network.data for x in self.targets.values())
        is_predictive = about_data and any(x in self.network.data for x in self.given)
        unknowns = [key for key in self._hidden() if f.looks_unknown(key)]
        for key in () if is_predictive and len(unknowns) == 1 else self._hidden():
            is_beside = key in symbols.bare and key not in weighed and key not in self.bound
            is_within = key in weighed and has_data and f.looks_unknown(key)
            if is_beside or is_within:
                is_likely = is_within or sum(map(f.asks, set(symbols.sides))) < 2
                if self.resolver.choices.agrees(("known", key)) == is_likely:
                    self.given[key] = self.mentions[key]

    def _relevant(self, start: Iterable[str]) -> list[str]:
        """The factors that do not cancel: those that some chain of unseen variables leads to."""
        reached = set(start)
        while True:
            keys = [key for key, x in self.factors.items() if key in reached or x.parents & reached]
            near = {name for key in keys for name in (key, *self.factors[key].parents)}
            if not (more := near - reached - self.given.keys()):
                return keys
            reached |= more

    def _integrated(self, keys: list[str], weight: t.Node, over: list[str]) -> t.Node:
        resolver = self.resolver
        if len([key for key in over if not _is_short(self.probability.domain(key))]) > (
            1 if self.network.is_guessed else MOST_INTEGRALS
        ):
            raise UndecidedError(
                next(
                    filter(None, (self.factors[key].doubt for key in keys)),
                    "It needs an integral over more than two variables.",
                )
            )
        if samples := [key for key in over if key in resolver.symbols.samples]:
            raise UndecidedError(f"It needs an integral over all of the sample {samples[0]}.")
        resolver.doubts += [self.factors[key].doubt for key in keys if self.factors[key].doubt]
        resolver.asked |= {self.mentions[key].name for key in keys}
        bound = self.bound.union(over, (x.key for x in self.settings))
        factors = (
            resolver(weight, bound),
            *(self._plain(self.factors[key], bound) for key in keys),
        )
        body = f.times(*(x for x in factors if x != t.ONE))
        resolver.is_smooth |= bool(over)
        for key in sorted(over, key=self._depth, reverse=True):
            written = (
                self.network.variables[key].written
                if key in self.network.variables
                else t.Name(key)
            )
            body = self.probability.total(
                body, written if f.as_power(written) else t.Name(key), bound
            )
        return body

    def _plain(self, factor: Factor, bound: Bound) -> t.Node:
        if factor.result is None:
            return self.resolver(factor.formula, bound)
        self.resolver.believed.append(factor.result)
        return self.resolver.defined(unicode(factor.result.subject), factor.formula, bound)

    def _depth(self, key: str, seen: frozenset[str] = frozenset()) -> int:
        parents = self.factors[key].parents - seen
        return 1 + max((self._depth(x, seen | {key}) for x in parents), default=0)

    def density(self) -> t.Node:
        weighed = (self._keys_in(self.weight) | self._keys_in(self.evidence)) - self.given.keys()
        if not self.targets and not weighed and not self._keys_in(self.weight):
            about = "it" if self.weight == t.ONE else unicode(self.weight)
            self.resolver.doubts.append(f"Nothing in {about} has a stated distribution.")
        keys = self._relevant(self.targets.keys() | weighed)
        hidden = [key for key in self._hidden() if key in keys]
        top = self._integrated(
            keys, f.times(*(x for x in (self.weight, self.evidence) if x != t.ONE)), hidden
        )
        if not self._is_linked(keys):
            self.resolver.doubts.append("The model does not link it to what it is given.")
        top = f.times(top, *(x for x in map(self._jacobian, self.targets.values()) if x != t.ONE))
        top = self._set(top, [x for x in self.settings if x.key in self.targets])
        if needed := self._behind_evidence(keys):
            over = [key for key in needed if key not in self.given]
            top = t.Fraction(top, self._integrated(needed, self.evidence, over))
        return self._set(top, [x for x in self.settings if x.key not in self.targets])

    def _is_linked(self, keys: list[str]) -> bool:
        """Do the factors reach what is given, and do data depend on each parameter named?"""
        results = filter(None, (self.factors[key].result for key in keys))
        if any(f.sides_of_bar(result.subject)[1] for result in results):
            return True
        reached = {name for key in keys for name in (key, *self.factors[key].parents)}
        if keys and self.given and reached.isdisjoint(self.given):
            return False
        named = (x.name for x in (*self.targets.values(), *self.given.values()))
        children = map(self.resolver.knowledge.children, filter(f.looks_unknown, named))
        return {*self.network.data}.isdisjoint(keys) or all(children)

    def _keys_in(self, formula: t.Node) -> set[str]:
        names = self.resolver.knowledge.reach([formula]) | f.free_names(formula)
        unseen = {key for key, x in self.mentions.items() if x.name in names}
        return (names | unseen) & self.factors.keys()

    def _behind_evidence(self, keys: list[str]) -> list[str]:
        """The factors of the normalising constant. Those of other variables total 1."""
        seen = [key for key in keys if key in self.given] + sorted(self._keys_in(self.evidence))
        kernels = [key for key in keys if self.factors[key].is_kernel and key not in self.given]
        if kernels and not seen:
            is_bare = set(keys) <= self.targets.keys() and not any(
                self.factors[key].result for key in keys
            )
            if self.resolver.choices.agrees("normalised") == is_bare:
                return []
        needed = seen + kernels
        for key in needed:
            needed += [
                x for x in sorted(self.factors[key].parents) if x in keys and x not in needed
            ]
        return [key for key in keys if key in needed]

    def _jacobian(self, target: Mention) -> t.Node:
        """The slope of the declared variable in the function of it that is asked about."""
        resolver, declared = self.resolver, self.network.variables[target.name].written
        own = declared if target.key == target.name else t.Name(target.key)
        function = target.function or target.written
        if function == own or not f.as_power(own) or target.key in resolver.symbols.samples:
            return t.ONE
        domain, plain = (
            self.network.domain(target.key),
            resolver(function, self.bound | {target.key}),
        )
        branches = t.ONE
        if not is_monotone(plain, target.key, domain.low == t.ZERO):
            resolver.doubts.append(f"{unicode(function)} may take a value more than once.")
            branches = resolver.choices.pick("branches", (t.ONE, t.TWO))
        if domain.is_whole or domain.points or resolver.setting.omits_jacobian:
            return branches
        resolver.has_jacobian = True
        return t.Fraction(branches, t.Call("abs", (t.Derivative(plain, own),)))

    def _set(self, body: t.Node, settings: list[Mention]) -> t.Node:
        for mention in settings:
            assert mention.value is not None
            body = At(body, mention.written, self.resolver(mention.value, self.bound))
        return body
