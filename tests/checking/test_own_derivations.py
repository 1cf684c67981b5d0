"""What symbayes writes is read back from its LaTeX: every step holds, and no altered step does.

The checker integrates the model's densities numerically and shares no algebra with the engine.
"""

import random
from pathlib import Path

import pytest
import sympy

import symbayes as sb
from symbayes.checking.feedback.edits import plus, sites
from symbayes.notation import tree as t
from symbayes.notation.derivation import Chain
from symbayes.notation.latex import latex
from symbayes.notation.meaning import Meaning

GALLERY = sorted((Path(__file__).parents[2] / "derivations").glob("*.tex"))
ARGUMENTS = {
    "Bernoulli": "p", "Binomial": "m, p", "Geometric": "p", "NegativeBinomial": "r, p",
    "Poisson": "a", "BetaBinomial": "m, a, b", "BetaNegativeBinomial": "r, 9, b",
    "Hypergeometric": "20, 7, 5", "Uniform": "0, b", "Exponential": "b", "ChiSquare": "k",
    "BetaPrime": "a, 7, c", "InverseGamma": "a + 2, b", "ScaledInvChi2": "k + 4, s",
    "StudentT": "7, m, s", "Pareto": "a + 2, b", "Lomax": "a + 2, b", "Normal": "m, s^2",
    "LogNormal": "m/5, var=s/5",
}  # fmt: skip
PAIRS = [
    "theta ~ Beta(a, b); y ~ Binomial(n, theta)",
    "theta ~ Beta(a + 2, b); y[i] ~ NegativeBinomial(r, theta)",
    "lambda ~ Gamma(a, b); y[i] ~ Poisson(x[i]*lambda)",
    "theta ~ N(m, t^2); y[i] ~ N(theta, sigma^2)",
    "sigma^2 ~ InverseGamma(a, b); y[i] ~ N(mu, sigma^2)",
    "theta ~ Pareto(a, b); y[i] ~ Uniform(0, theta)",
    "theta ~ Gamma(a, b); p(y[i] | theta) = theta*y[i]^(theta - 1), 0 < y[i] < 1",
    "theta ~ Gamma(2, 1); y[i] ~ Poisson(x[i]*theta); y = [3, 0, 2]; x = [1, 2, 0.5]",
]


def assert_sound(report):
    assert report.status == 0, report.text()


@pytest.mark.parametrize("deck", GALLERY, ids=lambda path: path.stem)
def test_gallery(deck):
    assert_sound(sb.check(deck))


@pytest.mark.parametrize("family", sb.every_family(), ids=lambda family: family.name)
def test_every_family(family):
    model = sb.model(f"z ~ {family.name}({ARGUMENTS.get(family.name, 'a, b')})")
    has_moments = family.name not in ("Cauchy", "VonMises")
    questions = ("E(z)", "Var(z)") if has_moments else ("P(z > 1)",)
    assert_sound(sb.check(model.derive(*questions).latex(document=True)))


@pytest.mark.parametrize("text", PAIRS)
def test_whole_analyses(text):
    model = sb.model(text)
    assert_sound(sb.check(model.analysis().latex(document=True)))
    assert_sound(sb.check(model.analysis().markdown(), model))


def mutations(formula, generator):
    """The formula with one exponent, term or fraction altered."""
    for site in sites(formula):
        if site.role in ("exponent", "argument"):
            yield site.put(plus(site.node, generator.choice([t.ONE, t.Neg(t.ONE)])))
        if site.role == "term":
            yield site.put(t.Neg(site.node))
            yield site.put(t.Product((t.TWO, site.node)))
        if isinstance(site.node, t.Fraction):
            yield site.put(t.Fraction(site.node.denominator, site.node.numerator))


def plain_steps(model):
    """Each pair of neighbouring sides that SymPy can evaluate, with the sign between them."""
    for section in model.analysis().sections:
        for chain in (block for block in section.blocks if isinstance(block, Chain)):
            sides = [
                t.undecorated(x) for x in (chain.left, *(step.formula for step in chain.steps))
            ]
            for left, step, right in zip(sides, chain.steps, sides[1:], strict=False):
                names = t.names_in(left) | t.names_in(right)
                is_whole = not any(name.endswith("_n") for name in names)
                if step.relation in ("=", "propto") and is_whole and as_sympy(right) is not None:
                    yield sides[0], left, step.relation, right


def as_sympy(node):
    try:
        return Meaning()(node)
    except sb.ModelError:
        return None


def changes_meaning(right, mutated, sign, variable):
    """By SymPy's own evaluation: the value differs or, after ∝, differs by a varying factor."""
    ratio = as_sympy(mutated) / as_sympy(right)
    point = {
        x: sympy.Rational(231 + 73 * at, 97)
        for at, x in enumerate(sorted(ratio.free_symbols, key=str))
    }
    point |= {sympy.Symbol("n"): 12, sympy.Symbol("y"): 4, sympy.Symbol("y_new"): 3}
    first, second = (
        complex(ratio.subs(point | {variable: sympy.Rational(x, 10)}).evalf(20)) for x in (3, 6)
    )
    return abs(first / second - 1) > 1e-6 or (sign == "=" and abs(first - 1) > 1e-6)


@pytest.mark.parametrize(
    "text",
    [
        "theta ~ Beta(a, b); y ~ Binomial(n, theta)",
        "theta ~ Gamma(a, b); y ~ Poisson(theta)",
        "theta ~ N(m, t^2); y ~ N(theta, s^2)",
        "theta ~ Gamma(a, b); y ~ Exponential(theta)",
    ],
)
def test_each_mutation_that_changes_the_meaning_is_caught(text):
    model, generator, caught = sb.model(text), random.Random(1), 0
    for _, left, sign, right in plain_steps(model):
        if sb.check(f"${latex(t.relate(left, sign, right))}$", model).status != 0:
            continue  # it needs a definition from its deck
        found = list(mutations(right, generator))
        for mutated in generator.sample(found, min(len(found), 4)):
            written = latex(t.relate(left, sign, mutated))
            (step,) = sb.check(f"${written}$", model).steps
            is_changed = changes_meaning(right, mutated, sign, sympy.Symbol("theta"))
            assert step.verdict == ("wrong" if is_changed else "right"), (written, step.message)
            caught += is_changed
    assert caught >= 10
