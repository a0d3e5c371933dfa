"""The work of reading, laying out and writing a figure grows with its size, and no faster."""

import math
import sys
import tracemalloc

import numpy as np
import pytest

from tests.support.diagrams import diagram
from unrender.languages.diagram.figure import Box, Edge, Figure, Node
from unrender.languages.diagram.scale import usual_node_size
from unrender.languages.diagram.writing.formats import FORMATS
from unrender.languages.diagram.writing.layout import placement
from unrender.languages.diagram.writing.layout.alignment import aligned_centres, aligned_plates
from unrender.languages.diagram.writing.layout.builder import layout_of
from unrender.languages.diagram.writing.layout.caption_placer import CaptionPlacer
from unrender.languages.diagram.writing.layout.captions import unplaced
from unrender.languages.diagram.writing.layout.node_names import node_names
from unrender.languages.diagram.writing.layout.routing import EdgeRouter
from unrender.languages.diagram.writing.layout.rows import _median
from unrender.languages.diagram.writing.layout.spacing import NODE, Item, spaced
from unrender.program.parser import parse
from unrender.program.printer import to_text


def row(count, shape="box"):
    nodes = {index: Node(index, shape, Box(3 * index, 0, 3 * index + 1, 1), text="step") for index in range(count)}
    return Figure(nodes, [Edge(index, index + 1) for index in range(count - 1)], [])


def routed(figure, edges):
    return EdgeRouter(figure._replace(edges=edges), figure.nodes, align=True).paths()


def with_elbows(figure):
    tails = (complex(3 * edge.source + 0.5, 1) for edge in figure.edges)
    strokes = ((tail, tail + 1j, tail + 3 + 1j, tail + 3) for tail in tails)
    return [edge._replace(route="elbowed", points=points) for edge, points in zip(figure.edges, strokes, strict=True)]


def spaced_out(figure):
    boxes = (node.box for node in figure.nodes.values())
    return spaced([Item(NODE, box, Box.at(box.centre / 20, 0, 0), Box.at(0, 0.1, 0.1)) for box in boxes], 900 + 19j)


def lines_run(work, figure):
    count = 0

    def trace(*_):
        nonlocal count
        count += 1
        return trace

    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        work(figure)
    finally:
        sys.settrace(earlier)
    return count


def peak_bytes(work, figure):
    tracemalloc.start()
    try:
        work(figure)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


STEPS = {
    "parsing": lambda figure: parse(to_text(figure.calls(), diagram.grammar), diagram.grammar),
    "names": lambda figure: node_names(figure.nodes.values()),
    "rows": aligned_centres,
    "spacing": spaced_out,
    "plates": lambda figure: aligned_plates({key: node.box for key, node in figure.nodes.items()}),
    "parents": lambda figure: placement.plate_members(row(len(figure.nodes), "plate")),
    "elbows": lambda figure: routed(figure, with_elbows(figure)),
    "parallel edges": lambda figure: routed(figure, [Edge(0, 1)] * len(figure.edges)),
}


@pytest.mark.parametrize("step", STEPS)
def test_a_step_runs_about_as_many_lines_for_each_node_of_a_larger_figure(step):
    assert lines_run(STEPS[step], row(160)) < 5 * lines_run(STEPS[step], row(40))


@pytest.mark.slow
@pytest.mark.parametrize("suffix", FORMATS)
def test_a_writer_does_so_too(suffix):
    small, large = (layout_of(row(count)) for count in (50, 200))
    assert lines_run(FORMATS[suffix], large) < 5 * lines_run(FORMATS[suffix], small)


@pytest.mark.parametrize("work", [usual_node_size, aligned_centres, spaced_out])
def test_no_array_has_an_entry_for_each_pair_of_nodes(work):
    assert peak_bytes(work, row(2000)) < 2000**2


def test_a_caption_is_held_only_against_what_lies_near_it():
    def placing_bytes(figure):
        placer, ways = CaptionPlacer(figure.nodes.values(), []), [unplaced("step", None, 9, 60)]
        return peak_bytes(lambda node: placer.place_beside_node(ways, node, node.box), figure.nodes[5])

    assert placing_bytes(row(1000)) < 2 * placing_bytes(row(10))


def test_the_median_of_two_sorted_lists_is_that_of_all_their_values():
    rng = np.random.default_rng(0)
    for _ in range(200):
        short, long = (sorted(rng.integers(9, size=size).tolist()) for size in sorted(rng.integers(1, 7, 2)))
        assert math.isclose(_median(short, long), np.median(short + long))
