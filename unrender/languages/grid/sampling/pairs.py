"""The 5 x 5 pairs of Duan et al. 2022, section 6.1 and appendix C.1."""

from functools import cache

import numpy as np

from unrender.contracts.problem import Example, Problem
from unrender.languages.grid.bitboard import Bitboard, pruned
from unrender.languages.grid.executor import paint
from unrender.languages.grid.grammar import COLORS, GRAMMAR, every_call
from unrender.program.statements import Call

SIDE = 5


@cache
def actions() -> list[Call]:
    """The 2,349 calls that paint something different on a 5 x 5 grid, in the colours 1 to 9."""
    return every_call(SIDE, SIDE, range(1, COLORS))


@cache
def _actions_by_function() -> list[list[Call]]:
    return [[call for call in actions() if call.function == name] for name in GRAMMAR.functions]


def paper_pair(rng: np.random.Generator) -> Example:
    """A pair made by one, two or three calls, in shares of 20%, 20% and 60%. Every function is equally likely."""
    return small_pair(rng, (1, 2, 3, 3, 3)[rng.integers(5)], _actions_by_function())


def small_pair(rng: np.random.Generator, length: int, pools: list[list[Call]]) -> Example:
    """A pair made by `length` calls, each from a random pool, of which none can be left out.

    Half of the starts are blank, and the others have a random colour in every cell.
    """
    start = rng.integers(COLORS if rng.random() < 0.5 else 1, size=(SIDE, SIDE), dtype=np.uint8)
    while True:
        calls = tuple(pools[pool][rng.integers(len(pools[pool]))] for pool in rng.integers(len(pools), size=length))
        bitboard = Bitboard(problem := Problem(paint(calls, start), start))
        if len(pruned(bitboard.wrong_at_start, bitboard.plan_of(calls))) == length:
            return Example(problem, calls)
