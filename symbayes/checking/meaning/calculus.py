"""Gives sums, integrals and derivatives the variables and limits that a document leaves out."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symbayes.checking import formulas as f
from symbayes.checking.formulas import INDEX, At, Over, parts
from symbayes.checking.laws import law_called
from symbayes.checking.symbols import STATISTICS
from symbayes.errors import UndecidedError
from symbayes.notation import tree as t
from symbayes.notation.substitution import replaced
from symbayes.notation.unicode import unicode

if TYPE_CHECKING:
    from symbayes.checking.meaning.resolution import Bound, Resolver

_DRAW = t.Name("xi_1")


def statistic(resolver: Resolver, word: str, argument: t.Node, bound: Bound) -> t.Node:
    if isinstance(argument, t.Index) and isinstance(argument.indices[-1], t.Range):
        argument = argument.base
    if isinstance(argument, t.Name) and argument.name not in resolver.symbols.samples:
        return resolver(t.Name(f"{argument.name}_bar") if word == "mean" else argument, bound)
    whole = t.Big("sum" if word in ("mean", "var") else word, argument)
    if word not in ("mean", "var"):
        return resolver(whole, bound)
    size = resolver.symbols.size(min(t.names_in(argument) & resolver.symbols.samples, default=None))
    if word == "mean":
        return t.Fraction(resolver(whole, bound), resolver(size, bound))
    squares = t.Power(f.minus(argument, t.Call("mean", (argument,))), t.TWO)
    return resolver(t.Fraction(t.Big("sum", squares), f.minus(size, t.ONE)), bound)


def sum_over(resolver: Resolver, node: t.Big, bound: Bound) -> t.Node:
    body, variable = node.body, node.variable
    if variable is None:
        used = [x.indices[0] for x in parts(body) if isinstance(x, t.Index)]
        free = [x for x in used if isinstance(x, t.Name) and x.name in f.free_names(body)]
        variable = next((x for x in free if x.name not in bound), free[0] if free else INDEX)
    if not isinstance(variable, t.Name):
        raise UndecidedError("I cannot tell what its sum or product runs over.")
    items = [x for x in parts(body) if isinstance(x, t.Index) and variable in parts(x)]
    if not items and variable.name not in f.free_names(body):
        body = _indexed(resolver, body, variable)
        items = [x for x in parts(body) if isinstance(x, t.Index)]
    inner = bound | {variable.name}
    uses = sum(x == variable for x in parts(body))
    if uses > len(items) and not items:
        return _counted(resolver, node, variable, inner)
    if uses > len(items) or any(x.indices != (variable,) for x in items):
        resolver.doubts.append("I do not follow this use of an index.")
    sample = next((x.base.name for x in items if isinstance(x.base, t.Name)), None)
    low, high = node.low or t.ONE, node.high or resolver.symbols.size(sample)
    if high == f.INFINITY or (low == t.ZERO and items):
        raise UndecidedError("I follow only samples that are counted from 1 to a last item.")
    return t.Big(
        node.operator, resolver(body, inner), variable, resolver(low, bound), resolver(high, bound)
    )


def _indexed(resolver: Resolver, node: t.Node, index: t.Name) -> t.Node:
    """`Σ y` is the sum of the y_i."""
    if isinstance(node, t.Name) and node.name in resolver.symbols.samples:
        return t.Index(node, (index,))
    is_closed = isinstance(node, t.Index | t.Big) or f.is_question(node)
    if is_closed or (isinstance(node, t.Call) and node.name in STATISTICS):
        return node
    return node.map(lambda child: _indexed(resolver, child, index))


def _counted(resolver: Resolver, node: t.Big, variable: t.Name, inner: Bound) -> t.Node:
    if node.operator not in ("sum", "prod"):
        raise UndecidedError("I do not work out a maximum or a minimum over a range.")
    body = resolver(node.body, inner)
    if node.low is not None and node.high is not None:
        return Over(
            node.operator, body, variable, resolver(node.low, inner), resolver(node.high, inner)
        )
    return resolver.probability.total(body, variable, inner, is_whole=True)


def derivative(resolver: Resolver, node: t.Derivative, bound: Bound) -> t.Node:
    """In a variable that is a function of another, by the chain rule."""
    variable, names = node.variable, f.free_names(node.variable)
    found = resolver.knowledge.definitions.get(min(names, default=""))
    behind = f.free_names(resolver(variable, bound)) if found and not found.is_value else names
    if behind == names or len(behind) > 1 or node.order > 1:
        resolver.doubts += ["I do not follow this change of variable."] * (behind != names)
        body = resolver(node.body, bound | names)
        if f.free_names(body) and not f.free_names(body) & names:
            resolver.doubts.append(f"A symbol in it may be a function of {unicode(variable)}.")
        return t.Derivative(body, variable, node.order)
    slopes = (
        t.Derivative(resolver(x, bound | behind), t.Name(min(behind)))
        for x in (node.body, variable)
    )
    return t.Fraction(*slopes)


def integral(resolver: Resolver, node: t.Big, bound: Bound) -> t.Node:
    variable = node.variable or resolver.probability.unknown_in(node.body)
    resolver.is_smooth = True
    if isinstance(variable, t.Index) and (item := resolver.probability.network.mention(variable)):
        body = replaced(resolver(node.body, bound), resolver(variable, bound), item.written)
        return integral(
            resolver, t.Big("int", f.Plain(body), item.written, *node.values()[3:]), bound
        )
    inner = bound | f.free_names(variable)
    found = resolver.knowledge.definitions.get(min(f.free_names(variable), default=""))
    if found and not found.is_value and f.asks(node.body):
        resolver.doubts.append("I do not follow this change of variable.")
    body = resolver(node.body, inner)
    if node.low is None or node.high is None:
        return resolver.probability.total(body, variable, inner)
    return Over("int", body, variable, resolver(node.low, bound), resolver(node.high, bound))


def at_limits(resolver: Resolver, call: t.Call, bound: Bound) -> t.Node:
    """`[F]_a^b`, in the variable of the integral that it came from, and `F|_{x = a}`."""
    body, *limits = call.arguments
    if isinstance(limits[0], t.Relation):
        variable, value = limits[0].operands
        return At(resolver(body, bound | f.free_names(variable)), variable, resolver(value, bound))
    integrals = [
        x.variable for x in resolver.symbols.nodes if isinstance(x, t.Big) and x.operator == "int"
    ]
    names = [t.Name(x) for x in sorted(f.free_names(body) - {"e"})]
    options = limits[2:] or [x for x in integrals if x in parts(body)] or names
    if not options:
        raise UndecidedError("I cannot tell which variable the limits are for.")
    variable = resolver.choices.pick(("limits", body), options)
    inner = resolver(body, bound | f.free_names(variable))
    ends = (replaced(resolver(end, bound), f.INFINITY, t.Number("1e29")) for end in limits[1::-1])
    return f.minus(*(At(inner, variable, end) for end in ends))


def limit(resolver: Resolver, call: t.Call, bound: Bound) -> t.Node:
    match call.arguments:
        case (t.Relation((variable, end), ("->",)), body) if f.as_power(variable):
            inner = bound | f.free_names(variable) | {_DRAW.name}
        case _:
            raise UndecidedError("I cannot tell which variable its limit is taken in.")
    mean = next((x for x in parts(body) if isinstance(x, t.Call) and x.name == "mean"), _DRAW)
    plain = resolver(replaced(body, mean, _DRAW), inner)  # the sample's mean stays as it is
    has_data = any(name[0] in "xyXYkS" for name in f.free_names(plain) - inner)
    if has_data and inner & resolver.symbols.counts:
        resolver.doubts.append("The data in it may grow with the sample.")
    found = Over("lim", plain, variable, *[resolver(end, bound)] * 2)
    return found if mean is _DRAW else At(found, _DRAW, resolver(mean, bound))


def distribution_function(resolver: Resolver, call: t.Call, bound: Bound) -> t.Node:
    """`pbeta(x, a, b)` is a distribution function, and `qbeta(level, a, b)` its inverse."""
    x, *parameters = call.arguments
    found = resolver.density(law_called(call.name[1:], tuple(parameters)), _DRAW)
    domain, at = resolver.plain_domain(found.domain, bound), resolver(x, bound)
    body = resolver(found.formula, bound | {_DRAW.name})
    low, high = domain.low or t.Neg(f.INFINITY), domain.high or f.INFINITY
    resolver.is_smooth = True
    if call.name[0] == "q":
        return Over("quantile" + " of counts" * domain.is_whole, body, _DRAW, low, high, at)
    end = t.Call("min", (t.Call("max", (at, low)), high))
    if domain.is_whole:
        return Over("sum", body, _DRAW, low, t.Call("min", (at, high)))
    return Over("int", body, _DRAW, low, end)
