"""What the walk through a document keeps in mind, and how a step is put to the test with it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from symbayes.checking import formulas as f
from symbayes.checking import stating
from symbayes.checking.chain import Chain
from symbayes.checking.claims import Claim, Finding, Trial, by_probability_alone, settle
from symbayes.checking.conventions import Witnesses
from symbayes.checking.formulas import parts
from symbayes.checking.knowledge import Definition, Knowledge
from symbayes.checking.meaning.resolution import Setting
from symbayes.checking.reading import prose
from symbayes.checking.reading.worksheet import Line, Link, Side
from symbayes.checking.roles import conditions_on_data, is_likelihood, names_of, proportional_in
from symbayes.checking.rules import diagnosis
from symbayes.checking.symbols import canonical, lowered
from symbayes.checking.values.evaluation import Budget
from symbayes.notation import tree as t
from symbayes.notation.unicode import unicode

MOST_MISTAKES = 6
MEMORY = 20
"""Formulas after which a statement of an earlier section may have been replaced in words."""
PAGE = 30
"""Chains of relations in an exercise, past which its letters tend to change their meaning."""
NEARBY = 10
"""Formulas for which a step that holds vouches for the statements that it used."""


class Case(NamedTuple):
    """One sign in its place: its sides as usually read, its sentence so far and the next line."""

    chain: Chain
    link: Link
    sentence: Sequence[Line]
    next_line: Line
    left: t.Node
    right: t.Node

    @property
    def line(self) -> Line:
        return self.sentence[-1]

    @property
    def is_first(self) -> bool:
        return self.chain.length == 0


class Mistake(NamedTuple):
    true: t.Node
    written: t.Node
    line: int


class Record:
    """`about` is what the caller says that ∝ is about, and `later` finds definitions to come."""

    def __init__(
        self,
        knowledge: Knowledge,
        about: frozenset[str],
        later: Callable[[], dict[str, Definition]],
    ) -> None:
        self.knowledge, self.about, self.later = knowledge, about, later
        self.witnesses, self.budget = Witnesses(), Budget()
        self.mistakes: list[Mistake] = []
        self.last_about: frozenset[str] = frozenset()
        self.reached_back: set[int] = set()
        """The ids of the lines of "where" clauses that have taken effect already."""
        self.fresh: set[str] = set()
        """The names that have been stated since the last step that made a claim."""
        self.has_heard_of_precision = False
        self.lines_read = 0
        self._last_use: dict[str, int] = {}
        self._last_confirmed: dict[str, int] = {}
        self._is_long = False

    def enter(self, line: Line, exercise_length: int) -> None:
        self._is_long = exercise_length > PAGE
        self.knowledge = prose.after_words(self.knowledge, line)
        self.lines_read += 1
        self.has_heard_of_precision |= prose.speaks_of_precision(line)
        if prose.starts_exercise(line):
            self.mistakes.clear()

    def note_stated(self, name: str) -> None:
        self.fresh.add(name)
        self._last_use[name] = self.lines_read
        self._last_confirmed.pop(name, None)

    def rests_on_the_past(self, trial: Trial) -> bool:
        """Does it use what an earlier exercise stated, or an earlier section not used for long?"""
        retired = (x for x in self.knowledge.definitions.values() if x.is_old and not x.is_value)
        used = self.knowledge.unfolded(trial[:2])[2:]
        return any(x.formula in used for x in retired) or any(
            0 < getattr(x, "exercise", 0) < self.knowledge.exercise
            or (not x.is_recent and self.lines_read - self._last_use.get(name, 0) > MEMORY)
            for name, x in trial.resolver.sources().items()
            if not x.is_fixed
        )

    def rests_on_a_guess(self, trial: Trial) -> bool:
        """In a long exercise, does it use a statement that no step nearby has borne out?"""
        since = max(1, self.lines_read - NEARBY)
        return self._is_long and not all(
            x.is_recent and self._last_confirmed.get(name, 0) >= since
            for name, x in trial.resolver.sources().items()
        )

    def may_define(self, name: str, definition: Definition) -> bool:
        """May this take effect out of its turn? Not if it overrules the model or the data."""
        knowledge = self.knowledge
        old = knowledge.definitions.get(name)
        is_unknown = name in knowledge.variables and f.looks_unknown(name)
        is_of_list = f"{stating.statistic_sample(name)}[]" in knowledge.current.definitions
        is_usable = not any(
            isinstance(x, t.Words) or x == t.Name(name) for x in parts(definition.formula)
        )
        return is_usable and not (is_unknown or is_of_list or (old and old.is_fixed))

    def forget(self, head: t.Node, sign: str) -> None:
        """What was known of a name no longer counts once an unread line restates it."""
        knowledge = self.knowledge
        is_density = isinstance(head, t.Call) and head.name in ("p", "P")
        targets, given = f.sides_of_bar(head if is_density else t.Call("p", t.clauses(head)))
        names = names_of(targets[0].items if isinstance(targets[0], t.Group) else targets)
        if not (is_density or sign == "~"):
            self.distrust(names if sign == "=" else ())
        elif not conditions_on_data(targets, given, knowledge):
            for old in filter(None, (knowledge.variables.get(lowered(name)) for name in names)):
                doubt = f"I could not read the last statement about {unicode(old.written)}."
                self.knowledge = self.knowledge.doubting(old, doubt)

    def distrust(self, names: Iterable[str]) -> None:
        knowledge, names = self.knowledge, set(names)
        kept = {k: x for k, x in knowledge.definitions.items() if k not in names or x.is_fixed}
        self.knowledge = replace(
            knowledge, definitions=kept, unused=knowledge.unused | names - {*kept}
        )

    def note_mistake(self, true: t.Node, written: t.Node, line: int) -> None:
        if not isinstance(written, t.Name) and written not in (t.ZERO, t.ONE, t.TWO):
            self.mistakes = [*self.mistakes[-MOST_MISTAKES:], Mistake(true, written, line)]

    def simplify(self, old: t.Node, new: t.Node) -> None:
        """A prior such as √I(θ), once it is worked out, need not be worked out again."""
        knowledge = self.knowledge
        for variable in knowledge.variables.values():
            if variable.formula == old and any(map(f.asks, knowledge.unfolded([old]))):
                self.knowledge = knowledge.declaring(replace(variable, formula=new))

    def origin_of(self, side: Side) -> int | None:
        """The line of the error whose result this side repeats."""
        return next((x.line for x in self.mistakes if x.written == side.tree), None)

    def head_of(self, case: Case) -> t.Node:
        return canonical(case.chain.head.tree or case.left, self.knowledge)

    def claim(self, case: Case, left: Side | None = None, sign: str | None = None) -> Claim:
        """What the step claims; or would claim, with another left side or another sign."""
        sign, head = sign or case.link.sign, self.head_of(case)
        return Claim(
            left=left or case.chain.previous,
            right=case.link.side,
            sign=sign,
            setting=Setting(self.knowledge, budget=self.budget),
            variables=self._variables(case, head, sign),
            context=[head] if f.asks(head) else [],
            conditions=case.chain.bounds,
            is_of_likelihood=is_likelihood(head, self.knowledge),
        )

    def _variables(self, case: Case, head: t.Node, sign: str) -> list[frozenset[str]]:
        """What ∝ may be about. Under `=`, the variable of a prior or a posterior is varied too."""
        knowledge, is_weak = self.knowledge, sign in ("propto", "offset")
        is_density = isinstance(head, t.Call) and head.name == "p"
        if not is_weak and (not is_density or is_likelihood(head, knowledge)):
            return []
        has_prior = any(map(f.looks_unknown, knowledge.variables))
        stated = self.about or (frozenset() if has_prior else self.last_about)
        found = proportional_in(head, (case.left, case.right), knowledge, stated)[0]
        found = [case.chain.about] if case.chain.about else found
        if is_weak:
            return found
        present = knowledge.reach([case.right])
        return [x for x in found[:1] if x <= present and all(map(f.looks_unknown, x))]

    def find(self, claim: Claim) -> Finding:
        """Settle a claim, with later definitions if it needs them, under consistent conventions."""
        if general := by_probability_alone(claim):
            return Finding(general, general)
        finding = settle(claim, self.witnesses.allow)
        if finding.holding is None and (later := self._later_for(claim, finding)):
            claim = replace(claim, setting=replace(claim.setting, later=later))
            second = settle(claim, self.witnesses.allow)
            is_needed = later.keys() & diagnosis.mismatch(finding.usual).new
            if second.holding or (is_needed and not any(x.is_value for x in later.values())):
                finding = second
        if finding.holding is None and claim.conditions and finding.usual.obstacle:
            anywhere = self.find(replace(claim, conditions=()))
            is_narrow = finding.usual.resolver.choices.found_no_point
            return finding if is_narrow and anywhere.holding is None else anywhere
        if finding.holding is not None:
            self.knowledge = self.witnesses.record(claim, finding.holding, self.knowledge)
            used = dict.fromkeys(finding.holding.resolver.sources(), self.lines_read)
            self._last_use |= used
            self._last_confirmed |= used
        return finding

    def number(self, formula: t.Node) -> float | None:
        """The value of a formula that has only one."""
        side = Side.of(formula)
        trial = settle(Claim(side, side, "=", Setting(self.knowledge, budget=self.budget))).usual
        if trial.sides is None or trial.comparison is None or f.free_names(trial.sides.left):
            return None
        return float(trial.comparison.left.plain[0])

    def _later_for(self, claim: Claim, finding: Finding) -> dict[str, Definition]:
        """The definitions to come of the symbols that only one side has."""
        trial, knowledge = finding.usual, self.knowledge
        names = frozenset().union(*diagnosis.mismatch(trial))
        nodes = parts(t.Clauses(trial[:2]))
        names |= {f"{x.name}()" for x in nodes if isinstance(x, t.Call)} if trial.doubt else set()
        if not names or (diagnosis.is_equation(claim, trial) and not f.asks(trial.left)):
            return {}
        later = self.later()
        for name in names & {"s", "S"} if knowledge.data else ():  # by custom, the sample's sd
            spread = t.Call("sqrt", (t.Call("var", (t.Name(knowledge.data[-1]),)),))
            later.setdefault(name, Definition(spread, doubt=f"No formula defines {name}."))
        found, waiting = dict[str, Definition](), sorted(names)
        for name in waiting:
            keys = stating.keys_of(name) if not stating.has_value(name, knowledge) else ()
            for key in (key for key in keys if key in later and key not in found):
                is_free = later[key].is_value or key in names or key not in knowledge.model_names
                if is_free and self.may_define(key, later[key]):
                    found[key] = later[key]
                    waiting += sorted(f.free_names(later[key].formula))
        return found
