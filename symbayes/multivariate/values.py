"""Puts a model's values into a formula. What has no value stays a SymPy matrix expression."""

from collections import Counter
from collections.abc import Collection, Mapping
from functools import reduce
from itertools import groupby
from operator import add
from typing import Any

import sympy
from sympy import Add, Basic, Expr, ImmutableMatrix, Mul, S
from sympy.matrices import Determinant, DiagMatrix, Inverse, MatAdd, MatMul, Trace, Transpose
from sympy.matrices.expressions import Identity, MatrixExpr, MatrixSymbol, OneMatrix, ZeroMatrix
from sympy.matrices.expressions.matexpr import MatrixElement

from symbayes import special
from symbayes.errors import ModelError
from symbayes.multivariate import arrays
from symbayes.multivariate.algebra import matrices as a
from symbayes.multivariate.algebra.functions import (
    Factorials,
    MatrixGamma,
    OfEntries,
    Total,
    entry_of,
    over,
    total,
)
from symbayes.multivariate.arrays import Array, Tall, explicit, shortened
from symbayes.multivariate.writing import described
from symbayes.special import item, substitute

OF_MATRICES = (Trace, Determinant, MatrixElement, OfEntries, MatrixGamma)
_INNER_DIGITS = 40


class Singular(ModelError):
    """A matrix that must be inverted has no inverse."""


def is_plain(x: Basic) -> bool:
    """Can the scalar engine work with it?"""
    return not x.has(MatrixExpr, special.Statistic)


