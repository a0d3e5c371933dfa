"""Making the heads of a figure agree."""

import pytest

from tests.support.diagrams import figure
from unrender.languages.diagram.figure import Box, Edge, Node
from unrender.languages.diagram.refining.heads import with_heads_agreed

ROW = [Node(key, "box", Box(100 * key, 200, 100 * key + 40, 240)) for key in range(10)]
KINDS = {"o": "open", "f": "filled", "t": "triangle", "d": "diamond", "u": None}


def chain(letters):
    """A capital stands for a dashed edge."""
    edges = [
        Edge(key, key + 1, letter != "d", letter.islower(), head=KINDS[letter.lower()])
        for key, letter in enumerate(letters)
    ]
    return figure(*ROW, *edges)


@pytest.mark.parametrize(
    "read, meant",
    [
        ("oofoo", "ooooo"),
        ("ffoff", "fffff"),
        ("ooofffff", "ooofffff"),
        ("fffffOO", "fffffOO"),
        ("oofood", "oofood"),
        ("oofoot", "oofoot"),
    ],
)
def test_a_rare_kind_of_head_is_noise_unless_the_figure_means_it(read, meant):
    assert with_heads_agreed(chain(read)) == chain(meant)


def test_edges_that_run_into_one_head_agree_and_one_that_only_ends_there_does_not():
    def merging(*kinds):
        edges = [
            Edge(key, "top", kind != "diamond", points=(x + 200j, x + 100j, 120 + 100j, 120 + 40j), head=kind)
            for key, (x, kind) in enumerate(zip((20, 120, 220, 320), kinds, strict=True))
        ]
        slanted = Edge(5, "top", points=(520 + 200j, 120 + 40j), head="open")
        return figure(*ROW, Node("top", "box", Box(100, 0, 140, 40)), *edges, slanted)

    read = merging("open", "triangle", "diamond", "triangle")
    assert with_heads_agreed(read) == merging(*["triangle"] * 4)


def test_an_arrow_that_ends_in_nothing_has_a_vote_and_a_line_gains_no_head():
    edges = [Edge(0, None, head="open"), Edge(1, None, head="open"), Edge(2, 3, head="filled"), Edge(4, 5, arrow=False)]
    found = with_heads_agreed(figure(*ROW, *edges))
    assert [edge.head for edge in found.edges] == ["open", "open", "open", None]


@pytest.mark.parametrize("read, meant", [("oouo", "oooo"), ("ffuf", "ffuf"), ("out", "oot"), ("uu", "uu")])
def test_an_arrowhead_of_unknown_kind_is_open_among_open_ones(read, meant):
    assert with_heads_agreed(chain(read)) == chain(meant)
