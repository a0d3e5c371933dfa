"""Times `unrender solve` on diagrams beside another checkout: one picture from a cold start, and one more in a batch.

The two take turns, and their CPU times are compared, so a busy machine does little harm. The release needs
`pillow-heif`: `pip install --no-deps --target CLONE pillow-heif`.
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks.feed.release import RELEASE, require_release
from benchmarks.runs import ROOT, verdict

_SAMPLE = ROOT / "examples" / "diagrams" / "flowchart.jpg"
_MAX_COLD_RATIO, _MAX_BATCH_RATIO = 0.5, 1.3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", type=Path, required=True, help=f"a clone of {RELEASE}")
    parser.add_argument("--rounds", type=int, default=5, help="how often to time each; the median counts")
    parser.add_argument("pictures", type=Path, nargs="*", help="those of the batch; by default, the sample 8 times")
    options = parser.parse_args()
    require_release(options.release)
    checkouts = ROOT, options.release.resolve()
    pictures = [path.resolve() for path in options.pictures] or [_SAMPLE] * 8
    for checkout in checkouts:  # an install has its bytecode already
        _cpu_seconds(checkout, [_SAMPLE])
    cold, further = [], []
    for _ in range(options.rounds):
        cold.append(alone := [_cpu_seconds(checkout, [_SAMPLE]) for checkout in checkouts])
        batches = [_cpu_seconds(checkout, [_SAMPLE, *pictures]) for checkout in checkouts]
        further.append([(batch - first) / len(pictures) for batch, first in zip(batches, alone, strict=True)])
    cold_ratio, batch_ratio = _report("from a cold start", cold), _report("in a batch", further)
    verdict(
        {
            f"a cold start takes at most half the CPU time of {RELEASE}": cold_ratio <= _MAX_COLD_RATIO,
            f"a picture in a batch takes at most {_MAX_BATCH_RATIO} times that": batch_ratio <= _MAX_BATCH_RATIO,
        }
    )


def _report(title: str, rounds: Sequence[Sequence[float]]) -> float:
    """Each round has this checkout's seconds and the release's. It returns the ratio of their medians."""
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    print(f"a picture {title}: {ours:.2f} CPU s here, {theirs:.2f} s in {RELEASE}, ratio {ours / theirs:.2f}")
    return ours / theirs


def _cpu_seconds(checkout: Path, pictures: Sequence[Path]) -> float:
    """Solves the pictures in one command. The first is the sample, whose labels must be read."""
    environment = os.environ | {"PYTHONPATH": str(checkout), "PYTHONDONTWRITEBYTECODE": ""}
    before = _children_seconds()
    done = subprocess.run(
        [sys.executable, "-m", "unrender", "solve", "--format=json", *pictures],
        cwd=checkout,
        env=environment,
        capture_output=True,
        text=True,
    )
    if done.returncode or len(lines := done.stdout.splitlines()) != len(pictures):
        raise SystemExit(f"{checkout} failed:\n{done.stderr}")
    if not any(call.get("text") == "Start" for call in json.loads(lines[0])["programs"][0]["calls"]):
        raise SystemExit(f"{checkout} did not read the sample's labels")
    return _children_seconds() - before


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    main()
