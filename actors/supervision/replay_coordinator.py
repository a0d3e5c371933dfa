"""The supervisor's side of the replay buffer: its shards, and the limiter between explorers and learner."""

import logging
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from unrender.actors.backends.backend import Backend, WorkerSpec
from unrender.actors.backends.serial import InProcessHandle
from unrender.actors.metrics.recorder import Metrics
from unrender.actors.supervision.pool import Slot, WorkerPool
from unrender.deploy.config import Config
from unrender.replay import snapshot
from unrender.replay.buffer import ReplayBuffer
from unrender.replay.limiter import RateLimiter
from unrender.replay.memory import MemoryShard
from unrender.replay.redis_shard import RedisShard
from unrender.replay.shard import Shard, ShardStats, ShardUnavailableError

_log = logging.getLogger(__name__)
_POLL_SECONDS = 2.0


class ReplayCoordinator:
    def __init__(
        self, config: Config, run_dir: Path, run_id: str, backend: Backend, pool: WorkerPool, metrics: Metrics
    ) -> None:
        self._config = replay = config.replay
        self._pool = pool
        self._metrics = metrics
        snapshot.regroup(run_dir / "replay", replay.shards)
        self.slots, shards = [], []
        for index in range(replay.shards):
            build: Callable[[], object]
            if replay.url:
                build = partial(RedisShard, replay.shard_bytes, replay.url, run_id, index)
            else:
                build = partial(MemoryShard, replay.shard_bytes, snapshot.path_of(run_dir / "replay", index))
            spec = WorkerSpec("shard", index, build)
            shards.append(spec.build() if replay.url else backend.shard_client(spec))
            place = InProcessHandle if replay.url else backend.start  # a Redis client needs no process of its own
            self.slots.append(Slot(spec, place, on_ready=self._poll, on_lost=self._lost))
        self.buffer = ReplayBuffer(shards)
        self._stats: dict[int, ShardStats] = {}
        self._polled = 0.0
        self._silence = self._refusal = ""
        self._refused_at = 0.0
        # Room for the learner's next two calls, and for every explorer to work meanwhile.
        per_call = config.learner.batch_size * config.learner.steps_per_call / replay.samples_per_insert
        lead = 3 * per_call + (config.explorers.count or 1) * config.explorers.traces_per_call
        self._limiter = RateLimiter(replay.samples_per_insert, lead)

    @property
    def trouble(self) -> str:
        """Why a shard does not answer or none takes traces, while that lasts."""
        return self._silence or self._refusal

    def tick(self) -> None:
        for slot in self.slots:
            if slot.needs_start:
                self._pool.start(slot)
        if time.monotonic() - self._polled > _POLL_SECONDS:
            for slot in self.slots:
                if slot.idle:
                    self._poll(slot)
            self._polled = time.monotonic()

    def may_insert(self, on_the_way: int) -> bool:
        if self._refusal and (on_the_way or time.monotonic() - self._refused_at < _POLL_SECONDS):
            return False
        return bool(self._stats) and (not self._filled(on_the_way) or self._limiter.may_insert(on_the_way))

    def may_sample(self, count: int) -> bool:
        return self._filled(0) and self._limiter.may_sample(count)

    def inserted(self, count: int, index: int, stats: ShardStats) -> None:
        self._refusal = ""
        self._limiter.inserted(count)
        if not self._filled(0):
            self._limiter.forgive()
        if index in self._stats:
            self._heard(index, stats)

    def refused(self, cause: str) -> None:
        """A server that is full or read-only still answers, so only explorers find out."""
        if not self.trouble:
            _log.warning("the replay buffer takes no traces: %s", cause)
        self._refusal, self._refused_at = cause, time.monotonic()

    def sampled(self, count: int) -> None:
        self._limiter.sampled(count)

    def save(self) -> None:
        for slot in self.slots:
            if slot.ready:
                self._pool.call(slot, Shard.save)

    def _filled(self, on_the_way: int) -> bool:
        held = sum(stats.records for stats in self._stats.values())
        return held + on_the_way >= self._config.min_traces or any(stats.evicted for stats in self._stats.values())

    def _poll(self, slot: Slot) -> None:
        self._pool.call(slot, Shard.stats, then=(heard := partial(self._heard, slot.spec.index)), if_unavailable=heard)

    def _lost(self, slot: Slot) -> None:
        self._stats.pop(slot.spec.index, None)
        self._metrics.shard(slot.spec.index, None, self._config.shard_bytes)

    def _heard(self, index: int, stats: ShardStats | ShardUnavailableError) -> None:
        if isinstance(stats, ShardUnavailableError):
            if not self.trouble:
                _log.warning("waiting for the replay buffer: %s", stats)
            self._silence = str(stats)
            self._lost(self.slots[index])
            return
        self._stats[index] = stats
        self._metrics.shard(index, stats, self._config.shard_bytes)
        if self._silence and len(self._stats) == len(self.slots):
            _log.info("the replay buffer is back, with %d traces", sum(each.records for each in self._stats.values()))
            self._silence = ""
