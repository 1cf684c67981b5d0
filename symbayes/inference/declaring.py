"""Reads what stands to the right of `~`, `=` or `propto` as a weighted sum of densities."""

from functools import cached_property
from typing import NamedTuple

import sympy
from sympy import Add, Dummy, Expr, Mul, S, Symbol

from symbayes import special
from symbayes.algebra.calculus import derivative
from symbayes.algebra.conditions import Condition
from symbayes.algebra.facts import Facts
from symbayes.algebra.ranges import Alternatives, read_range
from symbayes.algebra.rational import factored, is_zero
from symbayes.algebra.solving import invert
from symbayes.algebra.support import Support, narrow
from symbayes.errors import ModelError, Span
from symbayes.inference.arguments import Member, read_member
from symbayes.inference.requirements import NOT_NEGATIVE, Requirement
from symbayes.inference.scope import Scope
from symbayes.inference.statements import Declaration, derived_prior
from symbayes.laws.derived import member_law
from symbayes.laws.law import Law
from symbayes.laws.recognition import Match
from symbayes.laws.transforming import transformed
from symbayes.notation import tree as t
from symbayes.notation.meaning import as_typed
from symbayes.notation.unicode import unicode
from symbayes.notation.writing import Writer


class Component(NamedTuple):
    """`weight * formula` where the conditions hold; `member` or `law` is that formula's law."""

    weight: Expr
    formula: Expr
    conditions: tuple[Condition, ...]
    member: Member | None = None
    law: Law | None = None


