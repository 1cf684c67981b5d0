"""Each feature through Python, the command line and the page, at its usual size and ten times it.

    python benchmarks/features.py [FEATURE ...] [SUBJECT ...]

With features or subjects named, every pairing of them is timed. Each output must show a number that
NumPy and SciPy work out here. Python's time is that of a new process without its imports; the
command's includes its start; the page's is that of a running server and its workers.
"""

import gc
import json
import multiprocessing
import re
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from urllib.request import ProxyHandler, build_opener

import numpy as np
import psutil
from scipy import special, stats

import symbayes as sb

SYMBAYES = (sys.executable, "-m", "symbayes")
IMPORTS = ("explain.report", "export.figures", "export.publisher", "classroom", "datafiles")
MEAN = "E(theta | y)"
EXERCISE = r"""
\section*{Exercise NUMBER}
Let $y_1, \dots, y_n \mid \theta \sim \text{Geometric}(\theta)$, $\theta \sim \text{Beta}(A, 3)$.
\begin{align*}
p(\theta \mid y) &\propto \prod_{i=1}^n \theta (1-\theta)^{y_i} \cdot \theta^{A-1} (1-\theta)^2 \\
&= \theta^{n + A - 1} (1-\theta)^{\sum_i y_i + 2}
\end{align*}
So $\theta \mid y \sim \text{Beta}(n + A, \sum_i y_i + 3)$, and
$E(\theta \mid y) = \frac{n + A}{n + A + \sum_i y_i + 4}$.
"""


class Job(NamedTuple):
    """A model or a document, what is asked of it, and what the output must show."""

    text: str
    questions: list[str]
    expected: float | str
    files: dict[str, str] = {}  # noqa: RUF012


def rng() -> np.random.Generator:
    return np.random.default_rng(7)


def mean_on(grid: np.ndarray, log_weights: np.ndarray) -> float:
    return float((grid * special.softmax(log_weights)).sum())


def waiting_times(n: int) -> Job:
    y = rng().rayleigh(0.5, n).round(3) + 0.125
    density = "p(y[i] | theta) = 2 theta y[i] exp(-theta y[i]^2), y[i] > 0"
    text = f"theta ~ Gamma(3, 2); {density}; y = {y.round(3).tolist()}"
    return Job(text, [MEAN], (3 + n) / (2 + y @ y))


def robust_location(n: int) -> Job:
    y, grid = (rng().standard_t(4, n) + 1.5).round(2), np.linspace(0, 3, 2001)
    logs = stats.t.logpdf(y[:, None] - grid, 4).sum(0) - grid**2 / 50
    text = f"theta ~ N(0, 25); y[i] ~ StudentT(4, theta, 1); y = {y.tolist()}"
    return Job(text, [MEAN], mean_on(grid, logs))


def logistic_slope(n: int) -> Job:
    x, grid = np.linspace(-2, 2, n).round(3), np.linspace(-3, 7, 2001)
    y = (rng().random(n) < special.expit(x)).astype(int)
    logs = special.log_expit(np.outer((2 * y - 1) * x, grid)).sum(0) - grid**2 / 8
    text = f"theta ~ N(0, 4); y[i] ~ Bernoulli(expit(theta*x[i])); x = {x.tolist()}"
    return Job(f"{text}; y = {y.tolist()}", [MEAN], mean_on(grid, logs))


def truncated_counts(n: int) -> Job:
    y = n * 2 // 7
    mean = stats.beta(2.5 + y, 4 + n - y).expect(lb=0.28, ub=0.45, conditional=True)
    return Job(
        f"theta ~ Beta(2.5, 4), theta > 0.28; y ~ Binomial({n}, theta); y = {y}", [MEAN], mean
    )


def predicted_counts(n: int) -> Job:
    y = n * 2 // 7
    text = f"theta ~ Beta(0.5, 0.5); y ~ Binomial({n}, theta); y = {y}"
    tail = stats.betabinom.sf(y + 9, n, y + 0.5, n - y + 0.5)
    return Job(text, [f"P(y_new > {y + 9} | y)"], tail)


def mixture(k: int) -> Job:
    a = np.arange(1, k + 1)
    prior = " + ".join(f"(1/{k})*Gamma({shape}, 2)" for shape in a)
    logs = special.gammaln(a + 11) - special.gammaln(a) + a * np.log(2 / 6)
    text = f"theta ~ {prior}; y[i] ~ Poisson(theta); y = [3, 1, 5, 2]"
    return Job(text, [MEAN], mean_on((a + 11) / 6, logs))


