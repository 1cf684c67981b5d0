"""Bayes' theorem for a table or a mixture: prior, likelihood, product, posterior."""

from typing import NamedTuple

from sympy import Add, Expr

from symbayes.algebra.kernel import Kernel
from symbayes.algebra.product import ONE, Product
from symbayes.algebra.support import Support
from symbayes.algebra.tidy import closed_form, reduced, simplified
from symbayes.explain.chains import Result, Steps, reading
from symbayes.explain.densities import for_parameters, kernel_of, part_density
from symbayes.explain.distributions.conclusions import LONGEST_STATEMENT, TOO_LONG
from symbayes.explain.distributions.factors import Factors
from symbayes.explain.laws import about, compact, is_legible, is_named, law_statement, named_law
from symbayes.explain.setting import Setting
from symbayes.inference.conditioning import Knowledge
from symbayes.inference.statistics import statistics_in
from symbayes.inference.variable import Variable
from symbayes.laws.integration import integrate
from symbayes.laws.law import Law
from symbayes.laws.part import Part
from symbayes.notation import tree as t
from symbayes.notation.composing import call, extent, factors_of, product, summed, tinted
from symbayes.notation.derivation import STANDARD, Block, Display, Prose, Table, Text, text
from symbayes.notation.numerals import decimal, equation
from symbayes.notation.writing import Writer
from symbayes.special import Indicator

MOST_ROWS = 12
MOST_TERMS = 4
"""Components up to which a weighted sum is written out on one line."""
_LARGEST_DENOMINATOR = 1000
_LONGEST_WEIGHT, _LONGEST_ENTRY = 12, 32


class Row(NamedTuple):
    """A component of the prior, its weight, and the evidence under it."""

    law: Law
    weight: Expr
    evidence: Expr


def figure(value: Expr, write: Writer) -> t.Node:
    """A formula or a short fraction as it is, and any other number rounded."""
    is_short = value.is_Rational and value.q < _LARGEST_DENOMINATOR and not write.decimals
    return write(value) if is_short or not value.is_number else decimal(value)


def values_of(law: Law) -> list[tuple[Law, Expr]]:
    """Each of the few values of a discrete family, as a point with its probability; else none."""
    x, (low, high) = law.variable, law.hull.ends
    is_few = law.is_member and law.hull.discrete and (high - low).is_Integer
    if not (is_few and high - low < MOST_ROWS):
        return []
    points = (low + step for step in range(high - low + 1))
    density = law.parts[0].normal.formula
    return [
        (
            Law.of([ONE.where(Support.point(point).conditions(x))], x, law.facts),
            density.substitute({x: point}, law.facts).formula(),
        )
        for point in points
    ]


class Weighing:
    """The likelihood is not whole if the given statistics do not settle its constant factors.

    Unless they are `needed`, it also drops those that would only be long formulas in the data.
    """

    def __init__(self, target: Variable, knowledge: Knowledge, needed: bool = False) -> None:
        self.x, self.facts = target.symbol, knowledge.facts
        factors = knowledge.factors((target,)).items()
        others = (f[0] for v, f in factors if v is not target and self.x in f[0].free_symbols)
        whole = knowledge.bind(ONE.times(*others))
        kernel, constant = whole.split((self.x,))
        is_plain = needed or not statistics_in(constant.formula())
        self.is_whole = is_plain and not knowledge.values.lacking([whole.formula()])
        powers = {base: k for base, k in constant.powers.items() if not base.has(Indicator)}
        self.likelihood = (
            kernel.times(Product(powers, constant.exponent)) if self.is_whole else kernel
        )
        self.prior = knowledge.declared(target, self.facts)
        parts = zip(self.prior.parts, self.prior.weights, strict=True)
        components = [(Law(self.x, [part], self.facts), weight) for part, weight in parts]
        self.rows = [self._row(*pair) for pair in values_of(self.prior) or components]
        self.is_table = all(row.law.hull.is_point for row in self.rows)

    def _row(self, law: Law, weight: Expr) -> Row:
        integrand = law.parts[0].normal.product().times(self.likelihood)
        area = integrate(Kernel.of(integrand, self.x, self.facts)).value
        return Row(law, weight, closed_form(reduced(area, self.facts), self.facts))

    def is_legible(self, write: Writer) -> bool:
        figures = (figure(row.evidence, write) for row in self.rows[:MOST_ROWS])
        return all(is_legible(node, _LONGEST_ENTRY) for node in figures)

    def table(self, header: tuple[Text, Text], names: list[t.Node], write: Writer) -> list[Block]:
        """No table if its entries are long; a posterior in symbols gets no column if it is."""
        if not self.is_legible(write):
            return []
        total = Add(*(row.weight * row.evidence for row in self.rows))
        columns = 5 if total.is_number or extent(write(total)) <= _LONGEST_WEIGHT else 4

        def line(name: t.Node, row: Row) -> tuple[Text, ...]:
            joint = row.weight * row.evidence
            share = simplified(joint / total, self.facts) if columns == 5 else joint
            figures = (figure(x, write) for x in (row.weight, row.evidence, joint, share))
            return tuple((node,) for node in (name, *figures))[:columns]

        pairs = list(zip(names, self.rows, strict=True))
        if len(pairs) <= MOST_ROWS:
            body = [line(*pair) for pair in pairs]
        else:
            gap: tuple[Text, ...] = ((t.Dots(),),) * columns
            body = [*(line(*pair) for pair in pairs[: MOST_ROWS - 2]), gap, line(*pairs[-1])]
        titles = (header[0], ("prior",), header[1], ("product",), ("posterior",))
        if columns == 5:
            body.append((("total",), (t.ONE,), (), (figure(total, write),), (t.ONE,)))
        return [Table(titles[:columns], tuple(body))]


