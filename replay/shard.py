"""The shard contract: a first-in, first-out store of encoded traces, capped in bytes and sampled by priority."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol


class Record(NamedTuple):
    """An encoded trace. It is drawn in proportion to its priority, which is 1 or more."""

    data: bytes
    priority: int


class ShardStats(NamedTuple):
    """What a shard holds now."""

    records: int
    bytes: int
    priority: int
    """The sum over its records."""
    evicted: int
    """How many records it has dropped to make room. Any at all mean that it is full."""


class ShardUnavailableError(Exception):
    """The shard does not answer now. It may later."""


class Shard(Protocol):
    def push(self, records: Sequence[Record]) -> ShardStats:
        """Adds the records, then evicts the oldest until the rest fit. Returns the statistics after that."""

    def sample(self, positions: Sequence[float]) -> list[bytes]:
        """Returns the record at each position in [0, 1), or nothing if the shard is empty.

        The records are laid end to end over that range, each with a length in proportion to its priority. So uniform
        positions give prioritized samples, and the caller supplies all the randomness.
        """

    def stats(self) -> ShardStats: ...

    def save(self) -> None:
        """Makes the records outlive the shard's process, unless a server sees to that by itself."""
