"""Turns traces from the replay buffer into training batches, and counts that work."""

import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from unrender.contracts.blame import blaming
from unrender.learner.config import LearnerConfig
from unrender.models.network import Batch, Network
from unrender.replay.buffer import ReplayBuffer
from unrender.replay.codec import decode


@dataclass
class BatcherReport:
    """What one rank's batchers have done since their last report."""

    sampled_traces: int = 0
    """Drawn from the replay buffer, whether the rank has trained on them, will do so, or lost them with a batcher."""
    sampled_by_table: Counter[str] = field(default_factory=Counter)
    """The same traces, by the name of their table."""
    batched_traces: int = 0
    busy_seconds: float = 0.0
    """Summed over the batchers."""
    failures: list[str] = field(default_factory=list)
    """Why each batcher that was lost was lost."""
    crashes: int = 0
    """The most times in a row that one batcher was lost with no batch between."""
    alive: int = 0
    """The batcher processes that run now."""


class BatchSampler:
    """Draws the traces for one rank's batches, and keeps the report on them. The rank's threads may share it."""

    def __init__(self, replay: ReplayBuffer, config: LearnerConfig) -> None:
        self._replay = replay
        self._count = config.batch_size // config.ranks
        self._replay_lock = threading.Lock()
        self._report = BatcherReport()
        self._report_lock = threading.Lock()  # a lock of its own, since a shard may take long to answer

    def sample(self, rng: np.random.Generator) -> list[bytes]:
        """Returns the encoded traces of the rank's share of a batch, or none while the buffer has nothing to give."""
        with self._replay_lock:
            drawn = self._replay.sample_by_table(self._count, rng)
        records = [data for table in drawn.values() for data in table]
        with self._report_lock:
            self._report.sampled_traces += len(records)
            self._report.sampled_by_table.update({name: len(table) for name, table in drawn.items()})
        return records

    @contextmanager
    def batching(self, traces: int) -> Iterator[None]:
        """Counts the block as the making of one batch, unless it raises."""
        started = time.perf_counter()
        yield
        with self._report_lock:
            self._report.batched_traces += traces
            self._report.busy_seconds += time.perf_counter() - started

    def record_failure(self, cause: str, crashes: int) -> None:
        with self._report_lock:
            self._report.failures.append(cause)
            self._report.crashes = max(self._report.crashes, crashes)

    def take_report(self) -> BatcherReport:
        """Returns the report, and begins the next."""
        with self._report_lock:
            report, self._report = self._report, BatcherReport()
        return report


class Batcher:
    """Makes a rank's batches in the rank's own process."""

    def __init__(self, network: Network, replay: ReplayBuffer, config: LearnerConfig, rng: np.random.Generator) -> None:
        self.sampler = BatchSampler(replay, config)
        self._network = network
        self._states_per_trace = config.states_per_trace
        self._rng = rng

    def next_batch(self) -> Batch | None:
        """Returns one rank's share of a batch, or None while the buffer has nothing to give."""
        if not (records := self.sampler.sample(self._rng)):
            return None
        with self.sampler.batching(len(records)):
            return make_batch(self._network, records, self._states_per_trace, self._rng) or None


def make_batch(network: Network, records: Sequence[bytes], states_per_trace: int, rng: np.random.Generator) -> Batch:
    """Decodes the traces and batches them. If that fails, the error shows the first program that fails by itself."""
    traces = [decode(data) for data in records]
    try:
        return network.batch(traces, states_per_trace, rng)
    except Exception:
        for trace in traces:
            with blaming(network.language, "a trace in the learner", trace.example.program):
                network.batch([trace], len(trace.visits), rng)
        raise
