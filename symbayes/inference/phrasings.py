"""Brings the many ways in which a question may speak of data into those that are answered."""

from sympy import Expr

from symbayes import limits
from symbayes.errors import UndecidedError
from symbayes.inference.network import Network
from symbayes.inference.statements import is_statistic
from symbayes.notation import tree as t
from symbayes.notation.meaning import Meaning
from symbayes.special import substitute

_FRESH = ("new", "rep", "pred", "tilde")


def rephrased(question: t.Node, network: Network) -> t.Node:
    """With statistics for their names, and items for `y_2`, `y[n]`, `y[1..3]` and `y_rep`."""
    is_plain = t.names_in(question) <= network.variables.keys() and not network.scope.items
    return question if is_plain else _Rephraser(network)(question)


class _Rephraser:
    def __init__(self, network: Network) -> None:
        self.scope, self.values = network.scope, network.values
        self.stated = network.statements.statistics
        self.taken = self.scope.known_names()
        self._estimators: list[t.Node] = []
        self.statistics = self.scope.statistic_aliases()

    def __call__(self, node: t.Node) -> t.Node:
        match node:
            case t.Name(name) if name in self.statistics:
                return self.statistics[name]
            case t.Power(t.Name(stem), t.Name(mark) | t.Group(_, (t.Name(mark),))) if (
                self._is_replicate(stem, mark)
            ):
                return t.Name(f"{stem}_new").at(node.span)
            case t.Name(name) if name not in self.taken:
                return self._new_name(name, node)
            case t.Index(t.Name(name), (index,)) if name in self.scope.items:
                return self._item(name, index, node)
            case t.Given(targets, conditions):
                given = (part for condition in conditions for part in self._conditions(condition))
                return t.Given(tuple(map(self, targets)), tuple(given)).at(node.span)
            case t.Call("sd", (t.Name(name),)) if self._is_of_values(node, name):
                return t.Call("sqrt", (t.Call("var", node.arguments).at(node.span),)).at(node.span)
            case t.Call("bias" | "risk" | "bayes_risk", (estimator, *_)):
                self._estimators += estimator.walk()
            case t.Call("median", (t.Name(name),)) if self._is_of_values(node, name):
                raise UndecidedError("I do not have the law of a sample's median.", node.span)
            case t.Value():
                return node
        return node.map(self)

    def _new_name(self, name: str, node: t.Node) -> t.Node:
        stem, _, mark = name.rpartition("_")
        if mark.isdigit() and stem in self.scope.items:
            return _item(stem, mark, node)
        stem, mark = (stem, mark) if stem else (name[0], name[1:])
        return t.Name(f"{stem}_new").at(node.span) if self._is_replicate(stem, mark) else node

    def _is_of_values(self, node: t.Node, name: str) -> bool:
        """In an estimator, or as the model states it, `sd(y)` is the sample's and not its law's."""
        is_stated = any(node == assignment.left for assignment in self.stated)
        return name in self.scope.items and (is_stated or node in self._estimators)

    def _is_replicate(self, stem: str, mark: str) -> bool:
        return stem in self.scope.declared and mark in _FRESH and mark not in self.taken

    def _conditions(self, node: t.Node) -> list[t.Node]:
        """A statistic brings its value along, and a stretch of a sample is its items."""
        match node:
            case t.Logic("and", parts) if any("=" in getattr(p, "signs", ()) for p in parts):
                return [each for part in parts for each in self._conditions(part)]
            case t.Index(t.Name(name), (t.Range(low, high),)) if name in self.scope.items:
                first, last, size = self._value(low), self._value(high), self._size(name)
                is_short = first.is_Integer and last.is_Integer and last - first < limits.SYMBOLS
                if is_short and (first, last) != (1, size):
                    return [_item(name, str(at), node) for at in range(first, last + 1)]
            case t.Relation((left, right), (sign,)) if is_statistic(left):
                return [t.relate(left, sign, self(right)).at(node.span)]
        same = node, self(node)
        return [t.relate(a.left, "=", a.right) for a in self.stated if a.left in same] or [same[1]]

    def _item(self, name: str, index: t.Node, node: t.Node) -> t.Node:
        if isinstance(index, t.Number | t.Range):
            return node
        if (at := self._value(index)) == self._size(name) + 1 and f"{name}_new" not in self.taken:
            return t.Name(f"{name}_new").at(node.span)
        return _item(name, str(at), node) if at.is_Integer else node

    def _size(self, name: str) -> Expr:
        return substitute(self.scope.items[name][1], self.values.scalars)

    def _value(self, node: t.Node) -> Expr:
        return substitute(Meaning()(node), self.values.scalars)


def _item(name: str, at: str, place: t.Node) -> t.Node:
    return t.Index(t.Name(name), (t.Number(at),)).at(place.span)
