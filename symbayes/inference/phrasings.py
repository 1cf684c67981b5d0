"""Brings the many ways in which a question may speak of a sample into those that are answered."""

from sympy import Expr

from symbayes import limits
from symbayes.errors import ModelError
from symbayes.inference.network import Network
from symbayes.inference.spellings import statistic_names
from symbayes.inference.statements import is_statistic
from symbayes.notation import tree as t
from symbayes.notation.meaning import Meaning, as_typed
from symbayes.special import substitute


def rephrased(question: t.Node, network: Network) -> t.Node:
    """With statistics for their names, and items for `y_2`, `y[n]`, `y[n + 1]` and `y[1..3]`."""
    return _Rephraser(network)(question) if network.scope.items else question


class _Rephraser:
    def __init__(self, network: Network) -> None:
        self.scope, self.values = network.scope, network.values
        self.stated = network.statements.statistics
        self.taken = {*self.scope.places, *self.scope.declared, *network.statements.assignments}
        usual = statistic_names(self.scope.items)
        self.statistics = {name: node for name, node in usual.items() if name not in self.taken}
        self.statistics |= {
            a.right.name: a.left for a in self.stated if isinstance(a.right, t.Name)
        }

    def __call__(self, node: t.Node) -> t.Node:
        match node:
            case t.Name(name) if name in self.statistics:
                return self.statistics[name]
            case t.Name(name) if name not in self.taken:
                stem, _, at = name.rpartition("_")
                return _item(stem, at, node) if at.isdigit() and stem in self.scope.items else node
            case t.Index(t.Name(name), (index,)) if name in self.scope.items:
                return self._item(name, index, node)
            case t.Given(targets, conditions):
                given = (part for condition in conditions for part in self._conditions(condition))
                return t.Given(tuple(map(self, targets)), tuple(given)).at(node.span)
            case t.Big() | t.Value():
                return node
        return node if is_statistic(node) and len(node.children()) == 1 else node.map(self)

    def _conditions(self, node: t.Node) -> list[t.Node]:
        """A statistic brings its value along, and a stretch of a sample is its items."""
        match node:
            case t.Index(t.Name(name), (t.Range(low, high),)) if name in self.scope.items:
                first, last, size = self._value(low), self._value(high), self._size(name)
                is_short = first.is_Integer and last.is_Integer and last - first < limits.SYMBOLS
                if is_short and (first, last) != (1, size):
                    return [_item(name, str(at), node) for at in range(first, last + 1)]
        node = self(node)
        return [t.relate(a.left, "=", a.right) for a in self.stated if a.left == node] or [node]

    def _item(self, name: str, index: t.Node, node: t.Node) -> t.Node:
        letter, size = self.scope.items[name][0].name, self._size(name)
        if isinstance(index, t.Number) or index == t.Name(letter):
            return node
        if isinstance(index, t.Range):
            if (self._value(index.low), self._value(index.high)) == (1, size):
                return node
        elif (at := self._value(index)) == size + 1:
            return t.Name(f"{name}_new").at(node.span)
        elif at.is_Integer:
            return _item(name, str(at), node)
        ways = f"{name} for the sample, {name}[1] and {name}[2] for items, or {name}_new"
        raise ModelError(f"I cannot tell which items {as_typed(node)} is. Write {ways}.", node.span)

    def _size(self, name: str) -> Expr:
        return substitute(self.scope.items[name][1], self.values.scalars)

    def _value(self, node: t.Node) -> Expr:
        return substitute(Meaning()(node), self.values.scalars)


def _item(name: str, at: str, place: t.Node) -> t.Node:
    return t.Index(t.Name(name), (t.Number(at),)).at(place.span)
