"""Refuses a model in which a slip in a name would change the answer in silence."""

from collections.abc import Set
from difflib import SequenceMatcher
from typing import TYPE_CHECKING

from symbayes.errors import ModelError, did_you_mean
from symbayes.inference.declaring import Draft
from symbayes.inference.statements import brought_in
from symbayes.notation import tree as t
from symbayes.notation.meaning import as_typed
from symbayes.special import split_item

if TYPE_CHECKING:
    from symbayes.inference.network import Network


def is_near(a: str, b: str) -> bool:
    """Whether one name looks like a slip for the other; `theta_1` is none for `theta_2`."""
    if a.lower().replace("_", "") == b.lower().replace("_", ""):
        return True
    are_numbered = a.rstrip("0123456789_") == b.rstrip("0123456789_")
    is_long = min(len(a), len(b)) > 2
    return is_long and not are_numbered and SequenceMatcher(None, a, b).ratio() >= 0.75


def check_names(network: "Network") -> None:
    used = {parent for parents in network.parents.values() for parent in parents}
    roots = [draft for name, draft in network.drafts.items() if not network.parents[name]]
    lone = [draft for draft in roots if draft.name not in used]
    for draft in network.drafts.values():
        _check_bar(draft, used, network)
        _check_size(draft)
    for draft in lone:
        _check_lone(draft, roots, lone, network)
    _check_unused_priors(lone, network)
    _check_definitions(network)
    _check_unused_values(network)
    _check_ranges(network)
    stems = {s.name.removesuffix("_new") for s in network.values.scalars if s.name.endswith("_new")}
    check_fresh({f"{stem}_new" for stem in stems - network.drafts.keys()}, network)


def _check_bar(draft: Draft, used: set[str], network: "Network") -> None:
    """What stands after the bar must be in the model, and if it has a prior, in use."""
    scope = network.scope
    for node in draft.declaration.stated:
        if isinstance(node, t.Relation | t.Logic) and not _only_renames(node):
            advice = "A range goes after the distribution, and a value in a statement of its own."
            raise ModelError(f"{as_typed(node)} cannot stand after this bar. {advice}", node.span)
        for name in t.names_in(node):
            variable = next((n for n in (name, f"{name}^2") if n in network.drafts), None)
            if variable and variable not in used:
                message = f"The distribution of {draft.name} does not depend on {variable}."
                raise ModelError(
                    message + _meant(_open_names(draft, network), variable), draft.place
                )
            is_known = variable or name in scope.places or name in scope.definitions
            if not is_known and len(name) > 1:
                message = f"{name} is not in the model.{did_you_mean(name, network.drafts)}"
                raise ModelError(message, node.span)


def _only_renames(node: t.Relation | t.Logic) -> bool:
    """As in `Y | P = p`."""
    return getattr(node, "signs", ()) == ("=",) and all(
        isinstance(x, t.Name) for x in node.operands
    )


def _check_ranges(network: "Network") -> None:
    """A range with no sample, or a second size for two samples that share one."""
    scope, stated = network.scope, network.statements
    samples = [draft for draft in network.drafts.values() if draft.index is not None]
    for letter, size in stated.sizes.items():
        if not any(draft.declaration.index == letter for draft in samples):
            raise ModelError(
                f"No sample runs over {letter}. Declare one as y[{letter}] ~ ...", size.span
            )
    if len({draft.size for draft in samples}) < len(samples):
        for name in stated.assignments.keys() - scope.places.keys():
            if name == "m" or name.removeprefix("n_") in scope.items.keys() - {name}:
                advice = f"Give a sample that size, as in z[j] ~ ..., j = 1..{name}."
                raise ModelError(
                    f"Nothing uses {name}. {advice}", stated.assignments[name].left.span
                )


def check_fresh(names: Set[str], network: "Network") -> None:
    """A constant such as `n_new` must take the place of one that a fresh draw has."""
    if not names:
        return
    copied = (
        d
        for d in network.drafts.values()
        if f"{d.name.removesuffix('_new')}_new" not in network.drafts
    )
    symbols = (s for d in copied for s in d.symbols_of_law)
    used = {f"{split_item(symbol)[0]}_new" for symbol in symbols}
    if unused := names - used - network.scope.places.keys():
        name = min(unused)
        advice = f"Declare the new observation with {name} in it, as y_new ~ ..."
        raise ModelError(
            f"Nothing uses {name}: no fresh draw has a parameter {name[:-4]}. {advice}"
        )


