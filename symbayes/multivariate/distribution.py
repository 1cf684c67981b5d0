"""Distributions of vectors and matrices, and joint ones, as users see them."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import sympy
from sympy import Expr, S, Symbol

from symbayes.api.distribution import Distribution
from symbayes.api.joint import JointDistribution
from symbayes.errors import ModelError, UndecidedError
from symbayes.explain.laws import conditions_of
from symbayes.multivariate.algebra import matrices as a
from symbayes.multivariate.arrays import reduced
from symbayes.multivariate.families.family import Member
from symbayes.multivariate.inference.asking import Asked
from symbayes.multivariate.inference.elimination import member_of
from symbayes.multivariate.inference.moments import LawOf
from symbayes.multivariate.inference.questions import Joint
from symbayes.multivariate.lambdify import as_floats
from symbayes.notation import tree as t
from symbayes.notation.composing import given, written_name
from symbayes.notation.unicode import unicode

if TYPE_CHECKING:
    from symbayes.multivariate.model import VectorModel


def _about(subject: t.Node, target: t.Node, *more: t.Node) -> t.Node:
    return given(target, (*more, *conditions_of(subject)))


class VectorDistribution(Distribution):
    """`variance` is the covariance matrix of a vector, and of a matrix that of each entry."""

    def __init__(self, model: "VectorModel", asked: Asked, law: LawOf) -> None:
        self._model, self._subject, self._family = model, asked.node.unplaced(), law.member.family
        self._presenter = model._presenter
        self._values = tuple(map(asked.values, law.member.parameters))
        self._target = asked.targets[0].unplaced()
        self._size = asked.values(law.member.parameters[-1].rows)

    @property
    def name(self) -> str:
        return self._family.name

    @cached_property
    def params(self) -> tuple[Any, ...]:
        """A vector is a column."""
        return tuple(map(self._presenter.public, self._values))

    @property
    def variable(self) -> Expr:
        name, space = getattr(self._target, "name", "x"), self._family.space
        if space == "labels":
            return Symbol(name)
        return sympy.MatrixSymbol(name, self._size, self._size if space == "definite" else 1)

    @cached_property
    def support(self) -> sympy.Set:
        if self._family.space == "labels":
            return sympy.Range(1, self._size + 1)
        raise UndecidedError(
            f"The support is no set of numbers: it is {unicode(self._family.written_support[0])}."
        )

    @cached_property
    def density(self) -> Expr:
        return self._ask("p")

    @cached_property
    def mean(self) -> Any:
        return self._ask("E")

    @cached_property
    def variance(self) -> Any:
        return self._ask("Var")

    @cached_property
    def covariance(self) -> Any:
        return self._ask("Cov" if self._family.space != "labels" else "Var")

    @cached_property
    def sd(self) -> Any:
        return self._ask("sd")

    @cached_property
    def mode(self) -> Any:
        return self._ask("mode")

    @cached_property
    def exponential_family(self) -> None:
        raise UndecidedError("For vectors, I give the exponential-family form of a model's data.")

    def __getitem__(self, place: int | tuple[int, int]) -> Distribution:
        """The law of one entry. Indices start at 1, as in the model."""
        indices = tuple(
            t.Number(str(at)) for at in (place if isinstance(place, tuple) else (place,))
        )
        return self._model.evaluate(_about(self._subject, t.Index(self._target, indices)))

    __iter__ = None

    def quantile(self, probability: Any) -> Expr:
        return self._scalar.quantile(probability)

    def interval(self, level: Any = 0.95) -> sympy.Set:
        return self._scalar.interval(level)

    def hpd(self, level: Any = 0.95) -> sympy.Set:
        return self._scalar.hpd(level)

    def plot(self, ax: Any = None, **options: Any) -> Any:
        return self._scalar.plot(ax, **options)

    def numeric(self, **values: Any) -> Any:
        """The law under SciPy's method names, with numbers or arrays for its symbols."""
        from symbayes.multivariate.numeric import NumericVectorLaw

        if values:
            return self._model.given(values).evaluate(self._subject).numeric()
        if self._family.space == "labels":
            return self._scalar.numeric()
        numbers = tuple(map(as_floats, self._values))
        if self._family.space == "real" and not getattr(
            reduced(self._values[-1]), "is_definite", True
        ):
            raise UndecidedError(
                f"{unicode(self._target)} has no density: its entries are tied to each other."
            )
        return NumericVectorLaw(self._family, numbers)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._model.evaluate, (self._subject,)

    def _ask(self, name: str) -> Any:
        return self._model.evaluate(t.Call(name, (self._subject,)))

    @property
    def _scalar(self) -> Distribution:
        """A label as one number."""
        if self._family.space != "labels":
            example = unicode(_about(self._subject, t.Name(f"{unicode(self._target)}[1]")))
            raise ModelError(
                f"This is for the law of one number. Ask for an entry, as in {example}."
            )
        return self._model.handed(self._subject)

    @cached_property
    def _identity(self) -> tuple[Any, ...]:
        return self.name, self.params

    @cached_property
    def _written(self) -> t.Node:
        arguments = tuple(map(self._presenter.writer, self._values))
        return t.relate(self._subject, "~", t.Law(self._family.written_as, arguments))


