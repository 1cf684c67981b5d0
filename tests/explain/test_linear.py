"""The steps of a regression in two named coefficients, against NumPy and SciPy."""

import numpy as np
import pytest
import sympy
from scipy import stats

import symbayes as sb
from symbayes.notation import tree as t
from symbayes.notation.derivation import Chain, Display, Prose
from symbayes.notation.meaning import Meaning

X, Y, AT = np.array([1, 2, 4, 5, 7]), np.array([1.1, 1.9, 3.2, 4.6, 5.3]), 3.5
DESIGN, ROW = np.column_stack((np.ones(5), X)), np.array([1, AT])
DATA = f"x = {X.tolist()}; y = {Y.tolist()}"
KNOWN = "a ~ N(1, 100); b ~ N(0.5, 10); y[i] ~ N(a + b*x[i], 0.25)"
PRIOR = "a ~ N(1, {0}/2); b ~ N(0, {0}/4); y[i] ~ N(a + b*x[i], {0})"
CONJUGATE = [
    "sigma^2 ~ InverseGamma(3, 2); " + PRIOR.format("sigma^2"),
    "tau ~ Gamma(3, 2); " + PRIOR.format("(1/tau)"),
]


def sections(text):
    found = sb.model(f"{text}; {DATA}").analysis().sections
    return {"".join(getattr(x, "name", str(x)) for x in s.title): s.blocks for s in found}


def boxed(blocks):
    (box,) = (b for b in blocks if isinstance(b, Display) and b.boxed)
    arguments = box.formula.operands[1].arguments
    return [float(Meaning()(x).subs("x_new", AT)) for x in arguments]


def value(node, known):
    """Sums over the sample are added up here, and each name has what a definition gave it."""

    def plain(part):
        if isinstance(part, t.Index) and part.indices == (t.Name("i"),):
            return number(known[f"{part.base.name}[i]"])
        if isinstance(part, t.Big):
            rows = ({"x[i]": x, "y[i]": y} for x, y in zip(X, Y, strict=True))
            join = sum if part.operator == "sum" else np.prod
            return number(join([value(part.body, known | row) for row in rows]))
        if part == t.Call("mean", (t.Name("y"),)):
            return number(Y.mean())
        return number(known[part.name]) if getattr(part, "name", "") in known else part.map(plain)

    return float(sympy.N(Meaning()(plain(t.undecorated(node)))))


def number(x):
    return t.Neg(number(-x)) if x < 0 else t.Number(repr(float(x)))


def defined(blocks, known):
    """The values with those of the definitions among the blocks."""
    known = dict(known)
    for block in blocks:
        parts = (*t.clauses(block.formula), *block.where) if isinstance(block, Display) else ()
        for part in parts:
            if part.signs == ("=",):
                known[part.operands[0].name] = value(part.operands[1], known)
    return known


def posterior(mean, covariance, noise):
    precision = np.linalg.inv(covariance)
    after = np.linalg.inv(precision + DESIGN.T @ DESIGN / noise)
    return after @ (precision @ mean + DESIGN.T @ Y / noise), after


def test_with_a_known_variance():
    found, mean, prior = sections(KNOWN), np.array([1, 0.5]), np.diag([100, 10])
    centre, after = posterior(mean, prior, 0.25)
    assert boxed(found["The marginal posterior of b"]) == pytest.approx(
        (centre[1], after[1, 1]), 1e-5
    )
    predictive = ROW @ centre, ROW @ after @ ROW + 0.25
    assert boxed(found["The posterior predictive"]) == pytest.approx(predictive, 1e-4)
    given = {"mu_1": 1, "mu_2": 0.5, "tau_1": 10, "tau_2": 10**0.5, "sigma": 0.5, "n": 5}
    known = defined(found["The joint posterior"], given | {"a": 0.3, "b": 0.8})
    first, last = (b for b in found["The joint posterior"] if isinstance(b, Chain))
    kernels = [value(step.formula, known) for step in (*first.steps[2:], *last.steps)]
    assert kernels == pytest.approx([kernels[0]] * 4)
    evidence = stats.multivariate_normal(DESIGN @ mean, DESIGN @ prior @ DESIGN.T + np.eye(5) / 4)
    ends = [value(step.formula, known) for step in found["The evidence"][0].steps[2:]]
    assert ends == pytest.approx([evidence.pdf(Y)] * 3, 1e-3)


@pytest.mark.parametrize("text", CONJUGATE)
def test_with_an_unknown_spread(text):
    found, mean, prior = sections(text), np.array([1, 0]), np.diag([1 / 2, 1 / 4])
    centre, after = posterior(mean, prior, 1)
    wide = DESIGN @ prior @ DESIGN.T + np.eye(5)
    gap = Y - DESIGN @ mean
    scale = (2 + gap @ np.linalg.solve(wide, gap) / 2) / 5.5
    marginal = 11, centre[0], np.sqrt(scale * after[0, 0])
    assert boxed(found["The marginal posterior of a"]) == pytest.approx(marginal, 1e-5)
    predictive = 11, ROW @ centre, np.sqrt(scale * (1 + ROW @ after @ ROW))
    assert boxed(found["The posterior predictive"]) == pytest.approx(predictive, 1e-4)
    given = {"alpha": 3, "beta": 2, "mu_1": 1, "kappa_1": 2, "kappa_2": 4, "n": 5}
    known = defined(found["The joint posterior"], given)
    evidence = stats.multivariate_t(DESIGN @ mean, wide * 2 / 3, 6).pdf(Y)
    ends = [value(step.formula, known) for step in found["The evidence"][0].steps[3:]]
    assert ends == pytest.approx([evidence] * 3, 1e-3)


def test_a_line_through_one_abscissa_has_no_normal_posterior():
    model = sb.model("p(a, b) propto 1; y[i] ~ N(a + b*x[i], 1); x = [2, 2]; y = [1, 3]")
    blocks = (block for section in model.analysis().sections for block in section.blocks)
    assert not any("Invert" in str(block.text) for block in blocks if isinstance(block, Prose))


def test_three_coefficients_show_their_precision_matrix():
    text = "a ~ N(0, 1); b ~ N(0, 1); c ~ N(0, 1); y[i] ~ N(a + b*x[i] + c*x[i]^2, 1)"
    design = np.column_stack((DESIGN, X**2))
    shown = next(b for b in sections(text)["The joint posterior"] if isinstance(b, Display))
    numbers = [float(x.text) for x in shown.formula.walk() if isinstance(x, t.Number)]
    assert numbers == pytest.approx([*(design.T @ design + np.eye(3)).flat, *design.T @ Y])
