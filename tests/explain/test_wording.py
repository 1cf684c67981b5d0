"""The lines that a textbook has, and that a derivation must reach."""

import random
import re
import unicodedata

import numpy as np
import pytest
import sympy
from scipy import integrate, stats

import symbayes as sb
from symbayes.notation import tree as t
from symbayes.notation.derivation import Chain, Display
from symbayes.notation.meaning import Meaning

BOTH_UNKNOWN = "sigma^2 ~ InverseGamma(a, b); mu ~ N(mu_0, sigma^2/kappa_0); y[i] ~ N(mu, sigma^2)"
HEIGHTS = "mu ~ N(170, sd=10); h[i] ~ N(mu, sd=7.5); n = 25; mean(h) = 174.3"
WAITS = "lambda ~ Gamma(2.5, 0.4); t[i] ~ Exponential(lambda); t = [1.2, 0.35, 2.81, 0.9]"
BOTH = (
    "tau ~ Gamma(2, 3); mu | tau ~ N(10, precision=0.5*tau); y[i] ~ N(mu, precision=tau); "
    "y = [9.1, 11.4, 10.7, 12.2]"
)
LINE = "a ~ N(0, 100); b ~ N(0, 100); y[i] ~ N(a + b*x[i], 1); x = [1, 2, 3]; y = [2, 4, 7]"
COUNT = "theta ~ Beta(2, 3); y ~ Binomial(20, theta); y = 7"


def worked(model, *questions):
    model = sb.model(model)
    derivation = model.derive(*questions) if questions else model.analysis()
    return unicodedata.normalize("NFC", derivation.text(1000))


@pytest.mark.parametrize(
    ("model", "questions", "lines"),
    [
        (
            "theta ~ Beta(alpha, beta); y ~ Binomial(n, theta)",
            (),
            [
                "θ^(α + y − 1) (1 − θ)^(β + n − y − 1)",
                "θ | y ~ Beta(α + y, β + n − y)",
                "The prior counts as α − 1 successes and β − 1 failures.",
                "(α + β)/(α + β + n) · α/(α + β) + n/(α + β + n) · (y/n)",
                "E(θ | y) (1 − E(θ | y))/(α + β + n + 1)",
                "The evidence",
                "Here B(a, b) is the Beta function.",
            ],
        ),
        (
            "theta ~ Beta(1, 1); y ~ Binomial(n, theta)",
            (),
            [
                "exp(0 · log(θ) + 0 · log(1 − θ))",
                "θ^((y + 1) − 1) (1 − θ)^((n − y + 1) − 1)",
                "Γ(y + 1) Γ(n − y + 1)/Γ(n + 2)",
                "(y + 1)(n − y + 1)/((n + 2)² (n + 3))",
            ],
        ),
        (
            "lambda ~ Gamma(alpha, beta); y ~ Poisson(lambda)",
            ("y", "Var(y)"),
            ["C(α + y − 1, y) (β/(β + 1))^α (1/(β + 1))^y", "by a second route", "α/β + α/β²"],
        ),
        (
            "theta ~ N(mu_0, tau_0^2); y[i] ~ N(theta, sigma^2)",
            (),
            [
                "(1/τ₀² + n/σ²)θ² − 2(μ₀/τ₀² + nȳ/σ²)θ",
                "μₙ = τₙ²(μ₀/τ₀² + nȳ/σ²)",
                "(ȳ − μ₀)²/(2(τ₀² + σ²/n))",
                "ỹ | y ~ N(μₙ, τₙ² + σ²)",
            ],
        ),
        (
            BOTH_UNKNOWN,
            (),
            [
                "[split the sum of squares]",
                "bₙ = b + 1/2 · Σᵢ (yᵢ − ȳ)² + nκ₀(ȳ − μ₀)²/(2κₙ)",
                "μ | y ~ t(2aₙ, μₙ, √(bₙ/(aₙκₙ)))",
                "σ² | y ~ InvGamma(aₙ, bₙ)",
            ],
        ),
        (
            "mu ~ N(0, 4); sigma^2 ~ InverseGamma(a, b); y[i] ~ N(mu, sigma^2)",
            (),
            ["The full conditional of μ", "InvGamma(a + n/2, b + 1/2 · Σᵢ (yᵢ − μ)²)"],
        ),
        (
            "beta ~ Gamma(c, d); lambda[j] ~ Gamma(a, beta); y[j] ~ Poisson(lambda[j])",
            ("lambda[j] | beta, y", "beta | y"),
            ["λⱼ | β, y ~ Gamma(a + yⱼ, β + 1)", "yⱼ | β ~ NegBin(a, β/(β + 1))"],
        ),
        (
            "theta ~ Uniform(0, 1); phi = log(theta/(1 - theta))",
            ("p(phi)",),
            ["θ = e^φ/(1 + e^φ) and dθ/dφ = e^φ/(1 + e^φ)²"],
        ),
        (
            "theta ~ Beta(mean=0.4, sd=0.1)",
            ("theta",),
            ["α/(α + β) = 0.4", "α = 9.2 and β = 13.8"],
        ),
        (
            "log(theta) ~ N(0, 1); y ~ Poisson(theta); y = 2",
            ("theta | y",),
            ["Let log(θ) ~ N(0, 1)", "quadrature"],
        ),
        (
            "p(theta) propto 1/(theta*(1 - theta)), 0 < theta < 1; y ~ Binomial(3, theta); y = 0",
            (),
            ["Beta(0, 3), but a parameter is outside its range"],
        ),
        (
            "theta ~ Beta(1, 1); y ~ Binomial(980, theta); y = 437",
            ("P(theta < 0.485 | y)", "interval(theta | y)"),
            ["∫[0, 0.485]", "P(0.4151 ≤ θ ≤ 0.4772 | y) ≈ 0.95"],
        ),
    ],
)
def test_textbook_lines(model, questions, lines):
    words = worked(model, *questions)
    assert [line for line in lines if unicodedata.normalize("NFC", line) not in words] == []


