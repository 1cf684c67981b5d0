"""The factors of Bayes' theorem for some unknowns: by name, in full, and as kernels."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from sympy import Expr, Max, Min, S

from symbayes.algebra.conditions import Condition, all_of
from symbayes.algebra.product import ONE, Product
from symbayes.algebra.samples import product_over
from symbayes.algebra.support import narrow
from symbayes.explain.chains import Steps
from symbayes.explain.densities import formula_of
from symbayes.explain.setting import Setting
from symbayes.inference.conditioning import Knowledge
from symbayes.inference.variable import Variable
from symbayes.notation import tree as t
from symbayes.notation.composing import call, product, tinted
from symbayes.notation.derivation import ESSENTIAL, STANDARD, listed, text
from symbayes.notation.writing import Writer
from symbayes.special import Gamma, Indicator


class Factor(NamedTuple):
    """What one variable adds to the joint density, and the part of it that holds the unknowns.

    That is its density, the probability of its event, or for unseen groups their data's density.
    """

    variable: Variable
    role: str
    whole: Product
    kernel: Product


class Factors:
    """The factors that hold the unknowns, the data's first. All is in symbols.

    Where the unknown is one item of a sample, so are the factors.
    """

    def __init__(
        self, setting: Setting, unknowns: Sequence[Variable], knowledge: Knowledge
    ) -> None:
        self.setting, self.unknowns, self.knowledge = setting, unknowns, knowledge
        self.symbolic = setting.in_symbols(knowledge)
        self.symbols = [variable.symbol for variable in unknowns]
        self.write = setting.write.but(focus=self.symbols[0])
        self._is_item = unknowns[0].is_sample
        found = [self._factor(variable, terms) for variable, terms in self._terms().items()]
        found = [f for f in found if f.variable in unknowns or f.kernel.free_symbols]
        found.sort(key=lambda f: unknowns.index(f.variable) if f.variable in unknowns else -1)
        self.data = [factor for factor in found if factor.role == "data"]
        self.priors = [factor for factor in found if factor.role == "prior"]
        self.all = [*self.data, *self.priors]
        self._tables = [f for f in self.priors if f.variable.law.name == "Discrete"]
        """Priors that go by their labels, since their formulas are strings of indicators."""
        self.kernel = ONE.times(*(factor.kernel for factor in self.all))

    def _terms(self) -> dict[Variable, list[Product]]:
        if not self._is_item:
            return self.symbolic.factors(self.unknowns)
        return {v: v.terms for v in (*self._members(self.unknowns[0]), self.unknowns[0])}

    def _members(self, group: Variable) -> list[Variable]:
        return [variable for variable in self.knowledge.seen if group.name in variable.parents]

    def _factor(self, variable: Variable, terms: list[Product]) -> Factor:
        whole = terms[0] if len(terms) == 1 else variable.density
        is_prior = variable in self.unknowns or (
            variable in self.knowledge.seen
            and not variable.is_sample
            and variable in self.setting.network.unknowns
        )
        if is_prior:
            events = (Product.of(Indicator(e), self.symbolic.facts) for e in self.events(variable))
            whole = whole.times(*events)
        kernel = self.symbolic.bind(whole.split(self.symbols)[0]).split(self.symbols)[0]
        return Factor(variable, "prior" if is_prior else "data", whole, kernel)

    def events(self, variable: Variable) -> list[Any]:
        return [e for e in self.knowledge.events if self.knowledge.variables_in(e) == [variable]]

    def is_censored(self, factor: Factor) -> bool:
        return self._is_unseen(factor) and bool(self.events(factor.variable))

    def _is_unseen(self, factor: Factor) -> bool:
        return factor.variable not in (*self.knowledge.seen, *self.unknowns)

    def _over_items(self, variable: Variable, body: t.Node) -> t.Node:
        return body if self._is_item else self.setting.over_items(variable, body)

    def event_label(self, variable: Variable) -> t.Node:
        """`P(z > 5 | theta)`."""
        events = tuple(map(self.write.but(focus=variable.symbol), self.events(variable)))
        return call("P", t.Given(events, self.setting.parents_of(variable)))

    def labels(self) -> t.Node:
        """`p(y | theta) p(theta)`."""
        return product(dict.fromkeys(label for f in self.all for label in self._labels(f)))

    def _labels(self, factor: Factor) -> list[t.Node]:
        variable, setting = factor.variable, self.setting
        if self.is_censored(factor):
            return [self._over_items(variable, self.event_label(variable))]
        if self._is_unseen(factor):
            data = tuple(self.write(member.whole) for member in self._members(variable))
            return [call("p", t.Given(data, setting.parents_of(variable)))]
        events = (call("I", self.write(event)) for event in self.events(variable))
        return [setting.label(variable, whole=not self._is_item), *events]

    def multiply(self, steps: Steps) -> None:
        """The steps from Bayes' theorem to the kernels side by side."""
        steps.then("propto", self.labels(), "Bayes' theorem")
        relation = "=" if self.is_stated else "propto"
        steps.then(relation, self.densities(), "likelihood and prior", STANDARD)
        dropped = text("drop factors free of {}", listed(map(self.write, self.symbols)))
        samples = [
            factor for factor in self.data if factor.variable.is_sample and not self._is_item
        ]
        if samples and len(self.all) < 3 and all(map(self._is_product_of_items, samples)):
            kernels = [self._by_items(f) if f in samples else self.written(f) for f in self.all]
            steps.then("propto", self._side_by_side(kernels), dropped, STANDARD)
            steps.then("=", self.kernels(), "multiply over the sample")
        else:
            reason = ("multiply out, and ", *dropped) if samples else dropped
            steps.then("propto", self.kernels(), reason, ESSENTIAL)

    def densities(self) -> t.Node:
        return self._side_by_side([self.density(factor) for factor in self.all])

    def kernels(self) -> t.Node:
        return self._side_by_side([self.written(factor) for factor in self.all])

    def written(self, factor: Factor) -> t.Node:
        if factor in self._tables:
            return self.setting.label(factor.variable)
        return self.with_bounds(self.kernel_node(factor.kernel, self.write), factor.kernel, factor)

    def collected(self, kernel: Product, write: Writer) -> t.Node:
        for table in self._tables:
            kernel = kernel.over(table.kernel)
        node = self.with_bounds(self.kernel_node(kernel, write), kernel)
        return product([node, *map(self.written, self._tables)]) if self._tables else node

    def kernel_node(self, kernel: Product, write: Writer) -> t.Node:
        inner = kernel.split(self.symbols)[0]
        if any(isinstance(base, Gamma) for base in inner.powers):
            return formula_of(inner, self.symbolic.facts, write, fully=False)
        return write.kernel(inner.powers, inner.exponent)

    def _side_by_side(self, nodes: list[t.Node]) -> t.Node:
        roles = (factor.role for factor in self.all)
        return product(map(tinted, roles, nodes), dotted=True)

    @property
    def is_stated(self) -> bool:
        return all(map(self.states, self.all))

    def states(self, factor: Factor) -> bool:
        """Whether the model gives the factor with its constant."""
        draft = factor.variable.draft
        if factor.role == "data":
            return self.is_censored(factor) or not self._is_unseen(factor)
        is_kernel = draft.derived or draft.declaration.sign == "propto"
        is_truncated = not draft.is_typed and draft.ranges != [()]
        return not (is_kernel or is_truncated or draft.declaration.partners)

    def density(self, factor: Factor) -> t.Node:
        variable = factor.variable
        if self.is_censored(factor):
            chance = formula_of(factor.whole, self.symbolic.facts, self.write)
            return self.with_bounds(chance, factor.kernel, factor)
        if factor in self._tables or not self.states(factor):
            return self.written(factor)
        item = variable.density.split(self.symbols)[0] if variable.is_sample else factor.kernel
        density = self.with_bounds(self.setting.density(variable), item, factor)
        return self._over_items(variable, density)

    def _is_product_of_items(self, factor: Factor) -> bool:
        """Whether a sample's kernel is its items' kernels multiplied, and that is worth a step."""
        variable = factor.variable
        item = variable.density.split(self.symbols)[0]
        if self._is_unseen(factor) or item.conditions or not item.powers:
            return False
        whole = product_over(item, variable.index, variable.size, variable.law.facts)
        return whole[:2] == factor.kernel[:2]

    def _by_items(self, factor: Factor) -> t.Node:
        item = self.kernel_node(factor.variable.density, self.write)
        return self.setting.over_items(factor.variable, item)

    @cached_property
    def has_indicators(self) -> bool:
        has_events = any(self.events(factor.variable) for factor in self.priors)
        return has_events or any(self._bounds(factor.kernel, factor) for factor in self.data)

    def _bounds(self, source: Product, factor: Factor | None) -> list[Condition]:
        """The bounds that are worth an indicator: not those of a domain, such as `theta > 0`."""
        bounds = [c for c in source.conditions if c.sign in ("<", "<=")]
        bounds = [c for c in bounds if not c.free_symbols.isdisjoint(self.symbols)]
        if factor and factor.role == "data" and not self.is_censored(factor):
            return [c for c in bounds if not c.free_symbols <= set(self.symbols)]
        is_positive = self.setting.network.facts.is_nonnegative
        bounds = [c for c in bounds if not (c.left is S.Zero and is_positive(c.right))]
        return [c for c in bounds if not factor or not self._edges.isdisjoint((c.left, c.right))]

    @cached_property
    def _edges(self) -> set[Expr]:
        """What the ends of the posterior's support are made of."""
        facts = self.symbolic.facts
        ends = [
            end
            for x in self.symbols
            for end in narrow(self.kernel.conditions, x, facts).support.ends
        ]
        return {
            edge for end in ends for edge in (end.args if isinstance(end, Max | Min) else (end,))
        }

    def with_bounds(self, node: t.Node, source: Product, factor: Factor | None = None) -> t.Node:
        bounds = self._bounds(source, factor) if self.has_indicators else []
        return product([node, call("I", self.write(all_of(bounds)))]) if bounds else node
