"""Fits a program's parts to the input itself.

The calls are only where the fit starts. Each becomes the solid that best explains the space near it, solids are added
for what the search missed, posts are measured on the mesh, near regularities are made exact, and what was one piece is
joined into one.
"""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from unrender.arrays import Array
from unrender.contracts.problem import Problem
from unrender.languages.shape.fitting.covering import covering_mesh, covering_voxels
from unrender.languages.shape.fitting.matching import matched
from unrender.languages.shape.fitting.occupancy import occupancy_of_mesh, occupancy_of_voxels
from unrender.languages.shape.fitting.regularising import regularised
from unrender.languages.shape.fitting.sections import Surface
from unrender.languages.shape.frames import Frame, SourceMesh
from unrender.languages.shape.grammar import CENTRE
from unrender.languages.shape.solids.joining import joined, sunk
from unrender.languages.shape.solids.solid import Solid
from unrender.program.statements import Call

_MAX_CALLS = 128
"""Of a longer program, only the largest calls are fitted. Real ones are far shorter."""


def fitted_solids(problem: Problem, calls: Sequence[Call]) -> list[Solid]:
    seeds = [Solid.of(call, index) for index, call in enumerate(calls)]
    largest = sorted(seeds, key=lambda seed: -seed.volume)
    corners = _mesh_corners(problem)
    occupancy = occupancy_of_voxels(problem.target) if corners is None else occupancy_of_mesh(corners, problem.target)
    if not occupancy.filled.any():
        return seeds
    if corners is not None:
        solids = matched(
            covering_mesh(occupancy, Surface(corners), largest[:_MAX_CALLS]) or largest[:_MAX_CALLS], seeds
        )
        solids = sunk(regularised(solids, occupancy.bounds))
    else:
        solids = regularised(covering_voxels(occupancy, largest[:_MAX_CALLS]), occupancy.bounds) + largest[_MAX_CALLS:]
    return joined(solids, _pieces(solids, problem.target))


def _mesh_corners(problem: Problem) -> Array | None:
    """If the input is a mesh, its triangles in a program's coordinates, [axis, corner, triangle]."""
    if problem.source is None or not isinstance(problem.source.data, SourceMesh):
        return None
    frame = Frame.of_transform(problem.source.transform)
    offsets = (problem.source.data.triangles - frame.centre).T
    return np.tensordot(frame.axes.T / frame.cell_size, offsets, 1)


def _pieces(solids: Sequence[Solid], voxels: Array) -> list[int]:
    """For each solid, the label of the connected voxels that lie nearest to its middle."""
    labels, count = ndimage.label(voxels, np.ones((3, 3, 3)))
    if count == 1:
        return [1] * len(solids)
    cells = np.argwhere(voxels)
    nearest = (np.abs(cells + 0.5 - CENTRE - solid.ends.mean(0)).sum(1).argmin() for solid in solids)
    return [int(labels[tuple(cells[index])]) for index in nearest]
