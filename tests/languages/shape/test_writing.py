"""Shape programs as OpenSCAD, meshes, voxels and pictures."""

import io
import subprocess
from itertools import product

import numpy as np
import pytest
import trimesh
from PIL import Image, ImageColor

from tests.languages.shape.test_reading import CHAIR, chair
from unrender.checks.pictures import showable
from unrender.checks.samples import Samples
from unrender.languages.input_files import only_problem
from unrender.languages.shape.frames import Frame, standing
from unrender.languages.shape.grammar import CUBOIDS, GRAMMAR, RECTANGLES, ROUNDS, SQUARES
from unrender.languages.shape.language import Shape
from unrender.languages.shape.writing.colouring import COLOURS, parts_among, parts_of
from unrender.program.parser import parse

SHAPE = Shape()
SEAT = """
rect_top(x=-2, y=0, z=0, dx=2, ry=6, rz=6)
for i in range(2):
    for j in range(2):
        leg(x=-12, y=-6 + 10*i, z=-6 + 10*j, dx=10, dy=2, dz=2)
board(x=0, y=4, z=-6, dx=12, dy=2, dz=6)
"""
TEXTS = {
    "boxes": "\n".join(
        [
            *(f"{name}(x={3 * i - 15}, y=-14, z={i}, dx=2, dy=3, dz=5)" for i, name in enumerate(CUBOIDS)),
            *(f"{name}(x={3 * i}, y=-3, z=4, dx=2, ry=3, rz=5)" for i, name in enumerate(RECTANGLES)),
            *(f"{name}(x={3 * i}, y=9, z=-7, dx=2, r={i + 1})" for i, name in enumerate(SQUARES)),
            "sideboard(x=-9, y=2, z=-9, dx=4, ry=3, dz=2)",
        ]
    ),
    "rounds": "\n".join(f"{name}(x={4 * i}, y={i}, z=-1, dx=2, r={2 + 5 * i})" for i, name in enumerate(ROUNDS)),
    "backs": "back(x=-9, y=2, z=1, dx=13, dy=2, dz=7, tilt=5)\nback(x=-9, y=2, z=-8, dx=8, dy=3, dz=4, tilt=-4)",
    "translations": SEAT,
    "spokes": "for i in range(3):\n    spoke(x=-9, y=1, z=2, dx=2, r=7, quarter=i)",
    "lines": "for i in range(3):\n    line(x=-2, y=1, z=0, x2=-9, y2=8, z2=0, r=1, turn=120*i)",
    "a long body": "for i in range(2):\n    for j in range(2):\n        bar(x=4*i, y=3*j, z=0, dx=1, dy=1, dz=9)\n"
    "    line(x=4*i, y=-5, z=0, x2=4*i, y2=-5, z2=9, r=0)",
    "past the edge": "back(x=5, y=2, z=9, dx=21, dy=3, dz=12, tilt=9)\nleg(x=20, y=0, z=0, dx=2, dy=2, dz=2)",
}


def holds(triangles, offset):
    """Which cells have their centre, moved by `offset`, inside: by the faces that a ray up from it leaves through."""
    y, z = (np.mgrid[:32, :32].reshape(2, -1, 1) - 15.5) + offset[1:, None, None]
    corners = [triangles[:, index] for index in range(3)]
    b, c = corners[1:] + corners[:1], corners[2:] + corners[:2]
    weights = np.array(
        [(p[:, 1] - y) * (q[:, 2] - z) - (p[:, 2] - z) * (q[:, 1] - y) for p, q in zip(b, c, strict=True)]
    )
    column, face = np.nonzero((weights > 0).all(0) | (weights < 0).all(0))
    weights = weights[:, column, face]
    height = (weights * triangles[face, :, 0].T).sum(0) / weights.sum(0)
    winding = np.zeros((32 * 32, 32))
    np.add.at(winding, column, np.sign(weights[0])[:, None] * (height[:, None] > np.arange(32) - 15.5 + offset[0]))
    return winding.T.reshape(32, 32, 32) != 0


def assert_matches(mesh, frame, program):
    """A centre that lies on the surface may count either way."""
    triangles = (mesh.triangles - frame.centre) @ frame.axes / frame.side
    inside = np.array([holds(triangles, 0.04 * np.array(each) + 1e-4 * np.sqrt([2, 3, 5])) for each in NUDGES])
    voxels = SHAPE.execute(GRAMMAR.unroll(program))
    assert mesh.volume > 0
    assert not (inside.all(0) & ~voxels).any()
    assert not (voxels & ~inside.any(0)).any()
    assert np.abs(triangles).max() < 16.001


