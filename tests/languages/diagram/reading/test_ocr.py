"""Reading a diagram's labels, from the picture to the program."""

import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event, current_thread
from unittest import mock

import cv2
import numpy as np
import onnx
import pypdfium2
import pytest
from PIL import Image, ImageDraw

from tests.support.diagrams import figure, reading
from unrender.cancellation import cancellable
from unrender.contracts.problem import Problem
from unrender.errors import CancelledError, UnrenderError
from unrender.languages.diagram.figure import Box, Edge, Figure, Label, Node
from unrender.languages.diagram.outlines import outline
from unrender.languages.diagram.reading import ocr
from unrender.languages.diagram.reading.ocr.glyphs import Glyph, plain
from unrender.languages.diagram.reading.ocr.measuring import measured
from unrender.languages.diagram.reading.ocr.recogniser import own_path, stock_path
from unrender.languages.diagram.writing.formats.png import typeface
from unrender.languages.registry import load_language

DIAGRAM = load_language("diagram")
TEXTS = ["Check the\norder", "7", "yes", "Customer"]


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


@pytest.mark.parametrize("is_dark", [False, True])
def test_blocks_lone_digits_and_upright_text_are_read_with_no_network(is_dark):
    page, program = scene()
    with mock.patch.object(socket, "socket", side_effect=AssertionError("OCR must work offline")):
        read = DIAGRAM.annotate(Problem(255 - page if is_dark else page), program)
    assert texts(read) == TEXTS
    assert DIAGRAM.advice(program) is None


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


@pytest.mark.parametrize(
    "box", [Box(0, 200, 500, 290), Box(-50, -50, -9, -9), Box(900, 0, 990, 50), Box(40, 110, 41, 111)]
)
def test_a_box_with_nothing_to_read_stays_empty(box):
    assert ocr.read(scene()[0], box) == ""


def test_a_box_is_read_once_for_each_problem_and_written_text_is_kept(monkeypatch):
    monkeypatch.setattr(ocr, "read_lines", read := mock.Mock(side_effect=reading("read")))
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
    monkeypatch.setattr(ocr, "read_lines", read := mock.Mock(side_effect=lambda *_: cancel.set() or []))
    with cancellable(cancel), pytest.raises(CancelledError):
        DIAGRAM.annotate(Problem(page), program)
    assert read.call_count == 1


def boxed(text, size=26):
    """A picture of a box that fits its text tightly, and its node, whose text box cuts both ends off."""
    page, font = Image.new("L", (460, 200), 255), typeface(size)
    pen = ImageDraw.Draw(page)
    box = Box(*pen.textbbox((230, 100), text, font, "mm"))
    pen.text((230, 100), text, 0, font, "mm")
    pen.rectangle(box.grown(7), outline=0, width=2)
    return np.asarray(page), Node(1, "box", box.grown(7), text_box=Box.at(box.centre, 0.6 * box.width, box.height))


def read_node(page, node, language=DIAGRAM):
    return Figure.of(language.annotate(Problem(page), (node.call(),))).nodes[1]


@pytest.mark.parametrize("text", ["Read the file", "Größe prüfen", "Zażółć gęślą", "$3 or $40", "first\nsecond\nthird"])
def test_a_line_is_read_whole_though_its_box_cuts_it_short(text):
    page, node = boxed(text)
    found = read_node(page, node)
    assert (found.text, found.text_doubtful) == (text, False)
    assert found.text_box.width > 0.85 * node.box.grown(-7).width


@pytest.mark.parametrize("text", ["q0", "q1", "q12", "p3"])
def test_a_number_on_the_baseline_is_no_script_of_a_letter_with_a_tail(text):
    assert read_node(*boxed(text, 16)).text == text


@pytest.mark.parametrize(("y", "text"), [(38, "user-name"), (48, "user_name")])
def test_a_dash_at_the_foot_of_its_neighbours_is_an_underscore(y, text):
    line = Image.new("L", (200, 70), 255)
    pen = ImageDraw.Draw(line)
    pen.text((80, 48), "user", 0, typeface(32), "rs")
    pen.text((100, 48), "name", 0, typeface(32), "ls")
    pen.line((83, y, 97, y), 0, 2)
    assert measured([tuple(plain("user-name"))], np.asarray(line)) == [tuple(plain(text))]


def test_text_in_which_the_network_saw_none_is_found_in_its_node():
    page, node = boxed("Archive")
    assert read_node(page, node._replace(text_box=None)).text == "Archive"


@pytest.mark.parametrize("degrees", [-90, -40, 15, 35, 60])
def test_turned_text_is_read_without_the_edge_that_it_follows(degrees):
    page = Image.new("L", (400, 400), 255)
    ImageDraw.Draw(page).text((200, 200), "timeout", 0, typeface(28), "mm")
    box = Box(*Image.eval(page.rotate(degrees, fillcolor=255), lambda grey: 255 - grey).getbbox())
    ImageDraw.Draw(page).line((0, 220, 400, 220), 0, 2)
    assert ocr.read(np.asarray(page.rotate(degrees, Image.Resampling.BICUBIC, fillcolor=255)), box) == "timeout"


