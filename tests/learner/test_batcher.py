import numpy as np

from tests.support.helpers import TINY_MODEL, traces
from unrender.learner.batcher import Batcher
from unrender.learner.config import LearnerConfig
from unrender.models.network import build_network
from unrender.replay.buffer import ReplayBuffer
from unrender.replay.codec import encode
from unrender.replay.memory import MemoryShard
from unrender.replay.shard import Record


def test_a_rank_gets_its_share_of_a_batch_drawn_by_priority(drawing, tmp_path, monkeypatch):
    network, shard = build_network(drawing, TINY_MODEL), MemoryShard(10**6, tmp_path / "shard")
    monkeypatch.setattr(network, "batch", lambda drawn, *_: {"programs": [trace.example.program for trace in drawn]})
    batcher = Batcher(network, ReplayBuffer([shard]), LearnerConfig(batch_size=400, ranks=2), np.random.default_rng(0))
    assert batcher.next_batch() is None
    usual, favoured = traces(drawing, 2)
    shard.push([Record(encode(usual), 1), Record(encode(favoured), 4)])
    programs = batcher.next_batch()["programs"]
    assert len(programs) == 200
    assert 140 < programs.count(favoured.example.program) < 180
