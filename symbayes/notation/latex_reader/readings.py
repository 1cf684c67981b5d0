"""The trees that one side of a relation may stand for."""

from collections.abc import Collection, Iterator, Sequence

from symbayes import limits
from symbayes.errors import ModelError
from symbayes.notation import tree as t
from symbayes.notation.latex_reader.cleaning import PROSE
from symbayes.notation.latex_reader.cursor import Doubt
from symbayes.notation.latex_reader.parser import Parser
from symbayes.notation.latex_reader.tokens import Token, span_across

LONGEST_SIDE = 4_000
"""Tokens in one side of a relation."""


def parse(
    tokens: Sequence[Token], symbols: Collection[str] = (), otherwise: Collection[Doubt] = ()
) -> tuple[t.Node, list[Doubt]]:
    """One reading, and the doubts that were met on the way to it."""
    if len(tokens) > LONGEST_SIDE:
        message = f"A formula may have {LONGEST_SIDE:,} symbols at most."
        raise ModelError(message, span_across(tokens))
    if len(tokens) == 1 and tokens[0].text.startswith(PROSE):
        return t.Words(tokens[0].text[1:]).at(span_across(tokens)), []
    parser = Parser(tokens, symbols, otherwise)
    tree = parser.whole()
    if len(tokens) > limits.NESTING and tree.depth() > 2 * limits.NESTING:
        message = f"Formulas may be nested {limits.NESTING} deep at most."
        raise ModelError(message, span_across(tokens))
    return tree, parser.cursor.doubts


def readings(tokens: Sequence[Token], symbols: Collection[str] = ()) -> Iterator[t.Node]:
    """Each distinct reading, those that depart least from the usual one first.

    If even the usual reading fails, the error is raised.
    """
    if any(token.text == "\\pm" for token in tokens[1:]):  # the two ends of an interval
        ends = ([x.reading(sign) if x.text == "\\pm" else x for x in tokens] for sign in "-+")
        pairs = zip(*(readings(end, symbols) for end in ends), strict=False)
        yield from (t.Group("()", pair) for pair in pairs)
        return
    tree, doubts = parse(tokens, symbols)
    yield tree
    trees, tried = {tree}, {frozenset[Doubt]()}
    waiting = [(frozenset[Doubt](), doubts)]
    for taken, doubts in waiting:
        kinds = dict.fromkeys(kind for kind, _ in doubts)
        habits = [{doubt for doubt in doubts if doubt[0] == kind} for kind in kinds]
        for more in (*habits, *({doubt} for doubt in doubts)):
            if (otherwise := taken | more) in tried:
                continue
            tried.add(otherwise)
            try:
                tree, further = parse(tokens, symbols, otherwise)
            except ModelError:
                continue
            waiting.append((otherwise, further))
            if tree not in trees:
                trees.add(tree)
                yield tree
            if len(tried) > 200:
                return
