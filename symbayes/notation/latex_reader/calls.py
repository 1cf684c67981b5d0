"""Settles what a bracket after a symbol means: a function's arguments, or a further factor."""

from abc import ABC

from symbayes.notation import tree as t
from symbayes.notation.latex_reader import vocabulary as v
from symbayes.notation.latex_reader.symbols import Symbols, starts_variable
from symbayes.notation.names import GREEK, name_parts

_QUESTIONS = {"p": "p", "f": "p", "pi": "p", "P": "P", "E": "E", "V": "Var"}
_SPECIAL = {"Gamma": "Gamma", "Phi": "Phi", "psi": "digamma", "psi'": "trigamma"}
_OFTEN_FUNCTIONS = {"g", "h", "L", "l", "ell", "F", "I", "J", "q"}
_COUNTS = {"n", "N", "m", "a", "x", "y"}
_ONLY_IN_ARGUMENTS = {",", ";", "\\mid", *v.SIGNS}
_SQUARED = (["^", "2", "("], ["^", "2", "["])


class Calls(Symbols, ABC):
    def asked(self, name: str, symbol: t.Name) -> t.Node:
        """A question with the arguments that come next."""
        given = self._given
        return self._question(name, symbol, given, self.arguments())

    def _question(
        self, name: str, symbol: t.Name, given: tuple[t.Node, ...], arguments: tuple[t.Node, ...]
    ) -> t.Node:
        """E_{θ | y}(θ) is E(θ | y), and f_Y(y) is p(y). Any other subscript leaves a doubt."""
        first, below = arguments[0], [x.lower() for x in name_parts(symbol.name).subscripts]
        target = first.targets[0] if isinstance(first, t.Given) else first
        if below and not given and not (name == "p" and t.Name(below[0]) == target):
            self.cursor.takes_other("subscript")
        is_given_below = given and not isinstance(first, t.Given)
        return t.Call(name, (t.Given(arguments, given),) if is_given_below else arguments)

    def named(self) -> t.Node:
        symbol = self.symbol()
        cursor = self.cursor
        if symbol == t.Name("chi") and self._script(cursor.at + 1) == ["2"]:
            return self._chi_square(symbol)
        if symbol == t.Name("E") and cursor.texts[cursor.at : cursor.at + 3] in _SQUARED:
            cursor.at += 2
            return t.Power(self.asked("E", t.Name("E")), t.TWO)
        is_expectation = isinstance(symbol, t.Name) and name_parts(symbol.name).stem in ("E", "P")
        brackets = ("(", "[", "\\{") if is_expectation or symbol == t.Name("V") else ("(",)
        if symbol == t.Name("Gamma") and cursor.text in ("{", "["):
            return t.Call("Gamma", self.arguments())
        if cursor.text not in brackets:
            return symbol
        if isinstance(symbol, t.Index) and isinstance(symbol.base, t.Name):
            name, inside = symbol.base.name, cursor.inside()
            if name == "I" and len(symbol.indices) == 1 and inside.count(",") == 1:
                return t.Call("BetaCdf", (*symbol.indices, *self.arguments()))
            if name == "t" and len(symbol.indices) == 1 and "," in inside:
                return _with_first(symbol.indices[0], self.arguments())
            is_call = _ONLY_IN_ARGUMENTS & set(inside) or (name in _QUESTIONS and len(inside) == 1)
            return t.Call(f"{name}_i", self.arguments()) if is_call else symbol
        return self.applied(symbol) if isinstance(symbol, t.Name) else symbol

    def _chi_square(self, symbol: t.Node) -> t.Node:
        cursor = self.cursor
        after = self._script_end(cursor.at + 1)
        if cursor.texts[after] != "(":
            return symbol
        cursor.at = after
        return t.Call("Chi2", self.arguments())

    def applied(self, symbol: t.Name, is_function: bool = False) -> t.Node:
        """The symbol before a bracket: a function with its arguments, or only a factor."""
        cursor, name = self.cursor, symbol.name
        stem, accent, subscripts, primes = name_parts(name)
        inside = cursor.inside()
        is_function |= f"{name}()" in self.symbols and not {"+", "-"} & set(inside)
        if not (is_function or _ONLY_IN_ARGUMENTS & set(inside) or self._is_function(name, inside)):
            return symbol
        given, arguments = self._given, self.arguments()
        is_own = f"{stem}()" in self.symbols and not isinstance(arguments[0], t.Given | t.Relation)
        is_own |= stem in ("p", "f", "pi") and any(x.isdigit() and x != "0" for x in subscripts)
        if stem in _QUESTIONS and not (accent or primes or is_own):
            return self._question(_QUESTIONS[stem], symbol, given, arguments)
        match stem, subscripts, arguments:
            case "I", (order,), (x,) if order.isdigit():
                return t.Call("besseli", (t.Number(order), x))
            case "I", (x,), (_, _) if (x.isalpha() and x.islower()) or x.replace(
                "0.", "", 1
            ).isdigit():
                return t.Call("BetaCdf", (t.Name(x) if x.isalpha() else t.Number(x), *arguments))
            case "t", (df,), _:
                return _with_first(t.Number(df) if df.isdigit() else t.Name(df), arguments)
            case "Phi", (), (t.Given((x,), (_, _) as parameters),):
                return t.Call("pN", (x, *parameters))
            case "beta", (), (_, _):
                return t.Call("B", arguments)
        return t.Call(_SPECIAL.get(name, name), arguments)

    def _is_function(self, name: str, inside: list[str]) -> bool:
        cursor, stem = self.cursor, name_parts(name).stem
        is_sum, is_symbol = "+" in inside or "-" in inside, name in self.symbols
        if self.has_matrices and stem in ("V", "B", "Gamma"):
            return stem != "V"
        if is_sum and any(v.LETTERS.get(text, text) == name for text in inside):
            return False  # p(1 - p)
        if name == "Gamma" or (not is_symbol and (stem in ("E", "V", "P") or name in _SPECIAL)):
            return True
        is_raised = cursor.texts[cursor.closers[cursor.at] + 1] == "^"
        if stem in _QUESTIONS or stem in _OFTEN_FUNCTIONS or f"{name}()" in self.symbols:
            is_likely = not is_sum and not (is_symbol and is_raised)
        elif inside and starts_variable(inside[0]) and not is_sum:
            is_one_symbol = len(inside) == 1 or (len(inside) in (3, 5) and inside[1] == "_")
            is_factor = is_symbol and (is_raised or stem in GREEK or stem in _COUNTS)
            is_likely = is_one_symbol and not is_factor
        else:
            return False
        return is_likely != cursor.takes_other("function")


def _with_first(df: t.Node, arguments: tuple[t.Node, ...]) -> t.Node:
    """`t_ν(μ, σ²)` as `t(ν, μ, σ²)`."""
    match arguments:
        case (t.Given(targets, parameters),):
            return t.Call("t", (t.Given(targets, (df, *parameters)),))
    return t.Call("t", (df, *arguments))
