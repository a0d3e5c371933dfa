"""Where the layout puts a figure's nodes, edges and text."""

import itertools

import numpy as np
import pytest

from tests.support.diagram_programs import dense_layers, two_boxes
from unrender.languages.diagram.figure import Box, Edge, Figure, Label, Node
from unrender.languages.diagram.writing.layout.builder import layout_of
from unrender.languages.diagram.writing.layout.layers import dense_edges
from unrender.languages.diagram.writing.layout.node_names import node_names


@pytest.mark.parametrize(
    "edge",
    [
        Edge("a", "b", points=(100 + 25j, 300 + 30j)),
        Edge("a", "b", route="elbowed", points=(50 + 50j, 50 + 120j, 350 + 120j, 350 + 56j)),
        Edge("a", "b", route="bent", points=(100, 200 - 50j, 300 + 4j)),
        Edge("b", "b", route="loop", points=(330 + 4j, 350 - 40j, 370 + 4j)),
        Edge(None, "b", points=(450 + 30j, 400 + 30j)),
    ],
    ids=lambda edge: edge.route,
)
def test_an_edge_follows_a_node_that_was_moved_in_the_text(edge):
    layout = layout_of(Figure.of(two_boxes(edge, target=(600, 400, 700, 452))))
    points, box = layout.edges[0].path.points, layout.nodes["b"].node.box
    assert box.grown(0.01).contains(points[-1])
    assert not box.grown(-0.01).contains(points[-1])
    assert layout.nodes[edge.source or "b"].node.box.grown(0.01 if edge.source else 2).contains(points[0])


def test_a_plate_comes_first_and_encloses_a_node_that_grew():
    inner = Node(1, "ellipse", Box(10, 10, 40, 40), text="a text that needs far more room " * 8)
    layout = layout_of(Figure.of([inner.call(), Node(2, "plate", Box(0, 0, 50, 50)).call()]))
    plate, node = (placed.node.box for placed in layout.nodes.values())
    assert all(map(plate.contains, node.corners))


