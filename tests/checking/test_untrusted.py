"""Submissions come from strangers. Each of these must end, with a verdict or a clear refusal."""

import contextlib
import os
import random

import pytest

import symbayes as sb
from symbayes.checking.reading import submission
from symbayes.checking.values import evaluation
from symbayes.errors import Source
from symbayes.notation.text_reader import read_question, read_statements
from symbayes.notation.unicode import unicode

HARD = {
    "macro that calls itself": r"\newcommand{\a}{\a} $\a = 1$",
    "macro that doubles": r"\def\a{\a\a} $\a = 1$",
    "macro that doubles its argument": r"\def\a#1{\a{#1#1}} $\a{x} = 1$",
    "billion laughs": "".join(
        rf"\def\{b}{{" + rf"\{a}" * 10 + "}" for a, b in zip("xabcdefgh", "abcdefghi", strict=True)
    )
    + r"$\i = 1$",
    "deep brackets": "$" + "(" * 1500 + "x" + ")" * 1500 + " = x + 1$",
    "deep braces": "$" + "{1+" * 900 + "x" + "}" * 900 + "^2 = \\mystery$",
    "deep fractions": "$" + r"\frac{1}{" * 500 + "x" + "}" * 500 + " = x + 1$",
    "deep colours": "$" + r"\textcolor{red}{" * 3000 + "\\mystery" + "}" * 3000 + " = x$",
    "many minus signs": "$x^" + "-" * 3000 + "1 = 2x$",
    "many slashes": "$x" + "/x" * 1500 + " = 2x$",
    "many logs": "$" + r"\log " * 2000 + "x = 2x$",
    "many sums": "$" + r"\sum " * 2000 + "x = 2x$",
    "many bars": "$" + "|" * 2001 + "x = 2x$",
    "many factorials": "$9" + "!" * 30 + " = 9$",
    "power tower": r"$9^{9^{9^{9^9}}} = 9^{9^{9^{9^8}}}$",
    "long number": "$" + "9" * 100_000 + " = 1$",
    "long sum": r"$\sum_{k=1}^{10^{12}} k = 7$",
    "nested integrals": "$" + r"\int_0^1" * 5 + r" e^{abcxy} da\,db\,dc\,dx\,dy = 2$",
    "definitions that double": "".join(
        rf"$a_{{{k + 1}}} = a_{{{k}}} a_{{{k}}} + 1$ " for k in range(60)
    )
    + "$a_{60} + 1 = a_{59} + 3$",
    "definitions that grow": "".join(
        rf"$a_{{{k + 1}}} = {f'a_{{{k}}} ' * 200}$ " for k in range(10)
    )
    + "$a_{10} + 1 = a_9 + 3$",
    "nested questions": r"$y \sim N(\theta, 1)$ $\theta \sim N(0, 1)$ $"
    + "Var(" * 15
    + "y"
    + ")" * 15
    + " = 1 + y$",
    "python": r"$__import__('os').system('false') = 1 + 1$",
}


@pytest.mark.parametrize("name", HARD)
def test_hard_input_is_undecided(name):
    assert sb.check(HARD[name]).steps[-1].verdict == "undecided"


def test_a_runaway_macro_spoils_only_its_own_step():
    report = sb.check(r"\def\a{\a x} $\a = 1$ and $x + x = 2x$")
    assert [step.verdict for step in report.steps] == ["undecided", "right"]


def test_a_huge_text_is_refused():
    with pytest.raises(sb.ModelError, match="too long"):
        sb.check("x " * submission.LONGEST_TEXT)


@pytest.fixture
def project(tmp_path):
    (tmp_path / "secret.tex").write_text(r"\newcommand{\two}{2} $1 + 1 = 314159$")
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


@pytest.mark.parametrize("name", ["../secret", "link", "{outside}/secret", "sub/../../secret.tex"])
def test_no_file_outside_the_project_is_read(project, name):
    (project / "link.tex").symlink_to(project.parent / "secret.tex")
    name = name.format(outside=project.parent)
    (project / "main.tex").write_text(rf"\input{{{name}}} $1 + 1 = \two$")
    report = sb.check(project / "main.tex")
    assert [step.verdict for step in report.steps] == ["undecided"]
    assert "outside the project" in report.notes[0]
    assert "314159" not in report.json() + report.html() + report.text(every_step=True)


def test_a_wider_project_can_be_named(project):
    (project / "main.tex").write_text(r"\input{../secret}" + "\n" + r"$1 + 1 = \two$")
    included, own = sb.check(project / "main.tex", project=project.parent).steps
    assert (included.file.endswith("secret.tex"), included.line, included.verdict) == (
        True,
        1,
        "wrong",
    )
    assert (own.file.endswith("main.tex"), own.line, own.verdict) == (True, 2, "right")


