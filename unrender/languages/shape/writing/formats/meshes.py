"""Writes a program as a mesh file, with a closed solid for each call."""

from typing import cast

import numpy as np
import trimesh
from PIL import ImageColor

from unrender.errors import UnrenderError
from unrender.languages.shape.executor import fill
from unrender.languages.shape.frames import Frame
from unrender.languages.shape.grammar import CENTRE
from unrender.languages.shape.writing.colouring import ColouredPart, parts_of_program
from unrender.languages.shape.writing.solids import corners_of
from unrender.program.statements import Call, Program


def mesh_file(program: Program, frame: Frame, file_format: str) -> bytes | str:
    scene = trimesh.Scene()
    for number, part in enumerate(parts_of_program(program), 1):
        if solids := [_solid(call) for call in dict.fromkeys(part.calls) if fill([call]).any()]:
            mesh = cast(trimesh.Trimesh, trimesh.util.concatenate(solids))
            mesh.vertices = mesh.vertices @ frame.transform[:3, :3].T + frame.centre
            if np.linalg.det(frame.axes) < 0:  # a reflection turns the faces inside out
                mesh.invert()
            _paint(mesh, part, file_format)
            scene.add_geometry(mesh, geom_name=f"{number}_{part.name}")
    if scene.is_empty:
        raise UnrenderError("the program fills no cell, so it has no mesh")
    if file_format == "obj":
        digits = max(6, 6 - int(np.log10(frame.cell_size)))
        return trimesh.exchange.obj.export_obj(scene, include_normals=False, digits=digits, header=None)
    return (scene if file_format == "glb" else scene.to_mesh()).export(file_type=file_format)


def _solid(call: Call) -> trimesh.Trimesh:
    """The convex solid of a call. It is cut off where it leaves the grid, as its voxels are."""
    solid = trimesh.convex.convex_hull(corners_of(call))
    for inward in (*np.eye(3), *-np.eye(3)):
        if (solid.vertices @ inward).min() < -CENTRE:
            kept = trimesh.intersections.slice_faces_plane(solid.vertices, solid.faces, inward, -CENTRE * inward)[0]
            solid = trimesh.convex.convex_hull(kept)
    return solid


def _paint(mesh: trimesh.Trimesh, part: ColouredPart, file_format: str) -> None:
    rgb = np.array(ImageColor.getrgb(part.colour))
    if file_format == "glb":  # glTF's colours are linear, and a surface with no material is metal
        colour = [*(rgb / 255) ** 2.2, 1.0]
        material = trimesh.visual.material.PBRMaterial(part.name, baseColorFactor=colour, metallicFactor=0.0)
        mesh.visual = trimesh.visual.TextureVisuals(material=material)
    else:
        mesh.visual = trimesh.visual.ColorVisuals(mesh, vertex_colors=rgb.astype(np.uint8))
