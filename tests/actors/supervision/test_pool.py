"""The worker pool, with fake workers whose answers the test decides."""

from concurrent.futures import Future
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from unrender.actors.backends.backend import WorkerLostError, WorkerSpec
from unrender.actors.supervision import pool as pool_module
from unrender.actors.supervision.pool import Slot, WorkerPool
from unrender.deploy.config import FaultsConfig
from unrender.errors import UnrenderError
from unrender.replay.shard import ShardUnavailableError


class FakeWorker:
    def work(self):
        raise AssertionError("a FakeHandle runs no method")


class FakeHandle:
    """Its worker starts at once. Each call or ping adds an unfinished future to `futures`."""

    def __init__(self, spec):
        self.started, self.futures, self.stopped = Future(), [], False
        self.spec = spec
        self.started.set_result(None)

    def call(self, method, *arguments):
        return self.ping()

    def ping(self):
        self.futures.append(Future())
        return self.futures[-1]

    def stop(self):
        self.stopped = True


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = SimpleNamespace(now=1000.0)
    monkeypatch.setattr(pool_module, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


def pool_with_one_worker(**config):
    restarted_roles = []
    pool = WorkerPool(FaultsConfig(**config), restarted_roles.append)
    slot = Slot(WorkerSpec("explorer", 3, FakeWorker), FakeHandle)
    pool.start(slot)
    pool.wait(0)
    return pool, slot, restarted_roles


def run_for(pool, clock, seconds):
    for _ in range(seconds):
        clock.now += 1
        pool.wait(0)


def test_results_come_in_the_order_of_the_calls():
    (pool, slot, _), results = pool_with_one_worker(), []
    for _ in range(2):
        pool.call(slot, FakeWorker.work, then=results.append)
    slot.handle.futures[1].set_result("second")
    pool.wait(0)
    slot.handle.futures[0].set_result("first")
    pool.wait(0)
    assert results == ["first", "second"]
    assert slot.idle


def test_an_unavailable_shard_goes_to_its_own_callback_and_keeps_its_worker():
    (pool, slot, restarted_roles), results, errors = pool_with_one_worker(), [], []
    pool.call(slot, FakeWorker.work, then=results.append, if_unavailable=errors.append)
    slot.handle.futures[0].set_exception(error := ShardUnavailableError("not now"))
    pool.wait(0)
    assert (results, errors, restarted_roles, slot.idle) == ([], [error], [], True)


def test_a_silent_worker_is_stopped_and_its_late_result_ignored(clock):
    (pool, slot, restarted_roles), results = pool_with_one_worker(call_timeout_seconds=5), []
    handle = slot.handle
    pool.call(slot, FakeWorker.work, then=results.append)
    run_for(pool, clock, 5)
    assert not handle.stopped
    run_for(pool, clock, 3)
    handle.futures[0].set_result("late")
    pool.wait(0)
    assert (handle.stopped, slot.needs_start, restarted_roles, results) == (True, True, ["explorer"], [])


def test_time_for_which_the_supervisor_was_suspended_is_no_time_out(clock):
    pool, slot, restarted_roles = pool_with_one_worker(call_timeout_seconds=5)
    pool.call(slot, FakeWorker.work)
    clock.now += 3600
    run_for(pool, clock, 4)
    assert restarted_roles == []


def test_a_ping_finds_a_worker_that_died_while_idle(clock):
    pool, slot, restarted_roles = pool_with_one_worker()
    run_for(pool, clock, 12)
    (ping,) = slot.handle.futures
    ping.set_exception(WorkerLostError("killed"))
    pool.wait(0)
    assert (restarted_roles, slot.last_failure) == (["explorer"], "killed")


def test_deaths_while_idle_never_stop_the_run_but_deaths_while_starting_do(clock):
    pool, slot, restarted_roles = pool_with_one_worker(max_crashes=2)
    for _ in range(3):
        run_for(pool, clock, 13)
        slot.handle.futures[0].set_exception(WorkerLostError("killed"))
        pool.wait(0)
        pool.start(slot)
    assert len(restarted_roles) == 3
    (failed := Future()).set_exception(WorkerLostError("no such module"))
    slot.start_worker = lambda spec: Mock(started=failed)
    pool.stop(slot)
    with pytest.raises(UnrenderError, match="died 2 times"):
        for _ in range(2):
            pool.start(slot)
            pool.wait(0)


def test_a_replacement_is_told_what_ended_the_worker_before_it():
    pool, slot, _ = pool_with_one_worker()
    assert slot.handle.spec.restarts == 0
    pool.call(slot, FakeWorker.work)
    slot.handle.futures[0].set_exception(WorkerLostError("out of memory"))
    pool.wait(0)
    slot.start_worker = Mock(side_effect=WorkerLostError("the name is taken"))
    pool.start(slot)
    slot.start_worker = FakeHandle
    pool.start(slot)
    assert (slot.handle.spec.restarts, slot.handle.spec.restart_cause) == (1, "out of memory")
    pool.stop(slot)
    pool.start(slot)
    assert (slot.handle.spec.restarts, slot.handle.spec.restart_cause) == (2, "it was stopped along with a lost worker")


def test_only_deaths_with_no_work_between_stop_the_run():
    pool, slot, _ = pool_with_one_worker(max_crashes=2)

    def work():
        pool.call(slot, FakeWorker.work)
        slot.handle.futures[-1].set_result(None)
        pool.wait(0)

    def die_and_restart():
        pool.call(slot, FakeWorker.work)
        slot.handle.futures[-1].set_exception(WorkerLostError("out of memory"))
        pool.wait(0)
        pool.start(slot)
        pool.wait(0)

    die_and_restart()
    work()
    die_and_restart()
    with pytest.raises(UnrenderError, match=r"(?s)explorer-3 died 2 times.*out of memory"):
        die_and_restart()
    assert pool.failed_slot is slot
