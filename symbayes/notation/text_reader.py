"""Reads model text and questions into written trees."""

import re
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args

from symbayes import limits
from symbayes.errors import ModelError, Source, Span
from symbayes.notation import tree as t
from symbayes.notation.names import VALID_NAME
from symbayes.notation.printer import shortened
from symbayes.notation.tokens import classify, span_of

GRAMMAR = r"""
start: statement (END statement)*
?statement: given | given TILDE list -> distributed
?given: list -> clauses | list BAR list -> given
list: entry (COMMA entry)*
?entry: logic | sum COLON sum -> pair
?logic: relation | logic WORD relation
?relation: range | range (SIGN range)+
?range: sum | sum UP_TO sum
?sum: term | term ((PLUS | MINUS) term)+
?term: signed | term TIMES signed -> times | term SLASH signed -> over
?signed: factors | MINUS signed -> minus | PLUS signed -> plus
?factors: power | factors power
?power: atom | atom CARET exponent
?exponent: power | MINUS power -> minus
?atom: NUMBER -> number | NUMBER PERCENT -> percent | NUMBERS -> numbers
    | NAME -> name | DOTS -> dots
    | atom BANG -> factorial | atom RAISED -> raised | atom TRANSPOSED -> transposed
    | NAME INDEX_OPEN list RSQB -> index
    | (FUNCTION | FAMILY) LPAR [given] RPAR -> call
    | (LPAR | LSQB) list (RPAR | RSQB) -> group | LBRACE list RBRACE -> group
    | LSQB RSQB -> empty | ABS_OPEN sum ABS_CLOSE -> absolute
%declare FUNCTION FAMILY INDEX_OPEN ABS_OPEN ABS_CLOSE

NUMBERS.3: /(?<![\w\]])\[[-+\d.eE\s]*\d[-+\d.eE\s]*,[-+\d.eE,\s]*\]/
SIGN.2: /<=|>=|==|!=|<-(?= )|->|[=<>≤≥≠∝∈]|(in|propto)\b/
WORD.2: /(and|or)\b|&/
DOTS.2: /\.\.\.|…/
NUMBER: /([0-9]+(\.(?!\.)[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?/
NAME: /([A-Za-zỹ][A-Za-z0-9]*|[Α-Ωα-ωϑϕµ][0-9]*|∞)/ /(_[A-Za-z0-9]+)*\u0303?[₀-₉ₙ]*['′’]*/
RAISED: /⁻?[⁰¹²³⁴-⁹]+/
TRANSPOSED: /ᵀ|(?<=[)\]])['′’]/
CARET.2: /\^|\*\*/
TIMES: /[*×·⋅]/
MINUS: /[-−–]/
TILDE: /[~∼]( *iid\b)?/
END: /[;\n]/
BAR: /[|∣]/
COMMA.2: /(,[ \t]*)?\b(for|where|if)\b|,/
// At a priority of their own, Lark need not compile each pattern above to test these against it.
UP_TO.1: ".."
PLUS.1: "+"
SLASH.1: "/"
BANG.1: "!"
PERCENT.1: "%"
COLON.1: ":"
LPAR.1: "("
RPAR.1: ")"
LSQB.1: "["
RSQB.1: "]"
LBRACE.1: "{"
RBRACE.1: "}"
%ignore /[^\S\n]+|[\ufeff\u200b]+|#[^\n]*/
"""
_SIGNS = {"==": "=", "<-": "=", "≤": "<=", "≥": ">=", "≠": "!=", "∝": "propto", "∈": "in"}
_LOWERED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")


def _place(part: Any) -> Span:
    """Before parsing, a token's value is replaced with its text and its span."""
    if isinstance(part, Token):
        return part.value[1]
    return part.span


def _across(first: Any, last: Any) -> Span:
    source, start, _ = _place(first)
    return Span(source, start, _place(last).end)


def _is_bracketed(node: t.Node) -> bool:
    return vars(node).get("bracketed", False)