def test_names_are_brought_in_once():
    words = worked("theta ~ N(mu_0, tau_0^2); y[i] ~ N(theta, sigma^2)")
    assert words.count("1/τₙ² = ") == 1
    assert "Write" not in words


def test_an_infinite_mean_follows_from_no_formula():
    model = sb.model("theta ~ InverseGamma(1, 2)")
    assert [step.reason for step in model.derive("E(theta)").steps][1:] == [
        ("the integral diverges",)
    ]


def test_each_stage_starts_from_the_last_posterior():
    model = sb.model("theta ~ Beta(1, 1); y ~ Binomial(n, theta)")
    words = model.update(y=3, n=10).update(y=5, n=8).derive().text(1000)
    assert words.index("θ | y ~ Beta(4, 8)") < words.index("Let θ ~ Beta(4, 8)")
    assert "θ | y ~ Beta(9, 11)" in words


@pytest.mark.parametrize(
    "model",
    [
        "theta ~ Gamma(a, b); y[i] ~ Exponential(theta)",
        "theta ~ N(0, 4); y[i] ~ N(theta, 1)",
        "theta ~ N(0, 4); y[i] ~ Cauchy(theta, 1)",
        "theta ~ Discrete({1: 0.5, 2: 0.5}); y[i] ~ Gamma(theta, 1)",
        "mu ~ N(0, 4); sigma^2 ~ InverseGamma(a, b); y[i] ~ N(mu, sigma^2)",
    ],
)
def test_the_size_does_not_depend_on_the_number_of_observations(model):
    rng = random.Random(1)
    question = "mu | sigma^2, y" if "mu" in model else "E(theta | y)"
    short, long = (
        len(worked(f"{model}; y = {[round(rng.uniform(0.5, 3), 2) for _ in range(n)]}", question))
        for n in (30, 600)
    )
    assert long < 1.25 * short


