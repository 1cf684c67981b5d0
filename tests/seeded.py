"""Puts a seeded random question to symbayes, and judges the answer by an oracle's."""

import signal
import sys
import time
import warnings
from collections import Counter
from collections.abc import Callable
from random import Random
from typing import Any, NamedTuple

import numpy as np

import symbayes as sb

SLOW, LONGEST = 3, 20


class Unsure(Exception):
    """The oracle has no answer that it trusts, so another question is drawn."""


class OutOfTime(BaseException):
    """Not an Exception, so that no handler in symbayes takes it."""


class Trial(NamedTuple):
    model: str
    question: str
    right: Any
    measure: Callable = np.asarray
    """What to make of the answer before it is compared, such as a quantile's probability."""


def judged(draw: Callable[[Random], Trial], seed: int) -> tuple[str, str]:
    """The verdict, and an account of it."""
    random = Random(seed)
    while True:
        try:
            with warnings.catch_warnings(action="ignore"):
                trial = draw(random)
            return _judged(trial)
        except Unsure:
            continue


def _judged(trial: Trial) -> tuple[str, str]:
    start, asked = time.process_time(), f"{trial.model} ?? {trial.question} ;;"
    try:
        got = np.array(sb.model(trial.model).ask(trial.question), dtype=float).squeeze()
    except sb.SymbayesError as error:
        return "refused", f"{asked} {error.message}"
    except OutOfTime:
        return "slow", f"{asked} stopped"
    except Exception as error:
        return "crashed", f"{asked} {error!r}"
    seconds = time.process_time() - start
    with warnings.catch_warnings(action="ignore"):
        measured = trial.measure(got[()])
    if not np.allclose(measured, np.squeeze(trial.right), rtol=1e-7, atol=1e-8):
        return "wrong", f"{asked} got {got}, which makes {measured} in place of {trial.right}"
    return "right" if seconds < SLOW else "slow", f"{asked} {seconds:.1f} s"


def _stop(*_: object) -> None:
    raise OutOfTime


def main(draw: Callable[[Random], Trial]) -> None:
    """Takes a count and a first seed from the command line, and prints what is not right."""
    count, first = map(int, [*sys.argv[1:], 0][:2])
    signal.signal(signal.SIGVTALRM, _stop)
    counts: Counter[str] = Counter()
    for seed in range(first, first + count):
        signal.setitimer(signal.ITIMER_VIRTUAL, LONGEST)
        verdict, account = judged(draw, seed)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        counts[verdict] += 1
        if verdict != "right":
            print(f"{seed}: {verdict}: {account}", flush=True)
    print(", ".join(f"{count} {verdict}" for verdict, count in counts.most_common()))
    sys.exit(bool(counts["wrong"] or counts["crashed"]))
