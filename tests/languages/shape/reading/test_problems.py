"""How meshes and grids are placed in the grid, and the way back to the input's coordinates."""

import numpy as np
import pytest
import trimesh
from scipy import ndimage

from tests.support.shape_files import CHAIR_BOXES, CHAIR_VOXELS, chair_mesh, index_bounds, read_problem
from unrender.languages.shape.frames import reoriented, upright_array_axes, upright_axes
from unrender.languages.shape.grammar import CENTRE
from unrender.languages.shape.language import Shape
from unrender.languages.shape.options import AXES
from unrender.languages.shape.writing.formats.binvox import binvox_file


def test_a_mesh_is_centred_and_not_mirrored():
    assert (CHAIR_VOXELS.dtype, index_bounds(CHAIR_VOXELS)) == (bool, ([4, 10, 10], [28, 22, 22]))
    assert CHAIR_VOXELS[17, 16, 21]
    assert not CHAIR_VOXELS[17, 16, 10]


@pytest.mark.parametrize("up", AXES)
def test_any_up_axis_and_any_turn_give_the_same_voxels(up):
    for quarters in range(4):
        turn = trimesh.transformations.rotation_matrix(quarters * np.pi / 2, upright_axes(up)[:, 0])
        assert np.array_equal(
            Shape().with_options(up=up).convert(chair_mesh(up).apply_transform(turn)).target, CHAIR_VOXELS
        )


def test_other_grids_are_treated_as_meshes_are():
    large = np.pad(CHAIR_VOXELS.repeat(3, 0).repeat(3, 1).repeat(3, 2), ((0, 5), (9, 0), (1, 2)))
    assert np.array_equal(Shape().convert(np.rot90(large, 1, (1, 2))).target, CHAIR_VOXELS)
    assert np.array_equal(
        Shape().with_options(up="z").convert(reoriented(CHAIR_VOXELS, upright_array_axes("z").T)).target, CHAIR_VOXELS
    )
    assert Shape().convert(~ndimage.binary_erosion(np.ones((8, 8, 8)))).target.sum() == 24**3


def located_cells(problem):
    """The centres of the target's filled cells, in the input's coordinates."""
    return problem.source.locate(np.argwhere(problem.target) - CENTRE + 0.5)


@pytest.mark.parametrize("up", AXES)
def test_the_source_of_a_mesh_holds_its_triangles_and_locates_cells_on_them(up):
    turn = trimesh.transformations.rotation_matrix(np.pi / 2, upright_axes(up)[:, 0])
    mesh = chair_mesh(up).apply_transform(turn).apply_scale(230).apply_translation((900, -40, 5))
    problem = Shape().with_options(up=up).convert(mesh)
    assert np.array_equal(problem.source.data.triangles, mesh.triangles)
    boxes, points = mesh.vertices.reshape(len(CHAIR_BOXES), -1, 3), located_cells(problem)[:, None]
    distances = np.maximum(boxes.min(1) - points, points - boxes.max(1)).max(2)  # [cell, box]; negative inside
    half_a_cell = 5.01
    assert distances.min(1).max() < half_a_cell, "every cell touches a box"
    assert distances.min(0).max() < half_a_cell, "every box has a cell"


@pytest.mark.parametrize("up", ["y", "z", "-x", "-y", "-z"])
def test_the_source_of_an_array_locates_cells_at_their_indices(up):
    array = reoriented(np.rot90(CHAIR_VOXELS, 1, (1, 2)), upright_array_axes(up).T)
    problem = Shape().with_options(up=up).convert(array)
    assert problem.source.data is None
    assert sorted(located_cells(problem).tolist()) == (np.argwhere(array) + 0.5).tolist()


def test_the_source_of_a_resampled_binvox_file_has_its_scale_and_offset(tmp_path):
    cells = np.roll(reoriented(CHAIR_VOXELS, upright_axes("y").T), 3, 0)
    corner, doubled = np.array([10, -20, 30]), cells.repeat(2, 0).repeat(2, 1).repeat(2, 2)
    problem = read_problem(tmp_path / "a.binvox", binvox_file(doubled, corner, 0.25))
    assert sorted(located_cells(problem).tolist()) == (corner + 0.5 * (np.argwhere(cells) + 0.5)).tolist()


def test_an_array_that_is_the_target_already_has_no_source():
    assert Shape().convert(CHAIR_VOXELS).source is None
