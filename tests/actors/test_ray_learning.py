"""One real run on Ray that goes on through these tests, for long enough to learn and to be scraped."""

import json
import re
import subprocess
import urllib.error
import urllib.parse
from contextlib import suppress

import pytest
import yaml

from benchmarks.runs import Run, wait_for
from tests.support.helpers import EASY, SMALL, sketch, unrender
from tests.support.runs import http_get, newest_checkpoint
from unrender.actors.ports import choose_port
from unrender.languages.drawing.grammar import GRAMMAR
from unrender.program.parser import parse

pytestmark = [pytest.mark.ray, pytest.mark.slow]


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
            page = http_get(f"http://{address}/api/v1/query?query={urllib.parse.quote(expression)}")
            return json.loads(page)["data"]["result"]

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


def has_learned(line):
    return line["step"] > 400 and line.get("solve_rate", 0) >= 0.1


def test_it_learns(run):
    last = run.until(has_learned, "a tenth solved", 240)
    assert last["loss"] < next(line["loss"] for line in run.lines() if "loss" in line) / 3
    assert min(last["explorer_weights_step"].values()) >= 200
    assert sum(last["restarts_total"].values()) == 0
    assert re.search(r"step \d+ \| loss [\d.]+ \| accuracy .* states/s \| .* left", run.output)


def test_its_export_reads_a_sketch(run, tmp_path):
    step = run.until(has_learned, "a tenth solved", 240)["step"]
    wait_for(lambda: newest_checkpoint(run.folder).progress.step >= step, "a checkpoint")
    unrender("export", run.folder, "-o", tmp_path / "model.safetensors")
    result = unrender("solve", sketch(tmp_path / "a.png"), "--model", tmp_path / "model.safetensors")
    assert set(EASY) <= set(parse(result.stdout, GRAMMAR))
