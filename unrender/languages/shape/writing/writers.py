"""The forms in which a shape can be written."""

import io
from functools import partial
from types import MappingProxyType

import numpy as np

from unrender.contracts.language import Writer
from unrender.contracts.problem import Problem
from unrender.languages.shape.executor import fill
from unrender.languages.shape.frames import along, frame_for
from unrender.languages.shape.grammar import CENTRE, GRAMMAR
from unrender.languages.shape.reading import binvox
from unrender.languages.shape.writing import scad, views
from unrender.program.statements import Program


def _scad(program: Program, problem: Problem | None) -> str:
    return scad.document(program, frame_for(problem, "scad"))


def _mesh(form: str, program: Program, problem: Problem | None) -> str | bytes:
    from unrender.languages.shape.writing.mesh_writer import mesh_file  # trimesh is slow to import

    return mesh_file(program, frame_for(problem, form), form)


def _npy(program: Program, problem: Problem | None) -> bytes:
    np.save(file := io.BytesIO(), fill(GRAMMAR.unroll(program)))
    return file.getvalue()


def _binvox(program: Program, problem: Problem | None) -> bytes:
    frame = frame_for(problem, "binvox")
    cells = along(fill(GRAMMAR.unroll(program)), frame.axes.T)
    return binvox.written(cells, frame.centre - CENTRE * frame.side, frame.side)


_MESHES: dict[str, Writer] = {form: partial(_mesh, form) for form in ("glb", "ply", "obj", "stl")}
WRITERS = MappingProxyType({"scad": _scad, **_MESHES, "npy": _npy, "binvox": _binvox, "png": views.png})
