"""Stand-alone Python and R functions for the results of a model of vectors and matrices."""

from contextlib import suppress
from functools import reduce
from typing import Any

import sympy
from sympy import Basic, Dummy, Expr, ImmutableMatrix, MatAdd, MatMul, MatrixSymbol, S, Symbol
from sympy.matrices import Determinant, Inverse, Trace
from sympy.matrices.expressions.matexpr import MatrixElement
from sympy.printing.str import StrPrinter

from symbayes.api.distribution import Distribution
from symbayes.api.joint import JointDistribution
from symbayes.errors import ModelError, SymbayesError, UndecidedError
from symbayes.export.code import File, Function
from symbayes.export.languages import Language
from symbayes.export.logspace import LogSpace
from symbayes.export.matrix_arguments import Arguments
from symbayes.export.matrix_languages import with_matrices
from symbayes.export.results import comment
from symbayes.multivariate.algebra import matrices as a
from symbayes.multivariate.inference.asking import Asked
from symbayes.multivariate.model import VectorModel
from symbayes.notation import tree as t
from symbayes.special import SampleSum, Statistic, split_item, with_small_tails


class MatrixFile(File):
    model: VectorModel

    def __init__(self, model: Any, language: Language) -> None:
        self.model, self.language = model.in_residuals(), with_matrices(language)
        self.taken, self.columns = set(), {}

    def function(self, about: t.Node) -> tuple[Function, t.Node, bool]:
        asked, answer = self.model.solved(about)
        is_density, place = asked.name == "p", None
        first = [v.name for node in asked.targets if (v := asked.whole(node))]
        if isinstance(answer, Distribution | JointDistribution):
            law = getattr(answer, "_law", None)
            if law and not law.is_proper:
                raise ModelError(f"{comment(about)} is improper, so it has no density.")
            place = answer.variable if law and isinstance(answer, Distribution) else None
            answer, about, is_density = answer.density, t.Call("p", (about,)), True
        if not isinstance(answer, Expr | sympy.Interval):
            raise UndecidedError(f"{comment(about)} is no number, matrix or interval.")
        if place is not None and place.is_Symbol:
            first = [place.name.replace("[", "_").replace(",", "_").rstrip("]")]
            answer = answer.xreplace({place: Symbol(first[0])})
        function = _MatrixFunction(self, asked, answer, first * is_density, place is not None)
        return function, about, is_density


