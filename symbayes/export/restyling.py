"""Rewrites a derivation in the user's notation. Every formula keeps its value."""

from collections.abc import Callable, Collection
from itertools import filterfalse

from symbayes.errors import ModelError, SymbayesError
from symbayes.export.charts import Chart
from symbayes.export.style import Style
from symbayes.notation import tree as t
from symbayes.notation.composing import HALF, factors_of, fraction, product, terms_of, untinted
from symbayes.notation.derivation import (
    Block,
    Chain,
    Prose,
    Section,
    Text,
    mapped,
    mapped_text,
)
from symbayes.notation.meaning import Meaning
from symbayes.notation.numerals import decimal
from symbayes.notation.writing import Writer

_RATE_AT = {"Gamma": 1, "Exponential": 0, "Exp": 0}
_VARIANCE_AT = {"N": 1, "LogNormal": 1}


def restyled(
    sections: tuple[Section, ...], style: Style, unknowns: Collection[str] = ()
) -> tuple[Section, ...]:
    """The sections in the style's notation, which they then state."""
    notation = Notation(style, unknowns)
    if style.beta_function == "Gamma":
        sections = tuple(
            s._replace(blocks=tuple(filterfalse(_names_beta, s.blocks))) for s in sections
        )
    changed = [_without_repeats(mapped(section, notation)) for section in sections]
    if changed and notation.conventions:
        stated = tuple(x for words in notation.conventions.values() for x in (" ", *words))[1:]
        if style.normal == "precision":
            changed[0] = mapped(changed[0], _with_precision_named)
        blocks = (_without_notes(block, notation.conventions) for block in changed[0].blocks)
        changed[0] = changed[0]._replace(blocks=(Prose(stated), *blocks))
    return tuple(changed)


def _with_precision_named(node: t.Node) -> t.Node:
    """In the model itself, as 1/tau^2 could well be a variance."""
    match node:
        case t.Law(name, (mean, spread)) if name in _VARIANCE_AT:
            return t.Law(name, (mean, t.Keyword("precision", spread)))
    return node.map(_with_precision_named)


def _names_beta(block: Block) -> bool:
    return isinstance(block, Prose) and block.text[-1] == " is the Beta function."


def _without_notes(block: Block, families: Collection[str]) -> Block:
    """A family's own note on its parameters would contradict the user's convention."""
    if not isinstance(block, Prose):
        return block
    starts = tuple(f" Here {name} " for name in families)
    return block._replace(text=tuple(x for x in block.text if not str(x).startswith(starts)))


def restyled_chart(chart: Chart, style: Style, unknowns: Collection[str] = ()) -> Chart:
    notation = Notation(style, unknowns)
    return chart._replace(
        title=mapped_text(chart.title, notation),
        y_label=mapped_text(chart.y_label, notation),
        series=tuple(s._replace(label=mapped_text(s.label, notation)) for s in chart.series),
        subject=chart.subject and notation(chart.subject),
    )


def _without_repeats(section: Section) -> Section:
    """A step that only went from Gammas to B says nothing once both are written alike."""

    def thinned(chain: Chain) -> Chain:
        shapes = [_shape(step.formula) for step in chain.steps]
        kept = (s for at, s in enumerate(chain.steps) if not at or shapes[at] != shapes[at - 1])
        return chain._replace(steps=tuple(kept))

    blocks = (thinned(b) if isinstance(b, Chain) else b for b in section.blocks)
    return section._replace(blocks=tuple(blocks))


def _shape(formula: t.Node) -> list[list[str]]:
    return [sorted(map(repr, side)) for side in _sides(t.undecorated(formula))]


class Notation:
    """Changes one formula at a time, and gathers the conventions that it has used."""

    def __init__(self, style: Style, unknowns: Collection[str]) -> None:
        self.style = style
        self.unknowns = set(unknowns)
        self.conventions: dict[str, Text] = {}
        self.letters = {style.density, style.parameter_density} - {"auto", "same", "p"}
        if taken := self.letters & self.unknowns:
            raise ModelError(f"{min(taken)} is a variable here, so it cannot name a density.")

    def __call__(self, node: t.Node) -> t.Node:
        style, node = self.style, node.map(self)
        match node:
            case t.Call("p", arguments):
                letter = self._density_letter(arguments[0])
                return node if letter == "p" else t.Applied(t.Name(letter), arguments)
            case t.Applied(t.Name("f"), arguments) if "f" in self.letters:
                return t.Applied(t.Name("h"), arguments)
            case t.Call("E" | "Var" as name, arguments):
                letters = style.operators[name]
                if style.brackets == "square":
                    return t.Product((t.Name(letters), t.Group("[]", arguments)))
                if name == "E" and style.expectation == "italic":
                    return t.Applied(t.Name(letters), arguments)
                return t.Call(letters, arguments)
            case t.Law("N", (t.Group() as mean, covariance)) if style.normal != "variance":
                return t.Law("MvNormal", (mean, covariance))
            case t.Law(name) if name in _RATE_AT and style.gamma == "scale":
                return self._converted(node, _RATE_AT[name], "scale", reciprocal)
            case t.Law(name) if name in _VARIANCE_AT and style.normal == "precision":
                return self._converted(node, _VARIANCE_AT[name], "precision", reciprocal)
            case t.Law(name) if name in _VARIANCE_AT and style.normal == "sd":
                return self._converted(node, _VARIANCE_AT[name], "standard deviation", _root)
            case t.Call("B", (a, b)) if style.beta_function == "Gamma":
                gammas = [t.Call("Gamma", (x,)) for x in (a, b, _added(a, b))]
                return t.Fraction(t.Product(tuple(gammas[:2])), gammas[2])
            case t.Fraction() if style.beta_function == "Gamma":
                return _unstacked(node)
            case t.Fraction() if style.beta_function == "B":
                return _with_beta(node)
        return node

    def _density_letter(self, subject: t.Node) -> str:
        targets = subject.targets if isinstance(subject, t.Given) else (subject,)
        is_of_unknown = any(t.names_in(target) & self.unknowns for target in targets)
        own = self.style.parameter_density
        return own if is_of_unknown and own != "same" else self.style.density.replace("auto", "p")

    def _converted(
        self, law: t.Law, at: int, noun: str, change: Callable[[t.Node], t.Node]
    ) -> t.Node:
        if len(law.arguments) != at + 1 or any(isinstance(x, t.Keyword) for x in law.arguments):
            return law
        place = "second argument" if at else "argument"
        of_log = " of the logarithm" * (law.name == "LogNormal")
        self.conventions[law.name] = (f"The {place} of {law.name} is the {noun}{of_log}.",)
        return t.Law(law.name, (*law.arguments[:at], change(law.arguments[at])))


