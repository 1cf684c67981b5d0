"""What a written formula in vectors and matrices equals, and the arrays that lists hold."""

from collections.abc import Callable, Mapping
from itertools import pairwise
from math import fsum
from typing import Any

from sympy import DiagMatrix, Expr, ImmutableMatrix, Mul, Rational, S, Symbol

from symbayes.algebra.data import Entries
from symbayes.errors import ModelError
from symbayes.inference.lists import read_list
from symbayes.inference.scope import is_list
from symbayes.multivariate import arrays
from symbayes.multivariate.algebra import matrices as a
from symbayes.multivariate.algebra.density import determinant
from symbayes.multivariate.algebra.functions import Powers, ones, total
from symbayes.multivariate.arrays import TALL, Array, Tall
from symbayes.multivariate.declaring.spelling import INVERTED
from symbayes.multivariate.writing import TRANSPOSED, as_source
from symbayes.notation import tree as t
from symbayes.notation.meaning import CONSTANTS, Meaning, as_typed
from symbayes.special import substitute


class Reader(Meaning):
    """`matrices` holds the symbol of each name that is no scalar, and `count` evaluates a size."""

    def __init__(
        self, scalars: Meaning, matrices: Mapping[str, Expr], count: Callable[[Expr], Expr]
    ) -> None:
        self.scalars, self.matrices, self.count = scalars, matrices, count

    def name(self, node: t.Name) -> Expr:
        return self.matrices[node.name] if node.name in self.matrices else self.scalars.name(node)

    def number(self, node: t.Node) -> Expr:
        value = self(node)
        if a.is_matrix(value):
            message = f"{as_typed(node)} is not one number. Pick an entry, as in theta[1]."
            raise ModelError(message, node.span)
        return value

    def condition(self, node: t.Node) -> Any:
        for operand in (
            node.operands if isinstance(node, t.Relation) and "in" not in node.signs else ()
        ):
            self.number(operand)
        return super().condition(node)

    def index(self, node: t.Index) -> Expr:
        if isinstance(node.base, t.Name) and node.base.name not in self.matrices:
            return self.scalars.index(node)
        matrix = self.matrices[node.base.name] if isinstance(node.base, t.Name) else self(node.base)
        places = [x.text for x in node.indices if isinstance(x, t.Number) and x.text.isdigit()]
        if not a.is_matrix(matrix) or not len(places) == len(node.indices) == 1 + (
            matrix.cols != 1
        ):
            example = "theta[1], or Sigma[1, 2] for a matrix"
            raise ModelError(f"{as_typed(node)} is not an entry such as {example}.", node.span)
        for at, size in zip(map(int, places), map(self.count, matrix.shape), strict=False):
            if at < 1 or (size.is_number and at > size):
                message = f"{as_typed(node)} does not exist: its index runs from 1 to {size}."
                raise ModelError(message, node.span)
        indices = [int(at) - 1 for at in places]
        return a.entry(matrix, *(sorted(indices) if isinstance(matrix, a.Symmetric) else indices))

    def call(self, node: t.Call) -> Expr:
        match node.name, node.arguments:
            case "prod", (t.Power(t.Index(t.Name(name), (t.Name(),)), k),) if name in self.matrices:
                vector = self.matrices[name]
                return Powers(vector, a.product(self.number(k), ones(vector.rows)))
            case "prod", (t.Fraction(t.ONE, t.Index() as item),):
                return self.call(t.Call("prod", (t.Power(item, INVERTED),)).at(node.span))
            case "abs" | "tr" | "diag" | "sum", (inner,) if a.is_matrix(value := self(inner)):
                if (value.cols == 1) != (node.name in ("diag", "sum")):
                    needed = "a square matrix" if value.cols == 1 else "a vector"
                    raise ModelError(f"{as_typed(node)} needs {needed}.", node.span)
                if node.name == "abs":
                    return determinant(value, S.One).formula()
                return {"tr": a.trace, "diag": DiagMatrix, "sum": total}[node.name](value)
            case name, arguments if name != "I":
                for argument in arguments:
                    self.number(argument)
        return super().call(node)

    def _value(self, node: t.Node) -> Expr:
        match node:
            case t.Sum(terms):
                values = list(map(self, terms))
                if not any(map(a.is_matrix, values)):
                    return sum(values, S.Zero)
                self._agree(all(map(a.is_matrix, values)), node)
                for first, second in pairwise(values):
                    self._agree(all(map(self._are_equal, first.shape, second.shape)), node)
                return a.added(*values)
            case t.Neg(operand):
                value = self(operand)
                return a.scaled(S.NegativeOne, value) if a.is_matrix(value) else -value
            case t.Product(factors):
                return self._product(list(map(self, factors)), node)
            case t.Fraction(top, bottom):
                return a.product(self(top), 1 / self.number(bottom))
            case t.Power(base, exponent):
                value = self(base)
                if exponent == TRANSPOSED:
                    return a.transpose(value)
                if a.is_matrix(value):
                    self._agree(exponent == INVERTED and self._are_equal(*value.shape), node)
                    return a.inverse(value)
                self.number(exponent)
        return super()._value(node)

    def _product(self, values: list[Expr], node: t.Node) -> Expr:
        matrices = list(filter(a.is_matrix, values))
        if not matrices:
            return Mul(*values)
        self._agree(all(self._are_equal(x.cols, y.rows) for x, y in pairwise(matrices)), node)
        value = a.product(*values)
        return a.trace(value) if value.shape == (1, 1) else value

    def _are_equal(self, first: Expr, second: Expr) -> bool:
        return bool(self.count(first) == self.count(second))

    def _agree(self, holds: bool, node: t.Node) -> None:
        if not holds:
            advice = "A row is a transposed vector, as in c^T*beta."
            raise ModelError(f"The sizes in {as_typed(node)} do not agree. {advice}", node.span)


