"""How a user's picture becomes a `drawing` problem. The folder also reads the ground truth of Ellis et al."""

from pathlib import Path

import numpy as np
from PIL import Image

from unrender.arrays import Array
from unrender.contracts.language import Reading
from unrender.contracts.problem import Problem, Source
from unrender.languages.drawing.grammar import SIDE, UNIT
from unrender.languages.drawing.reading.ink import ink_of
from unrender.pictures import images

_LATTICE_TO_CANVAS = np.array([[UNIT, 0, 0], [0, -UNIT, SIDE], [0, 0, 1]])


class DrawingReading(Reading):
    suffixes = images.SUFFIXES

    def read(self, path: Path) -> list[Problem]:
        with images.opened(path) as picture:
            return [self.convert(picture)]

    def convert(self, value: object) -> Problem:
        """Scales the picture to fit the canvas. One that is not square keeps its shape, at the top left.

        The problem's source takes a lattice point (x, y) to the (column, row) of a pixel in the upright picture.
        """
        picture, size = images.upright(value)
        scaled = _scaled_to_canvas(picture)
        target = np.pad(ink_of(scaled), ((0, SIDE - scaled.height), (0, SIDE - scaled.width)))
        return Problem(target, source=Source(_pixel_transform(scaled, *size) @ _LATTICE_TO_CANVAS))


def _scaled_to_canvas(picture: Image.Image) -> Image.Image:
    width, height = (max(1, round(length * SIDE / max(picture.size))) for length in picture.size)
    resampling = Image.Resampling.HAMMING if max(picture.size) > SIDE else Image.Resampling.BICUBIC
    return picture.resize((width, height), resampling)


def _pixel_transform(scaled: Image.Image, width: int, height: int) -> Array:
    """The matrix [3, 3] from pixels of `scaled` to those of the input. Whole numbers are the centres of pixels."""
    across, down = width / scaled.width, height / scaled.height
    return np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]])
