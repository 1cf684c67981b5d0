"""The steps by which a kernel is reduced, recognised and integrated."""

from collections.abc import Iterable, Sequence
from typing import Any

from sympy import Determinant, Expr, ImmutableMatrix, Rational, S

from symbayes.explain import laws as scalar_laws
from symbayes.explain.chains import Steps
from symbayes.laws.recognition import Match
from symbayes.multivariate.algebra import matrices as a
from symbayes.multivariate.algebra.density import Density, Square
from symbayes.multivariate.algebra.squares import fits_of
from symbayes.multivariate.declaring.variable import Variable
from symbayes.multivariate.families.family import Member
from symbayes.multivariate.inference.elimination import Chain, Solver, Stage, member_of
from symbayes.multivariate.writing import MatrixWriter
from symbayes.notation import tree as t
from symbayes.notation.composing import product, summed, written_name
from symbayes.notation.derivation import Block, Display, Prose, Text, listed, text
from symbayes.notation.numerals import decimal, equation
from symbayes.notation.writing import Writer


def name_of(variable: Variable) -> t.Node:
    return written_name(variable.name)


def label(targets: Iterable[Variable], given: Iterable[Variable] = ()) -> t.Node:
    """`p(beta, sigma^2 | y)`."""
    names, conditions = tuple(map(name_of, targets)), tuple(map(name_of, given))
    return t.Call("p", (t.Given(names, conditions),) if conditions else names)


def integral(body: t.Node, variables: Iterable[Variable]) -> t.Node:
    for variable in variables:
        body = t.Big("int", body, name_of(variable))
    return body


def stated_law(law: Member | Match, write: Writer) -> t.Node:
    return t.Law(law.family.written_as, tuple(map(write, law.parameters)))


def in_decimals(value: Any, write: Writer) -> t.Node:
    """A value with its long fractions rounded. Those of a matrix are rounded all or none."""
    entries = list(value) if isinstance(value, ImmutableMatrix) else [value]
    is_short = all(not x.is_number or (x.is_Rational and x.q < 100) for x in entries)
    if is_short or not all(x.is_number and x.is_finite for x in entries):
        return write(value)
    return write.but(shown={x: decimal(x) for x in entries if x != 0})(value)


def stated_matrix(question: t.Node, value: Any, write: Writer) -> t.Node:
    if not isinstance(value, ImmutableMatrix) or value.free_symbols:
        return t.relate(question, "=", write(value))
    rounded = {x: decimal(x, 10) for x in value if not (isinstance(x, Rational) and x.q < 10**4)}
    return equation(question, write.but(shown=rounded)(value))


