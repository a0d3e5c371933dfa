import io
import re

import numpy as np
import pytest
from PIL import Image

from tests.support.diagram_programs import BLOCKS, FLOWCHART
from tests.support.diagrams import diagram
from unrender.contracts.problem import Problem
from unrender.languages.diagram.figure import Box, Edge, Label, Node
from unrender.languages.diagram.grammar import HEADS
from unrender.languages.diagram.writing.views import LEGEND


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)))


@pytest.mark.parametrize("is_dark", [False, True])
def test_the_overlay_marks_what_is_doubtful_and_what_is_unexplained(is_dark):
    sure, unsure, missed = (Node(x, "box", Box(x, 300, x + 400, 600)) for x in (100, 1000, 2000))
    page = diagram.execute([node.call() for node in (sure, unsure, missed)], np.full((900, 3200), 255, np.uint8))
    page = np.minimum.reduce([np.roll(page, shift, (0, 1)) for shift in range(-3, 4)])
    problem = Problem(255 - page if is_dark else page)
    calls = [sure.call(), unsure._replace(doubtful=True).call(), Label(Box(2700, 400, 3000, 500)).call()]
    overlay = pixels(diagram.overlay(problem, calls))
    assert overlay.shape[1] == pixels(diagram.picture(problem)).shape[1] == 1600
    for name, x in {"found": 150, "doubtful": 600, "unexplained ink": 1100, "text": 1425}.items():
        marked = np.abs(overlay - np.array(LEGEND[name])).max(2) < 60
        assert np.nonzero(marked[165:450])[1].mean() == pytest.approx(x, abs=15)  # below the ids
        assert marked[450:].any()


@pytest.mark.parametrize("other", [2, "a long id\nof two lines" * 50], ids=["number", "text"])
@pytest.mark.parametrize("corner", [0, 200])
def test_the_overlay_shows_a_nodes_id_at_its_upper_left(other, corner):
    problem, box = Problem(np.full((640, 640), 255, np.uint8)), Box(corner, corner, corner + 400, corner + 400)
    first, second = (pixels(diagram.overlay(problem, [Node(key, "box", box).call()])) for key in (1, other))
    rows, columns = np.nonzero((first != second).any(2))
    assert len(rows) and np.abs(rows - corner).max() < 20 and np.abs(columns - corner).max() < 100


@pytest.mark.parametrize("shape", [(12, 12), (3, 5000), (5000, 3), (500, 600)])
@pytest.mark.parametrize(
    "calls", [(), FLOWCHART, BLOCKS, (Node(1, "box", Box(-9e4, -9e4, -89_950, -89_950)).call(), Edge(1, 1).call())]
)
def test_any_figure_can_be_shown_on_any_picture(shape, calls):
    problem = Problem(np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8))
    assert max(pixels(diagram.overlay(problem, calls)).shape) <= 1600
    assert max(map(len, diagram.preview(problem, calls, 80).splitlines())) <= 80


def test_the_overlay_tells_heads_and_lines_apart():
    problem, node = Problem(np.full((100, 640), 255, np.uint8)), Node(1, "box", Box(20, 20, 120, 80))
    looks = [*({"head": kind} for kind in HEADS), {"solid": False}, {"solid": False, "dotted": True}, {"thick": True}]
    assert len({diagram.overlay(problem, [node.call(), Edge(1, None, **look).call()]) for look in looks}) == len(looks)


def test_the_preview_shows_nodes_that_have_no_outline():
    problem = Problem(np.full((200, 200), 255, np.uint8))
    previews = [
        diagram.preview(problem, [Node(1, shape, Box(20, 20, 120, 80)).call()], 40) for shape in ("text", "icon")
    ]
    assert all(re.search("[\u2801-\u28ff]", preview) for preview in previews)
    assert previews[0] != previews[1]
