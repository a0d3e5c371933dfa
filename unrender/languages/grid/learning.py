"""What training asks of `grid`: its network, the examples to score on, and the aliases of a program."""

from random import Random

import numpy as np

from unrender.contracts.language import Learning
from unrender.contracts.problem import Example
from unrender.languages.grid.bitboard import Bitboard, calls_of, pruned, wrong_after
from unrender.languages.grid.grammar import GRAMMAR
from unrender.languages.grid.sampling import pairs
from unrender.program.statements import Program


class GridLearning(Learning):
    network = "unrender.models.grid.network:GridNetwork"

    def sample_for_test(self, rng: np.random.Generator) -> Example:
        return pairs.paper_pair(rng)

    def good_next(self, example: Example, state: Program) -> Program:
        """The calls that are still needed, and with which the program still reaches the target if they go first.

        No state is OOF, since calls are added to repair whatever a wrong call has spoiled.
        """
        bitboard, random = Bitboard(example.problem), Random(0)
        wrong = bitboard.wrong_at_start
        plan = pruned(wrong, bitboard.plan_of(GRAMMAR.unroll(example.program)))
        for step in bitboard.plan_of(GRAMMAR.unroll(state)):
            wrong = wrong_after(wrong, [step])
            plan = pruned(wrong, bitboard.repaired(wrong, plan, random))
        return calls_of(
            step for index, step in enumerate(plan) if not wrong_after(wrong, [step, *plan[:index], *plan[index + 1 :]])
        )
