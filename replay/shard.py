"""The shard contract: for each table, a first-in, first-out store of traces, capped in bytes and drawn by priority."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from unrender.contracts.trace import SAMPLED_TABLE


class Record(NamedTuple):
    """An encoded trace. Within its table it is drawn in proportion to its priority, which is 1 or more."""

    data: bytes
    priority: int
    table: str = SAMPLED_TABLE


class TableStats(NamedTuple):
    """What a shard holds of one table."""

    records: int = 0
    bytes: int = 0
    priority: int = 0
    """The sum over its records."""
    evicted: int = 0
    """How many records it has dropped to make room. Any at all mean that it is full."""
    credit: int = 0
    """How many more draws its inserts have earned. It is at most what the records that it still holds did earn."""


class ShardStats(NamedTuple):
    """What a shard holds now. The numbers are sums over its `tables`."""

    records: int
    bytes: int
    priority: int
    evicted: int
    tables: Mapping[str, TableStats] = {}

    @classmethod
    def of(cls, tables: Mapping[str, TableStats]) -> "ShardStats":
        total = total_of(list(tables.values()))
        return cls(total.records, total.bytes, total.priority, total.evicted, tables)


def total_of(stats: Sequence[TableStats]) -> TableStats:
    return TableStats(*map(sum, zip(*stats, strict=True)))


class ShardUnavailableError(Exception):
    """The shard does not answer now. It may later."""


class Shard(Protocol):
    def push(self, records: Sequence[Record]) -> ShardStats:
        """Adds the records, then evicts each table's oldest until the rest fit. Returns the statistics after that."""

    def sample(self, positions: Sequence[float], table: str = SAMPLED_TABLE) -> list[bytes]:
        """Returns the table's record at each position in [0, 1), or nothing if it is empty.

        The records are laid end to end over that range, each with a length in proportion to its priority. So uniform
        positions give prioritized samples, and the caller supplies all the randomness. The draws are charged to the
        table's credit, but it is the caller that keeps within it.
        """

    def stats(self) -> ShardStats: ...

    def save(self) -> None:
        """Makes the records outlive the shard's process, unless a server sees to that by itself."""
