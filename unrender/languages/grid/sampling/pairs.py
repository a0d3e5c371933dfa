"""The 5 x 5 pairs of Duan et al. 2022, section 6.1 and appendix C.1."""

from functools import cache

import numpy as np

from unrender.contracts.problem import Example, Problem
from unrender.languages.grid.board import Board, pruned
from unrender.languages.grid.executor import paint
from unrender.languages.grid.grammar import COLORS, GRAMMAR, every_call
from unrender.program.statements import Call

SIDE = 5


@cache
def actions() -> list[Call]:
    """All 2,349."""
    return every_call(SIDE, SIDE, range(1, COLORS))


@cache
def _by_function() -> list[list[Call]]:
    return [[call for call in actions() if call.function == name] for name in GRAMMAR.functions]


def paper_pair(rng: np.random.Generator) -> Example:
    """One, two or three calls in shares of 20, 20 and 60, each of a function drawn evenly."""
    return small_pair(rng, (1, 2, 3, 3, 3)[rng.integers(5)], _by_function())


def small_pair(rng: np.random.Generator, length: int, pools: list[list[Call]]) -> Example:
    """Each call is from a random pool, and none can be left out. Half of the starts are blank, and half random."""
    start = rng.integers(COLORS if rng.random() < 0.5 else 1, size=(SIDE, SIDE), dtype=np.uint8)
    while True:
        calls = tuple(pools[pool][rng.integers(len(pools[pool]))] for pool in rng.integers(len(pools), size=length))
        board = Board(problem := Problem(paint(calls, start), start))
        if len(pruned(board.wrong, board.plan(calls))) == length:
            return Example(problem, calls)
