"""A figure as a program and back."""

import numpy as np
from hypothesis import given

from tests.support.diagram_strategies import figures
from tests.support.diagrams import diagram, figure
from unrender.languages.diagram.figure import Box, Edge, Figure, Node
from unrender.languages.diagram.grammar import GRAMMAR
from unrender.program.parser import parse
from unrender.program.printer import to_text


@given(figures())
def test_a_figure_survives_its_text_and_can_be_drawn_and_tidied(drawn):
    assert Figure.of(parse(to_text(drawn.calls(), GRAMMAR), GRAMMAR)) == drawn
    assert diagram.execute(drawn.calls()).dtype == np.uint8
    tidy = Figure.of(parse(to_text(diagram.tidy(drawn.calls()), GRAMMAR), GRAMMAR))
    assert (len(tidy.nodes), len(tidy.edges)) == (len(drawn.nodes), len(drawn.edges))


def test_every_field_of_a_part_reaches_the_argument_of_its_name():
    node = Node(1, "box", Box(1, 2, 3, 4), "double", "a", True, Box(5, 6, 7, 8), doubtful=True)
    edge = Edge(None, 1, False, True, "bent", "b", True, (1 + 2j, 3 + 4j), Box(5, 6, 7, 8), doubtful=True)
    written = {"text_box": "5,6 7,8", "points": "1,2 3,4", "dividers": "", "head_text_box": "", "tail_text_box": ""}
    for part in (node, edge):
        fields = {**node.box._asdict(), **part._asdict(), **written}
        assert GRAMMAR.arguments(part.call()).items() <= fields.items()
    assert figure(node, edge) == Figure({1: node}, [edge], [])
