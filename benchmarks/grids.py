"""Scores `grid` on unseen 5 x 5 pairs and on a file of real pairs, with and without its network and its refiner.

All but the refiner alone goes through the command, as a user runs it.
"""

import argparse
import json
import resource
import subprocess
import sys
from pathlib import Path
from typing import Any

from benchmarks.runs import verdict
from unrender.errors import UnrenderError
from unrender.languages.registry import built_in_language


def _evaluate(*arguments: object) -> dict[str, Any]:
    command = [sys.executable, "-m", "unrender", "evaluate", "--language", "grid", "--format", "json"]
    scores = json.loads(subprocess.check_output([*command, *map(str, arguments)]))
    print(*arguments, {key: value for key, value in scores.items() if key not in ("missed", "results")}, flush=True)
    return scores


def refiner_alone(pairs: Path) -> dict[str, int]:
    """Refines greedy painting's program for each pair, with no network and no search, and counts the calls."""
    language = built_in_language("grid")
    scores = {"problems": 0, "perfect_fits": 0, "statements": 0, "label_statements": 0}
    for problem in language.read(pairs):
        if isinstance(problem, UnrenderError):
            raise problem
        greedy = language.reference(problem)
        assert greedy is not None
        refined = language.refine(problem, greedy)
        scores["problems"] += 1
        scores["perfect_fits"] += language.fits(problem, [refined]) == [1]
        scores["statements"] += len(refined)
        scores["label_statements"] += len(greedy)
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, help="same-size pairs from ARC's tasks, as JSON Lines")
    pairs = parser.parse_args().pairs
    greedy, searched = (_evaluate("--problems", 1000, "--no-tune", "--simulations", budget) for budget in (1, 100))
    _evaluate("--data", pairs, "--no-tune", "--simulations", 1)
    _evaluate("--data", pairs, "--no-tune")
    real = _evaluate("--data", pairs)
    print("the refiner alone", refiner_alone(pairs))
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
