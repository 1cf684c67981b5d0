"""Writes densities, kernels and integrals in the shape that a textbook gives them."""

from collections.abc import Sequence
from itertools import combinations

from sympy import Expr, S, Symbol

from symbayes.algebra.facts import Facts
from symbayes.algebra.product import Product
from symbayes.algebra.rational import size
from symbayes.algebra.support import Support
from symbayes.algebra.tidy import regrouped, simplified
from symbayes.families import Family
from symbayes.laws.law import Law
from symbayes.laws.part import Part
from symbayes.notation import tree as t
from symbayes.notation.composing import factors_of, product, summed
from symbayes.notation.meaning import Meaning
from symbayes.notation.numerals import is_rounded
from symbayes.notation.substitution import substituted
from symbayes.notation.writing import Writer
from symbayes.special import Choose, Factorial, Gamma, substitute


def kernel_of(formula: Product, x: Symbol, write: Writer) -> t.Node:
    """The factors that hold x, side by side."""
    inner = formula.split((x,))[0]
    write = write.but(focus=x)
    if any(isinstance(base, Gamma) for base in inner.powers):
        return write(inner.formula())
    return write.kernel(inner.powers, inner.exponent)


def formula_of(value: Product, facts: Facts, write: Writer, fully: bool = True) -> t.Node:
    """A product as one fraction, with its Gamma functions regrouped."""
    return write(with_binomials(regrouped(value.bare(), facts, fully)).formula())


def with_binomials(value: Product) -> Product:
    """`3628800/(y! (10 - y)!)` as a binomial coefficient again."""
    below = [b for b, k in value.powers.items() if isinstance(b, Factorial) and k == -1]
    for pair in combinations(below, 2):
        k, rest = sorted((factorial.args[0] for factorial in pair), key=size)
        if (k + rest).is_Integer and (top := Factorial(k + rest)).is_Integer:
            parts = {Choose(k + rest, k): S.One, top: S.NegativeOne}
            return value.times(Product(parts | dict.fromkeys(pair, S.One)))
    return value


def over(body: t.Node, x: Symbol, support: Support, write: Writer) -> t.Node:
    """The integral, or the sum, of a body over a support."""
    return t.Big("sum" if support.discrete else "int", body, write(x), *map(write, support.ends))


def over_law(body: t.Node, law: Law, write: Writer) -> t.Node:
    """The sum over a table has no limits."""
    if law.name == "Discrete":
        return t.Big("sum", body, write(law.variable))
    return over(body, law.variable, law.hull, write)


def over_laws(body: t.Node, laws: Sequence[Law], write: Writer) -> t.Node:
    for law in reversed(laws):
        body = over_law(body, law, write)
    return body


def has_one_measure(law: Law) -> bool:
    """Whether one sum or one integral takes in all of a law: it does not mix the two."""
    return len({part.support.discrete for part in law.parts}) == 1


def has_integral(node: t.Node) -> bool:
    return any(isinstance(part, t.Big) and part.operator == "int" for part in node.walk())


def part_density(part: Part, write: Writer) -> t.Node:
    """The formula of a normalised component."""
    if member := part.member:
        return family_density(member.family, part.variable, member.parameters, write)
    return formula_of(part.normal.formula, part.normal.facts, write.but(focus=part.variable))


def mixture_density(law: Law, write: Writer) -> t.Node:
    weighted = zip(law.weights, law.parts, strict=True)
    return summed(product([write(w), part_density(p, write)], dotted=True) for w, p in weighted)


def for_parameters(parameters: tuple[Expr, ...], write: Writer) -> Writer:
    """A density with whole parameters has no decimals, whatever the rest of the model has."""
    is_whole = write.decimals and all(x.is_Integer for x in parameters)
    return write.but(decimals=False) if is_whole else write


def family_density(family: Family, x: Expr, parameters: tuple[Expr, ...], write: Writer) -> t.Node:
    """A family's density in the shape that its file gives it, with these parameters."""
    write = for_parameters(parameters, write).but(focus=x, tinted=False)
    nodes = dict(zip((*family.parameters, "x"), map(write, (*parameters, x)), strict=True))
    values = family.values(parameters, x)

    def filled(factor: t.Node) -> t.Node:
        if all(_is_simple(nodes[name]) for name in t.names_in(factor) & nodes.keys()):
            return _folded(substituted(factor, nodes), write)
        worked = _rewritten(factor, family, values, write)
        if t.Name("x") in factor.walk() or not all(p.is_Rational for p in parameters):
            return worked
        typed = substituted(factor, nodes)
        return typed if is_rounded(worked) and not is_rounded(typed) else worked

    factors = map(filled, factors_of(family.written_density))
    return product(part for factor in factors for part in factors_of(factor))


def _rewritten(factor: t.Node, family: Family, values: dict[Expr, Expr], write: Writer) -> t.Node:
    """A factor whose parameters are formulas, worked out; a power stays a power."""

    def value(node: t.Node) -> Expr:
        return substitute(family.meaning(node), values)

    if isinstance(factor, t.Power) and factor.base != t.Name("e"):
        base, exponent = value(factor.base), value(factor.exponent)
        if base.is_Add and t.Name("x") not in factor.base.walk():
            base = simplified(base, Facts())
        if exponent is S.Zero or base is S.One:
            return t.ONE
        if not (exponent.is_Integer and exponent < 0):
            return write.kernel({base: exponent})
    return write(value(factor))


def _is_simple(node: t.Node) -> bool:
    """Whether a parameter can stand in a formula with nothing to tidy."""
    match node:
        case t.Number(_, rounded):
            return not rounded and node not in (t.ZERO, t.ONE)
        case t.Name() | t.Index() | t.Power(t.Name(), t.TWO) | t.Call("mean"):
            return True
    return False


def _is_arithmetic(node: t.Node) -> bool:
    kinds = t.Number | t.Neg | t.Sum | t.Product | t.Fraction
    return all(isinstance(part, kinds) for part in node.walk())


def _folded(node: t.Node, write: Writer) -> t.Node:
    """With the plain numbers of each sum and product worked out, and no power of 1."""
    node = node.map(lambda part: _folded(part, write))
    match node:
        case t.Sum() | t.Product() | t.Fraction() if _is_arithmetic(node):
            return write(Meaning()(node))
        case t.Sum(terms) if len(numbers := tuple(filter(_is_arithmetic, terms))) > 1:
            rest = (term for term in terms if term not in numbers)
            return summed([*rest, write(Meaning()(t.Sum(numbers)))])
        case t.Product(factors) if len(numbers := tuple(filter(_is_arithmetic, factors))) > 1:
            rest = (factor for factor in factors if factor not in numbers)
            return product([write(Meaning()(t.Product(numbers))), *rest])
        case t.Power(top, t.ONE) | t.Fraction(top, t.ONE):
            return top
        case t.Call("Gamma", (t.TWO,)):
            return t.ONE
        case t.Product(factors):
            return product(factors)
    return node