class Values:
    """`given` holds numbers and arrays. Vectors of a size in `itemised` are given as entries."""

    def __init__(
        self,
        given: Mapping[Expr, Any],
        definitions: Mapping[Expr, Expr],
        itemised: Collection[Expr] = (),
    ) -> None:
        self.given, self.definitions, self.itemised = given, definitions, itemised
        self._found: dict[Basic, Any] = {}
        self._reduced: dict[Basic, arrays.Reduced | None] = {}

    def __call__(self, x: Expr, digits: int = 17) -> Any:
        """The value as an answer."""
        value = shortened(explicit(self.exact(x)), digits)
        if isinstance(value, ImmutableMatrix) and value.free_symbols:
            value = value.applyfunc(_tidied)
        plain = {s: MatrixSymbol(s.name, *s.shape) for s in value.atoms(a.Symmetric)}
        return value.xreplace(plain) if plain else value

    def exact(self, x: Expr) -> Any:
        if x not in self._found:
            self._found[x] = self._matrix(x) if a.is_matrix(x) else self._scalar(x)
        return self._found[x]

    def reduced(self, x: MatrixExpr) -> arrays.Reduced | None:
        """None unless every entry is known."""
        if x not in self._reduced:
            inner = self.definitions.get(x, x)
            if isinstance(inner, Inverse) and (flipped := self.reduced(inner.arg)):
                matrix = explicit(self.exact(inner.arg))
                found = flipped._replace(inverse=matrix, determinant=1 / flipped.determinant)
                return self._reduced.setdefault(x, flipped if flipped.inverse is None else found)
            value = explicit(self.exact(x))
            self._reduced[x] = arrays.reduced(value) if _is_explicit(value) else None
        return self._reduced[x]

    def _scalar(self, x: Expr) -> Expr:
        changes, parts = {}, sympy.preorder_traversal(x)
        for part in parts:
            if isinstance(part, OF_MATRICES):
                changes[part] = shortened(self._function(part), _INNER_DIGITS)
                parts.skip()
            elif part in self.given or part in self.definitions:
                changes[part] = self.exact(self.given.get(part, self.definitions.get(part)))
        return _without_halves(substitute(x, changes)) if changes else x

    def _function(self, x: Expr) -> Expr:
        if x in self.definitions:
            return self.exact(self.definitions[x])
        if isinstance(x, MatrixGamma):
            size, at = map(self.exact, x.args)
            factors = over("prod", lambda k: special.Gamma(at - (k - 1) / 2), size)
            return special.power(S.Pi, size * (size - 1) / 4) * factors
        if isinstance(x, OfEntries):
            return self._of_entries(x)
        inner = x.args[0]
        if isinstance(x, Determinant):
            if (scales := self._scales(inner)) is not None:
                return arrays.product_of(scales)
            found = self.reduced(inner)
            return found.determinant if found else Determinant(explicit(self.exact(inner)))
        value = explicit(self.exact(inner))
        if isinstance(x, MatrixElement):
            if _is_explicit(value):
                return _tidied(value[x.i, x.j])
            is_itemised = inner.cols == 1 and inner.rows in self.itemised
            return entry_of(value, x.i + 1) if is_itemised else MatrixElement(value, x.i, x.j)
        return _tidied(value.trace()) if _is_explicit(value) else Trace(value)

    def _of_entries(self, x: OfEntries) -> Expr:
        inner = self.definitions.get(x.args[0])
        if isinstance(x, Total) and inner is not None and not _is_explicit(inner):
            return self.exact(total(inner))
        if isinstance(x, Factorials) and isinstance(rows := self.exact(x.args[0]), Tall):
            counted = Counter(rows.array.ravel().astype(int).tolist())
            return Mul(
                *(special.power(special.Factorial(k), S(times)) for k, times in counted.items())
            )
        return x.of([explicit(self.exact(argument)) for argument in x.args])

    def _matrix(self, x: MatrixExpr) -> Array | MatrixExpr:
        if _is_explicit(x):
            return x.applyfunc(self.exact) if x.free_symbols else x
        if x in self.given or x in self.definitions:
            value = self.given.get(x, self.definitions.get(x))
            return value if isinstance(value, Tall) else self.exact(value)
        if isinstance(x, MatAdd | MatMul):
            return self._sum(a.expanded(x) if self._holds_floats(x) else x)
        if isinstance(x, Inverse):
            return self._inverse(x.arg)
        if isinstance(x, Transpose | DiagMatrix):
            inner = explicit(self.exact(x.args[0]))
            if not _is_explicit(inner):
                return a.transpose(inner) if isinstance(x, Transpose) else DiagMatrix(inner)
            arrays.require_writable(
                inner.rows, inner.cols if isinstance(x, Transpose) else inner.rows
            )
            return inner.T if isinstance(x, Transpose) else ImmutableMatrix.diag(*inner)
        return self._leaf(x, *map(self.exact, x.shape))

    def _leaf(self, x: MatrixExpr, rows: Expr, columns: Expr) -> MatrixExpr:
        is_sized = rows.is_Integer and columns.is_Integer
        if isinstance(x, MatrixSymbol):
            if is_sized and columns == 1 and x.rows in self.itemised:
                arrays.require_writable(rows, columns)
                return ImmutableMatrix([item(x.name, at + 1) for at in range(rows)])
            return x.func(x.name, rows, columns)
        if not is_sized:
            return Identity(rows) if isinstance(x, Identity) else x.func(rows, columns)
        arrays.require_writable(rows, columns)
        fill = {Identity: ImmutableMatrix.eye, OneMatrix: ImmutableMatrix.ones}
        return fill.get(type(x), ImmutableMatrix.zeros)(rows, columns)

    def _inverse(self, x: MatrixExpr) -> MatrixExpr:
        inner = self.definitions.get(x)
        if isinstance(inner, Inverse):
            return self.exact(inner.arg)
        found = self.reduced(x)
        if found and found.inverse is None:
            raise Singular(f"{described(x if inner is None else inner)} has no inverse.")
        return found.inverse if found else Inverse(explicit(self.exact(x)))

    def _holds_floats(self, x: MatrixExpr) -> bool:
        """Such a formula is multiplied out, so that only cross products of the data are needed."""
        found = [self.given[symbol] for symbol in x.free_symbols if symbol in self.given]
        entries = (entry for matrix in filter(_is_explicit, found) for entry in matrix.values())
        is_long = (entry.is_Rational and entry.q > 10**14 for entry in entries)
        return any(isinstance(matrix, Tall) for matrix in found) or any(is_long)

    def _sum(self, x: MatrixExpr) -> MatrixExpr:
        terms = [self._term(*a.term(part)) for part in a.summands(x)]
        known = [part for part in terms if _is_explicit(part)]
        if len(known) < len(terms):
            terms = [part for part in terms if not (_is_explicit(part) and part.is_zero_matrix)]
            return MatAdd(*terms) if len(terms) > 1 else terms[0]
        whole = reduce(add, known) if known else self.exact(ZeroMatrix(*x.shape))
        return ImmutableMatrix([0]) if _is_noise(whole, known) else whole

    def _term(self, scalar: Expr, word: a.Word) -> MatrixExpr:
        scalar, factors = self.exact(scalar), list[MatrixExpr]()
        for run in (list(run) for _, run in groupby(self._factors(word), _is_explicit)):
            factors += [_multiplied(run)] if _is_explicit(run[0]) else run
        if len(factors) == 1 and _is_explicit(factors[0]):
            return factors[0] if scalar is S.One else factors[0] * scalar
        kept = [f for f in factors if not (_is_explicit(f) and f.is_square and f.is_Identity)]
        return a.product(scalar, *kept)

    def _factors(self, word: a.Word) -> list[MatrixExpr]:
        """The values of a word's matrices; `A^T B` or `A^T diag(w) B` of tall ones is one."""
        if not word:
            return []
        if isinstance(word[0], Transpose) and len(word) > 1:
            scales = self._scales(word[1]) if len(word) > 2 else None
            end = 2 if scales is None else 3
            left, right = self.exact(word[0].arg), self.exact(word[end - 1])
            if isinstance(left, Tall) and isinstance(right, Tall):
                right = right if scales is None else Tall(right.array * scales)
                return [left.cross(right), *self._factors(word[end:])]
        return [explicit(self.exact(word[0])), *self._factors(word[1:])]

    def _scales(self, x: MatrixExpr) -> Any:
        """The diagonal of a tall `diag(w)` or of its inverse."""
        if isinstance(x, Inverse):
            scales = self._scales(x.arg)
            return None if scales is None else 1 / scales
        inner = self.exact(x.args[0]) if isinstance(x, DiagMatrix) else None
        return inner.array if isinstance(inner, Tall) else None