class Draft:
    """A declaration, read but not yet checked against the rest of the model."""

    def __init__(self, declaration: Declaration, scope: Scope) -> None:
        self.declaration, self.scope, self.name = declaration, scope, declaration.name
        self.index, self.size = scope.items.get(self.name, (None, None))
        self.symbol = (
            Symbol(self.name) if self.index is None else special.item(self.name, self.index)
        )
        self.requirements: list[Requirement] = []
        right = declaration.right
        self.derived = derived_prior(right)
        self.ranges = self._ranges()
        if self.derived:
            self.components = [Component(S.One, S.One, ())]
        elif declaration.sign == "~":
            self.components = self._weighted(right, S.One)
            self._check_weights()
            if (function := self._function_of_target()) != self.symbol:
                self.components = self._carried_back(function)
        else:
            self.components = self._typed()

    @property
    def is_typed(self) -> bool:
        return self.declaration.sign != "~"

    @property
    def place(self) -> Span | None:
        return self.declaration.right.span

    @property
    def is_circular(self) -> bool:
        """Whether the variable stands in its own parameters, weights or points."""
        formulas = [component.weight for component in self.components]
        for component in self.components:
            formulas += component.member.parameters if component.member else ()
            formulas += [c.right for c in component.conditions if c.sign == "="]
        return any(self.symbol in formula.free_symbols for formula in formulas)

    @cached_property
    def free_symbols(self) -> set[Symbol]:
        return self.symbols_of_law | (set() if self.size is None else self.size.free_symbols)

    @cached_property
    def symbols_of_law(self) -> set[Symbol]:
        parts = [x for c in self.components for x in (c.weight, c.formula, *c.conditions)]
        parts += [p for c in self.components if c.member for p in c.member.parameters]
        parts += [part.normal.product() for c in self.components if c.law for part in c.law.parts]
        parts += [condition for alternative in self.ranges for condition in alternative]
        own = {c.law.variable for c in self.components if c.law}
        return set().union(*(part.free_symbols for part in parts)) - {self.symbol} - own

    def pieces(self) -> list[Component]:
        """The components on the typed ranges."""
        return [
            c._replace(conditions=(*c.conditions, *r)) for c in self.components for r in self.ranges
        ]

    def supports(self, facts: Facts) -> list[Support]:
        return [narrow(piece.conditions, self.symbol, facts).support for piece in self.pieces()]

    def _ranges(self) -> Alternatives:
        """The ranges after the comma. One that is about a parameter is a requirement."""
        x, partners = self.symbol, self.declaration.partners
        is_open_square = self.name.endswith("^2") and (self.is_typed or bool(self.derived))
        ranges: Alternatives = [(Condition(S.Zero, "<", x),) * is_open_square]
        own = {name.removesuffix("^2") for name in (self.name, *partners)}
        for clause in self.declaration.clauses:
            found, names = read_range(clause, self.scope), t.names_in(clause)
            if names & own or any(x in condition.free_symbols for condition in found[0]):
                if partners:
                    found = [tuple(c for c in way if self._owns(c.free_symbols)) for way in found]
                ranges = [(*old, *new) for old in ranges for new in found]
                self._require_whole_ends(found[0], clause)
            elif names & t.names_in(self.declaration.right):
                rule = as_typed(clause)
                self.requirements += [Requirement(c, clause, rule, "The model") for c in found[0]]
            else:
                raise ModelError(f"{as_typed(clause)} is not about {self.name}.", clause.span)
        return ranges

    def _require_whole_ends(self, conditions: tuple[Condition, ...], clause: t.Node) -> None:
        if Condition(self.symbol, "whole") in conditions:
            ends = {c.left if c.right == self.symbol else c.right for c in conditions}
            rule = "whole numbers as its ends"
            self.requirements += [
                Requirement(Condition(e, "whole"), clause, rule, "A range") for e in ends
            ]

    def _function_of_target(self) -> Expr:
        target = self.declaration.target
        return self.symbol if isinstance(target, t.Name | t.Index) else self.scope(target)

    def _carried_back(self, function: Expr) -> list[Component]:
        """The components of the variable, where the declared ones are of a function of it."""
        z, member = Dummy("z"), self.components[0].member
        facts = Facts(requirement.condition for requirement in self.requirements)
        if member is None or len(self.components) > 1 or member.family.support.discrete:
            raise ModelError("A function of a variable takes one continuous family.", self.place)
        law = member_law(z, Match(*member.canonical()), facts)
        positive = facts.plus([Condition(S.Zero, "<", self.symbol)])
        inverse = invert(function, self.symbol, z, positive)
        if inverse is None:
            message = f"I cannot solve {as_typed(self.declaration.target)} for {self.name}."
            raise ModelError(message, self.declaration.target.span)
        return self._of_law(
            transformed(law, inverse, self.symbol, facts.plus(law.hull.interior(z))), S.One
        )

    def _of_law(self, law: Law, weight: Expr) -> list[Component]:
        """An earlier posterior, which brings along what its model required of its symbols."""
        symbols = {s for part in law.parts for s in part.kernel.formula.free_symbols}
        self.requirements += [
            Requirement(
                c, self.declaration.right, unicode(Writer()(c.boolean())), "The first prior"
            )
            for c in law.facts.known
            if c.free_symbols and c.free_symbols <= symbols - {law.variable}
        ]
        return [
            Component(
                weight * share,
                S.One,
                part.support.conditions(self.symbol),
                law=Law(law.variable, [part], law.facts),
            )
            for part, share in zip(law.parts, law.weights, strict=True)
        ]

    def _weighted(self, node: t.Node, weight: Expr) -> list[Component]:
        match node:
            case t.Sum(terms):
                return [component for term in terms for component in self._weighted(term, weight)]
            case t.Product((*factors, last)) if _holds_law(last):
                return self._weighted(
                    last, weight * self._weight(t.Product(tuple(factors)).at(node.span))
                )
            case t.Fraction(top, bottom) if _holds_law(top):
                return self._weighted(
                    top, weight * self._weight(t.Fraction(t.ONE, bottom).at(node.span))
                )
            case t.Law(name, arguments) if name.lower() == "discrete":
                return self._table(node, arguments, weight)
            case t.Law(name, (point,)) if name.lower() in ("pointmass", "dirac", "delta"):
                return [self._point(self.scope(point), weight)]
            case t.Law():
                return [self._member(read_member(node, self.scope), weight)]
            case t.Value(Law() as law, _):
                return self._of_law(law, weight)
        example = "such as Beta(1, 1), or a mixture such as 0.5*Beta(1, 1) + 0.5*Beta(9, 9)"
        raise ModelError(f"I expected a family {example}, not {as_typed(node)}.", node.span)

    def _weight(self, node: t.Node) -> Expr:
        weight = self.scope(node)
        positive = Condition(S.Zero, "<=", weight)
        self.requirements.append(Requirement(positive, node, "0 or more", "A probability"))
        return weight

    def _member(self, member: Member, weight: Expr) -> Component:
        self.requirements += member.requirements
        values = member.family.values(member.parameters, self.symbol)
        conditions = tuple(condition.substitute(values) for condition in member.family.conditions)
        return Component(weight, S.One, conditions, member)

    def _point(self, value: Expr, weight: Expr) -> Component:
        return Component(weight, S.One, (Condition(self.symbol, "=", value),))

    def _table(self, law: t.Law, arguments: tuple[t.Node, ...], weight: Expr) -> list[Component]:
        items = (
            arguments[0].items
            if len(arguments) == 1 and isinstance(arguments[0], t.Group)
            else arguments
        )
        rows = [item for item in items if isinstance(item, t.Pair)]
        if not rows or len(rows) < len(items):
            raise ModelError("Write a table as Discrete({0: 1/2, 1: 1/2}).", law.span)
        table: dict[Expr, Expr] = {}
        for row in rows:
            if (point := self.scope(row.key)) in table:
                raise ModelError(f"{as_typed(row.key)} stands in the table twice.", row.key.span)
            table[point] = self._weight(row.value)
        _require_one(Add(*table.values()), "The probabilities of the table", law)
        return [
            self._point(point, weight * chance) for point, chance in table.items() if chance != 0
        ]

    def _check_weights(self) -> None:
        right = self.declaration.right
        if not isinstance(right, t.Law | t.Value):
            _require_one(Add(*(c.weight for c in self.components)), "The weights", right)

    def _typed(self) -> list[Component]:
        node = self.declaration.right
        formula = self.scope(node)
        if self.declaration.partners:
            formula = Mul(*(f for f in Mul.make_args(formula) if self._owns(f.free_symbols)))
        function = self._function_of_target()
        if function != self.symbol:  # the density is that of the function
            inside = [Condition(S.Zero, "<", f.args[0]) for f in function.atoms(sympy.log)]
            self.ranges = [(*way, *_in_factors(inside)) for way in self.ranges]
            formula *= sympy.Abs(factored(derivative(function, self.symbol)), evaluate=False)
        bases = [p.base for p in formula.atoms(sympy.Pow) if not p.exp.is_Integer]
        arguments = [f.args[0] for f in formula.atoms(sympy.log, special.Gamma)]
        for needed in sorted({*bases, *arguments, formula}, key=sympy.count_ops):
            rule = f"{unicode(Writer()(needed))} ≥ 0" if needed is not formula else NOT_NEGATIVE
            condition = Condition(S.Zero, "<" if needed in arguments else "<=", needed)
            self.requirements.append(
                Requirement(condition, node, rule, f"The density of {self.name}")
            )
        return [Component(S.One, formula, ())]

    def _owns(self, symbols: set[Symbol]) -> bool:
        """Of a density for several variables, each takes the parts that no earlier one is in."""
        *earlier, last = self.declaration.partners
        return self.name == next((name for name in earlier if Symbol(name) in symbols), last)


def _in_factors(conditions: list[Condition]) -> list[Condition]:
    """`0 < x/(1 - x)` as `0 < x` and `0 < 1 - x`."""
    factors = (factor for condition in conditions for factor in Mul.make_args(condition.right))
    return [Condition(S.Zero, "<", factor.as_base_exp()[0]) for factor in factors]


def _holds_law(node: t.Node) -> bool:
    return any(isinstance(part, t.Law) for part in node.walk())


def _require_one(total: Expr, subject: str, node: t.Node) -> None:
    if not is_zero(total - 1):
        found = unicode(Writer(decimals=True)(total))
        raise ModelError(f"{subject} total {found}, not 1.", node.span)
