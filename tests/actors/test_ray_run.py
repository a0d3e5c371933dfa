"""One short run on Ray, watched as a user would watch it. It goes on through the tests, until Ctrl-C stops it."""

import json
import re
import shutil
import urllib.error
import urllib.parse

import pytest

from benchmarks.runs import Run, wait_for
from tests.support.helpers import ROOT, TINY, unrender
from tests.support.runs import http_get, newest_checkpoint
from tests.support.socket_trace import assert_loopback_only, strace_prefix

pytestmark = pytest.mark.ray


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    settings = [*TINY, "explorers.count=2", "explorers.network_share=0.3", "schedule.steps=100000"]
    folder = tmp_path_factory.mktemp("ray")
    prefix = strace_prefix(folder / "calls") if shutil.which("strace") else []
    with Run(folder / "run", "local.yaml", *settings, prefix=prefix) as run:
        run.until(lambda line: {"solve_rate", "mistake_share"} <= set(line), "every role to work")
        yield run


def test_new_weights_reach_both_explorers_and_no_worker_is_lost(run):
    def both_have_trained_weights(line):
        return len(steps := line["explorer_weights_step"].values()) == 2 and min(steps) >= 12

    last = run.until(both_have_trained_weights, "new weights in both explorers", 60)
    assert sum(last["restarts_total"].values()) == 0
    progress = re.compile(r"step \d+ \| loss [\d.]+ \| accuracy .* states/s \| .* left")
    assert wait_for(lambda: progress.search(run.output), "a line of progress, which is printed after the metrics")


def test_the_dashboard_lists_named_actors_to_those_with_the_token(run):
    address = re.search(r"Ray dashboard: (\S+)", run.output)[1]
    with pytest.raises(urllib.error.HTTPError, match="401"):
        http_get(f"{address}/api/v0/actors")
    token = (run.folder / "ray-token").read_text()
    actors = json.loads(http_get(f"{address}/api/v0/actors", Authorization=f"Bearer {token}"))["data"]["result"][
        "result"
    ]
    assert {"explorer-0", "explorer-1", "learner-0", "shard-0", "shard-1"} <= {actor["name"] for actor in actors}
    assert [len(run.workers(role)) for role in ("explorer", "learner", "shard", "evaluator")] == [2, 1, 2, 1]
    assert (run.folder / "ray-token").stat().st_mode & 0o077 == 0


def test_every_metric_is_in_the_manual_and_in_the_file(run):
    served = re.findall(r"^# TYPE unrender_(\w+)", http_get(re.search(r"metrics: (\S+)", run.output)[1]), re.MULTILINE)
    manual = (ROOT / "docs" / "monitoring.md").read_text()
    assert [name for name in served if f"`{name}`" not in manual] == []
    unused = {"adapt_inputs", "adapt_best_fit"}
    assert set(run.lines()[-1]) - {"evaluations"} == {"format_version", "step", "time", *served} - unused


def test_a_second_launch_is_refused(run):
    assert "another launch" in unrender("train", "--cluster", "local", "--run-dir", run.folder, status=1).stderr


def test_ctrl_c_saves_and_leaves_no_process(run):
    step = run.lines()[-1]["step"]
    assert run.interrupt() == 130
    assert newest_checkpoint(run.folder).progress.step >= step
    assert "The same command resumes" in run.output
    assert "Traceback" not in run.output
    wait_for(lambda: not run.processes(), "its processes to end", 30)


@pytest.mark.needs("strace")
def test_it_has_bound_and_connected_to_loopback_only(run):
    assert_loopback_only(run.folder.with_name("calls"))
