"""Finds the slip in a wrong step, by trying the usual ones in reverse until the step holds."""

from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from symbayes.checking import formulas as f
from symbayes.checking.claims import Trial, plain_side
from symbayes.checking.feedback.edits import Site, inverted, negated, plus, scaled_by, sites
from symbayes.checking.formulas import Over, parts
from symbayes.checking.laws import family_of
from symbayes.checking.values.comparison import compare
from symbayes.errors import UndecidedError
from symbayes.notation import tree as t
from symbayes.notation.unicode import unicode

MOST_REPAIRS = 400


class Slip(NamedTuple):
    """`explanation` points at the faulty part without giving the `correction` away."""

    name: str
    explanation: str
    correction: t.Node | None = None


Repair = tuple[str, str, Site, t.Node]
"""A slip's name, its explanation with `{}` for the faulty part, the part, and its repair."""


class _Repairs:
    def __init__(self, trial: Trial) -> None:
        self.trial, self.sites = trial, list(islice(sites(trial.right), 150))
        resolver = trial.resolver
        laws: list[t.Node] = [
            x.law for x in resolver.knowledge.variables.values() if isinstance(x.law, t.Law)
        ]
        laws += [x for x in parts(trial.right) if isinstance(x, t.Law | t.Call)]
        self.families = {family.name for law in laws if (family := family_of(law))}
        assert trial.sides is not None
        self.sizes = {resolver.symbols.size(name) for name in resolver.symbols.samples} or {
            t.Name("n")
        }
        self.sizes &= {x for node in (trial.left, trial.sides.left) for x in parts(node)} | (
            {*self.sizes} if f.asks(trial.left) else set()
        )
        names = (
            f.free_names(trial.sides.left) | f.free_names(trial.left) | f.free_names(trial.right)
        )
        self.names = [
            t.Name(x) for x in sorted(names - resolver.symbols.samples - {"i", "e", "pi"})
        ][:8]

    def of(self, *roles: str) -> Iterator[Site]:
        return (site for role in roles for site in self.sites if site.role == role)

    def __iter__(self) -> Iterator[Repair]:
        yield from self._conventions()
        yield from self._off_by_one()
        yield from self._lost_size()
        for site in self.of("term", "exponent", "whole"):
            yield "sign", "A sign is wrong in {}.", site, negated(site.node)
        yield from self._upside_down()
        yield from self._factors()
        yield from self._numbers()
        yield from self._symbols()

    def _conventions(self) -> Iterator[Repair]:
        is_normal = bool(self.families & {"Normal", "LogNormal"})
        spread = "variance, sd or precision", "{} mixes up a variance, an sd and a precision."
        for site in self.sites:
            node = site.node
            is_last = site.role == "parameter" and site.owner.children()[-1] is node
            family = family_of(site.owner) if is_last else None
            if is_last and is_normal and not (family and "Gamma" in family.name):
                root = (
                    node.arguments[0] if isinstance(node, t.Call) and node.name == "sqrt" else None
                )
                for other in (
                    inverted(node),
                    root or t.Power(node, t.TWO),
                    t.Call("sqrt", (node,)),
                ):
                    yield *spread, site, other
            elif (power := f.as_power(node)) and power[0].split("_")[0] in ("sigma", "tau", "s"):
                for k in (1, 2, -2) if not f.as_power(site.owner) or site.owner is node else ():
                    other = t.Name(power[0]) if k == 1 else t.Power(t.Name(power[0]), t.TWO)
                    yield *spread, site, inverted(other) if k < 0 else other
            elif is_last or (isinstance(node, t.Name) and self._may_be_rate(node)):
                is_divisor = isinstance(site.owner, t.Fraction) and site.owner.denominator is node
                where = (
                    next((x for x in self.sites if x.node is site.owner), site)
                    if is_divisor
                    else site
                )
                other = scaled_by(node, site.owner.children()[0]) if is_divisor else inverted(node)
                yield "rate for scale", "{} mixes up a rate and a scale.", where, other

    def _may_be_rate(self, name: t.Name) -> bool:
        return name.name.split("_")[0] in ("b", "beta", "r") and "Beta" not in self.families

    def _off_by_one(self) -> Iterator[Repair]:
        for site in self.of("exponent", "parameter", "argument", "factor"):
            is_exponent = site.role == "exponent"
            name = "exponent off by one" if is_exponent else "off by one"
            words = "The exponent {} is off by one." if is_exponent else "{} is off by one."
            if site.role != "factor" or isinstance(site.node, t.Sum | t.Name):
                for one in (t.ONE, t.Neg(t.ONE)):
                    yield name, words, site, plus(site.node, one)

    def _lost_size(self) -> Iterator[Repair]:
        for size in self.sizes:
            lost = "lost n", f"The sample size {unicode(size)} is missing from {{}}."
            extra = "factor missing or extra", f"{{}} has a factor {unicode(size)} too many."
            for site in self.of("term", "exponent", "parameter", "factor", "whole"):
                shown = site._replace(owner=site.owner if site.node == t.ONE else site.node)
                yield *lost, shown, scaled_by(size, site.node)
                is_extra = (size, False) in f.factors_of(site.node)
                divided = scaled_by(size, site.node, divides=True)
                if site.node != size:
                    yield *(extra if is_extra else lost), shown, divided
                if site.role in ("exponent", "parameter"):
                    yield *lost, site, plus(site.node, size)
                elif site.role == "factor":
                    yield *lost, site, t.Power(site.node, size)

    def _upside_down(self) -> Iterator[Repair]:
        for site in self.of("factor", "whole", "term"):
            is_normaliser = any(
                isinstance(x, t.Call) and x.name in ("Gamma", "B", "sqrt") for x in parts(site.node)
            )
            name = "normaliser upside down" if is_normaliser else "fraction upside down"
            if isinstance(site.node, t.Fraction) or is_normaliser:
                yield name, "{} is upside down.", site, inverted(site.node)

    def _factors(self) -> Iterator[Repair]:
        whole, left = self.sites[0], self.trial.left
        own = list(f.factors_of(self.trial.right))
        assert self.trial.sides is not None
        is_ratio = self.trial.sides.measure == "ratios"
        for factor, divides in () if isinstance(whole.node, t.Law) else f.factors_of(left):
            if (factor, divides) not in own and not f.asks(factor):
                varied = ", ".join(unicode(t.Name(name)) for name in sorted(self.trial.varied))
                why = f", but it depends on {varied}" if is_ratio else ""
                shown = (
                    unicode(f.from_factors([(factor, divides)]))
                    .replace("{", "{{")
                    .replace("}", "}}")
                )
                name = (
                    "lost indicator"
                    if isinstance(factor, t.Call) and factor.name == "I"
                    else "dropped factor"
                )
                yield (
                    name,
                    f"The factor {shown} was dropped{why}.",
                    whole,
                    f.from_factors([*own, (factor, divides)]),
                )
        for site in self.of("term", "exponent", "parameter", "whole"):
            for divides in (False, True):
                yield (
                    "factor of two",
                    "{} is off by a factor of 2.",
                    site,
                    scaled_by(t.TWO, site.node, divides),
                )

    def _numbers(self) -> Iterator[Repair]:
        """For each number, the value that would make the step hold, by the secant method."""
        for site in islice(
            (x for x in self.sites if isinstance(x.node, t.Number) and x.role != "whole"), 12
        ):
            tried = [float(site.node.text), float(site.node.text) * 0.9 + 0.05]  # type: ignore[attr-defined]
            gaps = [_gap(self.trial, site.put(f.number(x))) for x in tried]
            while len(tried) < 8 and abs(gaps[-1] - gaps[-2]) > 1e-12 and abs(gaps[-1]) > 1e-10:
                tried.append(tried[-1] - gaps[-1] * (tried[-1] - tried[-2]) / (gaps[-1] - gaps[-2]))
                gaps.append(
                    _gap(self.trial, site.put(f.number(tried[-1])))
                    if np.isfinite(tried[-1])
                    else 0.0
                )
            if 0 <= tried[-1] < 1e15:
                yield (
                    "wrong number",
                    "A number is wrong in {}.",
                    site._replace(role="term"),
                    f.number(float(f"{tried[-1]:.6g}")),
                )

    def _symbols(self) -> Iterator[Repair]:
        for site in self.sites:
            if isinstance(site.node, t.Law) and len(site.node.arguments) == 2:
                swapped = t.Law(site.node.name, site.node.arguments[::-1])
                yield "swapped parameters", "The parameters of {} are swapped.", site, swapped
        for site in self.of("exponent", "parameter", "argument"):
            for name in self.names:
                for term in (name, t.Neg(name)):
                    yield (
                        "term missing or extra",
                        "{} has a term too few or too many.",
                        site,
                        plus(site.node, term),
                    )
        for site in self.sites:
            for name in self.names if isinstance(site.node, t.Name) else ():
                yield "wrong symbol", "{} stands where another symbol should.", site, name
        for site in self.of("term", "parameter", "exponent"):
            for name, divides in product(self.names, (True, False)):
                other = scaled_by(name, site.node, divides)
                yield "factor missing or extra", "{} has a factor too few or too many.", site, other


