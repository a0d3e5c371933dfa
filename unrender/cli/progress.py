"""Training's progress: a live panel in a terminal, and a line now and then in a log."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from rich.console import Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

from unrender.actors.supervision.supervisor import Status
from unrender.cli import messages

_PANEL_SECONDS = 1
_LINE_SECONDS = 15


@contextmanager
def progress_display() -> Iterator[Callable[[Status], None]]:
    live = Live(console=messages.console, auto_refresh=False) if messages.console.is_interactive else None
    shown_at, shown = -math.inf, None

    def show(status: Status) -> None:
        nonlocal shown_at, shown
        # Before the first reading, and after a wait, something new is worth showing at once.
        phase = bool(status.waiting_for), "loss" in status.reading, status.seconds_left == 0
        if phase == shown and time.monotonic() - shown_at < (_PANEL_SECONDS if live else _LINE_SECONDS):
            return
        shown_at, shown = time.monotonic(), phase
        if live is None:
            messages.say(" | ".join(_facts(status)))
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


def _facts(status: Status) -> list[str]:
    facts, reading = [f"step {status.step}"], status.reading
    if "loss" in reading:
        facts += [f"loss {reading['loss']:.3f}"]
        if accuracies := reading.get("head_accuracy", {}).values():
            facts += [f"accuracy {sum(accuracies) / len(accuracies):.1%}"]
        if "solve_rate" in reading:
            facts += [f"solved {reading['solve_rate']:.0%}"]
        facts += [f"{reading['throughput']['learner']:.0f} states/s"]
    if math.isfinite(status.seconds_left):
        facts += [f"{timedelta(seconds=round(status.seconds_left))} left"]
    return [*facts, f"waiting for {status.waiting_for}"] if status.waiting_for else facts


def _panel(status: Status) -> RenderableType:
    total = status.seconds_done + status.seconds_left
    bar = ProgressBar(total if 0 < total < math.inf else None, status.seconds_done, width=72)
    parts: list[RenderableType] = [" | ".join(_facts(status)), bar]
    if "loss" in (reading := status.reading):
        heads = Table("head", "loss", "accuracy", box=None)
        for name, loss in sorted(reading.get("head_loss", {}).items()):
            heads.add_row(name, f"{loss:.3f}", f"{reading['head_accuracy'][name]:.1%}")
        roles = Table("role", "alive", "a second", "waiting", box=None)
        for role, alive, unit in (("learner", "learner_ranks", "states"), ("explorer", "explorers_alive", "traces")):
            speed, waiting = reading["throughput"][role], reading["wait_share"][role]
            roles.add_row(role, str(reading[alive]), f"{speed:.0f} {unit}", f"{waiting:.0%}")
        roles.add_row(
            "replay", str(sum(reading["replay_up"].values())), f"holds {sum(reading['replay_traces'].values()):,}"
        )
        both = Table.grid(padding=(0, 1))
        both.add_row(heads, roles)
        parts += ["", both]
    return Group(*parts)
