"""A draft refuses the edges and the texts that no one could read."""

from copy import deepcopy

import pytest

from tests.support.diagrams import A, B, C
from unrender.languages.common.random_source import RandomSource
from unrender.languages.diagram.figure import Box, Label
from unrender.languages.diagram.sampling.branches import add_branch
from unrender.languages.diagram.sampling.captions import add_label
from unrender.languages.diagram.sampling.draft import Draft
from unrender.languages.diagram.sampling.edges import add_straight_edge


@pytest.fixture
def draft():
    """Three printed boxes in a row."""
    draft = Draft(RandomSource(0))
    draft.by_hand = False
    for node in (A, B, C):
        draft.add_node(node.shape, node.box)
    return draft


def test_an_edge_may_not_run_through_a_node(draft):
    assert not add_straight_edge(draft, A, C)
    assert add_straight_edge(draft, A, B)
    assert [edge.ends for edge in draft.figure.edges] == [(1, 2)]


def test_an_edge_may_run_beside_another_but_not_along_it(draft):
    assert add_straight_edge(draft, A, B)
    assert not add_straight_edge(draft, B, A)
    assert add_straight_edge(draft, B, A, offset=10)


def test_a_label_keeps_clear_of_nodes_and_of_other_labels(draft):
    assert add_label(draft, "word", A.box.centre) is None
    assert (box := add_label(draft, "word", 200 + 150j))
    assert add_label(draft, "word", 205 + 150j) is None
    assert draft.figure.labels == [Label(box, "word")]


def test_a_fork_is_an_edge_for_each_pair_unless_a_dot_marks_it(draft):
    def pairs_after_a_fork(dots_forks):
        forked = deepcopy(draft)
        forked.dots_forks = dots_forks
        below = forked.add_node("box", Box(150, 150, 200, 190))
        add_straight_edge(forked, A, B)
        assert any(add_branch(forked, 0, below) for _ in range(20))
        return {(*edge.ends, edge.arrow) for edge in forked.figure.edges}

    assert pairs_after_a_fork(False) == {(1, 2, True), (1, 4, True)}
    assert pairs_after_a_fork(True) == {(1, 5, False), (5, 2, True), (5, 4, True)}
