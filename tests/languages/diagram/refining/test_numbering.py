"""Numbering nodes in reading order."""

from tests.support.diagrams import A, B, C, figure
from unrender.languages.diagram.figure import Box, Edge, Node
from unrender.languages.diagram.refining.numbering import renumbered


def test_nodes_are_numbered_in_reading_order_and_keep_their_edges():
    found = renumbered(figure(C._replace(id=0), A._replace(id="x"), Edge(0, "x"), Edge(None, 0)))
    assert found == figure(A, C._replace(id=2), Edge(None, 2), Edge(2, 1))


def test_an_uneven_row_is_numbered_from_the_left_wherever_it_lies():
    for top in range(50):
        corners = [(0, top + 6), (60, top + 3), (120, top), (0, top + 400)]
        nodes = [Node(key, "box", Box(x, y, x + 40, y + 40)) for key, (x, y) in enumerate(corners, 1)]
        assert renumbered(figure(*nodes[::-1])) == figure(*nodes)


def test_plates_are_numbered_last():
    plate = Node(0, "plate", Box(80, 30, 270, 110))
    assert renumbered(figure(plate, A, B)) == figure(A, B, plate._replace(id=3))


def test_an_arrow_that_ends_in_nothing_comes_after_the_others_from_its_node():
    found = renumbered(figure(A._replace(id="x"), B, Edge("x", None), Edge("x", 2)))
    assert found == figure(A, B, Edge(1, 2), Edge(1, None))
