"""A figure in someone else's document: it compiles there, fits, takes the document's look, and can be edited."""

import io
import re
import subprocess
import zlib

import cv2
import numpy as np
import pypdfium2
import pytest
from fontTools.ttLib import TTFont

from benchmarks.diagram_layout import measured
from tests.languages.drawing.writing.test_formats import PROGRAM
from tests.support.diagram_programs import AUTOMATON, BLOCKS, CLASSES, EXAMPLES, FLOWCHART, SQUARE, random_program
from tests.support.diagrams import diagram
from tests.support.latex import compiled, in_one_document
from unrender.errors import UnrenderError
from unrender.languages.diagram.figure import Box, Edge, Figure, Label, Node
from unrender.languages.diagram.mathematics.typesetting import font_file
from unrender.languages.diagram.writing.formats.pdf_font import font_objects
from unrender.languages.diagram.writing.formats.text_lines import text_drawings
from unrender.languages.diagram.writing.formats.tikz import style_file
from unrender.languages.diagram.writing.layout.builder import layout_of
from unrender.languages.diagram.writing.options import points

pytestmark = pytest.mark.needs("pdflatex")
SIGNS = 'a<b> "c" =d: e! f; g? 1.5 ~ $x<y=z>1.5!$ 中'
ARTICLE, FRAME = r"\documentclass{article}", "\\begin{frame}\n%s\\end{frame}\n"


def tikz(program, **options):
    return diagram.with_options(**options).writers["tikz"](program, None)


def program_of(*parts):
    return tuple(part.call() for part in parts)


def pages(folder, scale=2):
    return [
        page.render(scale).to_pil().convert("RGB")
        for page in pypdfium2.PdfDocument((folder / "figure.pdf").read_bytes())
    ]


def chain(count, text="a step of the work"):
    nodes = [Node(key, "box", Box.at(300 * key, 200, 60), text=text) for key in range(count)]
    return program_of(*nodes, *(Edge(key, key + 1) for key in range(count - 1)))


@pytest.mark.parametrize(
    ("engine", "start", "each"),
    [
        pytest.param(
            "pdflatex", ARTICLE + r"\usepackage[spanish]{babel}", r"%s\newpage", id="pdflatex-spanish-article"
        ),
        *(
            pytest.param(
                engine,
                start + rf"\usepackage[{language}]{{babel}}",
                each,
                marks=[pytest.mark.slow, pytest.mark.needs(engine)],
                id=f"{engine}-{language}-{'frame' if 'frame' in each else 'article'}",
            )
            for engine, language, start, each in [
                ("pdflatex", "turkish", ARTICLE, r"%s\newpage"),
                ("pdflatex", "english", r"\documentclass{beamer}", FRAME),
                ("pdflatex", "spanish", r"\documentclass{beamer}", FRAME),
                ("pdflatex", "turkish", r"\documentclass{beamer}", FRAME),
                ("lualatex", "turkish", r"\documentclass{beamer}", FRAME),
                ("lualatex", "spanish", ARTICLE, r"%s\newpage"),
                ("lualatex", "turkish", ARTICLE, r"%s\newpage"),
                ("lualatex", "english", r"\documentclass{beamer}", FRAME),
            ]
        ),
    ],
)
def test_every_kind_of_snippet_compiles_with_babel_and_in_a_frame(tmp_path, drawing, engine, start, each):
    for name in re.findall(r"\[(spanish|turkish)\]", start):
        if subprocess.run(["kpsewhich", f"{name}.ldf"], capture_output=True).returncode:
            pytest.skip(f"babel has no {name} here")
    signs = program_of(Node(1, "box", Box(0, 0, 300, 60), text=SIGNS), Edge(1, 1, route="loop", text=SIGNS))
    snippets = [tikz(program) for program in (FLOWCHART, AUTOMATON, CLASSES, BLOCKS, signs)]
    snippets += [tikz(SQUARE, tikz_cd=True), drawing.writers["tikz"](PROGRAM, None)]
    compiled(in_one_document(snippets, start, each), tmp_path, engine)
    assert len(pypdfium2.PdfDocument(tmp_path / "figure.pdf")) == len(snippets)


@pytest.mark.slow
@pytest.mark.parametrize(("width", "font_size"), [("345pt", 8), ("8cm", 8), ("15cm", 12), ("6.5cm", "5.5pt")])
def test_figures_fit_and_no_line_touches_a_word(width, font_size):
    programs = FLOWCHART, AUTOMATON, *EXAMPLES.values(), chain(5)
    for result in measured([tikz(program, width=width, font_size=font_size) for program in programs]):
        assert (result.width <= points(width), result.crossings) == (True, 0)


def test_the_benchmark_counts_a_line_through_a_word_and_a_word_that_leaves_its_node():
    snippet = tikz(chain(1, "step"))
    line = snippet.replace(r"\end{tikzpicture}", r"\draw (step.north) -- (step.south);\end{tikzpicture}")
    overflow = snippet.replace("{step}", r"{\hbox to 0pt{WWWWWWWWWWWW\hss}}")
    assert [result.crossings for result in measured([snippet, line, overflow])] == [0, 1, 1]


