"""Problems from mesh files, voxel files and Python values. `up` overrides the up axis that the format has."""

from pathlib import Path

import numpy as np

from unrender.arrays import Array
from unrender.contracts.problem import Problem
from unrender.errors import UnrenderError
from unrender.files import naming
from unrender.languages.shape.frames import UP_BY_FORMAT, Frame, PlacedProblem, along, standing, standing_array
from unrender.languages.shape.grammar import CENTRE, SIZE
from unrender.languages.shape.reading import arrays, binvox
from unrender.languages.shape.reading.facing import faced
from unrender.languages.shape.reading.mesh_formats import READIED

_STACKS = {"npy": arrays.read_npy, "npz": arrays.read_npz, "h5": arrays.read_hdf5, "hdf5": arrays.read_hdf5}
SUFFIXES = tuple(f".{each}" for each in (*READIED, "binvox", *_STACKS))
_TRIMESH_UP = "z"


def read_shapes(path: Path, up: str | None) -> list[Problem | UnrenderError]:
    form = path.suffix.lower().removeprefix(".")
    with naming(path):
        if not path.stat().st_size and path.is_file():
            raise UnrenderError("the file is empty")
        if form in READIED:
            from unrender.languages.shape.reading.meshes import read_triangles  # trimesh is slow to import

            return [_of_triangles(read_triangles(path, form), up or UP_BY_FORMAT[form])]
        if form == "binvox":
            cells, corner, side = binvox.read(path)
            up = up or UP_BY_FORMAT[form]
            return [_of_grid(cells, Frame(standing(up), corner, side), up != UP_BY_FORMAT[form])]
        if form not in _STACKS:
            raise UnrenderError(f"the shape language reads {' '.join(SUFFIXES)}")
        stack = _STACKS[form](path)
    problems: list[Problem | UnrenderError] = []
    for number, grid in enumerate(stack, 1):
        name = f"shape {number}" if len(stack) > 1 else ""
        try:
            with naming(f"{path}, {name}" if name else path):
                problems.append(_of_array(grid, up, name))
        except UnrenderError as error:
            problems.append(error.with_traceback(None))  # or it would keep the whole stack alive
    return problems


def shape_of(value: object, up: str | None) -> Problem:
    if _is_mesh(value):
        from unrender.languages.shape.reading.meshes import triangles_of

        form = getattr(getattr(value, "source", None), "file_type", None)
        return _of_triangles(triangles_of(value), up or UP_BY_FORMAT.get(form or "", _TRIMESH_UP))  # type: ignore[arg-type]
    try:
        array = np.asarray(value)
    except ValueError:
        raise UnrenderError("the rows of the array differ in length") from None
    if not array.ndim:
        raise UnrenderError(f"expected a path, a trimesh mesh or an array of voxels, not {type(value).__name__}")
    stack = array.reshape(arrays.check_size(array.shape, array.dtype))
    if len(stack) > 1:
        raise UnrenderError(f"the array is a stack of {len(stack)} grids; pass one at a time")
    return _of_array(stack[0].copy(), up)


def _is_mesh(value: object) -> bool:
    return any(each.__module__ == "trimesh.parent" for each in type(value).__mro__)


def _of_triangles(triangles: Array, up: str) -> Problem:
    from unrender.languages.shape.reading.voxeliser import from_triangles  # SciPy is slow to import

    cells, centre, side = from_triangles(triangles)
    axes = faced(cells, standing(up))
    return PlacedProblem(along(cells, axes), frame=Frame(axes, centre, side))


def _of_array(grid: Array, up: str | None, name: str = "") -> Problem:
    if grid.shape == (SIZE,) * 3 and up in (None, "x"):
        return Problem(np.ascontiguousarray(arrays.filled(grid)), name=name)
    return _of_grid(grid, Frame(standing_array(up or "x")), True, name)


def _of_grid(grid: Array, given: Frame, reoriented: bool, name: str = "") -> Problem:
    """`given` has the grid's lowest corner for its centre."""
    cells, centre, side = arrays.filled(grid), np.full(3, CENTRE), 1.0
    if rescaled := grid.shape != (SIZE,) * 3:
        from unrender.languages.shape.reading.voxeliser import from_cells

        cells, centre, side = from_cells(cells)
    axes = faced(cells, given.axes) if rescaled or reoriented else given.axes
    frame = Frame(axes, given.centre + centre * given.side, side * given.side)
    return PlacedProblem(along(cells, axes), name=name, frame=frame)
