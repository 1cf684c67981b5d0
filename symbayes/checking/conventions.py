"""Keeps a document to one convention for a family, such as rate or scale, once it is used."""

from dataclasses import replace

from symbayes.checking.claims import Claim, Trial, attempt
from symbayes.checking.knowledge import Knowledge
from symbayes.checking.meaning.choices import Choices

MOST_WITNESSES = 6


class Witnesses:
    """The steps that held under the convention in force. Another must let them hold too."""

    def __init__(self) -> None:
        self.steps: dict[str, list[tuple[Claim, Trial]]] = {}

    def allow(self, trial: Trial) -> bool:
        changed = {
            family: option
            for family, option in trial.conventions.items()
            if self.steps.get(family) and option != self.steps[family][-1][1].conventions[family]
        }
        return all(_holds(*step, changed) for family in changed for step in self.steps[family])

    def record(self, claim: Claim, trial: Trial, knowledge: Knowledge) -> Knowledge:
        """Only the families of the model are held to one convention."""
        used = {k: x for k, x in trial.conventions.items() if k in knowledge.families}
        for family in used:
            self.steps[family] = [*self.steps.get(family, [])[:MOST_WITNESSES], (claim, trial)]
        return (
            replace(knowledge, conventions={**knowledge.conventions, **used}) if used else knowledge
        )

    def release(self, family: str) -> None:
        self.steps.pop(family, None)


def _holds(claim: Claim, trial: Trial, conventions: dict[str, str]) -> bool:
    knowledge = claim.setting.knowledge
    knowledge = replace(
        knowledge, conventions={**knowledge.conventions, **trial.conventions, **conventions}
    )
    claim = replace(claim, setting=replace(claim.setting, knowledge=knowledge))
    taken = trial.resolver.choices.taken.items()
    others = {key: x for key, x in taken if not (isinstance(key, tuple) and key[0] == "convention")}
    return attempt(claim, trial.left, trial.right, Choices(others)).holds
