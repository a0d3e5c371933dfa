"""Parts are fitted to the mesh itself. The programs here are as coarse as a search gives them."""

import numpy as np
import pytest
import trimesh
from trimesh.transformations import rotation_matrix as turn

import unrender
from benchmarks.known_furniture import known_piece
from benchmarks.openscad import is_whole, rendered
from tests.support.shape_files import loaded_mesh
from tests.support.shapes import program_of, voxels
from unrender.contracts.problem import Problem
from unrender.languages.shape.fitting import occupancy
from unrender.languages.shape.language import Shape
from unrender.languages.shape.solids.solid import bounds_of_all

TABLE = program_of(
    "rect_top(x=5, y=0, z=0, dx=3, ry=8, rz=12)",
    "for i in range(2):\n  for j in range(2):\n    leg(x=-8, y=-7 + 12*i, z=-11 + 20*j, dx=13, dy=2, dz=2)",
)
CORNERS = [(x, y) for x in (-10, 10) for y in (-6, 6)]


def box(size, centre):
    return trimesh.creation.box(size).apply_translation(centre)


def round_post(diameter, x, y, lean=0.0):
    shear = [[1, 0, -lean * np.sign(x) / 14.6, x + lean * np.sign(x) / 2], [0, 1, 0, y], [0, 0, 1, 7.3], [0, 0, 0, 1]]
    return trimesh.creation.cylinder(diameter / 2, 14.6, sections=24).apply_transform(shear)


TOP = box((23, 15, 0.4), (0, 0, 14.8))
LEGS = [box((0.6, 0.6, 14.6), (x, y, 7.3)) for x, y in CORNERS]
APRON = [box((20, 0.3, 1.5), (0, y, 13.85)) for y in (-6, 6)]
TABLES = {
    "thinner than a voxel": [TOP, *LEGS],
    "with an apron that the program lacks": [TOP, *LEGS, *APRON],
    "with crossed stretchers": [
        TOP,
        *LEGS,
        *(box((23, 0.5, 0.5), (0, 0, 4)).apply_transform(turn(side * np.arctan(0.6), (0, 0, 1))) for side in (-1, 1)),
    ],
    "round legs": [TOP, *(round_post(1.2, x, y) for x, y in CORNERS)],
    "splayed legs": [TOP, *(round_post(1.2, x, y, lean=0.9) for x, y in CORNERS)],
}
"""In cells, with z up."""


def mesh_of(parts):
    return trimesh.util.concatenate(parts)


def problem_of(mesh):
    return Shape().with_options(up="z").convert(mesh)


def assert_is_true_to(parts, problem, program):
    """The written mesh is one solid, and differs from the parts by a twentieth of their volume at most."""
    mesh, truth = loaded_mesh(Shape().writers["stl"](program, problem), "stl"), trimesh.boolean.union(parts)
    assert (mesh.is_volume, mesh.body_count) == (True, 1)
    assert np.allclose(mesh.bounds, truth.bounds, atol=0.1)
    assert trimesh.boolean.intersection([mesh, truth]).volume > 0.95 * max(mesh.volume, truth.volume)


@pytest.mark.parametrize("parts", TABLES.values(), ids=TABLES)
def test_a_table_is_recovered(parts):
    assert_is_true_to(parts, problem := problem_of(mesh_of(parts)), TABLE)
    legs = [solid for solid in Shape().model(TABLE, problem).solids if solid.name == "leg"]
    assert len(legs) == 4
    assert np.ptp([(*leg.sizes, *np.abs(leg.ends.mean(0)), *np.abs(leg.lean)) for leg in legs], axis=0).max() < 3e-4


@pytest.mark.parametrize("fault", ["inside out", "two-sided", "open ends"])
def test_the_mesh_need_not_be_a_solid(fault):
    mesh = mesh_of([TOP, *LEGS])
    faces = {
        "inside out": mesh.faces[:, ::-1],
        "two-sided": np.concatenate([mesh.faces, mesh.faces[:, ::-1]]),
        "open ends": mesh.faces[mesh.triangles_center[:, 2] > 1e-3],
    }
    assert_is_true_to([TOP, *LEGS], problem_of(trimesh.Trimesh(mesh.vertices, faces[fault], process=False)), TABLE)


def test_near_regularities_become_exact_and_gaps_close():
    rng = np.random.default_rng(0)
    legs = [box((*rng.uniform(0.95, 1.05, 2), 14.55), (*rng.normal(place, 0.04), 7.275)) for place in CORNERS]
    top, *legs = Shape().model(TABLE, problem_of(mesh_of([TOP, *legs]))).solids
    assert {leg.spans[0][1] for leg in legs} == {top.spans[0][0]}
    assert np.ptp([np.sort(np.abs(leg.spans[1:])) for leg in legs], axis=0).max() < 3e-4


def test_a_star_is_found_whatever_the_program_made_of_it():
    arms = [box((1, 7, 1), (0, 3.5, 0.5)).apply_transform(turn(0.4 * np.pi * index, (0, 0, 1))) for index in range(5)]
    problem = problem_of(mesh_of([TOP, round_post(2, 0, 0), *arms]))
    program = (
        TABLE[0],
        *program_of("round_support(x=-8, y=0, z=0, dx=13, r=2)", "layer(x=-8, y=0, z=0, dx=2, ry=5, rz=5)"),
    )
    assert [solid.name for solid in Shape().model(program, problem).solids] == [
        "rect_top",
        "round_support",
        *["line"] * 5,
    ]


def test_a_curved_shell_keeps_its_parts():
    ball = trimesh.creation.icosphere(3, 12)
    shell = trimesh.Trimesh(ball.vertices, ball.faces[ball.triangles_center[:, 2] < -5])
    problem = problem_of(mesh_of([shell]))
    solids = Shape().model(program_of("rect_top(x=-4, y=0, z=0, dx=8, ry=12, rz=12)"), problem).solids
    assert (np.ptp(bounds_of_all(solids), axis=1)[1:] > 18).all()


def test_only_what_was_one_piece_is_joined():
    floating = program_of("rect_top(x=6, y=0, z=0, dx=2, ry=4, rz=4)", "line(x=-8, y=0, z=0, x2=1, y2=0, z2=0, r=1)")
    whole = voxels(floating) | voxels(program_of("leg(x=0, y=0, z=0, dx=6, dy=1, dz=1)"))
    meshes = [Shape().writers["stl"](floating, Problem(target)) for target in (whole, voxels(floating))]
    assert [loaded_mesh(content, "stl").body_count for content in meshes] == [1, 2]


def test_many_large_triangles_make_the_grid_coarser(monkeypatch):
    corners = (mesh_of([TOP, *LEGS]).triangles - (0, 0, 7.5)).T
    fine = occupancy.occupancy_of_mesh(corners, np.zeros((32,) * 3, bool))
    monkeypatch.setattr(occupancy, "_MAX_RAY_TESTS", 1000)
    assert occupancy.occupancy_of_mesh(corners, np.zeros((32,) * 3, bool)).filled.size < fine.filled.size / 4


@pytest.mark.slow
@pytest.mark.needs("openscad")
@pytest.mark.parametrize("seed", range(8))
def test_openscad_gives_a_known_piece_its_height_and_volume(seed):
    piece = known_piece(seed)
    mesh = rendered(unrender.solve(piece.mesh, up=piece.up).to("scad"))
    assert is_whole(mesh)
    assert mesh.bounds[:, 2] == pytest.approx([0, piece.height], abs=0.02 * piece.height)
    assert mesh.volume == pytest.approx(piece.volume, rel=0.08)
