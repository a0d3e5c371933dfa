"""The `grid` language, put together."""

from collections.abc import Hashable, Sequence
from pathlib import Path
from types import MappingProxyType

import numpy as np

from unrender.arrays import Array
from unrender.contracts.language import Language
from unrender.contracts.problem import Example, Problem
from unrender.errors import UnrenderError
from unrender.languages.grid import aliases
from unrender.languages.grid.board import Board, calls_of
from unrender.languages.grid.boxes import greedy_program
from unrender.languages.grid.executor import paint, start_of
from unrender.languages.grid.grammar import GRAMMAR
from unrender.languages.grid.reading import json_pairs
from unrender.languages.grid.refining.refiner import shortened
from unrender.languages.grid.sampling import pairs
from unrender.languages.grid.sampling.scenes import scene_pair
from unrender.languages.grid.writing import views
from unrender.program.statements import Call, Program


def _start(problem: Problem | None) -> Array | None:
    return None if problem is None else start_of(problem)


def _result(program: Program, problem: Problem | None) -> Array:
    return paint(GRAMMAR.unroll(program), _start(problem))


class Grid(Language):
    name = "grid"
    grammar = GRAMMAR
    max_statements = 48
    simulations = 4
    network = "unrender.models.grid.network:GridNetwork"
    suffixes = (".json", ".jsonl")
    writers = MappingProxyType(
        {
            "svg": lambda program, problem: views.svg(_result(program, problem)),
            "png": lambda program, problem: views.png(_result(program, problem)),
            "gif": lambda program, problem: views.gif(GRAMMAR.unroll(program), _start(problem)),
        }
    )
    exact = True

    def execute(self, calls: Sequence[Call], start: Array | None = None) -> Array:
        return paint(calls, start)

    def fits(self, problem: Problem, programs: Sequence[Program]) -> list[float]:
        target = problem.target
        return [int(np.count_nonzero(_result(program, problem) == target)) / target.size for program in programs]

    def sample(self, rng: np.random.Generator) -> Example:
        if (kind := rng.random()) < 0.4:
            return scene_pair(rng)
        return (
            pairs.paper_pair(rng) if kind < 0.6 else pairs.small_pair(rng, int(rng.integers(3, 6)), [pairs.actions()])
        )

    def sample_for_test(self, rng: np.random.Generator) -> Example:
        return pairs.paper_pair(rng)

    def good_next(self, example: Example, state: Program) -> Program:
        return aliases.good_next(example.problem, GRAMMAR.unroll(example.program), GRAMMAR.unroll(state))

    def simulations_for(self, problem: Problem) -> int:
        """If even a plain solution is far past the depth limit, no descent will finish, so one is enough."""
        return 1 if len(self.complete(problem, ())) > 2 * self.max_statements else self.simulations

    def state_key(self, problem: Problem, state: Program) -> Hashable:
        return (_result(state, problem) == problem.target).tobytes()

    def complete(self, problem: Problem, program: Program) -> Program:
        return self._shortened(problem, program, effort=0)

    def refine(self, problem: Problem, program: Program) -> Program:
        shorter = self._shortened(problem, program, effort=1)
        return shorter if len(shorter) < len(program) else program

    def _shortened(self, problem: Problem, program: Program, effort: float) -> Program:
        board = Board(problem)
        plan = shortened(board, board.plan(GRAMMAR.unroll(program)), effort)
        while len(shorter := board.tightened(plan)) < len(plan):  # to shrink one stroke can make another spare
            plan = shorter
        return calls_of(plan)

    def read(self, path: Path) -> Sequence[Problem | UnrenderError]:
        return json_pairs.read_pairs(path)

    def convert(self, value: object) -> Problem:
        return json_pairs.pair_of(value)

    def reference(self, problem: Problem) -> Program:
        return greedy_program(problem)

    def picture(self, problem: Problem) -> bytes:
        return views.pair(problem)

    def overlay(self, problem: Problem, calls: Sequence[Call]) -> bytes:
        return views.overlay(problem, calls)

    def preview(self, problem: Problem, calls: Sequence[Call], columns: int) -> str:
        return views.side_by_side(problem, calls, columns)
