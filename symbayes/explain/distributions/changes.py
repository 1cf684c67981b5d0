"""The law of a function of one variable, or of two that are independent."""

from itertools import permutations

from sympy import Expr, Piecewise, S, Symbol

from symbayes.algebra.calculus import derivative
from symbayes.algebra.facts import Facts
from symbayes.algebra.rational import size
from symbayes.algebra.solving import invert, slope_sign, solutions
from symbayes.algebra.tidy import simplified
from symbayes.explain.chains import Steps
from symbayes.explain.densities import formula_of, kernel_of, over_law, part_density
from symbayes.explain.distributions.conclusions import LONGEST_STATEMENT, boxed_if_short
from symbayes.explain.explainer import Task
from symbayes.explain.laws import about, density_label, is_named, with_support
from symbayes.laws.part import Part
from symbayes.notation import tree as t
from symbayes.notation.composing import call, extent, product, summed
from symbayes.notation.derivation import STANDARD, Block, Display, Prose, text
from symbayes.notation.numerals import is_rounded
from symbayes.notation.substitution import replaced
from symbayes.special import Indicator, substitute


def change_blocks(task: Task) -> list[Block]:
    return _Change(task).blocks()


def convolution_blocks(task: Task) -> list[Block]:
    """The density of a function that is linear in one of two, as an average over the other."""
    function, facts = task.knowledge.values.bind(task.quantities[0]), task.knowledge.facts
    z, laws = task.setting.names.plain("point", "z"), list(map(task.derived, task.variables))
    if any(part.support.discrete for law in laws for part in law.parts):
        return []
    pairs = ((a, b, _linear_inverse(function, a.variable, z)) for a, b in permutations(laws))
    solved = [(a, b, inverse) for a, b, inverse in pairs if inverse is not None]
    if not solved:
        return []
    first, other, inverse = min(solved, key=lambda found: size(found[2]))
    write, conditions = task.write.but(focus=z), task.asked.conditions
    x, there, slope = write(first.variable), write(inverse), write(_size(inverse.diff(z), facts))
    labels = (
        t.question("p", y, *conditions) for y in (t.relate(x, "=", there), write(other.variable))
    )
    steps = Steps(t.question("p", write(z), *conditions))
    steps.then("=", over_law(product([slope, *labels]), other, write), "change of variable")
    parts = [law.only for law in (first, other) if law.only and law.only.member]
    if len(parts) == 2 and all(end.is_infinite for end in first.hull.ends):
        densities = [replaced(part_density(part, write), x, there) for part in parts]
        body = product([slope, *densities], dotted=True)
        if extent(body) <= LONGEST_STATEMENT and not is_rounded(body):
            steps.then("=", over_law(body, other, write), "the two densities", STANDARD)
    if len(steps.steps) > 1 and task.value.is_closed and (part := task.value.only):
        density = replaced(part_density(part, write), write(part.variable), write(z))
        steps.then("=", density, "integrate")
    words = "Let {}, so that {}. The two variables are independent, so averaging over {} gives"
    equations = t.relate(write(z), "=", task.target), t.relate(x, "=", there)
    return [Prose(text(words, *equations, write(other.variable))), *steps.blocks()]


def _linear_inverse(function: Expr, x: Symbol, value: Expr) -> Expr | None:
    """The x at which a function has the value; None unless it is linear in x."""
    slope = function.diff(x)
    if slope == 0 or x in slope.free_symbols or function.has(Piecewise, Indicator):
        return None
    return (value - substitute(function, {x: S.Zero})) / slope


