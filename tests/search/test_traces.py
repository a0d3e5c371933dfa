"""The guided search, and following another policy into its mistakes."""

import itertools

import numpy as np

from tests.support.drawing_examples import WRONG, A, B, C, D, example
from tests.support.language_files import LOOPS, loaded
from unrender.contracts.trace import Trace, Visit
from unrender.languages.drawing.grammar import circle
from unrender.languages.drawing.language import Drawing
from unrender.program.statements import Loop
from unrender.search.base import SearchConfig
from unrender.search.guided import GuidedPolicy
from unrender.search.h2mcts import H2MCTS
from unrender.search.traces import candidate_trace, guided_trace, has_wrong_statement, mistake_trace, wrong_attempts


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


def test_a_loop_is_found_under_its_control():
    class WithLoops(Drawing):
        writes_loops = True

    loop = Loop("translate", 3, (3, 0), (A,))
    assert set(aliases(WithLoops(), loop, C)) == {(loop, C), (C, loop)}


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


class FixedGuide:
    """The program is A and B. The network gives each statement that is not yet written a fixed probability."""

    max_statements = 9

    def __init__(self, probabilities):
        self._probabilities = probabilities

    def good_next(self, state):
        return tuple(call for call in (A, B) if call not in state)

    def probabilities(self, state):
        return {call: probability for call, probability in self._probabilities.items() if call not in state}

    def trace(self, visits):
        return Trace(example(A, B), tuple(visits))


def test_the_search_follows_a_guide_into_its_likely_mistakes_and_still_completes_the_program():
    trace = candidate_trace(FixedGuide({B: 0.9, WRONG: 0.3, C: 0.2}), 1)
    assert trace.visits == (Visit((), (A, B)), Visit((B,), (A,)), Visit((B, WRONG), (A,)), Visit((B, WRONG, A), ()))
    assert has_wrong_statement(trace)


def test_the_search_follows_a_guide_past_the_end_of_the_program():
    visits = candidate_trace(FixedGuide({A: 0.9, B: 0.8, WRONG: 0.3}), 1).visits
    assert visits[-2:] == (Visit((A, B), ()), Visit((A, B, WRONG), ()))


def test_more_simulations_with_a_guide_take_other_orders():
    trace = candidate_trace(FixedGuide({A: 0.1, B: 0.2}), 2)
    assert [visit.state for visit in trace.visits] == [(), (B,), (B, A), (A,)]
    assert not has_wrong_statement(trace)


def test_the_calls_of_an_exact_languages_loop_are_no_mistake(tmp_path):
    language = loaded(tmp_path, *LOOPS, more="    exact = True")
    looped = language.sample(np.random.default_rng(0))
    perfect = GuidedPolicy(language, looped.program)
    assert mistake_trace(language, looped, perfect) is None
    assert wrong_attempts(language, looped, perfect, 2) == ()
