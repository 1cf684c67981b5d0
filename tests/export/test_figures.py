"""What is drawn, against SciPy."""

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

import symbayes as sb
from symbayes.export import figures
from symbayes.export.plotting import charts, standard_charts
from symbayes.export.terminal import words

COIN = sb.model("theta ~ Beta(9, 3); y ~ Binomial(n, theta); n = 20; y = 8")
POSTERIOR = stats.beta(17, 15)


def drawn(model, *questions, **options):
    (chart,) = charts(model, *questions, **options)
    return {words(series.label): series for series in chart.series}


def follows(series, law):
    """Also between its points, and wherever the law has mass."""
    x = law.ppf(np.linspace(0.01, 0.99, 197))
    x = x[(x > series.x[0]) & (x < series.x[-1])]
    return np.interp(x, series.x, series.y) == pytest.approx(law.pdf(x), abs=0.01 * max(series.y))


@pytest.mark.parametrize(
    ("model", "prior", "likelihood", "posterior"),
    [
        (COIN, stats.beta(9, 3), stats.beta(9, 13), POSTERIOR),
        (
            sb.model("theta ~ N(0, 4); y[i] ~ N(theta, 4); n = 3; mean(y) = 2"),
            stats.norm(0, 2), stats.norm(2, (4 / 3) ** 0.5), stats.norm(1.5, 1),
        ),
        (
            sb.model("sigma^2 ~ InverseGamma(3, 2); y[i] ~ N(0, sigma^2); n = 8; sum(y^2) = 10"),
            stats.invgamma(3, scale=2), stats.invgamma(3, scale=5), stats.invgamma(7, scale=7),
        ),
        (
            sb.model("theta ~ Beta(1, 1); y ~ Binomial(493472, theta); y = 241945"),
            stats.beta(1, 1), stats.beta(241946, 251528), stats.beta(241946, 251528),
        ),
    ],
)  # fmt: skip
def test_prior_likelihood_and_posterior(model, prior, likelihood, posterior):
    curves = drawn(model)
    assert follows(curves["prior"], prior)
    assert follows(curves["likelihood, scaled"], likelihood)
    assert follows(curves["posterior"], posterior)
    assert np.trapezoid(curves["posterior"].y, curves["posterior"].x) == pytest.approx(1, abs=0.02)


def test_a_narrow_component_of_a_mixture_is_not_missed():
    (curve,) = drawn(sb.model("theta ~ 0.95*N(0, 1) + 0.05*N(1.3, 0.0001)")).values()
    assert max(curve.y) == pytest.approx(0.95 * stats.norm.pdf(1.3) + 5 * stats.norm.pdf(0), 0.02)


def test_a_table_stands_as_bars():
    bars = drawn(sb.model("theta ~ Discrete({0: 1/4, 1: 3/4}); y[i] ~ Bernoulli(theta/2); y = [0]"))
    assert bars["prior"].y == pytest.approx((0.25, 0.75))
    assert bars["likelihood, scaled"].y == pytest.approx((2 / 3, 1 / 3))
    assert bars["posterior"].y == pytest.approx((0.4, 0.6))


def test_an_improper_prior_says_so():
    curves = drawn(sb.model("p(theta) propto 1/theta, theta > 0; y ~ Poisson(theta); y = 4"))
    prior = curves["prior (improper)"]
    assert prior.x[-1] * prior.y[-1] == pytest.approx(prior.x[-5] * prior.y[-5])
    assert follows(curves["posterior"], stats.gamma(4))


def test_a_vector_is_drawn_entry_by_entry():
    model = sb.model("theta ~ Dirichlet([1, 1, 1]); y ~ Multinomial(10, theta); y = [5, 3, 2]")
    laws = [stats.beta(6, 7), stats.beta(4, 9), stats.beta(3, 10)]
    assert all(follows(c.series[0], law) for c, law in zip(charts(model), laws, strict=True))


def test_several_priors():
    curves = drawn(COIN, priors=["Beta(1, 1)", "theta ~ Beta(50, 50)"])
    assert all(map(follows, curves.values(), [stats.beta(9, 13), stats.beta(58, 62)]))


def test_the_posterior_as_the_sample_grows():
    curves = drawn(COIN, sizes=[0, 5, 200])
    laws = {"n = 0": stats.beta(9, 3), "n = 5": stats.beta(11, 6), "n = 200": stats.beta(89, 123)}
    assert all(follows(curves[label], law) for label, law in laws.items())


def test_the_sd_of_a_prior_in_conflict_rises_before_it_falls():
    model = sb.model("theta ~ Beta(2, 18); y ~ Binomial(n, theta); n = 4; y = 3")
    (trend,) = drawn(model, "sd(theta | y)", sizes=[1, 2, 3, 10, 50, 100, 350]).values()
    assert trend.y == pytest.approx([0.072, 0.076, 0.079, 0.084, 0.059, 0.044, 0.023], abs=5e-4)


@pytest.mark.parametrize(
    ("event", "chance"),
    [
        ("theta < 0.4", POSTERIOR.cdf(0.4)),
        ("0.5 < theta < 0.6", POSTERIOR.cdf(0.6) - POSTERIOR.cdf(0.5)),
        ("theta/(1 - theta) > 1", POSTERIOR.sf(0.5)),
    ],
)
def test_a_shaded_area_is_the_probability(event, chance):
    _, area = drawn(COIN, f"P({event} | y)").values()
    assert np.trapezoid(area.y, area.x) == pytest.approx(chance, abs=0.004)


