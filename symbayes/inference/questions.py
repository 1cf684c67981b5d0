"""Evaluates questions. Asking, deriving and checking all go through here."""

from copy import copy
from typing import Any

import sympy
from sympy import Expr, S, Symbol

from symbayes.algebra.conditions import Condition
from symbayes.algebra.samples import for_every_item
from symbayes.algebra.tidy import combined
from symbayes.errors import ImproperError, ModelError, SymbayesError, UndecidedError
from symbayes.inference import decisions, summaries
from symbayes.inference.answers import KINDS, Asked
from symbayes.inference.conditioning import Knowledge
from symbayes.inference.givens import is_event, read_conditions
from symbayes.inference.joint import JointLaw, joint_law
from symbayes.inference.network import Network
from symbayes.inference.overlaps import refuse_unsettled
from symbayes.inference.question_scope import QuestionScope
from symbayes.inference.validation import data_conditions
from symbayes.inference.values import Values
from symbayes.laws.expectation import Guarded
from symbayes.laws.law import Law
from symbayes.notation import tree as t
from symbayes.notation.meaning import as_typed
from symbayes.special import Indicator, split_item, with_small_tails

_SYMPY_GIVES_UP = TypeError, ValueError, NotImplementedError, ArithmeticError, RecursionError
"""How SymPy says that it cannot order, convert or take the limit of something."""


