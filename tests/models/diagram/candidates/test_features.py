"""The layout of the chooser's features, and what they say about a state."""

import numpy as np
import pytest

from tests.support.diagram_maps import BUSY, FLOWCHART, perfect_maps
from tests.support.diagrams import A, B, figure
from unrender.languages.diagram.figure import Box, Edge, Node
from unrender.languages.diagram.grammar import SHAPES
from unrender.models.diagram import channels
from unrender.models.diagram.candidates.edge_kinds import FORWARD, ChosenEdge
from unrender.models.diagram.candidates.edges import EdgeCandidates
from unrender.models.diagram.candidates.features import END_FEATURES, NODE_FEATURES, FeatureLayout
from unrender.models.diagram.candidates.nodes import NodeCandidates
from unrender.models.diagram.candidates.strokes import find_strokes


def candidates_of(drawn):
    maps = perfect_maps(drawn)
    nodes = NodeCandidates(maps)
    return nodes, EdgeCandidates(find_strokes(maps, nodes), nodes, range(len(nodes)))


def test_groups_lie_in_the_declared_order_however_they_are_written():
    layout = FeatureLayout(first=2, unwritten=1, last=1)
    features = layout.write(layout.allocate(2), last=[7], first=[[1, 2], [3, 4]])
    np.testing.assert_array_equal(features, [[1, 3, np.nan, 7], [2, 4, np.nan, 7]])


@pytest.mark.parametrize("columns", [[1], [1, 2, 3]])
def test_a_group_of_the_wrong_width_is_refused(columns):
    layout = FeatureLayout(pair=2, other=1)
    with pytest.raises(ValueError, match="zip"):
        layout.write(layout.allocate(1), pair=columns)


def test_every_declared_feature_is_computed():
    nodes, edges = candidates_of(BUSY)
    rows = edges.remaining([])
    node_features, edge_features = nodes.features([0], np.arange(5)), edges.features([], rows)
    assert node_features.shape == (5, 62) and np.isfinite(node_features).all()
    assert edge_features.shape == (len(rows), 2, 171) and np.isfinite(edge_features).all()


def test_a_node_inside_a_chosen_plate_is_told_so():
    nodes, _ = candidates_of(BUSY)
    plate, rows = len(nodes) - 1, np.arange(len(nodes) - 1)
    covered_share = NODE_FEATURES.columns["chosen_plate_overlap"][0]
    is_inside = [nodes.nodes[plate].box.contains(nodes.nodes[row].box.centre) for row in rows]
    assert sum(is_inside) == 2
    np.testing.assert_allclose(nodes.features([plate], rows)[:, covered_share], is_inside)
    assert not nodes.features([], rows)[:, covered_share].any()


def test_a_chosen_arrow_counts_at_its_own_two_nodes():
    _, edges = candidates_of(FLOWCHART)
    rows = edges.remaining([])
    source, target = edges.end_nodes[rows[0]]
    features = edges.features([ChosenEdge(rows[0], FORWARD)], rows)
    tails, heads, *_ = (features[..., column] > 0 for column in END_FEATURES.columns["node_degrees"])
    assert source != target
    np.testing.assert_array_equal(tails, edges.end_nodes[rows] == source)
    np.testing.assert_array_equal(heads, edges.end_nodes[rows] == target)


def test_an_end_counts_for_a_word_only_if_no_surer_node_is_there():
    word, remark = Node(3, "text", Box(105, 160, 145, 172)), Node(4, "text", Box(160, 76, 190, 88))
    maps = perfect_maps(
        figure(
            A, B, word, remark, Edge(1, 2, points=(150 + 70j, 199 + 70j)), Edge(1, 3, points=(125 + 90j, 125 + 153j))
        )
    )
    maps.coarse[..., channels.NODE_CENTRE] *= 1 - 0.7 * maps.coarse[..., channels.SHAPE][..., SHAPES.index("text")]
    nodes = NodeCandidates(maps)
    tips = nodes.features([], np.arange(len(nodes)))[:, NODE_FEATURES.columns["unclaimed_ends"][0]]
    at_word, at_remark = (tips[np.argmax([node.box.iou(text.box) for node in nodes.nodes])] for text in (word, remark))
    assert at_word > 1.5 and at_remark < 0.1
