"""Adapts the shipped `shape` weights to every other real shape, under Ray, and scores the rest with `--no-tune`.

    python -m benchmarks.adapt_shapes ../shared/data/shapes /tmp/adapt-shapes

It takes about 35 minutes. ModelNet is for research only, so the adapted weights must never ship.
"""

from statistics import fmean

import numpy as np

from benchmarks.adapt_runs import argument_parser, model_scores, trained
from benchmarks.runs import ROOT, verdict
from benchmarks.shapes import PAPER_IOUS
from unrender.contracts.problem import Problem

SHIPPED = ROOT / "models" / "weights" / "shape.safetensors"
CHAIR_GAIN, MEAN_GAIN = 0.05, 0.02


def main() -> None:
    parser = argument_parser(__doc__, f"a folder with NAME.npz for {', '.join(PAPER_IOUS)}", minutes=30)
    parser.add_argument("--swap", action="store_true", help="adapt to the odd shapes, and score the even ones")
    options = parser.parse_args()
    work = options.work.absolute() / ("odd" if options.swap else "even")
    (folder := work / "inputs").mkdir(parents=True, exist_ok=True)
    held_out = {}
    for name in PAPER_IOUS:
        voxels = np.load(options.data / f"{name}.npz")["voxels"].astype(bool)
        np.savez_compressed(folder / f"{name}.npz", voxels=voxels[options.swap :: 2])
        held_out[name] = list(map(Problem, voxels[1 - options.swap :: 2]))
    flags = "--cluster", "local.yaml", "--language", "shape", "--init", SHIPPED, "--adapt", folder
    adapted = trained(work / "run", flags, [f"schedule.minutes={options.minutes}", *options.set])
    gains = {}
    for name, problems in held_out.items():
        before, after = (model_scores("shape", model, problems, tune=False) for model in (SHIPPED, adapted))
        gains[name] = after.fit - before.fit
        print(f"{name} ({len(problems)}): {before}, then {after}: {after.gain_over(before)}", flush=True)
    chair, mean = gains["chair"], fmean(gains.values())
    verdict(
        {
            f"chairs gain {chair:.3f}, of {CHAIR_GAIN} needed": chair >= CHAIR_GAIN,
            f"the five classes gain {mean:.3f} on average, of {MEAN_GAIN} needed": mean >= MEAN_GAIN,
        }
    )


if __name__ == "__main__":
    main()
