"""LaTeX macros for a model's results, which keep a paper's formulas and numbers in step with it."""

import re
from collections.abc import Iterator, Sequence
from decimal import MAX_EMAX, MIN_EMIN, ROUND_HALF_UP, Context, Decimal
from functools import cached_property
from typing import Any

import sympy

from symbayes.api.distribution import Distribution
from symbayes.api.joint import JointDistribution
from symbayes.api.model import Model
from symbayes.errors import ModelError, SymbayesError, UndecidedError
from symbayes.explain.densities import has_integral
from symbayes.explain.laws import compact, law_statement
from symbayes.export.document import packages, symbols_of
from symbayes.export.measure import fits
from symbayes.export.restyling import Notation
from symbayes.export.results import Result, claim, exported
from symbayes.export.style import Style
from symbayes.export.subjects import gives_numbers, suited, unknowns_of
from symbayes.laws.law import Law
from symbayes.notation import tree as t
from symbayes.notation.composing import holds
from symbayes.notation.latex import LatexPrinter
from symbayes.notation.numerals import is_rounded

MOST_DIGITS = 15
_WIDEST = 44.0
"""Of a line of a page, in ems."""
_DIGITS = ("Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine")


def macros(
    model: Model, questions: Sequence[str] = (), style: Style | None = None, digits: int = 4
) -> str:
    """Definitions to `\\input` in a preamble. Each works in text and in maths."""
    if not 1 <= digits <= MOST_DIGITS:
        raise ModelError(f"digits is from 1 to {MOST_DIGITS}, not {digits}.")
    writer = _Macros(model, suited(style or Style(), model), digits, is_asked=bool(questions))
    body = "\n\n".join(exported(model, questions, writer.definitions))
    needs = " ".join((r"\usepackage{amsmath}", *packages(body)))
    conventions = [
        f"% {''.join(map(str, words))}" for words in writer.notation.conventions.values()
    ]
    lines = [f"% Written by symbayes export. These macros need {needs}.", *conventions, "", body]
    return "\n".join(lines) + "\n"


def macro_name(name: str) -> str:
    """TeX's names are of letters only: `post_mean2` is `postMeanTwo`."""
    first, *rest = filter(None, name.split("_"))
    joined = first + "".join(word[0].upper() + word[1:] for word in rest)
    return re.sub(r"\d", lambda digit: _DIGITS[int(digit[0])], joined)


def _rounded(value: sympy.Expr, digits: int) -> t.Node:
    """To exactly these digits, with their trailing zeros, as a paper's numbers are."""
    context = Context(digits, ROUND_HALF_UP, Emin=MIN_EMIN, Emax=MAX_EMAX)
    size = context.abs(Decimal(str(value.evalf(digits + 16))))
    decimals = max(0, digits - 1 - size.adjusted())
    is_plain = -5 < size.adjusted() < 9
    number = t.Number(f"{size:.{decimals}f}" if is_plain else f"{size:.{digits - 1}e}", True)
    return t.Neg(number) if value.evalf() < 0 else number


def _is_short(node: t.Node) -> bool:
    return not (is_rounded(node) or holds(node, t.Fraction))


class _Macros:
    """What nobody asked for is left out if it would run off a page."""

    def __init__(self, model: Model, style: Style, digits: int, is_asked: bool) -> None:
        self.model, self.digits, self.is_asked = model, digits, is_asked
        self.notation = Notation(style, unknowns_of(model))
        self.printer = LatexPrinter(symbols=symbols_of(style))
        self.taken: set[str] = set()

    @cached_property
    def in_symbols(self) -> Model:
        return type(self.model)([s for s in self.model.statements if not gives_numbers(s)])

    def definitions(self, result: Result) -> str:
        name = macro_name(result.name)
        lines = [
            rf"\newcommand{{\{claim(name + ending, self.taken)}}}{{\ensuremath{{{self.latex(x)}}}}}"
            for ending, x in self.forms(result.question)
        ]
        return "\n".join((f"% ${' '.join(self.latex(result.question).split())}$", *lines))

    def latex(self, node: t.Node) -> str:
        return self.printer(self.notation(t.undecorated(node)))

    def forms(self, question: t.Node) -> Iterator[tuple[str, t.Node]]:
        """The answer, the ends of an interval, and the formula that the numbers were put into."""
        value = self.model.evaluate(question)
        answer = self.written(value, self.model)
        if not (self.is_asked or fits(self.latex(answer), _WIDEST)):
            raise UndecidedError("Each result is too long for a page. Ask for those that you want.")
        yield "", answer
        if isinstance(value, sympy.Interval):
            yield "Low", self.written(value.args[0], self.model)
            yield "High", self.written(value.args[1], self.model)
        if any(map(gives_numbers, self.model.statements)) and not isinstance(value, sympy.Set):
            try:
                general = self.in_symbols.evaluate(question)
            except SymbayesError:
                return
            formula = self.written(general, self.in_symbols)
            is_closed = not (has_integral(formula) or is_rounded(formula))
            if formula != answer and is_closed and fits(self.latex(formula), _WIDEST):
                yield "Formula", formula

    def stated(self, distribution: Distribution | JointDistribution) -> t.Node:
        """A law whose numbers must be rounded has them to the digits that were asked for."""
        statement, law = distribution._written, getattr(distribution, "_law", None)
        if not (isinstance(law, Law) and is_rounded(statement)):
            return statement
        members = (part.match for part in law.parts if part.match)
        numbers = [*law.weights, *(x for member in members for x in member.parameters)]
        write = distribution._presenter.writer
        long = (x for x in numbers if x.is_number and not _is_short(compact(x, write)))
        shown = {**write.shown, **{x: _rounded(x, self.digits) for x in long}}
        return law_statement(distribution._subject, law, write.but(shown=shown))

    def written(self, value: Any, model: Model) -> t.Node:
        if isinstance(value, Distribution | JointDistribution):
            statement = self.stated(value)
            is_named = isinstance(statement, t.Relation) and statement.signs == ("~",)
            is_plain = is_named and statement.operands[0] == value._subject  # type: ignore[attr-defined]
            return statement.children()[1] if is_plain else statement
        if isinstance(value, sympy.Set) and not value.free_symbols:
            ends = (x for part in value.atoms(sympy.Interval, sympy.FiniteSet) for x in part.args)
            shown = {x: self.written(x, model) for x in ends if isinstance(x, sympy.Expr)}
            return model.writer.but(shown=shown)(value)
        if isinstance(value, sympy.MatrixBase) and not value.free_symbols:
            return model.writer.but(shown={x: self.written(x, model) for x in value})(value)
        if isinstance(value, sympy.Piecewise) and value.args[1:] == ((0, True),):
            value = value.args[0].expr  # a density, whose support a paper states in words
        is_number = isinstance(value, sympy.Expr) and value.is_number and not value.is_infinite
        is_whole = is_number and value.is_Integer and abs(value) < 10**MOST_DIGITS
        return _rounded(value, self.digits) if is_number and not is_whole else model.writer(value)
