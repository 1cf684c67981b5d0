"""The 32 symbolic tasks beside tuned SymPy and Maxima, and the start-up times.

Each side runs in a new process, so every cache is cold, and only the work is timed, not the import.
Every answer of symbayes is checked against quadrature.
"""

import json
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

ROOT = Path(__file__).parent.parent
QUESTIONS = ("p(y)", "p(theta | y)", "E(theta | y)", "Var(theta | y)")
POINT = {"a": 3.5, "b": 2.25, "n": 9, "y": 4, "r": 3, "s": 1.5, "m": 1.25}
SECONDS_PER_PEER_TASK = 20
RUNS = 7


class Task(NamedTuple):
    """A model as text, and for the peers as likelihood times prior with the range of theta."""

    text: str
    joint: str
    low: str
    high: str


_BETA = "theta**(a-1)*(1-theta)**(b-1)*gamma(a+b)/(gamma(a)*gamma(b))"
_GAMMA = "b**a/gamma(a)*theta**(a-1)*exp(-b*theta)"
TASKS = (
    Task(
        "theta ~ Beta(a, b); y ~ Binomial(n, theta)",
        f"binomial(n,y)*theta**y*(1-theta)**(n-y)*{_BETA}", "0", "1",
    ),
    Task("theta ~ Beta(a, b); y ~ Geometric(theta)", f"theta*(1-theta)**y*{_BETA}", "0", "1"),
    Task(
        "theta ~ Beta(a, b); y ~ NegativeBinomial(r, theta)",
        f"binomial(y+r-1,y)*theta**r*(1-theta)**y*{_BETA}", "0", "1",
    ),
    Task(
        "theta ~ Gamma(a, b); y ~ Poisson(theta)",
        f"theta**y*exp(-theta)/gamma(y+1)*{_GAMMA}", "0", "oo",
    ),
    Task("theta ~ Gamma(a, b); y ~ Exponential(theta)", f"theta*exp(-theta*y)*{_GAMMA}", "0", "oo"),
    Task(
        "theta ~ N(m, b^2); y ~ N(theta, s^2)",
        "exp(-(y-theta)**2/(2*s**2)-(theta-m)**2/(2*b**2))/(2*pi*s*b)", "-oo", "oo",
    ),
    Task(
        "theta ~ InverseGamma(a, b); y ~ N(m, theta)",
        "exp(-(y-m)**2/(2*theta))/sqrt(2*pi*theta)*b**a/gamma(a)*theta**(-a-1)*exp(-b/theta)",
        "0", "oo",
    ),
    Task("theta ~ Pareto(a, m); y ~ Uniform(0, theta)", "a*m**a/theta**(a+2)", "Max(m,y)", "oo"),
)  # fmt: skip


def time_symbayes() -> dict[str, Any]:
    import symbayes as sb

    start = time.process_time()
    models = (sb.model(task.text) for task in TASKS)
    answers = [[model.ask(question) for question in QUESTIONS] for model in models]
    seconds = time.process_time() - start
    return {"seconds": seconds, "right": sum(map(count_right, TASKS, answers))}


def count_right(task: Task, answers: list[Any]) -> int:
    import mpmath
    import sympy

    point = {sympy.Symbol(name): sympy.Rational(value) for name, value in POINT.items()}
    theta = sympy.Symbol("theta")
    joint = sympy.lambdify(theta, sympy.sympify(task.joint).subs(point), "mpmath")
    low, high = (float(sympy.sympify(end).subs(point)) for end in (task.low, task.high))
    at = 0.4 if high == 1 else 4.5
    mass, first, second = (
        mpmath.quad(lambda x, k=k: x**k * joint(x), [low, at, high]) for k in range(3)
    )
    expected = (mass, joint(at) / mass, first / mass, second / mass - (first / mass) ** 2)
    found = (float(answer.subs(point).subs(theta, at)) for answer in answers)
    return sum(abs(a / b - 1) < 1e-8 for a, b in zip(found, expected, strict=True))


