"""Writes formulas in vectors and matrices, and their densities, as a textbook would."""

from collections.abc import Iterable, Sequence
from typing import Any

from sympy import Add, Expr, Float, ImmutableMatrix, Mul, Rational, S, sift
from sympy.matrices import Determinant, DiagMatrix, Inverse, MatAdd, MatMul, Trace, Transpose
from sympy.matrices.expressions import Identity, MatrixExpr, MatrixSymbol, OneMatrix
from sympy.matrices.expressions.matexpr import MatrixElement

from symbayes.multivariate.algebra import matrices as a
from symbayes.multivariate.algebra.density import Density
from symbayes.multivariate.algebra.functions import MatrixGamma, OfEntries, Powers, VectorBeta
from symbayes.multivariate.arrays import Tall, laid_out
from symbayes.notation import tree as t
from symbayes.notation.composing import fraction, product, summed, written_name
from symbayes.notation.numerals import SHOWN_DIGITS, decimal
from symbayes.notation.unicode import unicode
from symbayes.notation.writing import Writer

TRANSPOSED = t.Name("T")


class MatrixWriter(Writer):
    """Terms and factors of matrices keep the order that they have."""

    def _node(self, x: Any) -> t.Node:
        if x in self.shown:
            return self.shown[x]
        if isinstance(x, ImmutableMatrix | Tall):
            return self._array(x)
        if isinstance(x, MatrixExpr):
            return self._matrix(x)
        match x:
            case Trace(args=(inner,)):
                return self(inner) if inner.rows == 1 else t.Call("tr", (self(inner),))
            case Determinant(args=(inner,)):
                return t.Call("abs", (self(inner),))
            case MatrixElement(args=(inner, row, column)):
                indices = (row,) if inner.cols == 1 else (row, column)
                return t.Index(self(inner), tuple(self(at + 1) for at in indices))
            case MatrixGamma(args=(size, at)):
                return t.Applied(t.Index(t.Name("Gamma"), (self(size),)), (self(at),))
            case VectorBeta(args=(inner,)):
                return t.Call("B", (self(inner),))
            case OfEntries():
                return self(x.of(x.args))
            case Mul() if len(forms := [f for f in x.args if isinstance(f, Trace)]) == 1:
                sign = -1 if x.could_extract_minus_sign() else 1
                node = product([self.but(decimals=False)(sign * x / forms[0]), self(forms[0])])
                return node if sign > 0 else t.Neg(node)
        return super()._node(x)

    def _terms(self, x: Expr) -> t.Node:
        """Sums of squares come last."""
        forms, plain = sift(Add.make_args(x), lambda term: term.has(Trace), binary=True)
        if not (forms and plain):
            return super()._terms(x)
        return summed([super()._terms(Add(*plain)), *map(self._node, forms)])

    def _array(self, x: ImmutableMatrix | Tall) -> t.Node:
        """Beside a decimal, a fraction is written as one too."""
        if self.exact:
            return laid_out(x, self._node, x.rows + x.cols)
        node = laid_out(x, self._node)
        node = node.children()[0] if x.shape == (1, 1) else node
        if x.shape == (1, 1) or not any(
            isinstance(part, t.Number) and "." in part.text for part in node.walk()
        ):
            return node
        return laid_out(
            x,
            lambda e: (
                decimal(e, SHOWN_DIGITS) if e.is_Rational and e not in self.shown else self._node(e)
            ),
        )

    def _matrix(self, x: MatrixExpr) -> t.Node:
        match x:
            case MatrixSymbol():
                return written_name(x.name)
            case Transpose(args=(inner,)):
                return t.Power(self(inner), TRANSPOSED)
            case Inverse():
                return t.Power(self(x.arg), t.Neg(t.ONE))
            case DiagMatrix(args=(inner,)):
                return t.Call("diag", (self(inner),))
            case MatAdd():
                return summed([self(part) for part in x.args])
            case MatMul():
                return self._term(*a.term(x))
        return (
            t.Name("I") if isinstance(x, Identity) else t.Number(str(int(isinstance(x, OneMatrix))))
        )

    def _term(self, scalar: Expr, word: a.Word) -> t.Node:
        if scalar.could_extract_minus_sign() and not scalar.is_Add:
            return t.Neg(self._term(-scalar, word))
        factors = [self(matrix) for matrix in word]
        top, bottom = scalar.as_numer_denom()
        if top is S.One and len(word) == 1 and isinstance(word[0], MatrixSymbol | MatAdd):
            return fraction(factors[0], self(bottom))
        return product([self(scalar), *factors])

    def density(self, density: Density, inside: t.Node | None = None) -> t.Node:
        """Constants first, then powers, then the exponential, whose exponent may be given."""
        above, below, powers = list[t.Node](), list[t.Node](), list[t.Node]()
        for base, k in density.powers.items():
            if a.is_matrix(base):
                powers.append(self(Powers(base, k)))
            elif k.is_Integer and not base.is_Symbol and not isinstance(base, Determinant):
                (above if k > 0 else below).append(self._power(base, abs(k)))
            else:
                powers.append(self._raised(base, k))
        if inside is not None or density.squares or density.exponent is not S.Zero:
            powers.append(t.Call("exp", (inside or self.exponent(density),)))
        powers.sort(key=lambda node: isinstance(node, t.Big))
        constant = fraction(product(_open_last(above)), product(_open_last(below)))
        return product([constant, *powers])

    def _raised(self, base: Expr, k: Expr) -> t.Node:
        """An exponent of halves stands over one 2."""
        write, twice = self.but(decimals=False), (2 * k).expand()
        numbers = [part.as_coeff_Mul()[0] for part in twice.args if not part.is_number]
        if k.is_Add and numbers and all(abs(number) == 1 for number in numbers):
            sign = -1 if all(number < 0 for number in numbers) else 1
            half = t.Fraction(write(sign * twice), t.TWO)
            return t.Power(self(base), half if sign > 0 else t.Neg(half))
        return (write if k.is_Rational and k.q == 2 else self)._power(base, k)

    def exponent(self, density: Density) -> t.Node:
        terms = [] if density.exponent is S.Zero else [self(density.exponent)]
        if density.squares:
            terms.insert(0, self.halved([square.form for square in density.squares]))
        return summed([part for x in terms for part in (x.terms if isinstance(x, t.Sum) else (x,))])

    def halved(self, forms: Sequence[MatrixExpr]) -> t.Node:
        """Minus half the sum of the traces, with a denominator that they share in front."""
        scalars = [a.term(form)[0] for form in forms]
        is_alone = len(forms) == 1 and not scalars[0].could_extract_minus_sign()
        shared = scalars[0] if is_alone else a.shared_factor(scalars)
        terms = [self.trace(a.product(1 / shared, form)) for form in forms]
        return t.Neg(product([self.but(decimals=False)(shared / 2), summed(terms)]))

    def trace(self, form: MatrixExpr) -> t.Node:
        if form.rows == 1:
            return self(form)
        scalar, matrix = a.factored(form)
        return product([self(scalar), t.Call("tr", (self(matrix),))])


def _open_last(nodes: list[t.Node]) -> list[t.Node]:
    return sorted(nodes, key=lambda node: isinstance(node, t.Big))


def described(x: Any) -> str:
    """A formula, for a message."""
    return unicode(MatrixWriter(decimals=True)(x))


def as_source(x: Any, decimals: bool = False) -> t.Node:
    """A value as it would be typed in a model, with every digit."""
    floats = {f: Rational(str(f)) for f in x.atoms(Float)}
    return MatrixWriter(exact=True, decimals=decimals or bool(floats))(
        x.xreplace(floats) if floats else x
    )


def typed_law(family: str, arguments: Iterable[t.Node]) -> t.Law:
    """A law as it would be typed in a model, where a Normal's variance must be named as one."""
    *first, last = arguments
    return t.Law(
        family, (*first, t.Keyword("var", last) if family in ("Normal", "LogNormal") else last)
    )
