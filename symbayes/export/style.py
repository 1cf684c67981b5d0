"""The user's notation and level of detail, and the settings file that fixes them for a course."""

from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from symbayes.errors import ModelError, did_you_mean
from symbayes.notation.names import GREEK, VALID_NAME

SETTINGS_FILE = "symbayes.toml"
DETAILS = ("brief", "standard", "full")
CHOICES = {
    "detail": DETAILS,
    "density": ("auto", "p", "f", "pi"),
    "parameter_density": ("same", "p", "f", "pi"),
    "expectation": ("upright", "italic", "blackboard"),
    "variance": ("Var", "var", "V", "blackboard"),
    "brackets": ("round", "square"),
    "beta_function": ("either", "B", "Gamma"),
    "gamma": ("rate", "scale"),
    "normal": ("variance", "sd", "precision"),
}
_LONGEST_SYMBOL = 200


class Style(NamedTuple):
    """Each word is one of CHOICES. `symbols` maps a name to the LaTeX that stands for it."""

    detail: str = "standard"
    density: str = "auto"
    parameter_density: str = "same"
    expectation: str = "upright"
    variance: str = "Var"
    brackets: str = "round"
    beta_function: str = "either"
    gamma: str = "rate"
    normal: str = "variance"
    symbols: tuple[tuple[str, str], ...] = ()
    author: str = ""
    theme: str = ""

    @property
    def level(self) -> int:
        return DETAILS.index(self.detail) + 1

    @property
    def has_usual_notation(self) -> bool:
        """Whether every formula keeps its form; only its symbols may be printed otherwise."""
        plain = self._replace(detail="standard", symbols=(), author="", theme="")
        return plain in (Style(), Style(density="p"))

    @property
    def operators(self) -> dict[str, str]:
        """The letters that stand for E and for Var."""
        return {
            "E": "𝔼" if self.expectation == "blackboard" else "E",
            "Var": "𝕍" if self.variance == "blackboard" else self.variance,
        }

    def but(self, settings: Mapping[str, Any] = MappingProxyType({}), place: str = "") -> "Style":
        """The same with these settings. `place` says where they stand, for a message."""
        try:
            changes = {key: _checked(key, value) for key, value in settings.items()}
        except ModelError as error:
            raise ModelError(f"{place}: {error.message}" if place else error.message) from None
        symbols = dict(self.symbols) | changes.pop("symbols", {})
        return self._replace(symbols=tuple(symbols.items()), **changes)


def _checked(key: str, value: Any) -> Any:
    if key not in Style._fields:
        offer = did_you_mean(key, Style._fields) or f" They are {', '.join(Style._fields)}."
        raise ModelError(f"There is no setting {key}.{offer}")
    if key == "symbols":
        if not isinstance(value, Mapping):
            raise ModelError(r"symbols is a table of names and LaTeX, as in theta = '\vartheta'.")
        return dict(_symbol(name, latex) for name, latex in value.items())
    if key == "detail" and str(value) in ("1", "2", "3"):
        return DETAILS[int(value) - 1]
    if key in CHOICES and value not in CHOICES[key]:
        *others, last = CHOICES[key]
        raise ModelError(f"{key} is {', '.join(others)} or {last}, not {value}.")
    if not isinstance(value, str):
        raise ModelError(f"{key} is text in quotes, not {value}.")
    if key == "theme" and value and not (value.isascii() and value.replace("-", "").isalnum()):
        raise ModelError(f"A theme is a name such as Madrid, not {value}.")
    return value


def _symbol(name: str, latex: Any) -> tuple[str, str]:
    """A symbol's LaTeX must be one piece of maths, or it would break every formula around it."""
    name = next((spelled for spelled, letter in GREEK.items() if letter == name), name)
    if not VALID_NAME.fullmatch(name):
        raise ModelError(f"{name} is not the name of a symbol, as theta or mu_0 is.")
    if not isinstance(latex, str) or not latex.strip() or len(latex) > _LONGEST_SYMBOL:
        raise ModelError(f"The LaTeX for {name} is text of 1 to {_LONGEST_SYMBOL} characters.")
    if not latex.isprintable():
        raise ModelError(
            f"The LaTeX for {name} holds a control character. Put it in single quotes, "
            "in which a backslash stays a backslash."
        )
    latex = latex.strip().removeprefix("$").removesuffix("$")
    depth = 0
    for letter in latex.replace(r"\{", "").replace(r"\}", ""):
        depth += (letter == "{") - (letter == "}")
        if depth < 0:
            break
    is_open = latex.count(r"\left") != latex.count(r"\right") or latex.endswith("\\")
    if depth or is_open or "\\\\" in latex or set(latex) & set("$%&#") or not latex.isascii():
        raise ModelError(
            f"The LaTeX for {name} must be plain ASCII maths with balanced braces, not {latex}."
        )
    return name, latex


def read_toml(text: str, place: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        hint = " Put LaTeX in single quotes." * ("'\\'" in str(error) or "hex" in str(error))
        raise ModelError(f"{place}: {error}.{hint}") from None
    except RecursionError:
        raise ModelError(f"{place}: the brackets are nested too deeply.") from None


def read_settings(path: Path) -> Style:
    from symbayes.api.model import read_source

    return Style().but(read_toml(read_source(path).text, str(path)), str(path))


def settings_file(folder: Path) -> Path | None:
    """The nearest settings file, in the folder or above it."""
    folder = folder.absolute()
    found = (place / SETTINGS_FILE for place in (folder, *folder.parents))
    return next(filter(Path.is_file, found), None)
