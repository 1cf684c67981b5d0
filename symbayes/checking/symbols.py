"""The symbols of one step: which are samples, how large these are, and where each symbol lies."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from symbayes.checking import formulas as f
from symbayes.checking.formulas import Domain, parts
from symbayes.checking.knowledge import Knowledge
from symbayes.checking.shorthand import spelt_out
from symbayes.notation import tree as t
from symbayes.notation.names import name_parts
from symbayes.notation.substitution import substituted

STATISTICS = ("sum", "mean", "var", "max", "min", "prod")
_FUTURE = ("_star", "_rep", "_pred", "_f", "'")
_N = t.Name("n")


def canonical(node: t.Node, knowledge: Knowledge) -> t.Node:
    """The tree without shorthand, and with `x` for a random variable `X`, whose value that is."""
    node = spelt_out(node, knowledge)
    capitals = {
        part.name: lower
        for part in parts(node)
        if isinstance(part, t.Name) and (lower := lowered(part.name)) != part.name
    }
    if not capitals:
        return node
    valued = {
        name
        for part in parts(node)
        if isinstance(part, t.Relation) and part.signs == ("=",)
        for name in t.names_in(part.operands[0])
        if capitals.get(name) in t.names_in(part.operands[1])
    }
    stems = {name_parts(name).stem for name in knowledge.variables}
    renamed = {
        name: t.Name(lower)
        for name, lower in capitals.items()
        if name not in knowledge.definitions and name not in knowledge.variables
        if name in valued or name_parts(lower).stem in stems
    }
    return substituted(node, renamed) if renamed else node


@lru_cache(maxsize=4096)
def lowered(name: str) -> str:
    stem = name_parts(name).stem if name[0].isupper() else ""
    is_random = stem in ("Theta", "Lambda") or (len(stem) == 1 and stem in "XYZWTKSPUR")
    return name[0].lower() + name[1:] if is_random else name


def as_in_latex(node: t.Node) -> t.Node:
    """The tree of model text, with `mu0` spelt `mu_0` as the reader of LaTeX spells it."""
    return t.Name(spelt_name(node.name)) if isinstance(node, t.Name) else node.map(as_in_latex)


def spelt_name(name: str) -> str:
    stem, accent, subscripts, primes = name_parts(name)
    return "_".join((stem, *subscripts)) + "'" * primes if subscripts and not accent else name


def item_of(name: str) -> tuple[str, t.Node] | None:
    """The sample and the index that a name such as `y_1` or `y_n` may stand for."""
    stem, _, last = name.rpartition("_")
    if not stem or not ((last.isdigit() and last != "0") or last in ("n", "N", "m")):
        return None
    return stem, t.Number(last) if last.isdigit() else t.Name(last)


def statistic_of(node: t.Node) -> tuple[str, str] | None:
    """The statistic and the sample of `ȳ`, `Σ y_i`, `n ȳ` or `max y_i`."""
    match node:
        case t.Call(word, (t.Name(name) | t.Index(t.Name(name), _),)) if word in STATISTICS:
            return word, name
        case t.Big(word, t.Name(name) | t.Index(t.Name(name), _), index) if word in STATISTICS:
            return None if index == t.Name(name) else (word, name)
        case t.Product((t.Name("n" | "N"), t.Call("mean", (t.Name(name),)))):
            return "sum", name
    return None


class Symbols:
    def __init__(self, knowledge: Knowledge, sides: Sequence[t.Node], is_generic: bool) -> None:
        self.knowledge, self.sides, self.is_generic = knowledge, sides, is_generic
        self.formulas = knowledge.unfolded(sides)
        self.nodes = [node for formula in self.formulas for node in parts(formula)]

    @cached_property
    def samples(self) -> set[str]:
        """Data are a sample if they are declared so; a parameter only if this step indexes it."""
        knowledge = self.knowledge
        if self.is_generic:
            return set()
        found = {name[:-2] for name in knowledge.definitions if name.endswith("[]")}
        nodes = list(self.nodes)
        for variable in knowledge.variables.values():
            if not f.looks_unknown(variable.name) and not variable.doubt:
                nodes += [variable.written, *parts(variable.statement)]
        for node in nodes:
            if isinstance(node, t.Index) and isinstance(node.base, t.Name):
                found.add(node.base.name)
            elif isinstance(node, t.Call | t.Big) and (statistic := statistic_of(node)):
                name = statistic[1]
                is_constant = isinstance(node, t.Big) and node.variable is not None
                if name in knowledge.variables or not (
                    is_constant or f"{name}_bar" in knowledge.variables
                ):
                    found.add(name)
        return found

    @cached_property
    def twofold(self) -> set[str]:
        """The parameters that stand in formulas both with an index and without one."""
        names = set(filter(f.looks_unknown, self.samples))

        def alone(node: t.Node) -> set[str]:
            if isinstance(node, t.Index) or f.is_question(node) or statistic_of(node):
                return set()
            return (
                {node.name}
                if isinstance(node, t.Name)
                else set().union(*map(alone, node.children()))
            )

        return names and names & set().union(*map(alone, self.formulas))

    @cached_property
    def asks(self) -> bool:
        """Does either side, and not only the head of their chain, ask the model?"""
        return any(map(f.asks, self.knowledge.unfolded(self.sides[-2:])))

    def is_given_whole(self, name: str) -> bool:
        """Does the step condition on data that were just declared to be a sample?"""
        variable = self.knowledge.variables.get(name)
        if not (variable and isinstance(variable.written, t.Index)):
            return False
        given = (x for node in self.nodes if isinstance(node, t.Given) for x in node.conditions)
        is_sure = variable.is_fixed or variable.is_recent
        return is_sure and t.Name(name) in given and "one observation" not in self.knowledge.heard

    @cached_property
    def indices(self) -> set[str]:
        items = (x for x in self.nodes if isinstance(x, t.Index))
        return {index.name for x in items for index in x.indices if isinstance(index, t.Name)}

    @cached_property
    def bare(self) -> set[str]:
        return f.bare_names(self.formulas)

    @cached_property
    def _limits(self) -> list[tuple[set[str], t.Node]]:
        """Each upper limit that the step writes, with the samples that it is written for."""
        found: list[tuple[set[str], t.Node]] = []
        for node in self.nodes:
            if isinstance(node, t.Index) and isinstance(last := node.indices[-1], t.Range):
                found.insert(0, (t.names_in(node.base), last.high))
            elif isinstance(node, t.Big) and node.operator != "int" and node.high is not None:
                indexed = (x.base for x in parts(node.body) if isinstance(x, t.Index))
                found.append((set().union(*map(t.names_in, indexed)), node.high))
        return [x for x in found if isinstance(x[1], t.Name | t.Number) and x[1] != f.INFINITY]

    def size(self, name: str | None) -> t.Node:
        """The size of a sample; with no name, of the only one about."""
        knowledge = self.knowledge
        if name is None:
            name = next((x for x in reversed([*knowledge.variables]) if x in self.samples), "")
        if values := knowledge.definitions.get(f"{name}[]"):
            return t.Number(str(len(values.arguments)))
        written = next((high for names, high in self._limits if name in names), None)
        variable = knowledge.variables.get(name)
        if variable and variable.size:
            is_in_force = variable.is_fixed or variable.size in self.nodes
            is_own = isinstance(variable.size, t.Number) and _N in self.nodes
            return variable.size if is_in_force or not (written or is_own) else written or _N
        if not written and (own := self._own_sizes.get(name)):
            return t.Name(own)
        stated = knowledge.definitions.get(f"size({name})")
        return written or next((high for _, high in self._limits), stated.formula if stated else _N)

    @cached_property
    def _own_sizes(self) -> dict[str, str]:
        """The n_A of a sample y_A, and the n_x of x, where the step has it."""
        sizes = {name: f"n_{name.rpartition('_')[2]}" for name in self.samples}
        return {name: size for name, size in sizes.items() if t.Name(size) in self.nodes}

    def counted(self, name: str) -> t.Node | None:
        """The number that stands for this name as the size of some sample."""
        samples = {x for names, high in self._limits if high == t.Name(name) for x in names}
        declared = (x.size for x in self.knowledge.variables.values() if x.name in samples)
        sizes = (*(high for names, high in self._limits if names & samples), *declared)
        return next((size for size in sizes if isinstance(size, t.Number)), None)

    def future(self, name: str) -> str | None:
        """The variable of which this name is a fresh draw."""
        known = self.knowledge.variables
        if name in known or (name in self.knowledge.definitions and not name.endswith("_new")):
            return None
        if name.endswith("_new"):
            return name.removesuffix("_new")
        stems = (name.removesuffix(ending) for ending in _FUTURE if name.endswith(ending))
        return next((stem for stem in stems if stem in known and not f.looks_unknown(stem)), None)

    def is_next(self, node: t.Index) -> bool:
        """Is this y[n + 1]?"""
        match node.indices:
            case (t.Sum((t.Name() as size, t.Number("1"))),) if isinstance(node.base, t.Name):
                return size in (self.size(node.base.name), _N)
        return False

    def is_constant(self, name: str) -> bool:
        """π and e are the constants, unless the document uses them as symbols."""
        if name not in ("pi", "e") or name in self.knowledge.variables:
            return False
        if name in self.knowledge.definitions or self._hints.get(name) == f.UNIT:
            return False
        laws = (x.law for x in self.knowledge.variables.values() if isinstance(x.law, t.Law))
        asked = (x for node in self.nodes if f.is_question(node) for x in f.sides_of_bar(node))
        return not any(
            t.Name(name) in items for items in (*asked, *(law.arguments for law in laws))
        )

    @cached_property
    def _hints(self) -> dict[str, Domain]:
        stated = [x.formula for x in self.knowledge.variables.values() if x.formula is not None]
        stated += [result.formula for result in self.knowledge.results]
        nodes = (*(part for formula in stated for part in parts(formula)), *self.nodes)
        return {name: domain for node in nodes for name, domain in _hints(node)}

    def likely_domain(self, name: str) -> Domain:
        """Where a symbol lies, to go by the document's bounds on it and the way it is used."""
        if name in self.knowledge.domains:
            return self.knowledge.domains[name]
        is_location = name == "mu" and self.asks
        return self._hints.get(name, f.REAL if is_location else f.POSITIVE)

    @cached_property
    def counts(self) -> set[str]:
        """Names that count items or trials."""
        tops = (
            x.arguments[0] for x in self.nodes if isinstance(x, t.Call) and x.name == "binomial"
        )
        highs = (x.high for x in self.nodes if isinstance(x, t.Big) and x.operator != "int")
        sizes = (*tops, *highs, *(x.size for x in self.knowledge.variables.values()))
        names = {size.name for size in sizes if isinstance(size, t.Name)}
        names |= {"n", *self._own_sizes.values()}
        return names - self.knowledge.variables.keys() - {"oo"}


def _name(node: t.Node) -> str:
    node = node.base if isinstance(node, t.Index) else node
    return node.name if isinstance(node, t.Name) else ""


def _hints(node: t.Node) -> Iterator[tuple[str, Domain]]:
    match node:
        case t.Power(t.Sum((t.Number("1"), t.Neg(x))), _) | t.Call("logit", (x,)):
            yield _name(x), f.UNIT
        case t.Call("log" | "sqrt", (x,)) | t.Fraction(_, x):
            for factor, _ in f.factors_of(x):
                match factor:
                    case t.Sum((t.Number("1"), t.Neg(chance))):
                        yield _name(chance), f.UNIT
        case t.Call("factorial", (x,)) | t.Call("binomial", (_, x)):
            yield _name(x), f.COUNT
        case t.Index(_, indices):
            yield from ((_name(x), Domain(t.ONE, t.TWO, True)) for x in indices if _name(x) != "n")
