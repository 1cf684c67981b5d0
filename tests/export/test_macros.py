import re

import pytest
import sympy
from latex2sympy2_extended import latex2sympy

import symbayes as sb
from symbayes.export.macros import macros
from symbayes.export.style import Style

BIRTHS = sb.model("theta ~ Beta(1, 1); y ~ Binomial(n, theta); n = 980; y = 437")


def defined(source):
    return dict(re.findall(r"\\newcommand\{\\(\w+)\}\{\\ensuremath\{(.*)\}\}", source))


def test_values_are_rounded_and_come_with_their_formulas():
    found = defined(macros(BIRTHS))
    assert found["posterior"] == r"\operatorname{Beta}(438, 544)"
    assert (found["posteriorIntervalLow"], found["posteriorIntervalHigh"]) == ("0.4151", "0.4772")
    assert found["posteriorMean"] == "0.4460"
    formula = latex2sympy(found["posteriorMeanFormula"])
    values = {symbol: {"n": 980, "y": 437}[symbol.name] for symbol in formula.free_symbols}
    assert sympy.nsimplify(formula.subs(values)) == sympy.Rational(438, 982)


def test_names_digits_and_notation():
    questions = ["tail_2 = P(theta < 0.485 | y)", "E(theta | y)", "far: P(theta > 0.7 | y)"]
    found = defined(macros(BIRTHS, questions, Style().but({"symbols": {"y": "k"}}), digits=2))
    assert (found["tailTwo"], found["meanThetaGivenY"]) == ("0.99", "0.45")
    assert re.fullmatch(r"\d\.\d \\times 10\^\{-\d\d\}", found["far"])
    assert found["meanThetaGivenYFormula"] == r"\frac{k+1}{n+2}"


def test_a_paper_can_use_every_macro_in_text_and_in_maths(typeset, page_texts):
    source = macros(BIRTHS)
    uses = "\n\n".join(rf"\{name}{{}} $\{name}$" for name in defined(source))
    typeset(
        rf"\documentclass{{article}}\usepackage{{amsmath}}{source}\begin{{document}}{uses}\end{{document}}"
    )
    assert page_texts()[0].count("0.4460") == 2


def test_joint_laws_and_vectors():
    both = sb.model("sigma^2 ~ InverseGamma(2, 2); mu ~ N(0, sigma^2); y ~ N(mu, sigma^2); y = 2")
    assert "Gamma" in defined(macros(both, ["law = mu, sigma^2 | y"]))["law"]
    shares = sb.model("theta ~ Dirichlet([1, 1, 1]); y ~ Multinomial(10, theta); y = [5, 3, 2]")
    assert defined(macros(shares, digits=2))["posteriorMean"] == "(0.46, 0.31, 0.23)"


def test_two_results_cannot_share_a_macro():
    with pytest.raises(sb.ModelError, match="Two results would be called aB"):
        macros(BIRTHS, ["a_b = E(theta | y)", "aB = sd(theta | y)"])


def test_a_distribution_function_names_its_law():
    model = sb.model("theta ~ Gamma(a, b)")
    source = macros(model, ["tail = P(theta > c)", "halfway = median(theta)"])
    assert r"1-F_{\operatorname{Gamma}(a, 1)}(" in source
    assert r"\frac{F^{-1}_{\operatorname{Gamma}(a, 1)}" in source


def test_a_law_has_the_digits_that_were_asked_for():
    model = sb.model("theta ~ N(0, 7.3); y ~ N(theta, 1.3); y = 2")
    assert r"\operatorname{N}(1.70, 1.10)" in macros(model, ["law = theta | y"], digits=3)


def test_only_what_was_asked_for_may_run_off_the_page():
    model = sb.model("theta ~ 0.3*Gamma(a, b) + 0.7*Gamma(c, d); y[i] ~ Poisson(theta)")
    assert r"\posteriorVariance}" not in macros(model)
    assert r"\spread}" in macros(model, ["spread = Var(theta | y)"])
