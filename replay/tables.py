"""Tables: the named parts of the replay buffer, each with its own share of a batch and its own limits."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from unrender.contracts.trace import SAMPLED_TABLE

NAME_PATTERN = r"[a-z_]+"
"""A table's name goes into paths and Redis keys."""
_MAX_REUSE_FACTOR = 16
"""A table whose traces come slowly may be drawn from this many times as often as `replay.samples_per_insert` says."""
_CAPACITY_FACTOR = 0.2
"""The other tables are small for their share, so that the traces of a program that has been beaten soon leave."""


@dataclass(frozen=True)
class Table:
    """A table evicts only its own traces. Every run has the sampled table, and the learner waits for no other."""

    name: str
    share: float = 1.0
    """Its weight in each batch, relative to the other tables'."""
    capacity_share: float = 1.0
    """Its weight in the capacity, likewise."""
    max_samples_per_insert: float = 32.0
    """The credit, in draws, that each new trace earns the table. The sampled table needs none."""

    def __post_init__(self) -> None:
        if not re.fullmatch(NAME_PATTERN, self.name):
            raise ValueError(f"a table's name may have only a-z and _, unlike {self.name!r}")
        if min(self.share, self.capacity_share, self.max_samples_per_insert) <= 0:
            raise ValueError(f"a table's shares and limit must be above 0, unlike those of {self}")

    @property
    def credit_per_insert(self) -> float:
        return 0.0 if self.name == SAMPLED_TABLE else self.max_samples_per_insert


ONE_TABLE = (Table(SAMPLED_TABLE),)


def tables_of(shares: Mapping[str, float], samples_per_insert: float) -> tuple[Table, ...]:
    """The tables of a run that has these shares of a batch, by name, and that `replay.samples_per_insert`."""
    most = _MAX_REUSE_FACTOR * samples_per_insert
    return tuple(
        Table(name, share, share if name == SAMPLED_TABLE else _CAPACITY_FACTOR * share, most)
        for name, share in shares.items()
    )


def capacities(tables: Sequence[Table], total_bytes: int) -> dict[str, int]:
    """Divides a capacity among the tables."""
    total_share = sum(table.capacity_share for table in tables)
    return {table.name: int(total_bytes * (table.capacity_share / total_share)) for table in tables}


def divide_batch(
    tables: Sequence[Table], size: int, limits: Mapping[str, float], rng: np.random.Generator
) -> dict[str, int]:
    """Returns how many traces of a batch come from each table but the sampled one, which gives the rest.

    What a table's limit keeps it from taking goes to the others, by their shares. Counts are rounded at random, so
    that they are right on average.
    """
    counts: dict[str, int] = {}
    shares_left = sum(table.share for table in tables)
    limited = [table for table in tables if table.name != SAMPLED_TABLE]
    for table in sorted(limited, key=lambda table: limits[table.name] / table.share):
        wanted = max(0, min(limits[table.name], size * table.share / shares_left))
        counts[table.name] = count = min(size, int(wanted + rng.random()))
        size, shares_left = size - count, shares_left - table.share
    return counts