class _Change:
    """From the `old` law of x to the `law` of the new variable, which is `formula` in x."""

    def __init__(self, task: Task) -> None:
        (variable,) = task.variables
        self.old, self.law, self.write = task.derived(variable), task.value, task.write
        if not self.law.only and (named := task.short()):
            self.old = named.law
        self.x, self.new = self.old.variable, self.law.variable
        self.formula = task.knowledge.values.bind(task.quantities[0])
        self.subject = task.subject(variable)
        self.target = about(self.subject, self.write(self.new))
        formula = self.write.but(focus=self.x)(self.formula)
        self.definition = t.relate(self.write(self.new), "=", formula)
        self.steps = Steps(density_label(self.target))

    def blocks(self) -> list[Block]:
        before, after = self.old.only, self.law.only
        if before and after and not before.support.discrete:
            facts = before.kernel.facts
            way = slope_sign(self.formula, self.x, facts)
            if way and (inverse := invert(self.formula, self.x, self.new, facts)) is not None:
                return self._monotone(before, after, simplified(inverse, after.kernel.facts), way)
            if (inverse := _linear_inverse(self.formula, self.x, self.new)) is not None:
                return self._monotone(before, after, inverse, way)
        return self._by_branches()

    def _monotone(self, before: Part, after: Part, inverse: Expr, way: int) -> list[Block]:
        write, x = self.write, self.write(self.x)
        slope = simplified(derivative(inverse, self.new), after.kernel.facts)
        rate = t.Derivative(x, write(self.new))
        solved, sloped = t.relate(x, "=", write(inverse)), t.relate(rate, "=", write(slope))
        rule = product([density_label(self.subject), call("abs", rate)])
        self.steps.then("=", rule, "change of variable")
        self._substitute(before, after, inverse, way * slope if way else abs(slope))
        if self.definition.operands[0] == self.definition.operands[1]:
            words = Prose(text("The slope is {}.", sloped))
        else:
            words = Prose(text("If {}, then {} and {}.", self.definition, solved, sloped))
        return [words, *self.steps.blocks(), *self._stated()]

    def _substitute(self, before: Part, after: Part, inverse: Expr, stretch: Expr) -> None:
        write = self.write
        if self.old.is_proper and self.old.is_closed:
            relation, density = "=", part_density(before, write)
            result = formula_of(after.normal.formula, after.normal.facts, write.but(focus=self.new))
        else:
            relation, density = "propto", kernel_of(before.kernel.formula, self.x, write)
            result = kernel_of(after.kernel.formula, self.new, write)
        if extent(density) <= LONGEST_STATEMENT // 2:
            reason = text("put in {}", write(self.x))
            self.steps.then(relation, self._term(density, inverse, stretch), reason, STANDARD)
            self.steps.then(relation, result, "simplify")

    def _term(self, density: t.Node, inverse: Expr, stretch: Expr) -> t.Node:
        there = replaced(density, self.write(self.x), self.write(inverse))
        return product([there, self.write(stretch)], dotted=True)

    def _stated(self) -> list[Block]:
        """By its name if it has one of its own, and else by the formula that the steps reached."""
        steps = self.steps
        if is_named(self.law) or len(steps.steps) < 2:
            return boxed_if_short(self.target, self.law, self.write)
        line = t.relate(steps.left, steps.steps[-1].relation, steps.last)
        return [Display(with_support(line, self.new, self.law.hull, self.write), boxed=True)]

    def _by_branches(self) -> list[Block]:
        """Where several values of x give one of the function, their densities add up."""
        words = "Let {}. Each of its values collects the probability of all the {} that give it."
        lead, part = Prose(text(words, self.definition, self.write(self.x))), self.old.only
        if part and part.member and all(end.is_infinite for end in part.support.ends):
            facts = self.old.facts.plus(self.law.hull.interior(self.new))
            branches = solutions(self.formula, self.x, self.new, facts) or []
            density = part_density(part, self.write)
            terms = [
                self._term(density, x, _size(derivative(x, self.new), facts)) for x in branches
            ]
            if len(terms) == 2:
                self.steps.then("=", summed(terms), "both branches")
        if self.steps.steps and not is_named(self.law):
            return [lead, *self.steps.blocks()]
        return [lead, *self.steps.blocks(), *boxed_if_short(self.target, self.law, self.write)]


def _size(slope: Expr, facts: Facts) -> Expr:
    slope = simplified(slope, facts)
    sign = facts.sign(slope)
    return slope if sign > 0 else -slope if sign < 0 else abs(slope)
