"""Kills a worker every 60 to 120 seconds. Checks that learning goes on, and that memory is flat once replay is full."""

import argparse
import itertools
import random
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.runs import Run, kill, verdict

SETTINGS = ("explorers.count=3", "learner.ranks=2", "replay.capacity_mib=16")
ROLES = ("explorer", "shard", "learner", "evaluator")
_FLAT_SHARE = 0.05


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    minutes = parser.parse_args().minutes
    dice, roles = random.Random(0), itertools.cycle(ROLES)
    kills, memory = [], []
    with (
        tempfile.TemporaryDirectory() as folder,
        Run(Path(folder, "run"), "local.yaml", *SETTINGS, minutes=minutes) as run,
    ):
        run.until(lambda line: line["step"], "the first step")
        next_kill = time.monotonic() + dice.uniform(60, 120)
        while run.process.poll() is None:
            line, total = run.lines()[-1], run.memory_mib()
            if min(line["replay_fill"].values()) > 0.99 and line["learner_ranks"] == 2 and line["seconds_left"] > 15:
                lasting = list(set(run.processes()).difference(*map(run.workers, ROLES)))
                memory.append((line["time"] - run.started, total, run.memory_mib(lasting)))
            if time.monotonic() > next_kill and line["seconds_left"] > 45:
                kills.append(role := next(roles))
                kill([dice.choice(run.workers(role))])
                next_kill = time.monotonic() + dice.uniform(60, 120)
                print(f"step {line['step']}, loss {line['loss']:.2f}, {total:.0f} MiB: killed one {role}", flush=True)
            time.sleep(5)
        lines = [line for line in run.lines() if "loss" in line]
        if run.process.returncode:
            raise SystemExit(run.output)
    losses = [statistics.median(lines[at]["loss"] for at in part) for part in np.array_split(range(len(lines)), 4)]
    thirds = [np.median(part, axis=0) for part in np.array_split(np.array(memory), 3)]
    print(f"{len(kills)} kills; {lines[-1]['step']} steps kept of {lines[-1]['learner_steps_total']} taken")
    print("median loss by quarter:", *(f"{loss:.2f}" for loss in losses), f"; solved {lines[-1]['solve_rate']:.0%}")
    print(f"replay full by {memory[0][0]:.0f} s; median MiB by third since:", *(f"{each[1]:.0f}" for each in thirds))
    print("of which Ray and the supervisor, never killed:", *(f"{each[2]:.0f}" for each in thirds))
    verdict(
        {
            "every kill was recovered from, and nothing else died": sum(lines[-1]["restarts_total"].values())
            == len(kills),
            "the loss falls in every quarter": losses == sorted(losses, reverse=True),
            "memory grows by under 5%": thirds[-1][1] < (1 + _FLAT_SHARE) * thirds[0][1],
        }
    )


if __name__ == "__main__":
    main()
