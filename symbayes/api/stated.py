"""Laws as Python objects, from which a model can be built."""

from functools import cached_property
from typing import Any, NamedTuple

from sympy import Symbol

from symbayes.errors import ModelError

_NAMES = ("x", "z", "w", "u", "variable")


class Term(NamedTuple):
    weight: Any
    name: str
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]


class Stated:
    """A law as it would stand to the right of `~`: `sb.Beta(a, b)`, or a weighted sum of such.

    On its own it answers as a Distribution does: `sb.Beta(2, 3).mean`.
    """

    def __init__(self, terms: tuple[Term, ...], within: Any = None, size: Any = None) -> None:
        self.terms, self.within, self.size = terms, within, size

    def iid(self, size: Any = None) -> "Stated":
        """The law of each item of a sample, whose size is n unless it is given."""
        return Stated(self.terms, self.within, Symbol("n") if size is None else size)

    def where(self, condition: Any) -> "Stated":
        """The law truncated to a SymPy set, or to where a relation holds."""
        if self.within is not None:
            raise ModelError("This law has a range already. Give the two as one, joined by &.")
        return Stated(self.terms, condition, self.size)

    def __mul__(self, weight: Any) -> "Stated":
        terms = (
            t._replace(weight=weight if t.weight == 1 else weight * t.weight) for t in self.terms
        )
        return Stated(tuple(terms), self.within, self.size)

    __rmul__ = __mul__

    def __add__(self, other: Any) -> "Stated":
        if not isinstance(other, Stated):
            return self if other == 0 else NotImplemented  # `sum` starts at 0
        if self.within is not None or other.within is not None:
            raise ModelError("Truncate a mixture as a whole, after adding up its components.")
        return Stated(self.terms + other.terms, None, self.size)

    __radd__ = __add__

    def __eq__(self, other: object) -> bool:
        return bool(
            self._distribution == (other._distribution if isinstance(other, Stated) else other)
        )

    def __hash__(self) -> int:
        return hash(self._distribution)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") and name != "_repr_latex_":
            raise AttributeError(name)
        return getattr(self._distribution, name)

    def __repr__(self) -> str:
        from symbayes.api.objects import Translator
        from symbayes.notation.unicode import unicode

        return unicode(Translator().law(self))

    @cached_property
    def _distribution(self) -> Any:
        from symbayes.api.model import model
        from symbayes.api.objects import Translator
        from symbayes.notation.tree import names_in

        taken = names_in(Translator().law(self))
        name = next(name for name in _NAMES if name not in taken)
        return model({name: Stated(self.terms, self.within)}).ask(name)


def stated(name: str, *arguments: Any, **keywords: Any) -> Stated:
    """One family's law. Plain numbers are checked at once, and symbols with the whole model."""
    law = Stated((Term(1, name, arguments, keywords),))
    values = (*arguments, *keywords.values())
    if values and all(isinstance(value, int | float) for value in values):
        law.name  # noqa: B018 - reading it raises for invalid parameters
    return law


def Density(formula: Any, support: Any = None, *, normalised: bool = True) -> Stated:
    """Any density, as a SymPy formula in the variable that `sb.model` gives it to.

    `support` is a relation, an Interval, a Range or a FiniteSet. By default it is the reals, or
    what the variable's symbol is assumed to be. Unless it is `normalised`, the formula is a kernel.
    """
    return Stated((Term(1, "=" if normalised else "propto", (formula,), {}),), support)
