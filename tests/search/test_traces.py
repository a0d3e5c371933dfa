"""The guided search, following another policy into its mistakes, and ranking."""

import itertools

import numpy as np

from unrender.contracts.policy import Proposal, Transition
from unrender.contracts.problem import Example, Problem
from unrender.contracts.trace import Visit
from unrender.languages.drawing.grammar import circle, line, rectangle
from unrender.languages.drawing.language import Drawing
from unrender.program.statements import Loop
from unrender.search.base import SearchConfig
from unrender.search.guided import GuidedPolicy
from unrender.search.h2mcts import H2MCTS
from unrender.search.solver import Solver
from unrender.search.traces import guided_trace, mistake_trace

A, B, C, D = circle((4, 4), 1), line((5, 4), (9, 4)), line((4, 5), (4, 9)), rectangle((9, 3), (11, 5))
WRONG = circle((12, 12), 1)


def example(*program):
    return Example(Problem(Drawing().execute(Drawing.grammar.unroll(program))), program)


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


class OneCircle:
    """Believes more in the wrong circle than in the right one."""

    def begin(self, problem, reflections=()):
        return self

    def transitions(self, states):
        return [Transition(eop=1) if state else Transition({"circle": 1}) for state in states]

    def proposals(self, requests):
        return [[Proposal(WRONG, 0.8), Proposal(A, 0.2)] for _ in requests]


def test_more_simulations_let_the_fit_overrule_the_policy(drawing):
    problem = example(A).problem
    assert [each.program for each in Solver(drawing, OneCircle(), simulations=1, top=5).solve(problem)] == [(WRONG,)]
    answers = Solver(drawing, OneCircle(), simulations=4, top=5).solve(problem)
    assert [each.program for each in answers] == [(A,), (WRONG,)]
    assert answers[0].fit == 1
    assert not answers[0].partial


def test_belief_decides_between_programs_that_fit_alike(drawing):
    class Unsure(OneCircle):
        def transitions(self, states):
            return [Transition(eop=1) if state else Transition({"line": 1}) for state in states]

        def proposals(self, requests):
            return [[Proposal(line((5, 4), (9, 4), arrow=True), 0.99), Proposal(B, 0.01)] for _ in requests]

    first, second = Solver(drawing, Unsure(), top=2).solve(example(B).problem)
    assert second.program == (B,)
    assert second.fit > first.fit


def test_a_search_that_never_ends_gives_its_best_partial_program():
    class Shallow(Drawing):
        max_statements = 1

    (answer,) = Solver(Shallow(), GuidedPolicy(Shallow(), (B, D)), top=5).solve(example(B, D).problem)
    assert answer.program == (D,)
    assert answer.partial


def test_a_limit_counts_statements_as_written_and_drops_the_least_ink(drawing):
    row = Loop("translate", 4, (3, 0), (circle((2, 12), 1),))
    problem, program = example(*drawing.grammar.unroll([B, D, row]))
    answers = {
        n: Solver(drawing, GuidedPolicy(drawing, program), simulations=1, max_statements=n).solve(problem)[0]
        for n in (1, 2, 3)
    }
    assert {n: (each.program, each.partial) for n, each in answers.items()} == {
        1: ((row,), True),
        2: ((row, D), True),
        3: ((row, D, B), False),
    }
