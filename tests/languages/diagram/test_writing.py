"""A diagram's other formats and views, and the commands that write them."""

import html
import io
import json
import re
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from tests.support.diagram_programs import AUTOMATON, FLOWCHART, random_program
from tests.support.helpers import ROOT, unrender
from unrender.api.formats import choose_format
from unrender.api.loading import language_claiming, language_labelled
from unrender.contracts.problem import Problem
from unrender.languages.detection import language_of_input, language_of_program
from unrender.languages.diagram.figure import Box, Edge, Figure, Label, Node
from unrender.languages.diagram.writing.views import LEGEND
from unrender.languages.program_files import calls_to_json
from unrender.languages.registry import load_language
from unrender.program.printer import to_text

DIAGRAM = load_language("diagram")
PROGRAMS = [(), FLOWCHART, AUTOMATON, *map(random_program, range(40, 55))]
TEXT = 'a<b> "c" &amp; \\N #1;\n`中文` β'
WITH_TEXT = (Node(1, "box", Box(0, 0, 200, 80), text=TEXT).call(),)


def written(form, program):
    return DIAGRAM.writers[form](program, None)


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)))


def test_svg_is_well_formed_and_has_every_part():
    for program in PROGRAMS:
        root, figure = ElementTree.fromstring(written("svg", program).encode()), Figure.of(program)
        assert (len(root.findall("{*}g")), len(root.findall("{*}path"))) == (len(figure.nodes), len(figure.edges))
    spans = ElementTree.fromstring(written("svg", WITH_TEXT)).findall(".//{*}tspan")
    assert "\n".join(each.text for each in spans) == TEXT


def test_drawio_is_well_formed_and_its_edges_are_connected():
    for program in PROGRAMS:
        cells = ElementTree.fromstring(written("drawio", program).encode()).findall(".//mxCell")
        ids = [cell.get("id") for cell in cells]
        ends = [(cell.get("source") in ids, cell.get("target") in ids) for cell in cells if cell.get("edge")]
        assert len(set(ids)) == len(ids)
        assert ends == [(edge.source is not None, True) for edge in Figure.of(program).edges]
    value = ElementTree.fromstring(written("drawio", WITH_TEXT)).find(".//mxCell[@vertex]").get("value")
    assert re.findall("<.*?>", value) == ["<br>"]
    assert html.unescape(value.replace("<br>", "\n")) == TEXT


@pytest.mark.needs("dot")
def test_graphviz_reads_every_edge_and_the_text():
    for program in PROGRAMS:
        done = subprocess.run(["dot", "-Tdot_json"], input=written("dot", program).encode(), capture_output=True)
        assert done.returncode == 0, done.stderr
        assert len(json.loads(done.stdout).get("edges", ())) == len(Figure.of(program).edges)
    drawn = subprocess.check_output(["dot", "-Tjson"], input=written("gv", WITH_TEXT).encode())
    assert "\n".join(each["text"] for each in json.loads(drawn)["objects"][0]["_ldraw_"] if "text" in each) == TEXT


def test_mermaid_keeps_text_inside_its_quotes():
    for program in PROGRAMS:
        bare = re.sub('"[^"\n]*"', "", written("mmd", program))
        assert re.fullmatch(r"[\w\s\[\](){}<>|/@:,.#-]*", bare, re.ASCII)
        assert len(re.findall(r"--[->]|-\.-", bare)) == len(Figure.of(program).edges)
    (label,) = re.findall('"(.*)"', written("mmd", WITH_TEXT))
    assert re.sub(r"#(\d+);", lambda found: chr(int(found[1])), label.replace("<br>", "\n")) == TEXT
    assert '    subgraph n ["N"]\n        q1(("q1"))\n        q2((("q2")))\n    end\n' in written("mmd", AUTOMATON)


def test_a_png_is_of_bounded_size_whatever_the_program():
    assert all(max(pixels(written("png", program)).shape) <= 1600 for program in PROGRAMS[:9])


