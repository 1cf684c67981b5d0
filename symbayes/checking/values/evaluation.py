"""The value of a formula of plain algebra at many points at once."""

import operator
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from functools import reduce
from itertools import pairwise
from math import log, prod
from typing import Protocol

import numpy as np

from symbayes.checking.formulas import At, Over, as_power, free_names
from symbayes.checking.values import quadrature, scaled
from symbayes.checking.values.functions import applied
from symbayes.checking.values.scaled import Array, Scaled
from symbayes.errors import UndecidedError
from symbayes.notation import tree as t

LARGEST_ARRAY = 3_000_000
"""Values of one formula at a time, over all its sums, integrals and points."""
MOST_WORK = 150_000_000
WORK_OF_A_NODE = 1_000
MOST_TERMS = 20_000
JITTER = 1e-13

_COMPARISONS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq,
    "!=": operator.ne,
}  # fmt: skip
_STENCILS = {
    1: np.array([-1, 9, -45, 0, 45, -9, 1]) / 60,
    2: np.array([2, -27, 270, -490, 270, -27, 2]) / 180,
}


class Budget:
    """The work that one step may take, in operations on single numbers."""

    def __init__(self) -> None:
        self.left = MOST_WORK

    def spend(self, work: int) -> None:
        self.left -= work
        if self.left < 0:
            raise UndecidedError("It takes too long to work out.")


class Values(Protocol):
    """The points: `count` values of each symbol, and `rows` distinct items of each sample."""

    count: int
    rows: int
    budget: Budget

    def symbol(self, name: str) -> Array: ...

    def sample(self, name: str) -> Array: ...


