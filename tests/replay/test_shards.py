"""One suite for every kind of shard. Each class here holds one that the tests can start, kill and save."""

import uuid
from collections import Counter
from functools import partial

import numpy as np
import pytest
import redis

from unrender.actors.backends.backend import WorkerSpec
from unrender.replay.buffer import ReplayBuffer
from unrender.replay.memory import MemoryShard
from unrender.replay.redis_scripts import OVERHEAD_BYTES
from unrender.replay.redis_shard import RedisShard
from unrender.replay.shard import Record, ShardUnavailableError, TableStats
from unrender.replay.tables import Table

CAPACITY = 2000
"""That of each of the two tables."""
TABLES = (Table("sampled"), Table("found", max_samples_per_insert=10))


class ShardInProcess:
    """It cannot be killed, so it is left out of the tests that do that."""

    overhead = 0

    def __init__(self, request):
        self.shard = MemoryShard(2 * CAPACITY, request.getfixturevalue("tmp_path") / "shard", TABLES)

    def kill(self):
        pass


class ShardInActor:
    overhead = 0

    def __init__(self, request):
        self._backend = request.getfixturevalue("ray_backend")
        build = partial(MemoryShard, 2 * CAPACITY, request.getfixturevalue("tmp_path") / "shard", TABLES)
        self._spec = WorkerSpec("shard", uuid.uuid4().int % 10**9, build)
        self.shard = self._backend.shard_client(self._spec)
        self.start()

    def start(self):
        self._handle = self._backend.start(self._spec)
        self._handle.started.result(60)

    def kill(self):
        self._handle.stop()

    def save(self):
        self.shard.save()


class ShardInRedis:
    overhead = OVERHEAD_BYTES

    def __init__(self, request):
        server = request.getfixturevalue("redis_server")
        self.shard = RedisShard(2 * CAPACITY, server.url, "run", 0, TABLES)
        self.start, self.kill, self.save = server.start, server.kill, redis.Redis.from_url(server.url).save


KILLABLE = [
    pytest.param(ShardInActor, marks=pytest.mark.ray),
    pytest.param(ShardInRedis, marks=pytest.mark.needs("redis-server")),
]
killable_only = pytest.mark.parametrize("hosted", KILLABLE, indirect=True)


@pytest.fixture(params=[ShardInProcess, *KILLABLE])
def hosted(request):
    hosted = request.param(request)
    yield hosted
    hosted.kill()


def held(shard, table="sampled"):
    """Returns the table's records in order, each as many times as its priority."""
    total = shard.stats().tables[table].priority
    return shard.sample([(position + 0.5) / total for position in range(total)], table)


def test_records_are_drawn_by_priority(hosted):
    shard = hosted.shard
    assert shard.stats()[:4] == (0, 0, 0, 0)
    assert shard.sample([0.5]) == []
    assert shard.push([Record(b"a", 1), Record(b"\0\xff", 3), Record(b"a", 1)])[:4] == (
        3,
        4 + 3 * hosted.overhead,
        5,
        0,
    )
    assert held(shard) == [b"a", b"\0\xff", b"\0\xff", b"\0\xff", b"a"]
    assert shard.sample([0, np.nextafter(1, 0).item()]) == [b"a", b"a"]


def test_it_holds_the_newest_records_that_fit(hosted):
    rng, expected, evicted = np.random.default_rng(0), [], 0
    for _ in range(60):
        size = 3000 if rng.random() < 0.1 else 500
        records = [Record(rng.bytes(rng.integers(1, size)), int(rng.integers(1, 5))) for _ in range(3)]
        expected += records
        while sum(len(record.data) + hosted.overhead for record in expected) > CAPACITY:
            evicted += bool(expected.pop(0))
        size = sum(len(record.data) + hosted.overhead for record in expected)
        assert hosted.shard.push(records)[:4] == (len(expected), size, sum(row.priority for row in expected), evicted)
        assert held(hosted.shard) == [data for data, priority, _ in expected for _ in range(priority)]


def test_a_table_evicts_only_its_own_records_and_keeps_its_own_credit(hosted):
    shard = hosted.shard
    shard.push([Record(b"slow", 3, "found"), Record(b"fast", 1)])
    stats = shard.push([Record(bytes(500), 1)] * 20)
    assert stats.tables["found"] == TableStats(1, 4 + hosted.overhead, 3, evicted=0, credit=10)
    assert stats.bytes == stats.tables["sampled"].bytes + 4 + hosted.overhead
    assert held(shard, "found") == [b"slow"] * 3
    assert set(held(shard)) == {bytes(500)}
    assert shard.stats().tables["found"].credit == 7
    found = shard.push([Record(bytes(800), 1, "found")] * 20).tables["found"]
    assert (found.records, found.credit) == (2, 20)


@killable_only
def test_a_killed_shard_is_unavailable_and_comes_back_with_what_it_saved(hosted):
    shard = hosted.shard
    shard.push([Record(b"saved", 2), Record(b"found", 1, "found")])
    hosted.save()
    shard.push([Record(b"lost", 1)])
    hosted.kill()
    with pytest.raises(ShardUnavailableError):
        for _ in range(1000):  # Ray kills in the background
            shard.stats()
    hosted.start()
    assert held(shard) == [b"saved", b"saved"]
    assert held(shard, "found") == [b"found"]


@killable_only
def test_the_buffer_draws_across_shards_by_priority_and_works_round_a_dead_one(hosted, tmp_path):
    buffer = ReplayBuffer([hosted.shard, MemoryShard(CAPACITY, tmp_path / "other", TABLES)], TABLES)
    rng = np.random.default_rng(0)
    assert buffer.sample(1, rng) == []
    assert buffer.push([Record(b"first", 3)], preferred_shard=0).shard == 0
    assert buffer.push([Record(b"second", 1)], preferred_shard=1).shard == 1
    assert 190 < Counter(buffer.sample(1, rng)[0] for _ in range(300))[b"first"] < 260
    hosted.kill()
    assert any(buffer.push([Record(b"second", 1)], preferred_shard=0).shard == 1 for _ in range(1000))
    assert {data for _ in range(20) for data in buffer.sample(2, rng)} == {b"second"}


@pytest.mark.needs("redis-server")
def test_redis_keeps_runs_apart_and_passwords_out_of_errors(redis_server, monkeypatch):
    RedisShard(CAPACITY, redis_server.url, "one", 0).push([Record(b"a", 1)])
    assert RedisShard(CAPACITY, redis_server.url, "two", 0).stats().records == 0
    with pytest.raises(ShardUnavailableError, match="password") as caught:
        RedisShard(CAPACITY, redis_server.url.replace(redis_server.password, "mistyped"), "one", 0).stats()
    assert "mistyped" not in str(caught.value)
    monkeypatch.setenv("UNRENDER_REDIS_PASSWORD", redis_server.password)
    assert RedisShard(CAPACITY, f"redis://127.0.0.1:{redis_server.port}", "one", 0).stats().records == 1
