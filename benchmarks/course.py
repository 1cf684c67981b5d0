"""A data file of a million rows, and a class of a thousand submissions.

Run it with `python benchmarks/course.py`.
"""

import json
import random
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from math import isclose
from pathlib import Path
from tempfile import TemporaryDirectory

Row = tuple[str, float, str, float, float]
"""A name, our seconds, the peer, its seconds, and the ratio that is aimed at."""

ROWS, SUBMISSIONS = 10**6, 1000
SYMBAYES = (sys.executable, "-m", "symbayes")
READ = "import csv, sys; list(csv.reader(open(sys.argv[1], newline='')))"
COIN = "theta ~ Beta(a, b); y ~ Binomial(n, theta)"
HOMEWORK = r"""\documentclass{article}
\usepackage{amsmath}
\begin{document}
Let $\theta \sim \mathrm{Beta}(a, b)$ and $y \mid \theta \sim \mathrm{Bin}(n, \theta)$. Then
\begin{align*}
p(\theta \mid y) &\propto p(y \mid \theta)\, p(\theta) \\
  &= \binom{n}{y} \theta^y (1-\theta)^{n-y} \frac{\theta^{a-1}(1-\theta)^{b-1}}{B(a,b)} \\
  &\propto \theta^{POWER} (1-\theta)^{b+n-y-1},
\end{align*}
so $\theta \mid y \sim \mathrm{Beta}(a+y, b+n-y)$. The mean is a compromise,
\[ E(\theta \mid y) = \frac{a+y}{TOTAL}
   = \frac{a+b}{a+b+n}\cdot\frac{a}{a+b} + \frac{n}{a+b+n}\cdot\frac{y}{n}, \]
and the variance is
\[ \mathrm{Var}(\theta \mid y) = \frac{(a+y)(b+n-y)}{(a+b+n)^2(a+b+n+1)}. \]
The evidence is
\begin{align*}
p(y) &= \int_0^1 p(y \mid \theta)\, p(\theta)\, d\theta \\
  &= \binom{n}{y} \frac{B(a+y, b+n-y)}{B(a,b)}.
\end{align*}
For my data the mean is $\frac{1+HEADS}{2+TOSSES} \approx MEAN$.
\end{document}
"""


def timed(*command: object) -> tuple[float, float, str]:
    """The CPU time of a command with its workers, the time on the clock, and what it prints."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, encoding="utf-8")
    assert done.returncode in (0, 1), command
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return sum(after[:2]) - sum(before[:2]), time.perf_counter() - start, done.stdout


def least(*command: object) -> float:
    return min(timed(*command)[0] for _ in range(3))


def posterior(likelihood: str, lines: list[str]) -> tuple[float, float]:
    """The shape and the rate that follow a Gamma(2, 1) prior."""
    last = sum(float(line.rpartition(",")[2]) for line in lines)
    if "x[i]" in likelihood:
        return 2 + sum(int(line.split(",")[1]) for line in lines), 1 + last
    return (2 + last, 1 + ROWS) if "Poisson" in likelihood else (2 + ROWS, 1 + last)


def data_rows(folder: Path) -> Iterator[Row]:
    draw, prior = random.Random(1), "theta ~ Gamma(2, 1); "
    cold = least(*SYMBAYES, "ask", prior + "y[i] ~ Poisson(theta); y = [1]", "theta | y")
    files = {
        "counts": ("y", lambda: draw.randrange(9), "y[i] ~ Poisson(theta)"),
        "labels, counts and exposures": (
            "site,y,x",
            lambda: f"s{draw.randrange(500)},{draw.randrange(9)},{draw.uniform(0.5, 3):.3f}",
            "y[i] ~ Poisson(x[i]*theta)",
        ),
        "times of 17 digits": ("y", lambda: draw.expovariate(1), "y[i] ~ Exponential(theta)"),
    }
    for name, (header, line, likelihood) in files.items():
        path = folder / "data.csv"
        lines = [str(line()) for _ in range(ROWS)]
        path.write_text("\n".join([header, *lines]))
        command = (*SYMBAYES, "ask", prior + likelihood, "theta | y", "--data", path, "--json")
        ours, _, output = min(timed(*command) for _ in range(3))
        found = (parameter["value"] for parameter in json.loads(output)[0]["params"])
        assert all(map(isclose, found, posterior(likelihood, lines))), output
        floor = cold + least(sys.executable, "-c", READ, path)
        yield f"10⁶ rows of {name}", ours, "a cold start and csv.reader", floor, 0.5


def class_rows(folder: Path) -> Iterator[Row]:
    """Each submission has 12 steps, and about one in three has a slip."""
    draw, homework = random.Random(2), folder / "homework"
    homework.mkdir()
    right = 0
    for number in range(SUBMISSIONS):
        heads, tosses = draw.randrange(1, 40), draw.randrange(40, 200)
        text = HOMEWORK
        for blank, value in {
            "POWER": draw.choice(["a+y-1", "y+a-1"] * 4 + ["a+y", "a-y-1"]),
            "TOTAL": draw.choice(["a+b+n", "n+a+b"] * 4 + ["a+b", "a+b+n+1"]),
            "HEADS": heads,
            "TOSSES": tosses,
            "MEAN": f"{(1 + heads) / (2 + tosses):.3f}",
        }.items():
            text = text.replace(blank, str(value))
        right += not any(slip in text for slip in ("^{a+y}", "a-y-1", "y}{a+b}", "y}{a+b+n+1}"))
        (homework / f"student{number}.tex").write_text(text)
    options = ("--model", COIN, "--expect", "theta | y", "--jobs", 2, "-o", folder / "results")
    cpu, clock, output = timed(*SYMBAYES, "check", homework, *options)
    assert f"{right} pass, {SUBMISSIONS - right} wrong." in output, output
    yield "1,000 submissions, on the clock", clock, "a minute", 60, 1
    yield "1,000 submissions, CPU time", cpu, "a minute on two cores", 120, 1


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        yield from data_rows(Path(folder))
        yield from class_rows(Path(folder))


if __name__ == "__main__":
    for name, ours, peer, theirs, target in rows():
        ratio = f"{theirs / ours:.2f}×, target {target:g}×"
        print(f"{name:42}{ours:7.2f} s   {peer:30}{theirs:7.2f} s   {ratio}", flush=True)
