"""The endpoint and the files that lead Prometheus to it."""

import hashlib
import json
import shutil
import urllib.error
from contextlib import suppress

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.helpers import ROOT
from tests.support.runs import http_get
from unrender.actors.metrics import monitoring_folder
from unrender.actors.metrics.definitions import Metrics
from unrender.actors.metrics.endpoint import MetricsEndpoint
from unrender.deploy.config import MetricsConfig


def endpoint_of(run_dir):
    return MetricsEndpoint(Metrics().registry, MetricsConfig(port=0), run_dir, "grid")


def launch(run_dir, crash=False):
    with suppress(ZeroDivisionError), endpoint_of(run_dir) as endpoint:
        endpoint.publish(None)
        1 / (not crash)


def listed_runs(folder):
    files = (folder / ".prometheus" / "targets").iterdir()
    return sorted(group["labels"]["run"] for file in files for group in json.loads(file.read_text()))


def test_every_series_names_its_run_and_a_scrape_meant_for_another_launch_is_refused(tmp_path):
    with endpoint_of(tmp_path / 'lr="1"') as endpoint:
        families = text_string_to_metric_families(http_get(f"http://{endpoint.address}/metrics"))
        labels = {(sample.labels["run"], sample.labels["language"]) for family in families for sample in family.samples}
        assert labels == {('lr="1"', "grid")}
        with pytest.raises(urllib.error.HTTPError, match="404"):
            http_get(f"http://{endpoint.address}/metrics?launch=earlier")


def test_a_crashed_run_stays_a_target_until_it_is_resumed_or_deleted(tmp_path):
    launch(tmp_path / "finished")
    for name in ("resumed", "deleted"):
        launch(tmp_path / name, crash=True)
    assert listed_runs(tmp_path) == ["deleted", "resumed"]
    shutil.rmtree(tmp_path / "deleted")
    launch(tmp_path / "resumed")
    assert listed_runs(tmp_path) == []
    assert (tmp_path / "resumed" / "monitoring" / "unrender-targets.json").read_text() == "[]"


def test_a_launch_keeps_an_edited_file_and_renews_one_of_an_earlier_release(tmp_path, monkeypatch):
    monkeypatch.setattr(monitoring_folder, "_OLD_TEMPLATE_DIGESTS", (hashlib.sha256(b"old").hexdigest()[:16],))
    (folder := tmp_path / "run" / "monitoring").mkdir(parents=True)
    (folder / "alerts.yml").write_text("mine")
    (folder / "prometheus.yml").write_text("old")
    launch(tmp_path / "run")
    assert (folder / "alerts.yml").read_text() == "mine"
    assert (folder / "prometheus.yml").read_text() == (ROOT / "deploy" / "monitoring" / "prometheus.yml").read_text()


def test_a_run_that_cannot_write_beside_itself_still_starts(tmp_path, caplog):
    (tmp_path / ".prometheus").touch()
    launch(tmp_path / "run")
    assert "only this run's own Prometheus config sees it" in caplog.text
