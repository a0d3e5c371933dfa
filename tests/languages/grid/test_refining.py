from threading import Event

import numpy as np
import pytest
from hypothesis import given

from tests.support.grids import BLANK, GRID, painted
from unrender.cancellation import cancellable
from unrender.contracts.problem import Problem
from unrender.errors import CancelledError
from unrender.languages.grid.bitboard import Bitboard, calls_of
from unrender.languages.grid.executor import paint
from unrender.languages.grid.grammar import PaintBox
from unrender.languages.grid.refining.annealer import annealed


@given(painted())
def test_the_refiner_gives_an_exact_program_and_never_a_longer_one(case):
    start, calls = case
    bitboard = Bitboard(problem := Problem(paint(calls, start), start))
    refined = calls_of(annealed(bitboard, bitboard.plan_of(calls), effort=0.01))
    assert len(refined) <= len(calls)
    assert GRID.fits(problem, [refined, GRID.complete(problem, calls[1:])]) == [1, 1]


def test_the_refiner_finds_paint_under_paint():
    target = np.full((9, 9), 4, np.uint8)
    target[2::3] = target[:, 2::3] = 0  # nine squares, which are one block and four lines
    problem = Problem(target, np.zeros_like(target))
    squares = tuple(PaintBox(y, x, y + 1, x + 1, False, 4).call() for y in (0, 3, 6) for x in (0, 3, 6))
    assert GRID.fits(problem, [refined := GRID.refine(problem, squares)]) == [1]
    assert len(refined) == 5


def test_the_refiner_stops_when_it_is_cancelled():
    problem = Problem(np.eye(5, dtype=np.uint8), BLANK)
    calls = GRID.complete(problem, ())
    (cancel := Event()).set()
    with cancellable(cancel), pytest.raises(CancelledError):
        GRID.refine(problem, calls)