@v_args(inline=True)
class _Builder(Transformer[Token, Any]):
    def start(self, *parts: Any) -> list[t.Node]:
        return list(parts[::2])

    def distributed(self, left: t.Node, _: Token, right: tuple[t.Node, ...]) -> t.Node:
        law = t.relate(left, "~", right[0]).at(_across(left, right[0]))
        return self.clauses((law, *right[1:]))

    def clauses(self, parts: tuple[t.Node, ...]) -> t.Node:
        return parts[0] if len(parts) == 1 else t.Clauses(parts).at(_across(parts[0], parts[-1]))

    def given(self, targets: tuple[t.Node, ...], _: Token, given: tuple[t.Node, ...]) -> t.Node:
        return t.Given(targets, given).at(_across(targets[0], given[-1]))

    def pair(self, key: t.Node, _: Token, value: t.Node) -> t.Node:
        return t.Pair(key, value).at(_across(key, value))

    def logic(self, left: t.Node, token: Token, right: t.Node) -> t.Node:
        word, span = token.value[0].replace("&", "and"), _across(left, right)
        if isinstance(left, t.Logic) and left.word != word and not _is_bracketed(left):
            raise ModelError("With both `and` and `or`, say with brackets which is first.", span)
        return t.Logic(word, (left, right)).at(span)

    def relation(self, *parts: Any) -> t.Node:
        if isinstance(parts[-1], t.Numbers) and parts[-2].value[0] in ("in", "∈"):
            ends = shortened(parts[-1]).items
            parts = (*parts[:-1], t.Group("[]", ends).at(parts[-1].span))
        signs = tuple(_SIGNS.get(sign.value[0], sign.value[0]) for sign in parts[1::2])
        return t.Relation(parts[::2], signs).at(_across(parts[0], parts[-1]))

    def range(self, low: t.Node, _: Token, high: t.Node) -> t.Node:
        return t.Range(low, high).at(_across(low, high))

    def sum(self, first: t.Node, *rest: Any) -> t.Node:
        terms = [
            self.minus(sign, term) if sign.type == "MINUS" else term
            for sign, term in zip(rest[::2], rest[1::2], strict=True)
        ]
        return t.Sum((first, *terms)).at(_across(first, rest[-1]))

    def times(self, left: t.Node, _: Token | None, right: t.Node) -> t.Node:
        span = _across(left, right)
        if isinstance(left, t.Neg) and not _is_bracketed(left):
            return t.Neg(self.times(left.operand, None, right)).at(span)
        factors = [
            factor
            for side in (left, right)
            for factor in (side.factors if isinstance(side, t.Product) else (side,))
        ]
        return t.Product(tuple(factors)).at(span)

    def over(self, top: t.Node, slash: Token, bottom: t.Node) -> t.Node:
        span = _across(top, bottom)
        if isinstance(top, t.Neg) and not _is_bracketed(top):
            return t.Neg(self.over(top.operand, slash, bottom)).at(span)
        below = bottom.operand if isinstance(bottom, t.Neg) else bottom
        if isinstance(below, t.Product) and not _is_bracketed(below):
            cut = _place(below.factors[0]).end - span.start
            raise _two_readings(span, cut, _place(slash).end - span.start)
        return t.Fraction(top, bottom).at(span)

    def minus(self, sign: Token, operand: t.Node) -> t.Node:
        return t.Neg(operand).at(_across(sign, operand))

    def plus(self, _: Token, operand: t.Node) -> t.Node:
        return operand

    def factors(self, left: t.Node, right: t.Node) -> t.Node:
        is_open = isinstance(left, t.Product) and not _is_bracketed(left)
        last = left.factors[-1] if isinstance(left, t.Product) and is_open else left
        span = _across(last, right)
        if _place(right).text[0] in "0123456789.":
            message = f"A comma or an operator is missing before {_place(right).text}."
            raise ModelError(message, span)
        if isinstance(last, t.Power) and not _is_bracketed(last) and _runs_on(last, right):
            start = _place(last.exponent).start - span.start
            raise _two_readings(span, _place(last).end - span.start, start)
        return self.times(left, None, right)

    def power(self, base: t.Node, _: Token, exponent: t.Node) -> t.Node:
        return t.Power(base, exponent).at(_across(base, exponent))

    def raised(self, base: t.Node, token: Token) -> t.Node:
        digits = token.value[0].translate(_LOWERED)
        exponent: t.Node = t.Number(digits.lstrip("-")).at(_place(token))
        exponent = self.minus(token, exponent) if digits[0] == "-" else exponent
        vars(exponent)["bracketed"] = True
        return self.power(base, token, exponent)

    def transposed(self, base: t.Node, token: Token) -> t.Node:
        exponent = t.Name("T").at(_place(token))
        vars(exponent)["bracketed"] = True
        return self.power(base, token, exponent)

    def number(self, token: Token) -> t.Node:
        return t.Number(token.value[0]).at(_place(token))

    def percent(self, number: Token, sign: Token) -> t.Node:
        return t.Fraction(self.number(number), t.Number("100")).at(_across(number, sign))

    def numbers(self, token: Token) -> t.Node:
        return t.Numbers(token.value[0][1:-1]).at(_place(token))

    def name(self, token: Token) -> t.Node:
        if not VALID_NAME.fullmatch(token.value[0]):
            raise ModelError(f"{token.value[0]} cannot be a name.", _place(token))
        return t.Name(token.value[0]).at(_place(token))

    def dots(self, token: Token) -> t.Node:
        return t.Dots().at(_place(token))

    def factorial(self, operand: t.Node, sign: Token) -> t.Node:
        return t.Call("factorial", (operand,)).at(_across(operand, sign))

    def absolute(self, opener: Token, body: t.Node, closer: Token) -> t.Node:
        return t.Call("abs", (body,)).at(_across(opener, closer))

    def index(self, name: Token, _: Token, indices: tuple[t.Node, ...], closer: Token) -> t.Node:
        return t.Index(self.name(name), indices).at(_across(name, closer))

    def call(self, name: Token, _: Token, inside: t.Node | None, closer: Token) -> t.Node:
        arguments = inside.parts if isinstance(inside, t.Clauses) else (inside,) if inside else ()
        if name.type == "FAMILY":
            return t.Law(name.value[0], tuple(map(_keyword, arguments))).at(_across(name, closer))
        if name.value[0] == "c":
            return t.Group("[]", arguments).at(_across(name, closer))
        return t.Call(name.value[0], arguments).at(_across(name, closer))

    def group(self, opener: Token, items: tuple[t.Node, ...], closer: Token) -> t.Node:
        brackets, span = opener.value[0] + closer.value[0], _across(opener, closer)
        only = items[0]
        if len(items) == 1 and brackets == "()":
            vars(only)["bracketed"] = True
            return only.at(span)
        if len(items) != 2 and brackets in ("(]", "[)"):
            raise ModelError("These brackets do not match.", span)
        return t.Group(brackets, items).at(span)

    def empty(self, opener: Token, closer: Token) -> t.Node:
        return t.Group("[]", ()).at(_across(opener, closer))

    def list(self, *parts: Any) -> tuple[t.Node, ...]:
        return parts[::2]


