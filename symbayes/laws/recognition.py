"""Names a kernel: a family, perhaps truncated, perhaps after a change of variable."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from sympy import Expr, S, Symbol

from symbayes.algebra.conditions import Condition
from symbayes.algebra.facts import Facts
from symbayes.algebra.kernel import Kernel
from symbayes.algebra.product import Product, depends
from symbayes.algebra.support import Support
from symbayes.algebra.tidy import parameter_form
from symbayes.errors import UndecidedError
from symbayes.families import Family, every_family
from symbayes.laws.changes import Change, candidate_changes
from symbayes.laws.matching import Matcher
from symbayes.special import Choose, Integral, Series, substitute


class Match(NamedTuple):
    """The variable, or `change.new`, has a family's law, confined to `window` if there is one."""

    family: Family
    parameters: tuple[Expr, ...]
    conditions: tuple[Condition, ...] | None = ()
    """When the integral is finite; None for never."""
    window: Support | None = None
    change: Change | None = None

    @property
    def is_plain(self) -> bool:
        return self.window is None and self.change is None

    @property
    def support(self) -> Support:
        """The support of the whole family."""
        return self.family.support.substitute(self.family.values(self.parameters))

    def map(self, alter: Callable[[Expr], Expr], facts: Facts) -> "Match":
        change = self.change and self.change._replace(
            forward=alter(self.change.forward), backward=alter(self.change.backward)
        )
        conditions = self.conditions and facts.undecided(c.map(alter) for c in self.conditions)
        window = self.window and self.window.map(alter)
        return Match(self.family, tuple(map(alter, self.parameters)), conditions, window, change)

    def substitute(self, values: dict[Expr, Expr], facts: Facts) -> "Match":
        return self.map(lambda part: substitute(part, values), facts)

    def tidied(self, facts: Facts) -> "Match":
        """With its parameters in the textbook's form, and so its conditions."""
        match = self._replace(parameters=tuple(parameter_form(p, facts) for p in self.parameters))
        if not self.conditions:
            return match
        values = self.family.values(match.parameters)
        conditions = facts.undecided(c.substitute(values) for c in self.family.domain)
        return match._replace(conditions=conditions)

    def inner(self, x: Symbol) -> Expr:
        """What has the family's law."""
        return self.change.forward if self.change else x


def recognise(kernel: Kernel, preferred: Family | None = None) -> Match | None:
    """The simplest description of a kernel. One that shows that it diverges comes last."""
    waiting = (base for base in kernel.formula.powers if base.has(Integral, Series))
    if kernel.support.is_point or any(depends(base, (kernel.variable,)) for base in waiting):
        return None
    divergent = None
    for match in _matches(kernel, preferred):
        if match.conditions is not None:
            return match
        divergent = divergent or match
    return divergent


def _matches(kernel: Kernel, preferred: Family | None) -> Iterator[Match]:
    families = [family for family in every_family() if family.precedence is not None]
    matcher = Matcher(kernel)
    yield from _fits(matcher, families, None, False, preferred)
    if kernel.support == Support(S.Zero, S.One, discrete=True):
        # On {0, 1} a binomial coefficient is 1, so a density may have left it out.
        complete = kernel.times(
            Product.of(Choose(1, kernel.variable, evaluate=False), kernel.facts)
        )
        yield from _fits(Matcher(complete), families, None, False, None)
    if not kernel.support.discrete:
        yield from _fits(matcher, families, None, True, None)
    changed = []
    for change in candidate_changes(kernel):
        try:
            changed.append((Matcher(change.apply(kernel)), change))
        except UndecidedError:  # the new variable's range is not known
            continue
        yield from _fits(changed[-1][0], families, change, False, None)
    for other, later in [(matcher, None)] * kernel.support.discrete + changed:
        yield from _fits(other, families, later, True, None)


def _fits(
    matcher: Matcher,
    families: list[Family],
    change: Change | None,
    truncated: bool,
    preferred: Family | None,
) -> Iterator[Match]:
    """`preferred` only saves time: it is tried first where no other family could outrank it."""
    if matcher.is_hopeless:
        return
    if preferred is not None and preferred in families and (preferred.precedence or 0) > 0:
        families = [preferred, *families]
    for family in families:
        if fit := matcher.fit(family, truncated):
            window = matcher.support if truncated else None
            yield Match(family, fit.parameters, fit.conditions, window, change)
