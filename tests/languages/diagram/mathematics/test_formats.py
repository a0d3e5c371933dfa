"""Formulas in the formats that need no TeX. Mermaid's and draw.io's own readers are in `tests/renderers`."""

import io
import json
import subprocess
import sys
import time
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
from PIL import Image

from tests.support.diagrams import diagram
from tests.support.formulas import EVERY_SYMBOL, USUAL, boxes_with, random_formulas
from unrender.languages.diagram.mathematics import commands
from unrender.languages.diagram.mathematics.formula import MAX_DEPTH, parse_formula
from unrender.languages.diagram.mathematics.typesetting import typeset
from unrender.languages.diagram.writing.formats.svg_text import line_svg
from unrender.languages.diagram.writing.formats.text_lines import text_drawings

LABELS = ["$\\frac{a^2}{b_j}$\n$\\dfrac{c}{d}$", *(f"${source}$" for source in USUAL[:7])]


def written(form, labels):
    return diagram.writers[form](boxes_with(labels), None)


def test_svg_keeps_text_as_text_and_names_each_formula():
    root = ElementTree.fromstring(written("svg", [r"a $\ell(\theta)$ b $x$", "$a<b$ &", "$3 or $4"]))
    assert [span.text for span in root.findall(".//{*}tspan")] == ["a", "b", "&", "$3 or $4"]
    assert [path.get("aria-label") for path in root.findall("{*}path")] == [r"$\ell(\theta)$", "$x$", "$a<b$"]


@pytest.mark.needs("rsvg-convert")
def test_the_svg_and_the_png_have_their_formulas_in_the_same_places():
    ours = Image.open(io.BytesIO(written("png", LABELS)))
    svg = written("svg", LABELS)
    command = ["rsvg-convert", "-b", "white", "-w", str(ours.width), "-h", str(ours.height)]
    theirs = Image.open(io.BytesIO(subprocess.check_output(command, input=svg.encode())))
    inks = [np.asarray(image.convert("L")) < 160 for image in (ours, theirs)]
    for ink, other in (inks, inks[::-1]):
        assert (ink & ~cv2.dilate(other.view(np.uint8), np.ones((5, 5))).view(bool)).sum() < 0.01 * ink.sum()


@pytest.mark.parametrize("count", [10, pytest.param(300, marks=pytest.mark.slow)])
def test_every_formula_that_passes_is_drawn_at_a_sane_size(count):
    for source in USUAL + random_formulas(2, count):
        drawing = typeset(parse_formula(source))
        assert drawing.width < len(source) + 2 and drawing.height + drawing.depth < 12, source


@pytest.mark.slow
def test_the_font_has_every_symbol():
    unknown = typeset(parse_formula(r"\text{中}")).segments
    symbols = [symbol for symbol in set(commands.SYMBOLS.values()) if symbol.kind != "space"]
    assert [symbol for symbol in symbols if typeset((symbol,)).segments in ((), unknown)] == []


@pytest.mark.slow
def test_the_deepest_and_longest_formula_is_drawn_within_seconds():
    start = time.process_time()
    assert typeset(parse_formula(r"\left(x" * MAX_DEPTH + "a+" * 90 + r"\right)" * MAX_DEPTH)).width > 100
    assert time.process_time() - start < 3


def test_tall_lines_do_not_overlap():
    def height(lines):
        segments = (segment for drawing in text_drawings(lines, 10, False) for segment in drawing.segments)
        return np.ptp([point.imag for segment in segments for point in segment.points])

    assert height((r"$\dfrac{A}{g}$",) * 2) > 2 * height((r"$\dfrac{A}{g}$",)) > 30


def test_one_line_is_a_document_of_its_own_whatever_it_holds():
    svg, width, height = line_svg("$\\frac{a}{b}$ </svg>\0 $\\input$", '"red')
    assert "".join(ElementTree.fromstring(svg).itertext()) == r"</svg> $\input$"
    assert width > 5 and 1 < height < 2


def graphviz_texts(labels):
    drawn = json.loads(subprocess.check_output(["dot", "-Tjson"], input=written("dot", labels).encode()))
    return [[step["text"] for step in node["_ldraw_"] if "text" in step] for node in drawn["objects"]]


@pytest.mark.needs("dot")
def test_graphviz_gets_italics_and_scripts():
    assert "label=<<I>x</I><SUB><I>t</I></SUB><SUB>+1</SUB>>" in written("dot", ["$x_{t+1}$"])
    assert graphviz_texts(["$q_0$<b>&amp;\\N]", r"\$x\$"]) == [["q", "0", "<b>&amp;\\N]"], ["$x$"]]
    labels = [f"a ${source} {{}}$" for source in EVERY_SYMBOL[:2] + random_formulas(3, 10)] + ["${}$", r"$\,$"]
    assert len(graphviz_texts(labels)) == len(labels)


@pytest.mark.slow
def test_only_drawing_a_formula_imports_the_typesetter():
    script = """if True:
        import sys
        from tests.support.diagrams import diagram
        from tests.support.formulas import boxes_with
        for form, text in [("svg", "a"), ("png", "$5"), ("tikz", "$x$"), ("dot", "$x$"), ("svg", "$x$")]:
            diagram.writers[form](boxes_with([text]), None)
            print(int("ziamath" in sys.modules), end="")
    """
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "00001"


def test_pasted_scripts_are_typeset_in_a_pdf():
    pasted, typed = (diagram.writers["pdf"](boxes_with([label]), None) for label in ("xₜ₊₁", "$x_{t+1}$"))
    assert pasted == typed


@pytest.mark.parametrize(("form", "missing"), [("pdf", "中א文"), ("png", "中文"), ("svg", "文")])
def test_a_warning_names_the_characters_that_the_font_lacks(form, missing):
    (warning,) = diagram.export_warnings(boxes_with([r"中 א Жé xₜ $ŷₜ \text{文ж}$"]), form)
    assert f"lacks {missing!r}" in warning
