"""Restarting workers, with workers whose answers the test decides."""

from concurrent.futures import Future

import pytest
from unrender.actors.backends.backend import WorkerLostError, WorkerSpec
from unrender.actors.supervision.pool import Slot, WorkerPool
from unrender.deploy.config import FaultsConfig

from benchmarks.runs import wait_for
from unrender.errors import UnrenderError


class Puppet:
    def __init__(self, spec):
        self.started, self.calls, self.stopped = Future(), [], False
        self.started.set_result(None)

    def call(self, method, *arguments):
        self.calls.append(Future())
        return self.calls[-1]

    def stop(self):
        self.stopped = True


def hire(**config):
    restarts = []
    pool, slot = WorkerPool(FaultsConfig(**config), restarts.append), Slot(WorkerSpec("explorer", 3, object), Puppet)
    pool.start(slot)
    pool.wait(0)
    return pool, slot, restarts


def test_answers_come_in_the_order_of_the_calls():
    (pool, slot, _), answers = hire(), []
    for _ in range(2):
        pool.call(slot, object.__repr__, then=answers.append)
    slot.handle.calls[1].set_result("second")
    pool.wait(0)
    slot.handle.calls[0].set_result("first")
    wait_for(lambda: pool.wait(0) or slot.idle, "both answers", 5)
    assert answers == ["first", "second"]


def test_a_silent_worker_is_stopped_and_its_late_answer_ignored():
    (pool, slot, restarts), answers = hire(call_timeout_seconds=0.1), []
    worker = slot.handle
    pool.call(slot, object.__repr__, then=answers.append)
    wait_for(lambda: pool.wait(0) or slot.needs_start, "the time-out", 10)
    worker.calls[0].set_result("late")
    pool.wait(0)
    assert (worker.stopped, len(restarts), answers) == (True, 1, [])


def test_only_deaths_with_no_work_between_stop_the_run():
    pool, slot, _ = hire(max_crashes=2)

    def work(dies):
        pool.call(slot, object.__repr__)
        future = slot.handle.calls[-1]
        future.set_exception(WorkerLostError("out of memory")) if dies else future.set_result(None)
        pool.wait(0)
        if dies:
            pool.start(slot)
            pool.wait(0)

    for dies in (True, False, True):
        work(dies)
    with pytest.raises(UnrenderError, match=r"(?s)explorer-3 died 2 times.*out of memory"):
        work(True)
    assert pool.failed_slot is slot
