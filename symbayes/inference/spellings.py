"""Brings the many ways to type a statement into the few that the engine sorts."""

from collections.abc import Iterable

from symbayes.errors import ModelError
from symbayes.notation import tree as t

INDEX_LETTERS = ("i", "j", "k")
_JOINT_FAMILIES = {
    "normalinversegamma": ("InverseGamma", "var"), "nig": ("InverseGamma", "var"),
    "normalgamma": ("Gamma", "precision"), "ng": ("Gamma", "precision"),
}  # fmt: skip


def declares(node: t.Node) -> bool:
    if not isinstance(node, t.Relation):
        return False
    left = node.operands[0]
    is_density = isinstance(left, t.Call) and left.name in ("p", "P") and bool(left.arguments)
    return node.signs[0] in ("~", "iid") or (is_density and node.signs[0] in ("=", "propto"))


def names(*nodes: t.Node) -> set[str]:
    return {name for node in nodes for name in t.names_in(node)}


def respelled(statements: Iterable[t.Node]) -> list[t.Node]:
    chained = [part for statement in statements for part in _as_chain(statement)]
    return _with_means(_with_items(_with_functions(chained)))


def _as_chain(statement: t.Node) -> list[t.Node]:
    """`mu, sigma^2 ~ NormalInverseGamma(m, k, a, b)` as a law for each of the two."""
    match statement:
        case t.Relation((left, t.Law(name, arguments) as law), ("~",)) if (
            name.lower() in _JOINT_FAMILIES
        ):
            pair = left.items if isinstance(left, t.Group) else t.clauses(left)
        case _:
            return [statement]
    family, keyword = _JOINT_FAMILIES[name.lower()]
    if len(pair) != 2 or len(arguments) != 4:
        example = f"mu, {'sigma^2' if keyword == 'var' else 'tau'} ~ {name}(mean, count, a, b)"
        raise ModelError(f"Write this as {example}.", statement.span)
    (location, spread), (mean, count, *rest) = pair, arguments
    scaled = t.Fraction(spread, count) if keyword == "var" else t.Product((count, spread))
    normal = t.Law("N", (mean, t.Keyword(keyword, scaled.at(count.span))))
    laws = (spread, t.Law(family, tuple(rest))), (location, normal)
    return [t.relate(target, "~", own.at(law.span)).at(statement.span) for target, own in laws]


def _declarations(statements: list[t.Node]) -> list[t.Relation]:
    parts = (part for statement in statements for part in t.clauses(statement))
    return [part for part in parts if isinstance(part, t.Relation) and declares(part)]


def _heads(statements: list[t.Node]) -> list[t.Node]:
    """What stands to the left in each declaration."""
    return [declaration.operands[0] for declaration in _declarations(statements)]


def _with_functions(statements: list[t.Node]) -> list[t.Node]:
    """Reads `tau = 1/sigma^2; tau ~ Gamma(a, b)` as a prior for sigma, if others use sigma."""
    heads = _declarations(statements)
    equations = {
        s.operands[0]: s.operands[1]
        for s in statements
        if isinstance(s, t.Relation) and s.signs == ("=",)
    }
    free = names(*(head.operands[1] for head in heads)) - names(*equations, *map(_subject, heads))
    changed: dict[t.Node, t.Node] = {}
    for head in heads:
        subject = _subject(head)
        inside = names(equations[subject]) if subject in equations else set()
        if len(inside) == 1 and inside <= free and not inside & names(head.operands[1]):
            left = head.operands[0]
            function = equations[subject]
            left = t.Call(left.name, (function,)) if isinstance(left, t.Call) else function
            changed[head] = t.Relation((left, *head.operands[1:]), head.signs).at(head.span)

    def respelt(node: t.Node) -> t.Node:
        return node.map(respelt) if isinstance(node, t.Clauses) else changed.get(node, node)

    return list(map(respelt, statements)) if changed else statements


def _subject(head: t.Relation) -> t.Node:
    left = head.operands[0]
    left = (
        left.arguments[0]
        if isinstance(left, t.Call) and head.signs[0] not in ("~", "iid")
        else left
    )
    return t.Clauses(left.targets) if isinstance(left, t.Given) else left