@pytest.mark.parametrize("is_dark", [False, True])
def test_the_overlay_marks_what_is_doubtful_and_what_is_unexplained(is_dark):
    sure, unsure, missed = (Node(x, "box", Box(x, 300, x + 400, 600)) for x in (100, 1000, 2000))
    page = DIAGRAM.execute([each.call() for each in (sure, unsure, missed)], np.full((900, 3200), 255, np.uint8))
    page = np.minimum.reduce([np.roll(page, shift, (0, 1)) for shift in range(-3, 4)])
    problem = Problem(255 - page if is_dark else page)
    calls = [sure.call(), unsure._replace(doubtful=True).call(), Label(Box(2700, 400, 3000, 500)).call()]
    overlay = pixels(DIAGRAM.overlay(problem, calls))
    assert overlay.shape[1] == pixels(DIAGRAM.picture(problem)).shape[1] == 1600
    for name, x in {"found": 150, "doubtful": 600, "unexplained ink": 1100, "text": 1425}.items():
        marked = np.abs(overlay - np.array(LEGEND[name])).max(2) < 60
        assert np.nonzero(marked[165:450])[1].mean() == pytest.approx(x, abs=15)  # below the ids
        assert marked[450:].any()


@pytest.mark.parametrize("other", [2, "a long id\nof two lines" * 50], ids=["number", "text"])
@pytest.mark.parametrize("corner", [0, 200])
def test_the_overlay_shows_a_nodes_id_at_its_upper_left(other, corner):
    problem, box = Problem(np.full((640, 640), 255, np.uint8)), Box(corner, corner, corner + 400, corner + 400)
    first, second = (pixels(DIAGRAM.overlay(problem, [Node(key, "box", box).call()])) for key in (1, other))
    rows, columns = np.nonzero((first != second).any(2))
    assert len(rows) and np.abs(rows - corner).max() < 20 and np.abs(columns - corner).max() < 100


@pytest.mark.parametrize("shape", [(12, 12), (3, 5000), (5000, 3), (500, 600)])
@pytest.mark.parametrize(
    "calls", [(), FLOWCHART, (Node(1, "box", Box(-9e4, -9e4, -89_950, -89_950)).call(), Edge(1, 1).call())]
)
def test_any_figure_can_be_shown_on_any_picture(shape, calls):
    problem = Problem(np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8))
    assert max(pixels(DIAGRAM.overlay(problem, calls)).shape) <= 1600
    assert max(map(len, DIAGRAM.preview(problem, calls, 80).splitlines())) <= 80


def test_render_aligns_unless_told_not_to(tmp_path):
    (tmp_path / "a.txt").write_text(to_text(FLOWCHART, DIAGRAM.grammar))
    unrender("render", "a.txt", "-o", "aligned.tikz", cwd=tmp_path)
    unrender("render", "a.txt", "-o", "drawn.tikz", "--no-align", cwd=tmp_path)
    aligned, drawn = ((tmp_path / name).read_text() for name in ("aligned.tikz", "drawn.tikz"))
    assert (
        written("tikz", FLOWCHART)
        == aligned
        != drawn
        == DIAGRAM.with_options(align=False).writers["tikz"](FLOWCHART, None)
    )
    assert choose_format(DIAGRAM, "mermaid", tmp_path / "a.mmd") == "mmd"


def test_a_picture_is_a_diagram_unless_its_label_says_otherwise(tmp_path):
    picture = Image.new("L", (9, 9))
    picture.save(tmp_path / "a.png")
    assert {language_of_input(tmp_path), language_claiming(picture), language_claiming(np.eye(9))} == {"diagram"}
    assert language_labelled(tmp_path) == "diagram"
    (tmp_path / "a.json").write_text(json.dumps({"calls": calls_to_json(FLOWCHART, DIAGRAM.grammar)}))
    assert language_labelled(tmp_path) == "diagram"
    (tmp_path / "a.json").write_text((ROOT / "examples" / "sketch.json").read_text())
    assert language_labelled(tmp_path) == "drawing"
    assert language_labelled(ROOT / "examples" / "grids") == "grid"


def test_text_does_not_decide_the_language_of_a_program_that_names_none(tmp_path):
    program = (Node(1, "box", Box(0, 0, 90, 50), text="draw a circle (or a line)").call(),)
    (tmp_path / "a.txt").write_text(to_text(program, DIAGRAM.grammar))
    (tmp_path / "a.json").write_text(json.dumps({"calls": calls_to_json(program, DIAGRAM.grammar)}))
    assert [language_of_program(path, None).name for path in tmp_path.iterdir()] == ["diagram"] * 2
