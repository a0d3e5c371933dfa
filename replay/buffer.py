"""The shards seen as one buffer, which keeps working as long as any of them answers."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from unrender.replay.shard import Record, Shard, ShardStats, ShardUnavailableError

_SAMPLES_BETWEEN_REFRESHES = 32


class PushReceipt(NamedTuple):
    """The index of the shard that took a push, and its statistics afterwards."""

    shard: int
    stats: ShardStats


class ReplayBuffer:
    """One worker's client of all shards. Explorers spread their traces evenly, so any one shard gives a fair batch."""

    def __init__(self, shards: Sequence[Shard]) -> None:
        self._shards = shards
        self._priorities = np.zeros(0)  # each shard's total, as last seen
        self._sample_calls = 0

    def push(self, records: Sequence[Record], preferred_shard: int) -> PushReceipt:
        """Gives the records to the preferred shard, counted modulo their number, or else to the next that answers."""
        for offset in range(len(self._shards)):
            index = (preferred_shard + offset) % len(self._shards)
            try:
                return PushReceipt(index, self._shards[index].push(records))
            except ShardUnavailableError as error:
                cause = str(error)
        raise ShardUnavailableError(cause)

    def sample(self, count: int, rng: np.random.Generator) -> list[bytes]:
        """Draws `count` records, with replacement, from one shard that is chosen by its share of the total priority.

        The list is empty if no shard that answers has any records.
        """
        if self._sample_calls % _SAMPLES_BETWEEN_REFRESHES == 0 or not self._priorities.any():
            self._refresh_priorities()
        self._sample_calls += 1
        while self._priorities.any():
            index = int(rng.choice(len(self._shards), p=self._priorities / self._priorities.sum()))
            with suppress(ShardUnavailableError):
                if records := self._shards[index].sample(rng.random(count).tolist()):
                    return records
            self._priorities[index] = 0
        return []

    def _refresh_priorities(self) -> None:
        self._priorities = np.zeros(len(self._shards))
        for index, shard in enumerate(self._shards):
            with suppress(ShardUnavailableError):
                self._priorities[index] = shard.stats().priority
