"""The crops and patches that the map encoder and the node classifier learn from."""

import numpy as np

from tests.support.diagram_maps import FLOWCHART, flowchart_picture
from tests.support.diagrams import diagram, figure
from unrender.contracts.problem import Example, Problem
from unrender.contracts.trace import Trace, Visit
from unrender.languages.diagram.figure import Box, Node
from unrender.languages.diagram.reading.ink import planes_of
from unrender.models.diagram import channels
from unrender.models.diagram.batches import FINE_UNIT, DiagramBatches, random_crop
from unrender.models.diagram.config import DiagramConfig
from unrender.models.diagram.map_targets import map_targets
from unrender.models.diagram.maps import FINE_CELL


def batch_of(drawn, crop_count, crop=64, **config):
    trace = Trace(Example(Problem(np.asarray(flowchart_picture())), drawn.calls()), (Visit((), None),))
    return DiagramBatches(diagram, DiagramConfig(crop=crop, **config)).batch(
        [trace], crop_count, np.random.default_rng(0)
    )


def test_the_targets_of_a_crop_lie_on_its_ink_in_every_mirror():
    batch = batch_of(FLOWCHART, 40)
    cells = 64 // FINE_CELL
    is_dark = batch["planes"][..., 0].reshape(40, cells, FINE_CELL, cells, FINE_CELL).max((2, 4)) > 100
    is_connector = batch["fine"][..., channels.INK] > 0.99 * FINE_UNIT
    horizontal, _, vertical, _ = is_connector.sum((0, 1, 2))
    assert horizontal > vertical > 0  # a quarter of the crops are transposed
    assert is_dark[is_connector.any(-1)].mean() > 0.8


def test_the_targets_are_small_and_lose_next_to_nothing():
    batch = batch_of(FLOWCHART, 1, crop=224)
    _, moved = random_crop(planes_of(np.asarray(flowchart_picture())), FLOWCHART, 224, np.random.default_rng(0))
    exact = map_targets(moved, 224)._asdict()
    assert sum(batch[name].nbytes for name in exact) < sum(array.nbytes for array in exact.values()) / 3
    for name, array in exact.items():
        assert array.any()
        assert abs(batch[name][0] / (FINE_UNIT if name.startswith("fine") else 1) - array).max() < 0.002


def test_a_figure_with_only_a_plate_gives_crops_and_no_patches():
    batch = batch_of(figure(Node(1, "plate", Box(90, 40, 360, 100))), 2)
    assert len(batch["planes"]) == 2 and "patches" not in batch


def test_no_crop_is_made_while_only_the_choices_learn():
    assert batch_of(FLOWCHART, 3, trains="choices") == {"states": 3}
