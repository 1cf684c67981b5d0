"""Says what a claim is that holds under no reading: wrong, an equation, or beyond deciding."""

from typing import NamedTuple

import numpy as np

from symbayes.checking import formulas as f
from symbayes.checking.claims import Claim, Finding, Trial
from symbayes.checking.formulas import Over, parts
from symbayes.checking.values.comparison import compare
from symbayes.checking.values.rounding import as_figure
from symbayes.notation import tree as t
from symbayes.notation.names import GREEK, name_parts
from symbayes.notation.unicode import unicode

_COMMON_NUMBERS = {"0", "1", "2"}
_PRIOR_LETTERS = {"a", "b", "alpha", "beta"}


class Mismatch(NamedTuple):
    """The symbols that only the `new` side has, and those that it has `lost`."""

    new: frozenset[str]
    lost: frozenset[str]


def mismatch(trial: Trial) -> Mismatch:
    if trial.sides is None:
        return Mismatch(frozenset(), frozenset())
    resolver = trial.resolver
    before, after = f.free_names(trial.sides.left), f.free_names(trial.sides.right)
    known = resolver.knowledge.reach([*resolver.symbols.sides[:-1]])
    known |= resolver.knowledge.equation_names
    if any(map(f.asks, resolver.symbols.sides)):
        for variable in resolver.probability.network.connected(known):
            known |= {variable.name, *resolver.knowledge.reach([variable.statement])}
            known |= (
                t.names_in(resolver.symbols.size(variable.name))
                if variable.name in resolver.symbols.samples
                else set()
            )
    stems = {name_parts(name).stem for name in before}
    is_index = resolver.symbols.indices
    lost = before - after - is_index - with_data(trial)
    return Mismatch(after - before - known - stems - is_index - with_data(trial), lost)


def with_data(trial: Trial) -> set[str]:
    return {name[:-2] for name in trial.resolver.used if name.endswith("[]")}


def _about(side: t.Node, of_events: bool) -> frozenset[str]:
    """The data whose density a side takes or, with `of_events`, the chance of some bound on."""
    calls = (x for x in parts(side) if isinstance(x, t.Call) and x.name in ("p", "P"))
    targets = (x for call in calls for x in f.sides_of_bar(call)[0])
    chosen = (x for x in targets if (isinstance(x, t.Relation) and x.signs != ("=",)) == of_events)
    return frozenset(name for x in chosen for name in t.names_in(x) if not f.looks_unknown(name))


def _listed(names: frozenset[str]) -> str:
    *others, last = (unicode(t.Name(name)) for name in sorted(names))
    return f"{', '.join(others)} and {last}" if others else last


def _numerals(*nodes: t.Node) -> set[str]:
    numbers = (x for node in nodes for x in parts(node) if isinstance(x, t.Number))
    return {number.text for number in numbers} - _COMMON_NUMBERS


def varies(values: np.ndarray, is_usable: np.ndarray) -> bool:
    usable = values[is_usable]
    return len(usable) > 1 and not np.allclose(usable, usable[0], rtol=1e-6, atol=1e-9)


def is_equation(claim: Claim, trial: Trial) -> bool:
    """Is one side a number, while the other depends on symbols that it could determine?"""
    if claim.sign == "propto" or trial.sides is None or trial.comparison is None:
        return False
    sides, values = trial.sides[:2], (trial.comparison.left, trial.comparison.right)
    for fixed, (other, value) in zip(sides, [*zip(sides, values, strict=True)][::-1], strict=True):
        if not f.free_names(fixed) and varies(value.plain, trial.comparison.is_usable):
            has_constant = any(isinstance(x, t.Name) for x, _ in f.factors_of(_integrand(other)))
            return not _is_whole_integral(other) or has_constant or f.asks(trial.left)
    return False


def _is_whole_integral(node: t.Node) -> bool:
    integrals = [x for x in parts(node) if isinstance(x, Over)]
    return bool(integrals) and not any(
        f.free_names(x.low) | f.free_names(x.high) for x in integrals
    )


def _integrand(node: t.Node) -> t.Node:
    if not isinstance(node, Over):
        return node
    return f.from_factors(x for x in f.factors_of(node.body) if x[0] != node.variable)


def obstacle(claim: Claim, finding: Finding) -> str:
    """Why the failure of a claim does not show it to be wrong; empty if it does."""
    trial = finding.usual
    if trial.doubt:
        return trial.doubt
    assert trial.sides is not None and trial.points is not None and trial.comparison is not None
    if not finding.is_exhaustive:
        return "It has too many readings to try them all."
    if why := _unstated_symbols(trial) or _unstated_values(claim, trial) or _other_model(trial):
        return why
    if censored := _about(trial.left, of_events=False) & _about(trial.right, of_events=True):
        return f"It may mean that {_listed(censored)} is censored, which the model does not say."
    if split := _split_samples(trial):
        return f"It takes parts of {_listed(split)}, and I work only with the whole sample."
    is_density = isinstance(trial.left, t.Product) or claim.sign == "propto"
    if is_density and f.asks(trial.left) and not np.any(trial.comparison.left.factor):
        return "As I read the model, its density is 0 everywhere."
    if not compare(trial.sides, trial.points, is_thorough=True).differs.any():
        return "Its terms cancel too nearly to tell."
    return _approximation(trial) if claim.sign == "approx" else ""


