"""A diagram's formats other than TikZ."""

import html
import io
import itertools
import json
import re
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageColor

from tests.support.diagram_programs import AUTOMATON, BLOCKS, CLASSES, EXAMPLES, FLOWCHART, TREE, random_program
from tests.support.diagrams import diagram
from unrender.languages.diagram.figure import Box, Edge, Figure, Label, Node
from unrender.languages.diagram.grammar import COLOURS, DIRECTIONS, HEADS, SHAPES
from unrender.languages.diagram.writing.formats import FORMATS
from unrender.languages.diagram.writing.formats.node_shapes import NODE_SHAPES
from unrender.languages.diagram.writing.layout.builder import layout_of

PROGRAMS = [(), FLOWCHART, AUTOMATON, CLASSES, BLOCKS, *map(random_program, range(40, 55))]
TEXT = 'a<b> "c" &amp; \\N #1;\n`中文` β'
WITH_TEXT = (Node(1, "box", Box(0, 0, 200, 80), text=TEXT).call(),)
FORMS = ["tikz", "svg", "png", "dot", "mmd", "drawio"]
SOURCE, TARGET = Node(1, "box", Box(0, 0, 90, 50), text="a"), Node(2, "box", Box(200, 0, 290, 50))
PENS = [{"solid": False}, {"solid": False, "dotted": True}, {"thick": True}, {"colour": "red"}, {"text_colour": "red"}]


def written(form, program):
    return diagram.writers[form](program, None)


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)))


def test_svg_is_well_formed_and_has_every_part():
    for program in PROGRAMS:
        root, figure = ElementTree.fromstring(written("svg", program).encode()), Figure.of(program)
        assert (len(root.findall("{*}g")), len(root.findall("{*}path"))) == (len(figure.nodes), len(figure.edges))
    spans = ElementTree.fromstring(written("svg", WITH_TEXT)).findall(".//{*}tspan")
    assert "\n".join(span.text for span in spans) == TEXT


def test_drawio_is_well_formed_and_its_edges_are_connected():
    for program in PROGRAMS:
        cells = ElementTree.fromstring(written("drawio", program).encode()).findall(".//mxCell")
        ids = [cell.get("id") for cell in cells]
        ends = [(cell.get("source") in ids, cell.get("target") in ids) for cell in cells if cell.get("edge")]
        assert len(set(ids)) == len(ids)
        assert ends == [(edge.source is not None, edge.target is not None) for edge in Figure.of(program).edges]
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
    assert "\n".join(step["text"] for step in json.loads(drawn)["objects"][0]["_ldraw_"] if "text" in step) == TEXT


def test_mermaid_keeps_text_inside_its_quotes():
    for program in PROGRAMS:
        bare = re.sub('"[^"\n]*"', "", written("mmd", program))
        assert re.fullmatch(r"[\w\s\[\](){}<>|/\\@:,.#=-]*", bare, re.ASCII)
        assert len(re.findall(r"--[->o]|==[=>o]|-\.-", bare)) == len(Figure.of(program).edges)
    (label,) = re.findall('"<p>(.*)</p>"', written("mmd", WITH_TEXT))
    assert re.sub(r"#(\d+);", lambda found: chr(int(found[1])), label.replace("<br>", "\n")) == TEXT
    assert '    subgraph n ["N"]\n        q1(("q1"))\n        q2((("q2")))\n    end\n' in written("mmd", AUTOMATON)


@pytest.mark.parametrize(
    "text", ["+", "-", "- a", "1. Load", "2) Save", "---", "~a~", "[a](b)", "a@b.org", "www.a.org"]
)
def test_mermaid_gets_what_markdown_would_read_as_a_block_of_html(text):
    (label,) = re.findall('"<p>(.*)</p>"', written("mmd", [Node(1, "box", Box(0, 0, 90, 50), text=text).call()]))
    assert re.sub(r"#(\d+);", lambda found: chr(int(found[1])), label) == text


def test_a_png_is_of_bounded_size_whatever_the_program():
    assert all(max(pixels(written("png", program)).shape) <= 1600 for program in PROGRAMS[:9])


def test_every_shape_has_a_row_in_the_table_of_node_shapes():
    assert set(NODE_SHAPES) == set(SHAPES)


@pytest.mark.parametrize("form", FORMS)
def test_shapes_are_written_differently(form):
    """DOT has no document, and a plate differs from a box only in being behind its members."""
    shapes = [shape for shape in SHAPES if shape != "plate" and (form, shape) != ("dot", "document")]
    assert len({written(form, (Node(1, shape, Box(0, 0, 90, 50)).call(),)) for shape in shapes}) == len(shapes)


@pytest.mark.parametrize("form", FORMS)
def test_the_styles_of_nodes_and_edges_are_written_differently(form):
    source, target, edge = Node(1, "box", Box(0, 0, 90, 50)), Node(2, "box", Box(200, 0, 290, 50)), Edge(1, 2)
    sources = [source._replace(style="filled"), source._replace(style="double"), source._replace(rounded=True)]
    edges = [edge, edge._replace(arrow=False), edge._replace(two_way=True), edge._replace(solid=False)]
    figures = [*((other, target, edge) for other in sources), *((source, target, other) for other in edges)]
    assert len({written(form, tuple(part.call() for part in figure)) for figure in figures}) == len(figures)


def distinct_files(form, figures):
    return len({written(form, [part.call() for part in figure]) for figure in figures})


@pytest.mark.parametrize("form", FORMS)
def test_pens_fills_and_compartments_are_written_differently(form):
    edge = Edge(1, 2, text="x")
    looks = [*PENS, {"fill": "red"}, {"fill": "blue"}, {"dividers": (25,)}, {"dividers": (15, 30)}]
    figures = [(SOURCE._replace(**look), TARGET, edge) for look in looks]
    looks = [*PENS, {}, {"head_text": "1"}, {"tail_text": "1"}, {"target": None}]
    figures += [(SOURCE, TARGET, edge._replace(**look)) for look in looks]
    assert distinct_files(form, figures) == len(figures)


