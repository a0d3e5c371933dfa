"""Trains one model of a comparison as `unrender train` would, in serial mode and on one thread."""

import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from unrender.actors.launch import Launch
from unrender.actors.supervision.supervisor import Status
from unrender.contracts.language import Language
from unrender.deploy.cluster_file import load_config
from unrender.learner.checkpoint import Checkpoints
from unrender.learner.export import export
from unrender.models.network import Network

_EQUAL_TERMS = (
    "mode=serial",
    # The supervisor starts its clock after the learner's first call, so a longer call would favour a slow model.
    "learner={threads: 1, steps_per_call: 1}",
    "replay.shards=1",
    "evaluator.problems=0",  # it would take its time out of the model's
    "metrics.port=0",
)
"""Overrides of `local.yaml` under which the time goes only to making traces, learning and saving."""
_PROGRESS_LINES = 8
_MIN_CPU_SHARE = 0.9


class TrainedModel(NamedTuple):
    """What a finished run made."""

    network: Network
    """It is in eval mode."""
    states: int
    """The states that it trained on."""
    examples: int
    """The examples that its explorer made, which are the first of the seed's training stream."""
    model_file: Path
    """The exported weights, from which another run can start."""


def train(
    language: Language, settings: Sequence[str], run_dir: Path, minutes: float, seed: int, init: Path | None = None
) -> TrainedModel:
    """Trains until the run in `run_dir` has had `minutes` in all. It resumes a run that was cut off.

    `settings` are KEY=VALUE overrides of `local.yaml`. With `schedule={minutes: null, steps: N}` among them, the run
    is repeatable. `init` is a model file to start from. Ctrl-C saves the run and ends the process.
    """
    model_file = run_dir / "model.safetensors"
    if not model_file.exists():
        config = load_config("local.yaml", [*_EQUAL_TERMS, f"seed={seed}", f"schedule.minutes={minutes}", *settings])
        print(f"training in {run_dir}", file=sys.stderr)
        progress = _ProgressPrinter(minutes)
        if signal := Launch(language, config, run_dir, init=init).run(progress.show):
            raise SystemExit(128 + signal)
        progress.warn_if_starved()
        export(run_dir, model_file)
    checkpoint = Checkpoints(run_dir).latest()
    assert checkpoint is not None
    network = checkpoint.model.network(language).eval()
    return TrainedModel(network, checkpoint.progress.states, checkpoint.progress.examples, model_file)


def parameter_count(network: Network) -> int:
    return sum(parameter.numel() for parameter in network.parameters())


class _ProgressPrinter:
    """Prints a few lines in the course of one launch."""

    def __init__(self, minutes: float) -> None:
        self._interval_seconds = 60 * minutes / _PROGRESS_LINES
        self._cpu_seconds_at_start = time.process_time()
        self._trained_seconds = 0.0
        self._next_line_seconds = self._interval_seconds
        self._reported_step = 0

    def show(self, status: Status) -> None:
        """A line that is due waits for a new line of `metrics.jsonl`, which has the loss."""
        self._trained_seconds = seconds = status.seconds_done
        step, loss = status.metrics.get("step", 0), status.metrics.get("loss")
        if seconds >= self._next_line_seconds and step > self._reported_step and loss is not None:
            self._next_line_seconds, self._reported_step = seconds + self._interval_seconds, step
            print(f"  {seconds:4.0f} s, step {step}: loss {loss:.3f}", file=sys.stderr)

    def warn_if_starved(self) -> None:
        """The supervisor counts wall-clock time, which is equal for all models only if each has a core to itself."""
        cpu_seconds = time.process_time() - self._cpu_seconds_at_start
        if cpu_seconds < _MIN_CPU_SHARE * self._trained_seconds:
            print(
                f"  warning: this model had at most {cpu_seconds / self._trained_seconds:.0%} of a core; "
                "for a fair comparison, delete its run and its scores, and train it again on an idle core",
                file=sys.stderr,
            )