class Worker:
    """Writes the steps of one solver's stages."""

    def __init__(self, solver: Solver, write: MatrixWriter) -> None:
        self.solver, self.write = solver, write
        self.names, self.network = solver.names, solver.network

    def parents(self, variable: Variable) -> list[Variable]:
        return [self.network.variables[name] for name in variable.parents]

    def own_label(self, variable: Variable) -> t.Node:
        return label([variable], self.parents(variable))

    def split(self, density: Density, variables: Iterable[Variable]) -> tuple[Density, Density]:
        """The factors that hold any of the variables, and the rest."""
        symbols = [variable.symbol for variable in variables]
        return density.split(lambda part: self.names.depends(part, symbols))

    def about(self, density: Density, variables: Iterable[Variable]) -> Density:
        return self.split(density, variables)[0]

    def definitions(self, symbols: Iterable[Expr]) -> tuple[t.Node, ...]:
        write = self.write
        return tuple(t.relate(write(s), "=", write(self.names.definitions[s])) for s in symbols)

    def likelihood(self, variable: Variable) -> list[Block]:
        """From the product over a sample to its sufficient statistics."""
        assert variable.member and variable.sample
        (family, parameters), sample, write = variable.member, variable.sample, self.write
        item, index, n = variable.symbol, t.Name(sample.letter), write(sample.size)

        def over(word: str, body: t.Node) -> t.Node:
            return t.Big(word, body, index, t.ONE, n)

        steps = Steps(self.own_label(variable))
        one = t.question("p", write(item), *map(name_of, self.parents(variable)))
        steps.then("=", over("prod", one), "the items are independent")
        statistics = {key: write(symbol) for key, symbol in sample.statistics.items()}
        if family.space != "real":
            steps.then("=", write.density(variable.density), "collect the powers of each category")
            total, k = statistics["sum"], t.Name("k")
            counted = t.Call("I", (t.relate(write(item), "=", k),))
            where = (
                t.relate(t.Index(total, (k,)), "=", over("sum", counted))
                if family.space == "labels"
                else t.relate(total, "=", over("sum", write(item)))
            )
            return [*steps.blocks(), Prose(text("Here {}.", where))]
        forms = over("sum", write(family.kernel(item, *parameters).squares[0].form))
        inside = t.Neg(product([t.Fraction(t.ONE, t.TWO), forms]))
        steps.then("=", write.density(variable.density, inside), "multiply the densities")
        steps.then(
            "=",
            write.density(variable.density),
            text("add and subtract {}; the cross terms total 0", statistics["mean"]),
        )
        scatter = Square(a.difference(item, sample.statistics["mean"]), item).scatter
        mean = t.relate(
            statistics["mean"], "=", product([t.Fraction(t.ONE, n), over("sum", write(item))])
        )
        spread = t.relate(statistics["scatter"], "=", over("sum", write(scatter)))
        return [
            *steps.blocks(),
            Prose(("The data enter through their mean and their sums of squares,",)),
            Display(t.Clauses((mean, spread))),
        ]

    def bayes(self, chain: Chain, seen: Sequence[Variable]) -> Steps:
        hidden, write = [stage.variable for stage in chain.stages], self.write
        factors = sorted(chain.factors, key=lambda v: hidden.index(v) if v in hidden else -1)
        factors = [v for v in factors if v in hidden or set(self.parents(v)) & set(hidden)]

        def tinted(variable: Variable, node: t.Node) -> t.Node:
            return t.Tinted("data" if variable in self.network.data else "prior", node)

        steps = Steps(label(hidden, seen))
        steps.then(
            "propto", product([tinted(v, self.own_label(v)) for v in factors]), "Bayes' theorem"
        )
        kernels = [tinted(v, write.density(self.about(v.density, hidden))) for v in factors]
        reason = text("drop factors free of {}", listed(map(name_of, hidden)))
        steps.then("propto", product(kernels, dotted=True), reason)
        first = chain.stages[0]
        return steps.then(
            "=",
            write.density(self.about(first.rest.times(first.kernel), hidden)),
            "collect like terms",
        )

    def collected(self, steps: Steps, stage: Stage, later: Sequence[Variable]) -> list[Block]:
        """From the last line of the steps to the kernel of a named law."""
        if isinstance(stage.law, Member) and stage.law.family.name == "MvNormal":
            return [*steps.blocks(), *self.completion(stage)]
        kept = self.about(stage.rest.times(stage.mass, stage.density), [stage.variable, *later])
        if isinstance(stage.law, Member) and stage.variable.space == "definite" and not later:
            r, w = t.Name("r"), t.Name("W")
            row = t.Power(r, t.Name("T"))
            rule = t.relate(product([row, w, r]), "=", t.Call("tr", (product([r, row, w]),)))
            steps.then("propto", self.write.density(kept), text("{}, and traces add", rule))
        elif not later and stage.variable.scalar:
            reason = "name the parameters, as below" if member_of(stage.law) else "write it out"
            steps.then("propto", self.write.density(kept), reason)
        return steps.blocks()

    def completion(self, stage: Stage) -> list[Block]:
        """The square is completed in matrix form."""
        assert isinstance(stage.law, Member)
        x, write, (centre, covariance) = stage.variable.symbol, self.write, stage.law.parameters
        fits = fits_of(stage.kernel.squares, x, self.names) or []
        forms = [square.form for square in stage.kernel.squares]
        shared = a.shared_factor(a.term(form)[0] for form in forms)

        def written(parts: Iterable[Expr]) -> list[t.Node]:
            return [write.trace(a.product(1 / shared, form)) for form in parts if a.summands(form)]

        def bracketed(parts: Iterable[Expr]) -> Expr:
            return a.scaled(1 / shared, a.added(*parts))

        row = a.transpose(x)
        quadratic = a.product(row, bracketed(fit.precision for fit in fits), x)
        pull = a.product(S(-2), row, bracketed(fit.pull for fit in fits))
        constants = written(Square(fit.target, fit.weight).form for fit in fits)
        whole = Square(a.difference(x, centre), a.inverse(covariance))
        steps = Steps(t.Applied(t.Name(self._letter), (write(x),))).then(
            "=", summed(written(forms))
        )
        steps.then(
            "=",
            summed([write(part) for part in (quadratic, pull) if a.summands(part)] + constants),
            text("multiply out, and collect the terms in {}", write(x)),
        )
        steps.then(
            "=",
            summed(written(square.form for square in (whole, *stage.mass.squares))),
            "complete the square",
        )
        factor = t.Neg(product([write.but(decimals=False)(shared / 2), steps.left]))
        return [
            Prose(text("The terms of the exponent that hold {} are {}, with", write(x), factor)),
            *steps.blocks(),
        ]

    @property
    def _letter(self) -> str:
        return next(
            (letter for letter in ("q", "h", "f", "g") if letter not in self.names.taken), "q"
        )

    def averaging(self, chain: Chain, seen: Sequence[Variable], labels: Sequence[t.Node]) -> Steps:
        """The others are integrated out of the product of the laws, one at a time."""
        *others, target = variables = [stage.variable for stage in chain.stages]
        write, steps = self.write, Steps(label([target], seen))
        steps.then(
            "=",
            integral(product(list(labels)), others),
            text("average over {}", listed(map(name_of, others))),
        )
        reason: Text = ("put in the densities, and drop constants",)
        for at, stage in enumerate(chain.stages):
            kernel = write.density(self.about(stage.rest.times(stage.kernel), variables[at:]))
            steps.then("propto", integral(kernel, others[at:]), reason)
            reason = integral_reason(stage)
        last = chain.stages[-1]
        return steps.then(
            "propto", write.density(self.about(last.density, [target])), _last_reason(last)
        )

    def evidence(self, left: t.Node, chain: Chain, density: Density) -> Steps:
        write, hidden = self.write, [stage.variable for stage in chain.stages]
        steps = Steps(left)
        if hidden and density == chain.mass:
            factors = sorted(chain.factors, key=lambda v: hidden.index(v) if v in hidden else -1)
            steps.then(
                "=",
                integral(product([self.own_label(v) for v in factors]), hidden),
                "average over the prior",
            )
            reason: Text = ("take constants out",)
            for at, stage in enumerate(chain.stages):
                joint = stage.rest.times(stage.kernel)
                inner, outer = self.split(joint, hidden[at:])
                steps.then(
                    "=",
                    product([write.density(outer), integral(write.density(inner), hidden[at:])]),
                    reason,
                )
                reason = integral_reason(stage)
            return steps.then("=", write.density(density), reason)
        return steps.then(
            "=",
            write.density(density),
            "a ratio of normalisers" if hidden else "the model",
        )


def integral_reason(stage: Stage) -> Text:
    if (law := member_of(stage.law)) is None:
        return text("integrate over {}", name_of(stage.variable))
    return text(
        "the integral of {} kernel in {}",
        scalar_laws.with_article(spoken(law.family)),
        name_of(stage.variable),
    )


def spoken(family: Any) -> str:
    """A family's name in a sentence."""
    own = {"MvNormal": "Normal", "MvStudentT": "multivariate t"}
    return own.get(family.name) or scalar_laws.spoken(family)


def _last_reason(stage: Stage) -> str:
    is_student = isinstance(stage.law, Member) and stage.law.family.name == "MvStudentT"
    if is_student and any(isinstance(base, Determinant) for base in stage.kernel.powers):
        return "the matrix determinant lemma"
    return "drop constants"
