"""Writes a model as a mesh that can be printed. manifold3d merges the solids."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import cast

import numpy as np
import trimesh
from manifold3d import Manifold, OpType
from PIL import ImageColor

from unrender.arrays import Array
from unrender.languages.shape.frames import Frame
from unrender.languages.shape.solids.solid import OVERLAP, Solid, bounds_of_all
from unrender.languages.shape.writing.colouring import COLOURS

_SLIVER = OVERLAP / 8
"""Edges that are shorter than this share of the whole are collapsed, since a file's numbers could not hold them."""


def mesh_file(parts: Mapping[str, Sequence[Solid]], frame: Frame, file_format: str) -> bytes | str:
    """`parts` are given by name. A GLB has a closed object for each, and the other formats one surface for all."""
    bounds = bounds_of_all(solid for solids in parts.values() for solid in solids)
    size = float(np.ptp(bounds, axis=1).max())
    colours = np.array([ImageColor.getrgb(colour) for colour, _ in zip(cycle(COLOURS), parts)], np.uint8)
    if file_format == "glb":
        scene, taken = trimesh.Scene(), set[bytes]()
        for index, (name, solids) in enumerate(parts.items()):
            margin = OVERLAP * size * (1 + index / len(parts))
            mesh = _placed(_union(solids, margin, bounds), frame, size)[0]
            # Objects that shared an edge would not be closed to a reader that merges vertices.
            if taken & set(map(bytes, mesh.vertices)):
                mesh = _placed(_union(solids, margin, bounds + np.array([margin, -margin]) / 2), frame, size)[0]
            taken |= set(map(bytes, mesh.vertices))
            colour = [*(colours[index] / 255) ** 2.2, 1.0]  # glTF's colours are linear, and its default is metal
            material = trimesh.visual.material.PBRMaterial(solids[0].name, baseColorFactor=colour, metallicFactor=0.0)
            mesh.visual = trimesh.visual.TextureVisuals(material=material)
            scene.add_geometry(mesh, geom_name=name)
        return bytes(scene.export(file_type="glb"))
    unions = [_union(solids, OVERLAP * size, bounds).as_original() for solids in parts.values()]
    mesh, origins = _placed(Manifold.batch_boolean(unions, OpType.Add), frame, size)
    owners = np.searchsorted([union.original_id() for union in unions], origins).clip(max=len(unions) - 1)
    areas = np.zeros((len(mesh.vertices), len(parts)))
    np.add.at(areas, (mesh.faces, owners[:, None]), mesh.area_faces[:, None])
    if file_format == "obj":
        return _obj_file(mesh, colours[areas.argmax(1)], owners, list(parts))
    mesh.visual = trimesh.visual.ColorVisuals(mesh, vertex_colors=colours[areas.argmax(1)])
    return cast(bytes, mesh.export(file_type=file_format))


def _union(solids: Sequence[Solid], margin: float, bounds: Array) -> Manifold:
    """Each solid grows by the margin, though not past the bounds."""
    hulls = [Manifold.hull_points(solid.grown(margin).corners().clip(*bounds.T)) for solid in solids]
    return Manifold.batch_boolean(hulls, OpType.Add)


def _placed(solid: Manifold, frame: Frame, size: float) -> tuple[trimesh.Trimesh, Array]:
    """The surface in a file's coordinates, and for each face the id of the original that it comes from."""
    surface = solid.simplify(_SLIVER * size).transform(frame.transform[:3]).to_mesh64()
    origins = np.repeat(surface.run_original_id, np.diff(surface.run_index).astype(int) // 3)
    return trimesh.Trimesh(surface.vert_properties[:, :3], surface.tri_verts, process=False), origins


def _obj_file(mesh: trimesh.Trimesh, colours: Array, owners: Array, names: Sequence[str]) -> str:
    """The parts are groups over one list of vertices. trimesh would give each its own, and open the surface."""
    rows = zip(mesh.vertices.tolist(), (colours / 255).tolist(), strict=True)
    lines = ["v {:.12g} {:.12g} {:.12g} {:.3f} {:.3f} {:.3f}".format(*point, *colour) for point, colour in rows]
    for index in np.unique(owners).tolist():
        lines += [f"g {names[index]}", *("f {} {} {}".format(*face) for face in (mesh.faces[owners == index] + 1))]
    return "\n".join(lines) + "\n"
