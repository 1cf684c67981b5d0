"""Decides whether a prior is conjugate, and says why."""

from typing import NamedTuple

from sympy import Expr, sift

from symbayes.algebra.kernel import Kernel
from symbayes.algebra.product import ONE
from symbayes.algebra.separation import Separator
from symbayes.errors import ImproperError, UndecidedError
from symbayes.inference.conditioning import Knowledge
from symbayes.inference.joint import joint_law
from symbayes.inference.variable import Variable
from symbayes.laws.law import Law
from symbayes.laws.matching import Matcher
from symbayes.laws.part import Part
from symbayes.laws.recognition import Match
from symbayes.notation.derivation import Text, text
from symbayes.notation.unicode import unicode
from symbayes.notation.writing import Writer

_NO_POSTERIOR = "Likelihood times prior has an infinite integral, so there is no posterior."


class Conjugacy(NamedTuple):
    """`kind` is "conjugate", "closed form", "numeric" or "improper"."""

    kind: str
    explanation: Text

    @property
    def reason(self) -> str:
        return "".join(p if isinstance(p, str) else unicode(p) for p in self.explanation)

    def __repr__(self) -> str:
        return f"{self.kind}: {self.reason}"


def conjugacy(target: Variable, knowledge: Knowledge, write: Writer) -> Conjugacy:
    """A prior is conjugate if one family holds it and its posterior, or if the likelihood changes
    only the coefficients of its own statistics."""
    posterior, prior = knowledge.law(target), knowledge.declared(target, knowledge.facts)
    if not posterior.is_proper:
        return Conjugacy("improper", (_NO_POSTERIOR,))
    if prior.name == "Discrete":
        reason = "The prior is a table, and the likelihood changes only its probabilities."
        return Conjugacy("conjugate", (reason,))
    if prior.name == "Bernoulli" and posterior.name == "Discrete":
        reason = "Every law on 0 and 1 is a Bernoulli law, so the posterior is one too."
        return Conjugacy("conjugate", (reason,))
    statistics = _statistics(target, knowledge, prior)
    new = [s for s in statistics if not all(s in part.kernel.terms for part in _spread(prior))]
    family = _shared_family(prior, posterior)
    stays = {_extent(part) for part in posterior.parts} <= {_extent(part) for part in prior.parts}
    if family or (stays and not new):
        return Conjugacy("conjugate", _why_conjugate(prior, statistics, family, stays, write))
    if new:
        cause = (
            f"The log-likelihood has {'terms' if len(new) > 1 else 'a term'} in ",
            *_listed(new, write),
        )
        cause += (", which the logarithm of the prior lacks, so the prior is not conjugate.",)
    else:
        words = "The data narrow the support of {}, so the posterior is not of the prior's family."
        cause = text(words, write(target.symbol))
    if posterior.is_closed:
        return Conjugacy(
            "closed form", (*cause, f" The posterior still has a closed form{_kind(posterior)}.")
        )
    return Conjugacy("numeric", (*cause, " The posterior is normalised by quadrature."))


def joint_conjugacy(knowledge: Knowledge) -> Conjugacy:
    """The verdict for several unknowns, from their laws as a chain."""
    network = knowledge.network
    unknowns = [variable for variable in network.unknowns if not variable.is_sample]
    try:
        after = joint_law(unknowns, knowledge)
    except ImproperError:
        return Conjugacy("improper", (_NO_POSTERIOR,))
    except UndecidedError as error:
        return Conjugacy("numeric", (error.message,))
    if not all(law.is_closed for _, law in after.chain):
        if _keeps_its_statistics(unknowns, knowledge):
            return Conjugacy(
                "conjugate",
                ("The likelihood changes only the coefficients of the prior's own statistics.",),
            )
        return Conjugacy("numeric", ("The joint posterior is normalised by quadrature.",))
    try:
        before = joint_law(unknowns, Knowledge(network, (), (), knowledge.all_values))
        pairs = zip(before.chain, after.chain, strict=True)
        families = [_shared_family(prior, posterior) for (_, prior), (_, posterior) in pairs]
    except ImproperError:
        families = [""]
    name = after.named[0]
    if not all(families):
        reason = "No family holds both prior and posterior, but the posterior has a closed form"
        return Conjugacy(
            "closed form", (reason + (f": it is {name}." if name != "Joint" else "."),)
        )
    name = name if name != "Joint" and before.named[0] == name else " times ".join(families)
    return Conjugacy("conjugate", (f"The prior and the posterior are both {name}.",))


