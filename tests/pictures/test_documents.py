"""PDFs and SVGs. Most tests draw them in this process, which is quicker than the way a user's file takes."""

import base64
import io
import os
import random
import subprocess
import sys
import time
from functools import partial

import numpy as np
import pytest
from PIL import Image

from tests.support.diagram_pages import flowchart
from tests.support.diagrams import diagram
from unrender.errors import UnrenderError
from unrender.languages.diagram.reading import colours_of
from unrender.languages.drawing.language import Drawing
from unrender.pictures import formats, isolation, pdf, svg
from unrender.pictures.images import to_png

SQUARE = '<rect x="20" y="30" width="40" height="50"/>'
BLACK_PNG = to_png(np.zeros((8, 8), np.uint8))
PAGES = [Image.fromarray(flowchart()), Image.fromarray(flowchart()[::-1, :300])]


def svg_of(body=SQUARE, size='width="200" height="100"'):
    return f'<svg xmlns="http://www.w3.org/2000/svg" xmlns:x="http://www.w3.org/1999/xlink" {size}>{body}</svg>'


def pdf_of(pages=PAGES, resolution=200):
    pages[0].save(file := io.BytesIO(), "PDF", save_all=True, append_images=pages[1:], resolution=resolution)
    return file.getvalue()


def embedded(content, kind="image/png"):
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def ink_box(problem):
    """Where the dark pixels are, in the input's coordinates."""
    rows, columns = np.nonzero(problem.target < 128)
    return problem.source.locate([(columns.min(), rows.min()), (columns.max() + 1, rows.max() + 1)]).ravel().tolist()


@pytest.fixture
def read_apart(tmp_path):
    def problem(content, language=diagram, **options):
        (tmp_path / "file").write_bytes(content.encode() if isinstance(content, str) else content)
        return language.with_options(**options).read(tmp_path / "file")[0]

    return problem


@pytest.fixture
def read(read_apart, monkeypatch):
    monkeypatch.setattr(formats, "drawn_apart", lambda _, draw: draw())
    monkeypatch.setattr(svg, "_DRAWN_SIDE", 400)
    return read_apart


def test_a_page_of_a_pdf_is_chosen_and_the_others_are_mentioned(read, read_apart):
    first, second = read(pdf_of()), read(pdf_of(), page=2)
    assert ink_box(first) == pytest.approx([39, 39, 402, 362], abs=1.5) and "first of 2 pages" in first.notes[0]
    assert second.target.shape == pytest.approx((400, 300), abs=1) and not second.notes


def test_a_document_and_its_errors_come_back_from_the_other_process(read_apart):
    assert ink_box(read_apart(svg_of())) == pytest.approx([20, 30, 60, 80], abs=0.5)
    with pytest.raises(UnrenderError, match="file: there is no page 3: it has 2 pages"):
        read_apart(pdf_of(), page=3)


def test_a_large_page_is_drawn_less_finely_in_the_same_coordinates(read, monkeypatch):
    monkeypatch.setattr(pdf, "_MAX_PIXELS", 440 * 400)
    problem = read(pdf_of(resolution=20))
    assert len(problem.target) <= 401 and ink_box(problem) == pytest.approx([390, 390, 4020, 3620], abs=15)


@pytest.mark.parametrize(
    ("size", "box"),
    [
        ('width="200" height="100"', [20, 30, 60, 80]),
        ('width="150pt" height="75pt" viewBox="0 0 100 100"', [70, 30, 110, 80]),
        ('width="100%" viewBox="-10,0,200,100"', [30, 30, 70, 80]),
        ('width="4in" viewBox="0 0 192 96"', [40, 60, 120, 160]),
    ],
)
def test_an_svg_has_the_pixels_that_a_browser_gives_it(read, size, box):
    assert ink_box(read(svg_of(size=size))) == pytest.approx(box, abs=0.6)


