"""The grid's rival models."""

import numpy as np
import pytest
import torch
from unrender.models.network import build_network

from benchmarks.paper.figure3 import solved_within
from benchmarks.rivals.small_grid import SmallGrid
from tests.support.helpers import traces

WORDS, FUNCTIONS = "word_tokens:WordTokens", "function_tokens:FunctionTokens"


def fitted(name, steps, **keys):
    """A network that has seen a few one-call pairs many times, and those pairs."""
    torch.manual_seed(0)
    language = SmallGrid(f"benchmarks.rivals.{name}")
    some = [each for each in traces(language, 40) if len(each.example.program) == 1][:4]
    network = build_network(language, {"encoder": "four_layers", "width": 8, "hidden": 32, **keys})
    batch = network.batch(some, 2, np.random.default_rng(0))
    optimizer = torch.optim.Adam(network.parameters(), 0.02)
    for _ in range(steps):
        optimizer.zero_grad()
        network(batch).total.backward()
        optimizer.step()
    return language, network.eval(), [each.example for each in some]


@pytest.mark.parametrize("name", [WORDS, FUNCTIONS, "small_grid:PaperOnGrid"])
def test_a_rival_solves_the_pairs_that_it_was_fitted_to(name):
    assert solved_within(*fitted(name, 80))[-1] == 1


def test_nothing_solves_for_an_untrained_rival():
    assert solved_within(*fitted(WORDS, 0)) == [0, 0, 0]


def test_the_policy_gradient_learns_to_paint_with_no_programs():
    assert solved_within(*fitted(FUNCTIONS, 120, loss="policy_gradient"))[-1] > 0
