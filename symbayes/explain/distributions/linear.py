"""Two coefficients that are jointly Normal, as those of a straight line, perhaps given a spread."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from sympy import Add, Expr, S, Symbol

from symbayes.algebra.conditions import Condition
from symbayes.algebra.kernel import Kernel
from symbayes.algebra.product import Product, depends
from symbayes.algebra.separation import Separator
from symbayes.errors import SymbayesError
from symbayes.explain.chains import Steps
from symbayes.explain.distributions.averaging import Average
from symbayes.explain.distributions.conclusions import own_kernel, restated
from symbayes.explain.distributions.factors import Factors
from symbayes.explain.distributions.squares import is_square
from symbayes.explain.laws import (
    about,
    compact,
    conditions_of,
    density_label,
    kind_of,
    law_statement,
)
from symbayes.explain.naming import Named, leading_with
from symbayes.families import find
from symbayes.inference.variable import Variable
from symbayes.laws.derived import member_law
from symbayes.laws.law import Law
from symbayes.laws.recognition import Match, recognise
from symbayes.notation import tree as t
from symbayes.notation.composing import (
    call,
    difference,
    given,
    product,
    scaled,
    squared,
    summed,
)
from symbayes.notation.derivation import Block, Display, Prose, listed, text
from symbayes.notation.numerals import equation
from symbayes.special import substitute


class Quadratic(NamedTuple):
    """The exponent `-scale/2 (l11 a^2 + 2 l12 a b + l22 b^2 - 2 h1 a - 2 h2 b + c)`."""

    pair: list[Symbol]
    scale: Expr
    coefficients: list[Expr]


def quadratic(factors: Factors) -> Quadratic | None:
    """None unless the exponent is a quadratic in two unknowns, which any third only scales."""
    kernel, symbols = factors.kernel, factors.symbols
    spreads = [x for x in symbols if any(depends(base, (x,)) for base in kernel.powers)]
    pair = [x for x in symbols if x not in spreads]
    if len(pair) != 2 or len(spreads) > 1 or any(v.is_sample for v in factors.unknowns):
        return None
    is_bounded = any(not c.free_symbols.isdisjoint(pair) for c in kernel.conditions)
    if is_bounded or any(depends(k, symbols) for k in kernel.powers.values()):
        return None
    (a, b), terms = pair, Separator(pair, factors.symbolic.facts).terms(kernel.exponent)
    multiples = {a**2: -2, a * b: -1, b**2: -2, a: 1, b: 1, S.One: -2}
    if not {a**2, a * b, b**2} <= terms.keys() <= multiples.keys():
        return None
    for scale in [1 / spreads[0], spreads[0]] if spreads else [S.One]:
        found = [
            Add(*(k * term / scale for term in Add.make_args(terms.get(x, S.Zero))))
            for x, k in multiples.items()
        ]
        if not any(depends(x, symbols) for x in found):
            return Quadratic(pair, scale, found) if _is_proper(factors) else None
    return None


def _is_proper(factors: Factors) -> bool:
    try:
        return factors.knowledge.law(factors.unknowns[-1]).is_proper
    except SymbayesError:
        return False


def linear(factors: Factors, subject: t.Node) -> "Linear | None":
    """None also where the spread is left with no family's kernel."""
    found = quadratic(factors)
    solved = found and Linear(factors, subject, found)
    return solved if solved and (solved.spread or solved.scale is S.One) else None


def _member(law: Law) -> Match:
    member = law.parts[0].member
    assert member is not None
    return member


