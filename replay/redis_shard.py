"""A shard on a Redis server. `redis_scripts.py` says how it is stored."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import chain
from typing import Any

import redis

from unrender.contracts.trace import SAMPLED_TABLE
from unrender.replay import redis_scripts
from unrender.replay.redis_scripts import PREFIX_BYTES
from unrender.replay.shard import Record, ShardStats, ShardUnavailableError, TableStats
from unrender.replay.tables import ONE_TABLE, Table, capacities

FORMAT_VERSION = 1
PASSWORD_VARIABLE = "UNRENDER_REDIS_PASSWORD"
_TIMEOUT_SECONDS = 5
RECORDS_PER_PAGE = 128


def without_password(url: str) -> str:
    """Returns the URL without its user, password and query, so that it can be logged."""
    return re.sub(r"(?<=://).*@", "", url).partition("?")[0]


def key_prefix(namespace: str) -> str:
    """All keys of one run directory start with this. `INDEX:` follows, and then `TABLE:` unless it is the sampled."""
    return f"unrender:v{FORMAT_VERSION}:{namespace}:"


class RedisConnection:
    """It may be copied to other processes. It never retries: a retried push could insert twice."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._password = os.environ.get(PASSWORD_VARIABLE)

    @contextmanager
    def client(self) -> Iterator[Any]:
        """Yields the `redis.Redis`, and turns its failures into `ShardUnavailableError`."""
        try:
            yield self._client
        except (redis.RedisError, ValueError, TypeError) as error:  # the last two come from a wrong URL
            raise ShardUnavailableError(f"Redis at {without_password(self._url)}: {error}") from None

    def __getstate__(self) -> dict[str, Any]:
        """A copy opens a connection of its own."""
        return {name: value for name, value in vars(self).items() if name != "_client"}

    @cached_property
    def _client(self) -> redis.Redis:
        return redis.Redis.from_url(
            self._url, password=self._password, socket_timeout=_TIMEOUT_SECONDS, socket_connect_timeout=_TIMEOUT_SECONDS
        )


class RedisShard:
    """A client, which may be copied to other processes. Its sizes in bytes include the server's overhead."""

    def __init__(
        self, capacity_bytes: int, url: str, namespace: str, index: int, tables: Sequence[Table] = ONE_TABLE
    ) -> None:
        self._connection = RedisConnection(url)
        self._prefix = f"{key_prefix(namespace)}{index}:"
        sizes = capacities(tables, capacity_bytes)
        self._limits = {table.name: (sizes[table.name], table.credit_per_insert) for table in tables}

    def push(self, records: Sequence[Record]) -> ShardStats:
        return self._add(redis_scripts.PUSH, records)

    def sample(self, positions: Sequence[float], table: str = SAMPLED_TABLE) -> list[bytes]:
        return [member[PREFIX_BYTES:] for member in self._run(redis_scripts.SAMPLE, [table], *positions)]

    def stats(self) -> ShardStats:
        return self._stats_after(redis_scripts.STATS)

    def save(self) -> None:
        """Does nothing, since the server's own persistence keeps the records."""

    def pages(self, table: str, remove: bool = False) -> Iterator[list[Record]]:
        """Yields the table's records from the oldest on, a few at a time, and no more than it held at first."""
        read_to = 0
        for left in range(self.stats().tables[table].records, 0, -RECORDS_PER_PAGE):
            found, read_to = self._run(redis_scripts.READ, [table], read_to, min(left, RECORDS_PER_PAGE), int(remove))
            page = []
            for member, score in zip(found[::2], map(int, found[1::2]), strict=True):
                page.append(Record(member[PREFIX_BYTES:], score - read_to, table))
                read_to = score
            yield page

    def put_back(self, records: Sequence[Record]) -> ShardStats:
        """Pushes records that `pages` has just removed. They need no new room, so a full server takes them too."""
        return self._add(redis_scripts.PUT_BACK, records)

    def delete_if_empty(self, table: str) -> None:
        self._run(redis_scripts.DELETE_IF_EMPTY, [table])

    def _add(self, script: str, records: Sequence[Record]) -> ShardStats:
        numbers = {name: number for number, name in enumerate(self._limits, start=1)}
        rows = ((numbers[record.table], record.data, record.priority) for record in records)
        return self._stats_after(script, *chain.from_iterable(rows))

    def _stats_after(self, script: str, *arguments: Any) -> ShardStats:
        rows = self._run(script, list(self._limits), *arguments)
        return ShardStats.of({name: TableStats(*row) for name, row in zip(self._limits, rows, strict=True)})

    def _run(self, script: str, tables: Sequence[str], *arguments: Any) -> Any:
        stems = [self._prefix if table == SAMPLED_TABLE else f"{self._prefix}{table}:" for table in tables]
        keys = [stem + kind for stem in stems for kind in ("records", "totals")]
        limits = [limit for table in tables for limit in self._limits[table]]
        with self._connection.client() as client:
            return client.register_script(script)(keys, [*limits, *arguments])
