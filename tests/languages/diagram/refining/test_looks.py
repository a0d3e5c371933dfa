"""Measuring colours, thick lines and dashes from the picture."""

import subprocess

import cv2
import numpy as np
import pytest

from tests.support.diagram_painting import BLUE_PEN, PAINTS, painted, photographed, without_looks
from tests.support.diagrams import diagram, figure
from unrender.languages.diagram.figure import Box, Edge, Figure, Label, Node
from unrender.languages.diagram.refining.colour_names import Tint, evened, name_of
from unrender.languages.diagram.refining.looks import with_looks

WITHOUT_OCR = diagram.with_options(ocr=False)
PLAIN = figure(
    *(
        Node(key, shape, Box.at(centre, 76, 52), text="ab", text_box=Box.at(centre, 24, 16))
        for key, shape in enumerate(("box", "ellipse", "box", "diamond", "box", "ellipse"))
        for centre in [complex(70 + 160 * (key % 3), 60 + 140 * (key // 3))]
    ),
    *(Edge(0, 1), Edge(1, 2), Edge(0, 3), Edge(1, 4, solid=False), Edge(2, 5, solid=False), Edge(3, 4), Edge(4, 5)),
    Label(Box(130, 250, 180, 268), "note"),
)


def changed(nodes=(), edges=(), **label):
    nodes, edges = dict(nodes), dict(edges)
    return Figure(
        {key: node._replace(**nodes.get(key, {})) for key, node in PLAIN.nodes.items()},
        [edge._replace(**edges.get(index, {})) for index, edge in enumerate(PLAIN.edges)],
        [PLAIN.labels[0]._replace(**label)],
    )


def filled(fill, **more):
    return {"style": "filled", "fill": fill, **more}


def measured(page, drawn):
    return with_looks(without_looks(drawn), cv2.cvtColor(page, cv2.COLOR_RGB2GRAY), page)


VARIED = changed(
    {0: filled("green"), 1: {"colour": "red"}, 2: {"solid": False}, 4: {"solid": False, "dotted": True}},
    {0: {"thick": True}, 1: {"colour": "green"}, 4: {"dotted": True}},
    text_colour="red",
)
MEDIA = {
    "print": painted,
    "dark theme": lambda drawn: painted(drawn, paper=(28, 30, 36), pen=(220, 225, 210)),
    "blackboard": lambda drawn: painted(drawn, paper=(40, 70, 55), pen=(235, 230, 200), wobble=1),
    "tablet": lambda drawn: painted(drawn, pen=(90, 40, 170), wobble=1),
    "photograph": lambda drawn: photographed(painted(drawn, pen=BLUE_PEN, wobble=1, tint=0.45)),
}


@pytest.mark.parametrize("medium", MEDIA)
def test_a_drawing_in_one_ink_has_no_colours_and_no_thick_or_dotted_parts(medium):
    assert measured(MEDIA[medium](PLAIN), PLAIN) == PLAIN


@pytest.mark.parametrize("medium", ["print", "dark theme", "tablet", "photograph"])
def test_fills_colours_thick_lines_dashes_and_dots_are_found(medium):
    assert measured(MEDIA[medium](VARIED), VARIED) == VARIED


def test_the_solver_s_step_measures_the_colours_of_the_user_s_picture():
    problem = diagram.convert(painted(VARIED))
    assert WITHOUT_OCR.annotate(problem, without_looks(VARIED).calls()) == VARIED.calls()


def test_a_printed_figure_that_is_blue_all_over_stays_blue():
    drawn = changed(
        dict.fromkeys(range(6), filled("blue", colour="blue")), {index: {"colour": "blue"} for index in range(7)}
    )
    assert measured(painted(drawn), drawn) == drawn


def test_text_is_white_on_a_dark_fill_and_the_usual_ink_on_a_strong_one():
    drawn = changed(
        {0: filled("black", text_colour="white"), 2: filled("red", text_colour="white"), 4: filled("yellow")}
    )
    assert measured(painted(drawn, pen=(40, 40, 50), tint=1), drawn) == drawn


def test_a_node_on_a_filled_plate_is_white_or_shows_the_plate():
    drawn = changed({0: {"fill": "white"}})
    drawn.nodes[9] = Node(9, "plate", Box(15, 15, 290, 105), **filled("yellow"))
    assert measured(painted(drawn), drawn) == drawn


def test_a_grey_picture_has_grey_fills_and_lines_and_a_solid_dot_needs_no_colour():
    drawn = changed({0: filled("grey")}, {1: {"colour": "grey"}})
    drawn.nodes[9] = Node(9, "ellipse", Box(300, 250, 316, 266), **filled("black"))
    found = with_looks(without_looks(drawn), painted(drawn)[..., 0].copy(), None)
    assert found == drawn._replace(nodes={**drawn.nodes, 9: drawn.nodes[9]._replace(fill=None)})


def test_a_node_that_is_said_to_be_filled_is_plain_if_it_is_bare_and_stays_filled_if_it_is_hatched():
    said, page = changed(dict.fromkeys((0, 2), filled(None))), painted(PLAIN, wobble=1)
    for x in range(36, 104, 6):
        cv2.line(page, (x, 36), (x + 3, 84), (0, 0, 0))
    assert with_looks(said, page[..., 0].copy(), None) == changed({0: filled(None)})


def test_a_large_picture_is_measured_as_a_small_one_is():
    large = VARIED.moved(lambda point: 4 * point + 1.5 + 1.5j)
    assert measured(cv2.resize(painted(VARIED), None, fx=4, fy=4, interpolation=cv2.INTER_CUBIC), large) == large


@pytest.mark.parametrize("share", [0.15, 1])
def test_a_paint_has_its_name_however_thinly_it_lies_on_tinted_paper(share):
    paper = np.array([230, 210, 160])
    for name in PAINTS.keys() - {"black", "grey", "white"}:
        colour = paper * (1 - share + share * np.array(PAINTS[name]) / 255)
        assert name_of(Tint.of(colour, paper).chroma) == name


def test_nearly_equal_colours_get_one_name():
    chromas = [Tint.of(np.array([255, green, 0]), np.full(3, 255)).chroma for green in (170, 174, 184, 240)]
    assert list(map(name_of, chromas)) == ["orange", "orange", "yellow", "yellow"]
    assert list(map(name_of, evened(chromas))) == ["orange", "orange", "orange", "yellow"]


@pytest.mark.parametrize("paint, name", [((15, 15, 95), None), (PAINTS["blue"], "blue")])
def test_one_line_by_hand_has_a_colour_only_if_that_is_vivid(monkeypatch, paint, name):
    monkeypatch.setitem(PAINTS, "blue", paint)
    page = painted(changed(edges={0: {"colour": "blue"}}), pen=(30, 30, 30), wobble=1)
    assert measured(page, PLAIN) == changed(edges={0: {"colour": name}})


def test_a_line_that_falls_between_two_pixels_is_not_grey():
    boxes = [Node(key, "box", Box(20 + 90 * key, 20, 70 + 90 * key, 60)) for key in range(3)]
    drawn, page = figure(*boxes, Edge(0, 1), Edge(1, 2)), np.full((90, 280), 255, np.uint8)
    for node in boxes:
        cv2.rectangle(page, node.box[:2], node.box[2:], 0)
    page[40, 70:110], page[40:42, 160:200] = 0, 128
    assert with_looks(drawn, page, None) == drawn


def test_broken_lines_that_are_drawn_nearly_alike_get_one_look():
    page, parts = np.full((420, 300), 255, np.uint8), []
    for row, length in enumerate((7, 7, 9, 20, 20)):
        y = 40 + 80 * row
        parts += [Node(f"{side} {row}", "text", Box(x, y - 25, x + 50, y + 25)) for side, x in (("a", 0), ("b", 250))]
        parts += [Edge(f"a {row}", f"b {row}", solid=False)]
        for x in range(50, 250, length + 7):
            page[y - 3 : y + 3, x : x + length] = 0
    assert [edge.dotted for edge in with_looks(figure(*parts), page, None).edges] == [True] * 3 + [False] * 2


def test_a_coloured_hairline_keeps_its_colour_when_the_edge_runs_half_a_pixel_off():
    ends = [Node(key, "text", Box(20 + 150 * key, 20, 70 + 150 * key, 61)) for key in range(2)]
    page = np.full((90, 240, 3), 255, np.uint8)
    page[40, 70:170] = PAINTS["green"]
    assert [edge.colour for edge in measured(page, figure(*ends, Edge(0, 1), Edge(1, 0))).edges] == ["green"] * 2


def test_one_dotted_line_among_dashed_ones_is_meant_only_in_print():
    drawn = changed(edges={4: {"dotted": True}})
    assert measured(painted(drawn), drawn) == drawn
    assert measured(painted(drawn, wobble=1), drawn) == PLAIN


def test_an_outline_by_hand_that_was_not_found_takes_no_colour_from_a_line_that_it_meets():
    drawn = PLAIN._replace(nodes={**PLAIN.nodes, 9: Node(9, "box", Box(280, 245, 340, 285))})
    page = painted(PLAIN, wobble=1)
    cv2.line(page, (295, 285), (325, 285), PAINTS["red"], 2)
    assert measured(page, drawn) == drawn


def test_nodes_that_are_blacker_than_a_dark_page_are_not_filled():
    page = painted(changed(dict.fromkeys(range(6), filled("black"))), paper=(40, 40, 40), pen=(230, 230, 230))
    assert measured(page, PLAIN) == PLAIN


def test_a_faint_fill_in_a_photograph_is_not_denied():
    drawn = changed({0: filled(None)})
    page = photographed(painted(changed({0: filled("grey")}), tint=0.2), is_ruled=False)
    page = cv2.medianBlur(page, 3)
    assert with_looks(drawn, page[..., 1].copy(), None) == drawn


@pytest.mark.slow
@pytest.mark.needs("pdflatex", "pdftoppm")
@pytest.mark.parametrize("dots_per_inch", [200, 300])
def test_the_styles_of_tikz_are_told_apart(tmp_path, dots_per_inch):
    nodes = {
        "": {},
        "fill=blue!20": filled("blue"),
        "fill=black!10": filled("grey"),
        "draw=red, fill=red!10": filled("red", colour="red"),
        "dashed": {"solid": False},
        "dotted, thick": {"solid": False, "dotted": True},
        "very thick": {"thick": True},
        "fill=orange!30": filled("orange"),
    }
    edges = {
        "": {},
        "dashed": {"solid": False},
        "densely dashed": {"solid": False},
        "dotted": {"solid": False, "dotted": True},
        "densely dotted": {"solid": False, "dotted": True},
        "very thick": {"thick": True},
        "green!50!black": {"colour": "green"},
        "violet": {"colour": "purple"},
    }
    lines, parts, plate = [], [], {"oval": False, "rounded": True, "solid": False}
    for column, (node, edge) in enumerate(zip(nodes, edges, strict=True)):
        x = 30 + 50 * column
        lines += [
            rf"\draw[{node}] ({x - 16}, 20) rectangle ({x + 16}, 45); \draw ({x}, 110) circle (14);",
            rf"\draw[->, {edge}] ({x}, 45) -- ({x}, 96);",
        ]
        parts += [
            Node(column, "box", Box(x - 16, 20, x + 16, 45), **nodes[node]),
            Node(10 + column, "ellipse", Box.at(complex(x, 110), 28, 28)),
            Edge(column, 10 + column, **edges[edge]),
        ]
    lines += [r"\draw[dashed, rounded corners=6bp] (8, 8) rectangle (102, 132); \draw (308, 8) rectangle (402, 132);"]
    parts += [Node(20, "plate", Box(8, 8, 102, 132), **plate), Node(21, "plate", Box(308, 8, 402, 132), rounded=False)]
    (tmp_path / "a.tex").write_text(
        r"\documentclass[tikz]{standalone}\begin{document}\begin{tikzpicture}[x=1bp, y=-1bp]"
        + r"\useasboundingbox (0, 0) rectangle (410, 140);"
        + "\n".join(lines)
        + r"\end{tikzpicture}\end{document}"
    )
    for command in ("pdflatex -halt-on-error a.tex", f"pdftoppm -png -singlefile -r {dots_per_inch} a.pdf a"):
        subprocess.run(command.split(), cwd=tmp_path, check=True, input=b"", capture_output=True)
    drawn = Figure.of(figure(*parts).moved(lambda point: point * dots_per_inch / 72).calls())
    (problem,) = diagram.read(tmp_path / "a.png")
    found = Figure.of(WITHOUT_OCR.annotate(problem, diagram.refine(problem, without_looks(drawn).calls())))
    assert found.nodes_and_edges == drawn.nodes_and_edges
