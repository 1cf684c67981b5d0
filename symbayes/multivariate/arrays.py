"""Matrices of numbers: exact while that is cheap, and then with far more digits than a float."""

from collections.abc import Callable, Sequence
from decimal import Context, Decimal, localcontext
from fractions import Fraction
from functools import cached_property, lru_cache
from math import fsum, lcm, prod
from operator import mul
from typing import Any, NamedTuple, TypeAlias

import sympy
from sympy import Basic, Expr, Float, ImmutableMatrix, Rational

from symbayes.errors import ModelError, UndecidedError
from symbayes.notation import tree as t
from symbayes.notation.numerals import SHOWN_DIGITS, decimal

TALL = 200
"""Rows past which numbers are held by NumPy."""
MOST_ENTRIES = 250_000
"""Entries of a matrix that is written out in an answer."""
LARGEST_INVERSE = 300
LARGEST_SYMBOLIC_INVERSE = 4
NOISE = Fraction(1, 10**28)
"""The share of a sum of squares of floats that their rounding can account for."""

_EXACT_WORK = 3_000  # rows times bits, up to which a matrix is inverted in fractions
_DECIMALS = Context(prec=80, Emin=-(10**9), Emax=10**9)
_LONGEST_EXACT = 10**25
_RUN, _FEW_PRODUCTS = 64, 4_096
_CHUNK, _LIMB, _LIMBS = 2**13, 20, 4  # 2^13 products of 20-bit numbers add up exactly in a float


class Tall:
    """Many rows of floats. Only their cross products enter a posterior."""

    ndim = 2

    def __init__(self, array: Any) -> None:
        self.array = array.reshape(len(array), -1)
        self.rows, self.cols = self.shape = self.array.shape
        self._crossed: dict[Tall, ImmutableMatrix] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Tall, (self.array,)

    def explicit(self) -> ImmutableMatrix:
        require_writable(self.rows, self.cols)
        return _exact(self.array)

    def cross(self, other: "Tall") -> ImmutableMatrix:
        """`A^T B` to 80 bits of each column's largest entry, so that sums of squares can cancel.

        Entries are cut into whole numbers so short that BLAS adds their products without rounding.
        """
        if self in other._crossed:
            return other._crossed[self].T
        if other not in self._crossed:
            self._crossed[other] = self._cross(other)
        return self._crossed[other]

    @cached_property
    def _tops(self) -> Any:
        """For each column, the power of 2 that all its entries lie below."""
        import numpy as np

        return np.frexp(np.maximum(self.array.max(axis=0), -self.array.min(axis=0)))[1]

    def _cross(self, other: "Tall") -> ImmutableMatrix:
        import numpy as np

        tops = self._tops, other._tops
        sums = np.zeros((_LIMBS * self.cols, _LIMBS * other.cols), dtype=object)
        for start in range(0, self.rows, _CHUNK):
            left = _limbs(self.array[start : start + _CHUNK], tops[0])
            right = left if other is self else _limbs(other.array[start : start + _CHUNK], tops[1])
            sums += _products(left, right).astype(np.int64).astype(object)
        blocks = sums.reshape(_LIMBS, self.cols, _LIMBS, other.cols)
        whole = sum(
            blocks[i, :, j] << _LIMB * (2 * _LIMBS - 2 - i - j)
            for i in range(_LIMBS)
            for j in range(_LIMBS)
        )
        shifts = np.add.outer(*tops) - 2 * _LIMB * _LIMBS
        scaled = zip(np.ravel(whole).tolist(), shifts.ravel().tolist(), strict=True)
        return ImmutableMatrix(self.cols, other.cols, [n * Fraction(2) ** k for n, k in scaled])


