"""Replay belongs to its run: what a launch does with the traces that it finds, on disk and on a real Redis server."""

import shutil
import struct
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import redis

from tests.support.helpers import traces
from unrender.actors import replay_preparation
from unrender.actors.backends.serial import SerialBackend
from unrender.actors.metrics.recorder import MetricsRecorder
from unrender.actors.replay_preparation import prepare_replay, require_usable_replay
from unrender.actors.supervision.pool import WorkerPool
from unrender.actors.supervision.replay_coordinator import ReplayCoordinator
from unrender.deploy.cluster_file import load_config
from unrender.errors import UnrenderError
from unrender.learner.checkpoint import Checkpoint, Progress
from unrender.models.model_file import Model
from unrender.replay import snapshot
from unrender.replay.codec import record_of
from unrender.replay.config import ReplayConfig
from unrender.replay.shard import Record

pytestmark = pytest.mark.needs("redis-server")
RECORDS = [Record(b"%d" % number, 1 + number % 3, "sampled" if number % 9 else "inputs") for number in range(400)]
on_disk_and_in_redis = pytest.mark.parametrize("in_redis", [False, True])


class Shards:
    """The shards of one launch, as its replay coordinator builds them."""

    def __init__(self, language, run_dir, run_id, step, settings):
        run_dir.mkdir(exist_ok=True)
        config, progress = load_config("local.yaml", ["adapt.folder=inputs", *settings]), Progress(run_id, step=step)
        prepare_replay(language, config.replay, run_dir, Checkpoint(Model(language.name, {}, {}, step), {}, progress))
        recorder = MetricsRecorder(run_dir / "metrics.jsonl", progress)
        pool = WorkerPool(config.faults, recorder.record_restart)
        replay = ReplayCoordinator(config, run_dir, run_id, SerialBackend(), pool, recorder)
        replay.tick()
        self.all = [slot.handle.worker for slot in replay.slots]

    def add(self, records):
        for index, shard in enumerate(self.all):
            shard.push(records[index :: len(self.all)])
            shard.save()

    def held(self):
        """Counts each table's traces by their priority."""
        found = Counter()
        for shard in self.all:
            for table, stats in shard.stats().tables.items():
                positions = [(position + 0.5) / stats.priority for position in range(stats.priority)]
                found.update((table, data) for data in shard.sample(positions, table))
        return found


def weighted(records):
    return Counter({(table, data): priority for data, priority, table in records})


@pytest.fixture
def launch(drawing, tmp_path, redis_server):
    def launch(name="run", *settings, run_id="first", step=5, in_redis=True):
        url = [f"replay.url={redis_server.url}"] if in_redis else []
        return Shards(drawing, tmp_path / name, run_id, step, [*url, *settings])

    return launch


@pytest.fixture
def server(redis_server):
    with redis.Redis.from_url(redis_server.url) as client:
        yield client


def contents(server, pattern="unrender:v1:first:*"):
    return {
        key: server.zrange(key, 0, -1, withscores=True) if key.endswith(b"records") else server.hgetall(key)
        for key in server.keys(pattern)
    }


def store_as_the_last_release_did(server, records):
    last = 0
    for data, priority, _ in records:
        last += priority
        server.zadd("unrender:v1:first:0:records", {struct.pack("d", last) + data: last})
    size = sum(len(record.data) for record in records)
    server.hset("unrender:v1:first:0:totals", mapping={"first": 0, "last": last, "bytes": size, "evicted": 0})


@on_disk_and_in_redis
def test_another_runs_traces_are_set_aside_and_come_back_with_its_checkpoints(launch, tmp_path, in_redis):
    launch(step=0, in_redis=in_redis).add(RECORDS)
    second = launch(run_id="second", step=0, in_redis=in_redis)
    assert not second.held()
    assert (tmp_path / "run" / "replay-first").is_dir()
    second.add(RECORDS[:2])
    assert launch(in_redis=in_redis).held() == weighted(RECORDS)
    assert launch(run_id="second", in_redis=in_redis).held() == weighted(RECORDS[:2])


@on_disk_and_in_redis
def test_launches_that_stored_nothing_leave_no_folders(launch, tmp_path, in_redis):
    for run_id in ("first", "second"):
        launch(run_id=run_id, step=0, in_redis=in_redis)
    assert [path.name for path in (tmp_path / "run").glob("replay*")] == ["replay"]


@pytest.mark.parametrize("step", [0, 5])
def test_snapshots_that_name_no_run_belong_to_a_resumed_one_and_not_to_a_new_one(launch, tmp_path, step):
    snapshot.write(tmp_path / "run" / "replay" / "shard-0.msgpack", RECORDS[1:3])
    (tmp_path / "run" / "replay-earlier").mkdir()
    assert launch(step=step, in_redis=False).held() == weighted(RECORDS[1:3] if step else [])
    assert list(snapshot.read(tmp_path / "run" / "replay-earlier-2" / "shard-0.msgpack")) == (
        [] if step else RECORDS[1:3]
    )


