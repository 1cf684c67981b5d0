"""Writes a SymPy expression as a textbook would: prior before data, no stray signs or ones."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import Any

import sympy
from sympy import Add, Expr, Mul, Rational, S, Symbol

from symbayes import special
from symbayes.notation import tree as t
from symbayes.notation.arranging import over_a_line, side_by_side
from symbayes.notation.composing import (
    call,
    difference,
    extent,
    fraction,
    holds,
    negated,
    product,
    scaled,
    summed,
    tinted,
    written_name,
)
from symbayes.notation.conditions import write_condition, write_set
from symbayes.notation.numerals import LARGEST_SIMPLE, SHOWN_DIGITS, decimal, is_rounded, numeral
from symbayes.notation.ordering import Ordering, is_subtracted, names_of
from symbayes.notation.quotients import (
    Powers,
    Quotient,
    is_negative,
    is_quotient,
    joined,
    shared_denominator,
    shared_factor,
)
from symbayes.notation.samples import centred, in_means

LONGEST_NUMBER = 14
"""Parts of a numeric sum past which its decimal value stands in its place."""
LONGEST_RAISED = 6
"""Names and numbers in an exponent past which `e^x` is written `exp(x)`."""

_FUNCTIONS = {
    special.Beta: "B", special.Choose: "binomial", special.Factorial: "factorial",
    special.BesselI: "besseli", special.NormalCdf: "Phi", sympy.Abs: "abs", sympy.atan: "arctan",
    sympy.Max: "max", sympy.Min: "min",
}  # fmt: skip
_CONSTANTS = {
    S.Pi: t.Name("pi"),
    S.Exp1: t.Name("e"),
    S.Infinity: t.Name("oo"),
    S.NaN: t.Words("undefined"),
    S.ComplexInfinity: t.Words("undefined"),
    S.EulerGamma: t.Neg(call("digamma", t.ONE)),
}


@dataclass(frozen=True)
class Writer:
    """`order` ranks the symbols, and `roles` says which belong to the `prior` or the `data`.

    `focus` is the variable that a formula is about. `shown` gives the tree for an expression,
    such as its name or its value. With `decimals`, 0.3 stays 0.3. Unless `exact`, a long number
    is rounded. `means` are the samples whose sum is written as n times their mean.
    If `brief`, a result that is a number is given as a decimal unless its exact form is simple.
    """

    order: Mapping[str, int] = field(default_factory=dict)
    roles: Mapping[str, str] = field(default_factory=dict)
    decimals: bool = False
    focus: Symbol | None = None
    shown: Mapping[Expr, t.Node] = field(default_factory=dict)
    tinted: bool = False
    exact: bool = False
    means: frozenset[str] = frozenset()
    brief: bool = False

    def but(self, **changes: Any) -> "Writer":
        """A writer with these settings changed; this one, if it has them already."""
        if all(getattr(self, name) is value for name, value in changes.items()):
            return self
        return type(self)(**self.__getstate__() | changes)

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__match_args__}

    def write(self, x: Any) -> t.Node:
        if isinstance(x, sympy.Set):
            return write_set(x, self)
        if isinstance(x, tuple | list):
            return t.Group("()", tuple(map(self, x)))
        return self._node(self.in_means(centred(x)))

    __call__ = write

    def in_means(self, x: Any) -> Any:
        """The expression with `n * mean(y)` for the sum of each sample that is written so."""
        return in_means(x, self.means) if self.means and x not in self.shown else x

    def kernel(self, powers: Mapping[Expr, Expr], exponent: Expr = S.Zero) -> t.Node:
        """Powers side by side, with negative exponents left as they are."""
        factors = [self._power(base, k) for base, k in self._ordering.factors(powers)]
        return side_by_side([*factors, self.exponential(exponent)])

    def exponential(self, exponent: Expr) -> t.Node:
        if exponent is S.Zero:
            return t.ONE
        body = self._exponent(self.in_means(exponent))
        if holds(body, t.Fraction):
            is_long = extent(body) > LONGEST_RAISED // 2
        else:
            is_long = extent(body) > LONGEST_RAISED or holds(body, t.Power)
        if is_long or "e" in self.order or holds(body, t.Big, t.Call):
            return call("exp", body)
        return t.Power(t.Name("e"), body)

    @cached_property
    def _written(self) -> dict[Any, t.Node]:
        """The steps of a chain share most of their parts."""
        return {}

    @cached_property
    def _ordering(self) -> Ordering:
        return Ordering(self.order, self.focus)

    def _node(self, x: Any) -> t.Node:
        node = self.shown.get(x) or self._written.get(x)
        return node or self._written.setdefault(x, self._new_node(x))

    def _new_node(self, x: Any) -> t.Node:
        if x.is_Symbol:
            return written_name(x.name)
        if isinstance(x, sympy.MatrixBase):
            rows = tuple(t.Group("[]", tuple(map(self, row))) for row in x.tolist())
            return t.Group("()", tuple(map(self, x))) if x.cols == 1 else t.Group("[]", rows)
        if not isinstance(x, Expr):
            return write_condition(x, self, self.focus)
        if x in _CONSTANTS:
            return _CONSTANTS[x]
        if x.is_Add:
            return decimal(x, SHOWN_DIGITS) if self._is_long_number(x) else self._sum(x)
        if is_subtracted(x):
            return negated(self._node(-x))
        if x.is_Number:
            return numeral(x, self.decimals, self.exact)
        if x.is_Mul or x.is_Pow or isinstance(x, sympy.exp | special.Power):
            x = self._with_one_constant(x)
            return self._node(x) if x.is_Number else self._product(Quotient(x, self.shown))
        return self._function(x)

    def _is_long_number(self, x: Expr) -> bool:
        is_number = x.is_number and not self.exact
        return is_number and sum(1 for _ in sympy.preorder_traversal(x)) > LONGEST_NUMBER

    def _function(self, x: Expr) -> t.Node:
        match x:
            case special.Statistic():
                limits = (t.ONE, self._node(x.size)) if x.word in ("sum", "prod") else ()
                plain = self.but(tinted=False, means=frozenset())
                return t.Big(x.word, plain(_with_factorial(x.body)), self._node(x.index), *limits)
            case special.Integral() | special.Series():
                operator = "int" if isinstance(x, special.Integral) else "sum"
                body = self.but(focus=x.variable)(x.body)
                return t.Big(operator, body, *map(self._node, x.args[1:]))
            case sympy.Piecewise():
                return t.Cases(
                    tuple((self(a), None if b is S.true else self(b)) for a, b in x.args)
                )
            case special.Indicator():
                return call("I", self(x.args[0]))
            case special.Gamma():
                return call("Gamma", self._for_halves(x)._node(x.args[0]))
            case special.BetaSf():
                return difference(t.ONE, call("BetaCdf", *map(self._node, x.args)))
            case special.GammaCdf() | special.GammaSf():
                below = call("GammaCdf", self._multiple(x.args[0]), self._node(x.args[1]))
                return below if isinstance(x, special.GammaCdf) else difference(t.ONE, below)
            case special.GammaUpperQuantile():
                return call("GammaQuantile", self._node(1 - x.args[0]), self._node(x.args[1]))
            case special.Column():
                return written_name(x.name)
            case special.Polygamma() | sympy.polygamma() if x.args[0] in (0, 1):
                return call("trigamma" if x.args[0] else "digamma", self._node(x.args[1]))
            case sympy.Max() | sympy.Min():
                ordered = sorted(
                    x.args, key=lambda a: (not a.is_number, self._ordering.term_key(a))
                )
                return call(_FUNCTIONS[x.func], *map(self._node, ordered))
        return call(_FUNCTIONS.get(x.func, x.func.__name__), *map(self._node, x.args))

    def _sum(self, x: Expr) -> t.Node:
        if is_negative(x):
            return t.Neg(self._sum(-x))
        if (below := shared_denominator(x)) > 1:
            whole = Add(*(term * below for term in x.args))
            return t.Fraction(self._node(whole), self._node(S(below)))
        return self._terms(x)

    def _terms(self, x: Expr) -> t.Node:
        """Each run of terms from the prior, or from the data, has one colour."""
        terms = self._ordering.terms(Add.make_args(x))
        if self.brief and not self.decimals and any(map(_has_long_coefficient, terms)):
            return self.but(decimals=True)._terms(x)
        if self.decimals and (mixed := self._beside_rounded(terms)):
            return self.but(shown={**self.shown, **mixed})._terms(x)
        if not self.tinted:
            return summed(map(self._node, terms))
        plain, written = self.but(tinted=False), list[t.Node]()
        for role, group in groupby(terms, self._role):
            run = [(plain if role else self)._node(term) for term in group]
            while role and run and isinstance(run[0], t.Neg):
                written.append(tinted(role, run.pop(0)))
            written += [t.Tinted(role, summed(run))] if role and run else run
        return summed(written)

    def _beside_rounded(self, terms: list[Expr]) -> dict[Expr, t.Node]:
        """Beside a rounded term, a fraction is a decimal too."""
        fractions = [x for x in terms if x.is_Rational and holds(self._node(x), t.Fraction)]
        is_mixed = fractions and any(is_rounded(self._node(term)) for term in terms)
        return {x: decimal(x, SHOWN_DIGITS) for x in fractions} if is_mixed else {}

    def _role(self, term: Expr) -> str | None:
        roles = {self.roles.get(name) for name in names_of(term)}
        return roles.pop() if len(roles) == 1 else None

    def _gathered(self, x: Expr) -> t.Node:
        """A sum with the factors that all its terms have taken out."""
        shared, rest = (S.One, x) if x in self.shown else shared_factor(self.in_means(x))
        return self._node(rest if shared is S.One else shared * rest)

    def _multiple(self, x: Expr) -> t.Node:
        """`3 (a + b)`, which SymPy would multiply out."""
        numbers = {term.as_coeff_Mul()[0] for term in Add.make_args(x)}
        if not x.is_Add or len(numbers) > 1 or x in self.shown:
            return self._gathered(x)
        (number,) = numbers
        return scaled(self._node(number), self._gathered(x / number))

    def _exponent(self, x: Expr) -> t.Node:
        """`-(a + b) x`, but `-1/v (a + b/2)` and `-a/b - c/d`, so that no fractions are stacked."""
        if not x.is_Add or x in self.shown:
            return self._node(x)
        shared, rest = shared_factor(x)
        if shared is S.One:
            return self._terms(x) if is_negative(x) else self._node(x)
        below = shared_denominator(rest)
        inside = self._node(rest * below)
        if is_quotient(shared) and (below > 1 or holds(inside, t.Fraction, t.Big)):
            return scaled(self._node(shared / below), inside)
        return self._node(shared * rest)

    def _with_one_constant(self, x: Expr) -> Expr:
        """Where a coefficient must be rounded anyway, it takes in the other constant factors."""
        first, *rest = Mul.make_args(x)
        if self.exact or not first.is_Number or not is_rounded(self._node(first)):
            return x
        constants, others = sympy.sift(rest, lambda y: y.is_number and y not in self.shown, True)
        value = Mul(first, *constants).evalf(SHOWN_DIGITS + 9) if constants else first
        return Mul(value, *others, evaluate=False) if value.is_Float and value > 0 else x

    def _product(self, x: Quotient) -> t.Node:
        top, bottom = self._coefficient(x.number)
        above, below = [top, *self._side(x.above)], side_by_side([bottom, *self._side(x.below)])
        ratios: list[t.Node] = [t.Power(self._ratio(a, b), self(k)) for a, b, k in x.ratios]
        if x.root:
            ratios.insert(0, call("sqrt", self._under_a_root(*x.root)))
        exponential = self.exponential(x.exponent)
        if ratios or isinstance(exponential, t.Call):
            return product([fraction(side_by_side(above), below), *ratios, exponential])
        return over_a_line([factor for factor in (*above, exponential) if factor != t.ONE], below)

    def _under_a_root(self, above: Powers, below: Powers) -> t.Node:
        """One fraction, also where a side holds a quotient itself."""
        if any(map(is_quotient, (*above, *below))):
            return self._node(Mul(*above) / Mul(*below))
        return t.Fraction(self.kernel(above), self.kernel(below))

    def _ratio(self, above: Expr, below: Expr) -> t.Node:
        if above.is_Rational and below.is_Rational:
            return self._node(above / below)
        return t.Fraction(self._node(above), self._node(below))

    def _coefficient(self, number: Expr) -> tuple[t.Node, t.Node]:
        """A unit fraction divides, also among decimals."""
        if number is S.One:
            return t.ONE, t.ONE
        if number.is_Rational and number.p == 1 and not self.decimals and number.q < 10**15:
            return t.ONE, self._node(S(number.q))
        is_unit = number.is_Rational and number.p == 1 and number.q < LARGEST_SIMPLE
        divides = is_unit and (number.q < 100 or is_rounded(self._node(number)))
        written = self.but(decimals=False)._node(number) if divides else self._node(number)
        if isinstance(written, t.Fraction):
            return written.numerator, written.denominator
        return written, t.ONE

    def _side(self, powers: Mapping[Expr, Expr]) -> list[t.Node]:
        """The factors on one side of a fraction's line, with one root for all that have one."""
        if not powers:
            return []
        pairs = self._ordering.factors(joined(powers))
        roots = [factor for base, k in pairs if k is S.Half for factor in Mul.make_args(base)]
        factors = [self._power(base, k) for base, k in pairs if k is not S.Half]
        if not roots:
            return factors
        if any(map(is_quotient, roots)):
            return [*factors, call("sqrt", self._node(Mul(*roots)))]
        return [*factors, call("sqrt", product(map(self._node, self._ordering.plain(roots))))]

    def _power(self, base: Expr, exponent: Expr) -> t.Node:
        if exponent is S.One:
            return self._node(base)
        if base.is_Add and is_negative(base) and exponent.is_Integer and exponent.p % 2 == 0:
            base = -base
        if isinstance(base, special.SampleProduct) and self.focus in base.free_symbols:
            items = self._node(base.index), t.ONE, self._node(base.size)
            item, own = base.body.as_base_exp()
            return t.Big("prod", self._power(item, own * exponent), *items)
        return t.Power(self._node(base), self._for_halves(exponent)._gathered(exponent))

    def _for_halves(self, x: Expr) -> "Writer":
        """In an exponent or a Gamma function, 1/2 and 3/2 stay fractions among decimals."""
        fractions = (n for n in x.atoms(Rational) if n.q > 1) if self.decimals else None
        is_half = fractions is not None and all(n.q == 2 and abs(n.p) < 4 for n in fractions)
        return self.but(decimals=False) if is_half else self


def _has_long_coefficient(term: Expr) -> bool:
    number = Mul.make_args(term)[0]
    return bool(number.is_Rational and abs(number.p) > 1 and number.q >= LARGEST_SIMPLE)


def _with_factorial(body: Expr) -> Expr:
    """Under a product over a sample, `Gamma(y + 1)` is `y!`."""
    if isinstance(body, special.Gamma) and body.args[0].as_coeff_Add()[0] == 1:
        return special.Factorial(body.args[0] - 1)
    return body
