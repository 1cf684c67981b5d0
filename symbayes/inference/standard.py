"""The questions that every analysis asks: prior, posterior, evidence and predictive."""

from collections.abc import Mapping, Sequence
from typing import Generic, Protocol, TypeVar

from sympy import Expr

from symbayes.errors import ModelError
from symbayes.inference.network import is_future
from symbayes.notation import tree as t
from symbayes.notation.composing import written_name


class AnyVariable(Protocol):
    """A number, a vector or a matrix. For a sample, `symbol` is one item."""

    @property
    def name(self) -> str: ...
    @property
    def symbol(self) -> Expr: ...
    @property
    def parents(self) -> tuple[str, ...]: ...
    @property
    def is_sample(self) -> bool: ...
    @property
    def is_location(self) -> bool: ...


V = TypeVar("V", bound=AnyVariable, covariant=True)


class AnyNetwork(Protocol[V]):
    @property
    def variables(self) -> Mapping[str, V]: ...
    @property
    def unknowns(self) -> Sequence[V]: ...
    @property
    def data(self) -> Sequence[V]: ...
    @property
    def events(self) -> Sequence[t.Node]: ...


class Standard(Generic[V]):
    """With several unknowns, the prior and the posterior are joint laws."""

    def __init__(self, network: AnyNetwork[V]) -> None:
        self.network = network

    @property
    def unknown(self) -> V:
        unknowns = self.network.unknowns
        if len(unknowns) != 1:
            names = " and ".join(variable.name for variable in unknowns)
            example = unknowns[0].name + " | data" * bool(self.network.data)
            raise ModelError(
                f"The model has several unknowns, {names}. Ask for one, as in {example}."
            )
        return unknowns[0]

    @property
    def observation(self) -> V:
        """The first of the data, which a fresh draw is like."""
        self._require_data()
        return self.network.data[0]

    @property
    def given(self) -> tuple[t.Node, ...]:
        """The data, or for censored data what is known of them."""
        censored = {name for event in self.network.events for name in t.names_in(event)}
        seen = (written_name(v.name) for v in self.network.data if v.name not in censored)
        return (*seen, *self.network.events)

    @property
    def targets(self) -> tuple[t.Node, ...]:
        """The unknowns, locations first."""
        unknowns = sorted(self.network.unknowns, key=lambda variable: not variable.is_location)
        return tuple(written_name(variable.name) for variable in unknowns)

    @property
    def prior(self) -> t.Node:
        return self.targets[0] if len(self.targets) == 1 else t.Clauses(self.targets)

    @property
    def posterior(self) -> t.Node:
        return t.Given(self.targets, self.given) if self.given else self.prior

    @property
    def prior_predictive(self) -> t.Node:
        first = self.observation
        return written_name(first.symbol.name if first.is_sample else first.name)

    @property
    def predictive(self) -> t.Node:
        draws = (v.name for v in self.network.variables.values() if v.parents and is_future(v.name))
        future = t.Name(next(draws, None) or f"{self.observation.name}_new")
        return t.Given((future,), self.given) if self.given else future

    @property
    def evidence(self) -> t.Node:
        self._require_data()
        return t.Call("p", self.given)

    def _require_data(self) -> None:
        if not self.network.data:
            raise ModelError("The model has no data: nothing in it depends on an unknown.")
