"""Attaching labels to nodes and edges."""

import pytest

from tests.support.diagrams import A, B, C, figure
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


def test_a_caption_under_bare_text_is_not_the_text_of_an_edge_beside_it():
    caption = Label(Box(95, 81, 155, 93))
    bare = Node(1, "text", Box(110, 60, 140, 80))
    found = with_labels_attached(figure(bare, B, Edge(1, 2, points=(145 + 70j, 200 + 70j)), caption))
    assert found.labels == [caption]


def test_a_node_takes_only_the_nearest_label_from_outside():
    near, far = Label(Box(110, 92, 140, 100), "near"), Label(Box(110, 32, 140, 40), "far")
    assert with_labels_attached(figure(A, far)).nodes[1].text == "far"
    assert with_labels_attached(figure(A, far, near)) == figure(A._replace(text="near", text_box=near.box), far)


def test_a_plate_takes_a_label_in_its_corner_but_not_one_in_its_middle():
    plate = Node(1, "plate", Box(0, 0, 300, 300))
    corner, middle = Label(Box(275, 280, 295, 295), "N"), Label(Box(140, 140, 160, 155), "x")
    assert with_labels_attached(figure(plate, corner)).nodes[1].text == "N"
    assert with_labels_attached(figure(plate, middle)) == figure(plate, middle)


def attached(*parts):
    return with_labels_attached(figure(*parts))


def test_bare_text_takes_in_the_labels_that_repeat_it_and_no_other():
    word, beside = Node(1, "text", Box(100, 50, 160, 66)), Label(Box(110, 70, 150, 84))
    whole = word.box._replace(x2=172)
    assert attached(word) == figure(word._replace(text_box=word.box))
    found = attached(word, Label(Box(101, 51, 125, 65)), Label(Box(135, 50, 172, 66)), beside)
    assert found == figure(word._replace(box=whole, text_box=whole), beside)


def test_a_label_across_two_bare_texts_is_dropped():
    words = Node(1, "text", Box(100, 50, 130, 66)), Node(2, "text", Box(140, 50, 170, 66))
    assert attached(*words, Label(Box(100, 50, 170, 66))) == attached(*words)


def test_an_icon_takes_the_lines_under_it_from_an_edge_and_nothing_from_its_drawing():
    icon, below = A._replace(shape="icon"), Node(2, "box", Box(100, 200, 150, 240), text="b")
    lines = Label(Box(100, 96, 150, 106), "web"), Label(Box(98, 108, 152, 118), "server")
    found = attached(icon, below, Edge(1, 2), *lines, Label(Box(115, 60, 135, 75)))
    assert found == figure(icon._replace(text="web\nserver", text_box=Box(98, 96, 152, 118)), below, Edge(1, 2))


def test_a_circled_cross_takes_neither_its_cross_nor_the_sign_by_it():
    adder, sign = Node(2, "circled_plus", Box(200, 55, 230, 85)), Box(190, 56, 198, 64)
    signal = Box(158, 54, 182, 66)
    found = attached(A, adder, Edge(1, 2), Label(Box(205, 60, 225, 80)), Label(sign), Label(signal))
    assert found == figure(A, adder, Edge(1, 2, text_box=signal, head_text_box=sign))


def test_a_divided_box_has_a_part_of_its_text_for_each_compartment():
    table = Node(1, "box", Box(0, 0, 100, 120), dividers=(25, 40, 100))
    rows = [Label(Box(5, y, 60, y + 12), text) for y, text in ((70, "b"), (5, "Name"), (50, "a"))]
    found = attached(table, *rows)
    assert found.nodes[1].text.split("\n\n") == ["Name", "", "a\nb", ""]
    assert with_labels_attached(with_labels_detached(found)) == found


@pytest.mark.parametrize(
    "title, oval",
    [
        (Box(105, 34, 145, 46), False),
        (Box(84, 32, 124, 44), False),
        (Box(105, 24, 145, 36), False),
        (Box(105, 15, 145, 27), False),
        (Box(150, 94, 168, 106), False),
        (Box(110, 36, 140, 47), True),
    ],
)
def test_a_title_goes_to_its_plate_and_not_to_the_node_near_it(title, oval):
    plate = Node(9, "plate", Box(80, 30, 170, 108), oval=oval)
    assert attached(A, plate, Label(title)) == figure(A, plate._replace(text_box=title))


def test_a_caption_and_the_label_of_an_edge_are_no_titles():
    plate, above = Node(9, "plate", Box(60, 20, 190, 110)), Node(2, "box", Box(100, -90, 150, -50))
    caption, word = Box(105, 93, 145, 105), Box(128, 24, 148, 36)
    found = attached(A, above, plate, Edge(2, 1), Label(caption), Label(word))
    assert found == figure(A._replace(text_box=caption), above, plate, Edge(2, 1, text_box=word))


LEFT, RIGHT = (node._replace(text="a", text_box=node.box.grown(-12)) for node in (A, C))
AT_TAIL, MIDWAY, AT_HEAD = (Label(Box(x, 54, x + 16, 66), text) for x, text in ((154, "1"), (217, "has"), (280, "*")))


def edge_texts(*parts):
    found = attached(*parts)
    assert with_labels_attached(with_labels_detached(found)).edges == found.edges
    return found.edges[0].tail_text, found.edges[0].text, found.edges[0].head_text


def test_short_texts_by_the_ends_of_an_edge_belong_to_those_ends():
    assert edge_texts(LEFT, RIGHT, Edge(1, 3), AT_TAIL, MIDWAY, AT_HEAD) == ("1", "has", "*")
    assert edge_texts(LEFT, RIGHT, Edge(3, 1), AT_TAIL, AT_HEAD) == ("*", "", "1")
    assert edge_texts(LEFT, Edge(1, None, points=(150 + 70j, 300 + 70j)), AT_TAIL, AT_HEAD) == ("1", "*", "")


def test_the_only_label_of_an_edge_is_its_text_except_at_an_end_in_a_class_diagram():
    assert edge_texts(LEFT, RIGHT, Edge(1, 3), AT_TAIL) == ("", "1", "")
    composition = Edge(1, 3, arrow=False, tail="filled_diamond")
    assert edge_texts(LEFT, RIGHT, composition, AT_HEAD) == ("", "", "*")
    assert edge_texts(LEFT, RIGHT, composition, MIDWAY) == ("", "has", "")


def test_a_hollow_head_alone_makes_no_class_diagram():
    assert edge_texts(LEFT, RIGHT, Edge(1, 3, head="triangle"), AT_TAIL) == ("", "1", "")


def test_the_answer_by_a_decision_stays_the_text_of_its_edge():
    assert edge_texts(LEFT._replace(shape="diamond"), RIGHT, Edge(1, 3), AT_TAIL, AT_HEAD) == ("", "1", "*")
