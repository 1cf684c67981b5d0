"""Rules on the joint law of a Normal's mean and spread, as a law for each in turn."""

import re
from dataclasses import replace

from symbayes.checking import formulas as f
from symbayes.checking import stating
from symbayes.checking.chain import Ruling
from symbayes.checking.laws import is_square
from symbayes.checking.reading.worksheet import Side
from symbayes.checking.record import Case, Record
from symbayes.checking.roles import conditions_on_data
from symbayes.checking.rules.declaring import as_density, declare, law_claim, subject_of_law
from symbayes.checking.rules.verifying import rule
from symbayes.notation import tree as t

_JOINT = re.compile(r"n(?:ormal)?(i(?:nv|nverse)?)?(?:g(?:a|amma)?|(chi2|chisquared?))")


def rule_on_joint_law(case: Case, record: Record) -> Ruling | None:
    targets, given = subject_of_law(case)
    targets = targets[0].items if isinstance(targets[0], t.Group) else targets
    laws = _in_turn(case.right, targets)
    if laws is None:
        return None
    if conditions_on_data(targets, given, record.knowledge):
        densities = (t.Call(x.name, (t.Given((of,), x.arguments),)) for of, x in laws)
        product = f.times(*densities)
        link = case.link._replace(side=Side.of(product))
        claimed = as_density(case, targets, given)._replace(link=link, right=product)
        ruling = rule(claimed, record, law_claim(claimed, record))
        slip = ruling.slip and ruling.slip._replace(correction=None)
        return ruling._replace(slip=slip, right=None)
    has_numbers = any(f.literal(x) is not None for x in case.right.children()[1:])
    doubt = "Books differ on what the numbers in this joint law stand for." * has_numbers
    variables = (
        replace(variable, doubt=doubt)
        for target, law in laws
        for variable in stating.declarations((target,), law, (), record.knowledge)
    )
    return declare(case, list(variables), record)


def _in_turn(law: t.Node, targets: tuple[t.Node, ...]) -> list[tuple[t.Node, t.Law]] | None:
    """The spread's law, and then the mean's.

    The arguments are the mean's centre, its count of prior observations (or the inverse of that,
    if it is called V), and a shape and a rate; or, where one is a square, that variance and its
    degrees of freedom.
    """
    name = "".join(filter(str.isalnum, law.name.lower())) if isinstance(law, t.Law) else ""
    found = _JOINT.fullmatch(name)
    if not found or len(targets) != 2 or len(law.children()) != 4:
        return None
    (mean, spread), (centre, count, shape, rate) = targets, law.children()
    is_inverse = bool(found[1] or found[2])
    if is_square(shape) and f.as_power(shape):
        shape, rate = rate, shape
    if found[2] or (is_square(rate) and f.as_power(rate)):
        shape, rate = t.Fraction(shape, t.TWO), t.Fraction(f.times(shape, rate), t.TWO)
    if isinstance(count, t.Name) and count.name[0] == "V":
        count = t.Fraction(t.ONE, count)
    family, last = ("InverseGamma", "scale") if is_inverse else ("Gamma", "rate")
    variance = (
        t.Fraction(spread, count) if is_inverse else t.Fraction(t.ONE, f.times(count, spread))
    )
    return [
        (spread, t.Law(family, (shape, t.Keyword(last, rate)))),
        (mean, t.Law("N", (centre, t.Keyword("var", variance)))),
    ]
