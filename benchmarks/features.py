"""Each feature through Python, the command line and the page, at its usual size and ten times it.

    python benchmarks/features.py [FEATURE ...] [SUBJECT ...]

With features or subjects named, every pairing of them is timed. Each output must show its subject's
answer, except the page's figures and sliders, which hold no number. Times are CPU time: of a new
Python process without its imports, of a command with its start, and of the page's running server
and workers. Memory and output are those of the Python process.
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
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from urllib.request import ProxyHandler, build_opener

import numpy as np
import psutil
from subjects import SUBJECTS, Job, waiting_times

import symbayes as sb

SYMBAYES = (sys.executable, "-m", "symbayes")
WAYS = ("Python", "command", "page")
IMPORTS = ("explain.report", "export.figures", "export.publisher", "classroom", "datafiles")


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
    "analysis": Feature(
        "sample normal", lambda job: loaded(job).analysis().text(), "derive model.bayes"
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


def in_python(work: Callable[[Job], object], job: Job) -> dict[str, float]:
    """The seconds, the megabytes that the process grows by at its peak, and the output's kB."""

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
    return {"Python": seconds, "memory": megabytes, "output": len(output) / 1000}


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
        found = in_python(feature.python, job) if feature.python else {}
        if feature.command:
            found["command"] = as_command(feature.command, job)
        if feature.route and not job.files:
            found["page"] = on_page(feature.route, job)
        return found


def cells(usual: dict[str, float], large: dict[str, float]) -> list[str]:
    def both(key: str, form: str) -> str:
        return f"{usual[key]:{form}} → {large[key]:{form}}" if key in usual else ""

    growth = max(large[way] / usual[way] for way in WAYS if way in usual)
    output = both("output", ".0f") if usual.get("output", 0) > 1 else ""
    return [*(both(way, ".2f") for way in WAYS), f"{growth:.1f}", both("memory", ".0f"), output]


def lines(*named: str) -> Iterator[str]:
    """A Markdown table. Growth is the largest ratio of a row's times, and 10 is linear."""
    for name in IMPORTS:
        import_module(f"symbayes.{name}")
    gc.freeze()  # or the first full collection would be timed, which takes 0.1 s
    yield "| Feature | Usual size | Python, s | Command, s | Page, s | Growth | MB | Output, kB |"
    yield "|---|---|--:|--:|--:|--:|--:|--:|"
    with page() as on_page:
        for name in [x for x in named if x in FEATURES] or FEATURES:
            for subject in [x for x in named if x in SUBJECTS] or FEATURES[name].subjects.split():
                make, size, unit = SUBJECTS[subject]
                usual, large = (measured(FEATURES[name], make(size * k), on_page) for k in (1, 10))
                yield f"| {name} | {size:,} {unit} | {' | '.join(cells(usual, large))} |"


if __name__ == "__main__":
    for line in lines(*sys.argv[1:]):
        print(line, flush=True)
