"""Synthetic examples: a design, inked and then photographed, near the scale at which the network reads."""

import numpy as np

from unrender.contracts.problem import Example, Problem
from unrender.languages.common.random_source import RandomSource
from unrender.languages.diagram.reading.ink import UNIT, unit_of
from unrender.languages.diagram.sampling import camera
from unrender.languages.diagram.sampling.board import Board
from unrender.languages.diagram.sampling.clutter import add_clutter
from unrender.languages.diagram.sampling.designs import DESIGNS
from unrender.languages.diagram.sampling.pen import Pen

LONGEST = 1200
"""Pixels along a side of an example."""


def training_unit(random: RandomSource) -> float:
    """Now and then far off, since the network must also tell how to scale a picture."""
    return UNIT * (
        random.log_uniform(0.33, 4)
        if random.chance(0.13)
        else random.log_uniform(0.85, 1.18) * random.log_uniform(0.85, 1.18)
    )


def sample(rng: np.random.Generator) -> Example:
    board = Board(int(rng.integers(2**63)))
    board.weighted(DESIGNS)(board)
    add_clutter(board)
    room = board.figure.bounds.grown(50)
    scale = min(training_unit(board) / unit_of(board.figure), LONGEST / max(room.width, room.height))
    ink, figure = Pen(board, scale).inked()
    if board.chance(0.85 if board.by_hand else 0.1):
        greys = camera.photographed(ink, figure.bounds, board, rng)
    else:
        greys = camera.screenshot(ink, board, rng)
    return Example(Problem(greys), figure.calls())
