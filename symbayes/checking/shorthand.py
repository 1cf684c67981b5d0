"""Spells out what a document abbreviates: "posterior", `θ | ·` and `yⁿ`."""

from symbayes.checking import formulas as f
from symbayes.checking.formulas import parts
from symbayes.checking.knowledge import Knowledge, Variable
from symbayes.notation import tree as t

_STAGES = ("prior", "likelihood", "posterior")
_SUMMARIES = {
    **dict.fromkeys(("", "distribution", "density"), "p"),
    **{"mean": "E", "variance": "Var", "mode": "mode", "median": "median"},
}
_THE_REST = {"·", "−", "rest", "else", "others", "everything else", "all else", "all others"}


def spelt_out(node: t.Node, knowledge: Knowledge) -> t.Node:
    """A side that is only `θ | y` stands for its density."""
    if "has_shorthand" not in vars(node):
        vars(node)["has_shorthand"] = any(map(_is_shorthand, parts(node)))
    node = _spelt_out(node, knowledge) if vars(node)["has_shorthand"] else node
    return t.Call("p", (node,)) if isinstance(node, t.Given) else node


def for_all_items(density: t.Node, product: t.Node) -> t.Node | None:
    """In `p(y_i | θ) = Π_i ...` the left side is meant of the whole sample."""
    indices = {x.variable for x in parts(product) if isinstance(x, t.Big) and x.operator == "prod"}
    indices -= {*map(t.Name, f.free_names(product))}

    def whole(node: t.Node) -> t.Node:
        is_item = isinstance(node, t.Index) and node.indices[0] in indices
        return node.children()[0] if is_item else node.map(whole)

    found = whole(density) if indices and f.is_question(density) else density
    return None if found == density else found


def is_bayes_in_words(left: t.Node, right: t.Node) -> bool:
    factors = right.factors if isinstance(right, t.Product) else ()
    return _words(left) == "posterior" and sorted(map(_words, factors)) == ["likelihood", "prior"]


def _words(node: t.Node) -> str:
    text = node.text if isinstance(node, t.Words) else node.name if isinstance(node, t.Name) else ""
    return text.strip().lower()


def _is_shorthand(node: t.Node) -> bool:
    return _is_the_rest(node) or _words(node).startswith(_STAGES) or _whole_sample(node) is not node


def _is_the_rest(node: t.Node) -> bool:
    return isinstance(node, t.Dots) or _words(node) in _THE_REST


def _whole_sample(node: t.Node) -> t.Node:
    match node:
        case t.Power(t.Name(name) as sample, t.Name("n")) if name.lower() in ("w", "x", "y", "z"):
            return sample
    return node


def _spelt_out(node: t.Node, knowledge: Knowledge) -> t.Node:
    match node:
        case t.Words() | t.Name():
            return _stage(_words(node), knowledge) or node
        case t.Given(targets, (only,)) if _is_the_rest(only):
            others = _others(set().union(*map(t.names_in, targets)), knowledge)
            return t.Given(targets, others) if others else node
        case t.Given(targets, conditions):
            return t.Given(targets, tuple(map(_whole_sample, conditions)))
        case t.Call("p" | "P" as name, _):
            targets, conditions = f.sides_of_bar(node)
            targets = tuple(map(_whole_sample, targets))
            node = t.Call(name, (t.Given(targets, conditions),) if conditions else targets)
    return node.map(lambda child: _spelt_out(child, knowledge))


def _symbol(variable: Variable) -> t.Node:
    return variable.written if f.as_power(variable.written) else t.Name(variable.name)


def _others(targets: set[str], knowledge: Knowledge) -> tuple[t.Node, ...]:
    """What a full conditional is given. Nothing, if no data are declared that bear on it."""
    if not any(knowledge.children(name) for name in targets & knowledge.variables.keys()):
        return ()
    return tuple(_symbol(x) for x in knowledge.in_force if x.name not in targets)


def _stage(words: str, knowledge: Knowledge) -> t.Node | None:
    """ "Posterior mean" as E(θ | y), "prior" as p(θ), and so on."""
    stage, _, summary = words.partition(" ")
    if stage not in _STAGES or summary not in _SUMMARIES:
        return None
    unknowns = tuple(_symbol(x) for x in knowledge.in_force if knowledge.children(x.name))
    data = tuple(t.Name(x.name) for x in knowledge.in_force if not knowledge.children(x.name))
    name = _SUMMARIES[summary]
    if not (unknowns and data) or (name != "p" and (len(unknowns) > 1 or stage == "likelihood")):
        return None
    if stage == "likelihood":
        return t.Call("likelihood", unknowns)
    return t.Call(name, (t.Given(unknowns, data),) if stage == "posterior" else unknowns)
