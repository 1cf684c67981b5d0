"""Scalar functions of all the entries of a vector, for any number of entries."""

from collections.abc import Callable, Sequence
from typing import Any

from sympy import (
    Add,
    Expr,
    ImmutableMatrix,
    MatAdd,
    MatrixExpr,
    MatrixSymbol,
    Min,
    Mul,
    OneMatrix,
    S,
    Symbol,
)

from symbayes.multivariate.algebra.matrices import product, summands, term
from symbayes.multivariate.arrays import MOST_ENTRIES
from symbayes.special import Factorial, Gamma, SampleMin, SampleProduct, SampleSum, item, power

Over = Callable[[str, Callable[..., Expr]], Expr]
"""Takes `sum`, `prod` or `min` of a function of one entry of each argument."""

_WRITTEN_OUT = {"sum": Add, "prod": Mul, "min": Min}
_OF_ANY_SIZE = {"sum": SampleSum, "prod": SampleProduct, "min": SampleMin}


class OfEntries(Expr):
    is_commutative = True
    is_number = False

    def spread(self, every: Over) -> Expr:
        raise NotImplementedError

    def of(self, arguments: Sequence[MatrixExpr]) -> Expr:
        """The function of these vectors or matrices, as a formula in their entries."""
        rows, columns = arguments[0].shape

        def every(word: str, function: Callable[..., Expr]) -> Expr:
            def at(*indices: Expr) -> Expr:
                return function(*(entry_of(argument, *indices) for argument in arguments))

            if columns == 1:
                return over(word, at, rows)
            return over(word, lambda i: over(word, lambda k: at(i, k), columns), rows, "i")

        return self.spread(every)


class Total(OfEntries):
    def spread(self, every: Over) -> Expr:
        return every("sum", lambda x: x)


class Least(OfEntries):
    def spread(self, every: Over) -> Expr:
        return every("min", lambda x: x)


class Factorials(OfEntries):
    def spread(self, every: Over) -> Expr:
        return every("prod", Factorial)


class VectorBeta(OfEntries):
    """The normaliser of a Dirichlet density."""

    def spread(self, every: Over) -> Expr:
        return every("prod", Gamma) / Gamma(every("sum", lambda x: x))


class Powers(OfEntries):
    """Each entry of the first vector to the power of that of the second, all multiplied."""

    def spread(self, every: Over) -> Expr:
        return every("prod", power)


class MatrixGamma(Expr):
    """The Gamma function of a dimension d, at a: the normaliser of a Wishart density."""

    is_commutative = True
    is_number = False


def total(vector: MatrixExpr) -> Expr:
    terms = (term(part) for part in summands(vector))
    return Add(*(scalar * _total(word) for scalar, word in terms))


def _total(word: tuple[Any, ...]) -> Expr:
    return word[0].rows if isinstance(word[0], OneMatrix) else Total(product(*word))


def ones(size: Expr) -> MatrixExpr:
    return OneMatrix(size, S.One)


def over(word: str, function: Callable[[Expr], Expr], size: Any, letter: str = "k") -> Expr:
    """The `sum`, `prod` or `min` of a function of 1, ..., size."""
    if S(size).is_Integer and size <= MOST_ENTRIES:
        return _WRITTEN_OUT[word](*(function(S(at + 1)) for at in range(size)))
    body = function(Symbol(letter))
    if body == function(Symbol(f"{letter}'")):
        return size * body if word == "sum" else power(body, size) if word == "prod" else body
    return _OF_ANY_SIZE[word](body, Symbol(letter), size)


def entry_of(x: MatrixExpr, *indices: Expr) -> Expr:
    """An entry, counted from 1, of a vector or a matrix of any size, as a formula in items."""
    if isinstance(x, ImmutableMatrix):
        return x[tuple(at - 1 for at in (*indices, 1)[:2])]
    if isinstance(x, MatrixSymbol):
        return item(x.name, ",".join(map(str, indices)))
    if isinstance(x, MatAdd):
        return Add(*(entry_of(part, *indices) for part in x.args))
    scalar, word = term(x)
    if scalar is not S.One:
        return scalar * entry_of(product(*word), *indices)
    return x[tuple(at - 1 for at in (*indices, 1)[:2])]
