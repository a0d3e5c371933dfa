"""The output formats of `shape`. To add one, write a module here and list it in `FORMATS`."""

import io
from collections.abc import Mapping
from functools import partial
from types import MappingProxyType

import numpy as np

from unrender.contracts.language import Writer
from unrender.contracts.problem import Problem
from unrender.languages.shape.executor import fill
from unrender.languages.shape.frames import output_frame, reoriented
from unrender.languages.shape.grammar import CENTRE, GRAMMAR
from unrender.languages.shape.writing import views
from unrender.languages.shape.writing.formats.binvox import binvox_file
from unrender.languages.shape.writing.formats.scad import scad_file
from unrender.program.statements import Program


def _write_scad(program: Program, problem: Problem | None) -> str:
    return scad_file(program, output_frame(problem, "scad"))


def _write_mesh(file_format: str, program: Program, problem: Problem | None) -> str | bytes:
    from unrender.languages.shape.writing.formats.meshes import mesh_file  # trimesh is slow to import

    return mesh_file(program, output_frame(problem, file_format), file_format)


def _write_npy(program: Program, problem: Problem | None) -> bytes:
    """The array is the grid itself, with x up, whatever the input was."""
    np.save(file := io.BytesIO(), fill(GRAMMAR.unroll(program)))
    return file.getvalue()


def _write_binvox(program: Program, problem: Problem | None) -> bytes:
    frame = output_frame(problem, "binvox")
    cells = reoriented(fill(GRAMMAR.unroll(program)), frame.axes.T)
    return binvox_file(cells, frame.centre - CENTRE * frame.cell_size, frame.cell_size)


FORMATS: Mapping[str, Writer] = MappingProxyType(
    {
        "scad": _write_scad,
        "glb": partial(_write_mesh, "glb"),
        "ply": partial(_write_mesh, "ply"),
        "obj": partial(_write_mesh, "obj"),
        "stl": partial(_write_mesh, "stl"),
        "npy": _write_npy,
        "binvox": _write_binvox,
        "png": views.png_file,
    }
)
"""The writer of each format, by its file suffix with no dot.

A format that has coordinates calls `output_frame`, so that the result lies over the
input, and needs its usual up axis in `frames.UP_BY_FORMAT`.
"""
