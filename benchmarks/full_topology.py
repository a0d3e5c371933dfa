"""Runs `dual-3090.yaml` with `learner.device=cpu` as the only override, until every explorer has trained weights."""

import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.runs import Run, verdict

EXPLORERS = 60


def main() -> None:
    peak_mib = 0.0

    def all_explorers_work(line: dict[str, Any]) -> bool:
        nonlocal peak_mib
        peak_mib = max(peak_mib, run.memory_mib())
        time.sleep(10)  # reading the memory of seventy processes is slow
        contributors = sum(count > 0 for count in line.get("explorer_traces_total", {}).values())
        updated = sum(step > 0 for step in line.get("explorer_weights_step", {}).values())
        return contributors == updated == EXPLORERS and "solve_rate" in line

    with (
        tempfile.TemporaryDirectory() as folder,
        Run(Path(folder, "run"), "dual-3090.yaml", "learner.device=cpu") as run,
    ):
        last = run.until(all_explorers_work, "every explorer to work with trained weights", seconds=1500)
        first = next(line for line in run.lines() if line["step"])
        alive = next(line for line in run.lines() if line["explorers_alive"] == EXPLORERS)
        for what, line in [("training", first), ("all explorers up", alive), ("all with trained weights", last)]:
            print(f"{what} by {line['time'] - run.started:.0f} s")
        speed, explorer_mib = last["throughput"]["learner"], run.memory_mib(run.workers("explorer")) / EXPLORERS
        print(f"loss {first['loss']:.2f} to {last['loss']:.2f} at step {last['step']}; {speed:.0f} states/s")
        print(f"peak memory {peak_mib / 1024:.1f} GiB; an explorer {explorer_mib:.0f} MiB")
        batchers = run.workers("batcher")
        print(f"{len(batchers)} batchers, with {run.memory_mib(batchers):.0f} MiB in all")
        verdict(
            {
                "within 20 GiB": peak_mib < 20 * 1024,
                "training within 8 minutes": first["time"] - run.started < 480,
                "two ranks and several shards": last["learner_ranks"] == 2 and sum(last["replay_up"].values()) > 1,
                "each rank has batchers": last["batchers_alive"] == len(batchers) >= last["learner_ranks"],
                "no restarts": not any(last["restarts_total"].values()),
                "Ctrl-C saves": run.interrupt() == 130,
            }
        )


if __name__ == "__main__":
    main()