def find_slip(trial: Trial) -> Slip:
    sides, points, comparison = trial.sides, trial.points, trial.comparison
    assert sides is not None and points is not None and comparison is not None
    is_outside = comparison.left.factor == 0
    lacks_indicator = np.all(is_outside[comparison.differs]) and not np.all(is_outside)
    is_slow = Over in map(type, parts(sides.right))
    for name, words, site, repair in islice(
        _Repairs(trial), MOST_REPAIRS // (10 if is_slow else 1)
    ):
        if repair != site.node and holds_with(trial, correction := site.put(repair)):
            part = (
                site.owner
                if f.literal(site.node) is not None and site.role in ("term", "factor")
                else site.node
            )
            return Slip(name, words.format(unicode(part)), correction)
    if lacks_indicator and f.free_names(sides.right) and f.free_names(sides.left):
        words = "An indicator is lost: the left side is 0 at points where the right side is not."
        return Slip("lost indicator", words)
    return Slip("", _difference(trial))


def _gap(trial: Trial, right: t.Node) -> float:
    """How far from holding the step is with this right side, at one point where it fails."""
    assert trial.sides is not None and trial.points is not None and trial.comparison is not None
    trial.resolver.restart()
    try:
        plain = plain_side(right, trial, trial.sides.measure == "ratios")
        logs = trial.comparison.left.log - trial.points.evaluator(plain).log
    except UndecidedError:
        return np.nan
    at, reference = trial.comparison.differs.argmax(), trial.comparison.reference
    return float(logs[at] - (0 if reference is None else logs[reference[at]]))


