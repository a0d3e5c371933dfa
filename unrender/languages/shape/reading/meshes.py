"""Gets the triangles of a mesh file or of a trimesh object, and checks them."""

import io
from pathlib import Path

import numpy as np
import trimesh

from unrender.arrays import Array
from unrender.errors import UnrenderError
from unrender.languages.shape.frames import SourceMesh
from unrender.languages.shape.reading import mesh_formats
from unrender.languages.shape.reading.gltf import preprocess_gltf
from unrender.languages.shape.reading.mesh_formats import BAD_INDEX, MAX_BYTES, MAX_TRIANGLES, TOO_LARGE
from unrender.languages.shape.reading.polygons import with_concave_polygons_recut
from unrender.languages.shape.reading.surfaces import area_vectors, is_flat
from unrender.languages.shape.reading.threemf import preprocess_3mf
from unrender.warning_filters import ignoring_warnings

_PREPROCESSORS = {
    "obj": mesh_formats.preprocess_obj,
    "off": mesh_formats.preprocess_off,
    "stl": mesh_formats.preprocess_stl,
    "ply": mesh_formats.preprocess_ply,
}
_MAX_COORDINATE = 1e30


def read_mesh(path: Path, file_format: str) -> SourceMesh:
    with path.open("rb") as file:
        data = b"" if path.stat().st_size > MAX_BYTES else file.read(MAX_BYTES)
        if file.read(1):
            raise UnrenderError(f"larger than the limit of {MAX_BYTES >> 20} MiB for a mesh")
    try:
        with ignoring_warnings(r"(trimesh|numpy|scipy|PIL|unrender\.languages\.shape)\b"):
            return mesh_of(_scene_of(data, file_format, path.parent))
    except UnrenderError:
        raise
    except Exception as error:  # trimesh's parsers raise whatever they run into
        if file_format in ("obj", "off") and (isinstance(error, IndexError) or "index" in str(error)):
            raise UnrenderError(BAD_INDEX) from None
        cause = " ".join(str(error).split())[:100] or type(error).__name__
        if isinstance(error, KeyError):
            cause = f"{cause} is missing or unknown"
        if isinstance(error, TypeError | AttributeError) and file_format in ("gltf", "glb"):
            cause = "a value in its JSON has the wrong type, such as a number in quotes"
        if "unmatched data" in cause or cause.startswith(("could not convert", "invalid literal")):
            cause = "it has something else, such as a word or a decimal comma, where a number should be"
        raise UnrenderError(f"the {file_format.upper()} file is damaged: {cause}") from None


def _scene_of(data: bytes, file_format: str, folder: Path) -> trimesh.Scene:
    if file_format in ("gltf", "glb"):
        return _loaded(preprocess_gltf(data, folder), "glb")
    if file_format != "3mf":
        return _loaded(_PREPROCESSORS[file_format](data), file_format)
    archive, count = preprocess_3mf(data)
    if (found := len((scene := _loaded(archive, "3mf")).graph.nodes_geometry)) != count:
        raise UnrenderError(f"only {found} of its {count} objects can be read; join them, or export it as STL")
    return scene


def _loaded(data: bytes, file_format: str) -> trimesh.Scene:
    """trimesh is given the bytes alone, so it cannot open a file or an address that they name."""
    return trimesh.load_scene(io.BytesIO(data), file_format, skip_materials=True, process=False)


def mesh_of(geometry: trimesh.Geometry) -> SourceMesh:
    """A scene's transforms are applied."""
    placed = [(np.eye(4), geometry)]
    if isinstance(geometry, trimesh.Scene):
        nodes = (geometry.graph[node] for node in geometry.graph.nodes_geometry)
        placed = [(matrix, geometry.geometry[name]) for matrix, name in nodes if name is not None]
    meshes = [(matrix, mesh) for matrix, mesh in placed if isinstance(mesh, trimesh.Trimesh) and len(mesh.faces)]
    if not meshes:
        has_points = any(len(getattr(item, "vertices", ())) for _, item in placed)
        raise UnrenderError("it has points but no faces; make a mesh of them" if has_points else "it holds no faces")
    if sum(len(mesh.faces) for _, mesh in meshes) > MAX_TRIANGLES:
        raise UnrenderError(TOO_LARGE)
    triangles = np.concatenate([_transformed_triangles(mesh, matrix) for matrix, mesh in meshes])
    if is_flat(triangles):
        raise UnrenderError("the mesh is flat: all its faces lie in one plane")
    if not area_vectors(triangles).any():
        raise UnrenderError("none of its faces has any area")
    return SourceMesh(triangles, _unit_mm(meshes[0][1].units))


def _unit_mm(unit: str | None) -> float | None:
    try:
        return float(f"{trimesh.units.unit_conversion(str(unit), 'millimeters'):.9g}")  # it converts by way of inches
    except ValueError:
        return None


def _transformed_triangles(mesh: trimesh.Trimesh, matrix: Array) -> Array:
    vertices, faces = np.asarray(mesh.vertices), np.asarray(mesh.faces)
    if faces.min() < 0 or faces.max() >= len(vertices):
        raise UnrenderError(BAD_INDEX)
    used = np.zeros(len(vertices), bool)
    used[faces] = True
    vertices = vertices[used] @ matrix[:3, :3].T + matrix[:3, 3]
    if not (np.abs(vertices) < _MAX_COORDINATE).all():
        raise UnrenderError("the mesh is damaged: a vertex is NaN or infinite")
    return with_concave_polygons_recut(vertices, (used.cumsum() - 1)[faces])
