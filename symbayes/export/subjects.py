"""What exports ask of a model, alike for models of numbers and of vectors."""

from symbayes.api.model import Model
from symbayes.errors import UndecidedError
from symbayes.export.style import Style
from symbayes.notation import tree as t


def posteriors(model: Model) -> list[t.Node]:
    """`theta | y` for each unknown."""
    joint, given = model.standard.prior, model.standard.given
    return [t.Given((name,), given) if given else name for name in t.clauses(joint)]


def target_of(subject: t.Node) -> t.Node:
    return subject.targets[0] if isinstance(subject, t.Given) else subject


def unknowns_of(model: Model | None) -> set[str]:
    return t.names_in(model.standard.prior) if model else set()


def suited(style: Style, model: Model | None) -> Style:
    """The style that a model can have.

    A density is f where p is an unknown. In a model of vectors N takes a covariance, which has
    neither an sd nor a 1/x.
    """
    if style.density == "auto":
        style = style._replace(density="f" if {"p", "f"} & unknowns_of(model) == {"p"} else "p")
    try:
        _ = model and model.network
    except UndecidedError:
        return style._replace(normal="variance")
    return style


def gives_numbers(statement: t.Node) -> bool:
    """Whether it is such as `n = 10`, `y = [1, 2]` or `sum(y) = 3`."""
    return all(
        isinstance(part, t.Relation)
        and set(part.signs) == {"="}
        and not (isinstance(part.operands[0], t.Call) and part.operands[0].name in ("p", "P"))
        and not t.names_in(part.operands[-1])
        for part in t.clauses(statement)
    )