def test_the_normal_with_both_unknown_against_the_textbook_formulas():
    y, (a, b, mu_0, kappa_0) = [1.0, 2.0, 4.0, 9.0], (2, 3, 1, 2)
    model = sb.model(BOTH_UNKNOWN).given(y=y, a=a, b=b, mu_0=mu_0, kappa_0=kappa_0)
    kappa, shape = kappa_0 + 4, a + 2
    scale = b + 38 / 2 + kappa_0 * 4 * (4 - mu_0) ** 2 / (2 * kappa)
    centre = (kappa_0 * mu_0 + 16) / kappa
    blocks = [block for section in model.analysis().sections for block in section.blocks]
    boxes = [x.formula for x in blocks if isinstance(x, Display) and x.boxed]
    laws = [box.operands[1] for box in boxes if isinstance(box, t.Relation)]
    found = [[float(Meaning()(x)) for x in law.arguments] for law in laws]
    spread = scale / (shape * kappa)
    assert found == [
        pytest.approx([shape, scale], rel=1e-5),
        pytest.approx([2 * shape, centre, spread**0.5], rel=1e-5),
        pytest.approx([2 * shape, centre, (spread * (kappa + 1)) ** 0.5], rel=1e-5),
    ]
    (evidence,) = (x for x in blocks if isinstance(x, Chain) and x.left == model.read("p(y)"))
    shape_matrix = [[b / a * ((i == j) + 1 / kappa_0) for i in range(4)] for j in range(4)]
    expected = stats.multivariate_t([mu_0] * 4, shape_matrix, df=2 * a).pdf(y)
    assert float(Meaning()(evidence.steps[-1].formula)) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(
    ("model", "present", "absent"),
    [
        (HEIGHTS, ["1/τₙ² = 1/τ₀² + n/σ²", "σ = 7.5", "N(174.205, 2.20049)"], ["0.0088", "1/15"]),
        (WAITS, ["λ^(α + n − 1)", "Gamma(6.5, 5.66)"], ["3/2", "√"]),
        (BOTH, ["(κ₀μ₀ + nȳ)/(κ₀ + n)", "√(τ/(2π))", "t(8, 10.7556, 0.565958)"], ["484/45"]),
        (LINE, ["Linear regression", "N(2.48132x"], ["61701", "20567"]),
    ],
)
def test_no_number_is_worked_into_the_steps(model, present, absent):
    words = worked(model) + sb.model(model).analysis().latex() + str(sb.model(model).derive().title)
    assert [line for line in present if line not in words] == []
    assert [line for line in absent if line in words] == []


@pytest.mark.parametrize(
    "model",
    [
        HEIGHTS,
        WAITS,
        "alpha ~ Beta(0.5, 0.5); y ~ Binomial(10, alpha); y = 3",
        "sigma ~ N(1.5, var=2.25); y ~ N(sigma, var=0.3); y = 2",
        "theta ~ Gamma(2.5, 1); y[i] ~ Gamma(1.5, theta); y = [1, 2]",
    ],
)
def test_the_named_steps_are_true_of_the_model_as_typed(model):
    model = sb.model(model)
    steps = sb.check(model.analysis().latex(), model=model).steps
    assert sum(step.verdict == "right" for step in steps) > 10
    assert [step.message for step in steps if step.verdict not in ("right", "given")] == []


def test_a_name_of_the_model_is_not_taken():
    words = worked("alpha ~ Beta(0.5, 1.5); y ~ Binomial(10, alpha); y = 3", "alpha | y")
    assert "α ~ Beta(α₀, β)" in words
    assert "Beta(3.5, 8.5)" in words


def test_the_prior_predictive_gets_its_values_last():
    words = worked("theta ~ Beta(0.5, 0.5); y ~ Binomial(10, theta); y = 3", "y")
    assert "y ~ BetaBinomial(10, α, β)" in words
    assert "y ~ BetaBinomial(10, 0.5, 0.5)" in words
    assert "≈" not in words


def test_a_regression_ends_on_its_joint_law():
    design = np.array([[1, 1], [1, 2], [1, 3]])
    covariance = np.linalg.inv(design.T @ design + np.eye(2) / 100)
    mean = covariance @ design.T @ [2, 4, 7]
    (line,) = re.findall(r"For these data, (.*)\.", worked(LINE, "a, b | y").replace("−", "-"))
    shown = list(map(float, re.findall(r"(?<= )-?[\d.]+", line)))
    assert shown == pytest.approx([*mean, *covariance[np.triu_indices(2)]], rel=1e-5)


