"""The baselines of Figure 3."""

import numpy as np
import pytest
import torch

from benchmarks.paper.figure3 import FUNCTION_TOKENS, PAPER_PRESET, WORD_TOKENS, solved_shares
from benchmarks.rivals.small_grid import SmallGrid
from tests.support.baselines import overfit
from tests.support.helpers import traces
from unrender.models.network import build_network


@pytest.fixture(scope="module")
def one_call_traces():
    return [trace for trace in traces(SmallGrid(), 40) if len(trace.example.program) == 1][:4]


def shares_after_fitting(network_class, traces, steps, **model_keys):
    """The share of the traces' pairs that a network solves at each budget, once it has seen them `steps` times."""
    torch.manual_seed(0)
    language = SmallGrid(network_class)
    network = build_network(language, {"encoder": "four_layers", "width": 8, "hidden": 32, **model_keys})
    overfit(network, network.batch(traces, 2, np.random.default_rng(0)), steps, learning_rate=0.02)
    return solved_shares(language, network, [trace.example for trace in traces])


@pytest.mark.parametrize(
    "network_class", [WORD_TOKENS, FUNCTION_TOKENS, PAPER_PRESET], ids=["words", "functions", "paper"]
)
def test_a_baseline_solves_the_pairs_that_it_was_fitted_to(network_class, one_call_traces):
    assert shares_after_fitting(network_class, one_call_traces, 80)[-1] == 1


def test_nothing_solves_for_an_untrained_baseline(one_call_traces):
    assert shares_after_fitting(WORD_TOKENS, one_call_traces, 0) == [0, 0, 0]


def test_the_policy_gradient_learns_to_paint_with_no_programs(one_call_traces):
    greedy, *_ = shares_after_fitting(FUNCTION_TOKENS, one_call_traces, 120, loss="policy_gradient")
    assert greedy > 0  # with a larger budget, the search finds a pair's call under random weights too
