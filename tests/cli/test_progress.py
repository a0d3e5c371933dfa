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