def _check_size(draft: Draft) -> None:
    size = draft.declaration.size
    is_implied = isinstance(size, t.Name) and size.span is None
    ranges = (c for component in draft.components for c in component.conditions)
    if is_implied and any(draft.size in condition.free_symbols for condition in ranges):
        raise ModelError(
            f"{draft.size} would be both a parameter and the size of the sample. "
            f"Name the size, as in: ..., {draft.index} = 1..m",
            draft.place,
        )


def _check_lone(data: Draft, roots: list[Draft], lone: list[Draft], network: "Network") -> None:
    """Data that depend on no unknown, beside a prior that they were probably meant to use."""
    names = _open_names(data, network)
    slips = [(name, d) for name in names for d in roots if d is not data and is_near(name, d.name)]
    unused = [draft for draft in lone if not _looks_observed(draft, network)]
    if slips:
        names, meant = [slips[0][0]], slips[0][1]
    elif unused and _looks_observed(data, network):
        meant = unused[0]
    else:
        return
    message = f"{data.name} depends on no unknown, so it says nothing about {meant.name}."
    place = network.scope.places.get(names[0]) if names else None
    raise ModelError(message + _meant(names, meant.name), place.span if place else data.place)


def _check_unused_priors(lone: list[Draft], network: "Network") -> None:
    """`sigma2` has a prior that nothing uses, and the likelihood has a `sigma^2` with none."""
    users = [draft for draft in network.drafts.values() if lone and network.parents[draft.name]]
    for name in (name for draft in users for name in _open_names(draft, network)):
        for prior in () if name in network.drafts else lone:
            if prior.name == f"{name}2" or is_near(name, prior.name):
                message = f"Nothing uses the prior of {prior.name}.{_meant([name], prior.name)}"
                raise ModelError(
                    message, network.scope.places.get(name, prior.declaration.target).span
                )


def _check_definitions(network: "Network") -> None:
    """`phi = 2*muu`, where nothing else has a `muu`."""
    scope = network.scope
    known = scope.known_names()
    for definition in scope.definitions.values():
        for name in sorted(t.names_in(definition.right) - known):
            near = (other for other in scope.declared if _is_slip(name, other))
            if meant := next(near, None):
                raise ModelError(
                    f"{name} is not in the model. Did you mean {meant}?", definition.right.span
                )


def _is_slip(name: str, variable: str) -> bool:
    """A doubled last letter counts too, and a subscript as in `theta_0` does not."""
    return "_" not in name and (is_near(name, variable) or name == variable + variable[-1])


def _check_unused_values(network: "Network") -> None:
    """A value that nothing uses may be for a question, unless it nearly has a name in use."""
    scope = network.scope
    wanted = [*(name for name in scope.places if not network.values.has(name)), *network.drafts]
    members = (c.member for draft in network.drafts.values() for c in draft.components if c.member)
    keywords = {
        key for m in members for key in (*m.family.parameters, *m.family.spellings) if len(key) > 1
    }
    used = {*scope.places, *network.drafts, *brought_in(scope.declared.values())}
    for name, assignment in network.statements.assignments.items():
        stem = name.removesuffix("^2").removesuffix("_new")
        if stem in used or name in scope.definitions:
            continue
        if name in keywords and assignment.statement not in network.source:
            message = f"Nothing uses {name}. A parameter goes inside the family's brackets."
            raise ModelError(message, assignment.left.span)
        for meant in wanted:
            if meant != name and (is_near(name, meant) or name == f"{meant}2"):
                raise ModelError(
                    f"Nothing uses {name}. Did you mean {meant}?", assignment.left.span
                )


def _looks_observed(draft: Draft, network: "Network") -> bool:
    is_named_so = draft.name[0] in "yY" and bool(draft.free_symbols)
    return network.values.has(draft.name) or draft.index is not None or is_named_so


def _open_names(draft: Draft, network: "Network") -> list[str]:
    return sorted(s.name for s in draft.free_symbols if not network.values.has(s.name))


def _meant(names: list[str], variable: str) -> str:
    return f" Is {' or '.join(names)} meant to be {variable}?" if names else ""
