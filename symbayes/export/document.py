"""What every format is given: a derivation in the user's notation, with its figures."""

from typing import NamedTuple

from symbayes.export.charts import PALETTE, Chart
from symbayes.export.style import Style
from symbayes.notation.derivation import Section, Text

COLOURS = rf"""\definecolor{{prior}}{{HTML}}{{{PALETTE["prior"]}}}
\definecolor{{data}}{{HTML}}{{{PALETTE["data"]}}}"""


class Document(NamedTuple):
    title: Text
    parts: tuple[Section | Chart, ...]
    style: Style = Style()

    @property
    def sections(self) -> list[Section]:
        return [part for part in self.parts if isinstance(part, Section)]

    @property
    def charts(self) -> list[Chart]:
        return [part for part in self.parts if isinstance(part, Chart)]

    @property
    def symbols(self) -> dict[str, str]:
        return symbols_of(self.style)


def symbols_of(style: Style) -> dict[str, str]:
    """The LaTeX of each name. One with scripts of its own is braced, so that it can take more."""
    own = {name: f"{{{x}}}" if set(x) & set("^_ ") else x for name, x in style.symbols}
    boards = {"𝔼": r"\mathbb{E}", "𝕍": r"\mathbb{V}"}
    operators = {f"{letter}()": latex for letter, latex in boards.items()}
    if style.brackets == "square":  # an operator then stands as a name, before its bracket
        letters = list(style.operators.values())[style.expectation == "italic" :]
        operators = {name: boards.get(name, rf"\operatorname{{{name}}}") for name in letters}
    return operators | own


def encoding(document: Document) -> list[str]:
    """pdflatex needs another font for such letters as ą and «; the other engines have them."""
    words = "".join(x for x in (*document.title, document.style.author) if isinstance(x, str))
    line = r"\ifdefined\Umathchar\else\usepackage[T1]{fontenc}\usepackage{lmodern}\fi"
    return [] if words.isascii() else [line]


def packages(body: str) -> list[str]:
    """What the LaTeX needs in a preamble, beyond amsmath and colours."""
    needs = {
        r"\usepackage{amssymb}": (r"\mathbb", r"\mathfrak", r"\varkappa"),
        r"\usepackage{bm}": (r"\bm{", "\\bm\\"),
        "\\usepackage{pgfplots}\n\\pgfplotsset{compat=1.16}": (r"\begin{axis}",),
    }
    return [line for line, signs in needs.items() if any(sign in body for sign in signs)]
