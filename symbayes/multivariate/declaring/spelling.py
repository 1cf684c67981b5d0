"""Gives a model of vectors one spelling, in which each list has a name and each law a family."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from symbayes import limits
from symbayes.errors import ModelError, UndecidedError
from symbayes.inference.arguments import in_order, matched, read_member
from symbayes.inference.scope import is_list
from symbayes.inference.statements import Declaration, Statements
from symbayes.multivariate import is_identity, is_normal, vector_family_name
from symbayes.multivariate.algebra.names import Names
from symbayes.multivariate.families import VectorFamily, find_vector_family, vector_family
from symbayes.multivariate.writing import TRANSPOSED
from symbayes.notation import tree as t
from symbayes.notation.meaning import CONSTANTS, Meaning
from symbayes.notation.names import name_parts

INVERTED = t.Neg(t.ONE)
_SPREADS = {
    "normalinversewishart": "InverseWishart",
    "normalwishart": "Wishart",
    "normalinversegamma": "InverseGamma",
    "nig": "InverseGamma",
    "normalgamma": "Gamma",
}
"""For each joint law of a mean and its spread, the family of the spread."""


class Named(NamedTuple):
    """A declaration by a family of vectors, with its arguments in the family's order."""

    declaration: Declaration
    family: VectorFamily
    arguments: tuple[t.Node, ...]


def is_array(node: t.Node) -> bool:
    return is_list(node) or (isinstance(node, t.Call) and node.name == "columns")


def is_capital(name: str) -> bool:
    """Matrices have capital letters, though the counts N and K do too."""
    return name[0].isupper() and name_parts(name).stem not in ("N", "K")


