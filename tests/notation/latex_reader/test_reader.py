import pytest

import symbayes as sb
from symbayes.errors import Source
from symbayes.notation.latex import latex
from symbayes.notation.latex_reader.chains import split_chains
from symbayes.notation.latex_reader.document import Math, scan
from symbayes.notation.latex_reader.readings import readings
from symbayes.notation.mathml import mathml
from symbayes.notation.text_reader import read_question, read_statements
from symbayes.notation.unicode import unicode

SAME_QUESTIONS = {
    r"\mathbb{E}[\theta^2 \mid y]": "E(theta^2 | y)",
    r"\operatorname{Var}\left(\theta \,\middle|\, y\right)": "Var(theta | y)",
    r"\Pr(\theta \le 0.5 | y)": "P(theta <= 0.5 | y)",
    r"$\tilde y \mid y$": "y_new | y",
    r"\pi(\theta \vert y)": "p(theta | y)",
    r"\frac{\Gamma(a+b)}{\Gamma(a)\,\Gamma(b)}": "Gamma(a + b)/(Gamma(a) Gamma(b))",
    r"{n \choose y} \theta^y": "binomial(n, y) theta^y",
    r"\sigma^2_0 + \alpha' - \hat\theta + x^*": "sigma_0^2 + alpha' - theta_hat + x_star",
    r"n\bar{y} - \tfrac12": "n mean(y) - 1/2",
    r"\ln|\theta - 1|": "log(abs(theta - 1))",
    r"\textcolor{red}{\sqrt{y!}} \tag{1}": "sqrt(y!)",
    r"\beta(n+1)": "beta (n + 1)",
}


@pytest.mark.parametrize("written", SAME_QUESTIONS)
def test_questions_give_the_trees_of_model_text(written):
    symbols = {"theta", "y", "n", "beta"}
    tree = read_question(Source(written), symbols)
    assert tree == read_question(Source(SAME_QUESTIONS[written]), symbols)
    assert read_question(Source(f"${latex(tree)}$"), symbols) == tree
    assert mathml(tree).startswith("<math>")


SAME_MODELS = {
    r"\theta \sim \mathrm{Beta}(2, 3); y \mid \theta \sim \text{Bin}(10, \theta); y = 4":
        "theta ~ Beta(2, 3); y ~ Binomial(10, theta); y = 4",
    r"Let $\theta \sim \Gamma(2, 1)$, $y_1, \dots, y_n \sim Poisson(\theta)$, $y = (3, 0, 2)$":
        "theta ~ Gamma(2, 1); y[i] ~ Poisson(theta); y = [3, 0, 2]",
    "\\theta ~ Gamma(2, \\text{scale}=3), \\theta < 3\n"
    "y_i \\sim Exp(\\theta), i = 1, \\ldots, 4\n\\sum y_i = 5":
        "theta ~ Gamma(2, scale=3), theta < 3; y[i] ~ Exp(theta), i = 1..4; sum(y) = 5",
    r"p(\theta) \propto \frac1\theta, \theta > 0 \\ "
    r"p(y \mid \theta) = \theta e^{-\theta y}, y > 0 \\ y = 2":
        "p(theta) propto 1/theta, theta > 0; y ~ Exp(theta); y = 2",
    r"\newcommand{\N}{\mathcal{N}} "
    r"\theta \sim \N(0, 1); y_i \sim \N(\theta, 2^2); n = 4; \bar y = 1.5":
        "theta ~ N(0, 1); y[i] ~ N(theta, 4); n = 4; mean(y) = 1.5",
    r"\theta \sim 0.3\,\text{Beta}(2, 8) + 0.7\,\text{Beta}(8, 2); "
    r"y \sim \text{Bernoulli}(\theta); y = 1":
        "theta ~ 0.3*Beta(2, 8) + 0.7*Beta(8, 2); y ~ Bernoulli(theta); y = 1",
    r"\theta \sim \text{Beta}(1, 1); "
    r"p(y | \theta) = \theta(1-\theta)^y, y = 0, 1, \dots; y = 3":
        "theta ~ Beta(1, 1); y ~ Geometric(theta); y = 3",
}  # fmt: skip


@pytest.mark.parametrize("written", SAME_MODELS)
def test_models_in_latex(written):
    mean = sb.model(written).ask(r"E[\theta \mid y]")
    assert float(mean) == pytest.approx(float(sb.model(SAME_MODELS[written]).ask("E(theta | y)")))


@pytest.mark.parametrize(
    ("written", "words", "place"),
    [
        (r"\theta \sim \text{Beta}(\mystery, 1)", "command", r"\mystery"),
        (r"\theta \sim \text{Beta}(1, 1", "never closed", "("),
        (r"\theta \sim \text{Gamma}(1, 1/2\beta)", "two readings", None),
        (r"\theta \sim", "missing", r"\sim"),
    ],
)
def test_errors_have_their_place(written, words, place):
    with pytest.raises(sb.ModelError, match=words) as caught:
        read_statements(Source(written))
    assert place in (None, caught.value.span.text)


def every_reading(text):
    (piece,) = (x for x in scan(Source(text)) if isinstance(x, Math))
    (chain,) = split_chains(piece.tokens)
    return {unicode(tree) for tree in readings(chain.first)}


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("$a/bc$", 2),
        ("$x^12$", 2),
        (r"$\log xy$", 2),
        (r"$a - {b + c}$", 2),
        (r"$\prod_i y_i^a \, b^a$", 2),
        (r"$\prod_i \theta^{y_i} e^{-\theta}$", 1),
        (r"$\sum y_i + a - 1$", 1),
        (r"$p(1-p)$", 1),
    ],
)
def test_notation_with_two_readings_has_both(text, count):
    assert len(every_reading(text)) == count


@pytest.mark.parametrize(
    "preamble",
    [
        r"\newcommand{\f}[2]{\frac{#1}{#2}}",
        r"\newcommand*\f[2]{{#1 \over #2}}",
        r"\def\f#1#2{\dfrac{#1}{#2}}",
        r"\let\f\frac",
        r"\let\old\frac \newcommand{\f}[3][1]{\old{#2}{#3}}",
        r"\newcommand{\f}{x} \renewcommand{\f}{\frac} \providecommand{\f}{y}",
    ],
)
def test_macros(preamble):
    assert every_reading(preamble + r" $\f{a}{b+1}$") == {"a/(b + 1)"}


@pytest.mark.parametrize(
    "question",
    [
        r"E_\theta[(y/n - \theta)^2]",
        r"P_\theta(y > 3)",
        r"\mathrm{Var}_\theta(y)",
        r"\pi_n(\theta)",
    ],
)
def test_a_question_with_an_unclear_subscript_is_refused(question):
    with pytest.raises(sb.ModelError, match="subscript"):
        sb.model("theta ~ Beta(2, 3); y ~ Binomial(n, theta)").ask(question)


def test_a_subscript_may_say_what_is_given():
    model = sb.model("theta ~ Beta(2, 3); y ~ Binomial(10, theta); y = 4")
    assert float(model.ask(r"E_{\theta \mid y}[\theta]")) == pytest.approx(6 / 15)
    assert model.ask(r"p_{\theta \mid y}(\theta)") == model.ask("p(theta | y)")
    assert model.ask(r"f_\Theta(\theta)") == model.ask("p(theta)")
