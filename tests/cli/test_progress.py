import io

import pytest
from rich.console import Console

from unrender.actors.metrics.bottleneck import Bottleneck
from unrender.actors.supervision.supervisor import Status
from unrender.cli import messages
from unrender.cli.progress import progress_display

READING = {
    "loss": 1.5,
    "throughput": {"learner": 200, "batcher": 100, "explorer": 50},
    "wait_share": {"learner": 0.6, "batcher": 0.01, "explorer": 0.9},
    "learner_ranks": 2,
    "batchers_alive": 6,
    "explorers_alive": 60,
    "replay_up": {"0": 1},
    "replay_traces": {"0": 1000},
}


@pytest.mark.parametrize("is_terminal", [True, False])
def test_the_display_names_the_bottleneck_and_its_key(monkeypatch, is_terminal):
    output = io.StringIO()
    monkeypatch.setattr(messages, "console", Console(file=output, force_interactive=is_terminal, width=100))
    with progress_display() as show:
        show(Status(10, 1, 9, "", READING, Bottleneck("batchers", "learner.batchers")))
    assert "bottleneck: batchers; raise learner.batchers" in output.getvalue()
    assert ("100 traces" in output.getvalue()) == is_terminal


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_score_is_shown_at_once_with_the_step_that_was_scored(monkeypatch, is_terminal):
    output = io.StringIO()
    monkeypatch.setattr(messages, "console", Console(file=output, force_interactive=is_terminal, width=200))
    results = {
        "scored_step": 400,
        "score": {"validation.f1": 0.5, "synthetic.solve_rate": 0.31},
        "adapt_inputs": {"all": 2000, "tried": 30, "skipped": 1},
        "adapt_best_fit": 0.75,
    }
    with progress_display() as show:
        show(Status(480, 1, 9, "", READING, None))
        show(Status(490, 1, 9, "", READING | results, None))
    assert "validation f1 0.500; solved 31% at step 400" in output.getvalue()
    assert "mean best fit 0.750, 30 of 2,000 inputs tried, 1 skipped" in output.getvalue()


@pytest.mark.parametrize(("waiting_for", "speed"), [("", 200), ("the learner", 0)])
def test_a_line_in_the_middle_of_a_call_keeps_the_speed_unless_the_run_waits(monkeypatch, waiting_for, speed):
    output = io.StringIO()
    monkeypatch.setattr(messages, "console", Console(file=output, force_interactive=False, width=200))
    idle = READING | {"throughput": dict.fromkeys(READING["throughput"], 0), "scored_step": 5}
    with progress_display() as show:
        show(Status(10, 1, 9, "", READING, None))
        show(Status(10, 2, 8, waiting_for, idle, None))
    assert f"| {speed} states/s" in output.getvalue().splitlines()[1]
