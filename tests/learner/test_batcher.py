import numpy as np

from tests.support.helpers import TINY_MODEL, traces
from unrender.learner.batcher import Batcher, BatchSampler
from unrender.learner.config import LearnerConfig
from unrender.models.network import build_network
from unrender.replay.buffer import ReplayBuffer
from unrender.replay.codec import encode
from unrender.replay.memory import MemoryShard
from unrender.replay.shard import Record
from unrender.replay.tables import Table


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


def test_the_report_counts_the_draws_from_each_table(tmp_path):
    tables = Table("sampled", share=3), Table("found")
    shard = MemoryShard(10**6, tmp_path / "shard", tables)
    shard.push([Record(b"a", 1), *[Record(b"b", 1, "found")] * 10])
    sampler = BatchSampler(ReplayBuffer([shard], tables), LearnerConfig(batch_size=8))
    assert sorted(sampler.sample(np.random.default_rng(0))) == [b"a"] * 6 + [b"b"] * 2
    report = sampler.take_report()
    assert (report.sampled_traces, report.sampled_by_table) == (8, {"sampled": 6, "found": 2})
