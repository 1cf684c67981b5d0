"""Sizes against TeX itself, and broken lines against the reader of LaTeX."""

import re
from pathlib import Path

import pytest

import symbayes as sb
from symbayes.export.breaking import INDENT, broken
from symbayes.export.measure import fits, measure
from symbayes.notation.latex import LatexPrinter
from symbayes.notation.text_reader import read_formula

MODELS = [
    "theta ~ N(mu_0, tau_0^2); y[i] ~ N(theta, sigma^2)",
    "theta ~ Beta(alpha, beta); y ~ Binomial(n, theta)",
    "theta ~ Pareto(a, m); y[i] ~ Uniform(0, theta)",
    "sigma^2 ~ InverseGamma(a, b); y[i] ~ N(mu, sigma^2)",
    "rate ~ Gamma(shape, prior_rate); counts[i] ~ Poisson(exposure[i]*rate)",
]
LONG = [
    "a*b/c + (a + b)^2*Gamma(a + c) - exp(-a*b)/(a + b + c) + log(a)*log(b) - 1/(a - b)^2 - a/b",
    "Gamma(a + b + c)*Gamma(a + 1)*(a + b)^(c - 1)*exp(-(a/b + b/c + c/a + a^2/c - b^2/a - 7))",
    "(a^2 + b^2 + c^2 + a*b + b*c + a*c + 2*a + 3*b + 4*c + 5)/(a + b)",
    "(a + b)/(a^2 + b^2 + c^2 + a*b + b*c + a*c + 2*a + 3*b + 4*c + 5)",
    "sqrt(a^2 + b^2 + c^2 + a*b + b*c + a*c + 2*a + 3*b + 4*c + 5)",
    "e^(a^2 + b^2 + c^2 + a*b + b*c + a*c + 2*a + 3*b + 4*c + 5 - a^3 - b^3 - c^3 - a*b*c)",
    "-(a + b + c)*(a - b - c)*(a + 2*b)*(a + 3*c)*(b - 2*c)*2^a*3^b",
]


def test_widths_are_a_little_more_than_texs(typeset):
    printer = LatexPrinter()
    steps = (step for model in MODELS for step in sb.model(model).analysis().steps)
    formulas = list(dict.fromkeys(printer(step.formula) for step in steps))
    boxes = (rf"\sbox0{{$\displaystyle {x}$}}\typeout{{width \the\wd0}}" for x in formulas)
    start = r"\documentclass{article}\usepackage{amsmath}\begin{document}x"
    log = typeset("\n".join((start, *boxes, r"\end{document}")))
    widths = [float(points) / 10 for points in re.findall(r"^width ([\d.]+)", log, re.MULTILINE)]
    ratios = {x: measure(x).width / w for x, w in zip(formulas, widths, strict=True) if w > 12}
    assert len(ratios) > 20
    assert {x: ratio for x, ratio in ratios.items() if not 0.99 < ratio < 1.2} == {}


@pytest.mark.parametrize("text", LONG)
@pytest.mark.parametrize("width", [15, 20])
def test_broken_lines_fit_and_keep_their_value(text, width):
    formula, printer = read_formula(text, "abc"), LatexPrinter()
    first, *rest = broken(formula, printer, width)
    assert rest or measure(printer(formula)).width <= width
    assert all(measure(line).width <= width for line in (first, *(INDENT + x for x in rest)))
    assert all(line.count(r"\left") == line.count(r"\right") for line in (first, *rest))
    rows = r" \\ &".join((f"{printer(formula)} &= {first}", *rest))
    report = sb.check(rf"\begin{{align*}} {rows} \end{{align*}}")
    assert [step.verdict for step in report.steps] == ["right"]


def test_a_colour_is_closed_and_reopened_at_a_break():
    steps = sb.model(MODELS[0]).derive().steps
    widest = max((step.formula for step in steps), key=lambda x: len(LatexPrinter()(x)))
    lines = broken(widest, LatexPrinter(colours=True), 14)
    assert len(lines) > 2
    for line in lines:
        bare = line.replace(r"\{", "").replace(r"\}", "")
        assert bare.count("{") == bare.count("}")
        assert r"\data{" in line or r"\prior{" in line


def test_the_quick_bound_never_passes_a_formula_that_is_too_wide():
    decks = (Path(__file__).parents[2] / "derivations").glob("*.tex")
    found = (re.findall(r"\$(.+?)\$|\\\[ (.+?) \\\]", deck.read_text()) for deck in decks)
    formulas = {"".join(pair) for pairs in found for pair in pairs}
    assert len(formulas) > 300
    assert not [x for x in formulas if fits(x, 0.999 * measure(x).width)]
