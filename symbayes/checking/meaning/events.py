"""Probabilities of named events, such as P(D | +), from those that a document states.

Each stated probability is a linear equation in the chances of the events' combinations. What the
equations leave open varies with one symbol, so a step that holds along it is a general rule.
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import product

import numpy as np

from symbayes.checking import formulas as f
from symbayes.checking.formulas import parts
from symbayes.checking.knowledge import Knowledge
from symbayes.checking.values.scaled import Array
from symbayes.errors import UndecidedError
from symbayes.notation import tree as t
from symbayes.notation.names import GREEK, name_parts
from symbayes.notation.unicode import unicode

MOST_EVENTS = 8
_OPEN = t.Name("chance")


def _event(node: t.Node) -> tuple[str, bool] | None:
    """The name in `A`, `Aᶜ`, `Ā`, `A'`, `T⁻` or "no rain", and whether that event happens."""
    match node:
        case t.Power(base, t.Name("c" | "C")) | t.Call("mean", (base,)):
            found = _event(base)
            return found and (found[0], not found[1])
        case t.Words("+" | "−" as sign):
            return "+", sign == "+"
        case t.Words(text) if text[:1].isalpha():
            first, _, rest = text.lower().partition(" ")
            return (rest, False) if first in ("no", "not") else (text.lower(), True)
        case t.Product(letters) if all(isinstance(x, t.Name) and x.name.isupper() for x in letters):
            return unicode(node), True
        case t.Name(name):
            stem = name_parts(name).stem
            if stem in GREEK or (len(stem) == 1 and stem.islower()):
                return None
            plain = name.replace("_bar", "").replace("_neg", "_pos").removesuffix("'")
            return plain.lower() if len(stem) > 1 else plain, plain == name
    return None


def _names(nodes: Iterable[t.Node]) -> list[str | None]:
    """None for each part that is no event."""
    return [
        name
        for node in nodes
        for name in (
            _names(node.operands) if isinstance(node, t.Logic) else [(_event(node) or [None])[0]]
        )
    ]


def _names_in(question: t.Node) -> set[str]:
    return set(filter(None, _names(f.flat(question))))


def is_of_events(sides: Sequence[t.Node], knowledge: Knowledge) -> bool:
    """Do the sides ask only for the chances of events, which are no symbols of a model?"""
    questions = [x for side in sides for x in parts(side) if f.is_question(x)]
    listed = [_names(f.flat(x)) for x in questions]
    if not questions or any(None in names for names in listed):
        return False
    taken = {*knowledge.model_names, *knowledge.definitions, "data", *["D"] * bool(knowledge.data)}
    taken -= {name for question in knowledge.chances for name in _names_in(question)}
    taken |= f.bare_names(sides)
    halves = [_names(half) for x in questions for half in f.sides_of_bar(x)]
    return (
        all(isinstance(x, t.Call) and x.name in ("p", "P") for x in questions)
        and all(len(set(names)) == len(names) for names in halves)  # `+, +` are two tests
        and all(taken.isdisjoint(names) for names in listed)
    )


class Table:
    """The chances of all combinations of the events that bear on some sides.

    `assumes` says whether it rests on the sides' word that some events exclude each other.
    """

    def __init__(self, sides: Sequence[t.Node], knowledge: Knowledge) -> None:
        names = {x for side in sides for q in parts(side) if f.is_question(q) for x in _names_in(q)}
        for question in [*knowledge.chances] * MOST_EVENTS:
            names |= _names_in(question) if _names_in(question) & names else set()
        if len(names) > MOST_EVENTS:
            raise UndecidedError(f"I follow {MOST_EVENTS} events at most.")
        cells = np.array([*product((True, False), repeat=len(names))])
        self.happens = dict(zip(sorted(names), cells.T, strict=True))
        stated = {x: value for x, value in knowledge.chances.items() if _names_in(x) <= names}
        rows = [np.ones(len(cells))]
        rows += [self._both(x) - value * self._given(x) for x, value in stated.items()]
        known, assumed = _stated_cases(stated), _summed_cases(sides)
        self.assumes = any(cases not in known for cases in assumed)
        for cases in (*known, *assumed):
            rows += list(np.eye(len(cells))[sum(self.happens[x] * 1 for x in cases) != 1])
        equations, totals = np.array(rows), np.eye(len(rows))[:, :1]
        drawn = np.random.default_rng(0).dirichlet(np.ones(len(cells)), 2).T
        self.chances = drawn - np.linalg.pinv(equations, 1e-10) @ (equations @ drawn - totals)
        if np.abs(equations @ self.chances - totals).max() > 1e-9:
            raise UndecidedError("The probabilities that are stated do not fit together.")

    def _holds(self, node: t.Node) -> Array:
        if isinstance(node, t.Logic):
            join = np.logical_and if node.word == "and" else np.logical_or
            return reduce(join, map(self._holds, node.operands))
        name, happens = _event(node) or ("", True)
        return self.happens[name] == happens

    def _all(self, events: tuple[t.Node, ...]) -> Array:
        return reduce(np.multiply, map(self._holds, events), np.ones(2 ** len(self.happens)))

    def _given(self, question: t.Node) -> Array:
        return self._all(f.sides_of_bar(question)[1])

    def _both(self, question: t.Node) -> Array:
        return self._all(f.flat(question))

    def value(self, question: t.Node) -> t.Node:
        """A number, where the stated probabilities settle it."""
        if None in _names(f.flat(question)) or not _names_in(question) <= self.happens.keys():
            raise UndecidedError("It mixes the chances of events with other questions.")
        top, bottom = (x(question) @ self.chances for x in (self._both, self._given))
        if np.abs(bottom).max() < 1e-12:
            raise UndecidedError("It is given an event that cannot happen.")
        first, second = top / bottom
        if abs(first - second) < 1e-11:
            return f.number(float(f"{first:.12g}") if abs(first) > 1e-13 else 0)
        lines = (
            t.Sum((f.number(float(a)), f.times(f.number(float(b - a) / 5), _OPEN)))
            for a, b in (top, bottom)
        )
        return t.Fraction(*lines)


def _stated_cases(stated: dict[t.Node, float]) -> list[set[str]]:
    """Events that others are given, and whose own chances total 1, exclude each other."""
    given = {x for question in stated for x in f.sides_of_bar(question)[1]}
    own = {q: value for q, value in stated.items() if len(f.flat(q)) == 1 and f.flat(q)[0] in given}
    cases = set().union(*map(_names_in, own))
    return [cases] if 1 < len(cases) == len(own) and abs(sum(own.values()) - 1) < 1e-9 else []


def _summed_cases(sides: Sequence[t.Node]) -> list[set[str]]:
    """The A and B of P(E | A) P(A) + P(E | B) P(B)."""
    found = []
    for node in (x for side in sides for x in parts(side) if isinstance(x, t.Sum)):
        asked = [[x for x, _ in f.factors_of(term) if f.is_question(x)] for term in node.terms]
        given = [{f.sides_of_bar(x)[1] for x in term} & {*map(f.flat, term)} for term in asked]
        cases = {name for term in given for events in term for name in _names(events) if name}
        found += [cases] * (all(given) and len(cases) == len(given))
    return found
