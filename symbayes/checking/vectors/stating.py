"""Finds what a document or a given model states: definitions, sizes and declarations."""

import re
from collections.abc import Sequence
from itertools import pairwise

from symbayes.checking import formulas as f
from symbayes.checking.reading.worksheet import Line
from symbayes.checking.vectors.algebra import Definition, constant
from symbayes.checking.vectors.setting import WIDTH, Setting, Variable, named
from symbayes.errors import ModelError
from symbayes.notation import tree as t
from symbayes.notation.unicode import unicode

_COUNTED = re.compile(r"\W*(entries|categories|dimension|components|coefficients)")
_OTHER_PRIOR = re.compile(r"(uniform|flat|jeffrey|reference|improper|informative)\S* prior", re.I)
_WIDTH_LETTERS = ("K", "d", "p", "D", "k", "J")
_BUILT_IN = (
    "B",
    "Gamma",
    "exp",
    "log",
    "tr",
    "det",
    "abs",
    "diag",
    "sqrt",
    "factorial",
    "I",
    "mean",
)


def definition_in(line: Line) -> tuple[str, Definition] | None:
    if line.first is None or not line.links or line.links[0].sign != "=" or line.condition:
        return None
    left, right = line.first.tree, line.links[0].side.tree
    if left is None or right is None or f.asks(left):
        return None
    match left:
        case t.Name(name) | t.Index(t.Name(name), (t.Name("k" | "j"),)):
            return None if name in t.names_in(right) else (name, Definition(left, right))
        case t.Call(name, arguments) if all(map(named, arguments)):
            is_own = name.partition("_")[0] not in (*_BUILT_IN, *f.LIKELIHOODS)
            return (f"{name}()", Definition(left, right)) if is_own else None
    return None


def has_transposes(lines: Sequence[Line]) -> bool:
    """Is a transpose a factor anywhere? Without one, N(m, V) may be a law of one number."""
    sides = (x.tree for line in lines for x in (line.first, *(y.side for y in line.links)) if x)
    products = (x for side in sides if side for x in side.walk() if isinstance(x, t.Product))
    return any(
        x.exponent == t.Name("T") if isinstance(x, t.Power) else _is_primed(x)
        for product in products
        for x in product.factors[:-1]
    )


def _is_primed(node: t.Node) -> bool:
    return isinstance(node, t.Name) and node.name in ("X'", "x'", "y'")


def names_other_prior(line: Line, setting: Setting) -> bool:
    has_prior = any(x.family and not setting.is_data(x.name) for x in setting.variables.values())
    return has_prior and bool(_OTHER_PRIOR.search(line.words))


def note_sizes(setting: Setting, lines: Sequence[Line]) -> None:
    """The letter for the length of a vector: as in "has d entries", or else a usual one."""
    if WIDTH in setting.sizes.values():
        return
    stated = [
        x.first.tree for x, after in pairwise(lines) if x.first and _COUNTED.match(after.words)
    ]
    letters = [x.name for x in stated if isinstance(x, t.Name)]
    if not letters:
        sides = (link.side.tree for line in lines for link in line.links)
        free = set().union(*(f.free_names(side) for side in sides if side))
        letters = [x for x in _WIDTH_LETTERS if x in free]
    taken = {*setting.kinds, *setting.sizes}
    setting.sizes[next((x for x in letters if x not in taken), WIDTH)] = WIDTH


def whole_of(targets: tuple[t.Node, ...]) -> t.Name | None:
    """θ, where the targets are θ_1, θ_2 and so on."""
    stem = (named(targets[0]) or "").rpartition("_")[0]
    entries = tuple(t.Name(f"{stem}_{at + 1}") for at in range(len(targets)))
    return t.Name(stem) if len(targets) > 1 and targets == entries else None


def beta_parameters(entry: t.Node, given: tuple[t.Node, ...], setting: Setting) -> t.Node | None:
    """An entry of a Dirichlet vector has a Beta law, whose parameters follow from its moments."""
    name = entry.base if isinstance(entry, t.Index) else entry
    unknowns = [x for x in setting.variables if not setting.is_data(x)]
    if not isinstance(name, t.Name) or name == entry == t.Name(name.name.split("_")[0]):
        return None
    if unknowns != [name.name.split("_")[0]] or setting.kinds[unknowns[0]] != "simplex":
        return None
    mean, variance = (t.question(x, entry, *given) for x in ("E", "Var"))
    rest = f.minus(t.ONE, mean)
    total = f.minus(t.Fraction(f.times(mean, rest), variance), t.ONE)
    return t.Group("()", (f.times(mean, total), f.times(rest, total)))


def setting_of(statements: Sequence[t.Node]) -> Setting:
    """What a model from outside the document declares."""
    setting, values = Setting(), dict[str, Definition]()
    relations = [t.clauses(x)[0] for x in statements]
    for relation in sorted(relations, key=lambda x: "propto" in getattr(x, "signs", ())):
        match relation:
            case t.Relation((left, law), ("~" | "iid" as sign,)):
                targets = left.targets if isinstance(left, t.Given) else (left,)
                if len(targets) == 1 and setting.declare(targets[0], law, sign == "iid"):
                    continue
            case t.Relation((t.Name(name) as left, right), ("=",)):
                values[name] = Definition(left, right)
                continue
            case t.Relation((t.Call("p", targets), kernel), ("propto",)):
                if declare_kernel(setting, targets, kernel):
                    continue
        raise ModelError(f"I cannot check steps under a model of vectors with {unicode(relation)}.")
    for name in values:
        setting.values[name] = constant(t.Name(name), values)
    return setting


def declare_kernel(setting: Setting, targets: tuple[t.Node, ...], kernel: t.Node) -> bool:
    """Take a formula as the prior of symbols that have a shape but no law."""
    names = [named(x) or "" for x in targets]
    if not all(x in setting.kinds and x not in setting.variables for x in names):
        return False
    owner, *others = [x for x in names if x in t.names_in(kernel)] or names[:1]
    if others:
        setting.doubt = "I do not split a joint prior into its marginals."
    for name, target in zip(names, targets, strict=True):
        setting.variables[name] = Variable(name, kernel if name == owner else t.ONE, None)
        setting.squared |= {name} if isinstance(target, t.Power) else set()
    return True
