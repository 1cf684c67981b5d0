"""Turns a written formula into plain algebra, under one reading of everything ambiguous in it.

Definitions and values are put in, sums get their limits, and p(..), E(..) and the like become the
sums and integrals that the model gives them.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from symbayes.checking import formulas as f
from symbayes.checking import laws
from symbayes.checking.formulas import INDEX, At, Domain, parts
from symbayes.checking.knowledge import Definition, Knowledge, Result, Variable
from symbayes.checking.meaning import calculus
from symbayes.checking.meaning.choices import Choices
from symbayes.checking.meaning.probability import Probability
from symbayes.checking.meaning.stand_ins import some_entry, some_function
from symbayes.checking.symbols import STATISTICS, Symbols, item_of
from symbayes.checking.values.evaluation import Budget
from symbayes.checking.values.functions import FUNCTIONS
from symbayes.checking.values.points import ROWS, Data
from symbayes.errors import UndecidedError
from symbayes.notation import tree as t
from symbayes.notation.substitution import replaced
from symbayes.notation.unicode import unicode

LARGEST_FORMULA = 10_000
"""Nodes in a step, once all its definitions are put in."""
DEEPEST_DEFINITION = 12
LONGEST_SAMPLE = 5_000

Bound = frozenset[str]
_TOO_LONG = "With its definitions put in, it is too long to work out."
_CONSTANTS = {"pi": f.number(math.pi), "e": f.number(math.e)}


@dataclass(frozen=True)
class Setting:
    """What a step is read against.

    `kept` names stay symbols even if they have a value. `later` holds definitions that come after
    the step. With `believes`, the document's own results count in the place of the model's.
    A setting that `is_generic` has no model: each variable takes two values, with any chances.
    """

    knowledge: Knowledge
    kept: frozenset[str] = frozenset()
    rounded: Mapping[str, str] = field(default_factory=dict)
    later: Mapping[str, Definition] = field(default_factory=dict)
    believes: bool = False
    is_generic: bool = False
    omits_jacobian: bool = False
    budget: Budget = field(default_factory=Budget)


class Resolver:
    """`doubts` say why a failure under this reading would not show that the step is wrong."""

    def __init__(self, setting: Setting, sides: Sequence[t.Node], choices: Choices) -> None:
        self.setting, self.knowledge, self.choices = setting, setting.knowledge, choices
        for name, definition in setting.later.items():
            self.knowledge = self.knowledge.defining(name, definition)
        self.symbols = Symbols(self.knowledge, sides, setting.is_generic)
        self.probability = Probability(self)
        self.budget = setting.budget
        self.doubts: list[str] = []
        self.believed: list[Result] = []
        self.used: dict[str, Definition] = {}
        self.asked: set[str] = set()
        self.single: set[str] = set()
        self.has_jacobian = False
        self.rows, self.is_smooth = ROWS, bool(self.knowledge.variables)
        self._defining: list[str] = []
        self._done: dict[object, tuple[t.Node, t.Node]] = {}
        self._visits = 0

    def __call__(self, node: t.Node, bound: Bound = frozenset()) -> t.Node:
        key = (id(node), bound, len(self._defining))
        if key not in self._done:
            plain = self._resolved(node, bound)
            if f.size(plain) > LARGEST_FORMULA:
                raise UndecidedError(_TOO_LONG)
            self._done[key] = node, plain
        return self._done[key][1]

    def _resolved(self, node: t.Node, bound: Bound) -> t.Node:
        self._visits += 1
        if self._visits > LARGEST_FORMULA:
            raise UndecidedError(_TOO_LONG)
        match node:
            case t.Number(text):
                return (
                    t.Number(digits, True) if (digits := self.setting.rounded.get(text)) else node
                )
            case t.Name(name):
                return node if name in bound or name == "oo" else self._name(node, bound)
            case t.Power(t.Name("e"), exponent) if "e" not in self.knowledge.variables:
                return t.Call("exp", (self(exponent, bound),))
            case t.Index():
                return self._item(node, bound)
            case t.Call():
                return self._call(node, bound)
            case t.Big("int"):
                return calculus.integral(self, node, bound)
            case t.Big():
                return calculus.sum_over(self, node, bound)
            case t.Derivative():
                return calculus.derivative(self, node, bound)
            case t.Relation() | t.Logic():
                return f.plain_condition(node).map(lambda child: self(child, bound))
            case t.Words(text):
                return self._name(t.Name("".join(filter(str.isalnum, text)) or "text"), bound)
            case f.Plain(body):
                return body
            case t.Dots():
                raise UndecidedError("I cannot tell what the dots stand for.")
            case t.Given() | t.Group() | t.Clauses() | t.Law() | t.Pair() | t.Numbers():
                raise UndecidedError(f"{unicode(node)} is not a formula that has a value.")
        return node.map(lambda child: self(child, bound))

    def restart(self) -> None:
        """Allow a further formula of full size."""
        self._visits = 0

    def definition(self, key: str) -> Definition | None:
        """The definition in force. Another reading does without, as a general identity can."""
        found = self.knowledge.definitions.get(key)
        if found is None or key in self._defining or (found.is_value and key in self.setting.kept):
            return None
        if not self.choices.agrees("values" if found.is_value else "definitions"):
            self.doubts.append("")
            return None
        self.doubts += [found.doubt] if found.doubt else []
        self.used[key] = found
        return found

    def defined(self, key: str, formula: t.Node, bound: Bound) -> t.Node:
        if len(self._defining) > DEEPEST_DEFINITION:
            raise UndecidedError("Its definitions rest on too many others.")
        self._defining.append(key)
        try:
            return self(formula, bound)
        finally:
            self._defining.pop()

    def sources(self) -> dict[str, Definition | Variable]:
        """The definitions and the declarations that the step rests on."""
        declared = self.knowledge.variables
        return {**self.used, **{x: declared[x] for x in self.asked if x in declared}}

    def is_defining(self, key: str) -> bool:
        return key in self._defining

    def _name(self, node: t.Name, bound: Bound) -> t.Node:
        name, symbols = node.name, self.symbols
        if name in _CONSTANTS and symbols.is_constant(name):
            return _CONSTANTS[name]
        if found := self.definition(name):
            is_exact = found.rounded is None or self.choices.agrees("exact inputs")
            return self.defined(name, found.formula if is_exact else found.rounded or node, bound)
        if name in symbols.counts and (count := symbols.counted(name)):
            return count if self.choices.agrees(("count", name)) else node
        item = item_of(name)
        if item and item[0] in symbols.samples and name not in self.knowledge.variables:
            return self._item(t.Index(t.Name(item[0]), (item[1],)), bound)
        if name in symbols.samples and not f.looks_unknown(name):
            return self._bare_sample(node, bound)
        return node

    def _bare_sample(self, node: t.Name, bound: Bound) -> t.Node:
        """A sample's name with no index may stand for its one item, its sum, or any item."""
        mentions_size = self.symbols.size(node.name) in self.symbols.nodes
        options: tuple[str, ...] = ("sum", "any") if mentions_size else ("only", "sum", "any")
        if self.symbols.is_given_whole(node.name):
            options = ("sum",)
        if INDEX.name in bound:
            options = ("current", *options)
        match self.choices.pick(("bare", node.name), options):
            case "sum":
                return self(t.Call("sum", (node,)), bound)
            case "current":
                return self._item(t.Index(node, (INDEX,)), bound)
            case "only":
                self.single.add(node.name)
        return self._item(t.Index(node, (t.ONE,)), bound)

    def _item(self, node: t.Index, bound: Bound) -> t.Node:
        if not isinstance(node.base, t.Name) or len(node.indices) > 2:
            raise UndecidedError("I do not follow symbols with three indices.")
        if len(node.indices) == 2:
            self.doubts.append("With two indices, I can tell only that a step holds.")
            return some_entry(node.base.name, *(self(x, bound) for x in node.indices))
        name, (index,) = node.base.name, node.indices
        if self.symbols.is_next(node):
            return self(t.Name(f"{name}_new"), bound)
        if isinstance(index, t.Range):
            raise UndecidedError(f"{unicode(node)} is a list, not a formula.")
        if found := self.definition(f"{name}[i]"):
            formula = replaced(found.formula, found.arguments[0], index)
            return self.defined(f"{name}[i]", formula, bound)
        if values := self.knowledge.definitions.get(f"{name}[]"):
            if len(values.arguments) > LONGEST_SAMPLE:
                raise UndecidedError(f"I check samples of {LONGEST_SAMPLE:,} values at most.")
            self.rows = max(self.rows, len(values.arguments))
        for key in ("[]", *STATISTICS):
            self.definition(f"{name}[]" if key == "[]" else f"{key}({name})")
        return t.Index(node.base, (self(index, bound),))

    def _call(self, node: t.Call, bound: Bound) -> t.Node:
        name, arguments = node.name, node.arguments
        if (found := self.definition(f"{name}()")) and len(found.arguments) <= len(f.flat(node)):
            return self._applied(node, found, bound)
        if name == "Var" and f"var({unicode(arguments[0])})" in self.knowledge.definitions:
            name = self.choices.pick("variance of", ("var", "Var"))  # the sample's, or an item's
        if name in f.QUESTIONS:
            return self.probability.answer(node, bound)
        if name in ("at", "between") and len(arguments) > 1:
            return calculus.at_limits(self, node, bound)
        if name == "lim":
            return calculus.limit(self, node, bound)
        if name in STATISTICS and len(arguments) == 1:
            return calculus.statistic(self, name, arguments[0], bound)
        is_plain = not isinstance(arguments[0], t.Given)
        if is_plain and ((name, len(arguments)) in FUNCTIONS or name in ("max", "min")):
            if name in ("max", "min"):
                arguments = tuple(self._extreme(name, x) for x in arguments)
            return t.Call(name, tuple(self(x, bound) for x in arguments))
        if name == "I" and isinstance(arguments[0], t.Relation | t.Logic):
            return t.Call("I", (self(self._for_all(arguments[0], bound), bound),))
        if (family := laws.find_family(name)) and (name, len(f.flat(node))) != ("t", 1):
            return self(self._density(node, len(family.parameters)), bound)
        if name[0] in "pq" and is_plain and laws.find_family(name[1:]):
            return calculus.distribution_function(self, node, bound)
        if name.endswith("'") and len(arguments) == 1 and f.as_power(arguments[0]):
            base = t.Call(name.rstrip("'"), arguments)
            return self(t.Derivative(base, arguments[0], min(name.count("'"), 2)), bound)
        if likelihood := self.probability.likelihood(node):
            return self(likelihood, bound)
        self.doubts.append(f"The function {unicode(t.Name(name))} is not defined.")
        inside = (t.Call("mean", (x,)) if self._is_whole(x) else x for x in f.flat(node))
        return some_function(name, [self(x, bound) for x in inside])

    def _is_whole(self, node: t.Node) -> bool:
        if isinstance(node, t.Index):
            return isinstance(node.indices[-1], t.Range)
        return isinstance(node, t.Name) and node.name in self.symbols.samples

    def _extreme(self, word: str, argument: t.Node) -> t.Node:
        return t.Call(word, (argument,)) if self._is_whole(argument) else argument

    def _for_all(self, condition: t.Node, bound: Bound) -> t.Node:
        """A condition on y_i outside any product is one on every item."""
        is_loose = INDEX in parts(condition) and t.Big not in map(type, parts(condition))
        if not is_loose or INDEX.name in bound or not self.choices.agrees("every item"):
            return condition
        if self.symbols.asks:
            self.doubts.append("It leaves the index i open.")
        return t.relate(t.Big("prod", t.Call("I", (condition,)), INDEX), ">", t.ZERO)

    def _applied(self, call: t.Call, function: Definition, bound: Bound) -> t.Node:
        """All arguments are worked out before any is put in."""
        pairs = zip(function.arguments, f.flat(call), strict=False)
        moved = [(x, y) for x, y in pairs if x != y and f.as_power(x) and not self._is_whole(y)]
        inner = bound.union(*(f.free_names(x) for x, _ in moved))
        body = self.defined(f"{call.name}()", function.formula, inner)
        for at, (x, _) in enumerate(moved):
            body = At(body, x, t.Name(f"argument_{at}"))
        for at, (_, value) in enumerate(moved):
            body = At(body, t.Name(f"argument_{at}"), self(value, bound))
        return body

    def _density(self, node: t.Call, arity: int) -> t.Node:
        """`Gamma(θ | a, b)` or `dgamma(θ, a, b)`."""
        match node.arguments:
            case (t.Given((x,), parameters),):
                pass
            case (x, *rest) if len(rest) == arity:
                parameters = tuple(rest)
            case (_, _) if node.name in ("Beta", "beta", "Be") and self._is_beta_function(node):
                return t.Call("B", node.arguments)
            case _:
                x, parameters = self.probability.subject(), node.arguments
        law = laws.law_called(node.name, parameters)
        if not self._is_whole(x):
            return self.density(law, x).guarded
        name = x.base if isinstance(x, t.Index) else x
        return t.Big("prod", self.density(law, t.Index(name, (INDEX,))).guarded)

    def _is_beta_function(self, node: t.Call) -> bool:
        """Beta(a, b) is first of all the law where it is set against a law or a density."""
        sides = self.symbols.sides[-2:]
        is_law = node in sides and all(laws.is_law(x) or f.is_question(x) for x in sides)
        return self.choices.agrees("beta function") != is_law

    def density(self, law: t.Node, x: t.Node, is_quiet: bool = False) -> laws.Density:
        """`is_quiet` is for the support alone, where the other conventions need not be tried."""
        choices = Choices(self.choices.taken) if is_quiet else self.choices
        return laws.density(law, x, partial(self._convention, choices))

    def _convention(self, choices: Choices, family: str, options: tuple[str, ...]) -> str:
        usual = self.knowledge.conventions.get(family)
        if family in self.knowledge.families and "N takes a precision" not in self.knowledge.heard:
            options = tuple(x for x in options if x != "precision" or x == usual)
        if usual in options:
            others = () if family in self.knowledge.settled else options
            options = tuple(dict.fromkeys((usual, *others)))
        return choices.pick(("convention", family), options)

    def domain(self, name: str) -> Domain:
        """Where a symbol is drawn, with its bounds as plain algebra."""
        return self.plain_domain(self.probability.domain(name), frozenset({INDEX.name}))

    def plain_domain(self, domain: Domain, bound: Bound) -> Domain:
        low, high = (None if end is None else self(end, bound) for end in domain[:2])
        return domain._replace(
            low=low, high=high, points=tuple(self(x, bound) for x in domain.points)
        )

    def is_size(self, name: str) -> bool:
        return name in self.symbols.counts or self.probability.counts_trials(name)

    def subject(self, name: str) -> t.Node | None:
        """What ∝ is about, if it is only a part of what has this name: θ_j, or a μ beside μ_j."""
        head = self.symbols.sides[0]
        for target in f.sides_of_bar(head)[0] if f.is_question(head) else ():
            match target:
                case t.Index(t.Name(own), (t.Name(),)) if own == name and f.looks_unknown(name):
                    return target
        return t.Name(name) if name in self.symbols.twofold else None

    def fixed_symbols(self) -> dict[str, float]:
        """A sample that is read as its one item has size 1."""
        sizes = (self.symbols.size(name) for name in self.single)
        return {size.name: 1.0 for size in sizes if isinstance(size, t.Name)}

    def data(self, name: str) -> Data:
        values = self.definition(f"{name}[]")
        found = {word: self.definition(f"{word}({name})") for word in STATISTICS}
        statistics = {word: self(x.formula) for word, x in found.items() if x is not None}
        listed = tuple(map(self, values.arguments)) if values else ()
        return Data(self(self.symbols.size(name)), listed, statistics)
