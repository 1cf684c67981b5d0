"""`symbayes plot`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from symbayes.cli.inputs import ModelText, Questions
from symbayes.cli.outputs import NO_SOURCES, Sources
from symbayes.errors import ModelError
from symbayes.export.files import format_of, write_file
from symbayes.export.restyling import restyled_chart
from symbayes.export.subjects import suited, unknowns_of


def plot(
    model: ModelText,
    /,
    *questions: Questions,
    output: Annotated[Path, Parameter(name=("--output", "-o"))],
    priors: Annotated[
        list[str] | None, Parameter(name="--prior", negative=(), json_list=False)
    ] = None,
    sizes: str = "",
    draws: int = 0,
    seed: int = 1,
    sources: Sources = NO_SOURCES,
) -> None:
    """Draw prior, likelihood and posterior, or the answers to questions.

    Parameters
    ----------
    output
        A .pdf, .svg or .png file.
    priors
        A prior to compare, such as 'Beta(2, 2)'. May be repeated.
    sizes
        Sample sizes to compare, such as 10,50,250, each with data like those given.
    draws
        How many random draws to show over the exact density.
    seed
        For the draws.
    """
    from symbayes.export import figures, plotting

    kind = format_of(output, figures.FORMATS)
    try:
        counts = [float(size) for size in sizes.replace(",", " ").split()]
    except ValueError:
        raise ModelError(f"--sizes takes numbers such as 10,50,250, not {sizes}.") from None
    loaded = sources.model(model)
    own = suited(sources.chosen_style(model), loaded)
    charts = plotting.charts(
        loaded, *questions, priors=priors or (), sizes=counts, draws=draws, seed=seed
    )
    charts = [restyled_chart(chart, own, unknowns_of(loaded)) for chart in charts]
    write_file(output, figures.image(charts, kind, own), sources.files(model))
