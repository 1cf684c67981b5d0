"""Rules on a relation that may define a name or give a value."""

from dataclasses import replace

from symbayes.checking import formulas as f
from symbayes.checking import stating
from symbayes.checking.chain import Chain, Ruling
from symbayes.checking.formulas import parts
from symbayes.checking.knowledge import Definition
from symbayes.checking.meaning.events import Table, is_of_events
from symbayes.checking.reading import prose
from symbayes.checking.reading.worksheet import Side
from symbayes.checking.record import Case, Record
from symbayes.checking.rules import diagnosis
from symbayes.checking.rules.acquitting import acquit, estimates
from symbayes.checking.rules.verifying import convict, rule
from symbayes.checking.symbols import canonical, statistic_of
from symbayes.checking.values.functions import FUNCTIONS
from symbayes.notation import tree as t
from symbayes.notation.names import name_parts
from symbayes.notation.unicode import unicode

MOST_CHANCES = 30


def rule_on_name(case: Case, record: Record) -> Ruling | None:
    left, knowledge = case.left, record.knowledge
    if case.is_first and (ruling := _likelihood(case, record)):
        return ruling
    if not (
        case.is_first or isinstance(left, t.Words) or f.as_power(left) or _is_own_function(left)
    ):
        return _named_afterwards(case, record)
    if _is_iterate(left) and case.is_first:
        return Ruling("given", "It is a step of an iteration.")
    if isinstance(case.right, t.Index) and case.right.base == left:
        return Ruling("given", "It gives a value.")
    found, is_kernel = stating.definition(left, case.right, knowledge), case.link.sign == "propto"
    if found is None or (is_kernel and not isinstance(left, t.Words | t.Call)):
        return _listed_values(case, record) or _named_afterwards(case, record)
    name, meaning = found
    if case.is_first and id(case.line) in record.reached_back and name in knowledge.definitions:
        return _given(meaning)
    if ruling := _as_claim(case, name, meaning, record):
        return ruling
    if is_kernel:
        meaning = meaning._replace(doubt="It uses a function that is stated only up to a constant.")
    if name.endswith("()") and not knowledge.reach([case.right]) & t.names_in(left):
        meaning = meaning._replace(doubt=f"{unicode(left)} may be one value, and no definition.")
    if prose.is_in_passing(case.line) and meaning.is_value:
        meaning = meaning._replace(doubt="It may or may not use a value that was named in passing.")
    return _defined(name, meaning, record)


def _as_claim(case: Case, name: str, meaning: Definition, record: Record) -> Ruling | None:
    """The verdict, where what went before has a say in what this name is."""
    current = record.knowledge.current
    if name in current.definitions or _is_known_statistic(case.left, record):
        return _restated(case, name, meaning, record)
    if name in current.reach([case.right]):  # it inverts an earlier definition
        claim = record.claim(case)
        return acquit(case, record, claim, record.find(claim))
    if name not in estimates(record) or prose.is_in_passing(case.line):
        if (mode := _mode_named(name, record)) is None:
            return None
        case = case._replace(chain=Chain.starting(Side.of(mode)), left=mode)
    ruling = rule(case, record)
    if ruling.verdict not in ("right", "wrong", "carried"):
        return None
    _defined(name, meaning, record)
    return ruling


def _mode_named(name: str, record: Record) -> t.Node | None:
    """θ̂_MAP is the posterior mode of θ."""
    mode = canonical(t.Words("posterior mode"), record.knowledge)
    stem, _, subscripts, _ = name_parts(name)
    is_map = [x.upper() for x in subscripts] == ["MAP"]
    return mode if is_map and f.asks(mode) and f.sides_of_bar(mode)[0] == (t.Name(stem),) else None


def _is_iterate(node: t.Node) -> bool:
    match node:
        case t.Power(t.Name(name), t.Sum((t.Name("s" | "t"), t.Number("1")))):
            return f.looks_unknown(name)
        case t.Index(t.Name(name), (t.Sum((t.Name(), t.Number("1"))),)):
            return f.looks_unknown(name)
    return False


def _is_own_function(node: t.Node) -> bool:
    match node:
        case t.Call(name, (t.Name(),)):
            return not (f.is_question(node) or (name, 1) in FUNCTIONS or statistic_of(node))
    return False


def _given(meaning: Definition) -> Ruling:
    return Ruling("given", "It gives a value." if meaning.is_value else "It defines a name.")


def _defined(name: str, meaning: Definition, record: Record) -> Ruling:
    old = record.knowledge.definitions.get(name)
    variables = record.knowledge.variables
    if not meaning.is_value and name.removesuffix("_new") in variables:
        meaning = meaning._replace(
            is_old=True
        )  # a variable keeps its law, unless a step needs this
    if (
        old
        and old.is_recent
        and name in record.fresh
        and meaning.is_value
        and old.formula != meaning.formula
    ):
        meaning = meaning._replace(
            doubt=f"The text lists several values for {unicode(t.Name(name))}."
        )
    record.note_stated(name)
    if t.Words in map(type, parts(meaning.formula)):
        return _given(meaning)
    if not (old and old.is_fixed) and name not in f.free_names(meaning.formula):
        record.knowledge = stating.with_definition(record.knowledge, name, meaning)
    return _given(meaning)


def _is_known_statistic(left: t.Node, record: Record) -> bool:
    found = statistic_of(left)
    keys = [f"{found[1]}[]", f"sum({found[1]})", f"mean({found[1]})"] if found else []
    return any(key in record.knowledge.current.definitions for key in keys)


