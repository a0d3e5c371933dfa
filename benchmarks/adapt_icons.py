"""Adapts examples/csg.py to the train icons, under Ray, and scores the val icons.

    python -m benchmarks.adapt_icons ../shared/data/icons /tmp/adapt-icons

One run on synthetic examples gives the starting weights. From those, runs of equal length go on with synthetic
examples alone, with `--adapt`, and with `adapt.frozen` too. Then, in each seed, two runs adapt from untrained weights,
with and without `adapt.frozen`. That is 28 minutes of training.

Models are compared with `--no-tune`, since the refiner hides most of the difference between two networks. The
baselines get the CPU time that the adapted model takes with its refiner, and the same limit of length.
"""

import zipfile
from functools import partial
from pathlib import Path

from benchmarks.adapt_runs import Scores, argument_parser, model_scores, scores, trained
from benchmarks.csg_baselines import BASELINES, CSG
from benchmarks.runs import verdict
from unrender.files import files_in
from unrender.languages.input_files import only_problem
from unrender.languages.registry import load_language

ADAPTING_GAIN, BROADCAST_GAIN = 0.05, 0.01
_PARTS = "trained", "untrained"
_FROZEN = "--set", "adapt.frozen=true"


def main() -> None:
    parser = argument_parser(__doc__, "a folder with train.zip and val.zip", minutes=4)
    parser.add_argument("--start-minutes", type=float, default=1, help="of the run that gives the starting weights")
    parser.add_argument("--untrained-minutes", type=float, default=2.5, help="of each run from untrained weights")
    parser.add_argument("--parts", nargs="+", choices=_PARTS, default=_PARTS, help="by where their runs start")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--every", type=int, default=1, help="score only every Nth val icon")
    options = parser.parse_args()
    work, language = options.work.absolute(), load_language(CSG)
    train, val = (_unzipped(options.data / f"{name}.zip", work / name) for name in ("train", "val"))
    problems = [only_problem(language, path) for path in files_in(val, language.suffixes)[:: options.every]]

    def run(name: str, minutes: float, *flags: object, seed: int = 0) -> Path:
        flags = "--cluster", CSG.with_suffix(".yaml"), "--language", CSG, *flags
        return trained(work / name, flags, [f"schedule.minutes={minutes}", f"seed={seed}", *options.set])

    def scored(model: Path, tune: bool = False) -> Scores:
        result = model_scores(str(CSG), model, problems, tune)
        print(f"{model.stem}, {'refined' if tune else '--no-tune'}: {result}", flush=True)
        return result

    checks = {}

    def check_broadcasts(name: str, adapted: Scores, frozen: Scores) -> None:
        claim = f"{name}: broadcasts gain {adapted.gain_over(frozen)}, of {BROADCAST_GAIN} needed"
        checks[claim] = adapted.fit - frozen.fit >= BROADCAST_GAIN

    if "trained" in options.parts:
        start = "--init", run("start", options.start_minutes, seed=options.seeds)  # no later run meets its examples
        control = run("synthetic", options.minutes, *start)
        adapted = scored(model := run("adapted-0", options.minutes, *start, "--adapt", train))
        frozen = scored(run("frozen-0", options.minutes, *start, "--adapt", train, *_FROZEN))
        check_broadcasts("from trained weights", adapted, frozen)
        synthetic, refined = scored(control), scored(model, tune=True)
        claim = f"adapting gains {adapted.gain_over(synthetic)}, of {ADAPTING_GAIN} needed"
        checks[claim] = adapted.fit - synthetic.fit >= ADAPTING_GAIN
        for name, solve in BASELINES.items():
            limits = {"seconds": refined.seconds, "length": language.max_statements}
            baseline = scores(language, problems, partial(solve, language, **limits))
            print(f"{name}: {baseline}", flush=True)
            checks[f"it beats {name}, by {refined.gain_over(baseline)}"] = refined.fit > baseline.fit
    for seed in range(options.seeds if "untrained" in options.parts else 0):
        adapted, frozen = (
            scored(run(f"untrained-{name}-{seed}", options.untrained_minutes, "--adapt", train, *flags, seed=seed))
            for name, flags in (("adapted", ()), ("frozen", _FROZEN))
        )
        check_broadcasts(f"from untrained weights, seed {seed}", adapted, frozen)
    verdict(checks)


def _unzipped(archive: Path, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(archive) as files:
        for name in files.namelist():
            if name.endswith(".png") and not (path := folder / Path(name).name).exists():
                path.write_bytes(files.read(name))
    return folder


if __name__ == "__main__":
    main()
