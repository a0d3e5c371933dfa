"""One real run on Ray that goes on through these tests, for long enough to learn and to be scraped."""

import json
import re
import shutil
import socket
import subprocess
from contextlib import suppress

import pytest
import yaml
from playwright.sync_api import expect, sync_playwright

from benchmarks.runs import Run, kill, wait_for
from tests.support.helpers import EASY, SMALL, sketch, unrender
from tests.support.prometheus import running_prometheus
from tests.support.runs import newest_checkpoint
from unrender.languages.drawing.grammar import GRAMMAR
from unrender.program.parser import parse

pytestmark = [pytest.mark.ray, pytest.mark.slow]
DEFAULT_AGENT_PORT = 52365
"""Where Ray's agent listens by default. The dashboard gets the logs from it, and must do so beside another Ray too."""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    settings = [*SMALL, "explorers.count=2", "explorers.network_share=0.03", "schedule.steps=100000"]
    settings += ["faults.checkpoint_seconds=5"]
    with socket.socket() as another_ray:
        with suppress(OSError):  # taken already
            another_ray.bind(("127.0.0.1", DEFAULT_AGENT_PORT))
            another_ray.listen()
        with Run(tmp_path_factory.mktemp("ray") / "run", "local.yaml", *settings) as run:
            run.until(lambda line: line["step"], "the first step")
            yield run


@pytest.mark.needs("prometheus", "promtool")
def test_a_real_prometheus_answers_every_dashboard_query_and_rule(run, tmp_path):
    folder = run.folder / "monitoring"
    subprocess.run(["promtool", "check", "config", folder / "prometheus.yml"], check=True)
    panels = json.loads((folder / "grafana.json").read_text())["panels"]
    expressions = [target["expr"] for panel in panels for target in panel["targets"]]
    assert all('{run=~"$run"}' in expression for expression in expressions)
    expressions = [expression.replace("$run", "run").replace("$__range", "1h") for expression in expressions]
    rules = yaml.safe_load((folder / "alerts.yml").read_text())["groups"][0]["rules"]
    expressions += [name for rule in rules for name in re.findall(r"\b(?:unrender|ray)_\w+", rule["expr"])]
    run.until(lambda line: "scored_step" in line, "a score", 300)
    with running_prometheus(folder / "prometheus.yml", tmp_path / "storage") as query:
        for expression in expressions:
            if "unrender_adapt_" not in expression:  # this run adapts to nothing
                wait_for(lambda e=expression: any(row["value"][1] != "NaN" for row in query(e)), expression)
        assert query("unrender_explorers_alive")[0]["value"][1] == "2"
        assert {row["metric"]["shard"] for row in query("unrender_replay_bytes > 0")} == {"0", "1"}
        assert [row["metric"]["run"] for row in query("ray_node_mem_used")] == ["run"]
        assert query("up == 0") == []
        assert [rule["alert"] for rule in rules if query(rule["expr"]) != [] and "for" not in rule] == []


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


@pytest.mark.needs("chromium")
def test_the_dashboard_alone_shows_what_each_actor_does_and_why_one_was_restarted(run, tmp_path):
    """It leaves its screenshots in `tmp_path`."""
    run.until(lambda line: "scored_step" in line, "a score", 300)
    kill(run.workers("shard")[-1:])
    run.until(lambda line: line["restarts_total"]["shard"] and all(line["replay_up"].values()), "a restart")
    address = re.search(r"Ray dashboard: (\S+)", run.output)[1]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1700, "height": 1400})
        page.set_default_timeout(90_000)

        def read(pattern, screenshot):
            text = page.get_by_text(re.compile(pattern)).first.inner_text()
            page.screenshot(path=tmp_path / f"{screenshot}.png", full_page=True)
            return re.search(pattern, text)

        def open_log(name, keyword):
            """The page draws only the lines that are in view, so it is asked for those with a keyword."""
            page.goto(f"{address}/#/actors")
            page.get_by_role("row").filter(has_text=name).get_by_role("link").first.click()
            page.get_by_label("Keyword").fill(keyword)

        page.goto(f"{address}/#/actors")
        page.get_by_role("dialog").locator("input").fill((run.folder / "ray-token").read_text())
        page.get_by_role("button", name="Submit").click()
        read(r"shard-\d: holds traces \(restart 1: its process or its node died\)", "actors")

        open_log("learner-0", "bottleneck")
        step, loss = read(r"learner-0: step (\d+) \| loss ([\d.]+) .* waiting \d+%.* bottleneck: ", "learner").groups()
        assert (int(step), loss) in {(line["step"], f"{line['loss']:.3f}") for line in run.lines() if "loss" in line}
        page.get_by_label("Keyword").fill("warning")
        expect(page.get_by_text(re.compile(r"shard-\d was lost and will be restarted"))).to_be_visible(timeout=90_000)

        open_log("explorer-0", "steps old")
        read(r"weights of step \d+, \d+ steps old", "explorer")

        page.goto(f"{address}/#/cluster")
        read(r"ray::Learner-0 step \d+ \| loss .* solved \d+% at step \d+", "cluster")
        read(r"ray::Shard-\d [\d.]+% full", "cluster")
        read(r"ray::Evaluator-0 solved \d+%", "cluster")
        read(r"ray::Explorer-0 (working|waiting)", "cluster")
