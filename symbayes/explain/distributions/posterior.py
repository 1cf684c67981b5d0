"""The steps from Bayes' theorem to the posterior of one unknown."""

from functools import partial

from sympy import Add, Expr

from symbayes.algebra.kernel import Kernel
from symbayes.errors import SymbayesError
from symbayes.explain.chains import Steps
from symbayes.explain.densities import kernel_of
from symbayes.explain.distributions.censoring import censoring_blocks
from symbayes.explain.distributions.conclusions import (
    conclusion,
    in_numbers,
    kernel_words,
    own_kernel,
    proviso,
)
from symbayes.explain.distributions.factors import Factors
from symbayes.explain.distributions.remarks import prior_as_data
from symbayes.explain.distributions.squares import Squares, is_square, square
from symbayes.explain.laws import law_statement, match_statement, spoken
from symbayes.explain.naming import Named
from symbayes.explain.setting import Setting
from symbayes.inference.conditioning import Knowledge
from symbayes.inference.statistics import statistics_in
from symbayes.inference.variable import Variable
from symbayes.laws.part import Part
from symbayes.laws.recognition import Match
from symbayes.notation import tree as t
from symbayes.notation.composing import (
    HALF,
    call,
    extent,
    factors_of,
    positive_first,
    product,
    scaled,
    squared,
    summed,
    terms_of,
    tinted,
)
from symbayes.notation.derivation import STANDARD, Block, Display, text

_GROWTH = 6
"""By how many names and numbers a kernel may grow when the values go in."""
_LONGEST_FORM = 24
"""Names and numbers up to which a kernel is written again in its family's form."""


