"""The shards seen as one buffer, which keeps working as long as any of them answers."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

import numpy as np

from unrender.contracts.trace import SAMPLED_TABLE
from unrender.replay.shard import Record, Shard, ShardStats, ShardUnavailableError
from unrender.replay.tables import ONE_TABLE, Table, divide_batch

_SAMPLES_BETWEEN_REFRESHES = 32


class PushReceipt(NamedTuple):
    """The index of the shard that took a push, its statistics afterwards, and how many traces each table got."""

    shard: int
    stats: ShardStats
    counts: Mapping[str, int]


class ReplayBuffer:
    """One worker's client of all shards. Explorers spread their traces evenly, so any one shard gives a fair batch.

    `ranks` is how many clients sample in step, and so share the tables' credit.
    """

    def __init__(self, shards: Sequence[Shard], tables: Sequence[Table] = ONE_TABLE, ranks: int = 1) -> None:
        self._shards = shards
        self._tables = tables
        self._ranks = ranks
        self._sample_calls = 0
        self._forget_stats()

    def push(self, records: Sequence[Record], preferred_shard: int) -> PushReceipt:
        """Gives the records to the preferred shard, counted modulo their number, or else to the next that answers."""
        for offset in range(len(self._shards)):
            index = (preferred_shard + offset) % len(self._shards)
            try:
                stats = self._shards[index].push(records)
                return PushReceipt(index, stats, Counter(record.table for record in records))
            except ShardUnavailableError as error:
                cause = str(error)
        raise ShardUnavailableError(cause)

    def sample(self, count: int, rng: np.random.Generator) -> list[bytes]:
        """Returns the records of `sample_by_table` in one list."""
        return list(chain.from_iterable(self.sample_by_table(count, rng).values()))

    def sample_by_table(self, count: int, rng: np.random.Generator) -> dict[str, list[bytes]]:
        """Draws `count` records, with replacement, or none if no shard that answers has any in the sampled table.

        Each other table gives its share as far as its credit goes, which is spread over the batches until the next
        refresh.
        """
        if self._sample_calls % _SAMPLES_BETWEEN_REFRESHES == 0 or not self._priorities[SAMPLED_TABLE].any():
            self._refresh_stats()
        self._sample_calls += 1
        if not self._priorities[SAMPLED_TABLE].any():
            return {}
        limits = {name: credit / (_SAMPLES_BETWEEN_REFRESHES * self._ranks) for name, credit in self._credits.items()}
        counts = divide_batch(self._tables, count, limits, rng)
        drawn = {name: self._sample_table(name, own_count, rng) for name, own_count in counts.items()}
        rest = count - sum(map(len, drawn.values()))
        drawn[SAMPLED_TABLE] = self._sample_table(SAMPLED_TABLE, rest, rng)
        return drawn if len(drawn[SAMPLED_TABLE]) == rest else {}

    def _sample_table(self, table: str, count: int, rng: np.random.Generator) -> list[bytes]:
        """Draws from one shard, which is chosen by its share of the table's total priority."""
        priorities = self._priorities[table]
        while count and priorities.any():
            index = int(rng.choice(len(self._shards), p=priorities / priorities.sum()))
            with suppress(ShardUnavailableError):
                if records := self._shards[index].sample(rng.random(count).tolist(), table):
                    return records
            priorities[index] = 0
        return []

    def _forget_stats(self) -> None:
        self._priorities = {table.name: np.zeros(len(self._shards)) for table in self._tables}  # by shard, as last seen
        self._credits = dict.fromkeys(self._priorities, 0)

    def _refresh_stats(self) -> None:
        self._forget_stats()
        for index, shard in enumerate(self._shards):
            with suppress(ShardUnavailableError):
                for name, stats in shard.stats().tables.items():
                    self._priorities[name][index] = stats.priority
                    self._credits[name] += stats.credit
