"""A quick slice of what `python -m tests.multivariate.vectors` runs in full."""

import pytest

from tests.multivariate.vectors import draw
from tests.seeded import judged


@pytest.mark.parametrize("seed", range(10, 60))
def test_a_random_question_gets_the_right_answer(seed):
    verdict, account = judged(draw, seed)
    assert verdict in ("right", "slow"), account