class _MatrixFunction(Function):
    """Matrices are worked out in `steps`, and the numbers that they give go on in log space.

    `first` names a density's own variables. With `is_spread`, that is one number at many places.
    """

    def __init__(
        self, file: MatrixFile, asked: Asked, answer: Basic, first: list[str], is_spread: bool
    ) -> None:
        StrPrinter.__init__(self)
        self.file, self.language, self.names, self.index = file, file.language, {}, None
        self.asked, self.first, self.is_spread = asked, first, is_spread
        self.squares = {
            Symbol(name.removesuffix("^2")): sympy.sqrt(Symbol(name))
            for name in asked.network.variables
            if name.endswith("^2")
        }
        plain = {s: Symbol(s.name) for s in answer.free_symbols if not a.is_matrix(s)}
        self.answer = answer.xreplace(plain).xreplace(self.squares)
        self.given = Arguments(asked, self.answer)
        self.space, self.facts = LogSpace(), asked.network.facts
        self.steps: list[str] = []
        self.found: dict[Basic, Symbol] = {}
        self.wishes = self._textbook_names()
        self._open()

    def source(self, name: str, about: str, is_logarithm: bool) -> str:
        x = self.answer
        if isinstance(x, sympy.Interval):
            text = self.call("pair", map(self._number, x.args[:2]))
        elif not a.is_matrix(x):
            text = self._number(x, is_logarithm)
        else:
            text = self.call("vector", [self._matrix(x)]) if x.cols == 1 else self._matrix(x)
        if text.startswith("np.where"):
            text = f"({text})[()]"  # a number, not an array with no axes
        return self._defined(name, about, self.steps, text, S.Zero)

    def _textbook_names(self) -> dict[Basic, str]:
        """The names that a derivation gives, such as V_n, by their values."""
        names, asked = {}, self.asked
        for symbol in asked.solver.names.definitions:
            if (
                isinstance(symbol, MatrixSymbol)
                and symbol.name not in asked.network.layout.matrices
            ):
                with suppress(SymbayesError):
                    names[asked.values(symbol).xreplace(self.squares)] = symbol.name
        return names

    def _of(self, function: str, name: str, *more: str) -> str:
        return self.call(function, [self.name(Symbol(name)), *more])

    def _set(self, name: str, text: str) -> None:
        self.steps.append(self.language.assignment.format(self.name(Symbol(name)), text))

    def _require(self, test: str, name: str = "") -> None:
        """A density is zero where its own variable cannot lie."""
        is_own = name in self.first
        step = self.call("outside", [test]) if is_own else self.language.check.format(test)
        self.steps.append(step)

    def _open(self) -> None:
        """Converts the arguments, takes the sizes and the statistics from them, and checks them."""
        given, order = self.given, self.file.model.writer.order
        sizes = list(given.sizes(self._of))
        totals = {n: v for v, n in reversed(given.counts()) if n.is_Symbol}
        measured = {size.name for size in (*dict(sizes), *totals) if size.is_Symbol}
        names = sorted(
            given.names - measured,
            key=lambda x: ((*self.first, x).index(x), order.get(x, len(order)), x),
        )
        self.arguments = list(map(Symbol, names))
        for name in names:
            if name in given.shapes:
                self._set(name, self._of("matrix" if given.is_table(name) else "column", name))
            elif self.is_spread and name in self.first:
                self._set(name, self.language.conversion.format(self.name(Symbol(name))))
            else:
                self._set(name, self._of("number", name))
        known = set(names)
        for size, text in sorted(sizes, key=lambda pair: not pair[0].is_Symbol):
            if size.is_Symbol and size.name not in known:
                known.add(size.name)
                self._set(size.name, text)
            else:
                self._require(f"{text} == {self.doprint(size)}")
        for name, domain in given.domains().items():
            self._require(self._of(domain, name), name)
        for variable, total in given.counts():
            text = self._of("totals" if variable.sample else "SampleSum", variable.name)
            if total.is_Symbol and total.name not in known:
                known.add(total.name)
                self._set(total.name, self.call("SampleMax", [text]) if variable.sample else text)
                if not variable.sample:
                    continue
            if {symbol.name for symbol in total.free_symbols} <= known:
                self._require(self.call("all", [f"{text} == {self.doprint(total)}"]), variable.name)
        for condition in given.conditions():
            own = {symbol.name for symbol in condition.xreplace(self.squares).free_symbols}
            is_of_numbers = own <= known - given.shapes.keys() - set(self.first)
            if is_of_numbers and not own <= measured:
                self._require(self._number(condition.xreplace(self.squares)))
        for name, (word, variable, size) in given.statistics.items():
            more = [self.doprint(size)] * (word == "counted")
            self._set(name, self._of(word, variable.name, *more))

    def _number(self, x: Any, is_logarithm: bool = False) -> str:
        x, done = with_small_tails(self._without_matrices(x)), len(self.space.steps)
        value = self.space.scaled(x, self.facts).log() if is_logarithm else None
        value = self.space.value(x, self.facts) if value is None else value
        for formula, symbol in list(self.space.steps.items())[done:]:
            self.steps.append(self._assigned(symbol, self.doprint(formula)))
        return str(self.doprint(value))

    def _assigned(self, symbol: Symbol, text: str) -> str:
        return self.language.assignment.format(self.name(symbol), text)

    def _without_matrices(self, x: Any) -> Any:
        changes, parts = {}, sympy.preorder_traversal(x)
        for part in parts:
            if isinstance(part, Trace | Determinant | MatrixElement):
                parts.skip()
                changes[part] = self._of_matrix(part)
        return x.xreplace(changes)

    def _of_matrix(self, x: Expr) -> Expr:
        inner = x.args[0]
        if isinstance(x, Determinant) and isinstance(inner, Inverse):
            return 1 / self._of_matrix(Determinant(inner.arg))
        if isinstance(x, MatrixElement) and not (x.i.is_Integer and x.j.is_Integer):
            raise UndecidedError("To write this as code, give the sizes of its vectors.")
        if x not in self.found:
            if isinstance(x, MatrixElement):
                text = self.call("entry", [self._named(inner), str(x.i + 1), str(x.j + 1)])
            else:
                text = self.call(type(x).__name__, [self._matrix(inner)])
            self._keep(x, text)
        return sympy.exp(self.found[x]) if isinstance(x, Determinant) else self.found[x]

    def _keep(self, x: Basic, text: str) -> None:
        is_plain = isinstance(x, Inverse | Determinant) and isinstance(x.arg, MatrixSymbol)
        word = "inverse" if isinstance(x, Inverse) else "log_det"
        self.found[x] = Dummy(
            f"{word}_{x.args[0].name}" if is_plain else self.wishes.get(x, "term")
        )
        self.steps.append(self._assigned(self.found[x], text))

    def _named(self, x: Any) -> str:
        if isinstance(x, MatrixSymbol):
            return self.name(Symbol(x.name))
        if x not in self.found:
            self._keep(x, self._formula(x))
        return self.name(self.found[x])

    def _matrix(self, x: Any) -> str:
        is_named = isinstance(x, MatrixSymbol | Inverse) or x in self.found or x in self.wishes
        return self._named(x) if is_named else self._formula(x)

    def _formula(self, x: Any) -> str:
        if isinstance(x, ImmutableMatrix):
            entries = self.call("list", (self._entry(entry) for entry in x))
            return self.call("by_rows", [entries, str(x.rows), str(x.cols)])
        if isinstance(x, MatAdd):
            return " + ".join(map(self._matrix, x.args)).replace("+ -", "- ")
        if isinstance(x, MatMul):
            return self._product(*a.term(x))
        if isinstance(x, Inverse):
            return self.call("Inverse", [self._matrix(x.arg)])
        parts = (self._named(p) if a.is_matrix(p) else self.doprint(p) for p in x.args)
        return self.call(type(x).__name__, parts)

    def _entry(self, x: Expr) -> str:
        return repr(float(x)) if x.is_Rational and x.q > 1000 else self._number(x)

    def _product(self, scalar: Expr, word: a.Word) -> str:
        """From the right where it ends in a vector, so that no matrix has a column for each row."""
        factors = [
            self._formula(x) if isinstance(x, sympy.Transpose) else self._named(x) for x in word
        ]
        if word[-1].cols == 1 and len(factors) > 2:
            text = self.call("times", factors[-2:])
            text = reduce(lambda r, x: self.call("times", [x, f"({r})"]), factors[-3::-1], text)
        else:
            text = reduce(lambda left, x: self.call("times", [left, x]), factors)
        if scalar in (S.One, S.NegativeOne):
            return "-" * (scalar is S.NegativeOne) + text
        number = self._number(scalar)
        number = number if scalar.is_Symbol else f"({number})"
        return f"{number}*({text})" if len(factors) > 1 else f"{number}*{text}"

    def _symbol(self, symbol: Symbol) -> str:
        name, at = split_item(symbol)
        places = at.split(",")
        if all(map(str.isdigit, places)):
            return self._of("entry", name, *(*places, "1")[:2])
        if self.index is not None and symbol == self.index.index:
            return self.call("positions", [self._outside(self.index.size)])
        if at and self.index is None:
            raise UndecidedError(f"I cannot write {symbol.name} as code.")
        return self.name(Symbol(name) if at else symbol)

    def _statistic(self, x: Statistic) -> str:
        """A sum over rows of a sum over columns is one over all the entries."""
        while isinstance(x, SampleSum) and isinstance(x.body, SampleSum):
            x = x.body
        is_spread = self.is_spread and any(s.name in self.first for s in x.body.free_symbols)
        if x.body.has(Statistic) or is_spread:
            raise UndecidedError("I cannot write this sum over entries as code.")
        self.index = x
        text, self.index = self.call(type(x).__name__, [self._print(x.body)]), None
        return text
