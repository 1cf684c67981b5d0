"""The Dirichlet law of probabilities that total 1."""

from types import MappingProxyType
from typing import Any

from sympy import And, DiagMatrix, Expr, MatrixExpr, S, ZeroMatrix

from symbayes.multivariate.algebra import matrices as a
from symbayes.multivariate.algebra.density import Density
from symbayes.multivariate.algebra.functions import Least, VectorBeta, ones, total
from symbayes.multivariate.components import Parts, Scalars, shares
from symbayes.multivariate.families.chains import remaining, scalar_law
from symbayes.multivariate.families.family import Found, Unknown, VectorFamily, provided


class Dirichlet(VectorFamily):
    name, space = "Dirichlet", "simplex"
    parameters = MappingProxyType({"a": "positive"})
    letters = ("alpha",)
    note = "has as its normaliser B, the product of the Gamma functions over that of their sum"

    def constant(self, size: Expr, *parameters: Any) -> Density:
        return Density({VectorBeta(parameters[0]): S.NegativeOne})

    def kernel(self, x: MatrixExpr, *parameters: Any) -> Density:
        return Density({x: a.difference(parameters[0], ones(x.rows))})

    def recognise(self, kernel: Density, x: Unknown) -> Found | None:
        powers = kernel.powers.get(x.symbol, ZeroMatrix(*x.symbol.shape))
        if kernel.powers.keys() - {x.symbol} or kernel.squares or kernel.exponent != 0:
            return None
        return Found((x.updated(a.added(powers, ones(x.symbol.rows)), 0, "alpha"),))

    def mean(self, *parameters: Any) -> Expr:
        return a.product(1 / total(parameters[0]), parameters[0])

    def covariance(self, *parameters: Any) -> Expr:
        whole = total(parameters[0])
        return a.product(1 / (whole**2 * (whole + 1)), spread_of(parameters[0], whole))

    def mode(self, *parameters: Any) -> Expr:
        excess = a.difference(parameters[0], ones(parameters[0].rows))
        has_one = And(Least(parameters[0]) >= 1, total(excess) > 0)
        return a.product(provided(1 / total(excess), has_one), excess)

    def scalars(self, parts: Parts, *parameters: Any) -> Scalars | None:
        return shares(parts, parameters[0])

    def log_density(self, x: Any, *parameters: Any) -> Any:
        """Each entry, as a share of what the earlier ones leave, has a Beta law."""
        import numpy as np

        (sizes,), left = parameters, remaining(x)[:, :-1]
        law = scalar_law("Beta(a, b)", a=sizes[:-1], b=remaining(sizes)[1:])
        with np.errstate(divide="ignore", invalid="ignore"):
            inside = (law.logpdf(x[:, :-1] / left) - np.log(left)).sum(axis=1)
        if (edge := (x == 0).any(axis=1)).any():
            from scipy.special import gammaln, xlogy

            constant = gammaln(sizes.sum()) - gammaln(sizes).sum()
            with np.errstate(invalid="ignore"):
                inside[edge] = constant + xlogy(sizes - 1, x[edge]).sum(axis=1)
        return inside

    def draw(self, rng: Any, count: int, *parameters: Any) -> Any:
        return rng.dirichlet(parameters[0], count)


def spread_of(sizes: MatrixExpr, whole: Expr = S.One) -> MatrixExpr:
    """The covariance of one trial with the chances `sizes/whole`, times `whole^2`."""
    return a.difference(a.product(whole, DiagMatrix(sizes)), a.product(sizes, a.transpose(sizes)))


FAMILY = Dirichlet()
