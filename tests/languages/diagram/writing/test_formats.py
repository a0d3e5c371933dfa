"""A diagram's formats other than TikZ."""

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
from tests.support.diagrams import diagram
from unrender.languages.diagram.figure import Box, Edge, Figure, Node
from unrender.languages.diagram.grammar import SHAPES
from unrender.languages.diagram.writing.formats.node_shapes import NODE_SHAPES

PROGRAMS = [(), FLOWCHART, AUTOMATON, *map(random_program, range(40, 55))]
TEXT = 'a<b> "c" &amp; \\N #1;\n`中文` β'
WITH_TEXT = (Node(1, "box", Box(0, 0, 200, 80), text=TEXT).call(),)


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
    assert "\n".join(step["text"] for step in json.loads(drawn)["objects"][0]["_ldraw_"] if "text" in step) == TEXT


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


def test_every_shape_has_a_row_in_the_table_of_node_shapes():
    assert set(NODE_SHAPES) == set(SHAPES)


@pytest.mark.parametrize("form", ["tikz", "svg", "png", "dot", "mmd", "drawio"])
def test_shapes_are_written_differently(form):
    """DOT has no document, and a plate differs from a box only in being behind its members."""
    shapes = [shape for shape in SHAPES if shape != "plate" and (form, shape) != ("dot", "document")]
    assert len({written(form, (Node(1, shape, Box(0, 0, 90, 50)).call(),)) for shape in shapes}) == len(shapes)


@pytest.mark.parametrize("form", ["tikz", "svg", "png", "dot", "mmd", "drawio"])
def test_the_styles_of_nodes_and_edges_are_written_differently(form):
    source, target, edge = Node(1, "box", Box(0, 0, 90, 50)), Node(2, "box", Box(200, 0, 290, 50)), Edge(1, 2)
    sources = [source._replace(style="filled"), source._replace(style="double"), source._replace(rounded=True)]
    edges = [edge, edge._replace(arrow=False), edge._replace(two_way=True), edge._replace(solid=False)]
    figures = [*((other, target, edge) for other in sources), *((source, target, other) for other in edges)]
    assert len({written(form, tuple(part.call() for part in figure)) for figure in figures}) == len(figures)