def test_a_crop_of_an_svg_is_in_its_own_pixels(read):
    content = svg_of(SQUARE + '<rect x="150" y="10" width="20" height="20" fill="blue"/>')
    problem = read(content, crop="100,0,200,100")
    assert ink_box(problem) == pytest.approx([150, 10, 170, 30], abs=0.6)
    assert set(map(tuple, colours_of(problem)[problem.target < 128].tolist())) == {(0, 0, 255)}


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + svg_of().encode(),
        svg_of().encode("utf-16"),
        b'\r\n<?xml version="1.0" encoding="ISO-8859-1"?>' + svg_of(SQUARE + "<desc>é</desc>").encode("latin-1"),
        f"<!--{'licence ' * 500}-->{svg_of()}".encode(),
        f'<svg width="200" height="100">{SQUARE}</svg>'.encode(),
        b'<!DOCTYPE svg [<!ENTITY side "40">]>' + svg_of(SQUARE.replace("40", "&side;")).encode(),
        svg_of(f'<defs><g id="a">{SQUARE}</g></defs><use x:href="#a"/>').encode(),
        svg_of(SQUARE.replace("/>", ' style="fill: light-dark(rgb(0, 0, 0), rgb(255, 255, 255))"/>')).encode(),
        svg_of(
            f'<image x="20" y="30" width="40" height="50" preserveAspectRatio="none" href="{embedded(BLACK_PNG)}"/>'
        ).encode(),
    ],
    ids=["BOM", "UTF-16", "Latin-1", "comment", "no namespace", "entity", "use", "draw.io's colours", "embedded"],
)
def test_an_svg_is_read_as_programs_write_it(read, content):
    assert ink_box(read(content)) == pytest.approx([20, 30, 60, 80], abs=0.6)


@pytest.mark.parametrize("html", ["one<br>two", "<p>one</p><p>two</p>", "several words to be wrapped"])
def test_mermaid_s_labels_of_html_are_drawn_in_their_box(read, html):
    label = f'<foreignObject x="30" y="20" width="140" height="48"><div>{html}</div></foreignObject>'
    x1, y1, x2, y2 = ink_box(read(svg_of(label)))
    assert 30 < x1 < x2 < 170 and 20 < y1 < 40 and 48 < y2 < 68


def test_mermaid_s_label_of_an_edge_hides_the_line(read):
    label = '<foreignObject x="60" y="38" width="80" height="24"><span class="edgeLabel">a</span></foreignObject>'
    row = read(svg_of(f'<path d="M0 50H200" stroke="black" stroke-width="2"/>{label}')).target[100]
    assert row[:118].max() < 128 < row[122:180].min()


@pytest.mark.parametrize(
    "body",
    [
        '<image width="200" height="100" href="{}"/>',
        '<image width="200" height="100" x:href="{}"/>',
        '<filter id="f"><feImage href="{}"/></filter><rect x="100" width="90" height="90" filter="url(#f)"/>',
        "nested",
    ],
)
def test_an_svg_cannot_show_another_file(read, tmp_path, monkeypatch, body):
    monkeypatch.chdir(tmp_path)
    for name in ("other.png", "#other"):
        (tmp_path / name).write_bytes(BLACK_PNG)
    for link in (tmp_path / "other.png", "other.png", "#other"):
        inner = svg_of(f'<image width="200" height="100" href="{link}"/>').encode()
        shown = f'<image width="200" height="100" href="{embedded(inner, "image/svg+xml")}"/>'
        content = svg_of(SQUARE + (shown if body == "nested" else body.format(link)))
        assert ink_box(read(content)) == pytest.approx([20, 30, 60, 80], abs=0.6)


def test_an_svg_cannot_include_another_file(read, tmp_path):
    (tmp_path / "other.xml").write_text(SQUARE)
    with pytest.raises(UnrenderError, match="not a well-formed SVG"):
        read(f'<!DOCTYPE svg [<!ENTITY other SYSTEM "{tmp_path}/other.xml">]>{svg_of("&other;")}')


