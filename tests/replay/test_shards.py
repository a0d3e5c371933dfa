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
from unrender.replay.redis_shard import RedisShard
from unrender.replay.shard import Record, ShardStats, ShardUnavailableError

CAPACITY = 100


class ShardInProcess:
    """It cannot be killed, so it is left out of the tests that do that."""

    def __init__(self, request):
        self.shard = MemoryShard(CAPACITY, request.getfixturevalue("tmp_path") / "shard")

    def kill(self):
        pass


class ShardInActor:
    def __init__(self, request):
        self._backend = request.getfixturevalue("ray_backend")
        build = partial(MemoryShard, CAPACITY, request.getfixturevalue("tmp_path") / "shard")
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
    def __init__(self, request):
        server = request.getfixturevalue("redis_server")
        self.shard = RedisShard(CAPACITY, server.url, "run", 0)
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


def held(shard):
    """Returns the shard's records in order, each as many times as its priority."""
    total = shard.stats().priority
    return shard.sample([(position + 0.5) / total for position in range(total)])


def test_records_are_drawn_by_priority(hosted):
    shard = hosted.shard
    assert shard.stats() == ShardStats(0, 0, 0, 0)
    assert shard.sample([0.5]) == []
    assert shard.push([Record(b"a", 1), Record(b"\0\xff", 3), Record(b"a", 1)]) == ShardStats(3, 4, 5, 0)
    assert held(shard) == [b"a", b"\0\xff", b"\0\xff", b"\0\xff", b"a"]
    assert shard.sample([0, np.nextafter(1, 0).item()]) == [b"a", b"a"]


def test_it_holds_the_newest_records_that_fit(hosted):
    rng, expected, evicted = np.random.default_rng(0), [], 0
    for _ in range(60):
        size = 120 if rng.random() < 0.05 else 30
        records = [Record(rng.bytes(rng.integers(1, size)), int(rng.integers(1, 5))) for _ in range(3)]
        expected += records
        while sum(len(data) for data, _ in expected) > CAPACITY:
            evicted += bool(expected.pop(0))
        sizes, priorities = [len(data) for data, _ in expected], [priority for _, priority in expected]
        assert hosted.shard.push(records) == ShardStats(len(expected), sum(sizes), sum(priorities), evicted)
        assert held(hosted.shard) == [data for data, priority in expected for _ in range(priority)]


@killable_only
def test_a_killed_shard_is_unavailable_and_comes_back_with_what_it_saved(hosted):
    shard = hosted.shard
    shard.push([Record(b"saved", 2)])
    hosted.save()
    shard.push([Record(b"lost", 1)])
    hosted.kill()
    with pytest.raises(ShardUnavailableError):
        for _ in range(1000):  # Ray kills in the background
            shard.stats()
    hosted.start()
    assert held(shard) == [b"saved", b"saved"]


@killable_only
def test_the_buffer_draws_across_shards_by_priority_and_works_round_a_dead_one(hosted, tmp_path):
    buffer, rng = ReplayBuffer([hosted.shard, MemoryShard(CAPACITY, tmp_path / "other")]), np.random.default_rng(0)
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
