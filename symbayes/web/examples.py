"""Numbers to try in a model that has none, so that there is something to plot and to slide."""

from contextlib import suppress

import symbayes as sb
from symbayes.special import split_item

_SIZES = ("10",)
_NUMBERS = ("2", "0.5", "5", "1", "20", "0")
_OBSERVATIONS = ("3", "1", "0.7", "10", "0")
_LISTS = ("3, 1, 2, 4, 2", "1, 0, 1, 1, 0", "0.6, 0.2, 0.7, 0.4, 0.9", "12, 15, 11, 19, 13")


def example_values(model: sb.Model, text: str) -> str:
    """Statements that give each open symbol the first of a few values that the model accepts."""
    added: list[str] = []
    with suppress(sb.UndecidedError):  # a model of vectors has no network of scalars
        for name, values in _choices(model).items():
            for value in () if model.network.values.has(name.removesuffix("^2")) else values:
                with suppress(sb.SymbayesError):
                    model = sb.model("\n".join([text, *added, f"{name} = {value}"]))
                    added.append(f"{name} = {value}")
                    break
    return "\n".join(added)


def _choices(model: sb.Model) -> dict[str, tuple[str, ...]]:
    """Constants come before the data, whose support may depend on them."""
    network = model.network
    items, lists = network.scope.items, tuple(f"[{entries}]" for entries in _LISTS)
    sizes = {symbol.name for size in network.sizes for symbol in size.free_symbols}
    counted = {symbol.name for _, size in items.values() for symbol in size.free_symbols}
    used = {split_item(s)[0] for v in network.variables.values() for s in v.draft.free_symbols}
    constants = [name for name in network.scope.places if name in used - counted]
    with suppress(sb.SymbayesError):  # a prior such as Conjugate() brings symbols of its own
        own = {split_item(symbol)[0] for symbol in model.prior.density.free_symbols}
        constants += sorted(own - counted - {*constants})
    return {
        **{
            name: lists if name in items else _SIZES if name in sizes else _NUMBERS
            for name in constants
            if name not in network.variables and f"{name}^2" not in network.variables
        },
        **{v.name: lists if v.is_sample else _OBSERVATIONS for v in network.data},
    }