def weighing_blocks(
    setting: Setting, subject: t.Node, target: Variable, knowledge: Knowledge
) -> list[Block]:
    weighing, factors = Weighing(target, knowledge), Factors(setting, (target,), knowledge)
    steps = Steps(call("p", subject)).then("propto", factors.labels(), "Bayes' theorem")
    if weighing.is_table:
        blocks = _by_values(steps, weighing, factors)
    else:
        blocks = _by_components(steps, weighing, factors)
    law = knowledge.law(target)
    has_table = any(isinstance(b, Table) and b.header[-1] == ("posterior",) for b in blocks)
    too_long: list[Block] = [] if has_table else [Prose((TOO_LONG,))]
    if len(law.parts) > MOST_TERMS:
        return blocks + too_long
    where = _named_weights(setting, subject, weighing, law)
    figures = {w: figure(w, setting.write) for w in law.weights if w.is_number}
    write = setting.write.but(shown={**setting.write.shown, **figures})
    if law.name == "Discrete":
        weighted = zip(law.parts, law.weights, strict=True)
        statement: t.Node = t.Clauses(tuple(_chance(subject, *pair, write) for pair in weighted))
    else:
        statement = law_statement(subject, law, write)
    is_table = law.name == "Discrete" and extent(statement) <= LONGEST_STATEMENT
    is_short = is_table or is_legible(statement, LONGEST_STATEMENT)
    return [*blocks, Display(statement, True, where)] if is_short else blocks + too_long


def _named_weights(
    setting: Setting, subject: t.Node, weighing: Weighing, law: Law
) -> tuple[t.Node, ...]:
    """Gives the new weights names if they are long formulas, and defines those."""
    write, rows = setting.write, weighing.rows
    is_long = any(not w.is_number and extent(write(w)) > _LONGEST_WEIGHT for w in law.weights)
    if not is_long or len(rows) != len(law.parts):
        return ()
    choose = setting.names.numbered if len(rows) > 2 else setting.names.auxiliary
    names = [write(choose((subject, at), "w")) for at in range(len(rows) - 1)]
    rest = summed([t.ONE, *map(t.Neg, names)])
    setting.abbreviate(dict(zip(law.weights, (*names, rest), strict=True)))
    evidences, defined = [write(Result.of(row.evidence).value) for row in rows], []
    if not weighing.is_legible(write):
        for at, formula in enumerate(evidences):
            evidences[at] = write(setting.names.numbered((subject, "evidence", at), "m", at + 1))
            if not is_legible(formula, 2 * LONGEST_STATEMENT):
                formula = t.Words(f"the evidence under component {at + 1}")
            defined.append(t.relate(evidences[at], "=", formula))
    shares = [product([write(r.weight), x], True) for r, x in zip(rows, evidences, strict=True)]
    pairs = zip(names, shares, strict=False)
    weights = (t.relate(name, "=", t.Fraction(share, summed(shares))) for name, share in pairs)
    return (*weights, *defined)


def _chance(subject: t.Node, point: Part, weight: Expr, write: Writer) -> t.Node:
    """`P(theta = 1 | y) = 0.2`."""
    event = t.relate(write(point.variable), "=", write(point.support.low))
    return equation(call("P", about(subject, event)), write(weight))


