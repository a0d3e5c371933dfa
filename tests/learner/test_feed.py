"""A rank's supply of batches, from real batcher processes."""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack, closing

import numpy as np
import psutil
import pytest
import torch

from benchmarks.runs import kill, wait_for
from tests.support.helpers import ROOT, TINY_MODEL, same_arrays, traces
from tests.support.language_files import OWN_NETWORK, loaded
from unrender.errors import UnrenderError
from unrender.learner.batcher import BatchSampler, make_batch
from unrender.learner.batcher_process import BatcherProcess
from unrender.learner.config import LearnerConfig
from unrender.learner.feed import BATCHES_AHEAD, Feed, Prefetcher
from unrender.models.network import build_network
from unrender.replay.buffer import ReplayBuffer
from unrender.replay.codec import encode
from unrender.replay.memory import MemoryShard
from unrender.replay.shard import Record

CPU = torch.device("cpu")
BATCH_SIZE = 4


def own_network(folder, first_line="pass", needs_weights=False):
    """A network from a language file. Its batches also say which process made them, and hold noise."""
    source = OWN_NETWORK.replace(
        "            def batch(self, traces, states_per_trace, rng):\n",
        f"""            batch_needs_weights = {needs_weights}

            def batch(self, traces, states_per_trace, rng):
                import os, time
                {first_line}
                noise = {{"numpy": torch.tensor(rng.random()), "torch": torch.rand((), dtype=torch.float64)}}
                return self.plain_batch(traces) | noise | {{"pid": torch.tensor(os.getpid())}}

            def plain_batch(self, traces):
""",
    )
    return build_network(loaded(folder, more=source), {})


def filled_replay(language, folder, count=4):
    shard = MemoryShard(10**7, folder / "shard")
    shard.push([Record(encode(trace), 1) for trace in traces(language, count)])
    return ReplayBuffer([shard])


@pytest.fixture
def start_feed(tmp_path):
    def start(network, batchers, prefetch=True):
        config = LearnerConfig(batch_size=BATCH_SIZE, batchers=batchers)
        replay = filled_replay(network.language, tmp_path)
        return feeds.enter_context(closing(Feed(network, replay, config, CPU, np.random.default_rng(0), prefetch, 120)))

    with ExitStack() as feeds:
        yield start


def next_batch(feed):
    return wait_for(feed.next_batch, "a batch")


def test_a_process_makes_the_same_batches_as_the_rank_would(drawing, tmp_path):
    network, config = build_network(drawing, TINY_MODEL), LearnerConfig(batch_size=BATCH_SIZE)
    sampler = BatchSampler(filled_replay(drawing, tmp_path), config)
    with closing(BatcherProcess(network, sampler, config, np.random.default_rng(0), 120)) as process:
        batches = [process.next_batch() for _ in range(3)]
    rng = np.random.default_rng(0)
    for batch in batches:
        records, (batch_rng,) = sampler.sample(rng), rng.spawn(1)
        batch_rng.integers(2**63)  # torch's seed
        assert same_arrays(batch, make_batch(network, records, config.states_per_trace, batch_rng))


@pytest.mark.slow
def test_a_killed_batcher_is_replaced_and_no_noise_is_repeated(start_feed, tmp_path):
    feed, batches = start_feed(own_network(tmp_path, "torch.rand(1)"), batchers=2), []

    def both_deliver():
        batches.extend(next_batch(feed) for _ in range(10))
        return {process.pid for process in feed.processes} <= {int(batch["pid"]) for batch in batches}

    wait_for(both_deliver, "a batch from each")
    killed, spared = (process.pid for process in feed.processes)
    os.kill(killed, signal.SIGKILL)
    wait_for(lambda: both_deliver() and len({int(batch["pid"]) for batch in batches}) == 3, "the replacement")
    assert feed.processes[1].pid == spared
    report = feed.report()
    assert (report.alive, report.crashes, report.failures) == (2, 1, ["its process was ended by signal 9 (Killed)"])
    for source in ("numpy", "torch"):
        assert len({float(batch[source]) for batch in batches}) == len(batches)


def test_a_silent_batcher_is_replaced_and_its_crashes_are_counted(drawing, tmp_path):
    network, config = build_network(drawing, TINY_MODEL), LearnerConfig()
    sampler = BatchSampler(ReplayBuffer([]), config)
    with closing(BatcherProcess(network, sampler, config, np.random.default_rng(0), timeout_seconds=0.01)) as process:
        for _ in range(2):
            (silent := psutil.Process(process.pid)).suspend()
            assert process.next_batch() is None
            assert not silent.is_running()
    report = sampler.take_report()
    assert (report.crashes, report.failures) == (2, ["no answer in 0 s"] * 2)


def test_an_error_in_a_batcher_shows_the_program_at_fault(start_feed, tmp_path):
    feed = start_feed(own_network(tmp_path, "raise KeyError('no such bar')"), batchers=1)
    with pytest.raises(UnrenderError, match=r"(?s)the bars language failed.*no such bar.*The program:\nbar\("):
        next_batch(feed)


@pytest.mark.parametrize(
    ("batchers", "prefetch", "needs_weights"), [(0, True, False), (2, False, False), (2, True, True)]
)
def test_when_the_rank_makes_its_own_batches(start_feed, tmp_path, batchers, prefetch, needs_weights):
    feed = start_feed(own_network(tmp_path, needs_weights=needs_weights), batchers, prefetch)
    assert next_batch(feed)["pid"] == os.getpid()
    assert feed.report().alive == 0


def test_batches_are_made_only_a_few_ahead_and_their_traces_are_reported(start_feed, tmp_path):
    feed, sampled = start_feed(own_network(tmp_path), batchers=0), []

    def has_sampled(batches):
        sampled.append(feed.report().sampled_traces)
        return sum(sampled) >= batches * BATCH_SIZE

    assert not has_sampled(1)
    next_batch(feed)
    wait_for(lambda: has_sampled(1 + BATCHES_AHEAD + 1), "the queue to fill")
    feed.close()
    assert not has_sampled(1 + BATCHES_AHEAD + 2)


def test_the_prefetcher_hands_on_batches_in_order_and_then_the_error():
    batches = [{"number": 1}, None, {"number": 2}]
    prefetcher = Prefetcher([lambda: batches.pop(0)], CPU)
    assert [prefetcher.next_batch(), prefetcher.next_batch()] == [{"number": 1}, {"number": 2}]
    with pytest.raises(IndexError):
        prefetcher.next_batch()


@pytest.mark.slow
def test_a_batcher_ends_in_the_middle_of_a_batch_when_its_rank_is_killed(tmp_path):
    marker = tmp_path / "batching"
    script = f"""
from pathlib import Path
from tests.learner.test_feed import *
folder = Path({str(tmp_path)!r})
network = own_network(folder, {f"open({str(marker)!r}, 'w').close(); time.sleep(3600)"!r})
config, replay = LearnerConfig(batchers=1), filled_replay(network.language, folder)
next_batch(Feed(network, replay, config, CPU, np.random.default_rng(0), True, 3600))
"""
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT) as rank:
        try:
            wait_for(marker.exists, "the batch to begin")
            (batcher,) = psutil.Process(rank.pid).children()
        finally:
            rank.kill()
    try:
        wait_for(lambda: not batcher.is_running() or batcher.status() == psutil.STATUS_ZOMBIE, "it to end", 30)
    finally:
        kill([batcher])
