"""A large figure is read whole, and clutter does not raise the limits."""

import subprocess
from collections import Counter

import numpy as np
import pytest

from tests.support.diagram_maps import perfect_maps
from tests.support.diagrams import diagram, figure
from unrender import solve
from unrender.contracts.problem import Problem
from unrender.languages.diagram.figure import Box, Edge, Node
from unrender.models.diagram import channels
from unrender.models.diagram.candidates import peaks


def lattice(count):
    centres = [complex(44 + index % 14 * 72, 30 + index // 14 * 48) for index in range(count)]
    nodes = [Node(key, "box", Box.at(at, 40, 30), text_box=Box.at(at, 24, 14)) for key, at in enumerate(centres)]
    sources = [key for key in range(count - 1) if (key + 1) % 14]
    return figure(*nodes, *(Edge(key, key + 1, points=(centres[key] + 22, centres[key] + 50)) for key in sources))


def test_many_clear_nodes_raise_the_limits_on_candidates_unless_no_connector_is_clear():
    def counts(maps):
        maps = maps._replace(clear_nodes=peaks.clear_node_count(maps))
        return len(peaks.solid_nodes(maps)), len(peaks.texts(maps)), len(peaks.connector_ends(maps))

    maps = perfect_maps(lattice(280), side=1024)
    assert counts(maps) == (280, 280, 2 * 260)
    maps.fine[..., channels.ENDS] *= np.float32(0.5)
    assert counts(maps) == (160, 120, 500)


def test_a_note_says_when_the_nodes_reach_their_limit():
    assert not diagram.notes_about(Problem(np.zeros((9, 9), np.uint8)), lattice(300).calls())
    (note,) = diagram.notes_about(Problem(np.zeros((9, 9), np.uint8)), lattice(400).calls())
    assert "at most 400 nodes" in note


@pytest.mark.slow
@pytest.mark.needs("dot")
@pytest.mark.parametrize("count", [150, 250])
def test_a_graphviz_tree_comes_out_whole_with_a_text_in_each_node(tmp_path, count):
    rng = np.random.default_rng(0)
    edges = "".join(f"n{rng.integers(max(0, index - 25), index)} -> n{index};" for index in range(1, count))
    subprocess.run(["dot", "-Tpng", "-o", tmp_path / "tree.png"], input=f"digraph {{{edges}}}", text=True, check=True)
    result = solve(tmp_path / "tree.png", ocr=False)
    assert Counter(call["function"] for call in result.calls) == {"node": count, "edge": count - 1}
    assert all(call["text_box"] for call in result.calls if call["function"] == "node")
    assert result.warning is None
