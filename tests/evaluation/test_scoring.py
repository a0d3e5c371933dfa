"""How results add up to a language's measures."""

from copy import copy

import pytest

from unrender.contracts.language import Tally
from unrender.contracts.problem import Example, Problem
from unrender.dsl import Call, Function, Grammar, Real
from unrender.errors import UnrenderError
from unrender.evaluation.scoring import Result, Scores
from unrender.languages.registry import load_language

UNLABELLED = Result("a", "a", fit=1, statements=3, seconds=0)
RIGHT = UNLABELLED._replace(label_statements=3, rank=1)


def test_an_f1_is_over_the_parts_of_all_problems():
    small = RIGHT._replace(tallies={"node": Tally(1, 0, 0)})
    large = RIGHT._replace(fit=0.5, rank=4, tallies={"node": Tally(5, 2, 4), "edge": Tally(0, 0, 2)})
    assert Scores([small, large]).measures(load_language("diagram")) == pytest.approx(
        {"top_1": 0.5, "top_10": 1, "top_100": 1, "node_f1": 12 / 18, "edge_f1": 0, "f1": 12 / 20, "mean_fit": 0.75}
    )


def test_the_exact_share_needs_no_labels():
    scores = Scores([UNLABELLED, UNLABELLED._replace(fit=0.9)])
    assert scores.measures(load_language("grid")) == {"exact_share": 0.5, "mean_fit": 0.95}


@pytest.mark.parametrize(
    ("language", "result", "headline"),
    [
        ("drawing", RIGHT, "top_1"),
        ("drawing", UNLABELLED, "mean_fit"),
        ("grid", RIGHT, "top_1"),
        ("shape", RIGHT, "mean_fit"),
        ("diagram", RIGHT._replace(tallies={"node": Tally()}), "f1"),
    ],
)
def test_the_headline_suits_the_language_and_the_labels(language, result, headline):
    assert Scores([result]).headline(load_language(language)) == headline


def test_real_numbers_are_right_within_their_tolerance_and_are_judged_by_fit(drawing):
    language = copy(drawing)
    language.grammar = Grammar([Function("dot", (Real("x", 0, 1, levels=11),))])
    example = Example(Problem(drawing.execute([])), (Call("dot", (0.5,)),))
    language.state_key = lambda problem, state: frozenset(state)
    assert [language.is_right(example, (Call("dot", (x,)),)) for x in (0.53, 0.7)] == [True, False]
    assert Scores([RIGHT]).headline(language) == "mean_fit"


def test_a_language_may_choose_its_headline(drawing):
    language = copy(drawing)
    language.headline = "top_10"
    assert Scores([RIGHT]).headline(language) == "top_10"
    language.headline = "iou"
    with pytest.raises(UnrenderError, match=r"'iou'; choose from .*mean_fit"):
        Scores([RIGHT]).headline(language)
