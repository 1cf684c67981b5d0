"""Bayes' theorem: multiply the densities, integrate out what is neither asked about nor seen."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import Any

from sympy import Expr, Symbol

from symbayes.algebra.facts import Facts
from symbayes.algebra.product import Product
from symbayes.errors import ImproperError, ModelError, SymbayesError, UndecidedError
from symbayes.inference.elimination import (
    Factor,
    NoClosedFormError,
    connected,
    eliminated,
    in_order_of_integration,
)
from symbayes.inference.factors import Joint, without_checked_items
from symbayes.inference.network import Network
from symbayes.inference.relatives import for_item
from symbayes.inference.values import Values
from symbayes.inference.variable import Variable
from symbayes.laws.derived import averaged
from symbayes.laws.integration import total
from symbayes.laws.law import Law
from symbayes.notation.unicode import unicode
from symbayes.notation.writing import Writer


class Knowledge:
    """What stands after a bar: variables that are seen, and events that are known to hold."""

    def __init__(
        self,
        network: Network,
        seen: Iterable[Variable] = (),
        events: Iterable[Any] = (),
        values: Values | None = None,
    ) -> None:
        seen = dict.fromkeys(seen)
        self.seen = tuple(variable for variable in seen if variable.part_of not in seen)
        self.network, self.events = network, tuple(events)
        self.all_values = network.values if values is None else values
        unseen = network.variables.keys() - {variable.name for variable in self.seen}
        hidden = self.all_values.hidden
        items = (v.name for v in self.seen if v.part_of and not {v.name, v.part_of.name} & hidden)
        self.values = self.all_values.hiding(hidden | unseen).showing(items)
        self._laws: dict[Variable, Law] = {}

    def also_seeing(self, variables: Collection[Variable], bound: bool = False) -> "Knowledge":
        """The same with more variables seen: as symbols, or `bound` to their values."""
        if not variables:
            return self
        hidden = self.all_values.hidden | {v.name for v in variables if not bound}
        values = self.all_values.hiding(hidden)
        return Knowledge(self.network, (*self.seen, *variables), self.events, values)

    @cached_property
    def facts(self) -> Facts:
        facts = self.network.facts.plus(
            c for v in self.seen if v.renamed for c in v.law.facts.known
        )
        return self._with_values(facts)

    def _with_values(self, facts: Facts) -> Facts:
        if not self.values:
            return facts
        scalars = self.values.visible_scalars()
        bound = [condition.substitute(scalars) for condition in facts.known]
        if self.values.statistics:
            bound += [condition.map(self.values.bind) for condition in bound]
        return facts.plus(condition for condition in bound if condition.free_symbols)

    @cached_property
    def watched(self) -> tuple[Variable, ...]:
        """The variables that the events are about."""
        return tuple(v for event in self.events for v in self.variables_in(event))

    def variables_in(self, expression: Any) -> list[Variable]:
        """The variables in it that are not seen, parents first."""
        found = {v for s in expression.free_symbols if (v := self.network.find(s.name))}
        unseen = {v for v in found if v not in self.seen and v.part_of not in self.seen}
        return [variable for variable in self.network.ancestry(unseen) if variable in unseen]

    def informs(self, target: Variable) -> bool:
        """Whether something that is known depends on the target."""
        known = [v for v in (*self.seen, *self.watched) if v is not target or v in self.watched]
        return not {target, target.part_of}.isdisjoint(self.network.ancestry(known))

    def factors(self, kept: Sequence[Variable]) -> dict[Variable, Factor]:
        return Joint(self, kept).factors()

    def latent(self, kept: Sequence[Variable]) -> list[Variable]:
        """The variables that must be integrated out."""
        joint = Joint(self, kept)
        return [*joint.latent, *(group for group in joint.groups if group not in kept)]

    def bind(self, product: Product, facts: Facts | None = None) -> Product:
        return product.map(self.values.bind, facts or self.facts) if self.values else product

    def observed(self, variable: Variable) -> Product:
        """The density of a seen variable given its parents, at the values."""
        return self.bind(without_checked_items(variable.joint_density))

    def declared(self, target: Variable, facts: Facts) -> Law:
        """The law of a variable given its parents, with the values put in."""
        return target.law.map(self.values.bind, facts) if self.values else target.law

    def law(self, target: Variable) -> Law:
        """The law of a variable, which may be improper."""
        if target not in self._laws:
            self._laws[target] = self._law(target)
        return self._laws[target]

    def proper_law(self, target: Variable) -> Law:
        law = self.law(target)
        if law.is_proper:
            return law
        if self.informs(target):
            message = (
                f"The posterior of {target.name} is improper: its integral is infinite. "
                "More data, or a proper prior, would mend that."
            )
        else:
            message = f"The prior of {target.name} is improper: its integral is infinite."
        raise ImproperError(message, target.place)

    def found_laws(self) -> list[Law]:
        return [law for variable, law in self._laws.items() if not variable.is_sample]

    def averaged_over(self, law: Law, variables: Sequence[Variable]) -> Law:
        """A law that is conditional on these variables, with each of them averaged out."""
        waiting = in_order_of_integration(variables)
        while waiting:
            variable, *waiting = waiting
            given = self.also_seeing(waiting)
            law = averaged(law, given.proper_law(variable), given.facts.plus(law.facts.known))
        return law

    def density(self) -> Product:
        """The probability, or the density, of all that is known."""
        joint = Joint(self, ())
        factors = [*joint.factors().values(), *joint.event_factors()]
        bound = [[self.bind(without_checked_items(p)) for p in factor] for factor in factors]
        return total(self._eliminated(bound, joint, self.facts), self.facts)

    def refuse_lacking(self, formulas: Iterable[Expr], subject: str) -> None:
        if lacking := self.values.lacking(formulas):
            needed = " and ".join(unicode(Writer()(statistic)) for statistic in lacking)
            raise ModelError(
                f"{subject} also needs {needed}, so the statistics that are given do not suffice. "
                "Give that too, or the data as a list.",
                self.values.stated[0].statement.span,
            )

    def _law(self, target: Variable) -> Law:
        facts = self.facts
        if target.renamed:
            facts = self._with_values(facts.plus(target.law.facts.known))
        parents = self.network.parents_of(target)
        unseen = [parent for parent in parents if parent not in self.seen]
        if target.part_of and (self.informs(target.part_of) or any(p.is_sample for p in parents)):
            return self._item_law(target, facts)
        if not self.informs(target):
            return self.averaged_over(self.declared(target, facts), unseen)
        return self._by_scales(target) or self._posterior(target, facts)

    def _item_law(self, item: Variable, facts: Facts) -> Law:
        """The law of `theta[2]` is that of `theta[j]` with 2 for j."""
        assert item.part_of is not None
        if item.part_of in self.watched or not item.renamed:
            raise UndecidedError(
                f"I cannot find {item.name} given an event about the whole sample."
            )
        general = self.law(item.part_of)
        return general.map(lambda x: self.values.bind(for_item(x, item)), facts, item.symbol)

    def _by_scales(self, target: Variable) -> Law | None:
        """A location as its law given the unknown scales, averaged over them, if all have names."""
        scales = [v for v in Joint(self, (target,)).latent if not v.is_location]
        if not (target.is_location and len(scales) == 1) or self.watched:
            return None
        if not self.proper_law(scales[0]).is_member:
            return None
        conditional = self.also_seeing(scales).law(target)
        return self.averaged_over(conditional, scales) if conditional.is_member else None

    def _posterior(self, target: Variable, facts: Facts) -> Law:
        joint = Joint(self, (target,))
        symbols = {variable.symbol for variable in (target, *joint.latent)}
        try:
            factors = [*joint.factors().values(), *joint.event_factors()]
        except NoClosedFormError as error:
            raise self._without_closed_form(error.variable) from None
        factors = [self._without_constants(factor, symbols, facts) for factor in factors]
        products = self._eliminated(connected(factors, target.symbol, symbols), joint, facts)
        law = Law.of(products, target.symbol, facts, target.family)
        if not law.parts:
            raise self._impossible()
        formulas = (x for part in law.parts for x in part.kernel.product().formulas())
        self.refuse_lacking(formulas, f"The posterior of {target.name}")
        if not all(variable.law.is_proper for variable in joint.variables):
            law = Law(law.variable, (part.if_finite() for part in law.parts), facts)
        is_as_typed = not (target.draft.derived or any(c.law for c in target.draft.components))
        if len(self.network.unknowns) == 1 and is_as_typed:
            return law
        return law.tidied(is_proper=all(v.is_surely_proper for v in joint.variables))

    def _without_constants(self, factor: Factor, symbols: set[Symbol], facts: Facts) -> Factor:
        """Constants are dropped before the values go in, as their statistics may not be given."""
        if len(factor) != 1 or factor[0].is_zero:
            return [self.bind(product, facts) for product in factor]
        bound = self.bind(factor[0].split(symbols)[0], facts)
        return [bound.split(symbols)[0] if self.values and not bound.is_zero else bound]

    def _eliminated(self, factors: list[Factor], joint: Joint, facts: Facts) -> Factor:
        """Quadrature takes on two dimensions. An integral in symbols is left standing only if it is
        the only one, or is over variables that were given one density."""
        own = {variable.symbol for variable in (*joint.kept, *joint.latent)}
        is_shared = all(variable.draft.declaration.partners for variable in joint.latent)
        may_be_open = (
            is_shared or len(own) < 2 or all(p.free_symbols <= own for f in factors for p in f)
        )
        try:
            return eliminated(factors, joint.latent, facts, may_be_open * (2 - len(joint.kept)))
        except NoClosedFormError as error:
            raise self._without_closed_form(error.variable) from None

    def _without_closed_form(self, variable: Variable) -> UndecidedError:
        names = [v.name for v in (*self.network.unknowns, *self.network.data)]
        available = []
        for unknown in self.network.unknowns:
            others = [self.network.variables[name] for name in names if name != unknown.name]
            try:
                law = Knowledge(self.network, others, (), self.all_values).law(unknown)
            except SymbayesError:
                continue
            if law.is_member:
                given = ", ".join(other.name for other in others)
                available.append(f"{unknown.symbol} | {given} ({law.name})")
        offer = f" These full conditionals have one: {'; '.join(available)}." if available else ""
        message = f"The integral over {variable.name} has no known closed form.{offer}"
        return UndecidedError(message)

    def _impossible(self) -> ModelError:
        places = (self.values.places.get(variable.name) for variable in self.seen)
        return ModelError(
            "What is given has probability 0: no value that the prior allows can produce it.",
            next((place.span for place in places if place), None),
        )