def _keeps_its_statistics(unknowns: list[Variable], knowledge: Knowledge) -> bool:
    symbols = [variable.symbol for variable in unknowns]
    factors = knowledge.factors(unknowns)
    if any(len(factor) > 1 for factor in factors.values()):
        return False
    sides = sift(factors, lambda variable: variable in unknowns, binary=True)
    products = (ONE.times(*(factors[variable][0] for variable in side)) for side in sides)
    separator = Separator(symbols, knowledge.network.facts)
    prior, likelihood = (separator.log_terms(product.bare())[0] for product in products)
    return likelihood.keys() <= prior.keys()


def _spread(law: Law) -> list[Part]:
    return [part for part in law.parts if not part.support.is_point]


def _extent(part: Part) -> tuple[Expr, Expr, bool]:
    return *part.support.ends, part.support.discrete


def _statistics(target: Variable, knowledge: Knowledge, prior: Law) -> list[Expr]:
    """Those of the likelihood before its data are put in, as none may vanish by chance."""
    factors = knowledge.factors((target,))
    likelihood = ONE.times(*(factor[0] for v, factor in factors.items() if v is not target))
    constants = Knowledge(knowledge.network, (), (), knowledge.all_values)
    likelihood = constants.bind(likelihood.split((target.symbol,))[0]).bare()
    return list(Kernel(likelihood, target.symbol, prior.hull, knowledge.facts).terms)


def _why_conjugate(
    prior: Law, statistics: list[Expr], family: str, stays: bool, write: Writer
) -> Text:
    subject = "each component of the prior" if len(_spread(prior)) > 1 else "the prior"
    owner = f"the {family} family" if family else subject
    theta, changes = write(prior.variable), ["moves an end of the support"] * (not stays)
    if statistics:
        several = len(statistics) > 1
        words = text("As a function of {}, the log-likelihood is linear in ", theta)
        words += _listed(statistics, write)
        words += (f", which {'are statistics' if several else 'is a statistic'} of {owner}.",)
        changes.insert(0, "adds to their coefficients" if several else "adds to its coefficient")
    else:
        words = text("The likelihood is flat in {} where it is not 0.", theta)
    same = f"{subject} and its posterior are both {family}"
    same = same if family else f"the posterior keeps the form of {subject}"
    change = " and ".join(changes) or "normalises"
    return (*words, f" Bayes' theorem only {change}, so {same}: the prior is conjugate.")


def _listed(statistics: list[Expr], write: Writer) -> Text:
    nodes = sorted(map(write, statistics), key=lambda node: len(list(node.walk())))
    return text(" and ".join(filter(None, [", ".join(["{}"] * (len(nodes) - 1)), "{}"])), *nodes)


def _shared_family(prior: Law, posterior: Law) -> str:
    """The name of a family that holds each component of the prior and of the posterior."""
    before, after = _spread(prior), _spread(posterior)
    if len(before) != len(after) or not prior.is_proper:
        return ""
    names = {_family_of_both(*pair) for pair in zip(before, after, strict=True)}
    return names.pop() if len(names) == 1 else ""


def _family_of_both(before: Part, after: Part) -> str:
    match = after.match
    if match is None or (match.window and _extent(before) != _extent(after)):
        return ""
    old = before.match if before.match and before.match.family is match.family else None
    if match.change and not (old and (old.change or after.support.discrete)):
        return ""
    if old and not (old.window or match.window) and bool(match.change) >= bool(old.change):
        return _name(match)
    kernel = match.change.apply(before.kernel) if match.change else before.kernel
    return _name(match) if Matcher(kernel).fit(match.family, bool(match.window)) else ""


def _name(match: Match) -> str:
    return (
        "transformed " * bool(match.change) + "truncated " * bool(match.window) + match.family.name
    )


def _kind(law: Law) -> str:
    if (match := law.only and law.only.match) and not (match.change and match.window):
        return f": it is {'an' if _name(match)[0] in 'AEIO' else 'a'} {_name(match)} law"
    return {"Mixture": ": it is a finite mixture", "Discrete": ": it is a table"}.get(law.name, "")