def _under_colour(node: t.Tinted, change: Callable[[t.Node], t.Node]) -> t.Node:
    return t.Tinted(node.role, change(node.body))


def reciprocal(node: t.Node) -> t.Node:
    match node:
        case t.Tinted():
            return _under_colour(node, reciprocal)
        case t.Fraction(top, bottom):
            return bottom if untinted(top) == t.ONE else t.Fraction(bottom, top)
        case t.Number(_, False) if (value := 1 / Meaning()(node)).is_Integer:
            return Writer()(value)
    return t.Fraction(t.ONE, node)


def _root(node: t.Node) -> t.Node:
    match node:
        case t.Tinted():
            return _under_colour(node, _root)
        case t.Power(t.Name() | t.Index() | t.Number() as base, t.TWO):
            return base
        case t.Number(_, False) if (value := Meaning()(node) ** Meaning()(HALF)).is_Rational:
            return Writer()(value)
        case t.Number(text, True):
            return decimal(
                Meaning()(node) ** Meaning()(HALF), len(text.replace(".", "").lstrip("0"))
            )
        case t.Fraction(top, bottom):
            roots = _root(top), _root(bottom)
            if not all(isinstance(untinted(x), t.Call) for x in roots):
                return t.Fraction(*roots)
    return t.Call("sqrt", (node,))


def _value(node: t.Node) -> object:
    """What a formula equals; one that has no value here equals only itself."""
    try:
        return Meaning()(t.undecorated(node))
    except SymbayesError:
        return node


def _added(a: t.Node, b: t.Node) -> t.Node:
    """The sum as written, unless terms cancel or numbers add up in it."""
    terms = (*terms_of(a), *terms_of(b))
    written = t.Sum(terms)
    value = _value(written)
    is_shorter = not isinstance(value, t.Node) and len(value.as_ordered_terms()) < len(terms)  # type: ignore[attr-defined]
    order = [x.name for x in written.walk() if isinstance(x, t.Name)]
    return Writer({name: order.index(name) for name in order})(value) if is_shorter else written


def _sides(node: t.Node) -> tuple[list[t.Node], list[t.Node]]:
    """The factors above the line and below it."""
    if isinstance(node, t.Fraction):
        (top, under), (bottom, over) = _sides(node.numerator), _sides(node.denominator)
        return top + over, bottom + under
    if isinstance(node, t.Product):
        sides = list(map(_sides, node.factors))
        return [x for side in sides for x in side[0]], [x for side in sides for x in side[1]]
    return [node] * (node != t.ONE), []


def _quotient(top: list[t.Node], bottom: list[t.Node]) -> t.Node:
    return fraction(product(top), product(bottom))


def _unstacked(node: t.Fraction) -> t.Node:
    """One fraction, where B has put a fraction of Gammas inside another."""
    inner = (x for side in (node.numerator, node.denominator) for x in factors_of(side))
    has_gammas = any(isinstance(x, t.Fraction) and _gamma_of(x.denominator) for x in inner)
    return _quotient(*_sides(node)) if has_gammas else node


def _gamma_of(node: t.Node) -> t.Node | None:
    return node.arguments[0] if isinstance(node, t.Call) and node.name == "Gamma" else None


def _with_beta(node: t.Fraction) -> t.Node:
    top, bottom = list(factors_of(node.numerator)), list(factors_of(node.denominator))
    found = False
    while _fold_beta(top, bottom) or _fold_beta(bottom, top):
        found = True
    return _quotient(top, bottom) if found else node


def _fold_beta(side: list[t.Node], other: list[t.Node]) -> bool:
    """Turns two Gammas of one side, and that of their sum on the other, into B."""
    gammas = [(at, x) for at, factor in enumerate(side) if (x := _gamma_of(factor))]
    totals = {_value(x): at for at, factor in enumerate(other) if (x := _gamma_of(factor))}
    for first, a in gammas:
        for second, b in gammas:
            if first < second and (total := _value(t.Sum((a, b)))) in totals:
                side[first] = t.Call("B", (a, b))
                del side[second], other[totals[total]]
                return True
    return False
