"""Model statements and questions typed in LaTeX, as the trees that the text reader gives."""

import re
from collections.abc import Collection, Sequence

from symbayes import limits
from symbayes.errors import ModelError, Source
from symbayes.notation import tree as t
from symbayes.notation.latex_reader import vocabulary as v
from symbayes.notation.latex_reader.chains import ROW, Chain, split_chains
from symbayes.notation.latex_reader.cleaning import clean
from symbayes.notation.latex_reader.document import Math, scan
from symbayes.notation.latex_reader.laws import as_law
from symbayes.notation.latex_reader.macros import DEFINERS, Macros
from symbayes.notation.latex_reader.readings import parse
from symbayes.notation.latex_reader.symbols import bare_symbols
from symbayes.notation.latex_reader.tokens import Stream, Token, span_across, tokenize
from symbayes.notation.substitution import replaced
from symbayes.notation.unicode import unicode

_DELIMITED = re.compile(r"\$|\\[\[(]|\\begin\{(?!cases|array)")
_COMMENT = re.compile(r"(?<!\\)(#(?!\d)|%)[^\n]*")
_LONGEST_TEXT = 20 * limits.TOKENS
_SAMPLE_FUNCTIONS = {"sum", "prod", "max", "min"}


def read_latex_statements(source: Source) -> list[t.Node]:
    """The statements of a model, each with the ranges and conditions that follow it."""
    chains = [chain for block in _blocks(source) for chain in split_chains(block)]
    symbols = set().union(*(bare_symbols(side) for chain in chains for side in chain.sides))
    statements: list[list[t.Node]] = []
    for chain in chains:
        if not chain.first:
            raise ModelError("Something is missing here.", span_across([chain.links[0].sign]))
        node = _statement(chain, symbols)
        if statements and is_clause(node) and (ROW not in chain.after or _is_range(node)):
            statements[-1].append(node)
        else:
            statements.append([node])
    if not statements:
        raise ModelError(f"The {source.name} is empty.")
    return [_joined(parts) for parts in statements]


def read_latex_question(source: Source, symbols: Collection[str] = ()) -> t.Node:
    """One question about a model that has these symbols."""
    first, *more = [tokens for block in _blocks(source) if (tokens := clean(block))] or [[]]
    tokens = [token for token in first if token.text not in ("\\quad", "&", ROW)]
    if more or not tokens:
        raise ModelError("Ask one question at a time." if more else f"The {source.name} is empty.")
    if any(kind == "subscript" for kind, _ in parse(tokens, symbols)[1]):
        message = "I cannot tell what its subscript means. Write what is given, as in E(y | θ)."
        raise ModelError(message, span_across(tokens))
    return _only_reading(tokens, symbols)


def as_range(node: t.Node) -> t.Node:
    """`i = 1, ..., n` as a Range, and `y = 0, 1, ...` as membership of a set."""
    match node:
        case t.Relation((t.Name("i" | "j" | "k") as index, t.Clauses(items)), ("=",)):
            if len(items) > 2 and items[-2] == t.Dots():
                return t.relate(index, "=", t.Range(items[0], items[-1])).at(node.span)
        case t.Relation((x, t.Clauses(items)), ("=",)):
            return t.relate(x, "in", t.Group("{}", items)).at(node.span)
    return node


def is_clause(node: t.Node) -> bool:
    """Is this a range or a condition, which belongs to the statement before it?"""
    is_condition = isinstance(node, t.Relation) and not {"=", "~", "iid", "propto"} & {*node.signs}
    return is_condition or _is_range(node)


def _is_range(node: t.Node) -> bool:
    return isinstance(node, t.Relation) and isinstance(node.operands[-1], t.Range)


def _blocks(source: Source) -> list[list[Token]]:
    """The formulas between dollar signs and the like; without any, each line is a formula."""
    if len(source.text) > _LONGEST_TEXT:
        raise ModelError(f"In LaTeX, the {source.name} may have {_LONGEST_TEXT:,} characters.")
    if _DELIMITED.search(source.text):
        return [piece.tokens for piece in scan(source, True) if isinstance(piece, Math)]
    stream = Stream(tokenize(source, _COMMENT.sub(lambda match: " " * len(match[0]), source.text)))
    macros, tokens = Macros(len(source.text)), []
    while token := macros.take(stream):
        if token.text in DEFINERS:
            macros.define(token, stream)
        else:
            text = {"~": "\\sim", "\n": ROW, "\n\n": ROW}.get(token.text, token.text)
            tokens += [token.reading(text), *[token.reading(" ")] * (text == ROW)]
    return [tokens]


def _statement(chain: Chain, symbols: Collection[str]) -> t.Node:
    operands = [_only_reading(chain.first, symbols)]
    for sign, _, side in chain.links:
        if not side:
            raise ModelError("Something is missing after this sign.", span_across([sign]))
        node = _only_reading(side, symbols)
        operands.append(as_law(node) if sign.text in ("\\sim", "\\iid") else node)
    if not chain.links:
        return operands[0]
    signs = tuple(v.SIGNS[link.sign.text].replace("iid", "~") for link in chain.links)
    relation = t.Relation(tuple(operands), signs).at(span_across([*chain.first, *chain.last]))
    return as_range(relation)


def _only_reading(tokens: Sequence[Token], symbols: Collection[str] = ()) -> t.Node:
    tree, doubts = parse(tokens, symbols)
    for doubt in doubts:
        if doubt[0] == "slash" or doubt[0].startswith("reach"):
            first, second = unicode(tree), unicode(parse(tokens, symbols, {doubt})[0])
            message = f"This has two readings, {first} and {second}. Write \\frac or brackets."
            raise ModelError(message, span_across(tokens))
    return _as_in_text(tree)


def _as_in_text(node: t.Node) -> t.Node:
    """Model text writes a sum over a whole sample as `sum(y)`, and data as a list."""
    node = node.map(_as_in_text)
    match node:
        case t.Big(word, body, None | t.Name("i"), None | t.Number("1"), None | t.Name("n")):
            if word in _SAMPLE_FUNCTIONS:
                whole = body.base if isinstance(body, t.Index) else body
                return t.Call(word, (whole,)).at(node.span)
        case t.Relation((t.Name() as name, t.Group("()" | "{}", items)), ("=",)):
            return t.relate(name, "=", t.Group("[]", items).at(node.span)).at(node.span)
    return node


def _joined(parts: list[t.Node]) -> t.Node:
    """One statement; `y_1, ..., y_n ~ ...` becomes `y_i ~ ..., i = 1..n`."""
    first = parts[0]
    if isinstance(first, t.Relation):
        ranges = [node for node in first.operands[0].walk() if isinstance(node, t.Range)]
        target = first.operands[0]
        target = target.targets[0] if isinstance(target, t.Given) else target
        if first.signs == ("~",) and isinstance(target, t.Index) and target.indices[0] in ranges:
            index, whole = t.Name("i"), target.indices[0]
            parts = [
                replaced(first, whole, index),
                t.relate(index, "=", whole).at(first.span),
                *parts[1:],
            ]
        parts[0] = _as_in_text(parts[0])
    return parts[0] if len(parts) == 1 else t.Clauses(tuple(parts)).at(first.span)