def test_quantiles_have_names_of_their_own():
    questions = "interval(theta | y)", "iqr(theta | y)", "quantile(theta | y, 0.9)"
    words = worked(COUNT, *questions, "interval(theta)")
    assert "quantile(" not in words
    shown = dict(re.findall(r"([qQ][₁-₄]?) ≈ (0\.\d+)", words))
    levels = {"q₁": 0.025, "q₂": 0.975, "Q₁": 0.25, "Q₃": 0.75, "q": 0.9}
    for name, level in levels.items():
        assert float(shown[name]) == pytest.approx(stats.beta(9, 16).ppf(level), abs=1e-4)
    assert float(shown["q₃"]) == pytest.approx(stats.beta(2, 3).ppf(0.025), abs=1e-4)


def test_an_upper_tail_is_written_as_a_paper_has_it():
    model = sb.model("theta ~ Beta(2, 3); y ~ Binomial(n, theta)")
    assert "1-I_{0.5}(y+2, n-y+3)" in model.derive("P(theta > 0.5 | y)").latex()


def test_a_word_as_a_name_stands_apart_under_a_wide_bar():
    model = sb.model("mu ~ N(m, v); height[i] ~ N(mu, w)")
    assert r"n\, \overline{\mathit{height}}" in model.derive().latex()


def test_a_lone_vector_has_one_pair_of_brackets_and_results_are_boxed():
    model = "theta ~ Dirichlet([2, 1, 1]); y ~ Multinomial(10, theta); y = [5, 3, 2]"
    assert "Dirichlet(7, 4, 3)" in worked(model)
    assert r"\boxed{0.02098}" in sb.model(model).analysis().latex()


@pytest.mark.parametrize(
    ("model", "line"),
    [
        (
            "theta ~ 0.3*Gamma(2, 0.5) + 0.7*Gamma(12, 1.5); y ~ Poisson(theta); y = 4",
            "θ^(α₂ + y − 1) e^(−(β₂ + 1)θ)",
        ),
        ("theta ~ Gamma(2.5, 0.4), theta < 6; y ~ Poisson(theta); y = 4", "Gamma(α + y, β + 1)"),
        (
            "mu ~ N(0, sd=25); theta[j] ~ N(mu, sd=7.5); y[j] ~ N(theta[j], s[j]^2)",
            "yⱼ | μ ~ N(μ, τ² + sⱼ²)",
        ),
        ("theta ~ N(10, 100); y[i] ~ N(theta, 9)", "1/τₙ² = 1/τ₀² + n/σ²"),
    ],
)
def test_typed_numbers_go_in_last(model, line):
    assert unicodedata.normalize("NFC", line) in worked(model)


def test_a_new_name_does_not_read_as_one_of_the_model():
    lines = worked("theta ~ N(k0, k1); y ~ N(theta, k2)", "theta | y")
    (parameters,) = re.findall(r"θ \| y ~ N\((.*)\)", lines)
    assert not {"k₀", "k₁", "k₂"} & set(parameters.split(", "))


def test_a_diagnostic_test_is_updated_in_a_table():
    lines = worked("D ~ Bernoulli(0.01); y ~ Bernoulli(0.95*D + 0.05*(1 - D)); y = 1")
    assert re.search(r"1 +0\.01 +0\.95 +0\.0095 +0\.1610", lines)
    assert "0.05 · 0.99 + 0.95 · 0.01" in lines


def test_one_normal_mean_above_another_is_standardised():
    lines = worked("a ~ N(1, 4); b ~ N(3, 5)", "P(a > b)")
    assert "a − b ~ N(−2, 9)" in lines
    assert "1 − Φ(2/√9)" in lines
    assert f"{stats.norm.sf(2 / 3):.4f}" in lines


