"""Rules on `θ ~ ...` and `p(θ) = ...`: each states the model, or claims something of it."""

from dataclasses import replace

from symbayes.checking import formulas as f
from symbayes.checking import stating
from symbayes.checking.chain import Chain, Ruling
from symbayes.checking.claims import Claim, settle
from symbayes.checking.formulas import parts
from symbayes.checking.knowledge import Knowledge, Variable
from symbayes.checking.laws import family_of, find_family, problem_with
from symbayes.checking.meaning.resolution import Setting
from symbayes.checking.reading import prose
from symbayes.checking.reading.worksheet import Side
from symbayes.checking.record import Case, Record
from symbayes.checking.roles import conditions_on_data, keys_of, names_of
from symbayes.checking.rules import diagnosis
from symbayes.checking.rules.acquitting import acquit
from symbayes.checking.rules.verifying import convict, rule
from symbayes.checking.shorthand import spelt_out
from symbayes.checking.symbols import item_of
from symbayes.notation import tree as t
from symbayes.notation.substitution import replaced
from symbayes.notation.unicode import unicode

_STATES_MODEL = Ruling("given", "It states the model.")


def _declared(name: str, knowledge: Knowledge) -> Variable | None:
    """The variable of this name, or the one of which it is a fresh draw or an item."""
    known, item = knowledge.variables, item_of(name)
    sample = known.get(item[0]) if item else None
    is_item = sample is not None and isinstance(sample.written, t.Index)
    return known.get(name) or known.get(name.removesuffix("_new")) or (sample if is_item else None)


def declare(case: Case, variables: list[Variable], record: Record) -> Ruling:
    for variable in variables:
        old = record.knowledge.variables.get(variable.name)
        if old and old.is_fixed:
            continue
        is_unknown = f.looks_unknown(variable.name)
        if case.link.is_sample and isinstance(variable.written, t.Name) and not is_unknown:
            variable = replace(variable, written=t.Index(variable.written, (f.INDEX,)))
        is_change = old is None or old.law != variable.law
        is_listed = old and old.is_recent and old.name in record.fresh and old.law and variable.law
        if old and is_listed and is_change and not (is_unknown and prose.says_prior(case.line)):
            doubt = f"The text lists several laws for {unicode(old.written)}."
            variable = replace(
                variable, rivals=(replace(old, rivals=()), *old.rivals[:2]), doubt=doubt
            )
        if not variable.conditions and prose.truncates(case.sentence, case.next_line):
            variable = replace(variable, doubt="The text speaks of a bound that no formula states.")
        ranges = (x for bound in case.chain.bounds for x in parts(bound) if isinstance(x, t.Range))
        if any(f.free_names(x.low) for x in ranges):
            variable = replace(variable, doubt="Its law is stated for a part of the sample only.")
        convention = None
        if family := family_of(variable.law or t.ONE):
            convention = prose.convention_named(family.name, case.line, case.next_line)
            if is_change or (old and not old.is_recent):
                record.witnesses.release(family.name)
            if family.name in ("Normal", "LogNormal") and (
                record.has_heard_of_precision or prose.speaks_of_precision(case.next_line, 40)
            ):
                record.knowledge = record.knowledge.hearing("N takes a precision")
        record.note_stated(variable.name)
        record.knowledge = stating.with_variable(record.knowledge, variable, convention)
    return _STATES_MODEL


def as_density(case: Case, targets: tuple[t.Node, ...], given: tuple[t.Node, ...]) -> Case:
    """`θ | y ~ law` claims that p(θ | y) is the law's density."""
    head = t.Call("p", (t.Given(targets, given),) if given else targets)
    chain = Chain.starting(Side.of(head))
    chain.bounds = case.chain.bounds
    return case._replace(chain=chain, left=head)


