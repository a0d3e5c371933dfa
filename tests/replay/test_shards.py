"""One suite for every back end of the replay buffer."""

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


class ActorBackEnd:
    def __init__(self, request):
        self._backend = request.getfixturevalue("backend")
        build = partial(MemoryShard, CAPACITY, request.getfixturevalue("tmp_path") / "shard")
        self._spec = WorkerSpec("shard", uuid.uuid4().int % 10**9, build)
        self.shard = self._backend.shard_client(self._spec)
        self.start()

    def start(self):
        self._worker = self._backend.start(self._spec)
        self._worker.started.result(60)

    def kill(self):
        self._worker.stop()

    def save(self):
        self.shard.save()


class RedisBackEnd:
    def __init__(self, request):
        server = request.getfixturevalue("redis_server")
        self.shard = RedisShard(CAPACITY, server.url, "run", 0)
        self.start, self.kill, self.save = server.start, server.kill, redis.Redis.from_url(server.url).save


@pytest.fixture(
    params=[
        pytest.param(ActorBackEnd, marks=pytest.mark.ray),
        pytest.param(RedisBackEnd, marks=pytest.mark.needs("redis-server")),
    ]
)
def back_end(request):
    back_end = request.param(request)
    yield back_end
    back_end.kill()


def held(shard):
    total = shard.stats().priority
    return shard.sample([(place + 0.5) / total for place in range(total)])


def test_records_are_drawn_by_priority(back_end):
    shard = back_end.shard
    assert shard.stats() == ShardStats(0, 0, 0, 0)
    assert shard.sample([0.5]) == []
    assert shard.push([Record(b"a", 1), Record(b"\0\xff", 3), Record(b"a", 1)]) == ShardStats(3, 4, 5, 0)
    assert held(shard) == [b"a", b"\0\xff", b"\0\xff", b"\0\xff", b"a"]
    assert shard.sample([0, np.nextafter(1, 0).item()]) == [b"a", b"a"]


def test_it_holds_the_newest_records_that_fit(back_end):
    rng, expected, evicted = np.random.default_rng(0), [], 0
    for _ in range(60):
        size = 120 if rng.random() < 0.05 else 30
        records = [Record(rng.bytes(rng.integers(1, size)), int(rng.integers(1, 5))) for _ in range(3)]
        expected += records
        while sum(len(data) for data, _ in expected) > CAPACITY:
            evicted += bool(expected.pop(0))
        sizes, priorities = [len(data) for data, _ in expected], [priority for _, priority in expected]
        assert back_end.shard.push(records) == ShardStats(len(expected), sum(sizes), sum(priorities), evicted)
        assert held(back_end.shard) == [data for data, priority in expected for _ in range(priority)]


def test_a_killed_shard_is_unavailable_and_comes_back_with_what_it_saved(back_end):
    shard = back_end.shard
    shard.push([Record(b"saved", 2)])
    back_end.save()
    shard.push([Record(b"lost", 1)])
    back_end.kill()
    with pytest.raises(ShardUnavailableError):
        for _ in range(1000):  # Ray kills in the background
            shard.stats()
    back_end.start()
    assert held(shard) == [b"saved", b"saved"]


def test_the_buffer_draws_across_shards_by_priority_and_works_round_a_dead_one(back_end, tmp_path):
    buffer, rng = ReplayBuffer([back_end.shard, MemoryShard(CAPACITY, tmp_path / "other")]), np.random.default_rng(0)
    assert buffer.sample(1, rng) == []
    assert buffer.push([Record(b"first", 3)], 0)[0] == 0
    assert buffer.push([Record(b"second", 1)], 1)[0] == 1
    assert 190 < Counter(buffer.sample(1, rng)[0] for _ in range(300))[b"first"] < 260
    back_end.kill()
    assert any(buffer.push([Record(b"second", 1)], 0)[0] == 1 for _ in range(1000))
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
