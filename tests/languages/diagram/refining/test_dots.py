"""The dot at which an arrow from nowhere starts."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

from tests.support.diagrams import A, diagram, figure
from unrender.contracts.problem import Problem
from unrender.languages.diagram.figure import Box, Edge, Figure


@pytest.mark.parametrize("mark", ["dot", "arrowhead", "thick line", "nothing"])
def test_only_a_dot_becomes_the_source(mark):
    page = Image.new("L", (200, 140), 255)
    pen = ImageDraw.Draw(page)
    pen.rectangle(A.box, outline=0, width=2)
    pen.line((40, 70, 100, 70), 0, 7 if mark == "thick line" else 2)
    if mark == "dot":
        pen.ellipse((31, 65, 41, 75), 0)
    if mark == "arrowhead":
        pen.polygon((34, 70, 48, 63, 48, 77), 0)
    program = figure(A, Edge(None, 1, points=(41 + 70j, 100 + 70j))).calls()
    found = Figure.of(diagram.refine(Problem(np.asarray(page)), program))
    assert found.edges[0].source == (2 if mark == "dot" else None)
    assert mark != "dot" or found.nodes[2].box.iou(Box(31, 65, 42, 76)) > 0.6
