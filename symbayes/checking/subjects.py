"""One spelling for the many ways to write the same question."""

from collections.abc import Sequence

from symbayes.checking import formulas as f
from symbayes.checking.knowledge import Knowledge
from symbayes.checking.symbols import statistic_of
from symbayes.notation import tree as t


def variable_name(node: t.Node) -> str | None:
    """The variable that `θ`, `σ²`, `y_i`, `y_1, ..., y_n`, `ȳ` or `Y = y` is about."""
    match node:
        case t.Relation((x, _), ("=",)):
            return variable_name(x)
        case t.Index(t.Name(name), _):
            return name
    found = f.as_power(node) or (statistic_of(node) or ())[::-1]
    return str(found[0]) if found else None


def variables_in(node: t.Node, given: Sequence[t.Node], knowledge: Knowledge) -> list[t.Node]:
    """The symbols, items and statistics in a formula that are random, once these are given."""
    name = variable_name(node) if isinstance(node, t.Name | t.Index) or statistic_of(node) else None
    if name is None:
        found = (x for child in node.children() for x in variables_in(child, given, knowledge))
        return list(dict.fromkeys(found))
    is_random = name.removesuffix("_new") in knowledge.variables
    return [node] if is_random and name not in map(variable_name, given) else []


def variable_in(node: t.Node, given: Sequence[t.Node], knowledge: Knowledge) -> t.Node | None:
    """The one variable that `bθ`, `ỹ²` or `-log y_i` is a function of."""
    if isinstance(node, t.Name | t.Index | t.Relation | t.Group) or f.asks(node):
        return None
    found = variables_in(node, given, knowledge)
    has_sums = any(isinstance(x, t.Big) and found[0] in f.parts(x) for x in found and f.parts(node))
    return found[0] if len(found) == 1 and not (has_sums or statistic_of(found[0])) else None


def subject_of(question: t.Node, knowledge: Knowledge) -> t.Node:
    """`p(θ | y_1, ..., y_n, n)` and `P(θ | Y = y)` are both p(θ | y)."""
    if not (isinstance(question, t.Call) and f.is_question(question)):
        return question
    targets, conditions = f.sides_of_bar(question)
    is_density = question.name in ("p", "P")
    targets = tuple(_whole(x) if is_density and _is_plain(x, knowledge) else x for x in targets)
    kept = {
        simple
        for condition in conditions
        if not _is_constant(simple := _whole(condition, knowledge.data), knowledge)
    }
    given = t.Given(targets, tuple(sorted(kept, key=repr)))
    return t.Call("p" if is_density else question.name, (given,))


def _is_plain(node: t.Node, knowledge: Knowledge) -> bool:
    """Is this no other power of a variable than the declared one?"""
    power = f.as_power(node)
    declared = power and knowledge.variables.get(power[0].removesuffix("_new"))
    return not (power and declared) or power[1] == (f.as_power(declared.written) or ("", 1))[1]


def _whole(node: t.Node, data: Sequence[str] = ()) -> t.Node:
    """The value of these data is the observed one, and so goes without saying."""
    name = variable_name(node)
    match node:
        case t.Relation((x, value), ("=",)) if name:
            is_said = name in data or (bool(f.free_names(value)) and not f.looks_unknown(name))
            return _whole(x, data) if x == value or (data and is_said) else node
        case t.Index(_, (t.Range(),)) if name:
            return t.Name(name)
        case t.Index():
            return node
    return t.Name(name) if name else node


def _is_constant(node: t.Node, knowledge: Knowledge) -> bool:
    if not isinstance(node, t.Name) or node.name in knowledge.variables:
        return False
    is_parameter = any(node.name in t.names_in(x.statement) for x in knowledge.variables.values())
    return node.name in ("n", "N") or (is_parameter and node.name not in ("theta", "lambda", "p"))
