"""What perfect maps say of a part reaches its call."""

import pytest

from tests.support.diagram_maps import perfect_candidates
from tests.support.diagrams import A, B, figure
from unrender.languages.diagram.figure import Box, Edge, Figure, Node
from unrender.models.diagram.calls import edge_call, node_call
from unrender.models.diagram.candidates.edge_kinds import BACKWARD, FORWARD, UNDIRECTED, ChosenEdge

STROKE = (150 + 70j, 199 + 70j)


def written(drawn, directed=True):
    """The figure's only edge, as the policy would write it."""
    candidates = perfect_candidates(drawn)
    edges = candidates.edges_between(range(len(candidates.nodes)))
    path = edges.remaining([])[0]
    starts_at_tail = abs(edges.strokes.end_points[path, 0] - STROKE[0]) < 5
    kind = (FORWARD if starts_at_tail else BACKWARD) if directed else UNDIRECTED
    return Figure.of([edge_call(candidates, edges, ChosenEdge(path, kind), 1)]).edges[0]


@pytest.mark.parametrize(("tail", "head"), [(None, "open"), (None, "triangle"), ("filled_diamond", "filled")])
def test_an_arrow_keeps_its_kinds_of_head(tail, head):
    edge = written(figure(A, B, Edge(1, 2, points=STROKE, tail=tail, head=head)))
    assert (edge.arrow, edge.tail, edge.head) == (True, tail, head)


def test_a_crows_foot_is_no_arrow():
    edge = written(figure(A, B, Edge(1, 2, arrow=False, points=STROKE, head="crow")), directed=False)
    assert not edge.arrow and {edge.head, edge.tail} == {None, "crow"}


def test_an_arrow_may_end_in_nothing():
    assert written(figure(A, Edge(1, None, points=STROKE))).ends == (0, None)


def test_a_box_keeps_its_dividers():
    candidates = perfect_candidates(figure(Node(1, "box", Box(50, 50, 130, 140), dividers=(72, 110))))
    assert Figure.of([node_call(candidates, 0, 1)]).nodes[0].dividers == pytest.approx((72, 110), abs=2)
