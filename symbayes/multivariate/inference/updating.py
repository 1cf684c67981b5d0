"""The statements of a model whose prior is the posterior of another."""

from sympy import Expr

from symbayes.errors import ModelError, UndecidedError
from symbayes.inference.statements import Statements
from symbayes.multivariate.algebra import matrices as a
from symbayes.multivariate.declaring.network import VectorNetwork
from symbayes.multivariate.inference.elimination import Solver, Stage, member_of
from symbayes.multivariate.values import Values
from symbayes.multivariate.writing import as_source, typed_law
from symbayes.notation import tree as t
from symbayes.notation.composing import product, written_name

_DIGITS = 40


def restarted(network: VectorNetwork) -> list[t.Node]:
    """With the data, their size and their covariates unbound."""
    if lacking := [variable.name for variable in network.data if not network.has_value(variable)]:
        raise ModelError(f"To update, give a value to {' and '.join(lacking)}.")
    solver, seen = Solver(network), frozenset(network.data)
    solver.marginal(network.unknowns[0], seen)  # says what is available, if there is no closed form
    chain = solver.posterior(solver.linked(network.unknowns, seen)[0], seen)
    unbound, values = _data_names(network), solver.values(seen)
    priors = [_prior(stage, values, network) for stage in reversed(chain.stages)]
    if left := sorted(unbound & {name for prior in priors for name in t.names_in(prior)}):
        raise ModelError(f"To update, give a value to {' and '.join(left)}.")
    renewed = {stage.variable.name for stage in chain.stages}
    kept = []
    for statement in network.source:
        if declared := Statements([statement]).declarations.keys():
            kept += [statement] * declared.isdisjoint(renewed)
        else:
            kept += [
                x for x in t.clauses(statement) if unbound.isdisjoint(t.names_in(x.children()[0]))
            ]
    return [*priors, *kept]


def _data_names(network: VectorNetwork) -> set[str]:
    names, layout = {variable.name for variable in network.data}, network.layout
    sizes = {v.sample.size if v.sample else v.total for v in network.data}
    sizes |= {
        v.symbol.rows
        for v in network.data
        if v.name in layout.named and layout.design(layout.named[v.name])
    }
    sizes = {size for size in sizes if size.is_Symbol}
    names |= {name for name, matrix in layout.matrices.items() if sizes & {*matrix.shape}}
    return names | {size.name for size in sizes}


def _prior(stage: Stage, values: Values, network: VectorNetwork) -> t.Node:
    law = member_of(stage.law)
    if law is None:
        raise UndecidedError(
            f"The posterior of {stage.variable.name} has no name, so it cannot be a prior."
        )
    scalars = [variable.symbol for variable in network.unknowns if variable.scalar]

    def written(x: Expr) -> t.Node:
        if not a.is_matrix(x):
            return as_source(values(x, _DIGITS))
        scalar, matrix = a.factored(x)
        fixed, varying = scalar.as_independent(*scalars, as_Add=False) if scalars else (scalar, 1)
        rest = as_source(values(a.product(fixed, matrix), _DIGITS))
        return rest if varying == 1 else product([as_source(varying), rest])

    return t.relate(
        written_name(stage.variable.name),
        "~",
        typed_law(law.family.name, map(written, law.parameters)),
    )
