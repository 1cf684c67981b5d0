"""Prints a written tree as MathML, which browsers typeset without scripts or fonts to load."""

from html import escape

from symbayes.notation import tree as t
from symbayes.notation.composing import untinted
from symbayes.notation.names import GREEK, name_parts
from symbayes.notation.printer import Binding, Printer, is_of_a_variable, leading, shortened
from symbayes.notation.typeset import matrix_rows, subscripted
from symbayes.notation.unicode import SIGNS

_FUNCTIONS = {"digamma": "psi", "trigamma": "psi'", "information": "J"}
_OPERATORS = {"sum": "∑", "prod": "∏", "int": "∫"}
_ACCENTS = {"new": "~", "hat": "^", "bar": "¯"}
_THIN = '<mspace width="0.17em"></mspace>'
_THICK = '<mspace width="0.28em"></mspace>'
_TIGHT = ' lspace="0" rspace="0"'


def _tag(name: str, *children: str, attributes: str = "") -> str:
    return f"<{name}{attributes}>{''.join(children)}</{name}>"


def _row(*children: str) -> str:
    return _tag("mrow", *children)


def _mo(sign: str, attributes: str = "") -> str:
    return _tag("mo", escape(sign), attributes=attributes)


def _letters(word: str) -> str:
    if word.isdigit():
        return _tag("mn", word)
    is_upright = word in GREEK and word[0].isupper()
    return _tag(
        "mi", escape(GREEK.get(word, word)), attributes=' mathvariant="normal"' * is_upright
    )


def _fence(opener: str, inside: str, closer: str) -> str:
    is_tall = any(tag in inside for tag in ("<mfrac", "<mtable", "∑", "∏", "∫"))
    attributes = "" if is_tall else ' stretchy="false"'
    return _row(_mo(opener, attributes), _row(inside), _mo(closer, attributes))


