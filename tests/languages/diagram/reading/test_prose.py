"""The prose around a figure is left out, and the text of a figure never is."""

import cv2
import numpy as np
import pytest

from tests.support.diagram_pages import among_prose, arrow, bare_tree, blank, flowchart, paragraph, slanted, write
from tests.support.diagrams import diagram


def ink(greys):
    return int((greys < 128).sum())


@pytest.mark.parametrize("drawn", [flowchart, bare_tree])
@pytest.mark.parametrize("is_dark", [False, True])
def test_a_page_gives_its_figure_alone_and_says_where_it_is(drawn, is_dark):
    page = among_prose(figure := drawn())
    problem = diagram.convert(255 - page if is_dark else page)
    target = 255 - problem.target if is_dark else problem.target
    (x1, y1), (x2, y2) = problem.source.locate([(0, 0), target.shape[::-1]]).astype(int)
    assert ink(target) == ink(figure) and np.array_equal(target < 128, page[y1:y2, x1:x2] < 128)
    assert f"figure at {x1},{y1},{x2},{y2}" in problem.notes[0]


def test_a_slanted_page_gives_its_figure_alone():
    problem = diagram.convert(slanted(among_prose(flowchart()), 10)[0])
    assert len(problem.notes) == 2 and ink(problem.target) == pytest.approx(ink(flowchart()), rel=0.1)


def test_three_lines_are_prose():
    page = blank(760, 520)
    paragraph(page, 40, 30, 3)
    page[110:510, 150:590] = flowchart()
    assert ink(diagram.convert(page).target) == ink(flowchart())


def test_the_prose_between_two_figures_is_wiped_out():
    page = np.vstack([among_prose(flowchart()), among_prose(bare_tree())[200:630]])
    assert ink(diagram.convert(page).target) == ink(flowchart()) + ink(bare_tree())


def test_boxes_full_of_text_are_kept():
    page = blank(900, 400)
    for x in (30, 500):
        cv2.rectangle(page, (x, 20), (x + 370, 340), 0, 2)
        paragraph(page, x + 15, 50, 14, letters=40)
    arrow(page, (400, 150), (500, 150))
    assert np.array_equal(diagram.convert(page).target, page)


def test_paragraphs_that_arrows_join_are_kept():
    page = blank(500, 620)
    cv2.rectangle(page, (100, 10), (260, 70), 0, 2)
    for y in (70, 240, 410):
        arrow(page, (150, y), (150, y + 65))
        paragraph(page, 30, y + 85, 4, letters=45)
        write(page, "and that is how it ends", 30, y + 165)
    assert np.array_equal(diagram.convert(page).target, page)


def test_prose_with_no_figure_is_left_as_it_is():
    paragraph(page := blank(760, 300), 40, 30, 12)
    assert np.array_equal(diagram.convert(page).target, page)


def test_a_crop_is_read_with_all_that_is_in_it():
    page = among_prose(flowchart())
    assert np.array_equal(diagram.with_options(crop="0,0,760,800").convert(page).target, page[:800])
