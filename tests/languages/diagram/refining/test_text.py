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


@pytest.mark.parametrize("look", ["plain", "dark page", "dark header"])
def test_each_compartment_is_read_by_itself_without_its_frame(monkeypatch, look):
    page = np.full((260, 300), 255, np.uint8)
    cv2.rectangle(page, (30, 20), (270, 230), 0, 2)
    for y in (70, 110, 190):
        cv2.line(page, (30, y + 2), (270, y - 2), 0, 2)
    for text, place in (("Order", (110, 52)), ("date", (45, 140)), ("total", (45, 172))):
        cv2.putText(page, text, place, cv2.FONT_HERSHEY_SIMPLEX, 0.8, 0, 2)
    if look == "dark header":
        page[22:68, 32:269] = 255 - page[22:68, 32:269]
    monkeypatch.setattr(ocr, "read", read := mock.Mock(side_effect=["Order", "date\ntotal"]))
    program = (Node(1, "box", Box(32, 19, 268, 232), dividers=(70, 110, 190)).call(),)
    found = Figure.of(with_text_read(Problem(255 - page if look == "dark page" else page), program))
    assert found.nodes[1].text.split("\n\n") == ["Order", "", "date\ntotal", ""]
    for call, (x1, y1, x2, y2) in zip(read.call_args_list, ((40, 26, 260, 62), (40, 116, 260, 184)), strict=True):
        rows, columns = np.nonzero(abs(page[y1:y2, x1:x2].astype(int) - page[y1, x1]) > 100)
        assert call.args[1] == pytest.approx(
            (x1 + min(columns), y1 + min(rows), x1 + max(columns), y1 + max(rows)), abs=3
        )
