"""A random variable of a model of vectors, with its density given its parents."""

from typing import Any, NamedTuple

from sympy import Add, Expr, Identity, Mul, S, Trace, exp

from symbayes.errors import UndecidedError
from symbayes.inference.variable import Variable as ScalarVariable
from symbayes.multivariate.algebra import matrices as a
from symbayes.multivariate.algebra.density import ONE, Density, Square
from symbayes.multivariate.algebra.functions import Powers
from symbayes.multivariate.families.family import VECTORS, Member
from symbayes.notation import tree as t
from symbayes.notation.meaning import as_typed


class Sample(NamedTuple):
    """Independent items, which enter a density through their `statistics`."""

    size: Expr
    letter: str
    """That of the index."""
    whole: Expr
    """The matrix whose rows are the items."""
    statistics: dict[str, Expr]
    """The symbols for `mean` and `scatter`, or for `sum`."""


class Variable(NamedTuple):
    """`space` is `scalar` or the domain of a family. For a sample, `symbol` is one item."""

    name: str
    symbol: Expr
    space: str
    density: Density
    place: t.Node
    member: Member | None = None
    sample: Sample | None = None
    scalar: ScalarVariable | None = None
    parents: tuple[str, ...] = ()
    partners: tuple[str, ...] = ()

    def __hash__(self) -> int:
        return hash(self.name)

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, Variable) and self.name == other.name

    def __ne__(self, other: Any) -> bool:
        return not self == other

    @property
    def symbols(self) -> tuple[Expr, ...]:
        """All that stands for the variable in formulas."""
        sample = self.sample
        return (
            (self.symbol, sample.whole, *sample.statistics.values()) if sample else (self.symbol,)
        )

    @property
    def is_sample(self) -> bool:
        return self.sample is not None

    @property
    def is_location(self) -> bool:
        """Vectors are named before matrices and numbers, as in `mu, Sigma`."""
        return self.space in VECTORS

    @property
    def is_kernel(self) -> bool:
        """Is its density known only up to a constant?"""
        return not self.scalar.law.is_proper if self.scalar else self.member is None

    @property
    def total(self) -> Expr:
        """What the counts of one item add up to."""
        return self.member.parameters[0] if self.member and self.space == "counts" else S.One


def sample_density(member: Member, item: Expr, sample: Sample) -> Density:
    """The product over the items: squares split about the mean, and powers add up."""
    family, parameters = member
    n, kernel = sample.size, family.kernel(item, *parameters)
    squares = []
    for deviation, weight in kernel.squares:
        mean = deviation.xreplace({item: sample.statistics["mean"]})
        squares += [
            Square(sample.statistics["scatter"], weight),
            Square(mean, a.product(n, weight)),
        ]
    powers = {
        base.xreplace({item: sample.whole}): k.xreplace({item: sample.statistics.get("sum", item)})
        for base, k in kernel.powers.items()
    }
    return family.constant(item.rows, *parameters).raised(n).times(Density(powers, tuple(squares)))


def typed_density(formula: Expr, place: t.Node) -> Density:
    """A typed kernel: powers of determinants and of entries, and exponentials of squares."""
    density = ONE
    for factor in Mul.make_args(formula):
        if isinstance(factor, exp):
            squares = (_square(part, place) for part in Add.make_args(factor.args[0]))
            density = density.times(Density({}, tuple(squares)))
        elif isinstance(factor, Powers):
            density = density.times(Density({factor.args[0]: factor.args[1]}))
        elif not factor.is_number:
            density = density.times(Density(dict([factor.as_base_exp()])))
    return density


def _square(part: Expr, place: t.Node) -> Square:
    scalar, form = part.as_independent(Trace, as_Add=False)
    word = a.term(form.arg)[1] if isinstance(form, Trace) else ()
    if len(word) > 1 and word[-1].cols == 1 and word[0] == a.transpose(word[-1]):
        return Square(word[-1], a.product(-2 * scalar, Identity(word[-1].rows), *word[1:-1]))
    if 0 < len(word) <= 2 and all(matrix == a.transpose(matrix) for matrix in word):
        first, second = (Identity(word[0].rows), *word)[-2:]
        return Square(first, a.product(-2 * scalar, second))
    raise UndecidedError(
        f"In {as_typed(place)}, I read an exponent as a sum of terms such as "
        "-(x - m)^T*W*(x - m)/2 or -tr(A*X)/2.",
        place.span,
    )
