"""Makes a problem of triangles or voxels: scaled to the grid, stood upright, and turned to face the front.

Its `source` records the way back to the input's coordinates. In an array's coordinates, the cell at index (i, j, k)
reaches from (i, j, k) to (i + 1, j + 1, k + 1).
"""

import numpy as np

from unrender.arrays import Array
from unrender.contracts.problem import Problem, Source
from unrender.languages.shape.frames import Frame, SourceMesh, reoriented, upright_array_axes, upright_axes
from unrender.languages.shape.grammar import CENTRE, SIZE
from unrender.languages.shape.reading.arrays import occupancy
from unrender.languages.shape.reading.orientation import front_facing_axes


def problem_of_mesh(triangles: Array, up: str) -> Problem:
    """`triangles` is [triangle, corner, axis], in the file's coordinates. It is kept as the `data` of the source."""
    from unrender.languages.shape.reading.voxeliser import voxelised  # SciPy is slow to import

    cells, centre, cell_size = voxelised(triangles)
    axes = front_facing_axes(cells, upright_axes(up))
    source = Source(Frame(axes, centre, cell_size).transform, SourceMesh(triangles))
    return Problem(reoriented(cells, axes), source=source)


def problem_of_array(grid: Array, up: str | None, name: str = "") -> Problem:
    """An array of the grid's own size with x up is the target as it stands, so that problem has no source."""
    if grid.shape == (SIZE,) * 3 and up in (None, "x"):
        return Problem(np.ascontiguousarray(occupancy(grid)), name=name)
    return problem_of_grid(grid, upright_array_axes(up or "x"), np.zeros(3), 1.0, faces_front=False, name=name)


def problem_of_grid(
    grid: Array, axes: Array, corner: Array, cell_size: float, *, faces_front: bool, name: str = ""
) -> Problem:
    """`corner` is the lowest corner of `grid`, and `cell_size` the side of its cells, in the file's coordinates.

    `axes` stand it upright. If it `faces_front` under them and needs no resampling, it is not turned any further.
    """
    cells, centre, scale = occupancy(grid), np.full(3, CENTRE), 1.0
    if needs_resampling := grid.shape != (SIZE,) * 3:
        from unrender.languages.shape.reading.voxeliser import resampled

        cells, centre, scale = resampled(cells)
    if needs_resampling or not faces_front:
        axes = front_facing_axes(cells, axes)
    frame = Frame(axes, corner + centre * cell_size, scale * cell_size)
    return Problem(reoriented(cells, axes), name=name, source=Source(frame.transform))
