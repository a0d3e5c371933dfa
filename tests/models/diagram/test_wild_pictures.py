"""What the shipped weights make of pictures that the sampler did not draw."""

import subprocess
import warnings
from collections import Counter
from itertools import product

import pytest

from tests.support.helpers import DATA, needs_data
from unrender import solve

pytestmark = pytest.mark.slow


def drawn_by_graphviz(tmp_path, source):
    subprocess.run(["dot", "-Tpng", "-Gdpi=150", "-o", tmp_path / "a.png"], input=source, text=True, check=True)
    calls = solve(tmp_path / "a.png", ocr=False).calls
    return ([call for call in calls if call["function"] == function] for function in ("node", "edge"))


@pytest.mark.needs("dot")
def test_a_parse_tree_is_bare_text_joined_by_lines(tmp_path):
    source = "graph {node [shape=plaintext, height=0.3]; S -- {NP VP}; NP -- {Det Noun}; VP -- Verb; Noun -- cat}"
    nodes, edges = drawn_by_graphviz(tmp_path, source)
    assert [node["shape"] for node in nodes] == 7 * ["text"]
    assert [edge["arrow"] for edge in edges] == 6 * [False]


@pytest.mark.needs("dot")
def test_a_class_keeps_its_compartments_and_its_hollow_triangle(tmp_path):
    source = r"""digraph {rankdir=BT; node [shape=record]; edge [arrowhead=empty, arrowsize=1.6, minlen=2];
        a [label="{Shape|+ name: str\l|+ area()\l}"]; b [label="{Circle|+ radius: float\l|+ area()\l}"];
        c [label="{Square|+ side: float\l|+ area()\l}"]; b -> a; c -> a}"""
    nodes, edges = drawn_by_graphviz(tmp_path, source)
    assert [len(node["dividers"].split()) for node in nodes] == [2, 2, 2]
    assert [edge["head"] for edge in edges] == ["triangle", "triangle"]


@pytest.mark.needs("dot")
def test_a_diamond_is_no_arrowhead(tmp_path):
    source = """digraph {node [shape=box]; edge [dir=both, arrowhead=vee, arrowsize=1.3, minlen=2];
        Car -> Wheel [arrowtail=diamond]; Car -> Driver [arrowtail=odiamond]}"""
    _, edges = drawn_by_graphviz(tmp_path, source)
    assert sorted((edge["tail"], edge["two_way"]) for edge in edges) == [("diamond", False), ("filled_diamond", False)]


@pytest.mark.needs("dot")
def test_fully_connected_layers_keep_every_edge(tmp_path):
    links = "".join(f"{a}{i} -- {b}{j};" for a, b in ("ab", "bc") for i, j in product(range(4), repeat=2))
    source = f'graph {{rankdir=LR; splines=line; ranksep=1.3; node [shape=circle, label=""]; {links}}}'
    nodes, edges = drawn_by_graphviz(tmp_path, source)
    assert len(nodes) == 12 and len({frozenset((edge["source"], edge["target"])) for edge in edges}) == len(edges) == 32


@needs_data
@pytest.mark.parametrize(
    ("name", "nodes", "edges"),
    [
        ("../faults/tilt20.jpg", 8, 8),
        ("../faults/tilt20_squared.jpg", 15, 14),
        ("../faults/page_of_text.jpg", 6, 6),
        ("../faults/tilt5_phantom.jpg", 6, 6),
        ("../faults/dark_theme.png", 5, 4),
        ("pictures/clean_plate.png", 5, 4),
    ],
)
def test_a_picture_as_it_comes_gives_its_graph(name, nodes, edges):
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        counts = Counter(call["function"] for call in solve(DATA / name, ocr=False).calls)
    assert (counts["node"], counts["edge"]) == (nodes, edges)


@needs_data
def test_a_landscape_is_not_a_diagram():
    with pytest.warns(UserWarning, match="not a diagram"):
        assert not solve(DATA / "formats" / "Landscape_1.jpg").calls
