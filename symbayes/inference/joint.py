"""The joint law of several variables, as a chain of laws of one variable each."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from sympy import Expr, ImmutableMatrix, Mul

from symbayes.algebra.product import ONE, depends
from symbayes.algebra.tidy import closed_form, simplified
from symbayes.inference.conditioning import Knowledge
from symbayes.inference.elimination import in_order_of_integration
from symbayes.inference.summaries import covariance, expectation
from symbayes.inference.variable import Variable
from symbayes.laws.law import Law

_SPREADS = {"InverseGamma": 1, "Gamma": -1}
"""The power of a variance, or of a precision, to which a variance is proportional."""


class JointLaw:
    """Each law of the `chain` is conditional on the variables before it."""

    def __init__(
        self,
        variables: Sequence[Variable],
        chain: Sequence[tuple[Variable, Law]],
        knowledge: Knowledge,
    ) -> None:
        self.variables, self.chain, self.knowledge = tuple(variables), tuple(chain), knowledge

    @property
    def is_proper(self) -> bool:
        return all(law.is_proper for _, law in self.chain)

    @cached_property
    def named(self) -> tuple[str, tuple[Any, ...]]:
        """The name and the parameters; "Joint" and none, if the law has no name."""
        members = [law.only.member for _, law in self.chain if law.only and law.is_member]
        names = [member.family.name for member in members if member]
        if len(names) < len(self.chain):
            return "Joint", ()
        if set(names) == {"Normal"} and self._is_linear():
            return "MvNormal", (self.mean(), self.covariance())
        if len(names) == 2 and names[0] in _SPREADS and names[1] == "Normal":
            assert members[0] and members[1]
            spread, (mean, variance) = self.chain[0][1].variable, members[1].parameters
            count = simplified(spread ** _SPREADS[names[0]] / variance, self.knowledge.facts)
            if not depends(count, (spread,)) and not depends(mean, (spread,)):
                return f"Normal{names[0]}", (mean, count, *members[0].parameters)
        return "Joint", ()

    def _is_linear(self) -> bool:
        symbols = [variable.symbol for variable in self.variables]
        parts = (
            law.only.member.parameters for _, law in self.chain if law.only and law.only.member
        )
        return not any(
            depends(variance, symbols) or any(depends(mean.diff(x), symbols) for x in symbols)
            for mean, variance in parts
        )

    def density(self) -> Expr:
        laws = [law for _, law in self.chain]
        if not all(law.only and law.is_proper for law in laws):
            return Mul(*(law.density() for law in laws))
        products = (law.parts[0].normal.product() for law in laws)
        return closed_form(ONE.times(*products), self.knowledge.facts)

    def mean(self) -> ImmutableMatrix:
        return ImmutableMatrix(
            [expectation(v.symbol, self.knowledge).expression() for v in self.variables]
        )

    def covariance(self) -> ImmutableMatrix:
        symbols = [variable.symbol for variable in self.variables]
        upper = {
            (a, b): covariance(a, b, self.knowledge).expression()
            for at, a in enumerate(symbols)
            for b in symbols[at:]
        }
        return ImmutableMatrix(
            [[upper.get((a, b), upper.get((b, a))) for b in symbols] for a in symbols]
        )


def joint_law(variables: Sequence[Variable], knowledge: Knowledge) -> JointLaw:
    ordered = [v for v in knowledge.network.ancestry(variables) if v in variables]
    ordered = in_order_of_integration(ordered)[::-1]
    chain = _chain(ordered, knowledge)
    if len(ordered) == 2 and not chain[1][1].is_member:
        other = _chain(ordered[::-1], knowledge, needs_name=True)
        chain = other or chain
    return JointLaw(variables, chain, knowledge)


def _chain(
    ordered: Sequence[Variable], knowledge: Knowledge, needs_name: bool = False
) -> list[tuple[Variable, Law]]:
    """Empty if it `needs_name` and the last link has none."""
    chain: list[tuple[Variable, Law]] = []
    for at, variable in reversed(list(enumerate(ordered))):
        given = knowledge.also_seeing(ordered[:at])
        law = given.proper_law(variable) if given.informs(variable) else given.law(variable)
        if needs_name and not (chain or law.is_member):
            return []
        chain.insert(0, (variable, law))
    return chain
