"""Where the grid lies in a file's own coordinates.

Seen from the front, the grid's z runs to the right, so it is left-handed where mesh files are right-handed.
"""

from dataclasses import dataclass, field

import numpy as np

from unrender.arrays import Array
from unrender.contracts.problem import Problem

UP_BY_FORMAT = {"obj": "y", "glb": "y", "ply": "y", "binvox": "y", "stl": "z", "off": "z", "scad": "z"}


@dataclass(frozen=True, eq=False)
class Frame:
    """The columns of `axes` are the directions of the grid's x, y and z. `side` is that of a cell."""

    axes: Array
    centre: Array = field(default_factory=lambda: np.zeros(3))
    side: float = 1.0

    @property
    def matrix(self) -> Array:
        """[4, 4], from a program's coordinates to the file's."""
        return np.block([[self.axes * self.side, self.centre[:, None]], [np.zeros(3), 1]])


@dataclass(frozen=True, eq=False, kw_only=True)
class PlacedProblem(Problem):
    frame: Frame


def standing(up: str) -> Array:
    """The axes of a piece that faces as is usual: toward +z if y is up, and otherwise toward -y."""
    top = np.eye(3, dtype=int)["xyz".index(up[-1])] * (-1 if up.startswith("-") else 1)
    back = np.array((0, 0, -1) if up.endswith("y") else (0, 1, 0))
    return np.column_stack([top, back, np.cross(back, top)])


def standing_array(up: str) -> Array:
    """An array has the grid's handedness, so with x up it is the grid."""
    return standing(up) * (1, 1, -1)


def frame_for(problem: Problem | None, form: str) -> Frame:
    """The input's, or else cells for units and the format's up axis."""
    return problem.frame if isinstance(problem, PlacedProblem) else Frame(standing(UP_BY_FORMAT[form]))


def along(cells: Array, axes: Array) -> Array:
    """The same cells, indexed along the columns of `axes`."""
    turned = cells.transpose(np.abs(axes).argmax(0))
    return np.ascontiguousarray(np.flip(turned, tuple(np.flatnonzero(axes.sum(0) < 0).tolist())))
