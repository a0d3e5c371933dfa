from collections import Counter

import numpy as np
import pytest

from tests.support.grids import BLANK, GRID
from unrender.languages.grid.executor import paint
from unrender.languages.grid.sampling import pairs
from unrender.languages.grid.sampling.scenes import scene_pair


def test_there_are_2349_actions_at_five_by_five():
    counts = Counter(call.function for call in pairs.actions())
    assert counts == {"dot": 225, "vline": 450, "hline": 450, "block": 900, "border": 324}
    assert len({paint([call], BLANK).tobytes() for call in pairs.actions()}) == 2349


def test_paper_pairs_have_the_stated_shares_and_no_spare_call():
    rng = np.random.default_rng(0)
    examples = [pairs.paper_pair(rng) for _ in range(1000)]
    lengths = Counter(len(pair.program) for pair in examples)
    assert [lengths[n] / 1000 for n in (1, 2, 3)] == pytest.approx([0.2, 0.2, 0.6], abs=0.04)
    assert sum(not pair.problem.start.any() for pair in examples) == pytest.approx(500, abs=50)
    for problem, calls in examples:
        shorter = [calls[:index] + calls[index + 1 :] for index in range(len(calls))]
        assert GRID.fits(problem, [calls]) == [1] and max(GRID.fits(problem, shorter)) < 1


def test_scenes_have_many_sizes_and_programs_that_reach_their_targets():
    rng = np.random.default_rng(0)
    scenes = [scene_pair(rng) for _ in range(30)]
    assert len({problem.target.shape for problem, _ in scenes}) > 15
    assert all(2 < len(calls) <= 30 and GRID.fits(problem, [calls]) == [1] for problem, calls in scenes)
