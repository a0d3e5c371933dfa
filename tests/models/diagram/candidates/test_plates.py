"""Containers of any outline."""

import pytest

from tests.support.diagram_maps import perfect_maps
from tests.support.diagrams import A, figure
from unrender.languages.diagram.figure import Box, Node
from unrender.models.diagram import channels
from unrender.models.diagram.candidates.plates import find_plates

BOX = Box(40, 20, 300, 160)


@pytest.mark.parametrize("oval", [False, True])
def test_a_closed_border_is_a_plate_even_with_no_corner(oval):
    maps = perfect_maps(figure(A, Node(9, "plate", BOX, oval=oval)))
    maps.fine[..., channels.PLATE_CORNERS] = 0
    (plate,) = find_plates(maps)
    assert plate.oval == oval and plate.box.iou(BOX) > 0.9


def test_half_a_border_is_none():
    maps = perfect_maps(figure(A, Node(9, "plate", BOX)))
    maps.fine[:, 70:, channels.PLATE_BORDER] = maps.fine[34:, :, channels.PLATE_BORDER] = 0
    assert not find_plates(maps)
