"""When the replay coordinator lets the learner and the explorers work."""

import pytest

from unrender.actors.backends.serial import SerialBackend
from unrender.actors.metrics.recorder import MetricsRecorder
from unrender.actors.supervision.pool import WorkerPool
from unrender.actors.supervision.replay_coordinator import ReplayCoordinator
from unrender.deploy.cluster_file import load_config
from unrender.learner.checkpoint import Progress
from unrender.replay.shard import Record

ADAPT = "adapt.folder=pictures"


@pytest.fixture
def start_replay(tmp_path):
    def start(*settings):
        config = load_config("local.yaml", ["learner={batch_size: 4, steps_per_call: 1}", *settings])
        recorder = MetricsRecorder(tmp_path / "metrics.jsonl", Progress("run"))
        pool = WorkerPool(config.faults, recorder.record_restart)
        replay = ReplayCoordinator(config, tmp_path, "run", SerialBackend(), pool, recorder)
        replay.tick()
        while not all(slot.idle for slot in replay.slots):
            pool.wait(0)
        return replay

    return start


def insert(replay, count, size=1, table="sampled"):
    replay.pushed(replay.buffer.push([Record(bytes(size), 1, table)] * count, preferred_shard=0))


def test_the_learner_waits_for_min_traces_and_filling_buys_no_burst_of_steps(start_replay):
    replay = start_replay("replay.min_traces=1000")
    insert(replay, 999)
    assert replay.may_insert(in_flight=0)
    assert not replay.may_sample(4)
    insert(replay, 1)
    assert replay.may_sample(4)
    assert not replay.may_sample(100)
    assert not replay.may_insert(in_flight=0)


def test_the_learner_does_not_wait_for_more_traces_than_fit(start_replay):
    replay = start_replay("replay={min_traces: 1000, capacity_mib: 0.1}")
    insert(replay, 20, size=10_000)
    assert replay.may_sample(4)


def test_the_learner_waits_for_the_sampled_table_alone(start_replay):
    replay = start_replay("replay={min_traces: 4, capacity_mib: 0.1, samples_per_insert: 2}", ADAPT)
    insert(replay, 20, size=10_000, table="inputs")
    insert(replay, 3)
    assert not replay.may_sample(4)
    insert(replay, 1)
    replay.sampled(4)
    replay.sampled(1000, "inputs")
    assert replay.may_sample(4)
    replay.sampled(1)
    assert not replay.may_sample(4)


def test_each_table_holds_back_its_own_explorers(start_replay):
    replay = start_replay("replay.min_traces=1", ADAPT)
    insert(replay, 1)
    replay.sampled(10_000, "inputs")  # being drawn often earlier is no licence to run ahead later
    assert replay.may_insert(0, "inputs")
    insert(replay, 100, table="inputs")
    assert replay.may_insert(0) and not replay.may_insert(0, "inputs")
    insert(replay, 100)
    replay.sampled(200, "inputs")
    assert replay.may_insert(0, "inputs") and not replay.may_insert(0)


def test_a_table_whose_traces_were_lost_is_filled_again(start_replay):
    replay = start_replay(ADAPT)
    empty = replay.buffer.push([], preferred_shard=0)
    insert(replay, 100, table="inputs")
    assert not replay.may_insert(0, "inputs")
    replay.pushed(empty)  # the statistics of a shard that has restarted
    assert replay.may_insert(0, "inputs")