def test_a_figure_is_spread_out_before_a_node_may_grow_into_its_neighbour():
    texts = ["a"] * 9 + ["recommendations"]
    nodes = [Node(i, "box", Box.at(complex(i % 2 * 100, i // 2 * 80), 80, 40), text=t) for i, t in enumerate(texts)]
    *_, neighbour, grown = layout_of(Figure.of(part.call() for part in nodes)).nodes.values()
    assert neighbour.node.box.gap(grown.node.box) > 0.1


def layout_with(*parts):
    return layout_of(Figure.of(part.call() for part in parts))


def test_names_come_from_ids_or_text_and_are_all_different():
    texts = {"Start": "x", 1: "Déjà vu?", 2: "start", 3: "", 4: "end", 5: "9 lives"}
    names = node_names([Node(key, "box", Box(0, 0, 1, 1), text=text) for key, text in texts.items()])
    assert list(names.values()) == ["start", "deja_vu", "start_2", "n3", "end_node", "n5"]


@pytest.mark.parametrize(("xs", "is_even"), [((0, 190, 410, 600), True), ((0, 130, 410, 600), False)])
def test_gaps_are_made_equal_only_if_they_nearly_are(xs, is_even):
    layout = layout_with(*(Node(x, "box", Box.at(x, 80, 80)) for x in xs))
    gaps = np.diff([placed.node.box.centre.real for placed in layout.nodes.values()])
    assert (np.ptp(gaps) < 1e-6) == is_even


def test_only_an_ellipse_that_is_nearly_a_circle_is_made_one():
    layout = layout_with(Node(1, "ellipse", Box(0, 0, 65, 50)), Node(2, "ellipse", Box(200, 0, 300, 50)))
    aspects = [placed.node.box.width / placed.node.box.height for placed in layout.nodes.values()]
    assert aspects == [pytest.approx(1), pytest.approx(2, rel=0.1)]


def test_lanes_that_nearly_line_up_share_their_sides():
    lanes = Node(1, "plate", Box(0, 0, 600, 150)), Node(2, "plate", Box(20, 155, 585, 300))
    layout = layout_with(*lanes, Node(3, "box", Box(100, 50, 160, 110)))
    upper, lower, _ = (placed.node.box for placed in layout.nodes.values())
    assert (upper.x1, upper.x2, upper.y2) == pytest.approx((lower.x1, lower.x2, lower.y1))


@pytest.mark.parametrize(
    "edges",
    [
        (Edge("a", "b"), Edge("b", "a")),
        (Edge("a", "b", route="bent"), Edge("a", "b", route="bent")),
        (Edge("a", "a", route="loop"), Edge("a", "a", route="loop")),
    ],
    ids=["straight", "bent", "loop"],
)
def test_edges_between_the_same_nodes_are_kept_apart(edges):
    first, second = (routed.path.polyline.mean() for routed in layout_of(Figure.of(two_boxes(*edges))).edges)
    assert abs(first - second) > 0.1


@pytest.mark.parametrize("sign", [1, -1])
def test_a_curve_bends_to_the_side_on_which_it_was_drawn(sign):
    points = tuple(
        complex(x, 27 - sign * height) for x, height in ((100, 20), (150, 42), (200, 48), (250, 42), (300, 20))
    )
    (routed,) = layout_of(Figure.of(two_boxes(Edge("a", "b", route="bent", points=points)))).edges
    assert np.sign(routed.path.bend) == sign


def test_captions_that_were_drawn_in_one_place_do_not_cover_each_other():
    spot = Box(190, 0, 210, 16)
    edge = Edge("a", "b", text="x", text_box=spot)
    layout = layout_of(Figure.of((*two_boxes(edge), Label(spot, "y").call())))
    assert not layout.labels[0].box.grown(-0.05).overlap(layout.edges[0].caption.box)


def test_the_arms_of_a_tilted_bar_are_printed_in_one_line():
    top = Node(0, "box", Box.at(0, 80, 40))
    children = [Node(side, "box", Box.at(complex(250 * side, 160), 80, 40)) for side in (-1, 1)]
    bars = {side: (20j, 80j, complex(250 * side, 80 + 20 * side), complex(250 * side, 140)) for side in (-1, 1)}
    layout = layout_with(top, *children, *(Edge(0, side, route="elbowed", points=bar) for side, bar in bars.items()))
    left, right = layout.edges
    assert left.whole_path.points[2].imag == pytest.approx(right.whole_path.points[2].imag)
    assert (left.fork, right.path.points[0]) == (None, pytest.approx(left.path.points[1]))


@pytest.mark.parametrize("look", [{}, {"solid": False}, {"colour": "red"}, {"head": "triangle"}], ids=str)
def test_edges_that_merge_share_a_trunk_only_if_they_look_alike(look):
    nodes = [Node(key, "box", Box.at(centre, 80, 40)) for key, centre in enumerate([0, 200j - 150, 200j + 150])]
    left, right = ((x + 180j, x + 100j, 100j, 20j) for x in (-150, 150))
    edges = Edge(1, 0, route="elbowed", points=left), Edge(2, 0, route="elbowed", points=right, **look)
    assert bool(layout_with(*nodes, *edges).edges[1].heads[1]) == bool(look)


def test_full_layers_are_dense_and_a_mesh_is_not():
    cells = [complex(x, y) for x in range(4) for y in range(4)]
    nodes = {key: Node(key, "ellipse", Box.at(100 * cell, 30, 30)) for key, cell in enumerate(cells)}
    steps = 1, 1 + 1j, 1 - 1j, 1j
    pairs = [(a, b) for a, b in itertools.permutations(nodes, 2) if cells[b] - cells[a] in steps and a % 2 + b % 2]
    assert not dense_edges(Figure(nodes, [Edge(a, b) for a, b in pairs], []))
    assert len(dense_edges(Figure.of(dense_layers(3, 4, 3)))) == 24


def test_the_text_of_each_end_stands_at_that_end_and_clear_of_the_nodes():
    layout = layout_of(Figure.of(two_boxes(Edge("a", "b", tail="diamond", tail_text="1", head_text="0..*"))))
    (routed,) = layout.edges
    for caption, placed in zip((routed.tail_caption, routed.head_caption), layout.nodes.values(), strict=True):
        assert not caption.box.grown(-0.01).overlap(placed.node.box)
        assert caption.box.gap(placed.node.box) < 0.5


def test_an_oval_plate_grows_around_its_members():
    inner = Node(1, "box", Box(25, 15, 175, 85), text="a")
    oval, box = (
        placed.node.box
        for placed in layout_with(inner, Node(2, "plate", Box(0, 0, 200, 100), oval=True)).nodes.values()
    )
    assert np.hypot(box.width / oval.width, box.height / oval.height) < 1
