"""Slanted pictures come out straight, and straight ones are left alone."""

import cmath

import cv2
import numpy as np
import pytest

from tests.support.diagram_pages import BOXES, arrow, bare_tree, blank, flowchart, moved, slanted
from tests.support.diagrams import diagram
from tests.support.helpers import DATA

FAULTS = DATA.parent / "faults"


def worst_angle(problem, matrix):
    """Degrees by which a side of one of `BOXES` is off its axis in the target."""
    to_target = np.linalg.inv(problem.source.transform) @ matrix
    corners = [moved([(x1, y2), (x1, y1), (x2, y1)], to_target).view(complex)[:, 0] for x1, y1, x2, y2 in BOXES]
    return np.abs(np.angle([((b - a) * 1j, c - b) for a, b, c in corners], deg=True)).max()


@pytest.mark.parametrize(
    ("degrees", "convergence", "around"),
    [
        (20, (0, 0), 255),
        (-20, (0, 0), 0),
        (5, (0, 0), 140),
        (-33, (0, 0), 255),
        (0, (0, -0.25), 255),
        (12, (0.15, 0.2), 90),
    ],
)
def test_a_slanted_picture_comes_out_straight_and_whole(degrees, convergence, around):
    picture, matrix = slanted(flowchart(), degrees, convergence, around)
    problem = diagram.convert(picture)
    assert worst_angle(problem, matrix) < 1.5 and "straightened" in problem.notes[0]
    corners = [corner for x1, y1, x2, y2 in BOXES for corner in ((x1, y1), (x2, y2))]
    columns, rows = moved(corners, np.linalg.inv(problem.source.transform) @ matrix).round().astype(int).T
    assert min(*columns, *rows) > 0 and problem.target[rows, columns].max() < 128


def test_squared_paper_tells_the_slant_of_a_figure_that_has_no_level_line():
    page = bare_tree()
    page[::25], page[:, ::25] = 170, 170
    picture, matrix = slanted(page, -20)
    assert worst_angle(diagram.convert(picture), matrix) < 1


def graph(points, edges):
    page = blank(400, 400)
    for ends in edges:
        arrow(page, *((round(points[end].real), round(points[end].imag)) for end in ends))
    return page


def diamonds():
    page = blank(400, 400)
    for x, y in np.mgrid[70:400:130, 70:400:130].reshape(2, -1).T.tolist():
        cv2.polylines(page, [np.array([(x - 60, y), (x, y - 35), (x + 60, y), (x, y + 35)])], True, 0, 2, cv2.LINE_AA)
    return page


RING = [200 + 200j + cmath.rect(170, 0.3 + step * cmath.tau / 7) for step in range(7)]
STRAIGHT = {
    "boxes": flowchart,
    "nearly straight": lambda: slanted(flowchart(), 2)[0],
    "tree": bare_tree,
    "diamonds": diamonds,
    "star": lambda: graph([*RING, 200 + 200j], [(7, end) for end in range(7)]),
    "complete graph": lambda: graph(RING, [(a, b) for a in range(7) for b in range(a)]),
    "noise": lambda: np.random.default_rng(0).integers(0, 256, (200, 300), np.uint8),
    "one row": lambda: np.arange(200, dtype=np.uint8)[None],
}


@pytest.mark.parametrize("name", STRAIGHT)
def test_a_straight_picture_is_read_as_it_is(name):
    problem = diagram.convert(page := STRAIGHT[name]())
    assert np.array_equal(problem.target, page) and not problem.notes


def test_straightening_can_be_switched_off():
    picture, _ = slanted(flowchart(), 20)
    assert np.array_equal(diagram.with_options(straighten=False).convert(picture).target, picture)


def test_a_cropped_part_is_straightened_too():
    picture, matrix = slanted(flowchart(), 20)
    page = np.hstack([np.resize(np.uint8([0, 255]), picture.shape), picture])
    problem = diagram.with_options(crop=(picture.shape[1], 0, 5000, 5000)).convert(page)
    matrix[0, 2] += picture.shape[1]
    x, y = moved([BOXES[0][:2]], np.linalg.inv(problem.source.transform) @ matrix)[0].round().astype(int)
    assert worst_angle(problem, matrix) < 1 and problem.target[y, x] < 128


@pytest.mark.skipif(not FAULTS.is_dir(), reason="no shared data")
@pytest.mark.parametrize("name", ["tilt20.jpg", "tilt20_squared.jpg"])
def test_turned_photographs_are_straightened(name):
    (x, _, _), (y, _, _), _ = diagram.read(FAULTS / name)[0].source.transform
    assert np.angle(complex(x, y), deg=True) == pytest.approx(-20, abs=1.5)
