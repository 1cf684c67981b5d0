"""Rules on the law of a function of a variable, and on that of a sample's sum or mean."""

from dataclasses import replace

from symbayes.checking import formulas as f
from symbayes.checking import stating
from symbayes.checking.chain import Ruling
from symbayes.checking.claims import Claim, settle
from symbayes.checking.feedback.counterexamples import counterexample
from symbayes.checking.feedback.slips import Slip
from symbayes.checking.knowledge import Knowledge, Variable
from symbayes.checking.laws import family_of, problem_with
from symbayes.checking.reading import prose
from symbayes.checking.reading.worksheet import Side
from symbayes.checking.record import Case, Record
from symbayes.checking.roles import conditions_on_data, keys_of
from symbayes.checking.rules import diagnosis
from symbayes.checking.rules.declaring import as_density, rule_on_law, subject_of_law
from symbayes.checking.rules.verifying import rule
from symbayes.checking.subjects import variable_in, variable_name, variables_in
from symbayes.checking.symbols import statistic_of
from symbayes.notation import tree as t
from symbayes.notation.unicode import unicode

_TOTAL = t.Name("total")


def rule_on_derived_law(case: Case, record: Record) -> Ruling | None:
    knowledge, law = record.knowledge, case.right
    (target, *more), given = subject_of_law(case)
    if more or not isinstance(law, t.Law) or problem_with(law):
        return None
    given += _taken_as_given(target, law, given, knowledge)
    if (statistic := statistic_of(target)) and statistic[1] in knowledge.variables:
        is_total = statistic[0] in ("sum", "mean")
        return _of_total(case, target, given, statistic[1], record) if is_total else None
    inner = variable_in(target, given, knowledge)
    old = knowledge.variables.get((variable_name(inner or target) or "").removesuffix("_new"))
    is_posterior = inner is not None and conditions_on_data((inner,), given, knowledge)
    is_claim = is_posterior or (inner and old and (old.is_fixed or not _may_restate(case, old)))
    if not (inner and old and is_claim) or target == old.written:
        return _of_logarithm(case, target, inner, record)
    if f.as_power(target) and not is_posterior and inner == t.Name(old.name) and not old.is_fixed:
        return None  # `1/σ² ~ ...` declares σ
    data = [x for x in knowledge.data if x != variable_name(inner) and not x.endswith("_new")]
    seen = [x for x in data if x in knowledge.reach([law]) or stating.has_value(x, knowledge)]
    senses = [given] if is_posterior else [given + tuple(map(t.Name, seen)), given]
    cases = [as_density(case, (target,), x) for x in dict.fromkeys(senses)]
    about = [frozenset(keys_of((inner,)))]
    claims = [replace(record.claim(x, sign="propto"), variables=about) for x in cases]
    for claimed, claim in zip(cases, claims, strict=True):
        if record.find(claim).holding:  # the law may yet reach further than the function does
            return rule(claimed, record, replace(claim, sign="="))
    return rule(cases[0], record, claims[0])


def _taken_as_given(
    target: t.Node, law: t.Node, given: tuple[t.Node, ...], knowledge: Knowledge
) -> tuple[t.Node, ...]:
    """In `(y - μ)/σ ~ N(0, 1)` and `ȳ ~ N(μ, σ²/n)`, the parameters are."""
    own = variables_in(target, given, knowledge)
    declared = (knowledge.variables.get((variable_name(x) or "").removesuffix("_new")) for x in own)
    parents = set().union(*(knowledge.parents(x) for x in declared if x))
    named = variables_in(t.Clauses((target, law)), given, knowledge)
    return tuple(x for x in named if variable_name(x) in parents)


def _may_restate(case: Case, old: Variable) -> bool:
    return prose.supposes(case.sentence) or prose.says_prior(case.line) or not old.is_recent


def _of_logarithm(
    case: Case, target: t.Node, inner: t.Node | None, record: Record
) -> Ruling | None:
    """`log y ~ N(μ, σ²)` declares y. After any other such statement, its law is unknown."""
    family = family_of(case.right)
    match target, case.right:
        case t.Call("log", (x,)), t.Law(_, arguments) if family and family.name == "Normal":
            given, law = subject_of_law(case)[1], t.Law("LogNormal", arguments)
            return rule_on_law(as_density(case, (x,), given)._replace(right=law), record)
    if inner and not f.as_power(target):
        record.forget(inner, "~")
    return None


def _of_total(
    case: Case, total: t.Node, given: tuple[t.Node, ...], sample: str, record: Record
) -> Ruling:
    """A law that gives the whole sample's likelihood is that of its sufficient statistic.

    One with another mean or variance is not.
    """
    knowledge, law, variable = record.knowledge, case.right, record.knowledge.variables[sample]
    assert isinstance(law, t.Law)
    names = sorted(filter(f.looks_unknown, knowledge.behind(variable) - {"pi"}))
    likelihood = as_density(case, (t.Name(sample),), given)
    density = Side.of(t.Call(law.name, (t.Given((total,), law.arguments),)))
    claim = replace(record.claim(likelihood, sign="propto"), right=density)
    is_conditional = knowledge.parents(variable) <= {*map(variable_name, given)}
    variables = [frozenset({name}) for name in names]
    if names and is_conditional and record.find(replace(claim, variables=variables)).holding:
        return Ruling("right", "It holds.")
    untold = Ruling("undecided", f"I cannot tell whether this is the law of {unicode(total)}.")
    if t.Index in map(type, f.parts(variable.law or t.ONE)):
        return untold  # no one item stands for the others
    with_total = knowledge.declaring(Variable(_TOTAL.name, _TOTAL, law))
    setting = replace(claim.setting, knowledge=with_total)
    for word, moment in (("mean", "E"), ("variance", "Var")):
        sides = (Side.of(t.question(moment, x, *given)) for x in (total, _TOTAL))
        finding = settle(claim := Claim(next(sides), next(sides), "=", setting))
        if not finding.holding and not diagnosis.obstacle(claim, finding):
            hint = f"{unicode(total)} has another {word} than {unicode(law)}."
            return Ruling("wrong", f"{hint} {counterexample(finding.usual)}", Slip("", hint))
    return untold