def test_separate_groups_have_their_own_analysis():
    lines = worked("p[j] ~ Beta(2, 3); y[j] ~ Binomial(m[j], p[j]); y = [1, 4]; m = [5, 6]")
    evidence = stats.betabinom.pmf([1, 4], [5, 6], 2, 3).prod()
    assert f"≈ {evidence:.5f}" in lines.partition("The evidence")[2]
    assert lines.count("Bayes' theorem]") == 1


def test_no_integral_runs_over_a_point_mass():
    model = "theta ~ 0.3*Discrete({0.5: 1}) + 0.7*Beta(2, 3); y ~ Bernoulli(theta); y = 1"
    assert "∫" not in worked(model, "y_new | y", "Var(theta | y)")


def test_names_are_defined_before_their_chain():
    lines = worked("theta ~ N(m, w); y ~ N(theta, u)", "y")
    assert lines.index("1/v* =") < lines.index("(2v*)")


def test_a_density_is_f_where_p_is_the_unknown():
    model = sb.model("p ~ Beta(a, b); y ~ Binomial(n, p)")
    assert "f(p | y)" in model.derive().text()
    assert "p(p | y)" in model.derive().styled(density="p").text()


def test_a_long_table_is_stated_with_dots():
    table = ", ".join(f"{k}: 1/200" for k in range(1, 201))
    assert (
        len(worked(f"theta ~ Discrete({{{table}}}); y ~ Poisson(theta); y = 9", "theta | y")) < 3000
    )


def test_the_law_of_a_formula_defines_its_own_name():
    assert repr(sb.model("theta ~ N(0, 1)").ask("abs(theta)")).endswith("φ = |θ|")


def test_the_interval_of_an_angle_is_an_arc():
    lines = worked("theta ~ VonMises(3, 4)", "interval(theta)")
    assert "quantile" not in lines
    assert " or " in lines.rpartition("P(")[2]


def test_a_covariance_matrix_takes_no_root():
    model = sb.model("p(a, b, sigma^2) propto 1/sigma^2; y[i] ~ N(a + b*x[i], sigma^2)")
    assert "MvNormal((m₁, m₂), σ² [[" in model.derive("a | y").styled(normal="sd").text()


TWO_SAMPLES = (
    "p(a, s^2) propto 1/s^2; p(b, r^2) propto 1/r^2; x[i] ~ N(a, s^2); y[j] ~ N(b, r^2), j = 1..m; "
    "n = 32; m = 36; mean(x) = 1.013; var(x) = 0.24^2; mean(y) = 1.173; var(y) = 0.2^2"
)
EXPOSURES = "r ~ Gamma(mean=5, sd=1.5); y[i] ~ Poisson(h[i]*r); y = [12, 30]; h = [2, 6]"
TWO_RATES = "a ~ Gamma(2, 1); b ~ Gamma(2, 1); x ~ Poisson(a); y ~ Poisson(b); x = 7; y = 3"


@pytest.mark.parametrize(
    ("model", "questions", "count"),
    [
        (LINE, ("b | y", "y_new | y, x_new = 5"), 1),
        (LINE, ("b | y", "a | data"), 1),
        (EXPOSURES, ("r | y", "y_new | y, h_new = 8", "E(y_new | y, h_new = 2)"), 1),
        (TWO_RATES, ("a | x", "P(a > b | x, y)"), 2),
        (TWO_SAMPLES, ("a | x", "b - a | x, y"), 2),
    ],
)
def test_a_posterior_is_derived_once(model, questions, count):
    lines = worked(model, *questions)
    assert lines.count("[Bayes' theorem]") == count
    assert "says nothing more" not in lines


def test_a_new_covariate_goes_into_the_predictive():
    x = np.array([[1, 1], [1, 2], [1, 3]])
    covariance = np.linalg.inv(x.T @ x + np.eye(2) / 100)
    mean, variance = [1, 5] @ covariance @ x.T @ [2, 4, 7], 1 + [1, 5] @ covariance @ [1, 5]
    assert f"N({mean:.6g}, {variance:.6g})" in worked(LINE, "b | y", "y_new | y, x_new = 5")


