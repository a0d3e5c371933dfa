"""The shard contract: a first-in, first-out store of encoded traces, capped in bytes and sampled by priority."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol


class Record(NamedTuple):
    """A record is drawn in proportion to its priority, which is 1 or more."""

    data: bytes
    priority: int


class ShardStats(NamedTuple):
    records: int
    bytes: int
    priority: int
    """The sum over its records."""
    evicted: int


class ShardUnavailableError(Exception):
    """The shard does not answer now. It may later."""


class Shard(Protocol):
    def push(self, records: Sequence[Record]) -> ShardStats:
        """Adds the records, then evicts the oldest until the rest fit."""

    def sample(self, places: Sequence[float]) -> list[bytes]:
        """With the records laid end to end from 0 to 1, each as long as its priority, those at `places`.

        So the caller holds the randomness. An empty shard gives none.
        """

    def stats(self) -> ShardStats: ...

    def save(self) -> None:
        """Makes the records outlive the shard's process, where that is up to the shard."""
