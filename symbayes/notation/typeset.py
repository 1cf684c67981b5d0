"""What LaTeX and MathML set in two dimensions, and a terminal cannot."""

from typing import NamedTuple

from symbayes.notation import tree as t


def matrix_rows(group: t.Group) -> list[tuple[t.Node, ...]]:
    """The rows of a matrix, which is a list of lists; none for any other group."""
    rows = [row for row in group.items if not isinstance(row, t.Dots)]
    is_matrix = all(isinstance(row, t.Group) and row.brackets == "[]" for row in (group, *rows))
    return [tuple(row.children()) for row in group.items] if is_matrix and rows else []


class Subscripted(NamedTuple):
    """A function that is typeset as `I_z(a, b)` is, or as the inverse of such a one."""

    letter: str
    lowered: t.Node
    arguments: tuple[t.Node, ...]
    is_inverse: bool = False


def subscripted(call: t.Call) -> Subscripted | None:
    """A distribution function is an F that names its distribution, so it needs no glossary."""
    is_inverse = call.name.endswith("Quantile")
    match call.name, call.arguments:
        case "besseli" | "BetaCdf", (lowered, *rest):
            return Subscripted("I", lowered, tuple(rest))
        case "GammaCdf" | "GammaQuantile", (x, shape):
            return Subscripted("F", t.Law("Gamma", (shape, t.ONE)), (x,), is_inverse)
        case "BetaQuantile", (x, *shapes):
            return Subscripted("F", t.Law("Beta", tuple(shapes)), (x,), is_inverse)
        case "StudentCdf" | "StudentQuantile", (x, df):
            return Subscripted("F", t.Index(t.Name("t"), (df,)), (x,), is_inverse)
    return None
