"""The posterior of one unknown among several, with the others integrated out."""

from sympy import Symbol

from symbayes.algebra.kernel import Kernel
from symbayes.algebra.tidy import reduced
from symbayes.explain.chains import Steps
from symbayes.explain.densities import has_integral, kernel_of, over_laws
from symbayes.explain.distributions.conclusions import (
    LONGEST_STATEMENT,
    conclusion,
    kernel_words,
    restated,
)
from symbayes.explain.distributions.factorisation import Factorisation
from symbayes.explain.distributions.integrals import Integral
from symbayes.explain.distributions.joint import Joint
from symbayes.explain.laws import density_label, law_statement, spoken
from symbayes.explain.naming import Names
from symbayes.inference.variable import Variable
from symbayes.laws.derived import member_law
from symbayes.laws.recognition import Match, recognise
from symbayes.notation import tree as t
from symbayes.notation.composing import extent
from symbayes.notation.derivation import STANDARD, Block, Display, Prose, listed, text


def marginal_blocks(joint: Joint, subject: t.Node, target: Variable) -> list[Block]:
    setting, found, x = joint.setting, joint.factorisation, target.symbol
    write, others = setting.write, [v.law for v in joint.unknowns if v is not target]
    if joint.linear:
        return joint.linear.marginal(subject, x)
    if joint.normal_law:
        words = "A marginal of a joint Normal distribution is Normal, with its own entries of the "
        box = Display(law_statement(subject, joint.knowledge.law(target), write), boxed=True)
        return [Prose((words + "mean and of the covariance matrix:",)), box]
    reason = text("integrate out {}", listed(write(law.variable) for law in others))
    steps = Steps(density_label(subject))
    steps.then("=", over_laws(density_label(joint.subject), others, write), reason)
    if found and (match := _by_kernel(steps, found, x, others[0].variable, setting.names)):
        named = found.spread._replace(law=member_law(x, match, found.spread.law.facts))
        setting.named[subject] = named
        stated = restated(subject, match, named, joint.knowledge)
        return [*steps.blocks(), kernel_words(match), *stated]
    steps.then("propto", over_laws(joint.kernel, others, write), "the joint posterior")
    law = joint.knowledge.law(target)
    kernel = kernel_of(law.only.kernel.formula, x, write) if law.only else None
    if kernel and extent(kernel) <= LONGEST_STATEMENT and not has_integral(kernel):
        has_values = setting.has_values(joint.knowledge)
        steps.then(
            "propto", kernel, "put in the values, and integrate" if has_values else "integrate"
        )
    return steps.blocks() + conclusion(subject, law, steps.last, write)


def _by_kernel(
    steps: Steps, found: Factorisation, x: Symbol, other: Symbol, names: Names
) -> Match | None:
    """Integrates the joint kernel over the other unknown, and names what is left."""
    write, facts = found.spread.write, found.spread.law.facts
    integral = Integral([found.kernel], other, facts, write.but(focus=x))
    if not integral.is_known:
        return None
    integral.take_out(steps, "propto", "the joint posterior")
    value = integral.solve(steps, names)
    assert value is not None
    value = value.where(c for c in found.kernel.conditions if c.free_symbols == {x})
    steps.then("propto", kernel_of(value, x, write), text("drop factors free of {}", write(x)))
    match = recognise(Kernel.of(reduced(value, facts), x, facts))
    if not (match and match.is_plain):
        return None
    match = match.tidied(facts)
    own = kernel_of(match.family.product(x, match.parameters, facts), x, write)
    steps.then("propto", own, f"the {spoken(match.family)} form", STANDARD)
    return match
