"""Says what a kernel turned out to be, and puts the law in a box."""

from collections.abc import Iterable, Sequence

from sympy import Expr

from symbayes.algebra.conditions import all_of
from symbayes.algebra.kernel import Kernel
from symbayes.algebra.product import Product
from symbayes.algebra.rational import is_zero, size
from symbayes.algebra.tidy import simplified
from symbayes.explain.chains import Steps, reading
from symbayes.explain.densities import formula_of, kernel_of, over
from symbayes.explain.laws import (
    about,
    family_law,
    has_a_name,
    is_legible,
    kind_of,
    law_statement,
    with_support,
)
from symbayes.explain.naming import Named
from symbayes.explain.setting import Setting
from symbayes.inference.conditioning import Knowledge
from symbayes.laws.law import Law
from symbayes.laws.part import Part
from symbayes.laws.recognition import Match
from symbayes.notation import tree as t
from symbayes.notation.composing import call, extent, product
from symbayes.notation.derivation import STANDARD, Block, Display, Prose, Text, text
from symbayes.notation.numerals import is_rounded
from symbayes.notation.writing import Writer
from symbayes.special import substitute

LONGEST_STATEMENT = 40
"""Names and numbers past which a law's formula is too long for a slide."""
TOO_LONG = "This has a closed form, which is too long to show."
_LONGEST_IN_FULL = 20
"""Operations up to which parameters in short names are stated again in the model's symbols."""
_MOST_PARTS = 12
_SLACK = 4
"""By how many names and numbers a statement may grow when the values go in."""


def kernel_words(match: Match, is_discrete: bool = False) -> Prose:
    noun = "distribution" if is_discrete else "density"
    return Prose(text("This is the kernel of {} {}, so", kind_of(match), noun))


def own_kernel(match: Match, x: Expr, kernel: Kernel) -> Product | None:
    """The family's kernel in the family's own symbols, if the kernel is that to the letter."""
    family = match.family
    general = family.kernel.formula.split((family.variable,))[0]
    filled = general.substitute(family.values(match.parameters, x), kernel.facts)
    rest = kernel.formula.split((x,))[0].over(filled)
    is_same = all(map(is_zero, (*rest.powers.values(), rest.exponent)))
    return general if is_same else None


def in_numbers(
    setting: Setting,
    general: Display,
    final: t.Node,
    formulas: Sequence[Expr],
    knowledge: Knowledge,
) -> list[Block]:
    """A statement in symbols, and then with the values, unless those only make it longer."""
    length = sum(map(extent, (general.formula, *general.where)))
    is_same = reading(general.formula) == reading(final)
    longest = extent(general.formula) if is_rounded(final) else length
    is_bound = setting.has_values(knowledge) and any(
        knowledge.values.bind(x) != x for x in formulas
    )
    if is_same or not is_bound or extent(final) > longest + _SLACK:
        return [general._replace(boxed=True)]
    return [general, Prose(setting.with_values(formulas, knowledge)), Display(final, boxed=True)]


def restated(subject: t.Node, match: Match, named: Named, knowledge: Knowledge) -> list[Block]:
    """A family's member in short names, and again with what they stand for if that is short."""

    def stated(parameters: Iterable[Expr]) -> t.Node:
        return t.relate(subject, "~", family_law(match.family, tuple(parameters), named.write))

    first = stated(match.parameters)
    values = [knowledge.values.bind(substitute(x, named.values)) for x in match.parameters]
    is_wanted = sum(map(size, values)) <= _LONGEST_IN_FULL or all(x.is_number for x in values)
    final = stated(simplified(x, knowledge.facts) for x in values) if is_wanted else first
    if reading(first) == reading(final) or (
        named.final and extent(final) > extent(first) + 2 * _SLACK
    ):
        return [Display(first, boxed=True)]
    words = "or, in numbers," if all(x.is_number for x in values) else "or, in full,"
    return [Display(first), Prose((words,)), Display(final, boxed=True)]


def boxed_if_short(subject: t.Node, law: Law, write: Writer, lead: str | Text = "") -> list[Block]:
    """A law in a box after the words that `lead` to it, or why it is not shown."""
    if not law.is_closed:
        return [Prose(("No closed form is found for this, so it is worked out numerically.",))]
    statement = law_statement(subject, law, write) if len(law.parts) <= _MOST_PARTS else None
    if statement is None or not is_legible(statement, LONGEST_STATEMENT):
        return [Prose((TOO_LONG,))]
    return [*([Prose(text("{}", lead))] if lead else []), Display(statement, boxed=True)]


