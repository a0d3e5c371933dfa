"""Restarting workers, with workers whose answers the test decides."""

from concurrent.futures import Future

import pytest
from unrender.actors.backends.placement import Job, WorkerLostError
from unrender.actors.supervision.crew import Crew, Post
from unrender.deploy.config import FaultsConfig

from benchmarks.runs import wait_for
from unrender.errors import UnrenderError


class Puppet:
    def __init__(self, job):
        self.started, self.calls, self.stopped = Future(), [], False
        self.started.set_result(None)

    def call(self, method, *arguments):
        self.calls.append(Future())
        return self.calls[-1]

    def stop(self):
        self.stopped = True


def hire(**config):
    restarts = []
    crew, post = Crew(FaultsConfig(**config), restarts.append), Post(Job("explorer", 3, object), Puppet)
    crew.fill(post)
    crew.wait(0)
    return crew, post, restarts


def test_answers_come_in_the_order_of_the_calls():
    (crew, post, _), answers = hire(), []
    for _ in range(2):
        crew.call(post, "work", then=answers.append)
    post.worker.calls[1].set_result("second")
    crew.wait(0)
    post.worker.calls[0].set_result("first")
    wait_for(lambda: crew.wait(0) or post.idle, "both answers", 5)
    assert answers == ["first", "second"]


def test_a_silent_worker_is_stopped_and_its_late_answer_ignored():
    (crew, post, restarts), answers = hire(call_timeout_seconds=0.1), []
    worker = post.worker
    crew.call(post, "work", then=answers.append)
    wait_for(lambda: crew.wait(0) or post.vacant, "the time-out", 10)
    worker.calls[0].set_result("late")
    crew.wait(0)
    assert (worker.stopped, len(restarts), answers) == (True, 1, [])


def test_only_deaths_with_no_work_between_stop_the_run():
    crew, post, _ = hire(max_crashes=2)

    def work(dies):
        crew.call(post, "work")
        future = post.worker.calls[-1]
        future.set_exception(WorkerLostError("out of memory")) if dies else future.set_result(None)
        crew.wait(0)
        if dies:
            crew.fill(post)
            crew.wait(0)

    for dies in (True, False, True):
        work(dies)
    with pytest.raises(UnrenderError, match=r"(?s)explorer-3 died 2 times.*out of memory"):
        work(True)
    assert crew.culprit is post
