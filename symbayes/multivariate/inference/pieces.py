"""Puts scalar variables in the place of the parts of vectors that a question holds."""

from itertools import combinations, islice
from typing import Any, NamedTuple

import sympy
from sympy import Dummy, Expr, ImmutableMatrix, S, Symbol
from sympy.core.relational import Relational
from sympy.matrices.expressions.matexpr import MatrixElement

from symbayes.errors import ModelError, UndecidedError
from symbayes.multivariate.algebra import matrices as a
from symbayes.multivariate.algebra.names import Names
from symbayes.multivariate.components import Parts, Scalar, Scalars
from symbayes.multivariate.declaring.variable import Variable
from symbayes.multivariate.families.family import Member, Unknown
from symbayes.multivariate.inference.asking import Asked
from symbayes.multivariate.inference.elimination import Marginal, Seen
from symbayes.multivariate.inference.scalar_kernels import ScalarLaw
from symbayes.multivariate.values import OF_MATRICES, Values
from symbayes.notation.meaning import as_typed

TABLE = "Discrete"
MOST_ENTRIES = 6
"""Those of a vector that a question may hold all at once."""


class NoScalars(UndecidedError):
    """The parts of a variable that a question holds have no scalar law that is known."""


class Piece(NamedTuple):
    """A variable's law, given what is `known`, and the scalars that stand for its parts."""

    marginal: Marginal
    known: Seen
    scalars: Scalars


class Split:
    """The `formulas` of a question in scalar variables, and the `pieces` that give their laws."""

    def __init__(self, asked: Asked, formulas: list[Any]) -> None:
        self.asked, self.formulas = asked, formulas
        self.names = Names(asked.solver.names.taken, asked.solver.names.definitions)
        self.pieces: list[Piece] = []
        for variable, known in self._links():
            if variable in asked.random(*self.formulas, *self._parameters):
                self._replace(asked.solver.marginal(variable, known), known)

    def _links(self) -> list[tuple[Variable, Seen]]:
        """Each variable with what its law is to be given, before those that it is given."""
        asked, solver = self.asked, self.asked.solver
        if not (variables := asked.random(*self.formulas)):
            message = f"{as_typed(asked.node)} is about no unknown of the model."
            raise ModelError(message, asked.node.span)
        reaches = (solver.linked([variable], asked.seen)[1] for variable in variables)
        tied = {v for one, other in combinations(reaches, 2) if one & other for v in one | other}
        for variable in (v for v in variables if not solver.has_marginal(v, asked.seen)):
            tied |= solver.linked([variable], asked.seen)[1]
        alone = [(variable, asked.seen) for variable in variables if variable not in tied]
        return alone + solver.links(tied, asked.seen)[::-1]

    @property
    def _parameters(self) -> list[Expr]:
        """Those of the laws so far, which may hold variables that are still to come."""
        scalars = (scalar for piece in self.pieces for scalar in piece.scalars.variables)
        return [parameter for scalar in scalars for parameter in scalar.parameters]

    def _replace(self, marginal: Marginal, known: Seen) -> None:
        """Puts scalar variables for the parts of a variable, wherever they stand."""
        variable, law, x = marginal.variable, marginal.law, marginal.variable.symbol
        self.names.taken |= self.asked.solver.names.taken
        if isinstance(law, ScalarLaw):
            self.pieces.append(Piece(marginal, known, Scalars([], {}, "")))
            return
        opened = (self.asked.solver.names.opened(p, x) for p in self._parameters)
        formulas = [*self.formulas, *opened]
        found = (formulas, self._label(variable, law)) if variable.space == "labels" else None
        found = found or self._in_scalars(formulas, x, law)
        if found is None and variable.space == "definite":
            flipped = law.family.transformed(a.inverse(x), Unknown(x, self.names), *law.parameters)
            found = flipped and self._in_scalars(formulas, a.inverse(x), flipped)
        if found is None and (entrywise := self._entrywise(formulas, x)):
            found = self._in_scalars(entrywise, x, law)
        if found is None:
            message = f"I know no law of this function of {variable.name}."
            raise NoScalars(f"{message} Ask about sums of its entries.")
        formulas, scalars = found
        formulas = [formula.xreplace(scalars.atoms) for formula in formulas]
        if variable.space == "simplex" and len(scalars.variables) > 1:
            formulas = [_cancelled(formula, scalars.variables[0].symbol) for formula in formulas]
            used = [s for s in scalars.variables if any(f.has(s.symbol) for f in formulas)]
            scalars = scalars._replace(variables=used or scalars.variables)
        rest = iter(formulas)
        self.formulas = list(islice(rest, len(self.formulas)))
        for own in (piece.scalars.variables for piece in self.pieces):
            own[:] = [s._replace(parameters=(*islice(rest, len(s.parameters)),)) for s in own]
        self.pieces.append(Piece(marginal, known, scalars))

    def _label(self, variable: Variable, law: Member) -> Scalars:
        """A label is one number, whose parameters are the chances in its table."""
        size = self.asked.values(variable.symbol.rows)
        if not size.is_Integer:
            raise UndecidedError(f"For this, give the number of categories, as in {size} = 3.")
        chances = tuple(a.entry(law.parameters[0], at) for at in range(size))
        return Scalars([Scalar(Symbol(variable.name), None, TABLE, chances)], {}, "")

    def _in_scalars(
        self, formulas: list[Any], x: Expr, law: Member
    ) -> tuple[list[Any], Scalars] | None:
        """The formulas with a symbol for each part of x, and what the family makes of those."""
        holes = {atom: Dummy() for atom in sorted(_atoms(formulas, x), key=_position)}
        formulas = [_without_extremes(formula.xreplace(holes)) for formula in formulas]
        sides = [r.lhs - r.rhs for f in formulas for r in f.atoms(Relational)]
        for formula in (f for f in formulas if isinstance(f, Expr)):
            sides += holes.values() if formula.has(Relational) else [formula]
        atoms = {hole: atom for atom, hole in holes.items()}
        events = formulas[len(self.asked.targets) :][: len(self.asked.events)]
        fixed = [event.lhs for event in events if isinstance(event, sympy.Eq)]
        doubled = {hole: 2 * hole for hole in atoms}
        is_scale_free = not (fixed or any(isinstance(f, Expr) for f in formulas)) and all(
            sympy.expand(side.xreplace(doubled) - 2 * side) == 0 for side in sides
        )
        parts = Parts(
            x, atoms, sides, self.names, self.asked.values, atoms.keys() & fixed, is_scale_free
        )
        scalars = law.family.scalars(parts, *law.parameters) if atoms else None
        return scalars and (formulas, scalars)

    def _entrywise(self, formulas: list[Any], x: Expr) -> list[Any] | None:
        """With such parts as `x^T x` written out, if x is a short vector."""
        values = self.asked.values
        if x.cols != 1 or not (size := values(x.rows)).is_Integer or size > MOST_ENTRIES:
            return None
        entries = {Dummy(): MatrixElement(x, at, 0) for at in range(size)}
        spelled = Values({**values.given, x: ImmutableMatrix(list(entries))}, values.definitions)
        changes = {atom: spelled(atom) for atom in _atoms(formulas, x)}
        return [formula.xreplace(changes).xreplace(entries) for formula in formulas]


