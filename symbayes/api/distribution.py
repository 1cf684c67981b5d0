"""A distribution, as users see it."""

from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any

import sympy
from sympy import Expr, S

from symbayes.api.exponential_family import ExponentialFamily
from symbayes.api.presenter import Presenter
from symbayes.api.written import Written
from symbayes.errors import ImproperError, ModelError
from symbayes.explain.laws import law_statement
from symbayes.inference.exponential import exponential_form
from symbayes.inference.summaries import guarded_by, standard_deviation
from symbayes.laws import modes, regions
from symbayes.laws.derived import member_law
from symbayes.laws.evaluation import formulas
from symbayes.laws.expectation import Guarded
from symbayes.laws.law import Law
from symbayes.notation import tree as t
from symbayes.notation.unicode import unicode

if TYPE_CHECKING:
    from symbayes.numeric.formulas import Formulas
    from symbayes.numeric.law import NumericLaw


class Distribution(Written):
    """The law of one quantity. `name` is a family's, or one of those that `params` lists."""

    def __init__(self, law: Law, presenter: Presenter, subject: t.Node) -> None:
        self._law, self._subject = law, subject
        self._presenter = presenter.within(law.conditions)

    @property
    def name(self) -> str:
        return self._law.name if self._law.is_proper else "Improper"

    @property
    def variable(self) -> Expr:
        return self._presenter.public(self._law.variable)

    @cached_property
    def params(self) -> tuple[Any, ...]:
        """A family's parameters, in the order of `symbayes families`.

        Discrete has (points, probabilities), Mixture (weights, components), Truncated (law, low,
        high), and Transformed (law, formula), where the formula of the variable has that law.
        Unnamed and Improper have none.
        """
        law, show = self._law, self._presenter.answer
        if self.name == "Discrete":
            return show((tuple(part.support.low for part in law.parts), law.weights))
        if self.name == "Mixture":
            parts = (Law(law.variable, [part], law.facts) for part in law.parts)
            return show(law.weights), tuple(self._like(part) for part in parts)
        match = law.only and law.only.match
        if not match or not law.is_proper:
            return ()
        if match.is_plain:
            return show(match.parameters)
        whole = self._like(
            member_law(law.variable, match._replace(window=None, change=None), law.facts)
        )
        return (
            (whole, show(match.change.forward)) if match.change else (whole, *show(law.hull.ends))
        )

    @cached_property
    def support(self) -> sympy.Set:
        sets = dict.fromkeys(part.support.as_set() for part in self._law.parts)
        return self._presenter.public(sympy.Union(*sets) if len(sets) > 1 else next(iter(sets)))

    @cached_property
    def density(self) -> Expr:
        """It is 0 outside the support. An improper law gives its kernel."""
        return self._presenter.answer(self._law.density())

    @cached_property
    def mean(self) -> Expr:
        return self._moment(self._proper.mean, "mean")

    @cached_property
    def variance(self) -> Expr:
        return self._moment(self._proper.variance, "variance")

    @cached_property
    def sd(self) -> Expr:
        variance = guarded_by(self._proper.variance, self._law.conditions).expression()
        return self._presenter.answer(standard_deviation(variance, self._law.facts))

    @cached_property
    def mode(self) -> Any:
        """A FiniteSet where there are several modes, and an Interval where the density is flat."""
        return self._presenter.answer(modes.mode(self._proper))

    @property
    def median(self) -> Expr:
        return self.quantile(S.Half)

    def quantile(self, probability: Any) -> Expr:
        return self._presenter.answer(regions.quantile(self._proper, _level(probability, True)))

    def interval(self, level: Any = 0.95) -> sympy.Set:
        """The central interval."""
        return self._presenter.public(regions.central_interval(self._proper, _level(level)))

    def hpd(self, level: Any = 0.95) -> sympy.Set:
        """The region of highest density."""
        return self._presenter.public(regions.highest_density(self._proper, _level(level)))

    @cached_property
    def exponential_family(self) -> ExponentialFamily | None:
        """The form in the family's own parameters, apart from those that move the support."""
        law = self._law
        member = law.only and law.only.member
        if not (law.only and member):
            return None
        kernel, values = law.only.generic
        free = [
            s
            for s in values
            if s not in kernel.support.low.free_symbols | kernel.support.high.free_symbols
        ]
        form = exponential_form(kernel.formula, law.variable, free, kernel.facts) if free else None
        return form and ExponentialFamily.of(
            form.substitute(values, law.facts), self._presenter, law.facts
        )

    def numeric(self, **values: Any) -> "NumericLaw":
        """The law under SciPy's method names, with numbers or arrays for its symbols."""
        from symbayes.numeric.law import NumericLaw

        return NumericLaw(self._formulas, self._presenter.defaults(self._formulas.density) | values)

    def plot(self, ax: Any = None, **options: Any) -> Any:
        """Draw the density on Matplotlib axes."""
        from symbayes.export.figures import plot_distribution

        return plot_distribution(self, ax=ax, **options)

    @property
    def subject(self) -> t.Node:
        """What this is the law of, as a written tree: `theta | y`."""
        return self._subject

    def as_prior(self) -> t.Node:
        """This law as it would stand to the right of `~` in another model."""
        match self._written:
            case t.Relation((subject, law), ("~",)) if subject == self._subject:
                return t.Value(self._proper, law)
        return t.Value(self._proper, t.Words("the earlier posterior"))

    def __eq__(self, other: object) -> bool:
        return (
            self._identity == other._identity if isinstance(other, Distribution) else NotImplemented
        )

    def __hash__(self) -> int:
        return hash(self._identity)

    def __getstate__(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in ("_law", "_presenter", "_subject")}

    @cached_property
    def _identity(self) -> tuple[Any, ...]:
        is_named = self._law.only and self._law.only.member
        return (self.name, self.params) if is_named else (self.name, self.density)

    @cached_property
    def _written(self) -> t.Node:
        return law_statement(self._subject, self._law, self._presenter.writer)

    @cached_property
    def _formulas(self) -> "Formulas":
        return formulas(self._proper, self._presenter.public, self._presenter.conditions())

    @property
    def _proper(self) -> Law:
        if not self._law.is_proper:
            raise ImproperError(
                f"The law of {unicode(self._subject)} is improper: its integral is infinite."
            )
        return self._law

    def _like(self, law: Law) -> "Distribution":
        return Distribution(law, self._presenter, self._subject)

    def _moment(self, moment: Guarded, name: str) -> Expr:
        if moment.value is S.NaN:
            raise ImproperError(
                f"The {name} of {unicode(self._subject)} does not exist: its integral has no value."
            )
        return self._presenter.answer(guarded_by(moment, self._law.conditions).expression())


def _level(value: Any, may_be_an_end: bool = False) -> Expr:
    if isinstance(value, Expr) and not value.is_number:
        return value
    is_number = isinstance(value, Real | Expr)
    if not (is_number and (0 < value < 1 or (may_be_an_end and value in (0, 1)))):
        raise ModelError(f"A probability is one number between 0 and 1, and {value!r:.40} is not.")
    return (
        sympy.Rational(repr(float(value)))
        if isinstance(value, float)
        else sympy.sympify(value, strict=True)
    )