class MathmlPrinter(Printer):
    """The parts of prior and data have the classes `prior` and `data`, for a style sheet."""

    def bracket(self, node: t.Node) -> str:
        return _fence("(", self(node), ")")

    def sign(self, name: str) -> str:
        if name in ("and", "or"):
            return _tag("mtext", f"\u00a0{name}\u00a0")
        if name == "iid":
            return _THICK + _tag("mover", _mo("∼", _TIGHT), _tag("mtext", "iid")) + _THICK
        if name == "|":
            return _mo("|", ' lspace="0.22em" rspace="0.22em" stretchy="false"')
        return _mo(SIGNS[name].strip().replace("~", "∼"))

    def between(self, left: t.Node, right: t.Node, dotted: bool) -> str:
        is_stacked = isinstance(leading(right), t.Fraction)
        if dotted or (is_stacked and isinstance(untinted(left), t.Number | t.Fraction)):
            return _mo("⋅")
        is_tight = isinstance(untinted(left), t.Name | t.Number) and not isinstance(right, t.Call)
        return "" if is_tight else _THIN

    def print_number(self, node: t.Number) -> str:
        digits, _, exponent = node.text.lower().partition("e")
        if not exponent:
            return _tag("mn", escape(digits))
        scale = _tag("msup", _tag("mn", "10"), _tag("mn", str(int(exponent)).replace("-", "−")))
        return scale if digits == "1" else _row(_tag("mn", escape(digits)), _mo("×"), scale)

    def print_name(self, node: t.Name, *indices: str) -> str:
        if node.name == "oo":
            return _tag("mi", "∞")
        stem, accent, subscripts, primes = name_parts(node.name)
        text = _letters(stem)
        if accent in _ACCENTS:
            mark = _mo(_ACCENTS[accent], ' stretchy="false"')
            text = _tag("mover", text, mark, attributes=' accent="true"')
        if lowered := [*map(_letters, subscripts), *indices]:
            text = _tag("msub", text, _row(_mo(",").join(lowered)))
        raised = "′" * primes + "∗" * (accent == "star")
        return _tag("msup", text, _mo(raised)) if raised else text

    def print_index(self, node: t.Index) -> str:
        match node:
            case t.Index(base, (t.Range(low, high),)):
                return self.commas((t.Index(base, (low,)), t.Dots(), t.Index(base, (high,))))
            case t.Index(t.Name() as base, indices):
                return self.print_name(base, *map(self, indices))
        return _tag("msub", self.bracket(node.base), _row(self.commas(node.indices)))

    def print_neg(self, node: t.Neg) -> str:
        return _row(_mo("−", ' form="prefix"'), self.operand(node.operand, Binding.OPEN))

    def print_fraction(self, node: t.Fraction) -> str:
        return _tag("mfrac", _row(self(node.numerator)), _row(self(node.denominator)))

    def print_power(self, node: t.Power) -> str:
        base = self.operand(node.base, Binding.ATOM)
        if isinstance(node.base, t.Name | t.Index) and base.startswith("<msub>"):
            lowered = base.removeprefix("<msub>").removesuffix("</msub>")
            return _tag("msubsup", lowered, _row(self(node.exponent)))
        return _tag("msup", _row(base), _row(self(node.exponent)))

    def print_call(self, node: t.Call) -> str:
        match node.name, node.arguments:
            case "exp", (x,):
                return _row(_letters("exp"), _fence("{", self(x), "}"))
            case "sqrt", (x,):
                return _tag("msqrt", self(x))
            case "abs", (x,):
                return _fence("|", self(x), "|")
            case "floor", (x,):
                return _fence("⌊", self(x), "⌋")
            case "ceiling", (x,):
                return _fence("⌈", self(x), "⌉")
            case "binomial", (n, k):
                pair = _tag("mfrac", _row(self(n)), _row(self(k)), attributes=' linethickness="0"')
                return _fence("(", pair, ")")
            case "factorial", (x,):
                return _row(self.operand(x, Binding.ATOM), _mo("!"))
            case "mean", (t.Name(name),):
                return self.print_name(t.Name(name.rstrip("'") + "_bar"))
            case "NormalQuantile", (x,):
                return _row(self(t.Power(t.Name("Phi"), t.Neg(t.ONE))), self.bracket(x))
        if form := subscripted(node):
            scripts = [_row(self(form.lowered)), *[self(t.Neg(t.ONE))] * form.is_inverse]
            name = _tag("msubsup" if form.is_inverse else "msub", _letters(form.letter), *scripts)
            return _row(name, _fence("(", self.commas(form.arguments), ")"))
        return self._applied(_FUNCTIONS.get(node.name, node.name), node.arguments)

    def _applied(self, name: str, arguments: tuple[t.Node, ...]) -> str:
        is_symbol = name_parts(name).stem in GREEK or len(name_parts(name).stem) == 1
        head = self.print_name(t.Name(name)) if is_symbol and name.isascii() else _letters(name)
        return _row(head, _fence("(", self.commas(arguments), ")"))

    def print_law(self, node: t.Law) -> str:
        name = _tag("mi", escape(node.name), attributes=' mathvariant="normal"')
        return _row(name, _fence("(", self.commas(node.arguments), ")"))

    def print_keyword(self, node: t.Keyword) -> str:
        return _tag("mtext", escape(node.name)) + _mo("=") + self(node.value)

    def print_clauses(self, node: t.Clauses) -> str:
        return (_mo(",") + '<mspace width="1em"></mspace>').join(map(self, node.parts))

    def print_group(self, node: t.Group) -> str:
        if rows := matrix_rows(node):
            cells = ([_tag("mtd", self(x)) for x in row] or [_tag("mtd", _mo("⋮"))] for row in rows)
            return _fence("(", _tag("mtable", *(_tag("mtr", *row) for row in cells)), ")")
        return _fence(node.brackets[0], self.commas(node.items), node.brackets[1])

    def print_numbers(self, node: t.Numbers) -> str:
        return self(shortened(node))

    def print_pair(self, node: t.Pair) -> str:
        return self(node.key) + _mo(":", ' lspace="0"') + self(node.value)

    def print_range(self, node: t.Range) -> str:
        return self.commas((node.low, t.Dots(), node.high))

    def print_dots(self, node: t.Dots) -> str:
        return _tag("mi", "…")

    def print_big(self, node: t.Big) -> str:
        is_integral = node.operator == "int"
        sign = _mo(_OPERATORS.get(node.operator, node.operator))
        below = [x for x in (None if is_integral else node.variable, node.low) if x is not None]
        if below or node.high is not None:
            limits = (
                _row(_mo("=").join(map(self, below))),
                _row(self(node.high) if node.high else ""),
            )
            sign = _tag("msubsup" if is_integral else "munderover", sign, *limits)
        body = self.operand(node.body, Binding.OPEN)
        if is_integral and node.variable is not None:
            body += _THIN + _letters("d") + self(node.variable)
        return _row(sign, body)

    def print_derivative(self, node: t.Derivative) -> str:
        def raised(text: str) -> str:
            return text if node.order == 1 else _tag("msup", text, _tag("mn", str(node.order)))

        if is_of_a_variable(node):
            return _tag(
                "mfrac", *(_row(_letters("d"), self(x)) for x in (node.body, node.variable))
            )
        partial, variable = _tag("mi", "∂"), self.operand(node.variable, Binding.ATOM)
        sign = _tag("mfrac", raised(partial), _row(partial, raised(_row(variable))))
        return _row(sign, self.operand(node.body, Binding.OPEN))

    def print_cases(self, node: t.Cases) -> str:
        rows = [
            _tag("mtr", _tag("mtd", self(value)), _tag("mtd", self(when or t.Words("otherwise"))))
            for value, when in node.rows
        ]
        return _row(_mo("{"), _tag("mtable", *rows))

    def print_tinted(self, node: t.Tinted) -> str:
        return _tag("mrow", self(node.body), attributes=f' class="{escape(node.role)}"')

    def print_labelled(self, node: t.Labelled) -> str:
        braced = _tag("munder", _row(self(node.body)), _mo("⏟"))
        return _tag("munder", braced, _row(self(node.label)))

    def print_words(self, node: t.Words) -> str:
        return _tag("mtext", escape(node.text))


def mathml(node: t.Node, display: bool = False) -> str:
    """A `<math>` element: part of a line of text or, with `display`, set large."""
    return _tag("math", MathmlPrinter()(node), attributes=' displaystyle="true"' * display)
