"""Draws charts with Matplotlib. It touches none of Matplotlib's global state."""

import base64
import io
import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from hashlib import sha256
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.mathtext import MathTextParser

from symbayes.api.distribution import Distribution
from symbayes.api.model import Model
from symbayes.errors import ModelError
from symbayes.export import plotting
from symbayes.export.charts import PALETTE, Chart, Series
from symbayes.export.document import symbols_of
from symbayes.export.restyling import restyled_chart
from symbayes.export.style import Style
from symbayes.export.subjects import suited, unknowns_of
from symbayes.export.terminal import words
from symbayes.notation import tree as t
from symbayes.notation.derivation import Text
from symbayes.notation.latex import LatexPrinter
from symbayes.notation.names import name_parts

FORMATS = ("pdf", "svg", "png")
_SIZE = (6.4, 3.8)
_UNDATED: dict[str, Any] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}
_DASHES = {"dashdotted": "dashdot"}


class _Shown(Figure):
    """A figure that a notebook shows without pyplot."""

    def _repr_png_(self) -> bytes:
        return _saved(self, "png")


def plot_model(model: Model, *questions: str, ax: Any = None, **options: Any) -> Any:
    """Draws on `ax`, or on new axes, and returns them: a list, if there are several quantities."""
    unknown = options.keys() - {"priors", "sizes", "draws", "seed"}
    if unknown:
        raise ModelError(f"plot takes priors, sizes, draws and seed, not {min(unknown)}.")
    charts, style = plotting.charts(model, *questions, **options), suited(Style(), model)
    return _drawn([restyled_chart(chart, style, unknowns_of(model)) for chart in charts], ax)


def plot_distribution(distribution: Distribution, ax: Any = None, **options: Any) -> Any:
    """The options, such as `color` and `label`, go to the Matplotlib artist."""
    return _drawn([plotting.chart_of(distribution)], ax, options)


def image(charts: Sequence[Chart], kind: str = "svg", style: Style | None = None) -> bytes:
    """A file's bytes in one of FORMATS, the same on every run."""
    return _saved(np.ravel(_drawn(charts, None, style=style))[0].figure, kind)


def address(chart: Chart, style: Style) -> str:
    """The SVG image as a data URI, for a page that must hold its own figures."""
    return f"data:image/svg+xml;base64,{base64.b64encode(image([chart], 'svg', style)).decode()}"


def _saved(figure: Figure, kind: str) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind, dpi=200, metadata=_UNDATED[kind])
    return _with_steady_ids(buffer.getvalue()) if kind == "svg" else buffer.getvalue()


def _with_steady_ids(svg: bytes) -> bytes:
    """Matplotlib salts ids at random. These come from the drawing, so that they differ too."""
    salted = re.compile(rb"(?<=[\"#])[pm][0-9a-f]{10}(?=[\")])")
    stem = sha256(salted.sub(b"", svg)).hexdigest()[:8]
    ids = {
        found: f"s{stem}-{at}".encode()
        for at, found in enumerate(dict.fromkeys(salted.findall(svg)))
    }
    return salted.sub(lambda found: ids[found[0]], svg)


def _drawn(
    charts: Sequence[Chart],
    ax: Any,
    options: dict[str, Any] | None = None,
    style: Style | None = None,
) -> Any:
    label = partial(_label, style=style or Style())
    if ax is None:
        columns = min(len(charts), 2)
        rows = math.ceil(len(charts) / columns)
        figure = _Shown(
            (_SIZE[0] * (1 + 0.5 * (columns - 1)), _SIZE[1] * rows), layout="constrained"
        )
        axes = [figure.add_subplot(rows, columns, at + 1) for at in range(len(charts))]
        for new in axes:
            new.spines[["top", "right"]].set_visible(False)
            new._repr_png_ = figure._repr_png_  # type: ignore[attr-defined]
    else:
        axes = list(np.ravel(ax))
    if len(axes) != len(charts):
        raise ModelError(f"These questions need {len(charts)} axes, and ax holds {len(axes)}.")
    for chart, own in zip(charts, axes, strict=True):
        _draw(chart, own, label, options or {})
        if count := len(own.get_legend_handles_labels()[0]):
            columns = count if count <= 3 and len(charts) == 1 else 2 + (count > 4)
            above: dict[str, Any] = {
                "loc": "lower center",
                "bbox_to_anchor": (0.5, 1),
                "ncols": columns,
            }
            own.legend(frameon=False, fontsize="small", **(above if ax is None else {}))
    return axes[0] if len(axes) == 1 else axes


def _label(text: Text, style: Style) -> str:
    """Plain Unicode, except for a formula that holds one of the user's own symbols."""
    own, parts = {name for name, _ in style.symbols}, []
    for part in text:
        plain = words((part,)).replace("$", r"\$")
        names = t.names_in(part) if isinstance(part, t.Node) else set()
        if isinstance(part, t.Node) and own & {*names, *(name_parts(x).stem for x in names)}:
            maths = f"${LatexPrinter(symbols=symbols_of(style), inline=True)(part)}$"
            with suppress(ValueError):  # Matplotlib reads only a part of LaTeX
                MathTextParser("path").parse(maths)
                plain = maths
        parts.append(plain)
    return "".join(parts)


def _draw(chart: Chart, ax: Any, label: Callable[[Text], str], options: dict[str, Any]) -> None:
    """Axes that hold something already keep it in view."""
    x_range, y_range = chart.x_range, chart.y_range
    if ax.has_data():
        x_range, y_range = (
            (min(*new, *old), max(*new, *old))
            for new, old in ((x_range, ax.get_xlim()), (y_range, ax.get_ylim()))
        )
    for series in chart.series:
        _draw_series(series, ax, label(series.label), options)
    if chart.is_logarithmic:
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter("{x:g}")
    if chart.ticks:
        ax.set_xticks(chart.ticks)
    ax.set(xlim=x_range, ylim=y_range)
    ax.set_xlabel(label(chart.x_label))
    ax.set_ylabel(label(chart.y_label))


def _draw_series(series: Series, ax: Any, label: str, options: dict[str, Any]) -> None:
    look = {"color": f"#{PALETTE[series.colour]}", "label": label}
    dashes = {"linestyle": _DASHES.get(series.dashes, series.dashes)}
    x, y = series.x, series.y
    match series.kind:
        case "curve":
            ax.plot(x, y, **look | dashes | options)
        case "trend":
            ax.plot(x, y, **look | dashes | {"marker": "o", "ms": 4, "clip_on": False} | options)
        case "rule":
            ax.plot(x, y, linewidth=1, **look | dashes)
        case "area":
            ax.fill_between(x, y, alpha=0.25, linewidth=0, **look)
        case "histogram":
            ax.stairs(y[:-1], x, fill=True, alpha=0.35, **look)
        case "bars":
            ax.bar(x, y, series.width, **look | options)
        case "span":
            ax.hlines(y[::2], x[::2], x[1::2], linewidth=4, **look)
