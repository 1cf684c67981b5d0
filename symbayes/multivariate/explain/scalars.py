"""The sections for a question about numbers: their laws, and then the scalar engine's steps."""

from collections.abc import Iterator, Sequence
from typing import Any

from symbayes.families import find
from symbayes.laws.recognition import Match
from symbayes.multivariate.components import Scalar
from symbayes.multivariate.explain.laws import LawSteps
from symbayes.multivariate.explain.steps import name_of, stated_law
from symbayes.multivariate.inference.handing import Handed
from symbayes.multivariate.inference.moments import NOUNS
from symbayes.multivariate.inference.pieces import Piece
from symbayes.notation import tree as t
from symbayes.notation.composing import given
from symbayes.notation.derivation import Block, Display, Prose, Section, listed, text
from symbayes.notation.latex import latex
from symbayes.notation.tokens import is_question


def explain_handed(handed: Handed, laws: LawSteps) -> None:
    asked, write = handed.asked, laws.write
    known = tuple(map(name_of, laws.in_order(asked.seen)))
    pieces = sorted(handed.pieces, key=lambda piece: len(piece.known))
    laws.chain([(piece.marginal, piece.known) for piece in pieces])
    for piece in pieces:
        if piece.scalars.reason:
            _add_scalars(piece, handed, laws, known)
    is_stated = handed.formulas[0].is_Symbol and not handed.model.network.data
    if is_stated and not (asked.name or asked.events):
        return
    restate = _Restater(handed, known)
    lead: list[Block] = []
    if names := [x for pair in handed.stand_ins.items() for x in _definition(*map(write, pair))]:
        lead.append(Prose(text("Write {}.", listed(names))))
    if asked.name and latex(question := restate(handed.question)) != latex(asked.node):
        lead.append(Prose(text("In these terms, {} is {}.", asked.node.unplaced(), question)))
    sections = handed.model.derive(handed.question).sections[1:]
    if handed.model.network.data:  # a part that depends on others is no prediction here
        sections = tuple(_as_averages(sections, asked.name))
    for title, blocks in restate(sections):
        if len(title) == 1 and asked.name in NOUNS:
            title = (*title, " of ", asked.targets[0].unplaced())
        laws.add(title, (*lead, *blocks))
        lead = []


def _as_averages(sections: Sequence[Section], name: str) -> Iterator[Section]:
    """Only what the question asks for is kept of the sections that call a part a predictive."""
    about = [section for section in sections if "predictive" in str(section.title[0])]
    if not name:
        yield from (Section(("The distribution",), section.blocks) for section in about[:1])
    yield from (section for section in sections[: -1 if name else None] if section not in about)
    if name and sections:
        title, blocks = sections[-1]
        yield Section(
            (f"The {NOUNS.get(name, 'answer')}",) if sections[-1] in about else title, blocks
        )


def _definition(name: t.Node, meaning: t.Node) -> tuple[t.Node, ...]:
    """None is needed for a name that reads as what it means."""
    return (t.relate(name, "=", meaning),) * (latex(name) != latex(meaning))


def _add_scalars(piece: Piece, handed: Handed, laws: LawSteps, known: tuple[t.Node, ...]) -> None:
    write, (variables, _, reason) = laws.write, piece.scalars

    def stated(scalar: Scalar) -> list[Block]:
        symbols = laws.worker.names.symbols(*scalar.parameters)
        parents = (v.symbol for v in handed.model.network.variables.values() if v.symbol in symbols)
        subject = given(write(scalar.symbol), (*map(write, parents), *known))
        law = Match(find(scalar.family), scalar.parameters)
        where = (
            ()
            if scalar.meaning is None
            else _definition(write(scalar.symbol), write(scalar.meaning))
        )
        numbers = laws.with_values(subject, law, handed.asked.seen)
        return [
            Display(t.relate(subject, "~", stated_law(law, write)), not numbers, where),
            *numbers,
        ]

    if len(variables) == 1:
        title = text("The distribution of {}", write(variables[0].meaning))
    else:
        title = text("The parts of {}", name_of(piece.marginal.variable))
    laws.add(title, [Prose((f"{reason}:",)), *(block for s in variables for block in stated(s))])


class _Restater:
    """Puts what was seen after the bar of each question and law of the scalar model.

    A letter that its steps bring in gets a star, if the model of vectors has taken it.
    """

    def __init__(self, handed: Handed, known: tuple[t.Node, ...]) -> None:
        own = {name for x in (*handed.model.statements, handed.question) for name in t.names_in(x)}
        self.variables = {name.removesuffix("^2") for name in handed.model.network.variables}
        self.taken, self.known = handed.asked.network.spelling.mentioned - own - {"pi", "e"}, known

    def __call__(self, part: Any) -> Any:
        if isinstance(part, t.Node):
            return self._formula(part)
        if isinstance(part, tuple):
            inside = list(map(self, part))
            return type(part)(*inside) if hasattr(part, "_fields") else tuple(inside)
        return (
            part.replace("he prior", "he posterior")
            if isinstance(part, str) and self.known
            else part
        )

    def _formula(self, node: t.Node) -> t.Node:
        if isinstance(node, t.Name) and node.name in self.taken:
            return t.Name(f"{node.name}_star")
        node = node.map(self._formula)
        if not self.known or self.variables.isdisjoint(t.names_in(node)):
            return node
        match node:
            case t.Call(name, arguments) if is_question(node):
                is_joint = name in ("p", "P", "Cov", "Corr") and not isinstance(
                    arguments[0], t.Given
                )
                count = len(arguments) if is_joint else 1
                return t.Call(name, (self._barred(arguments[:count]), *arguments[count:]))
            case t.Relation((subject, law), ("~",)):
                return t.relate(self._barred((subject,)), "~", law)
        return node

    def _barred(self, parts: tuple[t.Node, ...]) -> t.Node:
        targets, conditions = parts[0].values() if isinstance(parts[0], t.Given) else (parts, ())
        return t.Given(targets, (*conditions, *self.known))