def proviso(law: Law, write: Writer) -> list[Block]:
    if not law.conditions:
        return []
    needed = write(all_of(condition.isolated() for condition in law.conditions))
    return [Prose(text("The posterior is proper only if {}.", needed))]


def conclusion(subject: t.Node, law: Law, kernel: t.Node, write: Writer) -> list[Block]:
    """What follows a chain that ends on `kernel`."""
    x, part = law.variable, law.only
    if not law.is_proper:
        return [Prose(_why_improper(law, write))]
    is_table = law.name == "Discrete" and all(weight.is_number for weight in law.weights)
    is_stated = law.is_closed or is_table or bool(part and has_a_name(part))
    statement = law_statement(subject, law, write) if is_stated else None
    if statement is None or not is_legible(statement, LONGEST_STATEMENT):
        line = with_support(t.relate(call("p", subject), "propto", kernel), x, law.hull, write)
        return [Prose((_why_a_kernel(law),)), Display(line, boxed=True), *proviso(law, write)]
    return [*_how_found(subject, law, write), Display(statement, boxed=True), *proviso(law, write)]


def _why_improper(law: Law, write: Writer) -> Text:
    ending = "integral is infinite, and it cannot be made a distribution."
    member = law.only and law.only.member
    if not member:
        return (f"Its {ending}",)
    like = family_law(member.family, member.parameters, write)
    return text("This would be {}, but a parameter is outside its range: the {}", like, ending)


def _why_a_kernel(law: Law) -> str:
    if law.name == "Mixture":
        return f"Multiplied out, this is a mixture of {len(law.parts)} kernels. In short,"
    if law.name == "Discrete":
        return f"Divided by its sum, this gives {len(law.parts)} probabilities. In short,"
    if law.is_closed:
        return "This is no named family's kernel, though its integral has a closed form. In short,"
    method = "summation" if law.hull.discrete else "quadrature"
    return f"This is no named family's kernel, so results come by numerical {method} from"


def _how_found(subject: t.Node, law: Law, write: Writer) -> list[Block]:
    part = law.only
    if law.name == "Mixture":
        return [Prose(("Multiplied out, this is a sum of kernels. Normalising each gives",))]
    if part is None or law.name == "Discrete":
        return [Prose(("Dividing by the sum over all values gives",))]
    if not has_a_name(part):
        return _normalised(part, write)
    assert part.match is not None
    if part.match.change is None:
        return [kernel_words(part.match, part.support.discrete)]
    return _changed(subject, part, part.match, write)


def _normalised(part: Part, write: Writer) -> list[Block]:
    x, total = part.variable, "sum" if part.support.discrete else "integral"
    inner, outer = part.kernel.formula.split((x,))
    integral = Steps(over(kernel_of(inner, x, write), x, part.support, write))
    integral.then("=", formula_of(part.area.value.over(outer), part.kernel.facts, write))
    return [
        Prose((f"This is no named family's kernel, but its {total} has a closed form:",), STANDARD),
        *integral.blocks(STANDARD),
        Prose((f"Dividing by the {total} gives",)),
    ]


def _changed(subject: t.Node, part: Part, match: Match, write: Writer) -> list[Block]:
    """The kernel again, as that of the function of the variable which has a family's law."""
    assert match.change is not None
    change, new = match.change, write.but(focus=part.variable)(match.change.forward)
    if part.support.discrete:
        words = "As a function of {}, this is the kernel of {} distribution, so"
        return [Prose(text(words, new, kind_of(match)))]
    kernel = kernel_of(
        change.apply(part.kernel).formula, change.new, write.but(shown={change.new: new})
    )
    if change.forward.is_Add and (bounds := part.support.conditions(part.variable)):
        kernel = product([kernel, call("I", write.but(focus=part.variable)(all_of(bounds)))])
    steps = Steps(call("p", about(subject, new))).then("propto", kernel, "change of variable")
    words = "Change the variable to {}, and multiply by the slope of {} in it:"
    return [Prose(text(words, new, write(part.variable))), *steps.blocks(), kernel_words(match)]
