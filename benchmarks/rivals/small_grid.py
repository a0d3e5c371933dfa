"""The paper's 5 x 5 grid, as every model of Figure 3 meets it."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from benchmarks.rivals.paper import PaperNetwork
from unrender.arrays import Array
from unrender.contracts.problem import Example, Problem
from unrender.languages.grid.executor import paint
from unrender.languages.grid.grammar import COLORS, GRAMMAR, grammar
from unrender.languages.grid.language import Grid
from unrender.languages.grid.sampling import pairs
from unrender.program.statements import Call, Program


class SmallGrid(Grid):
    """Nothing finishes a program that the model leaves partial."""

    grammar = grammar(pairs.SIDE)
    max_statements = 3

    def __init__(self, network: str | None = None) -> None:
        if network:
            self.network = network

    def sample(self, rng: np.random.Generator) -> Example:
        return pairs.paper_pair(rng)

    def execute(self, calls: Sequence[Call], start: Array | None = None) -> Array:
        return super().execute(calls, np.zeros((pairs.SIDE, pairs.SIDE), np.uint8) if start is None else start)

    def planes(self, canvas: Array) -> Array:
        return (canvas == np.arange(COLORS)[:, None, None]) * np.uint8(255)

    def complete(self, problem: Problem, program: Program) -> Program:
        return program


def pictures(targets: Tensor, canvases: Tensor) -> Tensor:
    """The target, and its cells that are still wrong, as one-hot planes.

    Given the canvas itself, a rival spends its whole budget on learning to subtract a random background.
    """
    colors = torch.arange(COLORS, device=targets.device)[:, None, None]
    planes = targets[:, None] == colors
    return torch.cat([planes, planes & (targets != canvases)[:, None]], dim=1).byte() * 255


class PaperOnGrid(PaperNetwork):
    def _pictures(self, problem: Problem, states: Sequence[Program]) -> Array:
        return pictures(*canvases(problem, states)).numpy()


def canvases(problem: Problem, states: Sequence[Program]) -> tuple[Tensor, Tensor]:
    """The target and the canvas of each state."""
    painted = torch.tensor(np.stack([paint(GRAMMAR.unroll(state), problem.start) for state in states]))
    return torch.tensor(problem.target).expand_as(painted), painted