def _keyword(argument: t.Node) -> t.Node:
    match argument:
        case t.Relation((t.Name(name), value), ("=",)):
            return t.Keyword(name, value).at(argument.span)
    return argument


def _runs_on(power: t.Power, following: t.Node) -> bool:
    """Might the exponent go on, as in `e^2x` and `e^-theta y`?"""
    if _is_bracketed(power.exponent) or isinstance(power.exponent, t.Group):
        return False
    touches = _place(power).end == _place(following).start and not _is_bracketed(following)
    if touches and _place(following).text[0] not in "([{":
        return True
    return power.base == t.Name("e") and isinstance(power.exponent, t.Neg)


def _two_readings(span: Span, cut: int, start: int) -> ModelError:
    text = span.text
    first = f"({text[:cut].strip()})*{text[cut:].strip()}"
    second = f"{text[:start]}({text[start:].strip()})"
    return ModelError(f"{text} has two readings. Write {first} or {second}.", span)


# The parser's tables are kept beside the bytecode; Lark builds them anew if they are not there.
_TABLES = (
    Path(__file__).parent / "__pycache__" / f"text_grammar.{sys.implementation.cache_tag}.lark"
)
_PARSER = Lark(GRAMMAR, parser="lalr", lexer="basic", transformer=_Builder(), cache=str(_TABLES))


def read_statements(source: Source) -> list[t.Node]:
    """The statements of a model."""
    if _is_latex(source):
        from symbayes.notation.latex_reader import read_latex_statements

        return read_latex_statements(source)
    return _read(source, (), is_question=False)


def read_question(source: Source, symbols: Collection[str] = ()) -> t.Node:
    """One question about a model that has these symbols."""
    if _is_latex(source):
        from symbayes.notation.latex_reader import read_latex_question

        return read_latex_question(source, symbols)
    first, *more = _read(source, symbols, is_question=True)
    if more:
        raise ModelError("Ask one question at a time.", more[0].span)
    return first


def read_formula(text: str, symbols: Collection[str] = ()) -> t.Node:
    """A formula or a statement that this package itself states."""
    return _read(Source(text), symbols, is_question=False)[0].unplaced()


def _is_latex(source: Source) -> bool:
    if len(source.text) > limits.TEXT_LENGTH:
        raise ModelError(f"The {source.name} is longer than {limits.TEXT_LENGTH:,} characters.")
    uncommented = re.sub("#.*", "", source.text) if "#" in source.text else source.text
    return "\\" in uncommented or uncommented.count("$") > 1


def _read(source: Source, symbols: Collection[str], is_question: bool) -> list[t.Node]:
    parser = _PARSER.parse_interactive(source.text)
    try:
        tokens = classify(parser.lexer_thread.lex(None), source, symbols, is_question)
        if not tokens:
            raise ModelError(f"{source.name}: there is nothing to read.")
        for token in tokens:
            token.value = (token.value, span_of(token, source))
            parser.feed_token(token)
        statements: list[t.Node] = parser.feed_eof(tokens[-1])
    except UnexpectedCharacters as error:
        at = error.pos_in_stream or 0
        message = f"I cannot read the character {source.text[at]!r} here."
        raise ModelError(message, Span(source, at, at + 1)) from None
    except UnexpectedToken as error:
        stops_short = error.token.type in ("END", "$END")
        message = (
            "Something is missing here." if stops_short else f"I did not expect {error.token}."
        )
        raise ModelError(message, span_of(error.token, source)) from None
    for statement in statements if len(tokens) > limits.NESTING else ():
        if statement.depth() > 2 * limits.NESTING:
            message = f"Formulas may be nested {limits.NESTING} deep at most."
            raise ModelError(message, statement.span)
    return statements