def _with_items(statements: list[t.Node]) -> list[t.Node]:
    """Reads `x_i` as `x[i]`, in a model that declares some `y_i` or `y[i]`."""
    heads = _heads(statements)
    parts = [part for head in heads for part in head.walk()]
    letters = names(*(index for p in parts if isinstance(p, t.Index) for index in p.indices))
    letters |= {name.rpartition("_")[2] for name in names(*heads) if "_" in name}
    letters |= {"i"} if t.Dots() in parts else set()
    endings = tuple(f"_{letter}" for letter in INDEX_LETTERS if letter in letters)

    def indexed(node: t.Node) -> t.Node:
        if isinstance(node, t.Name) and node.name.endswith(endings):
            return t.Index(t.Name(node.name[:-2]), (t.Name(node.name[-1]),)).at(node.span)
        return node if isinstance(node, t.Value) else node.map(indexed)

    return list(map(indexed, statements)) if endings else statements


def statistic_names(samples: Iterable[str]) -> dict[str, t.Node]:
    """The usual names of the mean and the sum of each sample."""
    return {
        name: t.Call(word, (t.Name(y),))
        for y in samples
        for word, forms in (("mean", (f"{y}bar", f"{y}_bar", f"mean_{y}")), ("sum", (f"sum_{y}",)))
        for name in forms
    }


def _with_means(statements: list[t.Node]) -> list[t.Node]:
    """Reads `ybar = 2` as `mean(y) = 2`, if y is a sample and nothing else uses `ybar`."""
    parts = [part for head in _heads(statements) for part in head.walk()]
    samples = names(*(part.base for part in parts if isinstance(part, t.Index)))
    samples |= {name[:-2] for name in names(*parts) if t.Dots() in parts and name.endswith("_1")}
    spelled = statistic_names(samples)
    if not spelled:
        return statements
    used = [
        p.name for s in statements for p in s.walk() if isinstance(p, t.Name) and p.name in spelled
    ]

    def stated(node: t.Node) -> t.Node:
        match node:
            case t.Relation((t.Name(name) as left, right), ("=",)) if used.count(name) == 1:
                return t.relate(spelled[name].unplaced().at(left.span), "=", right).at(node.span)
        return node.map(stated) if isinstance(node, t.Clauses) else node

    return list(map(stated, statements)) if used else statements


def as_sample(targets: tuple[t.Node, ...]) -> tuple[t.Node, ...]:
    """`y_1, ..., y_n` as one sample."""
    if t.Dots() not in targets:
        return targets
    first, last = _subscripted(targets[0]), _subscripted(targets[-1])
    if not (first and last) or first[0] != last[0] or first[1] != t.ONE:
        raise ModelError("Write a sample as y[i], or as y_1, ..., y_n.", targets[0].span)
    return (t.Index(first[0], (t.Range(t.ONE, last[1]),)).at(targets[0].span),)


def _subscripted(node: t.Node) -> tuple[t.Name, t.Node] | None:
    match node:
        case t.Index(t.Name() as base, (index,)):
            return base, index
        case t.Name(name) if "_" in name:
            stem, _, mark = name.rpartition("_")
            return t.Name(stem), t.Number(mark) if mark.isdigit() else t.Name(mark)
    return None


def joined(clauses: tuple[t.Node, ...], brackets: str) -> list[t.Node]:
    """Puts brackets round `1, ..., n` or `3, 0, 2`, which reach us cut at their commas."""
    groups: list[list[t.Node]] = []
    for clause in clauses:
        is_item = not isinstance(clause, t.Relation | t.Logic)
        if is_item and groups and isinstance(groups[-1][0], t.Relation):
            groups[-1].append(clause)
        else:
            groups.append([clause])
    return [_with_items_after(first, more, brackets) if more else first for first, *more in groups]


def _with_items_after(relation: t.Node, more: list[t.Node], brackets: str) -> t.Node:
    assert isinstance(relation, t.Relation)
    is_set = brackets == "{}" or t.Dots() in more
    numbers = [float(x.text) for x in (relation.operands[-1], *more) if isinstance(x, t.Number)]
    if is_set and t.Dots() not in more and numbers != sorted(set(numbers)):
        raise ModelError(
            "Put data in a statement of their own, or a support in braces.", relation.span
        )
    group = t.Group("{}" if is_set else brackets, (relation.operands[-1], *more)).at(relation.span)
    return t.relate(relation.operands[0], "in" if is_set else "=", group).at(relation.span)
