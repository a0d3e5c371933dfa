"""The shards as one buffer, which goes on while any of them answers."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from unrender.replay.shard import Record, Shard, ShardStats, ShardUnavailableError

_DRAWS_BETWEEN_STATS = 32


class ReplayBuffer:
    """One client's view. Explorers deal their traces round the shards, so any one shard gives a fair batch."""

    def __init__(self, shards: Sequence[Shard]) -> None:
        self._shards = shards
        self._priorities = np.zeros(0)
        self._draws = 0

    def push(self, records: Sequence[Record], first_choice: int) -> tuple[int, ShardStats]:
        """Gives the shard that took the records, and its state after."""
        for offset in range(len(self._shards)):
            index = (first_choice + offset) % len(self._shards)
            try:
                return index, self._shards[index].push(records)
            except ShardUnavailableError as error:
                cause = str(error)
        raise ShardUnavailableError(cause)

    def sample(self, count: int, rng: np.random.Generator) -> list[bytes]:
        """`count` records from one shard, chosen by its share of all priority. None if no shard has any."""
        if self._draws % _DRAWS_BETWEEN_STATS == 0 or not self._priorities.any():
            self._priorities = np.zeros(len(self._shards))
            for index, shard in enumerate(self._shards):
                with suppress(ShardUnavailableError):
                    self._priorities[index] = shard.stats().priority
        self._draws += 1
        while self._priorities.any():
            index = int(rng.choice(len(self._shards), p=self._priorities / self._priorities.sum()))
            with suppress(ShardUnavailableError):
                if records := self._shards[index].sample(rng.random(count).tolist()):
                    return records
            self._priorities[index] = 0
        return []
