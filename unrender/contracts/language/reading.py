"""How a user's file or Python object becomes a problem."""

from collections.abc import Sequence
from pathlib import Path

from unrender.contracts.language.coordinates import Coordinates
from unrender.contracts.language.palette import HasPalette
from unrender.contracts.problem import Problem
from unrender.errors import UnrenderError
from unrender.pictures import targets


class Reading(Coordinates, HasPalette):
    suffixes: tuple[str, ...] = targets.SUFFIXES
    """The kinds of file that `read` takes."""

    def read(self, path: Path) -> Sequence[Problem | UnrenderError]:
        """Returns the problems in a file. If it holds several, an error takes the place of each bad one."""
        return [Problem(targets.read_target(path, self.execute([]), self.palette))]

    def convert(self, value: object) -> Problem:
        """Returns the problem in an object that was passed to `unrender.solve`."""
        return Problem(targets.target_of(value, self.execute([]), self.palette))

    def convert_all(self, value: object) -> Sequence[Problem | UnrenderError]:
        """Like `read`, for a language in which one object can hold several problems. It gives at least one item."""
        return [self.convert(value)]
