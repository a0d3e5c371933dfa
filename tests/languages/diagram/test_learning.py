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


def test_the_rendering_of_a_found_program_shows_what_execute_leaves_out():
    def rendered(edge, *more):
        example = Example(Problem(np.zeros((0, 0), np.uint8)), figure(A, B, edge, *more).calls())
        return diagram.rendered(example, np.random.default_rng(1))

    edge, label = Edge(1, 2), Label(Box(160, 50, 190, 62))
    examples = [rendered(edge), rendered(Edge(2, 1)), rendered(edge._replace(solid=False)), rendered(edge, label)]
    assert len({example.problem.target.tobytes() for example in examples}) == 4
    assert all(diagram.fits(problem, [program])[0] > 0.8 for problem, program in examples)
    assert Figure.of(examples[1].program).edges[0].ends == (2, 1) and Figure.of(examples[3].program).labels


def test_a_variant_of_an_input_has_the_scale_that_the_network_reads():
    large = figure(A, B, Edge(1, 2, points=(150 + 70j, 200 + 70j))).moved(lambda point: 8 * point).calls()
    problem, program = diagram.augmented(Example(Problem(diagram.execute(large)), large), np.random.default_rng(0))
    assert 30 < Figure.of(program).nodes[1].box.width < 70 and diagram.fits(problem, [program])[0] > 0.8
