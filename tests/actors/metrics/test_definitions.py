import re

from prometheus_client import generate_latest

from tests.support.helpers import ROOT
from unrender.actors.metrics.definitions import Metrics


def declared_names():
    return set(re.findall(r"^# TYPE unrender_(\w+)", generate_latest(Metrics().registry).decode(), re.MULTILINE))


def test_every_metric_is_in_the_manual():
    manual = (ROOT / "docs" / "monitoring.md").read_text()
    assert {name for name in declared_names() if f"`{name}`" not in manual} == set()


def test_the_dashboard_and_the_alerts_use_only_declared_metrics():
    for name in ("grafana.json", "alerts.yml"):
        used = set(re.findall(r"\bunrender_(\w+)", (ROOT / "deploy" / "monitoring" / name).read_text()))
        assert used
        assert used <= declared_names()
