"""The guided search over a picture's candidates, and the rows that the chooser learns from its visits."""

from dataclasses import replace

import numpy as np
import pytest

from tests.support.diagram_maps import BUSY, FLOWCHART, IndifferentInference, perfect_maps
from tests.support.diagrams import figure
from unrender.contracts.problem import Example, Problem
from unrender.models.diagram.candidates.edge_kinds import BACKWARD, FORWARD, NO_EDGE, UNDIRECTED, ChosenEdge
from unrender.models.diagram.candidates.edges import EdgeCandidates
from unrender.models.diagram.candidates.ground_truth import MatchedCandidates
from unrender.models.diagram.chooser_rows import END_OF_NODES, chooser_rows, values_of
from unrender.models.diagram.guide import DiagramGuide
from unrender.replay.codec import decode, encode
from unrender.search.traces import candidate_trace, has_wrong_statement


class DoubtingInference:
    """A chooser that finds nothing likely, so that the true figure alone guides the search."""

    def node_probabilities(self, features):
        return np.tile([0.9, 0.1], (len(features), 1))

    def edge_probabilities(self, features, allowed):
        return np.tile([0.96, 0.01, 0.01, 0.01, 0.01], (len(features), 1))


def searched(drawn, truth, inference, simulations=1):
    """The trace as a batcher gets it."""
    candidates, example = MatchedCandidates(perfect_maps(drawn), truth), Example(Problem(np.eye(2)), truth.calls())
    guide = DiagramGuide(inference, example, candidates, np.random.default_rng(0))
    return decode(encode(candidate_trace(guide, simulations)))


def test_each_true_edge_has_a_path_of_the_right_kind():
    candidates = MatchedCandidates(perfect_maps(BUSY), BUSY)
    nodes = range(len(candidates.nodes))
    kinds = candidates.edge_matches(EdgeCandidates(candidates.strokes, candidates.nodes, nodes), nodes).kinds
    for index, edge in enumerate(BUSY.edges):
        paths = np.flatnonzero(kinds[:, index] != NO_EDGE)
        assert len(paths), edge
        for path in paths:
            from_tail = abs(candidates.strokes.end_points[path] - edge.points[0])
            assert kinds[path, index] == ((FORWARD, BACKWARD)[from_tail.argmin()] if edge.arrow else UNDIRECTED), edge


def test_the_true_figure_guides_the_search_to_each_node_and_edge_once():
    trace = searched(BUSY, BUSY, DoubtingInference())
    state, children = trace.visits[-1]
    assert [call.function for call in state] == 5 * ["node"] + [END_OF_NODES.function] + 7 * ["edge"]
    assert children == () and not has_wrong_statement(trace)


def test_the_search_also_takes_what_the_chooser_wrongly_finds_likely():
    truth = FLOWCHART._replace(edges=FLOWCHART.edges[:1])
    guided, followed = (searched(FLOWCHART, truth, chooser()) for chooser in (DoubtingInference, IndifferentInference))
    assert len(values_of(followed.visits[-1].state, "edge")) > len(values_of(guided.visits[-1].state, "edge")) == 1
    assert has_wrong_statement(followed)


@pytest.mark.parametrize(("true_edges", "has_good_rows"), [(FLOWCHART.edges, True), ([], False)])
def test_a_drawn_edge_is_a_target_only_if_the_true_figure_has_it(true_edges, has_good_rows):
    rows = chooser_rows(searched(FLOWCHART, FLOWCHART._replace(edges=true_edges), IndifferentInference()))
    assert rows["node_targets"].all()
    assert (rows["edge_targets"] != NO_EDGE).any() == has_good_rows


def test_a_figure_with_no_node_rejects_every_candidate():
    rows = chooser_rows(searched(FLOWCHART, figure(), IndifferentInference()))
    assert len(rows["node_targets"]) and not rows["node_targets"].any()


def test_the_last_visit_teaches_when_to_stop():
    trace = searched(FLOWCHART, FLOWCHART._replace(edges=FLOWCHART.edges[:1]), DoubtingInference())
    rows, is_last = chooser_rows(trace), trace.arrays["edge_visits"] == len(trace.visits) - 1
    assert is_last.any() and (rows["edge_targets"][is_last] == NO_EDGE).all()
    assert rows["edge_weights"][is_last].max() > rows["edge_weights"][~is_last].max()


def test_each_row_has_the_features_of_its_candidate_in_its_visits_state():
    trace, candidates = searched(BUSY, BUSY, DoubtingInference(), 3), MatchedCandidates(perfect_maps(BUSY), BUSY)
    assert len(trace.visits) > len(trace.visits[-1].state) + 1  # more than one order
    edges = EdgeCandidates(candidates.strokes, candidates.nodes, range(len(candidates.nodes)))
    rows = zip(trace.arrays["edge_visits"], trace.arrays["edge_candidates"], strict=True)
    for (visit, path), features in zip(rows, chooser_rows(trace)["edge_features"], strict=True):
        chosen = [ChosenEdge(*values) for values in values_of(trace.visits[visit].state, "edge")]
        assert np.allclose(features, edges.features(chosen, np.array([path]))[0], rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("targets", ["node_targets", "edge_targets"])
def test_the_targets_are_the_visits_good_children(targets):
    trace = searched(BUSY, BUSY, DoubtingInference())
    childless = replace(trace, visits=tuple(visit._replace(children=()) for visit in trace.visits))
    assert chooser_rows(trace)[targets].any()
    assert not chooser_rows(childless)[targets].any()
