"""Prints a written tree as LaTeX that needs only amsmath."""

from collections.abc import Mapping
from copy import copy
from functools import cached_property
from types import MappingProxyType

from symbayes.notation import tree as t
from symbayes.notation.composing import holds, untinted
from symbayes.notation.names import GREEK, name_parts
from symbayes.notation.printer import Binding, Printer, is_of_a_variable, leading, shortened
from symbayes.notation.typeset import matrix_rows, subscripted

SIGNS = {
    "+": "+", "-": "-", ",": ", ", "|": r" \mid ", "=": " = ", "!=": r" \neq ", "<": " < ",
    "<=": r" \le ", ">": " > ", ">=": r" \ge ", "in": r" \in ", "~": r" \sim ",
    "iid": r" \overset{\text{iid}}{\sim} ", "propto": r" \propto ", "approx": r" \approx ",
    "->": r" \to ", "and": r" \text{ and } ", "or": r" \text{ or } ", "union": r" \cup ",
}  # fmt: skip
_FUNCTIONS = {
    "Gamma": r"\Gamma", "digamma": r"\psi", "trigamma": r"\psi'", "Phi": r"\Phi", "p": "p",
    "P": "P", "B": "B", "I": "I", "information": "J",
    **{name: rf"\{name}" for name in ("sin", "cos", "tan", "arctan", "sinh", "cosh", "tanh")},
    "max": r"\max", "min": r"\min",
}  # fmt: skip
_ACCENTS = {"new": "tilde", "hat": "hat", "bar": "bar"}
_WIDE_ACCENTS = {"new": "widetilde", "hat": "widehat", "bar": "overline"}
_ESCAPES = str.maketrans(
    {letter: rf"\{letter}" for letter in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def escape(words: str) -> str:
    """Words that stay words in LaTeX."""
    return words.translate(_ESCAPES)


def _is_word(node: t.Node) -> bool:
    """Whether a factor is a name of several Latin letters, which would run into its neighbour."""
    match node:
        case t.Index(base, _) | t.Power(base, _) | t.Call("mean", (base,)):
            return _is_word(base)
        case t.Name(name) if len(name) > 1:
            stem = name_parts(name).stem
            return len(stem) > 1 and stem not in GREEK and stem != "oo"
    return False


def _is_statistic(node: t.Big) -> bool:
    """Whether it sums a sample's items, or their powers, logarithms or products, and no more."""
    is_over_items = node.operator == "sum" and node.low == t.ONE and holds(node.body, t.Index)
    return is_over_items and not holds(node.body, t.Sum, t.Fraction, t.Big)


class LatexPrinter(Printer):
    """With `colours`, the parts of prior and data stand in the macros \\prior and \\data.

    `symbols` maps a name to the LaTeX that stands for it. `inline` keeps formulas one line high.
    With `small_sums`, so does a statistic such as the sum of a sample, which then needs no tall
    brackets.
    """

    def __init__(
        self,
        colours: bool = False,
        symbols: Mapping[str, str] = MappingProxyType({}),
        inline: bool = False,
        small_sums: bool = False,
    ) -> None:
        self.colours, self.symbols, self.inline = colours, symbols, inline
        self.small_sums = small_sums

    @cached_property
    def _small(self) -> "LatexPrinter":
        """The printer for an exponent, an index or a limit."""
        small = copy(self)
        small.inline, small.small_sums = True, False
        return small

    @cached_property
    def _stacked(self) -> "LatexPrinter":
        """The printer for the parts of a fraction, where TeX makes a sum sign small by itself."""
        if not self.small_sums:
            return self
        return type(self)(self.colours, self.symbols)

    def _is_tall(self, node: t.Node) -> bool:
        match node:
            case t.Name() | t.Number():
                return False
            case t.Big():
                return not (self.small_sums and _is_statistic(node))
            case t.Fraction() | t.Cases() | t.Derivative() | t.Call("binomial"):
                return True
            case t.Power(base, _):
                return self._is_tall(base)
            case t.Group() if matrix_rows(node):
                return True
        return any(map(self._is_tall, node.children()))

    def fence(self, opener: str, inside: str, closer: str, *nodes: t.Node) -> str:
        if not self.inline and r"\underbrace" in inside:
            return rf"\Bigl{opener}{inside}\Bigr{closer}"
        if not self.inline and any(map(self._is_tall, nodes)):
            return rf"\left{opener}{inside}\right{closer}"
        return f"{opener}{inside}{closer}"

    def bracket(self, node: t.Node) -> str:
        holds_brackets = r"\left(" in (inside := self(node))
        return self.fence("[", inside, "]", node) if holds_brackets else self._round(inside, node)

    def _round(self, inside: str, *nodes: t.Node) -> str:
        return self.fence("(", inside, ")", *nodes)

    def sign(self, name: str) -> str:
        return SIGNS[name]

    def binding(self, node: t.Node) -> Binding:
        if self.inline and isinstance(node, t.Fraction):
            return Binding.OPEN
        return super().binding(node)

    def last_factor(self, node: t.Node) -> str:
        is_slashed = self.inline and isinstance(untinted(node), t.Fraction)
        return self.bracket(node) if is_slashed else super().last_factor(node)

    def between(self, left: t.Node, right: t.Node, dotted: bool) -> str:
        left, first = untinted(left), leading(right)
        while isinstance(left, t.Product):
            left = untinted(left.factors[-1])
        if isinstance(left, t.Labelled):
            left = untinted(left.body)
        is_fraction = isinstance(first, t.Fraction)
        if dotted or (is_fraction and isinstance(left, t.Number | t.Fraction)):
            return r" \cdot "
        match left:
            case t.Call("log"):
                return r" \cdot "
            case _ if isinstance(first, t.Call) and first.name in ("p", "P"):
                return r"\, "
            case _ if _is_word(first) or _is_word(left):
                return r"\, "
            case _ if self.small_sums and isinstance(first, t.Big) and _is_statistic(first):
                return r"\, "
            case t.Applied():
                return r"\, "
            case t.Call(name) if name not in ("binomial", "mean", "exp"):
                return r"\, "
            case t.Fraction() if not isinstance(first, t.Big | t.Call):
                return r"\, "
            case t.Name() if self.binding(right) < Binding.OPEN:
                return ""
            case t.Number():
                return ""
        return " "

    def print_number(self, node: t.Number) -> str:
        digits, _, exponent = node.text.lower().partition("e")
        if not exponent:
            return digits
        scale = f"10^{{{int(exponent)}}}"
        return scale if digits == "1" else rf"{digits} \times {scale}"

    def print_name(self, node: t.Name, *indices: str) -> str:
        if node.name in self.symbols:
            own = self.symbols[node.name]
            return f"{{{own}}}{_script('_', ','.join(indices))}" if indices else own
        if node.name == "oo":
            return r"\infty"
        if node.name.isalpha() and not indices:
            return _letters(node.name, "mathit")
        stem, accent, subscripts, primes = name_parts(node.name)
        text = self.symbols.get(stem) or _letters(stem, "mathit")
        if accent in _ACCENTS:
            accents = _WIDE_ACCENTS if text.startswith(r"\mathit") else _ACCENTS
            text = rf"\{accents[accent]}{{{text}}}"
        if lowered := [_letters(part, "mathrm") for part in subscripts] + list(indices):
            text += _script("_", ",".join(lowered))
        return text + "'" * primes + ("^*" if accent == "star" else "")

    def print_index(self, node: t.Index) -> str:
        match node:
            case t.Index(base, (t.Range(low, high),)):
                ends = [self(t.Index(base, (end,))) for end in (low, high)]
                return r", \dots, ".join(ends)
            case t.Index(t.Name() as base, indices):
                return self.print_name(base, *map(self._small, indices))
        return self.bracket(node.base) + _script("_", ",".join(map(self._small, node.indices)))

    def print_neg(self, node: t.Neg) -> str:
        return "-" + self.operand(node.operand, Binding.OPEN)

    def print_fraction(self, node: t.Fraction) -> str:
        if self.inline:
            top = self.operand(node.numerator, Binding.PRODUCT)
            return f"{top}/{self.operand(node.denominator, Binding.POWER)}"
        return rf"\frac{{{self._stacked(node.numerator)}}}{{{self._stacked(node.denominator)}}}"

    def print_power(self, node: t.Power) -> str:
        base = self.operand(node.base, Binding.ATOM)
        if base.endswith(("'", "^*")):
            base = f"({base})"
        return base + _script("^", self._small(node.exponent))

    def print_call(self, node: t.Call) -> str:
        match node.name, node.arguments:
            case "exp", (x,):
                return r"\exp" + self.fence(r"\{", self(x), r"\}", x)
            case "log", (x,) if self._follows_log(untinted(x)):
                return rf"\log {self(x)}"
            case "log", (x,):
                return r"\log" + self.bracket(x)
            case "sqrt", (x,):
                return rf"\sqrt{{{self(x)}}}"
            case "abs", (x,):
                return self.fence(r"\lvert ", self(x), r"\rvert", x)
            case "floor", (x,):
                return self.fence(r"\lfloor ", self(x), r"\rfloor", x)
            case "ceiling", (x,):
                return self.fence(r"\lceil ", self(x), r"\rceil", x)
            case "binomial", (n, k):
                return rf"\binom{{{self(n)}}}{{{self(k)}}}"
            case "factorial", (x,):
                return self.operand(x, Binding.ATOM) + "!"
            case "mean", (t.Name(name),):
                return self.print_name(t.Name(name.rstrip("'") + "_bar"))
            case "NormalQuantile", _:
                return r"\Phi^{-1}" + self._arguments(node.arguments)
        if form := subscripted(node):
            lowered = self._small(form.lowered).replace(r",\ ", ", ")
            name = form.letter + "^{-1}" * form.is_inverse + _script("_", lowered)
            return name + self._arguments(form.arguments)
        own = self.symbols.get(f"{node.name}()") or _FUNCTIONS.get(node.name)
        return (own or _operator(node.name)) + self._arguments(node.arguments)

    def _follows_log(self, argument: t.Node) -> bool:
        is_stacked = isinstance(argument, t.Fraction) and not self.inline
        is_call = isinstance(argument, t.Call) and argument.name in ("p", "Gamma")
        is_atom = self.binding(argument) == Binding.ATOM
        return (
            is_stacked or is_call or (is_atom and isinstance(argument, t.Name | t.Index | t.Number))
        )

    def _arguments(self, arguments: tuple[t.Node, ...]) -> str:
        return self._round(self.commas(arguments), *arguments)

    def print_law(self, node: t.Law) -> str:
        is_plain = all(self.binding(x) >= Binding.POWER for x in node.arguments)
        inside = (self.sign(",") if is_plain else r",\ ").join(map(self, node.arguments))
        return _operator(node.name) + self._round(inside, *node.arguments)

    def print_keyword(self, node: t.Keyword) -> str:
        return rf"\text{{{escape(node.name)}}} = {self(node.value)}"

    def print_clauses(self, node: t.Clauses) -> str:
        return r", \quad ".join(map(self, node.parts))

    def print_group(self, node: t.Group) -> str:
        if rows := matrix_rows(node):
            body = r" \\ ".join(" & ".join(map(self, row)) or r"\vdots" for row in rows)
            if self.inline:
                return rf"\left(\begin{{smallmatrix}} {body} \end{{smallmatrix}}\right)"
            return rf"\begin{{pmatrix}} {body} \end{{pmatrix}}"
        opener, closer = (r"\{", r"\}") if node.brackets == "{}" else tuple(node.brackets)
        return self.fence(opener, self.commas(node.items), closer, *node.items)

    def print_numbers(self, node: t.Numbers) -> str:
        return self(shortened(node))

    def print_pair(self, node: t.Pair) -> str:
        return rf"{self(node.key)}\colon {self(node.value)}"

    def print_range(self, node: t.Range) -> str:
        return self.commas((node.low, t.Dots(), node.high))

    def print_dots(self, node: t.Dots) -> str:
        return r"\dots"

    def print_big(self, node: t.Big) -> str:
        low = [] if node.low is None else [self._small(node.low)]
        variable = [] if node.variable is None else [self(node.variable)]
        below = low if node.operator == "int" else variable + low
        sign = f"\\{node.operator}" + (_script("_", "=".join(below)) if below else "")
        if node.high is not None:
            sign += _script("^", self._small(node.high))
        body = self.operand(node.body, Binding.OPEN)
        if self.small_sums and _is_statistic(node):
            return rf"{{\textstyle {sign} {body}}}"
        return rf"{sign} {body}\, d{variable[0]}" if node.operator == "int" else f"{sign} {body}"

    def print_derivative(self, node: t.Derivative) -> str:
        order = "" if node.order == 1 else f"^{node.order}"
        variable = self.operand(node.variable, Binding.ATOM)
        if is_of_a_variable(node):
            return rf"\frac{{d{self(node.body)}}}{{d{self(node.variable)}}}"
        sign = rf"\frac{{\partial{order}}}{{\partial {variable}{order}}}"
        return f"{sign} {self.operand(node.body, Binding.OPEN)}"

    def print_cases(self, node: t.Cases) -> str:
        rows = [
            self._full_size(value) + " & " + (r"\text{otherwise}" if when is None else self(when))
            for value, when in node.rows
        ]
        return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"

    def _full_size(self, node: t.Node) -> str:
        return rf"\displaystyle {self(node)}" if self._is_tall(node) else self(node)

    def print_tinted(self, node: t.Tinted) -> str:
        return rf"\{node.role}{{{self(node.body)}}}" if self.colours else self(node.body)

    def print_labelled(self, node: t.Labelled) -> str:
        return rf"{{\underbrace{{{self(node.body)}}}_{{{self._small(node.label)}}}}}"

    def print_words(self, node: t.Words) -> str:
        return rf"\text{{{escape(node.text)}}}"


def _letters(word: str, font: str) -> str:
    if word in GREEK:
        return f"\\{word}"
    return word if len(word) == 1 or word.isdigit() else rf"\{font}{{{escape(word)}}}"


def _script(sign: str, text: str) -> str:
    return sign + (text if len(text) == 1 else f"{{{text}}}")


def _operator(name: str) -> str:
    return rf"\operatorname{{{escape(name)}}}"


def latex(node: t.Node) -> str:
    return LatexPrinter()(node)
