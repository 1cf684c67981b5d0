"""A family of laws, stated once in the model notation. All else about it is derived."""

from collections.abc import Callable, Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Any

from sympy import Dummy, Expr, S, Symbol

from symbayes.algebra.conditions import Condition
from symbayes.algebra.facts import Facts
from symbayes.algebra.kernel import Kernel
from symbayes.algebra.product import Product, times
from symbayes.algebra.ranges import read_range
from symbayes.algebra.support import Support, narrow
from symbayes.notation import tree as t
from symbayes.notation.meaning import Meaning
from symbayes.notation.text_reader import read_formula

_NOTHING: Mapping[str, Any] = MappingProxyType({})


class Valued(Meaning):
    """Reads a family's formulas with something in the place of their names."""

    def __init__(self, values: Mapping[str, Expr]) -> None:
        self.values = values

    def name(self, node: t.Name) -> Expr:
        return self.values[node.name] if node.name in self.values else super().name(node)


class AnyFamily:
    """How a family of numbers, of vectors or of matrices is called.

    `parameters` maps each name to its domain. `spellings` maps another keyword to the parameter
    that it gives and the formula for it.
    """

    name: str
    parameters: Mapping[str, str]
    spellings: Mapping[str, tuple[str, str]] = _NOTHING
    variants: Mapping[str, "Family"] = _NOTHING

    @property
    def signature(self) -> str:
        return f"{self.name}({', '.join(self.parameters)})"

    def __repr__(self) -> str:
        return f"<family {self.signature}>"

    def read(self, text: str) -> t.Node:
        """A formula in this family's parameters and x."""
        return read_formula(text, (*self.parameters, *self.spellings, "x"))


class Family(AnyFamily):
    """A named family of laws of a number `x`.

    `support` gives the range of x, perhaps with further bounds after a comma.
    `summaries` are further quantities that a prior can be elicited from.
    `letters` are the parameters' symbols in a derivation, and `note` ends a sentence that starts
    with the family's name.
    `cdf`, `sf` and `quantile` take x (for `quantile`, a probability) and then the parameters.
    `sampler` takes a NumPy generator, a size and then the parameters.

    A derived law gets the name of the family of highest `precedence` that fits. A family that is
    only a special case of another has None, and names no derived law. One that is merely
    another way to write a family gives that family's name and parameters as `same_as`.
    """

    def __init__(
        self,
        name: str,
        *,
        parameters: Mapping[str, str],
        density: str,
        support: str = "-oo < x < oo",
        letters: str = "",
        note: str = "",
        written_as: str = "",
        aliases: tuple[str, ...] = (),
        spellings: Mapping[str, tuple[str, str]] = _NOTHING,
        defaults: Mapping[str, str] = _NOTHING,
        summaries: Mapping[str, str] = _NOTHING,
        variants: Mapping[str, "Family"] = _NOTHING,
        same_as: tuple[str, ...] = (),
        precedence: int | None = 0,
        cdf: Callable[..., Expr] | None = None,
        sf: Callable[..., Expr] | None = None,
        quantile: Callable[..., Expr] | None = None,
        sampler: Callable[..., Any] | None = None,
    ) -> None:
        self.name, self.written_as = name, written_as or name
        self.aliases, self.note = aliases, note
        self.parameters, self.density_text, self.support_text = parameters, density, support
        self.spellings, self.defaults, self.summaries = spellings, defaults, summaries
        self.variants, self.same_as, self.precedence = variants, same_as, precedence
        self.cdf, self.sf, self.quantile, self.sampler = cdf, sf, quantile, sampler
        self.letters = tuple(letters.split()) or tuple(parameters)
        self.variant = ""
        for key, other in variants.items():
            other.variant = key

    def __reduce__(self) -> tuple[Any, ...]:
        from symbayes.families import find

        return (_variant, (find(self.name), self.variant)) if self.variant else (find, (self.name,))

    @cached_property
    def written_density(self) -> t.Node:
        return self.read(self.density_text)

    @property
    def written_variant(self) -> tuple[t.Node, ...]:
        """The keyword that picks this variant of a family, if it is one."""
        name, _, value = self.variant.partition("=")
        return (t.Keyword(name, t.Number(value)),) if name else ()

    @cached_property
    def written_support(self) -> tuple[t.Node, ...]:
        return t.clauses(self.read(self.support_text))

    @cached_property
    def meaning(self) -> Meaning:
        """Gives the names symbols of their own, which cannot meet a user's."""
        return Valued({name: _symbol(name) for name in ("x", *self.parameters)})

    @cached_property
    def variable(self) -> Symbol:
        return _symbol("x")

    @cached_property
    def symbols(self) -> tuple[Symbol, ...]:
        return tuple(map(_symbol, self.parameters))

    @cached_property
    def domains(self) -> dict[str, tuple[Condition, ...]]:
        """The conditions on each parameter."""
        return {
            name: self._conditions(t.clauses(self.read(domain))) if domain else ()
            for name, domain in self.parameters.items()
        }

    @cached_property
    def domain(self) -> tuple[Condition, ...]:
        return tuple(condition for domain in self.domains.values() for condition in domain)

    @cached_property
    def conditions(self) -> tuple[Condition, ...]:
        """Where x can lie."""
        return self._conditions(self.written_support)

    @cached_property
    def support(self) -> Support:
        """The range of x, without the further bounds, past which the formula itself is 0."""
        counts = Facts(Condition(symbol, "whole") for symbol in self.symbols)  # if it is discrete
        return narrow(self._conditions(self.written_support[:1]), self.variable, counts).support

    @cached_property
    def kernel(self) -> Kernel:
        """The density of the family at large."""
        facts = Facts(self.domain)
        inside = facts.plus(self.support.interior(self.variable))
        kernel = Kernel(
            Product.from_powers(self._powers(self.written_density, S.One), inside),
            self.variable,
            self.support,
            facts,
        )
        kernel.facts = inside
        return kernel

    def values(self, parameters: tuple[Expr, ...], x: Expr | None = None) -> dict[Expr, Expr]:
        """What to put for the family's own symbols."""
        values = dict(zip(self.symbols, parameters, strict=True))
        return values if x is None else values | {self.variable: x}

    def product(self, x: Expr, parameters: tuple[Expr, ...], facts: Facts) -> Product:
        """The formula of one member's density."""
        return self.kernel.formula.substitute(self.values(parameters, x), facts)

    def _powers(self, node: t.Node, exponent: Expr) -> list[tuple[Expr, Expr]]:
        """The written factors, which need not be multiplied only to be split again."""
        match node:
            case t.Product(factors):
                return [pair for factor in factors for pair in self._powers(factor, exponent)]
            case t.Fraction(top, bottom):
                return self._powers(top, exponent) + self._powers(bottom, -exponent)
            case t.Power(base, own):
                return [(self.meaning(base), times(self.meaning(own), exponent))]
            case t.Call("sqrt", (inside,)):
                return [(self.meaning(inside), exponent / 2)]
        return [(self.meaning(node), exponent)]

    def _conditions(self, clauses: tuple[t.Node, ...]) -> tuple[Condition, ...]:
        return tuple(c for clause in clauses for c in read_range(clause, self.meaning)[0])


_SYMBOLS: dict[str, Symbol] = {}


def _symbol(name: str) -> Symbol:
    return _SYMBOLS.get(name) or _SYMBOLS.setdefault(name, Dummy(name))


def _variant(family: Family, key: str) -> Family:
    return family.variants[key]
