"""How a user's picture becomes a `diagram` problem. The folder also reads text (OCR) and the hdBPMN data set."""

from pathlib import Path

from unrender.contracts.language import Reading
from unrender.contracts.problem import Problem
from unrender.languages.diagram.reading.ink import greys_of
from unrender.pictures import images


class DiagramReading(Reading):
    suffixes = images.SUFFIXES

    def read(self, path: Path) -> list[Problem]:
        with images.opened(path) as picture:
            return [self.convert(picture)]

    def convert(self, value: object) -> Problem:
        return Problem(greys_of(value))
