"""A run's metrics. Prometheus scrapes them, and the same values go to `metrics.jsonl`."""

import json
import math
import time
from collections import Counter as Tally
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias, get_args

from prometheus_client import CollectorRegistry, Counter, Gauge, disable_created_metrics
from unrender.actors.backends.backend import Role
from unrender.actors.workers.evaluator import EvaluatorReport
from unrender.actors.workers.explorer import ExplorerReport
from unrender.learner.checkpoint import Progress
from unrender.learner.learner import LearnerReport
from unrender.replay.shard import ShardStats

from unrender.files import naming

FORMAT_VERSION = 1
Reading: TypeAlias = dict[str, Any]
"""A line of `metrics.jsonl`. Names have no prefix, and a metric with labels is a map from their values."""


class Metrics:
    """Gauges of rates and means cover the time between the last two calls of `report`."""

    def __init__(self, path: Path, progress: Progress) -> None:
        disable_created_metrics()
        self._path = path
        self.registry = CollectorRegistry()
        self.reading: Reading = {}
        gauge, counter = self._gauge, self._counter
        self.explorers = gauge("explorers_alive", "Explorers that are working or ready to.")
        self.ranks = gauge("learner_ranks", "Learner ranks that are working or ready to.")
        self.learning_rate = gauge("learning_rate", "The learning rate of AdamW.", start=math.nan)
        self.checkpoint_time = gauge("checkpoint_time_seconds", "Unix time of the last save, or of this launch.")
        self.restarts = counter("restarts", "Workers lost in this launch.", "role")
        self._steps = counter("learner_steps", "Steps taken, with those that a restart took back.")
        self._states = counter("learner_states", "States trained, with those that a restart took back.")
        self._step = gauge("learner_step", "The step of the learner's weights.", start=progress.step)
        self._seconds_left = gauge("seconds_left", "Time until this launch ends.", start=math.nan)
        self._loss = gauge("loss", "The training loss.", start=math.nan)
        self._head_loss = gauge("head_loss", "Loss for each choice, in nats.", "module", "head")
        self._head_accuracy = gauge("head_accuracy", "Share of likeliest choices that were good.", "module", "head")
        self._solve_rate = gauge("solve_rate", "Share of unseen problems that greedy search solves.", start=math.nan)
        self._mistake_share = gauge("mistake_share", "Share of followed examples that went wrong.", start=math.nan)
        self._traces = counter("explorer_traces", "Traces pushed in this launch.", "explorer")
        self._version = gauge("explorer_weights_step", "The step of the weights that it last used.", "explorer")
        self._age = gauge("weight_age_steps", "The oldest weights that a call began with.", start=math.nan)
        self._throughput = gauge("throughput", "Items a second: states, traces or problems.", "role")
        self._wait_share = gauge("wait_share", "Share of the time spent not working.", "role")
        self._ratio = gauge("samples_per_insert", "Traces sampled for each that was inserted.", start=math.nan)
        self._shard_up = gauge("replay_up", "1 if the shard answers.", "shard")
        self._shard_bytes = gauge("replay_bytes", "Bytes of traces held.", "shard")
        self._shard_traces = gauge("replay_traces", "Traces held.", "shard")
        self._shard_fill = gauge("replay_fill", "Share of the capacity in use.", "shard")
        for role in get_args(Role):
            self.restarts.labels(role)
        self._steps.inc(progress.step)
        self._states.inc(progress.states)
        self.checkpoint_time.set_to_current_time()
        self._last_trained = time.monotonic()
        self._begin_window()
        with naming(path), path.open("ab+") as file:  # a killed run may have left half a line
            if file.tell() and file.seek(-1, 2) >= 0 and file.read(1) != b"\n":
                file.write(b"\n")

    def trained(self, reports: Sequence[LearnerReport], traces: int, states: int) -> None:
        """`reports` has one from each rank."""
        before, self._last_trained = self._last_trained, time.monotonic()
        self._sums["learner_seconds"] += self._last_trained - before
        self._steps.inc(reports[0].steps)
        self._states.inc(states)
        self._items["learner"] += states
        self._sums["sampled"] += traces
        for report in reports:
            self._busy["learner"] += report.busy_seconds
            self._sums.update(loss=report.loss, steps=report.steps)
            for name, score in report.heads.items():
                self._heads.setdefault(name, Tally()).update(score._asdict())

    def explored(self, explorer: int, step_at_start: int, report: ExplorerReport) -> None:
        self._traces.labels(explorer).inc(report.traces)
        self._items["explorer"] += report.traces
        self._busy["explorer"] += report.busy_seconds
        self._sums.update(followed=report.followed, mistakes=report.mistakes)
        if report.version is not None:
            self._version.labels(explorer).set(report.version)
            self._ages.append(step_at_start - report.version)

    def evaluated(self, report: EvaluatorReport) -> None:
        self._items["evaluator"] += report.problems
        self._busy["evaluator"] += report.busy_seconds
        if report.solve_rate is not None:
            self._solve_rate.set(report.solve_rate)

    def shard(self, index: int, stats: ShardStats | None, capacity_bytes: int) -> None:
        held = stats or ShardStats(0, 0, 0, 0)
        self._shard_up.labels(index).set(stats is not None)
        self._shard_bytes.labels(index).set(held.bytes)
        self._shard_traces.labels(index).set(held.records)
        self._shard_fill.labels(index).set(held.bytes / capacity_bytes)

    def report(self, step: int, seconds_left: float) -> None:
        """Closes the window and appends a line."""
        self._step.set(step)
        self._seconds_left.set(seconds_left)
        self._close_window()
        self._begin_window()
        self.reading = {"format_version": FORMAT_VERSION, "step": step, "time": round(time.time(), 3), **self._values()}
        with naming(self._path), self._path.open("a") as file:
            file.write(json.dumps(self.reading, separators=(",", ":")) + "\n")

    def _gauge(self, name: str, meaning: str, *labels: str, start: float = 0) -> Gauge:
        gauge = Gauge(name, meaning, labels, namespace="unrender", registry=self.registry)
        if not labels:
            gauge.set(start)
        return gauge

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(name, meaning, labels, namespace="unrender", registry=self.registry)

    def _begin_window(self) -> None:
        self._since = time.monotonic()
        self._items: Any = Tally()
        self._busy: Any = Tally()
        self._sums: Any = Tally()
        self._heads: dict[str, Any] = {}
        self._ages: list[int] = []

    def _close_window(self) -> None:
        window, sums, now = time.monotonic() - self._since, self._sums, self._values()
        workers = {"learner": now["learner_ranks"], "explorer": now["explorers_alive"], "evaluator": 1}
        for role, count in workers.items():
            # A window holds few of the learner's calls, so its rates are taken from the end of one to that of another.
            seconds = (role == "learner" and sums["learner_seconds"]) or window
            self._throughput.labels(role).set(self._items[role] / seconds)
            self._wait_share.labels(role).set(max(0, 1 - self._busy[role] / (seconds * max(1, count))))
        means = [
            (self._loss, sums["loss"], sums["steps"]),
            (self._mistake_share, sums["mistakes"], sums["followed"]),
            (self._ratio, sums["sampled"], self._items["explorer"]),
        ]
        for name, score in self._heads.items():
            if score["choices"]:
                labels = name.split(".", 1)
                means.append((self._head_loss.labels(*labels), score["loss"], score["choices"]))
                means.append((self._head_accuracy.labels(*labels), score["right"], score["choices"]))
        for gauge, total, count in means:
            if count:
                gauge.set(total / count)
        if self._ages:
            self._age.set(max(self._ages))

    def _values(self) -> Reading:
        values: Reading = {}
        for family in self.registry.collect():
            for sample in family.samples:
                if math.isfinite(sample.value):
                    name = sample.name.removeprefix("unrender_")
                    value = (
                        int(sample.value)
                        if sample.value.is_integer() or sample.value > 1e6
                        else float(f"{sample.value:.5g}")
                    )
                    if sample.labels:
                        values.setdefault(name, {})[".".join(sample.labels.values())] = value
                    else:
                        values[name] = value
        return values
