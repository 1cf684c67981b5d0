import numpy as np
import pytest
from scipy import stats

import symbayes as sb
from symbayes.errors import ModelError
from symbayes.export.plotting import charts

COUNTS = "theta ~ Dirichlet([2, 2, 3]); y ~ Multinomial(10, theta); y = [5, 3, 2]"


def assert_drawn(model, *panels):
    for chart, laws in zip(charts(sb.model(model)), panels, strict=True):
        for series, law in zip(chart.series, laws, strict=True):
            np.testing.assert_allclose(series.y, law.pdf(series.x), atol=1e-9)


def test_each_entry_has_its_posterior_and_its_prior():
    sizes = [(7, 2), (5, 2), (5, 3)]
    assert_drawn(COUNTS, *([stats.beta(a, 17 - a), stats.beta(b, 7 - b)] for a, b in sizes))


def test_a_matrix_is_drawn_by_its_diagonal():
    model = "Sigma ~ IW(5, [[2, 0], [0, 4]]); y[i] ~ MvNormal(0, Sigma); y = [[1, 2], [3, 0]]"
    laws = ([stats.invgamma(3, scale=a), stats.invgamma(2, scale=b)] for a, b in [(6, 1), (4, 2)])
    assert_drawn(model, *laws)


def test_an_improper_prior_is_left_out_and_a_mean_need_not_exist():
    model = (
        "p(beta, sigma^2) propto 1/sigma^2; y ~ N(X*beta, sigma^2*I); X = columns(1, [-1, 0, 1])"
    )
    first, second = stats.t(1, 1, 2**0.5), stats.t(1, 0, 3**0.5)
    assert_drawn(f"{model}; y = [0, 3, 0]", [first], [second], [stats.invgamma(0.5, scale=3)])


def test_several_priors():
    first, _, _ = charts(sb.model(COUNTS), priors=["Dirichlet([1, 1, 1])", "Dirichlet([9, 1, 1])"])
    for series, law in zip(first.series, [stats.beta(6, 7), stats.beta(14, 7)], strict=True):
        np.testing.assert_allclose(series.y, law.pdf(series.x), atol=1e-9)


def test_too_many_entries():
    with pytest.raises(ModelError, match="13 rows"):
        sb.model(f"theta ~ Dirichlet(1); y ~ Multinomial(n, theta); y = {[1] * 13}").plot()


def test_a_deck_with_data_shows_them(typeset):
    source = sb.model(COUNTS).derive().slides(handout=True)
    assert source.count(r"\begin{axis}") == 3
    typeset(source)


def test_an_entry_of_a_vector_is_drawn_against_the_sample_size():
    model = sb.model("theta ~ Dirichlet([1, 1, 1]); y ~ Multinomial(10, theta); y = [5, 3, 2]")
    (line,) = model.plot("E(theta[1] | y)", sizes=[0, 10, 100]).lines
    assert list(line.get_ydata()) == pytest.approx([1 / 3, 6 / 13, 51 / 103])
    assert len(model.plot(sizes=[10, 100])) == 3
