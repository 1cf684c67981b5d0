"""Says what each special function stands for, where a derivation first uses it."""

from collections.abc import Iterable, Iterator

from symbayes.notation import tree as t
from symbayes.notation.derivation import (
    STANDARD,
    Block,
    Chain,
    Display,
    Prose,
    Section,
    Table,
    Text,
    text,
)

_MEANINGS = {
    "B": ("a b", "the Beta function"),
    "Phi": ("z", "the standard Normal distribution function"),
    "NormalQuantile": ("q", "the quantile function of the standard Normal distribution"),
    "digamma": ("z", "the digamma function, the slope of the logarithm of the Gamma function"),
    "trigamma": ("z", "the trigamma function, the slope of the digamma function"),
    "besseli": ("k z", "the modified Bessel function of the first kind"),
    "I": ("A", "1 where its condition holds, and 0 elsewhere"),
    "BetaCdf": ("z a b", "the Beta distribution function"),
    "BetaQuantile": ("q a b", "the quantile function of the Beta distribution"),
    "GammaCdf": ("z a", "the distribution function of the Gamma distribution with rate 1"),
    "GammaQuantile": ("q a", "the quantile function of the Gamma distribution with rate 1"),
    "t": ("nu m s", "Student's t, with its degrees of freedom, its location and its scale"),
    "StudentCdf": ("z nu", "the distribution function of Student's t"),
    "StudentQuantile": ("q nu", "the quantile function of Student's t"),
}


def with_glossary(sections: Iterable[Section]) -> tuple[Section, ...]:
    unexplained, glossed = dict(_MEANINGS), []
    for title, blocks in sections:
        shown = (block for block in blocks if block.detail <= STANDARD)
        parts = (part for block in shown for node in _formulas(block) for part in node.walk())
        used = {part.name: part for part in parts if isinstance(part, (t.Call, t.Law))}
        words: Text = ()
        for name in [name for name in used if name in unexplained]:
            letters, meaning = unexplained.pop(name)
            function = type(used[name])(name, tuple(map(t.Name, letters.split())))
            words += text("{} {} is {}", ";" if words else "Here", function, meaning)
        note = (Prose((*words, "."), STANDARD),) if words else ()
        glossed.append(Section(title, (*blocks, *note)))
    return tuple(glossed)


def _formulas(block: Block) -> Iterator[t.Node]:
    parts: Iterable[str | t.Node]
    match block:
        case Chain():
            parts = (step.formula for step in block.steps if step.detail <= STANDARD)
        case Display():
            parts = (block.formula, *block.where)
        case Prose():
            parts = block.text
        case Table():
            parts = (part for row in block.rows for cell in row for part in cell)
    return (part for part in parts if isinstance(part, t.Node))
