"""The input formats of `shape`, each with its reader."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TypeAlias

from unrender.arrays import Array
from unrender.contracts.problem import Problem
from unrender.errors import UnrenderError
from unrender.files import naming
from unrender.languages.shape.frames import UP_BY_FORMAT, upright_axes
from unrender.languages.shape.options import ShapeOptions
from unrender.languages.shape.reading import arrays
from unrender.languages.shape.reading.binvox import read_binvox
from unrender.languages.shape.reading.problems import problem_of_array, problem_of_grid, problem_of_mesh

Reader: TypeAlias = Callable[[Path, ShapeOptions], Sequence[Problem | UnrenderError]]
"""Takes a file and the user's options. Returns the file's problems, with an error in place of each bad one."""


def _format_of(path: Path) -> str:
    return path.suffix.lower().removeprefix(".")


def _read_mesh(path: Path, options: ShapeOptions) -> list[Problem]:
    from unrender.languages.shape.reading.meshes import read_mesh  # trimesh is slow to import

    file_format = _format_of(path)
    return [problem_of_mesh(read_mesh(path, file_format), UP_BY_FORMAT[file_format], options)]


def _read_binvox(path: Path, options: ShapeOptions) -> list[Problem]:
    return [problem_of_grid(*read_binvox(path), upright_axes, options.up, usual_up=UP_BY_FORMAT["binvox"])]


def _read_stack(load: Callable[[Path], Array], path: Path, options: ShapeOptions) -> list[Problem | UnrenderError]:
    """`load` returns a stack of grids, [grid, x, y, z]."""
    stack = load(path)
    problems: list[Problem | UnrenderError] = []
    for number, grid in enumerate(stack, 1):
        name = f"shape {number}" if len(stack) > 1 else ""
        try:
            with naming(f"{path}, {name}" if name else path):
                problems.append(problem_of_array(grid, options.up, name))
        except UnrenderError as error:
            problems.append(error.with_traceback(None))  # or it would keep the whole stack alive
    return problems


READERS: Mapping[str, Reader] = {
    **dict.fromkeys(("obj", "off", "stl", "ply", "glb", "gltf", "3mf"), _read_mesh),
    "binvox": _read_binvox,
    "npy": partial(_read_stack, arrays.read_npy),
    "npz": partial(_read_stack, arrays.read_npz),
    "h5": partial(_read_stack, arrays.read_hdf5),
    "hdf5": partial(_read_stack, arrays.read_hdf5),
}
"""The reader of each format, by its file suffix with no dot.

To add a format, add its reader here, and its suffix to `BUILT_IN` in `unrender/languages/registry.py`. The registry
repeats the suffixes so that a file can pick its language without the language being loaded, and a test checks that
the two lists agree. A mesh format also needs its usual up axis in `frames.UP_BY_FORMAT`, and its checks in
`meshes.py`.
"""
SUFFIXES = tuple(f".{file_format}" for file_format in READERS)


def read_file(path: Path, options: ShapeOptions) -> Sequence[Problem | UnrenderError]:
    """Returns the problems in a file."""
    with naming(path):
        if not path.stat().st_size and path.is_file():
            raise UnrenderError("the file is empty")
        if (reader := READERS.get(_format_of(path))) is None:
            raise UnrenderError(f"the shape language reads {' '.join(SUFFIXES)}")
        return reader(path, options)
