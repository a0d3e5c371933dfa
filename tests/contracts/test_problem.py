"""The way back from a program's coordinates to those of its input."""

import numpy as np

from unrender.dsl import Source


def test_points_are_scaled_and_moved():
    source = Source(np.array([[2, 0, 10], [0, -3, 20], [0, 0, 1]]))
    assert source.locate([[0, 0], [1, 2]]).tolist() == [[10, 20], [12, 14]]


def test_a_transform_may_have_perspective():
    assert Source(np.array([[1, 0, 0], [0, 1, 0], [0.5, 0, 1]])).locate([2, 6]).tolist() == [1, 3]
