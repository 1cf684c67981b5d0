"""New models from old: other values, or the posterior as the next prior."""

from collections.abc import Callable, Iterable, Sequence

from symbayes.errors import ModelError, Span, did_you_mean
from symbayes.inference.network import Network
from symbayes.inference.spellings import declares, names, respelled
from symbayes.inference.statements import Statements, brought_in, is_statistic
from symbayes.laws.law import Law
from symbayes.multivariate import IMPLIED_SIZES, has_vectors
from symbayes.notation import tree as t
from symbayes.notation.composing import written_name
from symbayes.notation.meaning import as_typed


def replaced(statements: Sequence[t.Node], new: Sequence[t.Node]) -> list[t.Node]:
    """The statements with the new ones, and without those that the new ones take the place of."""
    stated = Statements(new)
    given = {name.removesuffix("^2") for name in stated.assignments}
    statistics = [assignment.left for assignment in stated.statistics]

    _refuse_losses(Statements(statements), Statements(new, joins_items=False))

    def is_outdated(left: t.Node) -> bool:
        if is_statistic(left):
            return left in statistics or bool(t.names_in(left) & given)
        subject = next(part.name for part in left.walk() if isinstance(part, t.Name))
        return subject in given | names(*statistics)

    kept = _without_values(statements, is_outdated)
    if stated.declarations:
        kept = [
            s
            for s in kept
            if stated.declarations.keys().isdisjoint(
                Statements([s], joins_items=False).declarations
            )
        ]
    return [*kept, *new]


def _refuse_losses(old: Statements, new: Statements) -> None:
    """A number cannot take the place of a random quantity's definition, nor an item of a list."""
    for name, (left, right, _) in new.assignments.items():
        before = old.assignments.get(name.partition("[")[0])
        if before and "[" in name:
            raise ModelError(f"Give {as_typed(before.left)} as a whole list.", left.span)
        is_random = before and names(before.right) & {
            n.removesuffix("^2") for n in old.declarations
        }
        if is_random and not names(right) and name not in old.declarations:
            advice = f"Condition on it after a bar, as in | {name} = {as_typed(right)}."
            raise ModelError(f"{name} is defined by random variables. {advice}", left.span)


def brings_other_data(
    keys: set[str], data: set[str], before: Sequence[t.Node], after: Sequence[t.Node]
) -> bool:
    """Whether values for these keys take the place of data that the statements had."""
    old, new = (
        [(a.left, a.right) for a in (*stated.assignments.values(), *stated.statistics)]
        for stated in map(Statements, (before, after))
    )
    sides = [right for left, right in old if data & names(left)]
    is_given = bool(sides) and names(*sides) <= names(*(left for left, _ in old))
    brings_data = is_given and bool(keys & (data | names(*sides)))
    if brings_data and all(value in new for value in old):
        raise ModelError(
            "The model has these data already. update() takes them; update again for more."
        )
    return brings_data


def known_name(key: str, statements: Sequence[t.Node], span: Span | None = None) -> str:
    """The model's name for a keyword, in which `lambda_` is `lambda` and `sigma2` is `sigma^2`."""
    declarations = Statements(statements).declarations
    sizes = (declaration.size for declaration in declarations.values() if declaration.size)
    known = names(*respelled(statements), *sizes) | declarations.keys()
    known |= brought_in(declarations.values())
    if key in IMPLIED_SIZES and has_vectors(statements):
        return key
    for name in (key, key.removesuffix("_")):
        if name.removesuffix("_new") in known:
            return name
    if key.endswith("2") and key[:-1] in known:
        return f"{key[:-1]}^2"
    raise ModelError(f"The model has no symbol {key}.{did_you_mean(key, known)}", span)


def with_known_name(statement: t.Node, statements: Sequence[t.Node]) -> t.Node:
    """An assignment from outside the model, whose name must be one of the model's."""
    match statement:
        case t.Relation((t.Name(key) as left, right), ("=",)):
            name = written_name(known_name(key, statements, left.span)).at(left.span)
            return t.relate(name, "=", right).at(statement.span)
    return statement


def restarted(
    network: Network, posteriors: Iterable[Law], priors: Sequence[t.Node]
) -> list[t.Node]:
    """The model with its posteriors as the priors, and with its data and their size unbound."""
    sizes = {symbol.name for size in network.sizes for symbol in size.free_symbols}
    sizes -= {variable.name for variable in network.unknowns}
    data = {variable.name for variable in network.data} | network.scope.items.keys() | sizes
    products = (part.kernel.product() for law in posteriors for part in law.parts)
    if left := sorted(data & {symbol.name for p in products for symbol in p.free_symbols}):
        # Data that stayed symbols would be mistaken for the next data.
        raise ModelError(f"To update, give a value to {' and '.join(left)}.")
    namings = [a for a in network.statements.statistics if names(a.right) - sizes]
    data |= names(*(naming.right for naming in namings))
    kept = _without_values(network.source, lambda left: bool(t.names_in(left) & data))
    kept += [t.relate(naming.left, "=", naming.right) for naming in namings]
    return replaced([statement for statement in kept if statement not in network.events], priors)


def _without_values(
    statements: Sequence[t.Node], is_dropped: Callable[[t.Node], bool]
) -> list[t.Node]:
    kept: list[t.Node] = []
    for statement in respelled(statements):
        parts = t.clauses(statement)
        alone = Statements([statement], joins_items=False)
        given = (*alone.assignments.values(), *alone.statistics)
        if not any(is_dropped(assignment.left) for assignment in given):
            kept.append(statement)
            continue
        if any(map(declares, parts)):
            rest = tuple(part for part in parts if all(part != a.statement for a in given))
            kept.append(rest[0] if len(rest) == 1 else t.Clauses(rest))
        kept += [
            t.relate(a.left, "=", a.right).at(a.statement.span)
            for a in given
            if not is_dropped(a.left)
        ]
        kept += alone.bounds
    return kept
