"""The diagram language: its programs, its samples, and how figures are compared."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.support.diagrams import A, B, C, diagram, figure, samples
from unrender.contracts.language import Tally
from unrender.contracts.problem import Example, Problem
from unrender.errors import UnrenderError
from unrender.languages.diagram.figure import Box, Edge, Figure, Label, Node
from unrender.languages.diagram.grammar import GRAMMAR, ROUTES, SHAPES, STYLES
from unrender.languages.diagram.matching import compare
from unrender.languages.diagram.outlines import distances, outline, resampled, rim
from unrender.languages.diagram.reading.ink import greys_of, planes_of, unit_of
from unrender.languages.diagram.refining.labels import with_labels_attached, with_labels_detached
from unrender.languages.diagram.refining.numbering import renumbered
from unrender.languages.diagram.routes import between, curve, route_of
from unrender.program.parser import parse
from unrender.program.printer import to_text

places, lengths = st.integers(-500, 500), st.integers(1, 300)
boxes = st.builds(lambda x, y, width, height: Box(x, y, x + width, y + height), places, places, lengths, lengths)
words = st.text(st.characters(codec="utf-8", exclude_characters="\a\b\f\v\t\r"), max_size=6)
nodes = st.builds(
    Node,
    st.just(0),
    st.sampled_from(SHAPES),
    boxes,
    st.sampled_from(STYLES),
    words,
    st.sampled_from([None, False, True]),
    st.none() | boxes,
)


@st.composite
def figures(draw):
    keys = draw(st.lists(st.integers(0, 9) | st.text(max_size=3), min_size=1, max_size=4, unique=True))
    ends, points = (
        st.sampled_from(keys),
        st.lists(st.builds(complex, places, places), min_size=2, max_size=4).map(tuple),
    )
    edges = st.builds(
        Edge,
        st.none() | ends,
        ends,
        st.booleans(),
        st.booleans(),
        st.sampled_from(ROUTES),
        words,
        points=st.just(()) | points,
        text_box=st.none() | boxes,
    )
    labels = st.lists(st.builds(Label, boxes, words), max_size=3)
    return Figure({key: draw(nodes)._replace(id=key) for key in keys}, draw(st.lists(edges, max_size=4)), draw(labels))


@given(figures())
def test_a_figure_survives_its_text_and_can_be_drawn_and_tidied(drawn):
    assert Figure.of(parse(to_text(drawn.calls(), GRAMMAR), GRAMMAR)) == drawn
    assert diagram.execute(drawn.calls()).dtype == np.uint8
    tidy = Figure.of(parse(to_text(diagram.tidy(drawn.calls()), GRAMMAR), GRAMMAR))
    assert (len(tidy.nodes), len(tidy.edges)) == (len(drawn.nodes), len(drawn.edges))


@given(nodes, st.floats(0, 7))
def test_an_outline_keeps_to_its_box_and_a_ray_meets_it(node, angle):
    line = outline(node)
    assert all(map(node.box.grown(1e-6).holds, line))
    assert distances(np.array([rim(node, node.box.centre + np.exp(1j * angle))]), line)[0] < 1e-6


def test_an_elbow_with_a_short_first_leg_is_one():
    stroke = np.array([200, 197 + 16j, 188 + 21j, 10 + 21j, 16j, -190j, 10 - 196j, 90 - 196j])
    assert route_of(resampled(stroke, 2), 40)[0] == "elbowed"


def test_a_stroke_loses_what_runs_inside_its_nodes():
    stroke = between(resampled(np.array([102 + 70j, 125 + 85j, 125 + 200j]), 2), A.box, Box(100, 190, 150, 220))
    assert route_of(stroke, 40)[0] == "straight" and abs(stroke[0] - (125 + 90j)) < 3


def test_text_leaves_out_defaults_but_shows_an_empty_slot():
    text = (
        "node(id=1, shape='box', x1=0, y1=0, x2=9, y2=9, rounded=False)\n"
        "edge(source=1, target=1, solid=False, text='', text_box='0,0 5,5')"
    )
    assert to_text(parse(text, GRAMMAR), GRAMMAR) == text


@pytest.mark.parametrize("text", [r"$\alpha$", r"\beta", r"$\theta$", r"$x \rightarrow y$"])
def test_latex_that_the_quotes_would_mangle_is_refused(text):
    label = "label(x1=0, y1=0, x2=9, y2=9, text='{}')"
    with pytest.raises(UnrenderError, match="backslash doubled"):
        parse(label.format(text), GRAMMAR)
    assert Figure.of(parse(label.format(text.replace("\\", "\\\\")), GRAMMAR)).labels[0].text == text


def test_the_arguments_beyond_the_first_may_be_left_out():
    text = "node(id='a', shape='box', x1=0, y1=0, x2=9.5, y2=9)\nedge(source=None, target='a')"
    assert Figure.of(parse(text, GRAMMAR)).edges == [Edge(None, "a")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("edge(source=1, target=7)", "the id of an earlier node"),
        ("node(id=2, shape=box, x1=0, y1=0, x2=5, y2=9)", "unknown name 'box'; put text in quotes"),
        ("edge(source=1, target=1, points='1,2')", "2 to 64 points"),
        ("node(id=2, shape='box', x1=5, y1=0, x2=5, y2=9)", "x1 < x2"),
        ("node(id=2, shape='box', x1=0, y1=0, x2=1000000, y2=9)", "a number from"),
        ("node(id=1, shape='box', x1=0, y1=0, x2=5, y2=9)", "line 2, column 6: two nodes have the id 1"),
    ],
)
def test_a_bad_program_is_refused_by_its_cause(line, cause):
    with pytest.raises(UnrenderError, match=cause):
        parse(f"{to_text((A.call(),), GRAMMAR)}\n{line}", GRAMMAR)


@pytest.mark.parametrize(
    ("stroke", "route", "points"),
    [
        ([0, 50 + 2j, 100], "straight", 2),
        ([0, 60 + 1j, 62 + 50j, 130 + 52j], "elbowed", 4),
        (curve(0, 30 - 40j, 70 - 40j, 100), "bent", None),
    ],
)
def test_a_stroke_is_named_by_its_course(stroke, route, points):
    found, kept = route_of(resampled(np.array(stroke, complex), 4), 40)
    assert found == route and points in (None, len(kept))


def test_nodes_match_by_overlap_and_edges_by_their_ends():
    true = figure(A, B, C, Edge(1, 2), Edge(2, 3), Edge(1, 3, arrow=False))
    near, far = A._replace(id="a", box=A.box.grown(4)), Node(9, "box", Box(0, 0, 9, 9))
    found = figure(near, B, C, far, Edge("a", 2), Edge("a", 2), Edge(3, 2), Edge(3, "a", arrow=False))
    assert compare(found, true) == (Tally(3, 1, 0), Tally(2, 2, 1))
    assert compare(true, true).is_whole and not compare(found, true).is_whole


def test_a_doubtful_true_node_counts_neither_way():
    pool = Node(9, "plate", Box(0, 0, 400, 200), doubtful=True)
    true = figure(A, pool, Edge(1, 9))
    assert compare(figure(A), true).is_whole and compare(figure(A, pool, Edge(9, 1)), true).is_whole


def test_a_near_part_stands_in_for_a_true_one_and_a_false_one_is_out_of_function():
    example = Example(Problem(np.zeros((9, 9))), figure(A, B, Edge(1, 2)).calls())
    near = A._replace(id=7, box=A.box.grown(2)).call(), B.call()
    assert diagram.good_next(example, ()) == (A.call(), B.call())
    assert diagram.good_next(example, near) == (Edge(1, 2).call(),)
    assert diagram.good_next(example, (*near, Edge(7, 2, route="bent").call())) == ()
    assert diagram.good_next(example, (*near, Edge(2, 7).call())) is None
    assert diagram.good_next(example, (C.call(),)) is None


def test_labels_go_to_their_node_or_edge_or_stand_alone():
    within, beside, below, title = (
        Box(110, 60, 140, 80),
        Box(168, 55, 182, 66),
        Box(205, 94, 245, 104),
        Box(0, 0, 50, 10),
    )
    found = with_labels_attached(figure(A, B, Edge(1, 2), *map(Label, (within, beside, below, title))))
    assert [each.text_box for each in (*found.nodes.values(), *found.edges)] == [within, below, beside]
    assert found.labels == [Label(title)]
    assert with_labels_attached(with_labels_detached(found)) == found


def test_nodes_are_numbered_in_reading_order_and_keep_their_edges():
    found = renumbered(figure(C._replace(id=0), A._replace(id="x"), Edge(0, "x"), Edge(None, 0)))
    assert found == figure(A, C._replace(id=2), Edge(None, 2), Edge(2, 1))


def test_an_uneven_row_is_numbered_from_the_left_wherever_it_lies():
    for top in range(50):
        corners = [(0, top + 6), (60, top + 3), (120, top), (0, top + 400)]
        nodes = [Node(key, "box", Box(x, y, x + 40, y + 40)) for key, (x, y) in enumerate(corners, 1)]
        assert renumbered(figure(*nodes[::-1])) == figure(*nodes)


def test_samples_hold_every_kind_of_part_and_lie_on_their_ink():
    examples = samples(60)
    drawn = [Figure.of(parse(to_text(each.program, GRAMMAR), GRAMMAR)) for each in examples]
    all_nodes, edges = [n for each in drawn for n in each.nodes.values()], [e for each in drawn for e in each.edges]
    assert {node.shape for node in all_nodes} == set(SHAPES) and {node.style for node in all_nodes} == set(STYLES)
    assert {edge.route for edge in edges} == set(ROUTES)
    assert all(len({bool(edge[field]) for edge in edges}) == 2 for field in (0, 2, 3, 5, 6))
    assert 34 < np.median(list(map(unit_of, drawn))) < 46
    own, other = zip(
        *(diagram.fits(a.problem, [a.program, b.program]) for a, b in pairwise(examples[:16])),
        strict=True,
    )
    assert np.median(own) > 0.8 > 0.5 > np.median(other)


def test_light_on_dark_gives_the_strokes_of_dark_on_light():
    page = diagram.execute(figure(A, B, Edge(1, 2)).calls())
    assert np.array_equal(planes_of(255 - page), planes_of(page))
    assert np.array_equal(planes_of(page // 3)[0] > 100, page == 0)


@pytest.mark.parametrize("ink", [0, 255])
def test_lines_on_a_transparent_page_show(ink):
    lines = 255 - diagram.execute(figure(A).calls())
    greys = greys_of(Image.fromarray(np.dstack([np.full_like(lines, ink), lines])))
    assert np.array_equal(greys == ink, lines > 0)


def test_a_blank_picture_is_refused():
    with pytest.raises(UnrenderError, match="blank"):
        diagram.convert(np.full((50, 50), 200, np.uint8))


def test_a_doubtful_dot_between_two_arrows_is_the_head_of_the_first():
    dot = Node(9, "ellipse", Box(121, 196, 129, 204), "filled", doubtful=True)
    legs = Edge(1, 9, points=(125 + 90j, 125 + 196j)), Edge(9, 3, points=(129 + 200j, 325 + 200j, 325 + 90j))
    (edge,) = Figure.of(diagram.refine(None, figure(A, C, dot, *legs).calls())).edges
    assert (edge.source, edge.target, edge.route) == (1, 3, "elbowed")
    for kept in (figure(A, C, dot._replace(doubtful=False), *legs), figure(A, C, dot, legs[1])):
        assert diagram.refine(None, kept.calls()) == kept.calls()


def test_a_doubtful_node_is_dropped_only_if_it_stands_alone_among_joined_ones():
    stray, edge = C._replace(doubtful=True), Edge(1, 2)
    assert diagram.refine(None, figure(A, B, stray, edge).calls()) == figure(A, B, edge).calls()
    holes = [stray._replace(id=each) for each in range(3, 9)]
    assert diagram.refine(None, figure(A, B, *holes, edge).calls()) == figure(A, B, edge).calls()
    for kept in (figure(A, B, stray), figure(A, B, C, edge), figure(A, B, stray, edge, Edge(2, 3))):
        assert diagram.refine(None, kept.calls()) == kept.calls()
