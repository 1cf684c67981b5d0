"""Binds the arguments of a written family to its parameters."""

from collections.abc import Collection, Mapping
from typing import NamedTuple, TypeVar

from sympy import Expr, S

from symbayes.algebra.conditions import Condition
from symbayes.errors import ModelError, did_you_mean
from symbayes.families import Family, find
from symbayes.families.family import AnyFamily, Valued
from symbayes.inference.elicitation import SUMMARIES, elicit
from symbayes.inference.requirements import Requirement
from symbayes.multivariate import ALIASES
from symbayes.notation import tree as t
from symbayes.notation.meaning import Meaning, as_typed
from symbayes.notation.names import name_parts
from symbayes.notation.substitution import substituted
from symbayes.notation.unicode import unicode

OTHER_LAWS = ("Discrete", "PointMass", "Jeffreys", "Conjugate", "NormalInverseGamma", "NormalGamma")
USUALLY_AN_SD = ("sigma", "tau", "s", "sd")
T = TypeVar("T")


class Member(NamedTuple):
    """A family with its parameters, as values and as they were written."""

    family: Family
    parameters: tuple[Expr, ...]
    written: tuple[t.Node | None, ...]
    requirements: list[Requirement]

    def canonical(self) -> tuple[Family, tuple[Expr, ...]]:
        """The same law under its main name."""
        if not self.family.same_as:
            return self.family, self.parameters
        name, *formulas = self.family.same_as
        values = dict(zip(self.family.parameters, self.parameters, strict=True))
        return find(name), tuple(Valued(values)(self.family.read(text)) for text in formulas)


class Argument(NamedTuple):
    """A parameter is `formula`, once `typed` is put for the `keyword` that it was given by."""

    keyword: str
    formula: t.Node
    typed: t.Node

    @property
    def written(self) -> t.Node:
        is_plain = isinstance(self.formula, t.Name)
        node = substituted(self.formula, {self.keyword: self.typed})
        return node if is_plain else node.at(self.typed.span)


def matched(law: t.Law, family: AnyFamily, extras: Collection[str] = ()) -> dict[str, Argument]:
    """The argument for each parameter that is given. Keywords among the `extras` are passed by."""
    positional = [x for x in law.arguments if not isinstance(x, t.Keyword)]
    if len(positional) > len(family.parameters):
        message = f"{as_typed(law)} has too many arguments: it is {family.signature}."
        raise ModelError(message, law.span)
    pairs = zip(family.parameters, positional, strict=False)
    found, seen = {name: Argument(name, t.Name(name), node) for name, node in pairs}, set()
    for node in (x for x in law.arguments if isinstance(x, t.Keyword)):
        name, formula = family.spellings.get(node.name, (node.name, node.name))
        if name in found or name in seen:
            raise ModelError(f"The {name} of {family.name} is given twice.", node.span)
        if name in family.parameters:
            found[name] = Argument(node.name, family.read(formula), node.value)
        elif name not in extras:
            hint = did_you_mean(name, (*family.parameters, *family.spellings, *extras))
            raise ModelError(f"{family.signature} has no argument {name}.{hint}", node.span)
        seen.add(name)
    return found


def in_order(found: Mapping[str, T], law: t.Law, family: AnyFamily) -> tuple[T, ...]:
    """What was found for each parameter, of which none may be missing."""
    if missing := [name for name in family.parameters if name not in found]:
        message = f"{as_typed(law)} lacks its {missing[0]}: it is {family.signature}."
        raise ModelError(message, law.span)
    return tuple(found[name] for name in family.parameters)


def read_member(law: t.Law, meaning: Meaning) -> Member:
    span = law.span and law.span._replace(end=law.span.start + len(law.name))
    family = find(law.name, span, (*OTHER_LAWS, *ALIASES))
    options = {key.partition("=")[0] for key in family.variants}
    elicited = {*SUMMARIES, *family.summaries} - {*family.parameters, *family.spellings}
    arguments = matched(law, family, sorted(options | elicited))
    keywords = {x.name: x for x in law.arguments if isinstance(x, t.Keyword)}
    for option in options & keywords.keys():
        family = _variant(family, keywords[option])
    positional = [x for x in law.arguments if not isinstance(x, t.Keyword)]
    if "precision" in family.spellings and len(positional) == 2:
        _refuse_sd_or_variance(law, positional[1])
    if "scale" in arguments and "df" in arguments and len(positional) == 3:
        _refuse_squared_scale(positional[2])
    values, requirements = {}, []
    for name, (keyword, formula, typed) in arguments.items():
        values[name] = value = meaning(typed)
        if not isinstance(formula, t.Name):
            if value is S.Zero:
                message = f"The {keyword} must be positive, not {as_typed(typed)}."
                raise ModelError(message, keywords[keyword].span)
            positive = Condition(S.Zero, "<", value)
            requirements.append(Requirement(positive, typed, f"{keyword} > 0", family.name))
            values[name] = Valued({keyword: value})(formula)
    if summaries := {keyword: node for keyword, node in keywords.items() if keyword in elicited}:
        values = elicit(family, values, summaries, meaning, law)
    for name, text in family.defaults.items():
        values.setdefault(name, meaning(family.read(text)))
    parameters = in_order(values, law, family)
    for name, domain in family.domains.items():
        place = arguments[name].typed if name in arguments else law
        if values[name].is_Number and values[name].is_infinite:
            hint = " Write a flat prior as p(theta) propto 1."
            raise ModelError(f"The {name} of {family.name} must be finite.{hint}", place.span)
        conditions = (condition.substitute(family.values(parameters)) for condition in domain)
        requirements += [
            Requirement(c, place, family.parameters[name], family.name) for c in conditions
        ]
    written = (arguments[name].written if name in arguments else None for name in family.parameters)
    return Member(family, parameters, tuple(written), requirements)


def _variant(family: Family, option: t.Keyword) -> Family:
    """The family that a keyword such as `start=1` picks."""
    choice, default = f"{option.name}={unicode(option.value)}", f"{option.name}=0"
    if choice != default and choice not in family.variants:
        choices = " or ".join((default, *family.variants))
        raise ModelError(f"{family.name} takes {choices}, not {choice}.", option.span)
    return family.variants.get(choice, family)


def _refuse_squared_scale(node: t.Node) -> None:
    """Some textbooks write t(df, location, scale^2)."""
    top = node.numerator if isinstance(node, t.Fraction) else node
    if isinstance(top, t.Power) and top.exponent == t.TWO:
        x = as_typed(node)
        message = f"{x} could be the scale or its square. Write scale={x} or scale=sqrt({x})."
        raise ModelError(message, node.span)


def _refuse_sd_or_variance(law: t.Law, node: t.Node) -> None:
    """Textbooks write N(m, variance), but Stan, R and SciPy write Normal(m, sd)."""
    if law.name.upper() in ("N", "LN"):
        is_clear = not (isinstance(node, t.Name) and name_parts(node.name).stem in USUALLY_AN_SD)
    else:
        squares = (part for part in node.walk() if isinstance(part, t.Power))
        is_clear = node == t.ONE or any(square.exponent == t.TWO for square in squares)
    if not is_clear:
        x, first = as_typed(node), as_typed(law.arguments[0])
        raise ModelError(
            f"{x} could be the standard deviation or the variance. "
            f"Write {law.name}({first}, sd={x}) or {law.name}({first}, var={x}).",
            node.span,
        )
