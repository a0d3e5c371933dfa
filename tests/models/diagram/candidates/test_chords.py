"""Straight strokes between nodes, where edges cross too densely to be traced."""

from itertools import product

from tests.support.diagram_maps import perfect_maps
from tests.support.diagrams import figure
from unrender.languages.diagram.figure import Box, Edge, Node
from unrender.languages.diagram.outlines import border_point
from unrender.models.diagram.candidates.chords import find_chords
from unrender.models.diagram.candidates.nodes import NodeCandidates

LEFT, RIGHT = (
    [Node(first + row, "ellipse", Box.at(complex(x, 40 + 60 * row), 36, 36)) for row in range(5)]
    for first, x in ((0, 50), (5, 250))
)


def test_each_drawn_edge_of_a_dense_layer_is_proposed_and_no_other():
    drawn = {(a.id, b.id): (a, b) for a, b in product(LEFT, RIGHT) if (a.id, b.id) not in {(0, 9), (2, 7), (3, 5)}}
    edges = [
        Edge(*ends, points=(complex(border_point(a, b.box.centre)), complex(border_point(b, a.box.centre))))
        for ends, (a, b) in drawn.items()
    ]
    maps = perfect_maps(figure(*LEFT, *RIGHT, *edges))

    def node_at(point):
        return min(LEFT + RIGHT, key=lambda node: abs(node.box.centre - point)).id

    assert {tuple(sorted(map(node_at, chord))) for chord in find_chords(maps, NodeCandidates(maps))} == drawn.keys()
