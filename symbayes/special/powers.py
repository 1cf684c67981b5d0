"""Powers, products, logarithms and extremes, built quickly, and never as a huge number."""

from functools import cmp_to_key
from typing import Any

import sympy
from sympy import Add, Basic, Expr, Mul, Pow, Rational, S
from sympy.printing.precedence import PRECEDENCE
from sympy.utilities.iterables import sift

from symbayes.special import precise
from symbayes.special.base import Special

LARGEST_POWER_BITS = 200
LARGEST_RADICAND_BITS = 64
_UNBOUNDED = (S.Infinity, S.NegativeInfinity, S.ComplexInfinity)


class Power(Special):
    """A power of a number that has too many digits to write out."""

    compute = precise.power
    precedence = PRECEDENCE["Pow"]

    @classmethod
    def eval(cls, base: Expr, exponent: Expr) -> Expr | None:
        return S.One if base is S.One or exponent is S.Zero else None

    def fdiff(self, argindex: int = 1) -> Expr:
        base, exponent = self.args
        return exponent * power(base, exponent - 1) if argindex == 1 else self * sympy.log(base)

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        text = self._sympystr(printer)
        return text if exp is None else rf"\left({text}\right)^{{{exp}}}"

    def _sympystr(self, printer: Any) -> str:
        return printer._print(Pow(*self.args, evaluate=False))


def power(base: Expr, exponent: Expr) -> Expr:
    """`base**exponent`, quickly, and without ever computing a huge number."""
    if exponent is S.One:
        return base
    if exponent is S.Zero:
        return S.One
    if base.is_Symbol or (base.is_Add and not (exponent.is_Number and base.is_number)):
        return Pow(base, exponent, evaluate=False)
    if base is S.Exp1:
        return exponential(exponent)
    if isinstance(base, sympy.exp):
        return exponential(base.exp * exponent)
    if exponent.is_Rational and base is not S.Zero and _is_huge(base, exponent):
        return Power(base, exponent)
    if exponent.is_Integer and base.is_Rational and base.p:
        top, bottom = (base.p, base.q) if exponent.p > 0 else (base.q, base.p)
        return Rational(top ** abs(exponent.p), bottom ** abs(exponent.p))
    if base.is_number:
        is_inert = base.is_Rational and base.p > 0 and base is not S.One and not exponent.is_number
        return Pow(base, exponent, evaluate=not is_inert)
    return _power_of_formula(base, exponent)


def _power_of_formula(base: Expr, exponent: Expr) -> Expr:
    """What SymPy makes of it too, once it has asked in vain for the signs of the symbols."""
    if base.is_Mul and exponent.is_Integer:
        return product(*(power(factor, exponent) for factor in base.args))
    if base.is_Pow and exponent.is_Integer:
        return power(base.base, base.exp * exponent)
    if base.is_Mul:
        is_inert = not any(factor.is_number or factor.is_Function for factor in base.args)
    else:
        is_inert = isinstance(base, Special | sympy.Max | sympy.Min)
    return Pow(base, exponent, evaluate=not is_inert)


def product(*arguments: Expr) -> Expr:
    """`Mul(*arguments)`, without SymPy's slow search for merges among powers of distinct bases."""
    number, numeric, by_base = S.One, [], {}
    for argument in arguments:
        for factor in argument.args if argument.is_Mul else (argument,):
            base = factor.args[0] if factor.is_Pow else factor
            key = S.Exp1 if isinstance(base, sympy.exp) else base
            if factor.is_Rational and factor.p:
                number = factor if number is S.One else number * factor
            elif base is S.Pi or (factor.is_Pow and base.is_Rational and base.p > 0):
                numeric.append(factor)
            elif key in by_base or not _is_formula(base):
                return Mul(*arguments)
            else:
                by_base[key] = factor
    factors = list(by_base.values())
    if numeric:
        number, rest = Mul(number, *numeric).as_coeff_Mul()
        factors += Mul.make_args(rest) if rest is not S.One else ()
    if len(factors) == 1 and factors[0].is_Add:
        return Mul(number, *factors)
    factors.sort(key=cmp_to_key(Basic.compare))
    return Mul._from_args([number] * (number is not S.One) + factors, is_commutative=True)


def _is_formula(base: Expr) -> bool:
    return bool((base.is_Symbol or base.is_Add or base.is_Function) and base.is_commutative)


def _is_huge(base: Expr, exponent: Expr) -> bool:
    powers = [factor.as_base_exp() for factor in Mul.make_args(base)]
    numbers = [n for n, inner in powers if n.is_Rational and inner.is_Rational]
    bits = sum((abs(n.p) * n.q - 1).bit_length() for n in numbers)
    if exponent.q > 1 and (bits > LARGEST_RADICAND_BITS or (bits and exponent.q > 12)):
        return True
    return abs(exponent.p) > exponent.q and bits * abs(exponent.p) > LARGEST_POWER_BITS * exponent.q


def exponential(exponent: Expr) -> Expr:
    """`exp(exponent)`, without turning a multiple of a logarithm into a huge number."""
    factors, plain = [], []
    for term in Add.make_args(exponent):
        multiple, rest = term.as_coeff_Mul()
        if isinstance(rest, sympy.log):
            factors.append(power(rest.args[0], multiple))
        elif term.is_Mul and any(map(_hides_huge_power, term.args)):
            factors.append(Power(S.Exp1, term))
        else:
            plain.append(term)
    rest = Add(*plain)
    return product(
        sympy.exp(rest, evaluate=rest.is_number or rest.has(sympy.log, *_UNBOUNDED)), *factors
    )


def logarithm(x: Expr) -> Expr:
    """`log(x)`, quickly, for symbols that are all real."""
    if x.is_Symbol or (x.is_Add and not x.is_number):
        return sympy.log(x, evaluate=False)
    return x.args[0] if isinstance(x, sympy.exp) else sympy.log(x)


def extreme(kind: Any, *arguments: Expr) -> Expr:
    """`Max` or `Min`, without SymPy's comparison of every pair."""
    numbers, others = sift(dict.fromkeys(arguments), lambda x: x.is_Number, binary=True)
    kept = [(max if kind is sympy.Max else min)(numbers), *others] if numbers else others
    return kind(*kept, evaluate=not all(argument.is_Symbol for argument in kept))


def _hides_huge_power(factor: Expr) -> bool:
    """Whether SymPy would build a huge number on combining the logarithms in a factor."""
    if not factor.has(sympy.log):
        return False
    terms = (product.as_coeff_Mul(rational=True) for product in factor.atoms(Mul))
    return any(
        _is_huge(logarithm.args[0], multiple)
        for multiple, rest in terms
        for logarithm in rest.atoms(sympy.log)
    )
