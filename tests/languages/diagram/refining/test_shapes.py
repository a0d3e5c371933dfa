"""Choosing the outline that lies on the ink."""

import cv2
import numpy as np
import pytest

from tests.support.diagram_painting import painted, photographed, without_looks
from tests.support.diagrams import diagram, figure
from unrender.contracts.problem import Problem
from unrender.languages.diagram.figure import POINTED_SHAPES, Box, Figure, Node
from unrender.languages.diagram.grammar import DIRECTIONS

DRAWN = figure(
    *(
        Node(f"{shape} {way}", shape, Box.at(complex(60 + 110 * column, 50 + 90 * row), 70, 56), pointing=way)
        for row, shape in enumerate(POINTED_SHAPES)
        for column, way in enumerate(DIRECTIONS)
    ),
    Node("oval", "plate", Box(20, 200, 220, 320), oval=True),
    Node("square", "plate", Box(250, 200, 450, 320), rounded=False),
    Node("rounded", "plate", Box(20, 350, 450, 560), rounded=True),
)


@pytest.mark.parametrize("is_photo", [False, True])
def test_triangles_trapezia_and_plates_get_the_outline_that_was_drawn(is_photo):
    page = photographed(painted(DRAWN, wobble=0.8)) if is_photo else painted(DRAWN)
    problem = Problem(cv2.cvtColor(page, cv2.COLOR_RGB2GRAY))
    assert Figure.of(diagram.refine(problem, without_looks(DRAWN).calls())) == DRAWN


def test_an_outline_with_no_ink_stays_as_it_is():
    assert diagram.refine(Problem(np.full((600, 500), 255, np.uint8)), DRAWN.calls()) == DRAWN.calls()
