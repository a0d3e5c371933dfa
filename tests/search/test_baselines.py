"""Greedy, beam, depth-first and SMC on a fake policy, and what every search does where targets are exact."""

import pytest

from tests.support.fake_policy import Fake, name, two_functions
from unrender.contracts.policy import Transition
from unrender.contracts.problem import Problem
from unrender.languages.drawing.grammar import circle
from unrender.search.base import SearchConfig
from unrender.search.guided import GuidedPolicy
from unrender.search.ranking import SEARCHES


def reached(search, policy, simulations, **options):
    tree = SEARCHES[search](policy, tuple, 9, SearchConfig(cutoff=0), **options)
    tree.simulate(simulations)
    return [name(node.state) for node in tree.visited if node.transition.eop == 1]


def fit_of(fits):
    return lambda states: [fits.get(name(state), 0) for state in states]


def test_greedy_takes_the_likeliest_call_and_not_the_likeliest_function():
    # g0 has 0.4 * 0.9, and f0 has 0.6 * 0.5.
    assert reached("greedy", two_functions(), 50) == ["g0"]
    assert reached("h2mcts", two_functions(), 1) == ["f0"]


def two_levels():
    return Fake({"": Transition({"f": 1}), "f0": Transition({"g": 1})}, {"f": [0.6, 0.3, 0.1], "g": [0.4, 0.35, 0.25]})


def test_a_beam_keeps_the_likeliest_of_each_length():
    # After two steps: f1 has ended with .3, and f0 g0 has .24, f0 g1 .21.
    assert sorted(reached("beam", two_levels(), 2)) == ["f0 g0", "f1"]
    assert sorted(reached("beam", two_levels(), 3)) == ["f0 g0", "f0 g1", "f1", "f2"]


def test_depth_first_finishes_a_subtree_before_the_next():
    assert sorted(reached("dfs", two_levels(), 3)) == ["f0 g0", "f0 g1", "f0 g2"]
    assert sorted(reached("dfs", two_levels(), 4)) == ["f0 g0", "f0 g1", "f0 g2", "f1"]


def test_smc_follows_the_fit_and_repeats_itself():
    found = [reached("smc", two_levels(), 60, fit=fit_of({"f2": 0.9})) for _ in range(2)]
    assert found == [["f2"], ["f2"]]
    assert len(reached("smc", two_levels(), 60)) == 5


@pytest.mark.parametrize("search", ["h2mcts", "beam", "dfs", "smc"])
def test_every_search_reaches_calls_under_controls(search):
    policy = Fake({"": Transition({"f": 1}, controls={None: 0.5, "turn": 0.5})}, {"f": [1.0]})
    assert sorted(reached(search, policy, 20)) == ["f0", "loop"]


@pytest.mark.parametrize("search", ["h2mcts", "beam", "dfs"])
def test_an_exact_search_ends_by_the_fit_and_then_looks_only_for_shorter(search):
    policy = two_levels()  # it would end at f1 and f2
    found = reached(search, policy, 20, fit=fit_of({"f0 g0": 1, "f2": 1, "f0 g2": 1}), exact=True)
    assert "f2" in found and "f1" not in found and "f0 g2" not in found
    assert not any(" " in state for batch in policy.batches for state in batch)


@pytest.mark.parametrize("search", SEARCHES)
def test_calls_that_commute_do_not_make_a_search_exponential(drawing, search):
    calls, problem = tuple(circle((x, 3), 1) for x in range(12)), Problem(drawing.execute([]))
    episode = GuidedPolicy(drawing, calls).begin(problem)
    SEARCHES[search](episode, frozenset, 20, SearchConfig()).simulate(2)
    assert 12 < len(episode.visits) <= 2 * 13
