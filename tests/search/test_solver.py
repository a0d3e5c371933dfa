"""The solver: ranking, limits, notes and cancelling."""

import threading
from dataclasses import replace

import pytest

from tests.support.drawing_examples import WRONG, A, B, D, example
from unrender.api.result import Result
from unrender.cancellation import raise_if_cancelled
from unrender.contracts.answer import Doubt
from unrender.contracts.policy import Proposal, Transition
from unrender.errors import CancelledError
from unrender.languages.drawing.grammar import circle, line
from unrender.languages.drawing.language import Drawing
from unrender.program.statements import Loop
from unrender.search.guided import GuidedPolicy
from unrender.search.ranking import SEARCHES
from unrender.search.solver import Solver


class OneCircle:
    """Gives the wrong circle a higher probability than the right one."""

    def begin(self, problem, reflections=()):
        return self

    def transitions(self, states):
        return [Transition(eop=1) if state else Transition({"circle": 1}) for state in states]

    def proposals(self, requests):
        return [[Proposal(WRONG, 0.8), Proposal(A, 0.2)] for _ in requests]


def test_more_simulations_let_the_fit_overrule_the_policy(drawing):
    problem = example(A).problem
    assert [answer.program for answer in Solver(drawing, OneCircle(), simulations=1, top=5).solve(problem)] == [
        (WRONG,)
    ]
    answers = Solver(drawing, OneCircle(), simulations=4, top=5).solve(problem)
    assert [answer.program for answer in answers] == [(A,), (WRONG,)]
    assert answers[0].fit == 1
    assert not answers[0].partial


def test_probability_decides_between_programs_that_fit_alike(drawing):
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


def test_the_warning_names_the_limit_that_cut_a_program_and_its_flag():
    class Shallow(Drawing):
        max_statements = 1

    def warning(language, limit):
        problem = example(A, B, D).problem
        solver = Solver(language, GuidedPolicy(language, (A, B, D)), max_statements=limit, tune=False)
        return Result("a.png", language, problem, solver.solve(problem)).warning

    assert warning(Shallow(), None).endswith("limited to 1, which --max-statements raises")
    assert warning(Shallow(), 2).endswith("limited to 2, which --max-statements raises")
    assert warning(Drawing(), 2).endswith("limited to 2, which --max-statements raises")
    assert warning(Shallow(), 3) is None


def test_a_program_that_is_partial_for_another_reason_names_no_limit(drawing):
    class Stuck(OneCircle):
        def transitions(self, states):
            return [Transition(oof=1) if state else Transition({"circle": 1}) for state in states]

    (answer,) = Solver(drawing, Stuck(), tune=False).solve(example(A, B).problem)
    assert (answer.partial, answer.limit) == (True, None)


def test_a_limit_counts_statements_as_written_and_drops_the_least_ink(drawing):
    row = Loop("translate", 4, (3, 0), (circle((2, 12), 1),))
    problem, program = example(*drawing.grammar.unroll([B, D, row]))
    answers = {
        n: Solver(drawing, GuidedPolicy(drawing, program), simulations=1, max_statements=n).solve(problem)[0]
        for n in (1, 2, 3)
    }
    assert {n: (answer.program, answer.partial) for n, answer in answers.items()} == {
        1: ((row,), True),
        2: ((row, D), True),
        3: ((row, D, B), False),
    }


def test_the_language_sets_the_budget_unless_the_user_does():
    class Hasty(Drawing):
        def simulations_for(self, problem):
            return 1

    problem = example(A).problem
    assert Solver(Hasty(), OneCircle()).solve(problem)[0].program == (WRONG,)
    assert Solver(Hasty(), OneCircle(), simulations=4).solve(problem)[0].program == (A,)


def test_the_language_decides_how_a_program_is_cut_to_length():
    class KeepsTheLast(Drawing):
        def cut_to_length(self, problem, program, max_statements):
            return program[-max_statements:]

    (answer,) = Solver(KeepsTheLast(), GuidedPolicy(Drawing(), (B, D)), max_statements=1).solve(example(B, D).problem)
    assert (answer.program, answer.partial) == ((B,), True)  # the fit would have kept D


def test_every_answer_has_the_problems_notes_and_the_languages_remarks():
    class Wary(Drawing):
        def notes_about(self, problem, program):
            return [f"x is {program[0].values[0]}"]

        def doubts_about(self, problem, program):
            return [Doubt(0, "no ink")] if program == (WRONG,) else []

    problem, solver = replace(example(A).problem, notes=("cropped",)), Solver(Wary(), OneCircle(), top=2)
    answers = solver.solve(problem)
    assert [(answer.notes, answer.doubts) for answer in answers] == [
        (("cropped", "x is 4"), ()),
        (("cropped", "x is 12"), (Doubt(0, "no ink"),)),
    ]
    assert solver.judge(problem, (WRONG,)) == answers[1]


@pytest.mark.parametrize("search", SEARCHES)
def test_cancelling_stops_every_search_at_its_next_state(drawing, search):
    cancel, asked = threading.Event(), []

    class Interrupted(OneCircle):
        def transitions(self, states):
            asked.extend(states)
            cancel.set()
            return super().transitions(states)

    with pytest.raises(CancelledError):
        Solver(drawing, Interrupted(), search=search).solve(example(A).problem, cancel)
    assert asked == [()]
    assert Solver(drawing, OneCircle(), search=search).solve(example(A).problem)  # the next solve is not cancelled


def test_a_refiner_can_be_cancelled_between_its_rounds():
    cancel, rounds = threading.Event(), []

    class Slow(Drawing):
        def refine(self, problem, program):
            for number in range(9):
                raise_if_cancelled()
                rounds.append(number)
                if number == 2:
                    cancel.set()
            return program

    with pytest.raises(CancelledError):
        Solver(Slow(), OneCircle()).solve(example(A).problem, cancel)
    assert rounds == [0, 1, 2]


def test_a_second_simulation_tries_another_first_call(drawing):
    """With visits ignored it would stay under the likelier first call, which has many ways to go on."""

    class TwoSteps(OneCircle):
        def transitions(self, states):
            return [
                Transition({"line": 1}) if state == (WRONG,) else usual
                for state, usual in zip(states, super().transitions(states), strict=True)
            ]

        def proposals(self, requests):
            lines = [Proposal(line((0, 0), (x, 1)), 0.1) for x in range(10)]
            return [lines if request.state else [Proposal(WRONG, 0.7), Proposal(A, 0.3)] for request in requests]

    assert Solver(drawing, TwoSteps(), simulations=2).solve(example(A).problem)[0].program == (A,)


def test_the_refiner_runs_only_when_tuning():
    class Correcting(Drawing):
        def refine(self, problem, program):
            return (A,)

    solver, problem = Solver(Correcting(), OneCircle(), simulations=1), example(A).problem
    assert solver.solve(problem)[0][:2] == ((A,), 1)
    assert replace(solver, tune=False).solve(problem)[0].program == (WRONG,)


@pytest.mark.parametrize(("reflect", "count"), [(True, 3), (False, 0)])
def test_the_policy_is_shown_the_reflections(drawing, reflect, count):
    shown = []

    class Watching(OneCircle):
        def begin(self, problem, reflections=()):
            shown.extend(reflections)
            return self

    Solver(drawing, Watching(), reflect=reflect).solve(example(A).problem)
    assert len(shown) == count
