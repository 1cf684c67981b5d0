"""Puts the sign `~` where words stand for it, as in "the posterior is Beta(9, 6)"."""

import re
from dataclasses import replace

from symbayes.checking.laws import is_law
from symbayes.checking.reading.prose import plain, sentence_up_to, words_of
from symbayes.checking.reading.worksheet import NO_LAW, Line, Link, Side
from symbayes.notation import tree as t
from symbayes.notation.latex_reader.laws import as_law

_SAMPLE = r"(?P<sample>i\W*i\W*d\W*|independent(ly)?( and identically)? ?|random sample )?"
_ARTICLE = r"((an?|the) )?"
_AFTER_SIGN = re.compile(_SAMPLE)
_HAS_LAW = re.compile(
    rf"(~|is|are|be|has|have|follows?) ?(then |also |again )?{_ARTICLE}{_SAMPLE}(distributed ?)?"
    rf"(draws |samples )?(as |from |according to )?{_ARTICLE}((prior|distribution) ?){{0,2}}"
)
_POSTERIOR = r"(?<!predictive )(?<!conditional )posterior( distribution| density)?"
_IS = rf"(is|becomes|will be)( then| therefore| thus| again| also)?( given by)?:? ?{_ARTICLE}"
_POSTERIOR_IS, _POSTERIOR_OF = (
    re.compile(f"{_POSTERIOR} {_IS}$"),
    re.compile(f"{_POSTERIOR} (of|for|on) $"),
)
_LABEL = re.compile(r"\b((prior|likelihood|posterior)( mean| variance| mode)?):? (\(.*\) )?$")
_OTHER_SENSE = re.compile(r"approx|asympt|propos|posterior|conditional|\b(not|if|whether)\b")


def with_worded_laws(lines: list[Line]) -> list[Line]:
    joined = lines[:1]
    for line in lines[1:]:
        before, tree = joined[-1], None if line.links or not line.first else line.first.tree
        if line.first is None and line.links and (label := _LABEL.search(_words(line))):
            line = replace(line, first=Side.of(t.Words(label[1])))
        joined.append(line)
        if not (line.first and tree and tree.span and is_law(tree) and len(line.headings) < 2):
            continue
        words, law = _words(line), line.first.changed(as_law)
        link = Link("~", tree.span, law, is_worded=True)
        symbol = None if before.links or not before.first else before.first.tree
        sentence = words_of(sentence_up_to(joined, len(joined) - 1)).lower()
        if before.links and before.links[-1].side is NO_LAW:
            if found := _AFTER_SIGN.fullmatch(words):
                *others, sign = before.links
                sign = sign._replace(side=law, is_sample=sign.is_sample or bool(found["sample"]))
                joined[-2:] = [replace(before, links=(*others, sign))]
        elif _OTHER_SENSE.search(sentence.replace("posterior", "", 1)):
            continue
        elif _POSTERIOR_IS.search(words):
            joined[-1] = replace(line, first=Side.of(t.Words("posterior")), links=(link,))
        elif symbol and _POSTERIOR_OF.search(_words(before)) and re.fullmatch(_IS, words):
            given = symbol if isinstance(symbol, t.Given) else t.Given((symbol,), (t.Name("data"),))
            joined[-2:] = [replace(before, first=Side.of(given), links=(link,))]
        elif symbol and "posterior" not in sentence and (found := _HAS_LAW.fullmatch(words)):
            link = link._replace(is_sample=bool(found["sample"]))
            joined[-2:] = [replace(before, links=(link,))]
    return joined


def _words(line: Line) -> str:
    """In lower case, with one blank after each."""
    return "".join(f"{word} " for word in plain(line.words[-200:]).lower().split())
