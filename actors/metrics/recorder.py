"""Sets the metrics that `definitions.py` declares, from the workers' reports and the supervisor's events."""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

from prometheus_client import Gauge

from unrender.actors.backends.backend import Role
from unrender.actors.metrics.definitions import Metrics
from unrender.actors.metrics.jsonl import MetricsFile, MetricsLine, Scores
from unrender.actors.metrics.tensorboard import TensorBoardFile
from unrender.actors.workers.explorer import ExplorerReport
from unrender.deploy.config import MetricsConfig
from unrender.learner.checkpoint import Progress
from unrender.learner.learner import LearnerReport
from unrender.replay.shard import ShardStats


@dataclass
class _RoleTotals:
    items: int = 0
    """The learner's states, the explorers' or batchers' traces, or the evaluator's problems."""
    busy_seconds: float = 0.0
    """Summed over the role's workers."""


@dataclass
class _HeadTotals:
    loss: float = 0.0
    right: float = 0.0
    choices: float = 0.0


@dataclass
class _IntervalTotals:
    """What has happened since the last report. The rates and means of the next report come from these sums."""

    started_at: float
    learner: _RoleTotals = field(default_factory=_RoleTotals)
    explorers: _RoleTotals = field(default_factory=_RoleTotals)
    batchers: _RoleTotals = field(default_factory=_RoleTotals)
    evaluator: _RoleTotals = field(default_factory=_RoleTotals)
    learner_seconds: float = 0.0
    """From the end of the learner's last call before the interval to the end of its last call within it."""
    batch_wait_seconds: float = 0.0
    """The part of `learner_seconds` in which a rank waited for batches, as a mean over the ranks."""
    trace_wait_seconds: float = 0.0
    """The part in which the rate limiter held the learner back."""
    loss: float = 0.0
    rank_steps: int = 0
    """Like `loss`, this is summed over the ranks."""
    heads: dict[str, _HeadTotals] = field(default_factory=lambda: defaultdict(_HeadTotals))
    sampled_traces: int = 0
    sampled_by_table: Counter[str] = field(default_factory=Counter)
    followed_examples: int = 0
    mistakes: int = 0
    weight_ages: list[int] = field(default_factory=list)
    evaluations: list[tuple[int, Scores]] = field(default_factory=list)


