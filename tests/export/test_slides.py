import pickle
import re
from pathlib import Path

import pytest

import symbayes as sb
from symbayes.export.paging import pages
from symbayes.export.typesetting import Typesetter
from symbayes.notation import tree as t
from symbayes.notation.derivation import Chain, Section, Step

BINOMIAL = "theta ~ Beta(alpha, beta); y ~ Binomial(n, theta)"
NORMAL = "theta ~ N(mu_0, tau_0^2); y[i] ~ N(theta, sigma^2)"
COIN = "theta ~ Beta(2, 2); y ~ Binomial(n, theta); n = 10; y = 7"
AWKWARD = [
    "theta ~ 0.3*Gamma(a, b) + 0.7*Gamma(c, d); y[i] ~ Poisson(theta)",
    "conversion ~ Beta(successes, failures); purchases ~ Binomial(visitors, conversion)",
    "theta ~ N(170, 100); y[i] ~ N(theta, 49); n = 250; mean(y) = 174.32",
    "theta ~ VonMises(m, k); y[i] ~ VonMises(theta, kappa)",
    "mu ~ N(mu_0, sigma^2/kappa_0); sigma^2 ~ InverseGamma(a, b); y[i] ~ N(mu, sigma^2)",
    "theta ~ Discrete({"
    + ", ".join(f"{k}/41: 1/40" for k in range(1, 41))
    + "}); y ~ Binomial(20, theta); y = 7",
    "theta ~ Gamma(2, 1); y[i] ~ Poisson(theta); n = 1000000000; sum(y) = 3000000000000",
    "theta ~ Beta(1, 1); y ~ Binomial(1000000000, theta); y = 3",
]


def test_each_step_has_an_overlay_with_its_reason(typeset, page_texts):
    derivation = sb.model(BINOMIAL).derive()
    typeset(derivation.slides())
    shown = [page for page in page_texts() if page.startswith("The posterior")]
    reasons = [step.reason[0].split()[0][:5] for step in derivation.sections[-1].steps()]
    assert len(reasons) >= 3
    for count, page in enumerate(shown[: len(reasons)], start=1):
        assert [reason in page for reason in reasons] == [at < count for at in range(len(reasons))]
    assert "Beta(" in shown[-1]
    assert "Beta(" not in shown[len(reasons) - 1]


def test_a_handout_has_one_page_a_frame(typeset, page_texts):
    source = sb.model(BINOMIAL).analysis().slides(handout=True)
    typeset(source)
    assert len(page_texts()) == source.count(r"\begin{frame}") + 1
    assert all(macro in source for macro in (r"\prior{\alpha}", r"\data{y}", r"\boxed{"))


@pytest.mark.parametrize("aspect", ["16:9", "4:3"])
def test_awkward_models_overflow_nothing(typeset, aspect):
    decks = [sb.model(m).analysis().slides(handout=True, aspect=aspect) for m in AWKWARD]
    bodies = [deck.partition(r"\begin{document}")[2].rpartition(r"\end{")[0] for deck in decks]
    start = decks[-1].partition(r"\begin{document}")[0]
    assert "Output written" in typeset(
        rf"{start}\begin{{document}}{''.join(bodies)}\end{{document}}"
    )


@pytest.mark.parametrize("theme", ["Berkeley", "Warsaw"])
def test_frames_go_into_any_deck_and_leave_its_macros_alone(typeset, page_texts, theme):
    sb.model(NORMAL).derive().slides("normal.tex", frames=True, handout=True)
    sb.model(COIN).derive().slides("my coin.tex", frames=True, handout=True)
    typeset(
        rf"\documentclass[12pt]{{beamer}}\usetheme{{{theme}}}\newcommand{{\data}}{{mine}}"
        r"\begin{document}\input{normal}\input{my coin}\frame{\data}\end{document}"
    )
    assert "mine" in page_texts()[-1]
    assert any("likelihood, scaled" in page for page in page_texts())


def test_a_chain_that_goes_on_restates_its_left_side_truly():
    signs = ["=", "propto", *["="] * 10]
    steps = tuple(Step(sign, t.Name(f"x_{at}")) for at, sign in enumerate(signs))
    section = Section(("Long",), (Chain(t.Name("z"), steps, boxed=True),))
    slides = pages(section, Typesetter(40, {}, colours=False), 9)
    chains = [slide.sections[0].blocks[0] for slide in slides]
    assert len(chains) > 2
    assert [step.formula for chain in chains for step in chain.steps] == [s.formula for s in steps]
    assert [chain.steps[0].relation for chain in chains] == ["="] + ["propto"] * (len(chains) - 1)
    assert [chain.boxed for chain in chains] == [False] * (len(chains) - 1) + [True]


def test_only_decks_with_numbers_have_figures():
    coin = sb.model(COIN).derive("P(theta > 0.5 | y)")
    assert coin.slides().count(r"\begin{axis}") == 2
    assert "pgfplots" not in coin.slides(figures=False) + sb.model(BINOMIAL).derive().slides()


def test_the_quarto_deck_has_the_same_true_steps():
    derivation = sb.model(COIN).derive("E(theta | y)")
    source = derivation.slides("deck.qmd")
    assert source.startswith("---\ntitle:")
    assert "revealjs" in source
    assert all(Path(name).read_bytes() for name in re.findall(r"!\[\]\((.*)\)", source) or ["?"])
    assert ".fragment" in source
    assert ".fragment" not in derivation.slides(quarto=True, handout=True)
    quarto, beamer = (sb.check(text).steps for text in (source, derivation.slides()))
    assert {step.verdict for step in quarto} == {"right", "given"}
    assert len(quarto) == len(beamer)


def test_a_title_and_an_author_stay_words(typeset, page_texts):
    title = r"50% of θ & \input{secret} #1 ≤ ỹᵢ"
    derivation = sb.model(BINOMIAL).derive().styled(title=title, author="Zoë_B}", theme="Madrid")
    typeset(derivation.slides(handout=True))
    assert all(words in page_texts()[0] for words in ("50% of", "input{secret} #1", "B}"))


def test_a_styled_derivation_pickles():
    derivation = sb.model(COIN).derive().styled(density="f")
    assert pickle.loads(pickle.dumps(derivation)).slides() == derivation.slides()


def test_a_title_and_an_author_may_have_any_latin_letter(typeset, page_texts):
    derivation = sb.model("theta ~ Beta(a, b)").derive("E(theta)")
    typeset(derivation.styled(title="Größe", author="Zoë Łęcka, «week 3»").slides(handout=True))
    assert "Zoë Łęcka, «week 3»" in page_texts()[0]


def test_the_figure_of_a_region_follows_its_frame():
    model = sb.model("theta ~ Gamma(2, 1); y ~ Poisson(theta); y = 3")
    deck = model.slides("hpd(theta | y)", "y_new | y")
    assert deck.index("{The HPD region}") < deck.index("{The posterior predictive}")


def test_of_many_unknowns_a_deck_draws_those_that_are_asked_about():
    groups = (f"r_{k} ~ Gamma(2, 1); y_{k} ~ Poisson(r_{k}); y_{k} = {k}" for k in range(9))
    assert sb.model("; ".join(groups)).slides("E(r_8 | y_8)").count(r"\begin{axis}") == 1
