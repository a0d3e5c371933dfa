"""The triangles of mesh files and scenes."""

import numpy as np
import pytest
import trimesh

from tests.support.shape_files import CHAIR_BOXES, CHAIR_VOXELS, chair_mesh, read_problem
from unrender.errors import UnrenderError
from unrender.languages.shape.frames import Frame, upright_axes
from unrender.languages.shape.language import Shape


@pytest.mark.parametrize(
    ("file_format", "up"), [("obj", "y"), ("glb", "y"), ("ply", "y"), ("stl", "z"), ("off", "z"), ("3mf", "z")]
)
def test_format_scale_offset_and_order_change_nothing(tmp_path, file_format, up):
    mesh = chair_mesh(up)
    faces = np.random.default_rng(0).permutation(mesh.faces)[:, ::-1]
    moved = trimesh.Trimesh(mesh.vertices * 730 + (900, -40, 5), faces)
    problem = read_problem(path := tmp_path / f"chair.{file_format.upper()}", moved.export(file_type=file_format))
    assert np.array_equal(problem.target, CHAIR_VOXELS)
    assert np.allclose(problem.source.locate([0, 0, 0]), moved.bounds.mean(0), atol=1e-3)
    assert (problem.notes, problem.source.data.unit_mm) == ((), {"glb": 1000, "3mf": 1}.get(file_format))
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


@pytest.mark.parametrize("count", [10, pytest.param(150, marks=pytest.mark.slow)])
def test_any_heap_of_triangles_is_placed_inside_the_grid(count):
    """On a coarse lattice, many are in line, in one plane or without area. Half of the heaps have a floor."""
    rng = np.random.default_rng(count)
    for index in range(count):
        heap = np.concatenate([rng.integers(0, 3, (rng.integers(1, 6), 3, 3)), [np.eye(3), np.diag([1, 1, 2])]])
        floor = np.array([[(-9, -9, 0), (9, -9, 0), (0, 9, 0)]])[: index % 2]
        corners = np.concatenate([heap[: len(heap) - 2 * (index % 4 == 1)], floor]).reshape(-1, 3)
        corners = corners * 10.0 ** rng.integers(-6, 12)
        problem = Shape().convert(trimesh.Trimesh(corners, np.arange(len(corners)).reshape(-1, 3), process=False))
        frame = Frame.of_transform(problem.source.transform)
        placed = (problem.source.data.triangles - frame.centre) @ frame.axes / frame.cell_size
        assert np.abs(placed).max() == pytest.approx(11.5)


@pytest.mark.parametrize("file_format", ["glb", "3mf"])
def test_a_file_with_changed_bytes_is_read_or_refused(tmp_path, file_format):
    rng, content, refused = np.random.default_rng(0), trimesh.creation.box().export(file_type=file_format), 0
    for _ in range(15):
        changed = np.frombuffer(content, np.uint8).copy()
        changed[rng.integers(len(changed), size=2)] = rng.choice(list(b'019-"x'), 2)
        try:
            assert read_problem(tmp_path / f"a.{file_format}", changed.tobytes()).target.any()
        except UnrenderError:
            refused += 1
    assert refused
