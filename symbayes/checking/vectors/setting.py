"""What the declarations say about each symbol, and seeded points that agree with them."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from symbayes.checking import formulas as f
from symbayes.checking.vectors import arrays as a
from symbayes.checking.vectors.arrays import Value
from symbayes.checking.vectors.densities import Family, find_family
from symbayes.checking.vectors.kernels import drawn
from symbayes.errors import UndecidedError
from symbayes.notation import tree as t
from symbayes.notation.substitution import substituted

Point = dict[str, Value]
"""A sample is a tuple of its items. A variance σ² is held under the name of σ."""
WIDTH, ROWS, NEW_ROWS = "#width", "#rows", "#new rows"
LONGEST = 200
"""Items in a sample, or rows in a design."""


class Variable(NamedTuple):
    """With no family, `law` is a formula that the density is proportional to."""

    name: str
    law: t.Node
    family: Family | None
    is_sample: bool = False
    size: str = WIDTH


def named(node: t.Node) -> str | None:
    """The variable in `θ`, `σ²`, `y_i` or `y_1, ..., y_n`."""
    match node:
        case t.Name(name) | t.Power(t.Name(name), t.Number("2")):
            return name
        case t.Index(t.Name(name), (t.Range() | t.Name("i"),)):
            return name
    return None


def family_of(law: t.Node) -> Family | None:
    family = find_family(law.name) if isinstance(law, t.Law) else None
    return family if family and len(arguments_of(law, family)) == len(family.parameters) else None


def arguments_of(law: t.Node, family: Family) -> tuple[t.Node, ...]:
    """The entries of a last, vector argument may be listed, and a precision may be named."""
    *others, last = arguments = tuple(law.children()) or (t.Dots(),)
    count = len(family.parameters)
    if len(arguments) > count and family.parameters[-1] in ("weights", "simplex"):
        return (*arguments[: count - 1], t.Group("()", arguments[count - 1 :]))
    if isinstance(last, t.Keyword) and last.name == "precision":
        return (*others, t.Power(last.value, t.Neg(t.ONE)))
    return arguments


@dataclass
class Setting:
    """`kinds` are shapes by name, `sizes` the letters for sizes, and `values` what is stated."""

    variables: dict[str, Variable] = field(default_factory=dict)
    kinds: dict[str, str] = field(default_factory=dict)
    squared: set[str] = field(default_factory=set)
    by_rows: set[str] = field(default_factory=set)
    """Covariances with a row for each observation."""
    sizes: dict[str, str] = field(default_factory=lambda: {"n": ROWS})
    values: dict[str, Value] = field(default_factory=dict)
    width: int | None = None
    doubt: str = ""
    """Why the model may be other than this, so that nothing can be called wrong."""

    def copy(self) -> "Setting":
        parts = ("variables", "kinds", "squared", "by_rows", "sizes", "values")
        return replace(self, **{part: getattr(self, part).copy() for part in parts})

    @property
    def has_vectors(self) -> bool:
        return bool({"simplex", "vector", "matrix"} & set(self.kinds.values()))

    def declare(self, target: t.Node, law: t.Node, is_sample: bool) -> bool:
        name, family = named(target), family_of(law)
        if name is None or family is None:
            return False
        arguments = arguments_of(law, family)
        if family.kind == "vector" and not _holds_matrix(arguments[-1]):
            return False
        known = set(self.kinds)
        for name_of_design in _transposed_in(arguments[-1]):
            self.kinds.setdefault(name_of_design, "design")
        for argument, kind in zip(arguments, family.parameters, strict=True):
            self._infer(argument, kind)
        self.kinds[name] = family.kind
        self.squared |= {name} if isinstance(target, t.Power) else set()
        is_listed = isinstance(target, t.Index) and family.kind not in ("simplex", "counts")
        designs = [x for x in t.names_in(arguments[0]) if self.kinds.get(x) == "design"]
        size = ROWS if designs else WIDTH
        self.by_rows |= t.names_in(arguments[-1]) - known if designs else set()
        self.variables[name] = Variable(name, law, family, is_sample or is_listed, size)
        if is_sample or is_listed or designs or family.kind in ("counts", "category"):
            fresh = substituted(law, {x: t.Name(f"{x}_new") for x in designs})
            new = Variable(f"{name}_new", fresh, family, False, NEW_ROWS if designs else WIDTH)
            self.variables[new.name], self.kinds[new.name] = new, family.kind
            self.kinds |= {f"{x}_new": "design" for x in designs}
            self.sizes |= {"m": NEW_ROWS} if designs and "m" not in known else {}
        return True

    def _infer(self, node: t.Node, kind: str) -> None:
        """Give shapes to the names in an argument that has this shape."""
        match node:
            case t.Name(name) | t.Index(t.Name(name), (t.Range(),)):
                if (
                    name not in ("I", "I_n")
                    and "'" not in name
                    and (name != "n" or kind == "total")
                ):
                    self.kinds.setdefault(name, kind)
            case t.Group(_, items):
                self.width = len(items)
                stems = {x.name.removesuffix(f"_{at + 1}") if isinstance(x, t.Name) else ""
                         for at, x in enumerate(items)}  # fmt: skip
                if len(stems) == 1 and "" not in stems:
                    self._infer(t.Name(*stems), kind)
                else:
                    self._infer_all(items, "positive")
            case t.Numbers(text):
                self.width = text.count(",") + 1
            case t.Product((*before, last)) if kind == "vector":
                for factor in before:
                    self._infer(factor, "design" if _holds_matrix(factor) else "positive")
                self._infer(last, kind)
            case t.Product(factors) if kind == "matrix":
                for factor in factors:
                    self._infer(factor, kind if _holds_matrix(factor) else "positive")
            case t.Fraction(top, bottom):
                self._infer(top, kind)
                self._infer(bottom, "positive")
            case t.Power(base, _):
                self._infer(base, kind)
            case _:
                self._infer_all(tuple(node.children()), kind)

    def _infer_all(self, nodes: tuple[t.Node, ...], kind: str) -> None:
        for node in nodes:
            self._infer(node, kind)

    def parents(self, variable: Variable) -> set[str]:
        """The symbols of its law, with θ for θ_1."""
        names = t.names_in(variable.law)
        stems = {x.rpartition("_")[0] for x in names if x not in self.kinds}
        return ((names | stems) & self.kinds.keys()) - {variable.name}

    def is_data(self, name: str) -> bool:
        return name.endswith("_new") or f"{name}_new" in self.variables

    def size_of(self, name: str, point: Point) -> int:
        if self.kinds[name] == "positive":
            return 1
        if name in self.by_rows and self.kinds[name] == "matrix":
            return int(point[ROWS])
        return int(point[self.variables[name].size if name in self.variables else WIDTH])

    def placed(self, point: Point, name: str, value: Value) -> Point:
        return {**point, name: np.sqrt(value) if name in self.squared else value}

    def point(self, sizes: tuple[int, int, int], random: np.random.Generator) -> Point:
        width, rows, new_rows = sizes
        width = self.width or width
        rows = max(rows, width + 5)
        for name, value in self.values.items():
            kind, variable = self.kinds.get(name), self.variables.get(name)
            if self.sizes.get(name) == WIDTH:
                width = a.whole(value, 2, 50)
            elif name == "n":
                rows = a.whole(value, 1, 100_000)
            elif kind is None or not isinstance(value, np.ndarray):
                continue
            elif kind == "design" and not name.endswith("_new"):
                rows, width = value.shape
            elif variable and (variable.is_sample or variable.size == ROWS):
                rows, width = len(value), value.shape[1] if value.shape[1] > 1 else width
            elif kind != "design":
                rows, width = int(value.sum()) if kind == "counts" else rows, len(value)
        if width > 50 or (rows > LONGEST and "counts" not in self.kinds.values()):
            raise UndecidedError("Its vectors or its sample are too long for me.")
        found = {WIDTH: width, ROWS: rows, NEW_ROWS: new_rows, "i": 2, "k": width, "j": 1}
        point: Point = {name: a.number(size) for name, size in found.items()}
        point |= {name: x for name, x in self.values.items() if name not in self.kinds}
        point |= {letter: point[size] for letter, size in self.sizes.items()}
        for name in sorted(self.kinds, key=lambda x: (self.kinds[x] != "total", x)):
            if name in self.values:
                point = self.placed(point, name, self._stated(name, point))
            else:
                point = self.redrawn(point, name, random)
        return point

    def _stated(self, name: str, point: Point) -> Value:
        value, variable = self.values[name], self.variables.get(name)
        if variable and variable.is_sample:
            rows = a.matrix(value)
            return tuple(a.number(row[0]) if len(row) == 1 else row[:, None] for row in rows)
        if self.kinds[name] in ("vector", "weights"):
            return a.entries(value, self.size_of(name, point))[:, None]
        is_matrix = self.kinds[name] == "matrix"
        return a.square(value, self.size_of(name, point)) if is_matrix else value

    def redrawn(self, point: Point, name: str, random: np.random.Generator) -> Point:
        kind, size, variable = self.kinds[name], self.size_of(name, point), self.variables.get(name)

        def item() -> Value:
            if kind == "category":
                return a.number(random.integers(size) + 1)
            if kind == "counts" and variable:
                total = variable.law.children()[0]
                count = point.get(total.name) if isinstance(total, t.Name) else f.literal(total)
                shares = random.dirichlet(np.full(size, 2.0))
                counts = random.multinomial(a.whole(a.number(count), 0, 100_000), shares)
                return counts[:, None].astype(float)
            if kind == "design":
                rows = point[NEW_ROWS if name.endswith("_new") else ROWS]
                return random.normal(size=(int(rows), size))
            return point[ROWS] if kind == "total" else drawn(kind, size, random)

        if variable and variable.is_sample:
            return {**point, name: tuple(item() for _ in range(int(point[ROWS])))}
        if kind == "category" and name in point:
            return {**point, name: point[name] % size + 1}
        return self.placed(point, name, item())


def _transposed_in(node: t.Node) -> set[str]:
    """The X of a covariance such as (XᵀX)⁻¹."""
    powers = (x.base for x in node.walk() if isinstance(x, t.Power) and x.exponent == t.Name("T"))
    names = {x.name for x in powers if isinstance(x, t.Name)}
    return {x for x in names | {x[:-1] for x in t.names_in(node) if x[-1] == "'"} if x[0].isupper()}


def _holds_matrix(node: t.Node) -> bool:
    """As a factor, a name is a matrix if it starts with a capital."""
    return any(
        isinstance(x, t.Group) or (isinstance(x, t.Name) and x.name[0].isupper())
        for x in node.walk()
    )
