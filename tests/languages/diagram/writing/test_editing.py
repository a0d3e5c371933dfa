"""An edit to a program changes the export in that alone, and an edge keeps or finds its course."""

import itertools
import re

import numpy as np
import pytest

from tests.support.diagram_programs import AUTOMATON, BLOCKS, FLOWCHART, TREE, random_program
from tests.support.diagrams import diagram
from unrender.languages.diagram.detours import course_of
from unrender.languages.diagram.figure import Box, Edge, Figure, Label, Node
from unrender.languages.diagram.outlines import inside, resampled
from unrender.languages.diagram.writing.layout.builder import layout_of
from unrender.languages.diagram.writing.layout.scaling import Page
from unrender.languages.diagram.writing.layout.spacing import NODE, Item, spaced


def tikz(figure):
    return diagram.writers["tikz"](figure.calls(), None).splitlines()


def figure_of(*parts):
    return Figure.of(part.call() for part in parts)


def boxes_of(figure, **options):
    return [placed.node.box for placed in layout_of(figure, **options).nodes.values()]


def centres(figure):
    return [pytest.approx(box.centre) for box in boxes_of(figure)]


def grid(columns, rows, text=""):
    cells = itertools.product(range(rows), range(columns))
    return [Node(key, "box", Box.at(complex(200 * x, 120 * y), 110, 50), text=text) for key, (y, x) in enumerate(cells)]


@pytest.mark.parametrize("program", [FLOWCHART, TREE, BLOCKS], ids=["flowchart", "tree", "blocks"])
def test_deleting_an_edge_takes_its_line_away_and_changes_no_other_command(program):
    figure = Figure.of(program)
    before = {line for line in tikz(figure) if line.startswith("  \\")}
    for index in range(len(figure.edges)):
        lines = tikz(figure._replace(edges=figure.edges[:index] + figure.edges[index + 1 :]))
        after = {line for line in lines if line.startswith("  \\")}
        assert after < before and len(after) == len(before) - 1


@pytest.mark.parametrize("program", [FLOWCHART, AUTOMATON], ids=["flowchart", "automaton"])
def test_correcting_labels_moves_no_node(program):
    figure = Figure.of(program)
    edges = [edge._replace(text=edge.text and f"{edge.text},b") for edge in figure.edges]
    nodes = figure.nodes | {1: figure.nodes[1]._replace(text="$q_{10}$")}
    assert [box.centre for box in boxes_of(Figure(nodes, edges, figure.labels))] == centres(figure)


def test_a_label_that_does_not_fit_moves_only_what_is_in_its_way():
    nodes = [Node(key, "box", Box.at(x, 80, 80)) for key, x in enumerate((0, 400, 550))]
    short, long = (figure_of(*nodes, Edge(1, 2, text=text)) for text in ("a", "acknowledgement"))
    assert layout_of(long).collisions == 0
    assert boxes_of(long)[0] == boxes_of(short)[0]
    _, left, right = boxes_of(long)
    assert left.x2 <= layout_of(long).edges[0].caption.box.x1 + 0.03 and left.gap(right) > 2


def test_a_node_grows_into_the_gap_beside_it_before_it_pushes_its_neighbour():
    def moves(width):
        items = [Item(NODE, Box.at(x, 1, 1), Box.at(x, 0, 0), Box.at(0, w, 1)) for x, w in ((0, width), (2, 1))]
        return spaced(items, 9 + 9j).warp.moves_anything

    assert not moves(2.4) and moves(2.6)


def test_nodes_that_outgrow_their_outlines_stay_put_while_there_is_room_between_them():
    short, long = (
        figure_of(*(Node(x, "box", Box.at(x, 60, 40), text=text) for x in (0, 300))) for text in ("a", "wwwwwwwwww")
    )
    assert [box.centre for box in boxes_of(long)] == centres(short)


def test_siblings_get_one_size_and_one_row():
    children = [(0, 6, 100, "a"), (200, -9, 112, "a longer word"), (390, 12, 92, "b")]
    nodes = [
        Node(x, "box", Box.at(complex(x, 200 + y), width, 48 + y / 2), text=text) for x, y, width, text in children
    ]
    boxes = boxes_of(figure_of(*nodes))
    assert len({(round(box.width, 6), round(box.y1, 6), round(box.y2, 6)) for box in boxes}) == 1


def test_a_pinned_name_outlasts_a_correction_and_is_never_taken_by_another_node():
    for text in ("Enc", "encoder"):
        nodes = (
            Node(1, "box", Box(0, 0, 90, 50), text="enc"),
            Node(2, "box", Box(200, 0, 290, 50), text=text, name="enc"),
        )
        assert r"  \draw[->] (enc_1) -- (enc);" in tikz(figure_of(*nodes, Edge(1, 2)))


@pytest.mark.parametrize("name", ["Label1", "Start1", "End2", "classDef", "linkStyle", "accTitle"])
def test_a_pinned_name_is_none_that_mermaid_or_its_writer_uses(name):
    node = Node(1, "box", Box(0, 0, 90, 50), text="mine", name=name)
    figure = figure_of(node, Edge(None, 1), Edge(1, None), Label(Box(0, 90, 50, 110), "free"))
    assert f'    {name}_node["mine"]\n' in diagram.writers["mmd"](figure.calls(), None)