ENTITIES = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(10))
EXPANDING = f'<!DOCTYPE svg [<!ENTITY e0 "{"a" * 9999}">{ENTITIES}]>{svg_of("&e10;")}'
ENCRYPTION = b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <%s> /U <%s> >> /Root" % ((b"ab" * 32,) * 2)
REFUSED = {
    "it is empty": b"",
    "the PDF is damaged, cut off": pdf_of()[:2000],
    "the PDF is encrypted": pdf_of().replace(b"/Root", ENCRYPTION),
    "limit of 200 inches": pdf_of(resolution=1),
    "not a well-formed SVG: .* line 1": svg_of()[:-9],
    "not a well-formed SVG: limit on input amplification": EXPANDING,
    "XML that starts with <mxfile>": "<mxfile/>",
    "nested 200 deep": svg_of("<g>" * 5000 + "</g>" * 5000),
    "100,000 elements": svg_of("<g/>" * 100_000),
    "at most 99,999": svg_of(size='width="1e9" height="5"'),
    "must be above 0": svg_of(size='width="0" height="5"'),
    "is blank": svg_of(""),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_bad_document_is_refused_with_its_cause(read, message):
    with pytest.raises(UnrenderError, match=f"file: .*{message}"):
        read(REFUSED[message])


@pytest.mark.parametrize(("start", "limit"), [(b"<svg", svg.MAX_BYTES), (b"%PDF-", pdf.MAX_BYTES)])
def test_a_file_past_the_limit_is_not_read(tmp_path, start, limit):
    (path := tmp_path / "file").write_bytes(start)
    os.truncate(path, limit + 1)
    with pytest.raises(UnrenderError, match=f"limit of {limit >> 20} MiB"):
        diagram.read(path)


@pytest.mark.parametrize("content", [svg_of().encode(), pdf_of([PAGES[0].reduce(8)])], ids=["SVG", "PDF"])
def test_damage_gives_a_picture_or_a_message(read, content):
    rng, outcomes = random.Random(0), set()
    for _ in range(30):
        damaged = bytearray(content)
        damaged[rng.randrange(len(content))] = rng.choice(b'0-9e.<"/ \xff')
        try:
            outcomes.add(read(damaged[: rng.choice([None, None, len(content) // 2])], straighten=False).target.ndim)
        except UnrenderError as error:
            outcomes.add(str(error).count("\n"))
    assert outcomes == {0, 2}


def test_a_drawing_is_read_from_a_part_of_a_document(read):
    ring = '<circle cx="384" cy="128" r="64" fill="none" stroke="black" stroke-width="3"/>'
    problem = read(svg_of(ring + SQUARE, 'width="512" height="256"'), Drawing(), crop="256,0,512,256")
    rows, columns = np.nonzero(problem.target > problem.target.max() / 2)
    assert [columns.min(), rows.min(), columns.max(), rows.max()] == pytest.approx([63, 63, 193, 193], abs=2)
    assert problem.source.locate([8, 8]) == pytest.approx([384, 128])


def test_a_renderer_that_takes_too_long_is_stopped(monkeypatch):
    monkeypatch.setattr(isolation, "MAX_SECONDS", 0.1)
    with pytest.raises(UnrenderError, match=r"drawing the PDF is past the limit of 0\.1 seconds"):
        isolation.drawn_apart("PDF", partial(time.sleep, 20))


def test_a_renderer_that_crashes_gives_an_error():
    with pytest.raises(UnrenderError, match="the SVG cannot be drawn: it is damaged"):
        isolation.drawn_apart("SVG", os.abort)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits memory")
def test_a_renderer_has_limited_memory():
    with pytest.raises(UnrenderError, match="cannot be drawn: MemoryError"):
        isolation.drawn_apart("SVG", partial(bytes, isolation.MAX_MEMORY_BYTES))


@pytest.mark.slow
@pytest.mark.needs("pdflatex")
def test_the_figures_of_a_paper_are_found(read_apart, tmp_path):
    prose = "The model reads each graph, and gives one result that follows from the order of its nodes. " * 9
    figures = [
        r"\node[draw] (a) {start}; \node[draw, circle] (b) at (3, -2) {end}; \draw[->] (a) -- (b);",
        r"\node {S} child {node {NP} child {node {cats}}} child {node {VP} child {node {sleep}}};",
    ]
    pictures = [
        rf"\begin{{center}}\begin{{tikzpicture}}{figure}\end{{tikzpicture}}\end{{center}}" for figure in figures
    ]
    formula = r"\[\sum_{i=1}^n \frac{a_i}{\sqrt{b_i + 1}} = \left(\int_0^1 f(x)\,dx\right)\]"
    pages = [page for picture in pictures for page in (picture, prose + picture + prose + formula + prose)]
    preamble = r"\documentclass{article}\usepackage{tikz}\pagestyle{empty}\begin{document}"
    (tmp_path / "paper.tex").write_text(preamble + "\\newpage\n".join(pages) + r"\end{document}")
    subprocess.run(["pdflatex", "-interaction=batchmode", "paper.tex"], cwd=tmp_path, check=True, capture_output=True)
    content = (tmp_path / "paper.pdf").read_bytes()
    inks = [int((255 - read_apart(content, page=page).target).sum()) for page in range(1, 5)]
    assert inks[1::2] == pytest.approx(inks[::2], rel=0.03)


@pytest.mark.slow
@pytest.mark.needs("dot", "rsvg-convert")
def test_an_svg_of_graphviz_looks_as_another_renderer_draws_it(read_apart):
    graph = b"digraph { a -> b -> c; a -> c; b [shape=box] }"
    content = subprocess.run(["dot", "-Tsvg"], input=graph, capture_output=True, check=True).stdout
    png = subprocess.run(["rsvg-convert"], input=content, capture_output=True, check=True).stdout
    assert ink_box(read_apart(content)) == pytest.approx(ink_box(read_apart(png)), abs=1.5)
