"""Integrates variables out one at a time: each kernel is recognised, and gives its normaliser."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from sympy import Expr, MatAdd, Trace

from symbayes.errors import SymbayesError, UndecidedError
from symbayes.laws.recognition import Match
from symbayes.multivariate.algebra.density import ONE, Density
from symbayes.multivariate.algebra.names import Names, NoNames
from symbayes.multivariate.declaring.network import VectorNetwork
from symbayes.multivariate.declaring.validation import flaw
from symbayes.multivariate.declaring.variable import Variable
from symbayes.multivariate.families import every_vector_family
from symbayes.multivariate.families.family import Member, Unknown
from symbayes.multivariate.inference.scalar_kernels import ScalarLaw, diverges, scalar_law
from symbayes.multivariate.values import Singular, Values
from symbayes.multivariate.writing import described

Seen = frozenset[Variable]
_TURN = {"definite": 1, "scalar": 2}


class Stage(NamedTuple):
    """`kernel`, the factors that hold the variable, is its `density` times `mass`."""

    variable: Variable
    kernel: Density
    rest: Density
    """The factors that are free of the variable."""
    law: Member | ScalarLaw
    density: Density
    mass: Density
    names: tuple[Expr, ...]
    """Those that the stage brought in."""


class Chain(NamedTuple):
    """A joint law, as that of each variable given the later ones. `mass` is its normaliser."""

    factors: tuple[Variable, ...]
    stages: tuple[Stage, ...]
    mass: Density


class Marginal(NamedTuple):
    """The law of a variable. Its `posterior` may be followed by `averaging` over the others."""

    variable: Variable
    law: Member | ScalarLaw
    posterior: Chain
    averaging: Chain | None = None


class Ratio(NamedTuple):
    """A density: the mass of all that is `known`, over that of what was seen before the targets."""

    above: Chain
    below: Chain
    known: Seen


def member_of(law: Member | ScalarLaw) -> Member | Match | None:
    return law if isinstance(law, Member) else law.member


class NoClosedForm(UndecidedError):
    """No family has the kernel that a variable is left with."""


class Solver:
    """Finds laws in a model. It keeps the names that it makes, so it serves one derivation."""

    def __init__(self, network: VectorNetwork, in_residuals: bool = False) -> None:
        self.network = network
        self.names = Names(network.names.taken, network.names.definitions, in_residuals)
        self._chains: dict[object, Chain] = {}
        self._marginals: dict[tuple[Variable, Seen], Marginal] = {}
        self._values: dict[Seen, Values] = {}

    def values(self, seen: Seen) -> Values:
        if seen not in self._values:
            self._values[seen] = self.network.values(seen, self.names)
        return self._values[seen]

    def linked(
        self, targets: Collection[Variable], seen: Seen
    ) -> tuple[list[Variable], set[Variable]]:
        """The factors of the posterior that bear on the targets, and all the variables in play."""
        network = self.network
        reach = set(network.ancestry(targets, seen))
        waiting, factors = network.ancestry([*seen, *(v for v in reach if v.is_kernel)]), []
        while found := [v for v in waiting if v not in factors and self._scope(v) & reach]:
            factors += found
            reach |= {other for variable in found for other in self._scope(variable)} - seen
        return [v for v in waiting if v in factors], reach

    def _scope(self, variable: Variable) -> set[Variable]:
        return {variable, *(self.network.variables[name] for name in variable.parents)}

    def posterior(
        self, factors: Sequence[Variable], seen: Seen, last: Collection[Variable] = ()
    ) -> Chain:
        order = self.order([v for v in factors if v not in seen], last)
        key = tuple(factors), tuple(order), seen
        if key not in self._chains:
            priors_first = (*order[::-1], *(v for v in factors if v in seen))
            joint = ONE.times(*(variable.density for variable in priors_first))
            chain = Chain(tuple(factors), *self._eliminated(joint, order, self.names, seen))
            self._chains[key] = chain
        return self._chains[key]

    def order(
        self, variables: Sequence[Variable], last: Collection[Variable] = ()
    ) -> list[Variable]:
        """Means go before spreads, and children before parents."""
        return sorted(variables, key=lambda v: (-_TURN.get(v.space, 0), v not in last))[::-1]

    def links(self, variables: Collection[Variable], seen: Seen) -> list[tuple[Variable, Seen]]:
        """A joint law as a chain: each variable with what is seen and with those before it."""
        ordered = self.order([v for v in self.network.variables.values() if v in variables])[::-1]
        return [(variable, seen | set(ordered[:at])) for at, variable in enumerate(ordered)]

    def marginal(self, target: Variable, seen: Seen) -> Marginal:
        try:
            return self._marginal(target, seen)
        except NoClosedForm as error:
            raise self._with_conditionals(error) from None

    def has_marginal(self, target: Variable, seen: Seen) -> bool:
        try:
            return bool(self._marginal(target, seen))
        except UndecidedError:
            return False

    def ratio(self, targets: Sequence[Variable], seen: Seen) -> Ratio:
        known, below = seen | set(targets), self.linked(targets, seen)[0]
        needed = {*below, *self.network.ancestry(targets, seen)}
        above = [variable for variable in self.network.variables.values() if variable in needed]
        try:
            return Ratio(self.posterior(above, known), self.posterior(below, seen), known)
        except NoClosedForm as error:
            raise self._with_conditionals(error) from None

    def _marginal(self, target: Variable, seen: Seen) -> Marginal:
        if (target, seen) not in self._marginals:
            self._marginals[target, seen] = self._averaged(target, seen)
        return self._marginals[target, seen]

    def _averaged(self, target: Variable, seen: Seen) -> Marginal:
        chain = self.posterior(self.linked([target], seen)[0], seen, [target])
        stages = {stage.variable: stage for stage in chain.stages}
        hidden = [v for v in self.network.variables.values() if v not in seen]
        densities = {v: stages[v].density if v in stages else v.density for v in hidden}
        needed = [target]
        for variable in needed:
            symbols = self.names.symbols(densities[variable].formula())
            needed += [v for v in hidden if v.symbol in symbols and v not in needed]
        law = stages[target].law if target in stages else target.member
        if law and needed == [target]:
            return Marginal(target, law, chain)
        order = [*self.order([v for v in hidden if v in needed[1:]]), target]
        joint = ONE.times(*(densities[variable] for variable in (*order[-2::-1], target)))
        try:
            averaging = Chain(
                (target, *order[:-1]), *self._eliminated(joint, order, NoNames(self.names), seen)
            )
        except NoClosedForm:
            if target in self.network.unknowns:
                message = f"The marginal law of {target.name} has no closed form that I know."
                raise NoClosedForm(message) from None
            example = f"p({target.name} = [...]{' | data' * bool(seen)})"
            raise UndecidedError(
                f"The law of {target.name} has no name. Ask for its density, as in {example}."
            ) from None
        return Marginal(target, averaging.stages[-1].law, chain, averaging)

    def _eliminated(
        self, joint: Density, order: Sequence[Variable], names: Names, seen: Seen
    ) -> tuple[tuple[Stage, ...], Density]:
        stages = []
        may_diverge = any(variable.is_kernel for variable in order) and names is self.names
        for at, variable in enumerate(order):
            others, known = order[at + 1 :], len(names.definitions)
            kernel, rest = joint.split(lambda part: names.depends(part, (variable.symbol,)))  # noqa: B023
            try:
                law, density, mass = self._recognised(variable, kernel, others, names, seen)
                problem = may_diverge and self._flaw(law, variable, seen)
            except Singular as error:
                problem = error.message.rstrip(".")
            if problem:
                raise diverges(variable, problem)
            stages.append(
                Stage(variable, kernel, rest, law, density, mass, tuple(names.definitions)[known:])
            )
            joint = rest.times(mass)
        return tuple(stages), joint

    def _recognised(
        self,
        variable: Variable,
        kernel: Density,
        others: Sequence[Variable],
        names: Names,
        seen: Seen,
    ) -> tuple[Member | ScalarLaw, Density, Density]:
        vectors = [other.symbol for other in others if not other.scalar]
        facts, values = self.network.facts, self.values(seen)
        if variable.scalar and (
            found := scalar_law(variable, kernel, names, vectors, facts, values)
        ):
            return found
        is_flat = variable.is_kernel and names is self.names and not kernel.squares
        if is_flat and variable.space in ("real", "definite") and not _has_sums(kernel):
            raise diverges(variable)
        prior = variable.member.parameters if variable.member else ()
        x = Unknown(variable.symbol, names, vectors, variable.total, prior)
        for family in (f for f in every_vector_family() if f.space == variable.space):
            is_own = variable.member is not None and variable.member.family is family
            if match := family.recognise(kernel, x if is_own else x._replace(prior=())):
                constant = family.constant(x.symbol.rows, *match.parameters)
                mass = Density({}, match.leftover).times(constant.raised(-1))
                return (
                    Member(family, match.parameters),
                    family.density(x.symbol, *match.parameters),
                    mass,
                )
        raise NoClosedForm(f"The integral over {variable.name} has no closed form that I know.")

    def _flaw(self, law: Member | ScalarLaw, variable: Variable, seen: Seen) -> str | None:
        values = self.values(seen)
        if isinstance(law, ScalarLaw):
            return law.flaw(values)
        domains = law.family.parameters.items()
        for (word, domain), value in zip(domains, law.parameters, strict=True):
            if problem := flaw(value, domain, variable.symbol.rows, values):
                spelled = described(value.xreplace(self.names.definitions))
                return f"its parameter {word} would be {spelled}, but {problem}"
        return None

    def _with_conditionals(self, error: NoClosedForm) -> UndecidedError:
        """Names the full conditionals that can be had."""
        everything, found = (*self.network.unknowns, *self.network.data), []
        for variable in self.network.unknowns:
            others = [other for other in everything if other != variable]
            with suppress(SymbayesError):
                self._marginal(variable, frozenset(others))
                found.append(f"{variable.name} | {', '.join(other.name for other in others)}")
        advice = f" These full conditionals are available: {'; '.join(found)}." * bool(found)
        return UndecidedError(error.message + advice)


def _has_sums(kernel: Density) -> bool:
    """A power of a sum may have a finite integral, where one of a determinant has none."""
    return any(base.is_Add or base.has(Trace, MatAdd) for base in kernel.powers)
