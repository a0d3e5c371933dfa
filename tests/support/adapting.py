"""A small language with a refiner, and folders of its pictures, for the tests of adaptation."""

from itertools import islice, product

import numpy as np
from PIL import Image

from tests.support.language_files import OWN_NETWORK

REFINER = """
    approximate = True
    max_statements = 5
    simulations = 1

    def refine(self, problem, program):
        return tuple(bar(x, height) for x, height in enumerate((problem.target > 0).sum(0)) if height)
"""
BARS_WITH_REFINER = OWN_NETWORK + REFINER


def write_picture(path, heights):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.uint8(255) * (np.arange(3, 0, -1)[:, None] <= heights)).save(path)


def pictures(folder, count):
    """Each has five bars, where a synthetic example has two."""
    for number, heights in enumerate(islice(product((1, 2, 3), repeat=5), 0, 7 * count, 7)):
        write_picture(folder / f"{number}.png", heights)
    return folder
