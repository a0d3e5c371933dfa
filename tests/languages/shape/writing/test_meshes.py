"""Shape programs as mesh files."""

import io

import pytest
import trimesh
from PIL import ImageColor

from tests.support.shape_files import (
    assert_mesh_is_solid_of,
    loaded_mesh,
)
from tests.support.shapes import CHAIR_TEXT, PROGRAM_TEXTS
from unrender.languages.shape.frames import Frame, upright_axes
from unrender.languages.shape.grammar import GRAMMAR
from unrender.languages.shape.language import Shape
from unrender.languages.shape.writing.colouring import COLOURS, parts_of_calls, parts_of_program
from unrender.program.parser import parse


@pytest.mark.parametrize("name", PROGRAM_TEXTS)
def test_a_mesh_is_the_solid_that_the_executor_fills(name):
    program = parse(PROGRAM_TEXTS[name], GRAMMAR)
    assert_mesh_is_solid_of(
        loaded_mesh(Shape().writers["ply"](program, None), "ply"), Frame(upright_axes("y")), program
    )


def test_each_statement_has_a_name_and_a_colour():
    program = parse(CHAIR_TEXT, GRAMMAR)
    scene = trimesh.load_scene(io.BytesIO(Shape().writers["glb"](program, None)), "glb")
    assert list(scene.geometry) == ["1_rect_top", "2_leg", "3_board"]
    assert len({tuple(mesh.visual.material.baseColorFactor) for mesh in scene.geometry.values()}) == 3
    colours = trimesh.load_mesh(
        io.BytesIO(Shape().writers["ply"](program, None)), "ply", process=False
    ).visual.vertex_colors
    assert set(map(tuple, colours[:, :3].tolist())) == set(map(ImageColor.getrgb, COLOURS[:3]))
    assert parts_of_calls(GRAMMAR.unroll(program)) == parts_of_program(program)