class Spelling:
    """`lists` holds each array under its name, and `numbers` the statements of scalar values."""

    def __init__(self, source: Sequence[t.Node]) -> None:
        self.statements = stated = Statements([part for node in source for part in _as_chain(node)])
        self.mentioned = {name for node in source for name in t.names_in(node)}
        self.names = Names({*self.mentioned, *stated.declarations}, {})
        given = {name: assignment.right for name, assignment in stated.assignments.items()}
        given |= _new_designs(given)
        self.definitions = {
            name: right
            for name, right in given.items()
            if name not in stated.declarations and not is_array(right) and _is_formula(right)
        }
        self.identities: dict[str, t.Node | None] = {}
        """A name for each I as it occurs, with its size if that is written."""
        self.lengths: dict[str, t.Node] = {}
        """The last index of each vector that is written with dots."""
        self.stacked: set[str] = set()
        """The matrices that were written by their rows, as x[i]."""
        self.lists = {name: self._entries(x) for name, x in given.items() if is_array(x)}
        self.numbers = {
            name: t.relate(stated.assignments[name].left, "=", self.plain(right))
            for name, right in given.items()
            if name not in self.lists and name not in self.definitions
        }
        self.statistics = [
            (left, self.with_names(self.plain(right), "A", "B", "C"))
            for left, right, _ in stated.statistics
        ]
        self.named: dict[str, Named] = {}
        self.others: dict[str, Declaration] = {}
        """Those of scalars, and those by a typed kernel."""
        self._sort(list(stated.declarations.values()))

    def plain(self, node: t.Node) -> t.Node:
        """With definitions put in, and with one spelling of a transpose and of an inverse."""
        budget = [limits.TOKENS]

        def visit(part: t.Node, within: tuple[str, ...]) -> t.Node:
            budget[0] -= 1
            if budget[0] < 0 or len(within) > limits.NESTING:
                raise ModelError("With its definitions put in, this is too long.", node.span)
            match part:
                case t.Value() | t.Numbers():
                    return part
                case t.Name(name) if (
                    name not in self.definitions and f"{name}^2" in self.definitions
                ):
                    return t.Call("sqrt", (visit(t.Power(part, t.TWO), within),)).at(part.span)
                case t.Name(name) | t.Power(t.Name(name), t.TWO) if (
                    name := name + "^2" * isinstance(part, t.Power)
                ) in self.definitions:
                    if name in within:
                        raise ModelError(f"{name} is defined in terms of itself.", part.span)
                    return visit(self.definitions[name], (*within, name))
                case t.Name(name) if self._is_transposed(name):
                    part = t.Power(t.Name(name[:-1]).at(part.span), TRANSPOSED).at(part.span)
                case t.Call("transpose" | "inv" as word, (inner,)):
                    part = t.Power(inner, INVERTED if word == "inv" else TRANSPOSED).at(part.span)
                case t.Call("det", inside):
                    part = t.Call("abs", inside).at(part.span)
            if isinstance(part, t.Power) and part.exponent == TRANSPOSED:
                return t.Power(visit(part.base, within), TRANSPOSED).at(part.span)
            return part.map(lambda child: visit(child, within))

        return visit(node, ())

    def _is_transposed(self, name: str) -> bool:
        stated = self.statements
        is_own = name in stated.declarations or name in stated.assignments
        return name.endswith("'") and name[:-1] in self.mentioned and not is_own

    def _entries(self, node: t.Node) -> t.Node:
        return node if isinstance(node, t.Value | t.Numbers) else self.plain(node)

    def with_names(self, node: t.Node, *wishes: str) -> t.Node:
        """With a name for each list and each identity matrix."""
        match node:
            case t.Group("[]" | "()", (first, *_, last)) if t.Dots() in node.items:
                return self._dotted(first, last, node)
            case t.Index(t.Name(name), (t.Range(t.ONE, size),)) | t.Group(
                _, (t.Index(t.Name(name), (t.Range(t.ONE, size),)),)
            ):
                self.lengths[name] = size
                return t.Name(name).at(node.span)
            case t.Group("[]", (t.Sum() as inner,)) if not wishes:
                return self.with_names(inner)
            case t.Name(name) if is_identity(name) and name not in self.statements.assignments:
                return self._identity(name[2:] and written_size(name[2:]), node)
            case t.Call("I" | "eye", (size,)):
                return self._identity(size, node)
            case t.Call("diag", (_, _, *_) as entries):
                node = t.Call("diag", (t.Group("[]", entries).at(node.span),)).at(node.span)
        if is_array(node):
            name = self.names.fresh(*wishes or ("A",))
            self.lists[name] = node
            return t.Name(name).at(node.span)
        if isinstance(node, t.Call) and node.name == "diag":
            wishes = ("v", "w", "v_0", "w_0")
        return node.map(lambda part: self.with_names(part, *wishes))

    def _identity(self, size: t.Node | str, node: t.Node) -> t.Node:
        name = f"I_{len(self.identities)}#"
        self.identities[name] = size if isinstance(size, t.Node) else None
        return t.Name(name).at(node.span)

    def _dotted(self, first: t.Node, last: t.Node, node: t.Group) -> t.Node:
        """`alpha_1, ..., alpha_K` is a vector, and `1, ..., 1` a number for every entry."""
        if {*node.items} == {first, t.Dots()}:
            return first
        ends = [_subscripted(first), _subscripted(last)]
        if not (ends[0] and ends[1]) or ends[0] != (ends[1][0], t.ONE):
            raise ModelError("Write a vector with dots as alpha_1, ..., alpha_K.", node.span)
        self.lengths[ends[1][0]] = ends[1][1]
        return t.Name(ends[1][0]).at(node.span)

    def _sort(self, declarations: list[Declaration]) -> None:
        declarations = [d._replace(right=self.plain(d.right)) for d in declarations]
        families = {
            d.name: find_vector_family(d.right.name)
            for d in declarations
            if isinstance(d.right, t.Law)
        }
        vectors = {
            *self.lists,
            *(name for name, f in families.items() if f and f.space != "labels"),
        }
        for _ in declarations:  # one N of a vector can show that another is
            for d in declarations:
                if isinstance(d.right, t.Law) and is_normal(d.right) and _is_of_vector(d, vectors):
                    families[d.name] = vector_family("MvNormal")
                    vectors.add(d.name)
        used = {name for d in declarations for name in t.names_in(d.right)}
        for d in declarations:
            if family := families.get(d.name):
                self.named[d.name] = self._named(self._stack(d), family, is_prior=d.name in used)
            elif laws := [
                x for x in d.right.walk() if isinstance(x, t.Law) and find_vector_family(x.name)
            ]:
                raise UndecidedError(
                    f"I cannot work with a mixture of {laws[0].name} laws.", d.right.span
                )
            else:
                right = d.right if d.sign == "~" else self.with_names(d.right)
                self.others[d.name] = d._replace(right=right)

    def _stack(self, d: Declaration) -> Declaration:
        """`y[i] ~ N(x[i]^T beta, sigma^2)` is `y ~ N(x beta, sigma^2 I)`, with the rows x[i]."""
        match d.right:
            case t.Law(law, (t.Product((row, *rest)), spread)) if d.index and is_normal(d.right):
                row = row.base if isinstance(row, t.Power) and row.exponent == TRANSPOSED else row
                if not (
                    isinstance(row, t.Index) and isinstance(row.base, t.Name) and len(rest) == 1
                ):
                    return d
            case _:
                return d
        word, value = (
            (spread.name, spread.value) if isinstance(spread, t.Keyword) else ("var", spread)
        )
        if not isinstance(spread, t.Keyword):
            read_member(t.Law(law, (t.ZERO, spread)).at(d.right.span), Meaning())  # sd or variance?
        value = t.Power(value, t.TWO) if word == "sd" else value
        matrix = t.Product((value, t.Call("eye", (d.size or t.Name("n"),)))).at(spread.span)
        self.stacked.add(row.base.name)
        arguments = (t.Product((row.base, *rest)), t.Keyword(word.replace("sd", "var"), matrix))
        return d._replace(index=None, size=None, right=t.Law(law, arguments).at(d.right.span))

    def _named(self, d: Declaration, family: VectorFamily, is_prior: bool) -> Named:
        assert isinstance(d.right, t.Law)
        if d.clauses:
            raise UndecidedError(f"I cannot truncate a {family.name} law.", d.clauses[0].span)
        arguments = []
        for node, letter in zip(_arguments(d.right, family), family.letters, strict=True):
            is_precision = isinstance(node, t.Power) and node.exponent == INVERTED
            letter = "Lambda" if is_precision and family.name == "MvNormal" else letter
            spare = {"mu": "m", "Sigma": "V", "theta": "p"}.get(
                letter, letter[0].upper() if is_capital(letter) else "a"
            )
            marks = ("_0", "_1") if is_prior and letter != "alpha" else ("", "_0")
            wishes = [stem + mark for mark in marks for stem in (letter, spare)]
            if is_prior and letter == "mu" and d.name != "mu":
                wishes.insert(0, f"{name_parts(d.name).stem}_0")
            if is_prior and letter == "Sigma" and d.name != "mu":
                wishes.insert(0, "V_0")
            arguments.append(self.with_names(node, *wishes))
        return Named(d, family, tuple(arguments))


