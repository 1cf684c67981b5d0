"""Rules on a step that makes a claim. One that holds in no way may still be no error."""

from dataclasses import replace

from symbayes.checking import formulas as f
from symbayes.checking import stating
from symbayes.checking.chain import Ruling
from symbayes.checking.claims import Claim, Finding, Trial, attempt, settle
from symbayes.checking.feedback.corrections import correction
from symbayes.checking.feedback.counterexamples import counterexample
from symbayes.checking.feedback.slips import Slip, find_slip
from symbayes.checking.formulas import parts
from symbayes.checking.knowledge import Definition
from symbayes.checking.meaning.choices import Choices
from symbayes.checking.meaning.resolution import Setting
from symbayes.checking.reading import prose
from symbayes.checking.reading.worksheet import Side
from symbayes.checking.record import Case, Record
from symbayes.checking.roles import proportional_in
from symbayes.checking.rules import acquitting, diagnosis
from symbayes.checking.symbols import statistic_of
from symbayes.checking.values.evaluation import Budget
from symbayes.notation import tree as t
from symbayes.notation.substitution import replaced

MOST_EQUATIONS = 3
_NO_VARIABLE = Ruling(
    "undecided", "I cannot tell which variable ∝ is about. Name it with --variable."
)
_WORST_FIRST = ("wrong", "undecided", "carried", "given", "right")
_VAGUE_SLIPS = ("", "wrong number")
_SLIPS_IN_A_CONSTANT = ("", "dropped factor", "factor of two", "factor missing or extra")


def rule(case: Case, record: Record, claim: Claim | None = None) -> Ruling:
    claim = claim or record.claim(case)
    if claim.sign in ("propto", "offset"):
        if not claim.variables:
            return _NO_VARIABLE
        record.last_about = frozenset(filter(f.looks_unknown, claim.variables[0]))
    finding = record.find(claim)
    return acquitting.acquit(case, record, claim, finding) or convict(case, record, claim, finding)


def rule_on_pair(case: Case, record: Record) -> Ruling | None:
    """Two intervals are equal if their ends are."""
    left, right = case.left, case.right
    if not (isinstance(left, t.Group) and isinstance(right, t.Group)):
        return None
    if len(left.items) != 2 or len(right.items) != 2 or any(map(f.as_power, left.items)):
        return None
    rulings = []
    for ours, theirs in zip(left.items, right.items, strict=True):
        side, link = Side.of(ours), case.link._replace(side=Side.of(theirs))
        chain = replace(case.chain, head=side, previous=side, sound=side)
        ruling = rule(case._replace(chain=chain, link=link, left=ours, right=theirs), record)
        slip = ruling.slip
        if slip and slip.correction:
            slip = slip._replace(correction=replaced(right, theirs, slip.correction))
        rulings.append(ruling._replace(slip=slip, right=None))
    return min(rulings, key=lambda ruling: _WORST_FIRST.index(ruling.verdict))


