import logging
from unittest.mock import Mock

from unrender.actors.backends.backend import WorkerSpec
from unrender.actors.metrics.bottleneck import Bottleneck
from unrender.actors.supervision import worker_status
from unrender.actors.supervision.worker_status import WorkerStatus


def line(states, waiting):
    return {
        "step": 5,
        "loss": 2,
        "throughput": {"learner": states},
        "wait_share": {"learner": waiting},
        "learner_wait_share": {"batches": 0, "traces": 0.1},
        "restarts_total": {"shard": 1, "learner": 0},
    }


def test_a_learner_in_a_long_call_keeps_its_speed_and_a_stalled_one_says_what_it_waits_for(monkeypatch):
    monkeypatch.setattr(worker_status, "_MIN_INTERVAL_SECONDS", 0)
    handle, bottleneck = Mock(), Bottleneck("learner", "learner.threads")
    status = WorkerStatus(Mock(ready_workers=lambda: [(WorkerSpec("learner", 0, list), handle)]))
    start = "step 5 | loss 2.000 | restarts: shard 1"
    working = "40 states/s, waiting 10% (0% for batches, 10% for traces) | bottleneck: learner; raise learner.threads"
    with status.collecting_warnings():
        logging.getLogger("unrender.anywhere").warning("%s was lost", "shard-0")
    status.send(line(40, waiting=0.1), "", bottleneck)
    status.send(line(0, waiting=1), "", bottleneck)
    status.send(line(0, waiting=1), "the replay buffer", None)
    assert [call.args for call in handle.show.call_args_list] == [
        (f"{start} | {working}", ["shard-0 was lost"]),
        (f"{start} | {working}", []),
        (f"{start} | waiting for the replay buffer", []),
    ]
