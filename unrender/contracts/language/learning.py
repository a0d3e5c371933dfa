"""What training asks of a language: its network, its examples, and the good next statements of a state."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self

import numpy as np

from unrender.arrays import Array
from unrender.contracts.language.palette import HasPalette
from unrender.contracts.language.searching import Searching
from unrender.contracts.problem import Example
from unrender.errors import UnrenderError
from unrender.pictures import canvases
from unrender.program.statements import Program, Statement

DEFAULT_NETWORK = "unrender.models.default.network:ModularNetwork"


class Learning(Searching, HasPalette):
    network: str | Callable[[], type] = DEFAULT_NETWORK
    """The `Network` class, as "module:Class" or as a method that returns it. It is imported only when needed."""

    def planes(self, canvas: Array) -> Array:
        """A target or a canvas as the default network's input: uint8 [channel, row, column].

        If the language has a lattice, cell (y, x) of the planes must be centred on lattice point (x, y).
        """
        return canvases.planes(canvas, self.palette)

    def good_next(self, example: Example, state: Program) -> Program | None:
        """The statements that may follow `state` on the way to the example's program: () at EOP, None at OOF."""
        remaining = [self.grammar.canonical(statement) for statement in example.program]
        for statement in map(self.grammar.canonical, state):
            if statement not in remaining or _is_blocked(self, remaining, remaining.index(statement)):
                return None
            remaining.remove(statement)
        free = (statement for index, statement in enumerate(remaining) if not _is_blocked(self, remaining, index))
        return tuple(dict.fromkeys(free))

    def with_data(self, folder: Path, share: float) -> Self:
        """A copy whose `sample` takes that share of its examples from a labelled folder."""
        raise UnrenderError(f"explorers.data is set, but the {self.name} language trains on its own samples only")

    def sample_for_test(self, rng: np.random.Generator) -> Example:
        """An example to score a model on."""
        return self.sample(rng)


def _is_blocked(language: Searching, remaining: Sequence[Statement], index: int) -> bool:
    """Whether an earlier statement of `remaining` must be written before the one at `index`."""
    if type(language).precedes is Searching.precedes:  # avoids a cubic loop where the order is free
        return False
    unroll = language.grammar.unroll
    return any(language.precedes(a, b) for a in unroll(remaining[:index]) for b in unroll([remaining[index]]))
