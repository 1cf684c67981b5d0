"""Takes a derivation to each format. A format's module is imported only when it is asked for."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from symbayes.api.derivation import Derivation
from symbayes.errors import ModelError
from symbayes.export.charts import Chart
from symbayes.export.document import Document
from symbayes.export.files import format_of, write_files
from symbayes.export.style import Style, read_settings
from symbayes.export.subjects import gives_numbers, suited, unknowns_of
from symbayes.notation import tree as t
from symbayes.notation.derivation import Chain, Display, Prose, Section, at_detail, overall_sign

DOCUMENTS = ("tex", "md", "qmd", "html", "pdf", "svg", "json", "txt")
DECKS = ("tex", "qmd", "pdf")

Files = dict[Path, str | bytes]
Figures = bool | Sequence[Chart]
"""Whether to show the figures that the model's values allow, or the charts to show."""


class Publisher:
    def __init__(
        self, derivation: Derivation, model: Any, questions: Sequence[t.Node], style: Style | None
    ) -> None:
        self.derivation, self.model, self.questions = derivation, model, questions
        self.chosen = style or Style()
        self.style = suited(self.chosen, model)

    def style_with(self, file: str | os.PathLike[str] | None, changes: Mapping[str, Any]) -> Style:
        return (self.chosen if file is None else read_settings(Path(file))).but(changes)

    def restyled(self, sections: Sequence[Section]) -> tuple[Section, ...]:
        shown = at_detail(sections, self.style.level)
        if self.style.has_usual_notation:
            return shown
        from symbayes.export.restyling import restyled

        return restyled(shown, self.style, unknowns_of(self.model))

    def document(self, figures: Figures = False) -> Document:
        sections, charts = self.derivation.sections, self._charts(figures)
        if not charts:
            return Document(self.derivation.title, sections, self.style)
        from symbayes.export.restyling import restyled_chart

        charts = [restyled_chart(chart, self.style, unknowns_of(self.model)) for chart in charts]
        return Document(self.derivation.title, _interleaved(sections, charts), self.style)

    def _charts(self, figures: Figures) -> Sequence[Chart]:
        if not isinstance(figures, bool):
            return figures
        if not (figures and self.model and _has_numbers(self.model)):
            return []
        from symbayes.export.plotting import standard_charts

        return standard_charts(self.model, self.questions)

    def text(self, width: int = 100) -> str:
        from symbayes.export import terminal

        return terminal.render(self.derivation.sections, width)

    def json(self) -> str:
        from symbayes.export import records

        return records.dumps(records.derivation(self.derivation))

    def latex(self, is_whole: bool) -> str:
        from symbayes.export import article

        return (article.whole if is_whole else article.fragment)(self.document())

    def markdown(self) -> str:
        from symbayes.export import markdown

        return markdown.fragment(self.document())

    def html(self, is_whole: bool) -> str:
        from symbayes.export import html

        return (
            html.whole(self.document(figures=True)) if is_whole else html.fragment(self.document())
        )

    def svg(self) -> str:
        from symbayes.export import svg

        if len(self.questions) > 1:
            raise ModelError("An .svg image holds one formula, so ask one question.")
        if self.questions or not self.model:
            return svg.formula(_result(self.derivation.sections, *self.questions), self.style)
        return svg.formula(_result(self.restyled(self.model.derive().sections)), self.style)

    def save(self, path: Path, sources: Sequence[Path] = ()) -> None:
        from symbayes.export import markdown, pdf

        makers: dict[str, Callable[[], str | bytes]] = {
            "tex": lambda: self.latex(True),
            "md": lambda: markdown.whole(self.document()),
            "qmd": lambda: markdown.quarto(self.document()),
            "html": lambda: self.html(True),
            "pdf": lambda: pdf.compiled(self.latex(True))[0],
            "svg": self.svg,
            "json": lambda: self.json() + "\n",
            "txt": lambda: self.text() + "\n",
        }
        write_files({path: makers[format_of(path, DOCUMENTS)]()}, sources)

    def slides(
        self,
        path: Path | None = None,
        *,
        handout: bool = False,
        frames: bool = False,
        aspect: str = "16:9",
        figures: Figures = True,
        quarto: bool = False,
        sources: Sequence[Path] = (),
    ) -> str:
        from symbayes.export import beamer, markdown, pdf

        kind = format_of(path, DECKS) if path else "qmd" if quarto else "tex"
        if aspect not in beamer.PAGES:
            raise ModelError(f"aspect is {' or '.join(beamer.PAGES)}, not {aspect}.")
        if frames and kind != "tex":
            raise ModelError("Frames to \\input are LaTeX, so their file ends in .tex.")
        document = self.document(figures if path or not frames else False)
        document = document._replace(parts=tuple(p for p in document.parts if not _is_apology(p)))
        beside: Files = {}
        if kind == "qmd" or frames:
            beside, names = _images(document, path, "pdf" if frames else "svg")
            lay_out = beamer.frames if frames else markdown.quarto_deck
            source = lay_out(document, handout, names)
        else:
            source = beamer.deck(document, handout, aspect)
        if path:
            content = pdf.compiled(source)[0] if kind == "pdf" else source
            write_files(beside | {path: content}, sources)
        return source