def law_claim(case: Case, record: Record) -> Claim:
    """Two densities that are proportional are equal, and so no integral is needed."""
    claim, targets = record.claim(case, sign="propto"), f.sides_of_bar(case.left)[0]
    return replace(claim, variables=[frozenset(keys_of(targets))], is_of_likelihood=False)


def subject_of_law(case: Case) -> tuple[tuple[t.Node, ...], tuple[t.Node, ...]]:
    """What stands before `~` and what that is given, perhaps at the head of the chain."""
    for side in (case.left, *[case.chain.head.tree] * (not case.is_first)):
        if isinstance(side, t.Call) and side.name in ("p", "P"):
            return f.sides_of_bar(side)
    return t.clauses(case.left), ()


def rule_on_law(case: Case, record: Record) -> Ruling:
    left, law, knowledge = case.left, case.right, record.knowledge
    targets, given = subject_of_law(case)
    laws = [x for x in parts(law) if isinstance(x, t.Law)]
    variables = stating.declarations(targets, law, case.chain.bounds, knowledge) if laws else []
    if isinstance(law, t.Name) or (isinstance(law, t.Law) and law.name in ("p", "q")):
        if isinstance(law, t.Name):
            record.forget(left, "~")
        return Ruling("given", "It names a density.")
    if any("_step" in name for name in t.names_in(t.Clauses(targets))) and (
        given or not names_of(targets) or f.looks_unknown(names_of(targets)[0])
    ):
        return Ruling("given", "It is a step of an iteration.")
    unknown = next((x.name for x in laws if not find_family(x.name) and x.name != "Discrete"), None)
    if problem := (not unknown and variables and problem_with(law)):
        record.forget(left, "~")
        return Ruling("undecided", problem)
    if not variables or unknown:
        record.forget(left, "~")
        what = (
            f"I do not know the family {unknown}"
            if unknown
            else f"I do not work out the law of {unicode(t.Clauses(targets))}"
            if laws
            else "I cannot read what follows ~ as a law"
        )
        return Ruling("undecided", f"{what}.")
    names = [variable.name for variable in variables]
    if conditions_on_data(targets, given, knowledge):
        if len(targets) > 1:
            return Ruling("undecided", "I do not work out a joint law.")
        claimed = as_density(case, targets, given)
        return rule(claimed, record, law_claim(claimed, record))
    old = _declared(names[0], knowledge)
    if old is None or len(variables) > 1 or (old.law == variables[0].law and not old.is_fixed):
        return declare(case, variables, record)
    return _law_again(case, given, old, variables[0], record)


def _law_again(
    case: Case, given: tuple[t.Node, ...], old: Variable, new: Variable, record: Record
) -> Ruling:
    """A second law for a variable: its marginal, its posterior, the same again, or a new model."""
    knowledge, (target, *more) = record.knowledge, subject_of_law(case)[0]
    is_item = isinstance(target, t.Index) and isinstance(target.indices[0], t.Name) and not more
    targets = (target if is_item else new.written,)
    used, parents = knowledge.reach([case.right]), knowledge.parents(old)
    if _is_marginal(case, given, old, parents, knowledge):
        marginal = as_density(case, targets, given)
        ruling = rule(marginal, record, law_claim(marginal, record))
        is_meant = prose.says_marginal(case.line) and not f.looks_unknown(old.name)
        if ruling.verdict in ("right", "carried") or is_meant or old.is_fixed:
            return ruling
    children = [
        x.name
        for x in knowledge.children(old.name)
        if not f.looks_unknown(x.name) and "_new" not in x.name
    ]
    seen = [name for name in children if name in used or stating.has_value(name, knowledge)]
    if seen and (used & {*seen} or old.is_fixed or not prose.says_prior(case.line)):
        others = sorted(used & knowledge.variables.keys() - {*seen, old.name})
        posterior = as_density(case, targets, tuple(map(t.Name, (*seen, *others))))
        claim = law_claim(posterior, record)
        finding = record.find(claim)
        if acquittal := acquit(posterior, record, claim, finding):
            if not (old.is_fixed or used & {*seen}):
                record.knowledge = prose.with_possible_prior(record.knowledge, old, case.right)
            return acquittal
        if used & {*seen} and not old.doubt:
            return convict(posterior, record, claim, finding)
    if not old.is_fixed:
        return declare(case, [new], record)
    return _against_fixed(
        as_density(case, targets, tuple(map(t.Name, sorted(parents)))), old, record
    )


