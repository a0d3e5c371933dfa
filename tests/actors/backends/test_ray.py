"""The Ray backend, with small workers on the Ray that the test process shares."""

import os
import sys
from functools import partial

import pytest

from tests.support.language_files import DATA_RESULTS, WITH_DATA, loaded
from unrender.actors.backends.backend import WorkerLostError, WorkerSpec
from unrender.actors.workers.evaluator import Evaluator
from unrender.errors import UnrenderError

pytestmark = pytest.mark.ray


def test_every_rank_sees_the_gpus_of_all_ranks_and_none_that_another_job_holds(ray_backend):
    def gpus_of(worker):
        return worker.call(dict.get, "CUDA_VISIBLE_DEVICES").result(60).split(",")

    other_job = ray_backend.start(WorkerSpec("evaluator", 0, lambda: dict(os.environ), gpus=1))
    taken = gpus_of(other_job)
    ranks = [ray_backend.start(WorkerSpec("learner", rank, lambda: dict(os.environ), gpus=2)) for rank in range(2)]
    first, second = map(gpus_of, ranks)
    for worker in (other_job, *ranks):
        worker.stop()
    assert first == second and len(first) == 2
    assert sorted(taken + first) == ["4", "6", "7"]
    assert ray_backend.gpus_on_this_node() == 3


def test_a_worker_gets_a_shared_value_itself_and_answers_pings_until_it_is_stopped(ray_backend):
    handle = ray_backend.start(WorkerSpec("explorer", 9, list))
    handle.call(list.append, ray_backend.share({"weights": 1}))
    assert handle.call(list.copy).result(60) == [{"weights": 1}]
    assert handle.ping().result(60) is None
    handle.stop()
    with pytest.raises(WorkerLostError):
        for _ in range(1000):  # Ray kills in the background
            handle.ping().result(60)


def test_an_unexpected_error_is_a_lost_worker(ray_backend):
    handle = ray_backend.start(WorkerSpec("evaluator", 8, partial(__import__, "nowhere")))
    with pytest.raises(WorkerLostError, match="No module named 'nowhere'"):
        handle.started.result(60)
    handle.stop()


def test_a_language_file_reaches_a_worker_with_its_data(tmp_path, ray_backend):
    (tmp_path / "a.txt").write_text("real")
    plain = [loaded(tmp_path, more=WITH_DATA.format(result=result)) for result in DATA_RESULTS]
    languages = [language.with_options(tall=True).with_data(tmp_path, 0.25) for language in plain]
    handle = ray_backend.start(WorkerSpec("explorer", 6, lambda: [language.describe() for language in languages]))
    handle.started.result(60)
    received = handle.call(list.copy).result(60)
    handle.stop()
    assert received == [language.describe() for language in languages]
    assert {description[1:4] for description in received} == {(tmp_path, 0.25, ("real", True))}


@pytest.mark.slow
def test_a_library_that_a_node_lacks_is_named(tmp_path, ray_backend, monkeypatch):
    monkeypatch.setitem(sys.modules, "only_here", os)
    language = loaded(tmp_path, ("import numpy", "import only_here, numpy"))
    (tmp_path / "bars.py").unlink()
    handle = ray_backend.start(WorkerSpec("evaluator", 7, partial(Evaluator, language, 1)))
    with pytest.raises(UnrenderError, match=r"evaluator-7 on .*bars\.py: line 1: ModuleNotFoundError.*only_here"):
        handle.started.result(60)
    handle.stop()
