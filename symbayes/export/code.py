"""Stand-alone Python and R functions for a model's results.

Of what the user wrote, only names reach the code, and only their letters and digits.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import sympy
from sympy import Basic, Expr, S, Symbol
from sympy.printing.str import StrPrinter

from symbayes.algebra.conditions import Condition
from symbayes.algebra.facts import Facts
from symbayes.api.model import Model
from symbayes.errors import ModelError, UndecidedError
from symbayes.export.centring import centred
from symbayes.export.languages import PYTHON, Language, R
from symbayes.export.logspace import LogSpace
from symbayes.export.results import Result, claim, comment, exported
from symbayes.inference.questions import Evaluator
from symbayes.laws.law import Law
from symbayes.multivariate import has_vectors
from symbayes.notation import tree as t
from symbayes.special import Column, Statistic, split_item, with_small_tails

LANGUAGES = {"py": PYTHON, "r": R}


def functions(model: Model, questions: Sequence[str] = (), language: str = "py") -> str:
    """A file of functions, one for each result; a density comes with its logarithm too."""
    kind = File
    if has_vectors(model.statements):
        from symbayes.export.matrix_code import MatrixFile

        kind = MatrixFile
    file = kind(model, LANGUAGES[language])
    body = exported(model, questions, file.definitions)
    used = "".join(body)
    for name, helper in file.language.helpers.items():
        if f"{name}(" in used:
            used += helper
    helpers = [text for name, text in file.language.helpers.items() if f"{name}(" in used]
    heading = ["# Written by symbayes export, from this model:"]
    heading += [f"#   {comment(statement)}" for statement in model.statements]
    parts = ["\n".join(heading), file.language.opening, *file.data(), *helpers, *body]
    return file.language.gap.join(filter(None, parts)) + "\n"


class File:
    def __init__(self, model: Model, language: Language) -> None:
        self.model, self.language = model, language
        self.evaluator = Evaluator(model.network)
        self.taken: set[str] = set()
        self.columns: dict[Column, str] = {}

    def data(self) -> list[str]:
        return [
            self.language.assignment.format(
                name,
                self.language.functions["list"].format(all=", ".join(map(repr, c.array.tolist()))),
            )
            for c, name in self.columns.items()
        ]

    def definitions(self, result: Result) -> str:
        name, language = result.name, self.language
        if name in language.reserved | language.built_in:
            raise ModelError(f"{language.name} has its own {name}. Give the result another name.")
        function, about, is_density = self.function(result.question)
        if not is_density:
            return function.source(claim(name, self.taken), comment(about), False)
        logarithm = claim(f"log_{name}", self.taken)
        return language.gap.join((
            function.source(logarithm, f"log {comment(about)}", True),
            function.exponential(claim(name, self.taken), comment(about), logarithm),
        ))  # fmt: skip

    def function(self, about: t.Node) -> tuple["Function", t.Node, bool]:
        """The answer as a function, what that gives, and whether it is a density."""
        evaluator = self.evaluator.fresh()
        answer = evaluator.answer(about)
        first = [x for part in about.walk() for x in self._symbols(part)][:1]
        is_density = isinstance(about, t.Call) and about.name == "p"
        if is_density:  # a sample's density has no case for items outside their support
            names = (t.Name(v.name) for v in self.model.network.data if v.is_sample)
            evaluator.given.append(
                evaluator.knowledge(tuple(x for x in names if x in about.walk()))
            )
        domain, facts = evaluator.domain(), self.model.network.facts
        if isinstance(answer, Law):
            first, facts, is_density = [answer.variable], answer.facts, True
            if not answer.is_proper:
                raise ModelError(f"{comment(about)} is improper, so it has no density.")
            answer, about = answer.density(), t.Call("p", (about,))
        if not isinstance(answer, Expr | sympy.Interval):
            raise UndecidedError(f"{comment(about)} is not one number or one interval.")
        return Function(self, answer, facts, first * is_density, domain), about, is_density

    def _symbols(self, node: t.Node) -> list[Symbol]:
        names = (node.name, f"{node.name}^2") if isinstance(node, t.Name) else ()
        return [Symbol(name) for name in names if self.model.network.find(name)]


class Function(StrPrinter):
    """Its arguments are the answer's symbols in the model's order, with a density's own first."""

    printmethod = "_no_method"

    def __init__(
        self, file: File, answer: Basic, facts: Facts, first: list[Symbol], domain: list[Condition]
    ) -> None:
        super().__init__()
        self.file, self.language, self.answer, self.facts = file, file.language, answer, facts
        needed = {self._whole(symbol) for symbol in answer.free_symbols}
        samples = {
            Symbol(name): file.model.network.values.bind(size)
            for name, (_, size) in file.model.network.scope.items.items()
            if Symbol(name) in needed and (Symbol(name) not in first or answer.has(Statistic))
        }
        self.sizes = {size: sample for sample, size in reversed(samples.items()) if size.is_Symbol}
        self.samples, order = samples, file.model.writer.order
        self.arguments = sorted(
            needed - self.sizes.keys(),
            key=lambda s: (s not in first, order.get(s.name, len(order)), s.name),
        )
        self.domain = [
            c
            for c in domain
            if not c.free_symbols <= self.sizes.keys()
            and c.free_symbols <= needed | self.sizes.keys()
            and (c.free_symbols.isdisjoint(first) or c.boolean().has(Statistic))
        ]
        self.names: dict[Any, str] = {}
        self.index: Statistic | None = None
        self.fixed: set[Symbol] = set()
        """The means that are one number, whichever arguments are vectors."""

    def _whole(self, symbol: Symbol) -> Symbol:
        name, at = split_item(symbol)
        return Symbol(name) if at.isdigit() else symbol

    def name(self, symbol: Symbol) -> str:
        if symbol not in self.names:
            name = re.sub(r"\W+", "_", symbol.name.replace("^", "").replace("'", "_prime"))
            name = name.strip("_")
            if name == "term" and isinstance(symbol, sympy.Dummy):
                name += str(1 + sum(other.name == "term" for other in self.names))
            taken = {*self.language.reserved, *self.names.values(), *self.file.columns.values()}
            while name in taken | self.file.taken:
                name += "_"
            self.names[symbol] = name
        return self.names[symbol]

    def source(self, name: str, about: str, is_logarithm: bool) -> str:
        language, assign, space = self.language, self.language.assignment.format, LogSpace()
        answer, facts = self.answer, self.file.model.network.facts
        if isinstance(answer, sympy.Interval):
            answer = sympy.Function("pair")(*answer.args[:2])
        whole = sympy.Tuple(
            with_small_tails(answer), *(c.isolated().boolean() for c in self.domain)
        )
        (answer, *conditions), means = centred(whole)
        for formula, mean in means.items():
            space.steps[space.value(formula, facts)] = mean
            if formula.free_symbols <= {*self.samples, *self.sizes, *self.fixed}:
                self.fixed.add(mean)
        scaled = space.scaled(answer, self.facts)
        value = scaled.log() if is_logarithm else scaled.value()
        tests = [space.value(condition, facts) for condition in conditions]
        steps = [assign(x, language.conversion.format(x)) for x in map(self.name, self.arguments)]
        checks = []
        for sample, size in self.samples.items():
            length = self.call("length", [self.name(sample)])
            if self.sizes.get(size) == sample:
                steps.append(assign(self.name(size), length))
            else:
                checks.append(f"{length} == {self.doprint(size)}")
        steps += map(language.check.format, checks)
        steps += [assign(self.name(symbol), self.doprint(x)) for x, symbol in space.steps.items()]
        steps += (language.check.format(self.doprint(test)) for test in tests)
        return self._defined(name, about, steps, self.doprint(value), value)

    def exponential(self, name: str, about: str, logarithm: str) -> str:
        value = self.call("exp", [f"{logarithm}({', '.join(map(self.name, self.arguments))})"])
        return self._defined(name, about, [], value, S.Zero)

    def _defined(self, name: str, about: str, steps: list[str], text: str, value: Expr) -> str:
        is_array = self.language is PYTHON and value.func.__name__ == "where"
        return self.language.definition.format(
            name=name,
            arguments=", ".join(map(self.name, self.arguments)),
            about=about,
            steps="".join(f"{self.language.indent}{step}\n" for step in steps),
            value=text + "[()]" * is_array,
        )

    def call(self, name: str, arguments: Iterable[str]) -> str:
        if name not in self.language.functions:
            raise UndecidedError(f"I cannot write the function {name} in {self.language.name}.")
        texts = list(arguments)
        return self.language.functions[name].format(*texts, all=", ".join(texts))

    def _print(self, x: Any, **settings: Any) -> str:
        match x:
            case Column():
                label = f"{split_item(Symbol(x.name))[0]}_data_{len(self.file.columns) + 1}"
                return self.file.columns.setdefault(x, re.sub(r"\W", "_", label))
            case Symbol():
                return self._symbol(x)
            case sympy.Float():
                return repr(float(x))
            case sympy.Rational() | sympy.Add() | sympy.Mul():
                return str(super()._print(x, **settings))
            case sympy.Pow():
                return self._power(*x.args)
            case Statistic():
                return self._statistic(x)
            case sympy.And() | sympy.Or():
                sign = " & " if isinstance(x, sympy.And) else " | "
                return sign.join(f"({self._print(part)})" for part in x.args)
            case sympy.Eq(args=(sympy.Mod(args=(number, S.One)), S.Zero)):
                return f"{self._print(number)} == {self.call('floor', [self._print(number)])}"
            case sympy.Rel():
                return f"{self._print(x.lhs)} {x.rel_op} {self._print(x.rhs)}"
        return self.call(type(x).__name__, map(self._print, x.args))

    def _symbol(self, symbol: Symbol) -> str:
        name, at = split_item(symbol)
        if at.isdigit():
            text = self.call("item", [self.name(Symbol(name)), at])
        elif self.index is not None and at == self.index.index.name:
            return self.name(Symbol(name))
        elif self.index is not None and symbol == self.index.index:
            return self.call("positions", [self._outside(self.index.size)])
        else:
            text = self.name(symbol)
        is_spread = self.index is not None and self.language is PYTHON
        return f"np.expand_dims({text}, -1)" if is_spread else text

    def _outside(self, x: Expr) -> str:
        index, self.index = self.index, None
        text, self.index = self._print(x), index
        return text

    def _power(self, base: Expr, exponent: Expr) -> str:
        if exponent is S.Half:
            return self.call("sqrt", [self._print(base)])
        sides = (
            self._print(x) if x.is_Symbol or (x.is_Integer and x >= 0) else f"({self._print(x)})"
            for x in (base, exponent)
        )
        return self.language.power.join(sides)

    def _statistic(self, x: Statistic) -> str:
        """Other arguments may be vectors too, which must not pair off with the items."""
        if x.body.has(Statistic):
            raise UndecidedError("I cannot write a sum within a sum over the sample as code.")
        self.index = x
        text, self.index = self.call(type(x).__name__, [self._print(x.body)]), None
        held = x.body.free_symbols - {x.index} - self.fixed
        others = sorted(self.name(s) for s in held if not split_item(s)[1])
        if self.language is PYTHON or not others:
            return text
        return f"mapply(function({', '.join(others)}) {text}, {', '.join(others)})"
