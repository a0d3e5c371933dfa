"""Paths along connector ink."""

import pytest

from tests.support.diagram_maps import perfect_maps
from tests.support.diagrams import A, C, figure
from unrender.languages.diagram.figure import Edge
from unrender.models.diagram import channels
from unrender.models.diagram.candidates.paths import find_paths
from unrender.models.diagram.candidates.peaks import connector_ends


@pytest.mark.parametrize("is_drawn", [True, False])
def test_a_long_connector_that_the_maps_lose_is_followed_if_its_stroke_is_there(is_drawn):
    maps = perfect_maps(figure(A, C, Edge(1, 3, points=(125 + 91j, 125 + 350j, 325 + 350j, 325 + 91j))))
    maps.fine[40:, :, channels.INK] *= 0.04
    maps.fine[40:, :, channels.DARKNESS] *= is_drawn
    assert [path.is_faint for path in find_paths(maps, connector_ends(maps))] == [True] * is_drawn
