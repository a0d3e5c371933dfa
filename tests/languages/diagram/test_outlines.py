"""Outlines, and where a ray meets them."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.support.diagram_strategies import nodes
from unrender.languages.diagram.outlines import border_point, distances, outline


@given(nodes, st.floats(0, 7))
def test_an_outline_keeps_to_its_box_and_a_ray_meets_it(node, angle):
    line = outline(node)
    assert all(map(node.box.grown(1e-6).contains, line))
    assert distances(np.array([border_point(node, node.box.centre + np.exp(1j * angle))]), line)[0] < 1e-6
