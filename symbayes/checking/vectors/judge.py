"""Walks through a document in which vectors are declared, and rules on the steps that it can."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, product

import numpy as np

from symbayes.checking import formulas as f
from symbayes.checking.chain import Chain, Opinion, Ruling, carried_from
from symbayes.checking.feedback.slips import Slip
from symbayes.checking.reading import prose
from symbayes.checking.reading.worksheet import CLAIMS, LOOK_AHEAD, Line, Link, Side
from symbayes.checking.report import VERDICTS, Verdict
from symbayes.checking.vectors.algebra import MOST_WORK, Definition, constant
from symbayes.checking.vectors.claims import Claim, counterexample
from symbayes.checking.vectors.densities import Family
from symbayes.checking.vectors.figures import has_decimals, puts_in_values
from symbayes.checking.vectors.probability import Beliefs, Names, Probability
from symbayes.checking.vectors.setting import Setting, family_of, named
from symbayes.checking.vectors.stating import (
    beta_parameters,
    declare_kernel,
    definition_in,
    has_transposes,
    names_other_prior,
    note_sizes,
    whole_of,
)
from symbayes.errors import UndecidedError
from symbayes.notation import tree as t
from symbayes.notation.unicode import unicode

MOST_READINGS = 16
_UNEQUAL, _OTHER_LAW = "The sides are not equal.", "This is not the law that the model gives."
_NO_PRIOR = "A symbol in it may have a prior that no formula states."
_DECLARES = Ruling("given", "It states the model.")


def opinions(lines: Sequence[Line], model: Setting | None) -> dict[tuple[str, int], Opinion]:
    """By the place of each sign. Each exercise has its own declarations, or else the model."""
    starts = [0, *(at for at, line in enumerate(lines) if at and prose.starts_exercise(line))]
    found: dict[tuple[str, int], Opinion] = {}
    with np.errstate(all="ignore"):
        for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
            found |= _Judge(lines[start:end], model).opinions()
    return found


class _Judge:
    def __init__(self, lines: Sequence[Line], model: Setting | None) -> None:
        self.lines, self.is_fixed = lines, model is not None
        self.setting = model.copy() if model else Setting()
        self.defined: dict[str, Definition] = {}
        self.definitions = self.defined
        self.times_defined = Counter(found[0] for x in lines if (found := definition_in(x)))
        self.inverted = frozenset[Family]()
        self.held: list[Claim] = []
        self.beliefs: dict[tuple[Names, Names], t.Node] = {}
        self.first_error: int | None = None
        self.used, self.work = set[str](), 0
        self.has_transposes = has_transposes(lines)

    def opinions(self) -> Iterator[tuple[tuple[str, int], Opinion]]:
        chain = None
        for at, line in enumerate(self.lines):
            if not self.is_fixed and names_other_prior(line, self.setting):
                self.setting.doubt = "The text speaks of a prior that no formula states."
            if line.condition is not None or not line.links:
                continue
            own = Chain.starting(line.first or Side.of(t.Words("…")))
            if line.first is None and chain:
                own = chain
            chain = chain if line.is_aside else own
            if self.setting.has_vectors:
                note_sizes(self.setting, self.lines)
                self._gather_definitions(at)
            for link in line.links:
                if link.sign not in CLAIMS:
                    chain = own = Chain.starting(link.side)
                    continue
                number = link.line_number
                self.work = 0
                try:
                    ruling = self._ruling(own, link, line)
                except UndecidedError as error:
                    ruling = Ruling("undecided", error.message)
                right = ruling.right or link.side.tree
                if self.setting.has_vectors:
                    sides = own.previous.tree, right, own.head.tree
                    opinion = Opinion(
                        ruling, *sides, self._overruled(ruling, link.sign, *sides[:2])
                    )
                    yield (link.place.source.name, link.place.start), opinion
                side = Side.of(right) if right and ruling.verdict == "right" else link.side
                own.advance(side, link.sign.replace("~", "="), ruling.verdict, number)
                if ruling.verdict in ("wrong", "carried"):
                    self.first_error = self.first_error or number
                self._remember(own, link, ruling)

    def _overruled(self, ruling: Ruling, sign: str, *sides: t.Node | None) -> tuple[Verdict, ...]:
        """A ruling that takes arrays for numbers cannot convict, and may not even acquit."""
        if ruling.verdict != "undecided":
            return VERDICTS
        trees = [side for side in sides if side]
        names = set().union(*map(t.names_in, trees))
        kinds = {self.setting.kinds.get(x) for name in names for x in (name, name.split("_")[0])}
        asked = [f.asks(side) for side in trees]
        has_arrays = bool(kinds - {None, "positive", "df", "total"})
        has_matrices = bool(kinds & {"matrix", "design"})
        if has_matrices and sign == "=" and not any(asked):
            return VERDICTS
        may_mislead = has_matrices or (has_arrays and sign != "=")
        if (may_mislead and not all(asked)) or (self.is_fixed and any(asked)):
            return ("undecided", "wrong", "carried", "right")
        return ("undecided", "wrong", "carried") if has_arrays or any(asked) else ()

    def _gather_definitions(self, at: int) -> None:
        """Those made so far, those to come, and before both those of a "where" clause."""
        following = self.lines[at + 1 : at + LOOK_AHEAD]
        later = dict(filter(None, map(definition_in, reversed(following))))
        beside = [x for x in following if x.block == self.lines[at].block and prose.says_where(x)]
        self.definitions = later | self.defined | dict(filter(None, map(definition_in, beside)))

    def _ruling(self, chain: Chain, link: Link, line: Line) -> Ruling:
        left, right = chain.previous.tree, link.side.tree
        if left is None or right is None:
            if link.sign == "~":
                self.setting.doubt = "I could not read one of the declarations."
            raise UndecidedError(link.side.error or "I could not read the side before it.")
        if chain.length == 0 and link.sign == "~":
            return self._on_law(left, right, link)
        if not self.setting.has_vectors:
            raise UndecidedError("No vector is declared.")
        if chain.length == 0 and (ruling := self._on_statement(left, right, link, line)):
            return ruling
        return self._on_claim(chain, link)

    def _on_law(self, left: t.Node, law: t.Node, link: Link) -> Ruling:
        question, setting = t.Call("p", t.clauses(left)), self.setting
        targets, given = f.sides_of_bar(question)
        targets = targets[0].items if isinstance(targets[0], t.Group) else targets
        if whole := whole_of(targets):
            setting.width, targets = setting.width or len(targets), (whole,)
            question = t.question("p", targets[0], *given)
        name = named(targets[0]) or ""
        is_posterior = any(setting.is_data(named(x) or "") for x in given)
        old = setting.variables.get(name)
        is_beta = isinstance(law, t.Law) and law.name == "Beta" and len(targets) == 1
        if is_beta and (true := beta_parameters(targets[0], given, setting)):
            stated = t.Group("()", tuple(law.children()))
            claim = Claim(true, stated, frozenset(), setting, self.definitions)
            ruling = self._verdict([claim], _OTHER_LAW)
            return ruling._replace(right=None)
        if not (is_posterior or self.is_fixed or name.endswith("_new")):
            self.setting = setting = setting.copy()
            if old and old.law != law:
                setting.doubt = "The model changes on the way."
            is_plain = isinstance(law, t.Law) and law.name in ("N", "Normal")
            is_number = is_plain and not (setting.has_vectors or self.has_transposes)
            if (
                len(targets) == 1
                and not is_number
                and setting.declare(targets[0], law, link.is_sample)
            ):
                return _DECLARES
            if old:
                self.setting, self.held, self.beliefs = Setting(), [], {}
            setting.doubt = "The model has a part that I do not follow beside vectors."
            raise UndecidedError(setting.doubt)
        if old and not is_posterior and _is_same(old.law, law):
            return _DECLARES
        if not old and name in setting.kinds:
            setting.doubt = _NO_PRIOR
        if not old or len(targets) > 1 or family_of(law) is None:
            raise UndecidedError("I do not know this law of a vector.")
        claim = Claim(question, law, frozenset({name}), setting, self.definitions)
        if is_posterior:
            return self._verdict([claim], _OTHER_LAW)
        if self._first_to_hold([claim._replace(left=old.law)]):
            return _DECLARES
        if self._first_to_hold([claim]):
            return Ruling("right", "It holds.")
        raise UndecidedError("It does not state the model as the model was given.")

    def _on_statement(self, left: t.Node, right: t.Node, link: Link, line: Line) -> Ruling | None:
        """A prior as a formula, a value, or a definition."""
        setting = self.setting
        if isinstance(left, t.Call) and left.name == "p" and not f.asks(right):
            setting = setting.copy()
            if declare_kernel(setting, left.arguments, right):
                self.setting = setting
                return _DECLARES
            if any(
                named(x) in setting.kinds.keys() - setting.variables
                for x in f.sides_of_bar(left)[0]
            ):
                self.setting.doubt = _NO_PRIOR
        if link.sign != "=":
            return None
        name = named(left) if not isinstance(left, t.Index) else None
        if name and (name in setting.kinds or name in setting.sizes):
            if name in setting.values and (self.is_fixed or t.names_in(right)):
                is_repeated = not t.names_in(right) and np.array_equal(
                    constant(right, {}), setting.values[name]
                )
                return Ruling("given", "It gives a value.") if is_repeated else None
            self.setting = setting = setting.copy()
            if t.names_in(right) - {"I"} or isinstance(left, t.Power):
                with suppress(UndecidedError):
                    if self._failure(Claim(left, right, frozenset(), setting, self.definitions)):
                        raise UndecidedError("")
                    return None
                setting.doubt = "An equation ties the symbols of the model together."
                raise UndecidedError(setting.doubt)
            setting.values[name] = constant(right, {})
            return Ruling("given", "It gives a value.")
        if found := definition_in(line):
            self.defined[found[0]] = found[1]
            self.definitions = self.definitions | dict([found])
            return Ruling("given", "It defines a name.")
        return None

    def _on_claim(self, chain: Chain, link: Link) -> Ruling:
        if link.sign == "~":
            raise UndecidedError("I do not know this law of a vector.")
        claims = self._claims(chain, chain.previous, link, link.sign == "propto")
        if chain.wrong_line:
            with suppress(UndecidedError):
                is_loose = "propto" in (link.sign, chain.since_sound)
                if claim := self._first_to_hold(self._claims(chain, chain.sound, link, is_loose)):
                    return Ruling("right", "It returns to the truth.", right=claim.right)
        ruling = self._verdict(claims)
        if ruling.verdict == "right" and chain.wrong_line:
            return carried_from(chain.wrong_line)
        if ruling.verdict != "wrong":
            return ruling
        if link.sign == "approx" or any(map(has_decimals, claims[0][:2])):
            raise UndecidedError("I do not judge rounding or approximation beside vectors.")
        with suppress(UndecidedError):
            if link.sign == "=" and self._first_to_hold(
                self._claims(chain, chain.previous, link, True)[:1]
            ):
                hint = "The sides are proportional, but not equal: write ∝."
                slip = Slip("= for ∝", hint, link.side.tree)
                return Ruling("wrong", ruling.message.replace(_UNEQUAL, hint), slip)
        return ruling

    def _claims(self, chain: Chain, left: Side, link: Link, is_proportional: bool) -> list[Claim]:
        """One for each reading, and for each set of variables that ∝ may be about."""
        if left.tree is None:
            raise UndecidedError("I could not read the side before it.")
        abouts = self._abouts(chain, link) if is_proportional else [frozenset[str]()]
        cases = islice(product(left.readings, link.side.readings, abouts), MOST_READINGS)
        return [Claim(x, y, about, self.setting, self.definitions) for x, y, about in cases]

    def _abouts(self, chain: Chain, link: Link) -> list[Names]:
        head, setting = chain.head.tree, self.setting
        if link.about & setting.kinds.keys():
            return [frozenset(link.about & setting.kinds.keys())]
        if isinstance(head, t.Call) and head.name in ("p", "P"):
            targets, given = (
                frozenset(filter(None, map(named, side))) & setting.kinds.keys()
                for side in f.sides_of_bar(head)
            )
            if not all(map(setting.is_data, targets)) or any(map(setting.is_data, given)):
                given = frozenset()
            if about := (given & setting.variables.keys()) or given or targets:
                return [frozenset(about)]
        elif head is not None:
            names = {x if x in setting.kinds else x.rpartition("_")[0] for x in t.names_in(head)}
            unknowns = [x for x in setting.variables if x in names and not setting.is_data(x)]
            if len(unknowns) == 1:
                return [frozenset(unknowns)]
        raise UndecidedError("I cannot tell what ∝ is about.")

    def _failure(self, claim: Claim, beliefs: Beliefs | None = None) -> str | None:
        model = Probability(claim.setting, claim.definitions, self.inverted, beliefs)
        model.work = self.work
        try:
            return counterexample(claim, model)
        finally:
            self.used, self.work = self.used | model.used, model.work

    def _first_to_hold(self, claims: list[Claim], beliefs: Beliefs | None = None) -> Claim | None:
        for claim in claims:
            with suppress(UndecidedError):
                if self._failure(claim, beliefs) is None:
                    return claim
        return None

    def _verdict(self, claims: list[Claim], hint: str = _UNEQUAL) -> Ruling:
        self.used = set()
        failure = self._failure(claims[0])
        claim = self._first_to_hold(claims[1:]) if failure else claims[0]
        if claim := claim or self._under_other_convention(claims[0]):
            self.held.append(claim)
            return Ruling("right", "It holds.", right=claim.right)
        if self.first_error and self.beliefs and self._first_to_hold(claims, self.beliefs):
            return carried_from(self.first_error)
        if self.work > MOST_WORK or len(claims) == MOST_READINGS:
            raise UndecidedError("It fails as I read it, but I could not try every reading.")
        if self.setting.doubt:
            raise UndecidedError(f"It fails as I read the model. {self.setting.doubt}")
        if any(self.times_defined[name] > 1 for name in self.used):
            raise UndecidedError("It fails as I read it, but a name in it is defined twice.")
        has_data = any(map(self.setting.is_data, self.setting.variables))
        if not has_data and {"n", "I_n"} & t.names_in(t.Clauses(claims[0][:2])):
            raise UndecidedError("It fails as I read it, but nothing says what n counts.")
        defined = [self.definitions[name].formula for name in self.used]
        if puts_in_values(*claims[0][:2], defined, self.setting):
            raise UndecidedError("It puts in values that no formula states.")
        if hint == _UNEQUAL and claims[0].about:
            about = ", ".join(unicode(t.Name(x)) for x in sorted(claims[0].about))
            hint = f"The sides are not proportional in {about}."
        return Ruling("wrong", f"{hint} {failure}", Slip("", hint))

    def _under_other_convention(self, claim: Claim) -> Claim | None:
        """A family may take an inverse, if every step that held so far allows it."""
        families = {x.family for x in self.setting.variables.values() if x.family}
        usual = self.inverted
        for family in sorted(x for x in families - usual if x.has_two_conventions):
            self.inverted = usual | {family}
            asked = (x for x in (claim, *self.held[:8]) if f.asks(x.left) or f.asks(x.right))
            is_open = not self.is_fixed and f.asks(claim.left)
            if is_open and all(self._first_to_hold([x]) for x in asked):
                return claim
        self.inverted = usual
        return None

    def _remember(self, chain: Chain, link: Link, ruling: Ruling) -> None:
        """Keep a wrong density, since later work may build on it."""
        head, right = chain.head.tree, link.side.tree
        head = t.Call("p", t.clauses(head)) if head and link.sign == "~" else head
        if isinstance(head, t.Call) and head.name == "p" and right and not f.asks(right):
            targets, given = (frozenset(filter(None, map(named, x))) for x in f.sides_of_bar(head))
            if ruling.verdict in ("wrong", "carried"):
                self.beliefs[targets, given] = right
            elif ruling.verdict == "right":
                self.beliefs.pop((targets, given), None)


def _is_same(law: t.Node, other: t.Node) -> bool:
    return family_of(law) == family_of(other) and law.children() == other.children()