def test_a_title_that_is_typed_for_a_plate_does_not_widen_it():
    node, plate = Node(1, "box", Box(20, 20, 220, 80)), Node(2, "plate", Box(0, 0, 240, 100))
    bare, titled = (layout_of(figure_of(node, plate._replace(text=text, name="p"))) for text in ("", "a long title"))
    assert titled.nodes["p"].node.box.width == pytest.approx(bare.nodes["p"].node.box.width)
    title = titled.nodes["p"].caption.box
    assert titled.nodes["p"].node.box.contains(title.centre) and not title.overlap(titled.nodes["n1"].node.box)


@pytest.mark.parametrize(
    "edge",
    [
        Edge(0, 2, route="elbowed", points=(25j, 70j, 400 + 70j, 400 + 25j)),
        Edge(0, 2, route="bent", points=(30 - 25j, 120 - 80j, 200 - 95j, 280 - 80j, 370 - 25j)),
        Edge(2, None, route="elbowed", points=(455, 500, 500 + 80j)),
    ],
    ids=["elbowed", "bent", "loose"],
)
def test_swapping_the_ends_of_an_edge_keeps_its_course(edge):
    swapped = edge._replace(source=edge.target, target=edge.source)
    before, after = (layout_of(figure_of(*grid(3, 1), one)).edges[0].path.polyline for one in (edge, swapped))
    assert after[::-1] == pytest.approx(before, abs=0.05)
    assert tuple(course_of(swapped, figure_of(*grid(3, 1)))) == edge.points[::-1]


def test_an_elbowed_edge_with_no_points_goes_round_the_nodes():
    nodes = grid(3, 3)
    for source, target in [(0, 2), (6, 0), (0, 8), (3, 5), (1, 8), (4, 2)]:
        figure = figure_of(*nodes, edge := Edge(source, target, route="elbowed"))
        layout = layout_of(figure)
        printed = [placed.node for placed in layout.nodes.values()]
        for line, among in ((layout.edges[0].path.polyline, printed), (course_of(edge, figure), nodes)):
            assert np.minimum(abs(np.diff(line).real), abs(np.diff(line).imag)).max() < 1e-6
            assert not any(
                inside(resampled(line, abs(line[1] - line[0]) / 20), n.box.grown(-0.01)).any() for n in among
            )


def test_an_edge_is_taken_round_a_node_that_was_moved_onto_it():
    layout = layout_of(figure_of(*grid(3, 1, "text"), Edge(0, 2, points=(55, 345))))
    middle = list(layout.nodes.values())[1].node.box
    assert not inside(resampled(layout.edges[0].path.polyline, 0.02), middle).any()


@pytest.mark.parametrize("text", ["a", "on every tick of the clock"])
def test_a_new_loop_takes_a_free_side_and_has_its_text_outside(text):
    above, node = grid(1, 2)
    layout = layout_of(figure_of(above, node, Edge(0, 1), Edge(1, 1, route="loop", text=text)))
    loop, box = layout.edges[1], list(layout.nodes.values())[1].node.box
    assert box.y2 < loop.path.polyline.imag.max() < loop.caption.box.y1 + 0.01


def test_a_caption_with_no_clear_place_hides_the_lines_under_it():
    ring = [Node(key, "ellipse", Box.at(100 * np.exp(2j * np.pi * key / 12), 24, 24)) for key in range(12)]
    edges = [
        Edge(a, b, arrow=False, text="weight" * ((a, b) == (0, 6))) for a, b in itertools.combinations(range(12), 2)
    ]
    lines = tikz(figure_of(*ring, *edges))
    assert re.fullmatch(r"  \\node\[masked, .*\] at \(text 1\) \{weight\};", lines[-2])


def test_spacing_parts_any_row_keeps_its_order_and_stays_in_its_room_if_it_can():
    rng = np.random.default_rng(0)
    for _ in range(40):
        xs, room = np.cumsum(rng.uniform(1, 3, 6)), rng.uniform(8, 16)
        widths = rng.uniform(0.2, 3, len(xs))
        items = [
            Item(NODE, Box.at(x, 0.4, 1), Box.at(x, 0, 0), Box.at(0, w, 1)) for x, w in zip(xs, widths, strict=True)
        ]
        spacing = spaced(items, complex(room, 9))
        gaps = np.diff(spacing.warp.of_line(xs + 0j).real) - (widths[1:] + widths[:-1]) / 2
        assert gaps.min() > 0.24
        assert spacing.size.real <= max(room, spacing.min_size.real) + 1e-6


def test_nodes_that_collide_get_the_full_gap_where_there_is_room():
    xs = np.arange(4.0)
    items = [Item(NODE, Box.at(x, 0.4, 1), Box.at(x, 0, 0), Box.at(0, 2, 1)) for x in xs]
    gaps = np.diff(spaced(items, 16 + 9j).warp.of_line(xs + 0j).real) - 2
    assert gaps.min() > 0.39


@pytest.mark.slow
def test_any_program_is_laid_out_for_any_page_within_the_lengths_that_tex_has():
    for seed in range(200, 280):
        page = Page(*[(1, 1, 25), (8, 19, 8), (200, 200, 5), (15, 4, 12)][seed % 4])
        bounds = layout_of(Figure.of(random_program(seed)), page=page).bounds
        assert max(map(abs, bounds)) < 570, seed
