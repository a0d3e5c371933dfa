"""What the shipped weights read."""

import io
import json

import numpy as np
import pytest
from PIL import Image

from tests.support.diagram_maps import FLOWCHART, flowchart_picture
from tests.support.diagrams import diagram, figure, samples
from tests.support.helpers import DATA, needs_data
from tests.support.helpers import unrender as command
from unrender import solve
from unrender.contracts.problem import Problem
from unrender.evaluation.scoring import Scores
from unrender.languages.diagram.figure import Box, Edge, Figure, Node
from unrender.languages.diagram.matching import compare, edge_key
from unrender.models.diagram.channels import SOLID_SHAPES
from unrender.search import ranking
from unrender.search.solver import Solver


@pytest.mark.parametrize(("count", "min_whole_graphs"), [(12, 4), pytest.param(48, 16, marks=pytest.mark.slow)])
def test_the_shipped_weights_read_unseen_samples(shipped, count, min_whole_graphs):
    """They read over a third of all samples without a fault: 4 of the first 12 here, and 18 of the 48."""
    scores, solver = Scores(), Solver(diagram.for_scoring(), shipped, simulations=4)
    for example in samples(count, first=10**6):
        scores.add(solver, example)
    assert scores.tallies["node"].f1 > 0.9 and scores.tallies["edge"].f1 > 0.75
    assert scores.within(1) >= min_whole_graphs


@pytest.mark.parametrize(("scale", "is_dark"), [(0.6, False), (1, True), (10, False)])
def test_a_picture_of_any_size_or_polarity_gives_its_own_pixels(scale, is_dark):
    size = round(400 * scale), round(140 * scale)
    pixels = np.asarray(flowchart_picture().resize(size, Image.Resampling.BICUBIC))
    result = solve(255 - pixels if is_dark else pixels)
    calls = [diagram.grammar.functions[fields.pop("function")].call(fields) for fields in result.calls]
    assert compare(Figure.of(calls), FLOWCHART.moved(lambda point: point * scale)).is_whole


def test_each_shape_and_style_is_told_in_the_projects_own_png():
    """An icon is written as a placeholder, which is a filled box."""
    kinds = [(shape, "plain") for shape in SOLID_SHAPES if shape != "icon"]
    kinds += [("ellipse", "double"), ("ellipse", "filled"), ("box", "filled")]
    nodes = [
        Node(index, shape, Box.at(complex(index % 8 * 170, index // 8 * 150), 110, 70), style, "step")
        for index, (shape, style) in enumerate(kinds)
    ]
    program = figure(*nodes, *(Edge(index, index + 8) for index in range(8))).calls()
    calls = solve(Image.open(io.BytesIO(diagram.writers["png"](program, None))), ocr=False).calls
    found = [call for call in calls if call["function"] == "node"]
    found.sort(key=lambda node: (node["y1"] > 120, node["x1"]))
    assert [(node["shape"], node["style"]) for node in found] == kinds


@pytest.mark.slow
def test_alternatives_are_different_graphs(shipped):
    def graph(answer):
        found = Figure.of(answer.program)
        return tuple(node.box for node in found.nodes.values()), tuple(
            (edge_key(edge), edge.arrow) for edge in found.edges
        )

    answer_lists = [Solver(diagram, shipped, top=5).solve(example.problem) for example in samples(4)]
    for answers in answer_lists:
        assert len(set(map(graph, answers))) == len(answers)
    assert max(map(len, answer_lists)) > 1


@pytest.mark.parametrize("search", ranking.SEARCHES)
def test_every_search_reads_a_plain_flowchart(shipped, search):
    problem = Problem(np.asarray(flowchart_picture()))
    (answer,) = Solver(diagram, shipped, simulations=4, search=search).solve(problem)
    assert compare(Figure.of(answer.program), FLOWCHART).is_whole


@pytest.mark.parametrize("shape", [(1, 2), (3, 5000), (300, 300)])
def test_noise_is_solved_with_a_warning(shape):
    with pytest.warns(UserWarning, match="not a diagram"):
        solve(np.random.default_rng(0).integers(0, 256, shape, np.uint8))


@needs_data
@pytest.mark.slow
def test_the_shipped_weights_keep_their_scores_on_hdbpmn():
    result = command("evaluate", "--language=diagram", "--data", DATA / "hdbpmn", "--format=json", timeout=1800)
    scores = json.loads(result.stdout)
    assert scores["node_f1"] >= 0.975 and scores["edge_f1"] >= 0.94 and scores["top_1"] >= 0.4
