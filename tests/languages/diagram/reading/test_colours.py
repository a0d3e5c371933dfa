"""A picture's colours and its transparency."""

import cv2
import numpy as np
import pytest
from PIL import Image

from tests.support.diagram_pages import BOXES, flowchart, moved, slanted
from tests.support.diagrams import diagram
from unrender.contracts.problem import Problem
from unrender.languages.diagram.reading import colours_of

BLUE = (150, 190, 255)
LINES = flowchart() < 128


def filled(fill, line=(0, 0, 0), page=(255, 255, 255)):
    """The flowchart, with its boxes in a colour. The colours may have an alpha."""
    pixels = np.full((*LINES.shape, len(page)), page, np.uint8)
    for x1, y1, x2, y2 in BOXES:
        pixels[y1:y2, x1:x2] = fill
    pixels[LINES] = line
    return pixels


@pytest.mark.parametrize(
    ("fill", "line", "page"),
    [
        ((32, 32, 32, 255), (204, 204, 204, 255), 0),
        ((32, 32, 32, 255), (160, 160, 160, 255), 0),
        ((0, 0, 0, 0), (255, 255, 255, 255), 0),
        ((255, 255, 255, 255), (160, 160, 160, 255), 255),
        ((20, 40, 120, 255), (0, 0, 0, 255), 255),
    ],
)
def test_a_transparent_picture_gets_the_page_that_shows_its_lines(fill, line, page):
    target = diagram.convert(filled(fill, line, (0, 0, 0, 0))).target
    assert target[0, 0] == page and set(target[LINES]) == {line[0]}


def test_the_colours_of_a_transparent_picture_lie_on_the_same_page():
    colours = colours_of(diagram.convert(filled((0, 0, 90, 255), (255,) * 4, (255, 0, 0, 0))))
    assert colours[0, 0].tolist() == [0, 0, 0] and colours[50, 50].tolist() == [0, 0, 90]


def test_a_grey_picture_has_no_colours():
    assert colours_of(Problem(flowchart())) is None
    assert colours_of(diagram.convert(flowchart())) is None
    assert colours_of(diagram.convert(filled((200, 200, 200)))) is None


@pytest.mark.parametrize(
    ("degrees", "crop"), [(0, None), (0, (30, 20, 300, 390)), (20, None), (20, (20, 10, 600, 600))]
)
def test_the_colours_are_in_line_with_the_target(degrees, crop):
    picture, matrix = slanted(filled(BLUE), degrees)
    problem = diagram.with_options(crop=crop).convert(picture)
    colours = colours_of(problem)
    assert np.abs(cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY).astype(int) - problem.target).mean() < 2
    x, y = moved([(55, 55)], np.linalg.inv(problem.source.transform) @ matrix)[0].astype(int)
    assert tuple(colours[y, x]) == BLUE


def test_the_colours_of_a_large_picture_are_kept_small_and_given_at_full_size(monkeypatch):
    monkeypatch.setattr("unrender.pictures.images._LARGE_PIXELS", 400_000)
    problem = diagram.convert(filled(BLUE))
    colours = colours_of(problem)
    assert problem.source.data.colours.shape == (200, 220, 3)
    assert colours.shape == (400, 440, 3) and tuple(colours[350, 390]) == BLUE and colours[350, 410].min() == 255


def test_yellow_lines_show_in_the_greys_and_a_yellow_fill_stays_pale():
    assert diagram.convert(filled((255, 255, 255), (255, 255, 0))).target[LINES].max() < 128
    picture = Image.fromarray(filled((255, 255, 0)))
    assert np.array_equal(diagram.convert(picture).target, picture.convert("L"))
