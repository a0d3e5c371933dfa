"""Reading a diagram's labels, with the `ocr` extra and without it."""

import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event, current_thread
from unittest import mock

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw

from unrender.cancellation import cancellable
from unrender.contracts.problem import Problem
from unrender.errors import CancelledError
from unrender.languages.diagram.figure import Box, Edge, Figure, Label, Node
from unrender.languages.diagram.reading import ocr
from unrender.languages.diagram.writing.formats.png import typeface
from unrender.languages.registry import load_language

DIAGRAM = load_language("diagram")
TEXTS = ["Check the\norder", "7", "yes", "Customer"]
needs_ocr = pytest.mark.skipif(
    not ocr.is_installed() and not os.environ.get("UNRENDER_NO_SKIPS"), reason="the ocr extra is not installed"
)


def scene():
    """A picture, and its program with empty slots. The last text reads upward."""
    page, boxes = Image.new("L", (800, 300), 235), []
    pen, font = ImageDraw.Draw(page), typeface(30)
    for text, x in zip(TEXTS, (30, 450, 300, 600), strict=True):
        pen.text((x, 100), text, 40, font)
        boxes.append(Box(*pen.textbbox((x, 100), text, font)))
    word = page.crop(boxes[3])
    page.paste(235, boxes[3])
    page.paste(word.rotate(90, expand=True), (700, 50))
    parts = [
        Node(1, "box", boxes[0].grown(20), text_box=boxes[0]),
        Node(2, "ellipse", boxes[1].grown(30), text_box=boxes[1]),
        Edge(1, 2, text_box=boxes[2]),
        Label(Box(700, 50, 700 + word.height, 50 + word.width)),
    ]
    return np.asarray(page), tuple(part.call() for part in parts)


def texts(program):
    figure = Figure.of(program)
    return [part.text for part in (*figure.nodes_and_edges, *figure.labels)]


@needs_ocr
@pytest.mark.parametrize("is_dark", [False, True])
def test_blocks_lone_digits_and_upright_text_are_read_with_no_network(is_dark):
    page, program = scene()
    with mock.patch.object(socket, "socket", side_effect=AssertionError("OCR must work offline")):
        read = DIAGRAM.annotate(Problem(255 - page if is_dark else page), program)
    assert texts(read) == TEXTS
    assert DIAGRAM.advice(program) is None


@needs_ocr
def test_a_label_is_the_same_if_another_thread_reads_between_its_steps(monkeypatch):
    page, program = scene()
    block, digit, *_ = Figure.of(program).text_boxes
    others = []

    def interrupted(step):
        def run(*arguments, **options):
            if current_thread() is reader:
                others.append(pool.submit(ocr.read, page, digit).result(timeout=60))
            return step(*arguments, **options)

        return run

    for name in ("resize", "cvtColor"):
        monkeypatch.setattr(cv2, name, interrupted(getattr(cv2, name)))
    reader = current_thread()
    with ThreadPoolExecutor(1) as pool:
        assert ocr.read(page, block) == TEXTS[0]
    assert len(others) > 2 and set(others) == {TEXTS[1]}


@needs_ocr
def test_reading_and_writing_need_no_sampler_and_no_heavy_library():
    script = """
import io, sys
sys.modules.update(dict.fromkeys(["matplotlib", "scipy", "torch", "unrender.languages.diagram.sampling"]))
from PIL import Image
from unrender.languages.diagram.figure import Box, Label
from unrender.languages.diagram.language import Diagram
from unrender.languages.diagram.reading import ocr
diagram = Diagram()
program = (Label(Box(0, 0, 90, 30), "Order").call(),)
written = {suffix: write(program, None) for suffix, write in diagram.writers.items()}
greys = diagram.convert(Image.open(io.BytesIO(written["png"]))).target
print(ocr.read(greys, Box(0, 0, *greys.shape[::-1])), "rapidocr" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert done.stdout == "Order False\n", done.stderr


@needs_ocr
@pytest.mark.parametrize(
    "box", [Box(0, 200, 500, 290), Box(-50, -50, -9, -9), Box(900, 0, 990, 50), Box(40, 110, 41, 111)]
)
def test_a_box_with_nothing_to_read_stays_empty(box):
    assert ocr.read(scene()[0], box) == ""


def test_a_box_is_read_once_for_each_problem_and_written_text_is_kept(monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: True)
    monkeypatch.setattr(ocr, "read", read := mock.Mock(return_value="read"))
    page, program = scene()
    program, problem = (*program, Label(Box(0, 0, 9, 9), "typed").call()), Problem(page)
    for _ in range(3):
        assert texts(DIAGRAM.annotate(problem, program)) == ["read"] * 4 + ["typed"]
    assert DIAGRAM.with_options(ocr=False).annotate(Problem(page), program) == program
    assert read.call_count == 4
    DIAGRAM.annotate(Problem(page), program)
    assert read.call_count == 8


def test_reading_stops_at_the_next_box_once_it_is_cancelled(monkeypatch):
    cancel, (page, program) = Event(), scene()
    monkeypatch.setattr(ocr, "is_installed", lambda: True)
    monkeypatch.setattr(ocr, "read", read := mock.Mock(side_effect=lambda *_: cancel.set() or "read"))
    with cancellable(cancel), pytest.raises(CancelledError):
        DIAGRAM.annotate(Problem(page), program)
    assert read.call_count == 1


def test_without_the_extra_the_slots_stay_empty_and_the_advice_says_how_to_fill_them(monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    page, program = scene()
    assert DIAGRAM.annotate(Problem(page), program) == program
    assert "pip install" in DIAGRAM.advice(program)
    assert "[ocr]" in DIAGRAM.advice(program)
    assert DIAGRAM.advice((Node(1, "box", Box(0, 0, 9, 9)).call(),)) is None
    assert DIAGRAM.with_options(ocr=False).advice(program) is None
