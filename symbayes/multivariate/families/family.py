"""What a family of vectors or matrices states about itself."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from sympy import Expr, MatrixExpr, MatrixSymbol, S, Symbol

from symbayes.algebra.conditions import cases
from symbayes.errors import UndecidedError
from symbayes.families.family import AnyFamily
from symbayes.multivariate import ALIASES
from symbayes.multivariate.algebra import matrices as a
from symbayes.multivariate.algebra.density import Density, Square
from symbayes.multivariate.algebra.names import Names
from symbayes.multivariate.writing import MatrixWriter
from symbayes.notation import tree as t
from symbayes.notation.derivation import Display, Prose, Section, Text, text

if TYPE_CHECKING:
    from symbayes.multivariate.components import Parts, Scalars

VECTORS = ("real", "positive", "simplex", "counts")
"""The domains that hold vectors. `definite` holds matrices, and the others numbers."""
Place = tuple[int, int]


class Unknown(NamedTuple):
    """The variable that a kernel is read in."""

    symbol: MatrixExpr
    names: Names
    others: Collection[Expr] = ()
    """The vectors that are still to be integrated out, or asked about."""
    total: Expr = S.One
    """What its entries add up to, if they are counts."""
    prior: Sequence[Expr] = ()
    """The parameters of its prior, after which those of the posterior are named."""

    def holds(self, formula: Expr) -> bool:
        return self.names.depends(formula, (self.symbol,))

    def updated(self, formula: Expr, at: int, letter: str) -> Expr:
        return self.names.updated(formula, self.prior[at] if self.prior else None, letter)


class Found(NamedTuple):
    """A kernel is that of the member with these parameters, times the leftover squares."""

    parameters: tuple[Expr, ...]
    leftover: tuple[Square, ...] = ()


class VectorFamily(AnyFamily):
    """The density is `constant` times `kernel`.

    `space` is the domain of the variable. A variable of `labels` stands in a density as the
    vector that counts each label.
    """

    space: ClassVar[str]
    letters: ClassVar[tuple[str, ...]]
    note: ClassVar[str] = ""

    def constant(self, size: Expr, *parameters: Any) -> Density:
        raise NotImplementedError

    def kernel(self, x: MatrixExpr, *parameters: Any) -> Density:
        raise NotImplementedError

    def recognise(self, kernel: Density, x: Unknown) -> Found | None:
        """The member whose kernel this is, if its statistics are this family's."""
        raise NotImplementedError

    def mean(self, *parameters: Any) -> Expr:
        raise NotImplementedError

    def covariance(self, *parameters: Any) -> Expr:
        raise NotImplementedError

    def mode(self, *parameters: Any) -> Expr:
        raise UndecidedError(f"The mode of a {self.name} law has no closed form.")

    def entry_covariance(self, first: Place, second: Place, *parameters: Any) -> Expr:
        """That of two entries of a matrix."""
        raise NotImplementedError

    def scalars(self, parts: "Parts", *parameters: Any) -> "Scalars | None":
        """Scalar variables, of which these parts of the variable are formulas."""
        raise NotImplementedError

    def transformed(self, formula: MatrixExpr, x: Unknown, *parameters: Any) -> "Member | None":
        """The law of a vector or a matrix that is a formula in the variable."""
        return None

    def log_density(self, x: Any, *parameters: Any) -> Any:
        """On NumPy arrays, whose last axis, or two, are those of the variable."""
        raise NotImplementedError

    def draw(self, rng: Any, count: int, *parameters: Any) -> Any:
        raise NotImplementedError

    def density(self, x: MatrixExpr, *parameters: Expr) -> Density:
        return self.constant(x.rows, *parameters).times(self.kernel(x, *parameters))

    @property
    def written_as(self) -> str:
        return self.name

    @property
    def aliases(self) -> tuple[str, ...]:
        return ALIASES[self.name]

    @property
    def dimension(self) -> str:
        """The usual letter for the size of the variable."""
        return "d" if self.space in ("real", "definite") else "K"

    def __reduce__(self) -> tuple[Any, ...]:
        from symbayes.multivariate.families import vector_family

        return vector_family, (self.name,)

    @cached_property
    def symbols(self) -> tuple[Expr, ...]:
        """A variable and parameters that have the family's own letters."""
        domains = (self.space, *self.parameters.values())
        own = "c" if self.space == "labels" else "X" if self.space == "definite" else "x"
        letters = zip((own, *self.letters), domains, strict=True)
        return tuple(symbol_in(domain, name, Symbol(self.dimension)) for name, domain in letters)

    @property
    def written_density(self) -> t.Node:
        return MatrixWriter().density(self.density(*self.symbols))

    @property
    def written_support(self) -> tuple[t.Node, ...]:
        return (t.Words(DOMAINS[self.space].replace("{}", self.dimension)),)

    def section(self) -> Section:
        """The family as `symbayes families` shows it."""
        write, (x, *parameters) = MatrixWriter(), self.symbols
        subject = t.Name("x") if self.space == "labels" else write(x)
        stated = t.relate(subject, "~", t.Law(self.written_as, tuple(map(write, parameters))))
        words: Text = ()
        for symbol, domain in zip(parameters, self.parameters.values(), strict=True):
            words += text(
                "{} is {}. ", write(symbol), DOMAINS[domain].replace("{}", self.dimension)
            )
        words += (f"{self.name} {self.note}. ",) * bool(self.note)
        words += (f"It is also read as {', '.join(self.aliases)}.",)
        words += tuple(f" It also takes {key}=." for key in self.spellings)
        blocks = (
            Prose(text("{} means", stated)),
            Display(t.relate(t.Call("p", (subject,)), "=", self.written_density)),
            Prose((*text("Here {} is {}. ", subject, self.written_support[0].text), *words)),  # type: ignore[attr-defined]
        )
        return Section((self.signature,), blocks)


class Member(NamedTuple):
    family: VectorFamily
    parameters: tuple[Expr, ...]


DOMAINS = {
    "real": "a vector of {} real numbers",
    "positive": "a vector of {} positive numbers",
    "simplex": "a vector of {} probabilities that total 1",
    "counts": "a vector of {} counts that total n",
    "labels": "one of 1, …, {}",
    "definite": "a symmetric positive definite matrix with {} rows",
    "count": "a whole number, not negative",
    "df": "a positive number",
    "matrix df": "a number above {} − 1",
}


def symbol_in(domain: str, name: str, size: Expr) -> Expr:
    if domain == "definite":
        return a.Symmetric(name, size, size)
    return MatrixSymbol(name, size, 1) if domain in (*VECTORS, "labels") else Symbol(name)


def provided(value: Expr, condition: Any) -> Expr:
    """A factor of a moment that exists only under a condition."""
    return cases((value, condition), (S.NaN, S.true))
