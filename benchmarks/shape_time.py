"""Times a whole solve of a shape, with its OpenSCAD, beside another checkout. It compares their median CPU times."""

import argparse
import os
import statistics
import subprocess
import sys
from pathlib import Path

from benchmarks.feed.release import RELEASE, require_release
from benchmarks.runs import ROOT, verdict
from benchmarks.shapes import PAPER_IOUS

_MAX_RATIO = 1.5
_TIMER = """
import sys, time, warnings, numpy, unrender
warnings.simplefilter("ignore")
shapes = numpy.load(sys.argv[1])["voxels"][: int(sys.argv[2])]
for voxels in (shapes[0], *shapes):
    started = time.process_time()
    unrender.solve(voxels, language="shape").to("scad")
    print(time.process_time() - started)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=f"a folder with NAME.npz for {', '.join(PAPER_IOUS)}")
    parser.add_argument("--release", type=Path, required=True, help=f"a clone of {RELEASE}")
    parser.add_argument("--shapes", type=int, default=8, help="from each class")
    options = parser.parse_args()
    require_release(options.release)
    seconds: dict[Path, list[float]] = {ROOT: [], options.release.resolve(): []}
    for name in PAPER_IOUS:  # the two take turns, so that a busy machine does little harm
        for checkout, times in seconds.items():
            times += _seconds(checkout, options.data.resolve() / f"{name}.npz", options.shapes)
    ours, theirs = map(statistics.median, seconds.values())
    print(f"a shape: {ours:.2f} CPU s here, {theirs:.2f} s in {RELEASE}, ratio {ours / theirs:.2f}")
    verdict({f"at most {_MAX_RATIO} times as long as in {RELEASE}": ours <= _MAX_RATIO * theirs})


def _seconds(checkout: Path, file: Path, shapes: int) -> list[float]:
    """The first solve loads the model and compiles the tuner, and is left out."""
    environment = os.environ | {"PYTHONPATH": str(checkout), "OMP_NUM_THREADS": "1"}
    command = [sys.executable, "-c", _TIMER, str(file), str(shapes)]
    printed = subprocess.check_output(command, cwd=checkout, env=environment, text=True)
    return list(map(float, printed.split()[1:]))


if __name__ == "__main__":
    main()
