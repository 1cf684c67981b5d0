"""Puts sections together: for some questions, for the standard analysis, or stage by stage."""

from collections.abc import Iterator, Sequence

from symbayes.errors import SymbayesError, UndecidedError
from symbayes.explain.constants import with_named_constants
from symbayes.explain.distributions.conjugacy import conjugacy_sections
from symbayes.explain.distributions.factors import Factors
from symbayes.explain.distributions.priors import prior_section
from symbayes.explain.explainer import Explainer
from symbayes.explain.glossary import with_glossary
from symbayes.explain.laws import is_named
from symbayes.explain.model import model_name, model_section
from symbayes.explain.routing import route
from symbayes.explain.setting import Setting
from symbayes.inference.questions import Evaluator
from symbayes.notation import tree as t
from symbayes.notation.composing import call, given, written_name
from symbayes.notation.derivation import ESSENTIAL, STANDARD, Prose, Section, Text, mapped, text
from symbayes.notation.printer import LONGEST_LIST
from symbayes.notation.writing import Writer

Report = tuple[Text, tuple[Section, ...]]


def explain(evaluator: Evaluator, writer: Writer, questions: Sequence[t.Node]) -> Report:
    evaluator, writer = with_named_constants(evaluator, writer, questions)
    if any(map(_has_decimal_bound, questions)):
        writer = writer.but(decimals=True)
    explainer = _opened(Setting(evaluator, writer))
    for question in questions:
        explainer.explain(explainer.setting.respelled(question))
    return _report(explainer)


def _has_decimal_bound(question: t.Node) -> bool:
    events = (part for part in question.walk() if isinstance(part, t.Relation))
    return any(isinstance(x, t.Number) and "." in x.text for e in events for x in e.walk())


def analyse(evaluator: Evaluator, writer: Writer) -> Report:
    """A part that cannot be had is left out, with the reason."""
    evaluator, writer = with_named_constants(evaluator, writer)
    setting = Setting(evaluator, writer)
    explainer, standard, network = _opened(setting), setting.standard, setting.network
    if len(network.unknowns) == 1:
        if network.data:
            explainer.sections += conjugacy_sections(setting)
            explainer.explain(_only_posterior(setting))
        if not evaluator.knowledge(standard.given).law(standard.unknown).is_proper:
            return _report(explainer)
    for title, question in _standard_questions(setting):
        try:
            explainer.explain(question.unplaced())
        except SymbayesError as error:
            is_open = isinstance(error, UndecidedError)
            reason = "It has no closed form that is known here." if is_open else error.message
            explainer.add(title, [Prose((f"This is left out. {reason}",))])
    return _report(explainer)


def _only_posterior(setting: Setting) -> t.Node:
    """`theta | y`; of separate groups, `theta[j] | y`."""
    standard = setting.standard
    return given(written_name(standard.unknown.symbol.name), standard.given).unplaced()


def _standard_questions(setting: Setting) -> Iterator[tuple[Text, t.Node]]:
    network, standard = setting.network, setting.standard
    if len(network.unknowns) == 1:
        for name, noun in (("E", "mean"), ("Var", "variance"), ("mode", "mode")):
            yield (f"The {noun}",), call(name, _only_posterior(setting))
    else:
        yield from _several_unknowns(setting)
    if network.data:
        yield ("The evidence",), standard.evidence
        yield ("The posterior predictive",), standard.predictive


def _several_unknowns(setting: Setting) -> Iterator[tuple[Text, t.Node]]:
    """The marginals that have a name; if one has none, the full conditionals too."""
    data = setting.standard.given
    names = [written_name(variable.symbol.name) for variable in setting.network.unknowns]
    laws = [setting.try_answer(given(name, data)) for name in names]
    named = [name for name, law in zip(names, laws, strict=True) if law and is_named(law)]
    if len(named) < len(names) and _is_linear(setting):
        named = names
    if len(named) < len(names):
        wholes = [written_name(variable.name) for variable in setting.network.unknowns]
        for at, name in enumerate(names):
            others = (*wholes[:at], *wholes[at + 1 :], *data)
            yield text("The full conditional of {}", name), given(name, others)
    for name in named:
        yield text("The distribution of {}", name), given(name, data)


def _is_linear(setting: Setting) -> bool:
    from symbayes.explain.distributions.linear import quadratic

    knowledge = setting.evaluator.knowledge(setting.standard.given)
    unknowns = setting.network.unknowns
    is_small = len(unknowns) <= 3 and not any(variable.is_sample for variable in unknowns)
    return is_small and bool(quadratic(Factors(setting, unknowns, knowledge)))


def explain_stages(stages: Sequence[tuple[Evaluator, Writer]]) -> Report:
    """Sequential updating: each stage's posterior is the next one's prior."""
    sections = []
    for number, (evaluator, writer) in enumerate(stages, start=1):
        setting = Setting(evaluator, writer)
        explainer = Explainer(setting, route)
        explainer.explain(setting.standard.posterior.unplaced())
        opening = model_section(setting, with_densities=number == 1).blocks
        if number > 1:
            opening = (Prose((f"The posterior of stage {number - 1} is now the prior.",)), *opening)
        sections.append(Section((f"Stage {number}: prior and data",), opening))
        sections += [_in_stage(number, section) for section in explainer.sections]
    if len(stages) > 1:
        words = (
            "The batches are independent given the unknown, so their likelihoods multiply: "
            "all the data at once, or in another order, give the same posterior."
        )
        sections[-1] = sections[-1]._replace(
            blocks=(*sections[-1].blocks, Prose((words,), STANDARD))
        )
    return ("Sequential updating",), with_glossary(sections)


def _in_stage(number: int, section: Section) -> Section:
    """With the stage in its title, and with no remark after its result."""
    (first, *rest), blocks = section
    title = f"Stage {number}: ", first.lower() if isinstance(first, str) else first, *rest
    return Section(title, blocks[:-1] if blocks[-1].detail > ESSENTIAL else blocks)


def _opened(setting: Setting) -> Explainer:
    """An explainer that has stated the model, and how its priors come about."""
    explainer = Explainer(setting, route)
    explainer.sections.append(model_section(setting))
    for variable in setting.network.unknowns:
        if section := prior_section(setting, variable):
            explainer.sections.append(section)
            if variable.draft.derived:
                explainer.is_new(written_name(variable.name))
    return explainer


def _report(explainer: Explainer) -> Report:
    title = model_name(explainer.setting) or "A Bayesian derivation"
    sections = explainer.sections
    if len(explainer.setting.network.data) > LONGEST_LIST:
        sections = [mapped(section, _with_dots) for section in sections]
    return (title,), with_glossary(sections)


def _with_dots(node: t.Node) -> t.Node:
    """`y_1, y_2, ..., y_30`, for the conditions that every line would repeat."""
    if isinstance(node, t.Given) and len(node.conditions) > LONGEST_LIST:
        return t.Given(node.targets, (*node.conditions[:2], t.Dots(), node.conditions[-1]))
    return node.map(_with_dots)
