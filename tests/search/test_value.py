"""A value in the search: it is backed up, it steers H2MCTS, and it ranks the answers."""

import pytest

from tests.support.drawing_examples import B, example
from tests.support.fake_policy import Fake, name
from unrender.contracts.policy import Proposal, Transition
from unrender.languages.drawing.grammar import line
from unrender.languages.drawing.language import Drawing
from unrender.search.base import SearchConfig
from unrender.search.h2mcts import H2MCTS
from unrender.search.solver import Solver

ARROW = line((5, 4), (9, 4), arrow=True)


def searched(judge, simulations):
    """A program is f0 or f1, and then one of four calls of g."""
    transitions = {"": Transition({"f": 1}), "f0": Transition({"g": 1}), "f1": Transition({"g": 1})}
    policy = Fake(transitions, {"f": [0.6, 0.4], "g": [0.4, 0.3, 0.2, 0.1]})
    tree = H2MCTS(policy, tuple, 9, SearchConfig(batch_size=1, cutoff=0))
    tree.judge = judge
    tree.simulate(simulations)
    return tree


def first_calls(tree):
    return " ".join(name(outcome.state[:1]) for outcome in tree.outcomes)


def prefers_f1(programs):
    return [4.0 * name(program).startswith("f1") - program[1].values[0] for program in programs]


def test_the_search_turns_to_the_branch_whose_programs_have_the_higher_value():
    assert first_calls(searched(None, 6)) == "f0 f0 f1 f0 f0 f1"
    assert first_calls(searched(prefers_f1, 6)) == "f0 f0 f1 f1 f1 f1"


def test_a_node_holds_the_best_value_below_it():
    root = searched(prefers_f1, 6).root
    assert [root.value, *(child.value for _, child in root.next_states())] == [4, 0, 4]


def test_a_value_that_prefers_nothing_leaves_the_search_as_it_is():
    plain, judged = searched(None, 99), searched(lambda programs: [-7.0] * len(programs), 99)
    assert [outcome.state for outcome in judged.outcomes] == [outcome.state for outcome in plain.outcomes]


class DoubtsTheArrow:
    """The policy finds the plain line 9 times as likely, and the value finds the arrow 20 times as likely."""

    class learned_value:
        @staticmethod
        def begin(problem):
            return lambda programs: [3.0 * (program == (ARROW,)) for program in programs]

    def begin(self, problem, reflections=()):
        return self

    def transitions(self, states):
        return [Transition(eop=1) if state else Transition({"line": 1}) for state in states]

    def proposals(self, requests):
        return [[Proposal(B, 0.9), Proposal(ARROW, 0.1)] for _ in requests]


@pytest.mark.parametrize("search", ["h2mcts", "beam"])
@pytest.mark.parametrize(
    ("value", "weight", "order"), [(True, 1, [ARROW, B]), (True, 0.5, [B, ARROW]), (False, 1, [B, ARROW])]
)
def test_the_value_ranks_the_answers_unless_it_is_off(search, value, weight, order):
    language = Drawing()
    language.fit_weight, language.value_weight = 0, weight
    answers = Solver(language, DoubtsTheArrow(), top=2, search=search, value=value).solve(example(ARROW).problem)
    assert [answer.program for answer in answers] == [(call,) for call in order]
