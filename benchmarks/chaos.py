"""Kills workers of every role in turn. Checks that learning goes on, and that memory is flat once replay is full."""

import argparse
import math
import random
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.runs import Run, kill, verdict

SETTINGS = (
    "explorers.network_share=0.05",
    "explorers.count=3",
    "learner.ranks=2",
    "learner.batchers=1",
    "replay.capacity_mib=4",
    "metrics.interval_seconds=1",
)
ROLES = ("batcher", "explorer", "shard", "learner", "evaluator")
_MAX_MEMORY_GROWTH = 0.05
_KILLING_SHARE = 0.85
"""The kills are spread over this first share of the run."""


class MemoryReading(NamedTuple):
    """Taken while replay is full, all workers are up, and a learner is the next to be killed.

    A worker that has just started holds hundreds of MiB less, so only readings at one point of the round compare.
    """

    seconds: float
    """Since the launch."""
    total_mib: float
    never_killed_mib: float
    """The part of the total that Ray and the supervisor hold."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20, help="of training, without outages (default: 20)")
    parser.add_argument("--kills", type=int, default=100, help="how many, spread over that time (default: 100)")
    options = parser.parse_args()
    # Each rank's death takes the run back to a checkpoint, so there must be some between two of them.
    saving = f"faults.checkpoint_seconds={min(120, options.minutes * 60 / options.kills)}"
    with (
        tempfile.TemporaryDirectory() as folder,
        Run(Path(folder, "run"), "local.yaml", *SETTINGS, saving, minutes=options.minutes) as run,
    ):
        run.until(lambda line: line["step"], "the first step", 600)
        kills, memory = _kill_workers_until_the_end(run, options.kills)
        lines = [line for line in run.lines() if "loss" in line]
        if run.process.returncode:
            raise SystemExit(run.output)
    verdict({f"{options.kills} kills": kills == options.kills, **_report(lines, kills, memory)})


def _kill_workers_until_the_end(run: Run, wanted: int) -> tuple[int, list[MemoryReading]]:
    """Kills a worker when the last kill has been recovered from. Returns their number, and the readings of memory."""
    rng = random.Random(0)
    kills, memory = 0, []
    seconds_at_start = run.lines()[-1]["seconds_left"]
    killed_at = 0.0
    while run.process.poll() is None:
        line = run.lines()[-1]
        role_counts = (line["learner_ranks"], line["batchers_alive"], line["explorers_alive"])
        recovered = line["time"] > killed_at and sum(line["restarts_total"].values()) >= kills
        fill = min(line["replay_fill"].values(), default=0)  # 0 while a shard is down
        all_up = role_counts == (2, 2, 3) and fill > 0 and all(map(run.workers, ROLES))
        if recovered and all_up and line["seconds_left"] > 5:
            total_mib, role = run.memory_mib(), ROLES[kills % len(ROLES)]
            if role == "learner" and fill > 0.99:
                never_killed = list(set(run.processes()).difference(*map(run.workers, ROLES)))
                memory.append(MemoryReading(line["time"] - run.started, total_mib, run.memory_mib(never_killed)))
            if kills < min(wanted, wanted * (1 - line["seconds_left"] / seconds_at_start) / _KILLING_SHARE):
                kill([rng.choice(run.workers(role))])
                kills, killed_at = kills + 1, time.time()
                state = f"step {line['step']}, {total_mib:.0f} MiB, replay {fill:.1%} full"
                print(f"{kills}: {state}: killed one {role}", flush=True)
        time.sleep(rng.uniform(1, 3))
    return kills, memory


def _report(lines: Sequence[dict[str, Any]], kills: int, memory: Sequence[MemoryReading]) -> dict[str, bool]:
    """Prints the figures and returns the checks. `lines` are those of `metrics.jsonl` that have a loss."""
    last = lines[-1]
    losses = _medians_by_part([line["loss"] for line in lines], 4)
    print(f"{kills} kills; {last['step']} steps kept of {last['learner_steps_total']} taken")
    print("median loss by quarter:", *(f"{loss:.2f}" for loss in losses))
    print(f"solved {last.get('solve_rate', math.nan):.0%}; restarts: {last['restarts_total']}")
    return {
        "every kill was recovered from, and nothing else died": sum(last["restarts_total"].values()) == kills,
        "the loss falls in every quarter": losses == sorted(losses, reverse=True),
        "memory grows by under 5%": _report_memory(memory),
    }


def _report_memory(memory: Sequence[MemoryReading]) -> bool:
    """Prints the readings, and returns whether they are flat."""
    if len(memory) < 3:
        print("replay was not full for long enough to judge memory; give more --minutes")
        return False
    total = _medians_by_part([reading.total_mib for reading in memory], 3)
    never_killed = _medians_by_part([reading.never_killed_mib for reading in memory], 3)
    print(f"replay full by {memory[0].seconds:.0f} s; median MiB by third since:", *(f"{mib:.0f}" for mib in total))
    print("of which Ray and the supervisor, never killed:", *(f"{mib:.0f}" for mib in never_killed))
    return total[-1] < (1 + _MAX_MEMORY_GROWTH) * total[0]


def _medians_by_part(values: Sequence[float], parts: int) -> list[float]:
    return [float(np.median(part)) for part in np.array_split(np.array(values), parts)]


if __name__ == "__main__":
    main()
