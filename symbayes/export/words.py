"""Plain words for pdflatex, which knows accents but neither Greek nor mathematical signs."""

import re
import unicodedata

from symbayes.notation import latex, unicode
from symbayes.notation.names import GREEK

_IN_MATHS = {
    **{sign.strip(): latex.SIGNS[name].strip() for name, sign in unicode.SIGNS.items()},
    **{letter: f"\\{name}" for name, letter in GREEK.items()},
    "∞": r"\infty", "∫": r"\int", "√": r"\surd", "∂": r"\partial", "′": "'", "∼": r"\sim",
    "∑": r"\sum", "∏": r"\prod", "⌊": r"\lfloor", "⌋": r"\rfloor", "ϕ": r"\phi", "ϵ": r"\epsilon",
}  # fmt: skip
_ACCENTS = {"\u0303": "tilde", "\u0302": "hat", "\u0304": "bar"}
_SCRIPTS = {"<sub>": "_", "<super>": "^"}
_BEYOND_LATIN = r"\w[\u0302-\u0304]|[^\x00-\xff]"


def plain_words(words: str) -> str:
    if words.isascii() and words.isprintable():
        return latex.escape(words).replace('"', "''")
    spaced = "".join(letter if letter.isprintable() else " " for letter in words)
    escaped = latex.escape(unicodedata.normalize("NFC", spaced)).replace('"', "''")
    return re.sub(_BEYOND_LATIN, lambda found: _as_maths(found[0]), escaped)


def _as_maths(letter: str) -> str:
    """Any other letter stays as it is, for an engine that knows its script."""
    parts = unicodedata.normalize("NFD", letter)
    base, accent = parts[0], _ACCENTS.get(parts[1:])
    if accent and (len(letter) > 1 or base == "y"):
        return rf"\ensuremath{{\{accent}{{{_IN_MATHS.get(base, base)}}}}}"
    if script := _SCRIPTS.get(unicodedata.decomposition(letter[0]).partition(" ")[0]):
        plain = unicodedata.normalize("NFKC", letter)
        return rf"\ensuremath{{{{}}{script}{{{_IN_MATHS.get(plain, plain)}}}}}"
    return rf"\ensuremath{{{_IN_MATHS[letter]}}}" if letter in _IN_MATHS else letter
