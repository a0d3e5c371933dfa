"""The network that learns shapes, and the order in which it is taught to write their parts."""

import numpy as np

from unrender.contracts.language import Learning
from unrender.contracts.problem import Example
from unrender.languages.shape.augmenting import varied
from unrender.languages.shape.executor import drawn_bits
from unrender.program.statements import Program

_MIN_SHARE_OF_LARGEST = 0.4
"""A part may come next if its volume is at least this share of that of the largest missing part."""


class ShapeLearning(Learning):
    network = "unrender.models.shape.network:ShapeNetwork"

    def sample_for_test(self, rng: np.random.Generator) -> Example:
        """Its program is the design itself. No chair is curved, since that leaves the design no true answer."""
        from unrender.languages.shape.sampling.sampler import sample_design  # SciPy is slow to import

        return sample_design(rng, may_curve=False)

    def augmented(self, example: Example, rng: np.random.Generator) -> Example:
        return varied(example, rng)

    def good_next(self, example: Example, state: Program) -> Program:
        """Large parts come first, and no state is OOF.

        A true statement counts as written once statements that are not in the example cover more than half of it.
        """
        missing = {statement: drawn_bits([statement]) for statement in example.program if statement not in state}
        inexact = drawn_bits(statement for statement in state if statement not in example.program)
        volumes = {
            statement: bits.bit_count()
            for statement, bits in missing.items()
            if (bits & inexact).bit_count() * 2 <= bits.bit_count()
        }
        min_volume = _MIN_SHARE_OF_LARGEST * max(volumes.values(), default=0)
        return tuple(statement for statement, volume in volumes.items() if volume >= min_volume)
