"""Finds the mathematics in a document, between its prose and its headings."""

import re
from collections.abc import Callable, Iterator
from itertools import accumulate, islice
from typing import NamedTuple

from symbayes.errors import Source
from symbayes.notation.latex_reader.macros import DEFINERS, Macros
from symbayes.notation.latex_reader.tokens import PARAGRAPH, Stream, Token, spelling, tokenize
from symbayes.notation.latex_reader.vocabulary import CODE

LONGEST_INLINE = 20_000
"""Tokens between two single dollar signs in Markdown."""
LONGEST_LAW = 150
"""Tokens in a law that stands in running text."""

_FAMILY = re.compile(
    r"N|IG|Exp|Bin|Pois|Unif|(?i:(inv|inverse)?gamma|beta|normal|poisson|binomial|bernoulli"
    r"|exponential|uniform|pareto|geometric)"
)
_KIND = re.compile(r"inv(erse)?|neg(ative)?|log|half|truncated|beta|gamma|normal", re.IGNORECASE)
_DISPLAYS = re.compile(
    r"(equation|align|alignat|aligned|flalign|gather|gathered|multline|eqnarray|displaymath|math"
    r"|split|IEEEeqnarray|dmath)\*?"
)
_HEADINGS = {
    "\\chapter", "\\section", "\\subsection", "\\subsubsection", "\\paragraph", "\\frametitle",
}  # fmt: skip
_EXERCISES = re.compile(r"(problem|exercise|question|example|theorem|homeworkProblem)\*?", re.I)
_INPUTS = {"\\input": ".tex", "\\include": ".tex", "\\subfile": ".tex", "\\usepackage": ".sty"}

_CODE = (
    r"^[ \t>]*(?P<fence>`{3,}|~{3,})(?![ \t]*(?:math|\{=(?:la)?tex\})\b)[^\n`]*\n"
    r"(?s:.*?)(?:^[ \t>]*(?P=fence)|\Z)"
    r"|^<<[^\n]*>>=(?s:.*?)(?:^@|\Z)"
    r"|\\begin\{(?P<listing>verbatim|Verbatim|Highlighting|lstlisting|minted|comment|tikzpicture|alltt)\*?\}"
    r"(?s:.*?)(?:\\end\{(?P=listing)\*?\}|\Z)"
    r"|\\iffalse\b(?s:.*?)(?:\\fi\b|\Z)"
    r"|\\verb\*?(?P<mark>[^\sA-Za-z])[^\n]{0,200}?(?P=mark)"
    r"|<!--(?s:.*?)(?:-->|\Z)"
    r"|<(?P<tag>script|style|pre)\b(?s:.*?)(?:</(?P=tag)>|\Z)"
)
_HIDDEN_IN_LATEX = re.compile(rf"{_CODE}|(?P<escape>\\[\\%])|%[^\n]*\n?", re.MULTILINE)
_HIDDEN_IN_MARKDOWN = re.compile(
    rf"(?P<math>^```math\b(?s:.*?)(?:```|\Z))|{_CODE}|(?P<escape>\$`[^`\n]+`\$)|(?P<span>`[^`\n]+`)"
    r"|^[ \t]*>(?= |$)",
    re.MULTILINE,
)
_DEFINITION = re.compile(r"^\\(?:newcommand|def|DeclareMathOperator)\b.*", re.MULTILINE)
_FRONT_MATTER = re.compile(r"---\n.{0,5000}?\n---", re.DOTALL)
_LOOKS_LIKE_LATEX = re.compile(r"\\documentclass|\\begin\{document\}|^[ \t]*%", re.MULTILINE)


class Math(NamedTuple):
    tokens: list[Token]
    is_display: bool


class Prose(NamedTuple):
    text: str


class Heading(NamedTuple):
    text: str


Piece = Math | Prose | Heading
Loader = Callable[[str, Source], Source | None]
"""Gives the file that a source names in `\\input`, or None where it may not be read."""


