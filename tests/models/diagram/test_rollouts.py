"""The rows that the chooser learns from."""

from unittest import mock

import numpy as np
import pytest

from tests.support.diagram_maps import BUSY, FLOWCHART, IndifferentInference, flowchart_picture, perfect_maps
from unrender.contracts.problem import Example, Problem
from unrender.contracts.trace import Trace, Visit
from unrender.models.diagram.candidates.edge_kinds import BACKWARD, FORWARD, NO_EDGE, UNDIRECTED
from unrender.models.diagram.candidates.edges import EdgeCandidates
from unrender.models.diagram.candidates.ground_truth import MatchedCandidates
from unrender.models.diagram.config import DiagramConfig
from unrender.models.diagram.rollouts import Rollouts, roll_out


def trace_through(*states):
    example = Example(Problem(np.asarray(flowchart_picture())), FLOWCHART.calls())
    return Trace(example, tuple(Visit(state, None) for state in states))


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


@pytest.mark.parametrize(("true_edges", "has_good_rows"), [(FLOWCHART.edges, True), ([], False)])
def test_a_drawn_edge_is_a_target_only_if_the_true_figure_has_it(true_edges, has_good_rows):
    candidates = MatchedCandidates(perfect_maps(FLOWCHART), FLOWCHART._replace(edges=true_edges))
    rows = roll_out(IndifferentInference(), candidates, [], np.random.default_rng(0))
    assert rows["node_targets"].all()
    assert (rows["edge_targets"] != NO_EDGE).any() == has_good_rows


def test_a_traces_state_starts_a_rollout_in_which_its_edges_are_not_wanted_again():
    truth = FLOWCHART._replace(edges=FLOWCHART.edges[:1])
    candidates = MatchedCandidates(perfect_maps(FLOWCHART), truth)
    from_empty, from_both = (
        roll_out(IndifferentInference(), candidates, states, np.random.default_rng(0))["edge_targets"]
        for states in ([], [truth.calls()])
    )
    from_state = from_both[len(from_empty) :]
    assert (from_empty != NO_EDGE).any()
    assert len(from_state) and (from_state == NO_EDGE).all()


def test_the_states_come_from_the_traces_visits(shipped):
    def row_count(trace):
        rollouts = Rollouts(shipped.inference, DiagramConfig(trains="choices"))
        return len(rollouts.batch([trace], 2, np.random.default_rng(0))["edge_targets"])

    assert row_count(trace_through(FLOWCHART.calls()[:-1])) > row_count(trace_through(()))


@pytest.mark.parametrize(("trains", "encoded"), [("choices", 1), ("all", 2), ("maps", 0)])
def test_a_picture_is_encoded_again_only_if_the_maps_learn(shipped, trains, encoded):
    inference, rng = mock.Mock(wraps=shipped.inference), mock.Mock(wraps=np.random.default_rng(0))
    rng.random.return_value = 0  # every trace that may get a rollout gets one
    Rollouts(inference, DiagramConfig(trains=trains)).batch([trace_through(())] * 2, 1, rng)
    assert inference.encode.call_count == 2 * encoded  # with its mirror image
