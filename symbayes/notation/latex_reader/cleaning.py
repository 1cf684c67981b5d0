"""Reduces a formula's tokens to those that carry meaning, each in one spelling.

Afterwards a letter or a digit is one token, a word such as `Beta` is `@Beta`, and words that
interrupt the formula are one token that starts with a quotation mark.
"""

import re
from collections.abc import Iterable

from symbayes.notation.latex_reader import vocabulary as v
from symbayes.notation.latex_reader.tokens import Stream, Token, spelling
from symbayes.notation.names import GREEK

WORD, PROSE = "@", '"'
_LAYOUTS = re.compile(r"(align|gather|split|multline|eqnarray|array|equation|subequ|flalign).*")
_INDEPENDENT = re.compile(r"i\W*i\W*d|ind", re.IGNORECASE)
SAMPLED = re.compile(r"(i\W*i\W*d|ind(ep\w*)?)\b\W*", re.IGNORECASE)
_LAW_AHEAD = re.compile(r" ?(\\[a-z]+\{)?(N|U|[A-Z][A-Za-z]+)\}? ?(\\left)?\(")
_ONE_WORD = re.compile(r"[^\W\d_][\w-]*\.?")
_LINKING = {
    "and", "or", "if", "for", "where", "with", "so", "then", "when", "since", "as", "given", "is",
    "hence", "thus", "i.e.", "otherwise", "else", "all", "because", "by", "in", "to",
}  # fmt: skip
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻₀₁₂₃₄₅₆₇₈₉ₙᵢ", "0123456789-0123456789ni")


def clean(tokens: Iterable[Token]) -> list[Token]:
    return _join_numbers(_Cleaner(tokens).run())


