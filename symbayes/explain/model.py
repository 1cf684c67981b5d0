"""States a model, with the density that each family stands for."""

from symbayes.explain.densities import kernel_of
from symbayes.explain.laws import as_typed, with_support
from symbayes.explain.setting import Setting
from symbayes.inference.arguments import Member
from symbayes.inference.variable import Variable
from symbayes.notation import tree as t
from symbayes.notation.composing import given, holds, tinted, written_name
from symbayes.notation.derivation import (
    STANDARD,
    Block,
    Display,
    Prose,
    Section,
    Text,
    listed,
    text,
)
from symbayes.notation.printer import LONGEST_LIST
from symbayes.special import split_item

_DERIVED = {"jeffreys": "Jeffreys'", "conjugate": "natural conjugate"}


def model_name(setting: Setting) -> str:
    """`Binomial data, Beta prior`, as far as those have names."""
    data, unknowns = setting.network.data, setting.network.unknowns
    likelihoods = {_family_name(variable) for variable in data}
    names = {
        "data": likelihoods.pop() if len(likelihoods) == 1 else "",
        "prior": _family_name(unknowns[0]) if len(unknowns) == 1 else "",
    }
    if len(unknowns) > 1 and not any(variable.is_sample for variable in unknowns):
        priors = dict.fromkeys(map(_family_name, unknowns))
        is_shared = any(variable.draft.declaration.partners for variable in unknowns)
        if all(priors) and len(priors) <= 2:
            names["prior" if is_shared else "priors"] = " and ".join(priors)
    parts = [f"{name} {noun}" for noun, name in names.items() if name]
    if names["data"] == "Normal" and len(data) == 1 and _is_regression(setting, data[0]):
        parts[0] = "Linear regression"
    title = ", ".join(parts)
    return title[:1].upper() + title[1:]


def _is_regression(setting: Setting, variable: Variable) -> bool:
    """Whether the mean is linear in the unknowns, with a covariate beside one of them."""
    if not (member := variable.law.only and variable.law.only.member):
        return False
    unknowns = {unknown.symbol for unknown in setting.network.unknowns}
    held = set().union(*(member.parameters[0].diff(x).free_symbols for x in unknowns))
    return held.isdisjoint(unknowns) and any(split_item(x)[1] for x in held)


def _family_name(variable: Variable) -> str:
    if variable.draft.derived:
        return _DERIVED[variable.draft.derived]
    if not variable.law.is_proper:
        return "improper"
    name = variable.law.name
    if name in ("Unnamed", "Transformed"):
        return ""
    members = [component.member for component in variable.draft.components]
    stated = members[0].family.name if len(members) == 1 and members[0] else name
    if name == "Truncated" and stated != name:
        return f"truncated {stated}"
    return stated.lower() if stated in ("Discrete", "Mixture", "Truncated") else stated


def model_section(setting: Setting, with_densities: bool = True) -> Section:
    variables = list(setting.network.variables.values())
    opening = _opening(setting, variables) + _conventions(variables)
    blocks: list[Block] = [Prose(opening)] if opening else []
    shown = [v for v in variables if with_densities or v.draft.is_typed]
    lines = dict.fromkeys(line for v in shown if (line := _density_line(setting, v)))
    if lines:
        detail = min(1 if variable.draft.is_typed else STANDARD for variable in shown)
        blocks.append(Prose(("The densities are" if len(lines) > 1 else "The density is",), detail))
        blocks += [Display(line, detail=detail) for line in lines]
    if words := _independence(setting) + _definitions(setting) + _given_values(setting):
        blocks.append(Prose(words[:-1]))
    return Section(("The model",), tuple(blocks))


def _opening(setting: Setting, variables: list[Variable]) -> Text:
    """`Let theta ~ Beta(a, b) and y | theta ~ Binomial(n, theta).`"""
    stated = [_declaration(setting, v) for v in variables if not v.draft.is_typed]
    words: Text = ()
    for at, part in enumerate(stated):
        last = " and " if len(stated[at - 1]) == 1 else ", and "
        words += ("Let " if at == 0 else last if at == len(stated) - 1 else ", ", *part)
    return (*words, ".") if words else ()


def _conventions(variables: list[Variable]) -> Text:
    families = (c.member.family for v in variables for c in v.draft.components if c.member)
    return tuple(f" Here {f.written_as} {f.note}." for f in dict.fromkeys(families) if f.note)


def _declaration(setting: Setting, variable: Variable) -> Text:
    draft, write = variable.draft, setting.write
    subject = _subject(setting, variable)
    if draft.derived:
        article = "" if draft.derived == "jeffreys" else "the "
        return text("{} have {} prior", subject, article + _DERIVED[draft.derived])
    is_alike = holds(subject, t.Range)
    words: Text = (t.relate(subject, "iid" if is_alike else "~", _stated_law(setting, variable)),)
    if clauses := draft.declaration.clauses:
        words += text(", truncated to {}", listed(clause.unplaced() for clause in clauses))
    if variable.is_sample and not is_alike:
        items = t.relate(write(variable.index), "=", t.Range(t.ONE, write(variable.size)))
        words += text(", independently for {}", items)
    return words


