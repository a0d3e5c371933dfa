"""Makes a problem of triangles or voxels: scaled to the grid, stood upright, and turned to face the front.

Its `source` records the way back to the input's coordinates. In an array's coordinates, the cell at index (i, j, k)
reaches from (i, j, k) to (i + 1, j + 1, k + 1).
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from unrender.arrays import Array
from unrender.contracts.problem import Problem, Source
from unrender.languages.shape.frames import Frame, SourceMesh, reoriented, upright_array_axes, upright_axes
from unrender.languages.shape.grammar import CENTRE, SIZE
from unrender.languages.shape.options import ShapeOptions
from unrender.languages.shape.reading.arrays import occupancy
from unrender.languages.shape.reading.orientation import front_facing_axes
from unrender.languages.shape.reading.up import MIN_ODDS, found_up, note_on_up

_MIN_ODDS_FOR_READY_GRID = 100
"""A grid of 32 was most likely made for this language, so it takes more to turn it."""


def problem_of_mesh(mesh: SourceMesh, usual_up: str, options: ShapeOptions) -> Problem:
    """`mesh`, less any floor, is kept as the `data` of the source."""
    from unrender.languages.shape.reading.placing import placed  # SciPy is slow to import

    triangles, rotation, (cells, centre, cell_size), up, notes = placed(mesh.triangles, usual_up, options)
    axes = front_facing_axes(cells, upright_axes(up))
    frame = Frame(rotation @ axes, rotation @ centre, cell_size)
    source = Source(frame.transform, SourceMesh(triangles, mesh.unit_mm))
    return Problem(reoriented(cells, axes), source=source, notes=notes)


def problem_of_array(grid: Array, up: str | None, name: str = "") -> Problem:
    """An array of the grid's own size with x up is the target as it stands, so that problem has no source."""
    problem = problem_of_grid(grid, np.zeros(3), 1.0, upright_array_axes, up, usual_up="x")
    is_as_given = grid.shape == (SIZE,) * 3 and up in (None, "x") and not problem.notes
    return replace(problem, name=name, source=None if is_as_given else problem.source)


def problem_of_grid(
    grid: Array, corner: Array, cell_size: float, axes_of: Callable[[str], Array], up: str | None, *, usual_up: str
) -> Problem:
    """`corner` is the lowest corner of `grid`, and `cell_size` the side of its cells, in the file's coordinates.

    `axes_of` gives the axes for an up axis. A grid of 32 with the usual one is not turned to face the front.
    """
    cells, centre, scale = occupancy(grid), np.full(3, CENTRE), 1.0
    if needs_resampling := grid.shape != (SIZE,) * 3:
        from unrender.languages.shape.reading.voxeliser import resampled

        cells, centre, scale = resampled(cells)
    found = up or found_up(cells, usual_up, MIN_ODDS if needs_resampling else _MIN_ODDS_FOR_READY_GRID)
    axes = axes_of(found)
    if needs_resampling or found != usual_up:
        axes = front_facing_axes(cells, axes)
    source = Source(Frame(axes, corner + centre * cell_size, scale * cell_size).transform)
    return Problem(reoriented(cells, axes), source=source, notes=() if up else note_on_up(found, usual_up))
