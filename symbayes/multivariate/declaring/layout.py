"""Gives every name of a model its shape, and every size a letter."""

from collections.abc import Mapping

from sympy import Expr, Identity, MatrixSymbol, S, Symbol

from symbayes.errors import ModelError, UndecidedError
from symbayes.inference.network import is_future
from symbayes.multivariate.algebra import matrices as a
from symbayes.multivariate.declaring.shapes import SCALAR, Shape, Shapes, Size
from symbayes.multivariate.declaring.spelling import Named, Spelling
from symbayes.multivariate.families.family import VECTORS
from symbayes.notation import tree as t
from symbayes.notation.composing import written_name
from symbayes.notation.meaning import as_typed


class Layout:
    """`named` holds the declarations, with a fresh draw such as `y_new` for each of the data."""

    def __init__(
        self, spelling: Spelling, arrays: Mapping[str, tuple[int, int]], numbers: Mapping[str, Expr]
    ) -> None:
        self.spelling, self.numbers = spelling, numbers
        self.shapes = shapes = Shapes(spelling, arrays)
        self.named = dict(spelling.named)
        self.sizes: dict[str, Size] = {}
        """That of one item of each variable."""
        self.lengths: dict[str, Size] = {}
        """That of each sample."""
        self.simplices: set[str] = set()
        self.rows: set[str] = set()
        """The lists that are one row of a matrix."""
        self._wishes: list[tuple[Size, tuple[str, ...]]] = []
        self._declare_scalars()
        for named in self.named.values():
            self._declare(named)
        for named in self.named.values():
            self._fit(named)
        for declaration in spelling.others.values():
            if declaration.sign != "~":
                shapes.require(declaration.right, SCALAR)
        self.statistics = [self._statistic(*stated) for stated in spelling.statistics]
        self._add_draws()
        for name in arrays.keys() - shapes.known.keys():
            shapes.of(t.Name(name), "a vector")
        self.counts: dict[Expr, Expr] = {}
        self._name_sizes()
        self.matrices = {n: self._symbol(n, s) for n, s in shapes.known.items() if s != SCALAR}

    def letter(self, size: Size | None) -> Expr:
        if size is None:
            return S.One
        return Symbol(size.root.name) if size.root.name else S(size.root.count)

    def _declare_scalars(self) -> None:
        vectors = {*self.named, *self.shapes.arrays}
        for name, declaration in self.spelling.others.items():
            if declaration.index is not None:
                message = f"Beside vectors, I cannot work with a sample of scalars such as {name}."
                raise UndecidedError(message, declaration.target.span)
            if declaration.sign == "~":
                if used := sorted(t.names_in(declaration.right) & vectors):
                    message = (
                        f"I cannot work with a scalar such as {name} that depends on {used[0]}."
                    )
                    is_label = (
                        used[0] in self.named and self.named[used[0]].family.space == "labels"
                    )
                    advice = (
                        " Write its law as a table, such as Discrete({1: 0.2, 2: 0.8})." * is_label
                    )
                    raise UndecidedError(message + advice, declaration.right.span)
                for own in (name, *t.names_in(declaration.right)):
                    self.shapes.declare(t.Name(own), SCALAR)
            elif name.endswith("^2"):
                self.shapes.known[name] = SCALAR

    def _declare(self, named: Named) -> None:
        d, family, arguments = named
        size = self.sizes[d.name] = Size()
        shape: Shape = (size, size if family.space == "definite" else None)
        if d.size is not None:
            if family.name not in ("MvNormal", "Multinomial", "Categorical"):
                raise UndecidedError(
                    f"I cannot work with a sample of {family.name} items.", d.target.span
                )
            self.lengths[d.name] = length = self.shapes.size(d.size)
            self._wishes.append((length, ("n", "m")))
            shape = (length, None if family.space == "labels" else size)
        elif family.space == "labels":
            shape = SCALAR
        self.shapes.declare(t.Name(d.name).at(d.target.span), shape)
        self.shapes.symmetric |= {d.name} if family.space == "definite" else set()
        for node, domain in zip(arguments, family.parameters.values(), strict=True):
            if domain not in (*VECTORS, "definite"):
                self.shapes.require(node, SCALAR)

    def _fit(self, named: Named) -> None:
        d, family, arguments = named
        size = self.sizes[d.name]
        for node, domain in zip(arguments, family.parameters.values(), strict=True):
            self._refuse_items(node)
            if domain in (*VECTORS, "definite"):
                self.shapes.require(node, (size, size if domain == "definite" else None))
            if domain == "simplex" and isinstance(node, t.Name):
                self.simplices.add(node.name)

    def _refuse_items(self, node: t.Node) -> None:
        for part in node.walk():
            is_item = isinstance(part, t.Index) and not isinstance(part.indices[0], t.Number)
            if is_item or (isinstance(part, t.Name) and part.name in self.lengths):
                raise UndecidedError(
                    f"The items of a sample of vectors must share one law, so it cannot hold "
                    f"{as_typed(part)}. Write a regression as y ~ MvNormal(X*beta, sigma^2*I).",
                    part.span,
                )

    def _statistic(self, left: t.Node, right: t.Node) -> tuple[str, str, t.Node]:
        """The word, the sample and the value of `mean(y) = [1, 2]`."""
        match left:
            case t.Call("mean" | "sum" | "var" | "cov" as word, (t.Name(name),)) if (
                name in self.lengths
            ):
                is_spread, space = word in ("var", "cov"), self.named[name].family.space
            case _:
                space = ""
        if space not in ("real", "counts") or (is_spread and space != "real"):
            message = "Of a sample of vectors, give mean(y) or sum(y), and of Normal ones var(y)."
            raise ModelError(f"I cannot use {as_typed(left)}. {message}", left.span)
        size = self.sizes[name]
        self.shapes.require(right, (size, size if is_spread else None))
        return "var" if is_spread else word, name, right

    def design(self, named: Named) -> Size | None:
        """The number of coefficients, if the variable is the response of a regression."""
        size = self.sizes[named.declaration.name].root
        shapes = (
            self.shapes.known.get(name, SCALAR) for name in sorted(t.names_in(named.arguments[0]))
        )
        found = (c for r, c in shapes if r and c and r.root is size and c.root is not size)
        return next(found, None) if named.declaration.size is None else None

    def _add_draws(self) -> None:
        used = {n for named in self.named.values() for x in named.arguments for n in t.names_in(x)}
        for name, named in list(self.named.items()):
            if (columns := self.design(named)) is not None:
                self._wishes += [
                    (self.sizes[name], ("m",) if is_future(name) else ("n",)),
                    (columns, ("p", "k")),
                ]
            if name not in used and not is_future(name) and f"{name}_new" not in self.named:
                self._add_draw(named, is_regression=columns is not None)

    def _add_draw(self, named: Named, is_regression: bool) -> None:
        d, shapes = named.declaration, self.shapes
        old, new = self.sizes[d.name].root, Size()

        def renamed(node: t.Node) -> t.Node:
            if not isinstance(node, t.Name):
                return node.map(renamed)
            shape, name = shapes.known.get(node.name, SCALAR), f"{node.name}_new"
            if is_regression and any(size and size.root is old for size in shape):
                if node.name in self.spelling.identities:
                    self.spelling.identities[name] = None
                elif (
                    shape[1]
                    and shapes.arrays.get(name, (0, 0))[1] == 1
                    and shape[1].root.count != 1
                ):
                    self.rows.add(name)
                    shapes.arrays[name] = shapes.arrays[name][::-1]
                rows, columns = (new if size and size.root is old else size for size in shape)
                shapes.declare(t.Name(name), (rows, columns))
                return t.Name(name).at(node.span)
            is_given = name in shapes.arrays or name in self.spelling.numbers
            return t.Name(name).at(node.span) if is_given and node.name not in self.named else node

        d = d._replace(name=f"{d.name}_new", index=None, size=None)
        self.named[d.name] = draw = Named(d, named.family, tuple(map(renamed, named.arguments)))
        self._declare(draw)
        self._fit(draw)
        self._wishes += [(new, ("m",))] * is_regression

    def _name_sizes(self) -> None:
        wishes = self._wishes + [
            (size, ("K",) if self.named[name].family.dimension == "K" else ("d", "p"))
            for name, size in self.sizes.items()
        ]
        for shape in self.shapes.known.values():
            wishes += [(size, ("k", "q")) for size in shape if size and size.root.count is None]
        for name, size in self.shapes.sizes.items():
            self._count(size.root, name)
        meant = self._meant_as_sizes()
        for size, letters in ((size.root, letters) for size, letters in wishes):
            if size.name is None:
                own = next((letter for letter in letters if letter in meant), None)
                size.name = own or self.spelling.names.fresh(
                    *letters, *(f"{letters[0]}_{k}" for k in (1, 2))
                )
                meant.discard(size.name)
            self._count(size, size.name)
        for name, size in self.shapes.sizes.items():
            if size.root.count is not None:
                self.counts[Symbol(name)] = S(size.root.count)

    def _count(self, size: Size, name: str) -> None:
        if (value := self.numbers.get(name)) is not None:
            place = self.spelling.statements.assignments[name].statement
            if not (value.is_Integer and value > 0):
                raise ModelError(
                    f"{name} is a size, so it must be a positive whole number.", place.span
                )
            size.merge(Size(int(value), f"{name} = {value}"), place)
        if size.count is not None:
            self.counts[Symbol(name)] = S(size.count)

    def _meant_as_sizes(self) -> set[str]:
        """The model's own scalars that stand for a size, as in `Wishart(d + 2, V)` or `K = 3`."""
        rights = [x for named in self.named.values() for x in named.arguments]
        others = self.spelling.others.values()
        used = {name for x in (*rights, *(d.right for d in others)) for name in t.names_in(x)}
        meant = {name for name in self.spelling.numbers if name not in used}
        totals = set()
        for _, family, arguments in self.named.values():
            for node, domain in zip(arguments, family.parameters.values(), strict=True):
                totals |= t.names_in(node) if domain in ("count", "df") else set()
                if domain == "positive" or (domain == "matrix df" and isinstance(node, t.Sum)):
                    meant |= t.names_in(node)
        powers = (p for d in others for p in d.right.walk() if isinstance(p, t.Power))
        meant |= {n for p in powers if isinstance(p.base, t.Call) for n in t.names_in(p.exponent)}
        meant |= {"n"} & used - totals
        free = {name for name in meant if self.shapes.known.get(name, SCALAR) == SCALAR}
        return free - self.shapes.sizes.keys() - self.spelling.others.keys()

    def _symbol(self, name: str, shape: Shape) -> Expr:
        rows, columns = map(self.letter, shape)
        if name in self.spelling.identities:
            return Identity(rows)
        return (a.Symmetric if name in self.shapes.symmetric else MatrixSymbol)(name, rows, columns)


def scalar_statement(names: tuple[str, ...], right: t.Node, clauses: tuple[t.Node, ...]) -> t.Node:
    """`p(sigma^2) propto ...`, where a square is positive unless a range is given."""
    targets = tuple(map(written_name, names))
    head = t.relate(t.Call("p", targets), "propto", right)
    bounded = {name for clause in clauses for name in t.names_in(clause)}
    squares = [x for x in targets if isinstance(x, t.Power) and not t.names_in(x) & bounded]
    return t.Clauses((head, *clauses, *(t.relate(x, ">", t.ZERO) for x in squares)))
