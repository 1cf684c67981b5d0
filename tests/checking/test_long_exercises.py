"""In a long exercise, a verdict that rests on an unconfirmed reading of the text is withheld."""

import pytest

import symbayes as sb
from symbayes.checking.record import NEARBY, PAGE

MODEL = r"Let $\theta \sim \text{Beta}(a, b)$ and $y \mid \theta \sim \text{Bin}(n, \theta)$."
RIGHT = r"$$\theta \mid y \sim \text{Beta}(a + y, b + n - y)$$"
UNFITTING = r"$$E(\theta \mid y) = \frac{y + 1}{n + 2}$$"


def sums(count):
    return "\n\n".join(f"$${k} + 1 = {k + 1}$$" for k in range(count))


def last_step(*paragraphs, model=None):
    return sb.check("\n\n".join(paragraphs), model).steps[-1]


@pytest.mark.parametrize(
    ("paragraphs", "verdict"),
    [
        ((sums(PAGE - 3), MODEL, UNFITTING), "wrong"),
        ((sums(PAGE - 2), MODEL, UNFITTING), "undecided"),
        ((sums(PAGE), r"\section{Exercise 2}", MODEL, UNFITTING), "wrong"),
        ((sums(PAGE), MODEL, RIGHT, UNFITTING), "wrong"),
        ((sums(PAGE), MODEL, RIGHT, sums(NEARBY), UNFITTING), "undecided"),
        ((sums(PAGE), MODEL, RIGHT, r"\section{A flat start}", UNFITTING), "undecided"),
        ((sums(PAGE), MODEL, RIGHT), "right"),
        ((sums(PAGE), MODEL, r"$$\theta \mid y \sim \text{Beta}(a + y, b + n + y)$$"), "wrong"),
        ((sums(PAGE), MODEL, r"$$\log(u + v) = \log u \log v$$"), "wrong"),
    ],
    ids=[
        "a page",
        "more than a page",
        "a short exercise of a long sheet",
        "borne out nearby",
        "borne out long ago",
        "borne out under another heading",
        "a right step",
        "a named slip",
        "plain algebra",
    ],
)
def test_verdict(paragraphs, verdict):
    assert last_step(*paragraphs).verdict == verdict


def test_a_given_model_convicts_at_any_length():
    model = "theta ~ Beta(a, b); y ~ Binomial(n, theta)"
    assert "--model" in last_step(sums(PAGE), MODEL, UNFITTING).message
    assert last_step(sums(PAGE), MODEL, UNFITTING, model=model).verdict == "wrong"


def test_what_follows_from_a_withheld_error_is_undecided():
    follows = r"$$2 E(\theta \mid y) = \frac{2y + 2}{n + 2}$$"
    assert last_step(MODEL, UNFITTING, follows).verdict == "carried"
    step = last_step(sums(PAGE), MODEL, UNFITTING, follows)
    assert (step.verdict, step.message[:20]) == ("undecided", "It follows from line")
