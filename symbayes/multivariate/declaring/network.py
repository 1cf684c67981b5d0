"""A model of vectors compiled: its variables in order, and its values."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Any

from sympy import Expr, MatrixSymbol, S, Symbol

from symbayes.algebra.conditions import Condition
from symbayes.algebra.facts import Facts
from symbayes.errors import ModelError, UndecidedError
from symbayes.inference.network import Network, is_future
from symbayes.inference.scope import Scope
from symbayes.inference.statements import Declaration, Statements
from symbayes.inference.values import Values as ScalarValues
from symbayes.multivariate.algebra import matrices as a
from symbayes.multivariate.algebra.density import Density
from symbayes.multivariate.algebra.functions import Total, ones
from symbayes.multivariate.algebra.names import Names
from symbayes.multivariate.arrays import explicit
from symbayes.multivariate.declaring import data, validation
from symbayes.multivariate.declaring.layout import Layout, scalar_statement
from symbayes.multivariate.declaring.reading import Reader, read_array
from symbayes.multivariate.declaring.spelling import Named, Spelling
from symbayes.multivariate.declaring.variable import Sample, Variable, sample_density, typed_density
from symbayes.multivariate.families.family import VECTORS, Member, symbol_in
from symbayes.multivariate.values import Values
from symbayes.notation import tree as t
from symbayes.notation.composing import fraction, product, written_name
from symbayes.notation.meaning import as_typed
from symbayes.special import split_item

_OF_CATEGORIES = ("simplex", "counts", "labels")


class VectorNetwork:
    """The likelihood is raised to the `weight`, as if there were so many times the data."""

    events: tuple[t.Node, ...] = ()
    """No data are censored."""

    def __init__(self, statements: Sequence[t.Node], weight: Expr = S.One) -> None:
        self.source, self.weight = tuple(statements), weight
        self.spelling = spelling = Spelling(statements)
        if bounds := spelling.statements.bounds:
            message = f"In a model of vectors, I cannot use the condition {as_typed(bounds[0])}."
            raise UndecidedError(message, bounds[0].span)
        declared = [t.relate(written_name(name), "~", t.ONE) for name in spelling.others]
        self.scope = Scope(Statements([*declared, *spelling.numbers.values()]))
        self.given: dict[Expr, Any] = dict(ScalarValues(self.scope).scalars)
        arrays = {n: read_array(x, self.scope, spelling.lists) for n, x in spelling.lists.items()}
        numbers = {symbol.name: value for symbol, value in self.given.items()}
        self.layout = layout = Layout(spelling, {n: x.shape for n, x in arrays.items()}, numbers)
        self.given |= layout.counts
        self.names = Names(spelling.names.taken | layout.matrices.keys(), {})
        self.reader = Reader(self.scope, layout.matrices, lambda size: self.given.get(size, size))
        for name, array in arrays.items():
            self._bind(layout.matrices[name], explicit(array).T if name in layout.rows else array)
        self._trials: dict[Expr, Symbol] = {}
        found = [*self._scalars(), *self._typed(), *map(self._named, layout.named.values())]
        self.variables = self._ordered(found)
        if weight != 1:
            weighted = (v._replace(density=v.density.raised(weight)) for v in self.data)
            self.variables |= {variable.name: variable for variable in weighted}
        data.bind(self)
        validation.check(self)

    @cached_property
    def data(self) -> tuple[Variable, ...]:
        """The variables that no other depends on, apart from future ones and lone priors."""
        seen = [v for v in self.variables.values() if not is_future(v.name)]
        used = {name for variable in seen for name in variable.parents}
        return tuple(v for v in seen if v.parents and v.name not in used and v.name in self._laws)

    @cached_property
    def unknowns(self) -> tuple[Variable, ...]:
        found = [v for v in self.variables.values() if v not in self.data and not is_future(v.name)]
        return tuple(sorted(found, key=lambda v: not v.is_location))

    @cached_property
    def sizes(self) -> list[Expr]:
        """How many items, trials or rows each part of the data stands for."""

        def size(variable: Variable) -> Expr:
            if variable.sample:
                return variable.sample.size
            is_regression = self.layout.design(self.layout.named[variable.name])
            return variable.symbol.rows if is_regression else variable.total

        return list(dict.fromkeys(size(v) for v in self.data if v.member))

    @cached_property
    def _laws(self) -> set[str]:
        return {v.name for v in self.variables.values() if not v.is_kernel}

    def ancestry(
        self, variables: Iterable[Variable], stops: Collection[Variable] = ()
    ) -> list[Variable]:
        """These variables and all that they depend on, as far as the stops; parents first."""
        waiting = list(variables)
        for variable in waiting:
            others = (self.variables[name] for name in (*variable.parents, *variable.partners))
            waiting += [other for other in others if other not in waiting and other not in stops]
        return [variable for variable in self.variables.values() if variable in waiting]

    def values(self, seen: Collection[Variable], names: Names) -> Values:
        """The values of the constants, and of the variables that are seen."""
        hidden = {s for v in self.variables.values() if v not in seen for s in v.symbols}
        given = {symbol: value for symbol, value in self.given.items() if symbol not in hidden}
        categories = {v.symbol.rows for v in self.variables.values() if v.space in _OF_CATEGORIES}
        return Values(given, names.definitions, categories)

    def has_value(self, variable: Variable) -> bool:
        return any(s in self.given or s in self.names.definitions for s in variable.symbols)

    def _bind(self, symbol: Expr, array: Any) -> None:
        if isinstance(symbol, a.Symmetric):
            array = validation.symmetric(explicit(array), symbol, self.spelling.lists[symbol.name])
        holds_symbols = bool(getattr(array, "free_symbols", ()))
        (self.names.definitions if holds_symbols else self.given)[symbol] = array
        for inner in array.free_symbols if holds_symbols else ():
            if split_item(inner)[0] in self.layout.matrices:
                place = self.spelling.lists[symbol.name].span
                self.names.definitions[inner] = self.reader.number(
                    written_name(inner.name).at(place)
                )

    def _scalars(self) -> Iterator[Variable]:
        """The scalar engine reads the priors of scalars."""
        statements = list(
            dict.fromkeys(filter(None, map(self._scalar_statement, self.spelling.others.values())))
        )
        used = {name for node in statements for name in t.names_in(node)}
        values = [
            node
            for name, node in self.spelling.numbers.items()
            if name.removesuffix("^2") in used
            and not {name, f"{name}^2"} & self.spelling.others.keys()
        ]
        self.scalars = Network([*statements, *values]) if statements else None
        sizes = {size for matrix in self.layout.matrices.values() for size in matrix.shape}
        self.facts = (self.scalars.facts if self.scalars else Facts()).plus(
            Condition(S.One, "<=", size) for size in sorted(sizes, key=str) if size.is_Symbol
        )
        for name, variable in self.scalars.variables.items() if self.scalars else ():
            place, (first, *more) = self.spelling.others[name].right, variable.terms
            bounds = {s.name for condition in first.conditions for s in condition.free_symbols}
            if more or variable.support.discrete or bounds & self.spelling.others.keys() - {name}:
                message = f"Beside vectors, {name} needs one continuous law on a fixed range."
                raise UndecidedError(message, place.span)
            density = Density(first.powers, (), first.exponent)
            yield Variable(name, variable.symbol, "scalar", density, place, scalar=variable)

    def _scalar_statement(self, d: Declaration) -> t.Node | None:
        names = d.partners or (d.name,)
        scalars = tuple(name for name in names if name not in self.layout.matrices)
        if d.sign == "~":
            return t.Clauses((t.relate(d.target, "~", d.right), *d.clauses))
        if scalars == names and d.sign == "=":
            return t.Clauses(
                (t.relate(t.Call("p", tuple(map(written_name, names))), "=", d.right), *d.clauses)
            )
        return scalar_statement(scalars, self._factors(d, None), d.clauses) if scalars else None

    def _factors(self, d: Declaration, owner: str | None) -> t.Node:
        """The factors of a typed kernel that go with one of its matrices, or with its scalars."""
        matrices = [name for name in d.partners or (d.name,) if name in self.layout.matrices]

        def own(node: t.Node) -> t.Node:
            if isinstance(node, t.Fraction):
                return fraction(own(node.numerator), own(node.denominator))
            if isinstance(node, t.Product):
                return product(list(map(own, node.factors)))
            first = next((name for name in matrices if name in t.names_in(node)), None)
            return node if first == owner else t.ONE

        return own(d.right)

    def _typed(self) -> Iterator[Variable]:
        for name, d in self.spelling.others.items():
            if (symbol := self.layout.matrices.get(name)) is None:
                continue
            others = t.names_in(d.right) & {
                n.removesuffix("^2") for n in self.spelling.statements.declarations
            }
            is_conditional = others - {n.removesuffix("^2") for n in (name, *d.partners)}
            if d.sign == "=" or is_conditional or any(name in t.names_in(c) for c in d.clauses):
                raise UndecidedError(
                    f"Give {name} a family, or a kernel with propto that has no range and holds "
                    "only the variables on its left.",
                    d.right.span,
                )
            space = (
                "definite"
                if symbol.cols != 1
                else "simplex"
                if name in self.layout.simplices
                else "real"
            )
            density = typed_density(self.reader(self._factors(d, name)), d.right)
            holds_more = bool(others) and density.formula() != 1
            yield Variable(name, symbol, space, density, d.right, partners=d.partners * holds_more)

    def _named(self, named: Named) -> Variable:
        d, family, arguments = named
        size, parameters = self.layout.letter(self.layout.sizes[d.name]), []
        for node, domain, letter in zip(
            arguments, family.parameters.values(), family.letters, strict=True
        ):
            value = self.reader(node)
            if domain == "count" and value.is_Number:
                value = self._number_of_trials(value)
            if domain in VECTORS and not a.is_matrix(value):
                value = self._repeated(value, size, letter)
            parameters.append(value)
        member = Member(family, tuple(parameters))
        counts = ("c_new", f"c_{d.name}") if is_future(d.name) else ("c", f"c_{d.name}")
        if d.size is None:
            name = self.names.fresh(*counts) if family.space == "labels" else d.name
            symbol, sample = symbol_in(family.space, name, size), None
            density = family.density(symbol, *parameters)
        else:
            symbol = MatrixSymbol(f"{d.name}[{d.index}]", size, 1)
            sample = self._sample(named, size, counts)
            density = sample_density(member, symbol, sample)
        variable = Variable(d.name, symbol, family.space, density, d.right, member, sample)
        if family.space in ("counts", "labels"):
            counted = sample.statistics["sum"] if sample else symbol
            self.names.definitions[Total(counted)] = variable.total * (sample.size if sample else 1)
        return variable

    def _repeated(self, number: Expr, size: Expr, letter: str) -> Expr:
        """The vector that has one number for every entry."""
        vector = a.product(number, ones(size))
        return (
            self.names.define(vector, f"{letter}_0", f"{letter}_1") if number.is_number else vector
        )

    def _number_of_trials(self, number: Expr) -> Symbol:
        """It has a name, so that its factorial stays one in the steps."""
        if number not in self._trials:
            self._trials[number] = Symbol(self.names.fresh("n", "m", "N", "M"))
            self.given[self._trials[number]] = number
        return self._trials[number]

    def _sample(self, named: Named, size: Expr, counts: tuple[str, ...]) -> Sample:
        d, fresh = named.declaration, self.names.fresh
        if named.family.space == "real":
            statistics = {
                "mean": MatrixSymbol(fresh(f"{d.name}_bar"), size, 1),
                "scatter": a.Symmetric(fresh("S", f"S_{d.name}"), size, size),
            }
        else:
            wishes = counts if named.family.space == "labels" else ("s", f"s_{d.name}")
            statistics = {"sum": MatrixSymbol(fresh(*wishes), size, 1)}
        length = self.layout.letter(self.layout.lengths[d.name])
        return Sample(length, d.index or "i", self.layout.matrices[d.name], statistics)

    def _ordered(self, variables: list[Variable]) -> dict[str, Variable]:
        found = {}
        for variable in variables:
            formulas = (
                variable.member.parameters if variable.member else (variable.density.formula(),)
            )
            symbols = self.names.symbols(*formulas)
            parents = tuple(
                other.name
                for other in sorted(variables, key=lambda v: not v.is_location)
                if {other.symbol, Symbol(other.name)} & symbols
                and (other != variable or other.member)
            )
            found[variable.name] = variable._replace(parents=parents)
        try:
            order = TopologicalSorter({name: v.parents for name, v in found.items()}).static_order()
            return {name: found[name] for name in order}
        except CycleError as error:
            name = error.args[1][0]
            raise ModelError(f"{name} depends on itself.", found[name].place.span) from None
