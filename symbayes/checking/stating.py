"""Recognises the relations that state something: a law, a value or the meaning of a name."""

from collections.abc import Sequence
from dataclasses import replace

from symbayes.checking import formulas as f
from symbayes.checking.formulas import INDEX, parts
from symbayes.checking.knowledge import Definition, Knowledge, Variable
from symbayes.checking.laws import family_of, find_family, is_precision, is_square
from symbayes.checking.subjects import variable_name
from symbayes.checking.symbols import canonical, item_of, lowered, statistic_of
from symbayes.checking.values.functions import FUNCTIONS
from symbayes.notation import tree as t
from symbayes.notation.latex_reader.laws import as_law
from symbayes.notation.latex_reader.statements import as_range
from symbayes.notation.names import name_parts
from symbayes.notation.substitution import replaced, substituted
from symbayes.notation.unicode import unicode

_DATA_LETTERS = {"x", "y", "z", "t", "k", "X", "Y", "Z", "D", "data"}
_INVERSES = {"log": "exp", "exp": "log", "logit": "expit"}


def definition(left: t.Node, right: t.Node, knowledge: Knowledge) -> tuple[str, Definition] | None:
    """The name to which `left = right` would give a meaning, and that meaning."""
    is_value = not f.free_names(right) - {"pi", "e"} and not f.asks(right)
    match left, right:
        case t.Words(text), _:
            return "".join(filter(str.isalnum, text)) or "text", Definition(right, (), is_value)
        case _, t.Index(t.Name(name), (t.Range(_, size),)) | t.Group(
            _, (t.Index(t.Name(name), (t.Range(_, size),)),)
        ):
            return f"size({name})", Definition(size)
        case t.Name(name) | t.Index(t.Name(name), (t.Range(),)), t.Group(_, items):
            is_data = all(f.literal(item) is not None for item in items)
            return f"{name}[]" if is_data else f"list({name})", Definition(t.ONE, items, True)
        case t.Name(name), t.Numbers(text):
            items = tuple(f.number(float(x)) for x in text.split(",") if x.strip())
            return f"{name}[]", Definition(t.ONE, items, True)
        case t.Index(t.Name(name), (t.Name() as index,)), _:
            return f"{name}[i]", Definition(right, (index,), is_value)
        case t.Call(name, arguments), _ if not f.is_question(left) and not statistic_of(left):
            inside = [x for side in f.sides_of_bar(left) for x in side]
            is_known = (
                (name, len(inside)) in FUNCTIONS
                or isinstance(arguments[0], t.Relation)
                or ((len(inside) > 1 or len(name) > 1) and find_family(name))
            )
            is_new = not is_known and not (name.endswith("'") or f.literal(inside[0]) is not None)
            return (f"{name}()", Definition(right, tuple(inside))) if is_new else None
    if (statistic := statistic_of(left)) and is_value:
        return f"{statistic[0]}({statistic[1]})", Definition(right, (), True)
    new = _defined_name(left, right, knowledge)
    formula = _isolated(new, left, right) if new else None
    return (new, Definition(formula, (), is_value)) if new and formula else None


def _defined_name(left: t.Node, right: t.Node, knowledge: Knowledge) -> str | None:
    """The new name in `σ²`, `1/τ_n²`, `ν_n σ_n²` or `log φ`."""
    if isinstance(left, t.Call) and left.name in _INVERSES:
        left = left.arguments[0]
    factors = [factor for factor, _ in f.factors_of(left) if f.literal(factor) is None]
    powers = [f.as_power(factor) for factor in factors]
    names = [power[0] for power in powers if power and power[0] not in f.free_names(right)]
    if None in powers or not names or len(powers) > 3:
        return None
    if len(powers) == 1:
        has_coefficient = not f.as_power(left)
        return None if has_coefficient and names[0] in knowledge.current.definitions else names[0]
    stated = knowledge.model_names
    marked = [x for x in names if name_parts(x)[1:] != ("", (), 0) and x not in stated]
    fresh = [name for name in marked if name not in knowledge.definitions]
    return fresh[0] if fresh and f.free_names(right) else None


def _isolated(name: str, left: t.Node, right: t.Node) -> t.Node | None:
    if isinstance(left, t.Call):
        return _isolated(name, left.arguments[0], t.Call(_INVERSES[left.name], (right,)))
    factors = list(f.factors_of(left))
    own = [pair for pair in factors if name in f.free_names(pair[0])]
    if len(own) != 1 or (power := f.as_power(own[0][0])) is None or not power[1]:
        return None
    others = [(node, not is_below) for node, is_below in factors if node is not own[0][0]]
    value = f.from_factors([(right, False), *others]) if others else right
    exponent = power[1] * (-1 if own[0][1] else 1)
    return value if exponent == 1 else t.Power(value, f.number(1 / exponent))