NUDGES = [each for each in product((-1, 0, 1), repeat=3) if sum(map(abs, each)) in (1, 3)]


def by_openscad(folder, text):
    (folder / "a.scad").write_text(text)
    subprocess.run(["openscad", "--hardwarnings", "-o", "a.stl", "a.scad"], cwd=folder, check=True, timeout=120)
    return trimesh.load_mesh(folder / "a.stl")


def loaded(content, form):
    return trimesh.load_mesh(io.BytesIO(content.encode() if isinstance(content, str) else content), form)


def test_the_samples_use_every_function():
    calls = GRAMMAR.unroll(parse("\n".join(TEXTS.values()), GRAMMAR))
    assert {call.function for call in calls} == set(GRAMMAR.functions)


@pytest.mark.needs("openscad")
@pytest.mark.parametrize("name", TEXTS)
def test_openscad_makes_the_solid_that_the_executor_fills(tmp_path, name):
    text = SHAPE.writers["scad"](program := parse(TEXTS[name], GRAMMAR), None)
    assert text.count("for (") == TEXTS[name].count("for ")
    assert_matches(by_openscad(tmp_path, text), Frame(standing("z")), program)


@pytest.mark.parametrize("name", TEXTS)
def test_a_mesh_is_the_solid_that_the_executor_fills(name):
    program = parse(TEXTS[name], GRAMMAR)
    assert_matches(loaded(SHAPE.writers["ply"](program, None), "ply"), Frame(standing("y")), program)


@pytest.mark.parametrize(
    "form", ["glb", "ply", "obj", "stl", pytest.param("scad", marks=pytest.mark.needs("openscad"))]
)
def test_a_result_lies_over_its_input(tmp_path, form):
    source = chair("-x").apply_transform(trimesh.transformations.rotation_matrix(np.pi / 2, (1, 0, 0)))
    source.apply_scale(0.01).apply_translation((0.1, 0, -0.2))
    problem, program = Shape().with_options(up="-x").convert(source), parse(SEAT, GRAMMAR)
    content = SHAPE.writers[form](program, problem)
    mesh = by_openscad(tmp_path, content) if form == "scad" else loaded(content, form)
    assert np.allclose(mesh.bounds, source.bounds, atol=0.6 * problem.frame.side)
    assert_matches(mesh, problem.frame, program)


def test_each_statement_has_a_name_and_a_colour():
    program = parse(SEAT, GRAMMAR)
    scene = trimesh.load_scene(io.BytesIO(SHAPE.writers["glb"](program, None)), "glb")
    assert list(scene.geometry) == ["1_rect_top", "2_leg", "3_board"]
    assert len({tuple(each.visual.material.baseColorFactor) for each in scene.geometry.values()}) == 3
    colours = trimesh.load_mesh(
        io.BytesIO(SHAPE.writers["ply"](program, None)), "ply", process=False
    ).visual.vertex_colors
    assert set(map(tuple, colours[:, :3].tolist())) == set(map(ImageColor.getrgb, COLOURS[:3]))
    assert parts_among(GRAMMAR.unroll(program)) == parts_of(program)


@pytest.mark.parametrize("form", ["npy", "binvox"])
def test_voxels_read_back(tmp_path, form):
    program = parse(SEAT, GRAMMAR)
    (path := tmp_path / f"a.{form}").write_bytes(SHAPE.writers[form](program, None))
    assert np.array_equal(only_problem(SHAPE, path).target, SHAPE.execute(GRAMMAR.unroll(program)))


def test_another_reader_finds_binvox_over_the_input():
    problem = SHAPE.convert(source := chair().apply_translation((3, 2, 1)))
    grid = trimesh.load(io.BytesIO(SHAPE.writers["binvox"](parse(SEAT, GRAMMAR), problem)), "binvox")
    assert np.allclose(grid.bounds, source.bounds, atol=2 * problem.frame.side)


def test_pictures_and_previews():
    showable(Samples(SHAPE, [SHAPE.sample(np.random.default_rng(0))]))
    problem, calls = SHAPE.convert(CHAIR), GRAMMAR.unroll(parse(SEAT, GRAMMAR))
    for shown in (calls, []):
        assert Image.open(io.BytesIO(SHAPE.overlay(problem, shown))).width == 1200
    assert SHAPE.writers["png"]((), None).startswith(b"\x89PNG")
    assert max(map(len, SHAPE.preview(problem, calls, 40).splitlines())) <= 40
