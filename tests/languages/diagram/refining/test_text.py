"""Which boxes OCR is given, and where its readings go."""

import cv2
import numpy as np
import pytest

from tests.support.diagrams import A, B, figure, reading
from unrender.contracts.problem import Problem
from unrender.languages.diagram.figure import Box, Edge, Figure, Node
from unrender.languages.diagram.reading import ocr
from unrender.languages.diagram.refining.agreement import agreed
from unrender.languages.diagram.refining.text import with_text_read


def test_bare_text_and_all_three_texts_of_an_edge_are_read(monkeypatch):
    monkeypatch.setattr(ocr, "read_lines", reading("at {box.x1:g}"))
    boxes = {
        "tail_text_box": Box(152, 55, 160, 65),
        "text_box": Box(170, 55, 180, 65),
        "head_text_box": Box(190, 55, 198, 65),
    }
    empty = figure(A, B._replace(shape="text"), Edge(1, 2, **boxes))
    found = Figure.of(with_text_read(Problem(np.zeros((9, 9), np.uint8)), empty.calls()))
    (edge,) = found.edges
    assert (edge.tail_text, edge.text, edge.head_text, found.nodes[2].text) == ("at 152", "at 170", "at 190", "at 200")


def test_each_line_goes_to_its_compartment_and_the_frame_is_not_read():
    page = cv2.rectangle(np.full((250, 300), 255, np.uint8), (30, 20), (270, 230), 0, 2)
    node = Node(1, "box", Box(30, 20, 270, 230), text_box=Box(36, 90, 150, 170), dividers=(70, 80, 190))
    for y in node.dividers:
        cv2.line(page, (30, y), (270, y), 0, 2)
    for word, corner in (("Order", (110, 55)), ("date", (37, 120)), ("total", (37, 160))):
        cv2.putText(page, word, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.8, 0, 2, cv2.LINE_AA)
    found = Figure.of(with_text_read(Problem(page), (node.call(),)))
    assert found.nodes[1].text.split("\n\n") == ["Order", "", "date\ntotal", ""]


@pytest.mark.slow
def test_the_tight_rows_of_a_table_on_squared_paper_are_read():
    page, words = np.full((280, 300), 255, np.uint8), ["Order", "date", "total", "price", "name", "city", "code", "sum"]
    page[::13] = page[:, ::13] = 205
    for row, word in enumerate(words):
        cv2.rectangle(page, (30, 20 + 30 * row), (270, 50 + 30 * row), 0, 2)
        cv2.putText(page, word, (60, 41 + 30 * row), cv2.FONT_HERSHEY_SIMPLEX, 0.7, 0, 2)
    node = Node(1, "box", Box(30, 20, 270, 260), dividers=tuple(range(50, 260, 30)))
    assert Figure.of(with_text_read(Problem(page), (node.call(),))).nodes[1].text.split("\n\n") == words


def settled(*choices):
    lines = [[ocr.Line(texts if isinstance(texts, dict) else {texts: 1}, A.box, 1, 2)] for texts in choices]
    return [line.text for (line,) in agreed(lines, [Node] * len(lines))]


def test_a_series_settles_its_doubtful_member_but_not_a_sure_exception():
    assert settled("$q_0$", "$q_1$", {"93": 0.7, "$q_3$": 0.3}, {"92": 0.999, "$q_2$": 0.001})[2:] == ["$q_3$", "92"]


def test_states_are_numbered_differently_and_name_the_variables_of_longer_labels():
    states = "$q_0$", "$q_1$", "$q_2$", "$q_3$", "$q_4$"
    assert settled(*states, {"$q_3$": 0.55, "$q_8$": 0.45})[-1] == "$q_8$"
    assert settled(*states, {"$a, b / (q_s, R)$": 0.7, "$a, b / (q_5, R)$": 0.3})[-1] == "$a, b / (q_5, R)$"


def test_one_box_over_a_title_and_an_edges_formula_gives_each_its_own(monkeypatch):
    lines = [ocr.Line({"Model": 1}, Box(140, 22, 210, 38), 1, 5), ocr.Line({"$f_1$": 1}, Box(168, 50, 182, 66), 1, 2)]
    monkeypatch.setattr(ocr, "read_lines", lambda _, place, recogniser: lines if place.room is None else [])
    drawn = figure(A, B, Node(3, "plate", Box(80, 15, 270, 110)), Edge(1, 2, text_box=Box(145, 25, 205, 62)))
    found = Figure.of(with_text_read(Problem(np.zeros((9, 9), np.uint8)), drawn.calls()))
    assert (found.nodes[3].text, found.edges[0].text) == ("Model", "$f_1$")


def test_a_word_that_is_clear_elsewhere_settles_a_doubtful_one():
    assert settled("Round Start", {"Rand End": 0.6, "Round End": 0.4})[1] == "Round End"
    assert settled("Game Start", {"Rand End": 0.6, "Round End": 0.4})[1] == "Rand End"


def test_a_lone_letter_is_a_variable_only_among_formulas():
    assert settled("$x_1$", "y") == ["$x_1$", "$y$"]
    assert settled("Start", "y") == ["Start", "y"]
