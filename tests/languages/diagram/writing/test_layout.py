"""Where the layout puts a figure's nodes, edges and text."""

import itertools

import numpy as np
import pytest

from tests.support.diagram_programs import dense_layers, two_boxes
from unrender.languages.diagram.figure import Box, Edge, Figure, Label, Node
from unrender.languages.diagram.outlines import inside, resampled
from unrender.languages.diagram.writing.layout.builder import layout_of
from unrender.languages.diagram.writing.layout.caption_placer import CaptionPlacer
from unrender.languages.diagram.writing.layout.captions import unplaced
from unrender.languages.diagram.writing.layout.edge_path import EdgePath
from unrender.languages.diagram.writing.layout.layers import dense_edges
from unrender.languages.diagram.writing.layout.node_names import node_names
from unrender.languages.diagram.writing.layout.scaling import Page
from unrender.languages.diagram.writing.layout.spacing import NODE, Item, spaced
from unrender.languages.diagram.writing.marks import head_outlines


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


def test_a_long_start_arrow_that_was_drawn_as_an_arc_stays_one():
    nodes = [Node(key, "box", Box.at(200 * key, 100, 50), text="layer") for key in range(3)]
    arc = tuple(complex(400 - 520 * (1 - t), -25 - 500 * t * (1 - t)) for t in np.linspace(0, 1, 9))
    layout = layout_with(*nodes, Edge(None, 2, route="bent", points=arc))
    path, first = layout.edges[0].path, next(iter(layout.nodes.values())).node.box
    assert path.is_curve and path.points[0].real < first.x1 and not layout.collisions


def test_an_arrow_that_ends_in_nothing_stops_short_of_a_node_in_its_way():
    nodes = [Node(key, "box", Box.at(250 * key, 100, 50), text="step") for key in range(2)]
    layout = layout_with(*nodes, Edge(0, None, points=(50, 260)))
    left, right = (placed.node.box for placed in layout.nodes.values())
    assert left.x2 < layout.edges[0].path.points[-1].real < right.x1


def test_a_bent_edge_that_was_drawn_like_an_elbow_is_squared_and_keeps_round_corners():
    nodes = Node(1, "ellipse", Box.at(0, 80, 80)), Node(2, "box", Box.at(200 + 200j, 80, 80))
    points = (40, 62 + 20j, 75 + 45j, 79 + 300j, 95 + 312j, 185 + 310j, 198 + 298j, 201 + 240j)
    path = layout_with(*nodes, Edge(1, 2, route="bent", points=points)).edges[0].path
    headings = np.diff(path.polyline) / abs(np.diff(path.polyline))
    assert path.rounded_corners and headings == pytest.approx([1, 1j, 1, -1j])


def test_an_edge_does_not_run_through_the_text_of_its_own_node():
    nodes = Node(1, "box", Box.at(0, 200, 100), text="mine"), Node(2, "box", Box.at(400, 100, 100))
    layout = layout_with(*nodes, Edge(1, 2, route="elbowed", points=(-100 + 45j, 200 - 150j, 400 - 50j)))
    box = layout.nodes["mine"].node.box
    assert not inside(resampled(layout.edges[0].path.polyline, 0.02), box.grown(-0.1)).any()


def test_text_with_no_room_at_its_place_is_pushed_off_the_nodes():
    nodes = [Node(key, "box", Box.at(2.3 * key, 2, 2)) for key in range(2)]
    path, ways = EdgePath((1 + 0j, 1.3 + 0j)), [unplaced("acknowledgement", None, 8, 60)]
    placed = CaptionPlacer(nodes, [(path, (None, None))]).place_beside_edge(ways, path, None, is_loop=False)
    assert placed.pushed and not placed.covers and not any(placed.caption.box.overlap(node.box) for node in nodes)


def classes(tops_and_bottoms, entry="+ run()"):
    return [
        Node(key, "box", Box(260 * key, top, 260 * key + 200, bottom), dividers=(top + 30,), text=text)
        for key, (top, bottom) in enumerate(tops_and_bottoms)
        for text in [f"C{key}\n\n" + "\n".join([entry] * (1 + key))]
    ]


@pytest.mark.parametrize(("tops", "are_level"), [((0, 3, -2), True), ((30, 15, 0), False)])
def test_classes_hang_from_one_line_if_they_were_drawn_so(tops, are_level):
    layout = layout_with(*classes((top, top + 70 + 30 * key) for key, top in enumerate(tops)))
    assert (np.ptp([placed.node.box.y1 for placed in layout.nodes.values()]) < 1e-6) == are_level


def test_the_entries_of_a_class_are_wrapped_and_indented_only_where_width_is_scarce():
    figure = Figure.of(node.call() for node in classes([(0, 90)] * 3, "+ find the first of all"))
    wide, narrow = (layout_of(figure, page=Page(width)) for width in (12, 8))
    assert wide.nodes["c0"].compartments[1] == ("+ find the first of all",)
    first, *rest = narrow.nodes["c0"].compartments[1]
    assert narrow.size.real < 8 and first.startswith("+") and {line[0] for line in rest} == {"\N{EM SPACE}"}


def test_a_label_under_a_column_stays_under_it_when_the_columns_are_pushed_apart():
    nodes = [Node(key, "box", Box.at(120 * key, 100, 50), text="incomprehensibility") for key in range(4)]
    labels = [Label(Box.at(120 * key + 90j + 3 * (1.5 - key), 30, 20), "t") for key in range(4)]
    layout = layout_with(*nodes, *labels)
    columns = [placed.node.box.centre.real for placed in layout.nodes.values()]
    assert [label.box.centre.real for label in layout.labels] == pytest.approx(columns)


def test_nodes_that_were_drawn_corner_to_corner_keep_a_gap_when_one_grows():
    items = [Item(NODE, Box.at(at, 1, 1), Box.at(at, 0, 0), Box.at(0, 2, 1)) for at in (0, 1.5 + 0.95j)]
    first, second = (Box.at(spaced(items, 9 + 9j).warp(item.knots.centre), 2, 1) for item in items)
    assert first.gap(second) > 0.1


def test_text_keeps_clear_of_the_whole_of_a_wide_arrowhead():
    path, ways, heads = EdgePath((0j, 1 + 1j)), [unplaced("label", None, 8, 60)], (None, "triangle")
    ((corners, _),) = head_outlines(heads, path.polyline, 0.2)
    for x in np.arange(0, 2, 0.05):
        placed = CaptionPlacer([], [(path, heads)]).place_label(ways, Box.at(x + 0.7j, 1, 1), 0.01)
        assert not inside(corners, placed.caption.box.grown(-0.03)).any()
