"""One real run on Ray, watched as a user would watch it. It goes on through the tests, which stop it at the end."""

import json
import re
import subprocess
import urllib.error
import urllib.parse
import urllib.request
from contextlib import suppress

import pytest
import yaml
from unrender.actors.ports import choose_port
from unrender.learner.checkpoint import Checkpoints

from benchmarks.runs import Run, wait_for
from tests.support.helpers import EASY, ROOT, SMALL, sketch, unrender
from unrender.languages.drawing.grammar import GRAMMAR
from unrender.program.parser import parse

pytestmark = pytest.mark.ray


def get(url, **headers):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(urllib.request.Request(url, headers=headers), timeout=30) as response:
        return response.read().decode()


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    settings = [*SMALL, "explorers.count=2", "explorers.network_share=0.03", "schedule.steps=100000"]
    settings += ["faults.checkpoint_seconds=5"]
    with Run(tmp_path_factory.mktemp("ray") / "run", "local.yaml", *settings) as run:
        run.until(lambda line: line["step"], "the first step")
        yield run


@pytest.mark.needs("prometheus", "promtool")
def test_a_real_prometheus_answers_every_dashboard_query_and_rule(run, tmp_path):
    folder, address = run.folder / "monitoring", f"127.0.0.1:{choose_port('port', 0)}"
    subprocess.run(["promtool", "check", "config", folder / "prometheus.yml"], check=True)
    options = [f"--config.file={folder}/prometheus.yml", f"--web.listen-address={address}"]

    def query(expression):
        with suppress(urllib.error.URLError):
            return json.loads(get(f"http://{address}/api/v1/query?query={urllib.parse.quote(expression)}"))["data"][
                "result"
            ]

    panels = json.loads((folder / "grafana.json").read_text())["panels"]
    expressions = [target["expr"] for panel in panels for target in panel["targets"]]
    rules = yaml.safe_load((folder / "alerts.yml").read_text())["groups"][0]["rules"]
    expressions += [name for rule in rules for name in re.findall(r"\b(?:unrender|ray)_\w+", rule["expr"])]
    with subprocess.Popen(["prometheus", *options], cwd=tmp_path, stderr=subprocess.DEVNULL) as prometheus:
        try:
            for expression in expressions:
                wait_for(lambda e=expression: any(row["value"][1] != "NaN" for row in query(e) or []), expression)
            assert query("unrender_explorers_alive")[0]["value"][1] == "2"
            assert {row["metric"]["shard"] for row in query("unrender_replay_bytes > 0")} == {"0", "1"}
            assert query("up == 0") == []
            assert [rule["alert"] for rule in rules if query(rule["expr"]) != [] and "for" not in rule] == []
        finally:
            prometheus.kill()


def test_the_dashboard_lists_named_actors_to_those_with_the_token(run):
    address = re.search(r"Ray dashboard: (\S+)", run.output)[1]
    with pytest.raises(urllib.error.HTTPError, match="401"):
        get(f"{address}/api/v0/actors")
    token = (run.folder / "ray-token").read_text()
    actors = json.loads(get(f"{address}/api/v0/actors", Authorization=f"Bearer {token}"))["data"]["result"]["result"]
    assert {"explorer-0", "explorer-1", "learner-0", "shard-0", "shard-1"} <= {actor["name"] for actor in actors}
    assert (run.folder / "ray-token").stat().st_mode & 0o077 == 0


def test_it_learns(run):
    last = run.until(lambda line: line["step"] > 300 and line.get("solve_rate", 0) >= 0.1, "a tenth solved", 240)
    assert last["loss"] < next(line["loss"] for line in run.lines() if "loss" in line) / 3
    assert min(last["explorer_weights_step"].values()) >= 200
    assert sum(last["restarts_total"].values()) == 0
    assert re.search(r"step \d+ \| loss [\d.]+ \| accuracy .* states/s \| .* left", run.output)


def test_every_metric_is_in_the_manual_and_in_the_file(run):
    served = re.findall(r"^# TYPE unrender_(\w+)", get(re.search(r"metrics: (\S+)", run.output)[1]), re.MULTILINE)
    manual = (ROOT / "docs" / "monitoring.md").read_text()
    assert [name for name in served if f"`{name}`" not in manual] == []
    assert set(run.lines()[-1]) == {"format_version", "step", "time", *served}


def test_its_export_finds_a_circle(run, tmp_path):
    step = run.lines()[-1]["step"]
    wait_for(lambda: Checkpoints(run.folder).latest().progress.step >= step, "a checkpoint")
    unrender("export", run.folder, "-o", tmp_path / "model.safetensors")
    result = unrender("solve", sketch(tmp_path / "a.png"), "--model", tmp_path / "model.safetensors")
    assert set(EASY) & set(parse(result.stdout, GRAMMAR))


def test_a_second_launch_is_refused(run):
    assert "another launch" in unrender("train", "--cluster", "local", "--run-dir", run.folder, status=1).stderr


def test_ctrl_c_saves_and_leaves_no_process(run):
    step = run.lines()[-1]["step"]
    assert run.interrupt() == 130
    assert Checkpoints(run.folder).latest().progress.step >= step
    assert "The same command resumes" in run.output
    assert "Traceback" not in run.output
    wait_for(lambda: not run.processes(), "its processes to end", 30)