def convict(case: Case, record: Record, claim: Claim, finding: Finding) -> Ruling:
    """The verdict on a step that holds in no way: given, undecided or wrong."""
    if values := _values_put_in(case, record):
        return values
    if case.chain.head.tree is None:
        return Ruling("undecided", "I could not read the start of its chain.")
    if _is_equation(case, record, claim, finding.usual):
        equations = (*record.knowledge.equations[1 - MOST_EQUATIONS :], (case.left, case.right))
        record.knowledge = replace(record.knowledge, equations=equations)
        return Ruling("given", "It sets up an equation.")
    is_implicit = case.is_first and isinstance(case.left, t.Name) and case.left in parts(case.right)
    if is_implicit and case.link.sign == "=":
        if acquitting.is_about_equations(case, record):
            return Ruling("undecided", "It may be a further equation, or a slip in solving one.")
        return Ruling("given", "It sets up an equation.")
    claim, finding = _as_meant(case, record, claim, finding)
    if finding.holding:
        return Ruling(
            "undecided", "It holds only under a convention that earlier lines do not use."
        )
    if why := diagnosis.obstacle(claim, finding):
        return Ruling("undecided", why)
    if f.asks(record.head_of(case)) and prose.adds_data(case.line):
        return Ruling("undecided", "The text speaks of more data, which no formula states.")
    if f.asks(case.left) and case.link.sign != "approx" and prose.approximates(case.sentence):
        return Ruling("undecided", "It is not exact, and the text speaks of an approximation.")
    if case.is_first and isinstance(case.left, t.Product) and prose.says_where(case.line):
        return Ruling("undecided", "It may define a name that I read as a product.")
    if case.link.sign == "~" and prose.is_in_passing(case.line):
        doubt = "The text supposes another law for a moment."
        for name in claim.variables[0] & record.knowledge.variables.keys():
            record.knowledge = record.knowledge.doubting(record.knowledge.variables[name], doubt)
        return Ruling("undecided", doubt)
    if claim.sign == "propto" and not case.chain.about:
        sides, head = (case.left, case.right), record.head_of(case)
        if not proportional_in(head, sides, record.knowledge, record.about)[1]:
            return _NO_VARIABLE
    return _wrong(case, record, claim, finding.usual)


def _as_meant(case: Case, record: Record, claim: Claim, finding: Finding) -> tuple[Claim, Finding]:
    """The sense in which the step is to be held to account, and how it fails in that sense."""
    trial = finding.usual
    if trial.sides and case.is_first and acquitting.is_about_equations(case, record):
        claim = acquitting.on_solutions(record, claim)
        return claim, settle(claim)
    if trial.doubt and _builds_on_result(case, record):
        other = settle(acquitting.on_trust(claim))
        believed = other.usual.resolver.believed
        if believed and all(result.is_recent for result in believed):
            return acquitting.on_trust(claim), other
    weak = acquitting.with_constant(case, record, claim) if trial.sides else None
    return (weak, settle(weak)) if weak else (claim, finding)


def _builds_on_result(case: Case, record: Record) -> bool:
    """A further formula for the same density may start afresh; its law or its mean does not."""
    results = [result for result in record.knowledge.results if result.is_recent]
    if case.link.sign == "~":
        return any(not isinstance(result.formula, t.Law) for result in results)
    return bool(results) and not (isinstance(case.left, t.Call) and case.left.name in ("p", "P"))


def _values_put_in(case: Case, record: Record) -> Ruling | None:
    """`a + y = 2 + 7` gives a and y their values, unless they have others in force."""
    knowledge = record.knowledge
    pairs = stating.values_put_in(case.left, case.right) if case.link.sign == "=" else []
    found = dict(x for pair in pairs if (x := stating.definition(*pair, knowledge)))
    unsettled = [
        name for name in found if not _is_in_force(knowledge.current.definitions.get(name))
    ]
    stated = {x.formula for name, x in knowledge.definitions.items() if name in found}
    is_open = not any(x.is_fixed for name, x in knowledge.definitions.items() if name in found)
    if found and is_open and stated.isdisjoint(x.formula for x in found.values()) and not unsettled:
        return Ruling("undecided", "It puts in none of the stated values, so it may mean others.")
    if not unsettled:
        return None
    for name in unsettled:
        knowledge = stating.with_definition(knowledge, name, found[name]._replace(is_implied=True))
    if settle(replace(record.claim(case), setting=Setting(knowledge))).holding:
        record.knowledge = knowledge
        return Ruling("given", "It gives the symbols values.")
    record.distrust(found)
    return Ruling("undecided", "It puts in values that no formula states.")


def _is_in_force(old: Definition | None) -> bool:
    return old is not None and (
        old.is_fixed or (old.is_recent and not (old.doubt or old.is_implied))
    )


