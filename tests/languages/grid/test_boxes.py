import random

import numpy as np

from tests.support.grids import BLANK, program
from unrender.contracts.problem import Problem
from unrender.languages.grid.bitboard import Bitboard, wrong_after
from unrender.languages.grid.boxes import useful_boxes
from unrender.languages.grid.executor import paint
from unrender.languages.grid.grammar import PaintBox, every_call


def test_some_useful_call_is_on_a_shortest_way_wherever_any_call_is():
    """Against all calls, by brute force."""
    rng, calls = random.Random(0), every_call(4, 4, range(3))
    for _ in range(30):
        start = np.array([[rng.randrange(3) for _ in range(4)] for _ in range(4)], np.uint8)
        bitboard = Bitboard(Problem(target := paint(rng.sample(calls, 2), start), start))
        colors = np.unique(target[start != target]).tolist()
        useful = [
            bitboard.step_of(PaintBox(*row, c)) for c in colors for row in useful_boxes(start, target, c).tolist()
        ]
        steps = bitboard.plan_of(calls)
        assert not useful or any(
            not wrong_after(bitboard.wrong_at_start, [first, last]) for first in useful for last in steps
        )


def test_only_a_block_that_can_neither_shrink_nor_grow_is_useful():
    target = paint(program("block(top=1, left=0, bottom=2, right=3, color=6)"), BLANK)
    boxes = [PaintBox(*row, 6) for row in useful_boxes(BLANK, target, 6).tolist()]
    assert [box for box in boxes if not box.hollow] == [PaintBox(1, 0, 2, 3, False, 6)]
