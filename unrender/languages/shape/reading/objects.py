"""Problems from the Python objects that `unrender.solve` takes: trimesh meshes and scenes, and arrays of voxels."""

from typing import TYPE_CHECKING, TypeGuard

import numpy as np

from unrender.contracts.problem import Problem
from unrender.errors import UnrenderError
from unrender.languages.shape.frames import UP_BY_FORMAT
from unrender.languages.shape.options import ShapeOptions
from unrender.languages.shape.reading.arrays import checked_stack_shape
from unrender.languages.shape.reading.problems import problem_of_array, problem_of_mesh

if TYPE_CHECKING:
    import trimesh

_TRIMESH_UP = "z"
"""The up axis of a mesh that was not loaded from a file."""


def problem_of_object(value: object, options: ShapeOptions) -> Problem:
    """A mesh that trimesh loaded has the usual up axis of its file's format."""
    if _is_mesh(value):
        from unrender.languages.shape.reading.meshes import mesh_of  # trimesh is slow to import

        file_format = getattr(getattr(value, "source", None), "file_type", None)
        return problem_of_mesh(mesh_of(value), UP_BY_FORMAT.get(file_format or "", _TRIMESH_UP), options)
    try:
        array = np.asarray(value)
    except ValueError:
        raise UnrenderError("the rows of the array differ in length") from None
    if not array.ndim:
        raise UnrenderError(f"expected a path, a trimesh mesh or an array of voxels, not {type(value).__name__}")
    stack = array.reshape(checked_stack_shape(array.shape, array.dtype))
    if len(stack) > 1:
        raise UnrenderError(f"the array is a stack of {len(stack)} grids; pass one at a time")
    return problem_of_array(stack[0].copy(), options.up)


def _is_mesh(value: object) -> TypeGuard["trimesh.Geometry"]:
    """Tells without importing trimesh."""
    return any(base.__module__ == "trimesh.parent" for base in type(value).__mro__)