@pytest.mark.parametrize("original", ["stays", "is renamed", "is deleted"])
def test_a_copy_gets_the_traces_and_never_writes_to_the_originals_keys(launch, server, tmp_path, original):
    launch("run", "replay.shards=3", step=0).add(RECORDS[:300])
    before = contents(server)
    shutil.copytree(tmp_path / "run", tmp_path / "copy")
    if original == "is renamed":
        (tmp_path / "run").rename(tmp_path / "renamed")
    elif original == "is deleted":  # a move to another file system
        shutil.rmtree(tmp_path / "run")
    launch("copy").add(RECORDS[300:])
    keys = set(server.keys())
    assert launch("copy").held() == weighted(RECORDS)
    assert contents(server) == before and set(server.keys()) == keys


def test_a_renamed_directory_keeps_its_keys(launch, server, tmp_path):
    launch(step=0).add(RECORDS)
    keys = set(server.keys())
    (tmp_path / "run").rename(tmp_path / "renamed")
    assert launch("renamed").held() == weighted(RECORDS)
    assert set(server.keys()) == keys


def test_a_copy_that_has_the_originals_inode_is_still_a_copy(launch, server, tmp_path):
    launch(step=0).add(RECORDS[:5])
    before = contents(server)
    shutil.copytree(tmp_path / "run", tmp_path / "snapshot")
    (tmp_path / "run").rename(tmp_path / "copy")
    (tmp_path / "snapshot").rename(tmp_path / "run")
    launch("copy").add(RECORDS[5:])
    assert contents(server) == before


@pytest.mark.parametrize("case", ["original", "copy", "copy whose replay folder was deleted"])
def test_the_keys_of_the_last_release_are_the_sampled_table(launch, server, tmp_path, case):
    store_as_the_last_release_did(server, RECORDS[1:5])
    before = contents(server)
    (tmp_path / "run" / "monitoring").mkdir(parents=True)
    last_ran_in = tmp_path / ("elsewhere" if case == "copy" else "run")
    (tmp_path / "run" / "monitoring" / "ray-token").symlink_to(last_ran_in / "ray-token")
    if case.endswith("deleted"):
        (tmp_path / "run" / "last-launch.json").touch()
    shards = launch()
    shards.add(RECORDS[5:])
    assert shards.held() == weighted(RECORDS[1:])
    assert (contents(server) == before) == (case != "original")


def test_a_copy_for_which_there_is_no_room_is_refused_and_leaves_no_keys(launch, server, tmp_path):
    launch(step=0).add(RECORDS)
    before = contents(server, "*")
    shutil.copytree(tmp_path / "run", tmp_path / "copy")
    server.config_set("maxmemory", 1)
    with pytest.raises(UnrenderError, match=r"more memory, or delete the keys unrender:v1:first:\*"):
        launch("copy")
    assert contents(server, "*") == before


@on_disk_and_in_redis
@pytest.mark.parametrize(("before", "after"), [(4, 1), (3, 2), (1, 3)])
def test_another_number_of_shards_gets_all_traces_of_all_tables(launch, server, in_redis, before, after):
    launch("run", f"replay.shards={before}", step=0, in_redis=in_redis).add(RECORDS)
    server.config_set("maxmemory", 1)  # moving needs no room
    shards = launch("run", f"replay.shards={after}", in_redis=in_redis)
    assert shards.held() == weighted(RECORDS)
    assert np.ptp([shard.stats().records for shard in shards.all]) <= 2
    assert len(server.keys("*:inputs:*")) == 2 * after * in_redis


def test_a_run_that_moves_to_redis_takes_its_traces_along_once(launch):
    launch(step=0, in_redis=False).add(RECORDS)
    assert launch().held() == launch().held() == weighted(RECORDS)


@on_disk_and_in_redis
def test_traces_that_teach_a_guiding_network_nothing_are_moved_to_files(
    launch, drawing, tmp_path, monkeypatch, in_redis
):
    plain = [
        replace(trace, table=table) for trace, table in zip(traces(drawing, 2), ["sampled", "inputs"], strict=True)
    ]
    guided = [record_of(replace(trace, arrays={"rows": np.ones(2)}), 3) for trace in plain]
    launch(step=0, in_redis=in_redis).add([*map(record_of, plain), *guided])
    assert len(launch(in_redis=in_redis).held()) == 4
    monkeypatch.setattr(replay_preparation, "guide_share", lambda *_: 1)
    assert launch(in_redis=in_redis).held() == weighted(guided)
    unused = [record.data for path in (tmp_path / "run").rglob("unused-*") for record in snapshot.read(path)]
    assert sorted(unused) == sorted(record_of(trace).data for trace in plain)


def test_a_damaged_owner_file_costs_no_traces_and_a_newer_one_is_refused(launch, tmp_path):
    launch(step=0).add(RECORDS)
    (path := tmp_path / "run" / "replay" / "owner.json").write_text("[")
    assert launch().held() == weighted(RECORDS)
    path.write_text('{"format_version": 99}')
    with pytest.raises(UnrenderError, match=r"owner\.json.*upgrade"):
        launch()


def test_a_server_that_would_delete_shards_is_refused(server, redis_server):
    config = ReplayConfig(url=redis_server.url)
    for policy in ("allkeys-lru", "allkeys-lfu", "allkeys-random"):
        server.config_set("maxmemory-policy", policy)
        with pytest.raises(UnrenderError, match=f"replay.url: .*{policy}.*noeviction"):
            require_usable_replay(config)
    server.config_set("maxmemory-policy", "volatile-lru")
    require_usable_replay(config)
    server.execute_command("ACL", "SETUSER", "default", "-info")
    require_usable_replay(config)
    assert not server.keys()
