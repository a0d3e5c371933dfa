"""Comparing a found figure with a true one."""

from tests.support.diagrams import A, B, C, figure
from unrender.contracts.language import Tally
from unrender.languages.diagram.figure import Box, Edge, Node
from unrender.languages.diagram.matching import compare, nodes_without_faults


def test_nodes_match_by_overlap_and_edges_by_their_ends():
    true = figure(A, B, C, Edge(1, 2), Edge(2, 3), Edge(1, 3, arrow=False))
    near, far = A._replace(id="a", box=A.box.grown(4)), Node(9, "box", Box(0, 0, 9, 9))
    found = figure(near, B, C, far, Edge("a", 2), Edge("a", 2), Edge(3, 2), Edge(3, "a", arrow=False))
    assert compare(found, true) == (Tally(3, 1, 0), Tally(2, 2, 1))
    assert compare(true, true).is_whole and not compare(found, true).is_whole


def test_a_doubtful_true_node_counts_neither_way():
    pool = Node(9, "plate", Box(0, 0, 400, 200), doubtful=True)
    true = figure(A, pool, Edge(1, 9))
    assert compare(figure(A), true).is_whole and compare(figure(A, pool, Edge(9, 1)), true).is_whole


def test_nodes_match_one_to_one_and_only_if_they_overlap_by_half():
    close, closer = (A._replace(id=node_id, box=A.box.grown(by)) for node_id, by in (("a", 4), ("b", 1)))
    found = figure(close, closer, B, Edge("b", 2))
    assert compare(found, figure(A, B, Edge(1, 2))) == (Tally(2, 1, 0), Tally(1, 0, 0))
    assert compare(figure(A._replace(box=A.box.grown(10))), figure(A)).nodes == Tally(0, 1, 1)


def test_an_edge_of_an_unmatched_node_is_wrong_even_if_the_ids_agree():
    found = figure(A, B._replace(box=C.box), Edge(1, 2))
    assert compare(found, figure(A, B, Edge(1, 2))).edges == Tally(0, 1, 1)


def test_a_wrong_or_a_missing_edge_is_a_fault_at_both_its_nodes():
    true = figure(A, B, C, Edge(1, 2))
    stray = Node(9, "box", Box(0, 0, 9, 9))
    assert nodes_without_faults(figure(A, B, C, stray, Edge(1, 2)), true) == {1: True, 2: True, 3: True, 9: False}
    assert nodes_without_faults(figure(A, B, C), true) == {1: False, 2: False, 3: True}
    assert nodes_without_faults(figure(A, B, C, Edge(1, 2), Edge(2, 3)), true) == {1: True, 2: False, 3: False}
