"""The shape network's batches."""

import numpy as np

from tests.support.shapes import CHAIR, SEAT, voxels
from unrender.contracts.problem import Example, Problem
from unrender.contracts.trace import Trace, Visit
from unrender.languages.shape.grammar import GRAMMAR
from unrender.languages.shape.language import Shape
from unrender.languages.shape.parts import moved
from unrender.models.shape.batches import ShapeBatches
from unrender.models.shape.config import ShapeConfig
from unrender.models.shape.questions import (
    CONTROLS,
    QUESTION_NAMES,
    next_question,
)


def test_each_state_has_its_own_voxels_and_the_answers_of_its_own_statement():
    shape = Shape()
    first_states = [Trace(Example(Problem(voxels([part])), (part,)), (Visit((), (part,)),)) for part in CHAIR]
    batch = ShapeBatches(shape, ShapeConfig()).batch(first_states, 1, np.random.default_rng(0))
    for state, part in enumerate(CHAIR):
        missing, drawn = batch["voxels"][state]
        assert np.array_equal(missing, voxels([part])) and not drawn.any()
        ((control, function),) = np.argwhere(batch["kind_shares"][state])
        kind = list(GRAMMAR.functions)[function], CONTROLS[control]
        assert next_question(kind, batch["answer_shares"][batch["states"] == state].argmax(1).tolist()) == part


def test_statements_that_begin_alike_share_their_first_questions():
    parts = (SEAT, moved(SEAT, (0, 0, 2)))
    trace = Trace(Example(Problem(voxels(parts)), parts), (Visit((), parts),))
    batch = ShapeBatches(Shape(), ShapeConfig()).batch([trace], 1, np.random.default_rng(0))
    names = [QUESTION_NAMES[index] for index in batch["names"]]
    assert names == ["x_low", "x_high", "z_low", *2 * ["z_high", "y_low", "y_high"]]
    assert batch["answer_shares"].sum(1).tolist() == 3 * [1] + 6 * [0.5]
