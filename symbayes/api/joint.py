"""The joint distribution of several variables, as users see it."""

from functools import cached_property
from typing import Any

from sympy import Expr

from symbayes.api.distribution import Distribution
from symbayes.api.presenter import Presenter
from symbayes.api.written import Written
from symbayes.errors import ModelError
from symbayes.inference.joint import JointLaw
from symbayes.notation import tree as t
from symbayes.notation.composing import written_name


class JointDistribution(Written):
    """`name` is NormalInverseGamma, NormalGamma, MvNormal or else Joint."""

    def __init__(self, law: JointLaw, presenter: Presenter, subject: t.Node) -> None:
        self._law, self._presenter, self._subject = law, presenter, subject

    @property
    def name(self) -> str:
        return self._law.named[0] if self._law.is_proper else "Improper"

    @cached_property
    def params(self) -> tuple[Any, ...]:
        """(mean, count, shape, scale or rate); for MvNormal, (mean, covariance)."""
        return self._presenter.answer(self._law.named[1])

    @property
    def variables(self) -> tuple[Expr, ...]:
        return tuple(self._presenter.public(variable.symbol) for variable in self._law.variables)

    @cached_property
    def factors(self) -> tuple[Distribution, ...]:
        """The law as a chain, each link given the variables of those before it."""
        names = [written_name(variable.name) for variable, _ in self._law.chain]
        return tuple(
            Distribution(law, self._presenter, self._about(names[at], *names[:at]))
            for at, (_, law) in enumerate(self._law.chain)
        )

    def marginal(self, name: str) -> Distribution:
        for variable in self._law.variables:
            if name in (variable.name, variable.name.replace("^", "")):
                law = self._law.knowledge.proper_law(variable)
                return Distribution(law, self._presenter, self._about(written_name(variable.name)))
        names = ", ".join(variable.name for variable in self._law.variables)
        raise ModelError(f"The variables are {names}, and {name} is none of them.")

    @cached_property
    def density(self) -> Expr:
        return self._presenter.answer(self._law.density())

    @cached_property
    def mean(self) -> Any:
        return self._presenter.answer(self._law.mean())

    @cached_property
    def covariance(self) -> Any:
        return self._presenter.answer(self._law.covariance())

    @cached_property
    def _written(self) -> t.Node:
        name, parameters = self._law.named
        if parameters and all(
            isinstance(parameter, Expr) and not parameter.is_Matrix for parameter in parameters
        ):
            return t.relate(
                self._subject, "~", t.Law(name, tuple(map(self._presenter.writer, parameters)))
            )
        return t.Clauses(tuple(factor._written for factor in self.factors))

    def _about(self, target: t.Node, *more: t.Node) -> t.Node:
        given = (*more, *(self._subject.conditions if isinstance(self._subject, t.Given) else ()))
        return t.Given((target,), given) if given else target
