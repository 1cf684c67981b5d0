"""The exponential-family form, as users see it."""

from typing import Any, NamedTuple

from sympy import Expr

from symbayes.algebra.facts import Facts
from symbayes.algebra.tidy import closed_form
from symbayes.api.presenter import Presenter
from symbayes.inference.exponential import Form, joined_logarithms
from symbayes.notation.latex import latex
from symbayes.notation.unicode import unicode
from symbayes.notation.writing import Writer

_LABELS = ("f", "g", "natural parameter", "sufficient statistic", "log-partition")


class ExponentialFamily(NamedTuple):
    """`density = f * g * exp(natural_parameter * sufficient_statistic)`, for one observation.

    With several statistics, those two are tuples. `log_partition` is `-log(g)`.
    """

    f: Expr
    g: Expr
    natural_parameter: Any
    sufficient_statistic: Any
    log_partition: Expr

    @staticmethod
    def of(form: Form, presenter: Presenter, facts: Facts) -> "ExponentialFamily":
        natural = tuple(map(joined_logarithms, form.natural))
        vectors = [each[0] if len(each) == 1 else each for each in (natural, form.statistics)]
        f, g = (closed_form(product.bare(), facts) for product in (form.f, form.g))
        return ExponentialFamily(*presenter.answer((f, g, *vectors, form.log_partition)))

    def _write(self) -> Writer:
        """A vector's form has a writer of its own."""
        return Writer()

    def __repr__(self) -> str:
        rows = zip(_LABELS, map(self._write(), self), strict=True)
        return "\n".join(f"{label}: {unicode(formula)}" for label, formula in rows)

    def _repr_latex_(self) -> str:
        rows = zip(_LABELS, map(self._write(), self), strict=True)
        lines = (rf"&\text{{{label}}} && {latex(formula)}" for label, formula in rows)
        return r"$\begin{aligned}" + r" \\ ".join(lines) + r"\end{aligned}$"
