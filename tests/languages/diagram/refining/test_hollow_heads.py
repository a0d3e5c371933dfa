"""A hollow triangle is told from other heads by the picture's own pixels."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

from tests.support.diagrams import figure
from unrender.languages.diagram.figure import Box, Edge, Node
from unrender.languages.diagram.refining.hollow_heads import with_hollow_heads

NODES = Node(1, "box", Box(20, 40, 120, 140)), Node(2, "box", Box(260, 40, 360, 140))
TRIANGLE = [(260, 90), (238, 79), (238, 101)]


@pytest.mark.parametrize("mark", ["triangle", "pierced triangle", "filled", "open", "ring"])
def test_only_an_enclosed_triangle_counts(mark):
    pen = ImageDraw.Draw(page := Image.new("L", (400, 180), 255))
    for node in NODES:
        pen.rectangle(node.box, outline=0, width=2)
    pen.line((120, 90, 238 if mark in ("triangle", "ring") else 260, 90), 0, 2)
    if mark == "ring":
        pen.ellipse((238, 79, 260, 101), outline=0, width=2)
    elif mark == "open":
        pen.line([TRIANGLE[1], TRIANGLE[0], TRIANGLE[2]], 0, 2)
    else:
        pen.polygon(TRIANGLE, 0 if mark == "filled" else None, 0, 2)
    (edge,) = with_hollow_heads(figure(*NODES, Edge(1, 2, points=(120 + 90j, 260 + 90j))), np.asarray(page)).edges
    assert edge.head == ("triangle" if "triangle" in mark else None)
