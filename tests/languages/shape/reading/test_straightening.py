"""Meshes that are turned or tipped."""

import numpy as np
import pytest
import trimesh

from tests.support.shape_files import CHAIR_VOXELS, box_mesh, chair_mesh, pedestal_mesh, table_mesh, turned_mesh
from unrender.languages.shape.frames import Frame
from unrender.languages.shape.language import Shape
from unrender.languages.shape.reading.straightening import straight_axes


@pytest.mark.parametrize(("degrees", "axis"), [(4, (0, 0, 1)), (45, (0, 0, 1)), (20, (1, 0, 0)), (130, (1, 2, 3))])
def test_a_turned_chair_gives_the_same_voxels_and_a_way_back(degrees, axis):
    problem = Shape().convert(turned_mesh(chair_mesh().apply_translation((5, 0, 2)), degrees, axis))
    assert np.array_equal(problem.target, CHAIR_VOXELS) and "was straightened" in problem.notes[0]
    straight = Shape().convert(chair_mesh().apply_translation((5, 0, 2))).source.transform
    turn = trimesh.transformations.rotation_matrix(np.radians(degrees), axis)
    assert np.allclose(problem.source.transform, turn @ straight)
    assert np.allclose(Frame.of_transform(problem.source.transform).transform, turn @ straight)


def test_a_tipped_table_does_not_rest_on_the_edge_of_its_top():
    """At this angle, the side of its hull from the top to the feet is upright."""
    axes = straight_axes(turned_mesh(table_mesh(0.25), 20, (1, 0, 0)).triangles)
    assert np.degrees(np.arctan2(axes[2, 1], axes[1, 1])) == pytest.approx(20)


def test_a_mesh_with_no_flat_face_is_turned_by_its_symmetry():
    ball = turned_mesh(trimesh.creation.icosphere(2), 50, (1, 2, 3))
    parts = [((3, 3, 1), (0, 0, 4)), ((3, 1, 3), (0, 3, 7)), ((1, 1, 2), (0, 0, 2))]
    mesh = trimesh.util.concatenate([ball.copy().apply_scale(size).apply_translation(at) for size, at in parts])
    axes = straight_axes(turned_mesh(mesh, 25).triangles, np.array([0, 0, 1]))
    assert np.degrees(np.arctan2(axes[1, 0], axes[0, 0])) == pytest.approx(25, abs=0.5)


@pytest.mark.parametrize(
    ("arms", "sections", "degrees"), [(0, 8, 0), (0, 32, 17), (3, 32, 0), (4, 32, 45), (5, 12, 10)]
)
def test_round_tables_and_stars_are_left_alone(arms, sections, degrees):
    assert straight_axes(turned_mesh(pedestal_mesh(arms, sections), degrees).triangles) is None


def test_a_reclining_seat_is_not_levelled():
    seat = box_mesh((-0.3, -0.3, 0.35), (0.3, 0.3, 0.45)) + box_mesh((-0.3, 0.22, 0.45), (0.3, 0.3, 1))
    ends = [[(0.2 * x, 0.2 * y + 0.1, 0.36), (0.4 * x, 0.4 * y + 0.1, 0)] for x in (-1, 1) for y in (-1, 1)]
    legs = [trimesh.creation.cylinder(0.02, segment=segment, sections=8) for segment in ends]
    assert straight_axes(trimesh.util.concatenate([turned_mesh(seat, -15, (1, 0, 0)), *legs]).triangles) is None


def test_the_options_limit_the_turn():
    mesh = turned_mesh(turned_mesh(chair_mesh(), 10, (1, 0, 0)), 30)
    axes = Frame.of_transform(Shape().with_options(up="z").convert(mesh).source.transform).axes
    assert np.allclose(axes[:, 0], (0, 0, 1)) and np.allclose(np.abs(axes[:, 2]), (np.sqrt(0.75), 0.5, 0))
    problem = Shape().with_options(straighten=False).convert(mesh)
    assert np.count_nonzero(problem.source.transform[:3, :3]) == 3 and not problem.notes
