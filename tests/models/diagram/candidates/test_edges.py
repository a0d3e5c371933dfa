"""The candidates that perfect maps give."""

import numpy as np
import pytest

from tests.support.diagram_maps import BUSY, perfect_maps
from tests.support.diagrams import A, B, figure
from unrender.languages.diagram.figure import Box, Edge, Figure
from unrender.languages.diagram.matching import matched
from unrender.models.diagram.candidates.edge_kinds import BACKWARD, FORWARD, NO_EDGE
from unrender.models.diagram.candidates.edges import FREE_END, EdgeCandidates
from unrender.models.diagram.candidates.nodes import NodeCandidates
from unrender.models.diagram.candidates.strokes import find_strokes


def test_perfect_maps_give_every_node_and_every_edge():
    maps = perfect_maps(BUSY)
    nodes = NodeCandidates(maps)
    true_ids = matched(Figure(dict(enumerate(nodes.nodes)), [], []), BUSY)
    assert len(nodes) == len(true_ids) == 5
    for index, true_id in true_ids.items():
        found, true = nodes.nodes[index], BUSY.nodes[true_id]
        assert found.box.iou(true.box) > 0.95 and found.shape == true.shape
    edges = EdgeCandidates(find_strokes(maps, nodes), nodes, list(true_ids))
    found_edges = [
        ({true_ids.get(node) for node in end_nodes}, Box.around(line).centre)
        for line, end_nodes in zip(edges.strokes.lines, edges.end_nodes, strict=True)
    ]
    for edge in BUSY.edges:
        true_ends, true_middle = {edge.source, edge.target}, Box.around(edge.points).centre
        assert any(ends == true_ends and abs(middle - true_middle) < 4 for ends, middle in found_edges), edge


def test_one_short_connector_is_enough():
    maps = perfect_maps(figure(A, B, Edge(1, 2, points=(170 + 70j, 186 + 70j))))
    nodes = NodeCandidates(maps)
    strokes = find_strokes(maps, nodes)
    assert strokes.lines.lengths.sum() < 7
    assert np.isfinite(EdgeCandidates(strokes, nodes, [0, 1]).features([], np.arange(len(strokes.lines)))).all()


def test_a_stroke_with_a_free_end_can_only_be_an_arrow():
    maps = perfect_maps(figure(A, Edge(None, 1, points=(125 + 170j, 125 + 91j))))
    nodes = NodeCandidates(maps)
    edges = EdgeCandidates(find_strokes(maps, nodes), nodes, [0])
    (path,) = edges.remaining([])
    assert set(edges.end_nodes[path]) == {0, FREE_END}
    assert np.flatnonzero(edges.allowed[path]).tolist() == [NO_EDGE, FORWARD, BACKWARD]


@pytest.mark.parametrize(("tip", "is_attached"), [(165 + 70j, True), (145 + 70j, False), (165 + 30j, False)])
def test_an_end_attaches_to_a_node_that_is_some_way_straight_ahead(tip, is_attached):
    maps = perfect_maps(figure(B, Edge(None, None, points=(tip - 60, tip))))
    nodes = NodeCandidates(maps)
    assert (0 in EdgeCandidates(find_strokes(maps, nodes), nodes, [0]).end_nodes) == is_attached