def _new_designs(given: Mapping[str, t.Node]) -> dict[str, t.Node]:
    """With `X = columns(1, x)`, a value of `x_new` gives `X_new`. `mean(x)` stays that of x."""
    found: dict[str, t.Node] = {}

    def renewed(node: t.Node) -> t.Node:
        if isinstance(node, t.Name) and is_list(given.get(node.name, node)):
            if not is_list(value := given.get(name := f"{node.name}_new", node)) and name in given:
                found[name] = t.Group("[]", (value,)).at(value.span)
            return t.Name(name).at(node.span)
        return node if isinstance(node, t.Call) and node.name == "mean" else node.map(renewed)

    for name, node in given.items():
        is_design = isinstance(node, t.Call) and node.name == "columns"
        is_wanted = is_design and any(f"{column}_new" in given for column in t.names_in(node))
        if is_wanted and f"{name}_new" not in given:
            found[f"{name}_new"] = renewed(node)
    return found


def _as_chain(statement: t.Node) -> list[t.Node]:
    """`mu, Sigma ~ NormalInverseWishart(m, kappa, nu, Psi)` as a law for each of the two."""
    match statement:
        case t.Relation((left, t.Law(name, arguments) as law), ("~",)) if family := _SPREADS.get(
            (vector_family_name(name) or name).lower()
        ):
            pair = left.items if isinstance(left, t.Group) else t.clauses(left)
        case _:
            return [statement]
    if len(pair) != 2 or len(arguments) != 4 or any(isinstance(x, t.Keyword) for x in arguments):
        example = "mean, kappa, df, scale" if "Wishart" in family else "mean, V, a, b"
        raise ModelError(f"Write this as mean, spread ~ {name}({example}).", statement.span)
    (location, spread), (mean, size, *rest) = pair, arguments
    covariance = {
        "InverseWishart": t.Fraction(spread, size),
        "Wishart": t.Fraction(t.Power(spread, INVERTED), size),
        "InverseGamma": t.Product((spread, size)),
        "Gamma": t.Fraction(size, spread),
    }[family].at(size.span)
    laws = (spread, t.Law(family, tuple(rest))), (location, t.Law("MvNormal", (mean, covariance)))
    return [t.relate(target, "~", own.at(law.span)).at(statement.span) for target, own in laws]


def written_size(text: str) -> t.Node:
    return t.Number(text) if text.isdigit() else t.Name(text)


def _is_formula(node: t.Node) -> bool:
    calls = (p for p in node.walk() if isinstance(p, t.Call) and p.name in ("diag", "eye", "I"))
    return (
        bool(t.names_in(node) - CONSTANTS.keys()) or any(map(is_array, node.walk())) or any(calls)
    )


def _subscripted(node: t.Node) -> tuple[str, t.Node] | None:
    match node:
        case t.Index(t.Name(name), (index,)):
            return name, index
        case t.Name(name) if "_" in name:
            return name.rpartition("_")[0], written_size(name.rpartition("_")[2])
    return None


def _is_of_vector(d: Declaration, vectors: set[str]) -> bool:
    parts = list(d.right.walk())
    entries = [part.base for part in parts if isinstance(part, t.Index)]
    whole = [p.name for p in parts if isinstance(p, t.Name) and not any(p is x for x in entries)]
    is_matrix = (name in vectors or is_identity(name) or is_capital(name) for name in whole)
    calls = (isinstance(p, t.Call) and p.name in ("diag", "eye", "I") for p in parts)
    return any(is_matrix) or any(map(is_array, parts)) or any(calls)


def _arguments(law: t.Law, family: VectorFamily) -> list[t.Node]:
    """`Dirichlet(1, 2, 3)` lists the entries of its last parameter."""
    last, arguments = len(family.parameters) - 1, law.arguments
    entries = tuple(x for x in arguments[last:] if not isinstance(x, t.Keyword))
    if family.dimension == "K" and len(entries) > 1:
        keywords = (x for x in arguments[last:] if isinstance(x, t.Keyword))
        arguments = (*arguments[:last], t.Group("[]", entries).at(law.span), *keywords)
    found = matched(t.Law(law.name, arguments).at(law.span), family)
    return [argument.written for argument in in_order(found, law, family)]