@pytest.mark.parametrize(
    ("model", "ending"),
    [
        (
            "mu ~ 0.5*Discrete({0: 1}) + 0.5*N(0, tau^2)",
            "μ | y ~ w* Discrete({0: 1}) + (1 − w*) N(",
        ),
        ("mu ~ 0.5*N(a, u) + 0.5*N(b, v)", "w* = (0.5 · m₁)/(0.5 · m₁ + 0.5 · m₂)"),
        ("mu ~ " + " + ".join(f"0.2*N({k}, v)" for k in range(5)), "too long to show"),
    ],
)
def test_a_mixture_ends_on_a_result(model, ending):
    assert ending in worked(f"{model}; y[i] ~ N(mu, sigma^2)", "mu | y")


@pytest.mark.parametrize(
    ("model", "questions", "shown", "absent"),
    [
        (EXPOSURES, ("r | y",), "(20/9)^(100/9)/Γ(100/9)", "0.0015"),
        (
            "theta ~ 0.75*Gamma(3, 1) + 0.25*Gamma(7, 1); y ~ Poisson(theta); y = 2",
            ("theta | y",),
            "0.25 · 1/720",
            "0.00138",
        ),
        (
            "tau ~ Gamma(0.001, 0.001); y[i] ~ N(0, precision=tau); y = [1, 2]",
            ("1/sqrt(tau) | y",),
            "2.501^1.001",
            "2501",
        ),
        (TWO_SAMPLES, ("a | x, y",), "t(31, 1.013, 0.0424264)", "p(y | b"),
        ("D ~ Bernoulli(0.001); T ~ Bernoulli(0.9*D + 0.02); T = 1", (), "product", "exp("),
        ("theta ~ Pareto(1, 50); y ~ Uniform(0, theta); y = 212", (), "max(212, ỹ)³", "212^α"),
        (
            "a ~ Gamma(1, 1); k ~ Discrete({1: 1/2, 2: 1/2}); y[i] ~ Poisson(1 + a*I(i > k)); "
            "y = [4, 5, 1]",
            ("k | y",),
            "k | y ~ Discrete({1: 0.",
            "iid",
        ),
        (
            "p(mu, tau) propto 1, tau > 0; theta[j] ~ N(mu, tau^2); y[j] ~ N(theta[j], s[j]^2); "
            "y = [28, 8, -3, 7, -1, 1, 18, 12]; s = [15, 10, 16, 11, 9, 11, 10, 18]",
            ("E(theta[1] | y)",),
            "E(E(θ₁ | μ, τ, y) | y)",
            "predictive",
        ),
        (f"{COUNT}; phi = logit(theta)", ("y | phi = 0",), "φ = 0 means θ = 1/2", "∫"),
        ("theta ~ N(2, 9)", ("c*theta + d",), "dθ/dφ = 1/c", "collects"),
        ("a ~ N(0, 1); b ~ N(0, 1)", ("a/b",), "|b| p(a = bz) p(b) db", "slope"),
    ],
)
def test_no_machinery_shows(model, questions, shown, absent):
    lines = worked(model, *questions)
    assert shown in lines
    assert absent not in lines


@pytest.mark.parametrize(
    ("function", "solved"),
    [("a - b", lambda z, b: z + b), ("a/b", lambda z, b: z * b), ("a*b", lambda z, b: z / b)],
)
def test_a_convolution_is_the_slope_of_the_distribution_function(function, solved):
    def below(z):
        return stats.gamma(3).expect(lambda b: stats.norm.cdf(solved(z, b), 1))

    steps = sb.model("a ~ N(1, 1); b ~ Gamma(3, 1)").derive(function).steps
    (integral,) = (step.formula for step in steps if step.reason == ("the two densities",))
    body = sympy.lambdify(["z", "b"], Meaning()(integral.body).doit())
    area = integrate.quad(lambda b: body(0.7, b), 0, np.inf)[0]
    assert area == pytest.approx((below(0.701) - below(0.699)) / 0.002, rel=1e-4)
