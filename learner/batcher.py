"""Makes training batches from the replay buffer, either on demand or ahead of time in a thread."""

import queue
import threading
import time

import numpy as np
import torch

from unrender.contracts.blame import blaming
from unrender.contracts.trace import Trace
from unrender.learner.config import LearnerConfig
from unrender.learner.hardware import pinned
from unrender.models.network import Batch, Network
from unrender.replay.buffer import ReplayBuffer
from unrender.replay.codec import decode

_BATCHES_AHEAD = 3
_TIMEOUT_SECONDS = 2.0
_RETRY_SECONDS = 0.2


class Batcher:
    """Samples traces for one rank, and has the network turn them into a batch."""

    def __init__(self, network: Network, replay: ReplayBuffer, config: LearnerConfig, rng: np.random.Generator) -> None:
        self._network = network
        self._replay = replay
        self._config = config
        self._rng = rng

    def next_batch(self) -> Batch | None:
        """Returns one rank's share of a batch, or None while the buffer has nothing to give."""
        config = self._config
        traces = [decode(data) for data in self._replay.sample(config.batch_size // config.ranks, self._rng)]
        if not traces:
            return None
        try:
            return self._network.batch(traces, config.states_per_trace, self._rng) or None
        except Exception:
            self._blame_a_trace(traces)
            raise

    def _blame_a_trace(self, traces: list[Trace]) -> None:
        """Batches each trace alone, and raises an error that shows the program of the first one that fails."""
        for trace in traces:
            with blaming(self._network.language, "a trace in the learner", trace.example.program):
                self._network.batch([trace], len(trace.visits), self._rng)


class Prefetcher:
    """Runs a `Batcher` in a thread, a few batches ahead of the learner. What it samples then depends on timing."""

    def __init__(self, batcher: Batcher, device: torch.device) -> None:
        self._batcher = batcher
        self._device = device
        self._ready: queue.Queue[Batch | Exception] = queue.Queue(_BATCHES_AHEAD)
        threading.Thread(target=self._keep_filling, name="prefetch", daemon=True).start()

    def next_batch(self) -> Batch | None:
        """Returns the next batch, or None if none comes in time. An error in the thread is raised here."""
        try:
            item = self._ready.get(timeout=_TIMEOUT_SECONDS)
        except queue.Empty:
            return None
        if isinstance(item, Exception):
            raise item
        return item

    def _keep_filling(self) -> None:
        try:
            while True:
                if batch := self._batcher.next_batch():
                    self._ready.put(pinned(batch, self._device))
                else:
                    time.sleep(_RETRY_SECONDS)  # shards do not announce that they are back
        except Exception as error:
            self._ready.put(error)
