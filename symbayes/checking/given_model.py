"""What a model from outside the document contributes, which the document cannot change."""

from dataclasses import replace
from functools import lru_cache

from sympy import Expr, S

from symbayes.api.model import Model
from symbayes.checking import laws, stating
from symbayes.checking.formulas import INDEX, Domain
from symbayes.checking.knowledge import Definition, Knowledge, Variable
from symbayes.checking.meaning.resolution import LONGEST_SAMPLE
from symbayes.checking.symbols import as_in_latex, spelt_name
from symbayes.inference.variable import Variable as Declared
from symbayes.notation import tree as t
from symbayes.notation.substitution import replaced
from symbayes.notation.writing import Writer

_SETTLED = ("Gamma", "InverseGamma", "Exponential", "Normal")
"""For these, a step under another convention than the model's is a slip, and no habit."""


@lru_cache(maxsize=8)
def knowledge_of(model: Model) -> Knowledge:
    network, knowledge = model.network, Knowledge()
    for declared in network.variables.values():
        variable = _variable(declared)
        law = declared.draft.declaration.right
        family = laws.find_family(law.name) if isinstance(law, t.Law) else None
        usual = next(iter(laws.CONVENTIONS.get(family.name, [None]))) if family else None
        knowledge = stating.with_variable(knowledge, replace(variable, law=None), None)
        shown = stating.with_variable(knowledge, replace(variable, law=_plain(law)), usual)
        is_settled = family is not None and family.name in _SETTLED
        knowledge = (shown if is_settled else knowledge).declaring(variable)
    stated = (*network.statements.assignments.values(), *network.statements.statistics)
    for left, right, _ in stated:
        found: tuple[str, Definition] | None
        name = left.base if isinstance(left, t.Index) else left
        if isinstance(name, t.Name) and name.name in network.values.lists:
            entries = network.values.lists[name.name]
            items = tuple(
                _write(entries[at]) for at in range(min(len(entries), LONGEST_SAMPLE + 1))
            )
            found = f"{spelt_name(name.name)}[]", Definition(t.ONE, items, True)
        else:
            left, right = _plain(left), _plain(right)
            found = stating.definition(left, right, knowledge) or stating.definition(
                right, left, knowledge
            )
        if found:
            knowledge = stating.with_definition(
                knowledge, found[0], found[1]._replace(is_fixed=True)
            )
        else:
            knowledge = replace(knowledge, unused=knowledge.unused | t.names_in(left))
    return knowledge


def _plain(node: t.Node) -> t.Node:
    if isinstance(node, t.Name):
        return as_in_latex(node)
    return node.written if isinstance(node, t.Value) else node.map(_plain).at(None)


def _write(value: Expr) -> t.Node:
    return as_in_latex(Writer(exact=True).write(value))


def _variable(declared: Declared) -> Variable:
    """A plain family keeps its law. For anything else, the engine supplies the density."""
    declaration = declared.draft.declaration
    own, name = _write(declared.symbol), spelt_name(declared.name.removesuffix("^2"))
    index = _write(declared.index) if declared.index is not None else INDEX

    def written(node: t.Node) -> t.Node:
        return replaced(node, index, INDEX)

    size = None if declared.size is None else _write(declared.size)
    variable = Variable(name, written(own), size=size, is_fixed=True)
    law = _plain(declaration.right)
    if declaration.sign == "~" and not declaration.clauses:
        law = written(_unambiguous(law))
        if not laws.problem_with(law):
            return replace(variable, law=law)
    support, density = declared.support, declared.density
    low, high = (None if x.is_infinite else written(_write(x)) for x in support.ends)
    points = [part.support.low for part in declared.law.parts if part.support.is_point]
    if 0 < len(points) < len(declared.law.parts):
        variable = replace(variable, doubt="I do not follow a prior that has a point mass.")
    is_table = len(points) == len(declared.law.parts)
    return replace(
        variable,
        formula=written(_write(density.formula())),
        conditions=tuple(
            t.relate(written(_write(c.left)), c.sign, written(_write(c.right)))
            for c in density.conditions
            if c.sign != "whole" and c.right is not S.Infinity
        ),
        domain=Domain(low, high, support.discrete, tuple(map(_write, points)) if is_table else ()),
        is_kernel=not declared.law.is_proper,
    )


def _unambiguous(node: t.Node) -> t.Node:
    """In model text a family has one convention, so its last parameter is given by name."""
    family = laws.find_family(node.name) if isinstance(node, t.Law) else None
    if not (
        isinstance(node, t.Law) and family and 0 < len(node.arguments) <= len(family.parameters)
    ):
        return node.map(_unambiguous)
    *others, last = node.arguments
    name = list(family.parameters)[len(others)]
    return t.Law(
        node.name, (*others, last if isinstance(last, t.Keyword) else t.Keyword(name, last))
    )
