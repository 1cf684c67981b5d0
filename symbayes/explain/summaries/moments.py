"""The steps to an expectation or a variance under the law of one variable."""

from functools import cache

from sympy import Expr, Float, S, log

from symbayes.algebra.product import ONE, Product
from symbayes.algebra.tidy import in_factors
from symbayes.explain.chains import NOT_FINITE, Result, Steps
from symbayes.explain.densities import has_integral, has_one_measure, kernel_of, over_law
from symbayes.explain.distributions.integrals import Integral
from symbayes.explain.distributions.squares import is_square
from symbayes.explain.distributions.weights import weighted_means
from symbayes.explain.laws import about, compact, is_legible, is_simple, kind_of
from symbayes.explain.naming import Named, Names
from symbayes.laws.part import Part
from symbayes.laws.recognition import Match
from symbayes.notation import tree as t
from symbayes.notation.composing import call, difference, extent, fraction, product, squared
from symbayes.notation.derivation import STANDARD, Block, Prose, Text, text
from symbayes.notation.numerals import decimal
from symbayes.special import Gamma

LONGEST_RESULT = 24
"""Names and numbers past which a result stays in short names."""
_CANCELLING = 0.999
_Z = t.Name("z")
_RECURRENCE = t.relate(call("Gamma", t.Sum((_Z, t.ONE))), "=", t.Product((_Z, call("Gamma", _Z))))


def in_values(steps: Steps, general: Expr | None, answer: Expr, named: Named) -> list[Block]:
    """Ends a chain whose last step is `general`, in short names, or is no result yet."""
    result, write = Result.of(answer), named.write
    is_in_names = general is not None and bool(named.values)
    if steps.steps and not result.value.is_number:
        is_long = not is_legible(write(result.value), LONGEST_RESULT)
        if (is_in_names and named.final) or (is_long and not has_integral(steps.last)):
            return steps.blocks() + result.proviso(write)
    if is_in_names and not named.is_numeric:
        return steps.finish(answer, write, "put in the parameters")
    if general is not None and is_in_names and not general.is_Atom:
        steps.then("=", named.filled_in(general), "put in the values", STANDARD)
    is_numeric = result.value.has(Float) and has_integral(steps.last)
    return steps.finish(answer, write, "quadrature" if is_numeric else "")


def _cancel(second: Expr, first: Expr) -> bool:
    """Whether two moments, once rounded, would leave too little of the variance to check."""
    if not (second.is_number and first.is_number) or (is_simple(second) and is_simple(first)):
        return False
    return bool(first.evalf() ** 2 > _CANCELLING * second.evalf())