def _split_samples(trial: Trial) -> frozenset[str]:
    """The samples that stand with two ranges, as y_{1:n} and y_{1:n-1} do."""
    items = (x for x in parts(t.Clauses(trial[:2])) if isinstance(x, t.Index))
    bases = [x.base for x in set(items) if isinstance(x.indices[0], t.Range)]
    return frozenset(x.name for x in bases if isinstance(x, t.Name) and bases.count(x) > 1)


def _unstated_symbols(trial: Trial) -> str:
    assert trial.sides is not None
    new, lost = mismatch(trial)
    before, after = f.free_names(trial.sides.left), f.free_names(trial.sides.right)
    stems = {name: name_parts(name).stem for name in before}
    new |= {name for name in lost if len(stems[name]) > 2 and stems[name] not in GREEK}
    if new:
        return f"It brings in {_listed(new)}, which the text does not define by a formula."
    if unused := trial.resolver.knowledge.unused & (before | after | t.names_in(trial.left)):
        return f"It may rest on a statement about {_listed(unused)} that I cannot use."
    if loose := (after - before) & trial.resolver.symbols.indices - trial.resolver.symbols.counts:
        return f"It leaves the index {_listed(loose)} open."
    bound = {x.variable for x in parts(trial.right) if isinstance(x, t.Big)}
    if f.asks(trial.left) and (loose := frozenset(x for x in before - after if t.Name(x) in bound)):
        return f"It leaves the index {_listed(loose)} open on one side, and may mean all items."
    gained = after - before - {*stems.values()} - trial.resolver.symbols.counts
    if {"n", "N"} <= before | after | t.names_in(trial.right) and lost & {"n", "N"}:
        return "No formula links n to N."
    if gained and lost and not (f.asks(trial.left) or trial.resolver.knowledge.equations):
        return f"No formula links {_listed(gained)} to {_listed(lost)}."
    return ""


def _other_model(trial: Trial) -> str:
    """Values for names that an earlier section's model lacks point to a new model."""
    resolver = trial.resolver
    if not f.asks(trial.left):
        return ""
    variables = resolver.probability.network.connected(t.names_in(trial.left))
    known = resolver.knowledge.reach([trial.left, *(x.statement for x in variables)]) | {"n"}
    valued = {name for name, x in resolver.used.items() if x.is_value}
    foreign = frozenset(valued & t.names_in(trial.right) - known)
    if foreign and not all(x.is_recent or x.is_fixed for x in variables):
        return f"The model of an earlier section has no {_listed(foreign)}."
    stated = {x for variable in variables for x in parts(variable.statement)}
    stray = frozenset(x for x in foreign & _PRIOR_LETTERS if resolver.used[x].formula not in stated)
    if stray and not any(x.is_fixed for x in variables):
        return f"The value of {_listed(stray)} may belong to another prior."
    return ""


def _unstated_values(claim: Claim, trial: Trial) -> str:
    """Numbers that take the place of symbols may come from words, a table or code."""
    assert trial.sides is not None and trial.comparison is not None
    lost, numerals = mismatch(trial).lost, _numerals(trial.right)
    lost = frozenset(name for name in lost if not _has_enough_statistics(name, trial))
    is_constant = not f.free_names(trial.sides.right) and claim.sign != "propto"
    has_numbers = bool(numerals - _numerals(trial.left, trial.sides.left))
    has_numbers |= bool(numerals - _numerals(trial.left) and lost & trial.resolver.symbols.counts)
    is_open = has_numbers or f.asks(trial.left) or not _is_whole_integral(trial.sides.left)
    is_usable = trial.comparison.is_usable
    depends = varies(trial.comparison.left.log, is_usable) or (is_constant and not is_usable.all())
    if lost and (has_numbers or is_constant) and depends and is_open:
        return f"No formula gives {_listed(lost)} a value."
    earlier = [x.formula for x in trial.resolver.used.values() if x.is_value and not x.is_recent]
    if earlier and not _numerals(*earlier) & numerals and (is_constant or numerals):
        return "It does not fit the values of an earlier section, which may no longer hold."
    return ""


def _has_enough_statistics(sample: str, trial: Trial) -> bool:
    """Does any other sample with the stated statistics give the same left side?"""
    assert trial.sides is not None and trial.points is not None and trial.comparison is not None
    if sample not in trial.points.samples or not trial.resolver.data(sample).statistics:
        return False
    other = trial.points.with_other(sample).evaluator(trial.sides.left)
    change, reference = other.log - trial.comparison.left.log, trial.comparison.reference
    change = change if reference is None else change - change[reference]
    return bool(np.all(np.abs(change[trial.comparison.differs]) < 1e-6))


def _approximation(trial: Trial) -> str:
    assert trial.sides is not None and trial.comparison is not None
    if varies(trial.comparison.left.log, trial.comparison.is_usable) or f.free_names(
        trial.sides.right
    ) - with_data(trial):
        return (
            "It does not hold in the limit of a large sample, and I cannot tell how close is meant."
        )
    ratio = float(np.ravel(trial.comparison.left.plain / trial.comparison.right.plain)[0])
    is_arithmetic = as_figure(trial.right) is not None and not f.asks(trial.left)
    if is_arithmetic or not 0.8 < ratio < 1.25:
        return ""
    return f"The sides differ by {abs(ratio - 1):.2%}, and I cannot tell how close is meant."
