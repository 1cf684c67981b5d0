"""Prints a written tree on one line of a terminal."""

from symbayes.notation import tree as t
from symbayes.notation.composing import extent, untinted
from symbayes.notation.names import GREEK, name_parts
from symbayes.notation.printer import Binding, Printer, is_of_a_variable, shortened

SIGNS = {
    "+": " + ", "-": " − ", ",": ", ", "|": " | ", "=": " = ", "!=": " ≠ ", "<": " < ",
    "<=": " ≤ ", ">": " > ", ">=": " ≥ ", "in": " ∈ ", "~": " ~ ", "iid": " ~ iid ",
    "propto": " ∝ ", "approx": " ≈ ", "->": " → ", "and": " and ", "or": " or ",
    "union": " ∪ ",
}  # fmt: skip
_FUNCTIONS = {
    "Gamma": "Γ", "digamma": "ψ", "trigamma": "ψ′", "Phi": "Φ", "binomial": "C",
    "NormalQuantile": "Φ⁻¹", "information": "J",
}  # fmt: skip
_OPERATORS = {"sum": "Σ", "prod": "Π"}
_INDICES = ("i", "j", "k", "l", "t")
"""A sum from 1 over one of these runs over a sample, and needs no limits."""
_ACCENTS = {"new": "\u0303", "hat": "\u0302", "bar": "\u0304"}
_RAISED = dict(zip("0123456789−nT", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻ⁿᵀ", strict=True))
_LOWERED = dict(zip("0123456789aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True))


def _shifted(text: str, letters: dict[str, str]) -> str | None:
    return "".join(map(letters.__getitem__, text)) if set(text) <= letters.keys() else None


def _lowered(text: str) -> str:
    is_word = len(text) > 1 and text.isalpha()
    return (None if is_word else _shifted(text, _LOWERED)) or f"_{text}"


class UnicodePrinter(Printer):
    def bracket(self, node: t.Node) -> str:
        return f"({self(node)})"

    def sign(self, name: str) -> str:
        return SIGNS[name]

    def binding(self, node: t.Node) -> Binding:
        match node:
            case t.Fraction():
                return Binding.OPEN
            case t.Cases():
                return Binding.RELATION
            case t.Call("exp" | "log"):
                return Binding.ATOM
        return super().binding(node)

    def factor(self, node: t.Node) -> str:
        return self(node) if self._is_quotient(node) else super().factor(node)

    def last_factor(self, node: t.Node) -> str:
        """`a/b · (1/2)`: a short fraction would seem to belong to what stands before it."""
        inner = untinted(node.body if isinstance(node, t.Labelled) else node)
        is_short = isinstance(inner, t.Fraction) and extent(inner) == 2
        return self.bracket(node) if is_short else super().last_factor(node)

    def _is_quotient(self, node: t.Node) -> bool:
        node = untinted(node.body if isinstance(node, t.Labelled) else node)
        if isinstance(node, t.Product):
            return self._is_quotient(node.factors[-1])
        return isinstance(node, t.Fraction)

    def between(self, left: t.Node, right: t.Node, dotted: bool) -> str:
        if dotted or self._is_quotient(left) or isinstance(untinted(right), t.Fraction):
            return " · "
        left, right = untinted(left), untinted(right)
        starts = right.base if isinstance(right, t.Power) else right
        is_short = isinstance(left, t.Number) or self._is_compact(left)
        return "" if is_short and self._is_compact(starts) and starts != t.Name("e") else " "

    def _is_compact(self, node: t.Node) -> bool:
        """Whether a factor is one letter, with its marks, or stands in brackets."""
        match node:
            case t.Name(name):
                stem = name_parts(name).stem
                return len(GREEK.get(stem, stem)) == 1 and "_" not in self(node)
            case t.Index(base, _) | t.Call("mean", (base,)) | t.Power(t.Name() as base, t.TWO):
                return self._is_compact(base)
        return self.binding(node) < Binding.OPEN

    def print_number(self, node: t.Number) -> str:
        digits, _, exponent = node.text.lower().partition("e")
        if not exponent:
            return digits
        scale = f"10{_shifted(str(int(exponent)).replace('-', '−'), _RAISED)}"
        return scale if digits == "1" else f"{digits} × {scale}"

    def print_name(self, node: t.Name) -> str:
        if node.name == "oo":
            return "∞"
        stem, accent, subscripts, primes = name_parts(node.name)
        text = GREEK.get(stem, stem)
        if accent in _ACCENTS:
            text += _ACCENTS[accent] if len(text) == 1 else f"_{accent}"
        text += "".join(_lowered(GREEK.get(part, part)) for part in subscripts)
        return text + "′" * primes + ("*" if accent == "star" else "")

    def print_index(self, node: t.Index) -> str:
        match node.indices:
            case (t.Range(low, high),):
                return ", …, ".join(self(t.Index(node.base, (end,))) for end in (low, high))
        inside = self.commas(node.indices)
        return self.operand(node.base, Binding.ATOM) + (_shifted(inside, _LOWERED) or f"[{inside}]")

    def print_neg(self, node: t.Neg) -> str:
        return "−" + self.operand(node.operand, Binding.OPEN)

    def print_fraction(self, node: t.Fraction) -> str:
        top = self.operand(node.numerator, Binding.PRODUCT)
        if isinstance(untinted(node.numerator), t.Product) and " · " in top:
            top = self.bracket(node.numerator)
        return f"{top}/{self.operand(node.denominator, Binding.POWER)}"

    def print_power(self, node: t.Power) -> str:
        return self.operand(node.base, Binding.ATOM) + self._raised(node.exponent)

    def _raised(self, node: t.Node) -> str:
        is_letter = isinstance(untinted(node), t.Name | t.Index | t.Number)
        text = self(node)
        return _shifted(text, _RAISED) or (f"^{text}" if is_letter else f"^({text})")

    def print_call(self, node: t.Call) -> str:
        match node.name, node.arguments:
            case "sqrt", (x,):
                return "√" + self.operand(x, Binding.ATOM)
            case "abs", (x,):
                return f"|{self(x)}|"
            case "floor", (x,):
                return f"⌊{self(x)}⌋"
            case "ceiling", (x,):
                return f"⌈{self(x)}⌉"
            case "factorial", (x,):
                return self.operand(x, Binding.ATOM) + "!"
            case "mean", (t.Name(name),):
                return self(t.Name(name.rstrip("'") + "_bar"))
            case "besseli", (order, x):
                return f"I{_lowered(self(order))}({self(x)})"
        return f"{_FUNCTIONS.get(node.name, node.name)}({self.commas(node.arguments)})"

    def print_law(self, node: t.Law) -> str:
        return f"{node.name}({self.commas(node.arguments)})"

    def print_keyword(self, node: t.Keyword) -> str:
        return f"{node.name} = {self(node.value)}"

    def print_clauses(self, node: t.Clauses) -> str:
        return ",  ".join(map(self, node.parts))

    def print_group(self, node: t.Group) -> str:
        return node.brackets[0] + self.commas(node.items) + node.brackets[1]

    def print_numbers(self, node: t.Numbers) -> str:
        return self(shortened(node))

    def print_pair(self, node: t.Pair) -> str:
        return f"{self(node.key)}: {self(node.value)}"

    def print_range(self, node: t.Range) -> str:
        return self.commas((node.low, t.Dots(), node.high))

    def print_dots(self, node: t.Dots) -> str:
        return "…"

    def print_big(self, node: t.Big) -> str:
        sign = _OPERATORS.get(node.operator, node.operator)
        body = self.operand(node.body, Binding.OPEN)
        variable = self(node.variable) if node.variable else ""
        ends = self.commas((node.low, node.high)) if node.low and node.high else ""
        if node.operator == "int":
            limits = f"[{ends}]" if ends else ""
            return f"∫{limits} {body} d{variable}" if variable else f"∫{limits} {body}"
        if node.low and node.high and not (node.low == t.ONE and variable in _INDICES):
            return f"{sign}[{variable} = {self(t.Range(node.low, node.high))}] {body}"
        return f"{sign}{variable and _lowered(variable)} {body}"

    def print_derivative(self, node: t.Derivative) -> str:
        order = "" if node.order == 1 else _RAISED[str(node.order)]
        variable = self.operand(node.variable, Binding.ATOM)
        if is_of_a_variable(node):
            return f"d{self(node.body)}/d{self(node.variable)}"
        return f"∂{order}/∂{variable}{order} {self.operand(node.body, Binding.OPEN)}"

    def print_cases(self, node: t.Cases) -> str:
        return ";  ".join(
            self.operand(value, Binding.SUM)
            + (" otherwise" if when is None else f" if {self(when)}")
            for value, when in node.rows
        )

    def print_tinted(self, node: t.Tinted) -> str:
        return self(node.body)

    def print_labelled(self, node: t.Labelled) -> str:
        return self(node.body)

    def print_words(self, node: t.Words) -> str:
        return node.text


def unicode(node: t.Node) -> str:
    return UnicodePrinter()(node)
