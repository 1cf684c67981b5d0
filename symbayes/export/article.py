"""A derivation as LaTeX: a fragment that needs only amsmath, or a whole article."""

from symbayes.export.charts import Chart
from symbayes.export.document import COLOURS, Document, encoding, packages
from symbayes.export.typesetting import Typesetter, display_source
from symbayes.export.words import plain_words
from symbayes.notation.derivation import Block, Chain, Display, Prose, Section, Table

_OWN_WIDTH = 44.0
"""Of this article's text, in ems."""

_USUAL_WIDTH = 32.5
"""Of the text in LaTeX's own classes, at their largest type."""

_SETUP = rf"""{COLOURS}
\newcommand{{\prior}}[1]{{{{\color{{prior}}#1}}}}
\newcommand{{\data}}[1]{{{{\color{{data}}#1}}}}
\newcommand{{\why}}[1]{{\tag*{{\quad\footnotesize\color{{black!60}}#1}}}}
\setlength{{\parskip}}{{0.5ex}}
\raggedright
\allowdisplaybreaks"""


def fragment(document: Document) -> str:
    setter = Typesetter(_USUAL_WIDTH, document.symbols, colours=False, can_scale=False)
    reason = r" \tag*{\quad\footnotesize {}}"
    return "\n\n".join(_section(s, setter, reason) for s in document.sections) + "\n"


def whole(document: Document) -> str:
    setter = Typesetter(_OWN_WIDTH, document.symbols, colours=True)
    body = "\n\n".join(
        _figure(part, setter) if isinstance(part, Chart) else _section(part, setter, r" \why{{}}")
        for part in document.parts
    )
    lines = [
        r"\documentclass[11pt]{article}",
        r"\usepackage[textwidth=17.2cm, vmargin=2.2cm]{geometry}",
        r"\usepackage{amsmath, graphicx, xcolor}",
        *packages(body),
        *encoding(document),
        _SETUP,
        "\\begin{document}\n",
        rf"\section*{{{setter.words(document.title)}}}",
        *[plain_words(document.style.author)] * bool(document.style.author),
        f"\n{body}\n",
        "\\end{document}\n",
    ]
    return "\n".join(lines)


def _figure(chart: Chart, setter: Typesetter) -> str:
    from symbayes.export import pgf

    heading = rf"\subsection*{{{setter.words(chart.title)}}}"
    return "\n".join(
        (heading, r"\begin{center}", pgf.picture(chart, setter, "8cm"), r"\end{center}")
    )


def _section(section: Section, setter: Typesetter, reason: str) -> str:
    lines, before = [rf"\subsection*{{{setter.words(section.title)}}}"], None
    for block in setter.displayed(section.blocks):
        lines += [""] * (isinstance(block, Prose) and isinstance(before, Prose))
        lines.append(_block(block, setter, reason))
        before = block
    return "\n".join(lines)


def _block(block: Block, setter: Typesetter, reason: str) -> str:
    match block:
        case Prose(text):
            return setter.words(text)
        case Chain():
            rows = " \\\\\n".join(setter.row_source(row, reason) for row in setter.rows(block))
            return f"\\begin{{align*}}\n{rows}\n\\end{{align*}}"
        case Display():
            return display_source(setter.equation(block))
        case Table():
            return setter.tabular(block)
