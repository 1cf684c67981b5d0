"""Walks through a document's relations in order, and gives each its verdict."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from symbayes.checking import formulas as f
from symbayes.checking import stating
from symbayes.checking.chain import Chain, Opinion, Ruling, weaker
from symbayes.checking.formulas import parts
from symbayes.checking.knowledge import Definition, Knowledge, Result
from symbayes.checking.laws import is_law, problem_with
from symbayes.checking.reading import prose
from symbayes.checking.reading.worksheet import CLAIMS, LOOK_AHEAD, Line, Link, Side
from symbayes.checking.record import Case, Record
from symbayes.checking.report import Step
from symbayes.checking.rules.declaring import rule_on_density, rule_on_law
from symbayes.checking.rules.derived import rule_on_derived_law
from symbayes.checking.rules.joint import rule_on_joint_law
from symbayes.checking.rules.naming import rule_on_chance, rule_on_name
from symbayes.checking.rules.verifying import rule, rule_on_pair
from symbayes.checking.shorthand import for_all_items, is_bayes_in_words
from symbayes.checking.subjects import subject_of
from symbayes.checking.symbols import canonical
from symbayes.checking.values.evaluation import Budget
from symbayes.checking.values.rounding import as_figure
from symbayes.errors import UndecidedError
from symbayes.notation import tree as t
from symbayes.notation.latex_reader.laws import as_law
from symbayes.notation.latex_reader.statements import as_range

_UNNAMED = Side.of(t.Words("…"))
_UNCONFIRMED = (
    "It does not fit the earlier statements as I read them, but no step nearby bears that reading"
    " out. Check this part alone, or with --model."
)


class Judge:
    """`opinions` are on steps about vectors, by the place of their sign.

    If it `has_model` from the caller, a long exercise is judged as strictly as a short one.
    """

    def __init__(
        self,
        lines: Sequence[Line],
        knowledge: Knowledge,
        about: frozenset[str],
        opinions: Mapping[tuple[str, int], Opinion],
        has_model: bool,
    ) -> None:
        self.lines, self.at, self.opinions = lines, 0, opinions
        self.record = Record(knowledge, about, self._later_definitions)
        self.sentence: Sequence[Line] = ()
        self.unconfirmed: set[int] = set()
        self.lengths = [0] * len(lines) if has_model else prose.exercise_lengths(lines)

    def steps(self) -> list[Step]:
        with np.errstate(all="ignore"):
            return list(self._steps())

    def _steps(self) -> Iterator[Step]:
        record, chain, last, main = self.record, None, None, None
        for self.at, line in enumerate(self.lines):  # noqa: B020
            record.enter(line, self.lengths[self.at])
            self._note_labels(line)
            if line.condition is not None:
                self._note_bound(line.condition)
                continue
            if not line.links:
                tree = line.first and line.first.tree
                if line.first and not line.is_aside:
                    following = self.lines[self.at + 1]
                    record.knowledge = prose.with_lone_law(record.knowledge, line, following)
                if (
                    line.first
                    and not line.is_aside
                    and (line.is_display or (tree and f.asks(tree)))
                ):
                    chain, last, main = Chain.starting(line.first), line, None
                continue
            if line.first is None and main and last and last.block == line.block:
                chain = main
            main = (main or chain) if line.is_aside else None
            if line.first is not None or chain is None or not _continues(line, last):
                chain = Chain.starting(line.first or _UNNAMED)
                chain.wrong_line = record.origin_of(chain.head)
            self.sentence = prose.sentence_up_to(self.lines, self.at)
            chain.bounds, last = chain.bounds + self._bounds(), line
            self._reach_back()
            skipped = "="
            for link in line.links:
                if link.sign not in CLAIMS:
                    chain = Chain.starting(link.side)
                elif link.side.tree == t.Dots():
                    skipped = weaker(skipped, link.sign)
                else:
                    link, skipped = link._replace(sign=weaker(skipped, link.sign)), "="
                    step = self._step(chain, link, line)
                    if not (link.is_worded and step.verdict in ("given", "undecided")):
                        yield step

    def _step(self, chain: Chain, link: Link, line: Line) -> Step:
        source, number = link.place.source, link.line_number
        left, right = chain.previous.tree, link.side.tree
        chain.about = link.about or chain.about
        self.record.budget = Budget()
        opinion = self.opinions.get((source.name, link.place.start))
        try:
            if opinion and opinion.ruling.verdict not in ("given", "undecided"):
                ruling = opinion.ruling
            else:
                ruling = self._ruling(chain, link, line)
        except UndecidedError as error:
            ruling = Ruling("undecided", error.message)
        if link.sign == "~" and chain.length == 0 and left is not None and not f.asks(left):
            about = canonical(left, self.record.knowledge) if link.is_worded else left
            chain.head = Side.of(about if f.asks(about) else t.Call("p", t.clauses(left)))
            chain.sound = chain.head
        if ruling.verdict != "given":
            self.record.fresh.clear()
        head = chain.head.tree
        if opinion and ruling.verdict in opinion.overrules:
            ruling, left, right, head, _ = opinion
        else:
            self._remember(chain, link, ruling, number)
        chain.advance(link.side, link.sign.replace("~", "="), ruling.verdict, number)
        ruling = self._as_reported(ruling, number)
        slip, start = ruling.slip, source.text.rfind("\n", 0, link.place.start) + 1
        trees = (left, ruling.right or right, head, slip and slip.correction)
        left, right, head, correction = (tree and _as_shown(tree) for tree in trees)
        text = source.text[max(start, link.place.start - 200) : link.place.start + 300]
        return Step(
            *(source.name, number, link.sign, ruling.verdict, ruling.message, left, right, head),
            text=text.partition("\n")[0].strip(),
            slip=slip.name if slip else "",
            hint=slip.explanation if slip else "",
            correction=correction,
        )

    def _as_reported(self, ruling: Ruling, line: int) -> Ruling:
        """An unconfirmed error is remembered like any other, so that it convicts no later step."""
        if ruling.is_unconfirmed:
            self.unconfirmed.add(line)
            return Ruling("undecided", _UNCONFIRMED, right=ruling.right)
        if ruling.origin in self.unconfirmed:
            message = f"It follows from line {ruling.origin}, which is undecided."
            return Ruling("undecided", message, right=ruling.right)
        return ruling

    def _ruling(self, chain: Chain, link: Link, line: Line) -> Ruling:
        left, right = chain.previous.tree, link.side.tree
        if right is None:
            if left is not None and chain.length == 0:
                self.record.forget(left, link.sign)
            is_computed = (
                "computed by code" in link.side.error and left is not None and f.as_power(left)
            )
            return (
                Ruling("given", "It gives a value that code computes.")
                if is_computed
                else Ruling("undecided", link.side.error)
            )
        if left is None:
            return Ruling(
                "undecided", f"I could not read the side before it. {chain.previous.error}"
            )
        if link.sign == "propto" and is_bayes_in_words(left, right):
            return Ruling("right", "It is Bayes' theorem in words.")
        if chain.length == 0 and (whole := for_all_items(left, right)):
            chain.head = chain.previous = chain.sound = Side.of(left := whole)
        knowledge = self.record.knowledge
        left, right = canonical(left, knowledge), canonical(right, knowledge)
        case = Case(chain, link, self.sentence, self.lines[self.at + 1], left, right)
        self._note_data(left)
        if link.sign == "propto" and case.is_first and f.as_power(left) and is_law(right):
            link = link._replace(sign="~", side=link.side.changed(as_law))  # θ ∝ Beta(a, b)
            case = case._replace(link=link, right=as_law(right))
        if link.sign == "~" and isinstance(left, t.Law):
            return rule(case._replace(link=link._replace(sign="=")), self.record)
        if link.sign == "~":
            return (
                rule_on_joint_law(case, self.record)
                or rule_on_derived_law(case, self.record)
                or rule_on_law(case, self.record)
            )
        return (
            rule_on_pair(case, self.record)
            or rule_on_chance(case, self.record)
            or rule_on_density(case, self.record)
            or rule_on_name(case, self.record)
            or rule(case, self.record)
        )

    def _remember(self, chain: Chain, link: Link, ruling: Ruling, line: int) -> None:
        """Keep a result that is wrong or unchecked, since later work may build on it."""
        record, head, right = self.record, chain.head.tree, ruling.right or link.side.tree
        if head is None or right is None:
            return
        is_wrong = ruling.verdict in ("wrong", "carried")
        first = chain.wrong_line or ruling.origin or line
        if is_wrong and chain.sound.tree and link.sign in ("=", "approx"):
            record.note_mistake(chain.sound.tree, right, first)
        head, right = (canonical(x, record.knowledge) for x in (head, right))
        figure = as_figure(right)
        is_rounded = figure is not None and not figure.text.isdigit() and not is_wrong
        found = (is_rounded or is_wrong) and stating.definition(head, right, record.knowledge)
        if found and (old := record.knowledge.definitions.get(found[0])):
            if is_wrong and old.formula == found[1].formula:
                record.knowledge = record.knowledge.defining(
                    found[0], old._replace(wrong_line=first)
                )
            elif is_rounded and old.formula != found[1].formula:
                shown = old._replace(rounded=found[1].formula)
                record.knowledge = record.knowledge.defining(found[0], shown)
        subject = subject_of(head, record.knowledge)
        if not isinstance(subject, t.Call) or not f.is_question(subject) or f.asks(right):
            return
        if ruling.verdict == "right" and chain.previous.tree:
            record.simplify(chain.previous.tree, right)
        is_value = is_rounded or (ruling.verdict == "given" and not f.free_names(right))
        is_unchecked = ruling.verdict == "undecided" or not chain.is_verified or is_value
        law = stating.law_in(right, f.sides_of_bar(subject)[0][0]) if subject.name == "p" else None
        if isinstance(law or right, t.Law) and problem_with(law or right):
            return
        is_exact = weaker(chain.since_head, link.sign) != "propto"
        result = Result(subject, law or right, is_exact, first if is_wrong else line, is_wrong)
        record.knowledge = record.knowledge.concluding(
            subject, result if is_wrong or is_unchecked else None
        )

    def _following(self) -> Iterator[Line]:
        return iter(self.lines[self.at + 1 : self.at + LOOK_AHEAD])

    def _bounds(self) -> list[t.Node]:
        """The conditions and ranges in this line's sentence, or at the end of its chain."""
        line, found = self.lines[self.at], []
        for later in self._following():
            if later.condition is not None and prose.bounds_line_before(later):
                found.append(later.condition)
            elif later.first is not None or later.block != line.block:
                break
        found += [x.condition for x in self.sentence[:-1] if x.condition and not x.is_display]
        return [as_range(x) for x in found]

    def _note_bound(self, condition: t.Node) -> None:
        """`0 < θ < 1` says where to draw θ from now on."""
        knowledge, names = self.record.knowledge, sorted(f.free_names(condition))
        if len(names) == 1 and f.narrowed(f.REAL, t.Name(names[0]), condition) == f.UNIT:
            domains = {**knowledge.domains, names[0]: f.UNIT}
            self.record.knowledge = replace(knowledge, domains=domains)

    def _note_data(self, side: t.Node) -> None:
        """`λ | (3, 7, 19)` gives the data."""
        knowledge = self.record.knowledge
        data = knowledge.data
        for node in parts(side) if data else ():
            if isinstance(node, t.Given) and isinstance(values := node.conditions[0], t.Group):
                found = stating.definition(t.Name(data[-1]), values, knowledge)
                if found and self.record.may_define(*found):
                    self.record.knowledge = stating.with_definition(knowledge, *found)

    def _note_labels(self, line: Line) -> None:
        """A brace with g(θ) or μ_n under it defines that name."""
        record = self.record
        for label, part in line.labels:
            if label.tree and part.tree and not isinstance(label.tree, t.Words):
                found = stating.definition(label.tree, part.tree, record.knowledge)
                is_new = found and found[0] not in record.knowledge.current.definitions
                if found and (is_new or found[0].endswith("()")) and record.may_define(*found):
                    record.knowledge = stating.with_definition(record.knowledge, *found)

    def _definition_in(self, line: Line) -> tuple[str, Definition] | None:
        if line.first is None or not line.links or line.links[0].sign != "=" or line.condition:
            return None
        left, right, knowledge = line.first.tree, line.links[0].side.tree, self.record.knowledge
        if left is None or right is None:
            return None
        return stating.definition(
            canonical(left, knowledge), canonical(right, knowledge), knowledge
        )

    def _reach_back(self) -> None:
        """The definitions of a "where" clause hold for the chain before it."""
        line, record = self.lines[self.at], self.record
        is_in_clause = False
        for later in self._following():
            if not is_in_clause and later.first is None and later.block == line.block:
                continue
            if not (prose.says_where(later) or (is_in_clause and prose.goes_on(later))):
                break
            is_in_clause = True
            found = None if id(later) in record.reached_back else self._definition_in(later)
            if found and record.may_define(found[0], found[1]) and not prose.is_in_passing(later):
                record.knowledge = stating.with_definition(record.knowledge, *found)
                record.reached_back.add(id(later))

    def _later_definitions(self) -> dict[str, Definition]:
        """The first definition of each name in the lines that follow, up to the next exercise."""
        found: dict[str, Definition] = {}
        for line in takewhile(lambda x: not prose.starts_exercise(x), self._following()):
            if pair := self._definition_in(line):
                found.setdefault(*pair)
        return found


def _as_shown(tree: t.Node) -> t.Node:
    """A copy that holds nothing of its source, with a mark where an integral lacks its variable."""
    if isinstance(tree, t.Big) and tree.operator == "int" and tree.variable is None:
        tree = t.Big("int", tree.body, t.Words("?"), tree.low, tree.high)
    return (as_law(tree) if is_law(tree) else tree).map(_as_shown).at(None)


def _continues(line: Line, last: Line | None) -> bool:
    """In running text, "the mean = 3" does not go on from the formula before it."""
    has_words = any(map(str.isalpha, prose.plain(line.words)))
    return last is not None and not line.headings[1:] and (line.is_display or not has_words)
