"""Reads sums, products, integrals and derivatives, and settles how far each one reaches."""

from abc import ABC, abstractmethod
from collections.abc import Collection

from symbayes.notation import tree as t
from symbayes.notation.latex_reader import vocabulary as v
from symbayes.notation.latex_reader.calls import Calls
from symbayes.notation.latex_reader.cursor import Cursor
from symbayes.notation.latex_reader.symbols import starts_variable

BRACKETS = ("(", "[", "\\{")
_DIFFERENTIALS = ("d", "\\partial", "\\dd", "\\d", "\\diff")


class Operators(Calls, ABC):
    def __init__(self, cursor: Cursor, symbols: Collection[str]) -> None:
        super().__init__(cursor, symbols)
        self.integrals = 0

    @abstractmethod
    def product(self) -> t.Node: ...

    @abstractmethod
    def signed(self) -> t.Node: ...

    def at_differential(self) -> bool:
        cursor = self.cursor
        if not self.integrals or cursor.text not in _DIFFERENTIALS:
            return False
        return starts_variable(cursor.peek()) or cursor.peek() in ("(", "{")

    def at_big(self) -> bool:
        """`\\Sigma` and `\\Pi` are often typed for a sum and a product."""
        cursor = self.cursor
        if cursor.text not in ("\\Sigma", "\\Pi"):
            return cursor.text in v.BIG
        ahead = "".join(cursor.texts[cursor.at + 1 : cursor.at + 6]).replace("{", "")
        if cursor.peek() in ("x", "y", "\\frac") and not self.has_matrices:
            return True
        return ahead.startswith(("_i", "^n_")) or ahead[1:3] == "_i" or ahead[2:4] == "_i"

    def _limits(self) -> tuple[t.Node | None, t.Node | None, t.Node | None]:
        """The variable and the limits under and over a sign."""
        cursor = self.cursor
        variable: t.Node | None = None
        low: t.Node | None = None
        high: t.Node | None = None
        while cursor.text in ("_", "^"):
            if cursor.take() == "^":
                high = self.argument()
                continue
            match below := self.argument():
                case t.Relation((variable, t.Pair(low, high) | t.Range(low, high)), ("=" | "in",)):
                    pass
                case t.Pair(t.Relation((variable, low), ("=",)), high):
                    pass
                case t.Relation((variable, low), ("=" | ">=",)):
                    pass
                case t.Relation((low, variable, high), ("<=", "<=")):
                    pass
                case t.Relation((variable, t.Group("{}", (low, t.Dots(), high))), ("in",)):
                    pass
                case t.Relation((variable, t.Group("{}", (t.ZERO as low, t.ONE as high))), ("in",)):
                    pass
                case t.Relation((variable, t.Name("Theta" | "Omega" | "R")), ("in",)):
                    pass
                case t.Relation() | t.Group() | t.Pair():
                    cursor.fail("I cannot read the range under this sign.")
                case _:
                    low = below
        if variable is None and isinstance(low, t.Name) and low.name != "oo":
            return low, None, high
        return variable, low, high

    def big(self) -> list[t.Node]:
        """A sum, a product or an integral, and any factors after it that it does not cover."""
        cursor, start = self.cursor, self.cursor.at
        operator = {"\\Sigma": "sum", "\\Pi": "prod", **v.BIG}[cursor.take()]
        variable, low, high = self._limits()
        if operator == "int":
            return [self._integral(low or variable, high).at(cursor.span_from(start))]
        index = variable.name if isinstance(variable, t.Name) else "i"
        self.indices.append(index)
        closer = cursor.closers.get(cursor.at) if cursor.text in BRACKETS else None
        if operator == "sum":
            body, rest = self._summand(index), list[t.Node]()
        else:
            body, rest = self.signed(), []
            if closer != cursor.at - 1:  # or else the brackets say how far it reaches
                body, rest = self._covered(body, index, start, closer is not None)
        self.indices.pop()
        if variable is None and low is not None:
            used = (x.indices[0] for x in body.walk() if isinstance(x, t.Index))
            variable = next((x for x in used if isinstance(x, t.Name)), t.Name(index))
        return [t.Big(operator, body, variable, low, high).at(cursor.span_from(start)), *rest]

    def _summand(self, index: str) -> t.Node:
        """A sum sign covers one term, and further ones only as far as they use its index."""
        cursor, terms = self.cursor, [self.signed()]
        count, end = 1, cursor.at
        while cursor.text in ("+", "-") and self._uses_index_ahead(index):
            terms.append(self.signed())
            if _mentions(terms[-1], index):
                count, end = len(terms), cursor.at
        cursor.at = end
        if count > 1 and cursor.text in ("+", "-") and cursor.takes_other("scope", end):
            terms[count:] = [self.expression()]
            count += 1
        return terms[0] if count == 1 else t.Sum(tuple(terms[:count]))

    def _uses_index_ahead(self, index: str) -> bool:
        cursor, depth = self.cursor, 0
        for at in range(cursor.at, len(cursor.tokens)):
            text = cursor.texts[at]
            depth += (text in v.OPENERS) - (text in v.CLOSERS)
            if depth < 0 or text in v.BIG or text in ("\\Sigma", "\\Pi"):
                return False
            if text == index and "_" in cursor.texts[at - 2 : at]:
                return True
        return False

    def _covered(
        self, body: t.Node, index: str, start: int, is_bracketed: bool
    ) -> tuple[t.Node, list[t.Node]]:
        """A product sign covers all factors, or stops before some that may be a prior's."""
        if not isinstance(body, t.Product):
            return body, []
        factors = list(body.factors)
        others = (
            at
            for at, x in enumerate(factors)
            if at and isinstance(x, t.Big) and x.operator == "prod"
        )
        end = next(others, len(factors))
        last = max((at for at in range(end) if _mentions(factors[at], index)), default=0)
        cuts = list(range(last + 1, end))
        if cuts == [end - 1] and not (body.dotted or is_bracketed or _is_density(factors[end - 1])):
            is_alike = t.names_in(factors[end - 1]) - {"e"} <= t.names_in(
                t.Product(body.factors[: end - 1])
            )
            cuts = [] if is_alike else cuts
        end = next((cut for cut in cuts if self.cursor.takes_other(f"reach{cut}", start)), end)
        covered = factors[0] if end == 1 else t.Product(tuple(factors[:end]), body.dotted)
        return covered, factors[end:]

    def _integral(self, low: t.Node | None, high: t.Node | None) -> t.Node:
        cursor = self.cursor
        self.integrals += 1
        body = t.ONE if self.at_differential() else self.expression()
        variable = None
        if self.at_differential():
            cursor.take()
            self.integrals -= 1
            variable = self.differential()
        else:
            self.integrals -= 1
        return t.Big("int", body, variable, None if high is None else low, high)

    def limit(self) -> t.Node:
        """What follows `\\lim_`."""
        cursor, approach = self.cursor, self.argument()
        if not (isinstance(approach, t.Relation) and approach.signs == ("->",)):
            cursor.fail("I cannot read what stands under this limit.")
        return t.Call("lim", (approach, self.expression()))

    def differential(self) -> t.Node:
        cursor = self.cursor
        variable = self.bracketed() if cursor.text in ("(", "{") else self.symbol()
        return t.Power(variable, self.exponent()) if cursor.accept("^") else variable

    def _derivative(self) -> t.Node | None:
        """What follows `\\frac`, if that is d/dx or df/dx."""
        cursor, top = self.cursor, self.cursor.at
        bottom = cursor.closers.get(top, top) + 1
        marks = (cursor.texts[top + 1], cursor.texts[bottom + 1])
        if bottom not in cursor.closers or not all(mark in _DIFFERENTIALS for mark in marks):
            return None
        if not (starts_variable(cursor.texts[bottom + 2]) or cursor.texts[bottom + 2] == "("):
            return None
        cursor.at += 2
        order = self.argument() if cursor.accept("^") else t.ONE
        body = None if cursor.text == "}" else self.expression()
        cursor.expect("}")
        cursor.at += 2
        variable = self.factor()
        cursor.expect("}")
        if order not in (t.ONE, t.TWO):
            cursor.fail("I read only first and second derivatives.", top)
        if order == t.TWO and isinstance(variable, t.Power):
            variable = variable.base
        if body is None:
            after = cursor.at
            body = self.expression() if cursor.text == "-" else self.product()
            if cursor.text in ("+", "-") and cursor.takes_other("scope", top):
                cursor.at = after
                body = self.expression()
        return t.Derivative(body, variable, 2 if order == t.TWO else 1)

    def between_limits(self, antiderivative: t.Node) -> t.Node:
        """`[F]_a^b`, with its variable after the limits if they name it."""
        variable, low, high = self._limits()
        if high is None and variable is not None and low is not None:
            return t.Call("at", (antiderivative, t.relate(variable, "=", low)))
        low, variable = (variable, None) if low is None else (low, variable)
        if low is None or high is None:
            self.cursor.fail("I do not read a subscript on a bracket.")
        high = high.operands[-1] if isinstance(high, t.Relation) else high
        return t.Call("between", (antiderivative, low, high, *filter(None, [variable])))


def _is_density(node: t.Node) -> bool:
    return isinstance(node, t.Call) and node.name not in v.ELEMENTARY


def _mentions(node: t.Node, index: str) -> bool:
    if isinstance(node, t.Big) and node.operator != "int":
        return False
    return node == t.Name(index) or any(_mentions(child, index) for child in node.children())
