"""Shows the exponential-family form, its natural conjugate prior, and the verdict on the prior."""

from collections.abc import Iterable

from sympy import Expr, S

from symbayes.algebra.kernel import Kernel
from symbayes.algebra.product import depends
from symbayes.algebra.separation import sum_over
from symbayes.explain.chains import Steps
from symbayes.explain.densities import formula_of, kernel_of
from symbayes.explain.laws import kind_of
from symbayes.explain.setting import Setting
from symbayes.inference import priors
from symbayes.inference.conjugacy import conjugacy
from symbayes.inference.exponential import Form, joined_logarithms, likelihood_form
from symbayes.inference.variable import Variable
from symbayes.laws.recognition import recognise
from symbayes.notation import tree as t
from symbayes.notation.composing import call, positive_first, product, scaled, summed, tinted
from symbayes.notation.derivation import STANDARD, Block, Display, Prose, Section, listed, text

_TITLES = {"conjugate": "Why the prior is conjugate", "improper": "Why there is no posterior"}


def _exp(terms: Iterable[t.Node]) -> t.Node:
    return call("exp", summed(terms))


class FormOf:
    """A likelihood as `f(y) g(theta) exp(phi(theta) u(y))`."""

    def __init__(self, setting: Setting, data: Variable, theta: Variable, form: Form) -> None:
        self.setting, self.data, self.theta, self.form = setting, data, theta, form
        self.write, self.facts = setting.write, data.law.facts
        y, self.name = self.write(data.symbol), self.write(theta.symbol)
        count = len(form.natural)
        marks = [""] if count == 1 else [f"_{at + 1}" for at in range(count)]
        self.f, self.g = self._applied("f", y), self._applied("g", self.name)
        self.phi = [self._applied("phi", self.name, mark) for mark in marks]
        self.u = [self._applied("u", y, mark) for mark in marks]
        self.statistics = [
            self.write.but(means=frozenset())(self._total(u)) for u in form.statistics
        ]

    @staticmethod
    def find(setting: Setting, data: Variable, theta: Variable) -> "FormOf | None":
        form = likelihood_form(data, setting.in_symbols(setting.evaluator.knowledge(())))
        return None if form is None else FormOf(setting, data, theta, form)

    def _applied(self, letter: str, argument: t.Node, mark: str = "") -> t.Node:
        """A letter that the model uses gives way to another."""
        taken = {*self.setting.network.scope.places, *self.setting.network.variables}
        spare = {"f": "h", "g": "c", "phi": "psi", "u": "t"}[letter]
        return t.Applied(t.Name((spare if letter in taken else letter) + mark), (argument,))

    def _total(self, u: Expr) -> Expr:
        data = self.data
        return u if data.index is None else sum_over(u, data.index, data.size, self.facts)

    def blocks(self) -> list[Block]:
        form, write = self.form, self.write
        pattern = _exp(product(pair) for pair in zip(self.phi, self.u, strict=True))
        words = text(
            "The likelihood is an exponential family, of the form {}:",
            product([self.f, self.g, pattern]),
        )
        f, g = (formula_of(part, self.facts, write) for part in (form.f, form.g))
        naturals = (write(joined_logarithms(phi)) for phi in form.natural)
        terms = zip(
            map(t.Labelled, naturals, self.phi),
            map(t.Labelled, map(write, form.statistics), self.u),
            strict=True,
        )
        exponential = _exp(t.Product(pair, dotted=True) for pair in terms)
        parts = (t.Labelled(f, self.f), t.Labelled(g, self.g), exponential)
        formula = t.Product(parts, dotted=t.ONE in (f, g))
        summary = text(
            "The sufficient {} {}, and the log-partition function is {}.",
            "statistics are" if len(self.statistics) > 1 else "statistic is",
            listed(self.statistics),
            write(form.log_partition),
        )
        label = self.setting.label(self.data, whole=False)
        return [Prose(words), Display(t.relate(label, "=", formula)), Prose(summary)]

    @property
    def has_conjugate(self) -> bool:
        return not any(
            depends(x, self.form.items) for x in (self.form.g.formula(), *self.form.natural)
        )

    def conjugate_blocks(self) -> list[Block]:
        """`g(theta)^eta exp(phi(theta) nu)`, the family that it is, and its update."""
        network, x = self.setting.network, self.theta.symbol
        taken = {*network.scope.places, *network.variables}
        symbols = priors.conjugate_names(len(self.phi), taken)
        eta, *nus = map(self.write, symbols)
        prior = priors.natural_conjugate(self.data, x, taken, self.facts)
        domain = [c for c in network.facts.known if c.free_symbols == {x}]
        match = recognise(Kernel.of(prior.where(domain), x, self.facts))
        inner, outer = prior.split((x,))
        order = {nu.name: at - len(symbols) for at, nu in enumerate(symbols[1:])}
        write = self.write.but(order=order | dict(self.write.order))
        exponential = _exp(product(pair) for pair in zip(self.phi, nus, strict=True))
        steps = Steps(product([t.Power(self.g, eta), exponential])).then(
            "propto" if outer.powers or outer.exponent is not S.Zero else "=",
            kernel_of(inner, x, write),
            f"{kind_of(match)} kernel" if match and not match.change else "",
        )
        gains = [t.ONE if self.data.index is None else write(self.data.size), *self.statistics]
        updates = [t.Sum(pair) for pair in zip((eta, *nus), gains, strict=True)]
        return [
            Prose(text("The natural conjugate prior has the same form in {}:", self.name)),
            *steps.blocks(),
            Prose(text("The data turn {} into {}.", listed([eta, *nus]), listed(updates))),
        ]