def _by_values(steps: Steps, weighing: Weighing, factors: Factors) -> list[Block]:
    write = factors.setting.write
    theta = write(weighing.x)
    if all(factor.variable.law.name != "Discrete" for factor in factors.data):
        likelihood = [tinted("data", factors.density(factor)) for factor in factors.data]
        prior = tinted("prior", factors.setting.label(factors.unknowns[0]))
        steps.then("=", product([*likelihood, prior], dotted=True), "the likelihood", STANDARD)
    words = text(
        "For each value of {}, multiply prior and likelihood, and divide by the total.", theta
    )
    if not weighing.is_whole:
        words += text(" The likelihood is shown without its factors that are free of {}.", theta)
    names = [write(row.law.hull.low) for row in weighing.rows]
    return [
        *steps.blocks(),
        Prose(words),
        *weighing.table(((theta,), ("likelihood",)), names, write),
    ]


def _by_components(steps: Steps, weighing: Weighing, factors: Factors) -> list[Block]:
    write = factors.setting.write
    _multiply_out(steps, factors)
    words: Text = (
        "Each component is updated on its own. Its weight is multiplied by the evidence under "
        "that component, and the products are scaled to total 1.",
    )
    if not weighing.is_whole:
        words += (" The evidence is shown without a factor that all components share.",)
    names = [_component(row.law, write) for row in weighing.rows]
    header: tuple[Text, Text] = ("component",), ("evidence",)
    return [*steps.blocks(), Prose(words), *weighing.table(header, names, write)]


def _multiply_out(steps: Steps, factors: Factors) -> None:
    """The likelihood's kernel times each component, where all of those are a family's."""
    target, write = factors.unknowns[0], factors.write
    law, x = target.law, target.symbol
    if len(law.parts) > MOST_TERMS or not all(part.member for part in law.parts):
        return
    likelihood = ONE.times(*(factor.kernel for factor in factors.data))
    if likelihood.conditions:
        return
    data = tinted("data", kernel_of(likelihood, x, write))
    prior = tinted("prior", factors.setting.density(target))
    steps.then("propto", product([data, prior], dotted=True), "likelihood and prior", STANDARD)
    terms = []
    for part, weight in zip(law.parts, law.weights, strict=True):
        inner = part.normal.formula.split((x,))[0]
        constants = [write(weight), _constant(part, write)]
        terms.append(
            product([*constants, kernel_of(inner.times(likelihood), x, write)], dotted=True)
        )
    steps.then("=", summed(terms), "multiply out", STANDARD)


def _constant(part: Part, write: Writer) -> t.Node:
    """A density's constant, as its family writes it if that stands apart from the kernel."""
    write = for_parameters(part.member.parameters, write) if part.member else write
    x, (first, *rest) = part.variable, factors_of(part_density(part, write))
    inner, outer = part.normal.formula.split((x,))
    is_apart = reading(product(rest)) == reading(kernel_of(inner, x, write))
    return first if is_apart else write(outer.formula())


def _component(law: Law, write: Writer) -> t.Node:
    part = law.parts[0]
    if part.support.is_point:
        return t.relate(write(law.variable), "=", write(part.support.low))
    return (
        named_law(law, write) if is_named(law) else law_statement(write(law.variable), law, write)
    )


def weighted_evidence(target: Variable, knowledge: Knowledge, write: Writer) -> t.Node | None:
    """The evidence under each component times its weight, added up; None if there are many."""
    weighing = Weighing(target, knowledge, needed=True)
    if len(weighing.rows) > MOST_TERMS or not (weighing.is_whole and weighing.is_legible(write)):
        return None
    pairs = ((Result.of(row.evidence).value, row.weight) for row in weighing.rows)
    return summed(t.Product(tuple(figure(x, write) for x in pair), dotted=True) for pair in pairs)


def weighted_means(law: Law, function: Expr, write: Writer) -> t.Node | None:
    """A function's mean under each component times that weight, added up; None if that is long."""
    if len(law.parts) > MOST_TERMS + 2:
        return None
    terms = []
    for part, weight in zip(law.parts, law.weights, strict=True):
        mean = Law(law.variable, [part], law.facts).expect(function).value
        pair = compact(weight, write), compact(mean, write)
        terms.append(t.Product(pair[::-1] if law.name == "Discrete" else pair, dotted=True))
    return summed(terms) if extent(summed(terms)) <= LONGEST_STATEMENT else None
