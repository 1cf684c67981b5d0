"""Multinomial counts, averaged over a Dirichlet law of their probabilities."""

from types import MappingProxyType
from typing import Any

from sympy import Expr, MatrixExpr, S

from symbayes.multivariate.algebra import matrices as a
from symbayes.multivariate.algebra.density import Density
from symbayes.multivariate.algebra.functions import Factorials, VectorBeta, total
from symbayes.multivariate.components import Parts, Scalars, counts
from symbayes.multivariate.families.chains import remaining, scalar_law
from symbayes.multivariate.families.dirichlet import spread_of
from symbayes.multivariate.families.family import Found, Unknown, VectorFamily
from symbayes.special import Factorial


class DirichletMultinomial(VectorFamily):
    name, space = "DirichletMultinomial", "counts"
    parameters = MappingProxyType({"n": "count", "a": "positive"})
    letters = ("n", "alpha")

    def constant(self, size: Expr, *parameters: Any) -> Density:
        return Density({Factorial(parameters[0]): S.One, VectorBeta(parameters[1]): S.NegativeOne})

    def kernel(self, x: MatrixExpr, *parameters: Any) -> Density:
        return Density({VectorBeta(a.added(parameters[1], x)): S.One, Factorials(x): S.NegativeOne})

    def recognise(self, kernel: Density, x: Unknown) -> Found | None:
        rest = {base: k for base, k in kernel.powers.items() if base != Factorials(x.symbol)}
        sizes = added_to(kernel._replace(powers=rest), x)
        is_member = sizes is not None and kernel.powers.get(Factorials(x.symbol)) == -1
        return Found((x.total, sizes)) if is_member else None

    def mean(self, *parameters: Any) -> Expr:
        return a.product(parameters[0] / total(parameters[1]), parameters[1])

    def covariance(self, *parameters: Any) -> Expr:
        n, sizes = parameters
        whole = total(sizes)
        return a.product(n * (n + whole) / (whole**2 * (1 + whole)), spread_of(sizes, whole))

    def scalars(self, parts: Parts, *parameters: Any) -> Scalars | None:
        n, sizes = parameters
        return counts(parts, n, sizes, total(sizes), "BetaBinomial", lambda *both: both)

    def log_density(self, x: Any, *parameters: Any) -> Any:
        sizes = parameters[1]
        shapes = {"a": sizes[:-1], "b": remaining(sizes)[1:]}
        law = scalar_law("BetaBinomial(n, a, b)", n=remaining(x)[:, :-1], **shapes)
        return law.logpmf(x[:, :-1]).sum(axis=1)

    def draw(self, rng: Any, count: int, *parameters: Any) -> Any:
        return rng.multinomial(int(parameters[0]), rng.dirichlet(parameters[1], count))


def added_to(kernel: Density, x: Unknown) -> MatrixExpr | None:
    """a, if the kernel is `B(a + x)`."""
    if list(kernel.powers.values()) != [1] or kernel.squares or kernel.exponent != 0:
        return None
    (base,) = kernel.powers
    sizes = a.difference(base.args[0], x.symbol) if isinstance(base, VectorBeta) else None
    return None if sizes is None or x.holds(sizes) else sizes


FAMILY = DirichletMultinomial()
