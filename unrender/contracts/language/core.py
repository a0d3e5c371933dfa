"""The five members that every language must define."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from unrender.arrays import Array
from unrender.contracts.problem import Example, Problem
from unrender.program.grammar import Grammar
from unrender.program.statements import Call, Program


class Core(ABC):
    name: str
    grammar: Grammar

    @abstractmethod
    def execute(self, calls: Sequence[Call], start: Array | None = None) -> Array:
        """Returns the canvas after the calls, and leaves `start` unchanged."""

    @abstractmethod
    def fits(self, problem: Problem, programs: Sequence[Program]) -> list[float]:
        """Returns how well each program matches the target, from 0 to 1."""

    @abstractmethod
    def sample(self, rng: np.random.Generator) -> Example:
        """Returns a new training example, with its noise. All randomness comes from `rng`."""
