"""The orders of a program that still reach its target."""

import random
from collections.abc import Sequence

from unrender.contracts.problem import Problem
from unrender.languages.grid.board import Board, after, calls_of, pruned
from unrender.program.statements import Call


def good_next(problem: Problem, program: Sequence[Call], state: Sequence[Call]) -> tuple[Call, ...]:
    """The calls that are still needed and may go first. What a wrong call has spoiled is repaired along the way."""
    board, rng = Board(problem), random.Random(0)
    wrong, plan = board.wrong, pruned(board.wrong, board.plan(program))
    for stroke in board.plan(state):
        wrong = after(wrong, [stroke])
        plan = pruned(wrong, board.repaired(wrong, plan, rng))
    return calls_of(each for i, each in enumerate(plan) if not after(wrong, [each, *plan[:i], *plan[i + 1 :]]))
