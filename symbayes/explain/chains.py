"""Builds chains of steps, leaving out any step that would only repeat the last."""

from typing import Any, NamedTuple, Self

from sympy import Add, Expr, Float, Piecewise, S, Set

from symbayes.algebra.facts import Facts
from symbayes.algebra.rational import size
from symbayes.algebra.tidy import simplified
from symbayes.explain.densities import has_integral
from symbayes.explain.laws import is_simple, joint_statement, law_statement
from symbayes.inference.joint import JointLaw
from symbayes.laws.draws import Draws
from symbayes.laws.law import Law
from symbayes.notation import tree as t
from symbayes.notation.composing import extent, untinted
from symbayes.notation.derivation import (
    ESSENTIAL,
    FULL,
    Block,
    Chain,
    Display,
    Prose,
    Step,
    Text,
    listed,
    text,
)
from symbayes.notation.numerals import decimal, is_rounded
from symbayes.notation.writing import Writer
from symbayes.special import NormalCdf, NormalQuantile
from symbayes.special.tails import Quantile, Tail

STEP_DIGITS, ANSWER_DIGITS = 4, 10
LONGEST_EXACT = 24
"""Parts of a number's exact formula past which only its decimal value is shown."""
LONGEST_ANSWER = 70
"""Names and numbers past which a result fills more than a slide."""
NOT_FINITE = (S.Infinity, S.NegativeInfinity, S.NaN)


class Result(NamedTuple):
    """A value, the condition under which it holds if it needs one, and what it is otherwise."""

    value: Any
    condition: Any = None
    otherwise: Any = None

    @staticmethod
    def of(answer: Any) -> "Result":
        if isinstance(answer, Piecewise) and answer.args[-1].cond is S.true:
            first, *rest = answer.args
            if all(row.expr in (S.Zero, *NOT_FINITE) for row in rest):
                return Result(first.expr, first.cond, rest[0].expr)
        return Result(answer)

    def proviso(self, write: Writer) -> list[Block]:
        if self.condition is None:
            return []
        endings = {S.Zero: "is 0", S.NaN: "does not exist"}
        ending = endings.get(self.otherwise, "is infinite")
        return [Prose(text("This holds for {}; otherwise it {}.", write(self.condition), ending))]


class Steps:
    """A chain in the making, with the definitions of the names that its steps bring in."""

    def __init__(self, left: t.Node) -> None:
        self.left = left
        self.steps: list[Step] = []
        self.definitions: list[t.Node] = []
        self._reading, self._defined_at = reading(left), ESSENTIAL

    @property
    def last(self) -> t.Node:
        return self.steps[-1].formula if self.steps else self.left

    def then(
        self, relation: str, formula: t.Node, reason: str | Text = "", detail: int = ESSENTIAL
    ) -> Self:
        before, self._reading = self._reading, reading(formula)
        if before == self._reading:
            if self.steps and detail < self.steps[-1].detail:
                self.steps[-1] = self.steps[-1]._replace(detail=detail)
            return self
        if relation == "=" and (is_rounded(formula) or is_rounded(self.last)):
            relation = "approx"
        words = text("{}", reason)
        self.steps.append(Step(relation, formula, words, detail))
        return self

    def ending(
        self, value: Any, write: Writer, reason: str | Text = "", digits: int = STEP_DIGITS
    ) -> Self:
        """Ends on a result: its exact form if that can be read, and a number's decimal value."""
        if not isinstance(value, Expr) or not value.is_number or value in NOT_FINITE:
            return self.then("=", _with_digits(value, write, digits), reason)
        count = len(self.steps)
        is_shown = _is_readable(value, write) and (value.is_Integer or not is_rounded(self.last))
        if is_shown and not is_rounded(exact := write(value)):
            self.then("=", exact, reason)
            if _is_numeral(exact):
                return self
        return self.then("=", decimal(value, digits), reason if len(self.steps) == count else "")

    def blocks(self, detail: int = ESSENTIAL) -> list[Block]:
        """Names are defined first, since a long chain goes on to another slide."""
        blocks: list[Block] = [Chain(self.left, tuple(self.steps), detail)] if self.steps else []
        if self.definitions:
            words = text("To complete the square, write {}.", listed(self.definitions))
            blocks.insert(0, Prose(words, max(detail, self._defined_at)))
        return blocks

    def abridge(self, reason: str) -> None:
        """Leaves all between the first step and the last to the full detail."""
        first, *between, last = self.steps
        between = [step._replace(detail=FULL) for step in between]
        self.steps = [first, *between, last._replace(reason=(reason,))]
        self._defined_at = FULL

    def finish(self, answer: Any, write: Writer, reason: str | Text = "") -> list[Block]:
        """The chain, ended on an answer, and when that answer holds."""
        result = Result.of(answer)
        if not reason and self.steps and has_integral(self.last):
            reason = "integrate"
        if result.value.free_symbols and extent(write(result.value)) > LONGEST_ANSWER:
            words = "The result is a formula that is too long to show; with values, it is a number."
            return [*self.blocks(), Prose((words,))]
        self.ending(result.value, write, reason)
        if not self.steps:
            self.steps.append(Step("=", write(result.value)))
        if result.value.free_symbols and extent(short := write(tidied(result.value))) < extent(
            self.last
        ):
            self.then("=", short, "simplify")
        return self.blocks() + result.proviso(write)


