"""The density that a written law such as `Gamma(a, b)` stands for, under each convention in use."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

from symbayes import families
from symbayes.checking.formulas import (
    REAL,
    Domain,
    as_power,
    factors_of,
    literal,
    narrowed,
    plain_condition,
    times,
)
from symbayes.checking.values.functions import FUNCTIONS
from symbayes.errors import ModelError, UndecidedError
from symbayes.families import Family
from symbayes.notation import tree as t
from symbayes.notation.latex_reader.laws import as_law
from symbayes.notation.names import GREEK, name_parts
from symbayes.notation.substitution import substituted

_X = t.Name("x")
_SPREADS = {"variance": "u, v", "sd": "u, v^2", "precision": "u, 1/v"}
_PRECISION_LETTERS = ("tau", "lambda", "phi", "psi", "omega", "kappa", "rho", "h")
CONVENTIONS = {
    "Gamma": {"rate": "u, v", "scale": "u, 1/v"},
    "Exponential": {"rate": "u", "scale": "1/u"},
    "InverseGamma": {"scale": "u, v", "inverse scale": "u, 1/v"},
    "Normal": _SPREADS,
    "LogNormal": _SPREADS,
    "Binomial": {"size first": "u, v", "size last": "v, u"},
    "Geometric": {"failures": "u", "trials": "u"},
    "NegativeBinomial": {
        "failures": "u, v",
        "successes": "u, 1 - v",
        "trials": "u, v",
        "odds": "u, v/(v + 1)",
    },
    "Pareto": {"shape first": "u, v", "minimum first": "v, u"},
    "Lomax": {"shape first": "u, v", "scale first": "v, u"},
    "Laplace": {"scale": "u, v", "rate": "u, 1/v"},
    "StudentT": {"scale": "u, v, w", "squared scale": "u, v, sqrt(w)", "df last": "w, u, sqrt(v)"},
    "Weibull": {"scale": "u, v", "rate": "u, v^(-1/u)", "scale first": "v, u"},
}
"""The ways in which books write a family: its parameters, from the written arguments u, v, w."""

_OTHER_NAMES = {
    "poiss": "Poisson",
    "gauss": "Normal",
    "negbinom": "NB",
    "bet": "Beta",
    "st": "t",
    "no": "N",
    "norm": "N",
    "pa": "Pareto",
    "binary": "Bernoulli",
    "nbinom": "NB",
    "chisq": "Chi2",
}

Convention = Callable[[str, tuple[str, ...]], str]
"""Picks, for a family's name, one of these conventions."""


class Density(NamedTuple):
    formula: t.Node
    conditions: tuple[t.Node, ...]
    domain: Domain
    parameters: tuple[tuple[t.Node, Domain], ...] = ()

    @property
    def guarded(self) -> t.Node:
        """The formula inside its support, and 0 outside."""
        if not self.conditions:
            return self.formula
        inside = t.Logic("and", tuple(map(_bounds_only, self.conditions)))
        return t.Cases(((self.formula, inside), (t.ZERO, None)))


def _bounds_only(condition: t.Node) -> t.Node:
    """A sample that is known by its mean alone has items between the whole numbers."""
    match condition:
        case t.Relation((x, t.Group("{}", (t.Number("0"), t.Number("1")))), _):
            return t.Relation((t.ZERO, x, t.ONE), ("<=", "<="))
    return plain_condition(condition)


@lru_cache(maxsize=1024)
def find_family(name: str) -> Family | None:
    """The family of a name as documents write it: `Inv-Gamma`, `dbeta`, `Poiss`."""
    letters = "".join(filter(str.isalnum, name))
    for spelling in (letters, letters.removeprefix("d") if len(letters) > 3 else letters):
        try:
            family = families.find(_OTHER_NAMES.get(spelling.lower(), spelling))
        except ModelError:
            continue
        is_single = len(name) == 1 and name not in "NUt"
        return family if isinstance(family, Family) and not is_single else None
    return None


def family_of(node: t.Node) -> Family | None:
    """The family of a Law, or of a Call that is not a function such as exp(x) or Γ(a)."""
    is_function = isinstance(node, t.Call) and (node.name, len(node.arguments)) in FUNCTIONS
    is_function &= t.Given not in map(type, node.children())
    return find_family(node.name) if isinstance(node, t.Law | t.Call) and not is_function else None


