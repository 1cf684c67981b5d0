"""A derivation as Beamer slides: a whole deck, or frames to `\\input` under any theme."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from symbayes.export import pgf
from symbayes.export.charts import Chart
from symbayes.export.document import COLOURS, Document, encoding, packages
from symbayes.export.paging import Slide, pages, shared
from symbayes.export.typesetting import Typesetter, display_source
from symbayes.export.words import plain_words
from symbayes.notation.derivation import Block, Chain, Display, Prose, Section, Table


class Page(NamedTuple):
    """The room under a frame's title, in ems of 10 pt type."""

    width: float
    height: float


PAGES = {"16:9": Page(41.3, 21.3), "4:3": Page(32.2, 23.0)}
_INPUT_PAGE = Page(34.0, 21.0)
_SMALL = 1.08  # how much more fits at \small
_MACROS = {
    "prior": r"{\color{prior}#1}",
    "data": r"{\color{data}#1}",
    "why": r"\tag*{\uncover<.->{\quad\footnotesize\color{black!60}#1}}",
}
_FITTED = r"""% Sets a frame's body at 10 pt, and scales it down where the theme leaves less room.
\def\fitted{\setbox0\hbox\bgroup
  \minipage{\ifdim\linewidth>WIDTHpt\linewidth\else WIDTHpt\fi}\fontsize{10}{12}\selectfont}
\def\endfitted{\endminipage\egroup
  \ifdim\wd0>\linewidth \sbox0{\resizebox{\linewidth}{!}{\box0}}\fi
  \ifdim\dimexpr\ht0+\dp0>0.8\textheight \sbox0{\resizebox*{!}{0.8\textheight}{\box0}}\fi
  \leavevmode\box0}"""


def deck(document: Document, handout: bool = False, aspect: str = "16:9") -> str:
    """One file that compiles by itself."""
    page, style = PAGES[aspect], document.style
    body = _Framer(document, page, is_fitted=bool(style.theme), is_still=False).source()
    options = [f"aspectratio={aspect.replace(':', '')}", "10pt", *["handout"] * handout]
    title = Typesetter(page.width, document.symbols, colours=False).words(document.title)
    look = (
        [rf"\usetheme{{{style.theme}}}", _fitted(page)]
        if style.theme
        else [
            r"\setbeamersize{text margin left=7mm, text margin right=7mm}",
            r"\setbeamertemplate{footline}[frame number]",
        ]
    )
    lines = [
        rf"\documentclass[{','.join(options)}]{{beamer}}",
        r"\usepackage{amsmath}",
        *packages(body),
        *encoding(document),
        *look,
        r"\usefonttheme[onlymath]{serif}",
        r"\setbeamertemplate{navigation symbols}{}",
        COLOURS,
        *(rf"\newcommand{{\{name}}}[1]{{{meaning}}}" for name, meaning in _MACROS.items()),
        rf"\title{{{title}}}",
        rf"\author{{{plain_words(style.author)}}}",
        r"\date{}",
        "\\begin{document}\n",
        "\\frame{\\titlepage}\n",
        body,
        "\n\\end{document}\n",
    ]
    return "\n".join(lines)


def frames(document: Document, handout: bool = False, figures: Sequence[str] = ()) -> str:
    """Frames that need nothing but Beamer. `figures` names the file of each chart."""
    body = _Framer(document, _INPUT_PAGE, is_fitted=True, is_still=handout).source(figures)
    lines = [
        r"% Frames to \input into a Beamer deck. What is defined here ends with this file.",
        *(
            f"% The preamble needs {line.splitlines()[0]}."
            for line in packages(body)
            if "ams" not in line
        ),
        r"\begingroup",
        COLOURS,
        *(rf"\def\{name}#1{{{meaning}}}" for name, meaning in _MACROS.items()),
        _fitted(_INPUT_PAGE),
    ]
    return "\n".join(lines) + f"\n\n{body}\n\n\\endgroup\n"


def _fitted(page: Page) -> str:
    return _FITTED.replace("WIDTH", f"{10 * page.width:.0f}")


