"""The crops and patches that the map encoder and the node classifier learn from."""

import numpy as np

from tests.support.diagram_maps import FLOWCHART, flowchart_picture
from tests.support.diagrams import diagram, figure
from unrender.contracts.problem import Example, Problem
from unrender.contracts.trace import Trace, Visit
from unrender.languages.diagram.figure import Box, Node
from unrender.models.diagram import channels
from unrender.models.diagram.batches import DiagramBatches
from unrender.models.diagram.config import DiagramConfig
from unrender.models.diagram.maps import FINE_CELL


def batch_of(drawn, crop_count, **config):
    trace = Trace(Example(Problem(np.asarray(flowchart_picture())), drawn.calls()), (Visit((), None),))
    return DiagramBatches(diagram, DiagramConfig(crop=64, **config)).batch(
        [trace], crop_count, np.random.default_rng(0)
    )


def test_the_targets_of_a_crop_lie_on_its_ink_in_every_mirror():
    batch = batch_of(FLOWCHART, 40)
    cells = 64 // FINE_CELL
    is_dark = batch["planes"][..., 0].reshape(40, cells, FINE_CELL, cells, FINE_CELL).max((2, 4)) > 100
    is_connector = batch["fine"][..., channels.INK] > 0.99
    horizontal, _, vertical, _ = is_connector.sum((0, 1, 2))
    assert horizontal > vertical > 0  # a quarter of the crops are transposed
    assert is_dark[is_connector.any(-1)].mean() > 0.8


def test_a_figure_with_only_a_plate_gives_crops_and_no_patches():
    batch = batch_of(figure(Node(1, "plate", Box(90, 40, 360, 100))), 2)
    assert len(batch["planes"]) == 2 and "patches" not in batch


def test_no_crop_is_made_while_only_the_choices_learn():
    assert batch_of(FLOWCHART, 3, trains="choices") == {"states": 3}
