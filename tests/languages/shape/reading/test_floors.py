"""Meshes that stand on a floor, and plates that are none."""

import numpy as np
import pytest
import trimesh

from tests.support.shape_files import (
    CHAIR_VOXELS,
    box_mesh,
    chair_mesh,
    disc_mesh,
    pedestal_mesh,
    table_mesh,
    turned_mesh,
)
from unrender.languages.shape.language import Shape


def sheet(radius):
    return trimesh.Trimesh(radius * np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]), [(0, 1, 2), (0, 2, 3)])


FLOORS = {
    "vast": sheet(50),
    "snug": sheet(0.4),
    "grid": sheet(1).subdivide().subdivide().subdivide(),
    "slab": box_mesh((-1, -0.5, -0.04), (2, 1, 0)),
    "disc that the legs sink into": disc_mesh(1, -0.01, 0.02),
}


@pytest.mark.parametrize("name", FLOORS)
def test_a_floor_is_left_out_and_the_soles_are_kept(name):
    problem = Shape().convert(chair_mesh() + FLOORS[name])
    kept = trimesh.Trimesh(**trimesh.triangles.to_kwargs(problem.source.data.triangles))
    assert np.allclose(kept.bounds, chair_mesh().bounds) and kept.area == pytest.approx(chair_mesh().area)
    assert kept.apply_translation((0, 0, 9)).volume == pytest.approx(chair_mesh().volume), "the soles face downward"
    assert np.array_equal(problem.target, CHAIR_VOXELS)
    assert problem.notes == ("a floor under the model was left out; --keep-floor keeps it",)


@pytest.mark.parametrize(("degrees", "axis"), [(90, (1, 0, 0)), (70, (3, 1, 2))])
def test_a_floor_may_lie_any_way(degrees, axis):
    mesh = turned_mesh(turned_mesh(chair_mesh(), 25) + FLOORS["slab"], degrees, axis)
    assert np.array_equal(Shape().convert(mesh).target, CHAIR_VOXELS)


def test_a_body_that_is_joined_to_its_floor_is_closed():
    outline = [(0, -0.05), (2, -0.05), (2, 0), (0.5, 0), (0.5, 1), (0, 1)]
    joined, alone = (trimesh.creation.revolve(points, sections=4) for points in (outline, [(0, 0), *outline[3:]]))
    assert np.array_equal(Shape().convert(joined).target, Shape().convert(alone).target)


def test_a_top_and_the_plate_of_a_pedestal_are_no_floor():
    thin_top = sheet(0.6).apply_translation((0, 0, 0.7)) + disc_mesh(0.05, 0, 0.7) + disc_mesh(0.25, 0, 0.02)
    for mesh in (table_mesh(0.25), pedestal_mesh(foot=0.6), thin_top):
        problem = Shape().convert(mesh)
        assert (len(problem.source.data.triangles), problem.notes) == (len(mesh.faces), ())


@pytest.mark.parametrize(("options", "count"), [({"keep_floor": True}, 2), ({"up": "-z"}, 2), ({"up": "z"}, 0)])
def test_the_options_decide_whether_it_is_kept(options, count):
    problem = Shape().with_options(**options).convert(chair_mesh() + sheet(2))
    assert len(problem.source.data.triangles) == len(chair_mesh().faces) + count
