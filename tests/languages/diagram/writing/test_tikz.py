"""A diagram's TikZ: how it reads, and what pdflatex makes of it."""

import io
import re
import subprocess

import cv2
import numpy as np
import pytest
from PIL import Image

from tests.support.diagram_programs import (
    AUTOMATON,
    BLOCKS,
    CLASSES,
    EXAMPLES,
    FLOWCHART,
    FORKS,
    SQUARE,
    TREE,
    dense_layers,
    random_grid,
    random_program,
    two_boxes,
)
from tests.support.diagrams import diagram
from tests.support.latex import compiled, in_one_document
from unrender.errors import UnrenderError
from unrender.languages.diagram.figure import POINTED_SHAPES, Box, Edge, Figure, Label, Node
from unrender.languages.diagram.grammar import DIRECTIONS, SHAPES
from unrender.languages.diagram.writing.layout.builder import layout_of
from unrender.languages.diagram.writing.layout.scaling import has_text_inside
from unrender.languages.diagram.writing.layout.text import POINT

needs_tex = pytest.mark.needs("pdflatex", "pdftoppm", "pdftotext")
with_tikz_cd = diagram.with_options(tikz_cd=True)


def tikz(program, language=diagram):
    return language.writers["tikz"](program, None)


def cropped(ink):
    x, y, width, height = cv2.boundingRect(ink.view(np.uint8))
    return ink[y : y + height, x : x + width]


def places(source):
    return {name: (float(x), float(y)) for name, x, y in re.findall(r"\((\w+)\) at \((.*?), (.*?)\)", source)}


@needs_tex
def test_random_programs_with_any_text_compile(tmp_path):
    languages = diagram, diagram.with_options(align=False)
    snippets = [tikz(random_program(seed), languages[seed % 2]) for seed in range(30)]
    compiled(in_one_document([tikz(()), *snippets]), tmp_path)
    assert subprocess.check_output(["pdftotext", "figure.pdf", "-"], cwd=tmp_path).count(b"\f") == 31


@needs_tex
@pytest.mark.parametrize(
    "program",
    [
        pytest.param(FLOWCHART, id="flowchart"),
        pytest.param(AUTOMATON, id="automaton"),
        *(pytest.param(program, id=name, marks=pytest.mark.slow) for name, program in EXAMPLES.items()),
        pytest.param(dense_layers(3, 4, 3), id="layers", marks=pytest.mark.slow),
    ],
)
def test_the_document_fits_a_column_and_looks_like_the_png(tmp_path, program):
    column = diagram.with_options(width="8.4cm")
    compiled(column.writers["tex"](program, None), tmp_path)
    page = subprocess.check_output(["pdftoppm", "-png", "-r", str(110 * 2.54), "figure.pdf"], cwd=tmp_path)
    theirs, ours = (
        cropped(np.asarray(Image.open(io.BytesIO(png)).convert("L")) < 150)
        for png in (page, column.writers["png"](program, None))
    )
    assert theirs.shape[1] <= 8.4 * 110
    assert theirs.shape == pytest.approx(ours.shape, abs=22)
    theirs = cv2.resize(theirs.view(np.uint8), ours.shape[::-1], interpolation=cv2.INTER_NEAREST) > 0
    for ink, other in ((ours, theirs), (theirs, ours)):
        assert cv2.distanceTransform((~other).view(np.uint8), cv2.DIST_L2, 5)[ink].max() < 0.35 * 110


@needs_tex
def test_no_shape_is_made_larger_by_its_text_than_the_layout_expects(tmp_path):
    texts = ["", "x", "Check the order\nand its total"]
    upright = [Node("a", shape, Box(0, 0, 90, 50)) for shape in SHAPES[:-1]]
    turned = [node._replace(pointing=way) for node in upright if node.shape in POINTED_SHAPES for way in DIRECTIONS[1:]]
    nodes = *upright, *turned, Node("a", "box", Box(0, 0, 90, 50), dividers=(20, 30))
    programs = [
        (node._replace(text=text).call(),) for node in nodes for text in texts if has_text_inside(node) or not text
    ]
    measure = r"\sbox0{%s}\typeout{size \the\wd0 \the\ht0}"
    snippets = [tikz(program).strip() for program in programs]
    log = compiled(in_one_document(snippets, r"\documentclass{article}", measure), tmp_path)
    sizes = re.findall(r"size ([\d.]+)pt([\d.]+)pt", log)
    for program, size in zip(programs, sizes, strict=True):
        box = layout_of(Figure.of(program)).bounds
        assert [float(length) * POINT for length in size] == pytest.approx([box.width, box.height], abs=0.12), program


def test_it_reads_as_a_person_would_write_it():
    source = tikz(FLOWCHART) + tikz(AUTOMATON)
    for line in (
        r"\draw[->] (start) -- (read_n);",
        r"\draw[->] (n_100) -- node[right] {yes} (n_n_2);",
        r"\draw[<->] (print_50_5) -- (log);",
        r"\draw[dashed] (memo) -- (set_up);",
        r"\draw[->] (q0) to[bend left] node[above] {a} (q1);",
        r"\draw[->] (q2) to[loop above]",
        r"\draw[->] (beta) -| (n.south);",
        r"label={left:{$\beta$}}] (beta)",
        r"\node[round, round size, doubled] (q2)",
    ):
        assert line in source
    assert re.search(r"\(n_n_2\) -- \(\{min\(\\x1, \\x2\) - [\d.]+cm\}, \\y1\) \|- \(n_100\);", source)
    assert re.search(r"\(q1\.\d+\) -- .*\(q2\.\d+\);", source)
    assert not re.search(r"\b\d+\.\d{3}", source)
    assert not any(re.search(r"(?<!\+)\([-\d]", line) for line in source.splitlines() if r"\draw" in line)
    assert "decision" not in tikz(AUTOMATON)


