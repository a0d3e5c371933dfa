import pytest

from unrender.contracts.policy import Transition
from unrender.models.common.take_or_pass import Candidate, take_or_pass


def test_a_candidate_gets_its_share_of_what_the_earlier_ones_left():
    candidates = [Candidate("line", [("a", 0.5)]), Candidate("circle", [("b", 0.5)]), Candidate("line", [("c", 0.5)])]
    step = take_or_pass(candidates, functions=["box", "circle"], oof=0.5)
    assert step.transition == Transition({"box": 0, "circle": 0.125, "line": 0.3125}, eop=0.0625, oof=0.5)
    assert list(step.transition.functions) == ["box", "circle", "line"]
    assert step.ranked("line") == [("a", 0.8), ("c", 0.2)]
    assert step.ranked("box") == []


def test_variants_are_passed_over_together_and_ranked_apart():
    step = take_or_pass([Candidate("edge", [("a", 0.125), ("b", 0.375)]), Candidate("edge", [("c", 0.5)])])
    assert step.transition == Transition({"edge": 0.75}, eop=0.25)
    assert step.ranked("edge") == [("b", 0.5), ("c", pytest.approx(1 / 3)), ("a", pytest.approx(1 / 6))]


def test_with_no_candidate_the_program_ends():
    assert take_or_pass([]).transition == Transition(eop=1.0)


def test_what_follows_a_certain_candidate_is_not_proposed():
    step = take_or_pass([Candidate("label", [("a", 1.0)]), Candidate("node", [("b", 0.5)])])
    assert (step.ranked("label"), step.ranked("node")) == ([("a", 1.0)], [])


def test_candidates_are_not_read_once_little_is_left():
    candidates = iter([Candidate("node", [(name, 0.9)]) for name in "abcd"])
    transition = take_or_pass(candidates, oof=0.2, negligible=0.05).transition
    assert len(list(candidates)) == 2
    assert transition.eop == 0
    assert transition.functions["node"] + transition.oof == pytest.approx(1)
