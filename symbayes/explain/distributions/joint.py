"""The steps to the joint posterior of several unknowns."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import permutations
from typing import Any

from sympy import Expr, Symbol

from symbayes.explain.chains import Steps
from symbayes.explain.distributions.factorisation import Factorisation, factorised
from symbayes.explain.distributions.factors import Factors
from symbayes.explain.distributions.linear import linear
from symbayes.explain.laws import density_label, joint_subject, law_statement
from symbayes.explain.setting import Setting
from symbayes.inference.joint import JointLaw
from symbayes.inference.variable import Variable
from symbayes.notation import tree as t
from symbayes.notation.composing import given
from symbayes.notation.derivation import STANDARD, Block, Display, Prose, listed, text
from symbayes.notation.numerals import SHOWN_DIGITS, decimal

_MOST_NORMAL = 4
"""Unknowns up to which a covariance matrix fits a slide."""


class Joint:
    """`kernel` is the formula on which the steps end."""

    def __init__(
        self, setting: Setting, unknowns: Sequence[Variable], conditions: tuple[t.Node, ...]
    ) -> None:
        self.setting, self.unknowns, self.conditions = setting, unknowns, conditions
        self.knowledge = setting.evaluator.knowledge(conditions)
        self.subject = joint_subject([setting.write(v.whole) for v in unknowns], conditions)
        self._factors = factors = Factors(setting, unknowns, self.knowledge)
        pairs = permutations(unknowns) if len(unknowns) == 2 else ()
        attempts = (factorised(factors, self.subject, *pair) for pair in pairs)
        self.factorisation = next(filter(None, attempts), None)
        self.linear = None if self.factorisation else linear(factors, self.subject)
        self._steps = self._multiplied(factors)
        self.kernel = self._steps.last

    def _multiplied(self, factors: Factors) -> Steps:
        steps, write = Steps(density_label(self.subject)), self.setting.write
        factors.multiply(steps)
        steps.then("=", factors.collected(factors.kernel, write.but(tinted=True)), "collect terms")
        if found := self.factorisation:
            if found.split:
                split = factors.kernel_node(found.split, write)
                steps.then("=", split, "split the sum of squares", STANDARD)
            steps.then(
                "=", factors.kernel_node(found.kernel, found.spread.write), "complete the square"
            )
        return steps

    def blocks(self) -> list[Block]:
        if self.linear:
            return self.linear.blocks(self._steps)
        found = self.factorisation
        return self._steps.blocks() + (self._two_laws(found) if found else self._jointly_normal())

    @cached_property
    def normal_law(self) -> JointLaw | None:
        """The law with the values in, if it is jointly Normal and all in numbers."""
        if any(v.is_sample for v in self.unknowns) or not 1 < len(self.unknowns) <= _MOST_NORMAL:
            return None
        symbols = [variable.symbol for variable in self.unknowns]
        if not self._is_quadratic(symbols):
            return None
        law = self.setting.try_answer(self.subject)
        if not isinstance(law, JointLaw) or law.named[0] != "MvNormal":
            return None
        return None if any(x.free_symbols for x in law.named[1]) else law

    def _is_quadratic(self, symbols: list[Symbol]) -> bool:
        """Whether the unknowns stand in the exponent alone, as they do among Normal factors."""
        powers = self._factors.kernel.split(symbols)[0].powers
        return not powers and all(f.variable.law.name == "Normal" for f in self._factors.data)

    def _jointly_normal(self) -> list[Block]:
        if (law := self.normal_law) is None:
            return []
        write, (mean, covariance) = self.setting.write, law.named[1]

        def listing(values: Iterable[Expr], brackets: str) -> t.Node:
            return t.Group(brackets, tuple(decimal(x, SHOWN_DIGITS) for x in values))

        def matrix(values: Any) -> t.Node:
            return t.Group("[]", tuple(listing(row, "[]") for row in values.tolist()))

        precision, names = covariance.inv(), [write(v.symbol) for v in self.unknowns]
        words = text(
            "The exponent is quadratic in {}, so they are jointly Normal. With the values put in, "
            "its curvatures give the precision matrix, and its slopes at 0 a vector:",
            listed(names),
        )
        stated = t.Law("N", (listing(mean, "()"), matrix(covariance)))
        return [
            Prose(words),
            Display(t.Clauses((matrix(precision), listing(precision * mean, "()")))),
            Prose(("The matrix's inverse is the covariance, which times the vector is the mean:",)),
            Display(t.relate(self.subject, "~", stated), boxed=True),
        ]

    def _two_laws(self, found: Factorisation) -> list[Block]:
        named, write = found.spread, found.spread.write
        location, spread = write(found.location.variable), write(named.law.variable)
        statements = (
            law_statement(given(location, (spread, *self.conditions)), found.location, write),
            law_statement(given(spread, self.conditions), named.law, write),
        )
        *first, last = found.definitions
        blocks: list[Block] = [Prose(("Here",)), Display(t.Clauses(tuple(first))), Display(last)]
        if named.is_numeric:
            blocks.append(Prose(text("For these data, {}.", listed(named.equations()))))
        words = text("This is a Normal density in {} times a kernel in {}, so", location, spread)
        return [*blocks, Prose(words), Display(t.Clauses(statements), boxed=True)]
