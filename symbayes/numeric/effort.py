"""A limit on the work of one quadrature, counted in evaluations of a plain formula."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from symbayes.errors import UndecidedError

MOST_EVALUATIONS = 5 * 10**8
# What an operation in mpmath, a tail with a shape there, and a full survey are worth.
PRECISE, PRECISE_TAIL, SURVEY = 600, 500_000, 50_000
# The length of the program of a plain formula.
PLAIN_LENGTH = 40

_left: ContextVar[list[float] | None] = ContextVar("evaluations left", default=None)


class TooLongError(UndecidedError):
    """The limit is reached."""


@contextmanager
def limited(more: float) -> Iterator[None]:
    """Starts the count, unless it is running. A large input earns `more` evaluations."""
    left = _left.get()
    token = _left.set(left or [MOST_EVALUATIONS + more])
    try:
        yield
    finally:
        _left.reset(token)


def spend(evaluations: float) -> None:
    if left := _left.get():
        left[0] -= evaluations
        if left[0] < 0:
            raise TooLongError(
                "This has no closed form, and integrating it takes more than the limit of "
                f"{MOST_EVALUATIONS:,} evaluations."
            )
