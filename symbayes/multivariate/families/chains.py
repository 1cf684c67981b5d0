"""The density of counts or of shares as a chain of scalar ones, which keep their digits."""

from functools import cache
from typing import Any

from symbayes.api.distribution import Distribution
from symbayes.api.model import model


def remaining(x: Any) -> Any:
    """The sum of each entry and those after it."""
    return x[..., ::-1].cumsum(axis=-1)[..., ::-1]


def scalar_law(text: str, **values: Any) -> Any:
    """A scalar family's numeric law, which keeps its digits at any size."""
    return _stated(text).numeric(**values)


@cache
def _stated(text: str) -> Distribution:
    return model(f"x ~ {text}").prior
