"""How well a figure fits a picture."""

import numpy as np
import pytest

from tests.support.diagrams import A, B, C, diagram, figure
from unrender.contracts.problem import Problem
from unrender.languages.diagram.figure import Box, Edge, Node


def test_a_missed_part_costs_less_than_half_and_a_false_one_costs_its_share_of_the_lines():
    problem = Problem(diagram.execute(figure(A, B).calls(), np.full((150, 400), 255, np.uint8)))
    programs = [figure(*parts).calls() for parts in ((A, B), (A,), (A, B, C), ())]
    assert diagram.fits(problem, programs) == pytest.approx([1, 3 / 4, 2 / 3, 0], abs=0.02)


def test_many_nodes_with_no_edges_fit_badly_even_if_they_lie_on_ink():
    row = [Node(index, "box", Box(10 + 60 * index, 10, 50 + 60 * index, 50)) for index in range(21)]
    unjoined, joined = figure(*row).calls(), figure(*row, Edge(0, 1)).calls()
    fits = diagram.fits(Problem(diagram.execute(joined)), [unjoined, joined])
    assert fits[0] < diagram.min_fit < 0.99 < fits[1]


def test_the_ink_of_icons_bare_text_and_large_heads_is_explained():
    icon, word = B._replace(shape="icon"), C._replace(shape="text")
    loose = Edge(1, None, points=(125 + 90j, 125 + 140j), head="triangle")
    program = figure(A, icon, word, loose).calls()
    page = diagram.execute(program, np.full((160, 400), 255, np.uint8))
    page[48:93:4, 198:253] = page[48:93:4, 298:353] = page[128:130, 117:134] = 0
    assert diagram.fits(Problem(page), [program]) == [1]