class Update:
    """One kernel times another. The steps are in symbols, and the values go in last."""

    def __init__(
        self, setting: Setting, subject: t.Node, target: Variable, knowledge: Knowledge
    ) -> None:
        self.setting, self.subject = setting, subject
        self.target, self.knowledge = target, knowledge
        self.x, self.law = target.symbol, knowledge.law(target)
        self.factors = Factors(setting, (target,), knowledge)
        self.facts, self.write = self.factors.symbolic.facts, self.factors.write
        self.kernel = Kernel.of(self.factors.kernel, self.x, self.facts)
        self.steps = Steps(call("p", subject))

    def blocks(self) -> list[Block]:
        self.factors.multiply(self.steps)
        before, general = censoring_blocks(self.factors), self._general()
        if general and general.match and is_square(general.match) and self._has_squares_to_add():
            return before + self._completed_square(general, general.match)
        collected = self.factors.collected(self.kernel.product(), self.write.but(tinted=True))
        reason = "collect powers" if self.kernel.formula.powers else "collect terms"
        self.steps.then("=", collected, reason)
        if general and general.match:
            return before + self._recognised(general, general.match)
        return before + self._unnamed()

    def _has_squares_to_add(self) -> bool:
        return any(self.x in factor.kernel.exponent.free_symbols for factor in self.factors.data)

    def _general(self) -> Part | None:
        """The posterior in symbols, if it is of the same family as the one with the values in."""
        match = self.law.only and self.law.only.match
        if not match or match.change or not self.law.is_proper:
            return None
        try:
            general = self.factors.symbolic.law(self.target).only
        except SymbayesError:
            return None
        found = general and general.match
        is_alike = found and found.family is match.family and found.is_plain == match.is_plain
        return general if is_alike and found and not found.change else None

    def _concluded(self, general: Display, match: Match) -> list[Block]:
        final = law_statement(self.subject, self.law, self.write)
        formulas = (*match.parameters, *(match.window.ends if match.window else ()))
        stated = in_numbers(self.setting, general, final, formulas, self.knowledge)
        return stated + proviso(self.law, self.write)

    def _recognised(self, general: Part, match: Match) -> list[Block]:
        self._show_parameters(match)
        statement = match_statement(self.subject, general, match, self.write.but(tinted=True))
        words = kernel_words(match, general.support.discrete)
        stated = self._concluded(Display(statement), match)
        return [*self.steps.blocks(), words, *stated, *prior_as_data(self.factors, self.kernel)]

    def _show_parameters(self, match: Match) -> None:
        """`theta^y` is `theta^((y + 1) - 1)`: the step in which the parameters can be read off."""
        if self.factors.has_indicators or is_square(match):
            return
        family, tint = match.family, self.write.but(tinted=True)
        is_exact = own_kernel(match, self.x, self.kernel) is not None
        has_offset = any(p.is_Add and p.as_coeff_Add()[0] for p in match.parameters)
        if not self.kernel.support.discrete and (has_offset or not is_exact):
            shown = {s: tint(x) for s, x in family.values(match.parameters, self.x).items()}
            kernel = kernel_of(family.kernel.formula, family.variable, self.write.but(shown=shown))
            if extent(kernel) <= _LONGEST_FORM:
                relation = "=" if is_exact else "propto"
                self.steps.then(relation, kernel, f"the {spoken(family)} form", STANDARD)

    def _completed_square(self, general: Part, match: Match) -> list[Block]:
        names = self.setting.names
        squares = Squares(
            [f.kernel for f in self.factors.all], self.x, self.facts, self.write, names
        )
        where: list[t.Node] = []
        mean, variance = match.parameters
        if not all(map(squares.is_short, match.parameters)):
            mean, variance = names.of_posterior(self.subject, self.target, match.family)
            where = squares.defining(self.write(mean), self.write(variance))
            names.undefined(where)
            self._keep_names((mean, variance))
        if len(squares.parts) > 1 or statistics_in(squares.parts[0].exponent) or where:
            self._collect_and_complete(squares, square(1 / variance, self.x, mean))
        short = match._replace(parameters=(mean, variance))
        statement = Display(
            match_statement(self.subject, general, short, self.write), where=tuple(where)
        )
        return [*self.steps.blocks(), kernel_words(match), *self._concluded(statement, match)]

    def _collect_and_complete(self, squares: Squares, completed: Expr) -> None:
        bounded = partial(self.factors.with_bounds, source=self.kernel.product())
        reason = text("collect powers of {}", self.write(self.x))
        self.steps.then("propto", bounded(self._in_powers(squares)), reason)
        self.steps.then("propto", bounded(self.write.exponential(completed)), "complete the square")

    def _keep_names(self, names: tuple[Expr, ...]) -> None:
        if member := self.law.only and self.law.only.member:
            named = Named.of(self.law, member, names, self.setting.write)
            self.setting.named[self.subject] = named._replace(final=True)

    def _in_powers(self, squares: Squares) -> t.Node:
        """`exp(-1/2 (weight x^2 - 2 linear x))`, with prior and data in their colours."""
        roles = [f.role for f in self.factors.all if self.x in f.kernel.exponent.free_symbols]

        def total(values: list[Expr]) -> t.Node:
            if all(value.is_number for value in values):
                return self.write(Add(*values))
            *data, prior = zip(roles, map(self.write, values), strict=True)
            parts = (prior, *data)
            return positive_first(tinted(role, x) for role, node in parts for x in terms_of(node))

        theta = self.write(self.x)
        weight, linear = (total([part[at] for part in squares.parts]) for at in (1, 2))
        twice = scaled(linear, theta)
        if isinstance(twice, t.Neg):
            cross = product([t.TWO, *factors_of(twice.operand)])
        else:
            cross = t.ZERO if linear == t.ZERO else t.Neg(product([t.TWO, *factors_of(twice)]))
        inside = summed([product([weight, squared(theta)]), cross])
        return call("exp", t.Neg(product([HALF, inside])))

    def _unnamed(self) -> list[Block]:
        """Puts the values in, if the kernel stays as short, and says what it then is."""
        knowledge = self.knowledge
        parts = (*self.kernel.formula.powers, self.kernel.formula.exponent)
        is_reduced = not any(self.x in s.free_symbols for x in parts for s in statistics_in(x))
        if knowledge is not self.factors.symbolic and is_reduced:
            bound = Kernel.of(knowledge.bind(self.kernel.product()), self.x, knowledge.facts)
            written = self.factors.collected(bound.product(), self.write)
            is_split = sum(base.is_Number for base in bound.formula.powers) > 1  # 0.7^k as 7^k/10^k
            if not is_split and extent(written) <= extent(self.steps.last) + _GROWTH:
                self.steps.then("propto", written, "put in the values")
        return self.steps.blocks() + conclusion(self.subject, self.law, self.steps.last, self.write)
