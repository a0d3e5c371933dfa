"""Which boxes OCR is given, and where its readings go."""

from unittest import mock

import cv2
import numpy as np
import pytest

from tests.support.diagrams import A, B, figure
from unrender.contracts.problem import Problem
from unrender.languages.diagram.figure import Box, Edge, Figure, Node
from unrender.languages.diagram.reading import ocr
from unrender.languages.diagram.refining.text import empty_text_boxes, with_text_read


def test_bare_text_and_all_three_texts_of_an_edge_are_read(monkeypatch):
    monkeypatch.setattr(ocr, "read", lambda _, box: f"at {box.x1:g}")
    boxes = {
        "tail_text_box": Box(152, 55, 160, 65),
        "text_box": Box(170, 55, 180, 65),
        "head_text_box": Box(190, 55, 198, 65),
    }
    empty = figure(A, B._replace(shape="text"), Edge(1, 2, **boxes))
    found = Figure.of(with_text_read(Problem(np.zeros((9, 9), np.uint8)), empty.calls()))
    (edge,) = found.edges
    assert (edge.tail_text, edge.text, edge.head_text, found.nodes[2].text) == ("at 152", "at 170", "at 190", "at 200")
    assert (len(empty_text_boxes(empty)), empty_text_boxes(found)) == (4, [])


def test_each_compartment_with_room_for_text_is_read_by_itself_without_its_frame(monkeypatch):
    monkeypatch.setattr(ocr, "read", read := mock.Mock(side_effect=["Order", "date\ntotal", ""]))
    node = Node(1, "box", Box(30, 20, 270, 230), text_box=Box(36, 90, 150, 170), dividers=(70, 80, 190))
    found = Figure.of(with_text_read(Problem(np.zeros((9, 9), np.uint8)), (node.call(),)))
    assert found.nodes[1].text.split("\n\n") == ["Order", "", "date\ntotal", ""]
    for call, (top, bottom) in zip(read.call_args_list, ((20, 70), (80, 190), (190, 230)), strict=True):
        x1, y1, x2, y2 = call.args[1]
        assert x1 == 36 and 240 < x2 < 265 and top + 3 < y1 < top + 15 and bottom - 15 < y2 < bottom - 3


@pytest.mark.slow
@pytest.mark.skipif(not ocr.is_installed(), reason="needs the ocr extra")
def test_the_tight_rows_of_a_table_on_squared_paper_are_read():
    page, words = np.full((280, 300), 255, np.uint8), ["Order", "date", "total", "price", "name", "city", "code", "sum"]
    page[::13] = page[:, ::13] = 205
    for row, word in enumerate(words):
        cv2.rectangle(page, (30, 20 + 30 * row), (270, 50 + 30 * row), 0, 2)
        cv2.putText(page, word, (60, 41 + 30 * row), cv2.FONT_HERSHEY_SIMPLEX, 0.7, 0, 2)
    node = Node(1, "box", Box(30, 20, 270, 260), dividers=tuple(range(50, 260, 30)))
    assert Figure.of(with_text_read(Problem(page), (node.call(),))).nodes[1].text.split("\n\n") == words