def table(k: int) -> Job:
    points, weights = np.arange(1, k + 1) / (k + 1), np.arange(1, k + 1)
    entries = ", ".join(f"{j}/{k + 1}: {j}/{weights.sum()}" for j in weights)
    logs = np.log(weights) + stats.nbinom.logpmf(9, 4, points)
    text = f"theta ~ Discrete({{{entries}}}); y ~ NegativeBinomial(4, theta); y = 9"
    return Job(text, [MEAN], mean_on(points, logs))


def mean_and_variance(n: int) -> Job:
    y = rng().normal(3, 2, n).round(2)
    text = "sigma^2 ~ InverseGamma(3, 5); theta ~ N(1, sigma^2/2); y[i] ~ N(theta, sigma^2)"
    return Job(f"{text}; y = {y.tolist()}", [MEAN], (2 + y.sum()) / (2 + n))


def shape_and_rate(n: int) -> Job:
    y, a = (rng().gamma(3, 0.5, n) + 0.01).round(2), np.linspace(0.01, 15, 4001)
    logs = (a - 1) * np.log(y).sum() - n * special.gammaln(a) - a / 2
    logs += special.gammaln(n * a + 2) - (n * a + 2) * np.log(1 + y.sum())
    text = "theta ~ Exponential(0.5); b ~ Gamma(2, 1); y[i] ~ Gamma(theta, b)"
    return Job(f"{text}; y = {y.tolist()}", [MEAN], mean_on(a, logs))


def groups(k: int) -> Job:
    lines = (f"r_{j} ~ Gamma(2, 3); y_{j} ~ Poisson(4*r_{j}); y_{j} = {j}" for j in range(1, k + 1))
    return Job("\n".join(lines), [f"E(r_{k} | data)"], (2 + k) / 7)


def categories(k: int) -> Job:
    y = rng().integers(5, 60, k)
    text = f"theta ~ Dirichlet({[2] * k}); y ~ Multinomial(n, theta); y = {y.tolist()}"
    return Job(text, ["E(theta[2] | y)"], (y[1] + 2) / (y + 2).sum())


def regression(n: int, k: int) -> Job:
    X = rng().normal(size=(n, k)).round(2)
    y = (X.sum(1) + np.sin(np.arange(n))).round(2)
    text = "sigma^2 ~ InverseGamma(2, 1); beta ~ MvNormal(0, 4*sigma^2*I)"
    text += f"; y ~ MvNormal(X*beta, sigma^2*I); X = {X.tolist()}; y = {y.tolist()}"
    return Job(text, ["E(beta[2] | y)"], np.linalg.solve(X.T @ X + np.eye(k) / 4, X.T @ y)[1])


def covariance(d: int) -> Job:
    y = rng().normal(size=(40, d)).round(2)
    text = f"Sigma ~ InverseWishart({d + 2}, I_{d}); y[i] ~ MvNormal(0, Sigma); y = {y.tolist()}"
    return Job(text, ["E(Sigma[1, 1] | y)"], (1 + y[:, 0] @ y[:, 0]) / 41)


def questions(k: int) -> Job:
    asked = [f"P(theta < {1 + j / k:.3f} | y)" for j in range(k)]
    text = "theta ~ InverseGamma(4, 3); y[i] ~ Exponential(1/theta); y = [0.5, 2.25, 1.5]"
    return Job(text, asked, stats.invgamma.cdf(1, 7, scale=7.25))


def stages(k: int) -> Job:
    batches = [f"t = {1 + j % 3}; y = {j % 5}" for j in range(k)]
    rate = (2 + sum(j % 5 for j in range(k))) / (4 + sum(1 + j % 3 for j in range(k)))
    page = f"#> updates = {json.dumps(batches)}\n#> ask = ['E(theta)']\n"
    return Job(page + "theta ~ Gamma(2, 4); y ~ Poisson(t*theta)", batches, rate)


def data_rows(n: int) -> Job:
    x, y = rng().integers(10, 99, n) / 10, rng().normal(5, 2, n).round(2)
    lines = (f"p{j % 97};{a};{b}".replace(".", ",") for j, a, b in zip(range(n), x, y, strict=True))
    files = {"data.csv": "\n".join(["patient;x;y", *lines])}
    text = "theta ~ N(0, 100); y[i] ~ N(theta*x[i], 4)"
    return Job(text, [MEAN], x @ y / (x @ x + 0.04), files)