class MetricsRecorder:
    """Counts and current values are set as they are recorded. Rates and means are set by `report`."""

    def __init__(self, path: Path, progress: Progress, tensorboard: TensorBoardFile | None = None) -> None:
        """`path` is the run's `metrics.jsonl`, and `progress` is where this launch starts."""
        self.metrics = metrics = Metrics()
        self.last_line: MetricsLine = {}
        self._file = MetricsFile(path)
        self._tensorboard = tensorboard
        self._scored_step = math.nan
        self._interval = _IntervalTotals(time.monotonic())
        self._last_trained_at = time.monotonic()
        self._ranks_alive = self._batchers_alive = self._explorers_alive = 0
        for role in get_args(Role):
            metrics.restarts.labels(role)  # shows the series at 0, so that an alert can see the first increase
        metrics.learner_step.set(progress.step)
        metrics.learner_steps.inc(progress.step)
        metrics.learner_states.inc(progress.states)
        metrics.checkpoint_time_seconds.set_to_current_time()

    def record_restart(self, role: Role) -> None:
        self.metrics.restarts.labels(role).inc()

    def record_rollback(self, step: int) -> None:
        """Takes back what was recorded of later steps, since the learner has returned to this one's checkpoint."""
        if self._scored_step > step:
            self._set_scores(math.nan, {})
        interval = self._interval
        interval.loss, interval.rank_steps = 0.0, 0
        interval.heads.clear()
        interval.evaluations = [evaluation for evaluation in interval.evaluations if evaluation[0] <= step]
        if self._tensorboard:
            self._tensorboard.return_to(step)

    def record_checkpoint(self) -> None:
        self.metrics.checkpoint_time_seconds.set_to_current_time()

    def record_learning_rate(self, learning_rate: float) -> None:
        self.metrics.learning_rate.set(learning_rate)

    def record_ranks_alive(self, count: int) -> None:
        self._ranks_alive = count
        self.metrics.learner_ranks.set(count)
        if not count:  # batchers end with their ranks
            self._set_batchers_alive(0)

    def record_explorers_alive(self, count: int) -> None:
        self._explorers_alive = count
        self.metrics.explorers_alive.set(count)

    def record_training(self, reports: Sequence[LearnerReport], states: int, trace_wait_seconds: float) -> None:
        """Records one call of the learner, for which it first had to wait that long for new traces.

        `reports` has one from each rank, and `states` covers all ranks.
        """
        interval, now = self._interval, time.monotonic()
        interval.learner_seconds += now - self._last_trained_at
        self._last_trained_at = now
        self.metrics.learner_steps.inc(reports[0].steps)
        self.metrics.learner_states.inc(states)
        interval.learner.items += states
        interval.trace_wait_seconds += trace_wait_seconds
        self._set_batchers_alive(sum(report.batchers.alive for report in reports))
        for report in reports:
            interval.sampled_traces += report.batchers.sampled_traces
            interval.sampled_by_table.update(report.batchers.sampled_by_table)
            interval.batchers.items += report.batchers.batched_traces
            interval.batchers.busy_seconds += report.batchers.busy_seconds
            interval.batch_wait_seconds += report.waited_seconds / len(reports)
            interval.learner.busy_seconds += report.busy_seconds
            interval.loss += report.loss
            interval.rank_steps += report.steps
            for name, score in report.heads.items():
                head = interval.heads[name]
                head.loss += score.loss
                head.right += score.right
                head.choices += score.choices

    def record_exploration(self, explorer: int, step_at_start: int, report: ExplorerReport) -> None:
        """Records one call of an explorer. `step_at_start` is the learner's step when that call was made."""
        interval = self._interval
        self.metrics.explorer_traces.labels(explorer).inc(report.traces)
        interval.explorers.items += report.traces
        interval.explorers.busy_seconds += report.busy_seconds
        interval.followed_examples += report.followed
        interval.mistakes += report.mistakes
        if report.weights_step is not None:
            self.metrics.explorer_weights_step.labels(explorer).set(report.weights_step)
            interval.weight_ages.append(step_at_start - report.weights_step)

    def record_adaptation(self, inputs: int, tried: int, skipped: int, mean_best_fit: float | None) -> None:
        """Records the present totals of the folder that the run adapts to."""
        for state, count in {"all": inputs, "tried": tried, "skipped": skipped}.items():
            self.metrics.adapt_inputs.labels(state).set(count)
        self.metrics.adapt_best_fit.set(math.nan if mean_best_fit is None else mean_best_fit)

    def record_scoring(self, problems: int, busy_seconds: float) -> None:
        """Records one call of the evaluator."""
        self._interval.evaluator.items += problems
        self._interval.evaluator.busy_seconds += busy_seconds

    def record_scores(self, step: int, scores: Scores, pictures: Mapping[str, Sequence[bytes]] | None = None) -> None:
        """Records a whole evaluation of the weights of that step. `pictures` holds PNG files, by a title."""
        self._set_scores(step, scores)
        self._interval.evaluations.append((step, scores))
        if self._tensorboard:
            self._tensorboard.add_evaluation(step, scores, pictures or {})

    def record_table(self, name: str, traces: int, size_bytes: int) -> None:
        """Records what a table of the replay buffer holds, over all shards."""
        self.metrics.replay_table_traces.labels(name).set(traces)
        self.metrics.replay_table_bytes.labels(name).set(size_bytes)

    def record_shard(self, index: int, stats: ShardStats | None, capacity_bytes: int) -> None:
        """`stats` is None if the shard does not answer."""
        traces, size = (stats.records, stats.bytes) if stats else (0, 0)
        self.metrics.replay_up.labels(index).set(stats is not None)
        self.metrics.replay_bytes.labels(index).set(size)
        self.metrics.replay_traces.labels(index).set(traces)
        self.metrics.replay_fill.labels(index).set(size / capacity_bytes)

    def report(self, step: int, seconds_left: float) -> None:
        """Ends the interval: sets its rates and means, and appends a line to the file."""
        now = time.monotonic()
        ended, self._interval = self._interval, _IntervalTotals(now)
        self.metrics.learner_step.set(step)
        self.metrics.seconds_left.set(seconds_left)
        seconds = now - ended.started_at
        # An interval holds few of the learner's calls, so its rates are taken from the end of one to that of another.
        learner_seconds = ended.learner_seconds or seconds
        self._set_rates("learner", ended.learner, learner_seconds, self._ranks_alive)
        # A rank without batcher processes does the work of one itself.
        self._set_rates("batcher", ended.batchers, learner_seconds, self._batchers_alive or self._ranks_alive)
        self.metrics.learner_wait_share.labels("batches").set(ended.batch_wait_seconds / learner_seconds)
        self.metrics.learner_wait_share.labels("traces").set(ended.trace_wait_seconds / learner_seconds)
        self._set_rates("explorer", ended.explorers, seconds, self._explorers_alive)
        self._set_rates("evaluator", ended.evaluator, seconds, workers=1)
        self._set_means(ended)
        self.last_line = self._file.append(step, self.metrics.registry, ended.evaluations)
        if self._tensorboard and ended.rank_steps:  # an interval with no step would only repeat the last point
            self._tensorboard.add_line(self.last_line)

    def report_scores(self) -> None:
        """Appends a line for the evaluations since the last report, if any. It keeps that report's rates and means."""
        if evaluations := self._interval.evaluations:
            self._interval.evaluations = []
            self.last_line = self._file.append(self.last_line["step"], self.metrics.registry, evaluations)

    def _set_scores(self, step: float, scores: Scores) -> None:
        self._scored_step = step
        self.metrics.score.clear()
        for data, measures in scores.items():
            for name, value in measures.items():
                self.metrics.score.labels(data, name).set(value)
        self.metrics.solve_rate.set(scores.get("synthetic", {}).get("solve_rate", math.nan))
        self.metrics.scored_step.set(step)

    def _set_batchers_alive(self, count: int) -> None:
        self._batchers_alive = count
        self.metrics.batchers_alive.set(count)

    def _set_rates(self, role: Role, totals: _RoleTotals, seconds: float, workers: int) -> None:
        self.metrics.throughput.labels(role).set(totals.items / seconds)
        self.metrics.wait_share.labels(role).set(max(0, 1 - totals.busy_seconds / (seconds * max(1, workers))))

    def _set_means(self, interval: _IntervalTotals) -> None:
        metrics = self.metrics
        _set_mean(metrics.loss, interval.loss, interval.rank_steps)
        _set_mean(metrics.mistake_share, interval.mistakes, interval.followed_examples)
        _set_mean(metrics.samples_per_insert, interval.sampled_traces, interval.explorers.items)
        if interval.sampled_by_table:
            metrics.replay_table_batch_share.clear()
        for table, count in interval.sampled_by_table.items():
            _set_mean(metrics.replay_table_batch_share.labels(table), count, interval.sampled_by_table.total())
        for name, head in interval.heads.items():
            if head.choices:
                module_and_head = name.split(".", 1)
                _set_mean(metrics.head_loss.labels(*module_and_head), head.loss, head.choices)
                _set_mean(metrics.head_accuracy.labels(*module_and_head), head.right, head.choices)
        if interval.weight_ages:
            metrics.weight_age_steps.set(max(interval.weight_ages))


@contextmanager
def recording(run_dir: Path, config: MetricsConfig, progress: Progress) -> Iterator[MetricsRecorder]:
    """Yields a recorder that writes the run's `metrics.jsonl` and, unless it is turned off, its `tensorboard/`."""
    opened = closing(TensorBoardFile(run_dir / "tensorboard", progress.step)) if config.tensorboard else nullcontext()
    with opened as tensorboard:
        yield MetricsRecorder(run_dir / "metrics.jsonl", progress, tensorboard)


def _set_mean(gauge: Gauge, total: float, count: float) -> None:
    """With nothing to average, the gauge keeps its last value."""
    if count:
        gauge.set(total / count)
