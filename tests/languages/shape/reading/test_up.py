"""Finding which way is up."""

import numpy as np
import pytest
import trimesh

from tests.support.helpers import DATA, needs_data
from tests.support.shape_files import CHAIR_VOXELS, box_mesh, chair_mesh, pedestal_mesh, read_problem, table_mesh
from unrender.languages.shape.frames import Frame, reoriented, upright_array_axes, upright_axes
from unrender.languages.shape.language import Shape
from unrender.languages.shape.options import AXES
from unrender.languages.shape.reading.up import found_up
from unrender.languages.shape.writing.formats.binvox import binvox_file


def up_of(problem):
    return Frame.of_transform(problem.source.transform).axes[:, 0].tolist()


@pytest.mark.parametrize("up", AXES)
def test_a_chair_is_stood_up_with_a_note_unless_it_follows_its_format(tmp_path, up):
    problem = read_problem(tmp_path / "a.obj", chair_mesh(up).export(file_type="obj"))
    assert np.array_equal(problem.target, CHAIR_VOXELS)
    assert up_of(problem) == upright_axes(up)[:, 0].tolist()
    assert [note.split(",")[0] for note in problem.notes] == ([] if up == "y" else [f"{up} seems to be up"])


@pytest.mark.parametrize("up", ["y", "-z"])
@pytest.mark.parametrize("make", [table_mesh, pedestal_mesh])
def test_a_table_is_stood_up_and_keeps_its_top(make, up):
    mesh = make()
    mesh.vertices = mesh.vertices @ upright_axes("z") @ upright_axes(up).T
    problem = Shape().convert(mesh)
    assert up_of(problem) == upright_axes(up)[:, 0].tolist()
    assert len(problem.source.data.triangles) == len(mesh.faces)


def test_the_option_wins():
    problem = Shape().with_options(up="x").convert(chair_mesh("z"))
    assert (up_of(problem), problem.notes) == ([1, 0, 0], ())


def test_what_has_no_clear_top_stays_as_it_is():
    tub = trimesh.creation.revolve([(0, 0), (0.4, 0), (0.5, 0.5), (0.45, 0.5), (0.36, 0.05), (0, 0.05)])
    for mesh in (tub, *(box_mesh((0, 0, 0), sides) for sides in [(1, 2, 3), (3, 1, 2), (3, 2, 1), (8, 1, 8)])):
        assert Shape().convert(mesh).notes == ()


def test_voxels_that_lie_on_their_side_are_stood_up_unless_the_option_says_otherwise(tmp_path):
    lying = reoriented(CHAIR_VOXELS, upright_array_axes("z").T)
    content = binvox_file(reoriented(CHAIR_VOXELS, upright_axes("z").T), np.zeros(3), 1)
    resampled = np.pad(lying, 1)
    for problem in (Shape().convert(lying), Shape().convert(resampled), read_problem(tmp_path / "a.binvox", content)):
        assert np.array_equal(problem.target, CHAIR_VOXELS)
        assert up_of(problem) == [0, 0, 1] and problem.notes[0].startswith("z seems to be up")
    assert np.array_equal(Shape().with_options(up="x").convert(lying).target, lying)


@pytest.mark.slow
@needs_data
def test_real_chairs_and_tables_are_stood_up_and_upright_furniture_stays():
    rng, found, kept = np.random.default_rng(0), [], []
    for kind in ("chair", "table", "bed", "sofa", "cabinet"):
        for grid in np.load(DATA / "shapes" / f"{kind}.npz")["voxels"]:
            kept.append(np.array_equal(Shape().convert(grid).target, grid))
            if kind in ("chair", "table"):
                up = AXES[rng.integers(6)]
                found.append(found_up(reoriented(grid, upright_axes(up).T), "x") == up)
    assert np.mean(found) >= 0.9 and np.mean(kept) >= 0.99
