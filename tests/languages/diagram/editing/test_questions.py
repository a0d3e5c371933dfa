"""What the server tells the editor, on pictures from which one part of the true figure is left out."""

import numpy as np
import pytest
from PIL import Image

from tests.support.browser import FLOWCHART
from unrender.errors import UnrenderError
from unrender.languages.diagram.executor import draw
from unrender.languages.diagram.figure import Box, Edge, Figure, Node
from unrender.languages.diagram.language import Diagram
from unrender.languages.diagram.outlines import resampled
from unrender.languages.diagram.routes import loop, stroke_of
from unrender.languages.program_files import label_beside

LANGUAGE = Diagram().with_options(ocr=False)
TRUTH = Figure.of(label_beside(LANGUAGE, FLOWCHART))


@pytest.fixture(scope="module")
def problem():
    return LANGUAGE.read(FLOWCHART)[0]


def ask(question, problem, figure, language=LANGUAGE, **arguments):
    return language.editor_questions[question](problem, figure.calls(), arguments)


def proposed(problem, figure, point, language=LANGUAGE):
    return ask("proposals", problem, figure, language, x=point.real, y=point.imag)


def without_edge(figure, edge):
    return figure._replace(edges=[other for other in figure.edges if other != edge])


def halfway(edge, figure):
    line = resampled(stroke_of(edge, figure), 2)
    return complex(line[len(line) // 2])


def test_a_missing_edge_is_proposed_with_its_direction(problem):
    for edge in TRUTH.edges:
        first = proposed(problem, without_edge(TRUTH, edge), halfway(edge, TRUTH))[0]
        assert (first["function"], first["source"], first["target"], first["arrow"]) == ("edge", *edge.ends, True)


def test_a_missing_node_is_proposed_with_its_shape(problem):
    for node in TRUTH.nodes.values():
        others = {key: other for key, other in TRUTH.nodes.items() if other != node}
        rest = Figure(others, [edge for edge in TRUTH.edges if node.id not in edge.ends], TRUTH.labels)
        first = proposed(problem, rest, node.box.centre)[0]
        assert first["shape"] in ({"parallelogram", "box"} if node.id == 2 else {node.shape})  # that one hardly leans
        assert Box(*(first[side] for side in Box._fields)).iou(node.box) > 0.75


def test_a_missing_text_is_read_where_it_stands_in_the_whole_picture():
    edge = next(edge for edge in TRUTH.edges if edge.text == "no")
    rest = TRUTH._replace(edges=[*without_edge(TRUTH, edge).edges, edge._replace(text="", text_box=None)])
    cropped = Diagram().with_options(crop=(600, 20, 1262, 488))
    first = proposed(cropped.read(FLOWCHART)[0], rest, edge.text_box.centre, cropped)[0]
    assert (first["function"], first["text"].lower()) == ("label", "no")
    assert Box(*(first[side] for side in Box._fields)).contains(edge.text_box.centre)


def test_crossed_lines_and_loops_are_followed():
    nodes = {
        key: Node(key, "ellipse", Box.at(100 + 120j + 240 * (key % 2) + 200j * (key // 2), 50, 50)) for key in range(4)
    }
    ring = Edge(0, 0, route="loop", points=tuple(loop(nodes[0], -1j, 0.5, 45).tolist()))
    whole = Figure(nodes, [Edge(0, 3), Edge(1, 2), ring], [])
    problem = LANGUAGE.with_options(straighten=False).convert(
        Image.fromarray(draw(whole, np.full((420, 460), 255, np.uint8)))
    )
    for edge, point in ((whole.edges[0], 160 + 170j), (ring, halfway(ring, whole))):
        first = proposed(problem, without_edge(whole, edge), point)[0]
        assert ({first["source"], first["target"]}, first["route"]) == (set(edge.ends), edge.route)


def test_only_unexplained_ink_is_marked_and_answers_a_click(problem):
    edge = TRUTH.edges[0]
    assert proposed(problem, TRUTH, halfway(edge, TRUTH)) == []

    def is_marked(figure):
        pieces = ask("leftovers", problem, figure)
        return any(Box.around(complex(*pair) for pair in piece[0]).contains(halfway(edge, TRUTH)) for piece in pieces)

    assert is_marked(without_edge(TRUTH, edge))
    assert not is_marked(TRUTH)


@pytest.mark.parametrize(
    ("question", "arguments"),
    [("proposals", {"x": 1}), ("proposals", {"x": 1e9, "y": 0}), ("formulas", {"texts": ["a"] * 501})],
)
def test_bad_arguments_are_refused(problem, question, arguments):
    with pytest.raises(UnrenderError, match=r"^(x|y|texts):"):
        ask(question, problem, TRUTH, **arguments)


def test_a_string_is_read_as_the_parser_reads_it(problem):
    texts = [r"'\theta'", "'unclosed", "'a')\n#"]
    assert ask("literals", problem, TRUTH, texts=texts) == [r"$\theta$", None, "a"]
