"""Which states of a shape are the same, and where its programs may end."""

from tests.support.shapes import BACK, CHAIR, SEAT, voxels
from unrender.contracts.answer import Answer
from unrender.contracts.policy import Proposal, Transition
from unrender.contracts.problem import Problem
from unrender.languages.shape.executor import bits_of
from unrender.languages.shape.language import Shape
from unrender.program.statements import Call
from unrender.search.solver import Solver


def test_states_that_fill_the_same_voxels_have_one_key():
    problem = Problem(voxels(CHAIR))
    assert Shape().state_key(problem, CHAIR[::-1]) == bits_of(problem.target)
    assert Shape().state_key(problem, (SEAT, BACK)) != bits_of(problem.target)


class NeverSatisfied:
    """It writes the seat, doubts that this is all, and then meets a dead end."""

    def begin(self, problem, reflections):
        return self

    def transitions(self, states):
        by_length = Transition({"rect_top": 1}), Transition({"bar": 0.9}, eop=0.1), Transition(oof=1)
        return [by_length[len(state)] for state in states]

    def proposals(self, requests):
        return [[Proposal(Call("bar", (9, 9, 9, 1, 1, 1)) if request.state else SEAT, 1)] for request in requests]


def test_a_program_may_end_where_the_policy_would_sooner_go_on():
    (answer,) = Solver(Shape(), NeverSatisfied(), tune=False, top=5).solve(Problem(voxels([SEAT])))
    assert answer._replace(warning=None) == Answer((SEAT,), 1, False)  # a lone slab is no furniture