def scan(source: Source, is_latex: bool | None = None, load: Loader | None = None) -> list[Piece]:
    """The pieces of a LaTeX or Markdown document, with its macros expanded."""
    if is_latex is None:
        is_latex = bool(_LOOKS_LIKE_LATEX.search(source.text))
    return list(_Scanner(source, is_latex, load).pieces())


def _visible(source: Source, is_latex: bool) -> Iterator[Token]:
    """The tokens outside comments and code."""

    def blanked(match: re.Match[str]) -> str:
        text = match[0]
        if match["escape"]:
            return text.replace("`", " ")
        if not is_latex and match["math"]:
            return f"$${text[7:-3]:>{len(text) - 5}}$$ "[: len(text)]
        if not is_latex and match["span"]:
            return CODE.ljust(len(text))
        return " " * len(text)

    hidden = _HIDDEN_IN_LATEX if is_latex else _HIDDEN_IN_MARKDOWN
    return tokenize(source, hidden.sub(blanked, source.text))


class _Scanner:
    def __init__(self, source: Source, is_latex: bool, load: Loader | None) -> None:
        self.is_latex, self.load = is_latex, load
        self.stream = Stream(_visible(source, is_latex))
        self.macros = Macros(len(source.text))
        self.prose: list[str] = []
        if header := _FRONT_MATTER.match(source.text):
            for name in re.findall(r"[\w./-]+\.tex\b", header[0]):
                self._include(name, source)
        if load and source.name.lower().endswith(".rmd") and (index := load("index.Rmd", source)):
            definitions = "\n".join(_DEFINITION.findall(index.text))  # bookdown keeps them there
            self.stream.put_back(list(tokenize(Source(definitions, index.name))))

    def _take(self) -> Token | None:
        """The next token, after any definitions and inputs have taken effect."""
        while token := self.macros.take(self.stream):
            if token.text in DEFINERS:
                self.macros.define(token, self.stream)
            elif token.text in _INPUTS:
                self._input(token)
            else:
                return token
        return None

    def _input(self, token: Token) -> None:
        self.stream.option()
        if self.stream.next_is("{"):
            names = spelling(self.stream.argument())
        else:
            self.stream.accept(" ")
            names = ""
            while self.stream and not self.stream.peek().isspace():
                names += self.stream.take().text
        for name in names.split(",")[:50]:
            name, suffix = name.strip(), _INPUTS[token.text]
            self._include(name if name.endswith(suffix) else name + suffix, token.source)

    def _include(self, name: str, includer: Source) -> None:
        if self.load and (source := self.load(name, includer)):
            self.macros.allow(len(source.text))
            self.stream.put_back(list(_visible(source, is_latex=True)))

    def pieces(self) -> Iterator[Piece]:
        while token := self._take():
            piece = self._piece(token)
            if piece is None:
                self.prose.append(token.text)
                continue
            if text := "".join(self.prose).strip(" "):
                yield Prose(text)
            self.prose.clear()
            yield piece
        yield Prose("".join(self.prose))

    def _piece(self, token: Token) -> Piece | None:
        text, stream = token.text, self.stream
        starts_line = not token.start or token.source.text[token.start - 1] == "\n"
        if text == "$":
            return self._dollars()
        if _FAMILY.fullmatch(text) and (law := self._law_in_text(token)):
            return law
        if text in ("\\[", "\\("):
            return Math(self._math("\\]" if text == "\\[" else "\\)"), text == "\\[")
        if text == "\\begin":
            return self._environment(spelling(stream.argument()))
        if text in _HEADINGS:
            stream.accept("*")
            stream.option()
            return Heading(spelling(stream.argument()))
        if text == "#" and starts_line and not self.is_latex:
            end = token.source.text.find("\n", token.start, token.start + 200)
            return Heading(token.source.text[token.start : end].lstrip("# ") if end > 0 else "")
        if text == "\\end" and spelling(stream.argument()) == "document":
            stream.waiting = [x for x in stream.waiting if x.source is not token.source]
        if text in (
            "\\label",
            "\\ref",
            "\\eqref",
            "\\cite",
            "\\url",
            "\\href",
            "\\includegraphics",
            "\\Sexpr",
        ):
            stream.option()
            stream.argument()
        return None

    def _environment(self, name: str) -> Piece | None:
        if _EXERCISES.fullmatch(name):
            return Heading(name)
        if name == "frame":
            self.stream.skip_overlay()
            self.stream.option()
            return Heading(spelling(self.stream.argument()) if self.stream.next_is("{") else "")
        if not _DISPLAYS.fullmatch(name):
            return None
        if name.startswith(("alignat", "IEEE")):
            self.stream.argument()
        return Math(self._math("\\end", name), name != "math")

    def _dollars(self) -> Math | None:
        if self.stream.peek() == "$":
            self.stream.take()
            tokens = self._math("$")
            self.stream.accept("$")
            return Math(tokens, True)
        return None if self._is_price() else Math(self._math("$"), False)

    def _law_in_text(self, family: Token) -> Math | None:
        """`Beta($a$, 2)` and `Poisson$(θ)$` are formulas, wherever their dollar signs stand."""
        ahead = self.stream.waiting[:-LONGEST_LAW:-1]
        if not re.match(r"\$?(\\left)?\(", spelling(ahead[:3])):
            return None
        depths = accumulate((x.text == "(") - (x.text == ")") for x in ahead)
        end = next((at for at, depth in enumerate(depths) if at > 1 and not depth), None)
        if end is None or PARAGRAPH in (x.text for x in ahead[:end]):
            return None
        name = [family]
        while self.prose[-1:] in (["-"], [" "]) and _KIND.fullmatch("".join(self.prose[-2:-1])):
            name.insert(0, family.reading(self.prose[-2]))
            del self.prose[-2:]
        dollars = sum(x.text == "$" for x in ahead[:end])
        self.stream.waiting[-end - 1 :] = [
            x.reading(" ") if x.text == "$" else x
            for x in reversed([*ahead[: end + 1], *[family.reading("\\)")] * (1 - dollars % 2)])
        ]
        word = [family.reading("\\text"), family.reading("{"), *name, family.reading("}")]
        return Math(word + self._math("$" if dollars % 2 else "\\)"), False)

    def _is_price(self) -> bool:
        """In Markdown a dollar sign may be money, or stand alone in its paragraph."""
        if self.is_latex:
            return False
        inside: list[str] = []
        for token in islice(reversed(self.stream.waiting), LONGEST_INLINE):
            if token.text == "$":
                has_words = re.search(r"(?<![\\\w{])[A-Za-z]{2,}\W*\s$", "".join(inside[-6:]))
                return bool(inside) and inside[0].isdigit() and has_words is not None
            if token.text == PARAGRAPH:
                break
            inside.append(token.text)
        return True

    def _math(self, closer: str, environment: str = "") -> list[Token]:
        tokens: list[Token] = []
        depth = 0
        while token := self._take():
            text = token.text
            if text == "%" and not (tokens and tokens[-1].text.isdigit()):
                while self.stream and self.stream.peek() not in ("\n", PARAGRAPH, closer):
                    self.stream.take()
                continue
            if text == closer == "\\end":
                name = self.stream.argument()
                if spelling(name) == environment:
                    break
                self.stream.put_back([token.reading("{"), *name, token.reading("}")])
            elif text == closer and (depth <= 0 or closer != "$" or not self._closes_words()):
                break
            depth += (text == "{") - (text == "}")
            tokens.append(token.reading("\\%") if text == "%" else token)
        return tokens

    def _closes_words(self) -> bool:
        """Is this dollar sign inside `\\text{...}`, not after a brace that was left open?"""
        depth = 0
        for token in self.stream.waiting[:-300:-1]:
            depth += (token.text == "{") - (token.text == "}")
            if depth < 0 or token.text == PARAGRAPH:
                return depth < 0
        return False
