"""A shard in this process's memory. Under Ray, each lives in an actor."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from unrender.replay import snapshot
from unrender.replay.shard import Record, ShardStats


class MemoryShard:
    """It starts with the records of the snapshot at `path`, if there is one, and saves to that file."""

    def __init__(self, capacity_bytes: int, path: Path) -> None:
        self._capacity_bytes = capacity_bytes
        self._path = path
        self._data: list[bytes] = []
        self._priority_sums = [0]  # running sums: record i spans from entry i to entry i + 1
        self._oldest = 0  # the index of the oldest record that has not been evicted
        self._bytes = 0
        self._evicted = 0
        for record in snapshot.read(path):
            self.push([record])

    def push(self, records: Sequence[Record]) -> ShardStats:
        for data, priority in records:
            self._data.append(data)
            self._priority_sums.append(self._priority_sums[-1] + priority)
            self._bytes += len(data)
        while self._bytes > self._capacity_bytes:
            self._bytes -= len(self._data[self._oldest])
            self._data[self._oldest] = b""
            self._oldest += 1
            self._evicted += 1
        if 2 * self._oldest > len(self._data):  # the lists are compacted seldom, so that a push stays cheap
            del self._data[: self._oldest], self._priority_sums[: self._oldest]
            self._oldest = 0
        return self.stats()

    def sample(self, positions: Sequence[float]) -> list[bytes]:
        sums, total = self._priority_sums, self.stats().priority
        if not total:
            return []
        start = sums[self._oldest]
        return [self._data[bisect_right(sums, start + int(position * total)) - 1] for position in positions]

    def stats(self) -> ShardStats:
        priority = self._priority_sums[-1] - self._priority_sums[self._oldest]
        return ShardStats(len(self._data) - self._oldest, self._bytes, priority, self._evicted)

    def save(self) -> None:
        priorities = (end - start for start, end in pairwise(self._priority_sums[self._oldest :]))
        snapshot.write(self._path, map(Record, self._data[self._oldest :], priorities))