def likelihood_blocks(setting: Setting, data: Variable, theta: Variable) -> list[Block]:
    if form := FormOf.find(setting, data, theta):
        is_shown = form.has_conjugate and theta.law.name != "Discrete"
        return form.blocks() + (form.conjugate_blocks() if is_shown else [])
    name = setting.write(theta.symbol)
    if any(theta.symbol in condition.free_symbols for condition in data.density.conditions):
        cause = text("its support depends on {}", name)
    else:
        cause = text("no fixed set of statistics separates the data from {}", name)
    return [Prose(text("The likelihood is not an exponential family: {}.", cause))]


def conjugacy_sections(setting: Setting) -> list[Section]:
    theta, data = setting.standard.unknown, setting.network.data
    knowledge = setting.evaluator.knowledge(setting.standard.given)
    verdict = conjugacy(theta, knowledge, setting.write)
    title = _TITLES.get(verdict.kind, "Why the prior is not conjugate")
    if theta.law.name == "Bernoulli":  # any function of two values has the form
        return [Section((title,), (Prose(verdict.explanation),))]
    form: list[Block] = []
    if len(data) == 1 and data[0] in knowledge.seen and data[0].law.name != "Discrete":
        form = likelihood_blocks(setting, data[0], theta)
    prior = _prior_form(setting, theta) if verdict.kind == "conjugate" else []
    reasons = (*prior, Prose(verdict.explanation))
    if len(form) < 2 or theta.draft.derived == "conjugate":
        return [Section((title,), (*form[: len(form) < 2], *reasons))]
    return [Section(("The exponential-family form",), tuple(form)), Section((title,), reasons)]


def _prior_form(setting: Setting, theta: Variable) -> list[Block]:
    """The prior as statistics times coefficients; a flat one has 0 for each."""
    part, write = theta.law.only, setting.write.but(focus=theta.symbol)
    if part is None or part.support.is_point or not theta.law.is_proper:
        return []
    posterior = setting.evaluator.knowledge(setting.standard.given).law(theta).only
    terms = part.kernel.terms or dict.fromkeys(posterior.kernel.terms if posterior else (), S.Zero)
    if not terms:
        return []
    nodes = [
        scaled(t.ONE if c is S.One else tinted("prior", write(c)), write(s), dotted=c is S.Zero)
        for s, c in terms.items()
    ]
    line = t.relate(setting.label(theta), "propto", call("exp", positive_first(nodes)))
    lead = Prose(("In exponential form, the prior is",), STANDARD)
    return [lead, Display(line, detail=STANDARD)]