def test_letters_that_touch_an_outline_are_kept_though_the_node_is_not_quite_on_it():
    page, font = Image.new("L", (300, 160), 255), typeface(30)
    pen = ImageDraw.Draw(page)
    box = Box(*pen.textbbox((150, 80), "Echo", font, "mm"))
    pen.text((150, 80), "Echo", 0, font, "mm")
    ring = Box(box.x1 - 3, 55, box.x2 + 1, 105)
    pen.ellipse(ring, outline=0, width=3)
    node = Node(1, "ellipse", ring.grown(-4), text_box=Box.at(box.centre, 0.6 * box.width, box.height))
    assert read_node(np.asarray(page), node).text == "Echo"


def test_lines_whose_letters_reach_into_each_other_are_parted():
    page = Image.new("L", (300, 160), 255)
    for y, word in ((60, "paying"), (81, "the debt")):
        ImageDraw.Draw(page).text((150, y), word, 0, typeface(30), "mm")
    assert ocr.read(np.asarray(page), Box(95, 45, 205, 95)) == "paying\nthe debt"


def read_edge(page, points, text_box, *labels):
    ends = (Node(key, "ellipse", Box.at(point, 6, 6)) for key, point in enumerate(points))
    drawn = figure(*ends, Edge(0, 1, points=points, text_box=text_box), *labels)
    found = Figure.of(DIAGRAM.annotate(Problem(np.asarray(page)), drawn.calls()))
    return found.edges[0].text, found.labels


def test_a_text_goes_on_across_its_edge():
    page = Image.new("L", (400, 200), 255)
    pen = ImageDraw.Draw(page)
    pen.line((20, 100, 380, 100), 0, 2)
    for y, word in ((85, "Coin"), (117, "Unlock")):
        pen.text((200, y), word, 0, typeface(24), "mm")
    assert read_edge(page, (20 + 100j, 380 + 100j), Box(175, 74, 225, 106)) == ("Coin\nUnlock", [])


def test_the_words_along_a_sloping_edge_are_one_text():
    page = Image.new("L", (400, 400), 255)
    pen = ImageDraw.Draw(page)
    pen.line((10, 222, 390, 222), 0, 2)
    pen.text((200, 200), "A B C", 0, typeface(28), "mm")
    page = page.rotate(-45, Image.Resampling.BICUBIC, fillcolor=255)
    text, _ = read_edge(page, (50 + 81j, 319 + 350j), Box(188, 188, 214, 214))
    assert text.replace(" ", "") == "ABC"


def test_a_circled_number_loses_its_circle_and_the_ruling_beside_it():
    page = Image.new("L", (200, 200), 255)
    pen = ImageDraw.Draw(page)
    pen.text((100, 100), "2", 0, typeface(28), "mm")
    pen.ellipse((80, 80, 120, 120), outline=0, width=2)
    pen.line((130, 86, 130, 114), 0, 2)
    assert ocr.read(np.asarray(page), Box(80, 80, 120, 120)) == "2"


@pytest.mark.parametrize(("top", "bottom", "second"), [(11, 52, Glyph("X")), (33, 62, Glyph("X", "sub"))])
def test_the_second_of_two_printed_letters_is_placed_by_its_extent(top, bottom, second):
    """The first letter is an eta of a 60-pixel font, on the baseline at row 52."""
    line = np.full((76, 90), 255, np.uint8)
    line[26:65, 10:35] = line[top:bottom, 45:75] = 0
    assert measured([(Glyph("η"), Glyph("x", "sub"))], line) == [(Glyph("η"), second)]


@pytest.mark.slow
def test_any_doodle_in_any_place_is_read_without_an_error():
    rng, lines = np.random.default_rng(0), []
    for _ in range(60):
        page = np.full(rng.integers(4, 160, 2), 255, np.uint8)
        strokes = [rng.uniform(-20, 180, (rng.integers(2, 5), 2)).round() for _ in range(rng.integers(6))]
        strokes.append(np.full((2, 2), 30.0))
        cv2.polylines(page, [stroke.astype(np.int32) for stroke in strokes], False, 0, int(rng.integers(1, 4)))
        cv2.putText(page, "q1 ab", rng.integers(0, 60, 2).tolist(), 0, rng.uniform(0.3, 1.5), 0)
        box = Box.at(complex(*rng.uniform(0, 70, 2)), *rng.uniform(1, 100, 2))
        room = outline(Node(1, rng.choice(["box", "ellipse", "diamond"]), box.grown(rng.uniform(0, 30))))
        place = ocr.Place(box, room if rng.random() < 0.5 else None, [stroke @ [1, 1j] for stroke in strokes])
        lines += ocr.read_lines(page, place)
    assert len(lines) > 10 and all(0 <= line.legibility <= 1 and line.box.area > 0 for line in lines)