class Moments:
    """Expectations of functions of x under a law, which `subject` has."""

    def __init__(self, subject: t.Node, named: Named, names: Names) -> None:
        self.subject, self.named, self.law, self.names = subject, named, named.law, names
        self.x, self.write = named.law.variable, named.write
        self._value, self._integral = cache(self._find_value), cache(self._find_integral)

    def _find_value(self, function: Expr) -> Expr:
        return (self.law.mean if function == self.x else self.law.expect(function)).value

    def _find_integral(self, function: Expr) -> Integral | None:
        """The function against the density, if their product is a family's kernel."""
        part = self.law.parts[0]
        facts = part.normal.facts
        factor = Product.of(function, facts)
        if is_square(part.member) or not all(map(facts.is_nonnegative, factor.powers)):
            return None
        integrand = part.normal.product().times(factor)
        integral = Integral([integrand], self.x, self.law.facts, self.write, part.member)
        return integral if integral.is_known else None

    def _asked(self, name: str, function: Expr) -> t.Node:
        return call(name, about(self.subject, self.write.but(focus=self.x)(function)))

    def _written(self, general: Expr) -> t.Node:
        is_rounded = general.is_number and not is_simple(general)
        return decimal(general) if is_rounded else self.write(general)

    def _define(self, steps: Steps, function: Expr) -> None:
        body = product([self.write.but(focus=self.x)(function), call("p", self.subject)])
        if has_one_measure(self.law):
            steps.then("=", over_law(body, self.law, self.write), "definition")

    def _infinite(self, steps: Steps, function: Expr, answer: Expr, reason: str) -> list[Block]:
        blocks = steps.finish(answer, self.write, reason)
        condition = Result.of(self.law.expect(function).expression()).condition
        if condition is None or not self.named.values:
            return blocks
        return [*blocks, Prose(text("It would be finite for {}.", self.write(condition)))]

    def mean_blocks(self, function: Expr, answer: Expr) -> list[Block]:
        if answer not in NOT_FINITE:
            return in_values(*self._expectation(function), answer, self.named)
        steps = Steps(self._asked("E", function))
        self._define(steps, function)
        return self._infinite(steps, function, answer, "the integral diverges")

    def _expectation(self, function: Expr) -> tuple[Steps, Expr | None]:
        """The steps to the expectation in short names, and that general result if there is one."""
        steps, part = Steps(self._asked("E", function)), self.law.only
        if part and part.member:
            return steps, self._by_family(steps, function, part.member)
        if self.law.name != "Mixture":
            self._define(steps, function)
        if part and not part.support.discrete:
            self._as_ratio(steps, function, part)
        elif not part and (terms := weighted_means(self.law, function, self.write)):
            is_table = self.law.name == "Discrete"
            steps.then("=", terms, "over the table" if is_table else "weigh the components")
        return steps, None

    def _by_family(self, steps: Steps, function: Expr, member: Match) -> Expr | None:
        general, integral = self._value(function), self._integral(function)
        written = self._written(general) if general not in NOT_FINITE else None
        is_closed = written and extent(written) <= LONGEST_RESULT and not has_integral(written)
        if integral or function != self.x or not is_closed:
            self._define(steps, function)
        if not (written and is_closed):
            return None
        reason = (
            self._worked(steps, integral, function) if integral else self._cited(function, member)
        )
        steps.then("=", written, reason)
        return general

    def _worked(self, steps: Steps, integral: Integral, function: Expr) -> Text:
        """Adds the steps of the integral, and says what makes its value short."""
        integral.take_out(steps)
        value = integral.solve(steps, self.names) or ONE
        cancels = any(isinstance(base, Gamma) for base in value.powers)
        is_power = function.as_base_exp()[0] == self.x and not self._value(function).has(Gamma)
        return (_RECURRENCE,) if cancels and is_power else ("simplify",)

    def _cited(self, function: Expr, member: Match) -> Text:
        if function.has(log):
            return ("differentiate the log-normaliser",)
        return (
            f"{'the mean' if function == self.x else 'moments'} of {kind_of(member)} distribution",
        )

    def _as_ratio(self, steps: Steps, function: Expr, part: Part) -> None:
        """The integral of the function times the kernel, over the integral of the kernel."""
        kernel, facts = part.kernel.formula, part.kernel.facts
        if part.match and not part.match.change:
            kernel = part.match.family.product(self.x, part.match.parameters, facts)
        factor, constant = Product.of(function, facts).split((self.x,))
        top, bottom = (kernel_of(x, self.x, self.write) for x in (kernel.times(factor), kernel))
        if constant == ONE and not factor.conditions and extent(bottom) <= LONGEST_RESULT // 2:
            ratio = t.Fraction(*(over_law(body, self.law, self.write) for body in (top, bottom)))
            steps.then("=", ratio, "normalise the kernel", STANDARD)

    def variance_blocks(self, function: Expr, answer: Expr) -> list[Block]:
        steps, part = Steps(self._asked("Var", function)), self.law.only
        member = part.member if part and function == self.x else None
        if answer in NOT_FINITE:
            return self._infinite(steps, function**2, answer, "the second moment is infinite")
        general = self.law.variance.value if member else None
        if member and not self._integral(function**2):
            reason = f"the variance of {kind_of(member)} distribution"
            return in_values(
                steps.then("=", self._written(general), reason), general, answer, self.named
            )
        is_shown = member or self.law.name == "Mixture"
        blocks = self._expectation(function**2)[0].blocks(STANDARD) if is_shown else []
        self._from_moments(steps, function)
        if general is None:
            return blocks + in_values(steps, None, answer, self.named)
        steps.then("=", self.write(general), "simplify")
        return blocks + in_values(steps, general, answer, self.named) + self._by_the_mean(general)

    def _from_moments(self, steps: Steps, function: Expr) -> None:
        second, first = (self._asked("E", x) for x in (function**2, function))
        steps.then("=", difference(second, squared(first)), "definition")
        values = self._value(function**2), self._value(function)
        if not any(value in NOT_FINITE for value in values) and not _cancel(*values):
            second, first = (compact(value, self.write) for value in values)
            both = difference(second, squared(first))
            if extent(both) <= LONGEST_RESULT and not has_integral(both):
                steps.then("=", both, "the two moments", STANDARD)

    def _by_the_mean(self, variance: Expr) -> list[Block]:
        """The variance of a proportion is a share of the largest that its mean allows."""
        if self.law.hull.ends != (S.Zero, S.One) or (self.named.values and self.named.is_numeric):
            return []
        mean, expected = self._value(self.x), self._asked("E", self.x)
        divisor = in_factors(mean * (1 - mean) / variance, self.law.facts)
        if not divisor.is_Add:
            return []
        top = product([expected, difference(t.ONE, expected)])
        share = fraction(top, compact(divisor.xreplace(self.named.values), self.write))
        steps = Steps(self._asked("Var", self.x)).then("=", share)
        return [Prose(("In terms of the mean,",), STANDARD), *steps.blocks(STANDARD)]
