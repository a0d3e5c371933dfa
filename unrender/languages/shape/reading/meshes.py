"""The triangles of a mesh file or of a trimesh object, checked."""

import io
import warnings
from pathlib import Path

import numpy as np
import trimesh

from unrender.arrays import Array
from unrender.errors import UnrenderError
from unrender.languages.shape.reading.mesh_formats import BAD_INDEX, MAX_TRIANGLES, READIED, TOO_LARGE
from unrender.languages.shape.reading.polygons import mended

_MAX_BYTES = 128 << 20
_FLAT = 1e-4
_FARTHEST = 1e30


def read_triangles(path: Path, form: str) -> Array:
    """trimesh is given the bytes alone, so it cannot open a file or an address that they name."""
    with path.open("rb") as file:
        data = b"" if path.stat().st_size > _MAX_BYTES else file.read(_MAX_BYTES)
        if file.read(1):
            raise UnrenderError(f"larger than the limit of {_MAX_BYTES >> 20} MiB for a mesh")
    try:
        with warnings.catch_warnings(action="ignore"):
            scene = trimesh.load_scene(io.BytesIO(READIED[form](data)), form, skip_materials=True, process=False)
            return triangles_of(scene)
    except UnrenderError:
        raise
    except Exception as error:  # trimesh's parsers raise whatever they run into
        if form in ("obj", "off") and (isinstance(error, IndexError) or "index" in str(error)):
            raise UnrenderError(BAD_INDEX) from None
        cause = " ".join(str(error).split())[:100] or type(error).__name__
        if "unmatched data" in cause or cause.startswith(("could not convert", "invalid literal")):
            cause = "it has something else, such as a word or a decimal comma, where a number should be"
        raise UnrenderError(f"the {form.upper()} file is damaged: {cause}") from None


def triangles_of(geometry: trimesh.Geometry) -> Array:
    """[n, corner, axis], with a scene's transforms applied."""
    placed = [(np.eye(4), geometry)]
    if isinstance(geometry, trimesh.Scene):
        nodes = (geometry.graph[each] for each in geometry.graph.nodes_geometry)
        placed = [(matrix, geometry.geometry[name]) for matrix, name in nodes if name is not None]
    meshes = [(matrix, each) for matrix, each in placed if isinstance(each, trimesh.Trimesh) and len(each.faces)]
    if not meshes:
        points = any(len(getattr(each, "vertices", ())) for _, each in placed)
        raise UnrenderError("it has points but no faces; make a mesh of them" if points else "it holds no faces")
    if sum(len(mesh.faces) for _, mesh in meshes) > MAX_TRIANGLES:
        raise UnrenderError(TOO_LARGE)
    triangles = np.concatenate([_triangles(mesh, matrix) for matrix, mesh in meshes])
    points = (triangles - triangles[0, 0]).reshape(-1, 3)
    if np.ptp(points @ np.linalg.eigh(points.T @ points)[1][:, 0]) <= _FLAT * np.ptp(points):
        raise UnrenderError("the mesh is flat: all its faces lie in one plane")
    return triangles


def _triangles(mesh: trimesh.Trimesh, matrix: Array) -> Array:
    vertices, faces = np.asarray(mesh.vertices), np.asarray(mesh.faces)
    if faces.min() < 0 or faces.max() >= len(vertices):
        raise UnrenderError(BAD_INDEX)
    used = np.zeros(len(vertices), bool)
    used[faces] = True
    vertices = vertices[used] @ matrix[:3, :3].T + matrix[:3, 3]
    if not (np.abs(vertices) < _FARTHEST).all():
        raise UnrenderError("the mesh is damaged: a vertex is NaN or infinite")
    return mended(vertices, (used.cumsum() - 1)[faces])
