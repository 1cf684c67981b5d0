"""Settles what a token is where the grammar alone cannot: a function or a factor, a bar's side."""

import re
from collections.abc import Collection, Iterable

from lark import Token

from symbayes import limits
from symbayes.errors import ModelError, Source, Span, did_you_mean
from symbayes.notation import tree as t
from symbayes.notation.names import GREEK

QUESTIONS = {
    "p", "P", "E", "Var", "Cov", "Corr", "sd", "mode", "median", "quantile", "iqr", "odds", "BF",
    "interval", "hpd", "estimate", "bias", "risk", "bayes_risk", "information", "prior_size",
    "laplace", "limit", "draws",
}  # fmt: skip
FUNCTIONS = {
    "exp", "log", "sqrt", "abs", "Gamma", "B", "binomial", "factorial", "digamma", "trigamma", "I",
    "sin", "cos", "tan", "arctan", "sinh", "cosh", "tanh", "floor", "logit", "expit", "Phi",
    "sum", "prod", "mean", "var", "max", "min", "besseli",
    "inv", "diag", "det", "tr", "transpose", "columns", "cov", "eye",
}  # fmt: skip
SYNONYMS = {
    "ln": "log", "gamma": "Gamma", "beta": "B", "Beta": "B", "choose": "binomial", "C": "binomial",
    "binom": "binomial", "psi": "digamma", "atan": "arctan", "Abs": "abs", "invlogit": "expit",
    "logistic": "expit", "Pr": "P", "V": "Var", "SD": "sd", "hdi": "hpd",
    "f": "p", "pi": "p", "trace": "tr", "cbind": "columns", "inverse": "inv", "solve": "inv",
}  # fmt: skip

_BY_LOWER_CASE = {name.lower(): name for name in (*QUESTIONS, *FUNCTIONS) if len(name) > 2}
_BY_LOWER_CASE |= {"variance": "Var", "var": "Var", "prob": "P"}
_SPELLED = {letter: name for name, letter in reversed(GREEK.items())} | {"ϕ": "phi", "µ": "mu"}
_SUBSCRIPT_RUN = re.compile("[₀-₉ₙ]+")
_SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉ₙ′’", "0123456789n''")
_OPENING = {"LPAR", "LSQB", "LBRACE", "ABS_OPEN", "INDEX_OPEN"}
_CLOSING = {"RPAR", "RSQB", "RBRACE", "ABS_CLOSE"}
_ENDS_OPERAND = _CLOSING | {"NAME", "NUMBER", "NUMBERS", "DOTS"}
_ENDS_OPERAND |= {"PERCENT", "BANG", "RAISED", "TRANSPOSED"}
_CONTINUES = {"PLUS", "MINUS", "TIMES", "SLASH", "COMMA", "TILDE", "SIGN", "CARET"}


def spelled(name: str) -> str:
    """A name in plain letters: `θ₁` is `theta_1`."""
    if name in ("∞", "inf", "Inf", "infinity"):
        return "oo"
    if name.isascii():
        return name
    name = _SUBSCRIPT_RUN.sub(r"_\g<0>", name.replace("ỹ", "y\u0303")).replace("\u0303", "_new")
    return "".join(_SPELLED.get(letter, letter) for letter in name.translate(_SUBSCRIPTS))


def is_question(node: t.Node) -> bool:
    return isinstance(node, t.Call) and node.name in QUESTIONS


def span_of(token: Token, source: Source) -> Span:
    return Span(source, token.start_pos or 0, token.end_pos or 0)


def classify(
    lexed: Iterable[Token], source: Source, symbols: Collection[str], is_question: bool
) -> list[Token]:
    """The tokens, with names before `(` marked as functions or families, and bars paired."""
    tokens, closers = _bracketed(lexed, source)
    before_bracket = {at - 1 for at, token in enumerate(tokens) if token.type == "LPAR"}
    bare = set(symbols) | {
        token.value
        for at, token in enumerate(tokens)
        if token.type == "NAME" and at not in before_bracket and not _is_keyword(tokens, at)
    }
    names_families, skip_to = False, -1
    for at, token in enumerate(tokens):
        if at > skip_to:
            names_families = token.type == "TILDE" or (
                names_families and token.type not in ("COMMA", "END")
            )
        if token.type == "NAME" and at in before_bracket:
            inside = tokens[at + 2 : closers[at + 1]]
            if names_families and at > skip_to and _ends_component(tokens, closers[at + 1]):
                token.type = "FAMILY"
            else:
                starts = is_question or at == 0 or tokens[at - 1].type == "END"
                _mark_function(token, inside, token.value in bare, starts, source)
        if at > skip_to and at in closers:
            skip_to = closers[at]
    return tokens


def _is_keyword(tokens: list[Token], at: int) -> bool:
    follows_comma = at > 0 and tokens[at - 1].type in ("LPAR", "COMMA")
    return follows_comma and at + 1 < len(tokens) and tokens[at + 1].value == "="


