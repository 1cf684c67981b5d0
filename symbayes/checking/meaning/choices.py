"""Tries the readings of a step one after another, the usual one first."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

Option = TypeVar("Option")
LAST_RESORTS = {"values", "definitions"}
"""To do without these is combined with other choices only where they leave no point to try."""


class Choices:
    """One reading: the first option wherever nothing else is `taken`. It notes what was open."""

    def __init__(self, taken: Mapping[Hashable, int]) -> None:
        self.taken = taken
        self.open: dict[Hashable, int] = {}
        self.found_no_point = False
        self.picked: dict[Hashable, Any] = {}

    def pick(self, key: Hashable, options: Sequence[Option]) -> Option:
        if len(options) > 1:
            self.open[key] = max(len(options), self.open.get(key, 0))
        self.picked[key] = option = options[min(self.taken.get(key, 0), len(options) - 1)]
        return option

    def agrees(self, key: Hashable) -> bool:
        """Yes, and in another reading no."""
        return self.pick(key, (True, False))


def every_reading() -> Iterator[Choices]:
    """Readings in order of how far they depart from the usual. Use each before asking for more."""
    waiting: list[dict[Hashable, int]] = [{}]
    seen = {frozenset[Any]()}
    for taken in waiting:
        choices = Choices(taken)
        yield choices
        if taken.keys() & LAST_RESORTS and not choices.found_no_point:
            continue
        for key, count in choices.open.items():
            is_resort = key in LAST_RESORTS and not choices.found_no_point
            for option in range(1, count) if key not in taken and not (is_resort and taken) else ():
                other = {**taken, key: option}
                if frozenset(other.items()) not in seen:
                    seen.add(frozenset(other.items()))
                    waiting.append(other)
