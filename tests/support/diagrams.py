"""Three nodes in a row, and seeded samples of `diagram`."""

import numpy as np

from unrender.languages.diagram.figure import Box, Figure, Node
from unrender.languages.diagram.language import Diagram

diagram = Diagram()
A, B, C = (Node(key, "box", Box(100 * key, 50, 100 * key + 50, 90)) for key in (1, 2, 3))


def figure(*parts):
    return Figure.of(part.call() for part in parts)


def samples(count, first=0):
    return [diagram.sample_for_test(np.random.default_rng(seed)) for seed in range(first, first + count)]
