import pytest
from unrender.actors.metrics import recorder
from unrender.learner.checkpoint import Progress
from unrender.learner.learner import LearnerReport


@pytest.mark.parametrize("busy", [3, 1.5])
def test_the_learners_rates_do_not_depend_on_how_its_calls_fall_into_windows(tmp_path, monkeypatch, busy):
    """A call ends every 3 seconds, and a window every 5."""
    second = 0
    monkeypatch.setattr(recorder.time, "monotonic", lambda: second)
    meter, readings = recorder.Metrics(tmp_path / "recorder.jsonl", Progress("run")), []
    for second in range(1, 31):
        if second % 3 == 0:
            meter.trained([LearnerReport(5, 1.0, {}, busy, None)], traces=30, states=60)
        if second % 5 == 0:
            meter.report(0, 0)
            readings.append((meter.reading["throughput"]["learner"], meter.reading["wait_share"]["learner"]))
    assert readings == [(20, 1 - busy / 3)] * 6
    second += 5
    meter.report(0, 0)
    assert (meter.reading["throughput"]["learner"], meter.reading["wait_share"]["learner"]) == (0, 1)