def with_definition(knowledge: Knowledge, name: str, meaning: Definition) -> Knowledge:
    """Data bring their count with them, and replace whatever was known of the same sample."""
    sample = name[:-2] if name.endswith("[]") else statistic_sample(name)
    if sample:
        stale = {f"{sample}[]", sample, *(f"{word}({sample})" for word in ("sum", "mean"))}
        if name.partition("(")[0] in ("var", "max", "min"):
            stale = {f"{sample}[]"}
        kept = {k: x for k, x in knowledge.definitions.items() if k not in stale or x.is_fixed}
        knowledge = replace(knowledge, definitions=kept)
    variable = knowledge.variables.get(sample)
    is_data = not f.looks_unknown(sample) if variable else sample.split("_")[0] in _DATA_LETTERS
    if name.endswith("[]") and is_data:
        size = (variable and variable.size) or t.Name("n")
        trials = [x.law.arguments for x in knowledge.variables.values() if isinstance(x.law, t.Law)]
        if isinstance(size, t.Name) and not any(size in arguments for arguments in trials):
            count = meaning._replace(formula=t.Number(str(len(meaning.arguments))), arguments=())
            knowledge = knowledge.defining(size.name, count)
    return knowledge.defining(name, meaning)


def statistic_sample(name: str) -> str:
    word, _, rest = name.partition("(")
    return rest[:-1] if word in ("sum", "mean", "var", "max", "min") else ""


def declarations(
    targets: Sequence[t.Node], right: t.Node, bounds: Sequence[t.Node], knowledge: Knowledge
) -> list[Variable]:
    """The variables of `targets ~ right`, where that is a law, or of `p(target) = right`."""
    found = [_variable(target, right, bounds, knowledge) for target in _as_sample(targets)]
    return [] if None in found else [variable for variable in found if variable]


def _as_sample(targets: Sequence[t.Node]) -> Sequence[t.Node]:
    """`y_1, y_2, y_3` is a sample of three."""
    items = [item_of(x.name) if isinstance(x, t.Name) else None for x in targets]
    stem = items[0][0] if items[0] else ""
    counted = [(stem, t.Number(str(at + 1))) for at in range(len(items))]
    if len(items) > 1 and items == counted and not f.looks_unknown(stem):
        return [t.Index(t.Name(stem), (t.Range(t.ONE, counted[-1][1]),))]
    return targets


def _variable(
    target: t.Node, right: t.Node, bounds: Sequence[t.Node], knowledge: Knowledge
) -> Variable | None:
    size, value = None, None
    match right:
        case t.Product((t.Law() as right, t.Call("I", (bound,)))):
            bounds = [*bounds, bound]
    if isinstance(target, t.Relation) and target.signs == ("=",):
        target, value = target.operands
    if isinstance(target, t.Call) and (statistic := statistic_of(target)):
        if statistic[0] != "mean" or statistic[1] in knowledge.variables:
            return None
        target = t.Name(f"{lowered(statistic[1])}_bar")
    name = variable_name(target)
    if name is None or statistic_of(target):
        return None
    if lowered(name) not in t.names_in(right) or not _is_law(right):
        target = substituted(target, {name: t.Name(lowered(name))})
        name = lowered(name)
    if value is not None and value != target:
        if not isinstance(value, t.Name):
            return None
        right, *bounds = (replaced(x, value, target) for x in (right, *bounds))
    if isinstance(target, t.Index):
        if len(target.indices) != 1:
            return None
        (index,) = target.indices
        if isinstance(index, t.Sum):
            name = f"{name}_new"
            return Variable(name, t.Name(name), right) if _is_law(right) else None
        size = index.high if isinstance(index, t.Range) else _range_of(index, bounds)
        is_whole = isinstance(index, t.Range) and not _is_law(right)
        if isinstance(index, t.Name):
            right, *bounds = (replaced(x, index, INDEX) for x in (right, *bounds))
        target = t.Name(name) if is_whole else t.Index(t.Name(name), (INDEX,))
    own = tuple(x for x in map(as_range, bounds) if target in parts(x))
    if _is_law(right):
        return Variable(name, target, right, conditions=own, size=size)
    items = [x for x in parts(right) if variable_name(x) == name and not f.as_power(x)]
    is_whole = not isinstance(target, t.Index) and bool(
        items or not (own or name in t.names_in(right))
    )
    indicators = [x.arguments[0] for x in parts(right) if isinstance(x, t.Call) and x.name == "I"]
    rows = [row[1] for x in parts(right) if isinstance(x, t.Cases) for row in x.rows[:1] if row[1]]
    domain = f.narrowed(f.REAL, target, t.Logic("and", (*own, *indicators, *rows)))
    return Variable(
        name,
        target,
        formula=right,
        conditions=own,
        domain=None if domain == f.REAL else domain,
        size=size,
        is_of_whole_sample=is_whole and not f.looks_unknown(name),
    )


def _is_law(node: t.Node) -> bool:
    return t.Law in map(type, parts(node))


