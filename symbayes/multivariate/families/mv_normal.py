"""The multivariate Normal law, by its mean and covariance."""

from types import MappingProxyType
from typing import Any

from sympy import Expr, MatrixExpr, S

from symbayes.multivariate.algebra import matrices as a
from symbayes.multivariate.algebra.density import Density, Square, determinant
from symbayes.multivariate.algebra.squares import complete, fits_of
from symbayes.multivariate.components import Parts, Scalars, elliptical
from symbayes.multivariate.families.family import Found, Member, Unknown, VectorFamily


class MvNormal(VectorFamily):
    name, space, written_as = "MvNormal", "real", "N"
    parameters = MappingProxyType({"mean": "real", "covariance": "definite"})
    letters = ("mu", "Sigma")
    spellings = MappingProxyType(
        {
            "precision": ("covariance", "precision^-1"),
            "cov": ("covariance", "cov"),
            "var": ("covariance", "var"),
        }
    )

    def constant(self, size: Expr, *parameters: Any) -> Density:
        return Density({2 * S.Pi: -size / 2}).times(determinant(parameters[1], -S.Half))

    def kernel(self, x: MatrixExpr, *parameters: Any) -> Density:
        mean, covariance = parameters
        return Density({}, (Square(a.difference(x, mean), a.inverse(covariance)),))

    def recognise(self, kernel: Density, x: Unknown) -> Found | None:
        fits = fits_of(kernel.squares, x.symbol, x.names)
        if not fits or kernel.powers or kernel.exponent != 0:
            return None
        centre, precision, leftover = complete(fits, x.symbol, x.names, x.others)
        return Found((centre, a.inverse(precision)), leftover)

    def mean(self, *parameters: Any) -> Expr:
        return parameters[0]

    mode = mean

    def covariance(self, *parameters: Any) -> Expr:
        return parameters[1]

    def scalars(self, parts: Parts, *parameters: Any) -> Scalars | None:
        return elliptical(parts, *parameters)

    def transformed(self, formula: MatrixExpr, x: Unknown, *parameters: Any) -> Member | None:
        moved = affine(formula, x, *parameters)
        return moved and Member(self, moved)

    def log_density(self, x: Any, *parameters: Any) -> Any:
        import numpy as np

        distance, log_root = whitened(x, *parameters)
        return -(distance + x.shape[-1] * np.log(2 * np.pi)) / 2 - log_root

    def draw(self, rng: Any, count: int, *parameters: Any) -> Any:
        return rng.multivariate_normal(*parameters, size=count, method="cholesky")


def affine(
    formula: MatrixExpr, x: Unknown, centre: MatrixExpr, spread: MatrixExpr
) -> tuple[MatrixExpr, MatrixExpr] | None:
    """The centre and the spread of `A x + b`."""
    if formula.cols != 1 or (line := x.names.linear(formula, x.symbol)) is None:
        return None
    return a.added(a.product(line[0], centre), line[1]), a.sandwich(line[0], spread)


def whitened(x: Any, centre: Any, spread: Any) -> tuple[Any, float]:
    """The squared distance of each point from the centre, and `log |spread| / 2`."""
    import numpy as np
    from scipy.linalg import solve_triangular

    root = np.linalg.cholesky(spread)
    steps = solve_triangular(
        root, (x - centre).reshape(-1, len(root)).T, lower=True, check_finite=False
    )
    return (steps**2).sum(axis=0).reshape(x.shape[:-1]), np.log(root.diagonal()).sum()


FAMILY = MvNormal()
