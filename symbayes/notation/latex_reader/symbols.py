"""Reads a symbol with its accents, subscripts and labels."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence

from symbayes.errors import ModelError
from symbayes.notation import tree as t
from symbayes.notation.latex_reader import vocabulary as v
from symbayes.notation.latex_reader.cleaning import PROSE, WORD
from symbayes.notation.latex_reader.cursor import Cursor
from symbayes.notation.latex_reader.tokens import Token
from symbayes.notation.names import GREEK, name_parts

DIGITS = frozenset("0123456789")
_INDEX_LETTERS = {"i", "j", "k"}
OTHER_INDICES = "tslh"
"""Letters that are indices throughout a document if `[t]` or the like is among its symbols."""
MATRICES = "[matrices]"
"""Among the symbols of a document, it has `^T`, `'` and `\\det` read as matrix algebra."""
_TRANSPOSES = (["T"], ["\\top"], ["\\intercal"], [f"{WORD}T"], [f"{PROSE}T"])
_ITERATES = {"(s+1)", "(s-1)", "(t+1)", "(t-1)"}
_AFTER_NAME = {",", "\\mid", "\\cap", ")", "]"}
_SAME_LETTER = {"varepsilon": "epsilon", "vartheta": "theta"}


def starts_name(text: str) -> bool:
    return (len(text) == 1 and text.isascii() and text.isalpha()) or text in _NAME_COMMANDS


_NAME_COMMANDS = v.LETTERS.keys() | v.ACCENTS.keys()


def starts_variable(text: str) -> bool:
    """A letter, or a word that is no function."""
    is_word = text.startswith(WORD) and text[1:] not in (*v.ELEMENTARY, *v.FUNCTIONS)
    return is_word or starts_name(text)


def bare_symbols(tokens: Sequence[Token]) -> set[str]:
    """The letters that stand somewhere with no bracket after them, and so are no functions."""
    texts = ["", *(token.text for token in tokens), ""]
    return {
        v.LETTERS.get(text, text)
        for before, text, after in zip(texts, texts[1:], texts[2:], strict=False)
        if starts_name(text) and before != "_" and after not in ("(", "[", "\\{", "_", "'")
    }


def _accented(name: str, accent: str) -> str:
    stem, inner, subscripts, primes = name_parts(name)
    return "_".join(filter(None, (stem, inner, accent, *subscripts))) + "'" * primes


class Symbols(ABC):
    def __init__(self, cursor: Cursor, symbols: Collection[str]) -> None:
        self.cursor, self.symbols = cursor, symbols
        self.has_matrices = MATRICES in symbols
        self.indices = [letter for letter in OTHER_INDICES if f"[{letter}]" in symbols]
        self._given: tuple[t.Node, ...] = ()
        """What follows the bar in the subscript that was read last, as in E_{θ | y}."""

    @abstractmethod
    def expression(self) -> t.Node: ...

    @abstractmethod
    def bracketed(self) -> t.Node: ...

    @abstractmethod
    def factor(self) -> t.Node: ...

    def digits(self) -> str:
        found = ""
        while self.cursor.text in DIGITS:
            found += self.cursor.take()
        return found

    def argument(self) -> t.Node:
        """A group in braces, or one token, as TeX takes it."""
        cursor, start = self.cursor, self.cursor.at
        if cursor.text == "{":
            return self.bracketed()
        if cursor.text in DIGITS:
            return t.Number(cursor.take()).at(cursor.span_from(start))
        if cursor.text in v.LETTERS or (starts_name(cursor.text) and len(cursor.text) == 1):
            return t.Name(self._letter()).at(cursor.span_from(start))
        with cursor.deeper():
            return self.factor()

    def exponent(self) -> t.Node:
        """TeX shows `x^12` as x¹2, and `x^-1` as x⁻1, but that is seldom what was meant."""
        cursor = self.cursor
        if self.has_matrices and self._script(cursor.at) in _TRANSPOSES:
            cursor.at = self._script_end(cursor.at)
            return t.Name("T")
        if cursor.text == "-" and cursor.take():
            with cursor.deeper():
                return t.Neg(self.exponent())
        if cursor.text in DIGITS and cursor.peek() in DIGITS and not cursor.takes_other("script"):
            return t.Number(self.digits())
        exponent = self.bracketed() if cursor.text == "(" else self.argument()
        if exponent == t.Name("T") and (starts_name(cursor.text) or cursor.text == "("):
            cursor.fail("I do not read the algebra of vectors and matrices.", cursor.at - 1)
        if isinstance(exponent, t.Name) and cursor.text == "_" and cursor.peek() in _INDEX_LETTERS:
            return self.decorated(exponent.name)
        return exponent

    def arguments(self) -> tuple[t.Node, ...]:
        is_list = "," in self.cursor.inside()
        inside = self.bracketed()
        return inside.items if is_list and isinstance(inside, t.Group) else (inside,)

    def _letter(self) -> str:
        text = self.cursor.take()
        name = v.LETTERS.get(text, text)
        return _SAME_LETTER.get(name, name)

    def symbol(self) -> t.Node:
        """A letter with its accent, its subscripts and its primes."""
        cursor = self.cursor
        if not starts_variable(cursor.text):
            cursor.unexpected()
        if cursor.text.startswith(WORD):
            return self.decorated(cursor.take()[1:])
        if cursor.text not in v.ACCENTS:
            return self.decorated(self._letter())
        accent = v.ACCENTS[cursor.take()]
        with cursor.deeper():
            under = self.argument()
        match under:
            case t.Power(t.Name(name), exponent) if accent != "bar":
                return t.Power(t.Name(_accented(name, accent)), exponent)
            case t.Name(name):
                stem, node = name_parts(name).stem, self.decorated(_accented(name, accent))
                is_mean = accent == "bar" and stem not in GREEK
                means = (t.Name(f"{stem}_bar"), t.Name(f"{stem}_bar_n"))
                return t.Call("mean", (t.Name(stem),)) if is_mean and node in means else node
            case t.Index(t.Name(name), indices) if accent != "bar":
                return t.Index(t.Name(_accented(name, accent)), indices)
        if accent != "bar":
            cursor.fail("I read an accent only over one symbol.")
        return t.Call("mean", (under,))

    def decorated(self, name: str) -> t.Node:
        """The name with the subscripts, primes, stars and labels that follow it."""
        cursor = self.cursor
        indices: tuple[t.Node, ...] = ()
        name, primes, self._given = name.rstrip("'"), name.count("'"), ()
        while True:
            if cursor.accept("'"):
                primes += 1
            elif cursor.text == "*" and cursor.peek() in ("", "^", ",", *v.CLOSERS):
                cursor.take()
                name += "_star"
            elif cursor.text == "^" and (label := self._raised_label()):
                primes += label.count("'")
                name += "" if "'" in label else f"_{label}"
            elif cursor.text == "^" and self._has_late_subscript():
                self._move_subscript_forward()
            elif name in ("t", "chi") and self._at_degrees_of_freedom():
                cursor.take()
                indices = (self.argument(),)
            elif cursor.accept("_"):
                label, indices = self._subscript()
                name += f"_{label}" if label else ""
            else:
                break
        node = t.Name(name + "'" * primes)
        match indices:
            case (t.Call("order", (rank,)),):
                return t.Call("min" if rank == t.ONE else "max", (node,))
        return t.Index(node, indices) if indices else node

    def _script_end(self, at: int) -> int:
        return self.cursor.closers.get(at, at) + 1 if self.cursor.texts[at] == "{" else at + 1

    def _at_degrees_of_freedom(self) -> bool:
        """Under t or χ, `2a` and `ν_n` are formulas, not labels."""
        below = set(self._script(self.cursor.at + 1) if self.cursor.text == "_" else ())
        is_formula = "_" in below or bool(below & DIGITS and below - DIGITS - {"."})
        return is_formula and not below & {",", *_INDEX_LETTERS}

    def _has_late_subscript(self) -> bool:
        return self.cursor.texts[self._script_end(self.cursor.at + 1)] == "_"

    def _move_subscript_forward(self) -> None:
        """`\\sigma^2_0` is `\\sigma_0^2`."""
        cursor = self.cursor
        start, middle = cursor.at, self._script_end(cursor.at + 1)
        end = self._script_end(middle + 1)
        cursor.texts[start:end] = cursor.texts[middle:end] + cursor.texts[start:middle]
        moved = {at: cursor.closers.pop(at) for at in range(start, end) if at in cursor.closers}
        for opener, closer in moved.items():
            shift = end - middle if opener < middle else start - middle
            cursor.closers[opener + shift] = closer + shift

    def _script(self, at: int) -> list[str]:
        return [x for x in self.cursor.texts[at : self._script_end(at)] if x not in ("{", "}")]

    def _raised_label(self) -> str:
        """A superscript that is no power: a star, primes, a word, a sign, `(t)` or `(t + 1)`."""
        cursor = self.cursor
        texts = self._script(cursor.at + 1)
        joined = "".join(texts).lstrip(WORD)
        label = ""
        if texts and set(texts) <= {"'"}:
            label = joined
        elif texts and set(texts) == {"*"}:
            label = "_".join(["star"] * len(texts))
        elif joined in ("new", "rep", "obs", "old", "post", "prior", "MAP", "MLE", "pred"):
            label = joined
        elif len(texts) == 3 and texts[0] + texts[2] == "()" and texts[1] in "stijkbS0123456789":
            label = "" if texts[1] in self.symbols else f"step{texts[1]}"
        elif joined in _ITERATES and not cursor.takes_other("iterate"):
            label = "stepnext" if "+" in joined else "steplast"
        elif joined in ("+", "-") and cursor.texts[self._script_end(cursor.at + 1)] in _AFTER_NAME:
            label = "pos" if joined == "+" else "neg"
        if label:
            cursor.at = self._script_end(cursor.at + 1)
        return label

    def _subscript(self) -> tuple[str, tuple[t.Node, ...]]:
        """A label that is part of the name, or else indices."""
        cursor = self.cursor
        texts, end = self._script(cursor.at), self._script_end(cursor.at)
        if not texts or not texts[0]:
            cursor.unexpected()
        letters = _INDEX_LETTERS.union(self.indices)
        parts = [
            v.LETTERS.get(x, x).lstrip(WORD + PROSE) for x in texts if x not in ("_", "\\cdot")
        ]
        words = "".join(parts).replace(" ", "").split(",")
        if texts in (["(", "1", ")"], ["(", "n", ")"]):
            cursor.at = end
            return "", (t.Call("order", (t.ONE if texts[1] == "1" else t.Name("n"),)),)
        if all(word.replace(".", "", 1).isalnum() and word.isascii() for word in words):
            cursor.at = end
            if len(words) == 1 and len(texts) == 2 and letters & set(texts):
                words = parts
            indices = tuple(t.Name(word) for word in words if word in letters)
            label = "_".join(word for word in words if word not in letters)
            return label, indices
        if len(texts) == 2 and texts[0] in ("\\ne", "\\neg", "\\sim") and texts[1] in letters:
            cursor.at = end
            return "", (t.Neg(t.Name(texts[1])),)  # all but this one
        if texts == ["*"]:
            cursor.at = end
            return "low", ()
        if "\\mid" in texts:
            self._given = self._given_below()
            cursor.at = end
            return "".join(part for part in parts if part.isalnum()), ()
        match inside := self.argument():
            case t.Pair(low, high):
                return "", (t.Range(low, high),)
        return "", inside.items if isinstance(inside, t.Group) else (inside,)

    def _given_below(self) -> tuple[t.Node, ...]:
        try:
            below = self.argument()
        except ModelError:
            return ()
        return next((x.conditions for x in below.walk() if isinstance(x, t.Given)), ())
