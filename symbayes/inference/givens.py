"""Reads what stands after the bar of a question."""

from typing import TYPE_CHECKING, Any

import sympy

from symbayes.algebra.solving import invert
from symbayes.errors import ModelError, UndecidedError
from symbayes.inference.conditioning import Knowledge
from symbayes.inference.relatives import with_totals
from symbayes.inference.scope import is_list
from symbayes.inference.statements import Assignment, is_numbered_item, is_statistic
from symbayes.inference.statistics import statistics_in
from symbayes.inference.validation import check_data, check_requirements
from symbayes.inference.variable import Variable
from symbayes.notation import tree as t
from symbayes.notation.composing import written_name
from symbayes.notation.meaning import as_typed
from symbayes.notation.writing import Writer
from symbayes.special import SampleMax, SampleMin, substitute

if TYPE_CHECKING:
    from symbayes.inference.network import Network
    from symbayes.inference.questions import Evaluator


def is_event(node: t.Node) -> bool:
    return isinstance(node, t.Relation | t.Logic)


def read_conditions(conditions: tuple[t.Node, ...], evaluator: "Evaluator") -> Knowledge:
    """A condition is a variable, a variable or a statistic with its value, or an event."""
    network = evaluator.network
    seen: list[Variable] = []
    events = []
    assignments: list[Assignment] = []
    for node in _spelled_out(conditions, evaluator):
        if (assignment := as_assignment(node, evaluator)) is not None:
            if any(other.left == assignment.left for other in assignments):
                raise ModelError(f"{as_typed(assignment.left)} is given twice.", node.span)
            assignments.append(assignment)
            seen += variables_named(assignment.left, evaluator, may_be_statistic=True)
        elif is_event(node):
            events.append(_event(node, evaluator))
        else:
            seen += variables_named(node, evaluator)
    values = evaluator.values
    for left, _, node in assignments:
        match left:
            case t.Index(t.Name(name), (t.Number(),)) if name in network.values.lists:
                if name not in network.variables or network.variables[name] in seen:
                    raise ModelError(
                        f"{as_typed(left)} is in the list of {name} already.", node.span
                    )
    if assignments:
        values = values.overriding(assignments, evaluator)
        check_requirements(network.requirements, values)
        check_data(network.variables.values(), values)
    return Knowledge(network, seen, events, values)


def _spelled_out(conditions: tuple[t.Node, ...], evaluator: "Evaluator") -> list[t.Node]:
    """The word `data` stands for all the data, and a censored variable for its events."""
    network, nodes = evaluator.network, []
    for node in conditions:
        if node == t.Name("data") and "data" not in network.variables:
            seen = (
                v
                for v in network.variables.values()
                if v in network.data or _is_observed(v, network)
            )
            nodes += _spelled_out(tuple(t.Name(v.name) for v in seen), evaluator)
        else:
            names = (
                set()
                if is_event(node) or is_numbered_item(node)
                else t.names_in(node) & network.variables.keys()
            )
            nodes += [event for event in network.events if t.names_in(event) & names] or [node]
    return [solved_for_variable(node, evaluator) for node in nodes]


def _is_observed(variable: Variable, network: "Network") -> bool:
    """Data that other data depend on, such as a count of trials."""
    is_data = bool(variable.parents or variable.is_sample) and network.children(variable.name)
    return bool(is_data) and network.values.has(variable.name)


def solved_for_variable(node: t.Node, evaluator: "Evaluator") -> t.Node:
    """`log(theta) = 0` as `theta = 1`. Any other node stays as it is."""
    if not (isinstance(node, t.Relation) and node.signs == ("=",)) or as_assignment(
        node, evaluator
    ):
        return node
    gap, network = evaluator(node.operands[0]) - evaluator(node.operands[1]), evaluator.network
    match [v for symbol in gap.free_symbols if (v := network.find(symbol.name))]:
        case [variable] if not (variable.is_discrete or variable.is_sample):
            value = invert(gap, variable.symbol, sympy.S.Zero, network.facts)
            miss = (
                sympy.S.One if value is None else substitute(gap, {variable.symbol: value}).evalf()
            )
            if miss.free_symbols or (miss.is_real and abs(miss) < 1e-12):
                written = Writer(exact=True)(value)
                return t.relate(written_name(variable.name), "=", written).at(node.span)
    return node


def as_assignment(node: t.Node, evaluator: "Evaluator") -> Assignment | None:
    """`theta = 0.5` or `sum(y) = 7`, but not an event such as `y = y_new`."""
    if not (isinstance(node, t.Relation) and node.signs == ("=",)):
        return None
    left, right = node.operands
    if not (is_list(right) or is_statistic(left)):
        is_root = isinstance(left, t.Name) and f"{left.name}^2" in evaluator.declared
        is_random = any(evaluator.network.find(s.name) for s in evaluator(right).free_symbols)
        is_defined = isinstance(left, t.Name) and left.name in evaluator.definitions
        if is_random or is_defined or not (is_root or evaluator(left).is_Symbol):
            return None
    return Assignment(left, right, node)


def variables_named(
    node: t.Node, evaluator: "Evaluator", may_be_statistic: bool = False
) -> list[Variable]:
    """The variables that a formula gives away; a known constant gives none."""
    value, network = evaluator(node), evaluator.network
    variables = [
        v for s in sorted(value.free_symbols, key=lambda s: s.name) if (v := network.find(s.name))
    ]
    is_root = value.is_Pow and value.base.is_Symbol and value.exp is sympy.S.Half
    if variables and (value.is_Symbol or is_root or (may_be_statistic and is_statistic(node))):
        return variables
    if variables:
        hint = " Give it a value, or condition on the whole sample." * is_statistic(node)
        raise ModelError(f"I cannot condition on {as_typed(node)}.{hint}", node.span)
    if not t.names_in(node):
        message = f"Say what has the value {as_typed(node)}. A level comes last, and only once."
        raise ModelError(message, node.span)
    evaluator.require_known(node, every_name=True)
    return []


def _event(node: t.Node, evaluator: "Evaluator") -> Any:
    event = evaluator.condition(node)
    if not any(evaluator.network.find(symbol.name) for symbol in event.free_symbols):
        evaluator.require_known(node, every_name=True)
        raise ModelError(f"{as_typed(node)} is about no variable of the model.", node.span)
    for equation in event.atoms(sympy.Eq):
        variables = (evaluator.network.find(symbol.name) for symbol in equation.free_symbols)
        if not all(variable.is_discrete for variable in variables if variable):
            raise UndecidedError(
                "I cannot condition on an equation in continuous variables.", node.span
            )
    event = with_totals(
        sympy.And(*map(_for_every_item, sympy.And.make_args(event))), evaluator.network
    )
    if statistics_in(event):
        raise UndecidedError(f"I cannot find the probability that {as_typed(node)}.", node.span)
    return event


def _for_every_item(event: Any) -> Any:
    """`min(z) > 5` says that each `z[j] > 5`."""
    if not isinstance(event, sympy.Rel) or event.rel_op in ("==", "!="):
        return event
    for side, extreme in ((event.gts, SampleMin), (event.lts, SampleMax)):
        if isinstance(side, extreme):
            return event.xreplace({side: side.body})
    return event
