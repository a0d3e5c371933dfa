"""How a user's picture becomes a `diagram` problem. The folder also reads text (OCR) and the hdBPMN data set."""

from pathlib import Path

import numpy as np
from PIL import Image

from unrender.contracts.language import Reading
from unrender.contracts.problem import Problem, Source
from unrender.languages.diagram.reading.colours import Original, colours_of
from unrender.languages.diagram.reading.ink import greys_of
from unrender.pictures import images

__all__ = ["DiagramReading", "colours_of"]


class DiagramReading(Reading):
    suffixes = images.SUFFIXES

    def read(self, path: Path) -> list[Problem]:
        with images.opened(path) as picture:
            return [self.convert(picture)]

    def convert(self, value: object) -> Problem:
        greys, (picture, size) = greys_of(value), images.upright(value)
        page = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture)
        colours = np.asarray(page.convert("RGB").resize(greys.shape[::-1]))
        is_grey = np.ptp(colours[::2, ::2], axis=2).max() < 12
        return Problem(greys, source=Source(np.eye(3), Original(size, None if is_grey else colours)))
