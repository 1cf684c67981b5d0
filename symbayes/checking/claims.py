"""Settles one relation between two sides, by trying each reading at seeded points."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from symbayes.checking import formulas as f
from symbayes.checking.formulas import Over, parts
from symbayes.checking.knowledge import Definition, Knowledge
from symbayes.checking.meaning.choices import Choices, every_reading
from symbayes.checking.meaning.resolution import Resolver, Setting
from symbayes.checking.reading.worksheet import Side
from symbayes.checking.symbols import canonical
from symbayes.checking.values.comparison import CLOSE, Comparison, Sides, compare
from symbayes.checking.values.equations import solve
from symbayes.checking.values.points import Points, Regime, Variants
from symbayes.checking.values.rounding import rounded_numbers
from symbayes.errors import UndecidedError
from symbayes.notation import tree as t
from symbayes.notation.unicode import unicode

MOST_READINGS = 120
WORK_OF_A_READING = 700_000
_ENOUGH = 3


@dataclass(frozen=True)
class Claim:
    """That two sides are equal (`=`), about equal (`approx`) or proportional (`propto`).

    `variables` lists what `∝` may be about. With `offset`, the sides may differ by a constant.
    `context` is the head of the chain, and `conditions` are the bounds written beside it.
    """

    left: Side
    right: Side
    sign: str
    setting: Setting
    variables: Sequence[frozenset[str]] = ()
    context: Sequence[t.Node] = ()
    conditions: Sequence[t.Node] = ()
    is_of_likelihood: bool = False
    on_solutions: bool = False
    in_the_limit: bool = False


class Trial(NamedTuple):
    """One reading of a claim, and what came of it."""

    left: t.Node
    right: t.Node
    resolver: Resolver
    varied: frozenset[str]
    sides: Sides | None = None
    points: Points | None = None
    comparison: Comparison | None = None
    obstacle: str = ""

    @property
    def holds(self) -> bool:
        return self.comparison is not None and not self.comparison.differs.any()

    @property
    def about(self) -> str:
        return ", ".join(unicode(t.Name(name)) for name in sorted(self.varied))

    @property
    def doubt(self) -> str:
        return self.obstacle or next(filter(None, self.resolver.doubts), "")

    @property
    def conventions(self) -> dict[str, str]:
        picked = self.resolver.choices.picked.items()
        return {
            key[1]: option
            for key, option in picked
            if isinstance(key, tuple) and key[0] == "convention"
        }


@dataclass
class Finding:
    """The reading under which a claim holds, if any; else the usual one, which failed."""

    usual: Trial
    holding: Trial | None = None
    failures: list[Trial] = field(default_factory=list)
    is_exhaustive: bool = True


def trials(claim: Claim) -> Iterator[Trial]:
    """The claim under each of its readings."""
    for choices in every_reading():
        left = claim.left.reading(choices.taken.get("left", 0))
        right = claim.right.reading(choices.taken.get("right", 0))
        yield attempt(claim, left, right, choices)
        for key, side in (("left", claim.left), ("right", claim.right)):
            choices.pick(key, side.readings)


def attempt(claim: Claim, left: t.Node, right: t.Node, choices: Choices) -> Trial:
    knowledge = claim.setting.knowledge
    is_affected = knowledge.current is not knowledge and (
        f.asks(left)
        or len(knowledge.unfolded([left, right])) > len(knowledge.current.unfolded([left, right]))
    )
    knowledge = knowledge.current if not is_affected or choices.agrees("current") else knowledge
    left, right, *context = (canonical(x, knowledge) for x in (left, right, *claim.context))
    knowledge = _with_values_in(context[0] if context else left, claim.sign, knowledge)
    variables = choices.pick("variable", claim.variables) if claim.variables else frozenset()
    both = knowledge.reach([left]) & knowledge.reach([right])
    kept = claim.setting.kept | variables | {x for x in both if _is_unknown(x, claim)}
    with_later = replace(knowledge, definitions={**knowledge.definitions, **claim.setting.later})
    rounded = rounded_numbers(left, right, claim.sign, with_later)
    setting = replace(claim.setting, knowledge=knowledge, kept=kept, rounded=rounded)
    resolver = Resolver(setting, (*context, left, right), choices)
    trial = Trial(left, right, resolver, variables)
    try:
        setting.budget.spend(WORK_OF_A_READING)
        return _judged(claim, trial)
    except UndecidedError as error:
        return trial._replace(obstacle=error.message)
    except RecursionError:
        return trial._replace(obstacle="With its definitions put in, it is nested too deep.")


def _with_values_in(head: t.Node, sign: str, knowledge: Knowledge) -> Knowledge:
    """After p(θ | y = 3), y is 3 for the rest of the chain."""
    for node in f.flat(head) if isinstance(head, t.Call) and f.is_question(head) else ():
        match node:
            case t.Relation((t.Name(name), t.Number() as value), ("=",)):
                is_data = not f.looks_unknown(name)
                if is_data or (sign != "propto" and name in knowledge.variables):
                    knowledge = knowledge.defining(name, Definition(value, is_value=is_data))
    return knowledge


def _is_unknown(name: str, claim: Claim) -> bool:
    """A value that was once tried for a parameter does not bind later formulas in it."""
    variables = claim.setting.knowledge.variables
    return name in variables and f.looks_unknown(name)


def plain_side(side: t.Node, trial: Trial, is_proportional: bool) -> t.Node:
    """One side as plain algebra; beside `∝`, without the factors that are free of the variable."""
    resolver = trial.resolver
    if t.Law in map(type, parts(side)):
        side = resolver.density(side, resolver.probability.subject()).guarded
    plain = resolver(side)
    return _kernel(plain, trial.varied) if is_proportional else plain


def _kernel(node: t.Node, varied: frozenset[str]) -> t.Node:
    """The factors that depend on these names; under an integral, on its variable too."""
    kept = []
    for factor, divides in f.factors_of(node):
        if isinstance(factor, Over) and factor.operator in ("int", "sum"):
            body = _kernel(factor.body, varied | f.free_names(factor.variable))
            factor = Over(factor.operator, body, factor.variable, factor.low, factor.high)
        if f.free_names(factor) & varied:
            kept.append((factor, divides))
    return f.from_factors(kept)


def _without_shared(left: t.Node, right: t.Node) -> tuple[t.Node, t.Node]:
    """A density that both sides divide by need not be worked out."""
    ours, theirs = list(f.factors_of(left)), list(f.factors_of(right))
    shared = [x for x in ours if x[1] and f.is_question(x[0]) and ours.count(x) == theirs.count(x)]
    if not shared:
        return left, right
    return f.from_factors(x for x in ours if x not in shared), f.from_factors(
        x for x in theirs if x not in shared
    )


def _judged(claim: Claim, trial: Trial) -> Trial:
    resolver = trial.resolver
    behind = (
        f.free_names(resolver(t.Name(x))) if x in resolver.knowledge.definitions else {x}
        for x in trial.varied
    )
    trial = trial._replace(varied=frozenset().union(*behind))
    measure = {"propto": "ratios", "offset": "differences"}.get(claim.sign, "values")
    written = _without_shared(trial.left, trial.right) if measure != "differences" else trial[:2]
    left, right = (plain_side(x, trial, measure == "ratios") for x in written)
    conditions = [resolver(canonical(x, resolver.knowledge)) for x in claim.conditions]
    if claim.is_of_likelihood and measure == "ratios":
        conditions.append(t.relate(t.Fraction(left, left), ">", t.ZERO))  # where data can occur
    nodes = (*parts(left), *parts(right))
    rounded = sorted({x.text for x in nodes if isinstance(x, t.Number) and x.rounded})
    has_integral = any(
        isinstance(x, Over) and x.operator == "int" for side in (left, right) for x in parts(side)
    )
    tolerance = 1e-3 if claim.in_the_limit else 100 * CLOSE if has_integral else CLOSE
    sides = Sides(left, right, measure, conditions, rounded, tolerance)
    trial = trial._replace(sides=sides)
    for points in _points(claim, trial, nodes):
        comparison = compare(sides, points)
        if 0 < comparison.differs.sum() <= comparison.is_usable.sum() - _ENOUGH and has_integral:
            comparison = compare(sides, points, is_thorough=True)
        is_empty = (comparison.left.factor == 0) & (comparison.right.factor == 0)
        needed = min(_ENOUGH, points.count)
        if comparison.differs.sum() >= 2 or (comparison.is_usable & ~is_empty).sum() >= needed:
            return trial._replace(points=points, comparison=comparison)
        if comparison.is_usable.all():
            trial = trial._replace(points=points, comparison=comparison)
    if trial.comparison is not None:
        return trial
    resolver.choices.found_no_point = True
    return trial._replace(obstacle="I found no point at which both sides are real and finite.")


def _points(claim: Claim, trial: Trial, nodes: Sequence[t.Node]) -> Iterator[Points]:
    resolver, sides = trial.resolver, trial.sides
    assert sides is not None
    depth = max(map(_integrals, (sides.left, sides.right)))
    has_jumps = any(
        isinstance(x, t.Cases) or (isinstance(x, t.Call) and x.name in ("I", "max", "min"))
        for x in nodes
    )
    is_varied = sides.measure != "values" or (
        has_jumps and bool(trial.varied) and depth == 0 and not claim.is_of_likelihood
    )
    count = (24 if has_jumps else 12, 6, 3)[min(depth, 2)]
    regimes = (
        (Regime.LIMIT,)
        if claim.in_the_limit
        else (Regime.USUAL, Regime.MIXED, Regime.SMALL, Regime.LARGE)
    )
    for regime in regimes:
        size = max(2, count // 2) if is_varied else count
        points = Points(resolver, regime, size * (3 if regime is Regime.MIXED and depth < 2 else 1))
        points.symbols |= {x: np.full(points.count, n) for x, n in resolver.fixed_symbols().items()}
        if claim.on_solutions:
            solve(resolver, points)
        yield Variants(points, trial.varied, _claimed_domain(trial)) if is_varied else points


def _claimed_domain(trial: Trial) -> f.Domain | None:
    """A law is also tried over its own support, which may be wider than the true one."""
    if not isinstance(trial.right, t.Law):
        return None
    resolver = trial.resolver
    subject = resolver.probability.subject()
    domain = resolver.density(trial.right, subject).domain
    return resolver.plain_domain(domain, frozenset()) if isinstance(subject, t.Name) else None


def _integrals(node: t.Node) -> int:
    """How deep integrals and long sums are nested."""
    if Over not in map(type, parts(node)):
        return 0
    return isinstance(node, Over) + max(map(_integrals, node.children()))


def by_probability_alone(claim: Claim) -> Trial | None:
    """The reading under which a rule such as p(a, b) = p(a | b) p(b) holds for any model at all."""
    if not (_is_of_densities(claim.left.reading(0)) and _is_of_densities(claim.right.reading(0))):
        return None
    left, right = _without_powers(claim.left.reading(0)), _without_powers(claim.right.reading(0))
    nodes = (*parts(left), *parts(right))
    names = {x.name for x in nodes if isinstance(x, t.Name)}
    if len(names - f.CONSTANT_LETTERS) < 3 and sum(map(f.looks_unknown, names)) < 2:
        return None
    setting = Setting(Knowledge(), is_generic=True, budget=claim.setting.budget)
    declared = claim.setting.knowledge.variables  # the others may be constants
    random = (t.Name(x) for x in sorted(names) if x.removesuffix("_squared") in declared)
    context = [t.Call("p", (x,)) for x in random]
    variables = [x | {f"{name}_squared" for name in x} for x in claim.variables]
    general = replace(claim, setting=setting, variables=variables, context=context, conditions=())
    trial = attempt(general, left, right, Choices({}))
    return trial if trial.holds else None


def _without_powers(node: t.Node) -> t.Node:
    """In a density's brackets, σ² is just the name of a variable."""
    if isinstance(node, t.Power) and isinstance(node.base, t.Name) and node.exponent == t.TWO:
        return t.Name(f"{node.base.name}_squared")
    return node.map(_without_powers)


def _is_of_densities(node: t.Node) -> bool:
    if isinstance(node, t.Call) and node.name in ("p", "P"):
        items = (x for x in parts(node) if isinstance(x, t.Index))
        return t.Relation not in map(type, parts(node)) and all(
            isinstance(x.indices[0], t.Range) for x in items
        )
    if isinstance(node, t.Big):
        return node.operator == "int" and node.high is None and _is_of_densities(node.body)
    return isinstance(node, t.Product | t.Fraction) and all(map(_is_of_densities, node.children()))


def settle(claim: Claim, accepts: Callable[[Trial], bool] | None = None) -> Finding:
    """Try readings until one holds that `accepts` lets pass."""
    attempts = trials(claim)
    finding = None
    for trial in islice(attempts, MOST_READINGS):
        finding = finding or Finding(trial)
        if trial.holds and (accepts is None or accepts(trial)):
            finding.holding = trial
            return finding
        finding.failures += [] if trial.holds else [trial]
        is_hopeless = finding.usual.doubt and len(finding.failures) > MOST_READINGS // 5
        if is_hopeless or claim.setting.budget.left < 0:
            finding.is_exhaustive = False
            return finding
    assert finding is not None
    finding.is_exhaustive = next(attempts, None) is None
    return finding
