"""As much of the GPU path as can be checked with no GPU."""

import os

import numpy as np
import pytest
import torch
from unrender.actors.backends.backend import WorkerSpec
from unrender.deploy.cluster_file import load_config
from unrender.models.network import build_network

from tests.support.helpers import traces


@pytest.mark.ray
def test_each_rank_is_shown_a_gpu_of_its_own(backend):
    ranks = [backend.start(WorkerSpec("learner", rank, lambda: dict(os.environ), gpus=1)) for rank in range(2)]
    shown = [rank.call(dict.get, "CUDA_VISIBLE_DEVICES").result(60) for rank in ranks]
    for rank in ranks:
        rank.stop()
    assert sorted(shown) == ["0", "1"]
    assert backend.gpus_on_this_node() == 2


def test_the_large_network_keeps_a_step_on_its_device(drawing):
    """On the meta device, a tensor left on the CPU is an error, and so is reading a value, which would stall a GPU."""
    network = build_network(drawing, load_config("dual-3090.yaml").model).to("meta")
    batch = network.batch(traces(drawing, 16), 2, np.random.default_rng(0))
    losses = network({name: each.to("meta") for name, each in batch.items()})
    losses.total.backward()
    assert {each.device for each in (losses.total, *losses.heads.values())} == {torch.device("meta")}
    assert network.target.layers[0].weight.grad is not None
