"""Batches from the replay buffer, made ahead in a thread or on demand."""

import queue
import threading
import time

import numpy as np
from unrender.learner.config import LearnerConfig
from unrender.models.network import Batch, Network
from unrender.replay.buffer import ReplayBuffer
from unrender.replay.codec import decode

from unrender.contracts.blame import blaming

_BATCHES_AHEAD = 3
_PATIENCE_SECONDS = 2.0


class Batcher:
    def __init__(self, network: Network, replay: ReplayBuffer, config: LearnerConfig, rng: np.random.Generator) -> None:
        self._network = network
        self._replay = replay
        self._config = config
        self._rng = rng

    def next_batch(self) -> Batch | None:
        """One rank's share of a batch, or None while the buffer has nothing to give."""
        config, network = self._config, self._network
        traces = list(map(decode, self._replay.sample(config.batch_size // config.ranks, self._rng)))
        try:
            return (network.batch(traces, config.states_per_trace, self._rng) or None) if traces else None
        except Exception:
            for trace in traces:  # find the one at fault
                with blaming(network.language, "a trace in the learner", trace.example.program):
                    network.batch([trace], len(trace.visits), self._rng)
            raise


class Prefetcher:
    """A `Batcher` that works while the learner does. The order of its draws is not repeatable."""

    def __init__(self, feed: Batcher, pin_memory: bool) -> None:
        self._ready: queue.Queue[Batch | Exception] = queue.Queue(_BATCHES_AHEAD)
        threading.Thread(target=self._fill, args=(feed, pin_memory), name="prefetch", daemon=True).start()

    def next_batch(self) -> Batch | None:
        try:
            item = self._ready.get(timeout=_PATIENCE_SECONDS)
        except queue.Empty:
            return None
        if isinstance(item, Exception):
            raise item
        return item

    def _fill(self, feed: Batcher, pin_memory: bool) -> None:
        try:
            while True:
                if batch := feed.next_batch():
                    self._ready.put({name: each.pin_memory() for name, each in batch.items()} if pin_memory else batch)
                else:
                    time.sleep(0.2)  # shards do not announce that they are back
        except Exception as error:
            self._ready.put(error)
