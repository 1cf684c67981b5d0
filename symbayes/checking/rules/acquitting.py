"""The ways in which a step can hold: as it stands, in a weaker sense, or after an earlier error."""

from collections.abc import Iterator
from dataclasses import replace

from symbayes.checking import formulas as f
from symbayes.checking.chain import Ruling, carried_from, weaker
from symbayes.checking.claims import Claim, Finding, Trial
from symbayes.checking.formulas import parts
from symbayes.checking.knowledge import Definition
from symbayes.checking.laws import family_of
from symbayes.checking.meaning.resolution import Setting
from symbayes.checking.reading.worksheet import Side
from symbayes.checking.record import Case, Mistake, Record
from symbayes.notation import tree as t
from symbayes.notation.names import name_parts
from symbayes.notation.substitution import replaced
from symbayes.notation.unicode import unicode

_ESTIMATES = ("_hat", "_MAP", "_MLE", "_hat_MAP", "_hat_MLE", "_hat_ML")
_CONSTANTS = {"c", "C", "k", "K", "Z", "const", "constant", "Const", "cst", "I"}


def acquit(case: Case, record: Record, claim: Claim, finding: Finding) -> Ruling | None:
    """Right or carried, if the step holds in any way that its chain allows."""
    chain = case.chain
    if _returns_to_truth(case, record, claim, finding):
        return Ruling("right", f"It returns to the truth after line {chain.wrong_line}.")
    if finding.holding:
        used = (x.wrong_line for x in finding.holding.resolver.used.values())
        origin = chain.wrong_line or next(filter(None, used), None)
        return carried_from(origin) if origin else _right(finding.holding, claim)
    has_gap = not case.is_first and (chain.since_head != "=" or not chain.is_verified)
    if (
        has_gap
        and chain.head.tree
        and record.find(record.claim(case, chain.head, claim.sign)).holding
    ):
        return Ruling(
            "right", f"It holds for {unicode(chain.head.tree)}, at the head of the chain."
        )
    for other, words in _other_senses(case, record, claim, finding.usual):
        if (trial := record.find(other).holding) is not None:
            errors = (result.line for result in trial.resolver.believed if result.is_wrong)
            line = chain.wrong_line or next(errors, None)
            return carried_from(line) if line else Ruling("right", words)
    for mistake in record.mistakes:
        if any(record.find(other).holding for other in _undone(case, claim, mistake)):
            return carried_from(mistake.line)
    return None


def _returns_to_truth(case: Case, record: Record, claim: Claim, finding: Finding) -> bool:
    chain = case.chain
    if not chain.wrong_line or chain.sound is chain.previous:
        return False
    held = finding.holding
    if held and held.sides and claim.sign == chain.since_sound == "=" and not held.sides.rounded:
        return False  # it equals the side before, which was not true
    return bool(
        record.find(record.claim(case, chain.sound, weaker(chain.since_sound, claim.sign))).holding
    )


def _right(trial: Trial, claim: Claim) -> Ruling:
    words = f", as a function of {trial.about}" if claim.sign == "propto" else ""
    if trial.conventions.get("Normal") == "precision":
        words += ", if the second argument of N is a precision"
    is_other_reading = trial.resolver.choices.taken.get("right")
    return Ruling("right", f"It holds{words}.", right=trial.right if is_other_reading else None)


def _other_senses(
    case: Case, record: Record, claim: Claim, usual: Trial
) -> Iterator[tuple[Claim, str]]:
    if record.knowledge.results and (f.asks(case.left) or f.asks(case.right)):
        yield on_trust(claim), "It follows from a result that is stated earlier."
    if usual.sides and (constant := with_constant(case, record, claim)):
        yield constant, "It holds, up to the constant that it names."
    is_kernel = case.chain.since_head == "propto" and f.is_question(record.head_of(case))
    if claim.sign == "=" and is_kernel and family_of(case.right):
        yield record.claim(case, sign="propto"), "It is the density that has this kernel."
    if claim.sign == "propto" and _is_logarithm(record.head_of(case)):
        yield record.claim(case, sign="offset"), "It holds, up to an added constant."
    if isinstance(head := record.head_of(case), t.Call) and head.name == "lim":
        left, right = (
            side.changed(lambda x: t.Call("lim", (head.arguments[0], x)))
            for side in (claim.left, claim.right)
        )
        yield replace(claim, left=left, right=right), "It holds in the limit."
    if is_about_equations(case, record):
        yield on_solutions(record, claim), "It holds for the solutions of the equation."
    if claim.sign == "approx" and usual.sides and "n" in f.free_names(usual.sides.left):
        yield replace(claim, in_the_limit=True), "It holds in the limit of a large sample."


def _is_logarithm(head: t.Node) -> bool:
    return isinstance(head, t.Call) and head.name in ("log", *f.LOG_LIKELIHOODS)


def on_trust(claim: Claim) -> Claim:
    return replace(claim, setting=replace(claim.setting, believes=True))


def with_constant(case: Case, record: Record, claim: Claim) -> Claim | None:
    """`= c · kernel` claims only ∝, and `= ... + const` only a constant difference."""
    for side, other in (
        ((case.right, case.left), (case.left, case.right)) if claim.sign == "=" else ()
    ):
        pieces = side.terms if isinstance(side, t.Sum) else [x for x, _ in f.factors_of(side)]
        for piece in pieces if len(pieces) > 1 else ():
            name = piece.name if isinstance(piece, t.Name | t.Call) and piece.name != "I" else ""
            is_taken = name in record.knowledge.model_names or piece in parts(other)
            if name_parts(name).stem not in _CONSTANTS or is_taken:
                continue
            weak = record.claim(case, sign="offset" if isinstance(side, t.Sum) else "propto")
            if weak.variables and not f.free_names(piece) & weak.variables[0]:
                rest = Side.of(replaced(side, piece, t.ONE))
                return replace(weak, right=rest) if side is case.right else replace(weak, left=rest)
    return None


def estimates(record: Record) -> dict[str, str]:
    """The names that the equations in force may settle, each with the one that stands in them."""
    names = record.knowledge.equation_names
    return {name + mark: name for name in names for mark in _ESTIMATES} | {x: x for x in names}


def is_about_equations(case: Case, record: Record) -> bool:
    own = t.names_in(case.left) | t.names_in(case.right)
    return case.link.sign in ("=", "approx") and not own.isdisjoint(estimates(record))


def on_solutions(record: Record, claim: Claim) -> Claim:
    """After an equation in θ, the estimate θ̂ is its solution."""
    knowledge, names = record.knowledge, record.knowledge.equation_names
    used = t.names_in(t.Clauses((claim.left.reading(0), claim.right.reading(0))))
    for estimate, name in estimates(record).items():
        if estimate != name and estimate in used:
            knowledge = knowledge.defining(estimate, Definition(t.Name(name)))
    unknowns = frozenset(x for x in names if f.looks_unknown(x) and x in knowledge.variables)
    setting = Setting(knowledge, unknowns, budget=record.budget)
    return replace(claim, setting=setting, on_solutions=True)


def _undone(case: Case, claim: Claim, mistake: Mistake) -> Iterator[Claim]:
    """The claim with an earlier wrong result taken back, or put in on the other side too."""
    if mistake.written in parts(case.right) and mistake.true != case.right:
        yield replace(claim, right=Side.of(replaced(case.right, mistake.written, mistake.true)))
    if mistake.true in parts(case.left):
        yield replace(claim, left=Side.of(replaced(case.left, mistake.true, mistake.written)))
