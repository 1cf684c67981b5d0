"""The Multinomial law of the counts of each category in n trials."""

from types import MappingProxyType
from typing import Any

from sympy import Expr, MatrixExpr, S

from symbayes.multivariate.algebra import matrices as a
from symbayes.multivariate.algebra.density import Density
from symbayes.multivariate.algebra.functions import Factorials
from symbayes.multivariate.components import Parts, Scalars, counts
from symbayes.multivariate.families.chains import remaining, scalar_law
from symbayes.multivariate.families.dirichlet import spread_of
from symbayes.multivariate.families.family import Found, Unknown, VectorFamily
from symbayes.special import Factorial


class Multinomial(VectorFamily):
    name, space = "Multinomial", "counts"
    parameters = MappingProxyType({"n": "count", "p": "simplex"})
    letters = ("n", "theta")

    def constant(self, size: Expr, *parameters: Any) -> Density:
        return Density({Factorial(parameters[0]): S.One})

    def kernel(self, x: MatrixExpr, *parameters: Any) -> Density:
        return Density({Factorials(x): S.NegativeOne, parameters[1]: x})

    def recognise(self, kernel: Density, x: Unknown) -> Found | None:
        chances = next((base for base, k in kernel.powers.items() if k == x.symbol), None)
        is_member = chances is not None and kernel == self.kernel(x.symbol, x.total, chances)
        return Found((x.total, chances)) if is_member else None

    def mean(self, *parameters: Any) -> Expr:
        return a.product(*parameters)

    def covariance(self, *parameters: Any) -> Expr:
        return a.product(parameters[0], spread_of(parameters[1]))

    def scalars(self, parts: Parts, *parameters: Any) -> Scalars | None:
        n, chances = parameters
        return counts(parts, n, chances, S.One, "Binomial", lambda own, rest: (own / (own + rest),))

    def log_density(self, x: Any, *parameters: Any) -> Any:
        """Each count, among the trials that the earlier ones leave, has a Binomial law."""
        import numpy as np

        chances = parameters[1]
        left = remaining(chances)[:-1]
        share = np.divide(chances[:-1], left, out=np.ones_like(left), where=left > 0)
        law = scalar_law("Binomial(n, p)", n=remaining(x)[:, :-1], p=share)
        return law.logpmf(x[:, :-1]).sum(axis=1)

    def draw(self, rng: Any, count: int, *parameters: Any) -> Any:
        return rng.multinomial(int(parameters[0]), parameters[1], count)


FAMILY = Multinomial()
