"""The grid network's input and its batches."""

import numpy as np
import pytest

from unrender.contracts.problem import Example, Problem
from unrender.contracts.trace import Trace, Visit
from unrender.languages.grid.boxes import useful_boxes
from unrender.languages.grid.language import Grid
from unrender.models.grid import features
from unrender.models.grid.batches import GridBatches
from unrender.models.grid.config import GridConfig
from unrender.models.grid.features import GridState, input_arrays
from unrender.program.statements import Call

PROBLEM = Problem(np.array([[3, 5, 3, 0]], np.uint8), np.array([[0, 5, 0, 0]], np.uint8))
"""Colour 3 is wanted in two cells, on either side of a cell that is already right."""


def batch_of(*visits):
    trace = Trace(Example(PROBLEM, ()), visits)
    return GridBatches(Grid(), GridConfig()).batch([trace], 1, np.random.default_rng(0))


def test_features_tell_what_a_call_fixes_and_spoils():
    arrays = input_arrays([GridState.after(PROBLEM, [])])
    wanted, between, outside = [1, 0, 0, 0, 1], [0, 0, 0, 1, 1], [0, 0, 0, 1, 0]
    assert arrays["cells"].tolist() == [wanted, between, wanted, outside]
    assert [list(Grid.grammar.functions)[index] for index in arrays["functions"]] == ["dot", "hline", "dot"]
    counts = np.array([2, 0, 0, 1, 0])
    assert arrays["calls"][1] == pytest.approx([*np.log1p(counts), 0, 1, 1, 0, 1, 2 / 3, 1 / 3])


@pytest.mark.parametrize(
    ("child", "good"),
    [
        (Call("dot", (0, 0, 3)), [True, False, False]),
        (Call("hline", (0, 2, 0, 3)), [False, True, False]),
        (Call("dot", (0, 2, 3)), [False, False, True]),
    ],
)
def test_a_call_is_good_if_it_leaves_right_all_that_a_child_does(child, good):
    assert batch_of(Visit((), (child,)))["good"].tolist() == good


def test_a_state_whose_good_calls_are_no_candidates_is_not_learned_from(monkeypatch):
    visit = Visit((), (Call("dot", (0, 2, 3)),))
    assert batch_of(visit)["states_with_good"].tolist() == [0]
    monkeypatch.setattr(features, "useful_boxes", lambda *arguments: useful_boxes(*arguments)[:1])
    assert batch_of(visit)["states_with_good"].tolist() == []


def test_finished_states_give_an_empty_batch():
    assert batch_of(Visit((), ())) == {}