def read_array(node: t.Node, meaning: Meaning, lists: Mapping[str, t.Node]) -> Array:
    """A list as a column, a list of lists as rows, and `columns(1, x, z)` side by side."""
    if isinstance(node, t.Value) and not isinstance(node.value, Entries):
        return node.value
    if isinstance(node, t.Call):
        return _side_by_side(node, meaning, lists)
    if isinstance(node, t.Group) and any(map(is_list, node.items)):
        rows = [read_list(row, meaning) if is_list(row) else None for row in node.items]
        for at, (row, place) in enumerate(zip(rows, node.items, strict=True), start=1):
            if not (row and rows[0]) or len(row) != len(rows[0]):
                message = f"Row {at} is not a list as long as the other rows of the matrix."
                raise ModelError(message, place.span or node.span)
        return _array([row for row in rows if row], node)
    column = read_list(node, meaning)
    if not column:
        raise ModelError("A vector needs at least one entry.", node.span)
    if len(column) > TALL and column.denominator:
        return arrays.from_floats(column.numbers)
    return _finite(ImmutableMatrix([column[at] for at in range(len(column))]), node)


def _array(rows: list[Entries], node: t.Node) -> Array:
    if len(rows) > TALL and all(row.denominator for row in rows):
        return arrays.from_floats([row.numbers for row in rows])
    return _finite(ImmutableMatrix([[row[at] for at in range(len(row))] for row in rows]), node)


def _finite(matrix: ImmutableMatrix, node: t.Node) -> ImmutableMatrix:
    if matrix.has(S.Infinity, S.NegativeInfinity):
        raise ModelError("The entries of a vector or a matrix must be finite.", node.span)
    return matrix


def _side_by_side(node: t.Call, meaning: Meaning, lists: Mapping[str, t.Node]) -> Array:
    parts: list[Any] = []
    for argument in (_with_means(x, meaning, lists) for x in node.arguments):
        given = lists.get(argument.name) if isinstance(argument, t.Name) else argument
        names = t.names_in(argument) - CONSTANTS.keys()
        if given is not None and is_list(given):
            parts.append(read_array(given, meaning, {}))
        elif missing := sorted(name for name in names if not is_list(lists.get(name, t.ONE))):
            message = (
                f"A column is a number or is made of lists, and {missing[0]} is given no list."
            )
            raise ModelError(message, argument.span)
        elif names:
            columns = {name: read_array(lists[name], meaning, {}) for name in sorted(names)}
            parts.append(_row_by_row(argument, columns))
        else:
            parts.append(meaning(argument))
    lengths = sorted({part.rows for part in parts if isinstance(part, Array)})
    if len(lengths) != 1:
        problem = f"have {lengths[0]} and {lengths[-1]} entries" if lengths else "hold no list"
        raise ModelError(f"The columns of {as_typed(node)} {problem}.", node.span)
    if all(isinstance(part, Tall) for part in parts if isinstance(part, Array)):
        import numpy as np

        filled = (p.array if isinstance(p, Tall) else np.full(lengths[0], float(p)) for p in parts)
        return Tall(np.column_stack(list(filled)))
    full = (p if isinstance(p, Array) else ImmutableMatrix([p] * lengths[0]) for p in parts)
    return ImmutableMatrix.hstack(*map(arrays.explicit, full))


def _with_means(node: t.Node, meaning: Meaning, lists: Mapping[str, t.Node]) -> t.Node:
    match node:
        case t.Call("mean", (t.Name(name),)) if is_list(lists.get(name, node)):
            column = read_array(lists[name], meaning, {})
            total = Rational(fsum(column.array.flat)) if isinstance(column, Tall) else sum(column)
            return as_source(total / column.rows)
    return node if is_list(node) else node.map(lambda part: _with_means(part, meaning, lists))


def _row_by_row(node: t.Node, columns: Mapping[str, Array]) -> Array:
    """A formula in lists, such as `log(dose)`. It stays exact if a few rows give fractions."""
    from symbayes.numeric.lambdify import lambdify

    formula, shapes = Meaning()(node), {column.shape for column in columns.values()}
    if len(shapes) > 1 or shapes.pop()[1] > 1:
        raise ModelError(f"The lists in {as_typed(node)} must be of one length.", node.span)
    if not any(isinstance(column, Tall) for column in columns.values()):
        symbols = list(map(Symbol, columns))
        rows = (dict(zip(symbols, row, strict=True)) for row in zip(*columns.values(), strict=True))
        exact = ImmutableMatrix([substitute(formula, row) for row in rows])
        if all(entry.is_Rational for entry in exact) or exact.free_symbols:
            return _finite(exact, node)
    try:
        values = {name: arrays.floats(column)[:, 0] for name, column in columns.items()}
        return arrays.from_floats(lambdify(formula)(**values))
    except ModelError as error:
        raise ModelError(f"In {as_typed(node)}: {error.message}", node.span) from None
