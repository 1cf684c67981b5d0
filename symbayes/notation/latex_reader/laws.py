"""Reads a formula as a law, where one is expected."""

from symbayes.notation import tree as t
from symbayes.notation.unicode import unicode


def as_law(node: t.Node) -> t.Node:
    """What stands to the right of `~`: a family, perhaps times an indicator, or a weighted sum."""
    match node:
        case t.Call(name, (t.Given((_,), arguments),)) | t.Call(name, arguments):
            return t.Law(name, tuple(map(_keyword, arguments))).at(node.span)
        case t.Product((t.Name(name), argument)) if name[0].isupper():
            return t.Law(name, (argument,)).at(node.span)
        case t.Power(base, t.Number("2")) if df := _subscript(base, "chi"):
            return t.Law("Chi2", (df,)).at(node.span)
        case t.Name() | t.Index() if df := _subscript(node, "t"):
            return t.Law("t", (df,)).at(node.span)
        case t.Sum(terms):
            return t.Sum(tuple(map(as_law, terms))).at(node.span)
        case t.Product((t.Call() as law, t.Call("I") as bound)):
            return t.Product((as_law(law), bound)).at(node.span)
        case t.Product((*weights, t.Call() as last)):
            return t.Product((*weights, as_law(last))).at(node.span)
    return node


def _subscript(node: t.Node, letter: str) -> t.Node | None:
    """The degrees of freedom under a χ or a t."""
    match node:
        case t.Index(t.Name(name), (df,)) if name == letter:
            return df
        case t.Name(name) if name.startswith(f"{letter}_"):
            df_text = name.removeprefix(f"{letter}_")
            return (t.Number if df_text.replace(".", "", 1).isdecimal() else t.Name)(df_text)
    return None


def _keyword(argument: t.Node) -> t.Node:
    match argument:
        case t.Relation((t.Name(name), value), ("=",)):
            return t.Keyword(name, value).at(argument.span)
        case t.Relation((t.Product(letters), value), ("=",)) if argument.span:
            if all(isinstance(letter, t.Name) for letter in letters):
                return t.Keyword("".join(map(unicode, letters)), value).at(argument.span)
    return argument
