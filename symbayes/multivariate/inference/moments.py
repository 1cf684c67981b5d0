"""The law of a vector or a matrix that a question is about, and its moments."""

from functools import cache
from typing import Any, NamedTuple

import sympy
from sympy import Add, Dummy, Expr, ImmutableMatrix, S, Trace
from sympy.matrices.expressions.matexpr import MatrixElement

from symbayes.errors import ImproperError, ModelError, UndecidedError
from symbayes.multivariate.algebra import matrices as a
from symbayes.multivariate.arrays import require_writable
from symbayes.multivariate.declaring.variable import Variable
from symbayes.multivariate.families.family import Member, Unknown
from symbayes.multivariate.inference.asking import Asked
from symbayes.multivariate.inference.elimination import Marginal
from symbayes.notation import tree as t
from symbayes.notation.meaning import as_typed
from symbayes.special import power

NOUNS = {
    "E": "mean", "Var": "variance", "Cov": "covariance", "sd": "standard deviation",
    "Corr": "correlation", "mode": "mode",
}  # fmt: skip


class LawOf(NamedTuple):
    """The law of the marginal's variable, or of a formula in it."""

    marginal: Marginal
    member: Member


class Summary(NamedTuple):
    """A number, a vector or a matrix: its formula in the law's parameters, and its value."""

    law: LawOf
    formula: Expr
    value: Any


def law_of_variable(variable: Variable, asked: Asked) -> LawOf:
    marginal = asked.solver.marginal(variable, asked.seen)
    assert isinstance(marginal.law, Member)
    return LawOf(marginal, marginal.law)


def law_of_target(asked: Asked) -> LawOf:
    quantity, typed = asked.quantities[0], as_typed(asked.targets[0])
    if not (variables := asked.random(quantity)):
        raise ModelError(f"{typed} is known, so it has no distribution.")
    if asked.events or len(variables) > 1 or variables[0].scalar or len(asked.targets) > 1:
        raise UndecidedError(f"I cannot answer this for all of {typed}. Ask about its entries.")
    law, x = law_of_variable(variables[0], asked), variables[0].symbol
    if quantity == x or not a.is_matrix(quantity):
        return law
    family, parameters = law.member
    if member := family.transformed(quantity, Unknown(x, asked.solver.names), *parameters):
        return law._replace(member=member)
    raise UndecidedError(f"I know no law of {typed}. Ask about its entries.")


def summary(law: LawOf, asked: Asked) -> Summary:
    (family, parameters), name, typed = law.member, asked.name, as_typed(asked.targets[0])
    if name not in NOUNS or asked.extras:
        raise ModelError(
            f"{name}(...) is about one number, and {typed} is not. Pick an entry, as in theta[1]."
        )
    if name in ("E", "mode"):
        formula = family.mean(*parameters) if name == "E" else family.mode(*parameters)
    elif family.space != "definite":
        formula = family.covariance(*parameters)
    elif (size := asked.values(parameters[1].rows)).is_Integer and name in ("Var", "sd"):
        require_writable(size, size)
        places = ((min(i, j), max(i, j)) for i in range(size) for j in range(size))
        variance = cache(lambda place: family.entry_covariance(place, place, *parameters))
        variances = list(map(variance, places))
        formula = ImmutableMatrix(size, size, variances)
    else:
        raise UndecidedError(f"Ask for the {NOUNS[name]} of entries of {typed}.")
    value = _value(formula, asked)
    if name in ("sd", "Corr"):
        value = _from_variance(value, name, is_entrywise=family.space == "definite")
    return Summary(law, formula, value)


def linear_summary(asked: Asked) -> Summary | None:
    """A mean or a covariance of sums of entries, from those of the whole variable."""
    variables = asked.random(*asked.quantities)
    if len(variables) != 1 or asked.events or asked.name not in ("E", "Var", "sd", "Cov"):
        return None
    law, x = law_of_variable(variables[0], asked), variables[0].symbol
    family, parameters = law.member
    first, last = (_weights(asked.quantities[at], x, asked) for at in (0, -1))
    if first is None or last is None:
        return None
    if asked.name == "E":
        formula = asked.quantities[0].xreplace({x: family.mean(*parameters)})
    elif family.space == "definite" and all(isinstance(p, MatrixElement) for p in (*first, *last)):
        pairs = ((c * e, p.indices, q.indices) for p, c in first.items() for q, e in last.items())
        formula = Add(*(c * family.entry_covariance(p, q, *parameters) for c, p, q in pairs))
    else:
        return None
    formula = power(formula, S.Half) if asked.name == "sd" else formula
    return Summary(law, formula, _value(formula, asked))


def chance_of_label(asked: Asked) -> Summary | None:
    """`P(y_new = 2 | y)` is one entry, however many categories there are."""
    match asked.targets:
        case (t.Relation((left, t.Number(label)), ("=",)),) if label.isdigit():
            variable = asked.exactly(asked.plain(left))
        case _:
            return None
    if not variable or variable.space != "labels" or variable in asked.seen or asked.events:
        return None
    law, size = law_of_variable(variable, asked), asked.values(variable.symbol.rows)
    is_label = int(label) >= 1 and not (size.is_number and int(label) > size)
    formula = a.entry(law.member.parameters[0], int(label) - 1) if is_label else S.Zero
    return Summary(law, formula, asked.values(formula))


def _weights(quantity: Expr, x: Expr, asked: Asked) -> dict[Expr, Expr] | None:
    """The weight of each entry or trace, if the quantity is linear in x."""
    holes = {atom: Dummy() for atom in quantity.atoms(MatrixElement, Trace) if atom.has(x)}
    form = quantity.xreplace(holes)
    weights = {atom: form.diff(hole) for atom, hole in holes.items()}
    insides = (atom.args[0] for atom in holes)
    are_linear = all(m == x or (m.cols == 1 and asked.solver.names.linear(m, x)) for m in insides)
    is_sum = not form.has(x) and not any(c.has(*holes.values()) for c in weights.values())
    return weights if are_linear and is_sum else None


def _value(formula: Expr, asked: Asked) -> Any:
    value, typed = asked.values(formula), as_typed(asked.node)
    if not value.has(S.NaN) or value.has(sympy.Piecewise):
        return value
    if asked.name == "mode":
        raise UndecidedError(f"{typed} has no value: the density has no one highest point.")
    raise ImproperError(f"{typed} does not exist: its integral is not finite.")


def _from_variance(matrix: Any, name: str, is_entrywise: bool) -> ImmutableMatrix:
    if not isinstance(matrix, ImmutableMatrix):
        raise UndecidedError(f"Without values for the matrices, ask for {name} of entries.")
    sd = (matrix if is_entrywise else matrix.diagonal().T).applyfunc(lambda x: power(x, S.Half))
    if name == "sd":
        return sd
    return ImmutableMatrix(
        *matrix.shape, lambda i, j: 1 if i == j else matrix[i, j] / (sd[i] * sd[j])
    )
