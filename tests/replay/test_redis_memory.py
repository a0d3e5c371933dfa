"""What a shard takes of a real Redis server's memory, and what it does when that runs out."""

import numpy as np
import pytest
import redis

from tests.support.helpers import traces
from unrender.actors.replay_preparation import SERVER_MEMORY_PER_CAPACITY
from unrender.languages.registry import load_language
from unrender.replay.codec import record_of
from unrender.replay.redis_shard import RedisShard
from unrender.replay.shard import Record, ShardUnavailableError
from unrender.replay.tables import Table

pytestmark = pytest.mark.needs("redis-server")
MIB = 1 << 20


def used_bytes(server):
    """Without the clients' buffers, which come and go."""
    memory = server.info("memory")
    return memory["used_memory"] - memory["mem_clients_normal"]


def test_real_grid_traces_fit_the_advised_memory(redis_server):
    records = [record_of(trace) for trace in traces(load_language("grid"), 32)]
    server, shard = redis.Redis.from_url(redis_server.url), RedisShard(2 * MIB, redis_server.url, "run", 0)
    shard.push(records)
    before = used_bytes(server)
    while shard.push(records * 4).evicted < 1000:
        pass
    assert 0.8 < (used_bytes(server) - before) / (2 * MIB) < SERVER_MEMORY_PER_CAPACITY - 0.2


def test_on_a_full_server_a_shard_holds_what_fits_and_grows_when_it_can(redis_server):
    server, rng = redis.Redis.from_url(redis_server.url), np.random.default_rng(0)
    shard = RedisShard(64 * MIB, redis_server.url, "run", 0, [Table("sampled"), Table("found")])
    shard.push([Record(b"slow", 1, "found")])
    server.config_set("maxmemory", limit := used_bytes(server) + 2 * MIB)
    for _ in range(200):
        stats = shard.push(newest := [Record(rng.bytes(4000), 1) for _ in range(8)])
    assert stats.evicted and MIB < stats.bytes < 2 * MIB
    assert used_bytes(server) < limit + MIB // 4
    assert shard.sample([0.999999]) == [newest[-1].data]
    server.config_set("maxmemory", 1)
    assert shard.sample([0], "found") == [b"slow"]
    assert shard.stats().tables["found"].credit == 31
    with pytest.raises(ShardUnavailableError, match="maxmemory"):  # it has too little to give up
        shard.push([Record(bytes(2 * MIB), 1)])
    server.config_set("maxmemory", 0)
    assert shard.push(newest).records == stats.records + 8


@pytest.mark.parametrize("lost", ["records", "totals"])
def test_a_shard_starts_again_if_one_of_its_keys_is_deleted(redis_server, lost):
    shard = RedisShard(MIB, redis_server.url, "run", 0)
    shard.push([Record(b"old", 2)])
    redis.Redis.from_url(redis_server.url).delete(f"unrender:v1:run:0:{lost}")
    assert shard.push([Record(b"new", 1)]).priority == 1
    assert shard.sample([0]) == [b"new"]
