"""A language file on real Ray workers."""

import os
import sys
from functools import partial

import pytest
from unrender.actors.backends.backend import WorkerLostError, WorkerSpec
from unrender.actors.workers.evaluator import Evaluator

from benchmarks.runs import Run, kill
from tests.support.helpers import TINY
from tests.support.language_files import OWN_NETWORK, loaded, written
from unrender.errors import UnrenderError

pytestmark = [pytest.mark.ray, pytest.mark.slow]


def test_restarted_workers_run_the_code_of_the_launch(tmp_path):
    path = written(tmp_path, more=OWN_NETWORK, name="colorsys.py")
    settings = [*TINY[1:], "explorers.count=1", "explorers.network_share=0", "schedule.minutes=60"]
    # A Run takes no --language, so a shell adds it. The file has the name of a module that workers import.
    prefix = ["sh", "-c", 'cd "$0" && exec "$@" --language colorsys.py', str(tmp_path)]
    with Run(tmp_path / "run", "local.yaml", *settings, prefix=prefix) as run:
        run.until(lambda line: "solve_rate" in line, "all to work", 120)
        for role, change in (("explorer", lambda: path.write_text("1 / 0")), ("learner", path.unlink)):
            change()
            kill(run.workers(role))
            lost = run.until(lambda line, role=role: line["restarts_total"][role], f"the {role} to be missed")
            run.until(lambda line, lost=lost: line["step"] > lost["step"] + 20, f"steps after losing the {role}")
        (explorer,) = run.workers("explorer")
        assert not any("libtorch" in each.path for each in explorer.memory_maps())
        assert sum(run.lines()[-1]["restarts_total"].values()) == 2
    assert not (tmp_path / "__pycache__").exists()


def test_any_other_error_is_a_lost_worker(backend):
    worker = backend.start(WorkerSpec("evaluator", 8, partial(__import__, "nowhere")))
    with pytest.raises(WorkerLostError, match="No module named 'nowhere'"):
        worker.started.result(60)
    worker.stop()


def test_a_library_that_a_node_lacks_is_named(tmp_path, backend, monkeypatch):
    monkeypatch.setitem(sys.modules, "only_here", os)
    language = loaded(tmp_path, ("import numpy", "import only_here, numpy"))
    (tmp_path / "bars.py").unlink()
    worker = backend.start(WorkerSpec("evaluator", 7, partial(Evaluator, language, 1)))
    with pytest.raises(UnrenderError, match=r"evaluator-7 on .*bars\.py: line 1: ModuleNotFoundError.*only_here"):
        worker.started.result(60)
    worker.stop()
