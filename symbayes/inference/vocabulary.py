"""The order and the roles that a model gives its symbols when formulas are written."""

from symbayes.inference.network import Network
from symbayes.notation import tree as t
from symbayes.notation.writing import Writer


def writer_for(network: Network) -> Writer:
    """First the prior's symbols, then sizes and other constants, the data, and the unknowns."""
    unknowns = [variable.name for variable in network.unknowns]
    roles: dict[str, str] = {}
    for name, declaration in sorted(
        network.statements.declarations.items(), key=lambda d: d[0] not in unknowns
    ):
        nodes = (declaration.size, declaration.right, *declaration.clauses)
        typed = [p.name for node in nodes if node for p in node.walk() if isinstance(p, t.Name)]
        implied = (
            sorted(s.name for term in network.variables[name].terms for s in term.free_symbols)
            if network.drafts[name].derived
            else []
        )
        for other in (*typed, *implied):
            if (
                other not in network.variables
                and f"{other}^2" not in network.variables
                and not network.scope.is_constant(other)
            ):
                roles.setdefault(other, "prior" if name in unknowns else "data")
    for assignment in network.statements.statistics:
        roles |= dict.fromkeys(sorted(t.names_in(assignment.right) - roles.keys()), "data")
    data = [name for name in network.variables if name not in unknowns]
    roles |= dict.fromkeys(data, "data")
    order = {name: at for at, name in enumerate((*roles, *unknowns))}
    means = {
        name
        for a in network.statements.statistics
        if isinstance(a.left, t.Call) and a.left.name == "mean"
        for name in t.names_in(a.left)
    }
    if len(unknowns) > 1:  # the squares are about the mean, so it is written throughout
        means |= {v.name for v in network.data if v.is_sample and v.is_location}
    return Writer(order, roles, _has_decimals(network), means=frozenset(means))


def _has_decimals(network: Network) -> bool:
    typed = (part for statement in network.source for part in statement.walk())
    return any(isinstance(part, t.Number | t.Numbers) and "." in part.text for part in typed)
