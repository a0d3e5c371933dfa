import numpy as np


def test_the_network_sees_each_point_in_the_middle_of_its_cell(drawing):
    canvas = np.zeros((256, 256), np.uint8)
    canvas[256 - 16 * 3, 16 * 5] = 255
    _, row, column = np.argwhere(drawing.planes(canvas))[0]
    assert (row // 16, column // 16) == (3, 5)
    assert {row % 16, column % 16} <= {7, 8}
