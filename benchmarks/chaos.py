"""Kills a worker every minute or two. Checks that learning goes on, and that memory is flat once replay is full."""

import argparse
import itertools
import math
import random
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.runs import Run, kill, verdict

SETTINGS = ("explorers.count=3", "learner.ranks=2", "learner.batchers=1", "replay.capacity_mib=16")
ROLES = ("batcher", "explorer", "shard", "learner", "evaluator")
_MAX_MEMORY_GROWTH = 0.05


class MemoryReading(NamedTuple):
    """Taken while replay is full and both ranks and their batchers are up."""

    seconds: float
    """Since the launch."""
    total_mib: float
    never_killed_mib: float
    """The part of the total that Ray and the supervisor hold."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--pause", type=float, default=60, help="the least seconds between two kills (default: 60)")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        Run(Path(folder, "run"), "local.yaml", *SETTINGS, minutes=options.minutes) as run,
    ):
        run.until(lambda line: line["step"], "the first step")
        kills, memory = _kill_workers_until_the_end(run, options.pause)
        lines = [line for line in run.lines() if "loss" in line]
        if run.process.returncode:
            raise SystemExit(run.output)
    verdict(_report(lines, kills, memory))


def _kill_workers_until_the_end(run: Run, pause_seconds: float) -> tuple[int, list[MemoryReading]]:
    """Kills one worker of each role in turn. Returns the number of kills, and the readings of memory between them."""
    rng, roles = random.Random(0), itertools.cycle(ROLES)
    kills, memory = 0, []
    next_kill = time.monotonic() + rng.uniform(1, 2) * pause_seconds
    while run.process.poll() is None:
        line, total_mib = run.lines()[-1], run.memory_mib()
        all_up = line["learner_ranks"] == line["batchers_alive"] == 2
        if min(line["replay_fill"].values()) > 0.99 and all_up and line["seconds_left"] > 15:
            never_killed = list(set(run.processes()).difference(*map(run.workers, ROLES)))
            memory.append(MemoryReading(line["time"] - run.started, total_mib, run.memory_mib(never_killed)))
        if time.monotonic() > next_kill and all_up and line["seconds_left"] > 45:
            role = next(roles)
            kill([rng.choice(run.workers(role))])
            kills += 1
            next_kill = time.monotonic() + rng.uniform(1, 2) * pause_seconds
            print(f"step {line['step']}, loss {line['loss']:.2f}, {total_mib:.0f} MiB: killed one {role}", flush=True)
        time.sleep(5)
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