def _is_marginal(
    case: Case, given: tuple[t.Node, ...], old: Variable, parents: set[str], knowledge: Knowledge
) -> bool:
    """Are the variable's parents averaged out, with at most their own parents given?"""
    above = set().union(*(knowledge.behind(knowledge.variables[x]) for x in parents))
    is_given_above = not given or (not old.doubt and {*names_of(given)} <= above)
    return bool(parents) and is_given_above and not parents & knowledge.reach([case.right, *given])


def _against_fixed(case: Case, old: Variable, record: Record) -> Ruling:
    """The document restates a law of the given model, perhaps with names for its numbers."""
    knowledge = stating.with_names_for(old.law or t.ONE, case.right, record.knowledge)
    claim = law_claim(case, record)
    open_to_all = replace(knowledge, settled=frozenset())
    trial = settle(replace(claim, setting=replace(claim.setting, knowledge=open_to_all))).holding
    if trial is None:
        return rule(case, record, claim)
    record.knowledge = replace(
        knowledge, conventions={**knowledge.conventions, **trial.conventions}
    )
    return _STATES_MODEL


def rule_on_density(case: Case, record: Record) -> Ruling | None:
    """The first formula for a prior or a likelihood states it, unless the model did so before."""
    knowledge, variables = record.knowledge, _stated_by_formula(case, record)
    if not variables:
        return _flat_on_another_scale(case, record)
    new = variables[0]
    if {
        x.name for x in knowledge.children(new.name) if not (x.doubt or f.looks_unknown(x.name))
    } & t.names_in(case.right):
        return Ruling("undecided", "It has the data in it, but is not written as given them.")
    old = _declared(new.name, knowledge)
    is_of_items = old and isinstance(old.written, t.Index) and f.looks_unknown(old.name)
    if is_of_items and t.Index in map(type, parts(case.right)) and f.as_power(new.written):
        return None
    if old is None or not f.asks(case.left):
        return declare(case, variables, record)
    parents, given = (
        knowledge.parents(old) - {x.name for x in variables},
        f.sides_of_bar(record.head_of(case))[1],
    )
    is_marginal = _is_marginal(case, given, old, parents, knowledge)
    claim = record.claim(case)
    if (
        old.is_fixed
        or (is_marginal and old.law and not prose.supposes(case.sentence))
        or (claim.sign == "propto" and not claim.variables)
    ):
        return None
    finding = record.find(claim)
    if ruling := acquit(case, record, claim, finding):
        return ruling
    is_new_example = (not old.is_recent or new.is_kernel) and prose.supposes(case.sentence)
    if is_marginal and not (f.looks_unknown(new.name) or is_new_example):
        return convict(case, record, claim, finding)
    has_lost = diagnosis.mismatch(finding.usual).lost and f.looks_unknown(new.name)
    is_other_model = diagnosis.obstacle(claim, finding) or old.law is None or new.law or has_lost
    if (
        is_other_model
        or (is_marginal and is_new_example)
        or new.name not in t.names_in(case.right)
        or (not old.is_recent and (prose.supposes(case.sentence) or _is_normalised(new)))
    ):
        return declare(case, variables, record)
    ruling = convict(case, record, claim, finding)
    if ruling.slip and not ruling.slip.name and _is_normalised(new, if_untold=False):
        record.forget(record.head_of(case), "=")
        return Ruling("undecided", "It is a density, but of another law than the declared one.")
    return ruling


