"""Attaching labels to nodes and edges."""

from tests.support.diagrams import A, B, figure
from unrender.languages.diagram.figure import Box, Edge, Label, Node
from unrender.languages.diagram.refining.labels import with_labels_attached, with_labels_detached


def test_labels_go_to_their_node_or_edge_or_stand_alone():
    within, beside, below, title = (
        Box(110, 60, 140, 80),
        Box(168, 55, 182, 66),
        Box(205, 94, 245, 104),
        Box(0, 0, 50, 10),
    )
    found = with_labels_attached(figure(A, B, Edge(1, 2), *map(Label, (within, beside, below, title))))
    assert [owner.text_box for owner in found.nodes_and_edges] == [within, below, beside]
    assert found.labels == [Label(title)]
    assert with_labels_attached(with_labels_detached(found)) == found


def test_the_labels_in_a_node_become_its_lines():
    found = with_labels_attached(figure(A, Label(Box(110, 55, 140, 65), "a"), Label(Box(105, 70, 130, 80), "b")))
    assert found == figure(A._replace(text="a\nb", text_box=Box(105, 55, 140, 80)))


def test_a_node_takes_only_the_nearest_label_from_outside():
    near, far = Label(Box(110, 92, 140, 100), "near"), Label(Box(110, 32, 140, 40), "far")
    assert with_labels_attached(figure(A, far)).nodes[1].text == "far"
    assert with_labels_attached(figure(A, far, near)) == figure(A._replace(text="near", text_box=near.box), far)


def test_a_plate_takes_a_label_in_its_corner_but_not_one_in_its_middle():
    plate = Node(1, "plate", Box(0, 0, 300, 300))
    corner, middle = Label(Box(275, 280, 295, 295), "N"), Label(Box(140, 140, 160, 155), "x")
    assert with_labels_attached(figure(plate, corner)).nodes[1].text == "N"
    assert with_labels_attached(figure(plate, middle)) == figure(plate, middle)
