"""States entries of a vector, and formulas in them, in scalar variables that have named laws."""

from collections.abc import Callable, Collection, Sequence
from itertools import combinations
from typing import NamedTuple

import sympy
from sympy import Add, Dummy, Expr, MatrixExpr, MatrixSymbol, S, Symbol, Trace
from sympy.matrices.expressions.matexpr import MatrixElement

from symbayes.multivariate.algebra import matrices as a
from symbayes.multivariate.algebra.functions import total
from symbayes.multivariate.algebra.names import Names
from symbayes.multivariate.values import Values
from symbayes.special import power


class Parts(NamedTuple):
    """The `formulas` of a question hold a symbol for each of the `atoms`, such as `theta[1]`."""

    variable: MatrixExpr
    atoms: dict[Symbol, Expr]
    formulas: Sequence[Expr]
    names: Names
    values: Values
    fixed: Collection[Symbol] = ()
    """The symbols to which the question gives a value, after its bar."""
    is_scale_free: bool = False
    """Whether the question only compares the atoms with each other."""

    def new(self, meaning: Expr, *wishes: str) -> Symbol:
        """A scalar variable. An entry keeps its own name."""
        return Symbol(self.names.fresh(*entry_names(meaning), *wishes))


def places_of(entry: Expr) -> tuple[str, ...]:
    """The indices, counted from 1, of an entry of a named vector or matrix; else none."""
    if not (isinstance(entry, MatrixElement) and isinstance(entry.parent, MatrixSymbol)):
        return ()
    return tuple(str(at + 1) for at in entry.indices[: 1 + (entry.parent.cols != 1)])


def entry_names(entry: Expr) -> tuple[str, ...]:
    """`theta_1` for `theta[1]`, and none for what is no entry."""
    places = places_of(entry)
    return ("_".join((entry.parent.name.rstrip("'"), *places)),) if places else ()


class Scalar(NamedTuple):
    """A variable with the law `family(parameters)`, given those before it."""

    symbol: Symbol
    meaning: Expr | None
    family: str
    parameters: tuple[Expr, ...]


class Scalars(NamedTuple):
    variables: list[Scalar]
    atoms: dict[Symbol, Expr]
    """What to put for the symbol of each atom."""
    reason: str


_LETTERS = ("phi", "psi", "z", "u", "v", "w")


def elliptical(
    parts: Parts, centre: MatrixExpr, spread: MatrixExpr, df: Expr | None = None
) -> Scalars | None:
    """Linear functions of a Normal or a t vector."""
    lines = {hole: _line(atom, parts) for hole, atom in parts.atoms.items()}
    if None in lines.values():
        return None
    rows = {hole: line for hole, line in lines.items() if line}
    means = {h: a.entry(a.added(a.product(A, centre), b), at) for h, (A, b, at) in rows.items()}

    def covariance(first: Symbol, second: Symbol) -> Expr:
        (left, _, i), (right, _, j) = rows[first], rows[second]
        matrix = a.product(left, spread, a.transpose(right))
        return a.entry(matrix, *(sorted((i, j)) if left == right else (i, j)))

    kind = "Normal" if df is None else "t"
    if weights := _direction(parts):
        meaning = Add(*(c * parts.atoms[hole] for hole, c in weights.items()))
        mean = Add(*(c * means[hole] for hole, c in weights.items()))
        variance = Add(
            *(c * e * covariance(g, h) for g, c in weights.items() for h, e in weights.items())
        )
        z, first = parts.new(meaning, *_LETTERS), next(iter(weights))
        law = (
            ("Normal", (mean, variance))
            if df is None
            else ("StudentT", (df, mean, power(variance, S.Half)))
        )
        atoms = dict.fromkeys(parts.atoms, S.Zero) | {first: z / weights[first]}
        return Scalars(
            [Scalar(z, meaning, *law)], atoms, f"A linear function of a {kind} vector is {kind}"
        )
    variables, scale, atoms = [], S.One, {}
    if df is not None:
        scale = parts.new(S.One, "w", "v")
        variables.append(Scalar(scale, None, "InverseGamma", (df / 2, df / 2)))
    left = {(g, h): parts.values(covariance(g, h)) for g in rows for h in rows}
    for at, hole in enumerate(holes := list(rows)):
        if left[hole, hole] == 0:
            atoms[hole] = means[hole]
            continue
        atoms[hole] = z = parts.new(parts.atoms[hole], *_LETTERS)
        variables.append(
            Scalar(z, parts.atoms[hole], "Normal", (means[hole], scale * left[hole, hole]))
        )
        for g in holes[at + 1 :]:
            slope = left[g, hole] / left[hole, hole]
            means[g] += slope * (z - means[hole])
            left |= {(g, h): left[g, h] - slope * left[hole, h] for h in holes[at + 1 :]}
    given = "the earlier ones" + " and a common factor of their variances" * (df is not None)
    return Scalars(variables, atoms, f"Each part of a {kind} vector is Normal, given {given}")


def _line(atom: Expr, parts: Parts) -> tuple[MatrixExpr, MatrixExpr, int] | None:
    """A, b and i, if the atom is entry i of `A x + b`."""
    inner = atom.args[0]
    if not isinstance(atom, MatrixElement | Trace) or inner.cols != 1:
        return None
    forms = (inner, a.transpose(inner)) if inner.rows == 1 else (inner,)
    line = next(filter(None, (parts.names.linear(form, parts.variable) for form in forms)), None)
    return line and (*line, atom.i if isinstance(atom, MatrixElement) else 0)