def _range_of(index: t.Node, bounds: Sequence[t.Node]) -> t.Node | None:
    for bound in map(as_range, bounds):
        match bound:
            case t.Relation((x, t.Range(_, high) | t.Group("{}", (*_, t.Dots(), high))), _) if (
                x == index
            ):
                return high
    return None


def law_in(node: t.Node, target: t.Node) -> t.Node | None:
    """The law that `Beta(θ | a, b)` or `Beta(a, b)` names as the density of the target."""
    if not (isinstance(node, t.Call) and (family := family_of(node))):
        return None
    about, parameters = f.sides_of_bar(node)
    if not parameters and len(about) > len(family.parameters):
        about, parameters = about[:1], about[1:]
    is_own = not parameters or variable_name(about[0]) == variable_name(target)
    return as_law(t.Call(node.name, parameters or about)) if is_own else None


def with_variable(knowledge: Knowledge, variable: Variable, convention: str | None) -> Knowledge:
    """A new declaration leaves its family's convention open again, unless it shows it itself."""
    law = variable.law
    family = find_family(law.name) if isinstance(law, t.Law) else None
    is_change = (old := knowledge.variables.get(variable.name)) and old.law and old.law != law
    definitions = {
        name: x._replace(is_old=True)
        if is_change and not x.is_fixed and not (x.is_value and x.is_recent)
        else x
        for name, x in knowledge.definitions.items()
        if not (is_change and name.endswith("()"))
    }
    knowledge = replace(knowledge, definitions=definitions).declaring(variable)
    others = {
        k: replace(x, law=x.law and canonical(x.law, knowledge))
        for k, x in knowledge.variables.items()
    }
    knowledge = replace(knowledge, variables=others)
    if not (isinstance(law, t.Law) and family):
        return knowledge
    keywords = {x.name for x in law.arguments if isinstance(x, t.Keyword)}
    convention = next(iter(keywords & {"rate", "scale", "sd", "precision"}), convention)
    if family.name in ("Normal", "LogNormal") and law.arguments and is_precision(law.arguments[-1]):
        knowledge = knowledge.hearing("N takes a precision")
    if family.name == "Normal":
        laws = (x.law for x in knowledge.variables.values() if isinstance(x.law, t.Law))
        spreads = (x.arguments[-1] for x in laws if find_family(x.name) is family)
        convention = convention or ("variance" if any(map(is_square, spreads)) else None)
    if convention is None:
        return replace(knowledge, settled=knowledge.settled - {family.name})
    conventions = {**knowledge.conventions, family.name: convention}
    return replace(knowledge, conventions=conventions, settled=knowledge.settled | {family.name})


def with_names_for(declared: t.Node, law: t.Node, knowledge: Knowledge) -> Knowledge:
    """Beside a model's Gamma(2, 5), a document's Gamma(α, β) gives α and β their values."""
    family = family_of(declared)
    if not (family and isinstance(law, t.Law) and family is family_of(law)):
        return knowledge
    taken = knowledge.model_names | knowledge.definitions.keys()
    for ours, theirs in zip(declared.children(), law.arguments, strict=False):
        value, power = ours.value if isinstance(ours, t.Keyword) else ours, f.as_power(theirs)
        if power and power[0] not in taken and (found := definition(theirs, value, knowledge)):
            is_scale = ours == t.Keyword("scale", value) and "rate" in family.parameters
            doubt = f"{unicode(theirs)} may be the model's scale, or its rate." * is_scale
            knowledge = knowledge.defining(found[0], found[1]._replace(doubt=doubt))
    return knowledge


def values_put_in(left: t.Node, right: t.Node) -> list[tuple[t.Node, t.Node]]:
    """The symbols and their numbers, if the right side is the left with numbers put in."""
    pairs: dict[t.Node, t.Node] = {}

    def matches(ours: t.Node, theirs: t.Node) -> bool:
        is_symbol = f.as_power(ours) or statistic_of(ours)
        if is_symbol and f.literal(theirs) is not None:
            return pairs.setdefault(ours, theirs) == theirs
        a, b = _operands(ours), _operands(theirs)
        return ours == theirs or (
            bool(a[1]) and a[0] == b[0] and len(a[1]) == len(b[1]) and all(map(matches, a[1], b[1]))
        )

    return list(pairs.items()) if matches(left, right) and len(pairs) > 1 else []


def _operands(node: t.Node) -> tuple[object, list[t.Node]]:
    if isinstance(node, t.Call | t.Law):
        return node.name.lower(), [] if f.is_question(node) else node.children()
    return type(node), [] if isinstance(node, t.Big) else node.children()


def keys_of(name: str) -> tuple[str, ...]:
    """Where a symbol's value or a sample's data are kept among the definitions."""
    return name, f"{name}[]", f"sum({name})", f"mean({name})"


def has_value(name: str, knowledge: Knowledge) -> bool:
    return any(key in knowledge.current.definitions for key in keys_of(name))