def time_sympy() -> dict[str, Any]:
    """`powsimp`, then `integrate` with `meijerg=True` and `conds="none"`, then `simplify`."""
    import signal

    import sympy

    def stop(*_: Any) -> None:
        raise TimeoutError

    signal.signal(signal.SIGALRM, stop)
    start = time.process_time()
    for task in TASKS:
        names = {name: sympy.Symbol(name, positive=True) for name in (*POINT, "theta")}
        if task.low == "-oo":
            names["theta"] = sympy.Symbol("theta", real=True)
        joint, low, high = (sympy.sympify(text, names) for text in task[1:])
        theta = names["theta"]
        signal.alarm(SECONDS_PER_PEER_TASK)
        try:
            mass, first, second = (
                sympy.integrate(
                    sympy.powsimp(theta**k * joint), (theta, low, high), meijerg=True, conds="none"
                )
                for k in range(3)
            )
            for answer in (mass, joint / mass, first / mass, second / mass - (first / mass) ** 2):
                sympy.simplify(answer)
        except TimeoutError:
            pass
        signal.alarm(0)
    return {"seconds": time.process_time() - start}


def time_maxima(tasks: tuple[Task, ...]) -> float:
    """Maxima, told the signs beforehand. It is given the Pareto model with m as the larger end."""
    lines = [
        "assume(a>2,b>0,y>0,r>0,s>0,m>0,n-y>0,a+y>0,b+n-y>0)$ declare([a,b],noninteger)$",
    ]
    for task in tasks:
        joint, low, high = (
            text.replace("**", "^")
            .replace("oo", "inf")
            .replace("pi", "%pi")
            .replace("Max(m,y)", "m")
            for text in task[1:]
        )
        lines.append(
            f"errcatch(j:{joint}, z:makelist(integrate(theta^k*j,theta,{low},{high}),k,0,2),"
            "map(lambda([e],factor(minfactorial(makefact(makegamma(e))))),"
            "[z[1],j/z[1],z[2]/z[1],z[3]/z[1]-(z[2]/z[1])^2]))$"
        )
    script = "askinteger([x]):='no$ asksign1(x):='pos$ " + " ".join(lines)
    return command_seconds("maxima", "--very-quiet", f"--batch-string={script}")


def time_analysis(text: str) -> dict[str, Any]:
    import symbayes as sb

    start = time.process_time()
    sb.model(text).analysis().latex(document=True)
    return {"seconds": time.process_time() - start}


def time_import() -> dict[str, Any]:
    start = time.process_time()
    import sympy  # noqa: F401

    return {"seconds": time.process_time() - start}


def in_new_process(function: str, *arguments: str, runs: int = RUNS) -> dict[str, Any]:
    command = [sys.executable, "-P", __file__, function, *arguments]
    results = (json.loads(subprocess.check_output(command)) for _ in range(runs))
    return min(results, key=lambda result: result["seconds"])


def command_seconds(*command: str) -> float:
    def once() -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(command, input=b"no;\n" * 200, check=True, capture_output=True, timeout=60)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    return min(once() for _ in range(RUNS))


def rows() -> Iterator[tuple[str, float, str, float, float]]:
    ours = in_new_process("time_symbayes")
    assert ours["right"] == len(TASKS) * len(QUESTIONS), f"only {ours['right']} answers are right"
    yield (
        "32 tasks",
        ours["seconds"],
        "tuned SymPy",
        in_new_process("time_sympy", runs=1)["seconds"],
        100,
    )
    if shutil.which("maxima"):
        yield "32 tasks", ours["seconds"], "Maxima", time_maxima(TASKS) - time_maxima(()), 2
    analyses = [in_new_process("time_analysis", task.text)["seconds"] for task in TASKS]
    importing = in_new_process("time_import")["seconds"]
    yield "Analysis with LaTeX, median of 8 models", median(analyses), "import sympy", importing, 2
    yield "Analysis with LaTeX, the slowest", max(analyses), "import sympy", importing, 2
    source = str(ROOT / "derivations" / "placenta_previa.bayes")
    cold = command_seconds(sys.executable, "-m", "symbayes", "derive", source)
    yield (
        "Cold `symbayes derive`",
        cold,
        "python -c 'import sympy'",
        command_seconds(sys.executable, "-c", "import sympy"),
        0.5,
    )


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
    else:
        for name, ours, peer, theirs, target in rows():
            times = f"{name}: {ours:.3f} s; {peer}: {theirs:.3f} s"
            print(f"{times}; {theirs / ours:.2f}× (target {target}×)")
