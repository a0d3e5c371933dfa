"""A shard in this process's memory. Under Ray, each lives in an actor."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from unrender.replay import snapshot
from unrender.replay.shard import Record, ShardStats


class MemoryShard:
    """It starts with what `path` holds, and saves to it."""

    def __init__(self, capacity_bytes: int, path: Path) -> None:
        self._capacity_bytes = capacity_bytes
        self._path = path
        self._data: list[bytes] = []
        self._edges = [0]  # record i runs from edge i to edge i + 1
        self._oldest = 0
        self._bytes = 0
        self._evicted = 0
        for record in snapshot.read(path):
            self.push([record])

    def push(self, records: Sequence[Record]) -> ShardStats:
        for data, priority in records:
            self._data.append(data)
            self._edges.append(self._edges[-1] + priority)
            self._bytes += len(data)
        while self._bytes > self._capacity_bytes:
            self._bytes -= len(self._data[self._oldest])
            self._data[self._oldest] = b""
            self._oldest += 1
            self._evicted += 1
        if 2 * self._oldest > len(self._data):
            del self._data[: self._oldest], self._edges[: self._oldest]
            self._oldest = 0
        return self.stats()

    def sample(self, places: Sequence[float]) -> list[bytes]:
        start, length = self._edges[self._oldest], self.stats().priority
        if not length:
            return []
        return [self._data[bisect_right(self._edges, start + int(place * length)) - 1] for place in places]

    def stats(self) -> ShardStats:
        priority = self._edges[-1] - self._edges[self._oldest]
        return ShardStats(len(self._data) - self._oldest, self._bytes, priority, self._evicted)

    def save(self) -> None:
        priorities = (end - start for start, end in pairwise(self._edges[self._oldest :]))
        snapshot.write(self._path, map(Record, self._data[self._oldest :], priorities))
