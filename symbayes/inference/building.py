"""Builds the law that a declaration states, and checks that a typed density totals 1."""

from collections.abc import Collection, Iterable, Sequence

from sympy import Expr, S, Symbol

from symbayes.algebra.conditions import Condition
from symbayes.algebra.facts import Facts
from symbayes.algebra.kernel import Kernel
from symbayes.algebra.product import ONE, Product
from symbayes.algebra.support import Support
from symbayes.algebra.tidy import (
    cancelled,
    closed_form,
    reduced,
    simplified,
    without_nested_fractions,
)
from symbayes.errors import ModelError
from symbayes.families import find
from symbayes.inference import priors
from symbayes.inference.declaring import Component, Draft
from symbayes.inference.requirements import Requirement, witnesses
from symbayes.inference.values import Values
from symbayes.inference.variable import Variable
from symbayes.laws.integration import Area
from symbayes.laws.law import Law, merged_points, parts_of
from symbayes.laws.part import Part
from symbayes.laws.recognition import Match
from symbayes.notation.meaning import as_typed
from symbayes.notation.numerals import decimal
from symbayes.notation.unicode import unicode
from symbayes.notation.writing import Writer
from symbayes.special import split_item, substitute

TOLERANCE = 1e-8


def declared_law(
    draft: Draft, facts: Facts, values: Values, before: Law | None = None
) -> tuple[Law, list[Requirement]]:
    """The law, and what its symbols must satisfy for it to be one."""
    declaration, shared = draft.declaration, _left_by(before, facts)
    parts = [part for piece in draft.pieces() for part in _parts(piece, shared, draft, facts)]
    if not parts:
        raise ModelError(f"No value of {draft.name} lies in the range that is given.", draft.place)
    law = Law(draft.symbol, merged_points(parts, facts), facts)
    must_be_proper = declaration.sign == "=" or draft.index is not None or declaration.stated
    needs = _needs(law.conditions, draft) if must_be_proper else []
    if declaration.sign == "=" and draft.name not in declaration.partners[:-1]:
        law = _checked(law, draft, values)
    return law, needs


def _left_by(before: Law | None, facts: Facts) -> Product:
    """Where variables share a density, the integral over one is a factor of the next one's."""
    return reduced(before.mass, facts) if before is not None and before.is_proper else ONE


def _parts(piece: Component, shared: Product, draft: Draft, facts: Facts) -> list[Part]:
    x, weight = draft.symbol, Product.of(piece.weight, facts)
    if piece.law and (old := piece.law.only):
        formula, match = old.normal.formula.substitute({old.variable: x}, facts), old.member
    elif piece.member:
        match = Match(*piece.member.canonical())
        formula = match.family.product(x, match.parameters, facts)
        formula = cancelled(without_nested_fractions(formula, facts), facts)
    else:
        formula, match = Product.of(piece.formula, facts).times(shared), None
    if weight.is_zero:
        return []
    kernel = Kernel.of(formula.times(weight).where(piece.conditions), x, facts)
    if match and draft.ranges == [()] and not kernel.support.is_point:
        return [Part(kernel, match, Area(weight))]
    parts = parts_of(kernel)
    if not draft.is_typed or len(parts) == 1:
        return parts
    return [Part(kernel, _as_bernoulli(kernel))] if parts else []  # it stays one formula


def _as_bernoulli(kernel: Kernel) -> Match | None:
    if kernel.support != Support(S.Zero, S.One, discrete=True):
        return None
    failure, success = (kernel.at(x).formula() for x in kernel.support.ends)
    return Match(find("Bernoulli"), (simplified(success / (failure + success), kernel.facts),))


def _needs(conditions: Iterable[Condition], draft: Draft) -> list[Requirement]:
    node, owner = draft.declaration.right, f"The density of {draft.name}"
    return [
        Requirement(c, node, unicode(Writer()(c.isolated().boolean())), owner) for c in conditions
    ]


def _checked(law: Law, draft: Draft, values: Values) -> Law:
    """The law, once its total is seen to be 1 for some valid values of its symbols."""
    facts = law.facts.plus(law.conditions)
    constants = {s: v for s, v in values.scalars.items() if s.name not in draft.scope.declared}
    total = closed_form(reduced(law.mass, facts).bare(), facts) if law.is_proper else S.Infinity
    total = substitute(total, constants)
    known = Facts(c.substitute(constants) for c in facts.without(draft.symbol).known)
    points = witnesses(total.free_symbols, known) if total.free_symbols else [{}]
    for there in (substitute(total, point).evalf() for point in points):
        if not there.is_Number or there is S.NaN or abs(there - 1) > TOLERANCE:
            raise ModelError(_total_problem(draft, total, there, law.is_closed), draft.place)
    if law.only is None or not points:
        return law
    return Law(law.variable, [Part(law.only.kernel, law.only.match, Area(ONE))], law.facts)


def _total_problem(draft: Draft, total: Expr, there: Expr, is_closed: bool) -> str:
    is_shown = total.is_infinite or total.is_Rational or (is_closed and total.free_symbols)
    found = Writer()(total) if is_shown or not there.is_Number else decimal(there, 6)
    hint = "" if draft.declaration.clauses else " Give its range after a comma, if it has one."
    return (
        f"The density of {draft.name} totals {unicode(found)}, not 1.{hint} "
        "If it is right up to a constant, write propto in place of =."
    )


def derived_law(
    draft: Draft,
    children: Sequence[Variable],
    facts: Facts,
    taken: Collection[str],
    before: Law | None = None,
) -> tuple[Law, list[Requirement]]:
    """Jeffreys' or the natural conjugate prior, on all that the likelihood allows."""
    x = draft.symbol
    if not children:
        message = f"This prior is derived from data that depend on {x}, and there are none."
        raise ModelError(message, draft.place)
    data = {symbol for child in children for symbol in (child.symbol, child.whole)}

    def is_domain(fact: Condition) -> bool:
        has_data = any(symbol in data or split_item(symbol)[1] for symbol in fact.free_symbols)
        return x in fact.free_symbols and not has_data

    domain = list(filter(is_domain, facts.known))
    parameters = tuple(map(Symbol, draft.declaration.partners)) or (x,)
    if draft.derived == "jeffreys":
        joint = priors.jeffreys(children, parameters, facts)
    else:
        joint = priors.natural_conjugate(children[0], parameters, taken, facts)
    own = joint.split(parameters[: parameters.index(x)])[1].split((x,))[0]
    kernel = own.times(_left_by(before, facts))
    others = {parent for child in children for parent in child.parents} - set(map(str, parameters))
    if tied := sorted(others & {symbol.name for symbol in kernel.free_symbols}):
        joined = f"{draft.name}, {tied[0]} ~ {as_typed(draft.declaration.right)}"
        message = (
            f"This prior of {draft.name} would depend on {tied[0]}. Declare both, as {joined}."
        )
        raise ModelError(message, draft.place)
    if draft.derived == "jeffreys":
        return Law.of([kernel.where(domain)], x, facts), []
    starts = [end.left for end in kernel.conditions if end.right == x]  # they lie in the domain
    inside = [fact._replace(right=start) for start in starts for fact in domain if fact.right == x]
    law = Law.of([kernel.where(domain)], x, facts.plus(inside))
    return law, _needs(
        (*inside, *(c for c in law.conditions if c.free_symbols.isdisjoint(parameters))), draft
    )
