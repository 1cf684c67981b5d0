"""Hands a question about numbers, such as `P(beta[2] > 0 | y)`, to a small model of scalars."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice
from typing import Any, NamedTuple

import sympy
from sympy import Basic, Dummy, Expr, Float, ImmutableMatrix, S, Symbol
from sympy.core.relational import Relational
from sympy.matrices.expressions.matexpr import MatrixElement

from symbayes.api.distribution import Distribution
from symbayes.api.model import Model
from symbayes.api.presenter import Presenter
from symbayes.errors import ModelError, SymbayesError, UndecidedError
from symbayes.laws.derived import member_law
from symbayes.laws.law import Law
from symbayes.multivariate.algebra import matrices as a
from symbayes.multivariate.algebra.names import Names
from symbayes.multivariate.components import Parts, Scalar, Scalars, entry_names, places_of
from symbayes.multivariate.declaring.variable import Variable
from symbayes.multivariate.families.family import Member, Unknown
from symbayes.multivariate.inference.asking import Asked
from symbayes.multivariate.inference.elimination import Marginal, Seen
from symbayes.multivariate.inference.scalar_kernels import ScalarLaw
from symbayes.multivariate.values import OF_MATRICES, Values, is_plain
from symbayes.multivariate.writing import as_source, described, typed_law
from symbayes.notation import tree as t
from symbayes.notation.meaning import as_typed
from symbayes.notation.writing import written_name
from symbayes.special import item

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


class Handed:
    """`stand_ins` are the symbols that take the place of formulas in matrices that have no value.

    With `keeps_names`, as steps need it, a scalar's law keeps the names of its parameters.
    """

    def __init__(self, asked: Asked, presenter: Presenter, keeps_names: bool = False) -> None:
        self.asked, self.presenter, self.keeps_names = asked, presenter, keeps_names
        self.names = Names(asked.solver.names.taken, asked.solver.names.definitions)
        self.stand_ins: dict[Symbol, Expr] = {}
        self.is_rounded = False
        losses = [x for x in asked.extras if x.children()[:1] == [t.Name("loss")]]
        nodes = [*asked.targets, *asked.events, *(loss.children()[1] for loss in losses)]
        self.formulas = list(map(self._read, nodes))
        self.pieces: list[Piece] = []
        for variable, known in self._links():
            if variable in asked.random(*self.formulas, *self._parameters):
                self._replace(asked.solver.marginal(variable, known), known)
        statements = [node for piece in self.pieces for node in self._statements(piece)]
        written = iter(map(self._source, self.formulas))
        targets, events = (tuple(islice(written, len(x))) for x in (asked.targets, asked.events))
        extras = [
            t.relate(t.Name("loss"), "=", next(written)) if x in losses else x for x in asked.extras
        ]
        inside = (t.Given(targets, (*events, *extras)),) if events else (*targets, *extras)
        self.question = t.Call(asked.name, inside) if asked.name else inside[0]
        self.model = Model(statements, self._own())

    def _read(self, node: t.Node) -> Any:
        if getattr(formula := self.asked.read(node), "is_Matrix", False):
            message = f"{as_typed(node)} is not one number. Pick an entry, as in theta[1]."
            raise ModelError(message, node.span)
        return formula

    def answer(self) -> Any:
        try:
            answer = self.model.evaluate(self.question)
        except SymbayesError as error:
            raise type(error)(error.message, self.asked.node.span) from None
        if not isinstance(answer, Distribution):
            return _rounded(answer) if self.is_rounded else answer
        law, member = answer._law, answer._law.only and answer._law.only.member
        if self.is_rounded and member:
            law = member_law(
                law.variable, member._replace(parameters=_rounded(member.parameters)), law.facts
            )
        write, values = self.presenter.writer, self.asked.values
        shown = {symbol: write(values(formula)) for symbol, formula in self.stand_ins.items()}
        if isinstance(target := self.asked.targets[0], t.Index):
            shown[law.variable] = target.unplaced()
        presenter = answer._presenter._replace(writer=write.but(shown=shown))
        return Distribution(law, presenter, self.asked.node.unplaced())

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
        formulas = [formula.xreplace(holes) for formula in formulas]
        sides = [r.lhs - r.rhs for f in formulas for r in f.atoms(Relational)]
        for formula in (f for f in formulas if isinstance(f, Expr)):
            sides += holes.values() if formula.has(Relational) else [formula]
        atoms = {hole: atom for atom, hole in holes.items()}
        events = formulas[len(self.asked.targets) :][: len(self.asked.events)]
        fixed = [event.lhs for event in events if isinstance(event, sympy.Eq)]
        parts = Parts(x, atoms, sides, self.names, self.asked.values, atoms.keys() & fixed)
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

    def _statements(self, piece: Piece) -> Iterator[t.Node]:
        variable, law = piece.marginal.variable, piece.marginal.law
        if isinstance(law, ScalarLaw):
            yield from self._scalar_statements(law, variable.symbol)
        for symbol, _, family, parameters in piece.scalars.variables:
            if family == TABLE:
                right = self._table(parameters)
            else:
                right = typed_law(family, map(self._source, parameters))
            yield t.relate(written_name(symbol.name), "~", right)

    def _scalar_statements(self, law: ScalarLaw, x: Symbol) -> Iterator[t.Node]:
        right: t.Node
        if law.member and self.keeps_names and all(p.is_Symbol for p in law.member.parameters):
            for symbol in law.member.parameters:
                if self.asked.values(symbol).is_number:
                    yield t.relate(as_source(symbol), "=", self._source(symbol))
            right = typed_law(law.member.family.name, map(as_source, law.member.parameters))
        elif law.member:
            right = typed_law(law.member.family.name, map(self._source, law.member.parameters))
        else:
            facts = self.asked.network.facts.without(x)
            kernel = law.kernel.map(self._evaluated, facts.plus(law.kernel.conditions))
            right = t.Value(Law.of([kernel], x, facts), t.Words("this law"))
        yield t.relate(written_name(x.name), "~", right)

    def _table(self, parameters: Sequence[Expr]) -> t.Node:
        chances = list(map(self._evaluated, parameters))
        if any(p.free_symbols for p in chances) and (whole := sympy.cancel(sum(chances))) != 1:
            # Counts with no values total n, which the model of scalars cannot know.
            chances = [sympy.cancel(p / whole) for p in chances]
        pairs = (t.Pair(t.Number(str(at)), self._written(p)) for at, p in enumerate(chances, 1))
        return t.Law(TABLE, (t.Group("{}", tuple(pairs)),))

    def _source(self, formula: Basic) -> t.Node:
        return self._written(self._evaluated(formula))

    def _written(self, value: Basic) -> t.Node:
        self.is_rounded |= value.has(Float)
        return as_source(value, self.presenter.writer.decimals)

    def _evaluated(self, formula: Basic) -> Any:
        values, changes = self.asked.values, {}
        parts = sympy.preorder_traversal(formula)
        for part in parts:
            if isinstance(part, (Symbol, *OF_MATRICES)):
                parts.skip()
                if not is_plain(values.exact(part)):
                    changes[part] = self._stand_in(part)
        holes = {symbol: Dummy() for symbol in changes.values()}
        hidden = formula.xreplace({part: holes[symbol] for part, symbol in changes.items()})
        return values(hidden).xreplace({hole: symbol for symbol, hole in holes.items()})

    def _stand_in(self, formula: Expr) -> Symbol:
        if known := [symbol for symbol, other in self.stand_ins.items() if other == formula]:
            return known[0]
        if hidden := self.asked.random(formula):
            raise NoScalars(f"I cannot put {described(formula)} in terms of {hidden[0].name}.")
        wishes = (*entry_names(formula), "q", "r", "v", "u")
        symbol = formula if formula.is_Symbol else Symbol(self.names.fresh(*wishes))
        self.stand_ins[symbol] = formula
        return symbol

    def _own(self) -> dict[Any, Any]:
        """What each symbol of the small model is to the user."""
        public, values = self.presenter.public, self.asked.values
        own = {symbol: public(values(formula)) for symbol, formula in self.stand_ins.items()}
        for scalar in (scalar for piece in self.pieces for scalar in piece.scalars.variables):
            if scalar.meaning is not None and (places := places_of(scalar.meaning)):
                x = scalar.meaning.parent
                is_single = values(x.rows) == 1
                own[scalar.symbol] = Symbol(x.name) if is_single else item(x.name, ",".join(places))
        return {**self.presenter.own, **own}


def _atoms(formulas: list[Any], x: Expr) -> set[Expr]:
    return {atom for formula in formulas for atom in formula.atoms(*OF_MATRICES) if atom.has(x)}


def _position(atom: Expr) -> tuple[Any, ...]:
    return (
        (*atom.indices, str(atom))
        if isinstance(atom, MatrixElement)
        else (S.Infinity, 0, str(atom))
    )


def _cancelled(formula: Any, whole: Symbol) -> Any:
    """The positive whole, of which all are shares, drops out of ratios and of comparisons."""

    def compared(relation: Relational) -> Any:
        sides = [sympy.cancel(side / whole) for side in relation.args]
        return relation if any(side.has(whole) for side in sides) else relation.func(*sides)

    factored = formula.replace(lambda x: x.is_Add and x.is_polynomial(), sympy.factor)
    return factored.replace(lambda x: isinstance(x, Relational), compared)


def _rounded(x: Any) -> Any:
    """An answer that rests on rounded numbers does not pose as exact."""
    if isinstance(x, tuple):
        return tuple(map(_rounded, x))
    if isinstance(x, sympy.Set):
        return x.func(*map(_rounded, x.args)) if x.args and not x.free_symbols else x
    is_long = (
        isinstance(x, Expr)
        and x.is_number
        and not (x.is_Rational and x.q < 1000)
        and x.is_finite is not False
    )
    return x.evalf(15) if is_long else x