def _ends_component(tokens: list[Token], closer: int) -> bool:
    """In `w(1 - v)*N(0, 1)`, only the last factor is a family."""
    return closer + 1 == len(tokens) or tokens[closer + 1].type not in ("NAME", "TIMES", "LPAR")


def _mark_function(
    token: Token, inside: list[Token], is_symbol: bool, may_ask: bool, source: Source
) -> None:
    name = SYNONYMS.get(token.value) or _BY_LOWER_CASE.get(token.value.lower(), token.value)
    name = token.value if token.value in QUESTIONS or token.value in FUNCTIONS else name
    kinds = {part.type for part in inside}
    if "BAR" in kinds:
        name = {"mean": "E", "var": "Var"}.get(name, name)
    if name in QUESTIONS:
        is_arithmetic = kinds & {"PLUS", "MINUS", "NUMBER"} and not kinds & {"BAR", "SIGN", "CARET"}
        is_call = may_ask and not (name == "p" and is_arithmetic)
        is_call = is_call or not (is_symbol or token.value == "pi")
    elif name in FUNCTIONS:
        is_call = not is_symbol or (name in ("B", "binomial") and "COMMA" in kinds)
    elif name == "c" and "COMMA" in kinds:  # R's list
        is_call = True
    elif is_symbol or name == "e":
        is_call = False
    else:
        hint = " A distribution follows ~." if name[0].isupper() and "COMMA" in kinds else ""
        hint = hint or did_you_mean(name, FUNCTIONS | QUESTIONS)
        hint = hint or f" If {name} is a symbol, write {name}*(...)."
        raise ModelError(f"{name} is not a function that I know.{hint}", span_of(token, source))
    if is_call:
        token.type, token.value = "FUNCTION", name


def _bracketed(lexed: Iterable[Token], source: Source) -> tuple[list[Token], dict[int, int]]:
    """Match brackets and bars, and drop the line ends that end no statement."""
    tokens: list[Token] = []
    closers: dict[int, int] = {}
    opened: list[int] = []
    for count, token in enumerate(lexed):
        if max(len(tokens), count // 4) > limits.TOKENS:  # blank lines count too, but less
            message = f"The text is too long: the limit is {limits.TOKENS:,} names and signs."
            raise ModelError(message, span_of(token, source))
        last = tokens[-1].type if tokens else "END"
        if token.type == "END" and (
            last == "END" or (";" not in token and (opened or last in _CONTINUES))
        ):
            continue
        if token.type == "NAME":
            if len(token) > limits.DIGITS:
                message = f"A name may have {limits.DIGITS} letters at most."
                raise ModelError(message, span_of(token, source))
            token.value = spelled(token.value)
            _join_hyphenated(tokens, token)
        elif token.type == "BAR":
            token.type = _kind_of_bar(tokens, opened)
        elif token.type == "LSQB" and last == "NAME":
            if tokens[-1].value in ("E", "Var", "P"):  # E[theta | y]
                token.type = "LPAR"
            elif tokens[-1].end_pos == token.start_pos:
                token.type = "INDEX_OPEN"
        if token.type in _OPENING:
            opened.append(len(tokens))
        elif token.type in _CLOSING:
            if not opened:
                raise ModelError(f"This {token} closes nothing.", span_of(token, source))
            if _is_square_call(tokens, opened[-1]):
                token.type = "RPAR"
            closers[opened.pop()] = len(tokens)
        elif token.type == "END" and opened:
            break
        tokens.append(token)
        if len(opened) > limits.NESTING:
            message = f"Brackets may be nested {limits.NESTING} deep at most."
            raise ModelError(message, span_of(token, source))
    if opened:
        token = tokens[opened[0]]
        raise ModelError(f"This {token} is never closed.", span_of(token, source))
    return (tokens[:-1] if tokens and tokens[-1].type == "END" else tokens), closers


def _kind_of_bar(tokens: list[Token], opened: list[int]) -> str:
    if not tokens or tokens[-1].type not in _ENDS_OPERAND:
        return "ABS_OPEN"
    if opened and tokens[opened[-1]].type == "ABS_OPEN":
        return "ABS_CLOSE"
    owner = tokens[opened[-1] - 1].value if opened and opened[-1] else ""
    return "ABS_OPEN" if owner in ("exp", "log", "sqrt") else "BAR"


def _join_hyphenated(tokens: list[Token], name: Token) -> None:
    """`~ Inv-Gamma` is one name."""
    match tokens[-3:]:
        case [before, first, hyphen] if (before.type, first.type) == ("TILDE", "NAME"):
            if hyphen.type == "MINUS" and first.end_pos == hyphen.start_pos:
                name.value, name.start_pos = f"{first.value}-{name.value}", first.start_pos
                del tokens[-2:]


def _is_square_call(tokens: list[Token], opener: int) -> bool:
    return tokens[opener].type == "LPAR" and tokens[opener].value == "["
