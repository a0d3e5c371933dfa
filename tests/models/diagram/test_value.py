"""The learned value of finished figures: its rows, its learning, and its part in the ranking."""

import numpy as np
import pytest

from tests.support.diagram_maps import FLOWCHART, IndifferentInference, perfect_candidates, perfect_maps
from tests.support.diagrams import diagram
from unrender.contracts.problem import Problem
from unrender.languages.diagram.figure import Figure
from unrender.models.diagram.attempts import value_rows
from unrender.models.diagram.candidates.features import VALUE_FEATURES
from unrender.models.diagram.candidates.ground_truth import MatchedCandidates
from unrender.models.diagram.policy import DiagramEpisode
from unrender.search.solver import Solver

LONE = VALUE_FEATURES.columns["degrees"][7]
"""The column that says that a node has no edge."""


class TimidInference(IndifferentInference):
    """It is sure of the nodes and would rather leave out each edge. Its value dislikes a node with no edge."""

    def node_probabilities(self, features):
        return np.tile([0.001, 0.999], (len(features), 1))

    def edge_probabilities(self, features, allowed):
        return np.tile([0.6, 0, 0, 0.4, 0], (len(features), 1))

    def node_values(self, features):
        return -5 * features[:, LONE]


class TimidPolicy:
    def begin(self, problem, reflections=()):
        return DiagramEpisode(TimidInference(), perfect_candidates(FLOWCHART))


@pytest.mark.parametrize(("value", "edges"), [(False, 0), (True, 2)])
def test_the_value_ranks_the_figures(value, edges):
    problem = Problem(diagram.execute(FLOWCHART.calls()))
    (answer,) = Solver(diagram, TimidPolicy(), value=value, tune=False, tidy=False).solve(problem)
    assert len(Figure.of(answer.program).edges) == edges
    assert answer.value == (0 if value else None)


def test_a_node_is_faultless_only_with_all_its_true_edges():
    truth = FLOWCHART._replace(edges=[edge._replace(arrow=False) for edge in FLOWCHART.edges])
    rows = value_rows(TimidInference(), MatchedCandidates(perfect_maps(FLOWCHART), truth), max_statements=20)
    is_lone, is_faultless = rows["value_features"][:, LONE] == 1, rows["value_targets"] == 1
    assert np.isfinite(rows["value_features"]).all()
    assert is_lone.any() and is_faultless.any() and not (is_lone & is_faultless).any()
