"""Training's progress: a live panel in a terminal, and a line now and then in a log."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta

from rich.console import Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

from unrender.actors.metrics.jsonl import MetricsLine
from unrender.actors.metrics.summary import adaptation_fields, bottleneck_fields, loss_fields, score_fields
from unrender.actors.supervision.supervisor import Status
from unrender.cli import messages

_PANEL_SECONDS = 1
_LINE_SECONDS = 15
_ROLES = (
    ("learner", "learner_ranks", "states"),
    ("batcher", "batchers_alive", "traces"),
    ("explorer", "explorers_alive", "traces"),
)
"""Each row of the panel: a role, the metric that counts its workers, and the unit of its throughput."""


@contextmanager
def progress_display() -> Iterator[Callable[[Status], None]]:
    """Yields a function that takes each new status, and shows it if that is due."""
    live = Live(console=messages.console, auto_refresh=False) if messages.console.is_interactive else None
    interval_seconds = _PANEL_SECONDS if live else _LINE_SECONDS
    shown_at, shown_phase = -math.inf, None
    rates: MetricsLine = {}

    def show(status: Status) -> None:
        nonlocal shown_at, shown_phase, rates
        # In the middle of a long call of the learner, a line shows no speed.
        if status.waiting_for or status.metrics.get("throughput", {}).get("learner"):
            rates = {name: status.metrics[name] for name in ("throughput", "wait_share") if name in status.metrics}
        status = status._replace(metrics=status.metrics | rates)
        # A change of wait, the first loss, a score, the first estimate of the time left and the end are shown at once.
        phase = (
            bool(status.waiting_for),
            "loss" in status.metrics,
            status.metrics.get("scored_step"),
            math.isfinite(status.seconds_left),
            status.seconds_left == 0,
        )
        if phase == shown_phase and time.monotonic() - shown_at < interval_seconds:
            return
        shown_at, shown_phase = time.monotonic(), phase
        if live is None:
            results = [*score_fields(status.metrics), *adaptation_fields(status.metrics)]
            messages.say(" | ".join([_summary_line(status, results), *bottleneck_fields(status.bottleneck)]))
            return
        with suppress(OSError):  # a run must still save when its terminal has gone
            live.start()
            live.update(_panel(status), refresh=True)

    try:
        yield show
    finally:
        with suppress(OSError):
            if live:
                live.stop()


def _summary_line(status: Status, results: Sequence[str] = ()) -> str:
    metrics = status.metrics
    fields = [f"step {status.step}", *loss_fields(metrics), *results]
    if "loss" in metrics:
        fields.append(f"{metrics['throughput']['learner']:.0f} states/s")
    if math.isfinite(status.seconds_left):
        fields.append(f"{timedelta(seconds=round(status.seconds_left))} left")
    if status.waiting_for:
        fields.append(f"waiting for {status.waiting_for}")
    return " | ".join(fields)


def _panel(status: Status) -> RenderableType:
    total = status.seconds_done + status.seconds_left
    bar = ProgressBar(total if 0 < total < math.inf else None, status.seconds_done, width=72)
    if "loss" not in status.metrics:
        return Group(_summary_line(status), bar)
    tables = Table.grid(padding=(0, 1))
    tables.add_row(_heads_table(status.metrics), _roles_table(status.metrics))
    results = [*score_fields(status.metrics, every_measure=True), *adaptation_fields(status.metrics)]
    return Group(_summary_line(status), bar, *results, "", tables, *bottleneck_fields(status.bottleneck))


def _heads_table(metrics: MetricsLine) -> Table:
    table = Table("head", "loss", "accuracy", box=None)
    for name, loss in sorted(metrics.get("head_loss", {}).items()):
        table.add_row(name, f"{loss:.3f}", f"{metrics['head_accuracy'][name]:.1%}")
    return table


def _roles_table(metrics: MetricsLine) -> Table:
    table = Table("role", "alive", "a second", "waiting", box=None)
    for role, alive, unit in _ROLES:
        throughput, wait_share = metrics["throughput"][role], metrics["wait_share"][role]
        count = "in rank" if role == "batcher" and not metrics[alive] else str(metrics[alive])
        table.add_row(role, count, f"{throughput:.0f} {unit}", f"{wait_share:.0%}")
    shards_up, traces = sum(metrics["replay_up"].values()), sum(metrics["replay_traces"].values())
    table.add_row("replay", str(shards_up), f"holds {traces:,}")
    if len(traces_by_table := metrics.get("replay_table_traces", {})) > 1:
        for name, held in traces_by_table.items():
            table.add_row(f"  {name}", "", f"holds {held:,}")
    return table
