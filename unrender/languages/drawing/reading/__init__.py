"""How a user's picture becomes a `drawing` problem. The folder also reads the ground truth of Ellis et al."""

from pathlib import Path

import numpy as np
from PIL import Image

from unrender.arrays import Array
from unrender.contracts.language import Configurable, Reading
from unrender.contracts.problem import Problem, Source
from unrender.languages.drawing.grammar import SIDE, UNIT
from unrender.languages.drawing.options import DrawingOptions
from unrender.languages.drawing.reading.ink import ink_of
from unrender.pictures import images
from unrender.pictures.pages import Page

_LATTICE_TO_CANVAS = np.array([[UNIT, 0, 0], [0, -UNIT, SIDE], [0, 0, 1]])


class DrawingReading(Reading, Configurable):
    options: DrawingOptions
    suffixes = images.SUFFIXES_WITH_DOCUMENTS

    def read(self, path: Path) -> list[Problem]:
        with images.opened_page(path, self.options.page) as page:
            return [self._problem(page)]

    def convert(self, value: object) -> Problem:
        return self._problem(images.page_of(value, self.options.page))

    def _problem(self, page: Page) -> Problem:
        """Scales the picture to fit the canvas. One that is not square keeps its shape, at the top left.

        The problem's source takes a lattice point (x, y) to the (column, row) of a pixel in the upright picture.
        """
        picture, size = images.upright(page.picture)
        x1, y1, x2, y2 = region = self.options.region(*(size := page.size or size))
        if self.options.crop:
            left, top, right, bottom = (np.array(region) * picture.width / size[0]).round().tolist()
            picture = picture.crop((left, top, max(right, left + 1), max(bottom, top + 1)))
        scaled = _scaled_to_canvas(picture)
        target = np.pad(ink_of(scaled), ((0, SIDE - scaled.height), (0, SIDE - scaled.width)))
        transform = _pixel_transform(scaled, x1, y1, x2 - x1, y2 - y1) @ _LATTICE_TO_CANVAS
        return Problem(target, source=Source(transform), notes=self.options.notes_about(page))


def _scaled_to_canvas(picture: Image.Image) -> Image.Image:
    width, height = (max(1, round(length * SIDE / max(picture.size))) for length in picture.size)
    resampling = Image.Resampling.HAMMING if max(picture.size) > SIDE else Image.Resampling.BICUBIC
    return picture.resize((width, height), resampling)


def _pixel_transform(scaled: Image.Image, left: int, top: int, width: int, height: int) -> Array:
    """The matrix [3, 3] from pixels of `scaled` to those of the input. Whole numbers are the centres of pixels."""
    across, down = width / scaled.width, height / scaled.height
    return np.array([[across, 0, left + (across - 1) / 2], [0, down, top + (down - 1) / 2], [0, 0, 1]])
