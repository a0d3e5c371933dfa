"""Whole runs on the traces of another run, or of the run that they were copied from."""

import shutil

import pytest
import redis

from tests.support.helpers import serial
from tests.support.runs import metrics_lines, newest_checkpoint
from unrender.actors.launch import Launch
from unrender.deploy.cluster_file import load_config
from unrender.errors import UnrenderError
from unrender.languages.registry import load_language

pytestmark = pytest.mark.needs("redis-server")
QUICK = "evaluator.problems=0", "explorers.network_share=0"


@pytest.mark.slow
@pytest.mark.parametrize("in_redis", [False, True])
def test_another_language_trains_where_the_checkpoints_were_deleted(drawing, tmp_path, redis_server, in_redis):
    run, settings = tmp_path / "run", [*QUICK, "schedule.steps=2", *[f"replay.url={redis_server.url}"] * in_redis]
    serial(drawing, run, *settings).run()
    first_id = newest_checkpoint(run).progress.run_id
    shutil.rmtree(run / "checkpoints")
    small = [
        "mode=serial",
        "learner.batch_size=2",
        "replay.min_traces=2",
        "explorers.supervised=true",
        "metrics.port=0",
    ]
    Launch(load_language("grid"), load_config("grid.yaml", [*small, *settings]), run).run()
    assert newest_checkpoint(run).progress.step == 2
    assert (run / f"replay-{first_id}" / "shard-0.msgpack").exists() != in_redis
    assert bool(redis.Redis.from_url(redis_server.url).keys(f"*{first_id}*")) == in_redis


def test_a_copy_of_a_redis_run_resumes_with_fewer_shards_in_keys_of_its_own(drawing, tmp_path, redis_server):
    server, settings = redis.Redis.from_url(redis_server.url), [*QUICK, f"replay.url={redis_server.url}"]
    serial(drawing, tmp_path / "run", *settings, "schedule.steps=4", "replay.shards=2").run()
    before = {key: server.dump(key) for key in server.scan_iter()}
    held = sum(metrics_lines(tmp_path / "run")[-1]["replay_traces"].values())
    copy = shutil.copytree(tmp_path / "run", tmp_path / "copy")
    serial(drawing, copy, *settings, "schedule.steps=8", "replay.shards=1").run()
    assert {key: server.dump(key) for key in before} == before
    last = metrics_lines(copy)[-1]
    assert last["replay_traces"] == {"0": held + sum(last["explorer_traces_total"].values())}


def test_a_launch_on_a_server_that_would_delete_shards_leaves_nothing_behind(drawing, tmp_path, redis_server):
    redis.Redis.from_url(redis_server.url).config_set("maxmemory-policy", "allkeys-lru")
    with pytest.raises(UnrenderError, match="allkeys-lru"):
        serial(drawing, tmp_path / "run", f"replay.url={redis_server.url}", "schedule.steps=1").run()
    assert not (tmp_path / "run").exists()
