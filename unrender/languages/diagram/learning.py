"""What training needs to know of `diagram`: its network, its real examples, and the good next calls of a state.

The samplers are imported where they are used, since solving and rendering need none of them.
"""

from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, Self, cast

import numpy as np

from unrender.contracts.language import Language, Learning
from unrender.contracts.problem import Example
from unrender.errors import UnrenderError
from unrender.languages.diagram.figure import Figure
from unrender.languages.diagram.matching import unmatched
from unrender.program.statements import Call, Program

if TYPE_CHECKING:
    from unrender.languages.diagram.sampling.real_examples import RealExamples

_WRITING_ORDER = ("label", "node", "edge")


class DiagramLearning(Learning):
    network = "unrender.models.diagram.network:DiagramNetwork"
    real_examples: "RealExamples | None" = None
    real_share = 0.0
    """The share of the examples that `sample` takes from `real_examples`."""

    def with_data(self, folder: Path, share: float) -> Self:
        from unrender.languages.diagram.sampling.real_examples import RealExamples

        mixed = copy(self)
        mixed.real_examples, mixed.real_share = RealExamples(cast(Language, self), folder), share
        return mixed

    def sample_for_test(self, rng: np.random.Generator) -> Example:
        """Always a synthetic example, with each text attached to its node or edge as in a finished answer."""
        from unrender.languages.diagram.sampling.sampler import sample

        return sample(rng)

    def augmented(self, example: Example, rng: np.random.Generator) -> Example:
        from unrender.languages.common.random_source import RandomSource
        from unrender.languages.diagram.sampling.real_examples import varied

        random = RandomSource(int(rng.integers(2**63)))
        try:
            return varied(example.problem.target, Figure.of(example.program), random, rng)
        except UnrenderError:  # the picture is too small to reframe
            return example

    def rendered(self, example: Example, rng: np.random.Generator) -> Example:
        """With the sampler's pen, since `execute` shows no arrowhead, dash, style or text."""
        from unrender.languages.diagram.sampling.redrawing import redrawn

        return redrawn(Figure.of(example.program), rng)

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