class Linear:
    """`formulas` has each name that is brought in, in terms of those before it."""

    def __init__(self, factors: Factors, subject: t.Node, exponent: Quadratic) -> None:
        self.factors, self.setting, self.subject = factors, factors.setting, subject
        self.pair, self.scale, found = exponent
        self.formulas: dict[Expr, Expr] = {}
        self.weights = l11, l12, l22 = self._name("lambda", (11, 12, 22), found[:3])
        self.linears = h1, h2 = self._name("h", (1, 2), found[3:5])
        (self.constant,) = self._name("c", (), found[5:])
        (self.determinant,) = (d,) = self._name("D", (), [l11 * l22 - l12**2])
        self.inverse = v11, v12, v22 = self._name("v", (11, 12, 22), [l22 / d, -l12 / d, l11 / d])
        self.means = m1, m2 = self._name("m", (1, 2), [v11 * h1 + v12 * h2, v12 * h1 + v22 * h2])
        (self.residual,) = self._name("R", (), [self.constant - h1 * m1 - h2 * m2])
        positive = (Condition(S.Zero, "<", x) for x in (d, v11, v22, self.residual))
        self.facts = factors.symbolic.facts.plus(positive)
        self.write = leading_with(self.formulas, self.setting.write)
        self.powers = Product(factors.kernel.powers, conditions=factors.kernel.conditions)
        area = [(2 * S.Pi / self.scale, S.One), (d, -S.Half)]
        rest = Product({}, -self.scale * self.residual / 2)
        self.integrated = self.powers.times(Product.from_powers(area, self.facts), rest)
        """The kernel's integral over the two coefficients."""
        self.spread = self._spread() if self.scale is not S.One else None

    @property
    def values(self) -> dict[Expr, Expr]:
        """What each name is in the model's own symbols, with the data put in."""
        values: dict[Expr, Expr] = {}
        for name, formula in self.formulas.items():
            values[name] = self.factors.knowledge.values.bind(substitute(formula, values))
        return values

    def _short(self, key: Hashable, stem: str, formula: Expr) -> Expr:
        name = self.setting.names.auxiliary(key, stem)
        self.formulas[name] = formula
        return name

    def _definition(self, name: Expr) -> t.Node:
        return t.relate(self.write(name), "=", self.write(self.formulas[name]))

    def _name(self, stem: str, numbers: Sequence[int], formulas: Sequence[Expr]) -> list[Expr]:
        names = self.setting.names
        new: list[Expr] = [names.numbered((self.subject, stem, k), stem, k) for k in numbers]
        new = new or [names.plain((self.subject, stem), stem)]
        self.formulas |= dict(zip(new, formulas, strict=True))
        return new

    def _spread(self) -> Law | None:
        (s,) = self.scale.free_symbols
        match = recognise(kernel := Kernel.of(self.integrated, s, self.facts))
        general = match and match.is_plain and own_kernel(match, s, kernel)
        if not (match and general):
            return None
        variable = next(v for v in self.factors.unknowns if v.symbol == s)
        subject = about(self.subject, self.write(s))
        names = tuple(self.setting.names.of_posterior(subject, variable, match.family))
        self.formulas |= dict(zip(names, match.parameters, strict=True))
        self.facts = self.facts.plus(Condition(S.Zero, "<", name) for name in names)
        self.write = leading_with(names, self.write)
        named = general.substitute(match.family.values(names, s), self.facts)
        constant = self.integrated.split((s,))[1]
        self.integrated = constant.times(named).where(kernel.support.conditions(s))
        return member_law(s, Match(match.family, names), self.facts)

    def _kernel(self, terms: list[t.Node]) -> t.Node:
        exponent = scaled(self.write.but(decimals=False)(-self.scale / 2), summed(terms))
        return product([self.write.kernel(self.powers.powers), call("exp", exponent)])

    def _quadratic(self, a: t.Node, b: t.Node) -> list[t.Node]:
        l11, l12, l22 = map(self.write, self.weights)
        return [product([l11, squared(a)]), product([t.TWO, l12, a, b]), product([l22, squared(b)])]

    @property
    def completed(self) -> t.Node:
        gaps = (difference(*map(self.write, x)) for x in zip(self.pair, self.means, strict=True))
        return self._kernel([*self._quadratic(*gaps), self.write(self.residual)])

    def _defining(self, *groups: Sequence[Expr]) -> list[Block]:
        return [Display(t.Clauses(tuple(map(self._definition, names)))) for names in groups]

    def blocks(self, steps: Steps) -> list[Block]:
        """The steps go on from the joint kernel."""
        write, names = self.write, list(map(self.write, self.pair))
        linears = zip(map(write, self.linears), names, strict=True)
        terms = [*self._quadratic(*names), *(t.Neg(product([t.TWO, *x])) for x in linears)]
        collected = self._kernel([*terms, write(self.constant)])
        steps.then("=", collected, text("collect powers of {}", listed(names)))
        completed = Steps(steps.left).then("propto", self.completed, "complete the square")
        return [
            *steps.blocks(),
            Prose(("Here",)),
            *self._defining(self.weights, [*self.linears, self.constant]),
            Prose(("Invert the matrix of the quadratic terms, and solve for the centre:",)),
            *self._defining([self.determinant, *self.inverse], [*self.means, self.residual]),
            *completed.blocks(),
            *self._stated(),
        ]

    def _stated(self) -> list[Block]:
        write, known = self.write, conditions_of(self.subject)
        names = tuple(map(write, self.pair))
        v11, v12, v22 = map(write, self.inverse)
        matrix = t.Group("[]", (t.Group("[]", (v11, v12)), t.Group("[]", (v12, v22))))
        mean = t.Group("()", tuple(map(write, self.means)))
        normal = t.Law("N", (mean, product([write(1 / self.scale), matrix])))
        words = text("This is a Normal density in {}", listed(names))
        shown, rest = [*self.means, *self.inverse], list[t.Node]()
        if self.spread:
            s, own = write(self.spread.variable), _member(self.spread).parameters
            words += text(" times a kernel in {}", s)
            rest = [law_statement(given(s, known), self.spread, write)]
            known, shown = (s, *known), [*shown, *own]
            where = tuple(map(self._definition, own))
        statement = t.relate(t.Given(names, known), "~", normal)
        blocks: list[Block] = [
            Prose((*words, ", so")),
            Display(t.Clauses((statement, *rest)), True, where if rest else ()),
        ]
        values = self.values
        if all(values[name].is_number for name in shown):
            figures = (equation(write(x), compact(values[x], write)) for x in shown)
            blocks.append(Prose(text("For these data, {}.", listed(figures))))
        return blocks

    def _normal(self, x: Symbol, mean: Expr, variance: Expr) -> Law:
        facts = self.facts.plus([Condition(S.Zero, "<", variance)])
        return member_law(x, Match(find("Normal"), (mean, variance)), facts)

    def _ended(self, subject: t.Node, law: Law) -> list[Block]:
        """The subject may give values that the joint posterior has no use for."""
        knowledge = self.setting.evaluator.knowledge(conditions_of(subject))
        held = set().union(*(x.free_symbols for x in _member(law).parameters))
        values = {name: knowledge.values.bind(x) for name, x in self.values.items() if name in held}
        named = self.setting.named[subject] = Named(law, values, self.write, final=True)
        return restated(subject, _member(law), named, knowledge)

    def _over_the_spread(self, subject: t.Node, law: Law) -> list[Block]:
        """The end of the steps to a variable that has this law, given any spread."""
        if not self.spread:
            return self._ended(subject, law)
        write, known = self.write, conditions_of(subject)
        between = given(write(law.variable), (write(self.spread.variable), *known))
        labels = map(density_label, (between, given(write(self.spread.variable), known)))
        average = Average(subject, list(labels), self.spread, write)
        marginal = average.solve(law, self.setting.names)
        blocks = [Display(law_statement(between, law, write)), *average.steps.blocks()]
        if marginal and marginal.only and (member := marginal.only.member):
            words = Prose(text("This is {} distribution, so", kind_of(member)))
            blocks += [words, *self._ended(subject, marginal)]
        return blocks

    def marginal(self, subject: t.Node, x: Symbol) -> list[Block]:
        if self.spread and x == self.spread.variable:
            return [Prose(("From the joint posterior,",)), *self._ended(subject, self.spread)]
        at = self.pair.index(x)
        law = self._normal(x, self.means[at], self.inverse[2 * at] / self.scale)
        words = "A marginal of a joint Normal distribution is Normal, with its own entries:"
        return [Prose((words,)), *self._over_the_spread(subject, law)]

    def predictive(self, subject: t.Node, target: Variable) -> list[Block]:
        """No steps, unless the target is Normal about a linear function of the coefficients."""
        member = target.law.only and target.law.only.member
        if not (member and member.is_plain and is_square(member)):
            return []
        mean, noise = member.parameters
        p, q = (mean.diff(x) for x in self.pair)
        if any(depends(x, self.factors.symbols) for x in (p, q, noise * self.scale)):
            return []
        write, (v11, v12, v22) = self.write, self.inverse
        known = (*map(write, self.scale.free_symbols), *conditions_of(subject))
        y, line = write(target.symbol), write(mean)
        centre = substitute(mean, dict(zip(self.pair, self.means, strict=True)))
        spread = (v11 * p**2 + 2 * v12 * p * q + v22 * q**2) / self.scale
        first = Steps(t.question("E", y, *known))
        first.then("=", t.question("E", line, *known), "total expectation")
        first.then("=", write(centre), "linearity")
        second = Steps(t.question("Var", y, *known))
        second.then("=", summed([write(noise), t.question("Var", line, *known)]), "total variance")
        second.then("=", summed([write(noise), write(spread)]), "the variance of a sum")
        variance, naming = noise + spread, []
        if self.spread:
            pair = centre, noise * self.scale + spread * self.scale
            centre, multiple = (
                self._short((subject, stem), stem, x) for stem, x in zip("mv", pair, strict=True)
            )
            variance = multiple / self.scale
            self.facts = self.facts.plus([Condition(S.Zero, "<", multiple)])
            naming = [
                Prose(text("Write {}. Then", listed(map(self._definition, (centre, multiple)))))
            ]
        return [
            Prose(text("It is {} plus Normal noise, so it is Normal too, with", line)),
            *first.blocks(),
            *second.blocks(),
            *naming,
            *self._over_the_spread(subject, self._normal(target.symbol, centre, variance)),
        ]