def _flat_on_another_scale(case: Case, record: Record) -> Ruling | None:
    """`p(log σ) ∝ 1` states a prior, unless the given model has one."""
    match case.left:
        case t.Call("p", (t.Call("log" | "logit", (x,)) as function,)) if case.is_first:
            power = f.as_power(x)
        case _:
            return None
    old = power and record.knowledge.variables.get(power[0])
    is_flat = f.free_names(case.right) <= {"c", "const", "constant"}
    if not (power and is_flat and case.link.sign == "propto") or (old and old.is_fixed):
        return None
    slope = t.Fraction(t.ONE, x if function.name == "log" else f.times(x, f.minus(t.ONE, x)))
    domain = f.POSITIVE if function.name == "log" else f.UNIT
    return declare(case, [Variable(power[0], x, None, slope, (), domain, is_kernel=True)], record)


def _stated_by_formula(case: Case, record: Record) -> list[Variable]:
    """The variables whose density this may state. Of a joint prior, the first has the formula."""
    knowledge, power = record.knowledge, f.as_power(case.left)
    head = case.chain.head.tree and spelt_out(case.chain.head.tree, knowledge)
    is_shorthand = case.is_first and case.link.sign == "propto"  # σ ∝ 1/σ for p(σ) ∝ 1/σ
    if is_shorthand and power and f.free_names(case.right) <= {power[0]}:
        return [Variable(power[0], case.left, formula=case.right, is_kernel=True)]
    if not (isinstance(head, t.Call) and head.name in ("p", "P")) or case.link.sign == "approx":
        return []
    targets, given = f.sides_of_bar(head)
    if f.asks(case.right) or not f.asks(case.left) or conditions_on_data(targets, given, knowledge):
        return []
    if any(isinstance(x, t.Relation) and x.signs != ("=",) for x in targets):
        return []
    if any(
        isinstance(x, t.Relation)
        and f.literal(x.operands[-1]) is not None
        and f.looks_unknown(min(t.names_in(x), default="x"))
        for x in given
    ):
        return []
    law = stating.law_in(case.right, targets[0])
    law = None if law and problem_with(law) else law
    variables = stating.declarations(targets, law or case.right, case.chain.bounds, knowledge)
    definitions, is_kernel = (
        knowledge.current.definitions,
        "propto" in (case.link.sign, case.chain.since_head),
    )
    if not variables or any(
        x.name in definitions and not definitions[x.name].is_value for x in variables
    ):
        return []
    first, *rest = (replace(x, is_kernel=is_kernel and law is None) for x in variables)
    if all(f.looks_unknown(x.name) or (rest and x.name in f.CONSTANT_LETTERS) for x in variables):
        return (
            [first, *(replace(x, formula=t.ONE, is_kernel=True) for x in rest)]
            if not (law and rest)
            else []
        )
    is_value = (
        not law
        and not is_kernel
        and (
            not f.free_names(case.right) or (not given and first.name not in t.names_in(case.right))
        )
    )
    return [] if rest or is_value else [first]


def _is_normalised(variable: Variable, if_untold: bool = True) -> bool:
    """A formula that is a density in its own right may start a new model. A kernel always may."""
    if variable.is_kernel or variable.is_of_whole_sample or variable.formula is None:
        return if_untold
    x = t.Name("x_0") if isinstance(variable.written, t.Index) else variable.written
    body = replaced(variable.formula, variable.written, x)
    ranges = [
        ("int", t.Neg(f.INFINITY), f.INFINITY),
        ("int", t.ZERO, f.INFINITY),
        ("int", t.ZERO, t.ONE),
    ]
    ranges += [("sum", t.ZERO, f.INFINITY), ("sum", t.ONE, f.INFINITY), ("sum", t.ZERO, t.ONE)]
    totals = Side.of(*(t.Big(word, body, x, low, high) for word, low, high in ranges))
    return settle(Claim(totals, Side.of(t.ONE), "=", Setting(Knowledge()))).holding is not None
