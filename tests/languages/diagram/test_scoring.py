"""What `evaluate` is told of an answer."""

import numpy as np

from tests.support.diagrams import A, B, C, diagram, figure
from unrender.contracts.language import Tally
from unrender.contracts.problem import Example, Problem
from unrender.languages.diagram.figure import Edge


def test_an_answer_is_right_only_if_it_has_every_node_and_edge():
    example = Example(Problem(np.zeros((9, 9))), figure(A, B, Edge(1, 2)).calls())
    no_edge = figure(A, B, C).calls()
    assert diagram.is_right(example, example.program) and not diagram.is_right(example, no_edge)
    assert diagram.tallies(example, no_edge) == {"node": Tally(2, 1, 0), "edge": Tally(0, 0, 1)}


def test_scoring_reads_no_text():
    assert diagram.options.ocr and not diagram.for_scoring().options.ocr
