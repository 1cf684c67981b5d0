"""What the words around the formulas say about them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from symbayes.checking import formulas as f
from symbayes.checking.knowledge import Knowledge, Variable
from symbayes.checking.laws import CONVENTIONS, find_family, is_law, problem_with
from symbayes.checking.reading.worksheet import Line
from symbayes.notation import tree as t
from symbayes.notation.latex_reader.laws import as_law
from symbayes.notation.unicode import unicode


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_MARKUP = re.compile(r"\\[A-Za-z]+|\]\([^)\s]*\)|[{}*_\[\]\\]")
_EXERCISE = _pattern(r"^\W*(prob(lem|\b)|ex(e[rc]|ample|\b)|question|task|theorem|homework|q?\d)")
_EXERCISE_IN_TEXT = _pattern(r"(?:^|\n)\W*(?:problem|exercise|question|example)\s+\d")
_PART = _pattern(r"\W*(part\W*\w\b|[a-z]\s*[.)]|[ivx]+\s*[.)]|solution|answer)")
_PRIOR_AFTER = _pattern(r"\W*(distribution |as (a|the|our) )?prior")
_WHERE = _pattern(
    r"^[^.]*\b(where|in which|given by)\b[^.]*$"
    r"|^\W*(and )?(with|here|for|s\.?t|such that|writing|letting)\b[^.]{0,40}\.?\W*$"
)
_GOES_ON = _pattern(r"^[\W\d]*$|\band\W*$|\band the\b|\bwhere\b")
_SETS_UP = _pattern(
    r"\b((?<!data )sets?|setting|solv\w+|equat(?:e|es|ing)|match\w*|requir\w+|impos\w+|constrain\w*"
    r"|satisf\w+|choose|chosen)\b[^.!?]{0,70}$"
    r"|\b(if|when|whenever|let|letting|suppose|assume|assuming|such that|iff|unless|need|take"
    r"|define)(?: that)?\W*$"
)
_IN_PASSING = _pattern(r"\b(if|when|whenever|for|at|case|unless|or)(?: that)?\W*$")
_BOUNDS = _pattern(
    r"^\W*((for|if|when|where|with|and|on|provided|given|whenever|all|that|as long as"
    r"|this holds|(truncated|restricted|constrained)( to| so)?)\W*)*$"
)
_SUPPOSES = _pattern(r"\b(let|suppose|assume|consider|instead)\b")
_FULL_STOP = re.compile(r"(?<!\.[a-z])[.!?]\s")
_NEW_SENTENCE = re.compile(rf"{_FULL_STOP.pattern}|^\W*[A-Z][a-z]")
_PRECISIONS = _pattern(r"precision|jags|bugs")
_CHANCE = _pattern(r"\d\s*(\\?%|percent|(in|out of) \d)|\b0\.\d")
_ONE_ITEM = _pattern(r"\b(single|(only|just|for|with) one)\b")
_APPROXIMATES = _pattern(r"approx|asymptot|large[ -]sample|central limit|\bclt\b|roughly")
_TRUNCATES = _pattern(r"truncat|restrict|constrain")
_MARGINAL = _pattern(r"marginal|predictive|integrat|unconditional")
_NAMED = _pattern(
    r"([a-z]+(?:[- ](?:gamma|binomial))?)(?:'s?)?\W{1,3}(?:conjugate )?"
    r"(priors?|likelihood|model|data|sampling|observations?|random variables?)\b"
)
_OTHER_PRIORS = {
    "flat",
    "jeffreys",
    "jeffrey",
    "reference",
    "improper",
    "noninformative",
    "informative",
    "vague",
}
_MORE_DATA = _pattern(r"\b\d+ (more|further|additional)\b|\b(another|a further) \d")
_ARGUMENT = _pattern(r"\b(variance|precision|mean)(?: of| is)? *(\d+(?:\.\d+)?|$)")
_SPECIAL_CASE = _pattern(r"uniform|flat|jeffreys")
_CONVENTION = _pattern(r"\b(rate|scale|precision|standard deviation|variance)\b")


def plain(words: str) -> str:
    return _MARKUP.sub(" ", words)


def _end(line: Line) -> str:
    return plain(line.words[-300:]).strip()


def starts_exercise(line: Line) -> bool:
    is_titled = any(_EXERCISE.match(plain(heading)) for heading in line.headings)
    return is_titled or bool(_EXERCISE_IN_TEXT.search(plain(line.words)))


def exercise_lengths(lines: Sequence[Line]) -> list[int]:
    """For each line, how many chains of relations its exercise has."""
    numbers = list(accumulate(map(starts_exercise, lines), initial=0))[1:]
    lengths = Counter(number for number, x in zip(numbers, lines, strict=True) if x.links)
    return [lengths[number] for number in numbers]


def sets_up(line: Line) -> bool:
    """Do the words before the line announce an equation or an assumption, not a claim?"""
    return bool(_SETS_UP.search(_end(line)))


def supposes(sentence: Sequence[Line]) -> bool:
    return bool(_SUPPOSES.search(words_of(sentence)))


def sentence_up_to(lines: Sequence[Line], at: int) -> Sequence[Line]:
    """The lines of the sentence that ends with this one, as far as a reader has them in mind."""
    start = at
    while start > max(0, at - 8) and not lines[start].headings:
        if _NEW_SENTENCE.search(plain(lines[start].words)):
            break
        start -= 1
    return lines[start : at + 1]


def words_of(sentence: Sequence[Line]) -> str:
    first, *rest = (plain(line.words[-300:]) for line in sentence)
    return " ".join((_FULL_STOP.split(first.rstrip())[-1], *rest))


def says_solving(line: Line) -> bool:
    return "solv" in _end(line)[-80:].lower()


def is_in_passing(line: Line) -> bool:
    """Is this a case that the text looks at for a moment, as in "when y = 0"?"""
    return not line.is_display and bool(_IN_PASSING.search(_end(line)))


def says_where(line: Line) -> bool:
    words = plain(line.words).strip().lstrip(".")
    return len(words) < 120 and not line.headings and bool(_WHERE.search(words))


def goes_on(line: Line) -> bool:
    words = plain(line.words)
    return len(words) < 120 and not line.headings and bool(_GOES_ON.search(words))


def bounds_line_before(line: Line) -> bool:
    return not line.headings and len(line.words) < 60 and bool(_BOUNDS.match(plain(line.words)))


def says_marginal(line: Line) -> bool:
    return bool(
        _MARGINAL.search(plain(line.words[-400:])) or any(map(_MARGINAL.search, line.headings))
    )


def says_prior(line: Line) -> bool:
    sentence = _end(line).rpartition(".")[2].lower()
    return sets_up(line) or "prior" in sentence.rpartition("posterior")[2]


def speaks_of_precision(line: Line, first: int | None = None) -> bool:
    """In the words before the line, or in so many of their `first` letters, of one sentence."""
    words = line.words if first is None else line.words[:first].partition(".")[0]
    return bool(_PRECISIONS.search(words)) and (first is None or "posterior" not in words)


def approximates(sentence: Sequence[Line]) -> bool:
    titles = " ".join(heading for line in sentence for heading in line.headings)
    return bool(_APPROXIMATES.search(f"{titles} {words_of(sentence)}"))


def truncates(sentence: Sequence[Line], following: Line) -> bool:
    return bool(_TRUNCATES.search(words_of(sentence[-1:]) + following.words[:30]))


def adds_data(line: Line) -> bool:
    return bool(_MORE_DATA.search(_end(line).rpartition(". ")[2]))


def with_possible_prior(knowledge: Knowledge, old: Variable, law: t.Node) -> Knowledge:
    """A posterior that is written without its data may be the prior of what follows."""
    doubted = knowledge.doubting(old, f"{unicode(law)} may be the prior from here on.")
    return replace(doubted, hints={**knowledge.hints, "prior": law})


def convention_named(family: str, before: Line, after: Line) -> str | None:
    """The convention that the words next to a declaration name, as in "with rate β"."""
    if by_value := _convention_of_argument(family, before, after):
        return by_value
    near = (
        plain(before.words).rpartition(".")[2][-60:]
        + " "
        + plain(after.words).partition(".")[0][:60]
    )
    named = {word.lower() for word in _CONVENTION.findall(near)} & CONVENTIONS.get(
        family, {}
    ).keys()
    return named.pop() if len(named) == 1 and family in ("Gamma", "Exponential") else None


def _convention_of_argument(family: str, declaration: Line, after: Line) -> str | None:
    """After N(0, 4), "with variance 4" says what the last argument is."""
    law = declaration.links[-1].side.tree if declaration.links else None
    found = _ARGUMENT.findall(plain(after.words[:80]).partition(". ")[0].rstrip())
    for word, number in found if isinstance(law, t.Law) and law.arguments else ():
        value = t.Number(number) if number else after.first and after.first.tree
        if law and value == law.children()[-1] and (number or not after.links):
            option = word.lower().replace("mean", "scale" if family == "Exponential" else "")
            if option in CONVENTIONS.get(family, {}):
                return option
    return None


def after_words(knowledge: Knowledge, line: Line) -> Knowledge:
    """What the words before a line leave standing, and what they add."""
    if any(not _PART.match(plain(x)) for x in line.headings) or starts_exercise(line):
        knowledge = _aged(knowledge, starts_exercise(line))
    is_number = not line.links and line.first and f.literal(line.first.tree or t.Dots())
    if knowledge.chances and (is_number or _CHANCE.search(line.words)):
        knowledge = knowledge.hearing("other chances")
    if _ONE_ITEM.search(line.words):
        knowledge = knowledge.hearing("one observation")
    for name, role in _NAMED.findall(plain(line.words)):
        family = find_family(name) or find_family(name.split()[-1])
        is_prior = role.lower().startswith("prior")
        if (family and len(name) > 3) or (is_prior and name.lower() in _OTHER_PRIORS):
            law = t.Law(family.name if family else "Uniform", ())
            knowledge = _hinted(knowledge, f"{name} {role}", law, is_prior, family is not None)
    return knowledge


def with_lone_law(knowledge: Knowledge, line: Line, following: Line) -> Knowledge:
    """ "A Beta(2, 3) prior" names a law without its variable."""
    tree = line.first and line.first.tree
    law = as_law(tree) if tree and is_law(tree) else None
    if not isinstance(law, t.Law) or problem_with(law) or law.name == "t":
        return knowledge
    before, after = plain(line.words[-80:]).rpartition(".")[2], plain(following.words[:60])
    if not (_PRIOR_AFTER.match(after) or ("prior" in before and "posterior" not in before)):
        return knowledge
    if any(x.law == law for x in knowledge.variables.values()):
        return knowledge
    return _hinted(knowledge, f"{unicode(law)} prior", law, True, False)


def _aged(knowledge: Knowledge, is_exercise: bool) -> Knowledge:
    definitions = {
        name: x if x.is_fixed else x._replace(is_recent=False, is_old=x.is_old or is_exercise)
        for name, x in knowledge.definitions.items()
    }
    return replace(
        knowledge,
        variables={k: replace(x, is_recent=False) for k, x in knowledge.variables.items()},
        definitions=definitions,
        results=tuple(x._replace(is_recent=False) for x in knowledge.results),
        equations=(),
        heard=knowledge.heard - {"one observation"},
        chances={} if is_exercise else knowledge.chances,
        exercise=knowledge.exercise + is_exercise,
        unused=frozenset() if is_exercise else knowledge.unused,
    )


def _families(variable: Variable) -> set[str]:
    laws = (x for x in variable.statement.walk() if isinstance(x, t.Law))
    names = {family.name for law in laws if (family := find_family(law.name))}
    return names | {"Binomial"} if "Bernoulli" in names else names


def _hinted(
    knowledge: Knowledge, words: str, law: t.Law, is_prior: bool, is_family: bool
) -> Knowledge:
    """Words such as "a uniform prior" may bring in another model that no formula states."""
    role, variables = "prior" if is_prior else "likelihood", dict(knowledge.variables)
    known = knowledge.hints.get(role)
    is_known = isinstance(known, t.Law) and find_family(known.name) is find_family(law.name)
    hints = knowledge.hints if is_known and not law.arguments else {**knowledge.hints, role: law}
    own = [x for x in variables.values() if f.looks_unknown(x.name) == is_prior]
    if is_family and any(law.name in _families(x) for x in own):
        return replace(knowledge, hints=hints)
    for old in own:
        is_general = is_prior and old.law is not None and bool(f.free_names(old.law))
        may_change = not old.is_fixed or (is_general and _SPECIAL_CASE.match(words))
        if may_change and not (old.law is None and old.is_recent):
            doubt = f"The text says “{words}”, but no formula states one."
            variables[old.name] = replace(old, doubt=doubt)
    return replace(knowledge, variables=variables, hints=hints)