def exercise(number: int) -> str:
    """It has one slip, in its last step."""
    return EXERCISE.replace("NUMBER", str(number)).replace("A", str(number + 2))


def exercises(k: int) -> Job:
    return Job("".join(map(exercise, range(k))), [], f"{3 * k} right, {k} wrong")


def submissions(k: int) -> Job:
    return Job("", [], f"{k} wrong", {f"class/{j}.tex": exercise(j) for j in range(k)})


SUBJECTS: dict[str, tuple[Callable[[int], Job], int, str]] = {
    "sample": (waiting_times, 100, "observations, typed density"),
    "robust": (robust_location, 50, "observations, no closed form"),
    "logistic": (logistic_slope, 50, "covariates, no closed form"),
    "truncated": (truncated_counts, 1000, "trials, truncated prior"),
    "predicted": (predicted_counts, 500, "trials, predictive tail"),
    "mixture": (mixture, 5, "mixture components"),
    "table": (table, 20, "points in a table"),
    "normal": (mean_and_variance, 100, "observations, two unknowns"),
    "gamma": (shape_and_rate, 30, "observations, two unknowns, no closed form"),
    "groups": (groups, 3, "groups"),
    "categories": (categories, 5, "categories"),
    "rows": (partial(regression, k=3), 100, "rows of a regression"),
    "coefficients": (partial(regression, 60), 3, "coefficients"),
    "covariance": (covariance, 2, "rows of a covariance"),
    "questions": (questions, 5, "questions"),
    "stages": (stages, 5, "stages"),
    "file": (data_rows, 10**5, "rows in a file"),
    "exercises": (exercises, 4, "exercises"),
    "submissions": (submissions, 10, "submissions"),
}
"""How to make a job of any size, the usual size, and what it counts."""


class Feature(NamedTuple):
    """The subjects that it is timed on, and how each interface offers it."""

    subjects: str
    python: Callable[[Job], object] | None
    command: str | None
    route: str | None = None


def loaded(job: Job) -> sb.Model:
    return sb.with_data(job.text, "data.csv") if job.files else sb.model(job.text)


def plotted(job: Job) -> str:
    np.ravel(loaded(job).plot(*job.questions))[0].figure.savefig("out.svg")
    return ""


def updated(job: Job) -> object:
    model = sb.model(job.text)
    for batch in job.questions:
        model = model.update(dict(value.split(" = ") for value in batch.split("; ")))
    return model.derive().slides(), float(model.prior.mean)


FEATURES = {
    "ask": Feature(
        "sample logistic predicted mixture table gamma groups coefficients file",
        lambda job: list(map(float, map(loaded(job).ask, job.questions))),
        "ask model.bayes QUESTIONS",
    ),
    "derive": Feature(
        "robust truncated mixture table normal categories covariance questions",
        lambda job: loaded(job).derive(*job.questions).html(),
        "derive model.bayes QUESTIONS -o out.html",
        "derive",
    ),
    "slides": Feature(
        "sample rows",
        lambda job: loaded(job).slides(*job.questions),
        "slides model.bayes QUESTIONS",
        "slides",
    ),
    "plot": Feature("robust mixture", plotted, "plot model.bayes QUESTIONS -o out.svg", "plot"),
    "export": Feature("mixture rows", None, "export model.bayes QUESTIONS --digits 9"),
    "update": Feature("stages", updated, "slides model.bayes"),
    "sliders": Feature("robust mixture groups", None, None, "sliders"),
    "check": Feature("exercises", lambda job: sb.check(job.text).text(), "check work.tex", "check"),
    "class": Feature(
        "submissions", lambda _: sb.check_class("class", None, "one"), "check class -o two"
    ),
}


def verify(job: Job, output: str) -> None:
    """The expected text is there, or the expected number: to 4 digits or more, in a figure 3."""
    for path in Path().glob("out.*"):
        output += path.read_text(encoding="utf-8")
        path.unlink()
    if isinstance(job.expected, str):
        assert job.expected in output, f"no {job.expected} in {output[-300:]}"
        return
    rounded = {f"{job.expected:#.{digits}g}" for digits in range(3 if "<svg" in output else 4, 8)}
    words = re.sub(r'\S+="[^"]*"|coordinates \{[^}]*', "", output)
    shown = (x if len(x) < 9 else f"{float(x):#.7g}" for x in re.findall(r"\d+\.\d+", words))
    assert not rounded.isdisjoint(shown), f"no {job.expected:.9g} in {words[-300:]}"


