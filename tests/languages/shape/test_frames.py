"""Where the grid lies in a file's coordinates."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from unrender.languages.shape.frames import Frame, nearest_axes, upright_axes
from unrender.languages.shape.options import AXES


@pytest.mark.parametrize("up", AXES)
def test_a_frame_comes_back_from_its_transform_exactly(up):
    frame = Frame(upright_axes(up), np.array([0.1, -1e9 / 7, 0]), 0.1 / 23)
    recovered = Frame.of_transform(frame.transform)
    assert np.array_equal(recovered.axes, frame.axes)
    assert (recovered.centre.tolist(), recovered.cell_size) == (frame.centre.tolist(), frame.cell_size)


@pytest.mark.parametrize("up", AXES)
def test_a_turned_frame_comes_back_and_has_nearest_axes(up):
    frame = Frame(Rotation.from_rotvec([0.3, 0.2, -0.4]).as_matrix() @ upright_axes(up), np.ones(3), 0.25)
    recovered = Frame.of_transform(frame.transform)
    assert np.allclose(recovered.axes, frame.axes) and recovered.cell_size == pytest.approx(0.25)
    assert np.array_equal(nearest_axes(frame.axes), upright_axes(up))