def _is_explicit(x: Any) -> bool:
    return isinstance(x, ImmutableMatrix)


def _multiplied(run: list[ImmutableMatrix]) -> ImmutableMatrix:
    """From the end that has a vector, so that no large matrix is made on the way."""
    if run[-1].cols == 1:
        return reduce(lambda right, left: arrays.multiplied(left, right), reversed(run))
    return reduce(arrays.multiplied, run)


def _is_noise(whole: MatrixExpr, terms: list[MatrixExpr]) -> bool:
    """Is a sum of squares of floats all that is left of a perfect fit?"""
    if whole.shape != (1, 1) or not all(part[0].is_Rational for part in terms) or not terms:
        return False
    is_rounded = any(part[0].q > 2**64 for part in terms)
    return is_rounded and abs(whole[0]) < max(abs(part[0]) for part in terms) * arrays.NOISE


def _without_halves(x: Expr) -> Expr:
    """`(q/2)/(n/2 - p/2)` as `q/(n - p)`."""
    if not x.is_Mul or x.is_number:
        return x
    powers = [factor.as_base_exp() for factor in x.args]
    if not any(base.is_Add and k == -1 for base, k in powers):
        return x
    split = (
        (base.primitive() if base.is_Add and k.is_Integer else (base,), k) for base, k in powers
    )
    return Mul(*(special.power(part, k) for parts, k in split for part in parts))


def _tidied(x: Expr) -> Expr:
    """Sums of quotients of symbols go over one denominator."""
    sums = (part for part in x.atoms(Add) if part.has(sympy.Pow))
    is_nested = any(p.exp.is_negative and p.base.is_Add for s in sums for p in s.atoms(sympy.Pow))
    is_rational = is_nested and x.is_rational_function() and not x.has(sympy.Float)
    return sympy.factor(x) if is_rational and len(x.free_symbols) <= 8 else x