@pytest.mark.parametrize("form", [form for form in FORMS if form != "mmd"])
def test_heads_and_directions_are_written_differently(form):
    edges = [Edge(1, 2, head=kind) for kind in HEADS] + [Edge(1, 2, two_way=True, tail=kind) for kind in HEADS]
    figures = [(SOURCE, TARGET, edge) for edge in edges]
    figures += [
        [SOURCE._replace(shape=shape, pointing=way)] for shape in ("triangle", "trapezium") for way in DIRECTIONS
    ]
    assert distinct_files(form, figures) == len(figures)


@pytest.mark.parametrize("form", FORMS)
def test_without_colour_a_figure_is_written_as_if_it_had_none(form):
    def program(colour):
        node = SOURCE._replace(fill=colour, colour=colour, text_colour=colour)
        edge = Edge(1, 2, text="x", colour=colour, text_colour=colour)
        label = Label(Box(0, 80, 90, 100), "y", colour)
        return [part.call() for part in (node, TARGET._replace(fill="grey"), edge, label)]

    assert diagram.with_options(colour=False).writers[form](program("red"), None) == written(form, program(None))


def test_text_is_legible_on_every_fill():
    def lightness(colour):
        return np.average(ImageColor.getrgb(colour), weights=[0.3, 0.59, 0.11])

    for fill, ink in itertools.product(COLOURS, [None, "white"]):
        root = ElementTree.fromstring(written("svg", [SOURCE._replace(fill=fill, text_colour=ink).call()]))
        assert abs(lightness(root.find("{*}g").get("fill")) - lightness(root.find("{*}text").get("fill"))) > 85


@pytest.mark.needs("rsvg-convert")
@pytest.mark.parametrize("name", ["classes", "blocks"])
def test_the_svg_looks_like_the_png(name):
    ours = Image.open(io.BytesIO(written("png", EXAMPLES[name])))
    command = ["rsvg-convert", "-b", "white", "-w", str(ours.width), "-h", str(ours.height)]
    theirs = Image.open(io.BytesIO(subprocess.check_output(command, input=written("svg", EXAMPLES[name]).encode())))
    ours, theirs = (np.asarray(image.convert("RGB").reduce(24), int) for image in (ours, theirs))
    assert np.abs(ours - theirs).max() < 80
    assert np.abs(ours - theirs).mean() < 5


@pytest.mark.needs("dot")
def test_graphviz_keeps_the_text_of_compartments_and_ends():
    title, rest = "{a} | <b>", 'c \\l "d"'
    divided = SOURCE._replace(text=f"{title}\n\n{rest}", dividers=(25,))
    program = [part.call() for part in (divided, TARGET, Edge(1, 2, head_text=rest, tail_text=title))]
    drawn = json.loads(subprocess.check_output(["dot", "-Tjson"], input=written("dot", program).encode()))
    node, edge = drawn["objects"][0], drawn["edges"][0]
    for steps in (node["_ldraw_"], edge["_tldraw_"] + edge["_hldraw_"]):
        assert [step["text"] for step in steps if "text" in step] == [title, rest]
    upper, lower = (step["pt"][1] for step in node["_ldraw_"] if "text" in step)
    assert upper > lower


def test_drawio_has_a_child_for_each_compartment_and_end_label():
    cells = ElementTree.fromstring(written("drawio", CLASSES)).findall(".//mxCell[@vertex]")
    children = [(cell.get("parent"), cell.get("value")) for cell in cells if cell.get("parent") != "1"]
    assert children[:2] == [("node-animal", "+ age<br>+ name"), ("node-animal", "+ eat()")]
    assert children[-2:] == [("edge-4", "1"), ("edge-4", "0..*")]


@pytest.mark.parametrize("form", ["svg", "dot", "mmd"])
def test_bare_text_that_was_not_read_still_shows(form):
    unread = [node._replace(text="").call() for node in Figure.of(TREE).nodes.values()]
    assert written(form, unread).count("?") == 6


@pytest.mark.parametrize(("step", "word"), [(200, "LR"), (-200, "RL"), (200j, "TB"), (-200j, "BT")])
def test_ranks_run_the_way_that_most_edges_do_despite_a_long_way_back(step, word):
    nodes = [Node(key, "box", Box.at(key * step, 90, 50)) for key in range(4)]
    program = [part.call() for part in (*nodes, Edge(0, 1), Edge(1, 2), Edge(2, 3), Edge(3, 0, route="bent"))]
    assert f"rankdir={word}" in written("dot", program)
    assert written("mmd", program).startswith(f"flowchart {word.replace('TB', 'TD')}")


@pytest.mark.slow
def test_any_program_is_written_in_every_format_with_any_options():
    for seed in range(100, 160):
        layout = layout_of(Figure.of(random_program(seed)), align=seed % 2 == 0, colour=seed % 3 > 0)
        files = {form: FORMATS[form](layout) for form in FORMS if form != "png" or seed % 6 == 0}
        assert not re.search(r"\b(nan|inf)\b", files["tikz"] + files["svg"] + files["dot"] + files["drawio"]), seed
        svg, drawio = (ElementTree.fromstring(files[form].encode()) for form in ("svg", "drawio"))
        assert [span.text for span in svg.findall(".//{*}tspan")] == [
            line for caption in layout.captions for line in caption.lines
        ]
        assert set(re.findall("<.*?>", "".join(cell.get("value", "") for cell in drawio.iter()))) <= {"<br>"}
