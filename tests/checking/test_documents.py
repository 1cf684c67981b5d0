import re
from pathlib import Path

import pytest

import symbayes as sb

TEXTS = [
    Path(__file__).with_name(f"{x}.cases").read_text("utf-8")
    for x in ("documents", "homework", "vectors")
]
CASES = dict(case.split("\n", 1) for text in TEXTS for case in text.split("\n== ")[1:])


@pytest.mark.parametrize("title", CASES)
def test_documents(title):
    options = dict(re.findall(r"^(model|name): (.*)\n", CASES[title], re.MULTILINE))
    lines = CASES[title].splitlines()[len(options) :]
    report = sb.check("\n".join(line.partition(" %% ")[0] for line in lines), **options)
    for number, line in enumerate(lines, 1):
        verdicts, _, slip = line.partition(" %% ")[2].partition("/")
        steps = [step for step in report.steps if step.line == number]
        found, shown = [step.verdict for step in steps], "\n".join(map(str, steps))
        assert found == verdicts.split() or (not verdicts and set(found) == {"given"}), shown
        assert not slip or steps[0].slip == slip, shown
