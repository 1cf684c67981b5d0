"""Short names for formulas, as a derivation brings them in."""

from collections.abc import Collection, Iterable, Mapping

from sympy import (
    Basic,
    Expr,
    Identity,
    Inverse,
    MatAdd,
    MatrixExpr,
    MatrixSymbol,
    S,
    Symbol,
    ZeroMatrix,
)

from symbayes.multivariate.algebra import matrices as a
from symbayes.notation.names import name_parts


class Names:
    """`definitions` holds what each name stands for, in the order in which they were made.

    With `in_residuals`, a completed square leaves squares of residuals, and no difference.
    """

    def __init__(
        self, taken: Iterable[str], definitions: Mapping[Expr, Expr], in_residuals: bool = False
    ) -> None:
        self.in_residuals = in_residuals
        self.taken, self.definitions = set(taken), dict(definitions)

    def fresh(self, *wishes: str) -> str:
        """The first wish that is free, or else the first with primes."""
        primed = (wishes[0] + "'" * count for count in range(1, len(self.taken) + 2))
        name = next(n for n in (*wishes, *primed) if n not in self.taken)
        self.taken.add(name)
        return name

    def define(self, formula: Expr, *wishes: str) -> Expr:
        """A name for the formula, unless it is as short as a name. A square matrix is symmetric."""
        if formula.is_Atom or isinstance(formula, MatrixSymbol | ZeroMatrix):
            return formula
        if known := [name for name, other in self.definitions.items() if other == formula]:
            return known[0]
        name = self.fresh(*wishes)
        if not a.is_matrix(formula):
            symbol = Symbol(name)
        else:
            symbol = (MatrixSymbol if formula.cols == 1 else a.Symmetric)(name, *formula.shape)
        self.definitions[symbol] = formula
        return symbol

    def updated(self, formula: Expr, like: Expr | None, letter: str) -> Expr:
        """A posterior's parameter, named after the prior's: `mu_n` for `mu_0`."""
        like = like.arg if isinstance(like, Inverse) else like
        is_name = isinstance(like, Symbol | MatrixSymbol) and not like.name.endswith("^2")
        stem = name_parts(like.name).stem if like is not None and is_name else letter
        return self.define(formula, f"{stem}_n", f"{letter}_n", f"{stem}_star")

    def updated_sum(self, matrix: MatrixExpr, letter: str, inverts: bool) -> MatrixExpr:
        """A sum of matrices whose first is the prior's. If that is an inverse, so is this."""
        if not isinstance(matrix, MatAdd):
            return matrix
        word = a.term(matrix.args[0])[1]
        if len(word) == 1 and isinstance(word[0], Inverse | a.Symmetric):
            like, inverts = word[0], isinstance(word[0], Inverse)
        else:
            like = None
        if inverts:
            return a.inverse(self.updated(a.inverse(matrix), like, letter))
        return self.updated(matrix, like, letter)

    def symbols(self, *formulas: Basic) -> set[Expr]:
        """The symbols of the formulas, and those of the definitions of their names."""
        found: set[Expr] = set()
        waiting = [symbol for formula in formulas for symbol in formula.free_symbols]
        for symbol in waiting:
            if symbol not in found and symbol in self.definitions:
                waiting += self.definitions[symbol].free_symbols
            found.add(symbol)
        return found

    def depends(self, formula: Basic, symbols: Collection[Expr]) -> bool:
        return not self.symbols(formula).isdisjoint(symbols)

    def opened(self, formula: Expr, x: Expr) -> Expr:
        """The formula with no name that hides x."""
        names = (s for s in formula.free_symbols if s in self.definitions and self.depends(s, (x,)))
        return formula.xreplace({s: self.opened(self.definitions[s], x) for s in names if s != x})

    def linear(self, formula: MatrixExpr, x: MatrixExpr) -> tuple[MatrixExpr, MatrixExpr] | None:
        """A and b, if the formula is `A x + b`."""
        slopes, offsets = [ZeroMatrix(formula.rows, x.rows)], [ZeroMatrix(formula.rows, S.One)]
        for part in a.summands(formula):
            if not self.depends(part, (x,)):
                offsets.append(part)
                continue
            scalar, (*before, last) = a.term(part)
            if any(self.depends(factor, (x,)) for factor in (scalar, *before)):
                return None
            inner = self.definitions.get(last, last)
            found: tuple[MatrixExpr, MatrixExpr] | None
            if last == x:
                found = Identity(x.rows), ZeroMatrix(*x.shape)
            elif (inner is last and not isinstance(last, MatAdd)) or (
                found := self.linear(inner, x)
            ) is None:
                return None
            slopes.append(a.product(scalar, *before, found[0]))
            offsets.append(a.product(scalar, *before, found[1]))
        return a.added(*slopes), a.added(*offsets)


class NoNames(Names):
    """Knows the names that there are, and makes none."""

    def __init__(self, names: Names) -> None:
        self.taken, self.definitions = names.taken, names.definitions
        self.in_residuals = names.in_residuals

    def define(self, formula: Expr, *wishes: str) -> Expr:
        return formula
