"""What the symbols of a question are: parameters, data, or what `∝` is about."""

from symbayes.checking import formulas as f
from symbayes.checking.knowledge import Knowledge
from symbayes.checking.subjects import variable_in, variable_name
from symbayes.checking.symbols import lowered
from symbayes.notation import tree as t
from symbayes.notation.names import name_parts

_USUAL_UNKNOWNS = ("theta", "lambda", "mu", "p", "pi", "phi", "tau", "sigma", "psi", "eta", "x")


def is_likelihood(head: t.Node, knowledge: Knowledge) -> bool:
    """Is this p(y | θ) or L(θ)?"""
    if not isinstance(head, t.Call):
        return False
    if head.name in (*f.LIKELIHOODS, *f.LOG_LIKELIHOODS):
        return True
    targets, conditions = (names_of(side) for side in f.sides_of_bar(head))
    constants = knowledge.model_names - knowledge.variables.keys()  # one may have an unread prior
    is_of_data = bool(targets) and not any(is_unknown(x, knowledge) for x in targets)
    is_of_data &= not {*targets} <= constants & f.CONSTANT_LETTERS
    return (
        head.name in ("p", "P") and is_of_data and any(is_unknown(x, knowledge) for x in conditions)
    )


def names_of(nodes: tuple[t.Node, ...]) -> list[str]:
    return [name for node in nodes if (name := variable_name(node))]


def keys_of(nodes: tuple[t.Node, ...]) -> list[str]:
    """Their names, with `y_new` for y[n + 1]."""
    return [f"{name}_new" if _is_next(x) else name for x in nodes for name in names_of((x,))]


def _is_next(node: t.Node) -> bool:
    return isinstance(node, t.Index) and isinstance(node.indices[0], t.Sum)


def is_unknown(name: str, knowledge: Knowledge) -> bool:
    """A parameter is a variable that another depends on, or else a symbol that looks like one."""
    return f.looks_unknown(name) or (name in knowledge.variables and bool(knowledge.children(name)))


def conditions_on_data(
    targets: tuple[t.Node, ...], given: tuple[t.Node, ...], knowledge: Knowledge
) -> bool:
    """Is this a posterior or a predictive, not a part of the model?"""
    about = [lowered(name) for name in names_of(targets)]
    if len(names_of(given)) < len(given):
        return True
    for name in map(lowered, names_of(given)):
        variable = knowledge.variables.get(name)
        if (name in ("D", "data") and not variable) or any(
            x.removesuffix("_new") == name for x in about
        ):
            return True
        if variable and set(about) & knowledge.parents(variable):
            return True
        if f.looks_unknown(name) or (not variable and name.split("_")[0] in f.CONSTANT_LETTERS):
            continue
        is_data = variable and knowledge.parents(variable) and not is_unknown(name, knowledge)
        is_known = any(name_parts(x).stem in knowledge.variables for x in about)
        if all(map(f.looks_unknown, about)) or (
            is_data and (is_known or name not in f.CONSTANT_LETTERS)
        ):
            return True
    return False


def proportional_in(
    head: t.Node, sides: tuple[t.Node, t.Node], knowledge: Knowledge, stated: frozenset[str]
) -> tuple[list[frozenset[str]], bool]:
    """What `∝` may be about, the likeliest first, and whether that is more than a guess."""
    present = knowledge.reach(sides)
    while isinstance(head, t.Call) and head.name in ("log", "sqrt", "abs"):
        head = head.arguments[0]
    if isinstance(head, t.Product) and (asked := [x for x in head.factors if f.is_question(x)]):
        head = next((x for x in asked if not is_likelihood(x, knowledge)), asked[0])
    if isinstance(head, t.Call) and (f.is_question(head) or not _is_special(head.name)):
        targets, conditions = f.sides_of_bar(head)
        valued = [x.operands[1] for x in targets if isinstance(x, t.Relation)]
        inner = (variable_in(x, conditions, knowledge) or x for x in targets)
        own = [*keys_of(tuple(inner)), *(x.name for x in valued if isinstance(x, t.Name))]
        unknowns = [name for name in own if is_unknown(name, knowledge)]
        if head.name in ("p", "P") and is_likelihood(head, knowledge):
            return _of_likelihood(own, names_of(conditions), sides[1], knowledge), True
        if isinstance(sides[0], t.Law) and not (unknowns or conditions):  # y ~ Bin(n, θ) ∝ ...
            return _of_likelihood(own, sorted(t.names_in(sides[0])), sides[1], knowledge), False
        if is_likelihood(head, knowledge) and not unknowns:  # L(y | θ)
            own = [x for x in names_of(conditions) if is_unknown(x, knowledge)] or own
        if own:
            return [frozenset(unknowns or own)], True
    declared = [x for x in knowledge.variables if x in present and is_unknown(x, knowledge)]
    if declared or stated:
        return [stated] if stated & present or not declared else _together_and_apart(declared), True
    candidates = sorted(
        (
            name
            for name in present
            if name_parts(name)[1:] == ("", (), 0) and name in _USUAL_UNKNOWNS
        ),
        key=_USUAL_UNKNOWNS.index,
    )
    is_sure = len(candidates) == 1 or "theta" in candidates
    return [frozenset(candidates[:1])] if candidates else [], is_sure


def _is_special(name: str) -> bool:
    return name in ("Gamma", "B", "exp", "binomial", "factorial", "mean", "N", "Beta", "max", "min")


def _together_and_apart(names: list[str]) -> list[frozenset[str]]:
    return [frozenset(names), *(frozenset({name}) for name in names if len(names) > 1)]


def _of_likelihood(
    data: list[str], given: list[str], right: t.Node, knowledge: Knowledge
) -> list[frozenset[str]]:
    """A likelihood is a function of the parameter, though one density may be meant as one of y."""
    unknowns = [name for name in given if is_unknown(name, knowledge)]
    declared = [name for name in unknowns if name in knowledge.variables]
    found = _together_and_apart(declared or unknowns)
    has_sample = any(isinstance(x, t.Big | t.Index) or x == t.Name("n") for x in right.walk())
    keeps_all = all(set(data) & t.names_in(x) for x, _ in f.factors_of(right))
    return [*found, frozenset(data)] if keeps_all and not has_sample else found
