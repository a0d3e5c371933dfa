"""The policy on perfect maps."""

import math
import subprocess
import sys

import torch

from tests.support.diagram_maps import BUSY, FLOWCHART, IndifferentInference, perfect_candidates
from tests.support.diagrams import A, B, diagram, figure
from unrender.contracts.policy import Request
from unrender.models.diagram import policy
from unrender.models.diagram.policy import DiagramEpisode
from unrender.models.network import build_network


def written_to_the_end(episode):
    """Takes the first proposal until there is none, and checks that each step's probabilities sum to 1."""
    state = ()
    while (transition := episode.transitions([state])[0]).functions:
        assert math.isclose(transition.eop + sum(transition.functions.values()), 1)
        proposals = list(episode.proposals([Request(state, next(iter(transition.functions)))])[0])
        assert math.isclose(sum(proposal.probability for proposal in proposals), 1)
        state += (proposals[0].statement,)
    return state, transition


def test_what_may_follow_a_state_sums_to_one():
    torch.manual_seed(0)
    state, _ = written_to_the_end(
        DiagramEpisode(build_network(diagram, {"width": 8}).inference, perfect_candidates(BUSY))
    )
    assert len(state) > len(BUSY.nodes) + len(BUSY.edges)


def test_a_picture_with_no_connector_ends_after_its_nodes():
    state, last = written_to_the_end(DiagramEpisode(IndifferentInference(), perfect_candidates(figure(A, B))))
    assert [call.function for call in state] == ["node", "node"] and last.eop == 1


def test_the_search_is_stopped_once_too_many_edges_have_been_scored(monkeypatch):
    monkeypatch.setattr(policy, "_MAX_SCORED_EDGES", 0)
    _, last = written_to_the_end(DiagramEpisode(IndifferentInference(), perfect_candidates(FLOWCHART)))
    assert last.oof == 1


def test_batches_the_guide_and_the_policy_need_no_torch():
    modules = ", ".join(f"unrender.models.diagram.{name}" for name in ("batches", "guide", "scale_search", "policy"))
    subprocess.run([sys.executable, "-c", f"import sys, {modules}; sys.exit('torch' in sys.modules)"], check=True)
