"""Reads one factor: a number, a name, a function, a fraction or an indicator."""

from abc import ABC, abstractmethod

from symbayes import limits
from symbayes.notation import tree as t
from symbayes.notation.latex_reader import vocabulary as v
from symbayes.notation.latex_reader.cleaning import PROSE, WORD
from symbayes.notation.latex_reader.cursor import CLOSE_BAR, OPEN_BAR
from symbayes.notation.latex_reader.laws import as_law
from symbayes.notation.latex_reader.operators import BRACKETS, Operators
from symbayes.notation.latex_reader.symbols import DIGITS, starts_name


class Atoms(Operators, ABC):
    @abstractmethod
    def starts_factor(self) -> bool: ...

    def factor(self) -> t.Node:
        """An atom with its powers and factorials."""
        cursor, start = self.cursor, self.cursor.at
        node = self._atom()
        for _ in range(limits.NESTING):
            node = node if node.span else node.at(cursor.span_from(start))
            if cursor.text == "_" and cursor.texts[cursor.at - 1] in ("]", ")"):
                node = self.between_limits(node)
            elif cursor.accept("!"):
                node = t.Call("factorial", (node,))
            elif cursor.accept("^"):
                exponent = self.exponent()
                node = t.Power(node, exponent)
            elif self.has_matrices and cursor.accept("'"):
                node = t.Power(node, t.Name("T"))
            elif cursor.text == "'":
                cursor.fail("I do not read the algebra of vectors and matrices.")
            else:
                return node
        return cursor.fail(f"Formulas may be nested {limits.NESTING} deep at most.")

    def _atom(self) -> t.Node:
        cursor, text = self.cursor, self.cursor.text
        if text in DIGITS or (text == "." and cursor.peek() in DIGITS):
            return self._number()
        if text in v.OPENERS:
            return self._group()
        if text == "\\indicator" or (text == "I" and self._indicates()):
            return self._indicator()
        if self._is_inner_product():
            item = t.Index(t.Name(text), (t.Name("i"),))
            return t.Big("sum", t.Power(item, t.TWO), t.Name("i"))
        if starts_name(text):
            return self._distribution_function() or self.named()
        if text.startswith(WORD) or (text.startswith(PROSE) and cursor.peek() == "("):
            return self._word()
        if text.startswith(PROSE):
            return t.Words(cursor.take()[1:])
        if text.startswith("\\") and text[1:2].isupper() and cursor.peek() in BRACKETS:
            return self._word()  # a family or an operator whose macro is defined elsewhere
        with cursor.deeper():
            return self._command()

    def _is_inner_product(self) -> bool:
        """Take `y^T y`, which for a sample is the sum of its squares."""
        cursor, letter = self.cursor, self.cursor.text
        if self.has_matrices or letter not in ("x", "y") or cursor.peek() != "^":
            return False
        end = self._script_end(cursor.at + 2)
        is_transposed = self._script(cursor.at + 2) in (["T"], ["\\top"])
        if is_transposed and cursor.texts[end] == letter and cursor.texts[end + 1] != "_":
            cursor.at = end + 1
            return True
        return False

    def _distribution_function(self) -> t.Node | None:
        """`F_{Gamma(a, b)}(x)` and its inverse, under the names that R gives them; and Φ⁻¹."""
        cursor, letter, start = self.cursor, self.cursor.text, self.cursor.at
        if letter not in ("F", "\\Phi"):
            return None
        cursor.take()
        law, is_inverse = None, False
        while cursor.text in ("^", "_"):
            script = self._script(cursor.at + 1)
            if cursor.take() == "^" and script == ["-", "1"]:
                cursor.at, is_inverse = self._script_end(cursor.at), True
            elif script[1:2] == ["("] or script[:2] == ["t", "_"]:
                law = as_law(self.argument())
            else:
                break
        if cursor.text in BRACKETS and letter == "F" and isinstance(law, t.Law):
            return t.Call("pq"[is_inverse] + law.name, (self.bracketed(), *law.arguments))
        if cursor.text in BRACKETS and letter != "F" and is_inverse:
            return t.Call("NormalQuantile", self.arguments())
        cursor.at = start
        return None

    def _command(self) -> t.Node:
        cursor = self.cursor
        match cursor.take():
            case "\\frac":
                return self._derivative() or t.Fraction(self.argument(), self.argument())
            case "\\binom":
                return t.Call("binomial", (self.argument(), self.argument()))
            case "\\sqrt" if cursor.text == "[":
                root = t.Fraction(t.ONE, self.bracketed())
                return t.Power(self.argument(), root)
            case "\\sqrt":
                return t.Call(
                    "sqrt", (self.bracketed() if cursor.text == "(" else self.argument(),)
                )
            case "\\lfloor" | "\\lvert" as opener:
                inside = self.expression()
                cursor.expect(CLOSE_BAR if opener == OPEN_BAR else "\\rfloor")
                return t.Call("abs" if opener == OPEN_BAR else "floor", (inside,))
            case "\\det" if self.has_matrices:
                return t.Call("det", (self.bracketed() if cursor.text == "(" else self.factor(),))
            case "\\dots":
                return t.Dots()
            case "\\neg":
                return t.Power(self.factor(), t.Name("c"))
            case "\\lim" if cursor.accept("_"):
                return self.limit()
        cursor.at -= 1
        return cursor.unexpected()

    def _group(self) -> t.Node:
        is_square = self.cursor.text == "["
        node = self.bracketed()
        return t.Call("I", (node,)) if is_square and isinstance(node, t.Relation) else node

    def _number(self) -> t.Node:
        cursor = self.cursor
        if cursor.text == "1" and self._indicates():
            return self._indicator()
        text = self.digits()
        if cursor.text == "." and cursor.peek() in DIGITS:
            text = (text or "0") + cursor.take() + self.digits()
            if cursor.text == "\\dots" and cursor.peek() in ("", *v.CLOSERS):
                cursor.take()
        signed = cursor.peek() in ("+", "-") and cursor.peek(2) in DIGITS
        has_power = (signed or cursor.peek() in DIGITS) and "." not in map(cursor.peek, (2, 3))
        if cursor.text in ("e", "E") and "." in text and has_power:
            text += cursor.take().lower() + (cursor.take() if signed else "") + self.digits()
        elif cursor.accept("\\%"):
            text += "e-2"
        if len(text.partition("e")[0]) > 10 * limits.DIGITS or len(text.partition("e")[2]) > 9:
            cursor.fail(f"Numbers may have {10 * limits.DIGITS:,} digits at most.")
        if text.isdigit() and self._at_proper_fraction() and cursor.takes_other("mixed number"):
            return t.Sum((t.Number(text), self._command()))
        return t.Number(text)

    def _at_proper_fraction(self) -> bool:
        """After a whole number, it may make a mixed number such as 2½."""
        cursor = self.cursor
        if cursor.text != "\\frac" or not cursor.peek():
            return False
        starts = cursor.at + 1, self._script_end(cursor.at + 1)
        top, bottom = ("".join(self._script(at)) for at in starts)
        return top.isdecimal() and bottom.isdecimal() and float(top) < float(bottom)

    def _indicates(self) -> bool:
        """Is this `I` or `1` an indicator: before a condition, or above a set?"""
        cursor, at = self.cursor, self.cursor.at + 1
        at += cursor.texts[at] == "_"
        if at not in cursor.closers:
            return False
        is_below = at == cursor.at + 2
        if is_below and cursor.texts[at + 1] in BRACKETS:
            return True
        return bool(v.SIGNS.keys() & set(cursor.inside(at)))

    def _indicator(self) -> t.Node:
        cursor = self.cursor
        cursor.take()
        is_below = cursor.accept("_")
        if cursor.text not in v.OPENERS:
            cursor.fail("An indicator needs a condition.")
        is_set = cursor.peek() == "\\{"
        inside = self.bracketed()
        if isinstance(inside, t.Group) and inside.brackets == "{}" and is_below and not is_set:
            inside = t.Group("()" if len(inside.items) == 2 else "{}", inside.items)
        if isinstance(inside, t.Call) and inside.name == "I":
            return inside
        if isinstance(inside, t.Group) and isinstance(inside.items[-1], t.Relation):
            inside = t.Logic("and", _each_bounded(inside.items))
        elif is_below and not isinstance(inside, t.Relation | t.Logic) and cursor.text == "(":
            members = inside if isinstance(inside, t.Group) else t.Group("{}", (inside,))
            inside = t.relate(self.bracketed(), "in", members)
        return t.Call("I", (inside,))

    def _word(self) -> t.Node:
        cursor = self.cursor
        word = cursor.take()[1:]
        if word in v.ELEMENTARY:
            with cursor.deeper():
                return self._elementary(v.ELEMENTARY[word])
        if word.lower().startswith("arg"):
            cursor.fail("I do not work out where a function is greatest or least.", cursor.at - 1)
        if word in ("max", "min"):
            return self._extreme(word)
        while (cursor.text == "-" or word.endswith("-")) and (family := self._hyphenated()):
            word += family
        name = self.decorated(word)
        if cursor.text not in BRACKETS or not isinstance(name, t.Name):
            return name
        if word in v.FUNCTIONS:
            return self.asked(v.FUNCTIONS[word], name)
        if word == "t" or name.name == word:
            return t.Call(word, self.arguments())
        return self.applied(name, is_function=True)

    def _hyphenated(self) -> str:
        """The rest of a family's name such as `Inv-Gamma` or `Inv-χ²`."""
        cursor = self.cursor
        start = cursor.at + (cursor.text == "-")
        word = cursor.texts[start]
        for texts in (["\\chi", "^", "2"], ["\\chi", "^", "{", "2", "}"], [word]):
            is_name = len(texts) > 1 or word.startswith(WORD) or word == "\\Gamma"
            is_applied = cursor.texts[start : start + len(texts) + 1] == [*texts, "("]
            if is_name and is_applied and word[1:] not in v.BARE_WORDS - _LAWS:
                cursor.at = start + len(texts)
                return "Chi2" if len(texts) > 1 else word[1:]
        return ""

    def _elementary(self, name: str) -> t.Node:
        """`\\log(x)`, `\\log x`, `\\log_2 x`, `\\log^2 x`, `\\exp^{x}`."""
        cursor = self.cursor
        base = self.argument() if cursor.accept("_") else None
        power = self.exponent() if cursor.accept("^") else None
        if name == "exp" and power is not None:
            return t.Call(name, (power,))
        if power == t.Neg(t.ONE) and name in _INVERSES:
            name, power = _INVERSES[name], None
        if cursor.text in (*BRACKETS, "{"):
            after = cursor.texts[cursor.closers[cursor.at] + 1]
            is_raised = name == "log" and after in ("^", "!") and not cursor.takes_other("function")
            argument = self.factor() if is_raised else self.bracketed()
        elif name == "exp":
            argument = self.expression() if cursor.text == "-" else self.product()
        elif self.at_big():
            argument = self.product()
        else:
            start, factors = cursor.at, [self.factor()]
            while self._goes_on() and cursor.takes_other("function", start):
                factors.append(self.factor())
            argument = factors[0] if len(factors) == 1 else t.Product(tuple(factors))
        node: t.Node = t.Call(name, (argument,))
        if base is not None and base != t.Name("e"):
            node = t.Fraction(node, t.Call(name, (base,)))
        return node if power is None else t.Power(node, power)

    def _goes_on(self) -> bool:
        return self.starts_factor() and not self.cursor.text.startswith(WORD) and not self.at_big()

    def _extreme(self, word: str) -> t.Node:
        cursor = self.cursor
        variable, low, high = self._limits()
        with cursor.deeper():
            inside = self.arguments() if cursor.text in (*BRACKETS, "{") else (self.factor(),)
            if variable and cursor.text == "/" and cursor.peek(2) == "_" and cursor.take():
                inside = (t.Fraction(inside[0], self.factor()),)
        if len(inside) == 1 and any(isinstance(x, t.Index) for x in inside[0].walk()):
            is_whole = any(isinstance(x, t.Range) for x in inside[0].walk())
            if not is_whole:
                return t.Big(word, inside[0], variable, low, high)
        return t.Call(word, inside)


def _each_bounded(items: tuple[t.Node, ...]) -> tuple[t.Node, ...]:
    """`a, b > 0` bounds both."""
    bounded: list[t.Node] = []
    for item in reversed(items):
        after = bounded[-1] if bounded else None
        if isinstance(after, t.Relation) and not isinstance(item, t.Relation):
            item = t.Relation((item, *after.operands[1:]), after.signs)
        bounded.append(item)
    return tuple(reversed(bounded))


_INVERSES = {"logit": "expit", "sin": "arcsin", "cos": "arccos", "tan": "arctan"}
_LAWS = {"Beta", "Gamma", "gamma", "Ga", "Bin", "Binom"}
