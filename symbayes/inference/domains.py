"""Gathers what is known of a model's symbols, from where each is used."""

from collections.abc import Iterable, Iterator, Mapping

from sympy import Mul, S, Symbol

from symbayes.algebra.conditions import Condition
from symbayes.algebra.facts import Facts
from symbayes.algebra.samples import facts_of_sample
from symbayes.algebra.support import Support, outer_ends
from symbayes.inference.arguments import USUALLY_AN_SD
from symbayes.inference.declaring import Draft
from symbayes.inference.requirements import NOT_NEGATIVE, Requirement, consequences
from symbayes.inference.values import Values
from symbayes.special import split_item


class Domains:
    """Supports are facts. A requirement becomes one once the priors are seen to keep to it."""

    def __init__(self, drafts: Mapping[str, Draft], values: Values) -> None:
        self.facts = Facts()
        self.requirements: list[Requirement] = []
        """What the symbols that have no distribution must satisfy."""
        self._supports: dict[Symbol, list[Support]] = {}
        self._ranges = set(values.scope.items.values())
        declared = {draft.symbol for draft in drafts.values() if not draft.derived}
        not_positive = {s for s, value in values.scalars.items() if value.is_number and value <= 0}
        not_positive = {s for s in not_positive if s.name.partition("_")[0] not in USUALLY_AN_SD}
        symbols = {symbol for draft in drafts.values() for symbol in draft.free_symbols}
        self._open = symbols - declared - not_positive
        """The symbols whose domain nothing states."""

    def declare(self, draft: Draft) -> None:
        """Parents must come first."""
        x, declaration = draft.symbol, draft.declaration
        if draft.size is not None:
            place, rule = declaration.size or declaration.target, "a whole number as its size"
            counts = Condition(draft.size, "whole"), Condition(S.Zero, "<=", draft.size)
            self.require(Requirement(condition, place, rule, "A sample") for condition in counts)
            self._assume([Condition(S.One, "<=", draft.size)] * (not draft.size.is_number))
        own = [needed for needed in draft.requirements if x in needed.condition.free_symbols]
        self.require(needed for needed in draft.requirements if needed not in own)
        supports = draft.supports(self.facts)
        if not draft.derived:
            self._supports[x] = supports
        self._assume(_on_hull(supports, x))
        if draft.name.endswith("^2"):
            square = Condition(S.Zero, "<", x)
            own.append(Requirement(square, declaration.right, "to be positive", "A square"))
        self.require(own)

    def require(self, requirements: Iterable[Requirement]) -> None:
        for requirement in requirements:
            self.require(self._of_scales(requirement))
            usual = list(self._by_convention(requirement))
            self._assume(usual)
            self.requirements += [requirement._replace(condition=c) for c in usual]
            if not self.facts.decide(requirement.condition):
                core = requirement._replace(condition=self._essence(requirement.condition))
                left = consequences(core, self._supports, self.facts)
                self.requirements += left
                self._assume([core.condition, *(needed.condition for needed in left)])

    def extend_to_samples(self) -> None:
        """Adds what the facts about items say of sums and extremes."""
        facts = self.facts
        for index, size in self._ranges:
            self._assume(
                c for fact in facts.known for c in facts_of_sample(fact, index, size, facts)
            )

    def _assume(self, conditions: Iterable[Condition]) -> None:
        self.facts = self.facts.plus(conditions)

    def _of_scales(self, requirement: Requirement) -> Iterator[Requirement]:
        """An unknown sigma in the variance `sigma^2` is a scale, so its prior must be positive."""
        left, sign, right = requirement.condition
        squared = (f.base for f in Mul.make_args(right) if f.is_Pow and abs(f.exp) == 2)
        for base in squared if sign == "<" and left is S.Zero else ():
            if base in self._supports and base.name.partition("_")[0] in ("sigma", "tau", "sd"):
                positive = Condition(S.Zero, "<", base)
                yield requirement._replace(condition=positive, rule=f"{base} > 0")

    def _by_convention(self, requirement: Requirement) -> Iterator[Condition]:
        """In a positive product such as `x*theta/sigma^2`, each symbol is taken to be positive."""
        left, sign, right = requirement.condition
        if sign not in ("<", "<=") or left is not S.Zero or right.is_Symbol:
            return
        for factor in Mul.make_args(right):
            base = factor.base if factor.is_Pow else factor
            is_squared_item = base is not factor and base.is_Symbol and split_item(base)[1]
            if base in self._open and not is_squared_item and not self.facts.is_positive(base):
                is_plain = base is factor
                if not (is_plain and requirement.rule == NOT_NEGATIVE):
                    yield Condition(S.Zero, sign if is_plain else "<", base)

    def _essence(self, condition: Condition) -> Condition:
        """`0 < x/theta` comes down to `0 < theta`, where x is positive."""
        if condition.sign not in ("<", "<=") or condition.left is not S.Zero:
            return condition
        rest = [f for f in Mul.make_args(condition.right) if not self.facts.is_positive(f)]
        if len(rest) > 1:
            rest = [factor for factor in rest if not self.facts.is_nonnegative(factor)]
        if len(rest) != 1:
            return condition
        base, exponent = rest[0].as_base_exp()
        if not exponent.is_odd:
            return condition._replace(right=rest[0])
        return Condition(S.Zero, "<" if exponent < 0 else condition.sign, base)


def _on_hull(supports: list[Support], x: Symbol) -> tuple[Condition, ...]:
    if len(supports) == 1 and not supports[0].is_point:
        return supports[0].interior(x)
    low, high = outer_ends(supports)
    closed = [support for support in supports if support.discrete]
    is_whole = len(closed) == len(supports) and all(s.low.is_Integer for s in supports)
    is_open = all(s.low != low for s in closed), all(s.high != high for s in closed)
    return Support(low, high, False, *is_open).conditions(x) + (Condition(x, "whole"),) * is_whole