def holds_with(trial: Trial, right: t.Node) -> bool:
    assert trial.sides is not None and trial.points is not None and trial.comparison is not None
    trial.resolver.restart()
    try:
        sides = trial.sides._replace(
            right=plain_side(right, trial, trial.sides.measure == "ratios")
        )
        comparison = compare(sides, trial.points)
    except UndecidedError:
        return False
    return (
        not comparison.differs.any()
        and 2 * comparison.is_usable.sum() > trial.comparison.is_usable.sum()
    )


def _difference(trial: Trial) -> str:
    """The factors or terms that the two sides do not share."""
    left, right = trial.left, trial.right
    if f.asks(left):
        return f"This is not what the model gives for {unicode(left)}."
    while True:
        kind, ours, theirs = _pieces(left, right)
        only_ours = [x for x in ours if x not in theirs]
        only_theirs = [x for x in theirs if x not in ours]
        if (
            len(only_ours) != 1
            or len(only_theirs) != 1
            or (only_ours, only_theirs) == ([left], [right])
        ):
            break
        left, right = only_ours[0], only_theirs[0]
    if (left, right) == trial[:2] and (only_ours, only_theirs) == (ours, theirs):
        is_ratio = trial.sides is not None and trial.sides.measure == "ratios"
        return f"The sides are not {f'proportional in {trial.about}' if is_ratio else 'equal'}."
    before, after = (unicode(_joined(kind, x)) if x else "" for x in (only_ours, only_theirs))
    if before and after:
        return f"{before} has become {after}, which is not the same."
    if before or after:
        return f"The {kind} {before or after} {'was dropped' if before else 'came from nowhere'}."
    return "The sides differ."


def _pieces(left: t.Node, right: t.Node) -> tuple[str, list[t.Node], list[t.Node]]:
    """The two sides cut in the same way: into terms, into parts of one shape, or into factors."""
    if isinstance(left, t.Sum) or isinstance(right, t.Sum):
        ours, theirs = (list(x.terms if isinstance(x, t.Sum) else (x,)) for x in (left, right))
        return "term", ours, theirs
    is_alike = left.map(lambda _: t.ONE) == right.map(lambda _: t.ONE)
    if is_alike and not isinstance(left, t.Product | t.Fraction):
        pairs = [(a, b) for a, b in zip(left.children(), right.children(), strict=True) if a != b]
        return "part", *(([pairs[0][0]], [pairs[0][1]]) if len(pairs) == 1 else ([left], [right]))
    ours, theirs = (
        [f.from_factors([x]) for x in f.factors_of(side) if x[0] != t.ONE] for side in (left, right)
    )
    return "factor", ours, theirs


def _joined(kind: str, pieces: list[t.Node]) -> t.Node:
    if kind == "factor":
        return f.from_factors(pair for piece in pieces for pair in f.factors_of(piece))
    return (
        pieces[0] if len(pieces) == 1 else (t.Sum if kind == "term" else t.Clauses)(tuple(pieces))
    )