def cpu(*whose: int) -> float:
    return sum(sum(resource.getrusage(who)[:2]) for who in whose)


def in_python(work: Callable[[Job], object], job: Job) -> tuple[float, float]:
    """The seconds, and the megabytes that the process grows by at its peak."""

    def measure() -> None:
        everyone = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
        start, size = cpu(*everyone), psutil.Process().memory_info().rss
        output = str(work(job))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
        sender.send((cpu(*everyone) - start, (peak - size) / 2**20, output))

    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=measure)
    process.start()
    sender.close()
    seconds, megabytes, output = receiver.recv()
    process.join()
    verify(job, output)
    return seconds, megabytes


def as_command(line: str, job: Job) -> float:
    words = [x for word in line.split() for x in (job.questions if word == "QUESTIONS" else [word])]
    words += ["--data", "data.csv"] * ("data.csv" in job.files)
    start = cpu(resource.RUSAGE_CHILDREN)
    done = subprocess.run([*SYMBAYES, *words], capture_output=True, encoding="utf-8")
    verify(job, done.stdout + done.stderr)
    return cpu(resource.RUSAGE_CHILDREN) - start


@contextmanager
def page() -> Iterator[Callable[[str, Job], float]]:
    def spent() -> float:
        family = psutil.Process(server.pid).children()
        return sum(sum(each.cpu_times()[:4]) for each in (psutil.Process(server.pid), *family))

    def on_page(route: str, job: Job) -> float:
        fields = {"model": job.text, "questions": "\n".join(job.questions)}
        body = json.dumps({"work": job.text} if route == "check" else fields).encode()
        start = spent()
        answer = json.load(build_opener(ProxyHandler({})).open(f"{address}api/{route}", body))
        seconds = spent() - start
        if route in ("sliders", "plot"):  # they show no number
            assert answer.get("sliders") or answer.get("figures"), answer
        else:
            verify(job, str(answer).replace("\\n", "\n"))
        return max(seconds, 0.01)  # the step of the clock

    command = [*SYMBAYES, "serve", "--port=0", "--no-browser", "--time-limit=120"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http\S+", server.stdout.readline())[0]
            on_page("plot", waiting_times(3))
            while (before := spent(), time.sleep(0.5)) and spent() > before:
                pass  # the workers are starting
            yield on_page
        finally:
            server.terminate()


def measured(feature: Feature, job: Job, on_page: Any) -> dict[str, float]:
    with TemporaryDirectory() as folder, chdir(folder):
        Path("class").mkdir()
        for name, text in {"model.bayes": job.text, "work.tex": job.text, **job.files}.items():
            Path(name).write_text(text, encoding="utf-8")
        found = {}
        if feature.python:
            found["Python"], found["memory"] = in_python(feature.python, job)
        if feature.command:
            found["command"] = as_command(feature.command, job)
        if feature.route and not job.files:
            found["page"] = on_page(feature.route, job)
        return found


def lines(*named: str) -> Iterator[str]:
    """A Markdown table. Growth is the largest ratio of a row's times, and 10 is linear."""
    for name in IMPORTS:
        import_module(f"symbayes.{name}")
    gc.freeze()  # or the first full collection would be timed, which takes 0.1 s
    yield "| Feature | Usual size | Python, s | Command, s | Page, s | Growth | Memory, MB |"
    yield "|---|---|--:|--:|--:|--:|--:|"
    with page() as on_page:
        for name in [x for x in named if x in FEATURES] or FEATURES:
            for subject in [x for x in named if x in SUBJECTS] or FEATURES[name].subjects.split():
                make, size, unit = SUBJECTS[subject]
                usual, large = (measured(FEATURES[name], make(size * k), on_page) for k in (1, 10))
                cell = {way: f"{usual[way]:.2f} → {large[way]:.2f}" for way in usual}
                times = [cell.get(way, "") for way in ("Python", "command", "page")]
                growth = max(large[way] / usual[way] for way in usual if way != "memory")
                memory = re.sub(r"\.\d+", "", cell.get("memory", ""))
                cells = (name, f"{size:,} {unit}", *times, f"{growth:.1f}", memory)
                yield f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    for line in lines(*sys.argv[1:]):
        print(line, flush=True)
