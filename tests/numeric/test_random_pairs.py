"""A quick slice of what `python -m tests.numeric.pairs` runs in full."""

import pytest

from tests.numeric.pairs import draw
from tests.seeded import judged


@pytest.mark.parametrize("seed", [*range(12), 1276, 1464, 1652, 1730])
def test_a_random_question_gets_the_right_answer(seed):
    verdict, account = judged(draw, seed)
    assert verdict in ("right", "slow"), account
