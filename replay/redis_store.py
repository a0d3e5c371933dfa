"""All the traces of one run directory on a Redis server, for the work between launches: copying and moving them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, zip_longest

from unrender.contracts.trace import SAMPLED_TABLE
from unrender.replay.redis_shard import RECORDS_PER_PAGE, RedisConnection, RedisShard, key_prefix
from unrender.replay.shard import Record
from unrender.replay.tables import NAME_PATTERN, Table

_UNLIMITED_BYTES = 1 << 50


class RedisStore:
    """It finds the shards and tables by their keys, so it also sees those that this launch does not have."""

    def __init__(self, url: str, namespace: str) -> None:
        self._url = url
        self._namespace = namespace
        self._connection = RedisConnection(url)
        self.prefix = key_prefix(namespace)

    def tables(self) -> dict[str, list[int]]:
        """Returns the indices of the shards that hold traces of each table."""
        found = defaultdict(list)
        for key in self._keys():
            if match := re.fullmatch(rf"(\d+):(?:({NAME_PATTERN}):)?records", key.removeprefix(self.prefix)):
                found[match[2] or SAMPLED_TABLE].append(int(match[1]))
        return {table: sorted(indices) for table, indices in found.items()}

    def read(self, table: str, indices: Sequence[int], remove: bool = False) -> Iterator[Record]:
        """Yields the table's records from those shards in turn, so that older ones come first."""
        pages = [self._shard(table, index).pages(table, remove) for index in indices]
        for turn in zip_longest(*pages, fillvalue=()):
            yield from chain.from_iterable(turn)

    def add(self, table: str, records: Iterable[Record], shards: int, shard_bytes: int) -> None:
        """Deals the records out to that many shards, which evict as they do in training."""
        _deal(records, [self._shard(table, index, shard_bytes).push for index in range(shards)])

    def rewrite(self, table: str, shards: int, keep: Callable[[bytes], bool] = lambda data: True) -> None:
        """Spreads the table evenly over that many shards. A page moves at a time, so this needs no spare memory."""
        indices = self.tables().get(table, [])
        kept = (record for record in self.read(table, indices, remove=True) if keep(record.data))
        _deal(kept, [self._shard(table, index).put_back for index in range(shards)])
        for index in indices:
            self._shard(table, index).delete_if_empty(table)

    def delete(self) -> None:
        with self._connection.client() as client:
            for key in self._keys():
                client.delete(key)

    def _keys(self) -> set[str]:
        with self._connection.client() as client:
            return {key.decode(errors="replace") for key in client.scan_iter(match=f"{self.prefix}*", count=1000)}

    def _shard(self, table: str, index: int, capacity_bytes: int = _UNLIMITED_BYTES) -> RedisShard:
        return RedisShard(capacity_bytes, self._url, self._namespace, index, [Table(table)])


def _deal(records: Iterable[Record], pushes: Sequence[Callable[[Sequence[Record]], object]]) -> None:
    """Gives the records to the shards in turn, a page at a time."""
    pages: list[list[Record]] = [[] for _ in pushes]
    for number, record in enumerate(records):
        page = pages[index := number % len(pushes)]
        page.append(record)
        if len(page) == RECORDS_PER_PAGE:
            pushes[index](page)
            page.clear()
    for push, page in zip(pushes, pages, strict=True):
        if page:
            push(page)
