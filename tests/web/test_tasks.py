import pytest

import symbayes as sb
from symbayes.web import tasks

SYMBOLIC = [
    "theta ~ Beta(a, b); y ~ Binomial(n, theta)",
    "theta ~ Beta(a, b); y[i] ~ Bernoulli(theta)",
    "lambda ~ Gamma(a, b); y[i] ~ Poisson(x[i]*lambda)",
    "mu ~ N(m, tau^2); y[i] ~ N(mu, sigma^2)",
    "theta ~ Pareto(a, m); y[i] ~ Uniform(0, theta)",
]


def ranges(text):
    return {s["name"]: (s["min"], s["max"], s["step"]) for s in tasks.sliders(text)["sliders"]}


def test_sliders_stay_where_the_model_is_valid():
    assert ranges("theta ~ Beta(a, 2); y ~ Binomial(n, theta); a = 0.5; n = 10; y = 4") == {
        "θ: b": ("0.1", "15.0", "0.1"),
        "a": ("0.01", "1.50", "0.01"),
        "n": ("4", "30", "1"),
        "y": ("0", "10", "1"),
    }


def test_each_slider_has_a_name_of_its_own_beside_long_data():
    prior = "theta ~ 0.5*Gamma(1, 2) + 0.5*Gamma(3, 4)"
    found = ranges(f"{prior}; y[i] ~ Poisson(theta); y = {[3, 1] * 2000}")
    assert list(found) == ["θ: shape 1", "θ: rate 1", "θ: shape 2", "θ: rate 2"]


@pytest.mark.parametrize("text", SYMBOLIC)
def test_a_symbolic_model_gets_numbers_to_plot_and_to_slide(text):
    text += "\n" + tasks.plot(text, "")["values"]
    assert "<svg" in tasks.plot(text, "")["figures"][0]["svg"]
    found = tasks.sliders(text)
    values = [slider["value"] for slider in found["sliders"]]

    def joined(values):
        return "".join(map("".join, zip(found["pieces"], [*values, ""], strict=True)))

    assert joined(values) == text
    assert {slider["group"] for slider in found["sliders"]} == {"prior", "data"}
    for at, slider in enumerate(found["sliders"]):
        for end in ("min", "max"):
            assert sb.model(joined([*values[:at], slider[end], *values[at + 1 :]])).posterior.name


@pytest.mark.parametrize("last", ["Var(thta | y)", "Var(theta | y) thta )"])
def test_an_error_in_a_question_has_its_place_in_the_box(last):
    questions = f"E(theta | y)\n\n{last}"
    with pytest.raises(sb.ModelError) as caught:
        tasks.derive(SYMBOLIC[0], questions)
    error = tasks.problem(caught.value)["error"]
    assert (error["field"], error["line"]) == ("questions", 3)
    assert questions[error["start"] : error["end"]] in ("thta", ")")
