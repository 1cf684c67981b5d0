"""Writes down a law: by its name where it has one, and else by its formula."""

import re
from collections.abc import Collection, Sequence

from sympy import Add, Expr, Pow, Rational, S

from symbayes.algebra.conditions import all_of
from symbayes.algebra.rational import size
from symbayes.algebra.support import Support
from symbayes.explain.densities import formula_of, has_one_measure, kernel_of, part_density
from symbayes.families import Family
from symbayes.inference.joint import JointLaw
from symbayes.laws.law import Law
from symbayes.laws.part import Part
from symbayes.laws.recognition import Match
from symbayes.notation import tree as t
from symbayes.notation.composing import call, extent, given, holds, product, summed
from symbayes.notation.numerals import LARGEST_SIMPLE, SHOWN_DIGITS, decimal, equation, is_rounded
from symbayes.notation.writing import Writer
from symbayes.special import Integral, Series
from symbayes.special.tails import Quantile, Tail

LONGEST_PARAMETER = 6
"""Parts of a numeric parameter or weight past which it is rounded."""
_LARGEST_FAMILIAR = 12
"""The denominator up to which a parameter stays a fraction among decimals."""
_LONGEST_NUMBER, _MOST_ROUNDED = 9, 3


def is_simple(number: Expr) -> bool:
    """Whether a number's exact form is as easy to take in as its decimal."""
    if number.is_Rational:
        return bool(number.q < LARGEST_SIMPLE)
    roots = (x.base for x in number.atoms(Pow) if x.base.is_Integer and not x.exp.is_Integer)
    rationals = (max(abs(x.p), x.q) for x in number.atoms(Rational))
    return all(base < 20 for base in roots) and max(rationals, default=0) < LARGEST_SIMPLE


def is_legible(formula: t.Node, longest: int) -> bool:
    """Whether it has at most so many names and numbers, and is no clutter of numbers or cases.

    A named law may have any number of rounded parameters and weights.
    """
    parts = list(formula.walk())
    numbers = [part for part in parts if isinstance(part, t.Number)]
    rounded = 0 if holds(formula, t.Law) else sum(number.rounded for number in numbers)
    is_long = any(len(number.text) > _LONGEST_NUMBER for number in numbers if not number.rounded)
    is_cluttered = (
        is_long or rounded > _MOST_ROUNDED or sum(isinstance(x, t.Cases) for x in parts) > 1
    )
    return not is_cluttered and extent(formula) <= longest


def as_typed(node: t.Node | None, value: Expr, write: Writer) -> t.Node:
    """A parameter as it was typed, unless another spelling has left it to be worked out."""
    if node is None or (value.is_Rational and holds(node, t.Fraction, t.Power)):
        return compact(value, write)
    is_stacked = isinstance(node, t.Fraction) and isinstance(node.denominator, t.Fraction)
    return write(value) if is_stacked else node.unplaced()


def compact(value: Expr, write: Writer) -> t.Node:
    """A parameter or a weight; a number that takes long to write is rounded."""
    is_finite = not value.has(S.Infinity, S.NegativeInfinity, S.NaN) or value.has(Integral, Series)
    if not (value.is_number and is_finite) or value in write.shown:
        return write(value)
    is_long = size(value) > LONGEST_PARAMETER
    is_long = is_long or (write.brief and (value.has(Add, Tail, Quantile) or not is_simple(value)))
    if not is_long and write.brief and _is_fraction(value, write(value)):
        is_long = value.q > _LARGEST_FAMILIAR if write.decimals else abs(value.p) > value.q > 99
    if not is_long and not value.is_Rational:  # 0.03 sqrt(2) is neither exact to the eye nor short
        is_long = any(isinstance(x, t.Number) and "." in x.text for x in write(value).walk())
    return decimal(value, SHOWN_DIGITS) if is_long else write(value)


def _is_fraction(value: Expr, written: t.Node) -> bool:
    return bool(value.is_Rational and holds(written, t.Fraction))


def with_article(name: str) -> str:
    return f"{'an' if name[0] in 'AEIOaeio' else 'a'} {name}"


def spoken(family: Family) -> str:
    """A family's name in words: `Inverse Gamma`, `Student t`."""
    words = re.findall("[A-Z][a-z0-9]*", family.name)
    return " ".join(word if len(word) > 1 else word.lower() for word in words)


def kind_of(match: Match) -> str:
    """`a truncated Gamma`."""
    name = spoken(match.family)
    return with_article(f"truncated {name}" if match.window else name)


def family_law(family: Family, parameters: tuple[Expr, ...], write: Writer) -> t.Law:
    return t.Law(family.written_as, (*alike(parameters, write), *family.written_variant))


def alike(values: Collection[Expr], write: Writer) -> list[t.Node]:
    """Beside a rounded value, a fraction is a decimal too."""
    nodes = [compact(value, write) for value in values]
    if not any(map(is_rounded, nodes)):
        return nodes
    pairs = zip(values, nodes, strict=True)
    return [decimal(x, SHOWN_DIGITS) if _is_fraction(x, node) else node for x, node in pairs]


