"""A shard in this process's memory. Under Ray, each lives in an actor."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from unrender.contracts.trace import SAMPLED_TABLE
from unrender.replay import snapshot
from unrender.replay.shard import Record, ShardStats, TableStats
from unrender.replay.tables import ONE_TABLE, Table, capacities


class MemoryShard:
    """It starts with the records of the snapshot at `path`, if there is one, and saves to that file.

    That holds the sampled table. Each other table has a file of the same name, in a subfolder.
    """

    def __init__(self, capacity_bytes: int, path: Path, tables: Sequence[Table] = ONE_TABLE) -> None:
        sizes = capacities(tables, capacity_bytes)
        self._queues = {table.name: _Queue(sizes[table.name], table.credit_per_insert) for table in tables}
        self._paths = {name: snapshot.folder_of(path.parent, name) / path.name for name in self._queues}
        for name, queue in self._queues.items():
            for record in snapshot.read(self._paths[name]):
                queue.push(record)

    def push(self, records: Sequence[Record]) -> ShardStats:
        for record in records:
            self._queues[record.table].push(record)
        return self.stats()

    def sample(self, positions: Sequence[float], table: str = SAMPLED_TABLE) -> list[bytes]:
        return self._queues[table].sample(positions)

    def stats(self) -> ShardStats:
        return ShardStats.of({name: queue.stats() for name, queue in self._queues.items()})

    def save(self) -> None:
        for name, queue in self._queues.items():
            snapshot.write(self._paths[name], queue.records())


class _Queue:
    """One table's records, from the oldest on."""

    def __init__(self, capacity_bytes: int, credit_per_insert: float) -> None:
        self._capacity_bytes = capacity_bytes
        self._credit_per_insert = credit_per_insert
        self._data: list[bytes] = []
        self._priority_sums = [0]  # running sums: record i spans from entry i to entry i + 1
        self._oldest = 0  # the index of the oldest record that has not been evicted
        self._bytes = 0
        self._evicted = 0
        self._credit = 0.0

    def __len__(self) -> int:
        return len(self._data) - self._oldest

    def push(self, record: Record) -> None:
        self._data.append(record.data)
        self._priority_sums.append(self._priority_sums[-1] + record.priority)
        self._bytes += len(record.data)
        while self._bytes > self._capacity_bytes:
            self._bytes -= len(self._data[self._oldest])
            self._data[self._oldest] = b""
            self._oldest += 1
            self._evicted += 1
        if 2 * self._oldest > len(self._data):  # the lists are compacted seldom, so that a push stays cheap
            del self._data[: self._oldest], self._priority_sums[: self._oldest]
            self._oldest = 0
        self._credit = min(self._credit + self._credit_per_insert, self._credit_per_insert * len(self))

    def sample(self, positions: Sequence[float]) -> list[bytes]:
        sums, total = self._priority_sums, self.stats().priority
        if not total:
            return []
        if self._credit_per_insert:
            self._credit -= len(positions)
        start = sums[self._oldest]
        return [self._data[bisect_right(sums, start + int(position * total)) - 1] for position in positions]

    def stats(self) -> TableStats:
        priority = self._priority_sums[-1] - self._priority_sums[self._oldest]
        return TableStats(len(self), self._bytes, priority, self._evicted, math.floor(self._credit))

    def records(self) -> Iterator[Record]:
        priorities = (end - start for start, end in pairwise(self._priority_sums[self._oldest :]))
        return map(Record, self._data[self._oldest :], priorities)
