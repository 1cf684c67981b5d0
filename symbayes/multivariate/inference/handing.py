"""Hands a question about numbers, such as `P(beta[2] > 0 | y)`, to a small model of scalars."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import sympy
from sympy import Basic, Dummy, Expr, Float, Symbol

from symbayes.api.distribution import Distribution
from symbayes.api.model import Model
from symbayes.api.presenter import Presenter
from symbayes.errors import ModelError, SymbayesError
from symbayes.laws.derived import member_law
from symbayes.laws.law import Law
from symbayes.multivariate.components import entry_names, places_of
from symbayes.multivariate.inference.asking import Asked
from symbayes.multivariate.inference.pieces import TABLE, NoScalars, Piece, Split
from symbayes.multivariate.inference.scalar_kernels import ScalarLaw
from symbayes.multivariate.values import OF_MATRICES, is_plain
from symbayes.multivariate.writing import as_source, described, typed_law
from symbayes.notation import tree as t
from symbayes.notation.composing import written_name
from symbayes.notation.meaning import as_typed
from symbayes.special import item


class Handed:
    """`stand_ins` are the symbols that take the place of formulas in matrices that have no value.

    With `keeps_names`, as steps need it, a scalar's law keeps the names of its parameters.
    """

    def __init__(self, asked: Asked, presenter: Presenter, keeps_names: bool = False) -> None:
        self.asked, self.presenter, self.keeps_names = asked, presenter, keeps_names
        self.stand_ins: dict[Symbol, Expr] = {}
        self.is_rounded = False
        losses = [x for x in asked.extras if x.children()[:1] == [t.Name("loss")]]
        nodes = [*asked.targets, *asked.events, *(loss.children()[1] for loss in losses)]
        split = Split(asked, list(map(self._read, nodes)))
        self.formulas, self.pieces, self.names = split.formulas, split.pieces, split.names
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
