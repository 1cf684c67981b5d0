"""Answers and derivations as JSON. Every formula comes as text and as LaTeX."""

import json
import math
from typing import Any

import sympy

from symbayes.api.derivation import Derivation
from symbayes.api.distribution import Distribution
from symbayes.api.joint import JointDistribution
from symbayes.export.terminal import words
from symbayes.laws.draws import Draws
from symbayes.notation import tree as t
from symbayes.notation.derivation import Block, Chain, Display, Prose, Table
from symbayes.notation.latex import latex
from symbayes.notation.unicode import unicode
from symbayes.notation.writing import Writer


def dumps(record: Any) -> str:
    return json.dumps(record, ensure_ascii=False, indent=2, allow_nan=False)


def formula(node: t.Node) -> dict[str, Any]:
    return {"text": unicode(node), "latex": latex(node)}


def answer(value: Any, write: Writer | None = None) -> Any:
    """`value` is a number where a float holds it; `ends` are those of a region's pieces."""
    write = write or Writer()
    if value is None or isinstance(value, tuple):
        return value and [answer(part, write) for part in value]
    if isinstance(value, Distribution | JointDistribution):
        return {
            "name": value.name,
            "params": answer(value.params, write) or [],
            "text": repr(value),
            "latex": value.latex(),
        }
    if isinstance(value, Draws):
        summary = {"seed": value.seed, "mean": value.mean, "sd": value.sd}
        return {
            "text": repr(value),
            **{key: _finite(x) for key, x in summary.items()},
            "value": list(map(_finite, value.values.tolist())),
        }
    record = formula(write(value))
    if isinstance(value, sympy.Set):
        pieces = value.args if isinstance(value, sympy.Union) else (value,)
        if not value.free_symbols and all(isinstance(piece, sympy.Interval) for piece in pieces):
            record["ends"] = [[_number(end) for end in piece.args[:2]] for piece in pieces]
    elif isinstance(value, sympy.MatrixBase):
        if not value.free_symbols:
            rows = [list(map(_number, row)) for row in value.tolist()]
            record["value"] = [row[0] for row in rows] if value.cols == 1 else rows
    elif value.is_number:
        record["value"] = _number(value)
    return record


def _number(value: sympy.Expr) -> float | int | None:
    """None for what is infinite or not real, or too small or too large for a float."""
    if value.is_Integer and abs(value.p) < 2**53:
        return value.p
    if not (rounded := value.evalf()).is_extended_real:
        return None
    number = float(value)
    return number if math.isfinite(number) and (number or rounded == 0) else None


def _finite(number: float) -> float | None:
    return number if math.isfinite(number) else None


def _block(block: Block) -> dict[str, Any]:
    match block:
        case Prose(text):
            return {"kind": "prose", "text": words(text)}
        case Chain(left, steps):
            rows = [
                {"relation": s.relation, **formula(s.formula), "reason": words(s.reason)}
                for s in steps
            ]
            return {"kind": "chain", "left": formula(left), "steps": rows, "boxed": block.boxed}
        case Display(node, boxed, where):
            return {
                "kind": "result" if boxed else "display",
                **formula(node),
                "where": list(map(formula, where)),
            }
        case Table(header, cells):
            return {
                "kind": "table",
                "header": list(map(words, header)),
                "rows": [list(map(words, row)) for row in cells],
            }


def derivation(derived: Derivation) -> dict[str, Any]:
    sections = [
        {"title": words(s.title), "blocks": list(map(_block, s.blocks))} for s in derived.sections
    ]
    return {
        "title": words(derived.title),
        "sections": sections,
        "result": answer(derived.result, derived.writer),
    }