def _restated(case: Case, name: str, meaning: Definition, record: Record) -> Ruling | None:
    """A name that has a meaning already: this follows from it, contradicts it, or replaces it."""
    old = record.knowledge.definitions.get(name)
    if name.endswith("[]") or name.startswith(("size(", "list(")):
        return None
    claim = record.claim(case)
    finding = record.find(claim)
    if ruling := acquit(case, record, claim, finding):
        is_repeat = old is not None and old.is_value and isinstance(case.right, t.Number | t.Neg)
        if old:
            _defined(name, old._replace(doubt="", is_recent=True), record)
        return _given(meaning) if is_repeat else ruling
    is_fixed = (
        old.is_fixed if old else any(x.is_fixed for x in record.knowledge.definitions.values())
    )
    is_anew = (
        (case.line.is_aside and not is_fixed)
        or prose.sets_up(case.line)
        or prose.is_in_passing(case.line)
        or case.link.is_definition
    )
    if is_anew or (
        not is_fixed
        and (
            old is None
            or old.is_value
            or name.endswith("()")
            or (meaning.is_value and not old.is_recent)
        )
    ):
        return None
    if not is_fixed and (
        diagnosis.obstacle(claim, finding) or any(diagnosis.mismatch(finding.usual))
    ):
        return None
    return convict(case, record, claim, finding)


def _likelihood(case: Case, record: Record) -> Ruling | None:
    """L(θ) is the model's p(y | θ) up to a constant, and from here on it is this formula."""
    if not (
        isinstance(case.left, t.Call) and case.left.name in (*f.LIKELIHOODS, *f.LOG_LIKELIHOODS)
    ):
        return None
    knowledge, key = record.knowledge, f"{case.left.name}()"
    names = knowledge.reach([case.right])
    data = [name for name in knowledge.data if name in names]
    if len(data) != 1 or f.asks(case.right):
        return None
    if key in knowledge.definitions and record.find(record.claim(case)).holding:
        return None
    parents = tuple(x for x in f.flat(case.left) if any(map(f.looks_unknown, t.names_in(x))))
    known = knowledge.behind(knowledge.variables[data[0]])
    if not parents or not t.names_in(t.Clauses(parents)) <= known:
        return None
    head = t.Call("p", (t.Given((t.Name(data[-1]),), parents),))
    plain = record.claim(case, Side.of(head), "propto")
    logarithm = record.claim(case, Side.of(t.Call("log", (head,))), "offset")
    usual, other = (plain, logarithm) if case.left.name in f.LIKELIHOODS else (logarithm, plain)
    claim = other if record.find(other).holding else usual
    ruling = rule(case, record, replace(claim, is_of_likelihood=claim is plain))
    found = stating.definition(case.left, case.right, record.knowledge)
    if found and ruling.verdict in ("right", "wrong"):
        doubt = "It uses a likelihood that is stated only up to a constant." * (
            case.link.sign != "="
        )
        _defined(found[0], found[1]._replace(doubt=doubt), record)
    return ruling if ruling.verdict != "undecided" else None


def _named_afterwards(case: Case, record: Record) -> Ruling | None:
    """`... = μ_n` names what stands before it."""
    knowledge, power = record.knowledge, f.as_power(case.right)
    if case.link.sign != "=" or power is None or power[0] in knowledge.reach([case.left]):
        return None
    stated = set().union(
        *({x.name, *t.names_in(x.statement)} for x in knowledge.variables.values())
    )
    if (
        power[0] in stated
        or power[0] in knowledge.definitions
        or power[0] in ("pi", "e", "oo", "n")
    ):
        return None
    if (f.is_question(case.left) and power[0] in ("theta", "p")) or not f.free_names(case.left):
        return None
    if case.is_first and not isinstance(case.left, t.Sum | t.Fraction | t.Big | t.Product | t.Call):
        return None
    if record.later().get(power[0]) is not None:
        return None
    found = stating.definition(case.right, case.left, knowledge)
    return _defined(*found, record) if found else None


def _listed_values(case: Case, record: Record) -> Ruling | None:
    """`(a, b) = (2, 3)`."""
    left, right = case.left, case.right
    if not (isinstance(left, t.Group) and isinstance(right, t.Group) and case.link.sign == "="):
        return None
    if len(left.items) != len(right.items):
        return None
    for name, value in zip(left.items, right.items, strict=True):
        if found := stating.definition(name, value, record.knowledge):
            _defined(*found, record)
        else:
            record.knowledge = replace(
                record.knowledge, unused=record.knowledge.unused | t.names_in(name)
            )
    return Ruling("given", "It gives values.")


def rule_on_chance(case: Case, record: Record) -> Ruling | None:
    """`P(A | B) = 0.9` states a probability, unless other ones settle it."""
    knowledge, head = record.knowledge, record.head_of(case)
    asked = [x for x in dict.fromkeys((head, case.left)) if f.is_question(x)]
    if case.link.sign != "=" or case.left not in asked or not is_of_events(asked, knowledge):
        return None
    others = replace(
        knowledge, chances={k: x for k, x in knowledge.chances.items() if k not in asked}
    )
    if not f.free_names(Table([case.left], others).value(case.left)) and (
        case.left not in knowledge.chances
    ):
        return None
    if f.is_question(case.right) and is_of_events([case.right], knowledge):
        is_listed = case.link is not case.line.links[-1] and not f.sides_of_bar(case.right)[1]
        return Ruling("given", "It gives a probability.") if is_listed else None
    if f.asks(case.right) or (value := record.number(case.right)) is None:
        return None
    chances = dict([*others.chances.items()][-MOST_CHANCES:]) | dict.fromkeys(asked, value)
    record.knowledge = replace(
        knowledge, chances=chances, heard=knowledge.heard - {"other chances"}
    )
    return Ruling("given", "It gives a probability.")
