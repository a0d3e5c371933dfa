"""Written files lie over their input, and can be read back."""

import io

import numpy as np
import pytest
import trimesh

from tests.support.shape_files import (
    chair_mesh,
    loaded_mesh,
)
from tests.support.shapes import CHAIR_TEXT, voxels
from unrender.contracts.problem import Problem
from unrender.languages.input_files import only_problem
from unrender.languages.shape.frames import Frame
from unrender.languages.shape.grammar import GRAMMAR
from unrender.languages.shape.language import Shape
from unrender.program.parser import parse


@pytest.mark.parametrize("file_format", ["glb", "ply", "obj", "stl"])
def test_a_result_lies_over_its_input(file_format):
    original = chair_mesh("-x").apply_transform(trimesh.transformations.rotation_matrix(np.pi / 2, (1, 0, 0)))
    original.apply_scale(0.01).apply_translation((0.1, 0, -0.2))
    problem, program = Shape().with_options(up="-x").convert(original), parse(CHAIR_TEXT, GRAMMAR)
    mesh = loaded_mesh(Shape().writers[file_format](program, problem), file_format)
    assert np.allclose(mesh.bounds, original.bounds, atol=1e-6)
    assert np.allclose(mesh.center_mass, original.center_mass, atol=1e-6)
    assert mesh.volume == pytest.approx(abs(original.volume), rel=0.005)


@pytest.mark.parametrize("file_format", ["npy", "binvox"])
def test_voxels_read_back(tmp_path, file_format):
    program = parse(CHAIR_TEXT, GRAMMAR)
    (path := tmp_path / f"a.{file_format}").write_bytes(Shape().writers[file_format](program, None))
    assert np.array_equal(only_problem(Shape(), path).target, voxels(program))


def test_another_reader_finds_binvox_over_the_input():
    problem = Shape().convert(source := chair_mesh().apply_translation((3, 2, 1)))
    grid = trimesh.load(io.BytesIO(Shape().writers["binvox"](parse(CHAIR_TEXT, GRAMMAR), problem)), "binvox")
    assert np.allclose(grid.bounds, source.bounds, atol=2 * Frame.of_transform(problem.source.transform).cell_size)


@pytest.mark.parametrize("has_problem", [False, True], ids=["no problem", "no source"])
@pytest.mark.parametrize(("file_format", "up"), [("obj", 1), ("stl", 2)])
def test_without_a_source_the_format_says_which_way_is_up(file_format, up, has_problem):
    post = parse("leg(x=0, y=-1, z=-1, dx=9, dy=2, dz=2)", GRAMMAR)
    content = Shape().writers[file_format](post, Problem(voxels(post)) if has_problem else None)
    assert loaded_mesh(content, file_format).bounds[:, up] == pytest.approx([0, 9], abs=0.01)
