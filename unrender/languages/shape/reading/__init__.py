"""Turns meshes and grids of voxels into problems. To add an input format, start at `readers.py`."""

from collections.abc import Sequence
from pathlib import Path

from unrender.contracts.language import Configurable, Reading
from unrender.contracts.problem import Problem
from unrender.errors import UnrenderError
from unrender.languages.shape.options import ShapeOptions
from unrender.languages.shape.reading.objects import problem_of_object
from unrender.languages.shape.reading.readers import SUFFIXES, read_file


class ShapeReading(Reading, Configurable):
    suffixes = SUFFIXES
    Options = ShapeOptions
    options: ShapeOptions

    def read(self, path: Path) -> Sequence[Problem | UnrenderError]:
        return read_file(path, self.options)

    def convert(self, value: object) -> Problem:
        return problem_of_object(value, self.options)
