"""The triangles of mesh files and scenes."""

import numpy as np
import pytest
import trimesh

from tests.support.shape_files import CHAIR_BOXES, CHAIR_VOXELS, chair_mesh, read_problem
from unrender.errors import UnrenderError
from unrender.languages.shape.frames import upright_axes
from unrender.languages.shape.language import Shape


@pytest.mark.parametrize(("file_format", "up"), [("obj", "y"), ("glb", "y"), ("ply", "y"), ("stl", "z"), ("off", "z")])
def test_format_scale_offset_and_order_change_nothing(tmp_path, file_format, up):
    mesh = chair_mesh(up)
    faces = np.random.default_rng(0).permutation(mesh.faces)[:, ::-1]
    moved = trimesh.Trimesh(mesh.vertices * 730 + (900, -40, 5), faces)
    problem = read_problem(path := tmp_path / f"chair.{file_format.upper()}", moved.export(file_type=file_format))
    assert np.array_equal(problem.target, CHAIR_VOXELS)
    assert np.allclose(problem.source.locate([0, 0, 0]), moved.bounds.mean(0), atol=1e-3)
    assert np.array_equal(Shape().convert(trimesh.load(path)).target, CHAIR_VOXELS)


def test_a_scene_has_its_transforms_applied(tmp_path):
    scene = trimesh.Scene()
    scene.graph.update("stood", matrix=np.block([[upright_axes("y"), np.ones((3, 1))], [np.eye(4)[3]]]))
    for low, high in np.array(CHAIR_BOXES):
        place = trimesh.transformations.scale_and_translate(high - low, (low + high) / 2)
        scene.add_geometry(trimesh.creation.box(), parent_node_name="stood", transform=place)
    assert np.array_equal(read_problem(tmp_path / "a.glb", scene.export(file_type="glb")).target, CHAIR_VOXELS)


def test_an_oversized_mesh_is_not_read(tmp_path):
    with (tmp_path / "a.stl").open("wb") as file:
        file.truncate(1 << 30)
    with pytest.raises(UnrenderError, match="limit of 128 MiB"):
        read_problem(tmp_path / "a.stl")
