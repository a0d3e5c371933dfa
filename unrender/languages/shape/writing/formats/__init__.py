"""The output formats of `shape`. To add one, write a module here, and list it in one of the tables below."""

import io
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeAlias

import numpy as np

from unrender.arrays import Array
from unrender.errors import UnrenderError
from unrender.languages.shape.executor import fill
from unrender.languages.shape.fitting.model import Model
from unrender.languages.shape.frames import UP_BY_FORMAT, Frame, nearest_axes, reoriented, upright_axes
from unrender.languages.shape.grammar import CENTRE, GRAMMAR, X
from unrender.languages.shape.options import ShapeOptions
from unrender.languages.shape.solids.solid import Solid, bounds_of_all
from unrender.languages.shape.writing.colouring import parts_of_program
from unrender.languages.shape.writing.formats.binvox import binvox_file
from unrender.languages.shape.writing.scad.text import scad_file
from unrender.program.statements import Program

ModelWriter: TypeAlias = Callable[[Program, Model, ShapeOptions], str | bytes]
_GLTF_UNIT_MM = 1000


def _write_scad(_: Program, model: Model, options: ShapeOptions) -> str:
    if not model.solids:
        return "// The program has no parts.\n"
    offset = (-_foot(model)).tolist()
    if unit := _cell_mm(model, options):
        about_units = "They are in millimetres."
    elif model.frame and model.unit_mm:
        unit = model.frame.cell_size
        about_units = f"They are in the input's unit, so {model.unit_mm:g} gives millimetres."
    else:
        unit = model.frame.cell_size if model.frame else 1
        source = "the input's unit" if model.frame else "voxels"
        about_units = f"They are in {source}, which a slicer will take for millimetres."
    return scad_file([solid.moved(offset) for solid in model.solids], unit, about_units)


def _write_mesh(file_format: str, program: Program, model: Model, options: ShapeOptions) -> str | bytes:
    """It lies over the input. One that is sized for printing stands on the floor, with the format's up axis."""
    from unrender.languages.shape.writing.formats.meshes import mesh_file  # trimesh is slow to import

    if not model.solids:
        raise UnrenderError("the program has no parts, so it has no mesh")
    axes = upright_axes(UP_BY_FORMAT[file_format])
    frame = model.frame or Frame(axes)
    if size := _cell_mm(model, options):
        size /= _GLTF_UNIT_MM if file_format == "glb" else 1
        frame = Frame(axes, -size * axes @ _foot(model), size)
    return mesh_file(_named_parts(program, model), frame, file_format)


def _foot(model: Model) -> Array:
    """The point on the floor under the middle of the model."""
    bounds = bounds_of_all(model.solids)
    return np.append(bounds[X, 0], bounds[1:].mean(1))


def _cell_mm(model: Model, options: ShapeOptions) -> float | None:
    """The length of a cell in millimetres, if the user has asked for a size."""
    if options.height_mm:
        return options.height_mm / float(np.ptp(bounds_of_all(model.solids)[X]))
    return options.input_unit_mm and options.input_unit_mm * (model.frame.cell_size if model.frame else 1)


def _named_parts(program: Program, model: Model) -> dict[str, list[Solid]]:
    """The solids of each written call, and then by name those that stand for none."""
    written = parts_of_program(program)
    numbers = {call: number for number, part in reversed(list(enumerate(written))) for call in part.calls}
    calls = GRAMMAR.unroll(program)
    parts: dict[tuple[int, str], list[Solid]] = defaultdict(list)
    for solid in model.solids:
        number = len(written) if solid.call is None else numbers[calls[solid.call]]
        parts[number, solid.name if solid.call is None else written[number].name].append(solid)
    return {f"{place}_{key[1]}": parts[key] for place, key in enumerate(sorted(parts), 1)}


MODEL_FORMATS: Mapping[str, ModelWriter] = {
    "scad": _write_scad,
    **{suffix: partial(_write_mesh, suffix) for suffix in ("glb", "ply", "obj", "stl")},
}
"""The formats that hold the fitted model, by file suffix. A mesh format needs its up axis in `UP_BY_FORMAT`."""


def _write_npy(program: Program, _: Frame | None) -> bytes:
    """The array is the grid itself, with x up, whatever the input was."""
    np.save(file := io.BytesIO(), fill(GRAMMAR.unroll(program)))
    return file.getvalue()


def _write_binvox(program: Program, frame: Frame | None) -> bytes:
    frame = frame or Frame(upright_axes(UP_BY_FORMAT["binvox"]))
    cells = reoriented(fill(GRAMMAR.unroll(program)), nearest_axes(frame.axes).T)
    return binvox_file(cells, frame.centre - CENTRE * frame.cell_size, frame.cell_size)


VOXEL_FORMATS: Mapping[str, Callable[[Program, Frame | None], bytes]] = {"npy": _write_npy, "binvox": _write_binvox}
"""The formats that hold the grid. Each is given where that lies in the input, if it is known."""