def is_law(node: t.Node) -> bool:
    """Is this a law with no variable, such as Beta(a, b)?"""
    family, arguments = family_of(node), node.children()
    return bool(
        family and len(arguments) <= len(family.parameters) and t.Given not in map(type, arguments)
    )


def law_called(name: str, arguments: tuple[t.Node, ...]) -> t.Node:
    """The law in a function such as `Beta(θ | a, b)`. R's `pnorm` takes the sd, by default 1."""
    if name == "norm" and t.Relation not in map(type, arguments):
        sd = t.Keyword("sd", arguments[1] if arguments[1:] else t.ONE)
        arguments = (*(arguments[:1] or (t.ZERO,)), sd, *arguments[2:])
    return as_law(t.Call(name, arguments))


@cache
def _read(family: Family, text: str) -> tuple[t.Node, ...]:
    from symbayes.notation.text_reader import read_formula

    return t.clauses(read_formula(text, ("u", "v", "w", *family.parameters, *family.spellings)))


def is_square(node: t.Node) -> bool:
    """Does this spread show that it is a variance, as σ²/n does?"""
    return any((power := as_power(part)) and power[1] == 2 for part in node.walk()) and not (
        isinstance(node, t.Call) and node.name == "sqrt"
    )


def is_precision(node: t.Node) -> bool:
    """Does this spread look like a precision, as τ, nλ, 1/σ² and 0.001 do?"""
    for factor, divides in factors_of(node):
        name, power = as_power(factor.base if isinstance(factor, t.Index) else factor) or ("_", 0)
        if name_parts(name).stem in ("sigma", "s") and (power < 0) != divides:
            return True
        if name_parts(name).stem in _PRECISION_LETTERS and (power, divides) == (1, False):
            return True
    return 0 < (literal(node) or 1) <= 0.001


def conventions(family: Family, arguments: tuple[t.Node, ...]) -> tuple[str, ...]:
    """The conventions that these arguments leave open, the likeliest first."""
    options = tuple(CONVENTIONS.get(family.name, ()))
    if len(arguments) != len(family.parameters) or t.Keyword in map(type, arguments):
        return ()
    last = arguments[-1]
    if family.name in ("Normal", "LogNormal"):
        if isinstance(last, t.Call) and last.name == "sqrt":
            return ("sd", "variance")
        if isinstance(last, t.Name) and name_parts(last.name).stem in ("sigma", "s", "sd"):
            return ("sd", "variance", "precision")
        if is_square(last):
            is_inverted = isinstance(last, t.Fraction) and not is_square(last.numerator)
            return ("variance", "precision") if is_inverted else ("variance",)
    if family.name == "Binomial":
        is_chance = (as_power(arguments[0]) or "_")[0].split("_")[0] in ("theta", "p", "pi")
        is_size = (literal(last) or 0) >= 1 or (as_power(last) or "_")[0][0] in "nNm"
        return options[::-1][:1] if is_chance and is_size else ()
    return options


def density(law: t.Node, x: t.Node, convention: Convention) -> Density:
    """The density at x of a law or a mixture of laws."""
    match law:
        case t.Sum(terms):
            return _mixture([density(term, x, convention) for term in terms], x)
        case t.Product((t.Law() as whole, t.Call("I", (bound,)))):  # only up to a constant
            part = density(whole, x, convention)
            return part._replace(conditions=(*part.conditions, bound))
        case t.Product((*weights, t.Law() as last)):
            part = density(last, x, convention)
            return part._replace(formula=t.Product((*weights, part.formula)))
        case t.Law("Discrete", (t.Group("{}", pairs),)) if {*map(type, pairs)} == {t.Pair}:
            rows = tuple((pair.value, t.relate(x, "=", pair.key)) for pair in pairs)  # type: ignore[attr-defined]
            points = tuple(pair.key for pair in pairs)  # type: ignore[attr-defined]
            return Density(t.Cases((*rows, (t.ZERO, None))), (), Domain(points=points))
        case t.Law(name, arguments) if family := find_family(name):
            arguments = tuple(_without_label(x, family) for x in arguments)
            options = conventions(family, arguments)
            return _member(
                family, arguments, x, convention(family.name, options) if options else ""
            )
        case t.Law(name):
            raise UndecidedError(f"I do not know the family {name}.")
    raise UndecidedError("I cannot read what follows ~ as a law.")


