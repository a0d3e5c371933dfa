"""Every shape in `SHAPES` has all that its docstring there asks for."""

import numpy as np
import pytest

from tests.support.diagrams import diagram
from unrender.languages.common.random_source import RandomSource
from unrender.languages.diagram.figure import Box, Node
from unrender.languages.diagram.grammar import SHAPES
from unrender.languages.diagram.outlines import outline
from unrender.languages.diagram.sampling.kinds import random_draft

BORROWED_OUTLINES = {
    "text": "box",
    "icon": "box",
    "plate": "box",
    "circled_plus": "ellipse",
    "circled_times": "ellipse",
}


def node_of(shape):
    return Node(1, shape, Box(0, 0, 90, 50))


@pytest.fixture(scope="module")
def sampled_shapes():
    shapes = set()
    for seed in range(400):
        shapes |= {node.shape for node in random_draft(RandomSource(seed)).figure.nodes.values()}
        if shapes == set(SHAPES):
            break
    return shapes


def test_plate_is_the_last_shape():
    assert SHAPES[-1] == "plate"


@pytest.mark.parametrize("shape", SHAPES)
def test_a_shape_has_an_outline_of_its_own(shape):
    alike = [other for other in SHAPES if np.array_equal(outline(node_of(other)), outline(node_of(shape)))]
    owner = BORROWED_OUTLINES.get(shape, shape)
    assert alike == [other for other in SHAPES if BORROWED_OUTLINES.get(other, other) == owner], (
        f"give {shape} a case in outlines.outline"
    )


@pytest.mark.parametrize("shape", SHAPES)
def test_a_shape_is_sampled(shape, sampled_shapes):
    assert shape in sampled_shapes, f"give {shape} a weight in sampling/kinds/flowchart.py"


@pytest.mark.parametrize("shape", SHAPES)
def test_a_shape_is_written_in_every_format(shape):
    assert all(write((node_of(shape).call(),), None) for write in diagram.writers.values())
