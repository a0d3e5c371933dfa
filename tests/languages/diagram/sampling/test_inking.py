"""What the ground truth says of a part shows in its ink, by hand and in print."""

import numpy as np
import pytest

from tests.support.diagrams import A, B
from unrender.languages.common.random_source import RandomSource
from unrender.languages.diagram.figure import Box, Edge
from unrender.languages.diagram.sampling.draft import Draft
from unrender.languages.diagram.sampling.inking import inked

EDGE = Edge(1, 2, arrow=False, points=(150 + 70j, 400 + 70j))
FAR = B._replace(box=Box(400, 50, 450, 90))
pytestmark = pytest.mark.parametrize("by_hand", [False, True])


def ink_and_figure(seed, by_hand, edge=EDGE, **first_node):
    """Two boxes and an edge. One seed always gives the same pen and the same page."""
    draft = Draft(RandomSource(seed))
    draft.by_hand = by_hand
    draft.add_node(A.shape, A.box, **first_node)
    draft.add_node(FAR.shape, FAR.box)
    draft.figure.edges.append(edge)
    return inked(draft, 2)


def ink_within(ink, box):
    x1, y1, x2, y2 = (max(0, round(side)) for side in box)
    return ink[y1:y2, x1:x2].sum() / 255


def ink_ratio(by_hand, region_of, **change):
    """The ink in a region with the change, over that without it. Line widths are random, so it is a median."""
    ratios = []
    for seed in range(15):
        (plain, figure), (changed, _) = ink_and_figure(seed, by_hand), ink_and_figure(seed, by_hand, **change)
        ratios.append(ink_within(changed, region_of(figure)) / ink_within(plain, region_of(figure)))
    return np.median(ratios)


@pytest.mark.parametrize("style", ["filled", "double"])
def test_a_filled_or_a_double_node_has_more_ink(by_hand, style):
    assert ink_ratio(by_hand, lambda figure: figure.nodes[1].box.grown(4), style=style) > 1.4


def test_a_dashed_edge_has_less_ink(by_hand):
    def shaft(figure):
        return Box.around(figure.edges[0].points)._replace(y1=0, y2=1000)

    assert 0.2 < ink_ratio(by_hand, shaft, edge=EDGE._replace(solid=False)) < 0.85


def test_an_arrow_has_more_ink_at_its_head_only(by_hand):
    arrow = EDGE._replace(arrow=True)
    at_head = ink_ratio(by_hand, lambda figure: Box.at(figure.edges[0].points[-1] - 12, 14, 30), edge=arrow)
    at_tail = ink_ratio(by_hand, lambda figure: Box.at(figure.edges[0].points[0] + 12, 14, 30), edge=arrow)
    assert at_head > 1.4 > at_tail


def test_a_text_is_inked_within_its_box(by_hand):
    for seed in range(5):
        ink, figure = ink_and_figure(seed, by_hand, text="word")
        box = figure.nodes[1].text_box
        assert ink_within(ink, box) > 0.08 * box.area
        assert ink_within(ink, box) > 0.8 * ink_within(ink, box.grown(4))