def _subject(setting: Setting, variable: Variable) -> t.Node:
    """`y_1, ..., y_n | theta`, or `y_i | theta` where the items differ in their law."""
    target = written_name(variable.symbol.name)
    if not isinstance(typed := variable.draft.declaration.target, t.Name | t.Index):
        return given(typed.unplaced(), setting.parents_of(variable))
    varying = (*setting.network.scope.items, str(variable.index))
    if variable.is_sample and t.names_in(variable.draft.declaration.right).isdisjoint(varying):
        target = t.Index(t.Name(variable.name), (t.Range(t.ONE, setting.write(variable.size)),))
    return given(target, setting.parents_of(variable))


def _stated_law(setting: Setting, variable: Variable) -> t.Node:
    """What stands to the right of `~`, with each family in its written name and parameters."""
    members = [component.member for component in variable.draft.components if component.member]
    role = None if variable.parents else "prior"

    def respelled(node: t.Node) -> t.Node:
        if isinstance(node, t.Law) and members and _is_typed_as(members[0], node):
            return _member_law(setting, members.pop(0), role)
        return node.map(respelled)

    return _elided(respelled(variable.draft.declaration.right.unplaced()))


def _elided(node: t.Node) -> t.Node:
    """With dots for the middle of a long list, table or mixture."""
    parts = tuple(node.children())
    if not isinstance(node, t.Group | t.Sum) or len(parts) <= LONGEST_LIST:
        return node.map(_elided)
    kept = (*parts[: 5 if isinstance(node, t.Group) else 2], t.Dots(), parts[-1])
    return t.Group(node.brackets, kept) if isinstance(node, t.Group) else t.Sum(kept)


def _is_typed_as(member: Member, law: t.Law) -> bool:
    names = (member.family.name, member.family.written_as, *member.family.aliases)
    return law.name.lower().replace("_", "") in map(str.lower, names)


def _member_law(setting: Setting, member: Member, role: str | None) -> t.Node:
    pairs = zip(member.written, member.parameters, strict=True)
    typed = (as_typed(node, value, setting.write) for node, value in pairs)
    arguments = [tinted(role, argument) if role else argument for argument in typed]
    return t.Law(member.family.written_as, (*arguments, *member.family.written_variant))


def _density_line(setting: Setting, variable: Variable) -> t.Node | None:
    """`p(y | theta) = ..., y in {0, ..., n}`; none for a table or a derived prior."""
    law, draft, x = variable.law, variable.draft, variable.symbol
    declaration, label = draft.declaration, setting.label(variable, whole=False)
    if draft.is_typed:
        line = t.relate(label, declaration.sign, declaration.right.unplaced())
        ranges = [clause.unplaced() for clause in declaration.clauses]
        return t.Clauses((line, *ranges)) if ranges else line
    if draft.derived or any(part.support.is_point for part in law.parts):
        return None
    if draft.ranges != [()] and law.only and not variable.parents:
        line = t.relate(label, "propto", kernel_of(law.only.kernel.formula, x, setting.write))
    else:
        line = t.relate(label, "=", _elided(setting.density(variable)))
    return with_support(line, x, law.hull, setting.write)


def _independence(setting: Setting) -> Text:
    """A sample that is given by its density has no `iid` to say so."""
    words: Text = ()
    for v in setting.network.variables.values():
        if v.is_sample and v.draft.is_typed and v.parents:
            items = t.Index(t.Name(v.name), (t.Range(t.ONE, setting.write(v.size)),))
            words += text("Given {}, the {} are independent.", listed(setting.parents_of(v)), items)
            words += (" ",)
    return words


def _definitions(setting: Setting) -> Text:
    assignments = setting.network.statements.assignments
    derived = [assignments[name] for name in setting.network.scope.definitions]
    equations = [t.relate(a.left.unplaced(), "=", a.right.unplaced()) for a in derived]
    return (*text("Define {}.", listed(equations)), " ") if equations else ()


def _given_values(setting: Setting) -> Text:
    statements, derived = setting.network.statements, setting.network.scope.definitions
    stated = [a for name, a in statements.assignments.items() if name not in derived]
    facts: list[t.Node] = [
        t.relate(_statistic(setting, a.left), "=", _as_vector(a.right))
        for a in (*stated, *statements.statistics)
    ]
    facts += [bound.unplaced() for bound in statements.bounds]
    return (*text("We are given {}.", listed(facts)), " ") if facts else ()


def _as_vector(node: t.Node) -> t.Node:
    """A list in round brackets, with dots for the middle of a long one."""
    if not isinstance(node, t.Group) or len(node.items) == 1:
        return node.unplaced()
    return _elided(t.Group("()", node.items)).unplaced()


def _statistic(setting: Setting, node: t.Node) -> t.Node:
    if isinstance(node, t.Call) and node.name in ("sum", "prod", "max", "min"):
        return setting.write.but(means=frozenset())(setting.network.scope(node))
    return node.unplaced()