def with_support(statement: t.Node, x: Expr, support: Support, write: Writer) -> t.Node:
    """The statement, and then the range of x unless that is the whole line."""
    conditions = support.conditions(x)
    if not conditions:
        return statement
    return t.Clauses((statement, write.but(focus=x, tinted=False)(all_of(conditions))))


def conditions_of(subject: t.Node) -> tuple[t.Node, ...]:
    return subject.conditions if isinstance(subject, t.Given) else ()


def about(subject: t.Node, target: t.Node) -> t.Node:
    """Another target under the subject's conditions."""
    return given(target, conditions_of(subject))


def joint_subject(targets: Sequence[t.Node], conditions: tuple[t.Node, ...]) -> t.Node:
    if conditions:
        return t.Given(tuple(targets), conditions)
    return t.Clauses(tuple(targets)) if len(targets) > 1 else targets[0]


def density_label(subject: t.Node) -> t.Node:
    return t.Call("p", t.clauses(subject))


def is_named(law: Law) -> bool:
    """Whether it is a family's member, a table, or a weighted sum of those."""
    return law.is_proper and all(part.member or part.support.is_point for part in law.parts)


def has_a_name(part: Part) -> bool:
    """A law that is a family's only after both a change of variable and a truncation has none."""
    return part.match is not None and not (part.match.change and part.match.window)


def law_statement(subject: t.Node, law: Law, write: Writer) -> t.Node:
    """`subject ~ Beta(a, b)`, with its range if it is truncated; or `p(subject) = ...`.

    Where the subject is a formula and the law's own name for it shows, that name is defined.
    """
    statement, name = _statement(subject, law, write), write(law.variable)
    target = subject.targets[0] if isinstance(subject, t.Given) else subject
    is_formula = not isinstance(target, t.Name | t.Index) and name not in subject.walk()
    if not (is_formula and name in statement.walk()):
        return statement
    named = _statement(about(subject, name), law, write)
    return t.Clauses((*t.clauses(named), t.relate(name, "=", target)))


def _statement(subject: t.Node, law: Law, write: Writer) -> t.Node:
    x, part, label = law.variable, law.only, density_label(subject)
    if is_named(law):
        return t.relate(subject, "~", named_law(law, write))
    if part is None and law.is_proper and law.is_closed and has_one_measure(law):
        return equation(label, _term_by_term(law, write.but(focus=x)))
    if part is None:
        sign = "=" if law.is_proper else "propto"
        return t.relate(label, sign, write.but(focus=x)(law.density()))
    if part.match and has_a_name(part) and law.is_proper:
        return match_statement(subject, part, part.match, write)
    if law.is_proper and part.area.is_closed:
        formula = formula_of(part.normal.formula, part.normal.facts, write.but(focus=x))
        return with_support(equation(label, formula), x, part.support, write)
    kernel = kernel_of(part.kernel.formula, x, write)
    return with_support(t.relate(label, "propto", kernel), x, part.support, write)


def _term_by_term(law: Law, write: Writer) -> t.Node:
    """Each component's weight and density, with an indicator of where it lies."""
    terms = []
    for part, weight in zip(law.parts, law.weights, strict=True):
        conditions = part.support.conditions(law.variable)
        inside = call("I", write(all_of(conditions))) if conditions else t.ONE
        density = product([part_density(part, write), inside])
        terms.append(product([compact(weight, write), density], dotted=True))
    return summed(terms)


def joint_statement(subject: t.Node, law: JointLaw, write: Writer) -> t.Node:
    """The law of each variable given those before it on which it depends."""
    statements, before = [], list[Expr]()
    for _, own in law.chain:
        held = set().union(*(part.normal.product().free_symbols for part in own.parts))
        known = (*(write(x) for x in before if x in held), *conditions_of(subject))
        statements.append(law_statement(given(write(own.variable), known), own, write))
        before.append(own.variable)
    return t.Clauses(tuple(statements))


def match_statement(subject: t.Node, part: Part, match: Match, write: Writer) -> t.Node:
    x = part.variable
    if match.change:
        subject = about(subject, write.but(focus=x, tinted=False)(match.change.forward))
    statement = t.relate(subject, "~", family_law(match.family, match.parameters, write))
    return with_support(statement, x, part.support, write) if match.window else statement


def named_law(law: Law, write: Writer) -> t.Node:
    weighted = list(zip(law.parts, law.weights, strict=True))
    if law.name == "Discrete":
        return _table(weighted, write)
    return summed(product([_weight(w, write), _named_part(part, write)]) for part, w in weighted)


def _weight(value: Expr, write: Writer) -> t.Node:
    """In a derivation, a rounded weight has the digits that it has in the table of weights."""
    written = compact(value, write)
    return decimal(value) if write.brief and value.is_number and is_rounded(written) else written


def _named_part(part: Part, write: Writer) -> t.Node:
    if member := part.member:
        return family_law(member.family, member.parameters, write)
    return _table([(part, S.One)], write)


def _table(rows: list[tuple[Part, Expr]], write: Writer) -> t.Node:
    pairs = (t.Pair(write(part.support.low), compact(weight, write)) for part, weight in rows)
    return t.Law("Discrete", (t.Group("{}", tuple(pairs)),))