@pytest.mark.slow
def test_the_text_of_an_edge_is_centred_on_it():
    nodes = [Node(key, "box", Box.at(300 * key, 60, 60)) for key in (0, 1)]
    (result,) = measured([tikz(program_of(*nodes, Edge(0, 1, arrow=False, text="H")))])
    rows, columns, _ = result.picture.shape
    above_the_edge = result.picture[: rows // 2 - 4, columns // 3 : -(columns // 3)].min(2) < 128
    inked = np.flatnonzero(above_the_edge.any(0))
    assert (inked[0] + inked[-1] + 1) / 2 == pytest.approx(above_the_edge.shape[1] / 2, abs=2)


@pytest.mark.slow
def test_a_wide_curve_takes_the_room_of_its_line_and_not_of_its_controls():
    nodes = [Node(key, "box", Box.at(400j * key, 100, 50)) for key in (0, 1)]
    arc = tuple((200j - 50 + 1j * np.exp(1j * np.linspace(np.pi, 0, 12)) * 200).tolist())
    narrow = diagram.with_options(width="4.2cm")
    program = program_of(
        *nodes, Edge(0, 1, route="bent", points=tuple(complex(-50 + 1.3 * (z.real + 50), z.imag) for z in arc))
    )
    (result,) = measured([narrow.writers["tikz"](program, None)])
    inked = np.flatnonzero((result.picture.min(2) < 128).any(0))
    assert "overlay" in narrow.writers["tikz"](program, None)
    assert points("3cm") < result.width <= points("4.2cm")
    assert inked[0] < 6 and (result.picture[:, inked[0] : inked[0] + 12].min(2) < 128).any(1).sum() > 60


def test_what_cannot_fit_keeps_its_font_and_says_so():
    narrow = diagram.with_options(width="8cm")
    assert not narrow.export_warnings(chain(5), "tikz")
    (warning,) = narrow.export_warnings(chain(12), "tikz")
    assert "cannot fit 8cm at 8pt" in warning
    assert r"\fontsize{8}" in narrow.writers["tikz"](chain(12), None)
    assert "an article's 12.1cm" in diagram.export_warnings(chain(20), "pdf")[0]
    assert not diagram.export_warnings(chain(20), "svg") and not narrow.export_warnings(chain(12), "mmd")


def test_text_that_cannot_be_set_as_it_was_meant_is_named():
    formula, font = diagram.export_warnings(chain(1, r"$\input{x}$ 中"), "tex")
    assert r"\input" in formula and "中" in font


@pytest.mark.parametrize(
    "options", [{"width": "8"}, {"width": "0cm"}, {"width": r"\linewidth"}, {"height": "9e9cm"}, {"font_size": "90pt"}]
)
def test_a_size_that_makes_no_sense_is_refused(options):
    with pytest.raises(UnrenderError, match=f"{next(iter(options))}: expected"):
        diagram.with_options(**options)


def test_the_documents_styles_win_and_neither_they_nor_its_font_size_change_a_figures_size(tmp_path):
    styles = r"\tikzset{box/.style={fill=red}, every diagram/.style={font=\sffamily, draw=blue}}"
    each = r"\sbox0{%s}\typeout{size \the\wd0 \the\ht0}\usebox0"
    sizes = []
    for start, preamble in ((ARTICLE, ""), (r"\documentclass[12pt]{article}", styles)):
        log = compiled(in_one_document([tikz(chain(3)).strip()], start, each, preamble), tmp_path)
        sizes.append(re.findall("size .*", log))
    colours = {colour for _, colour in pages(tmp_path)[0].getcolors(1 << 16)}
    assert sizes[0] == sizes[1] and (255, 0, 0) in colours
    assert any(blue > red + 100 for red, _, blue in colours)


@pytest.mark.slow
def test_figures_look_the_same_with_shared_styles(tmp_path):
    (tmp_path / "unrender-styles.sty").write_text(style_file())
    programs, drawn = [FLOWCHART, AUTOMATON, *EXAMPLES.values(), *map(random_program, range(12))], []
    for shared in (False, True):
        snippets = [tikz(program, shared_styles=shared) for program in programs]
        assert any("prefix style" in snippet for snippet in snippets) != shared
        compiled(in_one_document(snippets), tmp_path)
        drawn.append([page.tobytes() for page in pages(tmp_path, 0.5)])
    assert drawn[0] == drawn[1]


def moved(snippet, name, x, y):
    def new_place(found):
        return f"({name}) at ({float(found[1]) + x}, {float(found[2]) + y})"

    return re.sub(rf"\({name}\) at \((.*?), (.*?)\)", new_place, snippet)


def test_plates_and_elbows_follow_a_node_that_is_moved_in_the_tikz():
    a, b = (
        Node(key, "box", Box.at(centre, 120, 50), text=f"node {key}") for key, centre in (("a", 0), ("b", 200j + 60))
    )
    around = Edge("a", "b", route="elbowed", points=(-60, -110, -110 + 200j, 200j))
    between = Edge("a", "b", route="elbowed", points=(25j, 140j, 60 + 140j, 60 + 175j))
    plate = Node("p", "plate", Box(-20, 160, 140, 240))
    snippets = [
        moved(tikz(program_of(a, b, around)), "b", -1.6, 0),
        moved(tikz(program_of(a, b, between)), "b", 1, 0.85),
        moved(tikz(program_of(a, b, plate)), "b", 1, 0),
    ]
    assert [result.crossings for result in measured(snippets)] == [0, 0, 0]


def test_a_comment_names_the_picture_and_marks_each_doubtful_part():
    nodes = Node(1, "box", Box(0, 0, 90, 50), doubtful=True), Node(2, "box", Box(200, 0, 290, 50), text="b")
    label = Label(Box(0, 90, 90, 110), "c", text_doubtful=True)
    program = program_of(*nodes, Edge(1, 2, text="x", doubtful=True, text_doubtful=True), label)
    source = diagram.with_source("a\n\\input{b}.png").writers["tikz"](program, None)
    assert source.splitlines()[1] == r"% Read by Unrender from 'a\n\\input{b}.png'"
    assert re.findall("% doubtful: check (.*)", source) == ["this node", "this edge and its text", "its text"]


@pytest.mark.needs("pdftoppm")
@pytest.mark.parametrize("program", [FLOWCHART, pytest.param(BLOCKS, marks=pytest.mark.slow)], ids=["flow", "blocks"])
def test_the_pdf_is_sound_and_looks_like_the_tikz(tmp_path, program):
    (tmp_path / "a.pdf").write_bytes(content := diagram.writers["pdf"](program, None))
    assert subprocess.run(["pdftoppm", "-r", "9", "a.pdf", "a"], cwd=tmp_path, capture_output=True).stderr == b""
    ours, (theirs,) = pypdfium2.PdfDocument(content)[0].render(3).to_numpy().copy(), measured([tikz(program)])
    assert ours.shape == pytest.approx(theirs.picture.shape, abs=16)
    ours, theirs = (picture.min(2) < 200 for picture in (ours, cv2.resize(theirs.picture, ours.shape[1::-1])))
    for ink, other in ((ours, theirs), (theirs, ours)):
        assert cv2.distanceTransform((~other).view(np.uint8), cv2.DIST_L2, 5)[ink].max() < 3 * points("0.35cm")


def test_the_text_of_a_pdf_can_be_copied_and_its_embedded_glyphs_are_the_outlines():
    text = r"well-known é ½ $\sqrt{x_1}\theta$"
    content = diagram.writers["pdf"](program_of(Label(Box(0, 0, 300, 30), text)), None)
    page = pypdfium2.PdfDocument(content)[0]
    assert "".join(page.get_textpage().get_text_bounded().split()) == "well-knowné½√x1θ" and len(content) < 40_000
    rows, columns = np.nonzero(page.render(10).to_numpy().min(2) < 128)
    drawings = text_drawings((text,), 8, False)
    corners = np.array([point for one in drawings for segment in one.segments for point in segment.points])
    assert (np.ptp(columns), np.ptp(rows)) == pytest.approx(
        (10 * np.ptp(corners.real), 10 * np.ptp(corners.imag)), abs=6
    )


@pytest.mark.slow
def test_an_embedded_font_has_the_same_glyphs_as_the_whole_one():
    def outline(font, number):
        return list(font["glyf"][font.getGlyphName(number)].getCoordinates(font["glyf"])[0])

    whole = TTFont(io.BytesIO(font_file()))
    numbers = np.random.default_rng(0).choice(len(whole.getGlyphOrder()), 300).tolist()
    packed = font_objects(dict.fromkeys(numbers, "x"), 1)[3].partition(b"stream\n")[2]
    subset = TTFont(io.BytesIO(zlib.decompressobj().decompress(packed)), checkChecksums=2)
    subset.setGlyphOrder(whole.getGlyphOrder())
    assert [outline(subset, number) for number in numbers] == [outline(whole, number) for number in numbers]


@pytest.mark.slow
def test_tex_draws_a_curve_with_a_loose_end_where_the_layout_has_it():
    nodes = [Node(key, "box", Box.at(200 * key, 100, 50), text="layer") for key in range(3)]
    arc = tuple(complex(400 - 560 * (1 - t), -25 - 600 * t * (1 - t)) for t in np.linspace(0, 1, 9))
    for edge in (Edge(None, 2, route="bent", points=arc), Edge(2, None, route="bent", points=arc[::-1])):
        program = program_of(*nodes, edge)
        (result,), layout = measured([tikz(program)]), layout_of(Figure.of(program))
        assert result.crossings == 0 and result.width == pytest.approx(layout.size.real * points("1cm"), abs=3)
