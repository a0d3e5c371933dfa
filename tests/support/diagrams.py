"""Three nodes in a row, and seeded samples of `diagram`."""

import numpy as np

from unrender.languages.diagram.figure import Box, Figure, Node
from unrender.languages.diagram.language import Diagram
from unrender.languages.diagram.reading.ocr import Line

diagram = Diagram()
A, B, C = (Node(key, "box", Box(100 * key, 50, 100 * key + 50, 90)) for key in (1, 2, 3))


def figure(*parts):
    return Figure.of(part.call() for part in parts)


def reading(text):
    """Stands in for `ocr.read_lines`. `text` may name the fields of the place's `box`."""
    return lambda _, place, recogniser: [Line({text.format(box=place.box): 1}, place.box, 1, len(text))]


def samples(count, first=0):
    return [diagram.sample_for_test(np.random.default_rng(seed)) for seed in range(first, first + count)]
