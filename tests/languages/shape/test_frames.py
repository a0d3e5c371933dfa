"""Where the grid lies in a file's coordinates."""

import numpy as np
import pytest

from tests.support.shapes import CHAIR, voxels
from unrender.contracts.problem import Problem
from unrender.languages.shape.frames import Frame, output_frame, upright_axes
from unrender.languages.shape.options import AXES


@pytest.mark.parametrize("up", AXES)
def test_a_frame_comes_back_from_its_transform_exactly(up):
    frame = Frame(upright_axes(up), np.array([0.1, -1e9 / 7, 0]), 0.1 / 23)
    recovered = Frame.of_transform(frame.transform)
    assert np.array_equal(recovered.axes, frame.axes)
    assert (recovered.centre.tolist(), recovered.cell_size) == (frame.centre.tolist(), frame.cell_size)


@pytest.mark.parametrize("problem", [None, Problem(voxels(CHAIR))], ids=["no problem", "no source"])
def test_without_a_source_the_format_says_which_way_is_up(problem):
    one_cell_up = [1, 0, 0, 1]
    assert (output_frame(problem, "obj").transform @ one_cell_up).tolist() == [0, 1, 0, 1]
    assert (output_frame(problem, "stl").transform @ one_cell_up).tolist() == [0, 0, 1, 1]