class _Cleaner:
    def __init__(self, tokens: Iterable[Token]) -> None:
        self.stream = Stream(tokens)
        self.kept: list[Token] = []

    def run(self) -> list[Token]:
        while self.stream:
            token = self.stream.take()
            text = v.SPELLINGS.get(token.text, token.text)
            if text == "~" and self._is_before_law():
                self._keep(token, "\\sim")
            elif text in v.SILENT:
                if text in ("\\onslide", "\\pause"):
                    self.stream.skip_overlay()
            elif text.startswith("\\"):
                self._command(token.reading(text))
            elif text.islower() and (initial := self._initial_of(text)):
                del self.kept[-len(initial) :]
                self._keep(token, WORD + spelling(initial).strip("{}") + text)
            elif len(text) > 1 and text.isalpha():
                self._letters(token.reading(text))
            else:
                self._character(token.reading(text))
        return self.kept

    def _keep(self, place: Token, *texts: str) -> None:
        self.kept += map(place.reading, texts)

    def _is_before_law(self) -> bool:
        """TeX shows `y ~ N(0, 1)` with a blank, but a law is what was meant."""
        if not self.kept or len(self.kept) > 20 or any(x.text in v.SIGNS for x in self.kept):
            return False
        return bool(_LAW_AHEAD.match(spelling(self.stream.waiting[:-10:-1])))

    def _again(self, place: Token, inside: list[Token]) -> None:
        """Read these tokens next, as a group."""
        self.stream.put_back([place.reading("{"), *inside, (inside or [place])[-1].reading("}")])

    def _character(self, token: Token) -> None:
        text, stream = token.text, self.stream
        if text == "." and stream.accept("."):
            while stream.accept("."):
                pass
            text = "\\dots"
        elif text in ":<>!=" and stream.peek() == "=" and text != "!":
            text = {":": "\\equiv", "<": "\\le", ">": "\\ge", "=": "="}[text]
            stream.take()
        elif text == "=" and stream.peek() == ":":
            text = "\\equiv"
            stream.take()
        elif text == "=" and stream.peek() == ">":
            text = "\\implies"
            stream.take()
        elif (plain := text.translate(_RAISED)) != text:
            while (more := stream.peek().translate(_RAISED)) != stream.peek():
                plain += more
                stream.take()
            self._keep(token, "^" if text in "⁰¹²³⁴⁵⁶⁷⁸⁹⁻" else "_", "{", *plain)
            text = "}"
        elif text in (WORD, PROSE):
            text = f"\\{text}"
        if text != "$":
            self._keep(token, text)

    def _letters(self, token: Token) -> None:
        """A run of letters is a word or a product."""
        text = token.text
        is_script = bool(self.kept) and self.kept[-1].text in ("^", "_")
        is_applied = self.stream.next_is("(", "[", "\\{", "{", "\\left", "\\big", "\\Big", "\\bigg")
        if text == "iid" and self.kept and self.kept[-1].text == "\\sim":
            self.kept[-1] = self.kept[-1].reading("\\iid")
        elif text in GREEK and len(text) > 2 and not is_applied:
            self._keep(token, f"\\{text}")
        elif text in _LINKING and len(text) > 2 and self.kept and self.stream.peek().isspace():
            self._keep(token, PROSE + text)
        elif (
            text in ("exp", "log", "ln", "max", "min", "arg")
            or (text in v.BARE_WORDS and is_applied)
            or (text in ("Inv", "inv", "Neg") and self.stream.next_is("-"))
            or (len(text) > 3 and not is_script and not text.endswith(("exp", "log")))
        ):
            self._keep(token, WORD + text)
        else:
            first, rest = token.split(1)
            self.kept.append(first)
            self.stream.put_back([rest])

    def _initial_of(self, letters: str) -> list[Token]:
        """The G of `\\mathcal{G}a`, with any braces."""
        initial = self.kept[-3:] if self.kept and self.kept[-1].text == "}" else self.kept[-1:]
        word = spelling(initial).strip("{}") + letters
        if word not in v.BARE_WORDS or word[1:] != letters or not word[0].isupper():
            return []
        is_script = spelling(self.kept[-len(initial) - 1 : -len(initial)]) in ("^", "_")
        return initial if not is_script and self.stream.next_is("(", "\\left") else []

    def _command(self, token: Token) -> None:
        text, stream = token.text, self.stream
        if text in ("\\left", "\\right"):
            stream.accept(".")
        elif text == "\\#" and self.kept and self.kept[-1].text == "(":  # a label in bookdown
            self.kept.pop()
            stream.until(")")
        elif text == "\\Sexpr":
            stream.argument()
            self._keep(token, v.CODE)
        elif text in v.UNSEEN:
            stream.accept("*")
            stream.skip_overlay()
            stream.option()
            stream.argument()
            self._keep(token, *["\\quad"] * (text == "\\hspace"))
        elif text in v.WRAPPERS:
            self._unwrap(token)
        elif text in v.UPRIGHT or text in v.TEXT:
            self._words(token)
        elif text in v.DOUBLE_STRUCK:
            letter = spelling(stream.argument()).strip()
            special = {"1": "\\indicator", "I": "\\indicator", "E": "@E", "P": "@Pr", "V": "@Var"}
            self._keep(token, special.get(letter, WORD + letter if letter.isalpha() else text))
        elif text in v.STACKERS:
            self._stacked(token)
        elif text in ("\\begin", "\\end"):
            self._environment(token)
        elif text == "\\\\":
            stream.accept("*")
            if stream.peek() == "[":
                stream.option()
            self.kept.append(token)
        elif text in ("\\alt", "\\cancelto"):
            stream.skip_overlay()
            shown, _ = stream.argument(), stream.argument()
            self._again(token, shown)
        elif text[1:] in v.ELEMENTARY or (text[1:] in v.FUNCTIONS and text not in _OWN_SYNTAX):
            self._keep(token, WORD + text[1:])
        else:
            self.kept.append(token)

    def _unwrap(self, token: Token) -> None:
        stream = self.stream
        stream.skip_overlay()
        if token.text in ("\\textcolor", "\\bbox", "\\smash", "\\underbracket"):
            stream.option()
        for _ in range(v.WRAPPERS[token.text]):
            stream.argument()
        if "brac" not in token.text and stream.next_is("{") and not stream.holds_one_token():
            return  # its group stays in the stream
        inside = stream.argument()
        if "brac" in token.text and stream.accept("_", "^"):
            label = stream.argument()
            if len(label) == 1 and label[0].text in v.TEXT | v.UPRIGHT:
                stream.argument()
        if spelling(inside) == "1" and token.text in ("\\mathbf", "\\boldsymbol", "\\bm"):
            self._keep(token, "\\indicator")
        elif len(inside) == 1:
            stream.put_back(inside)
        else:
            self._again(token, inside)

    def _words(self, token: Token) -> None:
        """Upright letters: a name, a function, a family, or words that interrupt the formula."""
        self.stream.accept("*")
        if token.text in ("\\rm", "\\sf", "\\tt") and not self.stream.next_is("{"):
            inside = [
                self.stream.take() for _ in range(2) if self.stream.peek() != "}" and self.stream
            ]
            self.stream.put_back(inside[1:] if inside and inside[0].text.isalpha() else [])
            inside = inside[:1] if inside and inside[0].text.isalpha() else inside
        else:
            inside = self.stream.argument()
        place = token._replace(end=max(token.end, (inside or [token])[-1].end + 1))
        words = _plain_words(inside)
        if self.kept and self.kept[-1].text == "\\sim" and (sampled := SAMPLED.match(words)):
            self.kept[-1], words = self.kept[-1].reading("\\iid"), words[sampled.end() :]
            if not words:
                return
        is_one_word = _ONE_WORD.fullmatch(words) and words.lower() not in _LINKING
        is_spaced = token.text in v.TEXT and spelling(inside) != spelling(inside).strip()
        if is_spaced and len(words) > 1 and not self.stream.next_is("(", "\\left"):
            is_one_word = None
        if spelling(inside).strip() in ("~", "\\textasciitilde"):
            self._keep(token, "\\sim")
        elif len(words) == 1 or not any(map(str.isalpha, words)):
            self.stream.put_back(inside)
        elif is_one_word and not (words in GREEK and "\\" in spelling(inside)):
            self._keep(place, WORD + words)
        elif token.text in v.UPRIGHT and not re.fullmatch(r"[A-Za-z. ]+", spelling(inside)):
            self._again(token, inside)
        elif "intertext" in token.text:
            self._keep(place, "\\\\")
        else:
            self._keep(place, PROSE + words)

    def _stacked(self, token: Token) -> None:
        """A sign with a note above or below it."""
        note, base = self.stream.argument(), self.stream.argument()
        sign, words = spelling(base).strip(), _plain_words(note)
        if sign == "\\sim" and _INDEPENDENT.search(words):
            self._keep(base[0], "\\iid")
        elif sign == "\\sim" and re.search(r"approx|cdot|bullet|^[.a]$|asy", words):
            self._keep(base[0], "\\approx")
        elif sign == "=" and re.search(r"def|set|Delta|triangle|^[!?]$", words):
            self._keep(base[0], "\\equiv")
        elif token.text == "\\underset" and sign in ("\\propto", "\\max", "\\min", "\\sum"):
            self.stream.put_back([*base, token.reading("_"), token.reading("{"), *note])
            self.stream.waiting.insert(-len(base) - len(note) - 2, token.reading("}"))
        else:
            self.stream.put_back(base)

    def _environment(self, token: Token) -> None:
        name = spelling(self.stream.argument())
        begins = token.text == "\\begin"
        if name.strip("dr*") == "cases":
            self._keep(token, "\\cases" if begins else "\\endcases")
        elif not _LAYOUTS.fullmatch(name):
            bars = ["\\det"] * name.lower().startswith("vmatrix")
            self._keep(token, *((*bars, "{", "\\matrix") if begins else ("}",)))
        elif begins and name.startswith(("array", "alignat", "alignedat")):
            self.stream.option()
            self.stream.argument()
            if name == "array" and self.kept and self.kept[-1].text == "\\{":
                self._array_as_cases(token)
            elif name == "array" and self.kept and self.kept[-1].text in ("(", "["):
                self._array_as_matrix(token)

    def _array_as_matrix(self, token: Token) -> None:
        inside = self.stream.until("\\end")
        self.stream.argument()
        self._keep(token, "{", "\\matrix")
        self.stream.put_back([*inside, token.reading("}")])

    def _array_as_cases(self, token: Token) -> None:
        self.kept[-1] = token.reading("\\cases")
        inside = self.stream.until("\\end")
        self.stream.argument()
        self.stream.put_back([*inside, token.reading("\\endcases")])


