"""Where the grid of voxels lies in a file's own coordinates.

Seen from the front, the grid's z runs to the right, so it is left-handed where mesh files are right-handed.
"""

from dataclasses import dataclass, field
from itertools import permutations

import numpy as np

from unrender.arrays import Array

UP_BY_FORMAT = {
    **dict.fromkeys(("obj", "glb", "gltf", "ply", "binvox"), "y"),
    **dict.fromkeys(("stl", "off", "3mf"), "z"),
}
"""The axis that usually points up in each format that has coordinates, both for reading and for writing."""


@dataclass(frozen=True, eq=False)
class SourceMesh:
    """The `data` of a mesh's `Source`."""

    triangles: Array
    """float [triangle, corner, axis], in the file's coordinates. In a problem, a floor is no longer among them."""
    unit_mm: float | None = None
    """The length of the file's unit in millimetres, if its format says."""


@dataclass(frozen=True, eq=False)
class Frame:
    """The transform of a shape's `Source`, taken apart into a turn or reflection, a shift and a scale."""

    axes: Array
    """[3, 3], orthogonal. Its columns are the directions of the grid's x, y and z in the file.

    They lie along the file's axes, as integers, unless the model was turned and has been straightened.
    """
    centre: Array = field(default_factory=lambda: np.zeros(3))
    """Where the centre of the grid lies in the file."""
    cell_size: float = 1.0
    """The side of one cell, in the file's units."""

    @property
    def transform(self) -> Array:
        """The homogeneous matrix [4, 4] from a program's coordinates to the file's."""
        return np.block([[self.axes * self.cell_size, self.centre[:, None]], [np.zeros(3), 1]])

    @classmethod
    def of_transform(cls, transform: Array) -> "Frame":
        """The inverse of `transform`. If the grid lies along the file's axes, nothing is lost to rounding."""
        linear = transform[:3, :3]
        if np.count_nonzero(linear) == 3:
            return cls(np.sign(linear).astype(int), transform[:3, 3], float(np.abs(linear).max()))
        cell_size = float(np.linalg.norm(linear[:, 0]))
        return cls(linear / cell_size, transform[:3, 3], cell_size)


def upright_axes(up: str) -> Array:
    """The `Frame.axes` of a piece in a mesh file that faces the usual way: toward +z if y is up, and otherwise -y."""
    top = np.eye(3, dtype=int)["xyz".index(up[-1])] * (-1 if up.startswith("-") else 1)
    back = np.array((0, 0, -1) if up.endswith("y") else (0, 1, 0))
    return np.column_stack([top, back, np.cross(back, top)])


def upright_array_axes(up: str) -> Array:
    """The same for an array of voxels. It has the grid's handedness, so with x up its axes are the grid's."""
    return upright_axes(up) * (1, 1, -1)


def nearest_axes(axes: Array) -> Array:
    """The axes, int [3, 3], that lie along the file's and are closest to `axes`."""
    rows = list(max(permutations(range(3)), key=lambda rows: np.abs(axes[rows, range(3)]).sum()))
    return np.eye(3, dtype=int)[:, rows] * np.where(axes[rows, range(3)] < 0, -1, 1)


def reoriented(cells: Array, axes: Array) -> Array:
    """The same cells, indexed along the columns of `axes`, which lie along the axes of `cells`."""
    transposed = cells.transpose(np.abs(axes).argmax(0))
    return np.ascontiguousarray(np.flip(transposed, tuple(np.flatnonzero(axes.sum(0) < 0).tolist())))