def test_nearly_level_nodes_are_lined_up_and_share_a_size_unless_that_is_turned_off():
    program = two_boxes(Edge("a", "b"))
    aligned, drawn = tikz(program), tikz(program, diagram.with_options(align=False))
    assert places(aligned)["a"][1] == places(aligned)["b"][1]
    assert places(drawn)["a"][1] > places(drawn)["b"][1]
    assert (aligned.count("minimum width"), drawn.count("minimum width")) == (1, 2)
    assert tikz(program) == aligned


def test_a_tilted_photograph_is_set_upright():
    turn = np.exp(0.12j)
    nodes = [Node(f"v{i}", "ellipse", Box.at(200 * i * turn, 40, 40)) for i in range(7)]
    edges = [Edge(f"v{i}", f"v{i + 1}", points=((200 * i + 20) * turn, (200 * i + 180) * turn)) for i in range(6)]
    assert len({y for _, y in places(tikz([part.call() for part in (*nodes, *edges)])).values()}) == 1


def test_an_empty_slot_says_where_to_type_and_a_bare_node_does_not():
    slot = Box(20, 10, 80, 40)
    lines = tikz(
        [*two_boxes(Edge("a", "b", text_box=Box(180, 0, 220, 20))), Node("c", "box", slot, text_box=slot).call()]
    )
    assert ["% type" in line for line in lines.splitlines() if "{}" in line] == [False, False, True, True]


def test_bare_text_heads_and_colours_read_as_a_person_would_write_them():
    source = "".join(map(tikz, (TREE, CLASSES, BLOCKS)))
    for line in (
        r"\draw (s.south) -- (vp.north);",
        r"\nodepart{two}+ age\\+ name",
        r"\draw[-Crow, green line] (animal) -- node[above] {eats} (meal);",
        r"\draw[->, very thick, red line] (k.apex) -- (plant);",
        r"placeholder, label={below:{clock}}] (clock)",
    ):
        assert line in source


def test_a_trunk_is_drawn_once_and_its_branches_end_at_a_named_fork():
    source = tikz(CLASSES)
    assert source.count(r"\draw[-Hollow]") == source.count("coordinate[") == 1
    assert r"\draw (fish) |- (animal fork);" in source and r"\draw (horse) |- (animal fork);" in source
    assert r"\draw[->] (a fork) -- (c);" in tikz(FORKS)


def test_full_layers_are_loops_and_a_missing_edge_is_not_made_up():
    program = dense_layers(3, 4)
    assert r"\foreach \source in {v0_0, v0_1, v0_2}" in tikz(program)
    assert tikz(program).count(r"\draw") == 1
    assert r"\foreach \source in {v0_0, v0_1}" in tikz(program[:-1])
    assert tikz(program[:-1]).count(r"\draw[->] (v0_2)") == 3


def test_a_square_is_written_for_tikz_cd():
    assert tikz(SQUARE, with_tikz_cd).splitlines()[-3:-1] == [
        r"""  A \times B \arrow[r, "\pi"] \arrow[d, "{f,g}"'] \arrow[dr, red line] \& B \arrow[d, "\text{id}"] \\""",
        r"""  A_{12} \arrow[r, dashed, "k'"'] \& \text{Hom}(C)""",
    ]
    assert with_tikz_cd.writers["svg"](SQUARE, None) == diagram.writers["svg"](SQUARE, None)


def test_tikz_cd_keeps_parallel_arrows_apart():
    nodes = [Node(key, "text", Box.at(200 * key, 40, 20), text="A") for key in (0, 1)]
    edges = Edge(0, 1, points=(20 - 5j, 180 - 5j)), Edge(1, 0, points=(180 + 5j, 20 + 5j))
    source = tikz([part.call() for part in (*nodes, *edges)], with_tikz_cd)
    assert r"A \arrow[r, shift left] \& A \arrow[l, shift left]" in source


@pytest.mark.parametrize(
    ("part", "cause"),
    [
        (Node("box", "box", Box(400, 0, 450, 30)), "has the shape box"),
        (Node(9, "text", Box(10, 4, 60, 28)), "do not stand in rows and columns"),
        (Edge(2, None), "a loose end"),
        (Label(Box(0, 200, 90, 220), "Figure 1"), "a free label"),
    ],
)
def test_tikz_cd_says_why_it_cannot_write_a_figure(part, cause):
    with pytest.raises(UnrenderError, match=cause):
        tikz((*SQUARE, part.call()), with_tikz_cd)


@needs_tex
@pytest.mark.slow
def test_commutative_diagrams_with_any_text_compile(tmp_path):
    snippets = [tikz(random_grid(seed), with_tikz_cd) for seed in range(10)]
    compiled(with_tikz_cd.writers["tex"](SQUARE, None), tmp_path)
    compiled(
        in_one_document([tikz(SQUARE, with_tikz_cd), *snippets], r"\documentclass{article}", r"%s\newpage"), tmp_path
    )
    assert subprocess.check_output(["pdftotext", "figure.pdf", "-"], cwd=tmp_path).count(b"\f") == 11