_OWN_SYNTAX = {"\\sqrt", "\\sum", "\\prod"}
_DRESS = re.compile(r"\\(color|textcolor)\{\w*\}|\\(text|math)\w*|\\(rm|bf|it|[a-z]*size|small)\b")


def _plain_words(tokens: list[Token]) -> str:
    return " ".join(re.sub(r"\\\W|[{}$\\~]", " ", _DRESS.sub("", spelling(tokens))).split())


_NUMBER = re.compile(
    r"[1-9]\d{0,2}(?:(?:\{,\}|,)\d{3})+(?!,?\d)(?:\.\d+)?|(?<![\d,])\d+(?:\{,\}|,)\d+(?!,|\d|\.\d)"
)


def _join_numbers(tokens: list[Token]) -> list[Token]:
    """Drop separators of thousands, and read a decimal comma, where no list can be meant."""
    if not any(token.text == "," for token in tokens):
        return tokens
    letters, brackets, script_depth = [], 0, []
    for at, token in enumerate(tokens):
        text = token.text
        brackets += (text in ("(", "[", "\\{")) - (text in (")", "]", "\\}"))
        if text == "{":
            script_depth.append(at > 0 and tokens[at - 1].text == "_")
        elif text == "}" and script_depth:
            script_depth.pop()
        if text == "," and 0 < at < len(tokens) - 1 and tokens[at - 1].text != "{":
            touches = tokens[at - 1].end == token.start and token.end == tokens[at + 1].start
            text = "," if touches and brackets <= 0 and not any(script_depth) else ";"
        letters.append(text if len(text) == 1 and text.isascii() else "?")
    changed: dict[int, str] = {}
    for match in _NUMBER.finditer("".join(letters)):
        if match[0] == "0,1" or "?" in letters[match.end() + 1 : match.end() + 2] * (
            letters[match.end() : match.end() + 1] == [";"]
        ):
            continue
        is_thousands = re.match(r"[1-9]\d{0,2}\W+\d{3}(\W|$)", match[0])
        for at in range(*match.span()):
            if letters[at] in "{,}":
                changed[at] = "." if letters[at] == "," and not is_thousands else ""
    kept = (
        token.reading(changed[at]) if at in changed else token for at, token in enumerate(tokens)
    )
    return [token for token in kept if token.text]
