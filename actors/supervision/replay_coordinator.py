"""The supervisor's side of the replay buffer: its shards, and the rate limiter between explorers and learner."""

import logging
import time
from functools import partial
from pathlib import Path

from unrender.actors.backends.backend import Backend, WorkerSpec
from unrender.actors.backends.serial import InProcessHandle
from unrender.actors.metrics.recorder import MetricsRecorder
from unrender.actors.supervision.pool import Slot, WorkerPool
from unrender.contracts.trace import SAMPLED_TABLE
from unrender.deploy.config import Config
from unrender.replay import snapshot
from unrender.replay.buffer import PushReceipt, ReplayBuffer
from unrender.replay.limiter import RateLimiter
from unrender.replay.memory import MemoryShard
from unrender.replay.owner import read_owner, replay_folder
from unrender.replay.redis_shard import RedisShard
from unrender.replay.shard import Shard, ShardStats, ShardUnavailableError, TableStats, total_of
from unrender.replay.tables import tables_of

_log = logging.getLogger(__name__)
_POLL_SECONDS = 2.0


class ReplayCoordinator:
    """Traces do not pass through here: workers reach the shards through `buffer`, and report what they did."""

    def __init__(
        self, config: Config, run_dir: Path, run_id: str, backend: Backend, pool: WorkerPool, recorder: MetricsRecorder
    ) -> None:
        self._config = replay = config.replay
        self._pool = pool
        self._recorder = recorder
        tables = tables_of(config.adapt.shares, replay.samples_per_insert)
        snapshot_dir = replay_folder(run_dir)
        namespace = owner.namespace if (owner := read_owner(snapshot_dir)) else run_id
        for table in tables:
            snapshot.reshard(snapshot.folder_of(snapshot_dir, table.name), replay.shards)
        self.slots: list[Slot[Shard]] = []
        clients: list[Shard] = []
        for index in range(replay.shards):
            spec: WorkerSpec[Shard]
            if replay.url:  # a Redis client needs no process of its own
                build = partial(RedisShard, replay.shard_bytes, replay.url, namespace, index, tables)
                spec = WorkerSpec("shard", index, build)
                self.slots.append(Slot(spec, InProcessHandle, on_ready=self._poll, on_lost=self._mark_down))
                clients.append(spec.build())
            else:
                path = snapshot.path_of(snapshot_dir, index)
                spec = WorkerSpec("shard", index, partial(MemoryShard, replay.shard_bytes, path, tables))
                self.slots.append(Slot(spec, backend.start, on_ready=self._poll, on_lost=self._mark_down))
                clients.append(backend.shard_client(spec))
        self.buffer = ReplayBuffer(clients, tables, config.learner.ranks)
        lead = _explorers_lead(config)
        self._limiters = {table.name: RateLimiter(replay.samples_per_insert, lead) for table in tables}
        self._stats: dict[int, ShardStats] = {}  # by index, for the shards that answer
        self._polled_at = 0.0
        self._poll_error = self._push_error = ""
        self._push_failed_at = 0.0

    @property
    def outage(self) -> str:
        """Why a shard does not answer or why none takes traces. It is empty while all is well."""
        return self._poll_error or self._push_error

    def tick(self) -> None:
        """Starts the shards that are down, and asks the others for their statistics now and then."""
        for slot in self.slots:
            if slot.needs_start:
                self._pool.start(slot)
        if time.monotonic() - self._polled_at > _POLL_SECONDS:
            for slot in self.slots:
                if slot.idle:
                    self._poll(slot)
            self._polled_at = time.monotonic()

    def may_insert(self, in_flight: int, table: str = SAMPLED_TABLE) -> bool:
        """Whether another explorer may set to work for the table, while others are making `in_flight` traces for it.

        After a failed push, one explorer at a time tries again, with a pause between.
        """
        if self._push_error and (in_flight or time.monotonic() - self._push_failed_at < _POLL_SECONDS):
            return False
        if not self._stats:
            return False
        if table == SAMPLED_TABLE:
            needs_traces = not self._has_min_traces(in_flight)
        else:  # its traces may have been lost with a shard, and then no draw would ever release the limiter
            needs_traces = not in_flight and self._held(table).credit <= 0
        return needs_traces or self._limiters[table].may_insert(in_flight)

    def may_sample(self, count: int) -> bool:
        """Whether the learner may draw that many. The sampled table must be able to give them all."""
        return self._has_min_traces() and self._limiters[SAMPLED_TABLE].may_sample(count)

    def pushed(self, receipt: PushReceipt) -> None:
        """Notes that a shard has taken an explorer's traces."""
        self._push_error = ""
        for table, count in receipt.counts.items():
            self._limiters[table].inserted(count)
        if not self._has_min_traces():
            self._limiters[SAMPLED_TABLE].drop_excess_credit()
        if receipt.shard in self._stats:  # only a poll brings back a shard that is down
            self._on_stats(receipt.shard, receipt.stats)

    def push_failed(self, cause: str) -> None:
        """Notes that no shard took an explorer's traces. A full or read-only server still answers polls."""
        if not self.outage:
            _log.warning("the replay buffer takes no traces: %s", cause)
        self._push_error, self._push_failed_at = cause, time.monotonic()

    def sampled(self, count: int, table: str = SAMPLED_TABLE) -> None:
        """Notes that the learner has drawn that many traces, including those for batches that it makes ahead."""
        self._limiters[table].sampled(count)
        if table != SAMPLED_TABLE:
            self._limiters[table].drop_debt()

    def save(self) -> None:
        for slot in self.slots:
            if slot.ready:
                self._pool.call(slot, Shard.save)

    def _has_min_traces(self, in_flight: int = 0) -> bool:
        """Whether the sampled table holds `replay.min_traces`, or is full with fewer."""
        held = [stats.tables[SAMPLED_TABLE] for stats in self._stats.values()]
        is_full = any(stats.evicted for stats in held)
        return is_full or sum(stats.records for stats in held) + in_flight >= self._config.min_traces

    def _held(self, table: str) -> TableStats:
        return total_of([stats.tables[table] for stats in self._stats.values()])

    def traces_held(self) -> int:
        return sum(stats.records for stats in self._stats.values())

    def _poll(self, slot: Slot[Shard]) -> None:
        on_stats, on_unavailable = partial(self._on_stats, slot.spec.index), partial(self._on_unavailable, slot)
        self._pool.call(slot, Shard.stats, then=on_stats, if_unavailable=on_unavailable)

    def _on_stats(self, index: int, stats: ShardStats) -> None:
        self._stats[index] = stats
        self._recorder.record_shard(index, stats, self._config.shard_bytes)
        self._record_tables()
        if self._poll_error and len(self._stats) == len(self.slots):
            _log.info("the replay buffer is back, with %d traces", self.traces_held())
            self._poll_error = ""

    def _on_unavailable(self, slot: Slot[Shard], error: ShardUnavailableError) -> None:
        if not self.outage:
            _log.warning("waiting for the replay buffer: %s", error)
        self._poll_error = str(error)
        self._mark_down(slot)

    def _mark_down(self, slot: Slot[Shard]) -> None:
        self._stats.pop(slot.spec.index, None)
        self._recorder.record_shard(slot.spec.index, None, self._config.shard_bytes)
        self._record_tables()

    def _record_tables(self) -> None:
        for table in self._limiters:
            held = self._held(table)
            self._recorder.record_table(table, held.records, held.bytes)


def _explorers_lead(config: Config) -> float:
    """How many traces the explorers may be ahead: the learner's present call and its next two, and a call of each."""
    inserts_per_call = config.learner.batch_size * config.learner.steps_per_call / config.replay.samples_per_insert
    return 3 * inserts_per_call + (config.explorers.count or 1) * config.explorers.traces_per_call
