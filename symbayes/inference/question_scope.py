"""What the names in a question stand for, beyond those in its model."""

from collections.abc import Callable, Collection

from sympy import Expr, S, Symbol

from symbayes.errors import ModelError, did_you_mean
from symbayes.inference.misspellings import is_near
from symbayes.inference.network import Network, is_future
from symbayes.inference.phrasings import rephrased
from symbayes.inference.relatives import fresh_constant
from symbayes.inference.scope import Scope, part_of_a_sample
from symbayes.inference.statistics import outside_statistics
from symbayes.notation import tree as t
from symbayes.notation.meaning import as_typed
from symbayes.special import item, split_item, substitute


class QuestionScope(Scope):
    """It starts as a copy of the model's scope, and also knows single items and fresh draws."""

    def __init__(self, network: Network) -> None:
        vars(self).update(vars(network.scope))
        self.network: Network = network
        self.values = network.values
        self.definitions = {
            name: definition._replace(right=rephrased(definition.right, network))
            for name, definition in self.definitions.items()
        }
        self.places, self._defining, self._meanings = {}, [], {}

    def index(self, node: t.Index) -> Expr:
        match node:
            case t.Index(t.Name(name), (t.Number(at),)):
                if name not in self.items:
                    raise ModelError(f"{name} is no sample, so it has no item {at}.", node.span)
                size = substitute(self.items[name][1], self.values.scalars)
                if not at.isdigit() or int(at) < 1 or (size.is_number and int(at) > size):
                    raise ModelError(
                        f"{name} has the items 1 to {size}, and no item {at}.", node.span
                    )
                if name in self.definitions:
                    return self._for_one(name, S(int(at)), lambda stem: item(stem, at))
                return item(name, at)
        return super().index(node)

    def name(self, node: t.Name) -> Expr:
        stem = node.name.removesuffix("_new")
        if stem in self.definitions and node.name not in (*self.definitions, *self.declared):
            position = Symbol(f"{self.items[stem][0]}_new") if stem in self.items else S.NaN
            formula = self._for_one(stem, position, lambda other: Symbol(f"{other}_new"))
            constants = {s: fresh_constant(s, self.network) for s in formula.free_symbols}
            return outside_statistics(formula, constants)
        return super().name(node)

    def _require_whole(self, size: Expr, low: t.Node, high: t.Node, node: t.Node) -> None:
        if low != t.ONE or substitute(size - self(high), self.network.values.scalars) != 0:
            raise part_of_a_sample(node)

    def _for_one(self, name: str, position: Expr, own: Callable[[str], Expr]) -> Expr:
        """A definition such as `mu[i] = a + b*x[i]`, for one item or for a fresh draw."""
        formula, data = self.meaning_of(name), {variable.symbol for variable in self.network.data}
        changing = (s for s in formula.free_symbols if split_item(s)[1] or s in data)
        changes = {symbol: own(split_item(symbol)[0]) for symbol in changing}
        index = {self.items[name][0]: position} if name in self.items else {}
        return outside_statistics(formula, changes | index)

    def require_known(self, node: t.Node, every_name: bool = False) -> None:
        """A formula may bring in a symbol, but not only new ones, nor a slip for a variable."""
        variables = [name.removesuffix("^2") for name in (*self.declared, *self.definitions)]
        known = {*variables, *self.network.scope.places, *self.statements.assignments}
        known |= {
            s.name
            for v in self.network.variables.values()
            if v.draft.derived
            for s in v.density.free_symbols
        }
        used = {name for name in t.names_in(node) if not self.is_constant(name)}
        strangers = sorted(name for name in used if not {name, name.removesuffix("_new")} & known)
        for name in strangers:
            is_slip = any(is_near(name, other) for other in variables if len(other) > 2)
            is_no_symbol = is_slip or is_future(name) or name == "not"
            if every_name or is_no_symbol or len(strangers) == len(used):
                hint = did_you_mean(name, variables)
                hint = hint or f" Its variables are {', '.join(self.declared)}."
                raise ModelError(f"{name} is not in the model.{hint}", node.span)

    def refuse_forgotten_bar(self, node: t.Node, given: Collection[str]) -> None:
        """`theta y` may be a product, or a slip for `theta | y`."""
        match node:
            case t.Product((t.Name(a), t.Name(b))) if as_typed(node).split() == [a, b]:
                if b in given and a.removesuffix("_new") in self.declared:
                    raise ModelError(f"Write {a} | {b} to condition, or {a}*{b} for the product.")