def _is_equation(case: Case, record: Record, claim: Claim, trial: Trial) -> bool:
    """Does the step set a condition on its symbols, as `y/n = 0.8` does?"""
    if case.link.sign != "=" or trial.sides is None or trial.comparison is None:
        return False
    asked = [x for x in parts(record.head_of(case)) if isinstance(x, t.Call) and f.is_question(x)]
    if case.link.is_definition or any(f.sides_of_bar(x)[1] or x.name == "p" for x in asked):
        return case.link.is_definition or _is_slope_set_to_zero(case, record, claim, trial)
    has_symbols = f.free_names(trial.sides.left) or f.free_names(trial.sides.right)
    is_announced = case.is_first and prose.sets_up(case.line) and bool(has_symbols)
    is_in_play = acquitting.is_about_equations(case, record)
    if not diagnosis.is_equation(claim, trial):
        return is_announced and not asked and not (is_in_play and prose.says_solving(case.line))
    if case.right == t.ZERO or is_announced:
        return True
    if not (case.is_first or asked):
        return False
    solved = settle(acquitting.on_solutions(record, claim)).usual if is_in_play else None
    is_settled = (
        solved
        and solved.comparison
        and not solved.doubt
        and not diagnosis.is_equation(claim, solved)
    )
    return not is_settled


def _is_slope_set_to_zero(case: Case, record: Record, claim: Claim, trial: Trial) -> bool:
    is_slope = isinstance(record.head_of(case), t.Derivative)
    return is_slope and case.right == t.ZERO and diagnosis.is_equation(claim, trial)


def _wrong(case: Case, record: Record, claim: Claim, trial: Trial) -> Ruling:
    record.budget.left = Budget().left
    weak = _as_proportion(case, record, trial) if claim.sign == case.link.sign == "=" else None
    if weak and f.asks(case.left) and any(x.is_kernel for x in record.knowledge.variables.values()):
        return Ruling("undecided", "It holds up to a constant, which the model leaves open.")
    totals = (x for q in parts(case.left) if f.is_question(q) for x in f.sides_of_bar(q)[0])
    if weak and any(
        statistic_of(x.operands[0] if isinstance(x, t.Relation) else x) for x in totals
    ):
        return Ruling("undecided", "I know the density of a sum or a mean only up to a constant.")
    slip = find_slip(trial)
    if weak and slip.name in _SLIPS_IN_A_CONSTANT:
        words = f"The sides are not equal, only proportional as functions of {weak.about}"
        slip = Slip("= for ∝", f"{words}: write ∝, not =.", trial.right)
    elif _lacks_jacobian(claim, trial):
        slip = Slip("lost Jacobian", "The change of variable lacks its Jacobian.", slip.correction)
    elif slip.name in _VAGUE_SLIPS and record.rests_on_the_past(trial):
        return Ruling("undecided", "It is far from an earlier statement, which may no longer hold.")
    elif slip.name in _VAGUE_SLIPS and record.rests_on_a_guess(trial):
        return Ruling("wrong", "", slip, is_unconfirmed=True)
    elif slip.correction is None:
        slip = slip._replace(correction=correction(trial))
    return Ruling("wrong", f"{slip.explanation} {counterexample(trial)}", slip)


def _lacks_jacobian(claim: Claim, trial: Trial) -> bool:
    without = replace(claim, setting=replace(claim.setting, omits_jacobian=True))
    return trial.resolver.has_jacobian and attempt(without, *trial[:2], Choices({})).holds


def _as_proportion(case: Case, record: Record, trial: Trial) -> Trial | None:
    """The step with ∝ in the place of `=`, if that holds."""
    claim = record.claim(case, sign="propto")
    about = record.knowledge.reach(map(t.Name, claim.variables[0])) if claim.variables else set()
    if trial.sides is None or not about & f.free_names(trial.sides.right):
        return None
    weak = attempt(claim, trial.left, trial.right, Choices({}))
    return weak if weak.holds else None