def _mixture(components: list[Density], x: t.Node) -> Density:
    """Beside a point mass, a density counts for nothing."""
    points = tuple(dict.fromkeys(point for part in components for point in part.domain.points))
    spread = [part.domain for part in components if not part.domain.points]
    is_whole = all(domain.is_whole for domain in spread)
    apart = [t.Call("I", (t.relate(x, "!=", point),)) for point in points if not is_whole]
    terms = (p.guarded if p.domain.points else times(p.guarded, *apart) for p in components)
    extra = points if is_whole else ()
    low = _extreme("min", [*(domain.low for domain in spread), *extra])
    high = _extreme("max", [*(domain.high for domain in spread), *extra])
    domain = Domain(low, high, is_whole, () if is_whole else points, bool(points) and not is_whole)
    parameters = tuple(pair for part in components for pair in part.parameters)
    return Density(t.Sum(tuple(terms)), (), domain if spread else Domain(points=points), parameters)


def _extreme(word: str, ends: list[t.Node | None]) -> t.Node | None:
    distinct = tuple(dict.fromkeys(filter(None, ends)))
    if None in ends or not ends:
        return None
    return distinct[0] if len(distinct) == 1 else t.Call(word, distinct)


def problem_with(law: t.Node) -> str:
    """Why this cannot be read as a law; empty if it can."""
    try:
        density(law, _X, lambda _, options: options[0])
    except UndecidedError as error:
        return error.message
    return ""


def _without_label(argument: t.Node, family: Family) -> t.Node:
    """In Gamma(α = 1, 10/2 = 5) only the place of an argument says what it is."""
    known = (*family.parameters, *family.spellings, "start")
    if (
        isinstance(argument, t.Keyword)
        and argument.name not in known
        and (len(stem := name_parts(argument.name).stem) == 1 or stem in (*GREEK, "shape"))
    ):
        return argument.value
    is_worked_out = isinstance(argument, t.Relation) and set(argument.signs) <= {"=", "approx"}
    return argument.operands[0] if isinstance(argument, t.Relation) and is_worked_out else argument


@lru_cache(maxsize=1024)
def _member(family: Family, arguments: tuple[t.Node, ...], x: t.Node, convention: str) -> Density:
    parameters = _parameters(family, arguments, convention)
    at: t.Node
    if convention == "trials" or t.Keyword("start", t.ONE) in arguments:
        successes = parameters.get("r", t.ONE)
        at, shift = t.Sum((x, t.Neg(successes))), successes
    else:
        at, shift = x, None
    values = {**parameters, "x": at}
    conditions = tuple(substituted(clause, values) for clause in family.written_support)
    domain = narrowed(REAL, at, conditions[0])
    domains = tuple(
        (parameters[name], narrowed(REAL, t.Name(name), t.Logic("and", _read(family, text))))
        if text and len(t.names_in(_read(family, text)[0])) == 1
        else (parameters[name], REAL if not text else Domain(t.ZERO))
        for name, text in family.parameters.items()
    )
    conditions = () if domain == REAL else conditions
    formula = substituted(_with_constants(family), values)
    return Density(formula, conditions, domain._replace(low=shift) if shift else domain, domains)


@cache
def _with_constants(family: Family) -> t.Node:
    """The family's own e and π are constants, whatever a document calls its symbols."""
    constants = {"pi": t.Number("3.141592653589793"), "e": t.Number("2.718281828459045")}
    return substituted(family.written_density, constants)


def _parameters(
    family: Family, arguments: tuple[t.Node, ...], convention: str
) -> dict[str, t.Node]:
    names = list(family.parameters)
    if convention:
        written = dict(zip("uvw", arguments, strict=False))
        formulas = _read(family, CONVENTIONS[family.name][convention])
        return {name: substituted(f, written) for name, f in zip(names, formulas, strict=True)}
    found = {name: _read(family, text)[0] for name, text in family.defaults.items()}
    for name, argument in zip(names, arguments, strict=False):
        if not isinstance(argument, t.Keyword):
            found[name] = argument
        elif argument.name in family.spellings:
            name, text = family.spellings[argument.name]
            found[name] = substituted(_read(family, text)[0], {argument.name: argument.value})
        elif argument.name in names:
            found[argument.name] = argument.value
    extra = [x for x in arguments[len(names) :] if x != t.Keyword("start", t.ONE)]
    if found.keys() != set(names) or extra:
        raise UndecidedError(f"I expected {family.name}({', '.join(names)}).")
    return found
