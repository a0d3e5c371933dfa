"""One real Prometheus watches a folder of runs. Each is held inside its `show`, so that none burns time meanwhile."""

import re
from contextlib import ExitStack

import pytest

from benchmarks.runs import wait_for
from tests.support.helpers import TINY, serial
from tests.support.prometheus import running_prometheus
from unrender.actors.launch import Launch
from unrender.actors.ports import choose_port
from unrender.deploy.cluster_file import load_config
from unrender.languages.registry import load_language

pytestmark = [pytest.mark.slow, pytest.mark.needs("prometheus")]


class CrashError(Exception):
    pass


def run_until(launch, step, then):
    """Runs the launch, and calls `then` once, when its metrics have reached that step."""
    calls = [then]
    launch.run(lambda status: status.metrics.get("step", 0) >= step and calls and calls.pop()())


def test_two_runs_at_once_and_a_third_after_them_are_told_apart_and_only_a_crash_alerts(drawing, tmp_path):
    runs, query, stack = tmp_path / "runs", None, ExitStack()
    common = ["metrics.interval_seconds=0.001", "explorers.network_share=0"]
    same_port = f"metrics.port={choose_port('port', 0)}"
    first = serial(drawing, runs / "first", *common, "schedule.steps=10")
    crashed = serial(drawing, runs / "crashed", *common, same_port, "schedule.steps=100")
    settings = [setting for setting in TINY if not setting.startswith("model=")]
    settings += [*common, "mode=serial", same_port, "schedule.steps=4"]
    third = Launch(load_language("grid"), load_config("local.yaml", settings), runs / "third")

    def by_run(expression):
        rows = query(expression)
        values = {row["metric"]["run"]: float(row["value"][1]) for row in rows}
        assert len(values) == len(rows)
        return values

    def wait_until(expression, expected):
        wait_for(lambda: by_run(expression) == expected, f"{expression} to be {expected}", 90)

    def watch_and_start_another():
        nonlocal query
        config_file = runs / "first" / "monitoring" / "prometheus.yml"
        config_file.write_text(re.sub(r"_interval: \d+s", "_interval: 1s", config_file.read_text()))
        query = stack.enter_context(running_prometheus(config_file, tmp_path / "storage"))
        with pytest.raises(CrashError):
            run_until(crashed, 20, crash_once_both_are_seen)

    def crash_once_both_are_seen():
        wait_until("unrender_learner_step", {"first": 6, "crashed": 20})
        raise CrashError

    with stack:
        run_until(first, 6, watch_and_start_another)
        run_until(third, 2, lambda: wait_until("unrender_learner_step", {"third": 2}))
        wait_until('up{job="unrender"}', {"crashed": 0})
        wait_until("count by (run) (ALERTS)", {"crashed": 1})
        assert by_run('max_over_time(ALERTS{alertname="UnrenderDown"}[1h])') == {"crashed": 1}
        assert by_run('max_over_time(ALERTS{run!="crashed", alertstate="firing"}[1h])') == {}
        # The test holds these runs still, and a serial learner waits for its explorer, so these two may be pending.
        assert by_run('max_over_time(ALERTS{run!="crashed", alertname!~"LearnerStalled|LearnerStarved"}[1h])') == {}
        assert by_run("last_over_time(unrender_learner_step[1h])") == {"first": 10, "crashed": 20, "third": 4}
        assert by_run('last_over_time(unrender_scored_step{run!="crashed"}[1h])') == {"first": 10, "third": 4}
        assert by_run('last_over_time(unrender_learner_step{language="grid"}[1h])') == {"third": 4}
        assert not any(by_run("resets(unrender_learner_steps_total[1h])").values())