def _atoms(formulas: list[Any], x: Expr) -> set[Expr]:
    return {atom for formula in formulas for atom in formula.atoms(*OF_MATRICES) if atom.has(x)}


def _position(atom: Expr) -> tuple[Any, ...]:
    return (
        (*atom.indices, str(atom))
        if isinstance(atom, MatrixElement)
        else (S.Infinity, 0, str(atom))
    )


def _without_extremes(formula: Any) -> Any:
    """To exceed a maximum is to exceed each."""

    def each(relation: Any) -> Any:
        lows = relation.lts.args if isinstance(relation.lts, sympy.Max) else [relation.lts]
        highs = relation.gts.args if isinstance(relation.gts, sympy.Min) else [relation.gts]
        sign = sympy.Lt if relation.rel_op in "<>" else sympy.Le
        return sympy.And(*(sign(low, high) for low in lows for high in highs))

    return formula.replace(lambda x: hasattr(x, "lts") and x.has(sympy.Max, sympy.Min), each)


def _cancelled(formula: Any, whole: Symbol) -> Any:
    """The positive whole, of which all are shares, drops out of ratios and of comparisons."""

    def compared(relation: Relational) -> Any:
        sides = [sympy.cancel(side / whole) for side in relation.args]
        return relation if any(side.has(whole) for side in sides) else relation.func(*sides)

    factored = formula.replace(lambda x: x.is_Add and x.is_polynomial(), sympy.factor)
    return factored.replace(lambda x: isinstance(x, Relational), compared)