class _Framer:
    """A frame that `is_fitted` scales itself to its theme; one that `is_still` has no overlays."""

    def __init__(self, document: Document, page: Page, is_fitted: bool, is_still: bool) -> None:
        self.parts, self.page = document.parts, page
        self.is_fitted, self.is_still = is_fitted, is_still
        self.usual = Typesetter(page.width, document.symbols, colours=True)
        self.small = Typesetter(page.width * _SMALL, document.symbols, colours=True)

    def source(self, figures: Sequence[str] = ()) -> str:
        """Charts without a file are drawn in place. The model keeps a frame to itself."""
        files = iter(figures)
        frames: list[str] = []
        waiting: list[Slide] = []
        for at, part in enumerate(self.parts):
            slides = [] if isinstance(part, Chart) else self.slides(part)
            if slides and at:
                waiting += slides
                continue
            frames += map(self.frame, (*shared(waiting, self.page.height), *slides))
            waiting = []
            if isinstance(part, Chart):
                figure = _figure(part, self.usual, next(files, ""))
                frames.append(_frame(self.usual.words(part.title), f"\\centering\n{figure}"))
        return "\n\n".join((*frames, *map(self.frame, shared(waiting, self.page.height))))

    def slides(self, section: Section) -> list[Slide]:
        """In slightly smaller type, where that saves a frame."""
        found = pages(section, self.usual, self.page.height)
        tighter = pages(section, self.small, self.page.height * _SMALL) if found[1:] else found
        if len(tighter) >= len(found):
            return found
        return [slide._replace(height=math.inf, is_small=True) for slide in tighter]

    def frame(self, slide: Slide) -> str:
        setter, (first, *others) = self.small if slide.is_small else self.usual, slide.sections
        lines = [*["\\small"] * slide.is_small, _body(first.blocks, setter, self.is_still)]
        for section in others:
            heading = rf"\structure{{\large {setter.words(section.title)}}}"
            lines += ["\n\\bigskip", _uncovered(heading, "" if self.is_still else "+") + "\n"]
            lines.append(_body(section.blocks, setter, self.is_still, "."))
        if self.is_fitted:
            lines = [r"\begin{fitted}", *lines, r"\end{fitted}"]
        options = "[shrink]" * (slide.is_overfull and not self.is_fitted)
        return _frame(setter.words(first.title), "\n".join(lines), options)


def _frame(title: str, body: str, options: str = "") -> str:
    return f"\\begin{{frame}}{options}{{{title}}}\n{body}\n\\end{{frame}}"


def _figure(chart: Chart, setter: Typesetter, file: str) -> str:
    if not file:
        return pgf.picture(chart, setter, r"0.78\textheight")
    size = r"width=\linewidth, height=0.72\textheight, keepaspectratio"
    return rf"\includegraphics[{size}]{{{file}}}"


def _body(blocks: Sequence[Block], setter: Typesetter, is_still: bool, first: str = "+") -> str:
    """Each step has an overlay. Words that lead into a formula come with it."""
    lines = []
    for at, block in enumerate(blocks):
        before = blocks[at - 1] if at else None
        is_led_into = isinstance(before, Prose) and not isinstance(block, Prose)
        overlay = "." if is_led_into else "+" if at else first
        if is_still:
            overlay = ""
        if isinstance(block, Prose) and isinstance(before, Prose | Table):
            lines.append("\n\\medskip")
        lines.append(_block(block, setter, overlay))
    return "\n".join(lines)


def _uncovered(source: str, overlay: str) -> str:
    return rf"\uncover<{overlay}->{{{source}}}" if overlay else source


def _block(block: Block, setter: Typesetter, overlay: str) -> str:
    match block:
        case Prose(text):
            return _uncovered(setter.words(text), overlay)
        case Display():
            return _uncovered(display_source(setter.equation(block)), overlay) + "%" * bool(overlay)
        case Table():
            return _uncovered(setter.tabular(block), overlay)
        case Chain():
            rows = (
                _uncovered(setter.row_source(row, r" \why{{}}"), "+" if at and overlay else overlay)
                for at, row in enumerate(setter.rows(block))
            )
            return "\\begin{align*}\n" + " \\\\\n".join(rows) + "\n\\end{align*}"