def test_regions_lie_side_by_side():
    marks = drawn(COIN, "interval(theta | y, 0.9)", "hpd(theta | y, 0.5)", "median(theta | y)")
    assert marks["90% central interval"].x == pytest.approx(POSTERIOR.interval(0.9))
    low, high = marks["50% HPD region"].x
    assert POSTERIOR.pdf(low) == pytest.approx(POSTERIOR.pdf(high))
    assert marks["median 0.532"].x[0] == pytest.approx(POSTERIOR.median())
    pieces = drawn(sb.model("theta ~ 0.6*N(-3, 1) + 0.4*N(3, 1)"), "hpd(theta, 0.95)")
    assert pieces["95% HPD region"].x == pytest.approx([-5.0528, -0.9461, 1.1544, 4.8448], abs=1e-4)


def test_a_predictive_stands_as_bars():
    whole, tail = drawn(COIN, "P(y_new >= 15 | y)").values()
    law = stats.betabinom(20, 17, 15)
    assert whole.y == pytest.approx(law.pmf(np.round(whole.x)))
    assert sum(tail.y) == pytest.approx(law.sf(14), abs=1e-3)


def test_draws_are_seeded_and_come_with_their_standard_error():
    first, again, other = (drawn(COIN, draws=4000, seed=seed) for seed in (1, 1, 2))
    assert first == again != other
    label, histogram = list(first.items())[1]
    assert float(label.split()[-1]) == pytest.approx(POSTERIOR.std() / 4000**0.5, rel=0.1)
    assert np.diff(histogram.x) @ histogram.y[:-1] == pytest.approx(1, abs=0.01)


def test_plot_draws_on_the_axes_that_it_is_given_and_changes_no_setting():
    before, ax = dict.copy(matplotlib.rcParams), Figure().add_subplot()
    assert COIN.posterior.plot(ax=ax, color="red", label="mine") is ax
    assert COIN.plot(ax=ax) is ax
    assert [line.get_label() for line in ax.lines][:2] == ["mine", "posterior"]
    assert ax.lines[0].get_color() == "red"
    assert COIN.plot()._repr_png_().startswith(b"\x89PNG")
    assert dict.copy(matplotlib.rcParams) == before


@pytest.mark.parametrize(
    ("kind", "start"), [("pdf", b"%PDF"), ("svg", b"<?xml"), ("png", b"\x89P")]
)
def test_an_image_is_the_same_on_every_run(kind, start):
    first, again = (figures.image(charts(COIN), kind) for _ in range(2))
    assert first == again
    assert first.startswith(start)


@pytest.mark.parametrize(
    ("model", "questions", "options", "message"),
    [
        (sb.model("theta ~ Beta(a, 1); y ~ Binomial(5, theta)"), (), {}, "give a value to a, y"),
        (COIN, ("Var(theta | y)",), {}, "cannot draw"),
        (COIN, ("y_new | y",), {"sizes": [1, 2]}, "Against the sample size"),
        (COIN, (), {"sizes": [-1, 2]}, "Sample sizes"),
        (COIN, (), {"sizes": [1], "priors": ["Beta(1, 1)"]}, "not both"),
        (COIN, (), {"draws": 10**9}, "up to"),
        (COIN, (), {"colour": "red"}, "not colour"),
        (COIN, ("theta | y", "y_new | y"), {"ax": Figure().add_subplot()}, "need 2 axes"),
    ],
)
def test_what_cannot_be_drawn_is_refused(model, questions, options, message):
    with pytest.raises(sb.ModelError, match=message):
        model.plot(*questions, **options)


def test_one_unknown_above_another_is_shaded_on_their_difference():
    ax = sb.model("a ~ N(1, 4); b ~ N(3, 5)").plot("P(a > b)")
    assert ax.get_xlabel() == "a − b"
    assert min(x for x, y in ax.collections[0].get_paths()[0].vertices if y > 0) >= 0


def test_a_hierarchy_is_drawn_by_what_its_groups_share_or_else_by_its_groups():
    data = "y[j] ~ Poisson(r[j]); y = [1, 4]"
    assert sb.model(f"b ~ Gamma(1, 1); r[j] ~ Gamma(2, b); {data}").plot().get_xlabel() == "b"
    axes = sb.model(f"r[j] ~ Gamma(2, 1); {data}").plot()
    assert [ax.get_xlabel() for ax in axes] == ["r₁", "r₂"]


def test_a_density_at_a_point_is_a_rule():
    model = sb.model("theta ~ Beta(9, 6); phi = logit(theta)")
    (chart,) = charts(model, "p(phi = 0)")
    assert [mark.x for mark in chart.series if mark.kind == "rule"] == [(0, 0)]


@pytest.mark.parametrize(
    ("model", "question", "drawn"),
    [
        ("a ~ N(0, 1); b ~ N(0, 1)", "a/b", ["a/b"]),
        ("a ~ N(0, 1); b ~ N(0, 1); y ~ N(a + b, 1); y = 2", "E(b | y)", ["b"]),
        (
            "m ~ N(0, 1); a[j] ~ N(m, 1); y[j] ~ N(a[j], 1); y = [1, 2, 4]",
            "E(a[2] | y)",
            ["a[2]"],
        ),
    ],
)
def test_a_deck_draws_what_it_is_asked_about(model, question, drawn):
    model = sb.model(model)
    found = standard_charts(model, [model.read(question)])
    assert [chart.x_label for chart in found] == [(model.read(x).unplaced(),) for x in drawn]