class VectorJointDistribution(JointDistribution):
    """`name` is NormalInverseWishart, NormalWishart, NormalInverseGamma, NormalGamma or else Joint.

    The first two have the `params` (mean, kappa, df, scale). In the next two, the covariance is V
    times the variance, or over the precision, and they have (mean, V, shape, scale or rate).
    """

    def __init__(self, model: "VectorModel", asked: Asked, joint: Joint) -> None:
        self._model, self._subject, self._presenter = model, asked.node.unplaced(), model._presenter
        self._targets = tuple(node.unplaced() for node in asked.targets)
        self._links = [written_name(marginal.variable.name) for marginal in joint.marginals]
        self._name, parameters = _named(joint, asked)
        self._values = tuple(map(asked.values, parameters))

    @property
    def name(self) -> str:
        return self._name

    @cached_property
    def params(self) -> tuple[Any, ...]:
        return tuple(map(self._presenter.public, self._values))

    @property
    def variables(self) -> tuple[Expr, ...]:
        return tuple(self.factors[self._links.index(node)].variable for node in self._targets)

    @cached_property
    def factors(self) -> tuple[Distribution, ...]:
        links = enumerate(self._links)
        return tuple(
            self._model.evaluate(_about(self._subject, x, *self._links[:at])) for at, x in links
        )

    def marginal(self, name: str) -> Distribution:
        node = self._model.read("sigma^2" if name == "sigma2" else name)
        if node not in self._links:
            raise ModelError(
                f"{name} is none of the variables {', '.join(map(unicode, self._targets))}."
            )
        return self._model.evaluate(_about(self._subject, node))

    @cached_property
    def density(self) -> Expr:
        return self._each("p", (self._subject,))[0]

    @cached_property
    def mean(self) -> Any:
        """That of each variable."""
        return self._each("E", tuple(_about(self._subject, x) for x in self._targets))

    @cached_property
    def covariance(self) -> Any:
        """The variance of each variable."""
        return self._each("Var", tuple(_about(self._subject, x) for x in self._targets))

    def numeric(self, **values: Any) -> Any:
        """Its `logpdf` and `pdf` take the mean and then the spread, and `rvs` gives both."""
        from symbayes.multivariate.numeric import NumericJointLaw

        if values:
            return self._model.given(values).evaluate(self._subject).numeric()
        if not self._values:
            raise UndecidedError("Take numbers from the `factors` of a joint law that has no name.")
        mean, size = map(as_floats, self._values[:2])
        is_precision = "Inverse" not in self._name
        return NumericJointLaw(mean, size, self.factors[0].numeric(), is_precision)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, VectorJointDistribution) and self._written == other._written

    def __hash__(self) -> int:
        return hash(self._written)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._model.evaluate, (self._subject,)

    def _each(self, name: str, subjects: tuple[t.Node, ...]) -> tuple[Any, ...]:
        return tuple(self._model.evaluate(t.Call(name, (subject,))) for subject in subjects)

    @cached_property
    def _written(self) -> t.Node:
        if not self._values:
            return t.Clauses(tuple(factor._written for factor in self.factors))
        law = t.Law(self._name, tuple(map(self._presenter.writer, self._values)))
        is_bare = isinstance(self._subject, t.Clauses)
        return t.relate(t.Group("()", self._targets) if is_bare else self._subject, "~", law)


def _named(joint: Joint, asked: Asked) -> tuple[str, tuple[Expr, ...]]:
    """A Normal vector whose covariance is in proportion to its partner, or to its inverse."""
    if len(joint.marginals) != 2:
        return "Joint", ()
    spread, vector = joint.marginals
    outer = member_of(spread.law)
    if not (outer and isinstance(vector.law, Member) and vector.law.family.name == "MvNormal"):
        return "Joint", ()
    x, name, (mean, covariance) = spread.variable.symbol, outer.family.name, vector.law.parameters
    unit = x if name.startswith("Inverse") else a.inverse(x) if a.is_matrix(x) else 1 / x
    scalar, matrix = a.factored(covariance)
    size = (
        (1 / scalar if matrix == unit else S.NaN)
        if a.is_matrix(x)
        else a.product(scalar / unit, matrix)
    )
    is_free = size is not S.NaN and not any(
        asked.solver.names.depends(p, (x,)) for p in (mean, size)
    )
    if is_free and name.removeprefix("Inverse") in ("Wishart", "Gamma"):
        return f"Normal{name}", (mean, size, *outer.parameters)
    return "Joint", ()
