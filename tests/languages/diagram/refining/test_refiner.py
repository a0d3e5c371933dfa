"""Removing false nodes, and cutting a program to a length."""

import cv2
import numpy as np

from tests.support.diagrams import A, B, C, diagram, figure
from unrender.contracts.problem import Problem
from unrender.languages.diagram.figure import Box, Edge, Figure, Label, Node
from unrender.languages.diagram.refining.refiner import refined

BLANK = Problem(np.full((300, 400), 255, np.uint8))


def test_a_dot_between_two_arrows_is_the_head_of_the_first_if_it_is_doubtful_or_at_a_corner():
    dot = Node(9, "ellipse", Box(121, 196, 129, 204), "filled", doubtful=True)
    legs = Edge(1, 9, points=(125 + 90j, 125 + 196j)), Edge(9, 3, points=(129 + 200j, 325 + 200j, 325 + 90j))
    straight = Edge(1, 9, points=(50 + 200j, 121 + 200j)), legs[1]
    sure = dot._replace(doubtful=False)
    for parts in ((dot, *legs), (sure, *legs), (dot, *straight), (dot._replace(shape="text"), *legs)):
        (edge,) = Figure.of(diagram.refine(BLANK, figure(A, C, *parts).calls())).edges
        assert (edge.source, edge.target, edge.route) == (1, 3, "elbowed")
    for parts in ((sure, *straight), (sure._replace(shape="text"), *legs), (dot, legs[1])):
        assert diagram.refine(BLANK, figure(A, C, *parts).calls()) == figure(A, C, *parts).calls()


def test_a_doubtful_node_is_dropped_only_if_it_stands_alone_among_joined_ones():
    stray, edge = C._replace(doubtful=True), Edge(1, 2)
    assert diagram.refine(BLANK, figure(A, B, stray, edge).calls()) == figure(A, B, edge).calls()
    holes = [stray._replace(id=node_id) for node_id in range(3, 9)]
    assert diagram.refine(BLANK, figure(A, B, *holes, edge).calls()) == figure(A, B, edge).calls()
    for kept in (figure(A, B, stray), figure(A, B, C, edge), figure(A, B, stray, edge, Edge(2, 3))):
        assert diagram.refine(BLANK, kept.calls()) == kept.calls()


def test_the_arrow_in_a_transition_is_no_edge_but_one_between_bare_nodes_is():
    left, right = Node(4, "text", Box(160, 20, 170, 34)), Node(5, "text", Box(190, 20, 200, 34))
    written = left, right, Edge(4, 5, points=(172 + 27j, 188 + 27j))
    found = refined(figure(A, B, Edge(1, 2), *written))
    assert found == figure(A, B, Edge(1, 2), Label(left.box), Label(right.box))
    for kept in (figure(*written), figure(A, B, Edge(1, 2), *written, Edge(5, 2))):
        assert refined(kept) == kept


def test_a_program_that_is_cut_short_keeps_the_nodes_of_its_edges():
    program = figure(A, B, Edge(1, 2), Edge(2, 1)).calls()
    assert diagram.cut_to_length(None, program, 3) == figure(A, B, Edge(1, 2)).calls()


def test_bare_text_that_no_edge_joins_is_a_label():
    word, other = B._replace(shape="text"), C._replace(shape="text")
    found = Figure.of(diagram.refine(BLANK, figure(A, word, other, Edge(1, 2)).calls()))
    assert list(found.nodes) == [1, 2] and found.labels == [Label(C.box)]
    labelled = figure(A, other, Label(C.box.grown(1)))
    assert Figure.of(diagram.refine(BLANK, labelled.calls())).labels == labelled.labels


def test_an_arrow_into_nothing_runs_on_in_one_that_starts_there():
    first = Edge(1, None, points=(125 + 90j, 125 + 196j))
    second = Edge(None, 3, points=(121 + 204j, 325 + 200j, 325 + 90j))
    assert [edge.ends for edge in refined(figure(A, C, second, first)).edges] == [(1, 3)]
    apart = figure(A, C, first, second._replace(points=(170 + 200j, *second.points[1:])))
    assert refined(apart) == apart


def test_bare_text_at_a_corner_is_an_arrowhead_if_its_ink_is_solid():
    text = Node(9, "text", Box(119, 194, 131, 206))
    legs = Edge(1, 9, points=(125 + 90j, 125 + 192j)), Edge(9, 3, points=(133 + 200j, 325 + 200j, 325 + 90j))
    head = cv2.fillPoly(BLANK.target.copy(), [np.array([(119, 194), (131, 194), (125, 206)])], 0)
    letter = cv2.polylines(BLANK.target.copy(), [np.array([(119, 194), (125, 206), (131, 194)])], False, 0)
    found = [Figure.of(diagram.refine(Problem(page), figure(A, C, text, *legs).calls())) for page in (head, letter)]
    assert [len(each.nodes) for each in found] == [2, 3]
