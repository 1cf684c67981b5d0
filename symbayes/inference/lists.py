"""Reads a list of data, typed or passed from Python, as exact numbers."""

from fractions import Fraction
from typing import Any

from sympy import MatrixBase

from symbayes.algebra.data import Entries
from symbayes.errors import ModelError, Span
from symbayes.notation import tree as t
from symbayes.notation.meaning import Meaning, exact

LONG_LIST = 2_000
"""Entries past which a list is read with NumPy."""
_MISSING = ("na", "nan", "none", "null", "missing", "oo")
_EXACT_IN_A_FLOAT = 2**53


def read_list(node: t.Node, meaning: Meaning) -> Entries:
    if isinstance(node, t.Value):
        return node.value if isinstance(node.value, Entries) else _column(node.value)
    if isinstance(node, t.Group):
        for at, item in enumerate(node.items, start=1):
            if isinstance(item, t.Name) and item.name.lower() in _MISSING:
                raise ModelError(
                    f"Entry {at} is missing ({item.name}). Leave it out, or give its value.",
                    item.span,
                )
        return Entries.of([meaning(item) for item in node.items])
    assert isinstance(node, t.Numbers)
    texts = node.text.strip().removesuffix(",").split(",")
    if len(texts) > LONG_LIST and max(map(len, texts)) < 24:
        try:
            return from_floats(list(map(float, texts)))
        except ValueError:
            pass  # the exact reading below names the entry
    known: dict[str, Fraction | int] = {}
    for at, text in enumerate(texts):
        if text not in known:
            try:
                known[text] = exact(text.strip())
            except ModelError as error:
                raise ModelError(error.message, entry_span(node, at)) from None
    return Entries.of([known[text] for text in texts])


def _column(matrix: Any) -> Entries:
    """A table of one column, such as a DataFrame, as the list that it holds."""
    if matrix.cols != 1:
        raise ModelError(f"A sample is one column of numbers, and this has {matrix.cols}.")
    return (
        Entries.of(list(matrix))
        if isinstance(matrix, MatrixBase)
        else from_floats(matrix.array[:, 0])
    )


def entry_span(node: t.Node, at: int | None) -> Span | None:
    """Where one entry of a typed list stands; or else where the whole does."""
    if at is None or node.span is None:
        return node.span
    if isinstance(node, t.Numbers) and node.span.text[1:-1] == node.text:
        *before, entry = node.text.split(",", at + 1)[: at + 1]
        start = node.span.start + 1 + sum(map(len, before)) + at + len(entry) - len(entry.lstrip())
        return node.span._replace(start=start, end=start + len(entry.strip()))
    return (node.items[at].span if isinstance(node, t.Group) else None) or node.span


def from_floats(numbers: Any) -> Entries:
    """Floats as the decimals that they print as, or else as the binary fractions that they are."""
    import numpy as np

    try:
        is_single = (
            getattr(numbers, "dtype", None) == np.float32
        )  # as it prints, not as it is stored
        array = np.asarray(numbers.astype(str) if is_single else numbers, dtype=float)
    except (TypeError, ValueError):
        raise ModelError("A long list must hold only numbers.") from None
    if (bad := np.flatnonzero(~np.isfinite(array))).size:
        raise ModelError(
            f"Entry {bad[0] + 1} is {array[bad[0]]}, which is not a number that I can use."
        )
    largest = float(np.abs(array).max(initial=0))
    for scale in (10**digits for digits in range(16) if largest * 10**digits < _EXACT_IN_A_FLOAT):
        if all(np.array_equal(np.rint(part * scale) / scale, part) for part in (array[:50], array)):
            return Entries(np.rint(array * scale).astype(np.int64).tolist(), scale)
    fractions, exponents = np.frexp(array)
    lowest = min(int(exponents.min()), 53)
    mantissas = np.ldexp(fractions, 53).astype(np.int64).tolist()
    shifted = list(map(int.__lshift__, mantissas, (exponents - lowest).tolist()))
    return Entries(shifted, 2 ** (53 - lowest))