def tidied(value: Any) -> Any:
    """A formula with sums inside its sums, in its shortest form."""
    sums = value.atoms(Add) if isinstance(value, Expr) and not value.has(Piecewise) else ()
    is_nested = any(term.has(Add) for total in sums for term in total.args)
    return simplified(value, Facts()) if is_nested else value


def reading(formula: t.Node) -> str:
    """What a formula says, whatever its colours, its brackets and the order of its parts."""
    match formula:
        case t.Name(spelling) | t.Number(spelling):
            return spelling
        case t.Tinted(_, body) | t.Labelled(body, _):
            return reading(body)
        case t.Sum() | t.Product():
            parts = sorted(map(reading, _flattened(formula, type(formula))))
        case _:
            parts = [x for x in formula.values() if isinstance(x, str)]
            parts += formula.signs if isinstance(formula, t.Relation) else ()
            parts += map(reading, formula.children())
    return f"{type(formula).__name__}({','.join(parts)})"


def _flattened(node: t.Node, kind: type[t.Node]) -> list[t.Node]:
    node = untinted(node)
    if not isinstance(node, kind):
        return [node]
    return [part for child in node.children() for part in _flattened(child, kind)]


def with_result_boxed(blocks: list[Block]) -> list[Block]:
    """The last essential chain holds the result, unless a display does."""
    chains = [b for b in blocks if isinstance(b, Chain) and b.detail == ESSENTIAL]
    if not chains or any(isinstance(block, Display) and block.boxed for block in blocks):
        return blocks
    return [chains[-1]._replace(boxed=True) if b is chains[-1] else b for b in blocks]


def without_repeats(blocks: list[Block]) -> list[Block]:
    """A box that would only repeat the end of the chain before it goes round that end."""
    match blocks:
        case [*before, Chain(left, (*_, last)) as chain, Display(formula, True, ())]:
            statement, *ranges = t.clauses(formula)
            if reading(statement) == reading(t.relate(left, last.relation, last.formula)):
                where = [Prose(text("for {}.", listed(ranges)))] if ranges else []
                return [*before, chain._replace(boxed=True), *where]
    return blocks


def _is_readable(number: Expr, write: Writer) -> bool:
    """The name of a distribution function says nothing of its value, though Phi is in tables."""
    functions = number.atoms(Tail, Quantile)
    is_tabled = all(isinstance(f, NormalCdf | NormalQuantile) for f in functions)
    return is_tabled and size(number) <= LONGEST_EXACT and (is_simple(number) or not write.brief)


def _is_numeral(node: t.Node) -> bool:
    return isinstance(node.operand if isinstance(node, t.Neg) else node, t.Number)


def _with_digits(value: Any, write: Writer, digits: int) -> t.Node:
    if isinstance(value, Set) and not value.free_symbols:
        write = write.but(shown={x: decimal(x, digits) for x in value.atoms(Float)})
    return write(value)


def stated_answer(question: t.Node, value: Any, write: Writer) -> t.Node:
    """`question = exact value = decimal`, or the statement of a law."""
    if isinstance(value, Law):
        return law_statement(question, value, write)
    if isinstance(value, JointLaw):
        return joint_statement(question, value, write)
    if isinstance(value, Draws):
        return t.Pair(question, t.Words(repr(value)))
    steps = Steps(question).ending(value, write, digits=ANSWER_DIGITS).steps
    steps = steps or [Step("=", write(value))]
    formulas, signs = [step.formula for step in steps], [step.relation for step in steps]
    return t.Relation((question, *formulas), tuple(signs))
