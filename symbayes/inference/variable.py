"""A random variable of a model, with its law given its parents."""

from collections.abc import Callable
from functools import cached_property, partial

from sympy import Add, Eq, Expr, Or, S, Symbol

from symbayes.algebra.conditions import all_of
from symbayes.algebra.facts import Facts
from symbayes.algebra.product import Product, depends
from symbayes.algebra.samples import product_over
from symbayes.algebra.support import Support
from symbayes.algebra.tidy import simplified
from symbayes.errors import Span
from symbayes.families import Family
from symbayes.inference.declaring import Draft
from symbayes.inference.statistics import outside_statistics
from symbayes.laws.law import Law
from symbayes.special import Indicator


class Variable:
    """For a sample, `symbol` is an item such as `y[i]`, and `law` is the law of one item."""

    def __init__(
        self,
        name: str,
        law: Law,
        parents: tuple[str, ...],
        draft: Draft,
        index: Symbol | None = None,
        size: Expr | None = None,
    ) -> None:
        self.name, self.law, self.parents, self.draft = name, law, parents, draft
        self.symbol, self.index, self.size = law.variable, index, size
        self.whole = Symbol(name)
        self.renamed: dict[Expr, Expr] = {}
        """For a fresh draw, its symbols in the place of those of the variable that it is like."""
        self.part_of: Variable | None = None
        """The sample of which this is one item, or the sum."""

    def __repr__(self) -> str:
        return f"<variable {self.name}>"

    @property
    def is_sample(self) -> bool:
        return self.index is not None

    @property
    def place(self) -> Span | None:
        return self.draft.place

    @property
    def family(self) -> Family | None:
        match = self.law.only and self.law.only.match
        return match.family if match else None

    @property
    def is_location(self) -> bool:
        """Whether it ranges over the whole line."""
        return self.support == Support()

    @property
    def is_discrete(self) -> bool:
        return all(part.support.discrete for part in self.law.parts)

    @property
    def is_surely_proper(self) -> bool:
        return self.law.is_proper and not self.law.conditions

    @property
    def support(self) -> Support:
        return self.law.hull

    @cached_property
    def terms(self) -> list[Product]:
        """The components of the density, which add up to it. An improper one stays as typed."""
        products = [part.kernel.product() for part in self.law.parts]
        if not self.law.is_proper or self.law.is_normalised:
            return products
        return [product.over(self.law.mass) for product in products]

    @cached_property
    def density(self) -> Product:
        """The density of one observation, as one product."""
        if len(self.terms) == 1 and not self.law.parts[0].support.is_point:
            return self.terms[0]
        x, facts, parts = self.symbol, self.law.facts, self.law.parts
        points = [Eq(x, part.support.low) for part in parts if part.support.is_point]
        if len(points) == len(parts):
            powers = [
                (w, Indicator(point)) for w, point in zip(self.law.weights, points, strict=True)
            ]
            return Product.from_powers([*powers, (Indicator(Or(*points)), S.One)], facts)
        shared = [c for c in self.terms[0].conditions if all(c in p.conditions for p in self.terms)]
        summands = []
        for part, term in zip(parts, self.terms, strict=True):
            own = all_of(c for c in term.conditions if c not in shared)
            apart = Indicator(~Or(*points)) if not part.support.discrete else S.One
            summands.append(term.formula() * Indicator(own) * apart)
        return Product.of(Add(*summands), facts, shared)

    @cached_property
    def joint_density(self) -> Product:
        """The density of all that the variable stands for: one observation, or the sample."""
        if self.index is None:
            return self.density
        return product_over(self._as_trial() or self.density, self.index, self.size, self.law.facts)

    def _as_trial(self) -> Product | None:
        """Any law on 0 and 1 as `p^y q^(1 - y)`, in which a sample counts only by its sum."""
        x, facts = self.symbol, self.law.facts
        bases = [base for base in self.density.powers if depends(base, (x,))]
        is_opaque = len(self.terms) > 1 or any(base.is_Add for base in bases)
        if not is_opaque or self.support != Support(S.Zero, S.One, discrete=True):
            return None
        failure, success = (self.density.substitute({x: S(k)}, facts).formula() for k in (0, 1))
        powers = (simplified(failure, facts), 1 - x), (simplified(success, facts), x)
        return Product.from_powers(powers, facts, self.support.conditions(x))

    def draw(self, name: str, rename: Callable[[Symbol], Expr], facts: Facts) -> "Variable":
        """One more observation like this, with its covariates renamed."""
        symbols = set().union(*(term.free_symbols for term in self.terms))
        renamed = {s: rename(s) for s in symbols if rename(s) != s} | {self.symbol: Symbol(name)}
        change = partial(outside_statistics, changes=renamed)
        facts = facts.plus(c.map(change) for c in facts.known if c.free_symbols & renamed.keys())
        law = self.law.map(change, facts, Symbol(name))
        variable = Variable(name, law, self.parents, self.draft)
        variable.renamed = renamed
        return variable
