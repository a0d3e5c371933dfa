import subprocess
import sys

import numpy as np
import pytest

from unrender.actors.workers.explorer import Explorer
from unrender.contracts.problem import Example, Problem
from unrender.deploy.config import ExplorersConfig
from unrender.languages.diagram.figure import Box, Node
from unrender.languages.diagram.language import Diagram
from unrender.models.model_file import Model
from unrender.models.network import build_network, guide_share
from unrender.replay.buffer import ReplayBuffer
from unrender.replay.codec import decode
from unrender.replay.memory import MemoryShard
from unrender.replay.shard import ShardUnavailableError


@pytest.fixture
def shards(tmp_path):
    return [MemoryShard(10**6, tmp_path / name) for name in ("first", "second")]


def test_it_follows_the_weights_that_it_was_sent_last(drawing, shards, untrained_model, trained_model):
    explorer = Explorer(drawing, ExplorersConfig(network_share=1, mistake_priority=5), ReplayBuffer(shards), seed=0)
    explorer.receive(untrained_model)
    before = explorer.explore(range(6), None)
    assert (before.followed, before.mistakes, before.weights_step) == (6, 6, untrained_model.steps)
    assert before.receipt.stats.priority == 6 * 5
    after = explorer.explore(range(6), trained_model)
    assert (after.followed, after.weights_step) == (6, trained_model.steps)
    assert after.mistakes <= 3
    assert after.receipt.stats.priority == 6 * 5 + after.mistakes * 5 + (6 - after.mistakes)


@pytest.mark.parametrize(
    ("trains", "network_share", "least", "most"), [("all", 0, 4, 18), ("all", 0.5, 64, 96), ("choices", 0, 160, 160)]
)
def test_it_searches_with_the_networks_guide_on_its_share(shards, trains, network_share, least, most):
    class TinyDiagram(Diagram):
        def sample(self, rng):
            return Example(Problem(np.full((32, 32), 255, np.uint8)), (Node(1, "box", Box(0, 0, 40, 40)).call(),))

    network = build_network(TinyDiagram(), {"trains": trains, "width": 8})
    explorer = Explorer(TinyDiagram(), ExplorersConfig(network_share=network_share), ReplayBuffer(shards), seed=0)
    report = explorer.explore(range(160), Model("diagram", network.config.model_dump(), network.weights(), steps=7))
    steps = [decode(data).weights_step for data in shards[0].sample(((np.arange(160) + 0.5) / 160).tolist())]
    assert least <= report.followed == steps.count(7) <= most


@pytest.mark.parametrize(("trains", "expected"), [("all", True), ("choices", True), ("maps", False)])
def test_explorers_of_diagrams_need_weights_unless_only_the_maps_learn(trains, expected):
    assert (guide_share(Diagram(), {"trains": trains}) > 0) == expected


def test_successive_calls_go_to_successive_shards(drawing, shards):
    explorer = Explorer(drawing, ExplorersConfig(network_share=0), ReplayBuffer(shards), seed=0)
    assert [explorer.explore(range(first, first + 2), None).receipt.shard for first in (0, 2, 4)] == [0, 1, 0]


def test_it_reports_traces_that_no_shard_took(drawing):
    class FullShard:
        def push(self, records):
            raise ShardUnavailableError("no room")

    explorer = Explorer(drawing, ExplorersConfig(network_share=0), ReplayBuffer([FullShard()]), seed=0)
    report = explorer.explore(range(2), None)
    assert (report.traces, report.receipt, report.push_error) == (0, None, "no room")


def test_an_explorer_that_does_not_follow_the_network_needs_no_torch(tmp_path):
    code = """
import sys, pathlib
from unrender.actors.workers.explorer import Explorer, ExplorersConfig, ReplayBuffer
from unrender.languages.registry import load_language
from unrender.replay.memory import MemoryShard
buffer = ReplayBuffer([MemoryShard(10**6, pathlib.Path("none"))])
report = Explorer(load_language("drawing"), ExplorersConfig(network_share=0), buffer, 0).explore(range(4), None)
print(report.traces, "torch" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True) == "4 False\n"
