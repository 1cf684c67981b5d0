"""Turns SymPy expressions into code. Nothing that a user wrote reaches the code, not even a name.

Whatever could overflow or underflow is *wild*, and is computed as a logarithm and a sign.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, reduce
from itertools import permutations, repeat
from typing import Any

import sympy
from sympy import Add, Basic, Dummy, Expr, Mul, Piecewise, S

from symbayes import special
from symbayes.numeric import functions
from symbayes.numeric.code import VARYING, Code, Error, Linear, Logged
from symbayes.special import Indicator, Statistic
from symbayes.special.integrals import Accumulation

LARGEST_PLAIN_POWER = 4
# A higher power of 1 + t would magnify the rounding of the sum too much.
LARGEST_SIGNED_POWER = 1000
_WILD = (
    sympy.exp,
    special.Power,
    Accumulation,
    *functions.LOGGED,
    *functions.GAMMAS,
)
_TRANSPARENT = (Add, Mul, sympy.Abs, Piecewise, sympy.functions.elementary.piecewise.ExprCondPair)


class Offset(Dummy):
    """A small distance from an anchor: a sum takes its terms after the others have cancelled."""


def has_offset(symbols: Iterable[Basic]) -> bool:
    return any(isinstance(symbol, Offset) for symbol in symbols)


class Compiler:
    def __init__(self, code: Code, names: Mapping[Basic, str]) -> None:
        self.code, self.names = code, names
        self.linear = cache(self._linear)
        self.logged = cache(self._logged)
        self.is_wild = cache(self._is_wild)

    def _is_wild(self, e: Basic) -> bool:
        if e.is_Number:
            return e.is_finite is True and not e.is_zero and not 1e-200 < abs(float(e)) < 1e200
        if e.is_Pow:
            return not _is_plain_power(e.exp) or self.is_wild(e.base)
        if isinstance(e, _TRANSPARENT):
            return not self._complemented(e) and any(map(self.is_wild, e.args))
        return isinstance(e, _WILD) or type(e) in functions.REWRITTEN or is_logged_statistic(e)

    def _complemented(self, e: Basic) -> tuple[Expr, Expr] | None:
        """The number k and the wild w of k - k w."""
        if e.is_Add and len(e.args) == 2 and e.args[0].is_Number:
            multiple, rest = e.args[1].as_coeff_Mul()
            if multiple == -e.args[0] and self.is_wild(rest) and not self.is_wild(multiple):
                return e.args[0], rest
        return None

    def _linear(self, e: Expr) -> Linear:
        code = self.code
        if e in self.names:
            return Linear(self.names[e])
        if isinstance(e, Piecewise):
            return self._linear_branches(e)
        if type(e) in functions.LINEAR:
            return functions.LINEAR[type(e)](code, *map(self.linear, e.args))
        if e.is_Add:
            return self._sum(e)
        if self.is_wild(e):
            return code.exp(self.logged(e))
        if e.is_Number or e.is_NumberSymbol:
            return Linear(code.constant(e), 0 if is_float(e) else 1)
        if e.is_Mul:
            return self._product(e)
        if e.is_Pow:
            return self._plain_power(e.base, e.exp)
        if isinstance(e, Indicator):
            return Linear(code.let(f"where({self.truth(e.args[0])}, 1.0, 0.0)"))
        if isinstance(e, sympy.log):
            logarithm = self.logged_positive(e.args[0])
            return Linear(logarithm.value, 0, logarithm.error)
        if isinstance(e, Statistic):
            value, error, _ = self._delegate(e)
            return Linear(value, 0, error)
        return Linear(code.let("nan"), code.let("nan"))

    def _varies(self, e: Expr) -> bool:
        return any(VARYING.match(self.names.get(symbol, "")) for symbol in e.free_symbols)

    def _in_order(self, e: Expr) -> list[Expr]:
        """The terms or factors, the fixed ones first."""
        return sorted(e.args, key=lambda part: self._varies(part) + has_offset(part.free_symbols))

    def _sum(self, e: Add) -> Linear:
        code = self.code
        if (found := self._complemented(e)) and not (power := self._near_one(found[1])).sign:
            slack = code.scaled(power.error, code.let(f"exp({power.value})"))
            rest = Linear(code.let(f"-expm1({power.value})"), 1, slack)
            return rest if found[0] is S.One else code.multiply(self.linear(found[0]), rest)
        first, *others = self._in_order(e)
        total, same_sign = self.linear(first), is_evidently_positive(e)
        for term in others:
            is_negated = term.is_Mul and term.args[0] is S.NegativeOne
            part = self.linear(Mul._from_args(term.args[1:]) if is_negated else term)
            total = code.add(total, part, "-" if is_negated else "+", same_sign)
        return total

    def _near_one(self, e: Expr) -> Logged:
        """A logarithm that keeps its digits where it nears 0."""
        if e.is_Pow or isinstance(e, special.Power):
            base, exponent = e.args
            if base.is_Pow and base.exp is S.NegativeOne:
                base, exponent = base.base, -exponent
            if _is_one_plus(base):
                return self.code.log_power(self.logged_positive(base), self.linear(exponent))
        return self.logged(e)

    def _product(self, e: Mul) -> Linear:
        code, result = self.code, None
        rounding = 0 if len(e.args) == 2 and _is_power_of_two(e.args[0]) else 1
        for factor in self._in_order(e):
            if result and factor.is_Pow and factor.exp is S.NegativeOne:
                result = code.divide(result, self.linear(factor.base))
            else:
                part = self.linear(factor)
                result = code.multiply(result, part, rounding) if result else part
        assert result
        return result

    def _plain_power(self, base: Expr, exponent: Expr) -> Linear:
        code, x = self.code, self.linear(base)
        if exponent.q == 2:
            x = Linear(code.let(f"sqrt({x.value})"), code.total(code.relative_error(x), 1))
        result = reduce(code.multiply, [x] * abs(exponent.p))
        return code.divide(self.linear(S.One), result) if exponent.p < 0 else result

    def choose(self, e: Piecewise, options: Sequence[Error]) -> str:
        """The option that belongs to the branch that is taken."""
        result = "nan"
        for (_, condition), option in reversed(list(zip(e.args, options, strict=True))):
            if condition is S.true:
                result = str(option)
            elif str(option) != result:
                result = self.code.let(f"where({self.truth(condition)}, {option}, {result})")
        return result if VARYING.match(result) else self.code.let(result)

    def _linear_branches(self, e: Piecewise) -> Linear:
        parts = zip(*(self.linear(value) for value, _ in e.args), strict=True)
        return Linear(*(self.choose(e, options) for options in parts))

    def _logged(self, e: Expr) -> Logged:
        code = self.code
        if e.is_Number or e.is_NumberSymbol:
            return self._logged_number(e)
        if e.is_Mul or type(e) in functions.GAMMAS:
            return code.log_product(self._logged_factors(e))
        if e.is_Pow or isinstance(e, special.Power):
            return self._logged_power(*e.args)
        if isinstance(e, sympy.exp):
            exponent = self.linear(e.exp)
            return Logged(exponent.value, code.absolute_error(exponent))
        if isinstance(e, Indicator):
            return Logged(code.let(f"where({self.truth(e.args[0])}, 0.0, -inf)"), 0)
        if isinstance(e, Piecewise):
            values, errors, signs = zip(*(self.logged(value) for value, _ in e.args), strict=True)
            sign = self.choose(e, [s or "1.0" for s in signs]) if any(signs) else None
            return Logged(self.choose(e, values), self.choose(e, errors), sign)
        if isinstance(e, sympy.Abs):
            return self._logged_size(e.args[0])
        if isinstance(e, Accumulation) or is_logged_statistic(e):
            return Logged(*self._delegate(e))
        if type(e) in functions.REWRITTEN:
            return self.logged(functions.REWRITTEN[type(e)](*e.args))
        if type(e) in functions.LOGGED:
            return functions.LOGGED[type(e)](code, *map(self.linear, e.args))
        if e.is_Add and self.is_wild(e):
            return self._logged_sum(e)
        x = self.linear(e)
        if is_evidently_positive(e):
            return self.logged_positive(e)
        return code.log(x, "size", code.let(f"sign_of({x.value})"))

    def _logged_factors(self, e: Expr) -> Iterator[tuple[Logged, bool]]:
        """Each factor, and whether it divides. Gamma functions that grow alike go in pairs."""
        powers: Counter[Expr] = Counter()
        for factor in Mul.make_args(e):
            base, k = factor.args if factor.is_Pow and factor.exp.is_Integer else (factor, S.One)
            if type(base) in functions.GAMMAS:
                above, below = functions.GAMMAS[type(base)](*base.args)
                for argument, way in [*zip(above, repeat(k.p)), *zip(below, repeat(-k.p))]:
                    powers[argument] += way
            else:
                yield (self.logged(base), True) if k == -1 else (self.logged(factor), False)
        for a, b in permutations(powers, 2):
            count = min(powers[a], -powers[b])
            if count > 0 and self._varies(a) and not self._varies(a - b):
                powers.update({a: -count, b: count})
                ratio = functions.gamma_ratio(self.code, *map(self.linear, (a, b, a - b)))
                yield self._raised(ratio, count), False
        for a, count in powers.items():
            yield self._raised(functions.gamma(self.code, self.linear(a)), abs(count)), count < 0

    def _raised(self, x: Logged, count: int) -> Logged:
        if count < 2:
            return x if count else self.logged(S.One)
        return self.code.log_power(x, self.linear(S(count)))

    def _logged_number(self, e: Expr) -> Logged:
        code, sign = self.code, "(-1.0)" if e.is_extended_negative else None
        if e.is_zero or not e.is_finite:
            return Logged(
                code.let("-inf" if e.is_zero else "nan" if e is S.NaN else "inf"), 0, sign
            )
        value = code.constant(sympy.log(abs(e), evaluate=False))
        return Logged(value, code.magnitude(value), sign)

    def _logged_sum(self, e: Add) -> Logged:
        wild, tame = sympy.sift(e.args, self.is_wild, binary=True)
        terms = [*wild, Add(*tame)] if tame else wild
        values, errors, signs = zip(*map(self.logged, terms), strict=True)
        columns = values, errors, [sign or "1.0" for sign in signs]
        call = f"log_sum({', '.join(f'[{_listed(column)}]' for column in columns)})"
        value, error, sign = self.code.parts(call, 3)
        return Logged(value, error, sign if any(signs) else None)

    def _logged_size(self, e: Expr) -> Logged:
        if self.is_wild(e) or e.is_Mul:
            return self.logged(e)._replace(sign=None)
        return self.code.log(self.linear(e), "abs")

    def logged_positive(self, e: Expr) -> Logged:
        """The logarithm of what has to be positive."""
        code = self.code
        if self.is_wild(e) or e.is_Mul or e.is_Pow or isinstance(e, Piecewise | Indicator):
            return code.positive(self.logged(e))
        if e.is_Number:
            return code.positive(self._logged_number(e))
        if not _is_one_plus(e) or self._complemented(e):
            return code.log(self.linear(e))
        rest = e.args[1]
        is_negated = rest.is_Mul and rest.args[0] is S.NegativeOne
        t = self.linear(-rest if is_negated else rest)
        value = code.let(f"log1p({'-' * is_negated}{t.value})")
        if is_evidently_positive(rest):  # then t/(1 + t) is less than log(1 + t)
            slack = t.absolute and code.let(f"{t.absolute} / unit({t.value})")
            return Logged(value, code.total(slack, code.scaled(code.total(t.relative, 1), value)))
        error = code.absolute_error(t)
        error = error and code.let(f"{error} / low({self.linear(e).value})")
        return Logged(value, code.total(error, code.magnitude(value)))

    def _logged_power(self, base: Expr, exponent: Expr) -> Logged:
        if not exponent.is_Integer or (
            _is_one_plus(base) and abs(exponent.p) > LARGEST_SIGNED_POWER
        ):
            return self.code.log_power(self.logged_positive(base), self.linear(exponent))
        logarithm = self.logged(base) if exponent.p % 2 else self._logged_size(base)
        return self.code.log_power(logarithm, self.linear(exponent), logarithm.sign)

    def _delegate(self, e: Statistic | Accumulation) -> list[str]:
        """The value, error and sign of something that runs a program of its own."""
        from symbayes.numeric.nested import nested

        part = nested(e)
        arguments = [self.linear(argument).value for argument in part.arguments]
        return self.code.parts(f"{self.code.constant(part)}(backend, {_listed(arguments)})", 3)

    def truth(self, e: Basic) -> str:
        code = self.code
        if e is S.true or e is S.false:
            return str(e)
        if isinstance(e, sympy.And | sympy.Or):
            operator = " & " if isinstance(e, sympy.And) else " | "
            return code.let(operator.join(map(self.truth, e.args)))
        if isinstance(e, sympy.Not):
            return code.let(f"{self.truth(e.args[0])} ^ True")
        if e.is_Relational:
            return code.let(f" {e.rel_op} ".join(code.span(self._side(side)) for side in e.args))
        return self.truth(functions.as_relations(e))

    def _side(self, e: Expr) -> str:
        """A float counts as equal to the constant that it is nearest to, in every backend."""
        return (
            self.code.let(repr(float(e)))
            if e.is_Number or e.is_NumberSymbol
            else self.linear(e).value
        )


def _listed(parts: Any) -> str:
    return ", ".join(map(str, parts))


def is_float(e: Expr) -> bool:
    """Whether a number is a float, exactly."""
    if e.is_Rational:
        return e.q & (e.q - 1) == 0 and abs(e.p) <= 2**53
    return bool(e.is_Number) and (not e.is_Float or e._mpf_[3] <= 53)


def is_logged_statistic(e: Basic) -> bool:
    """Whether it is computed as a logarithm: a product, or a sum of exponentials."""
    if isinstance(e, special.SampleSum):
        return isinstance(e.body, sympy.exp) or (e.body.is_Pow and not e.body.exp.is_Number)
    return isinstance(e, special.SampleProduct | special.MixtureSum)


def _is_one_plus(e: Basic) -> bool:
    """Whether it has the form 1 + t."""
    return e.is_Add and len(e.args) == 2 and e.args[0] is S.One


def _is_power_of_two(e: Expr) -> bool:
    return e.is_Rational and (size := abs(e.p) * e.q) & (size - 1) == 0


def _is_plain_power(exponent: Expr) -> bool:
    return exponent.is_Rational and exponent.q <= 2 and abs(exponent.p) <= LARGEST_PLAIN_POWER


def is_evidently_positive(e: Expr) -> bool:
    """Whether the form alone shows that an expression is not negative."""
    if e.is_Number or e.is_NumberSymbol:
        return bool(e.is_extended_nonnegative)
    if e.is_Pow:
        return e.exp.is_even or (e.exp.is_Rational and e.exp.q > 1) or is_evidently_positive(e.base)
    if e.is_Add or e.is_Mul:
        return all(map(is_evidently_positive, e.args))
    return isinstance(e, sympy.exp | sympy.Abs | Indicator)
