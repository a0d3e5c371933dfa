"""The colours of a problem's picture."""

from typing import NamedTuple

from unrender.arrays import Array
from unrender.contracts.problem import Problem


class Original(NamedTuple):
    """What a problem's source keeps of the user's picture."""

    size: tuple[int, int]
    """The width and height of the whole upright input."""
    colours: Array | None


def colours_of(problem: Problem) -> Array | None:
    """uint8 [row, column, RGB], in line with the target. None for a grey picture, or a problem with no source."""
    original = problem.source and problem.source.data
    return original.colours if isinstance(original, Original) else None