def _direction(parts: Parts) -> dict[Symbol, Expr] | None:
    """The weights of the one sum of the atoms that the formulas depend on, if there is one."""
    holes = list(parts.atoms)
    if len(holes) == 1:
        return {holes[0]: S.One}
    slopes = [[formula.diff(hole) for hole in holes] for formula in parts.formulas]
    slopes = [row for row in slopes if any(row)]
    if not slopes or any(row[0] == 0 for row in slopes):
        return None
    ratios = {tuple(sympy.cancel(slope / row[0]) for slope in row) for row in slopes}
    if len(ratios) > 1 or any(ratio.has(*holes, sympy.Derivative) for ratio in next(iter(ratios))):
        return None
    is_linear = not any(slope.has(*holes) for slope in slopes[0])
    return dict(zip(holes, slopes[0] if is_linear else ratios.pop(), strict=True))


def _groups(parts: Parts, sizes: MatrixExpr) -> list[tuple[Symbol, Expr, Expr]] | None:
    """Entries that occur only as their sum are one category: its symbol, its sum and its size."""
    if not all(
        isinstance(x, MatrixElement) and x.parent == parts.variable for x in parts.atoms.values()
    ):
        return None
    groups = {hole: [atom] for hole, atom in parts.atoms.items()}
    for first, second in combinations(parts.atoms, 2):
        gaps = (sympy.cancel(f.diff(first) - f.diff(second)) for f in parts.formulas)
        if first in groups and second in groups and not any(gaps):
            groups[first] += groups.pop(second)
    return [
        (h, Add(*atoms), Add(*(a.entry(sizes, x.i) for x in atoms))) for h, atoms in groups.items()
    ]


def _covers_all(parts: Parts) -> bool:
    return bool(parts.values(parts.variable.rows) == len(parts.atoms))


def _certain(parts: Parts, group: tuple[Symbol, Expr, Expr], whole: Expr) -> Scalars:
    z = parts.new(group[1], *_LETTERS)
    atoms = dict.fromkeys(parts.atoms, S.Zero) | {group[0]: whole * z}
    return Scalars(
        [Scalar(z, group[1] / whole, "Bernoulli", (S.One,))], atoms, "The total is fixed"
    )


def shares(parts: Parts, sizes: MatrixExpr) -> Scalars | None:
    """Entries of a Dirichlet vector: their sum, and the share that each takes of what is left."""
    if (groups := _groups(parts, sizes)) is None:
        return None
    variables, atoms = [], dict.fromkeys(parts.atoms, S.Zero)
    whole, size, left = Add(*(g[1] for g in groups)), Add(*(g[2] for g in groups)), S.One
    if len(groups) == 1 and _covers_all(parts):
        return _certain(parts, groups[0], S.One)
    if parts.is_scale_free and len(groups) > 2:
        numbered = enumerate(groups, start=1)
        each = [(hole, parts.new(S.One, f"g_{at}"), own) for at, (hole, _, own) in numbered]
        variables = [Scalar(g, None, "Gamma", (own, S.One)) for _, g, own in each]
        reason = "Dirichlet entries are in the ratios of independent Gamma variables"
        return Scalars(variables, atoms | {hole: g for hole, g, _ in each}, reason)
    if parts.fixed:  # each must be a variable of its own, or a multiple of one
        groups.sort(key=lambda group: group[0] not in parts.fixed)
        groups += [(Dummy(), 1 - whole, total(sizes) - size)] * (not _covers_all(parts))
        whole, size = S.One, total(sizes)
    elif not _covers_all(parts):
        left = parts.new(whole, *(("s",) * (len(groups) > 1)), *_LETTERS)
        variables.append(Scalar(left, whole, "Beta", (size, total(sizes) - size)))
    for hole, meaning, own in groups[:-1]:
        ratio = meaning / whole if left != 1 else meaning
        share = parts.new(ratio, "u", "v", "w")
        variables.append(Scalar(share, ratio, "Beta", (own, size - own)))
        atoms[hole], left = left * share, left * (1 - share)
        whole, size = whole - meaning, size - own
    atoms[groups[-1][0]] = left
    reason = "Merging categories adds their parameters, and a Dirichlet law of two is a Beta law"
    if len(variables) > 1:
        reason = "A sum of Dirichlet entries, and their shares of it, have independent Beta laws"
    return Scalars(variables, atoms, reason)


def counts(
    parts: Parts,
    trials: Expr,
    sizes: MatrixExpr,
    whole: Expr,
    family: str,
    shapes: Callable[[Expr, Expr], tuple[Expr, ...]],
) -> Scalars | None:
    """Counts, each among the trials that the earlier ones leave."""
    if (groups := _groups(parts, sizes)) is None:
        return None
    variables, atoms = [], dict.fromkeys(parts.atoms, S.Zero)
    if len(groups) == 1 and _covers_all(parts):
        return _certain(parts, groups[0], trials)
    for hole, meaning, own in groups:
        if hole == groups[-1][0] and _covers_all(parts):
            atoms[hole] = trials
            break
        atoms[hole] = z = parts.new(meaning, *_LETTERS)
        variables.append(Scalar(z, meaning, family, (trials, *shapes(own, whole - own))))
        trials, whole = trials - z, whole - own
    return Scalars(variables, atoms, "The other categories merge into one")


def diagonal_entry(
    parts: Parts, family: str, parameters: Callable[[int], tuple[Expr, ...]]
) -> Scalars | None:
    (hole, atom), *more = parts.atoms.items()
    if more or not (
        isinstance(atom, MatrixElement) and atom.parent == parts.variable and atom.i == atom.j
    ):
        return None
    z = parts.new(atom, *_LETTERS)
    reason = "A block on the diagonal keeps the family of the matrix, here with one row"
    return Scalars([Scalar(z, atom, family, parameters(atom.i))], {hole: z}, reason)
