"""Scores `grid` through the command, as a user runs it: on unseen 5 x 5 pairs, and on a file of real pairs."""

import argparse
import json
import resource
import subprocess
import sys
from pathlib import Path
from typing import Any

from benchmarks.runs import verdict


def _evaluate(*arguments: object) -> dict[str, Any]:
    command = [sys.executable, "-m", "unrender", "evaluate", "--language", "grid", "--format", "json"]
    scores = json.loads(subprocess.check_output([*command, *map(str, arguments)]))
    print(*arguments, {key: value for key, value in scores.items() if key != "missed"}, flush=True)
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, help="same-size pairs from ARC's tasks, as JSON Lines")
    pairs = parser.parse_args().pairs
    greedy, searched = (_evaluate("--problems", 1000, "--no-tune", "--simulations", budget) for budget in (1, 100))
    _evaluate("--data", pairs, "--no-tune", "--simulations", 1)
    _evaluate("--data", pairs, "--no-tune")
    real = _evaluate("--data", pairs)
    peak_mib = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"peak memory: {peak_mib:.0f} MiB")
    verdict(
        {
            "95% of 5 x 5 pairs at 1 simulation": greedy["top_1"] >= 0.95,
            "99.5% at 100": searched["top_1"] >= 0.995,
            "every real pair is exact": real["perfect_fits"] == real["problems"],
            "5% fewer calls than greedy painting": real["statements"] <= 0.95 * real["label_statements"],
            "a median under 2 s": real["median_seconds"] < 2,
            "under 1 GiB": peak_mib < 1024,
        }
    )


if __name__ == "__main__":
    main()