def test_text_includes_no_file(project, monkeypatch):
    monkeypatch.chdir(project.parent)
    assert not sb.check(r"\input{secret} $x$").steps


def test_files_that_include_each_other_are_read_once(project):
    (project / "a.tex").write_text(r"\input{b} \input{a} $x + x = 2x$")
    (project / "b.tex").write_text(r"\input{a} \input{b} $x x = x^2$")
    assert sb.check(project / "a.tex").counts["right"] == 2


def test_words_stay_words_in_the_page_and_the_terminal():
    report = sb.check(
        "$\\text{<script>alert(1)</script>} + 1 = x \x1b[2J <img src=x>$", name="<b>.md"
    )
    assert not any(tag in report.html() for tag in ("<script", "<img", "<b>"))
    assert "\x1b" not in report.text(every_step=True)


LATEX_TEXT = r"""
\theta y n a b 1 2 0 0.5 + - = = = \propto \sim \approx ^ _ { } ( ) ( ) [ ] | \mid , ; / ! ' \frac
\sqrt \sum \prod \int d\theta \log \exp \Gamma B p( E[ Var( P( I( \bar \tilde \hat \dots \cdot \\
& < \text{Beta}( \text{Gamma}( N( \text{where} \binom \choose \infty \left( \right) y_i \sigma^2
\max \{ \} \begin{cases} \end{cases} \underbrace \overset \color \partial \in : \quad \mathbb
\mathrm e . \Big|_ L(
"""
PLAIN_TEXT = """
theta y n a b 1 2 0.5 + - * = = propto ~ ^ ( ) ( ) [ ] | , ; / ! ' p( E( Var( P( I( sum( mean(
Beta( Gamma( N( log( exp( y[i] sigma^2 { } ... .. < in and # oo
"""
LATEX, PLAIN = LATEX_TEXT.split(), [*PLAIN_TEXT.split(), "\n"]
MODEL = r"$\theta \sim \text{Beta}(a, b)$, $y \sim \text{Bin}(n, \theta)$. "
SEEDS = range(int(os.environ.get("SYMBAYES_FUZZ", "3")))


def soup(generator, words):
    return " ".join(generator.choices(words, k=generator.randint(1, 14)))


def damaged(generator, formula):
    words = formula.split()
    for _ in range(generator.randint(1, 3)):
        at = generator.randrange(len(words))
        words[at : at + generator.randint(0, 1)] = generator.choices(
            LATEX, k=generator.randint(0, 1)
        )
    return " ".join(words)


SOUND = [
    r"p( \theta \mid y ) \propto \theta ^ { a + y - 1 } ( 1 - \theta ) = 1 / B ( a , b )",
    r"E[ \theta | y ] = \int _ 0 ^ 1 \theta p( \theta | y ) d\theta = a / n \approx 0.5",
    r"\theta | y \sim \text{Beta}( a + \sum y_i , b + n \bar y ) , n = 2 , y = ( 1 , 2 )",
    r"\prod _ { i = 1 } ^ n p( y_i | \theta ) = L( \theta ) I( \theta > \max y_i ) \\ & = 0",
    r"\frac { \partial } { \partial \theta } \log p( y | \theta ) = 0 \quad \hat \theta = y / n",
]


@pytest.mark.parametrize("seed", SEEDS)
def test_any_text_gets_a_report(seed):
    generator = random.Random(seed)
    for _ in range(40):
        formulas = soup(generator, LATEX), damaged(generator, generator.choice(SOUND))
        for text in (*(f"{MODEL} $${x}$$" for x in formulas), soup(generator, PLAIN)):
            report = sb.check(text, name="text")
            assert report.status in (0, 1, 3), text
            assert report.json() and report.html() and report.text(every_step=True), text


@pytest.mark.parametrize("seed", SEEDS)
def test_any_text_is_read_as_a_model_or_refused(seed):
    generator = random.Random(seed)
    for _ in range(200):
        for text in (
            soup(generator, LATEX),
            damaged(generator, generator.choice(SOUND)),
            soup(generator, PLAIN),
        ):
            with contextlib.suppress(sb.ModelError):
                assert all(map(unicode, read_statements(Source(text)))), text
            with contextlib.suppress(sb.ModelError):
                assert unicode(read_question(Source(text), ["theta", "y"])), text


@pytest.mark.parametrize("work", [1_000_000, 2_000_000, 3_000_000, 5_000_000])
def test_a_step_that_runs_out_of_work_at_any_stage_is_undecided(monkeypatch, work):
    monkeypatch.setattr(evaluation, "MOST_WORK", work)
    report = sb.check(MODEL + r"$E(\theta | y) = a/(a + b + n)$ and $x + x = 2x$")
    assert [step.verdict for step in report.steps[2:]] in (
        ["undecided", "right"],
        ["wrong", "right"],
    )
