"""Shape programs as mesh files."""

import io

import numpy as np
import pytest
import trimesh
from PIL import ImageColor

from tests.support.shape_files import (
    assert_mesh_is_solid_of,
    loaded_mesh,
)
from tests.support.shapes import CHAIR, CHAIR_TEXT, PROGRAM_TEXTS, program_of, samples
from unrender.errors import UnrenderError
from unrender.languages.shape.frames import Frame, upright_axes
from unrender.languages.shape.grammar import GRAMMAR
from unrender.languages.shape.language import Shape
from unrender.languages.shape.writing.colouring import COLOURS, parts_of_calls, parts_of_program
from unrender.program.parser import parse


@pytest.mark.parametrize("name", [name for name in PROGRAM_TEXTS if name != "past the edge"])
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


@pytest.mark.parametrize("file_format", ["stl", "obj", "ply", "glb"])
def test_parts_that_meet_along_an_edge_or_at_a_corner_are_watertight(file_format):
    corners = ((0, 0, 0), (2, 2, 0), (4, 4, 2), (0, 0, 2))
    program = program_of(*(f"locker(x={x}, y={y}, z={z}, dx=2, dy=2, dz=2)" for x, y, z in corners))
    mesh = loaded_mesh(Shape().writers[file_format](program, None), file_format)
    mesh.merge_vertices(merge_tex=True, merge_norm=True)
    assert mesh.is_watertight
    assert mesh.volume == pytest.approx(32, rel=0.005)
    assert mesh.body_count == (4 if file_format == "glb" else 1)


def test_random_programs_are_watertight():
    for example in samples(12):
        assert loaded_mesh(Shape().writers["stl"](example.program, example.problem), "stl").is_volume


def test_an_obj_names_its_parts():
    lines = Shape().writers["obj"](CHAIR, None).splitlines()
    assert [line for line in lines if line.startswith("g ")] == ["g 1_rect_top", "g 2_back", "g 3_leg"]


def test_only_voxels_are_cut_off_at_the_grid_and_they_say_so():
    program = program_of(PROGRAM_TEXTS["past the edge"])
    assert loaded_mesh(Shape().writers["stl"](program, None), "stl").bounds[1, 2] == 26
    warned = {form for form in Shape().writers if Shape().export_warnings(program, form)}
    assert warned == {"npy", "binvox", "png"}
    assert "cuts off back, leg" in Shape().export_warnings(program, "npy")[0]
    assert not Shape().export_warnings(program_of("locker(x=-16, y=-16, z=-16, dx=32, dy=32, dz=32)"), "npy")


@pytest.mark.parametrize(
    ("options", "file_format", "up", "height"),
    [({"height": "9cm"}, "stl", 2, 90), ({"height": 90}, "glb", 1, 0.09), ({"input_unit": "in"}, "obj", 1, 24 * 25.4)],
)
def test_a_sized_mesh_stands_on_the_floor(options, file_format, up, height):
    mesh = loaded_mesh(Shape().with_options(**options).writers[file_format](CHAIR, None), file_format)
    assert np.allclose(mesh.bounds[:, up], (0, height), atol=1e-4 * height)


@pytest.mark.parametrize(("height", "cause"), [("tall", "as in 90mm"), ("0mm", "1mm to 100m"), ("-3", "as in 90mm")])
def test_a_bad_height_is_named(height, cause):
    with pytest.raises(UnrenderError, match=f"height: .*{cause}"):
        Shape().with_options(height=height)


def test_objects_with_a_common_outer_edge_stay_closed():
    program = program_of("locker(x=0, y=0, z=0, dx=6, dy=4, dz=4)", "rect_top(x=4, y=2, z=2, dx=2, ry=2, rz=2)")
    mesh = loaded_mesh(Shape().writers["glb"](program, None), "glb")
    mesh.merge_vertices(merge_tex=True, merge_norm=True)
    assert mesh.is_watertight
