"""What training needs to know of `diagram`: its network, its real examples, and the good next calls of a state."""

from copy import copy
from pathlib import Path
from typing import Self

import numpy as np

from unrender.contracts.language import Learning
from unrender.contracts.problem import Example
from unrender.languages.diagram.figure import Figure
from unrender.languages.diagram.matching import unmatched
from unrender.languages.diagram.sampling.real_examples import RealExamples
from unrender.languages.diagram.sampling.sampler import sample
from unrender.program.statements import Call, Program

_WRITING_ORDER = ("label", "node", "edge")


class DiagramLearning(Learning):
    network = "unrender.models.diagram.network:DiagramNetwork"
    real_examples: RealExamples | None = None
    real_share = 0.0
    """The share of the examples that `sample` takes from `real_examples`."""

    def with_data(self, folder: Path, share: float) -> Self:
        mixed = copy(self)
        mixed.real_examples, mixed.real_share = RealExamples(self, folder), share
        return mixed

    def sample_for_test(self, rng: np.random.Generator) -> Example:
        """Always a synthetic example, with each text attached to its node or edge as in a finished answer."""
        return sample(rng)

    def good_next(self, example: Example, state: Program) -> Program | None:
        """Labels come first, then nodes, then edges. A node or an edge that matches a true one counts as that one."""
        written = set(state)
        missing = [call for call in example.program if call not in written]
        if len(missing) + len(state) != len(example.program):  # some call of the state is not exactly a true one
            if (remainder := unmatched(Figure.of(state), Figure.of(example.program))) is None:
                return None
            missing = list(remainder.calls())
        for function in _WRITING_ORDER:
            if calls := tuple(call for call in missing if isinstance(call, Call) and call.function == function):
                return calls
        return ()
