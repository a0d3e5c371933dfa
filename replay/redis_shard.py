"""A shard on a Redis server.

Its records are the members of a sorted set, each scored by the running sum of priorities at its end and prefixed
with that sum to keep equal records apart. A hash beside it holds the totals. Lua scripts keep the two in step.

In the hash, `first` and `last` are the running sums at the start of the oldest record and at the end of the newest.
"""

import os
import re
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import redis

from unrender.replay.shard import Record, ShardStats, ShardUnavailableError

FORMAT_VERSION = 1
PASSWORD_VARIABLE = "UNRENDER_REDIS_PASSWORD"
_TIMEOUT_SECONDS = 5
_PREFIX_BYTES = 8
"""The length of the running sum, a packed double, that each member starts with."""

# Every script starts with this.
_PRELUDE = """
local records, totals = KEYS[1], KEYS[2]
if redis.call('EXISTS', records, totals) == 1 then redis.call('DEL', records, totals) end -- the server evicted one
local saved = redis.call('HMGET', totals, 'first', 'last', 'bytes', 'evicted')
local first, last, bytes, evicted = saved[1] or 0, saved[2] or 0, saved[3] or 0, saved[4] or 0
local function stats() return {redis.call('ZCARD', records), bytes + 0, last - first, evicted + 0} end
"""
# ARGV holds the capacity in bytes, then the data and the priority of each record.
_PUSH = """
for i = 2, #ARGV, 2 do
    last, bytes = last + ARGV[i + 1], bytes + #ARGV[i]
    redis.call('ZADD', records, last, struct.pack('d', last) .. ARGV[i])
end
while bytes + 0 > ARGV[1] + 0 do
    local oldest = redis.call('ZPOPMIN', records)
    first, bytes, evicted = oldest[2], bytes - (#oldest[1] - 8), evicted + 1
end
redis.call('HSET', totals, 'first', first, 'last', last, 'bytes', bytes, 'evicted', evicted)
return stats()
"""
# ARGV holds the positions.
_SAMPLE = """
local found = {}
for i = 1, last - first > 0 and #ARGV or 0 do
    local position = first + math.floor(ARGV[i] * (last - first)) + 1
    found[i] = redis.call('ZRANGEBYSCORE', records, position, '+inf', 'LIMIT', 0, 1)[1]
end
return found
"""


def without_password(url: str) -> str:
    """Returns the URL without its user, password and query, so that it can be logged."""
    return re.sub(r"(?<=://).*@", "", url).partition("?")[0]


class RedisShard:
    """A client, which may be copied to other processes. It never retries: a retried push could insert twice."""

    def __init__(self, capacity_bytes: int, url: str, run_id: str, index: int) -> None:
        self._capacity_bytes = capacity_bytes
        self._url = url
        self._password = os.environ.get(PASSWORD_VARIABLE)
        self._keys = [f"unrender:v{FORMAT_VERSION}:{run_id}:{index}:{kind}" for kind in ("records", "totals")]

    def push(self, records: Sequence[Record]) -> ShardStats:
        return ShardStats(*self._run(_PUSH, self._capacity_bytes, *chain.from_iterable(records)))

    def sample(self, positions: Sequence[float]) -> list[bytes]:
        return [member[_PREFIX_BYTES:] for member in self._run(_SAMPLE, *positions)]

    def stats(self) -> ShardStats:
        return ShardStats(*self._run("return stats()"))

    def save(self) -> None:
        """Does nothing, since the server's own persistence keeps the records."""

    def __getstate__(self) -> dict[str, Any]:
        """A copy opens a connection of its own."""
        return {name: value for name, value in vars(self).items() if name != "_client"}

    @cached_property
    def _client(self) -> redis.Redis:
        return redis.Redis.from_url(
            self._url, password=self._password, socket_timeout=_TIMEOUT_SECONDS, socket_connect_timeout=_TIMEOUT_SECONDS
        )

    def _run(self, script: str, *arguments: Any) -> Any:
        try:
            return self._client.register_script(_PRELUDE + script)(self._keys, arguments)
        except (redis.RedisError, ValueError, TypeError) as error:  # the last two come from a wrong URL
            raise ShardUnavailableError(f"Redis at {without_password(self._url)}: {error}") from None
