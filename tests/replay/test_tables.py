"""How the buffer divides batches among its tables."""

from collections import Counter

import numpy as np
import pytest

from unrender.replay.buffer import ReplayBuffer
from unrender.replay.memory import MemoryShard
from unrender.replay.shard import Record
from unrender.replay.tables import Table, capacities, tables_of

TABLES = (Table("found", 2, max_samples_per_insert=20), Table("sampled", 1), Table("redrawn", 1, capacity_share=2))


@pytest.fixture
def shards(tmp_path):
    return [MemoryShard(10**6, tmp_path / f"shard-{index}", TABLES) for index in range(2)]


def fill(shards, **counts):
    for table, count in counts.items():
        for number in range(count):
            shards[number % 2].push([Record(table.encode(), 1, table)])


def batches(buffer, count, size=16):
    rng = np.random.default_rng(0)
    return [Counter(data.decode() for data in buffer.sample(size, rng)) for _ in range(count)]


@pytest.mark.parametrize(
    ("held", "expected"),
    [
        ({"sampled": 1, "found": 200, "redrawn": 200}, {"sampled": 3, "found": 6, "redrawn": 3}),
        ({"sampled": 1, "found": 200}, {"sampled": 4, "found": 8}),
        ({"sampled": 1, "redrawn": 200}, {"sampled": 6, "redrawn": 6}),
        ({"sampled": 1}, {"sampled": 12}),
        ({"found": 200}, {}),
    ],
)
def test_each_table_has_its_share_of_every_batch_and_an_empty_one_gives_it_away(shards, held, expected):
    fill(shards, **held)
    assert batches(ReplayBuffer(shards, TABLES), 40, size=12) == [expected] * 40


@pytest.mark.parametrize("ranks", [1, 4])
def test_a_handful_of_traces_is_drawn_only_as_often_as_the_table_allows(shards, ranks):
    fill(shards, sampled=1, found=5)
    buffers, rng = [ReplayBuffer(shards, TABLES, ranks) for _ in range(ranks)], np.random.default_rng(0)
    drawn = [buffer.sample(16, rng) for _ in range(150) for buffer in buffers]
    assert {len(batch) for batch in drawn} == {16}
    assert 100 <= sum(batch.count(b"found") for batch in drawn) <= 110
    assert max(batch.count(b"found") for batch in drawn) <= 4


def test_the_capacity_is_divided_by_weight():
    assert capacities(TABLES, 100) == {"found": 25, "sampled": 25, "redrawn": 50}
    assert capacities(tables_of({"sampled": 1}, 2), 100) == {"sampled": 100}
    assert capacities(tables_of({"sampled": 0.5, "found": 0.5}, 2), 601) == {"sampled": 500, "found": 100}


def test_a_launch_without_a_table_leaves_its_traces_for_a_later_one(shards, tmp_path):
    fill(shards, sampled=1, found=1)
    shards[0].save()
    plain = MemoryShard(10**6, tmp_path / "shard-0")
    assert plain.stats().records == 1
    plain.save()
    assert MemoryShard(10**6, tmp_path / "shard-0", TABLES).sample([0], "found") == [b"found"]


@pytest.mark.parametrize("fields", [{"name": "../up"}, {"name": "found", "share": 0}])
def test_a_wrong_table_is_refused(fields):
    with pytest.raises(ValueError, match="a table's"):
        Table(**fields)
