"""The guided search, and following another policy into its mistakes."""

import itertools

import numpy as np

from tests.support.drawing_examples import WRONG, A, B, C, D, example
from unrender.contracts.trace import Visit
from unrender.languages.drawing.grammar import circle
from unrender.languages.drawing.language import Drawing
from unrender.program.statements import Loop
from unrender.search.base import SearchConfig
from unrender.search.guided import GuidedPolicy
from unrender.search.h2mcts import H2MCTS
from unrender.search.traces import guided_trace, mistake_trace


def aliases(language, *program):
    episode = GuidedPolicy(language, program).begin(example(*program).problem)
    tree = H2MCTS(episode, tuple, 9, SearchConfig(cutoff=0))
    tree.simulate(1000)
    assert tree.root.exhausted
    return sorted((outcome.state for outcome in tree.outcomes), key=repr)


def test_the_guided_search_finds_every_alias_once(drawing):
    assert aliases(drawing, A, B, C, D) == sorted(itertools.permutations([A, B, C, D]), key=repr)


def test_an_alias_keeps_calls_that_must_precede():
    class CirclesFirst(Drawing):
        def precedes(self, earlier, later):
            return (earlier.function, later.function) == ("circle", "line")

    assert set(aliases(CirclesFirst(), A, B, C)) == {(A, B, C), (A, C, B)}


def test_a_loop_is_found_under_its_control(drawing):
    loop = Loop("translate", 3, (3, 0), (A,))
    assert set(aliases(drawing, loop, C)) == {(loop, C), (C, loop)}


def test_a_full_trace_holds_each_subset_with_all_that_remains(drawing):
    visits = guided_trace(drawing, example(A, B, C, D), 1000, np.random.default_rng(0)).visits
    assert len({frozenset(state) for state, _ in visits}) == len(visits) == 16
    assert all(set(children) == {A, B, C, D} - set(state) for state, children in visits)


def test_a_long_program_is_followed_in_a_bounded_number_of_orders(drawing):
    program = [circle((x, y), 1) for x in range(1, 10) for y in range(1, 11)]
    assert 91 < len(guided_trace(drawing, example(*program), 2, np.random.default_rng(0)).visits) <= 2 * 91


def test_a_policy_that_is_right_gives_no_mistake(drawing):
    assert mistake_trace(drawing, example(A, B), GuidedPolicy(drawing, (B, A))) is None


def test_a_wrong_call_is_labelled_oof(drawing):
    visits = mistake_trace(drawing, example(A, B), GuidedPolicy(drawing, (A, WRONG))).visits
    assert set(visits) == {Visit((), (A, B)), Visit((A,), (B,)), Visit((A, WRONG), None), Visit((A, B), ())}


def test_stopping_too_soon_is_a_mistake(drawing):
    assert Visit((A,), (B,)) in mistake_trace(drawing, example(A, B), GuidedPolicy(drawing, (A,))).visits


def test_two_guided_simulations_start_with_different_calls(drawing):
    traces = [guided_trace(drawing, example(A, B, C, D), 2, np.random.default_rng(seed)) for seed in range(20)]
    assert sum(sum(len(visit.state) == 1 for visit in trace.visits) == 2 for trace in traces) >= 10
