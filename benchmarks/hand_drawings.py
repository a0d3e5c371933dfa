"""Trains with `local.yaml`, exports, and scores the model on labelled drawings and on unseen synthetic ones."""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.runs import Run, verdict


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of pictures, each with NAME.json beside it")
    parser.add_argument("--run-dir", type=Path, default=Path("runs/hand-drawings"))
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    if options.run_dir.exists():
        raise SystemExit(f"{options.run_dir} exists, and the run would resume it")
    options.run_dir.parent.mkdir(parents=True, exist_ok=True)
    peak_mib = 0.0
    with Run(options.run_dir, "local.yaml", *options.set, minutes=options.minutes) as run:
        while run.process.poll() is None:
            peak_mib = max(peak_mib, run.memory_mib())
            time.sleep(5)
        if run.process.returncode:
            raise SystemExit(run.output)
        print(f"{run.lines()[-1]['learner_states_total']:,} states; peak memory {peak_mib / 1024:.1f} GiB", flush=True)
    unrender, model = [sys.executable, "-m", "unrender"], options.run_dir / "model.safetensors"
    subprocess.run([*unrender, "export", options.run_dir, "-o", model], check=True)
    evaluate = [*unrender, "evaluate", "--model", model, "--format=json"]
    for name, problems in (("synthetic", ["--problems=200"]), ("labelled", ["--data", options.data])):
        for search in (["--simulations=1"], []):
            scores = json.loads(subprocess.check_output([*evaluate, *problems, *search]))
            print(name, *search, scores, flush=True)
    # The last scores are those on the labelled drawings, with the default search.
    verdict({"at least 70% of the labelled drawings exact": scores["top_1"] >= 0.7, "under 6 GiB": peak_mib < 6 * 1024})


if __name__ == "__main__":
    main()
