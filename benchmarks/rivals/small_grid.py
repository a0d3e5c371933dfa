"""The paper's 5 x 5 grid, as the language of every model in Figure 3, and the planes that its baselines read."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from unrender.arrays import Array
from unrender.contracts.problem import Example, Problem
from unrender.languages.grid.executor import paint
from unrender.languages.grid.grammar import COLORS, GRAMMAR, grammar
from unrender.languages.grid.language import Grid
from unrender.languages.grid.sampling import pairs
from unrender.program.statements import Call, Program


class SmallGrid(Grid):
    """`network` names a class as "module:Class". Without it, the network is that of `grid`."""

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
        """Leaves a partial program as it is, so that a score shows what the model does alone."""
        return program


def targets_and_canvases(problem: Problem, states: Sequence[Program]) -> tuple[Tensor, Tensor]:
    """The target and the canvas of each state. Both are colours [state, row, column]."""
    canvases = torch.tensor(np.stack([paint(GRAMMAR.unroll(state), problem.start) for state in states]))
    return torch.tensor(problem.target).expand_as(canvases), canvases


def grid_planes(targets: Tensor, canvases: Tensor) -> Tensor:
    """uint8 [state, channel, row, column]: the target's colours one-hot, and then the same where the canvas is wrong.

    If it is given the canvas itself, a baseline spends all its time on learning to subtract a random background.
    """
    colors = torch.arange(COLORS, device=targets.device)[:, None, None]
    planes = targets[:, None] == colors
    return torch.cat([planes, planes & (targets != canvases)[:, None]], dim=1).byte() * 255
