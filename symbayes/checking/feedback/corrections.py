"""What a wrong side should have been, where no small repair of it was found."""

from symbayes.api.distribution import Distribution
from symbayes.api.model import Model
from symbayes.checking import formulas as f
from symbayes.checking.claims import Trial
from symbayes.checking.feedback.counterexamples import value_of_left
from symbayes.checking.feedback.slips import holds_with
from symbayes.checking.formulas import parts
from symbayes.checking.knowledge import Variable
from symbayes.checking.laws import find_family
from symbayes.checking.subjects import subject_of
from symbayes.errors import SymbayesError
from symbayes.notation import tree as t
from symbayes.notation.writing import Writer


def correction(trial: Trial) -> t.Node | None:
    """A number, the side before, or the engine's answer to a question."""
    if not isinstance(trial.right, t.Law) and (value := value_of_left(trial)):
        return value
    if not f.asks(trial.left):
        return trial.left
    try:
        answers = _answers(trial)
    except SymbayesError:
        return None
    return next((answer for answer in answers if holds_with(trial, answer)), None)


def _answers(trial: Trial) -> list[t.Node]:
    """The engine is asked only about a plain prior and likelihood, where it is sure to be quick."""
    knowledge = trial.resolver.knowledge
    question = subject_of(trial.left, knowledge)
    variables = trial.resolver.probability.network.connected(t.names_in(trial.left))
    if not f.is_question(question) or len(variables) > 2 or not all(map(_is_plain, variables)):
        return []
    assert isinstance(question, t.Call)
    targets, conditions = f.sides_of_bar(question)
    if not all(isinstance(x, t.Name) for x in (*targets, *conditions)):
        return []
    model = Model([_statement(variable, trial) for variable in variables])
    if len(variables) == 2 and model.conjugacy.kind != "conjugate":
        return []
    written = {x.name: x.written for x in variables if isinstance(x.written, t.Power)}
    targets = tuple(written.get(x.name, x) for x in targets if isinstance(x, t.Name))
    about = t.Given(targets, conditions) if conditions else targets[0]
    answer = model.evaluate(about if question.name == "p" else t.Call(question.name, (about,)))
    write = Writer().write
    if not isinstance(answer, Distribution):
        return [write(answer.args[0].expr if answer.is_Piecewise else answer)]
    family = find_family(answer.name)
    if family is None:
        return []
    parameters = tuple(map(write, answer.params))
    if isinstance(trial.right, t.Law):
        return [t.Law(family.written_as, parameters)]
    return [t.Call(family.written_as, (t.Given(targets, parameters),))]


def _is_plain(variable: Variable) -> bool:
    is_short = isinstance(variable.law, t.Law) and len(parts(variable.law)) < 12
    kinds = {t.Law, t.Keyword, t.Name, t.Number, t.Index, t.Product, t.Fraction, t.Power}
    nodes = parts(variable.statement)[1:]
    is_square = all(x.exponent == t.TWO for x in nodes if isinstance(x, t.Power))
    return is_short and is_square and not variable.conditions and set(map(type, nodes)) <= kinds


def _statement(variable: Variable, trial: Trial) -> t.Node:
    """The declaration, with the convention that the document uses spelt out."""
    assert isinstance(variable.law, t.Law)
    resolver, family = trial.resolver, find_family(variable.law.name)
    assert family is not None
    values = (value for value, _ in resolver.density(variable.law, variable.written).parameters)
    law = t.Law(family.name, tuple(map(t.Keyword, family.parameters, values)))
    if variable.name not in resolver.symbols.samples:
        return t.relate(variable.written, "~", law)
    size = t.relate(f.INDEX, "=", t.Range(t.ONE, resolver.symbols.size(variable.name)))
    return t.Clauses((t.relate(t.Index(t.Name(variable.name), (f.INDEX,)), "~", law), size))
