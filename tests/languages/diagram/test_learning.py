"""The good next calls of a state, and the form of a training example."""

import numpy as np

from tests.support.diagrams import A, B, C, diagram, figure, samples
from unrender.contracts.problem import Example, Problem
from unrender.languages.diagram.figure import Box, Edge, Figure, Label


def test_a_near_part_stands_in_for_a_true_one_and_a_false_one_is_oof():
    example = Example(Problem(np.zeros((9, 9))), figure(A, B, Edge(1, 2)).calls())
    near = A._replace(id=7, box=A.box.grown(2)).call(), B.call()
    assert diagram.good_next(example, ()) == (A.call(), B.call())
    assert diagram.good_next(example, near) == (Edge(1, 2).call(),)
    assert diagram.good_next(example, (*near, Edge(7, 2, route="bent").call())) == ()
    assert diagram.good_next(example, (*near, Edge(2, 7).call())) is None
    assert diagram.good_next(example, (C.call(),)) is None


def test_labels_are_written_before_nodes():
    label = Label(Box(0, 0, 30, 10))
    example = Example(Problem(np.zeros((9, 9))), figure(A, label).calls())
    assert diagram.good_next(example, ()) == (label.call(),)
    assert diagram.good_next(example, (label.call(),)) == (A.call(),)


def test_a_training_example_has_every_text_as_a_label():
    tested = Figure.of(samples(1)[0].program)
    trained = Figure.of(diagram.sample(np.random.default_rng(0)).program)
    assert len(tested.labels) < len(tested.text_boxes)
    assert [label.box for label in trained.labels] == tested.text_boxes == trained.text_boxes
