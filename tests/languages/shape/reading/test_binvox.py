"""Reading binvox files."""

import numpy as np

from tests.support.shape_files import CHAIR_VOXELS, index_bounds, read_problem
from unrender.languages.shape.frames import reoriented, upright_axes
from unrender.languages.shape.writing.formats.binvox import binvox_file


def test_binvox_runs_along_y_first(tmp_path):
    runs = bytes([1, 20, *[0, 255] * 128, 0, 108])
    target = read_problem(tmp_path / "a.binvox", b"#binvox 1\ndim 32 32 32\ndata\n" + runs).target
    assert index_bounds(target) == ([0, 31, 0], [20, 32, 1])


def test_only_a_file_with_an_unusual_up_axis_is_turned_to_the_front(tmp_path):
    sideways = np.rot90(CHAIR_VOXELS, 1, (1, 2))
    for up, expected in (("y", sideways), ("z", CHAIR_VOXELS)):
        content = binvox_file(reoriented(sideways, upright_axes(up).T), np.zeros(3), 1)
        assert np.array_equal(read_problem(tmp_path / "a.binvox", content, up).target, expected)