def test_a_scribbled_fill_gets_no_label():
    page = cv2.circle(np.full((200, 200), 255, np.uint8), (100, 100), 60, 0, 2)
    zigzag = [(55 + 5 * step, 100 + (-1) ** step * (40 - 3 * abs(step - 9))) for step in range(19)]
    cv2.polylines(page, [np.array(zigzag)], False, 0, 2, cv2.LINE_AA)
    found = read_node(page, Node(1, "ellipse", Box(40, 40, 160, 160), text_box=Box(60, 70, 140, 130)))
    assert (found.text, found.text_doubtful) == ("", False)


def test_a_script_that_the_reader_lacks_gives_a_note_and_a_doubt():
    page, node = boxed("\u0412\u0432\u043e\u0434 \u0434\u0430\u043d\u043d\u044b\u0445")
    program = DIAGRAM.annotate(problem := Problem(page), (node.call(),))
    assert texts(program) == [""]
    (note,) = DIAGRAM.notes_about(problem, program)
    assert "script that the reader lacks" in note and "--recogniser" in note
    assert DIAGRAM.doubts_about(problem, program) == [(0, "the text of this node may be misread")]


def test_blurred_text_is_marked_as_doubtful():
    page, node = boxed("Xq7 kilim", 14)
    assert read_node(cv2.GaussianBlur(page, (0, 0), 1.6), node).text_doubtful


def test_a_second_line_joins_the_text_of_its_edge():
    page = Image.new("L", (500, 200), 255)
    pen, font = ImageDraw.Draw(page), typeface(22)
    boxes = [Box(*pen.textbbox((250, y), text, font, "mm")) for y, text in ((55, "coin"), (82, "unlock"))]
    pen.text((250, 55), "coin", 0, font, "mm")
    pen.text((250, 82), "unlock", 0, font, "mm")
    ends = Node(1, "box", Box(10, 70, 90, 130)), Node(2, "box", Box(410, 70, 490, 130))
    drawn = figure(*ends, Edge(1, 2, text_box=boxes[1]), Label(boxes[0]))
    found = Figure.of(DIAGRAM.annotate(Problem(np.asarray(page)), drawn.calls()))
    assert (found.edges[0].text, found.labels) == ("coin\nunlock", [])


@pytest.mark.needs("pdflatex")
@pytest.mark.slow
def test_formulas_set_by_tex_are_read_as_their_source(tmp_path):
    sources = [
        *("$q_0$", "$x_{t+1}$", "$a_1^{(2)}$", "$e^{-x}$", "$\\hat{y}$", "$f'(x)$", "$\\alpha \\leq \\beta$"),
        *("$\\mathbf{h}_t$", "$p_{\\theta}(z)$", "$\\frac{1}{s + 2}$", "loss $L(\\theta)$"),
    ]
    body = "\\newpage ".join(f"\\noindent\\everymath{{\\displaystyle}}{source}" for source in sources)
    (tmp_path / "a.tex").write_text(
        rf"\documentclass{{article}}\pagestyle{{empty}}\begin{{document}}{body}\end{{document}}"
    )
    subprocess.run(["pdflatex", "-interaction=batchmode", "a.tex"], cwd=tmp_path, check=True, capture_output=True)
    pages = [page.render(3).to_pil().convert("L") for page in pypdfium2.PdfDocument(tmp_path / "a.pdf")]
    boxes = [Box(*Image.eval(page, lambda grey: 255 - grey).getbbox()) for page in pages]
    assert [ocr.read(np.asarray(page), box) for page, box in zip(pages, boxes, strict=True)] == sources


@pytest.mark.slow
def test_a_users_recogniser_reads_in_place_of_ours(tmp_path):
    """It is the stock file, with the letter e called by a Cyrillic name."""
    model = onnx.load(stock_path())
    (characters,) = model.metadata_props
    characters.value = characters.value.replace("\ne\n", "\n\u044d\n")
    onnx.save(model, tmp_path / "other.onnx")
    language = DIAGRAM.with_options(recogniser=str(tmp_path / "other.onnx"))
    assert read_node(*boxed("Read"), language).text == "R\u044dad"


def changed_metadata(**changes):
    model = onnx.load(own_path())
    metadata = {entry.key: entry.value for entry in model.metadata_props} | changes
    onnx.helper.set_model_props(model, {key: value for key, value in metadata.items() if value})
    return model.SerializeToString()


def without_softmax():
    model = onnx.load(own_path())
    for node in model.graph.node:
        if node.op_type == "Softmax" and node.output[0] == model.graph.output[0].name:
            node.op_type = "LogSoftmax"
    return model.SerializeToString()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "is not a file"),
        (lambda: b"not a model", "cannot be read as an ONNX file"),
        (lambda: changed_metadata(character=""), "lists no characters"),
        (lambda: changed_metadata(character="a\nb"), "classes, but 4 characters"),
        (lambda: changed_metadata(unrender_format="2"), "has format 2; upgrade"),
        (without_softmax, "gives no probabilities"),
    ],
)
def test_a_bad_recogniser_file_is_refused_with_the_cause(tmp_path, content, message):
    if content:
        (tmp_path / "bad.onnx").write_bytes(content())
    with pytest.raises(UnrenderError, match=f"bad.onnx.* {message}"):
        read_node(*boxed("Read"), DIAGRAM.with_options(recogniser=tmp_path / "bad.onnx"))
