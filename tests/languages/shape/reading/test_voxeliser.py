"""Which cells the triangles of a mesh fill."""

import numpy as np
import pytest
import trimesh

from tests.support.helpers import DATA, needs_data
from tests.support.shape_files import CHAIR_VOXELS, chair_mesh
from unrender.languages.input_files import problems_in
from unrender.languages.shape.language import Shape
from unrender.languages.shape.reading.voxeliser import voxelised


@pytest.mark.parametrize("seed", range(5))
def test_the_cells_are_those_that_the_surface_touches(seed):
    rng = np.random.default_rng(seed)
    triangles = rng.random((3, 3, 3))
    triangles[2, 2] = triangles[2, :2].mean(0)
    cells, centre, cell_size = voxelised(triangles)
    points = (rng.dirichlet([0.4] * 3, 100_000) @ triangles).reshape(-1, 3)
    sampled = np.zeros_like(cells)
    sampled[tuple(((points - centre) / cell_size + 16).astype(int).T)] = True
    assert (cells & sampled).sum() > 0.96 * (cells | sampled).sum()


def test_small_triangles_give_what_large_ones_do_and_only_closed_cavities_fill():
    assert np.array_equal(Shape().convert(chair_mesh().subdivide_to_size(0.03)).target, CHAIR_VOXELS)
    box = trimesh.creation.box()
    assert Shape().convert(box).target.sum() == 24**3
    box.update_faces(box.face_normals[:, 2] < 0.5)
    assert Shape().convert(box).target.sum() == 24**3 - 22 * 22 * 23


@needs_data
def test_a_real_mesh_covers_its_published_voxels():
    ours, theirs = (
        problems_in(Shape(), DATA / name)[0] for name in ("meshes/modelnet_chair_0890.off", "shapes/chair.npz")
    )
    assert not (theirs.target & ~ours.target).any()
    assert theirs.target.sum() > 0.9 * ours.target.sum()