def _limbs(rows: Any, tops: Any) -> Any:
    import numpy as np

    rest = np.zeros((rows.shape[1], -len(rows) // _RUN * -_RUN))
    np.ldexp(rows.T, _LIMB - tops[:, None], out=rest[:, : len(rows)])
    limbs = np.empty((_LIMBS, *rest.shape))
    for limb in limbs:
        np.rint(rest, out=limb)
        rest -= limb
        rest *= 2.0**_LIMB
    return limbs.reshape(-1, rest.shape[1])


def _products(left: Any, right: Any) -> Any:
    """`left @ right.T`. For few rows it goes in short runs, as BLAS's threads would only wait."""
    if len(left) * len(right) > _FEW_PRODUCTS:
        return left @ right.T
    runs = [side.reshape(len(side), -1, _RUN) for side in (left, right)]
    return (runs[0].transpose(1, 0, 2) @ runs[1].transpose(1, 2, 0)).sum(axis=0)


Array: TypeAlias = ImmutableMatrix | Tall


def require_writable(rows: int, columns: int) -> None:
    if rows * columns > MOST_ENTRIES:
        raise UndecidedError(
            f"This needs a {rows} by {columns} matrix written out, "
            f"and the limit is {MOST_ENTRIES:,} entries."
        )


def multiplied(left: ImmutableMatrix, right: ImmutableMatrix) -> ImmutableMatrix:
    """Fractions go over one denominator, since whole numbers add up far more quickly."""
    entries = left.flat(), right.T.flat()
    if left.cols < 3 or not all(x.is_Rational for side in entries for x in side):
        return left * right
    scales, size = [lcm(*{x.q for x in side}) for side in entries], left.cols
    rows, columns = (
        [[x.p * (scale // x.q) for x in side[at : at + size]] for at in range(0, len(side), size)]
        for side, scale in zip(entries, scales, strict=True)
    )
    below = prod(scales)
    sums = [Rational(sum(map(mul, row, column)), below) for row in rows for column in columns]
    return ImmutableMatrix(left.rows, right.cols, sums)


def product_of(numbers: Any) -> Expr:
    """The product of many positive floats, which no float may hold."""
    import numpy as np

    return sympy.exp(Float(fsum(np.log(numbers).ravel().tolist()), 30))


def explicit(array: Any) -> Any:
    return array.explicit() if isinstance(array, Tall) else array


def floats(array: Array) -> Any:
    import numpy as np

    return array.array if isinstance(array, Tall) else np.array(array.tolist(), dtype=float)


def _exact(array: Any) -> ImmutableMatrix:
    """Floats as the decimals that they print as."""
    return ImmutableMatrix(*array.shape, [Fraction(repr(x)) for x in array.ravel().tolist()])


def from_floats(values: Any) -> Array:
    import numpy as np

    try:
        array: Any = np.array(
            np.ma.filled(np.ma.asarray(values, dtype=float, order="K"), np.nan), order="F"
        )
    except (TypeError, ValueError):
        raise ModelError("A matrix must hold only numbers, in rows of one length.") from None
    if array.ndim > 2 or not array.size:
        raise ModelError(f"An array of shape {array.shape} is not a vector or a matrix.")
    array = array.reshape(len(array), -1)
    if not np.isfinite(array).all():
        row, column = np.argwhere(~np.isfinite(array))[0]
        place = f"Row {row + 1}" + f", column {column + 1}" * (array.shape[1] > 1)
        raise ModelError(f"{place} is {array[row, column]}, which is not a number that I can use.")
    return Tall(array) if len(array) > TALL else _exact(array)


def stated(value: Any) -> t.Node:
    """An array or a SymPy matrix from Python, as it would stand in a model."""
    if getattr(value, "is_Matrix", False) and not isinstance(value, sympy.MatrixBase):
        from symbayes.multivariate.writing import MatrixWriter

        return MatrixWriter(exact=True)(value)
    if isinstance(value, sympy.MatrixBase) and not all(x.is_Rational for x in value):
        from symbayes.api.objects import Translator

        return Translator().value(list(value) if value.cols == 1 else value.tolist())
    array = (
        value
        if isinstance(value, Tall)
        else ImmutableMatrix(value)
        if isinstance(value, sympy.MatrixBase)
        else from_floats(value)
    )
    return t.Value(array, laid_out(array, lambda x: decimal(x, SHOWN_DIGITS)))


def laid_out(array: Array, write: Callable[[Expr], t.Node], most: int = 12) -> t.Node:
    """A vector as a tuple and a matrix as rows, with dots for the middle of a large one."""

    def shown(count: int) -> Sequence[int | None]:
        return range(count) if count <= most else (0, 1, 2, None, count - 1)

    def row(i: int) -> tuple[t.Node, ...]:
        entries = _exact(array.array[i : i + 1]) if isinstance(array, Tall) else array[i, :]
        return tuple(t.Dots() if j is None else write(entries[j]) for j in shown(array.cols))

    if array.cols == 1:
        return t.Group("()", tuple(t.Dots() if i is None else row(i)[0] for i in shown(array.rows)))
    rows = (t.Dots() if i is None else t.Group("[]", row(i)) for i in shown(array.rows))
    return t.Group("[]", tuple(rows))


def shortened(x: Any, digits: int = 17) -> Any:
    """With Floats for the fractions that are too long to be of use."""
    if not isinstance(x, Basic):
        return x
    if isinstance(x, ImmutableMatrix):
        return x.applyfunc(lambda entry: shortened(entry, digits))
    long = {n for n in x.atoms(Rational) if n.q > _LONGEST_EXACT} | x.atoms(Float)
    if long and x.is_number:
        return x.evalf(digits)
    return x.xreplace({n: n.evalf(digits) for n in long}) if long else x


class Reduced(NamedTuple):
    """What elimination shows of a square matrix. A singular one has no inverse."""

    inverse: ImmutableMatrix | None
    determinant: Expr
    is_definite: bool | None


@lru_cache(maxsize=8)
def reduced(matrix: ImmutableMatrix) -> Reduced | None:
    """None if the matrix holds symbols, and is too large to invert in them."""
    size = matrix.rows
    if matrix.is_diagonal():
        pivots = list(matrix.diagonal())
        flipped = None if 0 in pivots else ImmutableMatrix.diag(*(1 / x for x in pivots))
        return Reduced(flipped, sympy.Mul(*pivots), _are_positive(pivots))
    if size > LARGEST_INVERSE:
        raise UndecidedError(f"I invert matrices of up to {LARGEST_INVERSE} rows, not {size}.")
    if not all(x.is_Number for x in matrix):
        return _reduced_in_symbols(matrix) if size <= LARGEST_SYMBOLIC_INVERSE else None
    rows = [[Fraction(Rational(x).p, Rational(x).q) for x in row] for row in matrix.tolist()]
    bits = max(abs(x.numerator * x.denominator).bit_length() for row in rows for x in row)
    is_rounded = any(x.denominator > 2**64 for row in rows for x in row)
    if size * bits <= _EXACT_WORK and size <= 30:
        return _eliminated(rows, NOISE * is_rounded)
    with localcontext(_DECIMALS):
        decimals = [[Decimal(x.numerator) / x.denominator for x in row] for row in rows]
        return _eliminated(decimals, Decimal(NOISE.numerator) / NOISE.denominator)


def _are_positive(numbers: Sequence[Expr]) -> bool | None:
    if any(x.is_number and not x > 0 for x in numbers):
        return False
    return all(x.is_number for x in numbers) or None


def _reduced_in_symbols(matrix: ImmutableMatrix) -> Reduced:
    leading = (matrix[:k, :k].det(method="berkowitz") for k in range(1, matrix.rows + 1))
    minors = [sympy.factor(minor) for minor in leading]
    if minors[-1] == 0:
        return Reduced(None, minors[-1], False)
    flipped = matrix.adjugate().applyfunc(lambda x: sympy.factor(x) / minors[-1])
    return Reduced(flipped, minors[-1], _are_positive([*minors, *matrix.diagonal()]))


def _eliminated(rows: list[list[Any]], noise: Any) -> Reduced:
    """Gauss-Jordan in place. Rows are swapped only at a zero, so the pivots tell definiteness."""
    size, diagonal = len(rows), [abs(row[at]) for at, row in enumerate(rows)]
    pivots, swaps = [], []
    for k in range(size):
        at = next((i for i in range(k, size) if abs(rows[i][k]) > noise * diagonal[k]), None)
        if at is None:
            return Reduced(None, sympy.S.Zero, False)
        rows[k], rows[at] = rows[at], rows[k]
        swaps += [(k, at)] * (at != k)
        pivots.append(rows[k][k])
        rows[k][k] = 1
        rows[k] = lead = [x / pivots[-1] for x in rows[k]]
        for i in (i for i in range(size) if i != k and rows[i][k]):
            factor, rows[i][k] = rows[i][k], 0
            rows[i] = [x - factor * y for x, y in zip(rows[i], lead, strict=True)]
    for row in rows:
        for k, at in reversed(swaps):
            row[k], row[at] = row[at], row[k]
    flipped = ImmutableMatrix(size, size, [Fraction(x) for row in rows for x in row])
    value = Rational(Fraction(prod(pivots))) * (-1) ** len(swaps)
    return Reduced(flipped, value, not swaps and min(pivots) > 0)