class Evaluator:
    """`nudged` is a rounded number to move by half its last digit.

    With a `jitter`, each sum is disturbed a little more than floats disturb it. What that does to
    the result shows how far the result can be trusted.
    """

    def __init__(self, values: Values, nudged: str = "", jitter: int = 0) -> None:
        self.values, self.nudged = values, nudged
        self.noise = np.random.default_rng(jitter) if jitter else None
        self.bound: Mapping[str, Scaled] = {}
        self.sizes: tuple[int, ...] = (values.count,)
        self._work = WORK_OF_A_NODE
        self._known: dict[int, tuple[t.Node, Scaled]] = {}

    def __call__(self, node: t.Node) -> Scaled:
        """What no bound name occurs in is worked out once."""
        method = _METHODS.get(type(node))
        if method is None:
            raise UndecidedError("A list, a condition or a law stands where a formula should.")
        if self.bound and not free_names(node).isdisjoint(self.bound):
            self.values.budget.spend(self._work)
            return method(self, node)
        if (known := self._known.get(id(node))) is None:
            value = self.given({}, node, self.sizes[-1:], {}) if self.bound else method(self, node)
            known = self._known[id(node)] = node, value
        return known[1]

    def plain(self, node: t.Node) -> Array:
        return self(node).plain

    def given(
        self,
        values: Mapping[str, Scaled],
        node: t.Node,
        sizes: tuple[int, ...],
        outer: Mapping[str, Scaled] | None = None,
    ) -> Scaled:
        """The value with these names bound, in arrays of this shape."""
        if prod(sizes) > LARGEST_ARRAY:
            raise UndecidedError("Its sums and integrals are nested too deep to work out.")
        before = self.bound, self.sizes, self._work
        self.bound, self.sizes = {**(self.bound if outer is None else outer), **values}, sizes
        self._work = WORK_OF_A_NODE + prod(sizes) // 4
        try:
            return self(node)
        finally:
            self.bound, self.sizes, self._work = before

    def along(self, variable: t.Node, values: Array, node: t.Node) -> Scaled:
        """The value with a new first axis, along which the variable runs."""
        return self.given(_binding(variable, values), node, (len(values), *self.sizes))

    def column(self, values: Array) -> Array:
        return values.reshape((-1,) + (1,) * len(self.sizes))

    def _shaken(self, value: Scaled, by: Array = JITTER) -> Scaled:
        if self.noise is None:
            return value
        factor, exponent = value
        shape = np.broadcast_shapes(
            np.shape(factor), np.shape(0.0 if exponent is None else exponent), self.sizes[-1:]
        )
        size = by if exponent is None else by + JITTER * np.abs(exponent)
        return Scaled(factor * (1 + size * self.noise.uniform(-1, 1, shape)), exponent)

    def number(self, node: t.Number) -> Scaled:
        value = float(node.text)
        if node.rounded and node.text == self.nudged:
            step = Decimal(5).scaleb(int(Decimal(node.text).as_tuple().exponent) - 1)
            return self.number(t.Number(str(Decimal(node.text) + step)))
        if 1e-30 < value < 1e30 or not Decimal(node.text):
            return Scaled(np.float64(value))
        size = Decimal(node.text).adjusted()
        return Scaled(np.float64(Decimal(node.text).scaleb(-size)), size * log(10))

    def name(self, node: t.Name) -> Scaled:
        if node.name == "oo":
            return Scaled(np.float64("inf"))
        return self.bound.get(node.name) or Scaled(self.values.symbol(node.name))

    def index(self, node: t.Index) -> Scaled:
        """From the last distinct item on, all items of a sample are equal."""
        items = self.values.sample(node.base.name)  # type: ignore[attr-defined]
        rows = np.fmin(np.fmax(self.plain(node.indices[0]), 1), self.values.rows).astype(int) - 1
        return Scaled(items[rows, np.arange(self.values.count)])

    def neg(self, node: t.Neg) -> Scaled:
        factor, exponent = self(node.operand)
        return Scaled(-factor, exponent)

    def sum(self, node: t.Sum) -> Scaled:
        terms = [self(term) for term in node.terms]
        return scaled.add([_whole_kept(x, self._shaken(x)) for x in terms] if self.noise else terms)

    def product(self, node: t.Product) -> Scaled:
        factors = [self(factor) for factor in node.factors]
        value = scaled.multiply(factors)
        for factor, result in zip(node.factors, factors, strict=True):
            if isinstance(factor, t.Cases) or (isinstance(factor, t.Call) and factor.name == "I"):
                value = scaled.choose(result.factor == 0, Scaled(0.0), value)
        return value

    def fraction(self, node: t.Fraction) -> Scaled:
        top, bottom = self(node.numerator), self(node.denominator)
        if top.exponent is None and bottom.exponent is None:
            return Scaled(np.divide(top.factor, bottom.factor))
        return scaled.multiply((top, scaled.invert(bottom)))

    def power(self, node: t.Power) -> Scaled:
        return scaled.power(self(node.base), self.plain(node.exponent))

    def call(self, node: t.Call) -> Scaled:
        if node.name == "I":
            return Scaled(self.holds(node.arguments[0]) * 1.0)
        key, values = (node.name, len(node.arguments)), [self(x) for x in node.arguments]
        match key:
            case "log", 1:
                return scaled.log(values[0])
            case "sqrt", 1:
                return scaled.power(values[0], 0.5)
            case "abs", 1:
                return Scaled(np.abs(values[0].factor), values[0].exponent)
            case "max" | "min", _:
                extreme = np.maximum if node.name == "max" else np.minimum
                return Scaled(reduce(extreme, (value.plain for value in values)))
        return self._shaken(applied(node.name, [value.plain for value in values]))

    def holds(self, condition: t.Node) -> Array:
        match condition:
            case t.Logic(word, operands):
                return reduce(
                    np.logical_and if word == "and" else np.logical_or, map(self.holds, operands)
                )
            case t.Relation(operands, signs) if set(signs) <= _COMPARISONS.keys():
                noise, self.noise = self.noise, None
                pairs = zip(signs, pairwise([self.plain(x) for x in operands]), strict=True)
                self.noise = noise
                return reduce(np.logical_and, (_COMPARISONS[sign](*pair) for sign, pair in pairs))
        raise UndecidedError("I cannot read the condition in it.")

    def cases(self, node: t.Cases) -> Scaled:
        value = Scaled(0.0 if node.rows[-1][1] is None else np.nan)
        for formula, condition in reversed(node.rows):
            holds = condition is None or self.holds(condition)
            value = self(formula) if np.all(holds) else scaled.choose(holds, self(formula), value)
        return value

    def at(self, node: At) -> Scaled:
        return self.given(_binding(node.variable, self.plain(node.value)), node.body, self.sizes)

    def derivative(self, node: t.Derivative) -> Scaled:
        x = self.plain(node.variable) * np.ones((1,) * len(self.sizes))
        step = 0.004 * np.where((x > 0.5) & (x < 1), 1 - x, np.maximum(np.abs(x), 1e-3))
        values = self.along(node.variable, x + step * self.column(np.arange(-3.0, 4)), node.body)
        weights = self.column(_STENCILS[node.order]) / step**node.order
        return self._shaken(scaled.total(self._shaken(values), weights), 1e-9)

    def big(self, node: t.Big) -> Scaled:
        """A sum, a product or an extreme over the items of a sample."""
        assert node.variable and node.low and node.high
        low, high = self.plain(node.low), self.plain(node.high)
        rows = self.column(np.arange(1.0, self.values.rows + 1))
        counts = ((rows >= low) & (rows <= high)) * 1.0 + 0 * (low + high)
        counts[-1] = np.maximum(0, high - np.maximum(low, self.values.rows) + 1)
        values = self.along(node.variable, rows, node.body)
        if node.operator == "sum":
            return scaled.total(self._shaken(values), counts)
        if node.operator == "prod":
            return scaled.product(values, counts)
        sign = 1 if node.operator == "max" else -1
        return Scaled(sign * np.where(counts > 0, sign * values.plain, -np.inf).max(axis=0))

    def over(self, node: Over) -> Scaled:
        low, high = self.plain(node.low), self.plain(node.high)

        def body(x: Array) -> Scaled:
            return self.along(node.variable, x, node.body)

        if node.operator in ("sum", "prod"):
            return self._counted(node.operator, body, low, high)
        if node.operator == "lim":
            return self._limit(body, high)
        level = node.level and self.plain(node.level)
        if node.operator.endswith("of counts"):
            places = low + self.column(
                np.arange(np.minimum(np.max(high - low), MOST_TERMS // 10) + 1)
            )
            logs = np.where(places <= high, body(places).log, -np.inf)
            shares = np.cumsum(np.exp(logs - logs.max(axis=0)), axis=0)
            return Scaled(
                low + (logs if level is None else shares >= level * shares[-1]).argmax(axis=0)
            )
        if node.operator == "quantile":
            return self._shaken(
                Scaled(quadrature.quantile(body, low, high, len(self.sizes), level)), 1e-8
            )
        if node.operator == "argmax":
            return self._shaken(Scaled(quadrature.highest(body, low, high, len(self.sizes))), 1e-7)
        cuts = [np.clip(self.plain(cut), low, high) for cut in dict.fromkeys(_cuts(node))]
        cuts = [cut for cut in cuts if not (np.all(cut == low) or np.all(cut == high))]
        ends = [low, *(np.sort(np.broadcast_arrays(*cuts), axis=0) if cuts else ()), high]
        pieces = (quadrature.integrate(body, a, b, len(self.sizes)) for a, b in pairwise(ends))
        return scaled.add([self._shaken(value, error + JITTER) for value, error in pieces])

    def _limit(self, body: quadrature.Integrand, end: Array) -> Scaled:
        """From three ever closer values. Unless they settle or die away, it has no value."""
        far = self.column(np.array([1e4, 1e12, 1e24]))
        values = body(np.where(np.isinf(end), np.sign(end) * far, end + 1 / far))
        first, middle, last = np.broadcast_arrays(values.plain, far)[0]
        vanishes = (np.abs(last) < 1e-5 * np.abs(middle)) & (np.abs(middle) < 1e-3 * np.abs(first))
        vanishes |= (last == 0) & (middle == 0) & (np.abs(first) < 1e-9)
        settles = np.isclose(middle, last, 1e-5, 0) & np.isclose(first, last, 0.1, 0)
        return Scaled(np.where(vanishes, 0.0, np.where(settles, last, np.nan)))

    def _counted(self, word: str, body: quadrature.Integrand, low: Array, high: Array) -> Scaled:
        longest = np.fmax.reduce(np.ravel(high - low + 1), initial=1)
        if not np.all(np.isfinite(low)) or MOST_TERMS < longest < np.inf:
            raise UndecidedError(f"I add up {MOST_TERMS:,} terms at most.")
        for count in (int(longest),) if np.isfinite(longest) else (150, 2000):
            places = low + self.column(np.arange(float(count)))
            terms, counts = body(places), (places <= high) * 1.0
            if word == "prod":
                return scaled.product(terms, counts if np.isfinite(longest) else counts * np.nan)
            value = scaled.total(self._shaken(terms), counts)
            last = np.broadcast_arrays(terms.log, counts)[0][-1]
            is_open = np.isinf(high) & (last + np.log(count) > value.log - 25)
            if np.mean(is_open) <= (0.9 if len(self.sizes) > 1 else 0):
                break
        return Scaled(np.where(is_open, np.nan, value.factor), value.exponent)


_METHODS: dict[type, Callable[..., Scaled]] = {
    kind: getattr(Evaluator, kind.__name__.lower())
    for kind in (
        *(t.Number, t.Name, t.Index, t.Neg, t.Sum, t.Product, t.Fraction, t.Power, t.Call),
        *(t.Cases, t.Derivative, t.Big, At, Over),
    )
}


def _whole_kept(exact: Scaled, shaken: Scaled) -> Scaled:
    """Floats add whole numbers without error."""
    if exact.exponent is not None:
        return shaken
    is_whole = (exact.factor == np.round(exact.factor)) & (np.abs(exact.factor) < 2.0**52)
    return Scaled(np.where(is_whole, exact.factor, shaken.factor))


def _binding(variable: t.Node, values: Array) -> dict[str, Scaled]:
    found = as_power(variable)
    if found is None:
        raise UndecidedError("I cannot tell which variable its sum or integral runs over.")
    name, power = found
    return {name: Scaled(values if power == 1 else np.power(values, 1 / power))}


def _cuts(integral: Over, node: t.Node | None = None) -> Iterator[t.Node]:
    """The places at which an integrand jumps or bends."""
    node, x = node or integral.body, integral.variable
    pairs: list[tuple[t.Node, t.Node]] = []
    match node:
        case t.Relation(operands):
            pairs = list(pairwise(operands))
        case t.Call("abs", (t.Sum((a, t.Neg(b))),)) | t.Call("max" | "min", (a, b)):
            pairs = [(a, b)]
    for pair in pairs:
        yield from (
            b for a, b in (pair, pair[::-1]) if a == x and not free_names(b) & free_names(x)
        )
    for child in node.children():
        for cut in _cuts(integral, child) if free_names(child) & free_names(x) else ():
            bound = node.variable if isinstance(node, t.Big | Over | At) else None
            if bound is None or not free_names(cut) & free_names(bound):
                yield cut
            elif isinstance(node, t.Big):
                yield from (
                    t.Big(w, cut, node.variable, node.low, node.high) for w in ("min", "max")
                )
