"""Says whether a checked document reaches the answers that it was meant to."""

from collections.abc import Iterator, Sequence

from symbayes.api.model import Model
from symbayes.checking import Report, Step
from symbayes.checking import formulas as f
from symbayes.checking.given_model import knowledge_of
from symbayes.checking.knowledge import Knowledge
from symbayes.checking.roles import is_unknown, names_of
from symbayes.checking.stating import law_in
from symbayes.checking.subjects import subject_of
from symbayes.checking.symbols import canonical
from symbayes.multivariate import has_vectors
from symbayes.notation import tree as t


def unreached(report: Report, model: Model, questions: Sequence[str]) -> tuple[str, ...]:
    """The questions that no chain of right steps takes to a worked-out answer."""
    if not questions:
        return ()
    knowledge = Knowledge() if has_vectors(model.statements) else knowledge_of(model)
    reached = set(_answered(report.steps, knowledge))
    return tuple(q for q in questions if _subject(model.read(q), knowledge, "~") not in reached)


def _subject(node: t.Node, knowledge: Knowledge, sign: str = "=") -> t.Node:
    """One spelling for a question, in which the law `θ | y` is its density."""
    node = canonical(node, knowledge)
    if sign == "~" and not f.asks(node):
        node = t.Call("p", t.clauses(node))

    def spelled(part: t.Node) -> t.Node:
        return subject_of(part.map(spelled), knowledge)

    return spelled(node)


def _answered(steps: Sequence[Step], knowledge: Knowledge) -> Iterator[t.Node]:
    """Follows each chain, with the sides that its last side is known to equal or to be ∝ to."""
    signs: dict[t.Node, str] = {}
    last: Step | None = None
    open_names: set[str] = set()  # such as the m of "let m = E(θ | y)"
    for step in steps:
        if last is None or step.head != last.head or step.left != last.right:
            signs = {}
        last = step
        if step.left is None or step.right is None or step.verdict == "undecided":
            signs = {}
            continue
        if step.verdict == "given":
            if f.asks(step.right) or t.names_in(step.right) & open_names:
                open_names |= t.names_in(step.left) - knowledge.variables.keys()
            signs = {}
            continue
        left, right = _subject(step.left, knowledge, step.sign), _subject(step.right, knowledge)
        signs.setdefault(left, "=")
        if step.sign == "approx" and f.free_names(right):
            signs = {}  # it holds only in a limit
        elif step.sign == "propto":
            signs = dict.fromkeys(signs, "propto")
        if step.verdict != "right":
            continue
        if _is_worked_out(right, open_names):
            yield from (
                q for q, sign in signs.items() if sign == "=" or _tells(right, q, knowledge)
            )
            open_names -= t.names_in(step.head) if step.head else set()
        if step.sign == "=" and _is_worked_out(left, open_names):
            yield right


def _is_worked_out(node: t.Node, open_names: set[str]) -> bool:
    has_integral = any(isinstance(x, t.Big) and x.operator == "int" for x in node.walk())
    return not (f.asks(node) or has_integral or t.names_in(node) & open_names)


def _tells(kernel: t.Node, question: t.Node, knowledge: Knowledge) -> bool:
    """Whether a density is ∝ to a law, or to a parameter's kernel with its powers collected."""
    if not (isinstance(question, t.Call) and question.name == "p"):
        return False
    targets = f.sides_of_bar(question)[0]
    if isinstance(kernel, t.Law) or law_in(kernel, targets[0]):
        return True
    names = {name for name in names_of(targets) if is_unknown(name, knowledge)}
    factors = [factor for factor, _ in f.factors_of(kernel) if f.free_names(factor) & names]
    bases = list(map(_base, factors))
    has_product = any(isinstance(x, t.Big) and x.operator == "prod" for x in factors)
    return bool(names) and not has_product and len(set(bases)) == len(bases)


def _base(factor: t.Node) -> t.Node:
    if isinstance(factor, t.Call) and factor.name == "exp":
        return t.Name("e")
    return factor.base if isinstance(factor, t.Power) else factor