class Evaluator(QuestionScope):
    """A model's scope, in which questions have values too."""

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        self._knowledge: dict[Any, Knowledge] = {}
        self.given: list[Knowledge] = []
        """What the answers so far were conditioned on."""

    def fresh(self, values: Values | None = None) -> "Evaluator":
        """An evaluator for the next question or, with `values`, for a part of this one."""
        other = copy(self)
        other.places, other._defining, other._meanings = {}, [], {}
        other.values, other.given = (
            (self.network.values, []) if values is None else (values, self.given)
        )
        return other

    def answer(self, node: t.Node) -> Any:
        """An expression, a set, a law, or draws."""
        try:
            return self._answer(node)
        except SymbayesError as error:
            error.span = error.span or node.span
            raise
        except _SYMPY_GIVES_UP as error:
            message = "I cannot settle this: a part of it has no real value, or is beyond me."
            raise UndecidedError(message, node.span) from error

    def _answer(self, node: t.Node) -> Any:
        if is_event(node):
            raise ModelError(f"To ask for a probability, write P({as_typed(node)}).", node.span)
        self.refuse_forgotten_bar(node, self.declared)
        if isinstance(node, t.Given | t.Clauses) or self._is_random(node):
            asked = self.asked(node, t.clauses(node))
            return self.law(asked) if len(asked.targets) == 1 else self.joint(asked)
        is_question = isinstance(node, t.Call) and node.name in KINDS
        value = self._ask(node) if isinstance(node, t.Call) and is_question else self._formula(node)
        if isinstance(value, Expr) and value.is_number and value.has(sympy.Float):
            return with_small_tails(value).evalf(15)
        return value

    def _formula(self, node: t.Node) -> Expr:
        value = self.values.bind(self(node))
        if not _asks(node):
            self.require_known(node)
        if value.has(S.NaN, S.ComplexInfinity) and not value.has(sympy.Piecewise):
            raise ModelError(f"{as_typed(node)} has no value.", node.span)
        return combined(value, self.network.facts)

    def _is_random(self, node: t.Node) -> bool:
        """Whether a formula stands for its law, and not for a number, as one in given data does."""
        if _asks(node):
            return False
        value = self(node)
        variables = self.knowledge(()).variables_in(value)
        return any(
            value == v.symbol or not self.values.has((v.part_of or v).name) for v in variables
        )

    def call(self, node: t.Call) -> Expr:
        if node.name not in KINDS or self._is_of_covariate(node):
            return super().call(node)
        value = self._ask(node)
        if not isinstance(value, Expr):
            message = f"{as_typed(node)} is not one number, so it cannot stand in a formula."
            raise ModelError(message, node.span)
        return value

    def _is_of_covariate(self, node: t.Call) -> bool:
        """A covariate has no law, so its `sd` is that of its values."""
        match node:
            case t.Call("sd", (t.Name(name),)):
                return name in self.items and name not in self.declared
        return False

    def _ask(self, node: t.Call) -> Any:
        if self._is_of_covariate(node):
            return self._formula(node)
        if not node.arguments:
            raise ModelError(f"{node.name}() asks about nothing.", node.span)
        value = KINDS[node.name].answer(self, self.asked(node, node.arguments))
        value = value.expression() if isinstance(value, Guarded) else value
        if isinstance(value, Expr) and value.has(S.ImaginaryUnit):
            raise ModelError(f"{as_typed(node)} is not a real number.", node.span)
        if value is S.NaN:
            raise ImproperError(
                f"{as_typed(node)} does not exist: its integral has no value.", node.span
            )
        return value

    def asked(self, node: t.Node, arguments: tuple[t.Node, ...]) -> Asked:
        """Takes a question apart."""
        kind = KINDS.get(node.name) if isinstance(node, t.Call) else None
        count, options = (kind.targets, kind.options) if kind else (None, ())
        first = arguments[0]
        if isinstance(first, t.Given):
            targets, rest = first.targets, [*first.conditions, *arguments[1:]]
        else:
            targets, rest = arguments[:count], list(arguments[len(arguments[:count]) :])
        keywords = dict(filter(None, (self._option(part, options) for part in rest)))
        rest = [part for part in rest if not self._option(part, options)]
        if rest and options and options[0] not in keywords and self._is_plain(rest[-1]):
            keywords[options[0]] = rest.pop()
        if (rest and not isinstance(first, t.Given)) or count not in (None, len(targets)):
            what = "one quantity" if count == 1 else "two quantities"
            message = f"{as_typed(node)} must be about {what}, with what is given after a bar."
            raise ModelError(message, node.span)
        if not rest:
            self.refuse_forgotten_bar(first, [variable.name for variable in self.network.data])
        knowledge = self.knowledge(tuple(rest))
        self.given += [knowledge] * (not self.values.hidden)
        return Asked(node, targets, tuple(rest), keywords, knowledge)

    def _option(self, node: t.Node, options: tuple[str, ...]) -> tuple[str, t.Node] | None:
        match node:
            case t.Relation((t.Name(key), value), ("=",)) | t.Keyword(key, value):
                return (key, value) if key in options and key not in self.declared else None
        return None

    def _is_plain(self, node: t.Node) -> bool:
        """Whether the last thing after the bar is a number, such as a level, and no condition."""
        if is_event(node) or node == t.Name("data"):
            return False
        return not any(self.network.find(symbol.name) for symbol in self(node).free_symbols)

    def knowledge(self, conditions: tuple[t.Node, ...]) -> Knowledge:
        """It is kept for later questions, with the laws that it has found."""
        if self.values.scalars is not self.network.values.scalars:
            return read_conditions(conditions, self)
        key = conditions, self.values.hidden
        if key not in self._knowledge:
            self._knowledge[key] = read_conditions(conditions, self)
        return self._knowledge[key]

    def before(self, asked: Asked) -> "Evaluator":
        """The evaluator for what a question is about; it knows only the given variables."""
        return self.fresh(asked.knowledge.values)

    def quantity(self, asked: Asked, at: int = 0) -> Expr:
        """What a question is about; an event is its indicator."""
        node, inner = asked.targets[at], self.before(asked)
        value = Indicator(inner.condition(node)) if is_event(node) else inner(node)
        if not _asks(node):
            self.require_known(node)
        refuse_unsettled(value, asked.conditions, asked.knowledge)
        return value

    def law(self, asked: Asked, proper: bool = False) -> Law:
        target = asked.targets[0]
        taken = {*self.network.scope.places, *self.declared}
        unused = next(name for name in ("phi", "psi", "z", "w", "u_0") if name not in taken)
        name = target.name if isinstance(target, t.Name) else unused
        law = summaries.law_of(self.quantity(asked), Symbol(name), asked.knowledge)
        if proper and not law.is_proper:
            raise ImproperError(
                f"The prior of {as_typed(target)} is improper: its integral is infinite."
            )
        return law

    def joint(self, asked: Asked) -> JointLaw:
        symbols = [self.quantity(asked, at) for at in range(len(asked.targets))]
        variables = [v for x in symbols if x.is_Symbol for v in asked.knowledge.variables_in(x)]
        if len(set(variables)) < len(symbols) or any(variable.is_sample for variable in variables):
            message = "A joint distribution is of distinct, single variables that are not given."
            raise ModelError(message, asked.node.span)
        return joint_law(variables, asked.knowledge)

    def level(self, asked: Asked, default: Expr | None) -> Expr:
        node = asked.keywords.get("level")
        if node is None:
            if default is None:
                raise ModelError("Give the probability, as in quantile(theta | y, 0.9).")
            return default
        level = self.values.bind(self(node))
        if level.is_number and not (0 < level < 1 or (default is None and level in (0, 1))):
            message = f"A probability lies between 0 and 1, and {as_typed(node)} does not."
            raise ModelError(message, node.span)
        return level

    def loss(self, asked: Asked, x: Expr) -> tuple[Expr, Symbol]:
        """The loss as a function of the quantity x and of the decision."""
        node = asked.keywords.get("loss", t.Name("quadratic"))
        d = Symbol("d_star" if "d" in self.network.scope.places else "d")
        loss = decisions.named_loss(node.name, x, d) if isinstance(node, t.Name) else None
        loss = self.before(asked)(node) if loss is None else loss
        if d not in loss.free_symbols:
            raise ModelError(
                f"A loss is a formula in the decision {d}, such as loss=(theta - {d})^2. "
                "It may also be quadratic, absolute or all_or_nothing.",
                node.span,
            )
        return asked.knowledge.values.bind(loss), d

    def domain(self) -> list[Condition]:
        """What the symbols of the answers so far must satisfy."""
        conditions = [requirement.condition for requirement in self.network.requirements]
        for knowledge in self.given:
            stated = (c for variable in knowledge.seen for c in data_conditions(variable))
            # A formula in counts also holds between them, as when y = 0.75 n is put into it.
            conditions += [c for c in stated if c.sign != "whole" and not knowledge.variables_in(c)]
            conditions += [c for law in knowledge.found_laws() for c in law.conditions]
        scalars = self.values.visible_scalars()
        wholes = map(self._for_whole_samples, dict.fromkeys(conditions))
        return [condition.substitute(scalars) for condition in wholes if condition]

    def _for_whole_samples(self, condition: Condition) -> Condition | None:
        for name, index in map(split_item, condition.free_symbols):
            if name in self.items and index == self.items[name][0].name:
                return for_every_item(condition, *self.items[name], self.network.facts)
        return condition


def _asks(node: t.Node) -> bool:
    return any(isinstance(part, t.Call) and part.name in KINDS for part in node.walk())