def _is_apology(part: Section | Chart) -> bool:
    """Why a part is left out matters to the author, but needs no slide."""
    match part:
        case Section(_, (Prose((str(words), *_)),)):
            return words.startswith("This is left out.")
    return False


def _has_numbers(model: Any) -> bool:
    """Whether a figure is worth trying, which costs the import of NumPy."""
    return any(map(gives_numbers, model.statements)) or not model.standard.given


def _images(document: Document, path: Path | None, kind: str) -> tuple[Files, list[str]]:
    """Figures go into files beside the deck; without a path, into the deck's own text."""
    charts, style = document.charts, document.style
    if not charts:
        return {}, []
    from symbayes.export import figures

    if path is None:
        return {}, [figures.address(chart, style) for chart in charts]
    stem = re.sub(r"[^A-Za-z0-9_-]+", "-", path.stem)
    names = [f"{stem}-figure-{at}.{kind}" for at in range(1, len(charts) + 1)]
    images = (figures.image([chart], kind, style) for chart in charts)
    return dict(zip(map(path.with_name, names), images, strict=True)), names


def _interleaved(
    sections: Sequence[Section], charts: Sequence[Chart]
) -> tuple[Section | Chart, ...]:
    """Each chart follows the section that arrives at what it shows, or else the last."""
    reached = [
        [_subject(block) for block in section.blocks if isinstance(block, Chain | Display)]
        for section in sections
    ]
    places = [_place(chart.subject, reached) for chart in charts]
    parts: list[Section | Chart] = []
    for at, section in enumerate(sections):
        parts += [section, *(x for x, place in zip(charts, places, strict=True) if place == at)]
    return tuple(parts)


def _place(subject: t.Node | None, reached: list[list[t.Node]]) -> int:
    """The first section after the model's; for regions, which share a chart, the last of theirs."""
    later = list(enumerate(reached))[1:]
    if isinstance(subject, t.Call) and subject.name in ("interval", "hpd"):
        found = (at for at, subjects in reversed(later) if any(map(_is_coverage, subjects)))
    else:
        found = (at for at, subjects in later if subject in subjects)
    return next(found, len(reached) - 1)


def _is_coverage(subject: t.Node) -> bool:
    return any(isinstance(x, t.Relation) and x.signs == ("<=", "<=") for x in subject.walk())


def _subject(block: Chain | Display) -> t.Node:
    """What a block's left side is, or is the density of."""
    node = block.left if isinstance(block, Chain) else t.clauses(block.formula)[0]
    node = t.undecorated(node.operands[0] if isinstance(node, t.Relation) else node)
    return node.arguments[0] if isinstance(node, t.Call) and node.name == "p" else node


def _result(sections: Sequence[Section], question: t.Node | None = None) -> t.Node:
    """The last section's boxed statement, or else the end of its chain about the question."""
    blocks = [b for b in sections[-1].blocks if isinstance(b, Chain | Display)]
    boxed = [b for b in blocks if isinstance(b, Display) and b.boxed]
    chains = [b for b in blocks if isinstance(b, Chain)]
    chains = [chain for chain in chains if chain.boxed or chain.left == question][:1] or chains
    if not blocks:
        raise ModelError("This derivation ends on no formula to make an image of.")
    last = (boxed or chains or blocks)[-1]
    if isinstance(last, Display):
        return t.Clauses((last.formula, *last.where)) if last.where else last.formula
    return t.relate(last.left, overall_sign(last.steps), last.steps[-1].formula)
