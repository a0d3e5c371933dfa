"""Times `unrender solve` on one core: from a cold start to its exit, and for each further picture of a batch."""

import argparse
import itertools
import os
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.runs import verdict

SOLVE = [sys.executable, "-m", "unrender", "solve", "--language=drawing", "--format=json"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of PNG drawings")
    pictures = sorted(parser.parse_args().data.glob("*.png"))
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    imports = subprocess.run([SOLVE[0], "-Ximporttime", *SOLVE[1:], pictures[0]], capture_output=True, check=True)
    modules = {line.rpartition(b"|")[2].strip() for line in imports.stderr.splitlines()}
    cold = []
    for picture in pictures[:5]:
        started = time.perf_counter()
        subprocess.run([*SOLVE, picture], stdout=subprocess.DEVNULL, check=True)
        cold.append(time.perf_counter() - started)
    # The batch's first picture takes the start-up, and is not timed.
    with subprocess.Popen([*SOLVE, pictures[0], *pictures], stdout=subprocess.PIPE) as batch:
        finished = [time.perf_counter() for _ in batch.stdout or ()]
    warm = [later - earlier for earlier, later in itertools.pairwise(finished)]
    mib = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"a picture: median {statistics.median(warm):.2f} s, slowest {max(warm):.2f} s of {len(warm)}")
    print(f"cold start: median {statistics.median(cold):.1f} s, slowest {max(cold):.1f} s; peak memory {mib:.0f} MiB")
    verdict(
        {
            "median under 0.5 s a picture": statistics.median(warm) < 0.5,
            "under 4 s from a cold start": max(cold) < 4,
            "under 1 GiB": mib < 1024,
            "Ray is not imported": b"torch" in modules and b"ray" not in modules,
        }
    )


if __name__ == "__main__":
    main()
