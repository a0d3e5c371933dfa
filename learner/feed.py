"""Supplies one rank with batches, which are made on demand, in a thread of the rank, or in batcher processes."""

import logging
import queue
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import torch

from unrender.learner.batcher import Batcher, BatcherReport, BatchSampler
from unrender.learner.batcher_process import BatcherProcess
from unrender.learner.config import LearnerConfig
from unrender.learner.hardware import pinned
from unrender.models.network import Batch, Network
from unrender.replay.buffer import ReplayBuffer

_log = logging.getLogger(__name__)
BATCHES_AHEAD = 3
"""This many ready batches wait in a rank's queue. Each batcher may hold one more, and then pauses."""
_TIMEOUT_SECONDS = 2.0
_RETRY_SECONDS = 0.2


class Feed:
    """Without `prefetch`, each batch is made when it is asked for, so that a run can be repeated exactly.

    With it, `config.batchers` processes make batches ahead of time. A thread of this process does so instead if
    that number is 0, or if the network's batches need its weights.
    """

    def __init__(
        self,
        network: Network,
        replay: ReplayBuffer,
        config: LearnerConfig,
        device: torch.device,
        rng: np.random.Generator,
        prefetch: bool,
        timeout_seconds: float,
    ) -> None:
        count = (config.batchers or 0) if prefetch else 0
        if count and network.batch_needs_weights:
            _log.info("the rank makes its own batches, since they need the network's weights")
            count = 0
        self.processes: list[BatcherProcess] = []
        if count:
            self._sampler = sampler = BatchSampler(replay, config)
            self.processes = [
                BatcherProcess(network, sampler, config, own, timeout_seconds) for own in rng.spawn(count)
            ]
            self._sources = [process.next_batch for process in self.processes]
        else:
            batcher = Batcher(network, replay, config, rng)
            self._sampler, self._sources = batcher.sampler, [batcher.next_batch]
        self._prefetcher = Prefetcher(self._sources, device) if prefetch else None

    def next_batch(self) -> Batch | None:
        """Returns the rank's share of the next batch, or None if there is none for now."""
        return self._prefetcher.next_batch() if self._prefetcher else self._sources[0]()

    def report(self) -> BatcherReport:
        """Returns what has been done since the last report."""
        return replace(self._sampler.take_report(), alive=sum(process.alive for process in self.processes))

    def close(self) -> None:
        """Ends the threads and processes, once their batches are made. They also end when this process does."""
        if self._prefetcher:
            self._prefetcher.close()
        while self.processes:
            self.processes.pop().close()


class Prefetcher:
    """Calls each source in a thread of its own, a few batches ahead. What is sampled then depends on timing.

    The threads start when the first batch is asked for, since the replay buffer may hold too few traces until then.
    """

    def __init__(self, sources: Sequence[Callable[[], Batch | None]], device: torch.device) -> None:
        self._sources = sources
        self._device = device
        self._ready: queue.Queue[Batch | Exception] = queue.Queue(BATCHES_AHEAD)
        self._threads: list[threading.Thread] = []
        self._closed = threading.Event()

    def next_batch(self) -> Batch | None:
        """Returns the next batch, or None if none comes in time. An error in a thread is raised here."""
        for source in self._sources[len(self._threads) :]:
            self._threads.append(threading.Thread(target=self._fill, args=[source], name="prefetch", daemon=True))
            self._threads[-1].start()
        try:
            item = self._ready.get(timeout=_TIMEOUT_SECONDS)
        except queue.Empty:
            return None
        if isinstance(item, Exception):
            raise item
        return item

    def close(self) -> None:
        self._closed.set()
        for thread in self._threads:
            while thread.is_alive():
                with suppress(queue.Empty):
                    self._ready.get_nowait()  # the thread may be waiting for room
                thread.join(0.01)

    def _fill(self, source: Callable[[], Batch | None]) -> None:
        try:
            if self._device.type == "cuda":
                torch.cuda.set_device(self._device)  # a source may pin memory, which uses the thread's current GPU
            while not self._closed.is_set():
                if batch := source():
                    self._ready.put(pinned(batch, self._device))
                    del batch  # or it would stay in memory while the next is made
                else:
                    self._closed.wait(_RETRY_SECONDS)  # shards do not announce that they are back
        except Exception as error:
            self._ready.put(error)
